#include "debug/tracer.h"

#include "run/fit.h"

/* Where a request has got to. The tracer takes it over only if all goes well. */
typedef struct {
    AgogeDebugger *debugger;
    AgogeTrace *trace;
    AgogeTrace *new_trace; /* owned; `trace` is this one if there is one */
    uint64_t position;
} Cursor;

void agoge_request_free(AgogeRequest *request)
{
    g_clear_pointer(&request->breakpoints, g_array_unref);
    g_clear_pointer(&request->settings, agoge_settings_free);
    g_clear_pointer(&request->outcome, agoge_lane_outcome_free);
    g_clear_pointer(&request->moment, agoge_moment_free);
    g_clear_pointer(&request->writers, agoge_writers_free);
    g_clear_pointer(&request->inputs, g_array_unref);
    g_clear_pointer(&request->probe, agoge_array_unref);
    g_free(request->remark);
    g_clear_error(&request->error);
    g_free(request);
}

bool agoge_request_chooses_item(const AgogeRequest *request)
{
    return request->kind <= AGOGE_REQUEST_CULPRIT;
}

const char *agoge_request_explain_error(const AgogeRequest *request)
{
    const GError *error = request->error;

    if (!error || error->code == AGOGE_ERROR_CANCELLED)
        return NULL;
    if (error->code == AGOGE_ERROR_BUILD && request->outcome && !request->outcome->has_values)
        return "the source has errors: see Problems";
    return error->message;
}

static void clear_tracer(AgogeTracer *self)
{
    g_clear_pointer(&self->trace, agoge_trace_free);
    g_clear_pointer(&self->debugger, agoge_debugger_free);
    g_clear_pointer(&self->job, agoge_job_free);
}

static bool run_anew(AgogeTracer *self, AgogeSession *session, AgogeRequest *request)
{
    clear_tracer(self);
    self->job = agoge_fit_job(session, request->settings, agoge_job_analyze, &request->error);
    if (!request->error)
        self->debugger = agoge_debugger_new(self->job, &request->error);

    const GError *failure =
        self->debugger ? agoge_debugger_get_failure(self->debugger) : request->error;
    g_autoptr(AgogeResult) snapshot = agoge_result_snapshot(agoge_job_get_result(self->job), NULL);
    if (snapshot) {
        request->outcome = agoge_lane_outcome_new(snapshot, failure);
        request->outcome->has_values = agoge_has_run_to_end(snapshot, failure);
    }
    return self->debugger != NULL;
}

static bool trace_item(Cursor *cursor, const AgogeWorkItem *item, uint64_t position, GError **error)
{
    g_clear_pointer(&cursor->new_trace, agoge_trace_free);
    cursor->trace = cursor->new_trace = agoge_debugger_trace(cursor->debugger, item, error);
    cursor->position = position;
    return cursor->trace != NULL;
}

static bool go_to_place(Cursor *cursor, const AgogeVisit *visit, GError **error)
{
    return !visit->place.file || agoge_trace_go_to_visit(cursor->trace, &visit->place, visit->visit,
                                                         &cursor->position, error);
}

static bool go_to_visit(Cursor *cursor, const AgogeVisit *visit, GError **error)
{
    return trace_item(cursor, &visit->item, 0, error) && go_to_place(cursor, visit, error);
}

/* After an edit there may be fewer launches. */
static bool resume(Cursor *cursor, AgogeVisit visit, GError **error)
{
    g_autoptr(GError) first = NULL;

    if (go_to_visit(cursor, &visit, &first))
        return true;
    if (first->code != AGOGE_ERROR_INPUT) {
        g_propagate_error(error, g_steal_pointer(&first));
        return false;
    }
    visit.item.launch = AGOGE_LAST_LAUNCH;
    return go_to_visit(cursor, &visit, error);
}

static bool go_to_finding(Cursor *cursor, const AgogeVisit *visit, GError **error)
{
    if (!trace_item(cursor, &visit->item, UINT64_MAX, error))
        return false;
    g_autoptr(AgogeMoment) last = agoge_trace_look(cursor->trace, UINT64_MAX, error);
    for (size_t i = 0; last && i < last->n_accesses; i++) {
        if (last->accesses[i].is_outside)
            return true;
    }
    cursor->position = 0;
    return last && go_to_place(cursor, visit, error);
}

static bool go_to_culprit(Cursor *cursor, GError **error)
{
    AgogeWorkItem item;

    return agoge_debugger_find_culprit(cursor->debugger, &item, error) &&
           trace_item(cursor, &item, UINT64_MAX, error);
}

