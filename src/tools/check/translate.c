/* From Oclgrind's messages to findings, without its repeats and its false alarms. */
#include <string.h>

#include "model/type.h"
#include "reach/writer.h"
#include "source/flat-text.h"
#include "tools/check/target.h"

typedef struct {
    AgogeCheck *check;
    const AgogeSimulation *simulation;
    const AgogeSimulated *outcome;
    const AgogeLogEntry *entry;
    AgogeTarget target;
    AgogeFinding finding;
    char *who; /* the work-item of the first site */
} Reading;

static void reading_clear(Reading *reading)
{
    agoge_target_clear(&reading->target);
    g_free(reading->who);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, reading_clear)

static bool says(const AgogeLogEntry *entry, const char *words)
{
    return strstr(entry->headline, words) != NULL;
}

static bool executes(const AgogeLogSite *site, const char *words)
{
    return site->instruction && strstr(site->instruction, words);
}

static char *name_work_item(const AgogeSample *sample, const AgogeLogSite *site, size_t id[3])
{
    agoge_sample_locate(sample, site->group[2], site->local_id, id);
    if (!site->has_work_item)
        return g_strdup("a work-group");
    g_autofree char *item = agoge_name_work_item(id, sample->grid.rank);
    return g_strconcat("work-item ", item, NULL);
}

static AgogePlace get_other_place(const Reading *reading)
{
    return agoge_log_site_get_place(&reading->entry->sites[1], reading->simulation->trial,
                                    reading->outcome->source);
}

static char *name_line(const AgogePlace *place, const AgogePlace *from)
{
    return g_strcmp0(place->file, from->file) == 0
               ? g_strdup_printf("line %u", place->line)
               : g_strdup_printf("%s:%u", place->file, place->line);
}

static bool is_store(const AgogeLogSite *site)
{
    return executes(site, "store") || executes(site, "atom") || executes(site, "write_image");
}

/* The write comes first, so that all the races of one store make one finding. */
static void put_write_first(AgogeLogEntry *entry)
{
    AgogeLogSite *sites = entry->sites;
    bool is_later = sites[0].line > sites[1].line ||
                    (sites[0].line == sites[1].line && sites[0].column > sites[1].column);

    if (is_store(&sites[1]) && (!is_store(&sites[0]) || is_later)) {
        AgogeLogSite first = sites[0];
        sites[0] = sites[1];
        sites[1] = first;
    }
}

/* A plain look at a value, before an atomic that tests it again, is how such atomics are used. */
static bool is_peek(const AgogeLogSite sites[2])
{
    return !is_store(&sites[1]) && sites[0].instruction &&
           g_regex_match_simple("atom(ic)?_(cmpxchg|compare_exchange|(fetch_)?(min|max))",
                                sites[0].instruction, G_REGEX_RAW, 0);
}

static void report_race(Reading *reading)
{
    const AgogeLogSite *sites = reading->entry->sites;
    if (is_peek(sites))
        return;

    size_t id[3];
    g_autofree char *other = name_work_item(&reading->simulation->sample, &sites[1], id);
    AgogePlace place = get_other_place(reading);
    g_autofree char *line = name_line(&place, &reading->finding.place);

    reading->finding.topic = AGOGE_TOPIC_RACE;
    agoge_check_report(
        reading->check, &reading->finding, "data race on %s: %s writes it, and %s %s it at %s, %s",
        reading->target.text, reading->who, other,
        says(reading->entry, "Read-write") ? "reads" : "writes", line,
        sites[0].group[2] != sites[1].group[2] ? "in another work-group, which no barrier can order"
        : says(reading->entry, "local memory")
            ? "with no barrier(CLK_LOCAL_MEM_FENCE) between them"
            : "with no barrier(CLK_GLOBAL_MEM_FENCE) between them");
}

