/* The inside of a job, for the files of this folder and for calls. */
#pragma once

#include "api/job/job.h"

struct AgogeJob {
    AgogeRunContext context; /* with the session and the result */
    AgogeSettings *settings;
    AgogeSettings *first_settings; /* before a project's variants; callers may still borrow them */
    GError *failure;               /* of reading the project; the first stage reports it */
    const AgogeJob *model;         /* that it was made like, and whose binary it borrows; or NULL */

    AgogeEventFunc listener;
    void *user_data;
    AgogeObserver forwarder; /* from the run to the listener */
    size_t n_announced;      /* of the result's diagnostics */
    gint64 last_progress;

    AgogeSettings *own_outputs; /* the caller's, and not its project's */
    bool drops_project_outputs;
    bool is_specialized; /* the settings have their project's variants already */
    bool has_sought_winner;
    struct AgogeWinner *winner; /* from an earlier search, while it is in the settings */
    AgogeSettings *untuned;     /* the settings before that */

    /* Each of these is NULL until its stage has run. */
    AgogeModule *modules; /* as the pipeline's sources */
    unsigned n_modules;
    GPtrArray *devices;
    const AgogeDevice *device; /* the first of those */
    AgogeRunner *runner;
    AgogeExecutor *executor; /* with its plans */
    bool is_prepared;        /* they are for a launch, and all is built */
    bool has_failed;         /* on the device, so its values are of no use */
};

/* Leaves in `settings` only the outputs that the job's caller has set. */
void agoge_job_keep_own_outputs(const AgogeJob *job, AgogeSettings *settings);

/* agoge_job_choose_devices(), but with only a warning on a machine that has none, unless one was
 * asked for. */
bool agoge_job_choose_devices_if_any(AgogeJob *job, GError **error);

/* The stages of every module. Each does nothing the second time. */
bool agoge_job_load(AgogeJob *job, GError **error);
bool agoge_job_read_signatures(AgogeJob *job, GError **error);
bool agoge_job_start_builds(AgogeJob *job, GError **error);
bool agoge_job_finish_builds(AgogeJob *job, GError **error);

/* Undoes the stages before a launch, after the settings have changed. */
void agoge_job_forget_source(AgogeJob *job);

/* For a source whose first error is `first`: fails if all that is wrong is that the job's device
 * lacks doubles or 64-bit atomics. */
bool agoge_job_check_abilities(AgogeJob *job, const AgogeSource *source,
                               const AgogeDiagnostic *first, GError **error);

/* An AgogeSpeedFunc. A device is measured once, and then found in the cache. */
bool agoge_measure_speed(AgogeSession *session, const AgogeDevice *device, double *speed,
                         GError **error);
