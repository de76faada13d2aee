#include "report/array-text.h"

#include <agoge/unstable/series.h>
#include <agoge/value.h>
#include <math.h>
#include <string.h>

#include "formats/json.h"
#include "model/array.h"
#include "model/number.h"
#include "model/text.h"
#include "report/table.h"

#define MOST_NUMBERS_SHOWN 256
#define MOST_CHARACTERS_SHOWN 4096
#define ENDS 3        /* elements at each end of a long axis */
#define TEXT_ENDS 240 /* bytes at each end of a long text */
#define ELLIPSIS "..."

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

/* Whether `*index` is the first of an axis's hidden middle; it then moves to the last of that. */
static bool skip_middle(const AgogeArrayView *view, size_t *index, size_t length, size_t ends)
{
    if (view->is_short || *index != ends || length <= 2 * ends + 1)
        return false;
    *index = length - ends - 1;
    return true;
}

static char *get_cell(const AgogeArrayView *view, size_t index)
{
    return agoge_element_to_text(view->type, view->data + index * view->stride, !view->is_short);
}

static void append_list(GString *text, const AgogeArrayView *view)
{
    size_t length = agoge_shape_get_length(&view->shape);
    size_t line_start = text->len;

    g_string_append_c(text, '[');
    for (size_t i = 0; i < length; i++) {
        bool is_first = i == 0;
        g_autofree char *cell =
            skip_middle(view, &i, length, ENDS) ? g_strdup(ELLIPSIS) : get_cell(view, i);
        if (!is_first && text->len - line_start + strlen(cell) > AGOGE_LINE_WIDTH - 8) {
            g_string_append(text, ",\n ");
            line_start = text->len - 1;
        } else if (!is_first) {
            g_string_append(text, ", ");
        }
        g_string_append(text, cell);
    }
    g_string_append(text, "]\n");
}

/* The columns from `first` up to `end`, and of a long array only `ends` on each side. */
typedef struct {
    size_t first;
    size_t end;
    size_t ends;
} Columns;

static void add_plane(AgogeTextTable *table, const AgogeArrayView *view, size_t plane,
                      Columns columns)
{
    size_t width = view->shape.size[0];
    size_t height = view->shape.size[1];

    for (size_t y = 0; y < height; y++) {
        bool is_gap = skip_middle(view, &y, height, ENDS);
        agoge_text_table_start_row(table);
        for (size_t x = columns.first; x < columns.end; x++) {
            bool is_hidden = skip_middle(view, &x, width, columns.ends) || is_gap;
            size_t index = (plane * height + y) * width + x;
            agoge_text_table_add(table, is_hidden ? g_strdup(ELLIPSIS) : get_cell(view, index));
        }
    }
}

static AgogeTextTable *make_grid(const AgogeArrayView *view, Columns columns)
{
    AgogeTextTable *table = agoge_text_table_new(true);
    size_t n_planes =
        agoge_shape_get_length(&view->shape) / (view->shape.size[0] * view->shape.size[1]);

    if (columns.end - columns.first < view->shape.size[0])
        agoge_text_table_add_line(table, g_strdup_printf("x from %zu:", columns.first));
    for (size_t z = 0; z < n_planes; z++) {
        if (skip_middle(view, &z, n_planes, 1)) {
            agoge_text_table_add_line(table, g_strdup(ELLIPSIS));
            continue;
        }
        if (n_planes > 1)
            agoge_text_table_add_line(table, g_strdup_printf("slice %zu:", z));
        add_plane(table, view, z, columns);
    }
    return table;
}