static void report_divergence(Reading *reading)
{
    const AgogeLogEntry *entry = reading->entry;
    const char *what = says(entry, "barrier") ? "barrier" : "copy";
    AgogeFinding *finding = &reading->finding;

    finding->topic = AGOGE_TOPIC_BARRIER;
    finding->argument = NULL;
    if (entry->sites[1].instruction) {
        AgogePlace place = get_other_place(reading);
        g_autofree char *line = name_line(&place, &finding->place);
        agoge_check_report(reading->check, finding,
                           "divergent %s: %s makes this call, but others of its work-group make "
                           "a different one at %s",
                           what, reading->who, line);
        return;
    }

    AgogeLogSite leader = entry->sites[0];
    leader.has_work_item = true;
    g_autofree char *who =
        name_work_item(&reading->simulation->sample, &leader, finding->work_item);
    const char *count = entry->remark ? entry->remark : "";
    g_auto(GStrv) words = g_strsplit(count, " ", -1); /* Only 3 out of 64 work-items executed */
    bool is_counted = g_strv_length(words) > 4;
    finding->rank = reading->simulation->sample.grid.rank;
    agoge_check_report(reading->check, finding,
                       "divergent %s: only %s of %s work-items reach it, in the work-group of %s",
                       what, is_counted ? words[1] : "some", is_counted ? words[4] : "the", who);
}

static void report_invalid_access(Reading *reading)
{
    const AgogeTarget *target = &reading->target;
    const char *verb =
        says(reading->entry, "Invalid read") && !executes(reading->entry->sites, "atom") ? "reads"
                                                                                         : "writes";

    if (target->length > 0 && target->has_index)
        agoge_check_report(reading->check, &reading->finding,
                           "out of bounds: %s %s %s, %s of '%s', which has %zu element%s",
                           reading->who, verb, target->text,
                           target->index < 0                         ? "before the start"
                           : target->index < (int64_t)target->length ? "on past the end"
                                                                     : "past the end",
                           target->name, target->length, target->length == 1 ? "" : "s");
    else
        agoge_check_report(reading->check, &reading->finding, "out of bounds: %s %s %s, outside %s",
                           reading->who, verb, target->text,
                           target->has_index ? "the array" : "every array");
}

/* The fourth lane of a 3-vector and the padding of a struct are copied without being set. */
static bool may_be_padding(const Reading *reading)
{
    const AgogeLogSite *site = reading->entry->sites;
    const AgogeParam *param = reading->target.param;

    return executes(site, "%extractVec") ||
           (executes(site, "llvm.memcpy") &&
            (!param || !param->type ||
             agoge_type_count_used_bytes(param->type) != param->type->size));
}

static void report_uninitialised(Reading *reading)
{
    reading->finding.topic = AGOGE_TOPIC_UNINITIALISED;
    if (!says(reading->entry, "written to")) {
        agoge_check_report(reading->check, &reading->finding, "%s uses an uninitialised value %s",
                           reading->who,
                           !says(reading->entry, "Controlflow")       ? "as an index"
                           : executes(reading->entry->sites, "call ") ? "in a call"
                                                                      : "in a condition");
    } else if (!may_be_padding(reading)) {
        agoge_check_report(reading->check, &reading->finding,
                           "%s stores an uninitialised value in %s", reading->who,
                           reading->target.text);
    }
}

