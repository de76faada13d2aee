#include "speed/form.h"

#include "model/text.h"

#define LARGEST_GROUP_SIDE (1 << 16)
#define MOST_UNROLLED 64

char *agoge_form_to_text(const AgogeForm *form)
{
    GString *text = g_string_new(NULL);

    if (form->is_bare)
        g_string_append(text, " bare");
    if (form->tile[0])
        agoge_append(text, " tile=%ux%u", form->tile[0], form->tile[1]);
    if (form->group[0])
        agoge_append(text, " group=%ux%u", form->group[0], form->group[1]);
    if (form->group[2] > 1)
        agoge_append(text, "x%u", form->group[2]);
    if (form->along)
        agoge_append(text, " along=%c", "xyz"[form->along]);
    if (form->unroll)
        agoge_append(text, " unroll=%u", form->unroll);
    agoge_append(text, "%s%s", form->merges ? " merge" : "", form->has_plain_loops ? " loops" : "");
    return g_string_free(
        text->len ? g_string_erase(text, 0, 1) : g_string_append(text, "constants"), FALSE);
}

static bool parse_numbers(const char *word, const char *name, uint32_t *numbers, size_t count)
{
    g_auto(GStrv) parts =
        g_str_has_prefix(word, name) ? g_strsplit(word + strlen(name), "x", -1) : NULL;
    bool is_fine = parts && *parts && g_strv_length(parts) <= count;

    for (size_t i = 0; is_fine && i < count; i++) {
        guint64 number = 1;
        is_fine = i >= g_strv_length(parts) ||
                  g_ascii_string_to_unsigned(parts[i], 10, 1, LARGEST_GROUP_SIDE, &number, NULL);
        numbers[i] = (uint32_t)number;
    }
    return is_fine;
}

bool agoge_form_parse(const char *text, AgogeForm *form)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);

    *form = (AgogeForm){.is_bare = g_str_equal(text, "bare")};
    for (char **word = words; *word && !form->is_bare; word++) {
        if (g_str_equal(*word, "along=y") || g_str_equal(*word, "along=z"))
            form->along = (uint32_t)((*word)[strlen("along=")] - 'x');
        else if (g_str_equal(*word, "merge"))
            form->merges = true;
        else if (g_str_equal(*word, "loops"))
            form->has_plain_loops = true;
        else if (!g_str_equal(*word, "constants") &&
                 !parse_numbers(*word, "tile=", form->tile, 2) &&
                 !parse_numbers(*word, "group=", form->group, 3) &&
                 !parse_numbers(*word, "unroll=", &form->unroll, 1))
            return false;
    }
    return agoge_form_is_valid(form);
}

bool agoge_form_is_valid(const AgogeForm *form)
{
    uint64_t lanes = (uint64_t)form->tile[0] * form->tile[1];
    bool has_group = form->group[0] && form->group[1] && form->group[2];

    return form->along < 3 && form->unroll <= MOST_UNROLLED && lanes <= AGOGE_MOST_LANES_IN_TILE &&
           MAX(form->group[0], MAX(form->group[1], form->group[2])) <= LARGEST_GROUP_SIDE &&
           (form->tile[0] ? lanes > 0 && has_group : has_group || !form->group[0]);
}
