/* From Oclgrind's messages to findings, without its repeats and its false alarms. */
#include <inttypes.h>
#include <string.h>

#include "model/each.h"
#include "model/type.h"
#include "reach/footprint.h"
#include "tools/check/oclgrind.h"

#define PRIVATE_OFFSET_BITS 32

/* One message, and what it is about in the user's terms. */
typedef struct {
    AgogeCheck *check;
    const AgogeTrial *trial;
    const AgogeSample *sample;
    const AgogeLogEntry *entry;
    AgogeFinding finding;
    char *who;               /* the work-item of the first site */
    char *name;              /* of the argument or the array that it accesses, or NULL */
    const AgogeParam *param; /* or NULL */
    size_t length;           /* of that; 0 if it is unknown */
    char *target;            /* "a[12]", or as much as is known, down to "local memory" */
} Message;

static void message_clear(Message *message)
{
    g_free(message->who);
    g_free(message->name);
    g_free(message->target);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Message, message_clear)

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

/* The kernel's own place, if the site has none in the user's files. */
static AgogePlace get_place(const AgogeTrial *trial, const AgogeLogSite *site)
{
    const AgogeSource *source = trial->source;
    AgogePlace place = {agoge_source_find_path(source, site->file), site->line, site->column};

    /* The compiler shortens a path that shares folders with the working directory. */
    for (const char *const *file = source->paths; site->file && *file; file++) {
        g_autofree char *ending = g_strconcat("/", site->file, NULL);
        if (!place.file && g_str_has_suffix(*file, ending))
            place.file = *file;
    }
    return place.file && place.line ? place : trial->kernel->place;
}

static char *match(const char *pattern, const char *text, int group)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) found = NULL;
    return text && g_regex_match(regex, text, 0, &found) ? g_match_info_fetch(found, group) : NULL;
}

/* The log gives no names, but its column is that of a load's array, or of a store's operator. */
static char *read_name(const AgogeSource *source, const AgogePlace *place)
{
#define SUBSCRIPTS "((?:\\s*(\\[(?:[^\\[\\]]|(?3))*\\]))+)"
    g_autofree char *line = agoge_source_quote(source, place);
    if (!line || place->column == 0 || place->column > strlen(line))
        return NULL;

    char *at = line + place->column - 1;
    char *name =
        match("^(?:(?:atom|vload)\\w*\\s*\\(\\s*&?\\s*)?([A-Za-z_]\\w*)\\s*[\\[,+)]", at, 1);
    *at = '\0';
    return name ? name : match("([A-Za-z_]\\w*)" SUBSCRIPTS "(?:\\.\\w+)*\\s*$", line, 1);
#undef SUBSCRIPTS
}

/* The size of what a load or a store moves, or 0. */
static size_t read_size(const char *instruction)
{
    static const char pattern[] =
        "\\b(?:load|store|call spir_func) (?:volatile )?(?:<(\\d+) x )?(i\\d+|half|float|double)";
    g_autofree char *width = match(pattern, instruction, 1);
    g_autofree char *scalar = match(pattern, instruction, 2);
    if (!scalar)
        return 0;

    size_t size = *scalar == 'i' ? g_ascii_strtoull(scalar + 1, NULL, 10) / 8
                                 : agoge_type_from_name(scalar)->size;
    return size * MAX(g_ascii_strtoull(width, NULL, 10), 1);
}

static const AgogeParam *find_memory(const AgogeTrial *trial, uint64_t number)
{
    for (size_t i = 0; i < trial->kernel->n_params; i++) {
        if (agoge_trial_owns_memory(trial, i) && number-- == 0)
            return trial->kernel->params[i];
    }
    return NULL;
}

static void name_by_source(Message *message)
{
    const AgogeLogSite *sites = message->entry->sites;
    const AgogeTrial *trial = message->trial;

    for (size_t i = 0; !message->name && i < G_N_ELEMENTS(message->entry->sites); i++) {
        AgogePlace place = get_place(trial, &sites[i]);
        message->name = sites[i].file ? read_name(trial->source, &place) : NULL;
    }
    const AgogeParam *param =
        message->name ? agoge_kernel_find_param(trial->kernel, message->name, NULL) : NULL;
    if (param && param->kind == AGOGE_KIND_LOCAL)
        message->param = param;
}

static void set_index(Message *message, int64_t offset)
{
    const AgogeParam *param = message->param;
    AgogeDiagnostic *facts = &message->finding.facts;
    size_t size = read_size(message->entry->sites[0].instruction);

    if (param) {
        const AgogeArray *value = message->trial->values->pdata[param->index];
        const AgogeArgument *argument = agoge_plan_get_argument(message->trial->plan, param->index);
        size = (param->type ?: agoge_array_get_type(value))->size;
        message->length =
            value ? agoge_array_get_size(value) / size : agoge_shape_get_length(&argument->shape);
    }
    facts->has_index = message->name && size > 0;
    if (facts->has_index)
        facts->index = (offset - (offset < 0 ? (int64_t)size - 1 : 0)) / (int64_t)size;
}

