#include <string.h>

#include "formats/containers/container.h"
#include "model/error.h"
#include "model/text.h"

#define MOST_LISTED 40

bool agoge_fail_to_find_member(const char *path, const char *const *names, GError **error)
{
    g_autofree char *file = agoge_path_get_file(path);
    const char *member = agoge_path_get_member(path);
    g_autoptr(GString) list = g_string_new(NULL);
    unsigned count = g_strv_length((char **)names);

    if (count == 0)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' holds no array", file);
    for (unsigned i = 0; i < MIN(count, MOST_LISTED); i++) {
        g_autofree char *name = agoge_to_utf8(names[i], -1);
        for (char *at = name; *at; at++)
            *at = g_ascii_iscntrl(*at) ? '?' : *at;
        g_string_append_printf(list, "%s%s", i ? ", " : "", name);
    }
    if (count > MOST_LISTED)
        g_string_append_printf(list, " and %u more", count - MOST_LISTED);
    if (member)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' has no array '%s'; it has %s", file,
                          member, list->str);
    return agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' holds %u arrays: %s; name one, as in %s:%.*s",
                      file, count, list->str, file, (int)strcspn(list->str, ","), list->str);
}
