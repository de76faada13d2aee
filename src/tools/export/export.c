/* From a job to a folder of host code. */
#include "tools/export/export.h"

#include <agoge/export.h>
#include <agoge/project.h>

#include "api/job/job.h"
#include "draft/draft.h"
#include "model/error.h"
#include "model/settings.h"
#include "tools/export/folder.h"
#include "tools/export/templates.h"

/* The kernel's own names go first, so that only the names made from them give way. */
static AgogeExported *name_arguments(const AgogePlan *plan, AgogeScope *scope)
{
    size_t count = agoge_plan_get_kernel(plan)->n_params;
    AgogeExported *arguments = g_new(AgogeExported, count);

    for (size_t i = 0; i < count; i++) {
        const AgogeArgument *planned = agoge_plan_get_argument(plan, i);
        arguments[i] =
            (AgogeExported){planned, planned->param, agoge_param_may_be_written(planned->param),
                            agoge_scope_claim(scope, "%s", planned->param->name)};
    }
    for (size_t i = 0; i < count; i++) {
        AgogeExported *argument = &arguments[i];
        const char *name = argument->param->name;
        if (argument->param->kind == AGOGE_KIND_SAMPLER) {
            argument->normalized = agoge_scope_claim(scope, "%s_normalized", name);
            argument->addressing = agoge_scope_claim(scope, "%s_addressing", name);
            argument->filter = agoge_scope_claim(scope, "%s_filter", name);
        } else if (argument->param->kind == AGOGE_KIND_IMAGE) {
            argument->size = agoge_scope_claim(scope, "%s_size", name);
            argument->format = agoge_scope_claim(scope, "%s_format", name);
        } else if (argument->param->kind != AGOGE_KIND_SCALAR && !argument->planned->is_null) {
            argument->size = agoge_scope_claim(scope, "%s_length", name);
        }
    }
    return arguments;
}

/* Takes `text`. */
static void take_slot(AgogeSlots *slots, const char *name, char *text)
{
    g_string_assign(agoge_slots_get(slots, name), text);
    g_free(text);
}

static void describe_program(AgogeSlots *slots, const AgogeJob *job, const char *prefix)
{
    static const char *const device_types[] = {[AGOGE_DEVICE_CPU] = "CPU",
                                               [AGOGE_DEVICE_GPU] = "GPU",
                                               [AGOGE_DEVICE_ACCELERATOR] = "ACCELERATOR",
                                               [AGOGE_DEVICE_OTHER] = "ALL"};
    const char *kernel = agoge_plan_get_kernel(agoge_job_get_result(job)->plan)->name;
    g_autofree char *file =
        g_path_get_basename(agoge_source_get_path(agoge_job_get_source(job, 0)));
    g_autofree char *options = agoge_source_get_driver_options(agoge_job_get_source(job, 0));

    agoge_slots_add(slots, "version", "%s", agoge_get_version());
    agoge_slots_add(slots, "k", "%s", prefix);
    take_slot(slots, "K", g_ascii_strup(prefix, -1));
    take_slot(slots, "kernel", agoge_c_comment(kernel));
    take_slot(slots, "kernel_literal", agoge_c_string(kernel));
    take_slot(slots, "source", agoge_c_comment(file));
    take_slot(slots, "options", agoge_c_string(options));
    agoge_c_append_lines(agoge_slots_get(slots, "lines"),
                         agoge_source_get_flat_text(agoge_job_get_source(job, 0)));
    if (agoge_settings_get_options(agoge_job_get_settings(job))->device)
        agoge_slots_add(slots, "device", "%s_host_find_device(CL_DEVICE_TYPE_%s)", prefix,
                        device_types[agoge_job_get_device(job)->type]);
    else
        agoge_slots_add(slots, "device", "NULL");
}

static bool write_files(const AgogeExport *export, const char *path, AgogeExportFlags flags,
                        AgogeResult *result, GError **error)
{
    static const char *const templates[][2] = {{"%s_host.h", TEMPLATE_HOST_H},
                                               {"%s_host.c", TEMPLATE_HOST_C},
                                               {"main.c", TEMPLATE_MAIN_C}};
    g_autoptr(AgogeExportFolder) folder = agoge_export_folder_open(path, flags, error);
    if (!folder)
        return false;

    for (size_t i = 0; i < G_N_ELEMENTS(templates); i++) {
        g_autofree char *name =
            g_strdup_printf(templates[i][0], agoge_slots_get(export->slots, "k")->str);
        g_autofree char *text = agoge_template_fill(templates[i][1], export->slots);
        if (!agoge_export_folder_add_code(folder, name, text, error))
            return false;
    }

    g_autofree char *makefile = agoge_template_fill(TEMPLATE_MAKEFILE, export->slots);
    return agoge_export_folder_add_makefile(folder, makefile, export->inputs, error) &&
           agoge_export_folder_commit(folder, result, error);
}

static bool check_not_empty(const AgogePlan *plan, GError **error)
{
    for (size_t i = 0; i < agoge_plan_get_kernel(plan)->n_params; i++) {
        const AgogeArgument *argument = agoge_plan_get_argument(plan, i);
        if (agoge_shape_get_length(&argument->shape) == 0)
            return agoge_fail(error, AGOGE_ERROR_INPUT,
                              "'%s' is empty, which plain OpenCL does not allow; export with at "
                              "least one element",
                              argument->param->name);
    }
    return true;
}

static bool prepare(AgogeJob *job, GError **error)
{
    if (agoge_settings_has_steps(agoge_job_get_settings(job)))
        return agoge_fail(
            error, AGOGE_ERROR_INPUT,
            "an exported host runs one kernel, and this project has steps; export each kernel of "
            "'%s' with -k NAME, or run the whole project from C with agoge_job_run()",
            agoge_settings_get_source_path(agoge_job_get_settings(job)));
    if (!agoge_job_need_source(job, "export", error) || !agoge_job_prepare(job, error))
        return false;
    if (agoge_executor_get_schedule(agoge_job_get_executor(job))->request.n_parts > 1)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "an exported host runs on one device; name only one with --device");
    return check_not_empty(agoge_job_get_result(job)->plan, error);
}

bool agoge_job_export_host(AgogeJob *job, const char *folder, AgogeExportFlags flags,
                           GError **error)
{
    static const char *const grid_members[] = {"global_size", "local_size", "global_offset",
                                               "n_launches", NULL};

    if (!prepare(job, error))
        return false;

    const AgogePlan *plan = agoge_job_get_result(job)->plan;
    const AgogeKernel *kernel = agoge_plan_get_kernel(plan);
    g_autofree char *prefix = agoge_c_identifier(kernel->name);
    g_autoptr(AgogeScope) members = agoge_scope_new(grid_members);
    g_autofree AgogeExported *arguments = name_arguments(plan, members);
    g_autoptr(AgogeSlots) slots = agoge_slots_new();
    g_autoptr(AgogeMirrors) mirrors = agoge_mirrors_new(prefix, slots);
    g_autoptr(GHashTable) inputs =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)agoge_array_unref);
    AgogeExport export = {plan, kernel->n_params, arguments, slots, mirrors, inputs};

    describe_program(slots, job, prefix);
    agoge_export_write_host(&export);
    agoge_export_write_lengths(&export);
    return agoge_export_write_demo(
               &export, agoge_settings_get_options(agoge_job_get_settings(job))->iterations,
               error) &&
           write_files(&export, folder, flags, agoge_job_get_result(job), error);
}
