/* Arrays as nested JSON lists, the innermost being x. */
#include "formats/json.h"

#include <agoge/value.h>

#include "formats/columns.h"
#include "formats/json-scanner.h"
#include "formats/layout.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/wording.h"

#define MAX_KEYS 4096

typedef struct {
    AgogeJsonScanner scanner;
    const AgogeType *type;
    AgogeShape lengths; /* of the lists, outermost first */
    uint8_t *next;      /* NULL while the lists are only checked */
} JsonArrayReader;

/* The lengths of the first list at each depth. Leaves the scanner at the first element. */
static bool measure(AgogeJsonScanner *scanner, AgogeShape *lengths)
{
    while (agoge_json_peek(scanner) == '[') {
        const char *inside = scanner->at + 1;
        if (lengths->rank == AGOGE_MAX_RANK)
            return agoge_fail(scanner->error, AGOGE_ERROR_INPUT,
                              "the lists have more than %d dimensions", AGOGE_MAX_RANK);

        AgogeJsonItems items = agoge_json_enter(scanner);
        while (agoge_json_next(scanner, &items))
            agoge_json_skip(scanner);
        lengths->size[lengths->rank++] = items.count;
        scanner->at = inside;
    }
    return true;
}

static bool read_lists(JsonArrayReader *reader, unsigned depth)
{
    AgogeJsonScanner *scanner = &reader->scanner;

    if (depth == reader->lengths.rank) {
        if (!reader->next)
            return agoge_json_skip(scanner);
        reader->next += reader->type->size;
        return agoge_json_read_element(scanner, reader->type, reader->next - reader->type->size);
    }
    if (agoge_json_peek(scanner) != '[')
        return agoge_json_fail_expecting(scanner, "a list, like the first one,");

    const char *start = scanner->at;
    AgogeJsonItems items = agoge_json_enter(scanner);
    while (agoge_json_next(scanner, &items)) {
        if (!read_lists(reader, depth + 1))
            return false;
    }
    if (items.count == reader->lengths.size[depth])
        return true;
    scanner->at = start;
    return agoge_fail(scanner->error, AGOGE_ERROR_INPUT,
                      "this list has a length of %zu, but the first has %zu; all must be alike",
                      items.count, reader->lengths.size[depth]);
}

/* The type of the value at the scanner, if its numbers are `number`. `keys` (may be NULL) picks and
 * orders the fields of an object. */
static const AgogeType *derive_type(AgogeJsonScanner scanner, const AgogeType *number, GStrv keys)
{
    AgogeShape lengths = {0};
    const AgogeType *type = number;

    if (!measure(&scanner, &lengths))
        return NULL;
    if (agoge_json_peek(&scanner) == '{') {
        g_autoptr(GArray) fields = g_array_new(FALSE, TRUE, sizeof(AgogeField));
        for (GStrv key = keys; key && *key; key++)
            g_array_append_vals(fields, &(AgogeField){*key, number, 0}, 1);

        for (AgogeJsonItems items = agoge_json_enter(&scanner); agoge_json_next(&scanner, &items);
             agoge_json_skip(&scanner)) {
            if (items.count > MAX_KEYS)
                return agoge_fail_null(scanner.error, AGOGE_ERROR_INPUT,
                                       "an object has more than the limit of %d keys", MAX_KEYS);
            AgogeField field = {g_intern_string(scanner.word->str), NULL, 0};
            if (!(field.type = derive_type(scanner, number, NULL)))
                return NULL;
            if (!keys)
                g_array_append_val(fields, field);
            for (size_t i = 0; keys && keys[i]; i++) {
                if (g_str_equal(keys[i], field.name))
                    g_array_index(fields, AgogeField, i) = field;
            }
        }
        type = agoge_layout_pack_struct("the first object", fields);
    }
    for (unsigned axis = lengths.rank; axis > 0; axis--)
        type = agoge_type_array(type, lengths.size[axis - 1]);
    if (type && type->size <= AGOGE_MAX_TEXT_SIZE)
        return type;
    return agoge_fail_null(scanner.error, AGOGE_ERROR_INPUT,
                           "an object holds more than 2 GiB of numbers");
}

/* In {"data": [...]}, moves to the list under `key`, or under the only key that has one. */
static bool enter_wrapper(AgogeJsonScanner *scanner, const char *key, AgogeDiagnostics *notes)
{
    AgogeJsonScanner probe = *scanner;
    const char *found = NULL;
    size_t n_lists = 0;
    g_autofree char *name = NULL;
    if (agoge_json_peek(&probe) != '{')
        return false;

    AgogeJsonItems items = agoge_json_enter(&probe);
    for (; agoge_json_next(&probe, &items); agoge_json_skip(&probe)) {
        if (agoge_json_peek(&probe) != '[' || (key && !g_str_equal(key, probe.word->str)))
            continue;
        if (n_lists++ == 0)
            name = g_strdup(probe.word->str);
        found = probe.at;
    }
    if (n_lists != 1)
        return false;
    if (!key && items.count > 1)
        agoge_diagnostics_add(notes, AGOGE_SEVERITY_NOTE, NULL,
                              "of the JSON object, only the list '%s' was read", name);
    scanner->at = found;
    return true;
}

static bool has_list_field(const AgogeType *type)
{
    for (size_t i = 0; i < type->n_fields; i++) {
        if (type->fields[i].type->kind == AGOGE_TYPE_ARRAY)
            return true;
    }
    return false;
}

