#include "tools/batch/tally.h"

#include <agoge/value.h>

#include "model/diagnostic.h"
#include "model/error.h"
#include "model/settings.h"
#include "model/text.h"
#include "report/element-text.h"
#include "report/json.h"
#include "report/result.h"
#include "report/table.h"

#define MOST_SHOWN 8    /* elements in a cell of the table */
#define MOST_REMARKS 20 /* notes and warnings; JSON has those of every item */
#define MOST_NAMED 5    /* failed items, in the last line */

struct AgogeTally {
    AgogeResult *result;
    const AgogeItems *items;
    size_t n_done;
    size_t n_failed;
    size_t n_inherited; /* the diagnostics that every item starts with */
    GError *first_failure;
    bool have_one_cause; /* all the failures */
    GString *failed_labels;
    size_t n_remarks;      /* that were passed on */
    JsonBuilder *json;     /* of the current item */
    GString *entries;      /* of those before it; text takes far less memory than nodes */
    AgogeTextTable *table; /* NULL until an item has something to show */
    double kernel_ms;
};

AgogeTally *agoge_tally_new(AgogeResult *result, const AgogeItems *items)
{
    AgogeTally *tally = g_new(AgogeTally, 1);

    *tally = (AgogeTally){result,
                          items,
                          .n_inherited = agoge_diagnostics_get_count(result->diagnostics),
                          .have_one_cause = true,
                          .failed_labels = g_string_new(NULL),
                          .json = json_builder_new(),
                          .entries = g_string_new(NULL)};
    return tally;
}

void agoge_tally_free(AgogeTally *tally)
{
    g_clear_error(&tally->first_failure);
    g_string_free(tally->failed_labels, TRUE);
    g_object_unref(tally->json);
    g_string_free(tally->entries, TRUE);
    g_clear_pointer(&tally->table, agoge_text_table_free);
    g_free(tally);
}

/* A note is mostly the same for all items, but a warning has to say which ones it is about. */
static void pass_on(AgogeTally *tally, const char *label, const AgogeDiagnostic *diagnostic)
{
    AgogeDiagnostics *list = tally->result->diagnostics;
    size_t n_before = agoge_diagnostics_get_count(list);

    if (tally->n_remarks >= MOST_REMARKS)
        agoge_diagnostics_add(list, AGOGE_SEVERITY_NOTE, NULL,
                              "further notes and warnings are shown only with --json");
    else if (diagnostic->severity == AGOGE_SEVERITY_NOTE)
        agoge_diagnostics_add_copy(list, diagnostic);
    else
        agoge_diagnostics_add(list, diagnostic->severity, &diagnostic->place, "%s: %s", label,
                              diagnostic->message);
    tally->n_remarks += agoge_diagnostics_get_count(list) - n_before;
}

static void add_remarks(AgogeTally *tally, const char *label, const AgogeDiagnostics *list)
{
    agoge_json_begin_array(tally->json, "messages");
    for (size_t i = tally->n_inherited; i < agoge_diagnostics_get_count(list); i++) {
        agoge_json_add_text(tally->json, NULL, agoge_diagnostics_get(list, i)->message);
        pass_on(tally, label, agoge_diagnostics_get(list, i));
    }
    json_builder_end_array(tally->json);
}

static void add_failure(AgogeTally *tally, const char *label, const GError *failure)
{
    if (!tally->first_failure)
        tally->first_failure = g_error_copy(failure);
    tally->have_one_cause &= g_str_equal(failure->message, tally->first_failure->message);

    /* A mistake in the settings fails every item, and need not be told a thousand times. */
    bool is_tedious = tally->have_one_cause && tally->n_failed == tally->n_done;
    if (tally->n_failed < MOST_NAMED || !is_tedious)
        agoge_diagnostics_add(tally->result->diagnostics, AGOGE_SEVERITY_ERROR,
                              agoge_error_get_place(failure), "%s: %s", label, failure->message);
    if (tally->n_failed <= MOST_NAMED)
        agoge_append(tally->failed_labels, "%s%s", tally->n_failed ? ", " : "",
                     tally->n_failed < MOST_NAMED ? label : "...");
    tally->n_failed++;
    agoge_json_add_text(tally->json, "error", failure->message);
}

