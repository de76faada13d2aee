/* The inside of a job, for the files of this folder and the commands that build on one. */
#pragma once

#include <agoge/unstable/cluster.h>

#include "lib/binary/binary.h"
#include "lib/engine/engine.h"
#include "lib/job/saver.h"
#include "lib/plan/plan.h"
#include "lib/result.h"
#include "lib/run/launch.h"
#include "lib/session/session.h"

struct AgogeJob {
    AgogeSession *session;
    AgogeSettings *settings;
    AgogeSettings *first_settings; /* before a project's variants; callers may still borrow them */
    GError *failure;               /* of reading the project; the first stage reports it */
    AgogeCluster cluster;          /* of no ranks, unless one is set */
    AgogeResult *result;
    AgogeEventFunc listener;
    void *user_data;
    size_t n_announced; /* of the result's diagnostics */
    gint64 last_progress;

    AgogeSettings *own_outputs; /* the caller's, and not its project's */
    bool drops_project_outputs;

    bool is_specialized; /* the settings have their project's variants already */
    bool has_sought_winner;
    struct AgogeWinner *winner; /* from an earlier search, while it is in the settings */
    AgogeSettings *untuned;     /* the settings before that */

    /* Each of these is NULL until its stage has run. */
    AgogeSource *source;
    AgogeBinary *binary; /* in place of the source, for a .clbin */
    GPtrArray *devices;
    const AgogeDevice *device; /* the first of those */
    AgogeRunner *runner;
    AgogeBuild *build;
    bool is_plan_for_launch;
    AgogeEngine *engine; /* for steps or several devices, in place of the next two */
    AgogeLaunch *launch;
    GPtrArray *memories; /* by parameter; NULL for those that have none */

    double kernel_ms;    /* of all iterations */
    gint64 running_us;   /* counted against the timeout */
    uint64_t batch_size; /* in launches */
    uint64_t n_printed;  /* bytes, in this batch */
};

/* How to wait for a compiler or a list of devices: cancellable, and bounded if there is a timeout.
 */
AgogeWait agoge_job_get_quiet_wait(const AgogeJob *job);

/* The same for transfers, with printf output going to the result. */
AgogeWait agoge_job_get_wait(AgogeJob *job);

/* The same for launches, which get what is left of the timeout. */
AgogeWait agoge_job_get_launch_wait(AgogeJob *job);

/* If one of the first two waits ran out, says so of `subject`, such as "the build". Returns false.
 */
bool agoge_job_explain_hang(const AgogeJob *job, const char *subject, GError **error);

/* After a batch of launches that was sent at the time `start`. */
void agoge_job_count_batch(AgogeJob *job, uint64_t n_launches, gint64 start);
void agoge_job_explain_failure(const AgogeJob *job, const AgogeKernel *kernel, GError **error);

/* As agoge_session_find_devices(), within the job's time. */
GPtrArray *agoge_job_find_devices(AgogeJob *job, const char *choice, GError **error);

/* Queues an argument's first value on a device. What several parameters share is read-write. */
AgogeMemory *agoge_place_argument(AgogeRunner *runner, AgogeArgument argument, AgogeArray *value,
                                  bool is_shared, bool is_zeros, GError **error);

/* A floating-point scalar or vector, which may change between launches with no new plan. */
bool agoge_param_is_real(const AgogeParam *param);

/* Leaves in `settings` only the outputs that the job's caller has set. */
void agoge_job_keep_own_outputs(const AgogeJob *job, AgogeSettings *settings);

/* Sets the job's devices. */
bool agoge_job_choose_devices(AgogeJob *job, GError **error);

/* Tells the listener of the diagnostics that are new, and returns `outcome`. */
bool agoge_job_announce(AgogeJob *job, bool outcome);

/* Call as often as you like; the listener hears of it about ten times a second. */
void agoge_job_report_progress(AgogeJob *job, const char *unit, uint64_t done, uint64_t total);

/* The -D constants of its program, which a binary brings along. Ends with NULL. */
const char *const *agoge_job_get_defines(const AgogeJob *job);

/* Loads the source, and fails for a .clbin, which has none. `purpose` is a word like "check". */
bool agoge_job_need_source(AgogeJob *job, const char *purpose, GError **error);

/* Undoes the stages before a launch, after the settings have changed. */
void agoge_job_forget_source(AgogeJob *job);

/* Builds and plans for a launch, the two side by side. */
bool agoge_job_prepare(AgogeJob *job, GError **error);

/* Adds what the program means for a launch of the request's kernel: its options, and once it is
 * built, the kernel's limits. */
bool agoge_job_add_limits(const AgogeJob *job, AgogePlanRequest *request, GError **error);

/* The job's settings with their project's variants and constants for these devices, of which there
 * may be none. */
AgogeSettings *agoge_job_specialize(AgogeJob *job, const AgogeDevice *const *devices, size_t count,
                                    GError **error);

/* For a source whose first error is `first`: fails if all that is wrong is that the job's device
 * lacks doubles or 64-bit atomics. */
bool agoge_job_check_abilities(AgogeJob *job, const AgogeDiagnostic *first, GError **error);

/* A plan for the job's kernel and device, from other settings. */
AgogePlan *agoge_job_make_plan(AgogeJob *job, const AgogeSettings *settings, bool will_launch,
                               GError **error);

/* agoge_settle_rivals() with the job's finished build. */
bool agoge_job_settle_rivals(const AgogeJob *job, AgogePlan *plan, AgogeDiagnostics *notes,
                             GError **error);

/* agoge_job_run() up to agoge_saver_finish(), which is left to the caller. */
bool agoge_job_run_unsaved(AgogeJob *job, AgogeSaver *saver, GError **error);

/* Fails unless each result equals its --expect value. */
bool agoge_job_compare(AgogeJob *job, GError **error);
