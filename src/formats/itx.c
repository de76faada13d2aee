/* Reads Igor Pro's text waves. One wave keeps its shape; several are the columns of a table. The
 * file's X lines are commands, of which only the scaling is taken. */
#include <string.h>

#include "formats/columns.h"
#include "formats/igor.h"
#include "formats/text-file.h"
#include "model/array.h"
#include "model/error.h"
#include "model/number.h"
#include "model/wording.h"

#define MAX_WAVES 65536
#define SEPARATORS " \t\n,"

/* Waves that are declared together share a block, in which their values take turns. */
typedef struct {
    char *name;
    const char *block; /* after BEGIN */
    size_t position, n_in_block;
    AgogeShape shape;
    AgogeScalar scalar;
    unsigned n_parts; /* 2 for complex numbers */
    bool is_text;
} Wave;

typedef struct {
    const char *at;
    const char *start; /* of the current word */
    GString *word;     /* with its quotes and escapes undone */
    bool is_quoted;
} ItxScanner;

static void take_quoted(ItxScanner *scanner)
{
    const char *at = scanner->at;
    char quote = *at++;

    for (; *at && *at != quote && *at != '\n'; at++) {
        char c = *at;
        if (c == '\\' && at[1]) {
            c = *++at;
            c = c == 'n' ? '\n' : c == 'r' ? '\r' : c == 't' ? '\t' : c;
        }
        g_string_append_c(scanner->word, c);
    }
    scanner->at = at + (*at == quote);
}

/* Stops at the end of the line unless `separators` has a newline. */
static bool next_word(ItxScanner *scanner, const char *separators)
{
    scanner->at += strspn(scanner->at, separators);
    while (scanner->at[0] == '/' && scanner->at[1] == '/') {
        scanner->at = strchrnul(scanner->at, '\n');
        scanner->at += strspn(scanner->at, separators);
    }
    scanner->start = scanner->at;
    scanner->is_quoted = *scanner->at == '"' || *scanner->at == '\'';
    g_string_truncate(scanner->word, 0);
    if (scanner->is_quoted) {
        take_quoted(scanner);
    } else {
        scanner->at += strcspn(scanner->at, SEPARATORS);
        g_string_append_len(scanner->word, scanner->start, scanner->at - scanner->start);
    }
    return scanner->at > scanner->start;
}

static bool is_keyword(const ItxScanner *scanner, const char *keyword)
{
    return !scanner->is_quoted && g_ascii_strcasecmp(scanner->word->str, keyword) == 0;
}

/* The next value of a block; false at END or at the end of the text. */
static bool next_value(ItxScanner *scanner)
{
    return next_word(scanner, SEPARATORS) && !is_keyword(scanner, "END");
}

/* "=(3,2)" or "=3" */
static bool take_shape(ItxScanner *scanner, AgogeShape *shape, GError **error)
{
    const char *at = scanner->at + strspn(scanner->at, " =");
    bool is_list = *at == '(';

    *shape = (AgogeShape){0};
    for (at += strspn(at, "( "); g_ascii_isdigit(*at) && shape->rank < AGOGE_IGOR_MAX_RANK;) {
        shape->size[shape->rank++] = g_ascii_strtoull(at, (char **)&at, 10);
        if (!is_list)
            break;
        at += strspn(at, ", ");
    }
    if (shape->rank == 0 || (is_list && *at != ')'))
        return agoge_fail(error, AGOGE_ERROR_INPUT, "/N takes one to four sizes, like /N=(3,2)");

    /* Igor gives unused dimensions the size 0. */
    while (shape->rank > 1 && shape->size[shape->rank - 1] == 0)
        shape->rank--;
    scanner->at = at + is_list;
    return true;
}

static bool take_flags(ItxScanner *scanner, Wave *wave, GError **error)
{
    static const char letters[] = "SRDBWIL";
    static const AgogeScalar scalars[][2] = {
        {AGOGE_FLOAT, AGOGE_FLOAT}, {AGOGE_FLOAT, AGOGE_FLOAT},  {AGOGE_DOUBLE, AGOGE_DOUBLE},
        {AGOGE_CHAR, AGOGE_UCHAR},  {AGOGE_SHORT, AGOGE_USHORT}, {AGOGE_INT, AGOGE_UINT},
        {AGOGE_LONG, AGOGE_ULONG},
    };
    const char *letter = letters;
    bool is_unsigned = false;

    while (*(scanner->at += strspn(scanner->at, " \t")) == '/' && g_ascii_isalpha(scanner->at[1])) {
        char flag = g_ascii_toupper(scanner->at[1]);
        scanner->at += 2;
        if (!strchr("SRDBWILUCTON", flag) || g_ascii_isalpha(*scanner->at))
            return agoge_fail(error, AGOGE_ERROR_INPUT, "WAVES has a flag that is not known");
        if (flag == 'N' && !take_shape(scanner, &wave->shape, error))
            return false;
        letter = strchr(letters, flag) ? strchr(letters, flag) : letter;
        is_unsigned |= flag == 'U';
        wave->is_text |= flag == 'T';
        wave->n_parts = flag == 'C' ? 2 : wave->n_parts;
    }
    wave->scalar = scalars[letter - letters][is_unsigned];
    return true;
}

