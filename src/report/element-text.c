#include "report/element-text.h"

#include <agoge/unstable/series.h>
#include <math.h>

#include "formats/json.h"
#include "model/array.h"
#include "model/number.h"
#include "model/text.h"

#define MOST_NUMBERS_SHOWN 256
#define MOST_CHARACTERS_SHOWN 4096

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

static void append_exact(GString *text, const AgogeType *type, const void *number)
{
    const char *enumerator = agoge_number_get_enumerator(type, number);

    if (enumerator)
        g_string_append(text, enumerator);
    else
        agoge_number_append(text, type->scalar, number);
}

static void append_rounded(GString *text, const AgogeType *type, const void *number)
{
    double value = agoge_scalar_read(type->scalar, number);
    bool is_exact = !isfinite(value) || (value == floor(value) && fabs(value) < 1e9);

    if (!is_exact && (type->scalar == AGOGE_FLOAT || type->scalar == AGOGE_DOUBLE))
        agoge_append(text, "%.6g", value);
    else
        append_exact(text, type, number);
}

static void append_field_name(GString *text, const char *name)
{
    g_string_append_printf(text, "%s: ", name);
}

char *agoge_element_to_text(const AgogeType *type, const void *data, bool is_brief)
{
    static const AgogeNotation whole = {append_exact, append_field_name, ", ", "()"};
    static const AgogeNotation brief = {append_rounded, append_field_name, ", ", "()",
                                        .array_ends = 2};
    GString *text = g_string_new(NULL);

    agoge_notation_append(is_brief ? &brief : &whole, text, type, data);
    return g_string_free(text, FALSE);
}
