#include "model/pixels.h"

#include <string.h>

#include "model/array.h"
#include "model/axes.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/number.h"
#include "model/wording.h"

#define CHUNK 256 /* pixels converted at a time */

/* Where a channel comes from, when not from a channel of the source. */
enum {
    FROM_ZERO = 4,
    FROM_OPAQUE,
    N_SOURCES
};

typedef struct {
    AgogeImageFormat from; /* with the depth that the array really has */
    AgogeImageFormat to;
    unsigned source[4];
    bool uses_luma;
    double scale;
    double opaque; /* in the source's terms */
    AgogeClipping clipping;
} Conversion;

bool agoge_pixels_have_alpha(unsigned channels, AgogeScalar depth)
{
    return channels == 4 || (channels == 2 && (depth == AGOGE_UCHAR || depth == AGOGE_USHORT));
}

/* Adds or drops last axes of size 1. */
static bool set_rank(AgogeShape *shape, unsigned rank)
{
    while (shape->rank > rank && shape->size[shape->rank - 1] == 1)
        shape->rank--;
    while (shape->rank < rank)
        shape->size[shape->rank++] = 1;
    return shape->rank == rank;
}

bool agoge_pixels_describe(const AgogeArray *array, unsigned image_rank, AgogeImageFormat *format,
                           AgogeShape *size, GError **error)
{
    const AgogeType *type = agoge_array_get_type(array);
    if (type->kind != AGOGE_TYPE_NUMBER)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "an image holds numbers, not %s", type->name);

    AgogeArrayFlags flags = agoge_array_get_flags(array);
    AgogeShape shape = *agoge_array_get_shape(array);
    g_autofree char *sizes = agoge_shape_to_text(&shape);
    size_t channels = type->width;
    bool has_extra_axis =
        !(flags & AGOGE_ARRAY_PICTURE) && shape.rank == image_rank + 1 && shape.size[0] <= 4;
    if (channels == 1 && shape.rank > 0 && (flags & AGOGE_ARRAY_CHANNELS || has_extra_axis)) {
        channels = shape.size[0];
        shape = agoge_shape_without_first_axis(&shape);
    }

    if (agoge_array_get_length(array) == 0)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "an image cannot be empty, as %s is", sizes);
    if (channels > 4)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "an image has 1 to 4 channels, not %zu",
                          channels);
    if (!set_rank(&shape, image_rank)) {
        AgogeArrayForm form = agoge_array_get_form(array);
        g_autofree char *axes = agoge_form_describe_axes(&form);
        if (form.shape.rank > 3 && form.calibration.axes[form.shape.rank - 1].name)
            return agoge_fail(error, AGOGE_ERROR_INPUT,
                              "the axes %s do not fit a %u-D image; pick positions with %s", axes,
                              image_rank, agoge_word_setter("select"));

        bool is_stack = image_rank == 2 && shape.rank == 3;
        return agoge_fail(error, AGOGE_ERROR_INPUT, "%s does not fit a %u-D image; %s%s", sizes,
                          image_rank,
                          is_stack ? agoge_word_advice(AGOGE_ADVICE_RUN_SLICES, NULL) : "",
                          is_stack ? ", or put 1 to 4 channels first"
                                   : "its sizes are the image's, with 1 to 4 channels before them");
    }

    AgogeScalar depth = type->scalar;
    if (depth == AGOGE_DOUBLE)
        depth = AGOGE_FLOAT;
    else if (depth == AGOGE_LONG || depth == AGOGE_ULONG)
        depth = depth == AGOGE_LONG ? AGOGE_INT : AGOGE_UINT;
    bool normalized = !agoge_scalar_is_float(depth) && agoge_scalar_get_size(depth) <= 2;
    *format = (AgogeImageFormat){(unsigned)channels, depth, normalized};
    *size = shape;
    return true;
}

bool agoge_image_format_is_raw(AgogeImageFormat format)
{
    return !format.normalized && !agoge_scalar_is_float(format.depth);
}

static double white(AgogeImageFormat format)
{
    return agoge_scalar_is_float(format.depth) ? 1 : agoge_samples_get_max(format.depth);
}

static unsigned count_colours(AgogeImageFormat format)
{
    return format.channels - agoge_pixels_have_alpha(format.channels, format.depth);
}

/* Raw integers have no white. Grey gets OpenCL's alpha of 1, and a photograph stays opaque. */
static double opaque_value(AgogeImageFormat from, AgogeImageFormat to, double scale)
{
    if (!agoge_image_format_is_raw(to))
        return white(to) / scale;
    bool is_photograph = from.channels == 3 && agoge_pixels_have_alpha(2, from.depth);
    return is_photograph ? MIN(white(from), white(to)) : 1;
}

