/* What the commands that build on a job need of it, besides <agoge/job.h>. */
#pragma once

#include <agoge/agoge.h>

#include "exec/executor.h"

typedef struct AgogeSaver AgogeSaver;

/* For settings that have their project's variants and constants already. */
AgogeJob *agoge_job_new_specialized(AgogeSession *session, const AgogeSettings *settings);

/* With other values, but the sources and the devices of `model`, which is analyzed and has to
 * outlive it. An edit of the files meanwhile changes nothing. */
AgogeJob *agoge_job_new_like(const AgogeJob *model, const AgogeSettings *settings);

/* Makes a job that has run start again, with a new result that begins with these notes. `settings`
 * may differ from its own only in their values, whose arrays it uses in place. False if that takes
 * a new job, as when a size or an index changes; this one is then of no more use. */
bool agoge_job_restart(AgogeJob *job, const AgogeSettings *settings,
                       const AgogeDiagnostics *first_notes);

static inline const AgogeOptions *agoge_job_get_options(const AgogeJob *job)
{
    return agoge_settings_get_options(agoge_job_get_settings(job));
}

AgogeSession *agoge_job_get_session(const AgogeJob *job);
AgogeRunContext *agoge_job_get_context(AgogeJob *job);

/* Each of these is NULL until its stage has run. */
const AgogeDevice *agoge_job_get_device(const AgogeJob *job); /* the first */
AgogeExecutor *agoge_job_get_executor(const AgogeJob *job);
AgogeSchedule *agoge_job_get_schedule(const AgogeJob *job);

/* As the pipeline counts them, the settings' own first. NULL past the last, and for a .clbin. */
const AgogeSource *agoge_job_get_source(const AgogeJob *job, unsigned index);

/* Sets the job's devices. */
bool agoge_job_choose_devices(AgogeJob *job, GError **error);
unsigned agoge_job_count_devices(const AgogeJob *job);

/* Leaves the job one device, and undoes any stages that were for several. */
void agoge_job_keep_to_device(AgogeJob *job, const AgogeDevice *device);

/* Spares a lone kernel the build of its text as written, if it runs as a variant. */
void agoge_job_expect_variants(AgogeJob *job);

/* Replaces a value of a job that has no plan yet. */
void agoge_job_give_array(AgogeJob *job, const char *name, AgogeArray *array);

/* `observer` is borrowed until it is removed. */
void agoge_job_add_observer(AgogeJob *job, const AgogeObserver *observer);
void agoge_job_remove_observer(AgogeJob *job, const AgogeObserver *observer);

/* Tells the listener of the diagnostics that are new, and returns `outcome`. */
bool agoge_job_announce(AgogeJob *job, bool outcome);
void agoge_job_report_progress(AgogeJob *job, const char *unit, uint64_t done, uint64_t total);

/* Fails if the project's file could not be read. */
bool agoge_job_check_opened(const AgogeJob *job, GError **error);

/* As agoge_session_find_devices(), within the job's time. */
GPtrArray *agoge_job_find_devices(AgogeJob *job, const char *choice, GError **error);

/* The job's settings with their project's variants and constants for these devices, of which there
 * may be none. */
AgogeSettings *agoge_job_specialize(AgogeJob *job, const AgogeDevice *const *devices, size_t count,
                                    GError **error);

/* Loads the sources, and fails for a .clbin, which has none. `purpose` is a word like "check". */
bool agoge_job_need_source(AgogeJob *job, const char *purpose, GError **error);

/* For an analyzed job: an executor that only binds the names, and plans and launches nothing. */
AgogeExecutor *agoge_job_bind(AgogeJob *job, GError **error);

/* Builds and plans for a launch. */
bool agoge_job_prepare_to_run(AgogeJob *job, GError **error);

/* The same for tools, which need the data on the device all at once. */
bool agoge_job_prepare(AgogeJob *job, GError **error);

/* The same, to watch an overrun happen that the plan is certain of. `refusal` then gets that error.
 */
bool agoge_job_prepare_despite_overruns(AgogeJob *job, GError **refusal, GError **error);

/* agoge_job_plan() and agoge_job_run() for a job with no --each. */
bool agoge_job_plan_once(AgogeJob *job, GError **error);
bool agoge_job_run_once(AgogeJob *job, GError **error);

/* That run up to agoge_saver_finish(), which is left to the caller. */
bool agoge_job_run_unsaved(AgogeJob *job, AgogeSaver *saver, GError **error);

/* Fails unless each result equals its --expect value. */
bool agoge_job_compare(AgogeJob *job, GError **error);

/* A saver writes the files that -o asks for. A run that fails replaces none of them. */

/* The job is borrowed. */
AgogeSaver *agoge_saver_new(AgogeJob *job);
void agoge_saver_free(AgogeSaver *saver);

/* Before a launch: fails if a planned value could not be saved where it should be, or would
 * replace the program, or an input that holds more. */
bool agoge_saver_check(AgogeSaver *saver, GError **error);

/* Whether it saves a movie or a stack, or a path has a number in it, as in f_%04d.png. */
bool agoge_saver_wants_frames(const AgogeSaver *saver);

/* A frame that is new appears at once; one that replaces a file waits for agoge_saver_finish(). */
bool agoge_saver_save_frame(AgogeSaver *saver, uint64_t number, uint64_t count, GError **error);

bool agoge_saver_finish(AgogeSaver *saver, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeSaver, agoge_saver_free)
