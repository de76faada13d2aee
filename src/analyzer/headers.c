/* libclang does not find its own headers on most systems, and they must be of its own version. */
#include "analyzer/headers.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/clang.h"
#include "model/error.h"

static char *real_dir_of(const char *path)
{
    g_autofree char *real = path ? realpath(path, NULL) : NULL;
    return g_path_get_dirname(real ? real : "/");
}

static char *libclang_dir(void)
{
    Dl_info library;
    void *symbol = dlsym(RTLD_DEFAULT, "clang_createIndex");
    return real_dir_of(symbol && dladdr(symbol, &library) ? library.dli_fname : NULL);
}

static unsigned libclang_major(void)
{
    g_autofree char *text = agoge_clang_take(clang_getClangVersion());
    const char *number = strstr(text, "version ");
    return number ? (unsigned)g_ascii_strtoull(number + strlen("version "), NULL, 10) : 0;
}

static char *search(unsigned major)
{
    g_autofree char *program = real_dir_of("/proc/self/exe");
    g_autofree char *library = libclang_dir();
    char *candidates[] = {
        g_build_filename(program, "clang-include", NULL),
        g_strdup_printf("%s/clang/%u/include", library, major),
        g_strdup_printf("%s/../lib/clang/%u/include", library, major),
        g_strdup_printf("/usr/lib/llvm-%u/lib/clang/%u/include", major, major),
        g_strdup_printf("/usr/lib/clang/%u/include", major),
    };
    char *found = NULL;

    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++) {
        g_autofree char *header = g_build_filename(candidates[i], "opencl-c-base.h", NULL);
        if (!found && g_file_test(header, G_FILE_TEST_IS_REGULAR))
            found = g_canonicalize_filename(candidates[i], NULL);
        g_free(candidates[i]);
    }
    return found;
}

const char *agoge_find_clang_headers(GError **error)
{
    static char *dir;

    if (!dir)
        dir = search(libclang_major());
    if (!dir)
        agoge_fail(error, AGOGE_ERROR_MISSING,
                   "libclang's OpenCL headers are missing; install libclang-common-%u-dev (Debian, "
                   "Ubuntu) or your system's clang package",
                   libclang_major());
    return dir;
}
