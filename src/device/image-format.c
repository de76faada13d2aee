/* Image formats between OpenCL's codes and ours. */
#include "device/private.h"

static const struct {
    cl_channel_order order;
    const char *name;
} orders[] = {
    /* The first four are by the number of channels. */
    {CL_R, "r"},
    {CL_RG, "rg"},
    {CL_RGB, "rgb"},
    {CL_RGBA, "rgba"},
    {CL_A, "a"},
    {CL_RA, "ra"},
    {CL_BGRA, "bgra"},
    {CL_ARGB, "argb"},
    {CL_INTENSITY, "intensity"},
    {CL_LUMINANCE, "luminance"},
};

static const struct {
    cl_channel_type type;
    AgogeScalar depth;
    bool normalized;
} depths[] = {
    {CL_UNORM_INT8, AGOGE_UCHAR, true},     {CL_UNORM_INT16, AGOGE_USHORT, true},
    {CL_SNORM_INT8, AGOGE_CHAR, true},      {CL_SNORM_INT16, AGOGE_SHORT, true},
    {CL_HALF_FLOAT, AGOGE_HALF, false},     {CL_FLOAT, AGOGE_FLOAT, false},
    {CL_UNSIGNED_INT8, AGOGE_UCHAR, false}, {CL_UNSIGNED_INT16, AGOGE_USHORT, false},
    {CL_UNSIGNED_INT32, AGOGE_UINT, false}, {CL_SIGNED_INT8, AGOGE_CHAR, false},
    {CL_SIGNED_INT16, AGOGE_SHORT, false},  {CL_SIGNED_INT32, AGOGE_INT, false},
};

cl_image_format agoge_image_format_to_cl(AgogeImageFormat format)
{
    cl_image_format code = {orders[CLAMP(format.channels, 1, 4) - 1].order, 0};
    bool normalized = format.normalized && !agoge_scalar_is_float(format.depth);

    for (size_t i = 0; i < G_N_ELEMENTS(depths); i++) {
        if (depths[i].depth == format.depth && depths[i].normalized == normalized)
            code.image_channel_data_type = depths[i].type;
    }
    return code;
}

bool agoge_image_format_from_cl(cl_image_format code, AgogeImageFormat *format)
{
    for (unsigned channels = 1; channels <= 4; channels *= 2) {
        for (size_t i = 0; i < G_N_ELEMENTS(depths); i++) {
            *format = (AgogeImageFormat){channels, depths[i].depth, depths[i].normalized};
            if (orders[channels - 1].order == code.image_channel_order &&
                depths[i].type == code.image_channel_data_type)
                return true;
        }
    }
    return false;
}

static bool is_among(const cl_image_format *codes, cl_uint count, cl_image_format code)
{
    for (cl_uint i = 0; i < count; i++) {
        if (codes[i].image_channel_order == code.image_channel_order &&
            codes[i].image_channel_data_type == code.image_channel_data_type)
            return true;
    }
    return false;
}

char *agoge_list_image_formats(cl_context context)
{
    cl_uint count = 0;
    clGetSupportedImageFormats(context, CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D, 0, NULL, &count);
    g_autofree cl_image_format *codes = g_new0(cl_image_format, count + 1);
    if (count > 0)
        clGetSupportedImageFormats(context, CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D, count, codes,
                                   NULL);

    GString *names = g_string_new(NULL);
    for (size_t order = 0; order < G_N_ELEMENTS(orders); order++) {
        for (size_t depth = 0; depth < G_N_ELEMENTS(depths); depth++) {
            /* The name of one channel is "r" and then the depth, as in "r16f". */
            g_autofree char *red = agoge_image_format_to_text(
                (AgogeImageFormat){1, depths[depth].depth, depths[depth].normalized});
            if (is_among(codes, count, (cl_image_format){orders[order].order, depths[depth].type}))
                g_string_append_printf(names, "%s%s ", orders[order].name, red + 1);
        }
    }
    return g_string_free(names, FALSE);
}
