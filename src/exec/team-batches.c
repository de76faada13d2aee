/* Launches go to the devices in batches, whose times come back with them. */
#include "exec/runner/device-record.h"
#include "exec/team.h"
#include "model/diagnostic.h"
#include "model/text.h"

/* Batches grow to this length, which hides the trip to the worker and still lets progress show. */
#define BATCH_US 50000
#define LARGEST_BATCH 4096

void agoge_team_queue(AgogeTeam *team, const AgogeTask *task, AgogeLaunch *const *launches,
                      uint64_t round)
{
    AgogeQueued queued = {task, team->n_iterations};

    for (unsigned i = 0; i < team->n_parts; i++) {
        if (!launches[i])
            continue;
        agoge_launch_queue(launches[i], round, false);
        g_array_append_val(team->parts[i].queued, queued);
    }
    team->suspect = team->n_queued == 0 || team->suspect == task->kernel ? task->kernel : NULL;
    team->n_queued++;
}

static void count_launch(const AgogeTeam *team, AgogePart *part, const AgogeQueued *queued,
                         double ms)
{
    part->kernel_ms += ms;
    part->last_ms = ms + (queued->iteration == part->last_iteration ? part->last_ms : 0);
    part->last_iteration = queued->iteration;
    team->own_observer.after_launch(queued->task, ms, team->own_observer.data);
    for (const GSList *link = team->context->observers; link; link = link->next) {
        const AgogeObserver *observer = link->data;
        if (observer->after_launch)
            observer->after_launch(queued->task, ms, observer->data);
    }
}

static bool collect(AgogeTeam *team, AgogePart *part, const AgogeWait *wait, GError **error)
{
    const GArray *times = agoge_runner_collect(part->runner, wait, error);
    if (!times)
        return false;

    team->context->result->times.transfer_ms += g_array_index(times, double, 0);
    for (guint i = 0; i < MIN(times->len - 1, part->queued->len); i++)
        count_launch(team, part, &g_array_index(part->queued, AgogeQueued, i),
                     g_array_index(times, double, i + 1));
    return true;
}

/* A driver silently drops the printf output that does not fit into its buffer. */
static void warn_of_lost_printing(const AgogeTeam *team)
{
    const AgogePart *own = &team->parts[team->cluster ? team->cluster->rank : 0];
    uint64_t room =
        agoge_device_get_number(agoge_runner_get_device(own->runner), "printf_buffer_size");
    if (room == 0 || team->context->n_printed / team->n_queued < room - room / 10)
        return;

    g_autofree char *size = agoge_size_to_text(room);
    agoge_diagnostics_add(team->context->result->diagnostics, AGOGE_SEVERITY_WARNING, NULL,
                          "some printf output may be missing: the device holds only %s of it",
                          size);
}

static void count_batch(AgogeTeam *team, gint64 took)
{
    if (team->context->n_printed > 0)
        warn_of_lost_printing(team);
    team->context->n_printed = 0;
    team->context->running_us += took;
    team->batch_size = CLAMP(team->n_queued * BATCH_US / (uint64_t)MAX(took, 1), 1, LARGEST_BATCH);
}

/* The parts work side by side, so the slowest one's time counts. */
static void report_times(const AgogeTeam *team)
{
    AgogeTimes *times = &team->context->result->times;

    times->iterations = team->n_iterations;
    times->kernel_ms = times->last_kernel_ms = 0;
    for (const AgogePart *part = team->parts; part < team->parts + team->n_parts; part++) {
        times->kernel_ms =
            MAX(times->kernel_ms,
                part->kernel_ms / (double)MAX(team->n_iterations - team->n_skipped, 1));
        times->last_kernel_ms = MAX(times->last_kernel_ms, part->last_ms);
    }
}

bool agoge_team_sync(AgogeTeam *team, GError **error)
{
    AgogeRunContext *context = team->context;
    gint64 start = g_get_monotonic_time();
    AgogeWait wait =
        team->n_queued ? agoge_wait_for_launches(context) : agoge_wait_for_transfers(context);
    bool is_fine = agoge_run_check_not_stopped(context, error);

    for (unsigned i = 0; is_fine && i < team->n_parts; i++)
        is_fine =
            !team->parts[i].runner || agoge_runner_submit(team->parts[i].runner, &wait, error);
    for (unsigned i = 0; is_fine && i < team->n_parts; i++)
        is_fine = !team->parts[i].runner || collect(team, &team->parts[i], &wait, error);

    if (is_fine)
        report_times(team);
    if (is_fine && team->n_queued)
        count_batch(team, g_get_monotonic_time() - start);

    /* A caller that sets the context's `wait` explains a failure itself. */
    if (!is_fine && !context->wait && team->n_queued)
        agoge_explain_launch_failure(team->suspect, context->timeout, error);
    else if (!is_fine && !context->wait)
        agoge_explain_hang("a transfer", error);

    team->n_queued = 0;
    for (unsigned i = 0; i < team->n_parts; i++)
        g_array_set_size(team->parts[i].queued, 0);
    return is_fine;
}

void agoge_team_reset_times(AgogeTeam *team)
{
    for (AgogePart *part = team->parts; part < team->parts + team->n_parts; part++)
        part->kernel_ms = part->last_ms = 0;
    team->n_iterations = team->n_skipped = 0;
    team->context->running_us = 0;
    report_times(team);
}
