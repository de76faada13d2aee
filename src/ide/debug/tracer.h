/* The debugger's side of its thread: requests, and the library's objects that serve them. */
#pragma once

#include "run/outcome.h"

/* A moment that can be gone back to. */
typedef struct {
    AgogeWorkItem item;
    uint64_t position;
} AgogeBookmark;

/* A step of a work-item, in terms that still hold for another work-item or an edited kernel. */
typedef struct {
    AgogeWorkItem item;
    AgogePlace place; /* with an interned file, or with none for the first step */
    uint64_t visit;
} AgogeVisit;

typedef enum {
    /* These choose a work-item, and so need no trace to start from. */
    AGOGE_REQUEST_ELEMENT, /* the last writer of `name`[`index`] */
    AGOGE_REQUEST_VISIT,   /* `visit` */
    AGOGE_REQUEST_FINDING, /* `visit`, or else the bad access that ends its trace */
    AGOGE_REQUEST_CULPRIT,

    /* These go on from wherever the trace is. */
    AGOGE_REQUEST_LOOK,
    AGOGE_REQUEST_STEP, /* `stride`, `is_backwards` */
    AGOGE_REQUEST_RUN,  /* `breakpoints`, `is_backwards` */
    AGOGE_REQUEST_LINE, /* the one of `breakpoints`, ahead or else behind */
    AGOGE_REQUEST_NAN,
    AGOGE_REQUEST_PROBE, /* the variable `name` at `visit.place` */

    /* These speak of one trace, so an edit makes them void. */
    AGOGE_REQUEST_INPUTS,
    AGOGE_REQUEST_BOOKMARK, /* `bookmark` */
    AGOGE_REQUEST_ROUND,    /* `round` of loop `index`, as at `bookmark` */
    AGOGE_REQUEST_WRITER,   /* the last writer for access `index`, as at `bookmark` */

    AGOGE_REQUEST_END,
} AgogeRequestKind;

typedef struct {
    AgogeRequestKind kind;
    const char *name; /* interned */
    size_t index;
    uint64_t round;
    AgogeStride stride;
    bool is_backwards;
    bool is_quiet;       /* the user did not ask for it, so the view stays where it is */
    GArray *breakpoints; /* of AgogeBreakpoint, with interned texts; owned */
    AgogeBookmark bookmark;
    AgogeVisit visit;

    /* With settings, the kernel is first run anew, and the trace goes on from `resumed`. */
    AgogeSettings *settings;
    AgogeVisit resumed;

    /* The answer. Any of it may be NULL. */
    AgogeLaneOutcome *outcome; /* of the plain run */
    AgogeMoment *moment;
    bool has_new_trace;
    AgogeWriters *writers;
    GArray *inputs;
    AgogeArray *probe;
    char *remark;
    GError *error;
} AgogeRequest;

void agoge_request_free(AgogeRequest *request);
bool agoge_request_chooses_item(const AgogeRequest *request);

/* NULL if it has not failed, or was stopped. */
const char *agoge_request_explain_error(const AgogeRequest *request);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeRequest, agoge_request_free)

typedef struct {
    AgogeJob *job;
    AgogeDebugger *debugger;
    AgogeTrace *trace;
    uint64_t position;
} AgogeTracer;

/* In the session's thread. A request that fails leaves the trace and its position as they were,
 * unless it had settings. */
void agoge_tracer_serve(AgogeTracer *self, AgogeSession *session, AgogeRequest *request);
