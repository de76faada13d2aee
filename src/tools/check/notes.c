/* From the notes of an inspected launch to findings. */
#include <inttypes.h>
#include <string.h>

#include "model/each.h"
#include "reach/footprint.h"
#include "tools/check/inspection.h"

/* One note, with what all messages need. */
typedef struct {
    AgogeCheck *check;
    const AgogeProbe *probe;
    const AgogeLegend *legend;
    const AgogeNote *note;
    const AgogeSite *site;
    AgogeFinding finding;
    const char *item;
    GArray *early_reads;
} Noted;

AgogeFinding agoge_probe_start_finding(const AgogeProbe *probe, const AgogeNote *note,
                                       AgogeTopic topic)
{
    const AgogeRewrite *rewrite = probe->layout.rewrite;

    return (AgogeFinding){topic,
                          probe->task->kernel,
                          {agoge_rewrite_get_place(rewrite, &rewrite->sites[note->site])},
                          probe->layout.grid.rank,
                          {note->item[0], note->item[1], note->item[2]},
                          .variety = topic == AGOGE_TOPIC_UNDEFINED ? note->kind : 0,
                          .is_in_launch = true,
                          .step = probe->task->step->name,
                          .iteration = probe->round,
                          .launch = probe->ordinal};
}

static const char *name_deed(const AgogeSite *site)
{
    return site->use & AGOGE_SITE_IS_ATOMIC ? "changes"
           : site->use & AGOGE_SITE_WRITES  ? "writes"
                                            : "reads";
}

static char *name_line(const Noted *noted, const AgogeSite *site)
{
    AgogePlace place = agoge_rewrite_get_place(noted->legend->rewrite, site);

    return g_strcmp0(place.file, noted->finding.facts.place.file) == 0
               ? g_strdup_printf("line %u", place.line)
               : g_strdup_printf("%s:%u", place.file, place.line);
}

static char *name_element(Noted *noted)
{
    return agoge_legend_name_element(noted->legend, noted->note->object, noted->note->offset,
                                     &noted->finding.facts);
}

static void report_outside(Noted *noted)
{
    const char *advice;
    g_autofree char *what =
        agoge_legend_describe_stray(noted->legend, noted->note, &noted->finding.facts, &advice);

    agoge_check_report(noted->check, &noted->finding, "out of bounds: work-item %s %s %s%s",
                       noted->item, name_deed(noted->site), what, advice);
}

static void report_misaligned(Noted *noted)
{
    g_autofree char *element = name_element(noted);

    noted->finding.advice = "vload and vstore take such addresses";
    agoge_check_report(noted->check, &noted->finding,
                       "misaligned access: work-item %s %s %u bytes at %s, whose offset of %" PRId64
                       " bytes is no multiple of %" PRIu64,
                       noted->item, name_deed(noted->site), noted->site->size, element,
                       noted->note->offset, noted->note->detail);
}

/* The first access would have to be followed by an atomic, and the second to follow one. */
static bool may_be_ordered_by_atomics(const AgogeRewrite *rewrite, const AgogeSite *first,
                                      const AgogeSite *second)
{
    bool releases = false, acquires = false;

    for_each_site (site, rewrite) {
        releases |= site->use & AGOGE_SITE_IS_ATOMIC && site->order > first->order;
        acquires |= site->use & AGOGE_SITE_IS_ATOMIC && site->order < second->order;
    }
    return rewrite->traits & AGOGE_TRAIT_FENCES && releases && acquires;
}

static const char *explain_race(const Noted *noted, bool is_one_group)
{
    if (!is_one_group && noted->probe->layout.group_words)
        return "in another work-group, which no barrier can order";
    if (!is_one_group)
        return "with nothing to order them";
    return noted->legend->rewrite->objects[noted->note->object].space == AGOGE_SPACE_LOCAL
               ? "with no barrier(CLK_LOCAL_MEM_FENCE) between them"
               : "with no barrier(CLK_GLOBAL_MEM_FENCE) between them";
}

static int rank_as_cause(const AgogeSite *site)
{
    return site->use & AGOGE_SITE_WRITES ? 2 : site->use & AGOGE_SITE_IS_ATOMIC ? 1 : 0;
}

/* The write comes first, so that all the races of one store make one finding. */
static void put_write_first(Noted *noted, const AgogeSite **other)
{
    AgogeFinding *finding = &noted->finding;
    const AgogeSite *own = noted->site;
    int lead = rank_as_cause(own) - rank_as_cause(*other);

    if (lead < 0 || (lead == 0 && own->order > (*other)->order)) {
        size_t id[3];
        memcpy(id, finding->work_item, sizeof id);
        memcpy(finding->work_item, finding->other_item, sizeof id);
        memcpy(finding->other_item, id, sizeof id);
        noted->site = *other;
        *other = own;
    }
    finding->facts.place = agoge_rewrite_get_place(noted->legend->rewrite, noted->site);
    finding->other_place = agoge_rewrite_get_place(noted->legend->rewrite, *other);
}

