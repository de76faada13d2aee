/* The device's types and their values, in the host's C. A struct of the device gets a "mirror": a C
 * struct with each gap spelled out as padding, so that the host's alignments do not matter. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "model/number.h"
#include "tools/export/export.h"

#define LARGEST_SPELLED 512 /* bytes */
#define MOST_SHOWN 24       /* numbers of one element */

typedef struct {
    const char *name;
    const char *fields[]; /* NULL for one that it lacks */
} Mirror;

static bool is_union(const AgogeType *type)
{
    for (size_t i = 0; i < type->n_fields; i++) {
        if (type->fields[i].offset > 0)
            return false;
    }
    return type->n_fields > 1;
}

static bool is_packed(const AgogeType *type)
{
    for (size_t i = 0; i < type->n_fields; i++) {
        size_t alignment = MAX(type->fields[i].type->alignment, 1);
        if (type->fields[i].offset % alignment || alignment > type->alignment)
            return true;
    }
    return false;
}

static void append_padding(AgogeExport *export, const char *scope, size_t from, size_t to,
                           GString *code)
{
    if (to > from)
        agoge_append(code, "    cl_uchar %s[%zu];\n", CLAIM(scope, "padding_%zu", from), to - from);
}

/* C99 has no unnamed unions, so a field that overlaps an earlier one becomes a mere comment. */
static const char *write_fields(AgogeExport *export, const AgogeType *type, Mirror *mirror)
{
    const char *scope = TEXT("fields of %p", (const void *)type);
    GString *code = g_string_new(NULL);
    bool overlaps = is_union(type);
    size_t end = 0;

    for (size_t i = 0; i < type->n_fields; i++)
        mirror->fields[i] = CLAIM(scope, "%s", type->fields[i].name);
    for (size_t i = 0; i < type->n_fields; i++) {
        const AgogeField *field = &type->fields[i];
        const char *declaration = agoge_export_declare(export, field->type, mirror->fields[i]);
        if (field->type->size == 0 || (field->offset < end && !overlaps)) {
            agoge_append(code, "    /* %s is at byte %zu */\n", declaration, field->offset);
            mirror->fields[i] = NULL;
            continue;
        }
        append_padding(export, scope, end, field->offset, code);
        agoge_append(code, "    %s;\n", declaration);
        end = MAX(end, field->offset + field->type->size);
    }
    if (end < type->size)
        append_padding(export, scope, overlaps ? 0 : end, type->size, code);
    return OWN(g_string_free(code, FALSE));
}

static const Mirror *get_mirror(AgogeExport *export, const AgogeType *type)
{
    const char *key = TEXT("struct %p", (const void *)type);
    if (RECALL(key))
        return RECALL(key);

    Mirror *mirror = OWN(g_malloc(sizeof *mirror + type->n_fields * sizeof *mirror->fields));
    const char *fields = write_fields(export, type, mirror);
    const char *macro = SLOT("K")->str;
    GString *code = SLOT("types");
    bool packs = is_packed(type);

    mirror->name = CLAIM("file", "%s_%s", export->prefix, type->name);
    agoge_slots_set(export->slots, "structs", "yes");
    agoge_append(code, "%stypedef %s {\n%s} %s;\n%s\n", packs ? "#pragma pack(push, 1)\n" : "",
                 is_union(type) ? "union" : "struct", fields, mirror->name,
                 packs ? "#pragma pack(pop)\n" : "");
    agoge_append(code, "%s_ASSERT(sizeof(%s) == %zu);\n", macro, mirror->name, type->size);
    for (size_t i = 0; i < type->n_fields; i++) {
        if (mirror->fields[i])
            agoge_append(code, "%s_ASSERT(offsetof(%s, %s) == %zu);\n", macro, mirror->name,
                         mirror->fields[i], type->fields[i].offset);
    }
    g_string_append_c(code, '\n');
    return agoge_export_remember(export, key, mirror);
}

/* A C enum has no fixed size, so only the constants carry over, as far as an int holds them. */
static void define_enumerators(AgogeExport *export, const AgogeType *type)
{
    const char *key = TEXT("enum %p", (const void *)type);
    g_autoptr(GString) constants = g_string_new(NULL);

    for (size_t i = 0; !RECALL(key) && i < type->n_enumerators; i++) {
        const AgogeEnumerator *item = &type->enumerators[i];
        if (item->value >= INT32_MIN && item->value <= INT32_MAX)
            agoge_append(constants, "    %s = %" PRId64 ",\n",
                         CLAIM("file", "%s_%s", export->prefix, item->name), item->value);
    }
    if (constants->len > 0)
        agoge_append(SLOT("types"), "enum {\n%s};\n\n", constants->str);
    agoge_export_remember(export, key, type);
}

const char *agoge_export_declare(AgogeExport *export, const AgogeType *type, const char *declarator)
{
    const char *space = *declarator ? " " : "";

    if (type->kind == AGOGE_TYPE_ARRAY)
        return agoge_export_declare(
            export, type->element,
            TEXT(*declarator == '*' ? "(%s)[%zu]" : "%s[%zu]", declarator, type->length));
    if (type->kind == AGOGE_TYPE_STRUCT)
        return TEXT("%s%s%s", get_mirror(export, type)->name, space, declarator);
    define_enumerators(export, type);
    return TEXT("cl_%s%s%s", agoge_type_number(type->scalar, type->width)->name, space, declarator);
}

