#include "tools/debug/report.h"

#include <inttypes.h>
#include <string.h>

#include "formats/json.h"
#include "model/each.h"
#include "model/error.h"
#include "model/text.h"
#include "model/wording.h"
#include "report/json.h"
#include "report/table.h"
#include "tools/debug/spelling.h"

/* At each end of a long trace. */
#define TEXT_STEPS 100
#define JSON_STEPS 10000

#define MOST_NAMED_WRITERS 8
#define LARGEST_WHOLE_VALUE 1024
#define SOURCE_COLUMNS 56

static void add_detail(AgogeResult *result, JsonBuilder *json)
{
    g_autoptr(JsonNode) root = json_builder_get_root(json_builder_end_object(json));
    g_autoptr(GList) keys = json_object_get_members(json_node_get_object(root));

    json_object_set_member(result->details, keys->data,
                           json_object_dup_member(json_node_get_object(root), keys->data));
}

static void add_item(JsonBuilder *json, const AgogeWorkItem *item)
{
    agoge_json_add_sizes(json, "item", item->id, item->rank);
    if (item->step)
        agoge_json_add_text(json, "step", item->step);
    agoge_json_add_count(json, "launch", item->launch);
}

static void add_writers_to_text(GString *text, const AgogeWriters *writers)
{
    size_t count = writers->total > 1 ? MIN(writers->n_writers, MOST_NAMED_WRITERS) : 0;

    agoge_append(text, "%s%s\n", writers->summary, count ? ":" : "");
    for (size_t i = 0; i < count; i++)
        agoge_append(text, "  %s%s\n", writers->writers[i].label,
                     i == 0 ? ", which wrote last" : "");
    if (count && count < writers->total)
        agoge_append(text, "  and %" PRIu64 " more\n", writers->total - count);
}

void agoge_report_writers(AgogeResult *result, const AgogeSought *sought, size_t index,
                          const AgogeWriters *writers)
{
    g_autoptr(JsonBuilder) json = json_builder_new();

    add_writers_to_text(result->findings_text, writers);
    agoge_json_begin_object(json, NULL);
    agoge_json_begin_object(json, "at");
    agoge_json_add_text(json, "argument", sought->name);
    agoge_json_add_count(json, "index", index);
    agoge_json_add_text(json, "summary", writers->summary);
    agoge_json_add_count(json, "n_writers", writers->total);
    agoge_json_begin_array(json, "writers");
    for (const AgogeWriter *writer = writers->writers;
         writer < writers->writers + writers->n_writers; writer++) {
        agoge_json_begin_object(json, NULL);
        add_item(json, &writer->item);
        agoge_json_add_text(json, "file", writer->place.file);
        agoge_json_add_count(json, "line", writer->place.line);
        agoge_json_add_count(json, "number", writer->position);
        agoge_json_add_count(json, "writes", writer->n_writes);
        json_builder_end_object(json);
    }
    json_builder_end_object(json_builder_end_array(json));
    add_detail(result, json);
}

/* Thousands of steps are written as text, since a tree of them would take many times the memory. */

static void append_key(GString *json, const char *key)
{
    agoge_json_append_key(g_string_append(json, strchr("{[", json->str[json->len - 1]) ? "" : ","),
                          key);
}

static void append_text(GString *json, const char *key, const char *text)
{
    append_key(json, key);
    agoge_json_append_string(json, text ?: "");
}

static void append_variable(GString *json, const AgogeTrace *trace, const AgogeAccessEvent *access)
{
    const AgogeObjectLayout *object = &trace->layout.objects[access->object];
    const uint8_t *value = trace->state + object->start;

    if (access->variable->bounds) {
        g_autofree char *pointer =
            agoge_trace_spell_pointer(trace, (const AgogePointerValue *)value);
        append_text(json, access->name, pointer);
    } else if (object->size > LARGEST_WHOLE_VALUE && access->type) {
        append_key(json, access->element);
        agoge_append_value(json, access->type, access->value, NULL, AGOGE_SPELL_AS_JSON);
    } else {
        append_key(json, access->name);
        agoge_append_value(json, trace->symbols->types->pdata[access->variable->type], value,
                           value + object->size, AGOGE_SPELL_AS_JSON);
    }
}

static void append_values(GString *json, const AgogeTrace *trace, uint64_t position)
{
    g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    g_string_append(json, ",\"values\":{");
    for_each_event(event, trace, position)
    {
        g_auto(AgogeAccessEvent) access = {0};
        if (agoge_trace_read_access(trace, event->site, event, &access) && access.variable &&
            access.role == AGOGE_ROLE_STORE && !(position == 0 && access.variable->bounds) &&
            g_hash_table_add(
                listed, g_strdup(trace->layout.objects[access.object].size > LARGEST_WHOLE_VALUE
                                     ? access.element
                                     : access.name)))
            append_variable(json, trace, &access);
    }
    g_string_append_c(json, '}');
}

