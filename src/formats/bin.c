/* Raw bytes, laid out as on the device. */
#include "formats/format.h"
#include "formats/io.h"
#include "model/error.h"

typedef struct {
    AgogeDecoder base;
    AgogeInput *input;
} BinDecoder;

static bool read_bin(AgogeDecoder *decoder, const AgogeArrayRegion *region, void *out,
                     GError **error)
{
    return agoge_input_read_region(((BinDecoder *)decoder)->input, 0, &decoder->form.shape, region,
                                   decoder->form.type->size, out, error);
}

static void close_bin(AgogeDecoder *decoder)
{
    agoge_input_free(((BinDecoder *)decoder)->input);
    g_free(decoder);
}

static AgogeDecoder *open_bin(const AgogeReadRequest *request, AgogeSelection *selection,
                              GError **error)
{
    const AgogeType *type = request->type ? request->type : agoge_type_number(AGOGE_UCHAR, 1);
    g_autoptr(AgogeInput) input = agoge_input_open(request->path, error);
    if (!input)
        return NULL;

    if (type->size == 0 || input->size % type->size != 0)
        return agoge_fail_null(
            error, AGOGE_ERROR_INPUT,
            "'%s' has %zu bytes, which is not a whole number of %s (%zu bytes each)", request->path,
            input->size, type->name, type->size);

    BinDecoder decoder = {{{type, {1, {input->size / type->size}}}, read_bin, close_bin}};
    decoder.input = g_steal_pointer(&input);
    return g_memdup2(&decoder, sizeof decoder);
}

static bool append_bin(AgogeEncoder *encoder, const void *elements, size_t count, GError **error)
{
    return agoge_write_all(encoder->request->fd, elements, count * encoder->form.type->size,
                           encoder->request->path, error);
}

static AgogeEncoder *start_bin(const AgogeWriteRequest *request, const AgogeArrayForm *form,
                               GError **error)
{
    return g_memdup2(&(AgogeEncoder){request, *form, append_bin, NULL, g_free},
                     sizeof(AgogeEncoder));
}

const AgogeFormat agoge_format_bin = {{"bin"}, .open = open_bin, .start = start_bin};
