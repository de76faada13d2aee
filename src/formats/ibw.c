/* Igor Pro's binary waves: versions 1, 2, 3 and 5 are read, and version 5 is written. */
#include "formats/ibw.h"

#include <agoge/value.h>
#include <string.h>

#include "formats/columns.h"
#include "formats/layout.h"
#include "formats/text-file.h"
#include "model/array.h"
#include "model/error.h"

#define MAX_DATA_SIZE ((size_t)INT32_MAX - AGOGE_IBW_HEADER_SIZE)

static void *read_bytes(const AgogeInput *input, size_t offset, size_t size, GError **error)
{
    if (!agoge_input_check_holds(input, offset, size, 1, error))
        return NULL;
    g_autofree void *data = g_malloc(size + 1);
    return agoge_input_read(input, offset, data, size, error) ? g_steal_pointer(&data) : NULL;
}

/* The strings follow one another, and a list at the end of the file says where each ends. */
static AgogeArray *read_text(const AgogeInput *input, const AgogeIbwHeader *header,
                             const AgogeType *type, GError **error)
{
    if (type && !agoge_type_is_character(type))
        return agoge_fail_null(error, AGOGE_ERROR_INPUT,
                               "'%s' is a text wave, but %s takes numbers", input->path,
                               type->name);

    size_t count = agoge_shape_get_length(&header->shape);
    g_autofree char *text = read_bytes(input, header->data_offset, header->data_size, error);
    g_autofree uint32_t *ends =
        text ? read_bytes(input, agoge_ibw_header_find_part(header, AGOGE_IBW_TEXT_ENDS),
                          count * sizeof *ends, error)
             : NULL;
    if (!ends)
        return NULL;
    if (header->is_swapped)
        agoge_swap_bytes(ends, sizeof *ends, count);

    g_autoptr(GPtrArray) strings = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0, start = 0; i < count; start = ends[i++]) {
        if (ends[i] < start || ends[i] > header->data_size)
            return agoge_fail_null(error, AGOGE_ERROR_INPUT, "the text wave '%s' is damaged",
                                   input->path);
        g_ptr_array_add(strings, g_strndup(text + start, ends[i] - start));
    }
    return agoge_strings_to_array(strings, type, error);
}

static AgogeShape get_array_shape(const AgogeIbwHeader *header)
{
    return header->code & AGOGE_IBW_COMPLEX ? agoge_shape_with_first_axis(&header->shape, 2)
                                            : header->shape;
}

static AgogeArray *read_numbers(const AgogeInput *input, const AgogeIbwHeader *header,
                                GError **error)
{
    const AgogeType *type =
        agoge_type_number(agoge_igor_type_for_code(header->code & ~AGOGE_IBW_COMPLEX)->scalar, 1);
    AgogeShape shape = get_array_shape(header);
    size_t count = agoge_shape_get_length(&shape);

    if (count * type->size > header->data_size)
        return agoge_fail_null(
            error, AGOGE_ERROR_INPUT, "'%s' claims %zu numbers, but %s", input->path, count,
            header->data_size
                ? "holds fewer"
                : "stores none; if its wave has a formula, save a duplicate of it in Igor");
    AgogeArray *array = agoge_input_read_array(input, header->data_offset, type, &shape, error);
    if (array && header->is_swapped)
        agoge_swap_bytes(agoge_array_get_data(array), type->size, count);
    return array;
}

static AgogeArray *read_ibw(const AgogeReadRequest *request, GError **error)
{
    g_autoptr(AgogeInput) input = agoge_input_open(request->path, error);
    AgogeIbwHeader header;
    if (!input || !agoge_ibw_header_read(input, &header, error))
        return NULL;

    g_autoptr(AgogeArray) array = header.code == AGOGE_IBW_TEXT
                                      ? read_text(input, &header, request->type, error)
                                      : read_numbers(input, &header, error);
    return array ? agoge_columns_take(request, array, 1, error) : NULL;
}

