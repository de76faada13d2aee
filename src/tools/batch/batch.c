/* With --each, a job stands for one job for each item. So a plan and a run start here. */
#include "api/job/job.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/settings.h"
#include "model/text.h"
#include "tools/batch/outputs.h"
#include "tools/batch/tally.h"

typedef struct {
    AgogeJob *job;
    AgogeItems *items;
    AgogeBatchOutputs *outputs;
    AgogeTally *tally;
    AgogeDiagnostics *inherited; /* from before the items, which would only repeat them */
    size_t index;
} Batch;

static void batch_clear(Batch *batch)
{
    g_clear_pointer(&batch->tally, agoge_tally_free);
    g_clear_pointer(&batch->inherited, agoge_diagnostics_free);
    agoge_batch_outputs_free(batch->outputs);
    agoge_items_free(batch->items);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Batch, batch_clear)

static bool batch_open(Batch *batch, GError **error)
{
    batch->items = agoge_items_open(batch->job, error);
    batch->outputs = batch->items ? agoge_batch_outputs_new(batch->job, batch->items, error) : NULL;
    batch->inherited = agoge_diagnostics_new();
    agoge_diagnostics_add_all(batch->inherited, agoge_job_get_result(batch->job)->diagnostics);
    return batch->outputs != NULL;
}

static void forward_event(const AgogeEvent *event, void *user_data)
{
    const Batch *batch = user_data;

    if (event->kind == AGOGE_EVENT_PRINTF) {
        agoge_run_print(agoge_job_get_context(batch->job), event->text, event->length);
    } else if (event->kind == AGOGE_EVENT_PROGRESS) {
        g_autofree char *unit = g_strdup_printf("%s %zu of %zu, %s", batch->items->unit,
                                                batch->index + 1, batch->items->count, event->text);
        agoge_job_report_progress(batch->job, unit, event->done, event->total);
    }
}

static AgogeJob *item_new(Batch *batch, GError **error)
{
    const AgogeJob *job = batch->job;
    g_autoptr(AgogeDiagnostics) notes = agoge_diagnostics_new();
    g_autoptr(AgogeSettings) settings =
        agoge_items_make_settings(batch->items, batch->index, notes, error);
    if (!settings)
        return NULL;

    AgogeJob *item = agoge_job_new_like(job, settings);
    agoge_diagnostics_add_all(agoge_job_get_result(item)->diagnostics, batch->inherited);
    agoge_diagnostics_add_all(agoge_job_get_result(item)->diagnostics, notes);
    agoge_job_set_listener(item, forward_event, batch);
    return item;
}

/* The first plan stands for all in the reports. */
static void adopt_plan(AgogeResult *result, const AgogeResult *item)
{
    if (!result->plan && result->steps->len == 0)
        agoge_result_copy_plans(item, result);
}

static bool plan_batch(AgogeJob *job, GError **error)
{
    g_auto(Batch) batch = {job};
    g_autoptr(AgogeJob) item = batch_open(&batch, error) ? item_new(&batch, error) : NULL;
    if (!item)
        return false;

    const AgogeItems *items = batch.items;
    g_autofree char *label = agoge_items_get_label(items, 0);
    bool is_planned = agoge_job_plan_once(item, error);
    agoge_diagnostics_add_all(agoge_job_get_result(job)->diagnostics,
                              agoge_job_get_result(item)->diagnostics);
    agoge_diagnostics_add(agoge_job_get_result(job)->diagnostics, AGOGE_SEVERITY_NOTE, NULL,
                          "'%s' has %zu %s%s; this is the plan for %s", items->name, items->count,
                          items->unit, items->count == 1 ? "" : "s", label);
    adopt_plan(agoge_job_get_result(job), agoge_job_get_result(item));
    return is_planned;
}

static bool perform(Batch *batch, AgogeJob *item, GError **error)
{
    uint64_t iterations = agoge_settings_get_options(agoge_job_get_settings(item))->iterations;

    return agoge_job_advance(item, iterations, error) && agoge_job_fetch(item, error) &&
           agoge_job_compare(item, error) &&
           agoge_batch_outputs_save(batch->outputs, batch->index, agoge_job_get_result(item),
                                    error);
}

/* Fails only for what ends the whole batch. */
static bool run_item(Batch *batch, GError **error)
{
    if (g_cancellable_is_cancelled(
            agoge_session_get_cancellable(agoge_job_get_session(batch->job))))
        return agoge_fail(error, AGOGE_ERROR_CANCELLED, "stopped");

    g_autoptr(GError) failure = NULL;
    g_autoptr(AgogeJob) item = item_new(batch, &failure);
    if (item && perform(batch, item, &failure)) {
        if (!agoge_batch_outputs_collect(batch->outputs, batch->index, agoge_job_get_result(item),
                                         error))
            return false;
        adopt_plan(agoge_job_get_result(batch->job), agoge_job_get_result(item));
    } else if (failure->code == AGOGE_ERROR_CANCELLED) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    agoge_tally_add(batch->tally, item ? agoge_job_get_result(item) : NULL, failure);
    return true;
}

static bool run_items(Batch *batch, GError **error)
{
    size_t count = batch->items->count;

    for (; batch->index < count; batch->index++) {
        if (!agoge_job_announce(batch->job, run_item(batch, error)))
            return false;
        agoge_job_report_progress(batch->job, batch->items->unit, batch->index + 1, count);
    }

    size_t n_failed = agoge_tally_get_n_failed(batch->tally);
    return n_failed == count || agoge_batch_outputs_finish(batch->outputs, n_failed > 0, error);
}

static bool run_batch(AgogeJob *job, GError **error)
{
    g_auto(Batch) batch = {job};

    if (agoge_job_get_context(job)->cluster.n_ranks > 1)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "--each does not work over MPI; start agoge run on each machine, with "
                          "its own part of the files");
    if (!agoge_job_build(job, error) || !batch_open(&batch, error))
        return false;

    batch.tally = agoge_tally_new(agoge_job_get_result(job), batch.items);
    bool has_ended = run_items(&batch, error);
    if (batch.index > 0)
        agoge_tally_publish(batch.tally);
    return has_ended && agoge_tally_judge(batch.tally, error);
}

static void list_outputs(AgogeJob *job)
{
    const char *const *names = agoge_settings_get_options(agoge_job_get_settings(job))->outputs;
    if (!*names)
        return;

    JsonObject *outputs = json_object_new();
    for (; *names; names++) {
        g_autofree char *path = agoge_to_utf8(
            agoge_settings_get_options_of(agoge_job_get_settings(job), *names)->output, -1);
        json_object_set_string_member(outputs, *names, path);
    }
    json_object_set_object_member(agoge_job_get_result(job)->details, "outputs", outputs);
}

static bool is_batch(const AgogeJob *job)
{
    return agoge_settings_get_options(agoge_job_get_settings(job))->each != NULL;
}

bool agoge_job_plan(AgogeJob *job, GError **error)
{
    bool is_planned = is_batch(job) ? agoge_job_announce(job, agoge_job_analyze(job, error) &&
                                                                  plan_batch(job, error))
                                    : agoge_job_plan_once(job, error);
    list_outputs(job);
    return is_planned;
}

bool agoge_job_run(AgogeJob *job, GError **error)
{
    return is_batch(job) ? agoge_job_announce(job, run_batch(job, error))
                         : agoge_job_run_once(job, error);
}
