/* Two passes over the rows: one checks them and learns how numbers are written, one stores them. */
#include <string.h>

#include "formats/columns.h"
#include "formats/table.h"
#include "formats/text-file.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/number.h"
#include "model/wording.h"

enum {
    POINT,
    COMMA
};

typedef struct {
    const AgogeReadRequest *request;
    const char *text;
    const AgogeTableHead *head;
    AgogeRows *rows;
    GArray *picks;
    const AgogeType *type; /* that the picks fill; may be NULL */
    GString *buffer;
    size_t n_rows;
    AgogeCellSpot certain[2], ambiguous[2]; /* the first number that shows each decimal mark */
    char decimal_mark;
    AgogeCellSpot gap;
    size_t n_gaps;
    AgogeScalarGuess guess;
    AgogePlace place;
} TableReader;

/* Valid until the next call. */
static const AgogePlace *place_of(TableReader *reader, const char *row)
{
    reader->place = agoge_text_file_get_place(reader->request->path, reader->text, row);
    return &reader->place;
}

static const char *fetch(TableReader *reader, AgogeCellSpot spot)
{
    reader->rows->at = spot.row;
    agoge_rows_next(reader->rows);
    return agoge_rows_get_cell(reader->rows, spot.column);
}

/* Adds the line and the column to an error. */
static bool locate(TableReader *reader, AgogeCellSpot spot, GError **error)
{
    GStrv names = reader->head->names;

    if (names && *names[spot.column])
        g_prefix_error(error, "column %zu (%s): ", spot.column + 1, names[spot.column]);
    else
        g_prefix_error(error, "column %zu: ", spot.column + 1);
    agoge_error_set_place(error, place_of(reader, spot.row));
    return false;
}

static void pick_all(TableReader *reader)
{
    const AgogeTableHead *head = reader->head;
    g_autofree bool *is_used = g_new0(bool, head->n_columns);
    bool counts_rows = head->names && !*head->names[0];
    g_autoptr(AgogeRows) rows = agoge_rows_new(head->data, reader->rows->delimiter);
    guint64 first = 0, index = 0;
    size_t n_used = 0;

    /* Columns that are empty all the way down are margins, unless they may lack a value: they
     * have a name, or there are no names and they lie between others. */
    for (size_t row = 0; (n_used < head->n_columns || counts_rows) && agoge_rows_next(rows);
         row++) {
        for (size_t i = 0; i < MIN(rows->n_cells, head->n_columns); i++) {
            n_used += !is_used[i] && *agoge_rows_get_cell(rows, i);
            is_used[i] |= *agoge_rows_get_cell(rows, i) != '\0';
        }
        counts_rows &= g_ascii_string_to_unsigned(agoge_rows_get_cell(rows, 0), 10, 0, G_MAXSIZE,
                                                  row ? &index : &first, NULL) &&
                       first <= 1 && (row == 0 || index == first + row);
    }
    if (counts_rows && n_used > 1) {
        is_used[0] = false;
        agoge_diagnostics_add(reader->request->notes, AGOGE_SEVERITY_NOTE, NULL,
                              "the first column of '%s' was left out: it has no name, and only "
                              "numbers the rows",
                              reader->request->path);
    }

    reader->picks = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t i = 0; i < head->n_columns; i++) {
        if (is_used[i] || (head->names ? *head->names[i] != '\0' : reader->picks->len > 0))
            g_array_append_val(reader->picks, i);
    }
}

/* Fields are filled in order only if nothing above the data may have meant another order. */
static bool check_no_header(const TableReader *reader, GError **error)
{
    const AgogeType *type = reader->type;
    g_autofree char *above = g_strndup(reader->text, (size_t)(reader->head->data - reader->text));
    g_auto(GStrv) words = g_strsplit_set(above, " \t\n,;|:#\"([.", -1);
    bool has_header = reader->head->short_header || reader->head->rank > AGOGE_HEADER_NONE;

    for (size_t i = 0; i < type->n_fields && !has_header; i++)
        has_header = agoge_columns_have_name((const char *const *)words, type->fields[i].name);
    return !has_header ||
           agoge_fail(error, AGOGE_ERROR_INPUT,
                      "'%s' seems to have a header, but not one name for each of its %zu columns; "
                      "mend it, or list the columns in the order of the fields of %s with %s",
                      reader->request->path, reader->head->n_columns, type->name,
                      agoge_word_advice(AGOGE_ADVICE_COLUMNS_AS, "1,2"));
}