static void report(Reading *reading)
{
    const AgogeLogEntry *entry = reading->entry;
    AgogeFinding *finding = &reading->finding;
    uint64_t address;

    if (agoge_log_entry_get_address(entry, &address) &&
        address == AGOGE_OCLGRIND_DIVISION_ADDRESS) {
        finding->topic = AGOGE_TOPIC_DIVISION;
        finding->argument = NULL;
        agoge_check_report(reading->check, finding, "integer division by zero in %s", reading->who);
    } else if (says(entry, "data race")) {
        report_race(reading);
    } else if (says(entry, "divergence")) {
        report_divergence(reading);
    } else if (says(entry, "ninitialized")) {
        report_uninitialised(reading);
    } else if (says(entry, " of size ")) {
        report_invalid_access(reading);
    } else if (says(entry, "exceeds static array size")) {
        g_autofree char *lower = g_ascii_strdown(entry->headline, -1);
        agoge_check_report(reading->check, finding, "out of bounds: in %s, %s of %s", reading->who,
                           lower, reading->target.text);
    } else if (says(entry, "not aligned") || says(entry, "Unaligned")) {
        agoge_check_report(reading->check, finding,
                           "misaligned access: %s uses a pointer that is not aligned to its type; "
                           "vload and vstore take such addresses",
                           reading->who);
    } else if (says(entry, "event")) {
        finding->topic = AGOGE_TOPIC_BARRIER;
        agoge_check_report(reading->check, finding,
                           "%s does not wait for its asynchronous copy with wait_group_events",
                           reading->who);
    }
}

static bool is_bad_read(const AgogeLogEntry *entry)
{
    return says(entry, "Invalid read of size");
}

/* With only the start of each buffer, races are all that counts. An integer from beyond the start
 * is garbage, and may have been an index; then even races prove nothing. */
static bool is_trusted(const AgogeSimulation *simulation, const GArray *entries, guint index)
{
    const AgogeLogEntry *entry = &g_array_index(entries, AgogeLogEntry, index);

    if (simulation->most_bytes == SIZE_MAX)
        return true;
    for (guint i = 0; says(entry, "data race") && i < index; i++) {
        const AgogeLogEntry *earlier = &g_array_index(entries, AgogeLogEntry, i);
        if (is_bad_read(earlier) && !executes(earlier->sites, "float") &&
            !executes(earlier->sites, "double"))
            return false;
    }
    return says(entry, "data race");
}

static char *make_key(const AgogeLogEntry *entry)
{
    uint64_t address;

    agoge_log_entry_get_address(entry, &address);
    return g_strdup_printf("%.24s %" G_GUINT64_FORMAT " %s", entry->headline,
                           says(entry, "private") ? 0 : address >> AGOGE_OCLGRIND_OFFSET_BITS,
                           entry->sites[0].instruction ? entry->sites[0].instruction : "");
}

void agoge_check_translate(AgogeCheck *check, const AgogeSimulation *simulation,
                           const AgogeSimulated *outcome)
{
    const AgogeSample *sample = &simulation->sample;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool has_read_garbage = false;

    for (guint i = 0; i < outcome->entries->len; i++) {
        AgogeLogEntry *entry = &g_array_index(outcome->entries, AgogeLogEntry, i);
        if (says(entry, "data race"))
            put_write_first(entry);
        /* What a bad read gives counts as uninitialised wherever it goes. */
        has_read_garbage = has_read_garbage || is_bad_read(entry);
        bool is_noise = executes(entry->sites, "read_image") ||
                        executes(entry->sites, "write_image") || has_read_garbage ||
                        g_strcmp0(entry->sites[0].file, AGOGE_GENERATED_NAME) == 0;
        if ((is_noise && says(entry, "ninitialized")) || !g_hash_table_add(seen, make_key(entry)) ||
            !is_trusted(simulation, outcome->entries, i))
            continue;

        g_auto(Reading) reading = {check, simulation, outcome, entry,
                                   agoge_target_find(entry, simulation->trial, outcome)};
        reading.finding =
            (AgogeFinding){.topic = AGOGE_TOPIC_ACCESS,
                           .kernel = simulation->trial->kernel,
                           .place = reading.target.place,
                           .argument = reading.target.name,
                           .has_index = reading.target.has_index,
                           .index = reading.target.index,
                           .rank = entry->sites[0].has_work_item ? sample->grid.rank : 0};
        reading.who = name_work_item(sample, entry->sites, reading.finding.work_item);
        report(&reading);
    }
}