static void report_race(Noted *noted)
{
    const AgogeShadowLayout *layout = &noted->probe->layout;
    const AgogeRewrite *rewrite = layout->rewrite;
    AgogeFinding *finding = &noted->finding;
    const AgogeSite *other =
        &rewrite->sites[agoge_shadow_read_word(layout, noted->note->detail, finding->other_item)];
    bool is_one_group = agoge_shadow_find_group(layout, finding->work_item) ==
                        agoge_shadow_find_group(layout, finding->other_item);

    if (may_be_ordered_by_atomics(rewrite, other, noted->site))
        finding->excuse = "the kernel's atomics may order them, which Agoge cannot follow";
    if (rewrite->traits & AGOGE_TRAIT_SUB_GROUP_BARRIERS && (is_one_group || !layout->group_words))
        finding->excuse = "a sub_group_barrier may order them, which Agoge cannot follow";
    put_write_first(noted, &other);

    g_autofree char *element = name_element(noted);
    g_autofree char *first = agoge_name_work_item(finding->work_item, finding->rank);
    g_autofree char *second = agoge_name_work_item(finding->other_item, finding->rank);
    g_autofree char *line = name_line(noted, other);
    if (finding->excuse)
        agoge_check_note_gap(noted->check, AGOGE_TOPIC_RACE, "in '%s', %s", finding->facts.argument,
                             finding->excuse);
    agoge_check_report(noted->check, finding,
                       "%sdata race on %s: work-item %s %s it, and work-item %s %s it at %s, %s",
                       finding->excuse ? "possible " : "", element, first, name_deed(noted->site),
                       second, name_deed(other), line, explain_race(noted, is_one_group));
}

/* The note has the votes of this work-item and of its group's first: a site plus one, or 0. */
static void report_divergence(Noted *noted)
{
    const AgogeRewrite *rewrite = noted->legend->rewrite;
    const AgogeGrid *grid = &noted->probe->layout.grid;
    AgogeFinding *finding = &noted->finding;
    const char *name = rewrite->names[noted->site->name];
    uint64_t own = (uint64_t)noted->note->offset, first = noted->note->detail;
    const AgogeSite *other = own && first ? &rewrite->sites[(first - 1) % rewrite->n_sites] : NULL;

    for (unsigned axis = 0; axis < 3; axis++)
        finding->other_item[axis] =
            finding->work_item[axis] -
            (finding->work_item[axis] - grid->offset[axis]) % grid->local[axis];
    finding->other_place = agoge_rewrite_get_place(rewrite, other ?: noted->site);

    g_autofree char *leader = agoge_name_work_item(finding->other_item, finding->rank);
    g_autofree char *line = other ? name_line(noted, other) : NULL;
    g_autofree char *call =
        g_str_has_suffix(name, "barrier")
            ? g_strdup("barrier")
            : g_strdup_printf("call of %s, which a group must make together", name);
    agoge_check_report(noted->check, finding,
                       "divergent %s: work-item %s gets here, but work-item %s of its group %s%s",
                       call, own ? noted->item : leader, own ? leader : noted->item,
                       other ? "waits at " : "does not", line ?: "");
}

static void report_unawaited(Noted *noted)
{
    agoge_check_report(noted->check, &noted->finding,
                       "work-item %s does not wait for this copy with wait_group_events",
                       noted->item);
}

/* The variable of a declaration, or the first that an access may reach. */
static const char *name_subject(const AgogeRewrite *rewrite, const AgogeSite *site)
{
    for_each_target (target, rewrite, site) {
        const AgogeObject *object = &rewrite->objects[*target];
        if (object->kind != AGOGE_OBJECT_PART && object->space == site->space)
            return rewrite->names[object->name];
    }
    return rewrite->names[site->name];
}

