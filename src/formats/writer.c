#include "formats/writer.h"

#include <string.h>

#include "formats/pictures/picture.h"
#include "model/error.h"

struct AgogeArrayWriter {
    char *path, *extension;
    AgogeWriteRequest request;
    AgogeArrayForm form;
    size_t length; /* so far */
    AgogeOutput *output;
    AgogeEncoder *encoder;
    uint8_t *held; /* without an encoder */
    size_t capacity;
};

bool agoge_writer_is_streaming(const char *path)
{
    const AgogeFormat *format = agoge_format_find_writer(path, NULL);
    return format && format->start;
}

static AgogeArrayWriter *start(const char *path, const AgogeArrayForm *form, bool is_growing,
                               AgogeDiagnostics *notes, GError **error)
{
    g_autoptr(AgogeArrayWriter) writer = g_new(AgogeArrayWriter, 1);

    *writer = (AgogeArrayWriter){g_strdup(path), agoge_path_get_extension(path), .form = *form};
    writer->request = (AgogeWriteRequest){writer->path, writer->extension, -1, notes, is_growing};
    if (is_growing)
        writer->form.shape.size[form->shape.rank - 1] = 1;
    if (!agoge_output_check(path, form->type, &writer->form.shape, form->flags, error))
        return NULL;
    if (!agoge_writer_is_streaming(path))
        return g_steal_pointer(&writer);

    writer->output = agoge_output_open(path, error);
    if (!writer->output)
        return NULL;
    writer->request.fd = agoge_output_get_fd(writer->output);
    writer->encoder =
        agoge_format_find_writer(path, NULL)->start(&writer->request, &writer->form, error);
    return writer->encoder ? g_steal_pointer(&writer) : NULL;
}

AgogeArrayWriter *agoge_writer_new(const char *path, const AgogeArrayForm *form,
                                   AgogeDiagnostics *notes, GError **error)
{
    return start(path, form, false, notes, error);
}

AgogeArrayWriter *agoge_writer_new_growing(const char *path, const AgogeArrayForm *form,
                                           AgogeDiagnostics *notes, GError **error)
{
    g_assert(form->shape.rank > 0);
    return start(path, form, true, notes, error);
}

void agoge_writer_free(AgogeArrayWriter *writer)
{
    if (!writer)
        return;
    if (writer->encoder)
        writer->encoder->free(writer->encoder);
    agoge_output_free(writer->output);
    g_free(writer->held);
    g_free(writer->extension);
    g_free(writer->path);
    g_free(writer);
}

static bool hold(AgogeArrayWriter *writer, const void *elements, size_t count, GError **error)
{
    size_t size = writer->form.type->size;

    if (writer->length + count > writer->capacity) {
        size_t capacity = writer->request.is_growing ? 2 * (writer->length + count)
                                                     : agoge_shape_get_length(&writer->form.shape);
        uint8_t *held = g_try_realloc_n(writer->held, capacity, MAX(size, 1));
        if (!held)
            return agoge_fail(error, AGOGE_ERROR_INPUT,
                              "too little memory to gather '%s'; .npy, .tif and .h5 need none",
                              writer->path);
        writer->held = held;
        writer->capacity = capacity;
    }
    memcpy(writer->held + writer->length * size, elements, count * size);
    return true;
}

bool agoge_writer_append(AgogeArrayWriter *writer, const void *elements, size_t count,
                         GError **error)
{
    g_assert(writer->request.is_growing ||
             writer->length + count <= agoge_shape_get_length(&writer->form.shape));
    if (count > 0 &&
        !(writer->encoder ? writer->encoder->append(writer->encoder, elements, count, error)
                          : hold(writer, elements, count, error)))
        return false;
    writer->length += count;
    return true;
}

AgogeOutput *agoge_writer_finish(AgogeArrayWriter *writer, GError **error)
{
    AgogeArrayForm form = writer->form;

    if (writer->request.is_growing)
        form.shape.size[form.shape.rank - 1] =
            writer->length / MAX(agoge_shape_get_length(&form.shape), 1);
    g_assert(writer->length == agoge_shape_get_length(&form.shape));
    if (writer->encoder)
        return writer->encoder->finish(writer->encoder, &form, error) &&
                       agoge_output_seal(writer->output, error)
                   ? g_steal_pointer(&writer->output)
                   : NULL;

    g_autoptr(AgogeArray) array =
        agoge_array_wrap(form.type, &form.shape, writer->held, NULL, NULL);
    agoge_array_set_flags(array, form.flags);
    agoge_array_set_calibration(array, &form.calibration);
    return agoge_output_stage(array, writer->path, writer->request.notes, error);
}

bool agoge_form_stack(const AgogeArrayForm *slice, const char *path, size_t count,
                      const AgogeAxisScale *scale, AgogeArrayForm *stack, GError **error)
{
    AgogeShape *shape = &stack->shape;
    AgogeDecodedPicture raster;

    *stack = *slice;
    if (agoge_format_find_writer(path, NULL) == &agoge_format_tiff &&
        agoge_raster_describe(slice->type, shape, slice->flags, &raster, NULL)) {
        stack->flags |= AGOGE_ARRAY_PICTURE | (raster.has_channel_axis ? AGOGE_ARRAY_CHANNELS : 0);
        if (shape->rank == 1u + raster.has_channel_axis)
            shape->size[shape->rank++] = 1;
    } else if (shape->rank == 1 && shape->size[0] == 1) {
        shape->rank = 0;
    }
    if (shape->rank == AGOGE_MAX_RANK)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "a stack has at most %d dimensions",
                          AGOGE_MAX_RANK);
    stack->calibration.axes[shape->rank] = scale ? *scale : (AgogeAxisScale){0};
    shape->size[shape->rank++] = count;
    return true;
}
