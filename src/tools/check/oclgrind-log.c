#include "tools/check/oclgrind.h"

#include <string.h>

static void entry_clear(gpointer data)
{
    AgogeLogEntry *entry = data;

    g_free(entry->headline);
    g_free(entry->remark);
    for (size_t i = 0; i < G_N_ELEMENTS(entry->sites); i++) {
        g_free(entry->sites[i].instruction);
        g_free(entry->sites[i].file);
    }
}

/* "At line 7 (column 14) of blur.cl:" */
static void read_location(const char *line, AgogeLogSite *site)
{
    const char *file = strstr(line, " of ");
    if (!file || !g_str_has_suffix(line, ":") || site->file)
        return;

    site->line = (unsigned)g_ascii_strtoull(line + strlen("At line "), NULL, 10);
    file += strlen(" of ");
    site->file = g_strndup(file, strlen(file) - 1);
}

/* Returns the site that the next line is about. */
static AgogeLogSite *read_detail(const char *line, AgogeLogEntry *entry, AgogeLogSite *site)
{
    if (g_str_has_prefix(line, "  ")) {
        /* The second such line quotes the source, but ignores #line in doing so. */
        if (!site->instruction)
            site->instruction = g_strdup(line + 2);
        return site;
    }
    if (g_str_has_prefix(line, "Second entity") || g_str_has_prefix(line, "Previous work-items"))
        site = &entry->sites[1];

    if (g_str_has_prefix(line, "At line "))
        read_location(line, site);
    else if (*line && !strchr(line, ':') && !entry->remark)
        entry->remark = g_strdup(line);
    return site;
}

GArray *agoge_oclgrind_log_parse(const char *text)
{
    GArray *entries = g_array_new(FALSE, TRUE, sizeof(AgogeLogEntry));
    AgogeLogEntry *entry = NULL;
    AgogeLogSite *site = NULL;

    g_array_set_clear_func(entries, entry_clear);
    for (const char *end; (end = strchr(text, '\n')); text = end + 1) {
        g_autofree char *line = g_strndup(text, (size_t)(end - text));
        if (*line == '\t' && entry) {
            site = read_detail(line + 1, entry, site);
        } else if (*line && entry && g_str_has_prefix(entry->headline, "OCLGRIND FATAL") &&
                   !entry->remark) {
            entry->remark = g_steal_pointer(&line);
        } else if (*line) {
            g_array_set_size(entries, entries->len + 1);
            entry = &g_array_index(entries, AgogeLogEntry, entries->len - 1);
            entry->headline = g_steal_pointer(&line);
            site = entry->sites;
        }
    }
    return entries;
}