const char *agoge_export_spell_number(AgogeExport *export, AgogeScalar scalar, const void *data)
{
    double value = agoge_scalar_read(scalar, data);

    if (scalar == AGOGE_HALF)
        return TEXT("0x%04x", (unsigned)agoge_scalar_read(AGOGE_USHORT, data));
    if (!isfinite(value))
        return isnan(value) ? "NAN" : value < 0 ? "-INFINITY" : "INFINITY";
    if (scalar == AGOGE_LONG && agoge_number_read_integer(scalar, data) == INT64_MIN)
        return "CL_LONG_MIN";

    GString *code = g_string_new(NULL);
    agoge_number_append(code, scalar, data);
    if (agoge_scalar_is_float(scalar) && !strpbrk(code->str, ".e"))
        g_string_append(code, ".0");
    if (scalar == AGOGE_FLOAT || scalar == AGOGE_ULONG)
        g_string_append_c(code, scalar == AGOGE_FLOAT ? 'f' : 'u');
    return OWN(g_string_free(code, FALSE));
}

const char *agoge_export_spell_sizes(AgogeExport *export, const size_t *sizes, unsigned count)
{
    const char *list = "";

    for (unsigned i = 0; i < count; i++)
        list = TEXT("%s%s%zu", list, i ? ", " : "", sizes[i]);
    return list;
}

/* The parts of a value are a struct's fields, an array's elements or a vector's components. */
static size_t count_parts(const AgogeType *type)
{
    if (type->kind == AGOGE_TYPE_NUMBER)
        return type->width;
    return type->kind == AGOGE_TYPE_STRUCT ? type->n_fields : type->length;
}

/* It has a name only if it is a field of the mirror. */
static AgogeField get_part(AgogeExport *export, const AgogeType *type, size_t index)
{
    if (type->kind == AGOGE_TYPE_STRUCT)
        return (AgogeField){get_mirror(export, type)->fields[index], type->fields[index].type,
                            type->fields[index].offset};

    const AgogeType *part = type->element ?: agoge_type_number(type->scalar, 1);
    return (AgogeField){NULL, part, index * part->size};
}

const char *agoge_export_spell_value(AgogeExport *export, const AgogeType *type, const void *data)
{
    bool is_struct = type->kind == AGOGE_TYPE_STRUCT;
    const char *list = "";

    if (type->kind == AGOGE_TYPE_NUMBER && type->width == 1)
        return agoge_export_spell_number(export, type->scalar, data);
    if (type->size > LARGEST_SPELLED || (is_struct && (type->n_fields == 0 || is_union(type))))
        return NULL;
    for (size_t i = 0; i < count_parts(type); i++) {
        AgogeField part = get_part(export, type, i);
        const char *value =
            agoge_export_spell_value(export, part.type, (const char *)data + part.offset);
        if (!value || (is_struct && !part.name))
            return NULL;
        list = TEXT("%s%s%s%s", list, i ? ", " : "", is_struct ? TEXT(".%s = ", part.name) : "",
                    value);
    }
    /* The host's vectors are unions around an array. */
    return TEXT(type->kind == AGOGE_TYPE_NUMBER ? "{{%s}}" : "{%s}", list);
}

/* Returns the printf format, and adds an argument for each number in it. */
static const char *show(AgogeExport *export, const AgogeType *type, const char *expression,
                        GPtrArray *arguments)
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
    bool is_struct = type->kind == AGOGE_TYPE_STRUCT;
    const char *format = "";

    if (type->kind == AGOGE_TYPE_NUMBER && type->width == 1) {
        g_ptr_array_add(arguments, (gpointer)TEXT(", %s%s", ways[type->scalar].cast, expression));
        return ways[type->scalar].format;
    }
    for (size_t i = 0; i < count_parts(type); i++) {
        AgogeField part = get_part(export, type, i);
        if (is_struct && !part.name)
            continue;
        format = TEXT("%s%s", format, i ? ", " : "");
        if (arguments->len >= MOST_SHOWN) {
            format = TEXT("%s...", format);
            break;
        }
        const char *inner = is_struct ? TEXT("%s.%s", expression, part.name)
                                      : TEXT("%s%s[%zu]", expression, type->element ? "" : ".s", i);
        format = TEXT("%s%s%s", format, is_struct ? TEXT("%s: ", part.name) : "",
                      show(export, part.type, inner, arguments));
    }
    return TEXT(is_struct ? "{%s}" : "(%s)", format);
}

const char *agoge_export_spell_printout(AgogeExport *export, const AgogeType *type,
                                        const char *expression)
{
    g_autoptr(GPtrArray) arguments = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    const char *format = show(export, type, expression, arguments);

    return TEXT("\" %s\"%s", format, (char *)OWN(g_strjoinv("", (char **)arguments->pdata)));
}
