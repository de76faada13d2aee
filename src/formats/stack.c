#include "formats/stack.h"

#include <math.h>
#include <string.h>

#include "formats/npy.h"
#include "formats/output.h"
#include "formats/pictures/picture.h"
#include "model/array.h"
#include "model/error.h"
#include "model/number.h"

/* It has one of `header`, `pages` and `whole`. */
struct AgogeStack {
    size_t count;
    char *path;
    AgogeInput *input;
    AgogeNpyHeader *header;
    AgogePages pages;
    AgogeArray *whole;
    AgogeShape slice_shape; /* with `header` or `whole` */
};

static void cut_last_axis(AgogeStack *stack, const AgogeShape *shape)
{
    stack->count = shape->rank > 0 ? shape->size[shape->rank - 1] : 1;
    stack->slice_shape = shape->rank > 1 ? *shape : (AgogeShape){2, {1}};
    stack->slice_shape.size[--stack->slice_shape.rank] = 0;
}

AgogeStack *agoge_stack_new_for_array(AgogeArray *array)
{
    AgogeStack *stack = g_new(AgogeStack, 1);
    AgogeArrayFlags flags = agoge_array_get_flags(array);
    const AgogeShape *shape = agoge_array_get_shape(array);
    unsigned picture_rank = flags & AGOGE_ARRAY_CHANNELS ? 3 : 2;

    *stack = (AgogeStack){.count = 1, .whole = agoge_array_ref(array), .slice_shape = *shape};
    if (!(flags & AGOGE_ARRAY_PICTURE) || shape->rank > picture_rank)
        cut_last_axis(stack, shape);
    return stack;
}

/* In Fortran's order, a slice is spread over the whole file. */
static bool lies_in_slices(const AgogeNpyHeader *header)
{
    return !header->is_fortran_order && header->shape.rank > header->item->axes.rank;
}

/* Leaves the count at 0 for a file that has to be read whole. */
static bool start_streaming(AgogeStack *stack, const AgogeReadRequest *request, GError **error)
{
    g_autofree char *extension = agoge_path_get_extension(stack->path);
    bool is_npy = g_str_equal(extension, "npy");

    if ((!is_npy && !agoge_picture_find_stack_coder(extension) && !g_str_equal(extension, "stk")) ||
        !g_file_test(stack->path, G_FILE_TEST_IS_REGULAR))
        return true;
    stack->input = agoge_input_open(stack->path, error);
    if (!stack->input)
        return false;
    if (!is_npy)
        return agoge_pages_open(&stack->pages, stack->input, request, &stack->count, error);

    stack->header = agoge_npy_header_read(stack->input, error);
    if (stack->header && lies_in_slices(stack->header))
        cut_last_axis(stack, &stack->header->shape);
    return stack->header != NULL;
}

AgogeStack *agoge_stack_open(const AgogeReadRequest *request, GError **error)
{
    g_autoptr(AgogeStack) stack = g_new0(AgogeStack, 1);

    stack->path = g_strdup(request->path);
    if (!request->columns && !start_streaming(stack, request, error))
        return NULL;
    if (stack->count > 0)
        return g_steal_pointer(&stack);

    g_autoptr(AgogeArray) whole = agoge_format_read(request, error);
    return whole ? agoge_stack_new_for_array(whole) : NULL;
}

void agoge_stack_free(AgogeStack *stack)
{
    if (!stack)
        return;
    agoge_pages_clear(&stack->pages);
    g_clear_pointer(&stack->header, agoge_npy_header_free);
    g_clear_pointer(&stack->input, agoge_input_free);
    g_clear_pointer(&stack->whole, agoge_array_unref);
    g_free(stack->path);
    g_free(stack);
}

size_t agoge_stack_get_count(const AgogeStack *stack)
{
    return stack->count;
}

static AgogeArray *read_npy_slice(const AgogeStack *stack, size_t index, GError **error)
{
    AgogeNpyHeader part = *stack->header;

    part.shape = stack->slice_shape;
    part.data_offset += index * agoge_shape_get_length(&part.shape) * part.item->stored_size;
    return agoge_npy_read_array(stack->input, &part, error);
}

