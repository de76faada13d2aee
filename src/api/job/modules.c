/* A job's sources, from their files to signatures and builds. */
#include "api/job/private.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "project/project.h"
#include "source/conditions.h"
#include "speed/launch.h"

/* A project's variants may change the source and its constants, so they come first. */
static bool apply_project(AgogeJob *job, GError **error)
{
    const char *path = agoge_settings_get_pipeline(job->settings)->path;
    if (!path || job->first_settings)
        return true;
    agoge_result_add_file(job->context.result, path);
    if (job->is_specialized || agoge_settings_name_binary(job->settings))
        return true;
    if (!agoge_job_choose_devices_if_any(job, error))
        return false;

    AgogeSettings *special = agoge_job_specialize(
        job, job->devices ? (const AgogeDevice *const *)job->devices->pdata : NULL,
        agoge_job_count_devices(job), error);
    if (!special)
        return false;
    job->first_settings = job->settings;
    job->settings = special;
    job->context.timeout = agoge_settings_get_options(special)->timeout;
    return true;
}

bool agoge_job_check_opened(const AgogeJob *job, GError **error)
{
    return !job->failure || agoge_fail_as(error, job->failure);
}

static bool load_source(AgogeJob *job, const AgogeSettings *settings, GError **error)
{
    AgogeSource *source = agoge_source_load(settings, error);
    if (!source)
        return false;

    job->modules = g_renew(AgogeModule, job->modules, job->n_modules + 1);
    job->modules[job->n_modules] = (AgogeModule){source};
    agoge_module_allow_variants(&job->modules[job->n_modules++], job->context.session, settings);
    for (const char *const *path = source->paths; *path; path++)
        agoge_result_add_file(job->context.result, *path);
    return true;
}

/* A binary has its device, whose type then picks the variants of the steps. */
static bool load_binary(AgogeJob *job, GError **error)
{
    AgogeBinary *binary = agoge_binary_load(job->settings, error);
    if (!binary)
        return false;

    job->modules = g_new(AgogeModule, 1);
    job->modules[job->n_modules++] = (AgogeModule){.binary = binary};
    agoge_module_allow_variants(job->modules, job->context.session, job->settings);
    if (!agoge_settings_has_steps(job->settings))
        return true;
    return agoge_job_choose_devices_if_any(job, error) &&
           agoge_project_choose_steps(
               job->settings,
               agoge_device_type_get_name(job->device ? job->device->type : AGOGE_DEVICE_OTHER),
               error);
}

/* Each is a program of its own, with the constants and options of the project. */
static bool load_sources_of_steps(AgogeJob *job, GError **error)
{
    const GPtrArray *sources = agoge_settings_get_pipeline(job->settings)->sources;

    for (guint i = 1; i < sources->len; i++) {
        const AgogeKey *key = sources->pdata[i];
        g_autoptr(AgogeSettings) settings = agoge_settings_copy(job->settings);

        agoge_settings_set_source(settings, key->text,
                                  agoge_settings_get_step_text(job->settings, key->text));
        agoge_result_add_file(job->context.result, key->text);
        if (agoge_path_is_binary(key->text) || agoge_is_project_path(key->text))
            return agoge_key_fail(key, error, "a step's source is a .cl file");
        if (!load_source(job, settings, error))
            return agoge_key_blame(key, error);
    }
    return true;
}

bool agoge_job_load(AgogeJob *job, GError **error)
{
    if (job->modules)
        return true;
    if (!apply_project(job, error))
        return false;

    const char *path = agoge_settings_get_source_path(job->settings);
    if (!path)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "no source file is given");
    agoge_result_add_file(job->context.result, path);

    bool is_loaded = agoge_job_check_opened(job, error) &&
                     (agoge_path_is_binary(path) ? load_binary(job, error)
                                                 : load_source(job, job->settings, error)) &&
                     load_sources_of_steps(job, error);
    if (!is_loaded)
        agoge_job_forget_source(job);
    return is_loaded;
}

bool agoge_job_need_source(AgogeJob *job, const char *purpose, GError **error)
{
    if (agoge_settings_name_binary(job->settings))
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "%s needs the kernel's source, and '%s' holds none; name the .cl file",
                          purpose, agoge_settings_get_source_path(job->settings));
    return agoge_job_load(job, error);
}

