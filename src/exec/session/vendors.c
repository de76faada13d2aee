/* The installed drivers, as the OpenCL loader finds them. */
#include <string.h>

#include "exec/session/session.h"

static int by_path(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static GPtrArray *list_icd_files(void)
{
    const char *folder = g_getenv("OCL_ICD_VENDORS");
    if (!folder || !*folder)
        folder = g_getenv("OPENCL_VENDOR_PATH");
    if (!folder || !*folder)
        folder = "/etc/OpenCL/vendors";

    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    /* Drivers that are named one by one are the loader's business. */
    g_autoptr(GDir) dir = g_getenv("OCL_ICD_FILENAMES") ? NULL : g_dir_open(folder, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_str_has_suffix(name, ".icd"))
            g_ptr_array_add(files, g_canonicalize_filename(path, NULL));
    }
    g_ptr_array_sort(files, by_path);
    return files;
}

GPtrArray *agoge_list_driver_environments(void)
{
    g_autoptr(GPtrArray) files = list_icd_files();
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GPtrArray *environments = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);

    for (guint i = 0; files->len > 1 && i < files->len; i++) {
        char *library = NULL;
        if (!g_file_get_contents(files->pdata[i], &library, NULL, NULL) ||
            !g_hash_table_add(seen, g_strstrip(library)))
            continue;
        /* The first is for ocl-icd, and the second for the loader from Khronos. */
        char **environment = g_new0(char *, 3);
        environment[0] = g_strconcat("OCL_ICD_VENDORS=", files->pdata[i], NULL);
        environment[1] = g_strconcat("OCL_ICD_FILENAMES=", library, NULL);
        g_ptr_array_add(environments, environment);
    }
    if (environments->len == 0)
        g_ptr_array_add(environments, g_new0(char *, 1));
    return environments;
}
