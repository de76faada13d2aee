/* A whole run, as the settings describe it. */
#include "api/job/private.h"
#include "api/job/saver.h"
#include "model/settings.h"

static bool iterate(AgogeJob *job, AgogeSaver *saver, GError **error)
{
    uint64_t count = agoge_job_get_options(job)->iterations;

    if (!agoge_saver_wants_frames(saver))
        return agoge_job_advance(job, count, error) && agoge_job_fetch(job, error);
    for (uint64_t frame = 0; frame < count; frame++) {
        if (!agoge_job_advance(job, 1, error) || !agoge_job_fetch(job, error) ||
            !agoge_saver_save_frame(saver, frame, error))
            return false;
        agoge_job_report_progress(job, "frame", frame + 1, count);
    }
    return true;
}

/* Only rank 0 checks the files and the results, so the others have to hear of it. */
bool agoge_job_run_unsaved(AgogeJob *job, AgogeSaver *saver, GError **error)
{
    return agoge_job_prepare(job, error) &&
           agoge_run_agree(&job->context, agoge_saver_check(saver, error), error) &&
           iterate(job, saver, error) &&
           agoge_run_agree(&job->context, agoge_job_compare(job, error), error);
}

bool agoge_job_run_once(AgogeJob *job, GError **error)
{
    g_autoptr(AgogeSaver) saver = agoge_saver_new(job);
    return agoge_job_announce(job, agoge_job_run_unsaved(job, saver, error) &&
                                       agoge_saver_finish(saver, error));
}