static AgogeArray *copy_slice(const AgogeStack *stack, size_t index, GError **error)
{
    AgogeArray *slice =
        agoge_array_new(agoge_array_get_type(stack->whole), &stack->slice_shape, error);
    if (!slice)
        return NULL;

    size_t size = agoge_array_get_size(slice);
    const uint8_t *data = agoge_array_get_data(stack->whole);
    memcpy(agoge_array_get_data(slice), data + index * size, size);
    agoge_array_set_flags(slice, agoge_array_get_flags(stack->whole));
    return slice;
}

AgogeArray *agoge_stack_read(AgogeStack *stack, size_t index, AgogeDiagnostics *notes,
                             GError **error)
{
    g_assert(index < stack->count);
    if (stack->whole)
        return copy_slice(stack, index, error);
    return stack->header ? read_npy_slice(stack, index, error)
                         : agoge_pages_read(&stack->pages, index, notes, error);
}

struct AgogeStackWriter {
    char *path;
    const AgogeType *type;
    AgogeShape slice_shape;
    size_t count;
    size_t n_written;
    AgogeOutput *output;
    AgogeArray *whole; /* for a format that is not streamed */
    const AgogePictureModule *module;
    AgogePageWriter *pages;
    char *message;
};

static bool fail_with_message(const AgogeStackWriter *writer, GError **error)
{
    return agoge_fail(error, AGOGE_ERROR_INPUT, "cannot write '%s': %s", writer->path,
                      writer->message);
}

static bool start_pages(AgogeStackWriter *writer, const char *coder, AgogeDecodedPicture raster,
                        GError **error)
{
    writer->module = agoge_picture_module_load(coder, error);
    writer->output = writer->module ? agoge_output_open(writer->path, error) : NULL;
    if (!writer->output)
        return false;
    raster.slices = writer->count;
    writer->pages = writer->module->create(agoge_output_get_fd(writer->output), coder, &raster,
                                           &writer->message);
    return writer->pages || fail_with_message(writer, error);
}

static bool start_npy(AgogeStackWriter *writer, const AgogeShape *shape, GError **error)
{
    g_autoptr(GBytes) header = agoge_npy_header_make(writer->type, shape);

    writer->output = agoge_output_open(writer->path, error);
    return writer->output &&
           agoge_write_all(agoge_output_get_fd(writer->output), g_bytes_get_data(header, NULL),
                           g_bytes_get_size(header), writer->path, error);
}

static bool start_in_memory(AgogeStackWriter *writer, const AgogeShape *shape,
                            AgogeArrayFlags flags, GError **error)
{
    if (agoge_output_check(writer->path, writer->type, shape, flags, error))
        writer->whole = agoge_array_new(writer->type, shape, error);
    if (writer->whole)
        agoge_array_set_flags(writer->whole, flags);
    return writer->whole != NULL;
}

static bool start(AgogeStackWriter *writer, AgogeArrayFlags flags, GError **error)
{
    g_autofree char *extension = agoge_path_get_extension(writer->path);
    const char *coder = agoge_picture_find_stack_coder(extension);
    AgogeShape shape = writer->slice_shape;
    AgogeDecodedPicture raster;

    if (coder && agoge_raster_describe(writer->type, &shape, flags, &raster, NULL) &&
        raster.slices == 1)
        return start_pages(writer, coder, raster, error);
    if (shape.rank == 1 && shape.size[0] == 1)
        shape.rank = 0;
    if (shape.rank == AGOGE_MAX_RANK)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "a stack has at most %d dimensions",
                          AGOGE_MAX_RANK);
    shape.size[shape.rank++] = writer->count;
    return g_str_equal(extension, "npy") ? start_npy(writer, &shape, error)
                                         : start_in_memory(writer, &shape, flags, error);
}

