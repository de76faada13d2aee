/* Reads the header of a .npy file: a Python dictionary, which is parsed and never evaluated. */
#include <string.h>

#include "formats/npy.h"
#include "model/error.h"
#include "model/text.h"
#include "model/type.h"

#define MAX_HEADER_SIZE (1 << 20)
#define MAX_STRUCT_SIZE (1 << 20)

typedef struct {
    const char *at;
    const char *problem; /* what to say on failure, if not that the header is damaged */
} NpyParser;

static void item_free(gpointer data)
{
    AgogeNpyItem *item = data;
    if (item && item->fields)
        g_ptr_array_unref(item->fields);
    g_free(item);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeNpyItem, item_free)

static bool take(NpyParser *parser, const char *token)
{
    parser->at += strspn(parser->at, " \t\r\n");
    if (strncmp(parser->at, token, strlen(token)) != 0)
        return false;
    parser->at += strlen(token);
    return true;
}

static char *take_string(NpyParser *parser)
{
    take(parser, "u");
    if (!take(parser, "'") && !take(parser, "\""))
        return NULL;

    char quote = parser->at[-1];
    g_autoptr(GString) text = g_string_new(NULL);
    for (; *parser->at != quote; parser->at++) {
        parser->at += *parser->at == '\\';
        if (!*parser->at)
            return NULL;
        g_string_append_c(text, *parser->at);
    }
    parser->at++;
    return agoge_to_utf8(text->str, -1);
}

/* Puts NumPy's axes after those that `shape` has. */
static bool take_shape(NpyParser *parser, AgogeShape *shape)
{
    AgogeShape axes = {0};

    if (!take(parser, "("))
        return false;
    while (!take(parser, ")")) {
        if (!g_ascii_isdigit(*parser->at))
            return false;
        if (shape->rank + axes.rank == AGOGE_MAX_RANK) {
            parser->problem = "it has more than " G_STRINGIFY(AGOGE_MAX_RANK) " dimensions";
            return false;
        }
        axes.size[axes.rank++] = g_ascii_strtoull(parser->at, (char **)&parser->at, 10);
        take(parser, "L");
        take(parser, ",");
    }
    while (axes.rank > 0)
        shape->size[shape->rank++] = axes.size[--axes.rank];
    return true;
}

static bool find_scalar(char kind, size_t size, AgogeScalar *found)
{
    /* A long double is rounded to a double. */
    if (kind == 'f' && size == sizeof(long double))
        size = sizeof(double);
    for (AgogeScalar scalar = 0; scalar <= AGOGE_DOUBLE; scalar++) {
        *found = scalar;
        if (agoge_npy_get_kind(scalar) == kind && agoge_scalar_get_size(scalar) == size)
            return true;
    }
    return false;
}

/* From a code such as "<f4". */
static AgogeNpyItem *make_number_item(NpyParser *parser, const char *code)
{
    AgogeNpyItem item = {.is_swapped = *code == (G_BYTE_ORDER == G_BIG_ENDIAN ? '<' : '>')};
    code += strspn(code, "<>|=");
    char kind = *code;
    size_t size = kind ? g_ascii_strtoull(code + 1, NULL, 10) : 0;
    size_t count = 1;

    if (kind == 'c') {
        count = 2;
        size /= 2;
        kind = 'f';
    } else if (kind == 'S' || kind == 'U' || kind == 'V') {
        item.is_text = kind == 'S';
        count = size;
        size = kind == 'U' ? 4 : 1;
        kind = 'u';
    } else if (kind == 'M' || kind == 'm') {
        kind = 'i';
    } else if (kind == 'b') {
        kind = 'u';
    }

    AgogeScalar scalar;
    if (!find_scalar(kind, size, &scalar)) {
        parser->problem = kind == 'O' ? "it holds Python objects; save it with a numeric dtype"
                                      : "its dtype is unknown";
        return NULL;
    }
    item.type = agoge_type_number(scalar, 1);
    item.stored_size = size;
    item.axes = (AgogeShape){count != 1, {count}};
    item.is_swapped &= size > 1;
    item.is_plain = !item.is_swapped && size == item.type->size;
    return g_memdup2(&item, sizeof item);
}

static AgogeNpyItem *take_item(NpyParser *parser, unsigned depth);

/* ('name', TYPE) or ('name', TYPE, SHAPE), where the name may be ('title', 'name'). */
static AgogeNpyItem *take_field(NpyParser *parser, unsigned depth, char **name)
{
    if (!take(parser, "("))
        return NULL;
    bool has_title = take(parser, "(");
    if (has_title) {
        g_free(take_string(parser));
        take(parser, ",");
    }
    *name = take_string(parser);
    if (!*name || (has_title && !take(parser, ")")) || !take(parser, ","))
        return NULL;

    g_autoptr(AgogeNpyItem) item = take_item(parser, depth + 1);
    if (!item || (take(parser, ",") && !take_shape(parser, &item->axes)) || !take(parser, ")"))
        return NULL;
    return g_steal_pointer(&item);
}

