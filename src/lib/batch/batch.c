#include "lib/batch/batch.h"

#include "lib/batch/outputs.h"
#include "lib/batch/tally.h"
#include "lib/job/job.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/settings.h"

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

bool agoge_job_is_batch(const AgogeJob *job)
{
    return agoge_settings_get_options(job->settings)->each != NULL;
}

bool agoge_job_refuse_batch(const AgogeJob *job, GError **error)
{
    return !agoge_job_is_batch(job) ||
           agoge_fail(error, AGOGE_ERROR_INPUT,
                      "--each works only with agoge run and agoge args; leave it out, and give "
                      "'%s' one slice or file",
                      agoge_settings_get_options(job->settings)->each);
}

static bool batch_open(Batch *batch, GError **error)
{
    batch->items = agoge_items_open(batch->job, error);
    batch->outputs = batch->items ? agoge_batch_outputs_new(batch->job, batch->items, error) : NULL;
    batch->inherited = agoge_diagnostics_new();
    agoge_diagnostics_add_all(batch->inherited, batch->job->result->diagnostics);
    return batch->outputs != NULL;
}

static void forward_event(const AgogeEvent *event, void *user_data)
{
    const Batch *batch = user_data;

    if (event->kind == AGOGE_EVENT_PRINTF) {
        AgogeWait wait = agoge_job_get_wait(batch->job);
        wait.print(event->text, event->length, wait.user_data);
    } else if (event->kind == AGOGE_EVENT_PROGRESS) {
        g_autofree char *unit = g_strdup_printf("%s %zu of %zu, %s", batch->items->unit,
                                                batch->index + 1, batch->items->count, event->text);
        agoge_job_report_progress(batch->job, unit, event->done, event->total);
    }
}

/* An item has a copy of the batch's source, so that an edit meanwhile changes nothing. */
typedef AgogeJob Item;

static Item *item_new(Batch *batch, GError **error)
{
    const AgogeJob *job = batch->job;
    g_autoptr(AgogeDiagnostics) notes = agoge_diagnostics_new();
    g_autoptr(AgogeSettings) settings =
        agoge_items_make_settings(batch->items, batch->index, notes, error);
    if (!settings)
        return NULL;

    Item *item = agoge_job_new(job->session, settings);
    item->source = job->source ? agoge_source_wrap(job->source, NULL, NULL) : NULL;
    item->binary = job->binary;
    item->devices = job->devices ? g_ptr_array_ref(job->devices) : NULL;
    item->device = job->device;
    item->runner = job->runner;
    item->result->signature = agoge_signature_ref(job->result->signature);
    agoge_diagnostics_add_all(item->result->diagnostics, batch->inherited);
    agoge_diagnostics_add_all(item->result->diagnostics, notes);
    agoge_job_set_listener(item, forward_event, batch);
    return item;
}

static void item_free(Item *item)
{
    item->binary = NULL;
    agoge_job_free(item);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Item, item_free)

/* The first plan stands for all in the reports. */
static void adopt_plan(AgogeResult *result, const AgogeResult *item)
{
    if (!result->plan && result->steps->len == 0)
        agoge_result_copy_plans(item, result);
}

bool agoge_batch_plan(AgogeJob *job, GError **error)
{
    g_auto(Batch) batch = {job};
    g_autoptr(Item) item = batch_open(&batch, error) ? item_new(&batch, error) : NULL;
    if (!item)
        return false;

    const AgogeItems *items = batch.items;
    g_autofree char *label = agoge_items_get_label(items, 0);
    bool is_planned = agoge_job_plan(item, error);
    agoge_diagnostics_add_all(job->result->diagnostics, item->result->diagnostics);
    agoge_diagnostics_add(job->result->diagnostics, AGOGE_SEVERITY_NOTE, NULL,
                          "'%s' has %zu %s%s; this is the plan for %s", items->name, items->count,
                          items->unit, items->count == 1 ? "" : "s", label);
    adopt_plan(job->result, item->result);
    return is_planned;
}

static bool perform(Batch *batch, Item *item, GError **error)
{
    uint64_t iterations = agoge_settings_get_options(item->settings)->iterations;

    return agoge_job_advance(item, iterations, error) && agoge_job_fetch(item, error) &&
           agoge_job_compare(item, error) &&
           agoge_batch_outputs_save(batch->outputs, batch->index, item->result, error);
}

/* Fails only for what ends the whole batch. */
static bool run_item(Batch *batch, GError **error)
{
    if (g_cancellable_is_cancelled(agoge_session_get_cancellable(batch->job->session)))
        return agoge_fail(error, AGOGE_ERROR_CANCELLED, "stopped");

    g_autoptr(GError) failure = NULL;
    g_autoptr(Item) item = item_new(batch, &failure);
    if (item && perform(batch, item, &failure)) {
        if (!agoge_batch_outputs_collect(batch->outputs, batch->index, item->result, error))
            return false;
        adopt_plan(batch->job->result, item->result);
    } else if (failure->code == AGOGE_ERROR_CANCELLED) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    agoge_tally_add(batch->tally, item ? item->result : NULL, failure);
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

bool agoge_batch_run(AgogeJob *job, GError **error)
{
    g_auto(Batch) batch = {job};

    if (job->cluster.n_ranks > 1)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "--each does not work over MPI; start agoge run on each machine, with "
                          "its own part of the files");
    if (!agoge_job_build(job, error) || !batch_open(&batch, error))
        return false;

    batch.tally = agoge_tally_new(job->result, batch.items);
    bool has_ended = run_items(&batch, error);
    if (batch.index > 0)
        agoge_tally_publish(batch.tally);
    return has_ended && agoge_tally_judge(batch.tally, error);
}
