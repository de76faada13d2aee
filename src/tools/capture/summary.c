/* The table of a folder of captures: its file, and its text and JSON. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "model/error.h"
#include "model/text.h"
#include "report/json.h"
#include "report/table.h"
#include "tools/capture/capture.h"

#define FORMAT 1
#define MAIN_GROUP "capture"
#define KERNEL_GROUP "kernel "

static GKeyFile *load(const char *path, GError **error)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_autoptr(GError) cause = NULL;

    if (!g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, &cause))
        return agoge_fail_null(error, AGOGE_ERROR_INPUT, "cannot read '%s': %s", path,
                               cause->message);

    int format = g_key_file_get_integer(file, MAIN_GROUP, "format", NULL);
    if (format != FORMAT)
        return agoge_fail_null(error, AGOGE_ERROR_INPUT, "'%s' is %s", path,
                               format > FORMAT ? "from a newer Agoge" : "no summary of a capture");
    return g_steal_pointer(&file);
}

GKeyFile *agoge_summary_open(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, AGOGE_CAPTURE_SUMMARY_NAME, NULL);
    GKeyFile *summary =
        g_file_test(path, G_FILE_TEST_EXISTS) ? load(path, error) : g_key_file_new();

    if (summary) {
        g_key_file_set_integer(summary, MAIN_GROUP, "format", FORMAT);
        g_key_file_remove_key(summary, MAIN_GROUP, "notes", NULL);
    }
    return summary;
}

static char *name_group(const char *kernel)
{
    g_autofree char *name = kernel ? g_strdelimit(agoge_to_printable(kernel, -1), "[]", '_') : NULL;

    return name ? g_strconcat(KERNEL_GROUP, name, NULL) : g_strdup(MAIN_GROUP);
}

static void add_count(GKeyFile *summary, const char *group, const char *key, uint64_t count)
{
    g_key_file_set_uint64(summary, group, key,
                          g_key_file_get_uint64(summary, group, key, NULL) + count);
}

void agoge_summary_add_counts(GKeyFile *summary, const char *kernel, const AgogeBoardEntry *entry)
{
    g_autofree char *group = name_group(kernel);

    add_count(summary, group, kernel ? "launches" : "transfers", entry->n_launches);
    add_count(summary, group, "timed", entry->n_timed);
    add_count(summary, group, "nanoseconds",
              (uint64_t)((double)entry->nanoseconds * (double)entry->n_launches /
                         (double)MAX(entry->n_covered, 1)));
}

static char **get_list(GKeyFile *summary, const char *group, const char *key)
{
    return g_key_file_get_string_list(summary, group, key, NULL, NULL) ?: g_new0(char *, 1);
}

void agoge_summary_add_text(GKeyFile *summary, const char *kernel, const char *key,
                            const char *text)
{
    g_autofree char *group = name_group(kernel);
    g_autofree char *own = agoge_to_printable(text, -1);
    g_auto(GStrv) known = get_list(summary, group, key);
    guint count = g_strv_length(known);
    g_autofree const char **list = g_memdup2(known, (count + 1) * sizeof *list);

    list[count] = own;
    if (!g_strv_contains((const char *const *)known, own))
        g_key_file_set_string_list(summary, group, key, list, count + 1);
}

static AgogeCapturedKernel read_kernel(GKeyFile *file, const char *group, const char *folder)
{
    AgogeCapturedKernel kernel = {
        .name = g_strdup(group + strlen(KERNEL_GROUP)),
        .n_launches = g_key_file_get_uint64(file, group, "launches", NULL),
        .n_timed = g_key_file_get_uint64(file, group, "timed", NULL),
        .ms = (double)g_key_file_get_uint64(file, group, "nanoseconds", NULL) / 1e6,
        .projects = get_list(file, group, "folders"),
        .problems = get_list(file, group, "problems")};

    /* The user may have removed some. */
    char **kept = kernel.projects;
    for (char **project = kernel.projects; *project; project++) {
        g_autofree char *name = g_steal_pointer(project);
        g_autofree char *path = g_build_filename(folder, name, AGOGE_CAPTURED_PROJECT, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            *kept++ = g_steal_pointer(&path);
    }
    return kernel;
}

static int compare_kernels(const void *first, const void *second)
{
    const AgogeCapturedKernel *a = first, *b = second;

    return (a->ms < b->ms) - (a->ms > b->ms) ?: strcmp(a->name, b->name);
}

