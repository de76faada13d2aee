/* A job takes settings from source to result: analyze, plan, build, start, advance, fetch.
 * Each stage first does those that it needs, once. After a failure, only the result is of use.
 * A job belongs to its session's thread. */
#pragma once

#include <agoge/result.h>
#include <agoge/session.h>
#include <agoge/settings.h>

G_BEGIN_DECLS

typedef struct AgogeJob AgogeJob;
typedef struct AgogeTiming AgogeTiming;

/* Copies the settings, and takes a reference to the session. */
AGOGE_API AgogeJob *agoge_job_new(AgogeSession *session, const AgogeSettings *settings);
AGOGE_API void agoge_job_free(AgogeJob *job);

/* Never NULL. */
AGOGE_API const AgogeSettings *agoge_job_get_settings(const AgogeJob *job);
AGOGE_API AgogeResult *agoge_job_get_result(const AgogeJob *job);

/* Every stage: all the iterations, then the comparisons and the files that the settings ask for. */
AGOGE_API bool agoge_job_run(AgogeJob *job, GError **error);

/* Leaves the files that the job's project names as they are; outputs that the caller has set are
 * still saved. A check, a benchmark and a search do this themselves. */
AGOGE_API void agoge_job_drop_project_outputs(AgogeJob *job);

/* A run under every check, on a job that has not started. Each finding is an error among the
 * result's diagnostics, and any of them fails with AGOGE_ERROR_CHECK; files are saved only if there
 * is none. If there is none but something could not be covered, it is AGOGE_ERROR_MISSING. */
AGOGE_API bool agoge_job_check(AgogeJob *job, GError **error);

/* A run on a job that has not started, and then what the options "at", "item" and "probe" ask for.
 * The result has the trace even if the run fails with an overrun, a timeout or a mismatch. */
AGOGE_API bool agoge_job_debug(AgogeJob *job, GError **error);

/* Times a job that has not started, and finds out line by line what the time goes to. */
AGOGE_API bool agoge_job_profile(AgogeJob *job, GError **error);

/* These three launch nothing. */
AGOGE_API bool agoge_job_analyze(AgogeJob *job, GError **error);
AGOGE_API bool agoge_job_plan(AgogeJob *job, GError **error);
AGOGE_API bool agoge_job_build(AgogeJob *job, GError **error);

/* Puts the values on the device. */
AGOGE_API bool agoge_job_start(AgogeJob *job, GError **error);

/* Runs `count` more iterations: launches of a kernel, or passes over a project's steps. The values
 * stay on the device. If this fails, or another call of the session ends the worker, they are lost,
 * and it and the functions below fail with AGOGE_ERROR_CRASHED from then on. */
AGOGE_API bool agoge_job_advance(AgogeJob *job, uint64_t count, GError **error);

/* Brings the changed values into the result. */
AGOGE_API bool agoge_job_fetch(AgogeJob *job, GError **error);

/* Gives a scalar of a started job a new value for the next iterations. Fails, and leaves the job as
 * it was, if the value is wrong or would change the grid or a buffer's size. */
AGOGE_API bool agoge_job_set_scalar(AgogeJob *job, const char *name, const char *text,
                                    GError **error);

/* A copy of a started job's present value of this name, which is the caller's: a buffer or an
 * image, of which only this one leaves the device; a scalar; or a project's formula or a loop's
 * rounds. */
AGOGE_API AgogeArray *agoge_job_read(AgogeJob *job, const char *name, GError **error);

/* As agoge_job_set_scalar(), for a buffer or an image too. The job takes a copy of `array`,
 * converted to the value's type, and no longer works on an array that the settings gave it. */
AGOGE_API bool agoge_job_write(AgogeJob *job, const char *name, AgogeArray *array, GError **error);

typedef enum {
    AGOGE_EVENT_DIAGNOSTIC, /* the result has a new diagnostic */
    AGOGE_EVENT_PRINTF,     /* the kernel printed */
    AGOGE_EVENT_PROGRESS,   /* about ten times a second, in a long run */
    AGOGE_EVENT_TIMING,     /* the result has a new timing */
} AgogeEventKind;

/* A record, valid during the callback. */
typedef struct {
    AgogeEventKind kind;
    const AgogeDiagnostic *diagnostic;
    const char *text; /* what was printed, or the unit of progress, such as "iteration" */
    size_t length;
    uint64_t done;
    uint64_t total;
    const AgogeTiming *timing;
} AgogeEvent;

/* Called in the job's thread, during the job's own calls. It must not call the job. */
typedef void (*AgogeEventFunc)(const AgogeEvent *event, void *user_data);

/* May be NULL. `user_data` must last as long as the job, or until the listener is replaced. */
AGOGE_API void agoge_job_set_listener(AgogeJob *job, AgogeEventFunc listener, void *user_data);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeJob, agoge_job_free)

G_END_DECLS
