#include "plan/band-file.h"

#include <agoge/value.h>

#include <string.h>

#include "formats/format.h"
#include "formats/npy.h"
#include "model/array.h"
#include "model/error.h"

/* A smaller file may hold sizes, which the planner has to see. */
#define SMALLEST_BANDED 4096

static bool read_npy_layout(AgogeBandFile *file, const AgogeType *type)
{
    g_autoptr(AgogeNpyHeader) header = agoge_npy_header_read(file->input, NULL);
    if (!header || !header->is_plain || header->type->kind != type->kind)
        return false;

    file->data_offset = header->data_offset;
    file->stored = header->type;
    file->shape = header->shape;
    if (type->kind != AGOGE_TYPE_NUMBER || type->width == 1)
        return true;
    file->stored_per_element = type->width;
    file->shape = agoge_shape_without_first_axis(&header->shape);
    return header->shape.rank > 1 && header->shape.size[0] == type->width;
}

AgogeBandFile *agoge_band_file_open(const char *path, const AgogeType *type)
{
    if (!agoge_band_file_can_write(path) || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return NULL;

    AgogeBandFile *file = g_new(AgogeBandFile, 1);
    *file = (AgogeBandFile){.path = g_strdup(path), .stored = type, .stored_per_element = 1};
    file->input = agoge_input_open(file->path, NULL);

    bool is_usable = file->input && file->input->size >= SMALLEST_BANDED;
    if (is_usable && agoge_band_file_has_header(path)) {
        is_usable = read_npy_layout(file, type);
    } else if (is_usable) {
        file->shape = (AgogeShape){1, {file->input->size / type->size}};
        is_usable = file->input->size % type->size == 0;
    }
    if (!is_usable)
        g_clear_pointer(&file, agoge_band_file_free);
    return file;
}

void agoge_band_file_free(AgogeBandFile *file)
{
    if (!file)
        return;
    g_clear_pointer(&file->input, agoge_input_free);
    g_free(file->path);
    g_free(file);
}

bool agoge_band_file_read(const AgogeBandFile *file, size_t first, AgogeArray *window,
                          GError **error)
{
    const AgogeType *type = agoge_array_get_type(window);
    size_t stride = file->stored->size * file->stored_per_element;
    size_t length = agoge_array_get_length(window);
    size_t offset = file->data_offset + first * stride;
    uint8_t *target = agoge_array_get_data(window);

    if (file->stored == type)
        return agoge_input_read(file->input, offset, target, length * stride, error);

    /* In pieces, so that converting does not hold the band twice. */
    for (size_t done = 0, count; done < length; done += count) {
        count = MIN(AGOGE_IO_CHUNK, length - done);
        AgogeShape shape = {1, {count}};
        if (file->stored_per_element > 1)
            shape = agoge_shape_with_first_axis(&shape, file->stored_per_element);

        g_autoptr(AgogeArray) piece = agoge_input_read_array(file->input, offset + done * stride,
                                                             file->stored, &shape, error);
        g_autoptr(AgogeArray) converted = piece ? agoge_array_convert(piece, type, error) : NULL;
        if (!converted)
            return agoge_blame(error, "'%s', from element %zu on: ", file->path, first + done);
        memcpy(target + done * type->size, agoge_array_get_data(converted), count * type->size);
    }
    return true;
}

bool agoge_band_file_can_write(const char *path)
{
    g_autofree char *extension = agoge_path_get_extension(path);
    return g_str_equal(extension, "npy") || g_str_equal(extension, "bin");
}

bool agoge_band_file_has_header(const char *path)
{
    g_autofree char *extension = agoge_path_get_extension(path);
    return g_str_equal(extension, "npy");
}
