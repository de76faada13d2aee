#include "exec/team.h"

#include <math.h>
#include <string.h>

#include "model/error.h"

/* Speeds are rounded to this many steps, so that bands, and with them builds, repeat. */
#define SPEED_STEPS 32

/* What the parts tell each other. */
typedef struct {
    guint name_hash;
    AgogeDeviceType type;
    unsigned compute_units;
    size_t max_group_size;
    uint64_t local_memory;
    uint64_t global_memory;
    uint64_t max_buffer_size;
    uint64_t max_constant_size;
    size_t max_parameter_size;
    size_t max_item_sizes[3];
    bool has_non_uniform_groups;
} Traits;

static Traits traits_of(const AgogeDevice *device)
{
    Traits traits = {.name_hash = g_str_hash(device->name),
                     .type = device->type,
                     .compute_units = device->compute_units,
                     .max_group_size = device->max_group_size,
                     .local_memory = device->local_memory,
                     .global_memory = device->global_memory,
                     .max_buffer_size = device->max_buffer_size,
                     .max_constant_size = device->max_constant_size,
                     .max_parameter_size = device->max_parameter_size,
                     .has_non_uniform_groups = device->has_non_uniform_groups};

    memcpy(traits.max_item_sizes, device->max_item_sizes, sizeof traits.max_item_sizes);
    return traits;
}

static void gather_traits(const AgogeTeam *team, Traits *traits)
{
    if (!team->cluster)
        return;
    Traits own = traits[team->cluster->rank];
    team->cluster->all_gather(&own, traits, sizeof own, team->cluster->user_data);
}

bool agoge_team_weigh_parts(AgogeTeam *team, AgogeSpeedFunc measure, GError **error)
{
    double fastest = 0;

    if (team->are_alike)
        return true;
    for (unsigned i = 0; i < team->n_parts; i++) {
        AgogeRunner *runner = team->parts[i].runner;
        if (runner && !measure(team->context->session, agoge_runner_get_device(runner),
                               &team->speeds[i], error))
            return false;
    }
    if (team->cluster) {
        double own = team->speeds[team->cluster->rank];
        team->cluster->all_gather(&own, team->speeds, sizeof own, team->cluster->user_data);
    }

    for (unsigned i = 0; i < team->n_parts; i++)
        fastest = MAX(fastest, team->speeds[i]);
    for (unsigned i = 0; i < team->n_parts; i++)
        team->speeds[i] = round(SPEED_STEPS * team->speeds[i] / fastest);
    return true;
}

static void combine_limits(AgogeDevice *device, const Traits *traits, unsigned count)
{
    device->type = traits->type;
    device->compute_units = traits->compute_units;
    device->global_memory = 0;
    device->max_buffer_size = 0;
    for (unsigned i = 0; i < count; i++) {
        device->max_group_size = MIN(device->max_group_size, traits[i].max_group_size);
        device->local_memory = MIN(device->local_memory, traits[i].local_memory);
        device->max_constant_size = MIN(device->max_constant_size, traits[i].max_constant_size);
        device->max_parameter_size = MIN(device->max_parameter_size, traits[i].max_parameter_size);
        for (unsigned axis = 0; axis < 3; axis++)
            device->max_item_sizes[axis] =
                MIN(device->max_item_sizes[axis], traits[i].max_item_sizes[axis]);
        device->has_non_uniform_groups &= traits[i].has_non_uniform_groups;
        device->global_memory += traits[i].global_memory;
        device->max_buffer_size += traits[i].max_buffer_size;
    }
}

static AgogeTeam *team_new(AgogeRunContext *context, const AgogeCluster *cluster, unsigned n_parts)
{
    AgogeTeam *team = g_new(AgogeTeam, 1);

    *team = (AgogeTeam){context,
                        cluster,
                        n_parts,
                        g_new0(AgogePart, n_parts),
                        g_new(double, n_parts),
                        .are_alike = true,
                        .kernels = g_ptr_array_new_with_free_func(g_free),
                        .batch_size = 1};
    for (unsigned i = 0; i < n_parts; i++)
        team->speeds[i] = SPEED_STEPS;
    return team;
}

AgogeTeam *agoge_team_new_alone(AgogeRunContext *context, AgogeRunner *runner)
{
    AgogeTeam *team = team_new(context, NULL, 1);

    team->parts->runner = runner;
    team->device = *agoge_runner_get_device(runner);
    return team;
}

AgogeTeam *agoge_team_new(AgogeRunContext *context, const GPtrArray *devices)
{
    const AgogeCluster *cluster = context->cluster.n_ranks > 1 ? &context->cluster : NULL;
    unsigned n_own = devices ? devices->len : 0;
    AgogeTeam *team = team_new(context, cluster, cluster ? cluster->n_ranks : MAX(n_own, 1));
    if (n_own == 0)
        return team;

    g_autofree Traits *traits = g_new0(Traits, team->n_parts);
    for (unsigned i = 0; i < n_own; i++) {
        unsigned part = cluster ? cluster->rank : i;
        team->parts[part].runner = agoge_session_get_runner(context->session, devices->pdata[i]);
        traits[part] = traits_of(devices->pdata[i]);
    }
    gather_traits(team, traits);

    team->device = *(const AgogeDevice *)devices->pdata[0];
    combine_limits(&team->device, traits, team->n_parts);
    for (unsigned i = 1; i < team->n_parts; i++)
        team->are_alike &= traits[i].name_hash == traits->name_hash &&
                           traits[i].compute_units == traits->compute_units;
    return team;
}

void agoge_team_free(AgogeTeam *team)
{
    for (unsigned i = 0; i < team->n_parts; i++) {
        if (team->parts[i].runner)
            agoge_runner_tidy(team->parts[i].runner);
        g_clear_pointer(&team->parts[i].queued, g_array_unref);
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

bool agoge_team_agree(AgogeTeam *team, bool is_fine, GError **error)
{
    if (!team->cluster)
        return is_fine;

    g_autofree bool *all = g_new(bool, team->n_parts);
    team->cluster->all_gather(&is_fine, all, sizeof is_fine, team->cluster->user_data);
    for (unsigned rank = 0; is_fine && rank < team->n_parts; rank++) {
        if (!all[rank])
            return agoge_fail(error, AGOGE_ERROR_CANCELLED, "rank %u has failed", rank);
    }
    return is_fine;
}
