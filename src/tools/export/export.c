/* From a job to a folder of host code. */
#include "tools/export/export.h"

#include <string.h>

#include "api/job/job.h"
#include "model/error.h"
#include "tools/export/templates.h"

#define LONGEST_PIECE 120 /* of a source line, in one string literal */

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

static void add_programs(AgogeExport *export, const AgogeJob *job)
{
    for (unsigned i = 0; i < export->schedule->pipeline->sources->len; i++) {
        const AgogeSource *source = agoge_job_get_source(job, i);
        const char *suffix = i ? TEXT("%u", i) : "";

        agoge_append(SLOT("sources"),
                     "/* %s, with its headers and constants in place. */\n"
                     "static const char *lines%s[] = {\n",
                     COMMENT(OWN(g_path_get_basename(source->path))), suffix);
        for (const char *text = source->flat_text; *text;) {
            const char *piece =
                TEXT("%.*s", (int)MIN(strcspn(text, "\n") + 1, LONGEST_PIECE), text);
            agoge_append(SLOT("sources"), "    %s,\n", LITERAL(piece));
            text += strlen(piece);
        }
        ADD("sources", "};\n");
        ADD("objects", "    cl_program program%s;", suffix);
        ADD("building", "    host->program%s = build(host, lines%s, COUNT(lines%s), %s);", suffix,
            suffix, suffix, LITERAL(source->driver_options));
        ADD("closing", "    release_program(host, old.program%s);", suffix);
    }
}

/* The host is named after the project's file, or else after the kernel. */
static void name_host(AgogeExport *export, const AgogeJob *job)
{
    const AgogeSchedule *schedule = export->schedule;
    char *file = OWN(g_path_get_basename(export->is_project ? schedule->pipeline->path
                                                            : agoge_job_get_source(job, 0)->path));
    const char *name, *subject;

    if (export->is_project) {
        name = OWN(g_strndup(file, strlen(file) - strlen(strrchr(file, '.') ?: "")));
        subject = TEXT("the project %s", file);
    } else {
        name = schedule->tasks->kernel->name;
        subject = TEXT("the OpenCL kernel %s of %s", name, file);
    }
    export->prefix = agoge_export_spell_identifier(export, name);
    agoge_slots_set(export->slots, "k", export->prefix);
    agoge_slots_set(export->slots, "K", OWN(g_ascii_strup(export->prefix, -1)));
    agoge_slots_set(export->slots, "subject", COMMENT(subject));
}

static void describe(AgogeExport *export, const AgogeJob *job)
{
    AgogeDeviceType type = agoge_job_get_device(job)->type;
    const char *type_name = type == AGOGE_DEVICE_OTHER
                                ? "ALL"
                                : OWN(g_ascii_strup(agoge_device_type_get_name(type), -1));

    agoge_slots_set(export->slots, export->is_project ? "project" : "kernel", "yes");
    agoge_slots_set(export->slots, "version", agoge_get_version());
    agoge_slots_set(export->slots, "iterations",
                    export->is_project ? "n_iterations" : "n_launches");
    agoge_slots_set(export->slots, "device",
                    agoge_job_get_options(job)->device
                        ? TEXT("%s_host_find_device(CL_DEVICE_TYPE_%s)", export->prefix, type_name)
                        : "NULL");
}

/* Those that the templates use. */
static void reserve_names(AgogeExport *export)
{
    g_autoptr(GString) code = g_string_new(TEMPLATE_HOST_H TEMPLATE_HOST_C TEMPLATE_MAIN_C);

    g_string_replace(code, "@k@", export->prefix, 0);
    agoge_export_reserve(export, "file", code->str);
    agoge_export_reserve(export, "args", "global_size local_size global_offset");
    agoge_export_reserve(export, "args", SLOT("iterations")->str);
    agoge_export_reserve(export, "state", "host args iteration round n_queued");
}

bool agoge_job_export_host(AgogeJob *job, const char *folder, AgogeExportFlags flags,
                           GError **error)
{
    if (!agoge_job_need_source(job, "export", error) || !agoge_job_prepare(job, error))
        return false;

    AgogeSchedule *schedule = agoge_job_get_schedule(job);
    if (schedule->request.n_parts > 1)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "an exported host runs on one device; choose only one");

    g_autoptr(AgogeSlots) slots = agoge_slots_new();
    g_autoptr(GHashTable) inputs =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)agoge_array_unref);
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    AgogeExport export = {schedule, schedule->pipeline->has_steps, NULL, slots, inputs, owned,
                          known};

    name_host(&export, job);
    describe(&export, job);
    reserve_names(&export);
    add_programs(&export, job);
    agoge_export_add_steps(&export);
    agoge_export_add_results(&export);
    if (!export.error)
        return agoge_export_save(&export, folder, flags, agoge_job_get_result(job), error);
    g_propagate_error(error, export.error);
    return false;
}
