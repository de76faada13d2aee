#include "run/outcome.h"

static void free_remark(void *data)
{
    AgogeRemark *remark = data;

    g_free(remark->file);
    g_free(remark->message);
    g_free(remark);
}

GPtrArray *agoge_remarks_new(void)
{
    return g_ptr_array_new_with_free_func(free_remark);
}

AgogeRemark *agoge_remarks_add(GPtrArray *remarks, AgogeSeverity severity, const AgogePlace *place,
                               const char *message)
{
    AgogeRemark *remark = g_new0(AgogeRemark, 1);

    remark->severity = severity;
    remark->message = g_utf8_make_valid(message, -1);
    if (place && place->file) {
        remark->file = g_canonicalize_filename(place->file, NULL);
        remark->line = place->line;
        remark->column = place->column;
    }
    g_ptr_array_add(remarks, remark);
    return remark;
}

char *agoge_remark_describe_place(const AgogeRemark *remark)
{
    if (!remark->file)
        return NULL;
    g_autofree char *name = g_filename_display_basename(remark->file);
    if (remark->line == 0)
        return g_steal_pointer(&name);
    return remark->column ? g_strdup_printf("%s:%u:%u", name, remark->line, remark->column)
                          : g_strdup_printf("%s:%u", name, remark->line);
}

/* A failed build or check only sums up its diagnostics. */
static bool adds_to(const GError *error, GPtrArray *remarks)
{
    bool is_summary = error->code == AGOGE_ERROR_BUILD || error->code == AGOGE_ERROR_CHECK;

    for (unsigned i = 0; i < remarks->len; i++) {
        const AgogeRemark *remark = remarks->pdata[i];
        if (remark->severity == AGOGE_SEVERITY_ERROR &&
            (is_summary || g_str_equal(remark->message, error->message)))
            return false;
    }
    return error->code != AGOGE_ERROR_CANCELLED;
}

static void add_diagnostic(AgogeLaneOutcome *outcome, size_t position, const AgogeDiagnostic *found)
{
    const AgogeDiagnostic *other = agoge_result_get_other_party(outcome->result, position);
    AgogeRemark *remark =
        agoge_remarks_add(outcome->remarks, found->severity, &found->place, found->message);

    outcome->has_findings |= agoge_result_is_finding(outcome->result, position);
    remark->value =
        g_intern_string(agoge_result_find_element(outcome->result, position, &remark->element));
    remark->has_item = agoge_result_find_work_item(outcome->result, position, &remark->item);
    remark->item.step = g_intern_string(remark->item.step);
    if (other) {
        AgogeRemark *note =
            agoge_remarks_add(outcome->remarks, other->severity, &other->place, other->message);
        note->is_other_party = true;
        note->value = remark->value;
        note->element = remark->element;
    }
}

static void add_diagnostics(AgogeLaneOutcome *outcome, AgogeSeverity severity)
{
    const AgogeDiagnostics *list = agoge_result_get_diagnostics(outcome->result);
    const AgogeDiagnostic *found;

    for (size_t i = 0; (found = agoge_diagnostics_get(list, i)); i++) {
        if (found->severity == severity)
            add_diagnostic(outcome, i, found);
    }
}

/* The last error is the run's own. */
static void mark_failure(AgogeLaneOutcome *outcome)
{
    AgogeRemark *remark = outcome->remarks->pdata[outcome->remarks->len - 1];
    const AgogeMiss *miss = agoge_result_get_miss(outcome->result, 0);
    int code = outcome->error->code;

    remark->has_culprit = code == AGOGE_ERROR_OVERRUN || code == AGOGE_ERROR_TIMEOUT;
    if (code == AGOGE_ERROR_MISMATCH && miss && miss->difference) {
        remark->value = miss->name;
        remark->element = miss->worst;
    }
}

/* The gravest come first. The error of a partial check only repeats its first gap. */
static void list_remarks(AgogeLaneOutcome *outcome)
{
    const GError *error = outcome->error;
    g_auto(GStrv) gaps = agoge_result_list_gaps(outcome->result);

    outcome->is_partial = *gaps && g_error_matches(error, AGOGE_ERROR, AGOGE_ERROR_MISSING);
    add_diagnostics(outcome, AGOGE_SEVERITY_ERROR);
    if (error && !outcome->is_partial && adds_to(error, outcome->remarks))
        agoge_remarks_add(outcome->remarks, AGOGE_SEVERITY_ERROR, agoge_error_get_place(error),
                          error->message);
    if (error && outcome->remarks->len > 0)
        mark_failure(outcome);
    for (char **gap = gaps; *gap; gap++)
        agoge_remarks_add(outcome->remarks, AGOGE_SEVERITY_WARNING, NULL, *gap);
    add_diagnostics(outcome, AGOGE_SEVERITY_WARNING);
    add_diagnostics(outcome, AGOGE_SEVERITY_NOTE);
}

/* A check fails after its run too, with findings or with gaps. Only a whole run leaves arrays. */
bool agoge_has_run_to_end(const AgogeResult *result, const GError *error)
{
    if (!error || error->code == AGOGE_ERROR_MISMATCH)
        return true;
    return (error->code == AGOGE_ERROR_CHECK || error->code == AGOGE_ERROR_MISSING) &&
           *agoge_result_get_names(result);
}

AgogeLaneOutcome *agoge_lane_outcome_new(AgogeResult *result, const GError *error)
{
    AgogeLaneOutcome *outcome = g_new0(AgogeLaneOutcome, 1);
    const char *step;

    outcome->result = agoge_result_ref(result);
    outcome->has_plan =
        agoge_result_get_plan(result) || (!error && agoge_result_get_step(result, 0, &step));
    outcome->error = error ? g_error_copy(error) : NULL;
    outcome->remarks = agoge_remarks_new();
    list_remarks(outcome);
    return outcome;
}

void agoge_lane_outcome_free(AgogeLaneOutcome *outcome)
{
    agoge_result_unref(outcome->result);
    g_clear_error(&outcome->error);
    g_ptr_array_unref(outcome->remarks);
    g_free(outcome->report);
    g_free(outcome);
}