static bool go_to_writer(Cursor *cursor, AgogeRequest *request, AgogeWriters *writers)
{
    request->writers = writers;
    if (writers && writers->n_writers == 0) {
        request->remark = g_strdup(writers->summary);
        return true;
    }
    return writers && trace_item(cursor, &writers->writers[0].item, writers->writers[0].position,
                                 &request->error);
}

static bool run(Cursor *cursor, AgogeRequest *request, bool is_backwards, bool *is_found)
{
    const GArray *breakpoints = request->breakpoints;

    return agoge_trace_run(cursor->trace, (const AgogeBreakpoint *)breakpoints->data,
                           breakpoints->len, is_backwards, &cursor->position, is_found,
                           &request->error);
}

static bool run_to_line(Cursor *cursor, AgogeRequest *request)
{
    uint64_t start = cursor->position;
    bool is_found = false;

    for (int is_backwards = 0; is_backwards < 2 && !is_found; is_backwards++) {
        if (!run(cursor, request, is_backwards, &is_found))
            return false;
        if (!is_found)
            cursor->position = start;
    }
    if (!is_found)
        request->remark = g_strdup("This work-item has no other step at that line");
    return true;
}

static bool run_to_nan(Cursor *cursor, AgogeRequest *request)
{
    bool is_found;

    if (!agoge_trace_go_to_nan(cursor->trace, &cursor->position, &is_found, &request->error))
        return false;
    if (!is_found)
        request->remark = g_strdup("This work-item meets no NaN");
    return true;
}

static bool perform(Cursor *cursor, AgogeRequest *request)
{
    GError **error = &request->error;
    bool is_found;

    switch (request->kind) {
    case AGOGE_REQUEST_ELEMENT:
        return go_to_writer(
            cursor, request,
            agoge_debugger_find_writers(cursor->debugger, request->name, request->index, error));
    case AGOGE_REQUEST_VISIT:
        return go_to_visit(cursor, &request->visit, error);
    case AGOGE_REQUEST_FINDING:
        return go_to_finding(cursor, &request->visit, error);
    case AGOGE_REQUEST_CULPRIT:
        return go_to_culprit(cursor, error);
    case AGOGE_REQUEST_STEP:
        return agoge_trace_step(cursor->trace, request->stride, request->is_backwards,
                                &cursor->position, error);
    case AGOGE_REQUEST_RUN:
        return run(cursor, request, request->is_backwards, &is_found);
    case AGOGE_REQUEST_LINE:
        return run_to_line(cursor, request);
    case AGOGE_REQUEST_NAN:
        return run_to_nan(cursor, request);
    case AGOGE_REQUEST_PROBE:
        request->probe = agoge_trace_probe(cursor->trace, request->name, &request->visit.place,
                                           &request->remark, error);
        return request->probe != NULL;
    case AGOGE_REQUEST_INPUTS:
        request->inputs = agoge_trace_list_inputs(cursor->trace, error);
        return request->inputs != NULL;
    case AGOGE_REQUEST_BOOKMARK:
        return trace_item(cursor, &request->bookmark.item, request->bookmark.position, error);
    case AGOGE_REQUEST_ROUND:
        cursor->position = request->bookmark.position;
        return agoge_trace_go_to_round(cursor->trace, request->index, request->round,
                                       &cursor->position, error);
    case AGOGE_REQUEST_WRITER:
        return go_to_writer(cursor, request,
                            agoge_trace_find_writers(cursor->trace, request->bookmark.position,
                                                     request->index, error));
    default:
        return true;
    }
}

/* Looks at where the cursor is, and makes that the tracer's own place. */
static void arrive(AgogeTracer *self, Cursor *cursor, AgogeRequest *request)
{
    g_clear_pointer(&request->moment, agoge_moment_free);
    request->moment = agoge_trace_look(cursor->trace, cursor->position, &request->error);
    if (!request->moment)
        return;
    self->position = cursor->position = request->moment->position;
    if (cursor->new_trace) {
        g_clear_pointer(&self->trace, agoge_trace_free);
        self->trace = g_steal_pointer(&cursor->new_trace);
        request->has_new_trace = true;
    }
}

void agoge_tracer_serve(AgogeTracer *self, AgogeSession *session, AgogeRequest *request)
{
    if (request->kind == AGOGE_REQUEST_END) {
        clear_tracer(self);
        return;
    }
    if (request->settings && !run_anew(self, session, request))
        return;

    Cursor cursor = {self->debugger, self->trace, .position = self->position};
    if (request->settings && !agoge_request_chooses_item(request) &&
        resume(&cursor, request->resumed, &request->error))
        arrive(self, &cursor, request);
    if (!request->error && perform(&cursor, request) &&
        (cursor.new_trace || (cursor.trace && cursor.position != self->position)))
        arrive(self, &cursor, request);
    g_clear_pointer(&cursor.new_trace, agoge_trace_free);
}
