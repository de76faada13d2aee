/* The stages before a launch: analyze, plan and build. */
#include "lib/batch/batch.h"
#include "lib/job/job.h"
#include "lib/plan/plan.h"
#include "lib/project/project.h"
#include "lib/run/rivals.h"
#include "lib/source/build-log.h"
#include "lib/source/build-options.h"
#include "lib/tune/winner.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/settings.h"
#include "model/signature.h"
#include "model/text.h"

static void add_files(AgogeJob *job, const char *const *paths)
{
    for (; *paths; paths++)
        agoge_result_add_file(job->result, *paths);
}

/* A source can be read and planned on a machine with no device, unless one was asked for. */
static bool choose_device_if_any(AgogeJob *job, GError **error)
{
    g_autoptr(GError) failure = NULL;

    if (agoge_job_choose_devices(job, &failure))
        return true;
    bool is_absent =
        failure->code == AGOGE_ERROR_MISSING || (job->binary && failure->code == AGOGE_ERROR_INPUT);
    if (!is_absent || agoge_settings_get_options(job->settings)->device) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    agoge_diagnostics_add(job->result->diagnostics, AGOGE_SEVERITY_WARNING, NULL, "%s",
                          failure->message);
    return true;
}

static const char *get_variant(const AgogeJob *job)
{
    return agoge_device_type_get_name(job->device ? job->device->type : AGOGE_DEVICE_OTHER);
}

/* A project's variants may change the source and its constants, so they come first. */
static bool apply_project(AgogeJob *job, GError **error)
{
    const char *path = agoge_settings_get_project_path(job->settings);

    if (!path || job->first_settings)
        return true;
    agoge_result_add_file(job->result, path);
    if (job->is_specialized || agoge_settings_name_binary(job->settings))
        return true;
    if (!choose_device_if_any(job, error))
        return false;

    AgogeSettings *special =
        job->devices ? agoge_job_specialize(job, (const AgogeDevice *const *)job->devices->pdata,
                                            job->devices->len, error)
                     : agoge_job_specialize(job, NULL, 0, error);
    if (!special)
        return false;
    job->first_settings = job->settings;
    job->settings = special;
    return true;
}

static bool load_source(AgogeJob *job, GError **error)
{
    if (job->source || job->binary)
        return true;
    if (!apply_project(job, error))
        return false;

    const char *path = agoge_settings_get_source_path(job->settings);
    if (!path)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "no source file is given");
    agoge_result_add_file(job->result, path);
    if (job->failure) {
        g_propagate_error(error, g_error_copy(job->failure));
        return false;
    }
    if (agoge_settings_name_binary(job->settings)) {
        job->binary = agoge_binary_load(job->settings, error);
        return job->binary != NULL;
    }
    job->source = agoge_source_load(job->settings, error);
    if (job->source)
        add_files(job, agoge_source_get_files(job->source));
    return job->source != NULL;
}

bool agoge_job_need_source(AgogeJob *job, const char *purpose, GError **error)
{
    if (agoge_settings_name_binary(job->settings))
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "%s needs the kernel's source, and '%s' holds none; name the .cl file",
                          purpose, agoge_settings_get_source_path(job->settings));
    return load_source(job, error);
}

const char *const *agoge_job_get_defines(const AgogeJob *job)
{
    return job->binary ? (const char *const *)job->binary->defines
                       : agoge_settings_get_options(job->settings)->defines;
}

static bool fail_to_compile(AgogeJob *job, GError **error)
{
    if (job->binary)
        return agoge_fail(error, AGOGE_ERROR_BUILD,
                          "the driver refuses '%s'; build it again from its source",
                          job->binary->path);
    return agoge_fail(error, AGOGE_ERROR_BUILD, "%s does not compile",
                      agoge_source_get_path(job->source));
}

static bool has_place_of(const AgogeDiagnostics *list, const AgogeDiagnostic *wanted)
{
    for (size_t i = 0; i < agoge_diagnostics_get_count(list); i++) {
        const AgogeDiagnostic *known = agoge_diagnostics_get(list, i);
        if (known->severity == wanted->severity && known->place.line == wanted->place.line &&
            wanted->place.file && g_strcmp0(known->place.file, wanted->place.file) == 0)
            return true;
    }
    return false;
}

/* The analyzer and the driver word the same warning differently, so the line tells a repeat. */
static void add_build_log(AgogeJob *job)
{
    g_autoptr(AgogeDiagnostics) found = agoge_diagnostics_new();
    g_autoptr(AgogeDiagnostics) fresh = agoge_diagnostics_new();

    g_free(job->result->build_log);
    job->result->build_log = g_strdup(agoge_build_get_log(job->build));
    if (job->source)
        agoge_build_log_parse(job->result->build_log, job->source, found);
    for (size_t i = 0; i < agoge_diagnostics_get_count(found); i++) {
        const AgogeDiagnostic *diagnostic = agoge_diagnostics_get(found, i);
        if (!has_place_of(job->result->diagnostics, diagnostic))
            agoge_diagnostics_add_copy(fresh, diagnostic);
    }
    agoge_diagnostics_add_all(job->result->diagnostics, fresh);
}