static bool pick(TableReader *reader, GError **error)
{
    const char *const *names = (const char *const *)reader->head->names;

    if (reader->request->columns) {
        reader->picks = agoge_columns_pick(reader->request, names, reader->head->n_columns, error);
        return reader->picks != NULL;
    }
    pick_all(reader);
    if (names)
        return agoge_columns_arrange(reader->request, names, reader->picks, &reader->type, error);
    return !reader->type || reader->type->kind != AGOGE_TYPE_STRUCT ||
           check_no_header(reader, error);
}

static bool check_cell(TableReader *reader, AgogeCellSpot spot, GError **error)
{
    const char *text = agoge_rows_get_cell(reader->rows, spot.column);
    AgogeCell cell = agoge_cell_classify(text);

    if (cell.kind == AGOGE_CELL_TEXT) {
        bool may_be_label = reader->n_rows == 0 && reader->picks->len > 1;
        g_autofree char *other =
            g_strdup_printf("pick other columns with %s, ",
                            agoge_word_advice(AGOGE_ADVICE_COLUMNS_AS, "COLUMN,COLUMN"));
        agoge_fail(
            error, AGOGE_ERROR_INPUT,
            "'%.64s' is not a number; correct it, %sor start the line with # to leave it out", text,
            may_be_label ? other : "");
        return locate(reader, spot, error);
    }
    if (cell.kind != AGOGE_CELL_NUMBER && reader->n_gaps++ == 0)
        reader->gap = spot;
    if (cell.decimal_mark) {
        AgogeCellSpot *first = cell.is_ambiguous ? reader->ambiguous : reader->certain;
        first += cell.decimal_mark == ',' ? COMMA : POINT;
        *first = first->row ? *first : spot;
    }
    agoge_scalar_guess_add(&reader->guess, cell.kind == AGOGE_CELL_NUMBER ? text : "nan");
    return true;
}

/* A spreadsheet's last row often sums the others, and only its label tells. */
static bool check_not_total(TableReader *reader, AgogeCellSpot label, GError **error)
{
    const char *text = fetch(reader, label);
    if (!g_regex_match_simple("^(grand )?(totals?|sum|summe|average|mean):?$", text,
                              G_REGEX_CASELESS, 0))
        return true;
    agoge_fail(error, AGOGE_ERROR_INPUT,
               "the row '%s' seems to sum up the others; start it with # to leave it out, or "
               "rename it to read it",
               text);
    return locate(reader, label, error);
}

/* A first row of 0,1,2 may be data or a header. Above fractions, it is probably a header. */
static void note_numbered_columns(TableReader *reader)
{
    fetch(reader, (AgogeCellSpot){reader->head->data, 0});
    if (reader->head->names || !reader->guess.has_real || reader->rows->n_cells < 3 ||
        !agoge_rows_number_columns(reader->rows, 0))
        return;
    agoge_diagnostics_add(reader->request->notes, AGOGE_SEVERITY_WARNING,
                          place_of(reader, reader->head->data),
                          "this row was read as data; if it only numbers the columns, start it "
                          "with #");
}

/* A line of words is an error, also where it leaves the picked cells empty. */
static bool refuse_ragged_row(TableReader *reader, GError **error)
{
    const AgogeRows *rows = reader->rows;
    size_t n_columns = reader->head->n_columns;

    if (agoge_rows_count_numbers(rows) == 0 &&
        !check_cell(reader, (AgogeCellSpot){rows->start, 0}, error))
        return false;
    return agoge_fail_at(error, AGOGE_ERROR_INPUT, place_of(reader, rows->start),
                         "this row has %zu cell%s, but the table has %zu column%s%s", rows->n_cells,
                         rows->n_cells == 1 ? "" : "s", n_columns, n_columns == 1 ? "" : "s",
                         rows->delimiter == ','
                             ? "; if commas are decimal marks here, add the first line 'sep=;'"
                             : "");
}

