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

void agoge_remarks_add(GPtrArray *remarks, AgogeSeverity severity, const AgogePlace *place,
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

static int compare_severity(const void *a, const void *b)
{
    return (int)(*(AgogeRemark *const *)b)->severity - (int)(*(AgogeRemark *const *)a)->severity;
}

AgogeLaneOutcome *agoge_lane_outcome_new(AgogeResult *result, const GError *error)
{
    AgogeLaneOutcome *outcome = g_new0(AgogeLaneOutcome, 1);
    const AgogeDiagnostic *found;
    const char *step;

    outcome->result = agoge_result_ref(result);
    outcome->has_plan =
        agoge_result_get_plan(result) || (!error && agoge_result_get_step(result, 0, &step));
    outcome->error = error ? g_error_copy(error) : NULL;
    outcome->remarks = agoge_remarks_new();
    for (size_t i = 0; (found = agoge_diagnostics_get(agoge_result_get_diagnostics(result), i));
         i++)
        agoge_remarks_add(outcome->remarks, found->severity, &found->place, found->message);
    if (error && adds_to(error, outcome->remarks))
        agoge_remarks_add(outcome->remarks, AGOGE_SEVERITY_ERROR, agoge_error_get_place(error),
                          error->message);
    g_ptr_array_sort(outcome->remarks, compare_severity);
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
