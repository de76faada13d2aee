#include "tools/debug/spelling.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "formats/json.h"
#include "formats/layout.h"
#include "model/leaf.h"
#include "model/text.h"
#include "report/array-text.h"
#include "report/json.h"

#define MOST_BRIEF_PARTS 16

size_t agoge_type_count_parts(const AgogeType *type)
{
    size_t count;

    return agoge_layout_get_parts(type, &count) ? count : type->n_fields;
}

AgogeValuePart agoge_type_get_part(const AgogeType *type, size_t index)
{
    size_t count;
    const AgogeType *part = agoge_layout_get_parts(type, &count);

    return part ? (AgogeValuePart){part, index * part->size}
                : (AgogeValuePart){type->fields[index].type, type->fields[index].offset};
}

const char *agoge_type_name_part(const AgogeType *type, size_t index)
{
    g_autofree char *name = type->kind == AGOGE_TYPE_STRUCT  ? g_strdup(type->fields[index].name)
                            : type->kind == AGOGE_TYPE_ARRAY ? g_strdup_printf("[%zu]", index)
                            : type->width <= 4               ? g_strndup(&"xyzw"[index], 1)
                                                             : g_strdup_printf("s%zx", index);
    return g_intern_string(name);
}

static size_t find_part(const AgogeType *type, size_t offset, const AgogeType *wanted, size_t size);

static bool leads_to(const AgogeType *type, size_t offset, const AgogeType *wanted, size_t size)
{
    size_t index = type == wanted ? SIZE_MAX : find_part(type, offset, wanted, size);
    if (index == SIZE_MAX)
        return type == wanted && offset == 0;

    AgogeValuePart part = agoge_type_get_part(type, index);
    return leads_to(part.type, offset - part.offset, wanted, size);
}

/* Of a union's members, one with the type that is wanted. SIZE_MAX if none has all the bytes. */
static size_t find_part(const AgogeType *type, size_t offset, const AgogeType *wanted, size_t size)
{
    size_t count = agoge_type_count_parts(type), found = SIZE_MAX;

    if (type->kind == AGOGE_TYPE_ARRAY)
        return offset < type->size ? offset / type->element->size : SIZE_MAX;
    for (size_t i = count; i-- > 0;) {
        AgogeValuePart part = agoge_type_get_part(type, i);
        if (part.offset > offset || offset + size > part.offset + part.type->size)
            continue;
        if (leads_to(part.type, offset - part.offset, wanted, size))
            return i;
        found = i;
    }
    return found;
}

/* Several elements that are read as a vector are still what they are, and so are halves that are
 * read as floats. */
static bool is_reinterpreted(const AgogeType *type, size_t offset, const AgogeType *wanted,
                             size_t size)
{
    if (!wanted || type->kind != AGOGE_TYPE_NUMBER || wanted->kind != AGOGE_TYPE_NUMBER)
        return wanted && (type != wanted || offset > 0);
    return offset > 0 || (type->scalar != wanted->scalar &&
                          size >= agoge_scalar_get_size(wanted->scalar) * wanted->width);
}

void agoge_append_path(GString *text, const AgogeType *type, size_t offset, const AgogeType *wanted,
                       size_t size)
{
    for (size_t index;
         type != wanted && (index = find_part(type, offset, wanted, size)) != SIZE_MAX;) {
        AgogeValuePart part = agoge_type_get_part(type, index);

        if (type->kind == AGOGE_TYPE_ARRAY)
            agoge_append(text, "[%zu]", index);
        else
            agoge_append(text, ".%s", agoge_type_name_part(type, index));
        offset -= part.offset;
        type = part.type;
    }
    if (!is_reinterpreted(type, offset, wanted, size))
        return;

    g_autofree char *place = g_strdup(text->str);
    if (offset % wanted->size == 0)
        g_string_printf(text, "((%s *)&%s)[%zu]", wanted->name, place, offset / wanted->size);
    else
        g_string_printf(text, "((%s *)((char *)&%s + %zu))[0]", wanted->name, place, offset);
}

