/* What became of each item of a batch, gathered into the batch's result. */
#include <agoge/value.h>

#include "model/diagnostic.h"
#include "model/error.h"
#include "model/settings.h"
#include "model/text.h"
#include "report/array-text.h"
#include "report/json.h"
#include "report/result.h"
#include "tools/batch/batch.h"

#define MOST_SHOWN 8    /* elements in a cell of the table */
#define MOST_REMARKS 20 /* notes and warnings; JSON has those of every item */
#define MOST_NAMED 5    /* failed items, in the last line */

/* A note is mostly the same for all items, but a warning has to say which ones it is about. */
static void pass_on(AgogeBatch *batch, const char *label, const AgogeDiagnostic *diagnostic)
{
    AgogeDiagnostics *list = batch->result->diagnostics;
    size_t n_before = agoge_diagnostics_get_count(list);

    if (batch->tally.n_remarks >= MOST_REMARKS)
        agoge_diagnostics_add(list, AGOGE_SEVERITY_NOTE, NULL,
                              "further notes and warnings are shown only with --json");
    else if (diagnostic->severity == AGOGE_SEVERITY_NOTE)
        agoge_diagnostics_add_copy(list, diagnostic);
    else
        agoge_diagnostics_add(list, diagnostic->severity, &diagnostic->place, "%s: %s", label,
                              diagnostic->message);
    batch->tally.n_remarks += agoge_diagnostics_get_count(list) - n_before;
}

static void add_remarks(AgogeBatch *batch, const char *label, const AgogeDiagnostics *list,
                        JsonBuilder *json)
{
    size_t first = agoge_diagnostics_get_count(batch->inherited);

    agoge_json_begin_array(json, "messages");
    for (size_t i = first; i < agoge_diagnostics_get_count(list); i++) {
        agoge_json_add_text(json, NULL, agoge_diagnostics_get(list, i)->message);
        pass_on(batch, label, agoge_diagnostics_get(list, i));
    }
    json_builder_end_array(json);
}

static void add_failure(AgogeBatch *batch, const char *label, const GError *failure)
{
    AgogeTally *tally = &batch->tally;

    if (!tally->first_failure)
        tally->first_failure = g_error_copy(failure);
    tally->has_other_cause |= !g_str_equal(failure->message, tally->first_failure->message);

    /* A mistake in the settings fails every item, and need not be told a thousand times. */
    bool is_tedious = !tally->has_other_cause && tally->n_failed == tally->n_done;
    if (tally->n_failed < MOST_NAMED || !is_tedious)
        agoge_diagnostics_add(batch->result->diagnostics, AGOGE_SEVERITY_ERROR,
                              agoge_error_get_place(failure), "%s: %s", label, failure->message);
    if (tally->n_failed <= MOST_NAMED)
        agoge_append(tally->failed_labels, "%s%s", tally->n_failed ? ", " : "",
                     tally->n_failed < MOST_NAMED ? label : "...");
    tally->n_failed++;
}

static void add_times(AgogeTimes *times, const AgogeTimes *item)
{
    double ms =
        times->kernel_ms * (double)times->iterations + item->kernel_ms * (double)item->iterations;

    times->iterations += item->iterations;
    times->kernel_ms = ms / (double)MAX(times->iterations, 1);
    times->last_kernel_ms = item->last_kernel_ms;
    times->build_ms += item->build_ms;
    times->transfer_ms += item->transfer_ms;
}

static char *describe_briefly(const AgogeArray *array)
{
    AgogeArrayView view = agoge_array_get_view(array);
    size_t length = agoge_shape_get_length(&view.shape);
    AgogeStatistics all;

    if (length > MOST_SHOWN && agoge_array_measure(array, &all))
        return agoge_format("%g to %g, mean %g", all.minimum, all.maximum, all.mean);

    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < MIN(length, MOST_SHOWN); i++) {
        g_autofree char *element =
            agoge_element_to_text(view.type, view.data + i * view.stride, length > 1);
        agoge_append(text, "%s%s", i ? " " : "", element);
    }
    return g_string_free(g_string_append(text, length > MOST_SHOWN ? " ..." : ""), FALSE);
}

