/* The surroundings of a run: where it reports, who watches it, and what may stop it. */
#pragma once

#include <agoge/unstable/cluster.h>
#include <agoge/unstable/simulation.h>

#include "exec/session/session.h"
#include "plan/schedule.h"
#include "report/result.h"

typedef struct AgogeExecutor AgogeExecutor;

/* What a buffer or an image holds keeps its number through swaps, and gets a new one when it is
 * cleared or made anew. Equal runs give equal numbers. */
typedef struct {
    uint64_t contents;
    uint64_t last_write; /* the last launch that may have changed them, from 1; or 0 */
    bool is_cleared;     /* they began with a step's `clear` */
} AgogeHistory;

/* Watches a run, as a check or a benchmark does. Each function may be NULL. */
typedef struct {
    /* Before a launch is queued, with its values in place. It may take a snapshot of them, and
     * ends the run by failing. `round` is what a parameter marked `iteration` gets. */
    bool (*before_launch)(AgogeExecutor *executor, const AgogeTask *task, uint64_t round,
                          void *data, GError **error);

    /* On one device: queues a launch of its own, from variant.h, in place of the executor's. */
    bool (*launch)(AgogeExecutor *executor, const AgogeTask *task, uint64_t round, void *data,
                   GError **error);

    /* Some time after it has run: the time of one device's band, by that device's clock. */
    void (*after_launch)(const AgogeTask *task, double ms, void *data);
    void *data;
} AgogeObserver;

/* How far a run goes for speed. */
typedef enum {
    AGOGE_PACE_USUAL,       /* a kernel gets a trial once it is hot */
    AGOGE_PACE_AS_PLANNED,  /* nothing is changed */
    AGOGE_PACE_FIRST_FORMS, /* no settled form is used */
    AGOGE_PACE_NO_TRIALS,   /* but forms that are settled already */
    AGOGE_PACE_EAGER,       /* each kernel that has taken some time gets its trial now */
    AGOGE_PACE_THOROUGH,    /* likewise, even if it has had one, and with more forms */
} AgogePace;

typedef struct {
    AgogeSession *session;
    AgogeResult *result;
    AgogeCluster cluster;    /* of no ranks, unless one is set */
    GSList *observers;       /* of AgogeObserver, borrowed */
    double timeout;          /* for all launches together, in seconds; 0 for none */
    const AgogeWait *wait;   /* in place of the session and the timeout, or NULL */
    AgogeEventFunc listener; /* or NULL */
    void *user_data;
    AgogePace pace;
    bool drops_printed; /* as a launch that is repeated does */
    AgogeMouse mouse;

    gint64 last_progress;
    gint64 running_us;      /* counted against the timeout */
    gint64 next_stop_check; /* when to ask the session's stop function again */
    uint64_t n_printed;     /* bytes, since the executor last looked */
} AgogeRunContext;

/* How to wait for a compiler or a device list: cancellable, and bounded if there is a timeout. */
AgogeWait agoge_wait_for_build(const AgogeRunContext *context);

/* The same for transfers, with printf output going to the result and the listener. */
AgogeWait agoge_wait_for_transfers(AgogeRunContext *context);

/* The same for launches, which get what is left of the timeout. */
AgogeWait agoge_wait_for_launches(AgogeRunContext *context);

/* If one of the first two ran out, says so of `subject`, such as "the build". Returns false. */
bool agoge_explain_hang(const char *subject, GError **error);

bool agoge_run_check_not_stopped(AgogeRunContext *context, GError **error);
void agoge_run_emit(const AgogeRunContext *context, AgogeEvent event);
void agoge_run_print(AgogeRunContext *context, const char *text, size_t length);

/* Call as often as you like; the listener hears of it about ten times a second. */
void agoge_run_report_progress(AgogeRunContext *context, const char *unit, uint64_t done,
                               uint64_t total);

/* `all` has an item for each rank of the cluster, if there is one. This fills in the others'. */
void agoge_run_gather(const AgogeRunContext *context, void *all, size_t item_size);

/* True only if every rank passes true, so that none waits for one that has given up. One that
 * passed true but gets false is cancelled. */
bool agoge_run_agree(const AgogeRunContext *context, bool is_fine, GError **error);
