/* One element of a known type, from and to JSON. */
#include <math.h>
#include <string.h>

#include "formats/json-scanner.h"
#include "formats/json.h"
#include "formats/layout.h"
#include "model/error.h"
#include "model/leaf.h"
#include "model/number.h"
#include "model/text.h"
#include "model/type.h"

static bool store(AgogeJsonScanner *scanner, AgogeScalar scalar, const void *number, uint8_t *out)
{
    if (scanner->is_set)
        return agoge_member_store(scalar, number, out, scanner->is_set + (out - scanner->members),
                                  scanner->error);
    memcpy(out, number, agoge_scalar_get_size(scalar));
    return true;
}

static bool read_number(AgogeJsonScanner *scanner, const AgogeType *type, void *out)
{
    if (strchr("[{", agoge_json_peek(scanner)))
        return agoge_json_fail_expecting(scanner, "a number");

    const char *start = scanner->at;
    if (!agoge_json_take_word(scanner))
        return false;

    const char *word = scanner->word->str;
    /* JavaScript and pandas write NaN as null. */
    if (g_str_equal(word, "null") && agoge_scalar_is_float(type->scalar))
        word = "nan";
    uint64_t number;
    bool ok = agoge_number_parse_word(word, type, &number, scanner->error) &&
              store(scanner, type->scalar, &number, out);
    if (!ok)
        scanner->at = start;
    return ok;
}

static bool read_characters(AgogeJsonScanner *scanner, const AgogeType *type, uint8_t *out)
{
    if (!agoge_json_take_word(scanner))
        return false;
    if (scanner->word->len > type->size)
        return agoge_fail(scanner->error, AGOGE_ERROR_INPUT, "%zu characters do not fit %s",
                          scanner->word->len, type->name);
    for (size_t i = 0; i < scanner->word->len; i++) {
        if (!store(scanner, AGOGE_CHAR, scanner->word->str + i, out + i))
            return false;
    }
    return true;
}

static bool read_parts(AgogeJsonScanner *scanner, const AgogeType *type, uint8_t *out)
{
    size_t count;
    const AgogeType *part = agoge_layout_get_parts(type, &count);
    char first = agoge_json_peek(scanner);

    if (first == '"' && type->kind == AGOGE_TYPE_ARRAY && agoge_type_is_character(part))
        return read_characters(scanner, type, out);
    if (first != '[')
        return agoge_fail(scanner->error, AGOGE_ERROR_INPUT, "%s takes a list of %zu values",
                          type->name, count);

    AgogeJsonItems items = agoge_json_enter(scanner);
    while (agoge_json_next(scanner, &items)) {
        bool ok =
            items.count > count
                ? agoge_json_skip(scanner)
                : agoge_json_read_element(scanner, part, out + (items.count - 1) * part->size);
        if (!ok)
            return false;
    }
    return items.count == count ||
           agoge_fail(scanner->error, AGOGE_ERROR_INPUT, "%s takes %zu values, not %zu", type->name,
                      count, items.count);
}

static bool fail_unknown_field(AgogeJsonScanner *scanner, const AgogeType *type)
{
    g_autofree const char **names = agoge_type_name_fields(type);

    g_autofree char *hint = agoge_hint(scanner->word->str, names, "it has");
    return agoge_fail(scanner->error, AGOGE_ERROR_INPUT, "%s has no field '%.64s'%s", type->name,
                      scanner->word->str, hint);
}

/* Keys mostly come in the order of the fields, so the search starts at `first`. */
static const AgogeField *find_field(const AgogeType *type, const char *name, size_t first)
{
    for (size_t i = 0; i < type->n_fields; i++) {
        const AgogeField *field = &type->fields[(first + i) % type->n_fields];
        if (g_str_equal(field->name, name))
            return field;
    }
    return NULL;
}

/* One member of a union is enough. */
static bool check_complete(const AgogeType *type, const bool *is_given, GError **error)
{
    for (size_t i = 0; i < type->n_fields; i++) {
        bool is_covered = is_given[i];
        for (size_t j = 0; j < type->n_fields && !is_covered; j++)
            is_covered = is_given[j] && agoge_fields_overlap(&type->fields[i], &type->fields[j]);
        if (!is_covered)
            return agoge_fail(error, AGOGE_ERROR_INPUT, "the field '%s' of %s is missing",
                              type->fields[i].name, type->name);
    }
    return true;
}

