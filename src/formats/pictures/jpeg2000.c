/* The module around OpenJPEG. Through ImageMagick, samples would arrive stretched to 16 bits, and
 * some of its versions lose alpha. */
#include <openjpeg.h>
#include <string.h>

#include "formats/pictures/module.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(opj_codec_t, opj_destroy_codec)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(opj_stream_t, opj_stream_destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(opj_image_t, opj_image_destroy)

typedef struct {
    const AgogePictureSource *source;
    size_t offset;
    char complaint[200];
} Input;

static OPJ_SIZE_T read_bytes(void *out, OPJ_SIZE_T size, void *data)
{
    Input *input = data;

    size = MIN(size, input->source->size - input->offset);
    memcpy(out, input->source->bytes + input->offset, size);
    input->offset += size;
    return size ? size : (OPJ_SIZE_T)-1;
}

static OPJ_BOOL seek(OPJ_OFF_T offset, void *data)
{
    Input *input = data;

    if (offset < 0 || (size_t)offset > input->source->size)
        return false;
    input->offset = (size_t)offset;
    return true;
}

static OPJ_OFF_T skip(OPJ_OFF_T distance, void *data)
{
    return seek((OPJ_OFF_T)((Input *)data)->offset + distance, data) ? distance : -1;
}

static void keep_first_error(const char *text, void *data)
{
    Input *input = data;

    if (!*input->complaint)
        g_strlcpy(input->complaint, text, sizeof input->complaint);
}

/* The boxes that describe a .jp2 file's picture are in its header box. */
static bool has_palette(const AgogePictureSource *source)
{
    for (size_t at = 0; at + 8 <= source->size;) {
        const uint8_t *name = source->bytes + at + 4;
        uint32_t size;
        memcpy(&size, source->bytes + at, sizeof size);
        if (memcmp(name, "pclr", 4) == 0)
            return true;
        if (GUINT32_FROM_BE(size) < 8)
            break;
        at += memcmp(name, "jp2h", 4) == 0 ? 8 : GUINT32_FROM_BE(size);
    }
    return false;
}

static opj_image_t *decode(const AgogePictureSource *source, AgogeLevels *levels, char **message)
{
    Input input = {source};
    bool is_bare = source->bytes[0] == 0xff;
    g_autoptr(opj_stream_t) stream = opj_stream_default_create(true);
    g_autoptr(opj_codec_t) codec = opj_create_decompress(is_bare ? OPJ_CODEC_J2K : OPJ_CODEC_JP2);
    g_autoptr(opj_image_t) image = NULL;
    opj_dparameters_t parameters;

    opj_stream_set_user_data(stream, &input, NULL);
    opj_stream_set_user_data_length(stream, source->size);
    opj_stream_set_read_function(stream, read_bytes);
    opj_stream_set_seek_function(stream, seek);
    opj_stream_set_skip_function(stream, skip);
    opj_set_error_handler(codec, keep_first_error, &input);
    opj_set_default_decoder_parameters(&parameters);
    levels->has_indices = !is_bare && agoge_picture_wants_indices(source) && has_palette(source);
    if (levels->has_indices)
        parameters.flags |= OPJ_DPARAMETERS_IGNORE_PCLR_CMAP_CDEF_FLAG;

    if (opj_setup_decoder(codec, &parameters) && opj_read_header(stream, codec, &image) &&
        opj_decode(codec, stream, image) && opj_end_decompress(codec, stream))
        return g_steal_pointer(&image);
    agoge_module_fail(message, AGOGE_PICTURE_DAMAGED " (%s)",
                      *input.complaint ? g_strchomp(input.complaint) : "no pixels");
    return NULL;
}

/* A component may have fewer samples than the first. */
static int32_t get_sample(const opj_image_t *image, size_t channel, size_t x, size_t y)
{
    const opj_image_comp_t *first = image->comps, *own = first + channel;

    if (own->dx != first->dx || own->dy != first->dy) {
        x = MIN(x * first->dx / own->dx, own->w - 1);
        y = MIN(y * first->dy / own->dy, own->h - 1);
    }
    return own->data[y * own->w + x];
}

static int64_t get_half_range(const opj_image_comp_t *component)
{
    return (int64_t)1 << (component->prec - 1);
}

static void turn_ycc_to_rgb(const opj_image_t *image, int64_t *pixel)
{
    double white = 2 * (double)get_half_range(image->comps) - 1;
    double luma = (double)pixel[0];
    double blue = (double)(pixel[1] - get_half_range(image->comps + 1));
    double red = (double)(pixel[2] - get_half_range(image->comps + 2));
    double rgb[] = {luma + 1.402 * red, luma - 0.344136 * blue - 0.714136 * red,
                    luma + 1.772 * blue};

    for (size_t c = 0; c < 3; c++)
        pixel[c] = (int64_t)(CLAMP(rgb[c], 0, white) + 0.5);
}

