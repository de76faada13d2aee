#include "formats/text-file.h"

#include <string.h>

#include "formats/io.h"
#include "model/error.h"
#include "model/number.h"

#define BYTE_ORDER_MARK "\ufeff"

/* In the order of trial. A detector is no help: uchardet and ICU both take a file of numbers with
 * one "µm" in it for another encoding. Latin-1 has the five bytes that Windows-1252 lacks. */
static const char *const encodings[] = {"UTF-32LE", "UTF-32BE",     "UTF-16LE",
                                        "UTF-16BE", "WINDOWS-1252", "ISO-8859-1"};

const char *agoge_text_recode(GString *text)
{
    if (g_utf8_validate_len(text->str, text->len, NULL))
        return "UTF-8";
    for (size_t i = 0; i < G_N_ELEMENTS(encodings); i++) {
        gsize size;
        g_autofree char *utf8 =
            g_convert(text->str, (gssize)text->len, "UTF-8", encodings[i], NULL, &size, NULL);
        if (!utf8 || strlen(utf8) != size)
            continue;
        /* Almost any bytes convert from UTF-16, but only text gives a mark, a line end or ASCII. */
        if (!g_str_has_prefix(encodings[i], "UTF") || g_str_has_prefix(utf8, BYTE_ORDER_MARK) ||
            strpbrk(utf8, "\r\n") || g_str_is_ascii(utf8)) {
            g_string_assign(text, utf8);
            return encodings[i];
        }
    }
    return NULL;
}

static void drop_mark(GString *text)
{
    if (g_str_has_prefix(text->str, BYTE_ORDER_MARK))
        g_string_erase(text, 0, strlen(BYTE_ORDER_MARK));
}

/* CR CR LF is one line end too: Python writes it on Windows. */
static void unify_line_ends(GString *text)
{
    char *to = strchr(text->str, '\r');
    if (!to)
        return;
    for (const char *from = to; *from; from++) {
        if (*from != '\r')
            *to++ = *from;
        else if (from[1] != '\n' && !(from[1] == '\r' && from[2] == '\n'))
            *to++ = '\n';
    }
    g_string_truncate(text, (gsize)(to - text->str));
}

bool agoge_text_normalize(GString *text)
{
    /* Once before, since Windows-1252 would make three letters of UTF-8's mark. */
    drop_mark(text);
    if (!agoge_text_recode(text))
        return false;
    drop_mark(text);
    unify_line_ends(text);
    return true;
}

static GString *read_bytes(const char *path, GError **error)
{
    g_autoptr(AgogeInput) input = agoge_input_open(path, error);
    if (!input)
        return NULL;
    if (input->size > AGOGE_MAX_TEXT_SIZE)
        return agoge_fail_null(error, AGOGE_ERROR_INPUT,
                               "'%s' is larger than 2 GiB, the limit for text; save it as .npy",
                               path);

    g_autoptr(GString) text = g_string_set_size(g_string_new(NULL), input->size);
    return agoge_input_read(input, 0, text->str, text->len, error) ? g_steal_pointer(&text) : NULL;
}

GString *agoge_text_file_read_characters(const char *path, GError **error)
{
    g_autoptr(GString) bytes = read_bytes(path, error);
    if (!bytes)
        return NULL;

    g_autoptr(GString) text = g_string_new_len(bytes->str, (gssize)bytes->len);
    const char *encoding = agoge_text_recode(text);
    if (!encoding || !g_str_has_prefix(encoding, "UTF"))
        g_string_append_len(g_string_truncate(text, 0), bytes->str, (gssize)bytes->len);
    drop_mark(text);
    return g_steal_pointer(&text);
}

GString *agoge_text_file_read(const char *path, GError **error)
{
    g_autoptr(GString) text = read_bytes(path, error);
    if (!text)
        return NULL;

    if (!agoge_text_normalize(text)) {
        bool is_workbook =
            g_str_has_prefix(text->str, "PK\3\4") || g_str_has_prefix(text->str, "\xd0\xcf\x11");
        return agoge_fail_null(error, AGOGE_ERROR_INPUT, "'%s' is not text: %s", path,
                               is_workbook
                                   ? "it looks like a workbook; export it as CSV"
                                   : "it holds zero bytes, or is UTF-16 that was cut short");
    }
    /* DOS ends a file with Ctrl-Z. */
    if (text->len > 0 && text->str[text->len - 1] == '\x1a')
        g_string_truncate(text, text->len - 1);
    return g_steal_pointer(&text);
}