static Conversion conversion_new(AgogeImageFormat from, AgogeImageFormat to, bool wants_luma)
{
    Conversion c = {.from = from, .to = to};
    unsigned colours = count_colours(from);

    c.scale = agoge_image_format_is_raw(from) || agoge_image_format_is_raw(to)
                  ? 1
                  : white(to) / white(from);
    c.opaque = opaque_value(from, to, c.scale);
    c.uses_luma = wants_luma && colours == 3 && count_colours(to) == 1;
    for (unsigned i = 0; i < to.channels; i++) {
        if (from.channels == to.channels)
            c.source[i] = i;
        else if (i == count_colours(to))
            c.source[i] = colours < from.channels ? colours : FROM_OPAQUE;
        else if (colours == 1)
            c.source[i] = 0;
        else
            c.source[i] = i < colours ? i : FROM_ZERO;
    }
    return c;
}

/* Inlined with a constant `size`, so that each copy is one move. */
G_ALWAYS_INLINE static inline void shuffle_sized(const Conversion *c, const uint8_t *in,
                                                 uint8_t *out, size_t count, size_t size)
{
    static const uint8_t zero[8];
    _Alignas(double) uint8_t opaque[8];
    AgogeClipping none = {0};
    agoge_samples_write(c->to.depth, opaque, 1, &c->opaque, &none);

    size_t out_step = c->to.channels * size;
    for (unsigned channel = 0; channel < c->to.channels; channel++) {
        unsigned source = c->source[channel];
        const uint8_t *constant = source == FROM_ZERO ? zero : opaque;
        const uint8_t *from = source < FROM_ZERO ? in + source * size : constant;
        size_t in_step = source < FROM_ZERO ? c->from.channels * size : 0;
        for (size_t i = 0; i < count; i++)
            memcpy(out + i * out_step + channel * size, from + i * in_step, size);
    }
}

static void shuffle(Conversion *c, const uint8_t *in, uint8_t *out, size_t count)
{
    size_t size = agoge_scalar_get_size(c->to.depth);
    if (size == 1)
        shuffle_sized(c, in, out, count, 1);
    else if (size == 2)
        shuffle_sized(c, in, out, count, 2);
    else if (size == 4)
        shuffle_sized(c, in, out, count, 4);
    else
        shuffle_sized(c, in, out, count, 8);
}

static void recompute(Conversion *c, const uint8_t *in, uint8_t *out, size_t count)
{
    double before[4 * CHUNK];
    double after[4 * CHUNK];
    double pixel[N_SOURCES] = {[FROM_OPAQUE] = c->opaque};

    agoge_numbers_read(c->from.depth, in, count * c->from.channels, before);
    for (size_t i = 0; i < count; i++) {
        for (unsigned channel = 0; channel < c->from.channels; channel++)
            pixel[channel] = before[i * c->from.channels + channel];
        if (c->uses_luma) /* Rec. 601 */
            pixel[0] = 0.299 * pixel[0] + 0.587 * pixel[1] + 0.114 * pixel[2];
        for (unsigned channel = 0; channel < c->to.channels; channel++)
            after[i * c->to.channels + channel] = pixel[c->source[channel]] * c->scale;
    }
    agoge_samples_write(c->to.depth, out, count * c->to.channels, after, &c->clipping);
}

/* Kernels write grey as (v, v, v) or as (v, 0, 0). */
static bool has_colour(AgogeImageFormat format, const uint8_t *in, size_t count)
{
    static const uint8_t zeros[16];
    size_t size = agoge_scalar_get_size(format.depth);
    bool is_grey = true;
    bool is_red = true;

    for (size_t i = 0; i < count && (is_grey || is_red); i++, in += format.channels * size) {
        is_grey = is_grey && memcmp(in, in + size, 2 * size) == 0;
        is_red = is_red && memcmp(in + size, zeros, 2 * size) == 0;
    }
    return !is_grey && !is_red;
}