/* A lone line of hashes is a rule in a wide table, but in one column it may be a number that a
 * spreadsheet could not show. */
static bool check_no_hashes(TableReader *reader, GError **error)
{
    const AgogeTableHead *head = reader->head;
    const char *at = head->header ? head->header : head->data;

    while (head->n_columns == 1 && (at = strstr(at, "\n###"))) {
        const char *line = at + 1;
        const char *above = memrchr(reader->text, '\n', (size_t)(at - reader->text));
        at = line + strspn(line, "#");
        if (*(above ? above + 1 : reader->text) == '#' || (*at && (*at != '\n' || at[1] == '#')))
            continue;
        return agoge_fail_at(error, AGOGE_ERROR_INPUT, place_of(reader, line),
                             "this line of hashes may be a number that was too wide for its "
                             "column; correct it, or remove it");
    }
    return true;
}

static bool check_rows(TableReader *reader, GError **error)
{
    AgogeRows *rows = reader->rows;
    size_t n_columns = reader->head->n_columns;
    const char *blank = NULL, *last = reader->head->data;

    for (rows->at = reader->head->data; agoge_rows_next(rows); reader->n_rows++) {
        if (rows->n_cells > n_columns || rows->n_places < n_columns)
            return refuse_ragged_row(reader, error);
        for (size_t i = 0; i < reader->picks->len; i++) {
            AgogeCellSpot spot = {rows->start, g_array_index(reader->picks, size_t, i)};
            if (!check_cell(reader, spot, error))
                return false;
        }
        /* An empty line in a table of one column is how a spreadsheet saves an empty cell. */
        if (n_columns == 1 && rows->gap_at)
            blank = rows->gap_at;
        else if (rows->blank_at)
            blank = rows->blank_at;
        last = rows->start;
    }
    if (blank)
        agoge_diagnostics_add(reader->request->notes, AGOGE_SEVERITY_NOTE, place_of(reader, blank),
                              "rows with only empty cells were left out");
    note_numbered_columns(reader);
    return check_no_hashes(reader, error) &&
           check_not_total(reader, (AgogeCellSpot){last, 0}, error);
}

/* One number that is clear settles the mark for the whole table. */
static bool settle_decimal_mark(TableReader *reader, GError **error)
{
    const AgogeCellSpot *certain = reader->certain, *ambiguous = reader->ambiguous;
    bool is_european = reader->rows->delimiter == ';';

    if (certain[POINT].row && certain[COMMA].row) {
        AgogeCellSpot later = certain[certain[COMMA].row >= certain[POINT].row ? COMMA : POINT];
        agoge_fail(error, AGOGE_ERROR_INPUT,
                   "'%.64s' has another decimal mark than the numbers before it; use only points "
                   "or only commas",
                   fetch(reader, later));
        return locate(reader, later, error);
    }

    reader->decimal_mark = certain[COMMA].row ? ',' : '.';
    if (certain[POINT].row || certain[COMMA].row)
        return true;
    if (ambiguous[COMMA].row && (ambiguous[POINT].row || !is_european)) {
        agoge_fail(
            error, AGOGE_ERROR_INPUT,
            "'%.64s' is ambiguous: the comma may be a decimal mark, or group thousands; save "
            "the table with decimal points and no grouping",
            fetch(reader, ambiguous[COMMA]));
        return locate(reader, ambiguous[COMMA], error);
    }
    if (ambiguous[COMMA].row) {
        reader->decimal_mark = ',';
    } else if (ambiguous[POINT].row && is_european) {
        agoge_diagnostics_add(reader->request->notes, AGOGE_SEVERITY_WARNING,
                              place_of(reader, ambiguous[POINT].row),
                              "'%.64s' is ambiguous; its point was read as a decimal mark, not as "
                              "grouping thousands",
                              fetch(reader, ambiguous[POINT]));
    }
    return true;
}