static void report_unset(Noted *noted)
{
    const AgogeRewrite *rewrite = noted->legend->rewrite;
    const AgogeSite *origin =
        &rewrite->sites[((noted->note->detail & AGOGE_TAG_SITE) - 1) % rewrite->n_sites];
    bool is_stored = noted->note->kind == AGOGE_NOTE_UNSET_STORED;
    g_autofree char *element = is_stored ? name_element(noted) : NULL;
    g_autofree char *line = name_line(noted, origin);

    if (!is_stored)
        noted->finding.facts.argument = name_subject(rewrite, origin);
    agoge_check_report(noted->check, &noted->finding,
                       "work-item %s %s an uninitialised value %s%s; it comes from '%s' at %s",
                       noted->item, is_stored ? "stores" : "uses",
                       is_stored                                       ? "in "
                       : noted->note->kind == AGOGE_NOTE_UNSET_INDEX   ? "as an index"
                       : noted->note->kind == AGOGE_NOTE_UNSET_OPERAND ? "in an atomic operation"
                                                                       : "in a condition",
                       element ?: "", name_subject(rewrite, origin), line);
}

static void keep_early_read(Noted *noted)
{
    const AgogeArgument *argument = agoge_legend_find_argument(noted->legend, noted->note->object);
    g_autofree char *element = name_element(noted);

    for_each_in (const AgogeEarlyRead, known, noted->early_reads) {
        if (known->finding.facts.place.line == noted->finding.facts.place.line &&
            known->finding.facts.argument == noted->finding.facts.argument)
            return;
    }
    AgogeEarlyRead read = {
        noted->finding, noted->probe->task->variables[argument->param->index],
        (size_t)noted->note->offset,
        g_strdup_printf("work-item %s reads the output %s", noted->item, element),
        agoge_legend_ref((AgogeLegend *)noted->legend)};
    g_array_append_val(noted->early_reads, read);
}

static void report_division(Noted *noted)
{
    agoge_check_report(noted->check, &noted->finding, "integer division by zero in work-item %s",
                       noted->item);
}

static void warn_of_factor(Noted *noted)
{
    noted->finding.excuse = "devices differ in what they make of it, so use *";
    agoge_check_report(
        noted->check, &noted->finding,
        "work-item %s gives %s the factor %" PRId64 ", which needs more than 24 bits", noted->item,
        noted->legend->rewrite->names[noted->site->name], noted->note->offset);
}

static void warn_of_overflow(Noted *noted)
{
    noted->finding.excuse = "use size_t or long";
    agoge_check_report(noted->check, &noted->finding,
                       "signed overflow on the way to an index, in work-item %s", noted->item);
}

static void warn_of_sampler(Noted *noted)
{
    AgogeNoteKind kind = noted->note->kind;

    noted->finding.excuse = "OpenCL leaves the result undefined";
    agoge_check_report(noted->check, &noted->finding, "the sampler %s",
                       kind == AGOGE_NOTE_FILTERED_INTEGERS
                           ? "has a linear filter, but the image is read as integers"
                       : kind == AGOGE_NOTE_INTEGER_COORDINATES
                           ? "is normalized, linear or repeating, but the coordinates are integers"
                           : "repeats, but its coordinates are not normalized");
}

static void warn_of_clipping(Noted *noted)
{
    g_autofree char *element = name_element(noted);
    uint32_t bits = (uint32_t)noted->note->detail;
    float value;

    memcpy(&value, &bits, sizeof value);
    g_autofree char *number = agoge_value_to_text(agoge_type_number(AGOGE_FLOAT, 1), &value);
    noted->finding.excuse = "a floating-point format would keep it";
    agoge_check_report(noted->check, &noted->finding,
                       "work-item %s writes %s to %s, which the image's format clips", noted->item,
                       number, element);
}

static void note_epochs(Noted *noted)
{
    agoge_check_note_gap(
        noted->check, AGOGE_TOPIC_RACE, "a work-item of '%s' passes more than %lu barriers",
        noted->probe->task->kernel->name, (1UL << noted->probe->layout.epoch_bits) - 1);
}

#define BIT(kind) (1U << AGOGE_NOTE_##kind)
#define ASTRAY (BIT(OUTSIDE) | BIT(MISALIGNED) | BIT(DIVERGENCE))

