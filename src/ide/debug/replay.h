/* A window's debugging: the requests that wait for its thread, and what their answers have shown.
 * It has a session of its own, so a run neither waits for it nor disturbs it. */
#pragma once

#include "debug/anchor.h"
#include "debug/tracer.h"
#include "run/lane.h"
#include <agoge/unstable.h>

/* Signals: "changed", when there is something else to show; "busy", when only the work in hand has
 * changed; and "answered" (const AgogeRequest *), before the "changed" of that answer. */
#define AGOGE_TYPE_REPLAY (agoge_replay_get_type())
G_DECLARE_FINAL_TYPE(AgogeReplay, agoge_replay, AGOGE, REPLAY, GObject)

/* A variable over the whole grid. */
typedef struct {
    const char *variable; /* interned */
    AgogeAnchor line;
    AgogeWorkItem item; /* for its launch */
    AgogeSubject *subject;
} AgogeProbeMap;

/* Other files only read the fields. */
struct _AgogeReplay {
    GObject parent_instance;

    AgogeSetup *setup;        /* NULL unless it is debugging */
    AgogeMoment *moment;      /* NULL until the first trace is there */
    size_t frame;             /* the one of the moment's that is shown */
    unsigned revision;        /* of the setup, that the tracer's trace is of; or 0 */
    uint64_t loop_iterations; /* that its run has, if it repeats a loop's; or 0 */
    AgogeAnchor anchor;       /* of the moment */
    char *failure;            /* why the last edit could not be traced, or NULL */

    AgogeWriters *writers; /* those that the work-item was chosen from, or NULL */
    const char *value;     /* interned: the result with the element that was asked for; or NULL */
    size_t element;
    GArray *history;   /* of AgogeBookmark, the latest last */
    GPtrArray *inputs; /* of AgogeSubject */
    GPtrArray *probes; /* of AgogeProbeMap, the latest last */

    AgogeLane *lane;     /* NULL until it is first needed */
    AgogeTracer tracer;  /* the lane's */
    GQueue waiting;      /* of AgogeRequest */
    AgogeRequest *asked; /* the lane has it to itself until it answers; or NULL */
    GTask *task;
    unsigned asked_revision; /* 0 if its answer is no longer wanted */
    unsigned kill_timer;
};

/* Before a request that chooses a work-item. */
void agoge_replay_begin(AgogeReplay *self, AgogeSetup *setup);
void agoge_replay_end(AgogeReplay *self);

/* Requests are served in order. One that follows an edit traces the work-item again first. */
void agoge_replay_ask(AgogeReplay *self, AgogeRequest request);

/* Traces the work-item again, if the setup was edited. */
void agoge_replay_follow(AgogeReplay *self);

/* Drops the requests, and stops the one in hand. */
void agoge_replay_interrupt(AgogeReplay *self);

void agoge_replay_go_back(AgogeReplay *self);
void agoge_replay_show_frame(AgogeReplay *self, size_t frame);

/* NULL while there is none, or while the setup has changed since. */
const AgogeMoment *agoge_replay_get_current(AgogeReplay *self);

/* Likewise, and also NULL if the trace is not of the text as this document has it. */
const AgogeMoment *agoge_replay_get_current_for(AgogeReplay *self, AgogeTextDocument *document);

/* Of the moment, which must be there. */
AgogeBookmark agoge_replay_get_bookmark(AgogeReplay *self);

/* A line of a document, with its file spelled as the moment spells it. */
AgogePlace agoge_replay_name_line(AgogeReplay *self, AgogeTextDocument *document, unsigned line);

/* arrays.c: what a trace adds to the results. */
void agoge_replay_take_inputs(AgogeReplay *self, const GArray *inputs);
void agoge_replay_take_probe(AgogeReplay *self, const AgogeRequest *request);
void agoge_probe_map_free(AgogeProbeMap *probe);

/* The inputs, with what the moment reads of them marked, and then the probes. */
GPtrArray *agoge_replay_list_subjects(AgogeReplay *self);

/* The name of the one of those inputs that an access reads, with the element; or NULL. */
const char *agoge_replay_locate_access(AgogeReplay *self, const AgogeTracedAccess *access,
                                       size_t *element);

/* Goes to the work-item of an element of a probe, where it had that value. */
void agoge_replay_debug_probed(AgogeReplay *self, const char *name, size_t element);
