/* The stages before a launch: analyze, plan and build. */
#include <agoge/unstable/support.h>

#include "api/job/private.h"
#include "model/error.h"

static AgogeExecutor *new_executor(AgogeJob *job, bool will_launch, GError **error)
{
    AgogeExecutorRequest request = {&job->context, job->settings,       job->untuned, job->modules,
                                    job->devices,  agoge_measure_speed, will_launch};
    return agoge_executor_new(&request, error);
}

AgogeExecutor *agoge_job_bind(AgogeJob *job, GError **error)
{
    return new_executor(job, false, error);
}

void agoge_job_list_parameters(AgogeJob *job, void (*take)(const AgogeParam *param))
{
    g_autoptr(AgogeExecutor) executor =
        agoge_job_analyze(job, NULL) ? agoge_job_bind(job, NULL) : NULL;
    const AgogeSchedule *schedule = executor ? agoge_executor_get_schedule(executor) : NULL;
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);

    for (unsigned i = 0; schedule && i < schedule->n_tasks; i++) {
        const AgogeTask *task = &schedule->tasks[i];
        for (size_t j = 0; task->kernel && j < task->kernel->n_params; j++) {
            AgogeParam param = *task->kernel->params[j];
            param.name = task->bindings[j].text;

            const AgogePipelineValue *own =
                agoge_pipeline_get_value(schedule->pipeline, param.name);
            if (own->value || own->size)
                param.value_mark = (own->value ?: own->size)->text;
            if (task->variables[j] && task->variables[j]->is_written) {
                param.access = AGOGE_ACCESS_READ_WRITE;
                param.use |= AGOGE_USE_WRITTEN;
            }
            if (g_hash_table_add(listed, (gpointer)param.name))
                take(&param);
        }
    }
}

static bool plan(AgogeJob *job, bool will_launch, GError **error)
{
    agoge_executor_free(job->executor);
    job->executor = new_executor(job, will_launch, error);
    if (job->executor && !agoge_executor_plan(job->executor, error))
        g_clear_pointer(&job->executor, agoge_executor_free);
    return job->executor != NULL;
}

static bool plan_only(AgogeJob *job, GError **error)
{
    return agoge_job_read_signatures(job, error) && (job->executor || plan(job, false, error));
}

/* If the variant does not build, the text as written gives the messages and the limits. */
static bool finish_builds(AgogeJob *job, bool expects_variant, GError **error)
{
    AgogeBuild *build = NULL;

    if (expects_variant && !agoge_executor_build_ahead(job->executor, &build, error))
        return false;
    if (!build)
        return agoge_job_start_builds(job, error) && agoge_job_finish_builds(job, error);
    agoge_build_unref(job->modules->build);
    job->modules->build = build;
    job->modules->has_variant_build = job->modules->is_built = job->context.result->is_built = true;
    return true;
}

/* One kernel on one device is planned while the driver builds it, and again in the rare case that
 * the kernel allows less than its device. More than that would read too much a second time. */
static bool plan_and_build(AgogeJob *job, GError **error)
{
    bool expects_variant;
    if (!agoge_job_foresee_variant(job, &expects_variant, error) ||
        (!expects_variant && !agoge_job_start_builds(job, error)) ||
        !agoge_job_read_signatures(job, error))
        return false;

    bool is_early = agoge_job_is_lone_kernel(job);
    if ((is_early && !plan(job, true, error)) ||
        (is_early && !expects_variant && !agoge_executor_read_ahead(job->executor, error)) ||
        !finish_builds(job, expects_variant, error))
        return false;

    bool fits = is_early && agoge_executor_fits_build(job->executor);
    job->is_prepared =
        (fits || plan(job, true, error)) &&
        agoge_executor_compare_rivals(job->executor, agoge_job_get_schedule(job), error);
    return job->is_prepared;
}

static bool do_stage(AgogeJob *job, AgogeStage stage, GError **error)
{
    return job->is_prepared || agoge_job_announce(job, agoge_job_load(job, error) &&
                                                           agoge_job_do_tuned(job, stage, error));
}

bool agoge_job_analyze(AgogeJob *job, GError **error)
{
    return do_stage(job, agoge_job_read_signatures, error);
}

bool agoge_job_plan_once(AgogeJob *job, GError **error)
{
    return do_stage(job, plan_only, error);
}

bool agoge_job_build(AgogeJob *job, GError **error)
{
    return agoge_job_announce(job, agoge_job_start_builds(job, error) &&
                                       agoge_job_read_signatures(job, error) &&
                                       agoge_job_finish_builds(job, error));
}

bool agoge_job_build_for_run(AgogeJob *job, GError **error)
{
    bool expects_variant;

    return agoge_job_announce(job, agoge_job_foresee_variant(job, &expects_variant, error)) &&
           (expects_variant ? agoge_job_analyze : agoge_job_build)(job, error);
}

bool agoge_job_explain_speed(AgogeJob *job, GError **error)
{
    bool shows_text = agoge_job_get_options(job)->shows_text;

    if (shows_text &&
        (!agoge_job_need_source(job, "--text", error) || !agoge_job_choose_devices(job, error)))
        return false;
    if (shows_text && !job->executor)
        return agoge_fail(
            error, AGOGE_ERROR_INPUT,
            "--text needs one kernel and its data; leave out --each, or choose with -k");

    /* A kernel that cannot be rewritten still has a plan. */
    g_autoptr(GError) failure = NULL;
    return !job->executor || agoge_executor_explain_speed(job->executor, shows_text, &failure) ||
           (!shows_text && failure->code != AGOGE_ERROR_CANCELLED) || agoge_fail_as(error, failure);
}

bool agoge_job_prepare_to_run(AgogeJob *job, GError **error)
{
    const char *each = agoge_job_get_options(job)->each;

    if (each)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "--each works only with agoge run and agoge args; leave it out, and give "
                          "'%s' one slice or file",
                          each);
    return do_stage(job, plan_and_build, error);
}

bool agoge_job_prepare(AgogeJob *job, GError **error)
{
    return agoge_job_prepare_to_run(job, error) &&
           agoge_executor_check_holds_all(job->executor, error);
}

bool agoge_job_prepare_despite_overruns(AgogeJob *job, GError **refusal, GError **error)
{
    if (agoge_job_prepare(job, refusal))
        return true;
    if ((*refusal)->code == AGOGE_ERROR_OVERRUN) {
        agoge_settings_let_overruns_through(job->settings, true);
        if (agoge_job_prepare(job, NULL))
            return true;
    }
    return agoge_fail_as(error, *refusal);
}
