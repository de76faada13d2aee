/* A job's life, and what it tells its listener. */
#include "api/job/private.h"
#include "api/job/winner.h"
#include "project/project.h"
#include "report/trends.h"

AgogeJob *agoge_job_new(AgogeSession *session, const AgogeSettings *settings)
{
    AgogeJob *job = g_new0(AgogeJob, 1);

    if (agoge_is_project_path(agoge_settings_get_source_path(settings)))
        job->settings = agoge_project_open(settings, &job->failure);
    if (!job->settings)
        job->settings = agoge_settings_copy(settings);
    job->own_outputs = agoge_project_pick_own_outputs(settings);
    job->context = (AgogeRunContext){agoge_session_ref(session), agoge_result_new(),
                                     .timeout = agoge_job_get_options(job)->timeout};
    return job;
}

AgogeJob *agoge_job_new_specialized(AgogeSession *session, const AgogeSettings *settings)
{
    AgogeJob *job = agoge_job_new(session, settings);
    job->is_specialized = true;
    return job;
}

AgogeJob *agoge_job_new_like(const AgogeJob *model, const AgogeSettings *settings)
{
    AgogeJob *job = agoge_job_new_specialized(model->context.session, settings);

    job->model = model;
    job->n_modules = model->n_modules;
    job->modules = g_new(AgogeModule, job->n_modules);
    for (unsigned i = 0; i < job->n_modules; i++) {
        const AgogeModule *module = &model->modules[i];
        job->modules[i] =
            (AgogeModule){module->source ? agoge_source_wrap(module->source, NULL, NULL) : NULL,
                          module->binary, agoge_signature_ref(module->signature)};
        agoge_module_allow_variants(&job->modules[i], job->context.session, settings);
    }
    job->context.result->signature = agoge_signature_ref(job->modules->signature);
    job->devices = model->devices ? g_ptr_array_ref(model->devices) : NULL;
    job->device = model->device;
    job->runner = model->runner;
    return job;
}

void agoge_job_free(AgogeJob *job)
{
    if (!job)
        return;
    agoge_job_forget_source(job);
    if (job->runner)
        agoge_runner_tidy(job->runner);
    g_clear_pointer(&job->devices, g_ptr_array_unref);
    g_clear_error(&job->failure);
    agoge_winner_free(job->winner);
    agoge_settings_free(job->untuned);
    agoge_settings_free(job->settings);
    agoge_settings_free(job->first_settings);
    agoge_settings_free(job->own_outputs);
    g_slist_free(job->context.observers);
    agoge_result_unref(job->context.result);
    agoge_session_unref(job->context.session);
    g_free(job);
}

void agoge_job_keep_own_outputs(const AgogeJob *job, AgogeSettings *settings)
{
    agoge_settings_clear_outputs(settings);
    for (const char *const *option = agoge_get_saving_options(); *option; option++) {
        for (const char *const *name = agoge_settings_get_list(job->own_outputs, *option); *name;
             name++)
            agoge_settings_set_named(settings, *option, *name,
                                     agoge_settings_get_named(job->own_outputs, *option, *name),
                                     NULL);
    }
}

void agoge_job_drop_project_outputs(AgogeJob *job)
{
    job->drops_project_outputs = true;
    agoge_job_keep_own_outputs(job, job->settings);
}

void agoge_job_keep_trends(AgogeJob *job)
{
    if (!job->context.result->trends && job->context.cluster.n_ranks == 0)
        job->context.result->trends = agoge_trends_new();
}

const AgogeSettings *agoge_job_get_settings(const AgogeJob *job)
{
    return job->settings;
}

AgogeResult *agoge_job_get_result(const AgogeJob *job)
{
    return job->context.result;
}

AgogeSession *agoge_job_get_session(const AgogeJob *job)
{
    return job->context.session;
}

AgogeRunContext *agoge_job_get_context(AgogeJob *job)
{
    return &job->context;
}

const AgogeDevice *agoge_job_get_device(const AgogeJob *job)
{
    return job->device;
}

AgogeExecutor *agoge_job_get_executor(const AgogeJob *job)
{
    return job->executor;
}

AgogeSchedule *agoge_job_get_schedule(const AgogeJob *job)
{
    return job->executor ? agoge_executor_get_schedule(job->executor) : NULL;
}

const AgogeSource *agoge_job_get_source(const AgogeJob *job, unsigned index)
{
    return index < job->n_modules ? job->modules[index].source : NULL;
}

void agoge_job_expect_variants(AgogeJob *job)
{
    job->expects_variants = true;
}

void agoge_job_give_array(AgogeJob *job, const char *name, AgogeArray *array)
{
    g_assert(!job->executor);
    agoge_settings_set_array(job->settings, name, array);
}

void agoge_job_add_observer(AgogeJob *job, const AgogeObserver *observer)
{
    job->context.observers = g_slist_append(job->context.observers, (gpointer)observer);
}

void agoge_job_remove_observer(AgogeJob *job, const AgogeObserver *observer)
{
    job->context.observers = g_slist_remove(job->context.observers, observer);
}

void agoge_job_set_listener(AgogeJob *job, AgogeEventFunc listener, void *user_data)
{
    job->context.listener = listener;
    job->context.user_data = user_data;
}

void agoge_job_set_cluster(AgogeJob *job, const AgogeCluster *cluster)
{
    job->context.cluster = *cluster;
}

bool agoge_job_announce(AgogeJob *job, bool outcome)
{
    const AgogeDiagnostics *diagnostics = job->context.result->diagnostics;

    while (job->n_announced < agoge_diagnostics_get_count(diagnostics))
        agoge_run_emit(&job->context, (AgogeEvent){.kind = AGOGE_EVENT_DIAGNOSTIC,
                                                   .diagnostic = agoge_diagnostics_get(
                                                       diagnostics, job->n_announced++)});
    return outcome;
}

void agoge_job_report_progress(AgogeJob *job, const char *unit, uint64_t done, uint64_t total)
{
    agoge_run_report_progress(&job->context, unit, done, total);
}