/* A field with no name is padding. */
static bool add_field(NpyParser *parser, unsigned depth, AgogeNpyItem *record, GArray *fields)
{
    g_autofree char *name = NULL;
    g_autoptr(AgogeNpyItem) item = take_field(parser, depth, &name);
    size_t size;
    if (!item || !g_size_checked_mul(&size, item->stored_size, agoge_shape_get_length(&item->axes)))
        return false;

    item->offset = record->stored_size;
    if (size > MAX_STRUCT_SIZE - item->offset) {
        parser->problem = "each of its records takes more than the limit of 1 MiB";
        return false;
    }
    record->stored_size += size;
    if (!*name || size == 0)
        return true;

    AgogeField field = {g_intern_string(name), item->type, item->offset};
    for (unsigned axis = 0; axis < item->axes.rank; axis++)
        field.type = agoge_type_array(field.type, item->axes.size[axis]);
    g_array_append_val(fields, field);
    record->is_plain &= item->is_plain;
    g_ptr_array_add(record->fields, g_steal_pointer(&item));
    return true;
}

static AgogeNpyItem *take_item(NpyParser *parser, unsigned depth)
{
    if (!take(parser, "[")) {
        g_autofree char *code = take_string(parser);
        return code ? make_number_item(parser, code) : NULL;
    }
    if (depth >= AGOGE_MAX_TYPE_DEPTH) {
        parser->problem =
            "its dtype is nested more than " G_STRINGIFY(AGOGE_MAX_TYPE_DEPTH) " deep";
        return NULL;
    }

    g_autoptr(GArray) fields = g_array_new(FALSE, FALSE, sizeof(AgogeField));
    g_autoptr(AgogeNpyItem) record = g_new0(AgogeNpyItem, 1);
    record->fields = g_ptr_array_new_with_free_func(item_free);
    record->is_plain = true;
    while (!take(parser, "]")) {
        if (!add_field(parser, depth, record, fields))
            return NULL;
        take(parser, ",");
    }
    if (record->stored_size == 0)
        return NULL;
    record->type = agoge_type_struct("struct", record->stored_size, 1,
                                     (const AgogeField *)(void *)fields->data, fields->len);
    return record->type ? g_steal_pointer(&record) : NULL;
}

static bool take_dictionary(NpyParser *parser, AgogeNpyHeader *header)
{
    NpyParser shape = {0};

    if (!take(parser, "{"))
        return false;
    while (!take(parser, "}")) {
        g_autofree char *key = take_string(parser);
        if (!key || !take(parser, ":"))
            return false;

        bool ok = false;
        if (g_str_equal(key, "descr") && !header->item) {
            header->item = take_item(parser, 0);
            ok = header->item != NULL;
        } else if (g_str_equal(key, "fortran_order")) {
            header->is_fortran_order = take(parser, "True");
            ok = header->is_fortran_order || take(parser, "False");
        } else if (g_str_equal(key, "shape")) {
            shape = *parser;
            ok = take_shape(parser, &(AgogeShape){0});
        }
        if (!ok)
            return false;
        take(parser, ",");
    }
    if (!header->item || !shape.at)
        return false;

    /* The item's axes come first, and the keys may be in any order. */
    *parser = shape;
    header->type = header->item->type;
    header->shape = header->item->axes;
    return take_shape(parser, &header->shape);
}

static char *read_dictionary(const AgogeInput *input, size_t *end, GError **error)
{
    const uint8_t *start = input->head;
    unsigned version = start[6];
    size_t offset = version == 1 ? 10 : 12;
    size_t size = 0;
    for (size_t i = offset; i > 8; i--)
        size = size << 8 | start[i - 1];

    const char *problem = NULL;
    if (memcmp(start, "PK", 2) == 0)
        problem = "it is a .npz archive; give it that extension";
    else if (memcmp(start, "\x93NUMPY", 6) != 0)
        problem = input->size ? "it is not a NumPy file" : "it is empty";
    else if (version < 1 || version > 3)
        problem = "it is not of NumPy's format version 1, 2 or 3";
    else if (size > MAX_HEADER_SIZE)
        problem = "its header claims more than the limit of 1 MiB";
    if (problem)
        return agoge_fail_null(error, AGOGE_ERROR_INPUT, "cannot read '%s': %s", input->path,
                               problem);

    *end = offset + size;
    return agoge_input_read_bytes(input, offset, size, error);
}

AgogeNpyHeader *agoge_npy_header_read(const AgogeInput *input, GError **error)
{
    g_autoptr(AgogeNpyHeader) header = g_new0(AgogeNpyHeader, 1);
    g_autofree char *text = read_dictionary(input, &header->data_offset, error);
    if (!text)
        return NULL;

    NpyParser parser = {.at = text};
    if (!take_dictionary(&parser, header))
        return agoge_fail_null(error, AGOGE_ERROR_INPUT, "cannot read '%s': %s", input->path,
                               parser.problem ? parser.problem : "its header is damaged");
    if (!agoge_input_check_holds(input, header->data_offset, agoge_shape_get_length(&header->shape),
                                 header->item->stored_size, error))
        return NULL;
    return g_steal_pointer(&header);
}

void agoge_npy_header_free(AgogeNpyHeader *header)
{
    item_free(header->item);
    g_free(header);
}
