/* From a job to a folder of host code. */
#include "tools/export/export.h"

#include <string.h>

#include "api/job/job.h"
#include "model/error.h"
#include "tools/export/folder.h"
#include "tools/export/templates.h"

void *agoge_export_own(AgogeExport *export, void *pointer)
{
    g_ptr_array_add(export->owned, pointer);
    return pointer;
}

const void *agoge_export_remember(AgogeExport *export, const char *key, const void *what)
{
    g_hash_table_insert(export->known, (gpointer)key, (gpointer)what);
    return what;
}

void agoge_export_refuse(AgogeExport *export, const AgogeKey *key, const char *cause)
{
    if (!export->error)
        agoge_key_fail(key, &export->error, "this cannot be exported: %s", cause);
}

const char *agoge_export_spell_type(AgogeExport *export, const AgogeType *type)
{
    return g_strchomp(OWN(agoge_mirrors_declare(export->mirrors, type, "")));
}

const char *agoge_export_spell_number(AgogeExport *export, AgogeScalar scalar, const void *number)
{
    return OWN(agoge_mirrors_spell(export->mirrors, agoge_type_number(scalar, 1), number));
}

const char *agoge_export_spell_sizes(AgogeExport *export, const size_t *sizes, unsigned count)
{
    const char *list = "";

    for (unsigned i = 0; i < count; i++)
        list = TEXT("%s%s%zu", list, i ? ", " : "", sizes[i]);
    return list;
}

static void add_programs(AgogeExport *export, const AgogeJob *job)
{
    for (unsigned i = 0; i < export->schedule->pipeline->sources->len; i++) {
        const AgogeSource *source = agoge_job_get_source(job, i);
        const char *suffix = i ? TEXT("%u", i) : "";

        agoge_slots_add(export->slots, "sources",
                        "/* %s, with its headers and constants in place. */\n"
                        "static const char *lines%s[] = {\n",
                        COMMENT(OWN(g_path_get_basename(source->path))), suffix);
        agoge_c_append_lines(agoge_slots_get(export->slots, "sources"), source->flat_text);
        ADD("sources", "};\n");
        ADD("objects", "    cl_program program%s;", suffix);
        ADD("building", "    host->program%s = build(host, lines%s, COUNT(lines%s), %s);", suffix,
            suffix, suffix, LITERAL(source->driver_options));
        ADD("closing", "    release_program(host, old.program%s);", suffix);
    }
}

static void describe(AgogeExport *export, const AgogeJob *job, const char *path, const char *prefix)
{
    static const char *const device_types[] = {[AGOGE_DEVICE_CPU] = "CPU",
                                               [AGOGE_DEVICE_GPU] = "GPU",
                                               [AGOGE_DEVICE_ACCELERATOR] = "ACCELERATOR",
                                               [AGOGE_DEVICE_OTHER] = "ALL"};
    const char *file = OWN(g_path_get_basename(path));
    AgogeSlots *slots = export->slots;

    agoge_slots_enable(slots, export->is_project ? "project" : "kernel");
    agoge_slots_add(slots, "version", "%s", agoge_get_version());
    agoge_slots_add(slots, "k", "%s", prefix);
    agoge_slots_add(slots, "K", "%s", (char *)OWN(g_ascii_strup(prefix, -1)));
    agoge_slots_add(slots, "subject", "%s",
                    COMMENT(export->is_project
                                ? TEXT("the project %s", file)
                                : TEXT("the OpenCL kernel %s of %s",
                                       export->schedule->tasks->kernel->name, file)));
    if (agoge_settings_get_options(agoge_job_get_settings(job))->device)
        agoge_slots_add(slots, "device", "%s_host_find_device(CL_DEVICE_TYPE_%s)", prefix,
                        device_types[agoge_job_get_device(job)->type]);
    else
        agoge_slots_add(slots, "device", "NULL");
}

static bool write_files(AgogeExport *export, const char *prefix, const char *path,
                        AgogeExportFlags flags, AgogeResult *result, GError **error)
{
    const char *const templates[][2] = {{TEXT("%s_host.h", prefix), TEMPLATE_HOST_H},
                                        {TEXT("%s_host.c", prefix), TEMPLATE_HOST_C},
                                        {"main.c", TEMPLATE_MAIN_C}};
    g_autoptr(AgogeExportFolder) folder = agoge_export_folder_open(path, flags, error);
    if (!folder)
        return false;

    for (size_t i = 0; i < G_N_ELEMENTS(templates); i++) {
        const char *text = OWN(agoge_template_fill(templates[i][1], export->slots));
        if (!agoge_export_folder_add_code(folder, templates[i][0], OWN(agoge_c_drop_unused(text)),
                                          error))
            return false;
    }

    const char *makefile = OWN(agoge_template_fill(TEMPLATE_MAKEFILE, export->slots));
    return agoge_export_folder_add_makefile(folder, makefile, export->inputs, error) &&
           agoge_export_folder_commit(folder, result, error);
}

/* The names that the templates spell with the prefix, or that have it by chance, are taken. */
static AgogeScope *list_globals(const char *prefix)
{
    g_autoptr(GString) code = g_string_new(TEMPLATE_HOST_H TEMPLATE_HOST_C TEMPLATE_MAIN_C);

    g_string_replace(code, "@k@", prefix, 0);
    g_auto(GStrv) words = g_regex_split_simple("\\W+", code->str, 0, 0);
    return agoge_scope_new((const char *const *)words);
}

bool agoge_job_export_host(AgogeJob *job, const char *folder, AgogeExportFlags flags,
                           GError **error)
{
    if (!agoge_job_need_source(job, "export", error) || !agoge_job_prepare(job, error))
        return false;

    AgogeSchedule *schedule = agoge_executor_get_schedule(agoge_job_get_executor(job));
    if (schedule->request.n_parts > 1)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "an exported host runs on one device; name only one with --device");

    bool is_project = schedule->pipeline->has_steps;
    const char *path = is_project ? schedule->pipeline->path : agoge_job_get_source(job, 0)->path;
    g_autofree char *stem = g_path_get_basename(path);
    *(strrchr(stem, '.') ?: strchr(stem, '\0')) = '\0';
    g_autofree char *prefix = agoge_c_identifier(is_project ? stem : schedule->tasks->kernel->name);

    g_autoptr(AgogeSlots) slots = agoge_slots_new();
    g_autoptr(AgogeScope) globals = list_globals(prefix);
    g_autoptr(AgogeMirrors) mirrors = agoge_mirrors_new(prefix, globals, slots);
    g_autoptr(AgogeScope) members =
        agoge_scope_new((const char *const[]){"global_size", "local_size", "global_offset",
                                              is_project ? "n_iterations" : "n_launches", NULL});
    g_autoptr(AgogeScope) state = agoge_scope_new(
        (const char *const[]){"host", "args", "iteration", "round", "n_queued", NULL});
    g_autoptr(AgogeScope) results = agoge_scope_new(NULL);
    g_autoptr(GHashTable) inputs =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)agoge_array_unref);
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    AgogeExport export = {schedule, is_project, slots,  mirrors, globals, members,
                          state,    results,    inputs, owned,   known};

    describe(&export, job, path, prefix);
    add_programs(&export, job);
    agoge_export_add_steps(&export);
    agoge_export_add_results(&export);
    if (!export.error)
        return write_files(&export, prefix, folder, flags, agoge_job_get_result(job), error);
    g_propagate_error(error, export.error);
    return false;
}
