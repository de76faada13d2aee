#include "formats/path-pattern.h"

#include <inttypes.h>
#include <string.h>

/* The length of the %d or %0Nd at the start of `text`, or 0. N has one or two digits. */
static size_t measure_number_place(const char *text)
{
    if (*text != '%')
        return 0;

    size_t n_digits = strspn(text + 1, G_CSET_DIGITS);
    bool has_width = text[1] == '0' && (n_digits == 2 || n_digits == 3);
    return (n_digits == 0 || has_width) && text[1 + n_digits] == 'd' ? n_digits + 2 : 0;
}

char *agoge_fill_path(const char *pattern, uint64_t number, const char *name)
{
    const char *slash = strrchr(pattern, '/');
    const char *own_name = slash ? slash + 1 : pattern;
    g_autoptr(GString) path = g_string_new_len(pattern, own_name - pattern);
    bool has_place = false;

    for (const char *at = own_name; *at; at++) {
        size_t length = measure_number_place(at);
        if (length > 0) {
            g_string_append_printf(path, "%0*" PRIu64, (int)g_ascii_strtoull(at + 1, NULL, 10),
                                   number);
            at += length - 1;
            has_place = true;
        } else if (name && (g_str_has_prefix(at, "%s") || g_str_has_prefix(at, "{name}"))) {
            g_string_append(path, name);
            at += strlen(*at == '%' ? "%s" : "{name}") - 1;
            has_place = true;
        } else {
            g_string_append_c(path, *at);
            at += at[0] == '%' && at[1] == '%';
        }
    }
    return has_place ? g_strdup(path->str) : NULL;
}

char *agoge_number_path(const char *pattern, uint64_t number)
{
    return agoge_fill_path(pattern, number, NULL);
}

bool agoge_path_is_numbered(const char *pattern)
{
    g_autofree char *first = agoge_number_path(pattern, 0);
    return first != NULL;
}
