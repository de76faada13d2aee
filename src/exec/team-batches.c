/* Launches go to the devices in batches, whose times come back with them. */
#include "exec/runner/device-record.h"
#include "exec/team.h"
#include "model/diagnostic.h"
#include "model/text.h"

/* Batches grow to this length, which hides the trip to the worker and still lets progress show. */
#define BATCH_US 50000
#define LARGEST_BATCH 4096

typedef struct {
    const AgogeTask *task;
    uint64_t iteration;
} Queued;

void agoge_team_queue(AgogeTeam *team, const AgogeTask *task, AgogeLaunch *const *launches,
                      uint64_t round)
{
    Queued queued = {task, team->n_iterations};

    for (unsigned i = 0; i < team->n_parts; i++) {
        AgogePart *part = &team->parts[i];
        if (!launches[i])
            continue;
        if (!part->queued)
            part->queued = g_array_new(FALSE, FALSE, sizeof(Queued));
        agoge_launch_queue(launches[i], round, true);
        g_array_append_val(part->queued, queued);
    }
    team->suspect = team->n_queued == 0 || team->suspect == task->kernel ? task->kernel : NULL;
    team->n_queued++;
}

static void count_launch(const AgogeTeam *team, AgogePart *part, const Queued *queued, double ms)
{
    part->kernel_ms += ms;
    part->last_ms = ms + (queued->iteration == part->last_iteration ? part->last_ms : 0);
    part->last_iteration = queued->iteration;
    for (const GSList *link = team->context->observers; link; link = link->next) {
        const AgogeObserver *observer = link->data;
        if (observer->after_launch)
            observer->after_launch(queued->task, ms, observer->data);
    }
}

static bool collect(AgogeTeam *team, AgogePart *part, const AgogeWait *wait, GError **error)
{
    AgogeOutcome outcome;
    if (!agoge_runner_collect(part->runner, wait, &outcome, error))
        return false;

    for (size_t i = 0; part->queued && i < MIN(outcome.n_launches, part->queued->len); i++)
        count_launch(team, part, &g_array_index(part->queued, Queued, i), outcome.launch_ms[i]);
    team->context->result->times.transfer_ms += outcome.transfer_ms;
    return true;
}

/* A driver drops what does not fit into its buffer, without a word. */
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
            MAX(times->kernel_ms, part->kernel_ms / (double)MAX(team->n_iterations, 1));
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

    /* Whoever brings a wait of their own says what came of it. */
    if (!is_fine && !context->wait && team->n_queued)
        agoge_explain_launch_failure(team->suspect, context->timeout, error);
    else if (!is_fine && !context->wait)
        agoge_explain_hang("a transfer", error);

    team->n_queued = 0;
    for (unsigned i = 0; i < team->n_parts; i++) {
        if (team->parts[i].queued)
            g_array_set_size(team->parts[i].queued, 0);
    }
    return is_fine;
}

void agoge_team_reset_times(AgogeTeam *team)
{
    for (AgogePart *part = team->parts; part < team->parts + team->n_parts; part++)
        part->kernel_ms = part->last_ms = 0;
    team->n_iterations = 0;
    team->context->running_us = 0;
    report_times(team);
}