static AgogeCaptureSummary *read_summary(GKeyFile *file, const char *folder)
{
    g_auto(GStrv) groups = g_key_file_get_groups(file, NULL);
    AgogeCaptureSummary *summary = g_new(AgogeCaptureSummary, 1);
    double total = 0;

    *summary = (AgogeCaptureSummary){
        .folder = g_strdup(folder),
        .command = g_key_file_get_string(file, MAIN_GROUP, "command", NULL) ?: g_strdup(""),
        .exit_status = g_key_file_get_integer(file, MAIN_GROUP, "exit-status", NULL),
        .signal = g_key_file_get_integer(file, MAIN_GROUP, "signal", NULL),
        .n_transfers = g_key_file_get_uint64(file, MAIN_GROUP, "transfers", NULL),
        .transfer_ms = (double)g_key_file_get_uint64(file, MAIN_GROUP, "nanoseconds", NULL) / 1e6,
        .notes = get_list(file, MAIN_GROUP, "notes"),
        .kernels = g_new(AgogeCapturedKernel, g_strv_length(groups))};
    for (char **group = groups; *group; group++) {
        if (g_str_has_prefix(*group, KERNEL_GROUP))
            total +=
                (summary->kernels[summary->n_kernels++] = read_kernel(file, *group, folder)).ms;
    }
    for (size_t i = 0; total > 0 && i < summary->n_kernels; i++)
        summary->kernels[i].share = summary->kernels[i].ms / total;
    qsort(summary->kernels, summary->n_kernels, sizeof *summary->kernels, compare_kernels);
    return summary;
}

/* On a full disk, the table is still worth having. */
AgogeCaptureSummary *agoge_summary_close(GKeyFile *summary, const char *folder, const char *command,
                                         int wait_status)
{
    g_autofree char *path = g_build_filename(folder, AGOGE_CAPTURE_SUMMARY_NAME, NULL);
    g_autofree char *valid = agoge_to_utf8(command, -1);
    int number = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
    g_autoptr(GError) error = NULL;

    g_key_file_set_string(summary, MAIN_GROUP, "command", valid);
    g_key_file_set_integer(summary, MAIN_GROUP, "exit-status",
                           number ? 128 + number : WEXITSTATUS(wait_status));
    g_key_file_set_integer(summary, MAIN_GROUP, "signal", number);

    g_autofree char *text = g_key_file_to_data(summary, NULL, NULL);
    if (!g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, &error))
        agoge_summary_add_text(summary, NULL, "notes", error->message);
    return read_summary(summary, folder);
}

AgogeCaptureSummary *agoge_capture_summary_load(const char *path, GError **error)
{
    bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autofree char *folder = is_folder ? g_strdup(path) : g_path_get_dirname(path);
    g_autofree char *own =
        is_folder ? g_build_filename(path, AGOGE_CAPTURE_SUMMARY_NAME, NULL) : g_strdup(path);
    g_autoptr(GKeyFile) file = load(own, error);

    return file ? read_summary(file, folder) : NULL;
}

void agoge_capture_summary_free(AgogeCaptureSummary *summary)
{
    if (!summary)
        return;
    for (size_t i = 0; i < summary->n_kernels; i++) {
        g_free(summary->kernels[i].name);
        g_strfreev(summary->kernels[i].projects);
        g_strfreev(summary->kernels[i].problems);
    }
    g_free(summary->kernels);
    g_free(summary->folder);
    g_free(summary->command);
    g_strfreev(summary->notes);
    g_free(summary);
}

static char *list_folders(const AgogeCapturedKernel *kernel)
{
    GString *text = g_string_new(NULL);

    for (char **project = kernel->projects; *project; project++) {
        g_autofree char *folder = g_path_get_dirname(*project);
        g_autofree char *name = g_path_get_basename(folder);
        agoge_append(text, "%s%s", text->len ? " " : "", name);
    }
    return g_string_free(text, FALSE);
}

static void add_row(AgogeTextTable *table, char *const *cells, size_t count)
{
    agoge_text_table_start_row(table);
    for (size_t i = 0; i < count; i++)
        agoge_text_table_add(table, cells[i]);
}

