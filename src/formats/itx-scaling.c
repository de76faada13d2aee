/* The commands with which a text wave file gives its waves their scaling:
 *
 *     X SetScale/P x 0,0.5,"s", wave0; SetScale y 0,0,"", wave0
 *     X SetDimLabel 0,-1,time,wave0 */
#include <string.h>

#include "formats/igor.h"
#include "model/number.h"
#include "model/text.h"

#define NUMBER "\\s*([-+.\\de]+)\\s*,"
#define WAVE_LIST "([^;\"]*)"

static const char commands[] =
    "(?:^\\s*X\\s|;)\\s*(?:SetScale\\s*(?:/([PI]))?\\s+([xyzt])\\s*,?" NUMBER NUMBER
    "\\s*(?:\"((?:[^\"\\\\]|\\\\.){0,255})\"\\s*,)?" WAVE_LIST
    "|SetDimLabel\\s+([0-3])\\s*,\\s*-1\\s*,\\s*'?([^,';]{1,31})'?\\s*," WAVE_LIST ")";

enum {
    GROUP_MODE = 1,
    GROUP_LETTER,
    GROUP_FIRST,
    GROUP_SECOND,
    GROUP_UNIT,
    GROUP_SCALED,
    GROUP_DIMENSION,
    GROUP_LABEL,
    GROUP_LABELLED,
};

static bool names_wave(const char *list, const char *wave)
{
    g_auto(GStrv) names = agoge_split_list(list);

    for (char **name = names; *name; name++) {
        if (g_ascii_strcasecmp(g_strstrip(g_strdelimit(*name, "'", ' ')), wave) == 0)
            return true;
    }
    return false;
}

/* The second number is the step with /P, the last point with /I, and else the point after that. */
static AgogeAxisScale read_scale(char **groups, size_t size)
{
    double first = g_ascii_strtod(groups[GROUP_FIRST], NULL),
           second = g_ascii_strtod(groups[GROUP_SECOND], NULL);
    char mode = g_ascii_toupper(*groups[GROUP_MODE]);
    g_autofree char *unit = g_regex_match_simple("\\\\[^\\\\\"]|\\\\$", groups[GROUP_UNIT], 0, 0)
                                ? g_strdup(groups[GROUP_UNIT])
                                : g_strcompress(groups[GROUP_UNIT]);

    return agoge_igor_make_scale(
        first, mode == 'P' ? second : (second - first) / ((double)size - (mode == 'I')), unit);
}

static void apply_command(char **groups, const char *wave, const AgogeShape *shape,
                          AgogeAxisScale *scales)
{
    if (g_strv_length(groups) > GROUP_LABELLED) {
        if (names_wave(groups[GROUP_LABELLED], wave))
            scales[*groups[GROUP_DIMENSION] - '0'].name =
                g_intern_string(g_strstrip(groups[GROUP_LABEL]));
        return;
    }

    size_t axis = strcspn("xyzt", (char[]){g_ascii_tolower(*groups[GROUP_LETTER]), '\0'});
    if (axis < shape->rank && names_wave(groups[GROUP_SCALED], wave)) {
        const char *name = scales[axis].name;
        scales[axis] = read_scale(groups, shape->size[axis]);
        scales[axis].name = name;
    }
}

void agoge_itx_read_scaling(const char *text, const char *wave, const AgogeShape *shape,
                            AgogeAxisScale *scales)
{
    g_autoptr(GRegex) pattern = g_regex_new(commands, G_REGEX_CASELESS, 0, NULL);

    for (const char *at = text; (at = strchr(at, '\n'));) {
        at += strspn(at, "\n \t");
        if (g_ascii_toupper(*at) != 'X')
            continue;

        g_autofree char *line = agoge_to_utf8(at, (gssize)strcspn(at, "\n"));
        g_autoptr(GMatchInfo) match = NULL;
        if (g_regex_match_simple("^X\\s*//", line, G_REGEX_CASELESS, 0))
            continue;
        for (g_regex_match(pattern, line, 0, &match); g_match_info_matches(match);
             g_match_info_next(match, NULL)) {
            g_auto(GStrv) groups = g_match_info_fetch_all(match);
            apply_command(groups, wave, shape, scales);
        }
    }
}

void agoge_itx_append_scaling(GString *text, const char *wave, const AgogeArray *array)
{
    for (unsigned axis = 0; axis < agoge_array_get_shape(array)->rank; axis++) {
        const AgogeAxisScale *scale = &agoge_array_get_calibration(array)->axes[axis];
        if (scale->step != 0) {
            g_string_append_printf(text, "X SetScale/P %c ", "xyzt"[axis]);
            agoge_number_append(text, AGOGE_DOUBLE, &scale->start);
            agoge_number_append(g_string_append_c(text, ','), AGOGE_DOUBLE, &scale->step);
            agoge_itx_append_string(g_string_append_c(text, ','), scale->unit ? scale->unit : "");
            g_string_append_printf(text, ", %s\n", wave);
        }

        g_autofree char *label = scale->name ? agoge_igor_make_name(scale->name) : NULL;
        if (label)
            g_string_append_printf(text, "X SetDimLabel %u,-1,'%s',%s\n", axis, label, wave);
    }
}