static void add_times(AgogeTally *tally, const AgogeTimes *item)
{
    AgogeTimes *times = &tally->result->times;

    tally->kernel_ms += item->kernel_ms * (double)item->iterations;
    times->iterations += item->iterations;
    times->kernel_ms = tally->kernel_ms / (double)MAX(times->iterations, 1);
    times->last_kernel_ms = item->last_kernel_ms;
    times->build_ms += item->build_ms;
    times->transfer_ms += item->transfer_ms;
    agoge_json_add_real(tally->json, "kernel_ms", item->kernel_ms);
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

/* A large result that is saved needs no column. */
static bool is_shown(const AgogeTally *tally, const AgogeResult *item, const char *name)
{
    return agoge_array_get_length(agoge_result_get_array(item, name)) <= MOST_SHOWN ||
           !agoge_settings_get_options_of(tally->items->settings, name)->output;
}

static void add_row(AgogeTally *tally, const char *label, const AgogeResult *item)
{
    bool has_row = false;

    for (const char *const *name = agoge_result_get_names(item); *name; name++) {
        if (!is_shown(tally, item, *name))
            continue;
        if (!tally->table)
            tally->table = agoge_text_table_new(false);
        if (!has_row) {
            agoge_text_table_start_row(tally->table);
            agoge_text_table_add(tally->table, agoge_to_printable(label, -1));
            has_row = true;
        }
        g_autofree char *value = describe_briefly(agoge_result_get_array(item, *name));
        agoge_text_table_add(tally->table, g_strdup_printf("%s: %s", *name, value));
    }
}

void agoge_tally_add(AgogeTally *tally, const AgogeResult *item, const GError *failure)
{
    g_autofree char *label = agoge_items_get_label(tally->items, tally->n_done);

    agoge_json_begin_object(tally->json, NULL);
    agoge_json_add_count(tally->json, "index", tally->n_done);
    if (tally->items->files)
        agoge_json_add_text(tally->json, "file", label);
    agoge_json_add_text(tally->json, "status", agoge_error_get_status_name(failure));
    if (item) {
        add_remarks(tally, label, item->diagnostics);
        agoge_json_add_members(tally->json, item->details);
    }
    if (failure) {
        add_failure(tally, label, failure);
    } else if (item) {
        agoge_result_add_values_to_json(tally->json, item);
        add_times(tally, &item->times);
        add_row(tally, label, item);
    }
    json_builder_end_object(tally->json);

    g_autofree char *entry = agoge_json_finish(tally->json);
    json_builder_reset(tally->json);
    agoge_append(tally->entries, "%s%s", tally->n_done ? "," : "", g_strchomp(entry));
    tally->n_done++;
}

size_t agoge_tally_get_n_failed(const AgogeTally *tally)
{
    return tally->n_failed;
}

static char *make_text(const AgogeTally *tally)
{
    const AgogeItems *items = tally->items;
    GString *text = g_string_new(NULL);

    if (tally->table) {
        agoge_text_table_append_to(tally->table, text, "");
        g_string_append_c(text, '\n');
    }
    agoge_append(text, "Each    %s, %zu of %zu %s%s done", items->name,
                 tally->n_done - tally->n_failed, items->count, items->unit,
                 items->count == 1 ? "" : "s");
    if (tally->n_failed > 0)
        agoge_append(text, ", %zu failed", tally->n_failed);
    return g_string_free(g_string_append_c(text, '\n'), FALSE);
}

void agoge_tally_publish(AgogeTally *tally)
{
    JsonObject *each = json_object_new();

    json_object_set_string_member(each, "name", tally->items->name);
    json_object_set_int_member(each, "count", (gint64)tally->items->count);
    json_object_set_int_member(each, "failed", (gint64)tally->n_failed);
    json_object_set_object_member(tally->result->details, "each", each);
    tally->result->n_items = tally->n_done - tally->n_failed;
    tally->result->item_unit = tally->items->unit;
    g_free(tally->result->items_json);
    tally->result->items_json = g_strdup(tally->entries->str);
    g_free(tally->result->items_text);
    tally->result->items_text = make_text(tally);
}

bool agoge_tally_judge(const AgogeTally *tally, GError **error)
{
    const AgogeItems *items = tally->items;
    const GError *first = tally->first_failure;

    if (!first)
        return true;
    if (tally->n_failed == items->count && tally->have_one_cause)
        return agoge_fail(error, first->code, "every %s failed: %s", items->unit, first->message);
    return agoge_fail(error, first->code, "%zu of %zu %ss failed: %s", tally->n_failed,
                      items->count, items->unit, tally->failed_labels->str);
}