char *agoge_capture_summary_to_text(const AgogeCaptureSummary *summary)
{
    g_autoptr(AgogeTextTable) table = agoge_text_table_new(false);
    g_autofree char *transfers = agoge_duration_to_text(summary->transfer_ms);
    GString *text = g_string_new(NULL);
    size_t n_projects = 0;

    if (summary->n_kernels > 0)
        add_row(table,
                (char *[]){g_strdup("Kernel"), g_strdup("Launches"), g_strdup("Device time"),
                           g_strdup("Share"), g_strdup("Captured as")},
                5);
    for (const AgogeCapturedKernel *kernel = summary->kernels;
         kernel < summary->kernels + summary->n_kernels; kernel++) {
        add_row(
            table,
            (char *[]){g_strdup(kernel->name), g_strdup_printf("%" PRIu64, kernel->n_launches),
                       kernel->n_timed ? agoge_duration_to_text(kernel->ms) : g_strdup("unknown"),
                       agoge_format("%.1f%%", 100 * kernel->share), list_folders(kernel)},
            5);
        if (kernel->n_timed > 0 && kernel->n_timed < kernel->n_launches)
            agoge_text_table_add_line(table, g_strdup_printf("  the time is estimated from %" PRIu64
                                                             " of them",
                                                             kernel->n_timed));
        for (char **problem = kernel->problems; *problem; problem++)
            agoge_text_table_add_line(table, g_strconcat("  not captured: ", *problem, NULL));
        n_projects += g_strv_length(kernel->projects);
    }
    agoge_text_table_append_to(table, text);
    if (summary->n_kernels > 0)
        agoge_append(text, "Transfers: %" PRIu64 ", in %s\n%zu launch%s captured in %s\n",
                     summary->n_transfers, transfers, n_projects,
                     n_projects == 1 ? " is" : "es are", summary->folder);
    for (char **note = summary->notes; *note; note++)
        agoge_append(text, "agoge: note: %s\n", *note);
    return g_string_free(text, FALSE);
}

static void add_texts(JsonBuilder *json, const char *key, char **texts)
{
    agoge_json_begin_array(json, key);
    for (; *texts; texts++)
        agoge_json_add_text(json, NULL, *texts);
    json_builder_end_array(json);
}

char *agoge_capture_summary_to_json(const AgogeCaptureSummary *summary)
{
    g_autoptr(JsonBuilder) json = json_builder_new();

    agoge_json_begin_object(json, NULL);
    agoge_json_add_text(json, "status", "ok");
    agoge_json_add_count(json, "exit_status", (uint64_t)summary->exit_status);
    agoge_json_add_count(json, "transfers", summary->n_transfers);
    agoge_json_add_real(json, "transfer_ms", summary->transfer_ms);
    add_texts(json, "notes", summary->notes);
    agoge_json_begin_array(json, "kernels");
    for (const AgogeCapturedKernel *kernel = summary->kernels;
         kernel < summary->kernels + summary->n_kernels; kernel++) {
        agoge_json_begin_object(json, NULL);
        agoge_json_add_text(json, "name", kernel->name);
        agoge_json_add_count(json, "launches", kernel->n_launches);
        agoge_json_add_count(json, "timed", kernel->n_timed);
        agoge_json_add_real(json, "kernel_ms", kernel->ms);
        agoge_json_add_real(json, "share", kernel->share);
        add_texts(json, "projects", kernel->projects);
        add_texts(json, "problems", kernel->problems);
        json_builder_end_object(json);
    }
    return agoge_json_finish(json_builder_end_object(json_builder_end_array(json)));
}

static unsigned get_number(const char *name)
{
    return (unsigned)MIN(g_ascii_strtoull(name, NULL, 10), G_MAXINT);
}

static int compare_names(gconstpointer first, gconstpointer second)
{
    const char *a = *(char *const *)first, *b = *(char *const *)second;

    return (int)get_number(a) - (int)get_number(b) ?: strcmp(a, b);
}

static GPtrArray *list_names(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *project = g_build_filename(folder, name, AGOGE_CAPTURED_PROJECT, NULL);
        if (g_file_test(project, G_FILE_TEST_EXISTS))
            g_ptr_array_add(names, g_strdup(name));
    }
    g_ptr_array_sort(names, compare_names);
    return names;
}

unsigned agoge_capture_find_last_number(const char *folder)
{
    g_autoptr(GPtrArray) names = list_names(folder);

    return names->len > 0 ? get_number(names->pdata[names->len - 1]) : 0;
}

char **agoge_capture_list_projects(const char *folder, GError **error)
{
    g_autoptr(GPtrArray) names = list_names(folder);
    g_autofree char *own = g_build_filename(folder, AGOGE_CAPTURED_PROJECT, NULL);

    if (g_file_test(own, G_FILE_TEST_EXISTS))
        g_ptr_array_insert(names, 0, g_strdup(""));
    if (names->len == 0)
        return agoge_fail_null(
            error, AGOGE_ERROR_INPUT,
            "'%s' is a folder, and has no captured launch; name a .cl or an .agoge file", folder);

    char **projects = g_new0(char *, names->len + 1);
    for (guint i = 0; i < names->len; i++)
        projects[i] = g_build_filename(folder, names->pdata[i], AGOGE_CAPTURED_PROJECT, NULL);
    return projects;
}
