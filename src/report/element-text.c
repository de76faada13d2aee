#include "report/element-text.h"

#include <agoge/unstable/series.h>
#include <math.h>

#include "model/array.h"
#include "model/number.h"
#include "model/text.h"

#define MOST_NUMBERS_SHOWN 256
#define MOST_CHARACTERS_SHOWN 4096
#define BRIEF_FIELD_ENDS 2

bool agoge_array_is_text(const AgogeArray *array)
{
    const AgogeType *type = agoge_array_get_type(array);

    return (agoge_array_get_flags(array) & AGOGE_ARRAY_TEXT) && type->kind == AGOGE_TYPE_NUMBER &&
           agoge_scalar_get_size(type->scalar) == 1 && type->width != 3;
}

size_t agoge_array_get_text_length(const AgogeArray *array)
{
    const char *characters = agoge_array_get_data(array);
    size_t length = agoge_array_get_size(array);

    while (length > 0 && characters[length - 1] == '\0')
        length--;
    return length;
}

bool agoge_array_is_short(const AgogeArray *array)
{
    if (agoge_array_is_text(array))
        return agoge_array_get_text_length(array) <= MOST_CHARACTERS_SHOWN;
    return agoge_array_has_few_numbers(array);
}

bool agoge_array_has_few_numbers(const AgogeArray *array)
{
    size_t numbers = agoge_type_count_components(agoge_array_get_type(array));
    return agoge_array_get_length(array) <= MOST_NUMBERS_SHOWN / MAX(numbers, 1);
}

AgogeArrayView agoge_array_get_view(const AgogeArray *array)
{
    const AgogeType *type = agoge_array_get_type(array);
    AgogeArrayView view = {type, type->size, *agoge_array_get_shape(array),
                           agoge_array_get_data(array), agoge_array_is_short(array)};
    bool has_channels = (agoge_array_get_flags(array) & AGOGE_ARRAY_CHANNELS) &&
                        view.shape.rank > 1 && view.shape.size[0] <= 4 &&
                        type->kind == AGOGE_TYPE_NUMBER && type->width == 1;

    if (has_channels) {
        view.type = agoge_type_number(type->scalar, view.shape.size[0]);
        view.stride *= view.shape.size[0];
        view.shape = agoge_shape_without_first_axis(&view.shape);
    }
    return view;
}

static void append_number(GString *text, AgogeScalar scalar, const char *data, bool is_brief)
{
    double value = agoge_scalar_read(scalar, data);
    bool is_exact = !isfinite(value) || (value == floor(value) && fabs(value) < 1e9);

    if (is_brief && !is_exact && (scalar == AGOGE_FLOAT || scalar == AGOGE_DOUBLE))
        agoge_append(text, "%.6g", value);
    else
        agoge_number_append(text, scalar, data);
}

static void append_vector(GString *text, const AgogeType *type, const char *data, bool is_brief)
{
    for (size_t i = 0; i < type->width; i++) {
        g_string_append(text, i > 0 ? ", " : "(");
        append_number(text, type->scalar, data + i * agoge_scalar_get_size(type->scalar), is_brief);
    }
    g_string_append_c(text, ')');
}

static void append_element(GString *text, const AgogeType *type, const char *data, bool is_brief);

static void append_fields(GString *text, const AgogeType *type, const char *data, bool is_brief)
{
    g_string_append_c(text, '{');
    for (size_t i = 0; i < type->n_fields; i++) {
        const AgogeField *field = &type->fields[i];
        g_string_append_printf(text, "%s%s: ", i > 0 ? ", " : "", field->name);
        append_element(text, field->type, data + field->offset, is_brief);
    }
    g_string_append_c(text, '}');
}

static void append_items(GString *text, const AgogeType *type, const char *data, bool is_brief)
{
    g_string_append_c(text, '[');
    for (size_t i = 0; i < type->length; i++) {
        if (is_brief && i == BRIEF_FIELD_ENDS && type->length > 2 * BRIEF_FIELD_ENDS + 1) {
            g_string_append(text, ", ...");
            i = type->length - BRIEF_FIELD_ENDS;
        }
        g_string_append(text, i > 0 ? ", " : "");
        append_element(text, type->element, data + i * type->element->size, is_brief);
    }
    g_string_append_c(text, ']');
}

static void append_element(GString *text, const AgogeType *type, const char *data, bool is_brief)
{
    const char *enumerator = agoge_number_get_enumerator(type, data);

    if (enumerator)
        g_string_append(text, enumerator);
    else if (type->kind == AGOGE_TYPE_STRUCT)
        append_fields(text, type, data, is_brief);
    else if (type->kind == AGOGE_TYPE_ARRAY)
        append_items(text, type, data, is_brief);
    else if (type->width > 1)
        append_vector(text, type, data, is_brief);
    else
        append_number(text, type->scalar, data, is_brief);
}

char *agoge_element_to_text(const AgogeType *type, const void *data, bool is_brief)
{
    GString *text = g_string_new(NULL);

    append_element(text, type, data, is_brief);
    return g_string_free(text, FALSE);
}
