/* A trace's life, and the windows in which its steps are held. */
#include "tools/debug/trace.h"

#include <inttypes.h>
#include <string.h>

#include "model/error.h"
#include "model/text.h"
#include "reach/footprint.h"

/* A window starts so many steps early, so that going back a little needs no launch. */
#define STEPS_BEHIND 4096

/* Of the time limit. A long trace is recorded once more for each window. */
#define ENDLESS_SHARE 0.5

static void window_clear(AgogeTraceWindow *window)
{
    g_clear_pointer(&window->state, g_free);
    g_clear_pointer(&window->log, g_free);
    g_clear_pointer(&window->starts, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AgogeTraceWindow, window_clear)

static uint64_t count_held(const AgogeTraceWindow *window)
{
    return window->starts ? window->starts->len - 1 : 0;
}

/* A log comes from a device, whose kernel may have done anything. */
static bool index_log(const AgogeTrace *trace, AgogeTraceWindow *window, uint32_t size,
                      GError **error)
{
    const AgogeRewrite *rewrite = trace->legend->rewrite;
    uint32_t at = 0;

    window->starts = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    while (at + sizeof(AgogeTraceEvent) <= size) {
        const AgogeTraceEvent *event = (const AgogeTraceEvent *)(window->log + at);
        if (event->site >= rewrite->n_sites || event->object >= rewrite->n_objects)
            break;
        if (agoge_role_is_step(trace->layout.sites[event->site].role))
            g_array_append_val(window->starts, at);
        at += agoge_event_size(trace->layout.sites[event->site].size);
    }
    g_array_append_val(window->starts, at);
    return at == size || agoge_fail(error, AGOGE_ERROR_CRASHED, "the kernel has damaged its trace");
}

/* Takes `state`, which is NULL after an error. */
static bool take_window(AgogeTrace *trace, uint64_t first, uint8_t *state, GError **error)
{
    const AgogeRecorder *recorder = trace->halt->recorder;
    size_t size = agoge_recorder_get_outcome(recorder)->log_used;
    g_auto(AgogeTraceWindow) window = {first, state};

    window_clear(&trace->window);
    if (!state ||
        !(window.log = agoge_recorder_copy(recorder, trace->layout.head.log, size, error)) ||
        !index_log(trace, &window, (uint32_t)size, error))
        return false;
    trace->window = window;
    trace->n_done = UINT64_MAX;
    window = (AgogeTraceWindow){0};
    return true;
}

static uint8_t *copy_state(const AgogeTrace *trace, GError **error)
{
    return agoge_recorder_copy(trace->halt->recorder, trace->layout.head.state,
                               trace->layout.state_size, error);
}

static bool record_window(AgogeTrace *trace, uint64_t first, GError **error)
{
    AgogeRecordingOrder order = trace->order;

    order.first = order.keeps_until = first;
    const AgogeRecorder *recorder = agoge_halt_record(trace->halt, order, NULL, error);
    if (!recorder || !take_window(trace, first, copy_state(trace, error), error))
        return false;
    if (agoge_recorder_get_outcome(recorder)->n_steps != trace->outcome.n_steps)
        return window_clear(&trace->window),
               agoge_fail(error, AGOGE_ERROR_CHECK,
                          "the work-item took another way in a second run, as a race can make it, "
                          "so step %" PRIu64 " is not known",
                          first);
    return agoge_halt_compare(trace->halt, &trace->difference, error);
}

static bool holds(const AgogeTrace *trace, uint64_t position)
{
    return position - trace->window.first < count_held(&trace->window);
}

bool agoge_trace_load(AgogeTrace *trace, uint64_t position, bool is_backwards, GError **error)
{
    uint64_t behind =
        is_backwards ? MAX(count_held(&trace->window) / 8 * 7, STEPS_BEHIND) : STEPS_BEHIND;

    g_assert(position < trace->outcome.n_steps);
    for (; !holds(trace, position); behind /= 2) {
        if (!record_window(trace, position - MIN(position, behind), error))
            return false;
        if (behind == 0 && !holds(trace, position))
            return agoge_fail(error, AGOGE_ERROR_CRASHED, "the kernel has damaged its trace");
    }
    return true;
}

void agoge_trace_keep_step(const AgogeTrace *trace, uint8_t *state, uint64_t position)
{
    for_each_event(event, trace, position)
        agoge_keep_event(state, trace->layout.sites, trace->layout.objects, *event,
                         (const uint8_t *)(event + 1), position);
}

bool agoge_trace_seek(AgogeTrace *trace, uint64_t position, GError **error)
{
    if (!agoge_trace_load(trace, position, position < trace->window.first, error))
        return false;
    if (trace->n_done > position + 1) {
        memcpy(trace->state, trace->window.state, trace->layout.state_size);
        trace->n_done = trace->window.first;
    }
    for (; trace->n_done <= position; trace->n_done++)
        agoge_trace_keep_step(trace, trace->state, trace->n_done);
    return true;
}

static bool check_in_grid(const AgogeWorkItem *item, const AgogeGrid *grid, GError **error)
{
    size_t last[3];
    bool is_inside = item->rank >= grid->rank;

    for (unsigned axis = 0; axis < 3; axis++) {
        last[axis] = grid->offset[axis] + grid->global[axis] - 1;
        is_inside &= item->id[axis] >= grid->offset[axis] && item->id[axis] <= last[axis];
    }
    if (is_inside)
        return true;

    g_autofree char *given = agoge_name_work_item(item->id, item->rank);
    g_autofree char *from = agoge_name_work_item(grid->offset, grid->rank);
    g_autofree char *to = agoge_name_work_item(last, grid->rank);
    return agoge_fail(error, AGOGE_ERROR_INPUT,
                      "there is no work-item %s: the grid goes from %s to %s", given, from, to);
}

static char *make_title(const AgogeTrace *trace)
{
    const AgogeRecordingOutcome *outcome = &trace->outcome;
    unsigned rank = trace->item.rank;
    g_autofree char *item = agoge_name_work_item(trace->item.id, rank);
    g_autofree char *group = agoge_name_work_item(
        (size_t[]){outcome->group[0], outcome->group[1], outcome->group[2]}, rank);
    g_autofree char *local = agoge_name_work_item(
        (size_t[]){outcome->local_id[0], outcome->local_id[1], outcome->local_id[2]}, rank);
    g_autofree char *launch = agoge_halt_describe(trace->halt);
    GString *title = g_string_new(NULL);

    agoge_append(title, "work-item %s of kernel '%s'", item, trace->halt->task->kernel->name);
    if (trace->legend->rewrite->traits & AGOGE_TRAIT_GROUPS)
        agoge_append(title, ", local id %s in group %s", local, group);
    return g_string_free(g_string_append(title, launch), FALSE);
}

/* The state goes on to the end, since the first window needs none. */
static bool record_first(AgogeTrace *trace, GError **error)
{
    AgogeHalt *halt = trace->halt;
    AgogeRecordingOrder order = trace->order;

    order.first = 0;
    order.keeps_until = UINT64_MAX;
    order.marks_reads = true;
    if (!agoge_halt_learn_outcome(halt, error) ||
        (halt->is_endless &&
         !agoge_halt_choose_rounds(
             halt, &order, agoge_job_get_options(halt->debugger->job)->timeout * ENDLESS_SHARE,
             error)))
        return false;

    const AgogeRecorder *recorder = agoge_halt_record(halt, order, NULL, error);
    if (!recorder)
        return false;
    trace->order.most_rounds = order.most_rounds;
    trace->outcome = *agoge_recorder_get_outcome(recorder);
    trace->legend = agoge_legend_ref((AgogeLegend *)agoge_launch_get_legend(recorder->launch));
    trace->symbols = trace->legend->rewrite->symbols;
    trace->layout = agoge_recording_lay_out(trace->legend);
    trace->state = g_malloc(trace->layout.state_size);
    trace->loop_runs = g_new0(AgogeLoopRun, trace->symbols->loops->len + 1);
    trace->title = make_title(trace);
    return (trace->final_state = copy_state(trace, error)) &&
           (trace->reads = agoge_recorder_copy(recorder, trace->layout.head.reads,
                                               trace->layout.reads_size, error)) &&
           take_window(trace, 0, g_malloc0(trace->layout.state_size), error) &&
           (holds(trace, 0) ||
            agoge_fail(error, AGOGE_ERROR_DEVICE, "the driver did not run %s", trace->title)) &&
           agoge_halt_compare(halt, &trace->difference, error);
}

AgogeTrace *agoge_halt_trace(AgogeHalt *halt, const AgogeWorkItem *item, GError **error)
{
    if (!agoge_halt_reset(halt, error) || !check_in_grid(item, &halt->task->grid, error))
        return NULL;

    g_autoptr(AgogeTrace) trace = g_new0(AgogeTrace, 1);
    trace->halt = agoge_halt_ref(halt);
    trace->order = agoge_order_new();
    for (unsigned axis = 0; axis < 3; axis++)
        trace->order.item[axis] = item->id[axis];
    trace->item = agoge_halt_make_item(halt, trace->order.item);
    return record_first(trace, error) ? g_steal_pointer(&trace) : NULL;
}

AgogeTrace *agoge_debugger_trace(AgogeDebugger *debugger, const AgogeWorkItem *item, GError **error)
{
    g_autoptr(AgogeHalt) halt = agoge_halt_at_step(debugger, item->step, item->launch, error);

    return halt ? agoge_halt_trace(halt, item, error) : NULL;
}

void agoge_trace_free(AgogeTrace *trace)
{
    if (!trace)
        return;
    window_clear(&trace->window);
    agoge_recording_layout_clear(&trace->layout);
    agoge_legend_unref(trace->legend);
    agoge_halt_unref(trace->halt);
    g_free(trace->title);
    g_free(trace->final_state);
    g_free(trace->reads);
    g_free(trace->difference);
    g_free(trace->state);
    g_free(trace->loop_runs);
    g_free(trace);
}

uint64_t agoge_trace_count_steps(const AgogeTrace *trace)
{
    return trace->outcome.n_steps;
}

/* NULL if the work-item came to its end. */
static char *explain_end(const AgogeTrace *trace)
{
    const AgogeRecordingOutcome *outcome = &trace->outcome;
    AgogeDiagnostic facts;
    const char *advice;

    if (outcome->is_spent)
        return g_strdup("the trace ends where the time ran out; the work-item was still in a loop");
    if (outcome->waits_for_spent)
        return g_strdup("the trace ends at a barrier, where the work-item waits for another that "
                        "is still in a loop");
    if (!outcome->has_strayed)
        return NULL;

    g_autofree char *what =
        agoge_legend_describe_stray(trace->legend, &outcome->stray, &facts, &advice);
    return g_strdup_printf("the trace ends with a bad access: %s", what);
}

char **agoge_trace_list_warnings(const AgogeTrace *trace)
{
    g_autoptr(GStrvBuilder) warnings = g_strv_builder_new();
    g_autofree char *end = explain_end(trace);

    if (trace->difference)
        g_strv_builder_add(warnings, trace->difference);
    if (end)
        g_strv_builder_add(warnings, end);
    if (trace->halt->is_endless)
        g_strv_builder_add(
            warnings, trace->legend->rewrite->traits & AGOGE_TRAIT_BARRIERS
                          ? "the launch timed out, so the loops of other groups were left out"
                          : "the launch timed out, so the loops of other work-items were left out");
    for_each_site (site, trace->legend->rewrite) {
        g_autofree char *gap =
            site->kind == AGOGE_SITE_HIDDEN_ACCESS
                ? g_strdup_printf("what '%s' does to memory at line %u is not in the trace",
                                  trace->legend->rewrite->names[site->name], site->spot.line)
                : NULL;
        if (gap)
            g_strv_builder_add(warnings, gap);
    }
    return g_strv_builder_end(warnings);
}
