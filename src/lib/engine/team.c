#include "lib/engine/team.h"

#include <math.h>
#include <string.h>

#include "lib/job/job.h"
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
    double speed;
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
                     .has_non_uniform_groups = device->has_non_uniform_groups,
                     .speed = 1};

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

static bool weigh_parts(AgogeTeam *team, Traits *traits, GError **error)
{
    bool are_alike = true;
    for (unsigned i = 1; i < team->n_parts; i++)
        are_alike &= traits[i].name_hash == traits->name_hash &&
                     traits[i].compute_units == traits->compute_units;

    for (unsigned i = 0; !are_alike && i < team->n_parts; i++) {
        AgogeRunner *runner = team->parts[i].runner;
        if (runner && !agoge_measure_speed(team->job->session, agoge_runner_get_device(runner),
                                           &traits[i].speed, error))
            return false;
    }
    gather_traits(team, traits);

    double fastest = 0;
    for (unsigned i = 0; i < team->n_parts; i++)
        fastest = MAX(fastest, traits[i].speed);
    for (unsigned i = 0; i < team->n_parts; i++)
        team->parts[i].speed = round(SPEED_STEPS * traits[i].speed / fastest);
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

AgogeTeam *agoge_team_new(AgogeJob *job, GError **error)
{
    const AgogeCluster *cluster = job->cluster.n_ranks > 1 ? &job->cluster : NULL;
    unsigned n_own = job->devices ? job->devices->len : 0;
    AgogeTeam *team = g_new(AgogeTeam, 1);

    *team = (AgogeTeam){job, cluster, .n_parts = cluster ? cluster->n_ranks : MAX(n_own, 1)};
    team->parts = g_new0(AgogePart, team->n_parts);
    team->parts[0].speed = 1;
    if (n_own == 0)
        return team;

    g_autofree Traits *traits = g_new0(Traits, team->n_parts);
    for (unsigned i = 0; i < n_own; i++) {
        unsigned part = cluster ? cluster->rank : i;
        team->parts[part].runner = agoge_session_get_runner(job->session, job->devices->pdata[i]);
        traits[part] = traits_of(job->devices->pdata[i]);
    }
    gather_traits(team, traits);
    team->device = *job->device;
    combine_limits(&team->device, traits, team->n_parts);
    if (!weigh_parts(team, traits, error) ||
        (team->n_parts > 1 && job->result->is_built && !agoge_team_examine_kernels(team, error)))
        g_clear_pointer(&team, agoge_team_free);
    return team;
}

void agoge_team_free(AgogeTeam *team)
{
    if (!team)
        return;
    for (unsigned i = 0; i < team->n_parts; i++) {
        if (team->parts[i].runner)
            agoge_runner_tidy(team->parts[i].runner);
    }
    g_free(team->kernels);
    g_free(team->parts);
    g_free(team);
}

bool agoge_team_leads(const AgogeTeam *team)
{
    return !team->cluster || team->cluster->rank == 0;
}

static bool collect(AgogeTeam *team, AgogePart *part, const AgogeWait *wait, GError **error)
{
    AgogeOutcome outcome;
    if (!agoge_runner_collect(part->runner, wait, &outcome, error))
        return false;

    for (size_t i = 0; i < outcome.n_launches; i++)
        part->kernel_ms += outcome.launch_ms[i];
    team->job->result->times.transfer_ms += outcome.transfer_ms;
    return true;
}

bool agoge_team_sync(AgogeTeam *team, GError **error)
{
    AgogeJob *job = team->job;
    gint64 start = g_get_monotonic_time();
    AgogeWait wait = team->n_queued ? agoge_job_get_launch_wait(job) : agoge_job_get_wait(job);
    bool is_fine = !g_cancellable_is_cancelled(wait.cancellable) ||
                   agoge_fail(error, AGOGE_ERROR_CANCELLED, "stopped");

    for (unsigned i = 0; is_fine && i < team->n_parts; i++)
        is_fine =
            !team->parts[i].runner || agoge_runner_submit(team->parts[i].runner, &wait, error);
    for (unsigned i = 0; is_fine && i < team->n_parts; i++)
        is_fine = !team->parts[i].runner || collect(team, &team->parts[i], &wait, error);

    if (team->n_queued && is_fine)
        agoge_job_count_batch(job, team->n_queued, start);
    else if (team->n_queued)
        agoge_job_explain_failure(job, team->suspect, error);
    else if (!is_fine)
        agoge_job_explain_hang(job, "a transfer", error);
    team->n_queued = 0;
    return is_fine;
}

bool agoge_team_pace(AgogeTeam *team, GError **error)
{
    return team->n_queued < team->job->batch_size || agoge_team_sync(team, error);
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
