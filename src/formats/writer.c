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
    AgogeArray *held; /* without an encoder */
};

bool agoge_writer_is_streaming(const char *path)
{
    const AgogeFormat *format = agoge_format_find_writer(path, NULL);
    return format && format->start;
}

AgogeArrayWriter *agoge_writer_new(const char *path, const AgogeArrayForm *form,
                                   AgogeDiagnostics *notes, GError **error)
{
    g_autoptr(AgogeArrayWriter) writer = g_new(AgogeArrayWriter, 1);

    *writer = (AgogeArrayWriter){g_strdup(path), agoge_path_get_extension(path), .form = *form};
    writer->request = (AgogeWriteRequest){writer->path, writer->extension, -1, notes};
    if (!agoge_output_check(path, form->type, &writer->form.shape, form->flags, error))
        return NULL;
    if (!agoge_writer_is_streaming(path)) {
        writer->held = agoge_array_new_in_form(form, error);
        return writer->held ? g_steal_pointer(&writer) : NULL;
    }

    writer->output = agoge_output_open(path, error);
    if (!writer->output)
        return NULL;
    writer->request.fd = agoge_output_get_fd(writer->output);
    writer->encoder =
        agoge_format_find_writer(path, NULL)->start(&writer->request, &writer->form, error);
    return writer->encoder ? g_steal_pointer(&writer) : NULL;
}

void agoge_writer_free(AgogeArrayWriter *writer)
{
    if (!writer)
        return;
    if (writer->encoder)
        writer->encoder->free(writer->encoder);
    agoge_output_free(writer->output);
    agoge_array_unref(writer->held);
    g_free(writer->extension);
    g_free(writer->path);
    g_free(writer);
}

bool agoge_writer_append(AgogeArrayWriter *writer, const void *elements, size_t count,
                         GError **error)
{
    size_t size = writer->form.type->size;

    g_assert(writer->length + count <= agoge_shape_get_length(&writer->form.shape));
    if (count > 0 && writer->held)
        memcpy((uint8_t *)agoge_array_get_data(writer->held) + writer->length * size, elements,
               count * size);
    else if (count > 0 && !writer->encoder->append(writer->encoder, elements, count, error))
        return false;
    writer->length += count;
    return true;
}

AgogeOutput *agoge_writer_finish(AgogeArrayWriter *writer, GError **error)
{
    AgogeEncoder *encoder = writer->encoder;

    g_assert(writer->length == agoge_shape_get_length(&writer->form.shape));
    if (writer->held)
        return agoge_output_stage(writer->held, writer->path, writer->request.notes, error);
    if ((encoder->finish && !encoder->finish(encoder, error)) ||
        !agoge_output_seal(writer->output, error))
        return NULL;
    return g_steal_pointer(&writer->output);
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