AgogeStackWriter *agoge_stack_writer_new(const char *path, const AgogeArray *model, size_t count,
                                         GError **error)
{
    g_autoptr(AgogeStackWriter) writer = g_new(AgogeStackWriter, 1);

    *writer = (AgogeStackWriter){g_strdup(path), agoge_array_get_type(model),
                                 *agoge_array_get_shape(model), count};
    return start(writer, agoge_array_get_flags(model), error) ? g_steal_pointer(&writer) : NULL;
}

void agoge_stack_writer_free(AgogeStackWriter *writer)
{
    if (!writer)
        return;
    if (writer->pages)
        writer->module->end(writer->pages);
    agoge_output_free(writer->output);
    g_clear_pointer(&writer->whole, agoge_array_unref);
    g_free(writer->message);
    g_free(writer->path);
    g_free(writer);
}

bool agoge_stack_writer_check(const AgogeStackWriter *writer, const AgogeArray *slice,
                              GError **error)
{
    const AgogeType *type = agoge_array_get_type(slice);
    if (type == writer->type &&
        agoge_shape_equal(agoge_array_get_shape(slice), &writer->slice_shape))
        return true;

    g_autofree char *own = agoge_shape_to_text(agoge_array_get_shape(slice));
    g_autofree char *others = agoge_shape_to_text(&writer->slice_shape);
    return agoge_fail(error, AGOGE_ERROR_INPUT, "%s[%s] does not fit into '%s', a stack of %s[%s]",
                      type->name, own, writer->path, writer->type->name, others);
}

static bool append(AgogeStackWriter *writer, const AgogeArray *slice, GError **error)
{
    size_t index = writer->n_written++;

    if (writer->whole) {
        uint8_t *data = agoge_array_get_data(writer->whole);
        size_t size = agoge_array_get_size(slice);
        memcpy(data + index * size, agoge_array_get_data(slice), size);
        return true;
    }
    if (!writer->pages)
        return agoge_npy_write_elements(agoge_output_get_fd(writer->output), slice, writer->path,
                                        error);

    g_autoptr(AgogeArray) scalars = agoge_array_unpack_vectors(slice, error);
    return scalars && (writer->module->append(writer->pages, agoge_array_get_data(scalars), 1) ||
                       fail_with_message(writer, error));
}

static bool fill_up_to(AgogeStackWriter *writer, size_t index, GError **error)
{
    if (writer->n_written == index)
        return true;

    const AgogeType *type = writer->type;
    g_autoptr(AgogeArray) gap = agoge_array_new(type, &writer->slice_shape, error);
    bool is_fine = gap != NULL;

    if (gap && type->kind == AGOGE_TYPE_NUMBER && agoge_scalar_is_float(type->scalar)) {
        size_t step = agoge_scalar_get_size(type->scalar);
        agoge_numbers_convert(AGOGE_DOUBLE, &(double){NAN}, 0, type->scalar,
                              agoge_array_get_data(gap), step, agoge_array_get_size(gap) / step);
    }
    while (is_fine && writer->n_written < index)
        is_fine = append(writer, gap, error);
    return is_fine;
}

bool agoge_stack_writer_put(AgogeStackWriter *writer, size_t index, const AgogeArray *slice,
                            GError **error)
{
    g_assert(index >= writer->n_written && index < writer->count);
    return fill_up_to(writer, index, error) && append(writer, slice, error);
}

bool agoge_stack_writer_seal(AgogeStackWriter *writer, AgogeDiagnostics *notes, GError **error)
{
    if (!fill_up_to(writer, writer->count, error))
        return false;
    if (writer->pages)
        writer->module->end(g_steal_pointer(&writer->pages));
    if (!writer->whole)
        return agoge_output_seal(writer->output, error);
    writer->output = agoge_output_stage(writer->whole, writer->path, notes, error);
    return writer->output != NULL;
}

bool agoge_stack_writer_commit(AgogeStackWriter *writer, GError **error)
{
    return agoge_output_commit(writer->output, error);
}
