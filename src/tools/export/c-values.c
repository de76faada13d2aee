/* Values of the mirrored types, as initializers and as calls of printf. */
#include <math.h>
#include <string.h>

#include "model/number.h"
#include "tools/export/c-types.h"

#define LARGEST_SPELLED 512 /* bytes */
#define MOST_SHOWN 24       /* numbers of one element */

static void spell_number(GString *code, AgogeScalar scalar, const void *data)
{
    double value = agoge_scalar_read(scalar, data);
    size_t start = code->len;

    if (scalar == AGOGE_HALF) {
        g_string_append_printf(code, "0x%04x", (unsigned)agoge_scalar_read(AGOGE_USHORT, data));
    } else if (!isfinite(value)) {
        g_string_append(code, isnan(value) ? "NAN" : value < 0 ? "-INFINITY" : "INFINITY");
    } else if (scalar == AGOGE_LONG && agoge_number_read_integer(scalar, data) == INT64_MIN) {
        g_string_append(code, "CL_LONG_MIN");
    } else {
        agoge_number_append(code, scalar, data);
        if (agoge_scalar_is_float(scalar) && !strpbrk(code->str + start, ".e"))
            g_string_append(code, ".0");
        if (scalar == AGOGE_FLOAT || scalar == AGOGE_ULONG)
            g_string_append_c(code, scalar == AGOGE_FLOAT ? 'f' : 'u');
    }
}

static bool spell(AgogeMirrors *mirrors, GString *code, const AgogeType *type, const uint8_t *data);

static bool spell_struct(AgogeMirrors *mirrors, GString *code, const AgogeType *type,
                         const uint8_t *data)
{
    for (size_t i = 0; i < type->n_fields; i++) {
        const AgogeField *field = &type->fields[i];
        const char *name = agoge_mirrors_get_field(mirrors, type, i);
        if (!name || (i > 0 && field->offset == 0))
            return false;
        g_string_append_printf(code, "%s.%s = ", i ? ", " : "{", name);
        if (!spell(mirrors, code, field->type, data + field->offset))
            return false;
    }
    g_string_append_c(code, '}');
    return type->n_fields > 0;
}

static bool spell(AgogeMirrors *mirrors, GString *code, const AgogeType *type, const uint8_t *data)
{
    if (type->kind == AGOGE_TYPE_STRUCT)
        return spell_struct(mirrors, code, type, data);
    if (type->kind == AGOGE_TYPE_NUMBER && type->width == 1) {
        spell_number(code, type->scalar, data);
        return true;
    }

    /* A vector is a union around an array. */
    bool is_vector = type->kind == AGOGE_TYPE_NUMBER;
    const AgogeType *part = is_vector ? agoge_type_number(type->scalar, 1) : type->element;
    g_string_append(code, is_vector ? "{{" : "{");
    for (size_t i = 0; i < (is_vector ? type->width : type->length); i++) {
        g_string_append(code, i ? ", " : "");
        if (!spell(mirrors, code, part, data + i * part->size))
            return false;
    }
    g_string_append(code, is_vector ? "}}" : "}");
    return true;
}

char *agoge_mirrors_spell(AgogeMirrors *mirrors, const AgogeType *type, const void *value)
{
    GString *code = g_string_new(NULL);
    bool is_spelled = type->size <= LARGEST_SPELLED && spell(mirrors, code, type, value);
    return g_string_free(code, !is_spelled);
}

typedef struct {
    AgogeMirrors *mirrors;
    GString *format;
    GString *arguments;
    unsigned count;
} Printout;

static void show_number(Printout *printout, AgogeScalar scalar, const char *expression)
{
    static const struct {
        const char *format;
        const char *cast;
    } ways[] = {
        [AGOGE_CHAR] = {"%d", ""},
        [AGOGE_UCHAR] = {"%d", ""},
        [AGOGE_SHORT] = {"%d", ""},
        [AGOGE_USHORT] = {"%d", ""},
        [AGOGE_INT] = {"%d", ""},
        [AGOGE_UINT] = {"%u", ""},
        [AGOGE_LONG] = {"%lld", "(long long)"},
        [AGOGE_ULONG] = {"%llu", "(unsigned long long)"},
        [AGOGE_HALF] = {"0x%04x", "(unsigned)"},
        [AGOGE_FLOAT] = {"%.7g", ""},
        [AGOGE_DOUBLE] = {"%.15g", ""},
    };

    g_string_append(printout->format, ways[scalar].format);
    g_string_append_printf(printout->arguments, ", %s%s", ways[scalar].cast, expression);
    printout->count++;
}

static void show(Printout *printout, const AgogeType *type, const char *expression)
{
    bool is_struct = type->kind == AGOGE_TYPE_STRUCT;
    bool is_array = type->kind == AGOGE_TYPE_ARRAY;
    size_t count = is_struct ? type->n_fields : is_array ? type->length : type->width;

    if (type->kind == AGOGE_TYPE_NUMBER && count == 1) {
        show_number(printout, type->scalar, expression);
        return;
    }
    g_string_append_c(printout->format, is_struct ? '{' : '(');
    for (size_t i = 0; i < count; i++) {
        const char *field = is_struct ? agoge_mirrors_get_field(printout->mirrors, type, i) : NULL;
        if (is_struct && !field)
            continue;
        g_string_append(printout->format, i ? ", " : "");
        if (printout->count >= MOST_SHOWN) {
            g_string_append(printout->format, "...");
            break;
        }

        g_autofree char *part =
            field ? g_strconcat(expression, ".", field, NULL)
                  : g_strdup_printf("%s%s[%zu]", expression, is_array ? "" : ".s", i);
        if (field)
            g_string_append_printf(printout->format, "%s: ", field);
        show(printout,
             field      ? type->fields[i].type
             : is_array ? type->element
                        : agoge_type_number(type->scalar, 1),
             part);
    }
    g_string_append_c(printout->format, is_struct ? '}' : ')');
}

char *agoge_mirrors_show(AgogeMirrors *mirrors, const AgogeType *type, const char *expression)
{
    g_autoptr(GString) format = g_string_new(NULL);
    g_autoptr(GString) arguments = g_string_new(NULL);

    show(&(Printout){mirrors, format, arguments, 0}, type, expression);
    return g_strdup_printf("\" %s\"%s", format->str, arguments->str);
}
