#include "source/source-text.h"

#include <stdio.h>

#include "formats/text-file.h"
#include "model/error.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

char *agoge_source_text_decode(const char *name, const char *bytes, size_t size, GError **error)
{
    g_autoptr(GString) text = g_string_new_len(bytes, (gssize)size);

    if (!agoge_text_normalize(text))
        return agoge_fail_null(error, AGOGE_ERROR_INPUT,
                               "'%s' is a binary file, not OpenCL C source", name);
    return g_string_free(g_steal_pointer(&text), FALSE);
}

/* In pieces, since a pipe has no size and a device may have no end. */
char *agoge_source_text_read(const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return agoge_fail_null(error, AGOGE_ERROR_INPUT, "'%s' is a folder; name a .cl file in it",
                               path);
    g_autoptr(GString) bytes = g_string_new(NULL);
    g_autoptr(FILE) file = fopen(path, "rbe");

    while (file && !ferror(file)) {
        if (feof(file))
            return agoge_source_text_decode(path, bytes->str, bytes->len, error);
        char piece[16384];
        g_string_append_len(bytes, piece, (gssize)fread(piece, 1, sizeof piece, file));
        if (bytes->len > AGOGE_MAX_SOURCE_SIZE)
            return agoge_fail_null(error, AGOGE_ERROR_INPUT,
                                   "'%s' is too large for a source: the limit is %zu MiB", path,
                                   AGOGE_MAX_SOURCE_SIZE >> 20);
    }
    return agoge_fail_errno_null(error, "cannot read '%s'", path);
}