static bool check_ibw(const AgogeWriteRequest *request, const AgogeType *type,
                      const AgogeShape *shape, AgogeArrayFlags flags, GError **error)
{
    AgogeShape axes = *shape;
    const AgogeType *base = agoge_layout_split(type, &axes);
    if (base->kind == AGOGE_TYPE_STRUCT)
        return agoge_fail(
            error, AGOGE_ERROR_INPUT,
            "cannot write '%s': a binary wave holds no structs; use .itx, .csv or .npy",
            request->path);

    size_t size = agoge_scalar_get_size(agoge_igor_type_for_scalar(base->scalar)->scalar);
    if (agoge_shape_get_length(&axes) > MAX_DATA_SIZE / size)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "cannot write '%s': a binary wave holds less than 2 GiB; use .npy",
                          request->path);
    return agoge_igor_check_shape(request, type, shape, flags, error);
}

/* The note stays; long units and labels stay with their axis. A formula would undo the result. */
static bool keeps_part(const AgogeIbwHeader *old, const AgogeIbwHeader *header, unsigned part)
{
    if (part < AGOGE_IBW_LONG_AXIS_UNITS)
        return part != AGOGE_IBW_FORMULA;
    unsigned axis = (part - AGOGE_IBW_LONG_AXIS_UNITS) % AGOGE_IGOR_MAX_RANK;
    return axis < MIN(old->shape.rank, header->shape.rank) &&
           old->shape.size[axis] == header->shape.size[axis];
}

/* Takes over what describes the wave that is being replaced, and collects its optional parts. */
static void inherit(const char *path, AgogeIbwHeader *header, GByteArray *parts)
{
    g_autoptr(AgogeInput) input =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? agoge_input_open(path, NULL) : NULL;
    AgogeIbwHeader old;
    if (!input || !agoge_ibw_header_read(input, &old, NULL))
        return;

    AgogeShape old_shape = get_array_shape(&old);
    if (agoge_shape_equal(&old_shape, &header->shape)) {
        header->shape = old.shape;
        header->code |= old.code & AGOGE_IBW_COMPLEX;
    }
    if (*old.name)
        memcpy(header->name, old.name, sizeof old.name);
    memcpy(header->units, old.units, sizeof old.units);
    for (unsigned axis = 0; axis < AGOGE_IGOR_MAX_RANK; axis++) {
        if (keeps_part(&old, header, AGOGE_IBW_LABELS + axis))
            header->axes[axis] = old.axes[axis];
    }
    for (unsigned part = 0; part < AGOGE_IBW_TEXT_ENDS; part++) {
        size_t size = keeps_part(&old, header, part) ? old.part_sizes[part] : 0;
        g_autofree void *data =
            read_bytes(input, agoge_ibw_header_find_part(&old, part), size, NULL);
        if (data) {
            g_byte_array_append(parts, data, (guint)size);
            header->part_sizes[part] = size;
        }
    }
}

static bool write_ibw(const AgogeWriteRequest *request, const AgogeArray *array, GError **error)
{
    g_autoptr(AgogeArray) numbers = agoge_layout_unpack(array, error);
    if (!numbers)
        return false;
    const AgogeIgorType *type = agoge_igor_type_for_scalar(agoge_array_get_type(numbers)->scalar);
    g_autoptr(AgogeArray) wave =
        agoge_array_convert(numbers, agoge_type_number(type->scalar, 1), error);
    if (!wave)
        return false;

    AgogeIbwHeader header = {.code = type->code,
                             .shape = *agoge_array_get_shape(wave),
                             .axes = {{.step = 1}, {.step = 1}, {.step = 1}, {.step = 1}},
                             .data_size = agoge_array_get_size(wave)};
    if (header.shape.rank == 0 || header.data_size == 0)
        header.shape = (AgogeShape){1, {agoge_array_get_length(wave)}};
    g_autofree char *name = agoge_igor_name_after_file(request->path);
    g_strlcpy(header.name, name, sizeof header.name);

    g_autoptr(GByteArray) parts = g_byte_array_new();
    uint8_t bytes[AGOGE_IBW_HEADER_SIZE];
    inherit(request->path, &header, parts);
    agoge_ibw_header_make(&header, bytes);
    return agoge_write_all(request->fd, bytes, sizeof bytes, request->path, error) &&
           agoge_write_all(request->fd, agoge_array_get_data(wave), header.data_size, request->path,
                           error) &&
           agoge_write_all(request->fd, parts->data, parts->len, request->path, error);
}

static const char *const extensions[] = {"ibw", NULL};

const AgogeFormat agoge_format_ibw = {extensions, extensions, read_ibw,
                                      check_ibw,  write_ibw,  .has_columns = true};
