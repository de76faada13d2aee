/* Between a file's bytes and the editor's text, so that untouched lines keep every byte. */
#include <agoge/unstable/support.h>

#include "document/document-private.h"

#define BOM "\xef\xbb\xbf"

static char *replace(const char *text, const char *from, const char *to)
{
    g_auto(GStrv) parts = g_strsplit(text, from, -1);

    return g_strjoinv(to, parts);
}

static const char *find_newline(const char *text)
{
    size_t n_lf = 0, n_cr = 0, n_pairs = 0;

    for (const char *c = text; *c; c++) {
        n_lf += *c == '\n';
        n_cr += *c == '\r';
        n_pairs += c[0] == '\r' && c[1] == '\n';
    }
    if (n_cr > 0 && n_lf == 0)
        return "\r";
    return n_pairs > 0 && n_pairs == n_lf && n_pairs == n_cr ? "\r\n" : "\n";
}

char *agoge_text_decode(GBytes *bytes, AgogeTextFormat *format)
{
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);
    g_autoptr(GString) text = g_string_new_len(data, (gssize)size);
    const char *charset = agoge_text_recode(text);

    if (!charset)
        return NULL;
    *format = (AgogeTextFormat){charset, g_str_has_prefix(text->str, BOM), find_newline(text->str)};
    return replace(text->str + (format->has_bom ? strlen(BOM) : 0), format->newline, "\n");
}

GBytes *agoge_text_encode(const char *text, AgogeTextFormat format, GError **error)
{
    /* Pasted lines may already end as the file's do. */
    g_autofree char *plain =
        g_str_equal(format.newline, "\n") ? g_strdup(text) : replace(text, "\r\n", "\n");
    g_autofree char *lines = replace(plain, "\n", format.newline);
    g_autofree char *whole = g_strconcat(format.has_bom ? BOM : "", lines, NULL);
    size_t size;
    char *data = g_convert(whole, -1, format.charset, "UTF-8", NULL, &size, error);

    return data ? g_bytes_new_take(data, size) : NULL;
}