/* As many columns as fit a line. The rest of a short array follows below. */
static void append_grid(GString *text, const AgogeArrayView *view)
{
    size_t width = view->shape.size[0];
    Columns columns = {0, width, ENDS};

    while (columns.first < width) {
        g_autoptr(AgogeTextTable) table = make_grid(view, columns);
        bool is_too_wide = agoge_text_table_get_width(table) > AGOGE_LINE_WIDTH;

        if (is_too_wide && view->is_short && columns.end > columns.first + 1) {
            columns.end--;
        } else if (is_too_wide && columns.ends > 1) {
            columns.ends--;
        } else {
            agoge_text_table_append_to(table, text);
            columns = (Columns){columns.end, width, ENDS};
        }
    }
}

static void append_structs(GString *text, const AgogeArrayView *view)
{
    g_autoptr(AgogeTextTable) table = agoge_text_table_new(true);
    size_t length = agoge_shape_get_length(&view->shape);

    agoge_text_table_start_row(table);
    agoge_text_table_add(table, g_strdup("#"));
    for (size_t f = 0; f < view->type->n_fields; f++)
        agoge_text_table_add(table, g_strdup(view->type->fields[f].name));

    for (size_t i = 0; i < length; i++) {
        bool is_gap = skip_middle(view, &i, length, ENDS);
        agoge_text_table_start_row(table);
        agoge_text_table_add(table, is_gap ? g_strdup(ELLIPSIS) : g_strdup_printf("%zu", i));
        for (size_t f = 0; f < view->type->n_fields && !is_gap; f++) {
            const AgogeField *field = &view->type->fields[f];
            const char *data = view->data + i * view->stride + field->offset;
            agoge_text_table_add(table, agoge_element_to_text(field->type, data, !view->is_short));
        }
    }
    agoge_text_table_append_to(table, text);
}

static void append_statistic(GString *text, const char *label, double value)
{
    bool is_whole = value == floor(value) && fabs(value) <= 0x1p53;
    agoge_append(text, is_whole ? ", %s %.0f" : ", %s %.7g", label, value);
}

static void append_summary(GString *text, const AgogeArray *array, const AgogeArrayView *view)
{
    g_autofree char *shape = agoge_shape_to_text(&view->shape);
    AgogeStatistics statistics = {0};

    agoge_array_measure(array, &statistics);
    g_string_append_printf(text, "shape %s", shape);
    if (statistics.n_finite > 0) {
        append_statistic(text, "minimum", statistics.minimum);
        append_statistic(text, "maximum", statistics.maximum);
        append_statistic(text, "mean", statistics.mean);
    }
    if (statistics.n_nan > 0)
        g_string_append_printf(text, ", %zu NaN", statistics.n_nan);
    if (statistics.n_infinite > 0)
        g_string_append_printf(text, ", %zu infinite", statistics.n_infinite);
    g_string_append_c(text, '\n');
}

static char *characters_to_text(const AgogeArray *array)
{
    const char *data = agoge_array_get_data(array);
    size_t length = agoge_array_get_text_length(array);
    bool is_short = agoge_array_is_short(array);
    g_autofree char *start = agoge_to_printable(data, is_short ? (gssize)length : TEXT_ENDS);

    if (is_short)
        return g_strdup_printf("\"%s\"", start);
    g_autofree char *end = agoge_to_printable(data + length - TEXT_ENDS, TEXT_ENDS);
    return g_strdup_printf("\"%s\"\n" ELLIPSIS "\n\"%s\"\n%zu characters", start, end, length);
}

char *agoge_array_to_text(const AgogeArray *array)
{
    if (agoge_array_is_text(array))
        return characters_to_text(array);

    AgogeArrayView view = agoge_array_get_view(array);
    if (view.shape.rank == 0)
        return get_cell(&view, 0);

    GString *text = g_string_new(NULL);
    if (view.type->kind == AGOGE_TYPE_STRUCT)
        append_structs(text, &view);
    else if (agoge_shape_get_length(&view.shape) <= view.shape.size[0])
        append_list(text, &view);
    else
        append_grid(text, &view);
    if (!view.is_short)
        append_summary(text, array, &view);
    return g_strchomp(g_string_free(text, FALSE));
}