static void append_outcomes(GString *json, const AgogeTrace *trace, uint64_t position)
{
    for_each_event(event, trace, position)
    {
        const AgogeSiteSymbol *symbol = agoge_trace_get_symbol(trace, event->site);
        const uint8_t *value = (const uint8_t *)(event + 1);
        if (symbol->role != AGOGE_ROLE_OUTCOME &&
            (symbol->role != AGOGE_ROLE_RESULT || symbol->type == AGOGE_NO_SYMBOL))
            continue;

        append_key(json, symbol->role == AGOGE_ROLE_RESULT ? "returns" : "test");
        if (symbol->type == AGOGE_NO_SYMBOL)
            g_string_append(json, *value ? "true" : "false");
        else
            agoge_append_value(json, trace->symbols->types->pdata[symbol->type], value, NULL,
                               AGOGE_SPELL_AS_JSON);
    }
}

static void append_access(GString *json, const AgogeAccessEvent *access)
{
    g_string_append(json, json->str[json->len - 1] == '[' ? "{" : ",{");
    append_text(json, "argument", access->name);
    agoge_append(json, ",\"index\":%" PRId64, access->index);
    append_text(json, "kind",
                access->role == AGOGE_ROLE_LOAD    ? "read"
                : access->role == AGOGE_ROLE_STORE ? "write"
                                                   : "atomic");
    append_key(json, "value");
    if (access->type)
        agoge_append_value(json, access->type, access->value, NULL, AGOGE_SPELL_AS_JSON);
    else
        g_string_append(json, "null");
    append_text(json, "element", access->element);
    g_string_append(json, access->is_outside ? ",\"outside\":true}" : "}");
}

static const char *name_function(const AgogeTrace *trace, unsigned site)
{
    return trace->legend->rewrite
        ->names[agoge_symbol_of_function(trace->symbols,
                                         agoge_trace_get_symbol(trace, site)->function)
                    ->name];
}

static void append_step_as_json(GString *json, const AgogeTrace *trace, uint64_t position,
                                const GArray *accesses)
{
    unsigned site = agoge_trace_get_events(trace, position)->site;
    AgogePlace place = agoge_place_of_site(trace->legend->rewrite, site);

    agoge_append(json, "%s{\"number\":%" PRIu64, json->len > 1 ? "," : "", position);
    append_text(json, "file", place.file);
    agoge_append(json, ",\"line\":%u", place.line);
    append_text(json, "function", name_function(trace, site));
    append_values(json, trace, position);
    append_outcomes(json, trace, position);
    g_string_append(json, ",\"accesses\":[");
    for_each_in (const AgogeAccessEvent, access, accesses)
        append_access(json, access);
    g_string_append(json, "]}");
}

static char *quote_line(const AgogeTrace *trace, const AgogePlace *place)
{
    const AgogeSource *source = agoge_job_get_source(
        trace->halt->debugger->job, agoge_job_get_schedule(trace->halt->debugger->job)
                                        ->tasks[trace->halt->name.step]
                                        .step->source);

    return agoge_source_quote(source, place) ?: g_strdup("");
}

/* What the step has made comes first. */
static void append_events(GString *text, const AgogeTrace *trace, uint64_t position,
                          const GArray *accesses)
{
    for (unsigned loads = 0; loads < 2; loads++) {
        for_each_event(event, trace, position)
        {
            g_autofree char *own =
                (trace->layout.sites[event->site].role == AGOGE_ROLE_LOAD) == loads
                    ? agoge_trace_spell_event(trace, event->site, event, false)
                    : NULL;
            if (own)
                agoge_append(text, "   %s", own);
        }
    }
    for_each_in (const AgogeAccessEvent, access, accesses) {
        if (access->is_outside)
            agoge_append(text, "   %s is out of bounds", access->element);
    }
}

/* `file` is that of the step before. */
static void append_step_as_text(GString *text, const AgogeTrace *trace, uint64_t position,
                                const GArray *accesses, const char **file)
{
    unsigned site = agoge_trace_get_events(trace, position)->site;
    AgogePlace place = agoge_place_of_site(trace->legend->rewrite, site);
    g_autoptr(GArray) frames = agoge_trace_list_frames(trace);
    g_autofree char *line = quote_line(trace, &place);
    int indent = 2 * (int)MIN(MAX(frames->len, 1) - 1, 8);
    g_autofree char *shown = agoge_fit_line(line, SOURCE_COLUMNS - indent);

    if (place.file != *file)
        agoge_append(text, "%16sin %s:\n", "", *file = place.file);
    agoge_append(text, "%8" PRIu64 " %5u  %*s%s", position, place.line, indent, "", shown);
    append_events(text, trace, position, accesses);
    while (text->str[text->len - 1] == ' ')
        g_string_truncate(text, text->len - 1);
    g_string_append_c(text, '\n');
}