/* Checks the values against the declaration, or else takes the length from them. */
static bool measure_block(ItxScanner *scanner, Wave *wave, GError **error)
{
    const char *declaration = scanner->start;
    size_t count = 0;

    if (!next_word(scanner, SEPARATORS) || !is_keyword(scanner, "BEGIN"))
        return agoge_fail(error, AGOGE_ERROR_INPUT, "expected BEGIN after WAVES");
    wave->block = scanner->at;
    while (next_value(scanner))
        count++;
    if (!is_keyword(scanner, "END"))
        return agoge_fail(error, AGOGE_ERROR_INPUT, "the file is cut short: END is missing");

    size_t n_across = wave->n_in_block * wave->n_parts;
    scanner->start = declaration;
    if (wave->shape.rank == 0)
        wave->shape = (AgogeShape){1, {count / n_across}};
    if (count % n_across != 0)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "%zu values do not fill rows of %zu", count,
                          n_across);
    if (count / n_across != agoge_shape_get_length(&wave->shape))
        return agoge_fail(error, AGOGE_ERROR_INPUT, "/N claims %zu points, but the wave has %zu",
                          agoge_shape_get_length(&wave->shape), count / n_across);
    return true;
}

static bool take_waves(ItxScanner *scanner, GArray *waves, GError **error)
{
    Wave wave = {.n_parts = 1};
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);

    scanner->at = scanner->start + strlen("WAVES");
    if (!take_flags(scanner, &wave, error))
        return false;
    while (next_word(scanner, " \t,"))
        g_ptr_array_add(names, g_strdup(scanner->word->str));
    wave.n_in_block = names->len;
    if (names->len == 0)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "WAVES needs a name");
    if (waves->len + names->len > MAX_WAVES)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "the file has more than the limit of %d waves",
                          MAX_WAVES);
    if (!measure_block(scanner, &wave, error))
        return false;

    for (; wave.position < names->len; wave.position++) {
        wave.name = g_steal_pointer(&names->pdata[wave.position]);
        g_array_append_val(waves, wave);
    }
    return true;
}

static void wave_clear(gpointer wave)
{
    g_free(((Wave *)wave)->name);
}

/* On failure, `scanner->start` is at the cause. */
static GArray *list_waves(ItxScanner *scanner, GError **error)
{
    g_autoptr(GArray) waves = g_array_new(FALSE, FALSE, sizeof(Wave));
    g_array_set_clear_func(waves, wave_clear);

    bool ok = (next_word(scanner, SEPARATORS) && is_keyword(scanner, "IGOR")) ||
              agoge_fail(error, AGOGE_ERROR_INPUT, "an Igor text file starts with the line IGOR");
    while (ok && next_word(scanner, SEPARATORS)) {
        if (is_keyword(scanner, "X") || g_ascii_strncasecmp(scanner->start, "X//", 3) == 0)
            scanner->at = strchrnul(scanner->start, '\n');
        else if (g_ascii_strncasecmp(scanner->start, "WAVES", strlen("WAVES")) == 0)
            ok = take_waves(scanner, waves, error);
        else
            ok = agoge_fail(error, AGOGE_ERROR_INPUT, "expected WAVES or X, not '%.64s'",
                            scanner->word->str);
    }
    if (ok && waves->len == 0)
        ok = agoge_fail(error, AGOGE_ERROR_INPUT, "the file holds no wave");
    return ok ? g_steal_pointer(&waves) : NULL;
}

typedef struct {
    const AgogeReadRequest *request;
    ItxScanner scanner;
    GArray *waves;
    GArray *picks;
    const AgogeType *type; /* that the picks fill; may be NULL */
} ItxReader;