static bool start_build(AgogeJob *job, GError **error)
{
    AgogeWait wait = agoge_job_get_quiet_wait(job);

    if (job->build)
        return true;
    if (!load_source(job, error) || !agoge_job_choose_devices(job, error))
        return false;
    job->build = job->binary ? agoge_build_start_from_binary(job->runner, job->binary->code,
                                                             job->binary->options, &wait, error)
                             : agoge_build_start(job->runner, job->source, &wait, error);
    return job->build || agoge_job_explain_hang(job, "opening the device", error);
}

static bool finish_build(AgogeJob *job, GError **error)
{
    AgogeResult *result = job->result;
    AgogeWait wait = agoge_job_get_quiet_wait(job);
    g_autoptr(GError) failure = NULL;

    if (result->is_built)
        return true;
    result->is_built = agoge_build_finish(job->build, &wait, &failure);
    result->times.build_ms = agoge_build_get_ms(job->build);
    add_build_log(job);
    if (result->is_built)
        return true;

    g_autofree char *log = g_strstrip(g_strdup(result->build_log));
    bool is_explained = agoge_diagnostics_get_first_error(result->diagnostics) != NULL;
    if (!is_explained && *log)
        agoge_diagnostics_add(result->diagnostics, AGOGE_SEVERITY_ERROR, NULL, "%s", log);
    if (failure->code == AGOGE_ERROR_BUILD) {
        fail_to_compile(job, error);
        agoge_error_set_cl_status(error, agoge_error_get_cl_status(failure));
    } else {
        g_propagate_error(error, g_steal_pointer(&failure));
    }
    return agoge_job_explain_hang(job, "the build", error);
}

static bool analyze(AgogeJob *job, GError **error)
{
    if (job->result->signature)
        return true;
    if (!load_source(job, error) || !choose_device_if_any(job, error))
        return false;
    if (job->binary) {
        job->result->signature = agoge_signature_ref(job->binary->signature);
        return true;
    }

    AgogeWait wait = agoge_job_get_quiet_wait(job);
    g_autoptr(AgogeSignature) signature = agoge_analyzer_read(
        agoge_session_get_analyzer(job->session), job->source, job->device, &wait, error);
    if (!signature)
        return agoge_job_explain_hang(job, "reading the source", error);

    const AgogeDiagnostics *found = agoge_signature_get_diagnostics(signature);
    const AgogeDiagnostic *first_error = agoge_diagnostics_get_first_error(found);
    bool is_broken = first_error != NULL;
    if (is_broken && !agoge_job_check_abilities(job, first_error, error))
        return false;
    /* Where a driver is at work on the same source, its word on the errors counts. */
    if (is_broken && job->build && !finish_build(job, error))
        return false;
    agoge_diagnostics_add_all(job->result->diagnostics, found);
    if (is_broken)
        return fail_to_compile(job, error);
    job->result->signature = g_steal_pointer(&signature);
    return true;
}

bool agoge_job_add_limits(const AgogeJob *job, AgogePlanRequest *request, GError **error)
{
    g_autofree char *options =
        job->binary ? g_strdup(job->binary->options) : agoge_source_get_driver_options(job->source);
    AgogeKernelLimits limits = {0};

    if (job->result->is_built &&
        !agoge_build_get_limits(job->build, request->kernel->name, &limits, error))
        return false;
    request->max_group_size = limits.max_group_size;
    request->own_local_memory = limits.local_memory;
    request->is_non_uniform_build = agoge_driver_options_allow_non_uniform_groups(options);
    return true;
}

AgogePlan *agoge_job_make_plan(AgogeJob *job, const AgogeSettings *settings, bool will_launch,
                               GError **error)
{
    AgogeResult *result = job->result;
    AgogePlanRequest request = {.signature = result->signature,
                                .settings = settings,
                                .defines = agoge_job_get_defines(job),
                                .untuned = job->untuned,
                                .device = job->device,
                                .will_launch = will_launch,
                                .pictures = agoge_session_get_pictures(job->session)};

    request.kernel = agoge_signature_find_kernel(
        result->signature, agoge_settings_get_options(settings)->kernel, error);
    if (!request.kernel || !agoge_job_add_limits(job, &request, error))
        return NULL;

    AgogePlan *plan = agoge_plan_new(&request, result->diagnostics, error);
    if (!plan)
        agoge_project_blame_value(settings, get_variant(job), agoge_error_get_argument(error),
                                  error);
    return plan;
}