static void add_row(AgogeBatch *batch, const char *label, const AgogeResult *item)
{
    AgogeTally *tally = &batch->tally;
    bool has_row = false;

    for (const char *const *name = agoge_result_get_names(item); *name; name++) {
        const AgogeArray *array = agoge_result_get_array(item, *name);
        /* A large result that is saved, or was streamed, needs no column. */
        if (!array || (agoge_array_get_length(array) > MOST_SHOWN &&
                       agoge_settings_get_options_of(batch->settings, *name)->output))
            continue;
        if (!has_row) {
            tally->table = tally->table ?: agoge_text_table_new(false);
            agoge_text_table_start_row(tally->table);
            agoge_text_table_add(tally->table, agoge_to_printable(label, -1));
            has_row = true;
        }
        g_autofree char *value = describe_briefly(array);
        agoge_text_table_add(tally->table, g_strdup_printf("%s: %s", *name, value));
    }
}

static void add_place(const AgogeBatch *batch, size_t index, JsonBuilder *json)
{
    const AgogeBatchSource *source = agoge_batch_get_source(batch, 0);
    const AgogeStack *stack = agoge_batch_source_find_stack(source, index);

    agoge_json_add_count(json, "index", index);
    if (source->has_many)
        agoge_json_add_text(json, "file", stack->path);
    if (source->has_many && source->is_sliced)
        agoge_json_add_count(json, "slice", index - stack->first);
}

void agoge_batch_tally_item(const AgogeBatchItem *done)
{
    AgogeBatch *batch = done->batch;
    const AgogeResult *item = done->result;
    const GError *failure = done->failure;
    g_autofree char *label = agoge_batch_get_label(batch, done->index);
    g_autoptr(JsonBuilder) json = json_builder_new();

    agoge_json_begin_object(json, NULL);
    add_place(batch, done->index, json);
    agoge_json_add_text(json, "status", agoge_error_get_status_name(failure));
    if (item) {
        add_remarks(batch, label, item->diagnostics, json);
        agoge_json_add_members(json, item->details);
    }
    if (failure) {
        agoge_json_add_text(json, "error", failure->message);
        add_failure(batch, label, failure);
    } else if (item) {
        agoge_result_add_values_to_json(json, item);
        agoge_json_add_real(json, "kernel_ms", item->times.kernel_ms);
        add_times(&batch->result->times, &item->times);
        add_row(batch, label, item);
    }
    json_builder_end_object(json);

    g_autofree char *entry = agoge_json_finish(json);
    agoge_append(batch->tally.entries, "%s%s", batch->tally.n_done++ ? "," : "", g_strchomp(entry));
}

void agoge_batch_publish(AgogeBatch *batch)
{
    AgogeResult *result = batch->result;
    JsonObject *each = json_object_new();

    json_object_set_string_member(each, "name", batch->names);
    json_object_set_int_member(each, "count", (gint64)batch->count);
    json_object_set_int_member(each, "failed", (gint64)batch->tally.n_failed);
    json_object_set_object_member(result->details, "each", each);
    result->n_items = batch->tally.n_done - batch->tally.n_failed;
    result->item_unit = batch->unit;
    g_free(result->items_json);
    result->items_json = g_strdup(batch->tally.entries->str);

    GString *text = g_string_new(NULL);
    if (batch->tally.table) {
        agoge_text_table_append_to(batch->tally.table, text);
        g_string_append_c(text, '\n');
    }
    agoge_append(text, "Each    %s, %zu of %zu %s%s done", batch->names, result->n_items,
                 batch->count, batch->unit, batch->count == 1 ? "" : "s");
    if (batch->tally.n_failed > 0)
        agoge_append(text, ", %zu failed", batch->tally.n_failed);
    g_free(result->items_text);
    result->items_text = g_string_free(g_string_append_c(text, '\n'), FALSE);
}

bool agoge_batch_judge(const AgogeBatch *batch, GError **error)
{
    const AgogeTally *tally = &batch->tally;
    const GError *first = tally->first_failure;

    if (!first)
        return true;
    if (tally->n_failed == batch->count && !tally->has_other_cause)
        return agoge_fail(error, first->code, "every %s failed: %s", batch->unit, first->message);
    return agoge_fail(error, first->code, "%zu of %zu %ss failed: %s", tally->n_failed,
                      batch->count, batch->unit, tally->failed_labels->str);
}