static bool read_struct(AgogeJsonScanner *scanner, const AgogeType *type, uint8_t *out)
{
    if (agoge_json_peek(scanner) != '{')
        return agoge_json_fail_expecting(scanner, "an object with named fields");

    g_autofree bool *is_given = g_new0(bool, type->n_fields + 1);
    AgogeJsonItems items = agoge_json_enter(scanner);
    while (agoge_json_next(scanner, &items)) {
        const AgogeField *field = find_field(type, scanner->word->str, items.count - 1);
        if (!field && scanner->skips_unknown_fields && agoge_json_skip(scanner))
            continue;
        if (!field)
            return fail_unknown_field(scanner, type);
        if (is_given[field - type->fields])
            return agoge_fail(scanner->error, AGOGE_ERROR_INPUT, "the field '%s' is given twice",
                              field->name);
        is_given[field - type->fields] = true;
        if (!agoge_json_read_element(scanner, field->type, out + field->offset)) {
            g_prefix_error(scanner->error, "field '%s': ", field->name);
            return false;
        }
    }
    return check_complete(type, is_given, scanner->error);
}

static bool read_union(AgogeJsonScanner *scanner, const AgogeType *type, uint8_t *out)
{
    scanner->members = out;
    scanner->is_set = g_new0(bool, type->size);
    bool ok = read_struct(scanner, type, out);
    g_clear_pointer(&scanner->is_set, g_free);
    return ok;
}

bool agoge_json_read_element(AgogeJsonScanner *scanner, const AgogeType *type, void *element)
{
    if (!scanner->is_set && agoge_type_is_overlaid(type))
        return read_union(scanner, type, element);
    if (type->kind == AGOGE_TYPE_STRUCT)
        return read_struct(scanner, type, element);
    if (type->kind == AGOGE_TYPE_ARRAY || type->width > 1)
        return read_parts(scanner, type, element);
    return read_number(scanner, type, element);
}

void agoge_json_append_string(GString *text, const char *string)
{
    static const char escaped[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    g_autofree char *mended = g_utf8_validate(string, -1, NULL) ? NULL : agoge_to_utf8(string, -1);

    g_string_append_c(text, '"');
    for (const char *at = mended ? mended : string; *at; at++) {
        const char *found = strchr(escaped, *at);
        if (found)
            g_string_append_printf(text, "\\%c", letters[found - escaped]);
        else if (g_ascii_iscntrl(*at))
            g_string_append_printf(text, "\\u%04x", *at);
        else
            g_string_append_c(text, *at);
    }
    g_string_append_c(text, '"');
}

void agoge_json_append_key(GString *text, const char *name)
{
    agoge_json_append_string(text, name);
    g_string_append_c(text, ':');
}

void agoge_notation_append(const AgogeNotation *notation, GString *text, const AgogeType *type,
                           const void *element)
{
    const uint8_t *data = element;
    size_t count;
    const AgogeType *part = agoge_layout_get_parts(type, &count);

    if (part) {
        bool is_array = type->kind == AGOGE_TYPE_ARRAY;
        const char *brackets = is_array ? "[]" : notation->vector_brackets;
        size_t ends = is_array ? notation->array_ends : 0;
        g_string_append_c(text, brackets[0]);
        for (size_t i = 0; i < count; i++) {
            if (ends > 0 && i == ends && count > 2 * ends + 1) {
                g_string_append(text, ", ...");
                i = count - ends;
            }
            g_string_append(text, i ? notation->comma : "");
            agoge_notation_append(notation, text, part, data + i * part->size);
        }
        g_string_append_c(text, brackets[1]);
    } else if (type->kind == AGOGE_TYPE_STRUCT) {
        g_string_append_c(text, '{');
        for (size_t i = 0; i < type->n_fields; i++) {
            const AgogeField *field = &type->fields[i];
            notation->append_key(g_string_append(text, i ? notation->comma : ""), field->name);
            agoge_notation_append(notation, text, field->type, data + field->offset);
        }
        g_string_append_c(text, '}');
    } else {
        notation->append_number(text, type, data);
    }
}

static void append_number(GString *text, const AgogeType *type, const void *number)
{
    double value = agoge_scalar_read(type->scalar, number);

    if (isnan(value))
        g_string_append(text, "\"NaN\"");
    else if (isinf(value))
        g_string_append(text, value < 0 ? "\"-Infinity\"" : "\"Infinity\"");
    else if (value == 0 && signbit(value))
        g_string_append(text, "-0.0");
    else
        agoge_number_append(text, type->scalar, number);
}

void agoge_json_append_element(GString *text, const AgogeType *type, const void *element)
{
    static const AgogeNotation json = {append_number, agoge_json_append_key, ",", "[]"};
    agoge_notation_append(&json, text, type, element);
}