static void report_losses(const Conversion *c, const uint8_t *in, size_t count, const char *path,
                          AgogeDiagnostics *notes)
{
    g_autofree char *name = agoge_image_format_to_text(c->to);
    g_autofree char *subject = path ? g_strdup(path) : g_strconcat("converting to ", name, NULL);
    bool is_half = c->to.depth == AGOGE_HALF;
    double min = (is_half ? -65504 : agoge_samples_get_min(c->to.depth)) / c->scale;
    double max = (is_half ? 65504 : white(c->to)) / c->scale;
    size_t clipped = c->clipping.clipped, nans = c->clipping.not_numbers;

    if (clipped)
        agoge_diagnostics_add(
            notes, AGOGE_SEVERITY_NOTE, NULL, "%s: %zu %s outside %.10g..%.10g %s clipped", subject,
            clipped, clipped == 1 ? "value" : "values", min, max, clipped == 1 ? "was" : "were");
    if (nans)
        agoge_diagnostics_add(notes, AGOGE_SEVERITY_NOTE, NULL, "%s: %zu NaN %s became 0", subject,
                              nans, nans == 1 ? "value" : "values");
    if (notes && !c->uses_luma && count_colours(c->from) == 3 && count_colours(c->to) == 1 &&
        has_colour(c->from, in, count))
        agoge_diagnostics_add(notes, AGOGE_SEVERITY_NOTE, NULL,
                              "%s keeps only red, and the image has colour; to keep it all, give "
                              "the image a format such as rgba8 with %s",
                              subject, agoge_word_setter("format"));
}

static void convert_all(Conversion *c, const uint8_t *in, uint8_t *out, size_t count)
{
    bool only_moves = c->from.depth == c->to.depth && !c->uses_luma;
    size_t step = only_moves ? 16 * CHUNK : CHUNK;
    size_t in_size = c->from.channels * agoge_scalar_get_size(c->from.depth);
    size_t out_size = c->to.channels * agoge_scalar_get_size(c->to.depth);

    for (size_t i = 0; i < count; i += step)
        (only_moves ? shuffle : recompute)(c, in + i * in_size, out + i * out_size,
                                           MIN(step, count - i));
}

static AgogeArray *convert_once(AgogeArray *array, const AgogeShape *size, AgogeImageFormat from,
                                AgogeImageFormat to, bool wants_luma, const char *path,
                                AgogeDiagnostics *notes, GError **error)
{
    g_autoptr(AgogeArray) source = agoge_array_unpack_vectors(array, error);
    if (!source)
        return NULL;
    size_t count = agoge_shape_get_length(size);
    g_return_val_if_fail(agoge_array_get_length(source) == count * from.channels, NULL);
    from.depth = agoge_array_get_type(source)->scalar;

    const AgogeType *type = agoge_type_number(to.depth, 1);
    AgogeShape shape = to.channels > 1 ? agoge_shape_with_first_axis(size, to.channels) : *size;
    AgogeArrayFlags flags = AGOGE_ARRAY_PICTURE | (to.channels > 1 ? AGOGE_ARRAY_CHANNELS : 0) |
                            (agoge_scalar_is_float(to.depth) ? AGOGE_ARRAY_UNIT_RANGE : 0);
    bool is_same = from.channels == to.channels && from.depth == to.depth;
    if (is_same && flags == agoge_array_get_flags(source) &&
        agoge_shape_equal(&shape, agoge_array_get_shape(source)))
        return g_steal_pointer(&source);

    AgogeArray *result =
        is_same ? agoge_array_view(source, type, &shape, 0) : agoge_array_new(type, &shape, error);
    if (!result)
        return NULL;
    agoge_array_set_flags(result, flags);
    agoge_array_calibrate_like(result, array);
    if (!is_same) {
        Conversion c = conversion_new(from, to, wants_luma);
        convert_all(&c, agoge_array_get_data(source), agoge_array_get_data(result), count);
        report_losses(&c, agoge_array_get_data(source), count, path, notes);
    }
    return result;
}

/* Grey changes its depth before it is widened, so that a clipped pixel counts once. */
static AgogeArray *convert(AgogeArray *array, const AgogeShape *size, AgogeImageFormat from,
                           AgogeImageFormat to, bool wants_luma, const char *path,
                           AgogeDiagnostics *notes, GError **error)
{
    if (from.channels > 1)
        return convert_once(array, size, from, to, wants_luma, path, notes, error);

    AgogeImageFormat grey = {1, to.depth, to.normalized};
    g_autoptr(AgogeArray) deep = convert_once(array, size, from, grey, false, path, notes, error);
    return deep ? convert_once(deep, size, grey, to, false, path, notes, error) : NULL;
}

AgogeArray *agoge_pixels_convert(AgogeArray *array, const AgogeShape *size, AgogeImageFormat from,
                                 AgogeImageFormat to, AgogeDiagnostics *notes, GError **error)
{
    return convert(array, size, from, to, false, NULL, notes, error);
}

AgogeArray *agoge_pixels_convert_by_luma(AgogeArray *array, const AgogeShape *size,
                                         AgogeImageFormat from, AgogeImageFormat to,
                                         const char *path, AgogeDiagnostics *notes, GError **error)
{
    return convert(array, size, from, to, true, path, notes, error);
}

typedef struct {
    const char *name;
    AgogeScalar scalar;
    bool normalized;
} Depth;