static const Wave *get_pick(const ItxReader *reader, size_t index)
{
    return &g_array_index(reader->waves, Wave, g_array_index(reader->picks, size_t, index));
}

static bool pick_waves(ItxReader *reader, GError **error)
{
    size_t count = reader->waves->len;
    g_autofree const char **names = g_new(const char *, count);
    for (size_t i = 0; i < count; i++)
        names[i] = g_array_index(reader->waves, Wave, i).name;

    if (reader->request->columns) {
        reader->picks = agoge_columns_pick(reader->request, names, count, error);
        return reader->picks != NULL;
    }
    reader->picks = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t i = 0; i < count; i++)
        g_array_append_val(reader->picks, i);

    /* A lone wave is named after its file, unless it is one of the struct's fields. */
    return agoge_columns_arrange(reader->request, names, reader->picks, &reader->type,
                                 count > 1 ? error : NULL) ||
           count == 1;
}

static bool check_picks(const ItxReader *reader, GError **error)
{
    const AgogeType *type = reader->request->type;
    const Wave *first = get_pick(reader, 0);
    const char *how = agoge_word_advice(AGOGE_ADVICE_COLUMNS_AS, "WAVE");
    bool takes_text = reader->picks->len == 1 && (!type || agoge_type_is_character(type));

    for (size_t i = 0; i < reader->picks->len; i++) {
        const Wave *wave = get_pick(reader, i);
        if (wave->is_text && !takes_text)
            return agoge_fail(error, AGOGE_ERROR_INPUT,
                              "the wave '%s' of '%s' holds text; pick waves of numbers with %s",
                              wave->name, reader->request->path, how);
        if (!agoge_shape_equal(&wave->shape, &first->shape) || wave->n_parts != first->n_parts)
            return agoge_fail(error, AGOGE_ERROR_INPUT,
                              "the waves '%s' and '%s' of '%s' differ in shape; pick one with %s",
                              first->name, wave->name, reader->request->path, how);
    }
    return true;
}

static AgogeArray *read_text(ItxReader *reader, const Wave *wave, GError **error)
{
    g_autoptr(GPtrArray) strings = g_ptr_array_new_with_free_func(g_free);

    reader->scanner.at = wave->block;
    for (size_t i = 0; next_value(&reader->scanner); i++) {
        if (i % wave->n_in_block == wave->position)
            g_ptr_array_add(strings, g_strdup(reader->scanner.word->str));
    }
    return agoge_strings_to_array(strings, reader->request->type, error);
}

/* Reads the picks from `first` on that lie in its block in rising order, in one pass over it.
 * Returns how many those are, or 0. */
static size_t read_block(ItxReader *reader, size_t first, const AgogeColumn *columns,
                         GError **error)
{
    const Wave *wave = get_pick(reader, first);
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
            next_value(&reader->scanner);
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

/* Columns share a scaling if the first and the last of them agree on it. */
static void take_scaling(const ItxReader *reader, const char *text, AgogeArray *array)
{
    const Wave *first = get_pick(reader, 0), *last = get_pick(reader, reader->picks->len - 1);
    unsigned n_before = agoge_array_get_shape(array)->rank - first->shape.rank;
    AgogeCalibration own = {0}, other = {0};

    agoge_itx_read_scaling(text, first->name, &first->shape, own.axes + n_before);
    agoge_itx_read_scaling(text, last->name, &last->shape, other.axes + n_before);
    for (unsigned axis = 0; axis < AGOGE_MAX_RANK; axis++) {
        if (!agoge_scales_are_equal(&own.axes[axis], &other.axes[axis]))
            own.axes[axis] = (AgogeAxisScale){0};
    }
    agoge_array_set_calibration(array, &own);
}

static AgogeArray *read_numbers(ItxReader *reader, const char *text, GError **error)
{
    const Wave *wave = get_pick(reader, 0);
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
    AgogeArray *array = restore_shape(table, &wave->shape);
    take_scaling(reader, text, array);
    return array;
}

static AgogeArray *read_itx(const AgogeReadRequest *request, GError **error)
{
    g_autoptr(GString) text = agoge_text_file_read(request->path, error);
    if (!text)
        return NULL;

    g_autoptr(GString) word = g_string_new(NULL);
    ItxReader reader = {request, {.at = text->str, .word = word}, .type = request->type};
    g_autoptr(GArray) waves = list_waves(&reader.scanner, error);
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

const AgogeFormat agoge_format_itx = {
    {"itx"}, read_itx, agoge_igor_check_shape, agoge_itx_write, .has_columns = true};
