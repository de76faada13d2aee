/* .csv, .tsv and .txt. */
#include "formats/csv.h"

#include <string.h>

#include "formats/table.h"
#include "formats/text-file.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/leaf.h"
#include "model/number.h"
#include "model/wording.h"

/* The header of a column of text, by which it is told from numbers when it is read again. */
#define TEXT_HEADER "\"text\"\n"

#define MOST_DIGITS 20

/* A spreadsheet runs a cell that starts so, quoted or not. An apostrophe in front prevents it. */
static bool needs_apostrophe(const char *text)
{
    text += strspn(text, " \n");
    return *text && strchr("=+-@\t\r'", *text);
}

static AgogeArray *read_text_column(const char *text, const AgogeType *type, GError **error)
{
    g_autoptr(AgogeRows) rows = agoge_rows_new(text, ',');
    g_autoptr(GPtrArray) strings = g_ptr_array_new_with_free_func(g_free);

    while (agoge_rows_next(rows)) {
        const char *cell = agoge_rows_get_cell(rows, 0);
        g_ptr_array_add(strings, g_strdup(cell + (*cell == '\'')));
    }
    return agoge_strings_to_array(strings, type, error);
}

/* Half of its words are numbers; a longer run of digits than any integer has is text. */
static bool is_mostly_numbers(const char *text)
{
    static const char gaps[] = " \t\r\n,;|\"";
    size_t n_words = 0, n_numbers = 0;

    for (const char *at = text + strspn(text, gaps); *at && at - text < AGOGE_SAMPLE_BYTES;) {
        g_autofree char *word = g_strndup(at, strcspn(at, gaps));
        n_words++;
        n_numbers += strspn(word, "0123456789") <= MOST_DIGITS &&
                     agoge_cell_classify(word).kind == AGOGE_CELL_NUMBER;
        at += strlen(word);
        at += strspn(at, gaps);
    }
    return n_numbers > 0 && 2 * n_numbers >= n_words;
}

/* A short table under a long title is mostly words, so the table reader gets a try too. */
static bool holds_numbers(const char *path, const GString *bytes)
{
    g_autoptr(GString) text = g_string_new_len(bytes->str, MIN(bytes->len, AGOGE_SAMPLE_BYTES));
    if (!agoge_text_normalize(text))
        return false;
    if (is_mostly_numbers(text->str))
        return true;

    g_autoptr(AgogeArray) table = agoge_table_read(&(AgogeReadRequest){path}, text->str, NULL);
    return table && agoge_array_get_length(table) > 1;
}

static AgogeArray *read_characters(const AgogeReadRequest *request, GError **error)
{
    g_autoptr(GString) text = agoge_text_file_read_characters(request->path, error);
    if (!text)
        return NULL;
    if (!request->is_symbol && holds_numbers(request->path, text))
        return agoge_fail_null(
            error, AGOGE_ERROR_INPUT,
            "'%s' holds numbers, and %s may take them or their characters; for the numbers "
            "add %s or name it .csv, and for the characters mark the "
            "parameter /*symbol*/ or name it .bin",
            request->path, request->type->name, agoge_word_advice(AGOGE_ADVICE_COLUMNS_AS, "1-"));

    AgogeArray *array = agoge_array_new(request->type, &(AgogeShape){1, {text->len}}, error);
    if (array) {
        memcpy(agoge_array_get_data(array), text->str, text->len);
        agoge_array_set_flags(array, AGOGE_ARRAY_TEXT);
    }
    return array;
}

static AgogeArray *read_csv(const AgogeReadRequest *request, GError **error)
{
    g_autofree char *extension = agoge_path_get_extension(request->path);
    bool wants_characters = agoge_type_is_character(request->type) && !request->columns;
    if (wants_characters && g_str_equal(extension, "txt"))
        return read_characters(request, error);

    g_autoptr(GString) text = agoge_text_file_read(request->path, error);
    if (!text)
        return NULL;
    if (wants_characters && g_str_has_prefix(text->str, TEXT_HEADER "\""))
        return read_text_column(text->str + strlen(TEXT_HEADER), request->type, error);
    return agoge_table_read(request, text->str, error);
}

