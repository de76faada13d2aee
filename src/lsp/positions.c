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

static unsigned count_mark(const char *text, unsigned line)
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

/* Its line counts from 0, and its column is in bytes from 0. */
static bool read_position(JsonNode *node, const char *path, const char *text, AgogePlace *place)
{
    unsigned units;

    node = lsp_json_find(node, path);
    if (!lsp_json_get_count(node, "line", &place->line) ||
        !lsp_json_get_count(node, "character", &units))
        return false;

    const char *line = find_line(text, place->line), *at = line;
    for (; is_in_line(at) && width_of(at) <= units; at = g_utf8_next_char(at))
        units -= width_of(at);
    place->column = at - line;
    return true;
}

bool lsp_read_offset(JsonNode *node, const char *path, const char *text, size_t *offset)
{
    AgogePlace place;
    if (!read_position(node, path, text, &place))
        return false;
    *offset = find_line(text, place.line) - text + place.column;
    return true;
}

bool lsp_read_place(JsonNode *node, const char *path, const char *text, AgogePlace *place)
{
    if (!read_position(node, path, text, place))
        return false;
    place->column -= MIN(place->column, count_mark(text, place->line));
    *place = (AgogePlace){NULL, place->line + 1, place->column + 1};
    return true;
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