void agoge_job_forget_source(AgogeJob *job)
{
    g_clear_pointer(&job->executor, agoge_executor_free);
    g_assert(job->modules || job->n_modules == 0);
    for (unsigned i = 0; i < job->n_modules; i++) {
        AgogeModule *module = &job->modules[i];
        agoge_module_drop_variants(module);
        agoge_build_unref(module->build);
        agoge_signature_unref(module->signature);
        g_clear_pointer(&module->source, agoge_source_free);
        if (!job->model)
            agoge_binary_free(module->binary);
    }
    g_clear_pointer(&job->modules, g_free);
    job->n_modules = 0;
    job->is_prepared = false;
}

void agoge_job_start_anew(AgogeJob *job)
{
    AgogeResult *result = job->context.result;

    agoge_job_forget_source(job);
    g_clear_pointer(&result->plan, agoge_plan_unref);
    g_clear_pointer(&result->signature, agoge_signature_unref);
    g_array_set_size(result->steps, 0);
    result->is_built = false;
}

static bool fail_to_compile(const AgogeModule *module, GError **error)
{
    if (module->binary)
        return agoge_fail(error, AGOGE_ERROR_BUILD,
                          "the driver refuses '%s'; build it again from its source",
                          module->binary->path);
    return agoge_fail(error, AGOGE_ERROR_BUILD, "%s does not compile", module->source->path);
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
static void add_build_log(AgogeResult *result, const AgogeModule *module, const char *log)
{
    g_autoptr(AgogeDiagnostics) found = agoge_diagnostics_new();
    g_autoptr(AgogeDiagnostics) fresh = agoge_diagnostics_new();
    g_autofree char *earlier = result->build_log;

    result->build_log = g_strconcat(earlier ? earlier : "", log, NULL);
    if (module->source)
        agoge_build_log_parse(log, module->source, found);
    for (size_t i = 0; i < agoge_diagnostics_get_count(found); i++) {
        const AgogeDiagnostic *diagnostic = agoge_diagnostics_get(found, i);
        if (!has_place_of(result->diagnostics, diagnostic))
            agoge_diagnostics_add_copy(fresh, diagnostic);
    }
    agoge_diagnostics_add_all(result->diagnostics, fresh);
}

/* The driver was then asked about its macros without the other options, which may change them. */
static bool was_read_with_standard_options(const AgogeJob *job)
{
    for (unsigned i = 0; !job->model && i < job->n_modules; i++) {
        const AgogeModule *module = &job->modules[i];
        if (!module->source || !module->signature || module->build ||
            agoge_build_options_are_standard(module->source->options))
            continue;
        g_autoptr(GPtrArray) questions = agoge_source_list_questions(module->source);
        if (questions->len > 0)
            return true;
    }
    return false;
}

bool agoge_job_start_builds(AgogeJob *job, GError **error)
{
    if (was_read_with_standard_options(job))
        agoge_job_start_anew(job);
    if (!agoge_job_load(job, error) || !agoge_job_choose_devices(job, error))
        return false;

    AgogeWait wait = agoge_wait_for_build(&job->context);
    for (AgogeModule *module = job->modules; module < job->modules + job->n_modules; module++) {
        const AgogeBinary *binary = module->binary;
        if (module->has_variant_build) {
            g_clear_pointer(&module->build, agoge_build_unref);
            module->has_variant_build = module->is_built = false;
        }
        if (module->build)
            continue;
        if (!binary)
            agoge_session_trust_options(job->context.session, module->source);
        module->build = binary ? agoge_build_start_from_binary(job->runner, binary->code,
                                                               binary->options, &wait, error)
                               : agoge_build_start(job->runner, module->source, &wait, error);
        if (!module->build)
            return agoge_explain_hang(module == job->modules ? "opening the device" : "the build",
                                      error);
    }
    return true;
}

bool agoge_job_is_lone_kernel(const AgogeJob *job)
{
    return !agoge_settings_has_steps(job->settings) && job->devices->len == 1 &&
           job->context.cluster.n_ranks <= 1;
}

/* The driver's warnings are then left out, so options that are about those rule it out. */
static bool may_skip_plain_build(const AgogeJob *job)
{
    const AgogeModule *module = job->modules;

    return agoge_job_is_lone_kernel(job) && job->context.pace != AGOGE_PACE_AS_PLANNED &&
           module->source && !module->is_as_written &&
           (!module->build || module->has_variant_build) &&
           agoge_build_options_are_standard(module->source->options) &&
           !strstr(module->source->driver_options, "-Werror");
}

bool agoge_job_foresee_variant(AgogeJob *job, bool *is_likely, GError **error)
{
    *is_likely = false;
    if (!agoge_job_load(job, error) || !agoge_job_choose_devices(job, error))
        return false;
    if (!may_skip_plain_build(job))
        return true;

    const AgogeModule *module = job->modules;
    AgogeWait wait = agoge_wait_for_build(&job->context);
    g_autoptr(AgogeSignature) signature =
        agoge_analyzer_read(module->analyzer, module->source, job->device, &wait, error);
    if (!signature)
        return agoge_explain_hang("reading the source", error);

    const AgogeKernel *kernel =
        agoge_signature_find_kernel(signature, agoge_job_get_options(job)->kernel, NULL);
    *is_likely = kernel &&
                 !agoge_diagnostics_get_first_error(agoge_signature_get_diagnostics(signature)) &&
                 (job->expects_variants || agoge_kernel_loads_after_store(kernel) ||
                  (!module->is_unchecked &&
                   (agoge_kernel_indexes_by_data(kernel) || g_getenv("AGOGE_CHECK_ALL"))));
    return true;
}

static bool finish_build(AgogeJob *job, AgogeModule *module, GError **error)
{
    AgogeResult *result = job->context.result;
    AgogeWait wait = agoge_wait_for_build(&job->context);
    g_autoptr(GError) failure = NULL;

    if (module->is_built)
        return true;
    if (module == job->modules) {
        g_clear_pointer(&result->build_log, g_free);
        result->times.build_ms = 0;
    }
    module->is_built = agoge_build_finish(module->build, &wait, &failure);
    result->times.build_ms += module->build->ms;
    add_build_log(result, module, module->build->log);
    if (module->is_built)
        return true;

    g_autofree char *log = g_strstrip(g_strdup(module->build->log));
    bool is_explained = agoge_diagnostics_get_first_error(result->diagnostics) != NULL;
    if (!is_explained && *log)
        agoge_diagnostics_add(result->diagnostics, AGOGE_SEVERITY_ERROR, NULL, "%s", log);
    if (failure->code == AGOGE_ERROR_BUILD) {
        fail_to_compile(module, error);
        agoge_error_set_cl_status(error, agoge_error_get_cl_status(failure));
    } else {
        g_propagate_error(error, g_steal_pointer(&failure));
    }
    return agoge_explain_hang("the build", error);
}

bool agoge_job_finish_builds(AgogeJob *job, GError **error)
{
    bool are_built = true;

    for (unsigned i = 0; are_built && i < job->n_modules; i++)
        are_built = finish_build(job, &job->modules[i], error);
    job->context.result->is_built = are_built;
    return are_built;
}

static bool read_signature(AgogeJob *job, AgogeModule *module, GError **error)
{
    if (module->binary) {
        module->signature = agoge_signature_ref(module->binary->signature);
        return true;
    }

    AgogeWait wait = agoge_wait_for_build(&job->context);
    g_autoptr(AgogeSignature) signature =
        agoge_analyzer_read(agoge_session_get_analyzer(job->context.session), module->source,
                            job->device, &wait, error);
    if (!signature)
        return agoge_explain_hang("reading the source", error);

    const AgogeDiagnostics *found = agoge_signature_get_diagnostics(signature);
    const AgogeDiagnostic *first_error = agoge_diagnostics_get_first_error(found);
    if (first_error && !agoge_job_check_abilities(job, module->source, first_error, error))
        return false;

    /* Where a driver is at work on the same source, its word on the errors counts. */
    if (first_error && module->build && !finish_build(job, module, error))
        return false;
    agoge_diagnostics_add_all(job->context.result->diagnostics, found);
    if (first_error)
        return fail_to_compile(module, error);
    module->signature = g_steal_pointer(&signature);
    return true;
}

bool agoge_job_read_signatures(AgogeJob *job, GError **error)
{
    if (job->context.result->signature)
        return true;
    if (!agoge_job_load(job, error) || !agoge_job_choose_devices_if_any(job, error))
        return false;

    for (AgogeModule *module = job->modules; module < job->modules + job->n_modules; module++) {
        if (!module->signature && !read_signature(job, module, error))
            return false;
    }
    job->context.result->signature = agoge_signature_ref(job->modules->signature);
    g_ptr_array_set_size(job->context.result->step_signatures, 0);
    for (unsigned i = 1; i < job->n_modules; i++)
        g_ptr_array_add(job->context.result->step_signatures,
                        agoge_signature_ref(job->modules[i].signature));
    return true;
}