void agoge_csv_append_text(GString *text, const char *cell)
{
    /* A leading # would make a comment of the line. */
    g_string_append(text, needs_apostrophe(cell) || *cell == '#' ? "\"'" : "\"");
    for (; *cell; cell++)
        g_string_append_len(text, *cell == '"' ? "\"\"" : cell, *cell == '"' ? 2 : 1);
    g_string_append_c(text, '"');
}

static bool write_text_column(const AgogeWriteRequest *request, const GPtrArray *strings,
                              GError **error)
{
    g_autoptr(GString) text = g_string_new(TEXT_HEADER);

    for (size_t i = 0; i < strings->len; i++) {
        agoge_csv_append_text(text, strings->pdata[i]);
        g_string_append_c(text, '\n');
    }
    return agoge_text_file_flush(request, text, true, error);
}

char agoge_csv_find_delimiter(const char *path)
{
    g_autofree char *extension = agoge_path_get_extension(path);

    if (!g_strv_contains(agoge_format_csv.extensions, extension))
        return 0;
    return g_str_equal(extension, "csv") ? ',' : '\t';
}

void agoge_csv_append_name(GString *text, const char *name)
{
    if (g_regex_match_simple("^\\w[\\w.\\[\\]]*\\z", name, 0, 0))
        g_string_append(text, name);
    else
        agoge_csv_append_text(text, name);
}

static void append_header(GString *text, const GArray *leaves, char delimiter)
{
    for (size_t i = 0; i < leaves->len; i++) {
        agoge_csv_append_name(text, g_array_index(leaves, AgogeLeaf, i).path + 1);
        g_string_append_c(text, i + 1 < leaves->len ? delimiter : '\n');
    }
}

/* The first axis runs across, unless it is the only one or the elements have parts. */
static bool write_numbers(const AgogeWriteRequest *request, const AgogeArray *array, GError **error)
{
    const AgogeType *type = agoge_array_get_type(array);
    const AgogeShape *shape = agoge_array_get_shape(array);
    const uint8_t *data = agoge_array_get_data(array);
    char delimiter = agoge_csv_find_delimiter(request->path);
    g_autoptr(GArray) leaves = agoge_type_list_leaves(type);
    g_autoptr(GString) text = g_string_new(NULL);
    bool has_parts = type->kind != AGOGE_TYPE_NUMBER || type->width > 1;
    size_t n_across = !has_parts && shape->rank > 1 ? shape->size[0] : 1;

    if (shape->rank + has_parts > 2)
        agoge_diagnostics_add(request->notes, AGOGE_SEVERITY_NOTE, NULL,
                              "'%s' holds the slices one below the other; .npy and .json keep the "
                              "shape",
                              request->path);
    if (type->kind == AGOGE_TYPE_STRUCT)
        append_header(text, leaves, delimiter);
    for (size_t i = 0; i < agoge_array_get_length(array); i++, data += type->size) {
        for (size_t j = 0; j < leaves->len; j++) {
            const AgogeLeaf *leaf = &g_array_index(leaves, AgogeLeaf, j);
            agoge_number_append(text, leaf->scalar, data + leaf->offset);
            g_string_append_c(text,
                              j + 1 == leaves->len && (i + 1) % n_across == 0 ? '\n' : delimiter);
        }
        if (!agoge_text_file_flush(request, text, false, error))
            return false;
    }
    return agoge_text_file_flush(request, text, true, error);
}

static bool write_csv(const AgogeWriteRequest *request, const AgogeArray *array, GError **error)
{
    if (g_str_equal(request->extension, "txt") &&
        agoge_type_is_character(agoge_array_get_type(array)))
        return agoge_format_bin.write(request, array, error);

    g_autoptr(GPtrArray) strings = agoge_strings_from_array(array);
    return strings ? write_text_column(request, strings, error)
                   : write_numbers(request, array, error);
}

const AgogeFormat agoge_format_csv = {
    {"csv", "tsv", "txt"}, read_csv, NULL, write_csv, .has_columns = true};
