/* The inside of a trace. */
#pragma once

#include "tools/debug/debug.h"

/* The steps that are at hand. */
typedef struct {
    uint64_t first;
    uint8_t *state; /* before those */
    uint8_t *log;
    GArray *starts; /* of uint32_t: each step's offset in the log, and then the end */
} AgogeTraceWindow;

/* One run of a loop, from its start to its end. */
typedef struct {
    uint64_t start; /* the `when` of its start; 0 for none */
    uint64_t last;  /* the position of its last step */
    uint64_t n_rounds;
} AgogeLoopRun;

struct AgogeTrace {
    AgogeHalt *halt;
    AgogeWorkItem item;
    char *title;
    AgogeLegend *legend;
    const AgogeSymbols *symbols;
    AgogeRecordingLayout layout;
    AgogeRecordingOrder order; /* for this work-item, with no window */

    AgogeRecordingOutcome outcome; /* these three are of the first recording */
    uint8_t *final_state;
    uint8_t *reads;
    char *difference; /* from the plain run, or NULL */

    AgogeTraceWindow window;
    uint8_t *state; /* after the first `n_done` steps */
    uint64_t n_done;
    AgogeLoopRun *loop_runs; /* by loop: the latest that was measured */
};

/* trace.c */

AgogeTrace *agoge_halt_trace(AgogeHalt *halt, const AgogeWorkItem *item, GError **error);

/* Gets the step into the window, with as much as possible of what lies in that direction. */
bool agoge_trace_load(AgogeTrace *trace, uint64_t position, bool is_backwards, GError **error);

/* That, and makes `state` the one after the step. */
bool agoge_trace_seek(AgogeTrace *trace, uint64_t position, GError **error);

/* Sentences, and then NULL. */
char **agoge_trace_list_warnings(const AgogeTrace *trace);

/* For a step in the window. Its first event is that of its own site. */
static inline const AgogeTraceEvent *agoge_trace_get_events(const AgogeTrace *trace,
                                                            uint64_t position)
{
    const AgogeTraceWindow *window = &trace->window;
    return (const AgogeTraceEvent *)(window->log + g_array_index(window->starts, uint32_t,
                                                                 position - window->first));
}

static inline const AgogeTraceEvent *agoge_trace_next_event(const AgogeTrace *trace,
                                                            const AgogeTraceEvent *event)
{
    return (const AgogeTraceEvent *)((const uint8_t *)event +
                                     agoge_event_size(trace->layout.sites[event->site].size));
}

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares its variable. */
#define for_each_event(event, trace, position)                                   \
    for (const AgogeTraceEvent *event = agoge_trace_get_events(trace, position); \
         event < agoge_trace_get_events(trace, (position) + 1);                  \
         event = agoge_trace_next_event(trace, event))
/* NOLINTEND(bugprone-macro-parentheses) */

/* Folds the events of a step into a state. */
void agoge_trace_keep_step(const AgogeTrace *trace, uint8_t *state, uint64_t position);

static inline const AgogeSiteSymbol *agoge_trace_get_symbol(const AgogeTrace *trace, unsigned site)
{
    return agoge_symbol_of_site(trace->symbols, site);
}

static inline const AgogeSiteState *agoge_trace_get_state(const AgogeTrace *trace,
                                                          const uint8_t *state, unsigned site)
{
    return (const AgogeSiteState *)(state + trace->layout.sites[site].state);
}

/* frames.c: questions about the present state. */

/* The sites of the step and of the calls that led to it, as uint32_t, the innermost first. */
GArray *agoge_trace_list_frames(const AgogeTrace *trace);

/* Those of AgogeVariableSymbol that a step can name. */
GPtrArray *agoge_list_variables_at(const AgogeRewrite *rewrite, unsigned site);
const AgogeVariableSymbol *agoge_find_variable_at(const AgogeRewrite *rewrite, unsigned site,
                                                  const char *name);

typedef struct {
    unsigned loop;
    unsigned depth; /* of its frame; 0 for the innermost */
    unsigned site;  /* that frame's */
    uint64_t round;
    AgogeLoopRun run;
} AgogeOpenLoop;

/* Those around a step, the innermost first. The state is that step's afterwards. */
GArray *agoge_trace_list_loops(AgogeTrace *trace, uint64_t position, GError **error);

/* events.c: events in the user's terms. */

/* A load, a store, or the setting of a variable. */
typedef struct {
    AgogeRole role;
    unsigned object;
    AgogeSpace space;
    const char *name;
    int64_t offset; /* in bytes or pixels */
    uint64_t extent;
    int64_t index;
    char *element;
    const AgogeType *type;               /* NULL if it has no value, or that is a pointer */
    const uint8_t *value;                /* in the log or the state */
    const AgogeVariableSymbol *variable; /* NULL unless it is private */
    bool is_inside, is_outside;          /* neither, for the border of an image */
} AgogeAccessEvent;

/* False if the event is none of those. `value` follows it. */
bool agoge_trace_read_access(const AgogeTrace *trace, unsigned site, const AgogeTraceEvent *event,
                             AgogeAccessEvent *access);
void agoge_access_event_clear(AgogeAccessEvent *access);

/* Those of a step that are not in private memory, and its bad access. Valid until the next load. */
GArray *agoge_trace_list_accesses(AgogeTrace *trace, uint64_t position, GError **error);

/* NULL if it has none. */
char *agoge_trace_spell_accessed(const AgogeTrace *trace, const AgogeAccessEvent *access,
                                 bool is_brief);

/* "s = 8", "a[4] is 4", "true", "returns 2"; NULL for an event with nothing to say. */
char *agoge_trace_spell_event(const AgogeTrace *trace, unsigned site, const AgogeTraceEvent *event,
                              bool is_brief);

/* "&a[4]", or "null". */
char *agoge_trace_spell_pointer(const AgogeTrace *trace, const AgogePointerValue *pointer);

/* With a file's name that is interned. */
AgogePlace agoge_place_of_site(const AgogeRewrite *rewrite, unsigned site);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AgogeAccessEvent, agoge_access_event_clear)
