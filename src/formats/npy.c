/* NumPy's .npy files. */
#include "formats/npy.h"

#include <string.h>

#include "formats/columns.h"
#include "model/diagnostic.h"

static void decode_number(const AgogeNpyItem *item, uint8_t *from, uint8_t *to)
{
    if (item->is_swapped)
        agoge_swap_bytes(from, item->stored_size, 1);
    if (item->stored_size == item->type->size) {
        memcpy(to, from, item->stored_size);
        return;
    }
    long double wide;
    memcpy(&wide, from, sizeof wide);
    memcpy(to, &(double){(double)wide}, sizeof(double));
}

static void decode(const AgogeNpyItem *item, size_t count, uint8_t *from, uint8_t *to)
{
    if (item->is_plain) {
        memcpy(to, from, count * item->stored_size);
        return;
    }
    for (; count > 0; count--, from += item->stored_size, to += item->type->size) {
        if (!item->fields)
            decode_number(item, from, to);
        for (size_t i = 0; item->fields && i < item->fields->len; i++) {
            const AgogeNpyItem *field = item->fields->pdata[i];
            decode(field, agoge_shape_get_length(&field->axes), from + field->offset,
                   to + field->offset);
        }
    }
}

/* Where each item of the file belongs in the array, in the order of the file. */
typedef struct {
    unsigned rank;
    size_t size[AGOGE_MAX_RANK], stride[AGOGE_MAX_RANK], index[AGOGE_MAX_RANK];
    size_t offset;
} Walk;

static Walk walk_start(const AgogeNpyHeader *header)
{
    const AgogeShape *inner = &header->item->axes;
    Walk walk = {.rank = header->shape.rank - inner->rank};
    size_t stride = agoge_shape_get_length(inner) * header->type->size;

    for (unsigned axis = 0; axis < walk.rank; axis++) {
        unsigned turn = header->is_fortran_order ? walk.rank - 1 - axis : axis;
        walk.size[turn] = header->shape.size[inner->rank + axis];
        walk.stride[turn] = stride;
        stride *= walk.size[turn];
    }
    return walk;
}

static void walk_advance(Walk *walk)
{
    for (unsigned axis = 0; axis < walk->rank; axis++) {
        walk->offset += walk->stride[axis];
        if (++walk->index[axis] < walk->size[axis])
            return;
        walk->offset -= walk->stride[axis] * walk->size[axis];
        walk->index[axis] = 0;
    }
}

static AgogeArray *read_rearranged(const AgogeInput *input, const AgogeNpyHeader *header,
                                   GError **error)
{
    g_autoptr(AgogeArray) array = agoge_array_new(header->type, &header->shape, error);
    if (!array || agoge_array_get_length(array) == 0)
        return g_steal_pointer(&array);

    uint8_t *data = agoge_array_get_data(array);
    size_t run = agoge_shape_get_length(&header->item->axes);
    size_t size = run * header->item->stored_size;
    size_t length = agoge_array_get_length(array) / run;
    size_t step = MAX(AGOGE_IO_CHUNK / size, 1);
    g_autofree uint8_t *chunk = g_malloc_n(step, size);
    Walk walk = walk_start(header);

    for (size_t done = 0; done < length; done += step) {
        size_t count = MIN(step, length - done);
        if (!agoge_input_read(input, header->data_offset + done * size, chunk, count * size, error))
            return NULL;
        for (size_t i = 0; i < count; i++, walk_advance(&walk))
            decode(header->item, run, chunk + i * size, data + walk.offset);
    }
    return g_steal_pointer(&array);
}

AgogeArray *agoge_npy_read_array(const AgogeInput *input, const AgogeNpyHeader *header,
                                 GError **error)
{
    AgogeArray *array = header->is_plain
                            ? agoge_input_read_array(input, header->data_offset, header->type,
                                                     &header->shape, error)
                            : read_rearranged(input, header, error);
    if (array && header->item->is_text)
        agoge_array_set_flags(array, AGOGE_ARRAY_TEXT);
    return array;
}

static AgogeArray *read_npy(const AgogeReadRequest *request, GError **error)
{
    g_autoptr(AgogeInput) input = agoge_input_open(request->path, error);
    g_autoptr(AgogeNpyHeader) header = input ? agoge_npy_header_read(input, error) : NULL;
    if (!header)
        return NULL;

    g_autoptr(AgogeArray) array = agoge_npy_read_array(input, header, error);
    if (!array)
        return NULL;

    size_t end = header->data_offset + agoge_array_get_length(array) * header->item->stored_size;
    if (end < input->size)
        agoge_diagnostics_add(request->notes, AGOGE_SEVERITY_WARNING, NULL,
                              "'%s' has %zu more bytes after its array, which were not read",
                              request->path, input->size - end);
    return agoge_columns_take(request, array, 0, error);
}

static bool write_npy(const AgogeWriteRequest *request, const AgogeArray *array, GError **error)
{
    g_autoptr(GBytes) header =
        agoge_npy_header_make(agoge_array_get_type(array), agoge_array_get_shape(array));

    return agoge_write_all(request->fd, g_bytes_get_data(header, NULL), g_bytes_get_size(header),
                           request->path, error) &&
           agoge_npy_write_elements(request->fd, array, request->path, error);
}

static const char *const extensions[] = {"npy", NULL};

const AgogeFormat agoge_format_npy = {extensions, read_npy, NULL, write_npy, .has_columns = true};
