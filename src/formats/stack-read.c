#include <string.h>

#include "formats/npy.h"
#include "formats/pictures/picture.h"
#include "formats/stack.h"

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
        return !agoge_input_is_tiff(stack->input) ||
               agoge_pages_open(&stack->pages, stack->input, request, &stack->count, error);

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
