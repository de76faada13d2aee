/* With --each, a job stands for one job for each item. So a plan and a run start here. */
#include "tools/batch/batch.h"

#include "model/diagnostic.h"
#include "model/error.h"
#include "model/settings.h"
#include "model/text.h"

static AgogeBatch batch_new(AgogeJob *job)
{
    return (AgogeBatch){
        job, agoge_job_get_result(job), agoge_diagnostics_new(),
        .tally = {.failed_labels = g_string_new(NULL), .entries = g_string_new(NULL)}};
}

static void batch_clear(AgogeBatch *batch)
{
    g_clear_error(&batch->tally.first_failure);
    g_string_free(batch->tally.failed_labels, TRUE);
    g_string_free(batch->tally.entries, TRUE);
    g_clear_pointer(&batch->tally.table, agoge_text_table_free);
    for (AgogeBatchTarget *target = batch->targets; target && target->name; target++)
        agoge_stack_writer_free(target->writer);
    g_free(batch->targets);
    agoge_reels_free(batch->reels);
    g_clear_pointer(&batch->claims, g_hash_table_unref);
    g_clear_pointer(&batch->files, g_ptr_array_unref);
    agoge_stack_free(batch->stack);
    agoge_array_unref(batch->list);
    g_free(batch->stack_path);
    agoge_settings_free(batch->settings);
    g_clear_pointer(&batch->changeable, g_ptr_array_unref);
    agoge_diagnostics_free(batch->inherited);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AgogeBatch, batch_clear)

static bool batch_open(AgogeBatch *batch, GError **error)
{
    bool is_open = agoge_batch_find_items(batch, error) && agoge_batch_claim_outputs(batch, error);

    agoge_diagnostics_add_all(batch->inherited, batch->result->diagnostics);
    return is_open;
}

static void forward_event(const AgogeEvent *event, void *user_data)
{
    const AgogeBatch *batch = user_data;

    if (event->kind == AGOGE_EVENT_PRINTF) {
        agoge_run_print(agoge_job_get_context(batch->job), event->text, event->length);
    } else if (event->kind == AGOGE_EVENT_PROGRESS) {
        g_autofree char *unit = g_strdup_printf("%s %zu of %zu, %s", batch->unit, batch->index + 1,
                                                batch->count, event->text);
        agoge_job_report_progress(batch->job, unit, event->done, event->total);
    }
}

static AgogeJob *item_new(AgogeBatch *batch, GError **error)
{
    g_autoptr(AgogeDiagnostics) notes = agoge_diagnostics_new();
    g_autoptr(AgogeSettings) settings = agoge_batch_make_settings(batch, notes, error);
    if (!settings)
        return NULL;

    AgogeJob *item = agoge_job_new_like(batch->job, settings);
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
    g_auto(AgogeBatch) batch = batch_new(job);
    g_autoptr(AgogeJob) item = batch_open(&batch, error) ? item_new(&batch, error) : NULL;
    if (!item)
        return false;

    g_autofree char *label = agoge_batch_get_label(&batch);
    bool is_planned = agoge_job_plan_once(item, error);
    agoge_diagnostics_add_all(batch.result->diagnostics, agoge_job_get_result(item)->diagnostics);
    agoge_diagnostics_add(batch.result->diagnostics, AGOGE_SEVERITY_NOTE, NULL,
                          "'%s' has %zu %s%s; this is the plan for %s", batch.name, batch.count,
                          batch.unit, batch.count == 1 ? "" : "s", label);
    adopt_plan(batch.result, agoge_job_get_result(item));
    return is_planned;
}

static bool add_frame(void *reels, const AgogeResult *result, uint64_t number, uint64_t count,
                      GError **error)
{
    return agoge_reels_add(reels, result, number, count, error);
}

static bool perform(AgogeBatch *batch, AgogeJob *item, GError **error)
{
    g_autoptr(AgogeReels) reels = agoge_batch_make_item_reels(batch);
    AgogeResult *result = agoge_job_get_result(item);

    return agoge_job_iterate(item, agoge_reels_want_frames(reels) ? add_frame : NULL, reels,
                             error) &&
           agoge_job_compare(item, error) && agoge_reels_seal(reels, result, error) &&
           agoge_batch_save_item(batch, result, error) && agoge_reels_commit(reels, result, error);
}

/* Fails only for what ends the whole batch. */
static bool run_item(AgogeBatch *batch, GError **error)
{
    if (g_cancellable_is_cancelled(
            agoge_session_get_cancellable(agoge_job_get_session(batch->job))))
        return agoge_fail(error, AGOGE_ERROR_CANCELLED, "stopped");

    g_autoptr(GError) failure = NULL;
    g_autoptr(AgogeJob) item = item_new(batch, &failure);
    if (item && perform(batch, item, &failure)) {
        if (!agoge_batch_stack_item(batch, agoge_job_get_result(item), error))
            return false;
        adopt_plan(batch->result, agoge_job_get_result(item));
    } else if (failure->code == AGOGE_ERROR_CANCELLED) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    agoge_batch_tally_item(batch, item ? agoge_job_get_result(item) : NULL, failure);
    return true;
}

static bool run_batch(AgogeJob *job, GError **error)
{
    g_auto(AgogeBatch) batch = batch_new(job);

    if (agoge_job_get_context(job)->cluster.n_ranks > 1)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "--each does not work over MPI; start agoge run on each machine, with "
                          "its own part of the files");
    if (!agoge_job_build(job, error) || !batch_open(&batch, error))
        return false;

    while (batch.index < batch.count && agoge_job_announce(job, run_item(&batch, error)))
        agoge_job_report_progress(job, batch.unit, ++batch.index, batch.count);
    bool has_ended = batch.index == batch.count && (batch.tally.n_failed == batch.count ||
                                                    agoge_batch_finish_stacks(&batch, error));
    if (batch.index > 0)
        agoge_batch_publish(&batch);
    return has_ended && agoge_batch_judge(&batch, error);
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