AgogePlace agoge_text_file_get_place(const char *path, const char *text, const char *at)
{
    AgogePlace place = {path, 1, 1};

    for (; text < at; text++) {
        place.line += *text == '\n';
        place.column = *text == '\n' ? 1 : place.column + 1;
    }
    return place;
}

void agoge_text_file_locate(GError **error, const char *path, const char *text, const char *at)
{
    AgogePlace place = agoge_text_file_get_place(path, text, at);
    agoge_error_set_place(error, &place);
}

bool agoge_text_file_flush(const AgogeWriteRequest *request, GString *text, bool is_last,
                           GError **error)
{
    if (!is_last && text->len < AGOGE_IO_CHUNK)
        return true;
    bool ok = agoge_write_all(request->fd, text->str, text->len, request->path, error);
    g_string_truncate(text, 0);
    return ok;
}

void agoge_scalar_guess_add(AgogeScalarGuess *guess, const char *number)
{
    const char *digits = number + (*number == '-' || *number == '+');
    size_t count = strspn(digits, "0123456789");
    uint64_t value;

    guess->has_negative |= *number == '-';
    if (digits[count] || g_str_equal(number, "-0")) {
        guess->has_real = true;
    } else if (count > 18 && !agoge_number_parse(number, AGOGE_LONG, &value, NULL)) {
        guess->has_huge = true;
        guess->has_real |= !agoge_number_parse(number, AGOGE_ULONG, &value, NULL);
    }
}

AgogeScalar agoge_scalar_guess_get(const AgogeScalarGuess *guess)
{
    if (guess->has_real || (guess->has_huge && guess->has_negative))
        return AGOGE_DOUBLE;
    return guess->has_huge ? AGOGE_ULONG : AGOGE_LONG;
}

AgogeArray *agoge_strings_to_array(const GPtrArray *strings, const AgogeType *type, GError **error)
{
    size_t width = 0;
    for (size_t i = 0; i < strings->len; i++)
        width = MAX(width, strlen(strings->pdata[i]));

    AgogeShape shape = {strings->len == 1 ? 1 : 2, {width, strings->len}};
    AgogeArray *array = agoge_array_new(
        agoge_type_is_character(type) ? type : agoge_type_number(AGOGE_UCHAR, 1), &shape, error);
    if (!array)
        return NULL;
    for (size_t i = 0; i < strings->len; i++)
        memcpy((char *)agoge_array_get_data(array) + i * width, strings->pdata[i],
               strlen(strings->pdata[i]));
    agoge_array_set_flags(array, AGOGE_ARRAY_TEXT);
    return array;
}

bool agoge_type_is_character(const AgogeType *type)
{
    return type && type->kind == AGOGE_TYPE_NUMBER && type->size == 1;
}

static bool is_printable(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (g_ascii_iscntrl(text[i]) && text[i] != '\n' && text[i] != '\t')
            return false;
    }
    return g_utf8_validate_len(text, length, NULL);
}

GPtrArray *agoge_strings_from_array(const AgogeArray *array)
{
    const AgogeShape *shape = agoge_array_get_shape(array);
    const char *data = agoge_array_get_data(array);
    size_t width = shape->rank ? shape->size[0] : 1;
    if (!(agoge_array_get_flags(array) & AGOGE_ARRAY_TEXT) ||
        !agoge_type_is_character(agoge_array_get_type(array)))
        return NULL;

    g_autoptr(GPtrArray) strings = g_ptr_array_new_with_free_func(g_free);
    for (size_t start = 0; start < agoge_array_get_length(array); start += width) {
        size_t length = width;
        while (length > 0 && !data[start + length - 1])
            length--;
        if (!is_printable(data + start, length))
            return NULL;
        g_ptr_array_add(strings, g_strndup(data + start, length));
    }
    return g_steal_pointer(&strings);
}
