#include "exec/team.h"

#include <math.h>
#include <string.h>

/* Speeds are rounded to this many steps, so that bands, and with them builds, repeat. */
#define SPEED_STEPS 32

/* What a part tells the others. The pointers in `device` are of no use on another rank. */
typedef struct {
    AgogeDevice device;
    guint name_hash;
} Traits;

AgogeTeam *agoge_team_new(AgogeRunContext *context, unsigned n_devices)
{
    const AgogeCluster *cluster = context->cluster.n_ranks > 1 ? &context->cluster : NULL;
    unsigned n_parts = cluster ? cluster->n_ranks : n_devices;
    AgogeTeam *team = g_new(AgogeTeam, 1);

    *team = (AgogeTeam){context,
                        cluster,
                        n_parts,
                        g_new0(AgogePart, n_parts),
                        g_new(double, n_parts),
                        .kernels = g_ptr_array_new_with_free_func(g_free),
                        .batch_size = 1};
    for (unsigned i = 0; i < n_parts; i++) {
        team->parts[i].queued = g_array_new(FALSE, FALSE, sizeof(AgogeQueued));
        team->speeds[i] = SPEED_STEPS;
    }
    return team;
}

static void combine_limits(AgogeDevice *device, const Traits *traits, unsigned count)
{
    device->type = traits->device.type;
    device->compute_units = traits->device.compute_units;
    device->global_memory = 0;
    device->max_buffer_size = 0;
    for (unsigned i = 0; i < count; i++) {
        const AgogeDevice *part = &traits[i].device;
        device->max_group_size = MIN(device->max_group_size, part->max_group_size);
        device->local_memory = MIN(device->local_memory, part->local_memory);
        device->max_constant_size = MIN(device->max_constant_size, part->max_constant_size);
        device->max_parameter_size = MIN(device->max_parameter_size, part->max_parameter_size);
        for (unsigned axis = 0; axis < 3; axis++)
            device->max_item_sizes[axis] =
                MIN(device->max_item_sizes[axis], part->max_item_sizes[axis]);
        device->has_non_uniform_groups &= part->has_non_uniform_groups;
        device->global_memory += part->global_memory;
        device->max_buffer_size += part->max_buffer_size;
    }
}

static bool weigh_parts(AgogeTeam *team, AgogeSpeedFunc measure, GError **error)
{
    double fastest = 0;

    for (unsigned i = 0; i < team->n_parts; i++) {
        AgogeRunner *runner = team->parts[i].runner;
        if (runner && !measure(team->context->session, agoge_runner_get_device(runner),
                               &team->speeds[i], error))
            return false;
    }
    agoge_run_gather(team->context, team->speeds, sizeof *team->speeds);

    for (unsigned i = 0; i < team->n_parts; i++)
        fastest = MAX(fastest, team->speeds[i]);
    for (unsigned i = 0; i < team->n_parts; i++)
        team->speeds[i] = round(SPEED_STEPS * team->speeds[i] / fastest);
    return true;
}

bool agoge_team_take_devices(AgogeTeam *team, const GPtrArray *devices, AgogeSpeedFunc measure,
                             GError **error)
{
    g_autofree Traits *traits = g_new0(Traits, team->n_parts);
    bool are_alike = true;

    for (guint i = 0; i < devices->len; i++) {
        const AgogeDevice *device = devices->pdata[i];
        unsigned part = team->cluster ? team->cluster->rank : i;
        team->parts[part].runner = agoge_session_get_runner(team->context->session, device);
        traits[part] = (Traits){*device, g_str_hash(device->name)};
    }
    agoge_run_gather(team->context, traits, sizeof *traits);

    team->device = *(const AgogeDevice *)devices->pdata[0];
    combine_limits(&team->device, traits, team->n_parts);
    for (unsigned i = 1; i < team->n_parts; i++)
        are_alike &= traits[i].name_hash == traits->name_hash &&
                     traits[i].device.compute_units == traits->device.compute_units;
    return are_alike || weigh_parts(team, measure, error);
}

void agoge_team_free(AgogeTeam *team)
{
    for (unsigned i = 0; i < team->n_parts; i++) {
        if (team->parts[i].runner)
            agoge_runner_tidy(team->parts[i].runner);
        g_array_unref(team->parts[i].queued);
    }
    g_ptr_array_unref(team->kernels);
    g_free(team->speeds);
    g_free(team->parts);
    g_free(team);
}

bool agoge_team_connect(AgogeTeam *team, GError **error)
{
    AgogeWait wait = agoge_wait_for_transfers(team->context);

    for (unsigned i = 0; i < team->n_parts; i++) {
        if (team->parts[i].runner && !agoge_runner_connect(team->parts[i].runner, &wait, error))
            return false;
    }
    return true;
}

bool agoge_team_leads(const AgogeTeam *team)
{
    return !team->cluster || team->cluster->rank == 0;
}

void agoge_team_ship(AgogeTeam *team, const AgogeShipment *shipments, size_t count)
{
    g_autoptr(GArray) transfers = g_array_new(FALSE, FALSE, sizeof(AgogeTransfer));

    for (const AgogeShipment *item = shipments; item < shipments + count; item++) {
        team->bytes_moved += item->from == item->to ? 0 : item->size;
        if (item->source && item->target) {
            memmove(item->target, item->source, item->size);
        } else if (item->source || item->target) {
            AgogeTransfer transfer = {item->source ? item->to : item->from, item->source != NULL,
                                      item->source ? item->source : item->target, item->size};
            g_array_append_val(transfers, transfer);
        }
    }
    if (transfers->len > 0)
        team->cluster->exchange((const AgogeTransfer *)transfers->data, transfers->len,
                                team->cluster->user_data);
}

void agoge_team_share(AgogeTeam *team, unsigned part, void *data, size_t size)
{
    if (!team->cluster)
        return;
    g_autofree uint8_t *all = g_malloc_n(team->n_parts, size);
    team->cluster->all_gather(data, all, size, team->cluster->user_data);
    memcpy(data, all + part * size, size);
}