char *agoge_spell_element(const char *name, const AgogeShape *shape, int64_t index)
{
    if (shape->rank < 2 || index < 0 || (uint64_t)index >= agoge_shape_get_length(shape))
        return g_strdup_printf("%s[%" PRId64 "]", name, index);

    GString *text = g_string_new(name);
    size_t rest = (size_t)index;
    for (unsigned axis = 0; axis < shape->rank; rest /= shape->size[axis++])
        agoge_append(text, "%s%zu", axis ? ", " : "[", rest % shape->size[axis]);
    return g_string_free(g_string_append_c(text, ']'), FALSE);
}

static void append_number(GString *text, const AgogeType *type, const uint8_t *value,
                          AgogeSpelling spelling)
{
    if (spelling == AGOGE_SPELL_AS_JSON) {
        agoge_json_append_number(text, type, value);
        return;
    }
    g_autofree char *number = agoge_element_to_text(type, value, spelling == AGOGE_SPELL_BRIEFLY);
    g_string_append(text, number);
}

static void append_parts(GString *text, const AgogeType *type, const uint8_t *value,
                         const uint8_t *is_set, AgogeSpelling spelling)
{
    bool is_json = spelling == AGOGE_SPELL_AS_JSON;
    size_t count = agoge_type_count_parts(type);
    size_t shown = spelling == AGOGE_SPELL_BRIEFLY ? MIN(count, MOST_BRIEF_PARTS) : count;
    const char *brackets = type->kind == AGOGE_TYPE_STRUCT             ? "{}"
                           : type->kind == AGOGE_TYPE_ARRAY || is_json ? "[]"
                                                                       : "()";

    g_string_append_c(text, brackets[0]);
    for (size_t i = 0; i < shown; i++) {
        AgogeValuePart part = agoge_type_get_part(type, i);

        g_string_append(text, i == 0 ? "" : is_json ? "," : ", ");
        if (type->kind == AGOGE_TYPE_STRUCT && is_json)
            agoge_json_append_key(text, type->fields[i].name);
        else if (type->kind == AGOGE_TYPE_STRUCT)
            agoge_append(text, "%s: ", type->fields[i].name);
        agoge_append_value(text, part.type, value + part.offset,
                           is_set ? is_set + part.offset : NULL, spelling);
    }
    agoge_append(text, "%s%c", shown < count ? ", ..." : "", brackets[1]);
}

void agoge_append_value(GString *text, const AgogeType *type, const uint8_t *value,
                        const uint8_t *is_set, AgogeSpelling spelling)
{
    bool has_parts = agoge_type_count_parts(type) > 0;

    if (is_set &&
        (has_parts ? !memchr(is_set, 1, type->size) : memchr(is_set, 0, type->size) != NULL))
        g_string_append(text, spelling == AGOGE_SPELL_AS_JSON ? "null" : "?");
    else if (has_parts)
        append_parts(text, type, value, is_set, spelling);
    else
        append_number(text, type, value, spelling);
}

/* In a union, those bits may be an integer's. */
bool agoge_value_has_nan(const AgogeType *type, const uint8_t *value)
{
    size_t count = agoge_type_count_parts(type);

    if (count == 0)
        return agoge_scalar_is_float(type->scalar) && isnan(agoge_scalar_read(type->scalar, value));
    if (type->kind == AGOGE_TYPE_STRUCT && agoge_type_is_overlaid(type))
        return false;
    for (size_t i = 0; i < count; i++) {
        AgogeValuePart part = agoge_type_get_part(type, i);
        if (agoge_value_has_nan(part.type, value + part.offset))
            return true;
    }
    return false;
}

bool agoge_elements_are_same(const AgogeType *type, const uint8_t *a, const uint8_t *b)
{
    size_t count = agoge_type_count_parts(type);

    if (count == 0)
        return memcmp(a, b, type->size) == 0 ||
               (agoge_value_has_nan(type, a) && agoge_value_has_nan(type, b));
    for (size_t i = 0; i < count; i++) {
        AgogeValuePart part = agoge_type_get_part(type, i);
        if (!agoge_elements_are_same(part.type, a + part.offset, b + part.offset))
            return false;
    }
    return true;
}