static bool store_cell(TableReader *reader, const char *text, AgogeScalar scalar, void *out,
                       GError **error)
{
    if (reader->n_gaps == 0 || agoge_cell_classify(text).kind == AGOGE_CELL_NUMBER)
        return agoge_number_parse(agoge_cell_respell(text, reader->decimal_mark, reader->buffer),
                                  scalar, out, error);
    if (agoge_scalar_is_float(scalar))
        return agoge_number_parse("nan", scalar, out, error);
    return agoge_fail(error, AGOGE_ERROR_INPUT,
                      "the value is missing, and %s has no NaN; fill it in",
                      agoge_type_number(scalar, 1)->name);
}

static AgogeArray *store_rows(TableReader *reader, GError **error)
{
    AgogeRows *rows = reader->rows;
    g_autofree AgogeColumn *columns = g_new(AgogeColumn, reader->picks->len);
    g_autoptr(AgogeArray) array =
        agoge_columns_make_array(reader->type, agoge_scalar_guess_get(&reader->guess), columns,
                                 reader->picks->len, reader->n_rows, error);

    rows->at = reader->head->data;
    for (size_t row = 0; array && agoge_rows_next(rows); row++) {
        for (size_t i = 0; i < reader->picks->len; i++) {
            AgogeCellSpot spot = {rows->start, g_array_index(reader->picks, size_t, i)};
            if (!store_cell(reader, agoge_rows_get_cell(rows, spot.column), columns[i].scalar,
                            columns[i].first + row * columns[i].stride, error)) {
                locate(reader, spot, error);
                return NULL;
            }
        }
    }
    if (array && reader->n_gaps > 0)
        agoge_diagnostics_add(reader->request->notes, AGOGE_SEVERITY_WARNING,
                              place_of(reader, reader->gap.row),
                              "column %zu has no value; it was read as NaN (%zu in all)",
                              reader->gap.column + 1, reader->n_gaps);
    return g_steal_pointer(&array);
}

static void warn_not_read(TableReader *reader, const char *row, const char *role)
{
    agoge_diagnostics_add(reader->request->notes, AGOGE_SEVERITY_WARNING, place_of(reader, row),
                          "this line was not read as data, but taken for %s", role);
}

static bool check_head(TableReader *reader, GError **error)
{
    const AgogeTableHead *head = reader->head;

    if (!head->data)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' %s", reader->request->path,
                          *reader->text ? "holds no row of numbers" : "is empty");
    if (head->doubtful.row) {
        agoge_fail(error, AGOGE_ERROR_INPUT,
                   "'%.64s' is not a number, and its line may be data; correct it, or start the "
                   "line with # if it is a title, a setting or a row of units",
                   fetch(reader, head->doubtful));
        return locate(reader, head->doubtful, error);
    }
    if (head->lacks_names)
        return agoge_fail_at(error, AGOGE_ERROR_INPUT, place_of(reader, head->short_header),
                             "this header has too few names for the %zu columns under it; name "
                             "them all, or start the line with #",
                             head->n_columns);
    if (head->setting)
        warn_not_read(reader, head->setting, "a title");
    else if (head->short_header)
        warn_not_read(reader, head->short_header, "a title: it has too few names for a header");
    if (head->unproven_header)
        warn_not_read(reader, head->unproven_header, "the header");
    if (head->unproven_units)
        warn_not_read(reader, head->unproven_units, "a row of units");
    return true;
}

AgogeArray *agoge_table_read(const AgogeReadRequest *request, const char *text, GError **error)
{
    g_auto(GStrv) names = agoge_columns_list_wanted(request);
    const char *const *wanted = (const char *const *)names;
    const char *body = text;
    char delimiter;
    if (!agoge_table_find_delimiter(request->path, &body, wanted, &delimiter, error))
        return NULL;

    g_auto(AgogeTableHead) head = agoge_table_head_find(body, delimiter, wanted);
    g_autoptr(AgogeRows) rows = agoge_rows_new(body, delimiter);
    g_autoptr(GString) buffer = g_string_new(NULL);
    TableReader reader = {request, text, &head, rows, .type = request->type, .buffer = buffer};
    bool ok = check_head(&reader, error) && pick(&reader, error) && check_rows(&reader, error) &&
              settle_decimal_mark(&reader, error);
    AgogeArray *array = ok ? store_rows(&reader, error) : NULL;

    g_clear_pointer(&reader.picks, g_array_unref);
    return array;
}
