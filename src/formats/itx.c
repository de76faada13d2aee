/* Igor Pro's text waves. One wave keeps its shape; several are the columns of a table. */
#include "formats/column-names.h"
#include "formats/columns.h"
#include "formats/itx-scan.h"
#include "formats/text-file.h"
#include "model/array.h"
#include "model/error.h"
#include "model/number.h"

typedef struct {
    const AgogeReadRequest *request;
    AgogeItxScanner scanner;
    GArray *waves;
    GArray *picks;
    const AgogeType *type; /* that the picks fill; may be NULL */
} Reader;

static const AgogeItxWave *get_pick(const Reader *reader, size_t index)
{
    return &g_array_index(reader->waves, AgogeItxWave, g_array_index(reader->picks, size_t, index));
}

static bool pick_waves(Reader *reader, GError **error)
{
    size_t count = reader->waves->len;
    g_autofree const char **names = g_new(const char *, count);
    for (size_t i = 0; i < count; i++)
        names[i] = g_array_index(reader->waves, AgogeItxWave, i).name;

    if (reader->request->columns) {
        reader->picks = agoge_columns_pick(reader->request, names, count, error);
        return reader->picks != NULL;
    }
    reader->picks = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t i = 0; i < count; i++)
        g_array_append_val(reader->picks, i);
    if (!reader->type || reader->type->kind != AGOGE_TYPE_STRUCT)
        return agoge_columns_check_components(reader->request, names, count, error);

    /* A lone wave is named after its file, unless it is one of the struct's fields. */
    const AgogeType *record =
        agoge_columns_match_fields(reader->request, names, reader->picks, count > 1 ? error : NULL);
    reader->type = record ? record : reader->type;
    return record || count == 1;
}

static bool check_picks(const Reader *reader, GError **error)
{
    const AgogeType *type = reader->request->type;
    const AgogeItxWave *first = get_pick(reader, 0);
    bool takes_text = reader->picks->len == 1 && (!type || agoge_type_is_character(type));

    for (size_t i = 0; i < reader->picks->len; i++) {
        const AgogeItxWave *wave = get_pick(reader, i);
        if (wave->is_text && !takes_text)
            return agoge_fail(error, AGOGE_ERROR_INPUT,
                              "the wave '%s' of '%s' holds text; pick waves of numbers with "
                              "--columns NAME=WAVE",
                              wave->name, reader->request->path);
        if (!agoge_shape_equal(&wave->shape, &first->shape) || wave->n_parts != first->n_parts)
            return agoge_fail(error, AGOGE_ERROR_INPUT,
                              "the waves '%s' and '%s' of '%s' differ in shape; pick one with "
                              "--columns NAME=WAVE",
                              first->name, wave->name, reader->request->path);
    }
    return true;
}

static AgogeArray *read_text(Reader *reader, const AgogeItxWave *wave, GError **error)
{
    g_autoptr(GPtrArray) strings = g_ptr_array_new_with_free_func(g_free);

    reader->scanner.at = wave->block;
    for (size_t i = 0; agoge_itx_next_value(&reader->scanner); i++) {
        if (i % wave->n_in_block == wave->position)
            g_ptr_array_add(strings, g_strdup(reader->scanner.word->str));
    }
    return agoge_strings_to_array(strings, reader->request->type, error);
}

/* Reads the picks from `first` on that lie in its block in rising order, in one pass over it.
 * Returns how many those are, or 0. */
static size_t read_block(Reader *reader, size_t first, const AgogeColumn *columns, GError **error)
{
    const AgogeItxWave *wave = get_pick(reader, first);
    size_t n_parts = wave->n_parts;
    size_t end = first + 1;
    while (end < reader->picks->len && get_pick(reader, end)->block == wave->block &&
           get_pick(reader, end)->position > get_pick(reader, end - 1)->position)
        end++;

    reader->scanner.at = wave->block;
    for (size_t point = 0; point < agoge_shape_get_length(&wave->shape); point++) {
        size_t row = agoge_itx_locate_point(&wave->shape, point);
        size_t pick = first;
        for (size_t i = 0; i < wave->n_in_block * n_parts; i++) {
            agoge_itx_next_value(&reader->scanner);
            if (pick == end || get_pick(reader, pick)->position != i / n_parts)
                continue;
            const AgogeColumn *column = &columns[pick * n_parts + i % n_parts];
            if (!agoge_number_parse(reader->scanner.word->str, column->scalar,
                                    column->first + row * column->stride, error))
                return 0;
            pick += i % n_parts == n_parts - 1;
        }
    }
    return end - first;
}

/* `table` has one row for each point. */
static AgogeArray *restore_shape(AgogeArray *table, const AgogeShape *points)
{
    const AgogeShape *flat = agoge_array_get_shape(table);
    AgogeShape shape =
        flat->rank == 2 ? agoge_shape_with_first_axis(points, flat->size[0]) : *points;
    return agoge_array_view(table, agoge_array_get_type(table), &shape, 0);
}

static AgogeArray *read_numbers(Reader *reader, const char *text, GError **error)
{
    const AgogeItxWave *wave = get_pick(reader, 0);
    AgogeScalar scalar = wave->scalar;
    for (size_t i = 1; i < reader->picks->len; i++)
        scalar = get_pick(reader, i)->scalar == scalar ? scalar : AGOGE_DOUBLE;

    size_t n_columns = reader->picks->len * wave->n_parts;
    g_autofree AgogeColumn *columns = g_new(AgogeColumn, n_columns);
    g_autoptr(AgogeArray) table = agoge_columns_make_array(
        reader->type, scalar, columns, n_columns, agoge_shape_get_length(&wave->shape), error);
    if (!table)
        return NULL;

    for (size_t done = 0, count; done < reader->picks->len; done += count) {
        count = read_block(reader, done, columns, error);
        if (count == 0) {
            agoge_text_file_locate(error, reader->request->path, text, reader->scanner.start);
            return NULL;
        }
    }
    return restore_shape(table, &wave->shape);
}

static AgogeArray *read_itx(const AgogeReadRequest *request, GError **error)
{
    g_autoptr(GString) text = agoge_text_file_read(request->path, error);
    if (!text)
        return NULL;

    g_autoptr(GString) word = g_string_new(NULL);
    Reader reader = {request, {.at = text->str, .word = word}, .type = request->type};
    g_autoptr(GArray) waves = agoge_itx_list_waves(&reader.scanner, error);
    if (!waves) {
        agoge_text_file_locate(error, request->path, text->str, reader.scanner.start);
        return NULL;
    }

    reader.waves = waves;
    bool ok = pick_waves(&reader, error);
    g_autoptr(GArray) picks = reader.picks;
    if (!ok || !check_picks(&reader, error))
        return NULL;
    return get_pick(&reader, 0)->is_text ? read_text(&reader, get_pick(&reader, 0), error)
                                         : read_numbers(&reader, text->str, error);
}

static const char *const extensions[] = {"itx", NULL};

const AgogeFormat agoge_format_itx = {
    extensions, extensions, read_itx, agoge_igor_check_shape, agoge_itx_write, .has_columns = true};