/* From narrow to wide. A format is written with the first name that fits it. */
static const Depth depths[] = {
    {"8", AGOGE_UCHAR, true},       {"8s", AGOGE_CHAR, true},     {"16", AGOGE_USHORT, true},
    {"16s", AGOGE_SHORT, true},     {"16f", AGOGE_HALF, false},   {"32f", AGOGE_FLOAT, false},
    {"8ui", AGOGE_UCHAR, false},    {"8i", AGOGE_CHAR, false},    {"16ui", AGOGE_USHORT, false},
    {"16i", AGOGE_SHORT, false},    {"32ui", AGOGE_UINT, false},  {"32i", AGOGE_INT, false},
    {"8_snorm", AGOGE_CHAR, true},  {"8snorm", AGOGE_CHAR, true}, {"16_snorm", AGOGE_SHORT, true},
    {"16snorm", AGOGE_SHORT, true}, {"8u", AGOGE_UCHAR, false},   {"16u", AGOGE_USHORT, false},
    {"32u", AGOGE_UINT, false},
};

static const struct {
    const char *name;
    unsigned channels;
} orders[] = {{"r", 1}, {"rg", 2}, {"rgb", 3}, {"rgba", 4}, {"grey", 1}, {"gray", 1}};

bool agoge_image_format_parse(const char *text, AgogeImageFormat *format, GError **error)
{
    for (size_t o = 0; o < G_N_ELEMENTS(orders); o++) {
        size_t length = strlen(orders[o].name);
        if (g_ascii_strncasecmp(text, orders[o].name, length) != 0)
            continue;
        for (const Depth *depth = depths; depth < depths + G_N_ELEMENTS(depths); depth++) {
            if (g_ascii_strcasecmp(text + length, depth->name) == 0) {
                *format = (AgogeImageFormat){orders[o].channels, depth->scalar, depth->normalized};
                return true;
            }
        }
    }
    return agoge_fail(error, AGOGE_ERROR_INPUT,
                      "'%s' is not an image format; write r, rg, rgb or rgba, then 8, 16, 8s, 16s, "
                      "16f, 32f, 8ui, 16ui, 32ui, 8i, 16i or 32i, like rgba8",
                      text);
}

char *agoge_image_format_to_text(AgogeImageFormat format)
{
    const char *suffix = agoge_scalar_is_signed(format.depth) ? "s" : "";
    if (agoge_scalar_is_float(format.depth))
        suffix = "f";
    else if (!format.normalized)
        suffix = agoge_scalar_is_signed(format.depth) ? "i" : "ui";
    return g_strdup_printf("%.*s%zu%s", (int)format.channels, "rgba",
                           8 * agoge_scalar_get_size(format.depth), suffix);
}

/* Whether a kernel reads the same values from `depth` as from `wanted`, with the same function. */
static bool can_stand_in(const Depth *depth, AgogeImageFormat wanted)
{
    bool is_raw = agoge_image_format_is_raw(wanted);
    if (is_raw !=
        agoge_image_format_is_raw((AgogeImageFormat){1, depth->scalar, depth->normalized}))
        return false;
    if (depth->scalar == wanted.depth || depth->scalar == AGOGE_FLOAT)
        return true;
    if (!is_raw)
        return wanted.depth == AGOGE_UCHAR && depth->scalar == AGOGE_USHORT;
    return agoge_scalar_is_signed(depth->scalar) == agoge_scalar_is_signed(wanted.depth) &&
           agoge_scalar_get_size(depth->scalar) >= MIN(agoge_scalar_get_size(wanted.depth), 4);
}

bool agoge_pixels_choose_device_format(const AgogeDevice *device, AgogeImageFormat wanted,
                                       AgogeImageFormat *chosen, GError **error)
{
    /* A one-channel image would read as (v, 0, 0, 1), and RGB is in no driver. */
    bool is_red_green = wanted.channels == 2 && !agoge_pixels_have_alpha(2, wanted.depth);
    for (const Depth *depth = depths; depth < depths + G_N_ELEMENTS(depths); depth++) {
        if (!can_stand_in(depth, wanted))
            continue;
        for (unsigned channels = is_red_green && device ? 2 : 4; channels <= 4; channels += 2) {
            *chosen = (AgogeImageFormat){channels, depth->scalar, depth->normalized};
            if (!device || agoge_device_has_image_format(device, *chosen))
                return true;
        }
    }

    g_autofree char *name = agoge_image_format_to_text(wanted);
    return agoge_fail(error, AGOGE_ERROR_INPUT,
                      "%s has no image format that holds %s; 'agoge devices' lists those that "
                      "%s can choose",
                      device ? device->name : "OpenCL", name, agoge_word_setter("format"));
}
