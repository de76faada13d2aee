/* Texts with slots. `@name@` stands for a slot's text; on a line of its own, for whole lines. The
 * lines from `@if name` to the next `@if` or `@end` are kept only if that slot is not empty. A
 * slot's text is never searched for further slots. */
#include <string.h>

#include "tools/export/export.h"

static void free_text(gpointer text)
{
    g_string_free(text, TRUE);
}

AgogeSlots *agoge_slots_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_text);
}

GString *agoge_slots_get(AgogeSlots *slots, const char *name)
{
    if (!g_hash_table_contains(slots, name))
        g_hash_table_insert(slots, (gpointer)name, g_string_new(NULL));
    return g_hash_table_lookup(slots, name);
}

void agoge_slots_set(AgogeSlots *slots, const char *name, const char *text)
{
    g_string_assign(agoge_slots_get(slots, name), text);
}

static const char *look_up(AgogeSlots *slots, const char *name)
{
    const GString *text = g_hash_table_lookup(slots, name);
    return text ? text->str : "";
}

static void fill_line(GString *text, const char *line, AgogeSlots *slots)
{
    g_auto(GStrv) parts = g_strsplit(line, "@", -1);
    bool is_block = g_strv_length(parts) == 3 && !*parts[0] && !*parts[2];

    for (size_t i = 0; parts[i]; i++)
        g_string_append(text, i % 2 ? look_up(slots, parts[i]) : parts[i]);
    if (!is_block)
        g_string_append_c(text, '\n');
}

char *agoge_template_fill(const char *template, AgogeSlots *slots)
{
    g_auto(GStrv) lines = g_strsplit(template, "\n", -1);
    GString *text = g_string_new(NULL);
    bool is_kept = true;

    for (char **line = lines; line[0] && line[1]; line++) {
        if (g_str_has_prefix(*line, "@if "))
            is_kept = *look_up(slots, *line + strlen("@if "));
        else if (g_str_equal(*line, "@end"))
            is_kept = true;
        else if (is_kept)
            fill_line(text, *line, slots);
    }
    return g_string_free(text, FALSE);
}
