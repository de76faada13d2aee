#include <string.h>

#include "server.h"

static const char *find_line(const char *text, unsigned index)
{
    for (; index > 0 && *text; index--) {
        text += strcspn(text, "\r\n");
        text += *text == '\r';
        text += *text == '\n';
    }
    return text;
}

/* The bytes of a byte order mark at the start of this line. */
static int count_mark(const char *text, unsigned line)
{
    static const char mark[] = "\xef\xbb\xbf";
    return line == 0 && strncmp(text, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
}

static bool is_in_line(const char *at)
{
    return *at && *at != '\r' && *at != '\n';
}

static unsigned width_of(const char *character)
{
    return g_utf8_get_char(character) > 0xffff ? 2 : 1;
}

unsigned lsp_count_units(const char *line, size_t size)
{
    unsigned units = 0;

    for (const char *at = line; is_in_line(at) && (size_t)(at - line) < size;
         at = g_utf8_next_char(at))
        units += width_of(at);
    return units;
}

const char *lsp_read_position(JsonNode *node, const char *text, AgogePlace *place)
{
    unsigned index, units;
    if (!lsp_json_get_count(node, "line", &index) || !lsp_json_get_count(node, "character", &units))
        return NULL;

    const char *line = find_line(text, index), *at = line;
    for (; is_in_line(at) && width_of(at) <= units; at = g_utf8_next_char(at))
        units -= width_of(at);
    if (place)
        *place = (AgogePlace){NULL, index + 1, MAX(at - line - count_mark(text, index), 0) + 1};
    return at;
}

static GVariant *place_to_variant(const char *text, unsigned line, unsigned column)
{
    unsigned index = MAX(line, 1) - 1;
    size_t bytes = (size_t)MAX(column, 1) - 1 + count_mark(text, index);

    return g_variant_new_parsed("{'line': %u, 'character': %u}", index,
                                lsp_count_units(find_line(text, index), bytes));
}

GVariant *lsp_range_to_variant(const char *text, const AgogeRange *range)
{
    return g_variant_new_parsed("{'start': %*, 'end': %*}",
                                place_to_variant(text, range->start.line, range->start.column),
                                place_to_variant(text, range->end_line, range->end_column));
}