static void find_target(Message *message, uint64_t first_buffer)
{
    const AgogeLogEntry *entry = message->entry;
    AgogeDiagnostic *facts = &message->finding.facts;
    bool is_private = says(entry, "private memory");
    bool is_local = says(entry, "local memory");
    unsigned bits = is_private ? PRIVATE_OFFSET_BITS : AGOGE_OCLGRIND_OFFSET_BITS;

    /* A negative index borrows from the buffer's number, so the nearest start is the buffer's. */
    uint64_t number = (entry->address + (UINT64_C(1) << (bits - 1))) >> bits;
    if (entry->has_address && !is_private && !is_local)
        message->param = find_memory(message->trial, number - first_buffer);
    if (message->param)
        message->name = g_strdup(message->param->name);
    else if (!entry->has_address || number > 0)
        name_by_source(message);
    if (number > 0)
        set_index(message, (int64_t)(entry->address - (number << bits)));

    facts->argument = message->name;
    if (facts->has_index)
        message->target = g_strdup_printf("%s[%" PRId64 "]", message->name, facts->index);
    else if (message->name)
        message->target = g_strdup_printf("'%s'", message->name);
    else if (is_private)
        message->target = g_strdup("private memory");
    else
        message->target = g_strdup(is_local ? "local memory" : "global memory");
}

