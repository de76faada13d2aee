#include "analyzer/kernels.h"

#include <math.h>
#include <string.h>

#include "model/text.h"

/* Each of these returns what is wrong, or NULL. */
typedef const char *(*ApplyFunc)(AgogeParam *param, const char *value);

static bool holds(const AgogeParam *param, AgogeScalar one, AgogeScalar other)
{
    const AgogeType *type = param->type;
    return type && type->kind == AGOGE_TYPE_NUMBER &&
           (type->scalar == one || type->scalar == other);
}

static const char *apply_out(AgogeParam *param, const char *value)
{
    if (param->kind != AGOGE_KIND_BUFFER && param->kind != AGOGE_KIND_IMAGE)
        return "it is for global pointers and images";
    if (param->access == AGOGE_ACCESS_READ_ONLY)
        return "the parameter is declared read-only";
    param->access = AGOGE_ACCESS_WRITE_ONLY;
    return NULL;
}

static const char *apply_symbol(AgogeParam *param, const char *value)
{
    if (!holds(param, AGOGE_CHAR, AGOGE_UCHAR))
        return "it is for char and uchar";
    param->is_symbol = true;
    return NULL;
}

static const char *apply_iteration(AgogeParam *param, const char *value)
{
    if (param->kind != AGOGE_KIND_SCALAR || !holds(param, AGOGE_UINT, AGOGE_INT) ||
        param->type->width != 1)
        return "it is for a uint or an int that is passed by value";
    param->is_iteration = true;
    return NULL;
}

static const char *keep_once(const char **mark, const char *value)
{
    if (*mark)
        return "the parameter has one already";
    *mark = g_intern_string(value);
    return NULL;
}

static const char *apply_value(AgogeParam *param, const char *value)
{
    return keep_once(&param->value_mark, value);
}

static const char *apply_size(AgogeParam *param, const char *value)
{
    if (param->kind == AGOGE_KIND_SCALAR || param->kind == AGOGE_KIND_SAMPLER)
        return "it is for pointers and images";
    return keep_once(&param->size_mark, value);
}

static bool parse_bound(char *text, double *bound)
{
    char *end = NULL;
    *bound = g_ascii_strtod(g_strstrip(text), &end);
    return end != text && isfinite(*bound) && (!*end || g_str_equal(end, "f"));
}

static const char *apply_range(AgogeParam *param, const char *value)
{
    g_auto(GStrv) bounds = g_strsplit(value, "..", -1);
    double low, high;

    if (param->kind != AGOGE_KIND_SCALAR || param->type->kind != AGOGE_TYPE_NUMBER)
        return "it is for numbers that are passed by value";
    if (g_strv_length(bounds) != 2 || !parse_bound(bounds[0], &low) ||
        !parse_bound(bounds[1], &high))
        return "write two numbers, as in /*range: 0..10*/";
    if (low >= high)
        return "the first number must be the lower one";
    if (param->has_range)
        return "the parameter has one already";
    param->has_range = true;
    param->range[0] = low;
    param->range[1] = high;
    return NULL;
}

static const struct {
    const char *name;
    const char *usage; /* NULL for a mark without a value */
    ApplyFunc apply;
} marks[] = {
    {"out", NULL, apply_out},
    {"symbol", NULL, apply_symbol},
    {"iteration", NULL, apply_iteration},
    {"value", "write it as /*value: VALUE*/", apply_value},
    {"size", "write it as /*size: EXPRESSION*/", apply_size},
    {"range", "write it as /*range: LOW..HIGH*/", apply_range},
};

/* The inside of a block comment, on one line. */
static char *inside_of(const char *comment)
{
    g_autofree char *text = agoge_to_utf8(comment + 2, (gssize)strlen(comment) - 4);
    g_autoptr(GRegex) line_end = g_regex_new("\\s*\\\\?[\r\n]\\s*", 0, 0, NULL);
    return g_strstrip(g_regex_replace_literal(line_end, text, -1, 0, " ", 0, NULL));
}

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t");
}

/* Prose may start with the name of a mark too: "size of a row", "out of range". */
static const char *apply(size_t mark, AgogeParam *param, const char *rest)
{
    if (!marks[mark].usage)
        return *rest ? NULL : marks[mark].apply(param, NULL);
    if (*rest == ':' && *skip_spaces(rest + 1))
        return marks[mark].apply(param, skip_spaces(rest + 1));
    return *rest == ':' || *rest == '=' || g_ascii_isdigit(*rest) ? marks[mark].usage : NULL;
}

char *agoge_apply_mark(AgogeParam *param, const char *comment)
{
    if (strlen(comment) < 4 || !g_str_has_prefix(comment, "/*"))
        return NULL;

    g_autofree char *text = inside_of(comment);
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        size_t length = strlen(marks[i].name);
        if (!g_str_has_prefix(text, marks[i].name) || g_ascii_isalnum(text[length]))
            continue;
        const char *fault = apply(i, param, skip_spaces(text + length));
        if (fault)
            return g_strdup_printf("the mark '%s' on '%s' is ignored: %s", marks[i].name,
                                   param->name, fault);
    }
    return NULL;
}
