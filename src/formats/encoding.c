#include "formats/encoding.h"

#include <string.h>

#define BYTE_ORDER_MARK "\ufeff"

/* In the order of trial. A detector is no help: uchardet and ICU both take a file of numbers with
 * one "µm" in it for another encoding. Latin-1 has the five bytes that Windows-1252 lacks. */
static const char *const encodings[] = {"UTF-32LE", "UTF-32BE",     "UTF-16LE",
                                        "UTF-16BE", "WINDOWS-1252", "ISO-8859-1"};

const char *agoge_text_recode(GString *text)
{
    if (g_utf8_validate_len(text->str, text->len, NULL))
        return "UTF-8";
    for (size_t i = 0; i < G_N_ELEMENTS(encodings); i++) {
        gsize size;
        g_autofree char *utf8 =
            g_convert(text->str, (gssize)text->len, "UTF-8", encodings[i], NULL, &size, NULL);
        if (!utf8 || strlen(utf8) != size)
            continue;
        /* Almost any bytes convert from UTF-16, but only text gives a mark, a line end or ASCII. */
        if (!g_str_has_prefix(encodings[i], "UTF") || g_str_has_prefix(utf8, BYTE_ORDER_MARK) ||
            strpbrk(utf8, "\r\n") || g_str_is_ascii(utf8)) {
            g_string_assign(text, utf8);
            return encodings[i];
        }
    }
    return NULL;
}

void agoge_text_drop_mark(GString *text)
{
    if (g_str_has_prefix(text->str, BYTE_ORDER_MARK))
        g_string_erase(text, 0, strlen(BYTE_ORDER_MARK));
}

/* CR CR LF is one line end too: Python writes it on Windows. */
static void unify_line_ends(GString *text)
{
    char *to = strchr(text->str, '\r');
    if (!to)
        return;
    for (const char *from = to; *from; from++) {
        if (*from != '\r')
            *to++ = *from;
        else if (from[1] != '\n' && !(from[1] == '\r' && from[2] == '\n'))
            *to++ = '\n';
    }
    g_string_truncate(text, (gsize)(to - text->str));
}

bool agoge_text_normalize(GString *text)
{
    /* Once before, since Windows-1252 would make three letters of UTF-8's mark. */
    agoge_text_drop_mark(text);
    if (!agoge_text_recode(text))
        return false;
    agoge_text_drop_mark(text);
    unify_line_ends(text);
    return true;
}
