#include "framing.h"

#include <string.h>

/* Only the end of a longer header line is read, so that endless noise takes no memory. */
#define LONGEST_LINE 256

void lsp_framer_feed(LspFramer *framer, const void *bytes, size_t size)
{
    g_string_erase(framer->bytes, 0, (gssize)framer->start);
    framer->start = 0;
    g_string_append_len(framer->bytes, bytes, (gssize)size);
}

/* The field counts anywhere in a line: after a wrong length, the rest of a body precedes it. */
static void read_field(LspFramer *framer, const char *line, size_t size)
{
    static const char name[] = "content-length:";
    size_t kept = MIN(size, LONGEST_LINE);
    char text[LONGEST_LINE + 1] = "";
    guint64 length = 0;

    for (size_t i = 0; i < kept; i++) {
        char c = line[size - kept + i];
        text[i] = g_ascii_tolower(c ? c : '?');
    }
    framer->has_header = true;

    char *field = g_strrstr(text, name);
    if (!field)
        return;
    framer->has_length = g_ascii_string_to_unsigned(g_strstrip(field + strlen(name)), 10, 0,
                                                    LSP_MAX_BODY_SIZE, &length, NULL);
    framer->length = length;
}

/* Returns whether the header is complete. */
static bool read_header(LspFramer *framer)
{
    for (;;) {
        const char *line = framer->bytes->str + framer->start;
        size_t left = framer->bytes->len - framer->start;
        const char *end = memchr(line, '\n', left);
        if (!end) {
            framer->start += left - MIN(left, LONGEST_LINE);
            return false;
        }
        size_t size = end - line;
        framer->start += size + 1;
        if (size > 1 || (size == 1 && *line != '\r'))
            read_field(framer, line, size);
        else if (framer->has_header)
            return true;
    }
}

LspFrame lsp_framer_next(LspFramer *framer, GBytes **body)
{
    if (!framer->is_in_body) {
        if (!read_header(framer))
            return LSP_FRAME_INCOMPLETE;
        framer->is_in_body = framer->has_length;
        framer->has_header = framer->has_length = false;
        if (!framer->is_in_body)
            return LSP_FRAME_MALFORMED;
    }
    if (framer->bytes->len - framer->start < framer->length)
        return LSP_FRAME_INCOMPLETE;
    *body = g_bytes_new(framer->bytes->str + framer->start, framer->length);
    framer->start += framer->length;
    framer->is_in_body = false;
    return LSP_FRAME_MESSAGE;
}
