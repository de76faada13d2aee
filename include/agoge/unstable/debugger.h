/* Record and replay of single work-items, for front ends that step through a trace.
 *
 * A debugger and its traces belong to the session's thread. Any call with an error may launch
 * kernels, since only a window of a long trace is held at a time. The session's cancellable stops
 * such a call, and the debugger goes on working afterwards. The records that the calls hand out are
 * copies, which any thread may read and free. Their names and file names are interned. */
#pragma once

#include <agoge/job.h>

G_BEGIN_DECLS

#define AGOGE_LAST_LAUNCH UINT64_MAX

/* A work-item in one launch of a run. */
typedef struct {
    const char *step; /* of a project; may be NULL if there is only one kernel */
    uint64_t launch;  /* which of that step's, from 0; or AGOGE_LAST_LAUNCH */
    unsigned rank;
    size_t id[3]; /* as get_global_id() gives it */
} AgogeWorkItem;

/* Reads "5" or "5,3" into the rank and the id. */
AGOGE_API bool agoge_work_item_parse(const char *text, AgogeWorkItem *item, GError **error);

/* The work-item of a check's finding, as in <agoge/unstable/findings.h>. False if it names none. */
AGOGE_API bool agoge_result_find_work_item(const AgogeResult *result, size_t position,
                                           AgogeWorkItem *item);

typedef struct {
    AgogeWorkItem item;
    AgogePlace place;  /* of its last write */
    uint64_t position; /* of that in its trace */
    uint64_t n_writes;
    char *label; /* "work-item (5, 3), line 9" */
} AgogeWriter;

/* The work-items that wrote an element, in the last launch in which any did. */
typedef struct {
    char *summary;  /* a sentence; it says so if nobody wrote the element */
    uint64_t total; /* may be more than are listed */
    size_t n_writers;
    AgogeWriter *writers; /* the one that wrote last comes first */
} AgogeWriters;

AGOGE_API void agoge_writers_free(AgogeWriters *writers);

typedef struct AgogeDebugger AgogeDebugger;
typedef struct AgogeTrace AgogeTrace;

/* Runs a job that has not started, and saves no file. Its result is then that of a plain run. An
 * overrun, a timeout or an unexpected result is no error here. The job must outlive the debugger,
 * and the debugger its traces. */
AGOGE_API AgogeDebugger *agoge_debugger_new(AgogeJob *job, GError **error);
AGOGE_API void agoge_debugger_free(AgogeDebugger *debugger);

/* Of the plain run, or NULL. */
AGOGE_API const GError *agoge_debugger_get_failure(const AgogeDebugger *debugger);

/* After an overrun, the work-item that made it, whose trace ends there. After a timeout, one that
 * does not end. Otherwise it fails. */
AGOGE_API bool agoge_debugger_find_culprit(AgogeDebugger *debugger, AgogeWorkItem *item,
                                           GError **error);

/* `element` is flat, in the result's array of that name. In one with an axis of channels, it counts
 * pixels. */
AGOGE_API AgogeWriters *agoge_debugger_find_writers(AgogeDebugger *debugger, const char *name,
                                                    size_t element, GError **error);

/* The first trace of a kernel needs a build. */
AGOGE_API AgogeTrace *agoge_debugger_trace(AgogeDebugger *debugger, const AgogeWorkItem *item,
                                           GError **error);
AGOGE_API void agoge_trace_free(AgogeTrace *trace);

/* A trace is a row of steps, at positions from 0. A step is a statement, a test, the start of a
 * function, or the rest of a statement after a call. There is always at least one. */
AGOGE_API uint64_t agoge_trace_count_steps(const AgogeTrace *trace);

/* A variable, or a part of one. */
typedef struct AgogeShownValue AgogeShownValue;
struct AgogeShownValue {
    const char *name; /* "v", and for its parts "x", "mass" or "[2]" */
    const char *type_name;
    char *text;  /* "1.5", "(1, 2)", "&a[4]"; "?" for what has no value yet */
    bool is_new; /* this step has set it */
    size_t n_parts;
    AgogeShownValue *parts;
};

/* A function that has been called and has not returned. */
typedef struct {
    const char *function;
    AgogePlace place;
    unsigned first_line, last_line; /* of the function, in that file */
    size_t n_variables;
    AgogeShownValue *variables; /* those in scope, and not hidden */
} AgogeFrame;

typedef enum {
    AGOGE_TRACED_READ,
    AGOGE_TRACED_WRITE,
    AGOGE_TRACED_ATOMIC, /* its value is the one that it found */
} AgogeTracedKind;