static const struct {
    AgogeTopic topic;
    void (*report)(Noted *noted);
    unsigned causes; /* kinds of notes that lead to this one, which would tell one fault twice */
} reporters[AGOGE_N_NOTE_KINDS] = {
    [AGOGE_NOTE_OUTSIDE] = {AGOGE_TOPIC_ACCESS, report_outside, BIT(DIVERGENCE) | BIT(UNSET_INDEX)},
    [AGOGE_NOTE_MISALIGNED] = {AGOGE_TOPIC_ACCESS, report_misaligned, BIT(DIVERGENCE)},
    [AGOGE_NOTE_RACE] = {AGOGE_TOPIC_RACE, report_race, BIT(DIVERGENCE) | BIT(TOO_MANY_BARRIERS)},
    [AGOGE_NOTE_DIVERGENCE] = {AGOGE_TOPIC_BARRIER, report_divergence},
    [AGOGE_NOTE_UNAWAITED_COPY] = {AGOGE_TOPIC_BARRIER, report_unawaited, ASTRAY},
    [AGOGE_NOTE_TOO_MANY_BARRIERS] = {AGOGE_TOPIC_RACE, note_epochs},
    [AGOGE_NOTE_UNSET_STORED] = {AGOGE_TOPIC_UNINITIALISED, report_unset, ASTRAY | BIT(RACE)},
    [AGOGE_NOTE_UNSET_TESTED] = {AGOGE_TOPIC_UNINITIALISED, report_unset, BIT(RACE)},
    [AGOGE_NOTE_UNSET_INDEX] = {AGOGE_TOPIC_UNINITIALISED, report_unset, BIT(RACE)},
    [AGOGE_NOTE_UNSET_OPERAND] = {AGOGE_TOPIC_UNINITIALISED, report_unset, ASTRAY | BIT(RACE)},
    [AGOGE_NOTE_UNSET_OUTPUT] = {AGOGE_TOPIC_UNINITIALISED, keep_early_read, ASTRAY | BIT(RACE)},
    [AGOGE_NOTE_DIVISION] = {AGOGE_TOPIC_DIVISION, report_division, BIT(DIVERGENCE)},
    [AGOGE_NOTE_WIDE_FACTOR] = {AGOGE_TOPIC_UNDEFINED, warn_of_factor},
    [AGOGE_NOTE_OVERFLOW] = {AGOGE_TOPIC_UNDEFINED, warn_of_overflow},
    [AGOGE_NOTE_FILTERED_INTEGERS] = {AGOGE_TOPIC_UNDEFINED, warn_of_sampler},
    [AGOGE_NOTE_INTEGER_COORDINATES] = {AGOGE_TOPIC_UNDEFINED, warn_of_sampler},
    [AGOGE_NOTE_UNNORMALIZED_REPEAT] = {AGOGE_TOPIC_UNDEFINED, warn_of_sampler},
    [AGOGE_NOTE_CLIPPED] = {AGOGE_TOPIC_UNDEFINED, warn_of_clipping, ASTRAY},
};

void agoge_probe_report(AgogeCheck *check, const AgogeProbe *probe, GArray *notes,
                        GArray *early_reads)
{
    const AgogeLegend *legend = agoge_launch_get_legend(probe->launch);
    unsigned kinds = 0;

    for_each_in (const AgogeNote, note, notes)
        kinds |= 1U << note->kind;
    check->has_strayed |= (kinds & ASTRAY) != 0;
    for_each_in (const AgogeNote, note, notes) {
        g_autofree char *item = agoge_legend_name_item(legend, note);
        Noted noted = {check,
                       probe,
                       legend,
                       note,
                       &legend->rewrite->sites[note->site],
                       agoge_probe_start_finding(probe, note, reporters[note->kind].topic),
                       item,
                       early_reads};
        /* A race that was excused is no cause, and an unset index is one only where it is told. */
        unsigned causes = check->topics[AGOGE_TOPIC_RACE].n_findings ? kinds : kinds & ~BIT(RACE);
        if (kinds & BIT(RACE))
            causes &= ~BIT(UNSET_INDEX);

        if (reporters[note->kind].report && !(reporters[note->kind].causes & causes))
            reporters[note->kind].report(&noted);
    }
}

void agoge_probe_report_gaps(AgogeCheck *check, const AgogeProbe *probe)
{
    const AgogeShadowLayout *layout = &probe->layout;

    if (layout->no_races)
        agoge_check_note_gap(check, AGOGE_TOPIC_RACE, "%s", layout->no_races);
    if (layout->unwatched)
        agoge_check_note_gap(check, AGOGE_TOPIC_RACE, "the device has no room to watch '%s'",
                             layout->unwatched);
    for_each_site (site, layout->rewrite) {
        AgogePlace place = agoge_rewrite_get_place(layout->rewrite, site);
        const char *name = layout->rewrite->names[site->name];

        if (site->kind == AGOGE_SITE_HIDDEN_ACCESS)
            agoge_check_note_gap(check, AGOGE_TOPIC_ACCESS, "Agoge cannot see into %s at %s:%u",
                                 name, place.file, place.line);
        if (site->kind == AGOGE_SITE_HIDDEN_BARRIER)
            agoge_check_note_gap(check, AGOGE_TOPIC_BARRIER,
                                 "the call of %s at %s:%u is not a statement of its own", name,
                                 place.file, place.line);
    }
}