/* The steps from `first` to `last`, but only so many at each end. */
typedef struct {
    uint64_t first, last, ends;
} Selection;

static bool selects(const Selection *selection, uint64_t position)
{
    return position >= selection->first && position <= selection->last &&
           (position - selection->first < selection->ends ||
            selection->last - position < selection->ends);
}

static Selection choose(const AgogeTrace *trace, const AgogeStepRange *window, uint64_t last,
                        uint64_t ends)
{
    uint64_t end = trace->outcome.n_steps - 1;

    if (window->is_set)
        return (Selection){window->first, MIN(window->last, end), UINT64_MAX};
    return (Selection){0, end / 2 < ends ? end : MIN(last, end), ends};
}

static void note_gap(GString *text, uint64_t first, uint64_t last)
{
    if (first == last)
        agoge_append(text, "     ...  step %" PRIu64 " is left out; %s shows it\n", first,
                     agoge_word_setter("window"));
    else
        agoge_append(text, "     ...  steps %" PRIu64 "-%" PRIu64 " are left out; %s shows them\n",
                     first, last, agoge_word_setter("window"));
}

static bool append_steps(AgogeTrace *trace, const Selection *as_text, const Selection *as_json,
                         GString *text, GString *json, GError **error)
{
    uint64_t next_in_text = as_text->first, next_in_json = as_json->first;
    const char *file = agoge_place_of_site(trace->legend->rewrite,
                                           agoge_symbol_of_function(trace->symbols, 0)->entry)
                           .file;

    for (uint64_t at = as_json->first; at <= as_json->last; at++) {
        if (at - as_json->first == as_json->ends && !selects(as_json, at))
            at = as_json->last - as_json->ends + 1;

        g_autoptr(GArray) accesses = agoge_trace_list_accesses(trace, at, error);
        if (!accesses || !agoge_trace_seek(trace, at, error))
            return false;
        append_step_as_json(json, trace, at, accesses);
        next_in_json = at + 1;
        if (!selects(as_text, at))
            continue;
        if (at > next_in_text)
            note_gap(text, next_in_text, at - 1);
        append_step_as_text(text, trace, at, accesses, &file);
        next_in_text = at + 1;
    }
    if (as_text->ends != UINT64_MAX && next_in_text < trace->outcome.n_steps)
        note_gap(text, next_in_text, trace->outcome.n_steps - 1);
    return next_in_json > as_json->first ||
           agoge_fail(error, AGOGE_ERROR_INPUT,
                      "%s: the steps count from 0, and the last is %" PRIu64,
                      agoge_word_setting("window"), trace->outcome.n_steps - 1);
}

static const char *name_end(const AgogeRecordingOutcome *outcome)
{
    return outcome->is_spent || outcome->waits_for_spent ? "timeout"
           : outcome->has_strayed                        ? "overrun"
                                                         : "return";
}

bool agoge_report_trace(AgogeResult *result, AgogeTrace *trace, const AgogeStepRange *window,
                        uint64_t last, GError **error)
{
    Selection as_text = choose(trace, window, last, TEXT_STEPS),
              as_json = choose(trace, window, last, JSON_STEPS);
    uint64_t n_steps = trace->outcome.n_steps;
    g_autoptr(GString) steps = g_string_new("[");
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(JsonBuilder) json = json_builder_new();

    if (!append_steps(trace, &as_text, &as_json, text, steps, error))
        return false;
    agoge_append(result->findings_text, "Trace of %s: %" PRIu64 " step%s\n    step  line\n",
                 trace->title, n_steps, n_steps == 1 ? "" : "s");
    g_string_append(result->findings_text, text->str);

    agoge_json_begin_object(json, NULL);
    agoge_json_begin_object(json, "trace");
    add_item(json, &trace->item);
    agoge_json_add_count(json, "iteration", trace->halt->name.round);
    agoge_json_add_text(json, "kernel", agoge_plan_get_kernel(trace->legend->plan)->name);
    agoge_json_add_count(json, "n_steps", n_steps);
    agoge_json_add_text(json, "end", name_end(&trace->outcome));
    agoge_json_add_flag(json, "differs", trace->difference != NULL);
    agoge_json_add_verbatim(json, "steps", g_string_append_c(steps, ']')->str);
    add_detail(result, json_builder_end_object(json));
    return true;
}
