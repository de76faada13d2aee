/* What `agoge tune` prints. */
#include "model/text.h"
#include "report/table.h"
#include "tools/bench/bench.h"

#define MOST_RANKED 10

static void add_row(AgogeTextTable *table, const AgogeTiming *timing, double default_ms)
{
    agoge_text_table_start_row(table);
    agoge_text_table_add(table, agoge_to_printable(timing->label, -1));
    agoge_text_table_add(table, agoge_duration_to_text(timing->median_ms));
    agoge_text_table_add(
        table, agoge_format("%.2fx", timing->median_ms > 0 ? default_ms / timing->median_ms : 1));
    agoge_text_table_add(table, agoge_format("%zu", timing->n_samples));
    agoge_text_table_add(table, g_strdup(timing->is_winner ? "the winner" : ""));
}

static void append_ranking(GString *text, const AgogeResult *result)
{
    static const char *const heads[] = {"Variant", "Median", "Speed-up", "Runs", NULL};
    g_autoptr(GPtrArray) ranked = agoge_timings_rank(result->timings);
    g_autoptr(AgogeTextTable) table = agoge_text_table_new_headed(heads);

    for (guint i = 0; i < ranked->len; i++) {
        const AgogeTiming *timing = ranked->pdata[i];
        if (i < MOST_RANKED || timing->is_default || timing->is_winner)
            add_row(table, timing, agoge_result_get_timing(result, 0)->median_ms);
    }
    agoge_text_table_append_to(table, text);
}

/* The first of each kind stands for the others. */
static void append_failures(GString *text, const GPtrArray *timings)
{
    for (guint i = 0; i < timings->len; i++) {
        const AgogeTiming *timing = timings->pdata[i];
        guint n_before = 0, n_after = 0;
        for (guint j = 0; timing->failure && j < timings->len; j++) {
            const AgogeTiming *other = timings->pdata[j];
            n_before += j < i && g_str_equal(other->status, timing->status);
            n_after += j > i && g_str_equal(other->status, timing->status);
        }
        if (!timing->failure || n_before > 0)
            continue;
        g_autofree char *label = agoge_to_printable(timing->label, -1);
        g_autofree char *failure = agoge_timing_describe_failure(timing);
        agoge_append(text, "Failed  %s", label);
        if (n_after > 0)
            agoge_append(text, " and %u more", n_after);
        agoge_append(text, ": %s\n", failure);
    }
}

static void append_summary(GString *text, const AgogeResult *result, JsonObject *report)
{
    const char *end = json_object_get_string_member(report, "end");
    JsonObject *winner = json_object_get_object_member(report, "winner");
    g_autofree char *label = agoge_to_printable(json_object_get_string_member(winner, "label"), -1);
    gint64 size = json_object_get_int_member(report, "space");

    agoge_append(text,
                 "Device  %s\nSearch  %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT
                 " variants in %.1f s; %s\n",
                 result->device_name,
                 g_str_equal(end, "exhausted") ? size : MIN(result->timings->len - 1, size), size,
                 json_object_get_double_member(report, "seconds"),
                 g_str_equal(end, "budget")      ? "time ran out, and the same command goes on"
                 : g_str_equal(end, "converged") ? "it stopped gaining (--exhaustive tries all)"
                                                 : "that is all of them");
    if (json_object_get_int_member(report, "resumed") > 0)
        agoge_append(text, "        %" G_GINT64_FORMAT " of them from an earlier search\n",
                     json_object_get_int_member(report, "resumed"));
    if (json_object_get_boolean_member(report, "saved"))
        agoge_append(text, "Winner  %s; saved for later runs on this device\n", label);
    else if (!json_object_has_member(winner, "default"))
        agoge_append(text, "Winner  %s; not saved, since values are yours to set\n", label);
    else
        g_string_append(text, "Winner  the default, since no variant is clearly faster\n");
}

static void append_forms(JsonArray *entries, guint index, JsonNode *node, gpointer text)
{
    JsonObject *speed = json_node_get_object(node);
    JsonArray *tried = json_object_has_member(speed, "tried")
                           ? json_object_get_array_member(speed, "tried")
                           : NULL;
    g_autofree char *name = agoge_to_printable(json_object_get_string_member(speed, "name"), -1);

    if (!tried || json_array_get_length(tried) == 0)
        return;
    agoge_append(text, "Form    %s: ", name);
    if (json_object_has_member(speed, "gain"))
        agoge_append(text, "%s, %.3g times as fast again",
                     json_object_get_string_member(speed, "form"),
                     json_object_get_double_member(speed, "gain"));
    else
        g_string_append(text, "no other form is faster");
    agoge_append(text, "; %u were timed\n", json_array_get_length(tried));
}

char *agoge_result_describe_tuning(const AgogeResult *result)
{
    GString *text = g_string_new(NULL);

    if (json_object_has_member(result->details, "tune")) {
        append_ranking(text, result);
        g_string_append_c(text, '\n');
        append_failures(text, result->timings);
        append_summary(text, result, json_object_get_object_member(result->details, "tune"));
        agoge_result_for_each_speed(result, append_forms, text);
    }
    return g_string_free(text, FALSE);
}
