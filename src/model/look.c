/* The words of the option "view". */
#include <agoge/unstable/look.h>

#include <math.h>
#include <string.h>

#include "model/error.h"
#include "model/text.h"

#define LARGEST_ZOOM 1024

/* Each is in the order of its enum, and ends with NULL. */
static const char *const view_words[] = {"auto",      "text",   "image", "heat-map",
                                         "surface",   "points", "plot",  "history",
                                         "histogram", "table",  NULL};
static const char *const colour_words[] = {"heat",   "grey",   "fire", "diverging",
                                           "cyclic", "labels", NULL};
static const char *const spacing_words[] = {"auto", "linear", "log", NULL};

/* For the message about a word that is none. */
static const char *const other_words[] = {"LOW:HIGH", "log",       "linear",    "magnitude",
                                          "arrows",   "part:NAME", "over:NAME", "opacity:F",
                                          "z:SLICE",  "zoom:F",    "beside",    NULL};

static bool find(const char *const *words, const char *word, unsigned *index)
{
    for (*index = 0; words[*index]; ++*index) {
        if (g_ascii_strcasecmp(words[*index], word) == 0)
            return true;
    }
    return false;
}

static bool read_number(const char *text, double *number)
{
    char *end;

    *number = g_ascii_strtod(text, &end);
    return end != text && !*end && isfinite(*number);
}

static bool fail_unknown(const char *word, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

    g_strv_builder_addv(builder, (const char **)colour_words);
    g_strv_builder_addv(builder, (const char **)other_words);
    g_strv_builder_addv(builder, (const char **)view_words + 1);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_autofree char *hint = agoge_hint(word, (const char *const *)words, "there are");
    return agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' is not a way to show a result%s", word, hint);
}

static bool read_plain_word(const char *word, AgogeLook *look, GError **error)
{
    unsigned index;

    if (find(colour_words, g_ascii_strcasecmp(word, "gray") == 0 ? "grey" : word, &index)) {
        look->colours = index;
        look->has_colours = true;
    } else if (find(view_words, word, &index)) {
        look->view = index;
    } else if (find(spacing_words, word, &index)) {
        look->spacing = index;
    } else if (g_str_equal(word, "magnitude")) {
        look->part = g_intern_string(word);
    } else if (g_str_equal(word, "arrows")) {
        look->has_arrows = true;
    } else if (g_str_equal(word, "beside")) {
        look->is_beside = true;
    } else {
        return fail_unknown(word, error);
    }
    return true;
}

static bool read_range(const char *word, const char *low, const char *high, AgogeLook *look,
                       GError **error)
{
    look->has_low = *low != '\0';
    look->has_high = *high != '\0';
    if (look->has_low && !read_number(low, &look->range.low))
        return g_ascii_isalpha(*low)
                   ? fail_unknown(word, error)
                   : agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' is not a number", low);
    return !look->has_high || read_number(high, &look->range.high) ||
           agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' is not a number", high);
}

static bool read_amount(const char *key, const char *text, double most, double *amount,
                        GError **error)
{
    return (read_number(text, amount) && *amount > 0 && *amount <= most) ||
           agoge_fail(error, AGOGE_ERROR_INPUT, "the %s is above 0 and at most %g, not '%s'", key,
                      most, text);
}

static const char *const beyond_words[] = {"c", "t", "series", NULL};

static bool read_slice(const char *axis, const char *text, AgogeLook *look, GError **error)
{
    guint64 slice;

    if (!g_ascii_string_to_unsigned(text, 10, 0, G_MAXSSIZE, &slice, NULL))
        return agoge_fail(error, AGOGE_ERROR_INPUT, "a slice is counted from 0, and cannot be '%s'",
                          text);
    for (size_t i = 0; beyond_words[i]; i++) {
        if (g_str_equal(axis, beyond_words[i])) {
            look->beyond[i] = (AgogeLookPosition){g_intern_string(axis), slice};
            return true;
        }
    }
    look->has_slice = true;
    look->axis = (unsigned)(*axis - 'x');
    look->slice = slice;
    return true;
}

static bool read_word(const char *word, AgogeLook *look, GError **error)
{
    if (!strchr(word, ':'))
        return read_plain_word(word, look, error);

    g_auto(GStrv) halves = g_strsplit(word, ":", 2);
    const char *key = g_strstrip(halves[0]), *value = g_strstrip(halves[1]);
    if (g_str_equal(key, "opacity"))
        return read_amount(key, value, 1, &look->opacity, error);
    if (g_str_equal(key, "zoom"))
        return read_amount(key, value, LARGEST_ZOOM, &look->zoom, error);
    if ((strlen(key) == 1 && strchr("xyz", *key)) || g_strv_contains(beyond_words, key))
        return read_slice(key, value, look, error);
    if (!g_str_equal(key, "part") && !g_str_equal(key, "over"))
        return read_range(word, key, value, look, error);
    *(*key == 'p' ? &look->part : &look->under) = g_intern_string(value);
    return *value || agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' needs a name after it", word);
}

static bool check_range(const AgogeLook *look, GError **error)
{
    if (look->has_low && look->has_high && look->range.low >= look->range.high)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "a range goes from its low end to a higher one");
    if (look->spacing == AGOGE_SPACING_LOGARITHMIC &&
        ((look->has_low && look->range.low <= 0) || (look->has_high && look->range.high <= 0)))
        return agoge_fail(error, AGOGE_ERROR_INPUT, "a logarithmic range lies above 0");
    return true;
}

bool agoge_look_parse(const char *text, AgogeLook *look, GError **error)
{
    g_auto(GStrv) words = agoge_split_list(text);

    *look = (AgogeLook){0};
    for (char **word = words; *word; word++) {
        if (**word && !read_word(*word, look, error))
            return false;
    }
    return check_range(look, error);
}

static void append_range(GString *text, const AgogeLook *look)
{
    g_string_append_c(text, ',');
    if (look->has_low)
        agoge_append(text, "%.15g", look->range.low);
    g_string_append_c(text, ':');
    if (look->has_high)
        agoge_append(text, "%.15g", look->range.high);
}

char *agoge_look_to_text(const AgogeLook *look)
{
    g_autoptr(GString) text = g_string_new(NULL);

    if (look->view)
        agoge_append(text, ",%s", view_words[look->view]);
    if (look->has_colours)
        agoge_append(text, ",%s", colour_words[look->colours]);
    if (look->has_low || look->has_high)
        append_range(text, look);
    if (look->spacing)
        agoge_append(text, ",%s", spacing_words[look->spacing]);
    if (look->part)
        agoge_append(text, g_str_equal(look->part, "magnitude") ? ",%s" : ",part:%s", look->part);
    if (look->has_arrows)
        agoge_append(text, ",arrows");
    if (look->under)
        agoge_append(text, ",over:%s", look->under);
    if (look->opacity > 0)
        agoge_append(text, ",opacity:%g", look->opacity);
    if (look->has_slice)
        agoge_append(text, ",%c:%zu", 'x' + look->axis, look->slice);
    for (const AgogeLookPosition *at = look->beyond; at < look->beyond + AGOGE_MOST_BEYOND; at++) {
        if (at->axis && g_strv_contains(beyond_words, at->axis))
            agoge_append(text, ",%s:%zu", at->axis, at->position);
    }
    if (look->zoom > 0)
        agoge_append(text, ",zoom:%g", look->zoom);
    if (look->is_beside)
        agoge_append(text, ",beside");
    return g_strdup(text->str + (text->len > 0));
}
