#include "tools/export/folder.h"

#include <string.h>

#include "formats/output.h"
#include "model/error.h"
#include "report/result.h"

/* Each template has these words. */
#define STAMP "Exported by Agoge"
#define OWN_CHECKSUM "SHA-256 of the lines above, as exported: "
#define INPUT_CHECKSUM "# SHA-256 of "
#define MAKEFILE "Makefile"

typedef struct {
    char *name;
    char *checksum;
    bool is_data;
    AgogeOutput *output;
} File;

struct AgogeExportFolder {
    char *path;
    AgogeExportFlags flags;
    GArray *files;
    GTree *input_checksums; /* by name, as the Makefile in the folder lists them */
};

static void file_clear(gpointer data)
{
    File *file = data;

    g_free(file->name);
    g_free(file->checksum);
    agoge_output_free(file->output);
}

static int compare_names(gconstpointer a, gconstpointer b, gpointer unused)
{
    return strcmp(a, b);
}

static void read_input_checksums(AgogeExportFolder *folder)
{
    g_autofree char *path = g_build_filename(folder->path, MAKEFILE, NULL);
    g_autofree char *text = NULL;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(path, &text, NULL, NULL))
        return;

    for (char *at = text, *line; (line = strtok_r(at, "\n", &at));) {
        char *colon = strstr(line, ": ");
        if (!colon || !g_str_has_prefix(line, INPUT_CHECKSUM) || strstr(line, OWN_CHECKSUM))
            continue;
        *colon = '\0';
        g_tree_insert(folder->input_checksums, g_strdup(line + strlen(INPUT_CHECKSUM)),
                      g_strdup(colon + strlen(": ")));
    }
}

AgogeExportFolder *agoge_export_folder_open(const char *path, AgogeExportFlags flags,
                                            GError **error)
{
    if (g_mkdir_with_parents(path, 0777) != 0) {
        agoge_fail_errno(error, "cannot make the folder '%s'", path);
        return NULL;
    }

    AgogeExportFolder *folder = g_new(AgogeExportFolder, 1);
    *folder = (AgogeExportFolder){g_strdup(path), flags, g_array_new(FALSE, FALSE, sizeof(File)),
                                  g_tree_new_full(compare_names, NULL, g_free, g_free)};
    g_array_set_clear_func(folder->files, file_clear);
    read_input_checksums(folder);
    return folder;
}

void agoge_export_folder_free(AgogeExportFolder *folder)
{
    if (!folder)
        return;
    g_tree_unref(folder->input_checksums);
    g_array_unref(folder->files);
    g_free(folder->path);
    g_free(folder);
}

static char *compute_checksum(const void *data, size_t size)
{
    return g_compute_checksum_for_data(G_CHECKSUM_SHA256, data, size);
}

static char *make_last_line(const char *name, const char *above, size_t size)
{
    g_autofree char *checksum = compute_checksum(above, size);
    return g_strdup_printf(g_str_equal(name, MAKEFILE) ? "# %s%s\n" : "/* %s%s */\n", OWN_CHECKSUM,
                           checksum);
}

static bool add(AgogeExportFolder *folder, const char *name, const void *data, size_t size,
                bool is_data, GError **error)
{
    g_autofree char *path = g_build_filename(folder->path, name, NULL);
    File file = {g_strdup(name), compute_checksum(data, size), is_data,
                 agoge_output_stage_bytes(data, size, path, error)};

    g_array_append_val(folder->files, file);
    return file.output != NULL;
}

bool agoge_export_folder_add_code(AgogeExportFolder *folder, const char *name, const char *text,
                                  GError **error)
{
    g_autofree char *above = g_strconcat(text, "\n", NULL);
    g_autofree char *last = make_last_line(name, above, strlen(above));
    g_autofree char *whole = g_strconcat(above, last, NULL);

    return add(folder, name, whole, strlen(whole), false, error);
}