/* That of the second site. */
static char *name_other_line(const Message *message)
{
    AgogePlace place = get_place(message->trial, &message->entry->sites[1]);

    return g_strcmp0(place.file, message->finding.facts.place.file) == 0
               ? g_strdup_printf("line %u", place.line)
               : g_strdup_printf("%s:%u", place.file, place.line);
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

static void report_race(Message *message)
{
    const AgogeLogSite *sites = message->entry->sites;
    if (is_peek(sites))
        return;

    size_t id[3];
    g_autofree char *other = name_work_item(message->sample, &sites[1], id);
    g_autofree char *line = name_other_line(message);

    message->finding.topic = AGOGE_TOPIC_RACE;
    agoge_check_report(
        message->check, &message->finding, "data race on %s: %s writes it, and %s %s it at %s, %s",
        message->target, message->who, other,
        says(message->entry, "Read-write") ? "reads" : "writes", line,
        sites[0].group[2] != sites[1].group[2] ? "in another work-group, which no barrier can order"
        : says(message->entry, "local memory")
            ? "with no barrier(CLK_LOCAL_MEM_FENCE) between them"
            : "with no barrier(CLK_GLOBAL_MEM_FENCE) between them");
}

static void report_divergence(Message *message)
{
    const AgogeLogEntry *entry = message->entry;
    const char *what = says(entry, "barrier") ? "barrier" : "copy";
    AgogeFinding *finding = &message->finding;

    finding->topic = AGOGE_TOPIC_BARRIER;
    finding->facts.argument = NULL;
    if (entry->sites[1].instruction) {
        g_autofree char *line = name_other_line(message);
        agoge_check_report(message->check, finding,
                           "divergent %s: %s makes this call, but others of its work-group make "
                           "a different one at %s",
                           what, message->who, line);
        return;
    }

    AgogeLogSite leader = entry->sites[0];
    leader.has_work_item = true;
    g_autofree char *who = name_work_item(message->sample, &leader, finding->work_item);
    const char *count = entry->remark ? entry->remark : "";
    g_auto(GStrv) words = g_strsplit(count, " ", -1); /* Only 3 out of 64 work-items executed */
    bool is_counted = g_strv_length(words) > 4;
    finding->rank = message->sample->grid.rank;
    agoge_check_report(message->check, finding,
                       "divergent %s: only %s of %s work-items reach it, in the work-group of %s",
                       what, is_counted ? words[1] : "some", is_counted ? words[4] : "the", who);
}

static void report_invalid_access(Message *message)
{
    const AgogeDiagnostic *facts = &message->finding.facts;
    const char *verb =
        says(message->entry, "Invalid read") && !executes(message->entry->sites, "atom") ? "reads"
                                                                                         : "writes";

    if (message->length > 0 && facts->has_index)
        agoge_check_report(message->check, &message->finding,
                           "out of bounds: %s %s %s, %s of '%s', which has %zu element%s",
                           message->who, verb, message->target,
                           facts->index < 0                          ? "before the start"
                           : facts->index < (int64_t)message->length ? "on past the end"
                                                                     : "past the end",
                           message->name, message->length, message->length == 1 ? "" : "s");
    else
        agoge_check_report(message->check, &message->finding, "out of bounds: %s %s %s, outside %s",
                           message->who, verb, message->target,
                           facts->has_index ? "the array" : "every array");
}

/* The fourth lane of a 3-vector and the padding of a struct are copied without being set. */
static bool may_be_padding(const Message *message)
{
    const AgogeLogSite *site = message->entry->sites;
    const AgogeParam *param = message->param;

    return executes(site, "%extractVec") ||
           (executes(site, "llvm.memcpy") &&
            (!param || !param->type ||
             agoge_type_count_used_bytes(param->type) != param->type->size));
}

static void report_uninitialised(Message *message)
{
    message->finding.topic = AGOGE_TOPIC_UNINITIALISED;
    if (!says(message->entry, "written to")) {
        agoge_check_report(message->check, &message->finding, "%s uses an uninitialised value %s",
                           message->who,
                           !says(message->entry, "Controlflow")       ? "as an index"
                           : executes(message->entry->sites, "call ") ? "in a call"
                                                                      : "in a condition");
    } else if (!may_be_padding(message)) {
        agoge_check_report(message->check, &message->finding,
                           "%s stores an uninitialised value in %s", message->who, message->target);
    }
}

static void report(Message *message)
{
    const AgogeLogEntry *entry = message->entry;
    AgogeFinding *finding = &message->finding;

    if (entry->address == AGOGE_OCLGRIND_DIVISION_ADDRESS) {
        finding->topic = AGOGE_TOPIC_DIVISION;
        finding->facts.argument = NULL;
        agoge_check_report(message->check, finding, "integer division by zero in %s", message->who);
    } else if (says(entry, "data race")) {
        report_race(message);
    } else if (says(entry, "divergence")) {
        report_divergence(message);
    } else if (says(entry, "ninitialized")) {
        report_uninitialised(message);
    } else if (says(entry, " of size ")) {
        report_invalid_access(message);
    } else if (says(entry, "exceeds static array size")) {
        g_autofree char *lower = g_ascii_strdown(entry->headline, -1);
        agoge_check_report(message->check, finding, "out of bounds: in %s, %s of %s", message->who,
                           lower, message->target);
    } else if (says(entry, "not aligned") || says(entry, "Unaligned")) {
        agoge_check_report(message->check, finding,
                           "misaligned access: %s uses a pointer that is not aligned to its type; "
                           "vload and vstore take such addresses",
                           message->who);
    } else if (says(entry, "event")) {
        finding->topic = AGOGE_TOPIC_BARRIER;
        agoge_check_report(message->check, finding,
                           "%s does not wait for its asynchronous copy with wait_group_events",
                           message->who);
    }
}

static char *make_key(const AgogeLogEntry *entry)
{
    uint64_t buffer = says(entry, "private") ? 0 : entry->address >> AGOGE_OCLGRIND_OFFSET_BITS;
    return g_strdup_printf("%.24s %" PRIu64 " %s", entry->headline, buffer,
                           entry->sites[0].instruction ?: "");
}

void agoge_check_translate(AgogeCheck *check, const AgogeSimulation *simulation,
                           const AgogeSimulated *outcome)
{
    const AgogeTrial *trial = simulation->trial;
    const AgogeSample *sample = &simulation->sample;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool has_bad_value = false, has_bad_integer = false; /* from a read out of bounds */

    for_each_in (AgogeLogEntry, entry, outcome->entries) {
        const AgogeLogSite *site = entry->sites;
        if (says(entry, "data race"))
            put_write_first(entry);
        if (says(entry, "Invalid read of size")) {
            has_bad_value = true;
            has_bad_integer |= !executes(site, "float") && !executes(site, "double");
        }

        /* What a bad read gives counts as uninitialised wherever it goes. */
        bool is_noise = executes(site, "read_image") || executes(site, "write_image") ||
                        has_bad_value || g_strcmp0(site->file, AGOGE_GENERATED_NAME) == 0;
        if ((is_noise && says(entry, "ninitialized")) || !g_hash_table_add(seen, make_key(entry)))
            continue;
        /* With only the start of each buffer, races are all that counts. An integer from beyond
         * the start may have been used as an index; then even races prove nothing. */
        if (simulation->most_bytes != SIZE_MAX && (!says(entry, "data race") || has_bad_integer))
            continue;

        AgogeFinding finding = {AGOGE_TOPIC_ACCESS,
                                trial->kernel,
                                {get_place(trial, site)},
                                site->has_work_item ? sample->grid.rank : 0};
        g_auto(Message) message = {check, trial, sample, entry, finding};
        message.who = name_work_item(sample, site, message.finding.work_item);
        find_target(&message, outcome->first_buffer);
        report(&message);
    }
}
