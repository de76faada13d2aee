/* The words of `agoge debug`: elements, work-items, probes and ranges of steps. */
#include "model/debug-options.h"

#include <string.h>

#include "model/error.h"
#include "model/settings.h"
#include "model/text.h"

static bool parse_whole(char *text, uint64_t *number)
{
    return g_ascii_string_to_unsigned(g_strstrip(text), 10, 0, G_MAXSSIZE, number, NULL);
}

static bool parse_position(const char *text, AgogeShape *position)
{
    g_auto(GStrv) parts = g_strsplit(text, ",", -1);

    *position = (AgogeShape){g_strv_length(parts)};
    for (unsigned axis = 0; axis < position->rank; axis++) {
        if (axis == AGOGE_MAX_RANK || !parse_whole(parts[axis], &position->size[axis]))
            return false;
    }
    return position->rank > 0;
}

bool agoge_element_option_parse(const char *text, AgogeElementOption *element, GError **error)
{
    g_autofree char *name = g_strstrip(g_strdup(text));
    char *opening = strchr(name, '[');

    if (opening && g_str_has_suffix(name, "]")) {
        *opening = *strrchr(opening + 1, ']') = '\0';
        element->text = g_intern_string(text);
        element->name = g_intern_string(g_strchomp(name));
        if (agoge_is_identifier(name) && parse_position(opening + 1, &element->position))
            return true;
    }
    return agoge_fail(error, AGOGE_ERROR_INPUT,
                      "'%s' is not an element, such as out[5] or out[5,3]", text);
}

/* Messages put brackets around a work-item, and people paste that. */
bool agoge_work_item_parse(const char *text, AgogeWorkItem *item, GError **error)
{
    g_autofree char *bare = g_strdelimit(g_strdup(text), "()", ' ');
    AgogeShape id;

    if (!parse_position(bare, &id) || id.rank > 3)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' is not a work-item, such as 5 or 5,3",
                          text);
    item->rank = id.rank;
    for (unsigned axis = 0; axis < 3; axis++)
        item->id[axis] = id.size[axis];
    return true;
}

bool agoge_probe_parse(const char *text, const char **variable, AgogePlace *line)
{
    g_autofree char *name = g_strdup(text);
    char *at = strchr(name, '@');
    if (!at)
        return false;

    char *colon = strrchr(at, ':');
    uint64_t number = 0;
    bool has_line = parse_whole((colon ?: at) + 1, &number) && number > 0 && number <= G_MAXINT;

    *at = *(colon ?: at) = '\0';
    *variable = g_intern_string(g_strstrip(name));
    *line = (AgogePlace){colon ? g_intern_string(at + 1) : NULL, (unsigned)number};
    return has_line && agoge_is_identifier(name);
}

char *agoge_probe_name_with_line(const char *variable, const AgogePlace *line)
{
    return g_strdup_printf("%s_%u", variable, line->line);
}

bool agoge_settings_names_probe(const AgogeSettings *settings, const char *name)
{
    for (const char *const *text = agoge_settings_get_options(settings)->probes; *text; text++) {
        const char *variable;
        AgogePlace line;

        if (!agoge_probe_parse(*text, &variable, &line))
            continue;

        g_autofree char *longer = agoge_probe_name_with_line(variable, &line);
        if (g_str_equal(name, variable) || g_str_equal(name, longer))
            return true;
    }
    return false;
}

bool agoge_step_range_parse(const char *text, AgogeStepRange *range, GError **error)
{
    g_auto(GStrv) ends = g_strsplit(text, "-", 2);

    range->is_set = *ends && parse_whole(ends[0], &range->first) &&
                    parse_whole(ends[1] ?: ends[0], &range->last) && range->first <= range->last;
    if (!range->is_set)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "'%s' is not a range of steps, such as 1000-1999", text);
    return range->last - range->first < AGOGE_LARGEST_WINDOW ||
           agoge_fail(error, AGOGE_ERROR_INPUT, "a window has at most %d steps",
                      AGOGE_LARGEST_WINDOW);
}