static const AgogeType *choose_type(AgogeJsonScanner *scanner, const AgogeType *wanted,
                                    const char *columns)
{
    bool is_object = agoge_json_peek(scanner) == '{';
    if (wanted && wanted->kind == AGOGE_TYPE_STRUCT && !columns &&
        (is_object || agoge_json_peek(scanner) == ']'))
        return wanted;

    const AgogeType *number = wanted && wanted->kind == AGOGE_TYPE_NUMBER
                                  ? wanted
                                  : agoge_type_number(agoge_scalar_guess_get(&scanner->guess), 1);
    if (is_object) {
        g_auto(GStrv) keys = columns ? g_strsplit(columns, ",", -1) : NULL;
        scanner->skips_unknown_fields = keys != NULL;
        return derive_type(*scanner, number, keys);
    }
    if (!columns)
        return number;
    return agoge_fail_null(scanner->error, AGOGE_ERROR_INPUT, "there is no key '%s' to pick",
                           columns);
}

/* The keys of an object have no order of their own. */
static void note_key_order(const AgogeType *type, AgogeDiagnostics *notes)
{
    g_autoptr(GString) keys = g_string_new(NULL);

    for (size_t i = 0; i < type->n_fields; i++)
        g_string_append_printf(keys, "%s%s", i ? "," : "", type->fields[i].name);
    agoge_diagnostics_add(notes, AGOGE_SEVERITY_NOTE, NULL,
                          "the JSON keys were read in the order %s; %s sets another", keys->str,
                          agoge_word_advice(AGOGE_ADVICE_COLUMNS, NULL));
}

static AgogeArray *read_document(JsonArrayReader *reader, const AgogeReadRequest *request)
{
    AgogeJsonScanner *scanner = &reader->scanner;
    const char *start = scanner->at;
    const char *columns = request->columns;
    const AgogeType *wanted =
        request->type ? agoge_layout_split(request->type, &(AgogeShape){0}) : NULL;

    /* Past this check, only types and lengths can be wrong. */
    if (!agoge_json_skip(scanner) ||
        (agoge_json_peek(scanner) && !agoge_json_fail_expecting(scanner, "the end of the JSON")))
        return NULL;
    scanner->at = start;
    bool is_struct = wanted && wanted->kind == AGOGE_TYPE_STRUCT;
    if ((columns || !is_struct) && enter_wrapper(scanner, columns, request->notes))
        columns = NULL;

    start = scanner->at;
    if (!measure(scanner, &reader->lengths) ||
        !(reader->type = choose_type(scanner, wanted, columns)))
        return NULL;
    scanner->at = start;
    if (wanted && !is_struct && reader->lengths.rank == 0 && has_list_field(reader->type))
        return agoge_fail_null(scanner->error, AGOGE_ERROR_INPUT,
                               "the object holds several lists; pick one with %s",
                               agoge_word_advice(AGOGE_ADVICE_COLUMNS_AS, "KEY"));
    if (!read_lists(reader, 0) ||
        !agoge_columns_check_fields(request, reader->type, scanner->error))
        return NULL;

    if (wanted && !is_struct && !columns && reader->type->n_fields > 1)
        note_key_order(reader->type, request->notes);

    AgogeShape shape = {.rank = reader->lengths.rank};
    for (unsigned axis = 0; axis < shape.rank; axis++)
        shape.size[axis] = reader->lengths.size[shape.rank - 1 - axis];
    g_autoptr(AgogeArray) array = agoge_array_new(reader->type, &shape, scanner->error);
    if (!array)
        return NULL;
    reader->next = agoge_array_get_data(array);
    scanner->at = start;
    return read_lists(reader, 0) ? g_steal_pointer(&array) : NULL;
}

static AgogeArray *parse(const char *text, const AgogeReadRequest *request, GError **error)
{
    g_autoptr(GString) word = g_string_new(NULL);
    JsonArrayReader reader = {.scanner = {.at = text, .word = word, .error = error}};
    AgogeArray *array = read_document(&reader, request);

    if (!array && request->path)
        agoge_text_file_locate(error, request->path, text, reader.scanner.at);
    return array;
}

AgogeArray *agoge_json_parse_array(const char *text, const AgogeType *type, GError **error)
{
    g_autoptr(AgogeArray) array = parse(text, &(AgogeReadRequest){.type = type}, error);

    return array && type ? agoge_array_convert(array, type, error) : g_steal_pointer(&array);
}

static AgogeArray *read_json(const AgogeReadRequest *request, GError **error)
{
    g_autoptr(GString) text = agoge_text_file_read(request->path, error);
    return text ? parse(text->str, request, error) : NULL;
}

typedef struct {
    const AgogeWriteRequest *request;
    const AgogeType *type;
    const AgogeShape *shape;
    const uint8_t *next;
    GString *text;
} JsonArrayWriter;

/* One row of numbers, one vector or one struct to a line. */
static bool write_lists(JsonArrayWriter *writer, unsigned rank, GError **error)
{
    if (rank == 0) {
        agoge_json_append_element(writer->text, writer->type, writer->next);
        writer->next += writer->type->size;
        return agoge_text_file_flush(writer->request, writer->text, false, error);
    }

    bool is_row = rank == 1 && writer->type->width == 1;
    g_string_append_c(writer->text, '[');
    for (size_t i = 0; i < writer->shape->size[rank - 1]; i++) {
        if (i > 0)
            g_string_append(writer->text, is_row ? ", " : ",\n ");
        if (!write_lists(writer, rank - 1, error))
            return false;
    }
    g_string_append_c(writer->text, ']');
    return true;
}

static bool write_json(const AgogeWriteRequest *request, const AgogeArray *array, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    JsonArrayWriter writer = {request, agoge_array_get_type(array), agoge_array_get_shape(array),
                              agoge_array_get_data(array), text};

    return write_lists(&writer, writer.shape->rank, error) &&
           agoge_text_file_flush(request, g_string_append_c(text, '\n'), true, error);
}

const AgogeFormat agoge_format_json = {{"json"}, read_json, NULL, write_json, .has_columns = true};
