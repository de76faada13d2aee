#include "formats/paths.h"

#include <inttypes.h>
#include <string.h>

#include "formats/format.h"
#include "model/settings.h"

static char *get_extension(const char *path, size_t length)
{
    const char *dot = memrchr(path, '.', length);
    size_t rest = dot ? length - (size_t)(dot + 1 - path) : 0;

    return dot && !memchr(dot, '/', rest + 1) ? g_ascii_strdown(dot + 1, (gssize)rest)
                                              : g_strdup("");
}

/* Any other colon is part of a name. */
static size_t measure_file(const char *path)
{
    for (const char *colon = path; (colon = strchr(colon, ':')); colon++) {
        g_autofree char *extension = get_extension(path, (size_t)(colon - path));
        if (agoge_extension_is_container(extension))
            return (size_t)(colon - path);
    }
    return strlen(path);
}

char *agoge_path_get_extension(const char *path)
{
    return get_extension(path, measure_file(path));
}

char *agoge_path_get_file(const char *path)
{
    return g_strndup(path, measure_file(path));
}

const char *agoge_path_get_member(const char *path)
{
    const char *end = path + measure_file(path);
    return end[0] && end[1] ? end + 1 : NULL;
}

const char *agoge_path_name_member(const char *path, const char *name)
{
    g_autofree char *extension = agoge_path_get_extension(path);
    if (!agoge_extension_is_container(extension) || agoge_path_get_member(path))
        return path;

    g_autofree char *file = agoge_path_get_file(path);
    g_autofree char *named = g_strconcat(file, ":", name, NULL);
    return g_intern_string(named);
}

const char *agoge_settings_get_output_path(const AgogeSettings *settings, const char *name)
{
    const char *path = agoge_settings_get_options_of(settings, name)->output;
    return path ? agoge_path_name_member(path, name) : NULL;
}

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
    const char *slash = memrchr(pattern, '/', measure_file(pattern));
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