static bool make_plan(AgogeJob *job, bool will_launch, GError **error)
{
    g_clear_pointer(&job->result->plan, agoge_plan_unref);
    job->result->plan = agoge_job_make_plan(job, job->settings, will_launch, error);
    job->is_plan_for_launch = job->result->plan && will_launch;
    if (job->result->plan)
        add_files(job, agoge_plan_get_files(job->result->plan));
    return job->result->plan != NULL;
}

/* The plan was made during the build, when only the device's own limits were known. */
static bool fit_plan_to_kernel(AgogeJob *job, GError **error)
{
    const AgogePlan *plan = job->result->plan;
    AgogeKernelLimits limits;

    if (!agoge_build_get_limits(job->build, agoge_plan_get_kernel(plan)->name, &limits, error))
        return false;
    return agoge_plan_fits(plan, &limits, job->device) || make_plan(job, true, error);
}

static bool needs_engine(const AgogeJob *job)
{
    return job->engine || job->cluster.n_ranks > 1 || (job->devices && job->devices->len > 1) ||
           agoge_settings_has_steps(job->settings);
}

static bool plan_steps(AgogeJob *job, bool will_launch, GError **error)
{
    if (job->engine && (job->is_plan_for_launch || !will_launch))
        return true;
    g_clear_pointer(&job->engine, agoge_engine_free);
    g_clear_pointer(&job->result->plan, agoge_plan_unref);
    g_array_set_size(job->result->steps, 0);

    job->engine = agoge_engine_new(job, error);
    if (job->engine && !agoge_engine_plan(job->engine, will_launch, error))
        g_clear_pointer(&job->engine, agoge_engine_free);
    job->is_plan_for_launch = job->engine && will_launch;
    return job->engine != NULL;
}

static bool plan_only(AgogeJob *job, GError **error)
{
    if (!analyze(job, error))
        return false;
    if (agoge_job_is_batch(job))
        return agoge_batch_plan(job, error);
    if (needs_engine(job))
        return plan_steps(job, false, error);
    return job->result->plan || make_plan(job, false, error);
}

bool agoge_job_settle_rivals(const AgogeJob *job, AgogePlan *plan, AgogeDiagnostics *notes,
                             GError **error)
{
    AgogeWait wait = agoge_job_get_quiet_wait(job);
    return agoge_settle_rivals(job->build, plan, &wait, notes, error);
}

static bool plan_and_build(AgogeJob *job, GError **error)
{
    if (!start_build(job, error) || !analyze(job, error))
        return false;
    if (needs_engine(job))
        return finish_build(job, error) && plan_steps(job, true, error);
    return (job->is_plan_for_launch || make_plan(job, true, error)) && finish_build(job, error) &&
           fit_plan_to_kernel(job, error) &&
           agoge_job_settle_rivals(job, job->result->plan, job->result->diagnostics, error);
}

void agoge_job_forget_source(AgogeJob *job)
{
    AgogeResult *result = job->result;

    g_clear_pointer(&job->engine, agoge_engine_free);
    g_clear_pointer(&job->build, agoge_build_unref);
    g_clear_pointer(&job->source, agoge_source_free);
    g_clear_pointer(&result->plan, agoge_plan_unref);
    g_clear_pointer(&result->signature, agoge_signature_unref);
    g_array_set_size(result->steps, 0);
    result->is_built = false;
    job->is_plan_for_launch = false;
}

static bool do_stage(AgogeJob *job, AgogeStage stage, GError **error)
{
    return agoge_job_announce(job,
                              load_source(job, error) && agoge_job_do_tuned(job, stage, error));
}

bool agoge_job_analyze(AgogeJob *job, GError **error)
{
    return do_stage(job, analyze, error);
}

static void list_outputs(AgogeJob *job)
{
    const char *const *names = agoge_settings_get_options(job->settings)->outputs;
    if (!*names)
        return;

    JsonObject *outputs = json_object_new();
    for (; *names; names++) {
        g_autofree char *path =
            agoge_to_utf8(agoge_settings_get_options_of(job->settings, *names)->output, -1);
        json_object_set_string_member(outputs, *names, path);
    }
    json_object_set_object_member(job->result->details, "outputs", outputs);
}

bool agoge_job_plan(AgogeJob *job, GError **error)
{
    bool is_planned = do_stage(job, plan_only, error);

    list_outputs(job);
    return is_planned;
}

bool agoge_job_build(AgogeJob *job, GError **error)
{
    return agoge_job_announce(job, start_build(job, error) && analyze(job, error) &&
                                       finish_build(job, error));
}

bool agoge_job_prepare(AgogeJob *job, GError **error)
{
    if (!agoge_job_refuse_batch(job, error))
        return false;
    return do_stage(job, plan_and_build, error);
}