bool agoge_export_folder_add_makefile(AgogeExportFolder *folder, const char *text,
                                      GHashTable *inputs, GError **error)
{
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(inputs), (GCompareFunc)strcmp);
    g_autoptr(GString) listed = g_string_new(text);

    g_string_append_c(listed, '\n');
    for (GList *name = names; name; name = name->next) {
        const AgogeArray *array = g_hash_table_lookup(inputs, name->data);
        g_autofree char *checksum =
            compute_checksum(agoge_array_get_data(array), agoge_array_get_size(array));
        g_string_append_printf(listed, INPUT_CHECKSUM "%s: %s\n", (char *)name->data, checksum);
    }
    /* An earlier export's other inputs stay in the folder, and a later one may replace them. */
    for (GTreeNode *node = g_tree_node_first(folder->input_checksums); node;
         node = g_tree_node_next(node)) {
        if (!g_hash_table_contains(inputs, g_tree_node_key(node)))
            g_string_append_printf(listed, INPUT_CHECKSUM "%s: %s\n", (char *)g_tree_node_key(node),
                                   (char *)g_tree_node_value(node));
    }

    bool is_fine = agoge_export_folder_add_code(folder, MAKEFILE, listed->str, error);
    for (GList *name = names; is_fine && name; name = name->next) {
        const AgogeArray *array = g_hash_table_lookup(inputs, name->data);
        is_fine = add(folder, name->data, agoge_array_get_data(array), agoge_array_get_size(array),
                      true, error);
    }
    return is_fine;
}

static bool ends_with_own_checksum(const char *name, const char *text, size_t size)
{
    const char *end_of_above = memrchr(text, '\n', size - 1);
    size_t n_above = end_of_above ? (size_t)(end_of_above + 1 - text) : 0;
    g_autofree char *last = make_last_line(name, text, n_above);

    return size - n_above == strlen(last) && memcmp(text + n_above, last, strlen(last)) == 0;
}

static bool check_replaceable(const AgogeExportFolder *folder, const File *file, GError **error)
{
    g_autofree char *path = g_build_filename(folder->path, file->name, NULL);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return true;

    g_autoptr(GMappedFile) old = g_mapped_file_new(path, FALSE, NULL);
    if (!old)
        return agoge_fail_errno(error, "cannot read '%s'", path);

    const char *data = g_mapped_file_get_contents(old);
    size_t size = g_mapped_file_get_length(old);
    g_autofree char *checksum = compute_checksum(data, size);
    const char *listed = g_tree_lookup(folder->input_checksums, file->name);
    if (size == 0 || g_str_equal(checksum, file->checksum) ||
        (file->is_data ? g_strcmp0(checksum, listed) == 0
                       : ends_with_own_checksum(file->name, data, size)))
        return true;

    bool is_edited = listed || memmem(data, size, STAMP, strlen(STAMP)) ||
                     memmem(data, size, OWN_CHECKSUM, strlen(OWN_CHECKSUM));
    if (!is_edited && folder->flags & AGOGE_EXPORT_REPLACE_ANY)
        return true;
    return agoge_fail(
        error, AGOGE_ERROR_INPUT,
        "'%s' %s, and would be lost; export into another folder, or move it away", path,
        is_edited ? "may have been edited since it was exported" : "does not come from an export");
}

bool agoge_export_folder_commit(AgogeExportFolder *folder, AgogeResult *result, GError **error)
{
    for (guint i = 0; i < folder->files->len; i++) {
        if (!check_replaceable(folder, &g_array_index(folder->files, File, i), error))
            return false;
    }
    for (guint i = 0; i < folder->files->len; i++) {
        const File *file = &g_array_index(folder->files, File, i);
        g_autofree char *path = g_build_filename(folder->path, file->name, NULL);
        if (!agoge_output_commit(file->output, error))
            return false;
        agoge_result_add_written(result, path);
    }
    return true;
}
