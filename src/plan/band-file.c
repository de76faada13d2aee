#include "plan/band-file.h"

#include <string.h>
#include <sys/stat.h>

#include "formats/io.h"
#include "model/array.h"
#include "model/error.h"
#include "model/leaf.h"
#include "model/number.h"
#include "value/value.h"

/* A smaller file may hold sizes, which the planner has to see. */
#define SMALLEST_BANDED 4096

/* So many files that are read whole would fill a device. */
#define SMALL_FILES_A_DEVICE 64

/* What compression and a wider type can make of a file's size. It saves opening small files twice.
 */
#define MOST_GROWTH 4096

#define LONGEST_ROW ((size_t)1 << 24)

/* Zeros on the heap, as the file has them. */
static AgogeArray *make_rows(const AgogeBandFile *file, size_t count)
{
    const AgogeArrayForm *stored = agoge_reader_get_form(file->reader);
    AgogeShape shape = file->stored_row;

    shape.size[shape.rank++] = count;
    AgogeArray *rows = agoge_array_new_private(stored->type, &shape);
    agoge_array_set_flags(rows, stored->flags);
    return rows;
}

/* Cuts the stored shape into rows, and gives the shape that counts those. */
static bool find_rows(AgogeBandFile *file, const AgogeType *type, AgogeShape *outer)
{
    const AgogeArrayForm *stored = agoge_reader_get_form(file->reader);

    *outer = stored->shape;
    if (stored->type->kind != AGOGE_TYPE_NUMBER || stored->type->width > 1 ||
        (type->kind == AGOGE_TYPE_NUMBER && type->width == 1))
        return true;
    if (outer->rank > 1) {
        file->stored_row = (AgogeShape){1, {outer->size[0]}};
        *outer = agoge_shape_without_first_axis(outer);
        return file->stored_row.size[0] <= LONGEST_ROW;
    }

    g_autoptr(GArray) places = agoge_type_list_places(type, NULL);
    if (!places || places->len == 0 || outer->size[0] % places->len != 0)
        return false;
    file->stored_row = (AgogeShape){1, {places->len}};
    outer->size[0] /= places->len;
    return true;
}

/* What becomes of two rows tells what would become of all. */
static bool find_form(AgogeBandFile *file, const AgogeType *type, AgogeDiagnostics *notes)
{
    const AgogeArrayForm *stored = agoge_reader_get_form(file->reader);
    AgogeShape *shape = &file->form.shape, outer;

    if (stored->flags & AGOGE_ARRAY_INDICES || !find_rows(file, type, &outer))
        return false;

    g_autoptr(AgogeArray) rows = make_rows(file, 2);
    g_autoptr(AgogeArray) fitted = agoge_value_fit(rows, type, notes, NULL);
    if (!fitted)
        return false;
    file->form = agoge_array_get_form(fitted);
    file->row_length = agoge_array_get_length(fitted) / 2;
    if (--shape->rank + outer.rank > AGOGE_MAX_RANK)
        return false;
    for (unsigned axis = 0; axis < outer.rank; axis++)
        shape->size[shape->rank++] = outer.size[axis];
    file->form.calibration = agoge_calibration_reshape(&stored->calibration, &stored->shape, shape);
    return true;
}

static bool may_be_lazy(const AgogeReadRequest *request, size_t least_size)
{
    const AgogeFormat *format = agoge_format_find_reader(request->path, NULL);
    g_autofree char *file = agoge_path_get_file(request->path);
    struct stat status;

    return format && format->open && !request->columns && stat(file, &status) == 0 &&
           S_ISREG(status.st_mode) && (size_t)status.st_size >= least_size / MOST_GROWTH;
}

AgogeBandFile *agoge_band_file_open(const AgogeReadRequest *request, const AgogeDevice *device)
{
    size_t least_size =
        MAX(device ? MIN(device->global_memory / SMALL_FILES_A_DEVICE, device->max_buffer_size) : 0,
            SMALLEST_BANDED);
    if (!may_be_lazy(request, least_size))
        return NULL;

    g_autoptr(AgogeBandFile) file = g_atomic_rc_box_new0(AgogeBandFile);
    file->path = g_strdup(request->path);
    file->reader = agoge_reader_open(request, NULL);
    return file->reader &&
                   agoge_shape_get_length(&agoge_reader_get_form(file->reader)->shape) > 1 &&
                   find_form(file, request->type, request->notes) &&
                   agoge_shape_get_length(&file->form.shape) >= least_size / request->type->size
               ? g_steal_pointer(&file)
               : NULL;
}

AgogeBandFile *agoge_band_file_ref(AgogeBandFile *file)
{
    return g_atomic_rc_box_acquire(file);
}

static void band_file_clear(gpointer data)
{
    AgogeBandFile *file = data;

    agoge_reader_free(file->reader);
    g_free(file->path);
}

void agoge_band_file_unref(AgogeBandFile *file)
{
    if (file)
        g_atomic_rc_box_release_full(file, band_file_clear);
}

/* Plain numbers need no array between the file's and the window. False leaves it to the general
 * way, which can say what does not fit. */
static bool convert_directly(const AgogeArray *rows, const AgogeType *type, void *target)
{
    const AgogeType *stored = agoge_array_get_type(rows);
    size_t count = agoge_array_get_length(rows);

    return stored->kind == AGOGE_TYPE_NUMBER && type->kind == AGOGE_TYPE_NUMBER &&
           stored->width == 1 && type->width == 1 &&
           agoge_numbers_convert(stored->scalar, agoge_array_get_data(rows), stored->size,
                                 type->scalar, target, type->size, count) == count;
}

static bool read_piece(const AgogeBandFile *file, size_t first, size_t count, void *target,
                       GError **error)
{
    const AgogeType *type = file->form.type;
    size_t first_row = first / file->row_length, skipped = first % file->row_length;
    g_autoptr(AgogeArray) rows = make_rows(file, (skipped + count - 1) / file->row_length + 1);

    if (!agoge_reader_read_range(file->reader,
                                 first_row * agoge_shape_get_length(&file->stored_row),
                                 agoge_array_get_length(rows), agoge_array_get_data(rows), error))
        return false;
    if (convert_directly(rows, type, target))
        return true;

    g_autoptr(AgogeArray) fitted = agoge_value_fit(rows, type, NULL, error);
    if (!fitted)
        return agoge_blame(error, "'%s', from element %zu on: ", file->path, first - skipped);
    memcpy(target, (const uint8_t *)agoge_array_get_data(fitted) + skipped * type->size,
           count * type->size);
    return true;
}

bool agoge_band_file_read(const AgogeBandFile *file, size_t first, AgogeArray *window,
                          GError **error)
{
    const AgogeType *type = file->form.type;
    size_t length = agoge_array_get_length(window);
    uint8_t *target = agoge_array_get_data(window);

    if (agoge_reader_get_form(file->reader)->type == type)
        return agoge_reader_read_range(file->reader, first, length, target, error);

    /* In pieces, so that converting does not hold the band twice. */
    size_t most = MAX(4 * AGOGE_IO_CHUNK / type->size, file->row_length);
    for (size_t done = 0; done < length; done += most) {
        if (!read_piece(file, first + done, MIN(most, length - done), target + done * type->size,
                        error))
            return false;
    }
    return true;
}
