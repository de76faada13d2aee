/* The inside of a job, for the files of this folder and for calls. */
#pragma once

#include "api/job/job.h"
#include "exec/variant.h"

struct AgogeJob {
    AgogeRunContext context; /* with the session, the result and the listener */
    AgogeSettings *settings;
    AgogeSettings *first_settings; /* before a project's variants; callers may still borrow them */
    GError *failure;               /* of reading the project; the first stage reports it */
    const AgogeJob *model;         /* that it was made like, and whose binary it borrows; or NULL */
    size_t n_announced;            /* of the result's diagnostics, to the listener */

    AgogeSettings *own_outputs; /* the caller's, and not its project's */
    bool drops_project_outputs;
    bool is_specialized; /* the settings have their project's variants already */
    bool expects_variants;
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

/* One kernel on one device. The devices must have been chosen. */
bool agoge_job_is_lone_kernel(const AgogeJob *job);

/* Whether its one kernel is likely to run as a variant, so that the text as written need not be
 * built. */
bool agoge_job_foresee_variant(AgogeJob *job, bool *is_likely, GError **error);

/* Undo the stages before a launch. The second also takes them out of the result, for when the
 * settings have changed. */
void agoge_job_forget_source(AgogeJob *job);
void agoge_job_start_anew(AgogeJob *job);

/* For a source whose first error is `first`: fails if all that is wrong is that the job's device
 * lacks doubles or 64-bit atomics. */
bool agoge_job_check_abilities(AgogeJob *job, const AgogeSource *source,
                               const AgogeDiagnostic *first, GError **error);

/* For a started job's buffer or image. `value` is in the device's layout, and is used in place. */
bool agoge_job_replace_contents(AgogeJob *job, const char *name, AgogeArray *value, GError **error);

/* An AgogeSpeedFunc. A device is measured once, and then found in the cache. */
bool agoge_measure_speed(AgogeSession *session, const AgogeDevice *device, double *speed,
                         GError **error);

/* A saved winner is used whole or not at all, since only the whole was checked. */

typedef bool (*AgogeStage)(AgogeJob *job, GError **error);

/* Does a stage of a job that has loaded its source: with the winner if there is one and the user
 * has set nothing that it would, and again without it if it turns out not to fit. */
bool agoge_job_do_tuned(AgogeJob *job, AgogeStage stage, GError **error);

/* Fails if the job has a winner that is not shown to visit the same elements as the default does,
 * for a planned `schedule` of the job's present settings. */
bool agoge_job_check_winner(const AgogeJob *job, const AgogeSchedule *schedule, GError **error);

/* Whether that check has to be made again after any change of a started job's values. */
bool agoge_job_winner_rests_on_values(const AgogeJob *job);
