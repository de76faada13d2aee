/* An export's files go into their folder all or none, and never over a user's work. Code ends with
 * its own checksum, by which the next export tells whether it was edited. Data files have no room
 * for one, so the Makefile lists theirs. */
#include <string.h>

#include "formats/output.h"
#include "model/error.h"
#include "report/result.h"
#include "tools/export/export.h"
#include "tools/export/templates.h"

#define STAMP "Exported by Agoge" /* each template has these words */
#define OWN_CHECKSUM "SHA-256 of the lines above, as exported: "
#define INPUT_CHECKSUM "# SHA-256 of "
#define MAKEFILE "Makefile"

typedef struct {
    const char *name;
    const void *data;
    size_t size;
} File;

static const char *compute_checksum(AgogeExport *export, const void *data, size_t size)
{
    return OWN(g_compute_checksum_for_data(G_CHECKSUM_SHA256, data, size));
}

static const char *make_last_line(AgogeExport *export, const char *name, const char *above,
                                  size_t size)
{
    return TEXT(g_str_equal(name, MAKEFILE) ? "# %s%s\n" : "/* %s%s */\n", OWN_CHECKSUM,
                compute_checksum(export, above, size));
}

static bool ends_with_own_checksum(AgogeExport *export, const char *name, const char *text,
                                   size_t size)
{
    const char *end_of_above = memrchr(text, '\n', size - 1);
    size_t n_above = end_of_above ? (size_t)(end_of_above + 1 - text) : 0;
    const char *last = make_last_line(export, name, text, n_above);

    return size - n_above == strlen(last) && memcmp(text + n_above, last, strlen(last)) == 0;
}

static bool check_replaceable(AgogeExport *export, const char *path, const File *new,
                              AgogeExportFlags flags, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return true;

    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    if (!file)
        return agoge_fail_errno(error, "cannot read '%s'", path);

    const char *old = g_mapped_file_get_contents(file);
    size_t size = g_mapped_file_get_length(file);
    const char *listed = RECALL(TEXT("checksum %s", new->name));
    if (size == 0 || (size == new->size &&memcmp(old, new->data, size) == 0) ||
        (listed ? g_str_equal(listed, compute_checksum(export, old, size))
                : ends_with_own_checksum(export, new->name, old, size)))
        return true;

    bool is_edited = listed || memmem(old, size, STAMP, strlen(STAMP)) ||
                     memmem(old, size, OWN_CHECKSUM, strlen(OWN_CHECKSUM));
    if (!is_edited && flags & AGOGE_EXPORT_REPLACE_ANY)
        return true;
    return agoge_fail(
        error, AGOGE_ERROR_INPUT,
        "'%s' %s, and would be lost; export into another folder, or move it away", path,
        is_edited ? "may have been edited since it was exported" : "does not come from an export");
}

static File make_code(AgogeExport *export, const char *name, const char *template)
{
    const char *filled = OWN(agoge_template_fill(template, export->slots));
    const char *above = TEXT("%s\n", (char *)OWN(agoge_c_drop_unused(filled)));
    const char *whole = TEXT("%s%s", above, make_last_line(export, name, above, strlen(above)));

    return (File){name, whole, strlen(whole)};
}

/* Remembers the checksums in the folder's Makefile. Inputs that this export does not replace stay
 * in the folder, so the new Makefile lists them too. */
static void read_checksums(AgogeExport *export, const char *folder)
{
    g_autofree char *path = g_build_filename(folder, MAKEFILE, NULL);
    g_autofree char *text = NULL;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(path, &text, NULL, NULL))
        return;

    for (char *at = text, *line; (line = strtok_r(at, "\n", &at));) {
        const char *colon = strstr(line, ": ");
        if (!colon || !g_str_has_prefix(line, INPUT_CHECKSUM) || strstr(line, OWN_CHECKSUM))
            continue;
        const char *start = line + strlen(INPUT_CHECKSUM);
        const char *name = TEXT("%.*s", (int)(colon - start), start);
        agoge_export_remember(export, TEXT("checksum %s", name), TEXT("%s", colon + strlen(": ")));
        if (!g_hash_table_contains(export->inputs, name))
            agoge_append(SLOT("checksums"), "%s\n", line);
    }
}

/* Of File: the code, and then the inputs by name. */
static GArray *list_files(AgogeExport *export, const char *folder)
{
    g_autoptr(GList) inputs =
        g_list_sort(g_hash_table_get_keys(export->inputs), (GCompareFunc)strcmp);
    GArray *files = g_array_new(FALSE, FALSE, sizeof(File));

    for (GList *name = inputs; name; name = name->next) {
        const AgogeArray *array = g_hash_table_lookup(export->inputs, name->data);
        File file = {name->data, agoge_array_get_data(array), agoge_array_get_size(array)};
        g_array_append_val(files, file);
        agoge_append(SLOT("checksums"), INPUT_CHECKSUM "%s: %s\n", file.name,
                     compute_checksum(export, file.data, file.size));
    }
    read_checksums(export, folder);

    File code[] = {make_code(export, TEXT("%s_host.h", export->prefix), TEMPLATE_HOST_H),
                   make_code(export, TEXT("%s_host.c", export->prefix), TEMPLATE_HOST_C),
                   make_code(export, "main.c", TEMPLATE_MAIN_C),
                   make_code(export, MAKEFILE, TEMPLATE_MAKEFILE)};
    return g_array_prepend_vals(files, code, G_N_ELEMENTS(code));
}

bool agoge_export_save(AgogeExport *export, const char *folder, AgogeExportFlags flags,
                       AgogeResult *result, GError **error)
{
    g_autoptr(GArray) files = list_files(export, folder);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) staged = g_ptr_array_new_with_free_func((GDestroyNotify)agoge_output_free);

    if (g_mkdir_with_parents(folder, 0777) != 0)
        return agoge_fail_errno(error, "cannot make the folder '%s'", folder);
    for (guint i = 0; i < files->len; i++) {
        const File *file = &g_array_index(files, File, i);
        g_ptr_array_add(paths, g_build_filename(folder, file->name, NULL));
        g_ptr_array_add(staged,
                        agoge_output_stage_bytes(file->data, file->size, paths->pdata[i], error));
        if (!staged->pdata[i])
            return false;
    }
    for (guint i = 0; i < files->len; i++) {
        if (!check_replaceable(export, paths->pdata[i], &g_array_index(files, File, i), flags,
                               error))
            return false;
    }
    for (guint i = 0; i < files->len; i++) {
        if (!agoge_output_commit(staged->pdata[i], error))
            return false;
        agoge_result_add_written(result, paths->pdata[i]);
    }
    return true;
}