static void turn_cmyk_to_rgb(const opj_image_t *image, int64_t *pixel)
{
    int64_t black = 2 * get_half_range(image->comps + 3) - 1;

    for (size_t c = 0; c < 3; c++) {
        int64_t white = 2 * get_half_range(image->comps + c) - 1;
        pixel[c] = ((white - pixel[c]) * (black - pixel[3]) + black / 2) / black;
    }
}

typedef struct {
    AgogeDecodedPicture raster;
    size_t sample_size;
    bool keeps_sign; /* or else signed samples are moved up, so that black is 0 */
    void (*turn_to_rgb)(const opj_image_t *image, int64_t *pixel);
} Layout;

static const char *describe(const opj_image_t *image, AgogePictureUse use, Layout *layout)
{
    const opj_image_comp_t *first = image->comps;
    bool is_signed = false, is_subsampled = false;
    unsigned bits = 0;

    for (const opj_image_comp_t *own = first; own < first + image->numcomps; own++) {
        if (!own->data || !own->w || !own->h)
            return AGOGE_PICTURE_DAMAGED " (a channel is missing)";
        if (own->dx < first->dx || own->dy < first->dy || own->prec < 1 || own->prec > 31)
            return "a channel has more samples than the first, or over 31 bits; save it as TIFF";
        is_signed |= own->sgnd;
        is_subsampled |= own->dx > first->dx || own->dy > first->dy;
    }
    if (image->color_space == OPJ_CLRSPC_EYCC && use != AGOGE_PICTURE_STORED)
        return "its colours cannot be turned into RGB (e-YCC)";

    *layout = (Layout){{first->w, first->h, 1, image->numcomps}};
    /* A bare code stream names no colour space, but only chroma is ever subsampled. */
    if (image->numcomps >= 3 && (image->color_space == OPJ_CLRSPC_SYCC ||
                                 (is_subsampled && image->color_space <= OPJ_CLRSPC_UNSPECIFIED))) {
        layout->turn_to_rgb = turn_ycc_to_rgb;
    } else if (image->numcomps >= 4 && image->color_space == OPJ_CLRSPC_CMYK &&
               use != AGOGE_PICTURE_STORED) {
        layout->turn_to_rgb = turn_cmyk_to_rgb;
        layout->raster.channels = 3;
    }
    layout->keeps_sign = is_signed && use != AGOGE_PICTURE_SHOWN && !layout->turn_to_rgb;
    for (const opj_image_comp_t *own = first; own < first + image->numcomps; own++)
        bits = MAX(bits, own->prec + (layout->keeps_sign && !own->sgnd));

    static const AgogeScalar depths[][2] = {
        {AGOGE_UCHAR, AGOGE_CHAR}, {AGOGE_USHORT, AGOGE_SHORT}, {AGOGE_UINT, AGOGE_INT}};
    size_t step = (bits > 8) + (bits > 16);
    layout->raster.depth = depths[step][layout->keeps_sign];
    layout->sample_size = (size_t)1 << step;
    return NULL;
}

static void interleave(const opj_image_t *image, const Layout *layout, void *out)
{
    g_autofree int64_t *pixel = g_new0(int64_t, image->numcomps);
    size_t i = 0;

    for (size_t y = 0; y < layout->raster.height; y++) {
        for (size_t x = 0; x < layout->raster.width; x++) {
            for (size_t c = 0; c < image->numcomps; c++) {
                bool is_moved = image->comps[c].sgnd && !layout->keeps_sign;
                pixel[c] =
                    get_sample(image, c, x, y) + (is_moved ? get_half_range(image->comps + c) : 0);
            }
            if (layout->turn_to_rgb)
                layout->turn_to_rgb(image, pixel);
            for (size_t c = 0; c < layout->raster.channels; c++, i++) {
                if (layout->sample_size == 1)
                    ((uint8_t *)out)[i] = (uint8_t)pixel[c];
                else if (layout->sample_size == 2)
                    ((uint16_t *)out)[i] = (uint16_t)pixel[c];
                else
                    ((uint32_t *)out)[i] = (uint32_t)pixel[c];
            }
        }
    }
}

static bool read_picture(const AgogePictureSource *source, AgogeRasterSink *sink, char **message)
{
    g_autoptr(opj_image_t) image = decode(source, &sink->levels, message);
    if (!image)
        return false;

    Layout layout;
    const char *problem = describe(image, source->use, &layout);
    void *out = problem ? NULL : sink->allocate(sink, &layout.raster);
    if (!out) {
        *message = g_strdup(problem);
        return false;
    }
    interleave(image, &layout, out);
    for (size_t c = 0; c < MIN(layout.raster.channels, G_N_ELEMENTS(sink->levels.white)); c++)
        sink->levels.white[c] = (1u << image->comps[c].prec) - 1;
    sink->levels.has_alpha = image->comps[image->numcomps - 1].alpha;
    return true;
}

const AgogePictureModule *agoge_get_picture_module(void)
{
    static const AgogePictureModule module = {read_picture};
    return &module;
}
