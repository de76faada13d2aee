/* A picture's format is told from its content, so that no other decoder ever sees the file. */
#include <string.h>

#include "formats/io.h"
#include "formats/pictures/picture.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/leaf.h"

#define MAGIC(text) text, sizeof(text) - 1

static const struct {
    const char *coder;
    const char *magic;
    size_t length;
} signatures[] = {
    {"PNG", MAGIC("\x89PNG\r\n\x1a\n")},
    {"MNG", MAGIC("\x8aMNG\r\n\x1a\n")},
    {"JPEG", MAGIC("\xff\xd8\xff")},
    {"JPEG 2000", MAGIC("\0\0\0\x0cjP  \r\n\x87\n")},
    {"JPEG 2000", MAGIC("\xff\x4f\xff\x51")},
    {"GIF", MAGIC("GIF87a")},
    {"GIF", MAGIC("GIF89a")},
    {"BMP", MAGIC("BM")},
    {"TIFF", MAGIC("II*\0")},
    {"TIFF", MAGIC("MM\0*")},
    {"TIFF", MAGIC("II+\0")},
    {"TIFF", MAGIC("MM\0+")},
};

/* TGA has no signature, but few headers are valid. */
static bool is_tga(const uint8_t *head)
{
    unsigned kind = head[2] & ~8u;
    unsigned bits = head[16];
    bool has_size = (head[12] || head[13]) && (head[14] || head[15]);
    return head[1] <= 1 && kind >= 1 && kind <= 3 && has_size &&
           (bits == 1 || bits == 8 || bits == 15 || bits == 16 || bits == 24 || bits == 32);
}

static const char *sniff(const uint8_t *head)
{
    for (size_t i = 0; i < G_N_ELEMENTS(signatures); i++)
        if (memcmp(head, signatures[i].magic, signatures[i].length) == 0)
            return signatures[i].coder;
    if (head[0] == 'P' && head[1] >= '1' && head[1] <= '7' && g_ascii_isspace(head[2]))
        return "Netpbm";
    return is_tga(head) ? "TGA" : NULL;
}

typedef struct {
    AgogeRasterSink base;
    AgogeDecodedPicture raster;
    AgogeArray *array;
    GError *error;
} Sink;

static void sink_clear(Sink *sink)
{
    g_free(sink->base.note);
    agoge_array_unref(sink->array);
    g_clear_error(&sink->error);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sink, sink_clear)

static void *sink_allocate(AgogeRasterSink *base, const AgogeDecodedPicture *raster)
{
    Sink *sink = (Sink *)base;

    sink->raster = *raster;
    sink->array = agoge_raster_new_array(raster, &sink->error);
    return sink->array ? agoge_array_get_data(sink->array) : NULL;
}

static AgogeArray *fail_to_decode(const char *path, const char *coder, const Sink *sink,
                                  const char *message, GError **error)
{
    return agoge_fail_null(error, AGOGE_ERROR_INPUT, "cannot read '%s' as %s: %s", path, coder,
                           sink && sink->error ? sink->error->message : message);
}

static AgogeArray *take_picture(Sink *sink, const AgogePictureSource *source,
                                AgogeDiagnostics *notes, GError **error)
{
    if (sink->base.note)
        agoge_diagnostics_add(notes, AGOGE_SEVERITY_NOTE, NULL, "%s: %s", source->path,
                              sink->base.note);
    return agoge_raster_finish(sink->array, sink->raster, &sink->base, source->use, error);
}

AgogePictureSource agoge_picture_make_source(const AgogeInput *input, const char *coder,
                                             const AgogeReadRequest *request)
{
    return (AgogePictureSource){.path = input->path,
                                .coder = coder,
                                .use = request->use,
                                .fd = input->fd,
                                .size = input->size,
                                .other_files = request->other_files};
}

static AgogeArray *decode(const AgogeInput *input, const char *coder,
                          const AgogeReadRequest *request, GError **error)
{
    const AgogePictureModule *module = agoge_picture_module_load(coder, error);
    if (!module)
        return NULL;

    AgogePictureSource source = agoge_picture_make_source(input, coder, request);
    g_autoptr(AgogeArray) bytes = agoge_input_read_array(
        input, 0, agoge_type_number(AGOGE_UCHAR, 1), &(AgogeShape){1, {input->size}}, error);
    if (!bytes)
        return NULL;
    source.bytes = agoge_array_get_data(bytes);

    bool is_png = g_str_equal(coder, "PNG");
    if (is_png && agoge_png_is_animated(&source))
        return fail_to_decode(request->path, coder, NULL,
                              "it is animated, and only its first frame could be read; save it as "
                              "a TIFF stack",
                              error);
    if (is_png)
        agoge_png_drop_transparency(&source, agoge_array_get_data(bytes));

    g_auto(Sink) sink = {.base.allocate = sink_allocate};
    g_autofree char *message = NULL;
    if (!module->read(&source, &sink.base, &message))
        return fail_to_decode(request->path, coder, &sink, message, error);
    if (sink.base.orientation < 2 && is_png)
        sink.base.orientation = agoge_png_get_orientation(&source);
    if (request->has_metadata)
        *request->has_metadata = sink.base.has_metadata;
    return take_picture(&sink, &source, request->notes, error);
}

AgogePictureUse agoge_picture_use_for_type(const AgogeType *type)
{
    if (!type)
        return AGOGE_PICTURE_SHOWN;
    g_autoptr(GArray) leaves = agoge_type_list_leaves(type);
    return leaves->len == 3 || leaves->len == 4 ? AGOGE_PICTURE_COLOURS : AGOGE_PICTURE_STORED;
}

AgogeDecoder *agoge_picture_open(const AgogeReadRequest *request, AgogeSelection *selection,
                                 GError **error)
{
    g_autoptr(AgogeInput) input = agoge_input_open(request->path, error);
    if (!input)
        return NULL;

    const char *coder = sniff(input->head);
    if (g_strcmp0(coder, "TIFF") == 0)
        return agoge_tiff_open(g_steal_pointer(&input), request, selection, error);
    if (coder)
        return agoge_decoder_take_array(decode(input, coder, request, error));
    return agoge_fail_null(
        error, AGOGE_ERROR_INPUT,
        "'%s' is not a BMP, GIF, JPEG, JPEG 2000, MNG, PNG, PPM, TGA or TIFF picture",
        request->path);
}
