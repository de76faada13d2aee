/* With --each, a job stands for one job for each item. So a plan and a run start here. */
#include "tools/batch/batch.h"

#include "model/diagnostic.h"
#include "model/error.h"
#include "model/settings.h"
#include "model/text.h"

static AgogeBatch batch_new(AgogeJob *job)
{
    AgogeBatch batch = {
        job, agoge_job_get_result(job), agoge_diagnostics_new(),
        g_array_new(FALSE, FALSE, sizeof(AgogeBatchSource)),
        .tally = {.failed_labels = g_string_new(NULL), .entries = g_string_new(NULL)}};

    g_array_set_clear_func(batch.sources, agoge_batch_source_clear);
    return batch;
}

static void batch_clear(AgogeBatch *batch)
{
    agoge_job_free(batch->spare);
    g_clear_error(&batch->tally.first_failure);
    g_string_free(batch->tally.failed_labels, TRUE);
    g_string_free(batch->tally.entries, TRUE);
    g_clear_pointer(&batch->tally.table, agoge_text_table_free);
    for (AgogeBatchTarget *target = batch->targets; target && target->name; target++) {
        agoge_collection_free(target->collection);
        agoge_diagnostics_free(target->notes);
    }
    g_free(batch->targets);
    agoge_reels_free(batch->reels);
    g_clear_pointer(&batch->claims, g_hash_table_unref);
    g_array_unref(batch->sources);
    g_free(batch->names);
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

/* NULL past the last. */
static AgogeBatchItem *item_new(AgogeBatch *batch, size_t index)
{
    if (index >= batch->count)
        return NULL;

    AgogeBatchItem *item = g_new(AgogeBatchItem, 1);
    *item = (AgogeBatchItem){
        batch,
        index,
        .arrays = g_ptr_array_new_with_free_func((GDestroyNotify)agoge_array_unref),
        .files = g_ptr_array_new_with_free_func(g_free),
        .notes = agoge_diagnostics_new(),
        .staged = g_ptr_array_new_with_free_func((GDestroyNotify)agoge_output_free)};
    return item;
}

static void item_free(AgogeBatchItem *item)
{
    if (!item)
        return;
    g_clear_error(&item->failure);
    g_ptr_array_unref(item->arrays);
    g_ptr_array_unref(item->files);
    agoge_diagnostics_free(item->notes);
    g_clear_pointer(&item->result, agoge_result_unref);
    g_free(item->is_late);
    g_ptr_array_unref(item->staged);
    agoge_reels_free(item->reels);
    g_free(item);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeBatchItem, item_free)

static gpointer read_item(gpointer data)
{
    AgogeBatchItem *item = data;

    for (guint i = 0; item && !item->failure && i < item->batch->sources->len; i++)
        agoge_batch_source_read(agoge_batch_get_source(item->batch, i), item, &item->failure);
    return item;
}

/* Returns what ends the whole batch, or NULL. */
static gpointer save_item(gpointer item)
{
    GError *failure = NULL;

    if (item)
        agoge_batch_save_item(item, &failure);
    return failure;
}

static void forward_event(const AgogeEvent *event, void *user_data)
{
    const AgogeBatch *batch = user_data;

    if (event->kind == AGOGE_EVENT_PRINTF) {
        agoge_run_print(agoge_job_get_context(batch->job), event->text, event->length);
    } else if (event->kind == AGOGE_EVENT_PROGRESS) {
        g_autofree char *unit = g_strdup_printf("%s %zu of %zu, %s", batch->unit,
                                                batch->running + 1, batch->count, event->text);
        agoge_job_report_progress(batch->job, unit, event->done, event->total);
    }
}

/* For an item that has been read. NULL if it has failed. */
static AgogeJob *make_job(AgogeBatchItem *item)
{
    AgogeBatch *batch = item->batch;
    g_autoptr(AgogeSettings) settings =
        item->failure ? NULL : agoge_batch_make_settings(item, &item->failure);
    if (!settings)
        return NULL;

    AgogeJob *job = g_steal_pointer(&batch->spare);
    if (!job || !agoge_job_restart(job, settings, batch->inherited)) {
        agoge_job_free(job);
        job = agoge_job_new_like(batch->job, settings);
    }
    item->result = agoge_result_ref(agoge_job_get_result(job));
    agoge_diagnostics_add_all(item->result->diagnostics, batch->inherited);
    agoge_diagnostics_add_all(item->result->diagnostics, item->notes);
    for (guint i = 0; i < item->files->len; i++)
        agoge_result_add_file(item->result, item->files->pdata[i]);
    agoge_job_set_listener(job, forward_event, batch);
    batch->running = item->index;
    return job;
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
    if (!batch_open(&batch, error))
        return false;

    g_autoptr(AgogeBatchItem) item = read_item(item_new(&batch, 0));
    g_autoptr(AgogeJob) first = make_job(item);
    if (!first)
        return agoge_fail_as(error, item->failure);

    g_autofree char *label = agoge_batch_get_label(&batch, 0);
    bool is_planned = agoge_job_plan_once(first, error);
    agoge_diagnostics_add_all(batch.result->diagnostics, item->result->diagnostics);
    agoge_diagnostics_add(batch.result->diagnostics, AGOGE_SEVERITY_NOTE, NULL,
                          "'%s' has %zu %s%s; this is the plan for %s",
                          *agoge_batch_get_source(&batch, 0)->words, batch.count, batch.unit,
                          batch.count == 1 ? "" : "s", label);
    adopt_plan(batch.result, item->result);
    return is_planned;
}

static bool add_frame(void *reels, const AgogeResult *result, uint64_t number, uint64_t count,
                      GError **error)
{
    return agoge_reels_add(reels, result, number, count, error);
}

static bool perform(AgogeBatchItem *item, AgogeJob *job, GError **error)
{
    AgogeReels *reels = item->reels = agoge_batch_make_item_reels(item);

    return agoge_job_iterate(job, agoge_reels_want_frames(reels) ? add_frame : NULL, reels,
                             error) &&
           agoge_job_compare(job, error) && agoge_reels_seal(reels, item->result, error) &&
           agoge_batch_take_results(item, job, error);
}

/* Fails only for what ends the whole batch. */
static bool run_item(AgogeBatchItem *item, GError **error)
{
    AgogeBatch *batch = item->batch;

    if (g_cancellable_is_cancelled(
            agoge_session_get_cancellable(agoge_job_get_session(batch->job))))
        return agoge_fail(error, AGOGE_ERROR_CANCELLED, "stopped");

    g_autoptr(AgogeJob) job = make_job(item);
    if (job && perform(item, job, &item->failure)) {
        adopt_plan(batch->result, item->result);
        batch->spare = g_steal_pointer(&job);
    }
    return !g_error_matches(item->failure, AGOGE_ERROR, AGOGE_ERROR_CANCELLED) ||
           agoge_fail_as(error, item->failure);
}

/* Any of the three may be NULL. */
static bool take_turn(AgogeBatchItem *last, AgogeBatchItem *present, AgogeBatchItem *next,
                      GError **error)
{
    GThread *reader = g_thread_new("read", read_item, next);
    GThread *saver = g_thread_new("save", save_item, last);
    bool goes_on = !present || run_item(present, error);
    g_autoptr(GError) failure = g_thread_join(saver);

    g_thread_join(reader);
    if (last && !failure)
        agoge_batch_tally_item(last);
    return goes_on && (!failure || agoge_fail_as(error, failure));
}

static bool run_items(AgogeBatch *batch, GError **error)
{
    g_autoptr(AgogeBatchItem) last = NULL;
    g_autoptr(AgogeBatchItem) present = NULL;

    for (size_t index = 0; index == 0 || last || present; index++) {
        g_autoptr(AgogeBatchItem) next = item_new(batch, index);
        if (!agoge_job_announce(batch->job, take_turn(last, present, next, error)))
            return false;
        if (last)
            agoge_job_report_progress(batch->job, batch->unit, batch->tally.n_done, batch->count);
        item_free(last);
        last = present;
        present = g_steal_pointer(&next);
    }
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

    bool has_ended = run_items(&batch, error) && (batch.tally.n_failed == batch.count ||
                                                  agoge_batch_finish_outputs(&batch, error));
    if (batch.tally.n_done > 0)
        agoge_batch_publish(&batch);
    return has_ended && agoge_batch_judge(&batch, error);
}

/* A value that has several files is listed with the first. */
static void list_outputs(AgogeJob *job)
{
    const AgogeSettings *settings = agoge_job_get_settings(job);
    if (!agoge_settings_saves_files(settings))
        return;

    JsonObject *outputs = json_object_new();
    for (const char *const *option = agoge_get_saving_options(); *option; option++) {
        for (const char *const *name = agoge_settings_get_list(settings, *option); *name; name++) {
            g_autofree char *path =
                agoge_to_utf8(agoge_settings_get_named(settings, *option, *name), -1);
            if (!json_object_has_member(outputs, *name))
                json_object_set_string_member(outputs, *name, path);
        }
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