/* A load or a store, in any memory but the work-item's own. */
typedef struct {
    AgogeTracedKind kind;
    const char *name; /* of the value, or of the kernel's own array */
    AgogeSpace space;
    int64_t index;        /* flat, in elements or pixels */
    char *element;        /* "a[5, 3]", "tile[2][7]", "p[4].mass" */
    char *value;          /* or NULL, as for a bad access */
    bool is_outside;      /* the trace ends with this step */
    bool may_have_writer; /* agoge_trace_find_writers() is worth offering */
} AgogeTracedAccess;

/* A loop that the step is in. */
typedef struct {
    AgogePlace place;
    uint64_t round; /* from 0; at the test that ends the loop, the number of its rounds */
    uint64_t n_rounds;
} AgogeTracedLoop;

typedef enum {
    AGOGE_LINE_NEVER_RUNS, /* in the whole trace */
    AGOGE_LINE_HAS_RUN,    /* its text is of the latest time up to this step */
    AGOGE_LINE_WILL_RUN,   /* not yet in this call or round; its text is of its last time */
} AgogeLineState;

/* A line with code of the kernel or of a function that it calls. */
typedef struct {
    AgogePlace place;
    AgogeLineState state;
    char *text; /* "s = 8   a[4] → 4"; may be empty */
} AgogeTracedLine;

/* All that there is to show once a step has been done. */
typedef struct {
    AgogeWorkItem item; /* with its launch by number */
    char *title;        /* "work-item (5, 3) of kernel 'blur'", with its group, step and launch */
    char **warnings; /* that the traced run differs from the plain one, or why the trace is cut */
    uint64_t position, n_steps;
    uint64_t visit; /* how often this step has been done before */

    size_t n_frames, n_accesses, n_loops, n_lines;
    AgogeFrame *frames;          /* the innermost first; its place is the step's */
    AgogeTracedAccess *accesses; /* of this step */
    AgogeTracedLoop *loops;      /* the innermost first, through the callers too */
    AgogeTracedLine *lines;
} AgogeMoment;

/* A position past the end means the last step. */
AGOGE_API AgogeMoment *agoge_trace_look(AgogeTrace *trace, uint64_t position, GError **error);
AGOGE_API void agoge_moment_free(AgogeMoment *moment);

typedef enum {
    AGOGE_STRIDE_INTO,
    AGOGE_STRIDE_OVER,
    AGOGE_STRIDE_OUT,
} AgogeStride;

/* These three move `*position`, at most to an end of the trace. */
AGOGE_API bool agoge_trace_step(AgogeTrace *trace, AgogeStride stride, bool is_backwards,
                                uint64_t *position, GError **error);

/* To the same line in another round of one of the moment's loops, or else to that round's start. */
AGOGE_API bool agoge_trace_go_to_round(AgogeTrace *trace, size_t loop, uint64_t round,
                                       uint64_t *position, GError **error);

/* To a moment's place and visit, as near as this trace has them: for a kernel that was edited. */
AGOGE_API bool agoge_trace_go_to_visit(AgogeTrace *trace, const AgogePlace *place, uint64_t visit,
                                       uint64_t *position, GError **error);

typedef struct {
    AgogePlace place;      /* its file, as a moment names it, and its line */
    const char *condition; /* such as "k == 3 && v.x < 0", or NULL */
} AgogeBreakpoint;

/* Moves to the next step at one of the breakpoints. If there is none, it moves to that end of the
 * trace and clears `*is_found`. A condition that cannot be worked out is an error at its place. */
AGOGE_API bool agoge_trace_run(AgogeTrace *trace, const AgogeBreakpoint *breakpoints, size_t count,
                               bool is_backwards, uint64_t *position, bool *is_found,
                               GError **error);

/* Moves to the first step that loads, stores or sets a NaN, if there is one. */
AGOGE_API bool agoge_trace_go_to_nan(AgogeTrace *trace, uint64_t *position, bool *is_found,
                                     GError **error);

/* Who wrote what one of a moment's accesses finds: in this launch, or else in an earlier one. */
AGOGE_API AgogeWriters *agoge_trace_find_writers(AgogeTrace *trace, uint64_t position,
                                                 size_t access, GError **error);

/* A buffer or an image that the work-item reads. */
typedef struct {
    const char *name;
    AgogeArray *array; /* as the launch found it */
    size_t n_elements;
    size_t *elements; /* those that it reads, ascending; as agoge_debugger_find_writers() counts */
} AgogeTracedInput;

/* An array of those. */
AGOGE_API GArray *agoge_trace_list_inputs(AgogeTrace *trace, GError **error);

/* In the grid's shape, each work-item's last value of a variable at a line, in the trace's launch.
 * It takes a build. `*remark` gets a sentence if some never got there, or else NULL. */
AGOGE_API AgogeArray *agoge_trace_probe(AgogeTrace *trace, const char *variable,
                                        const AgogePlace *line, char **remark, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeWriters, agoge_writers_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeDebugger, agoge_debugger_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeTrace, agoge_trace_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeMoment, agoge_moment_free)

G_END_DECLS
