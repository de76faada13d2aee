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

static bool is_among(const cl_image_format *codes, cl_uint count, cl_image_format code)
{
    for (cl_uint i = 0; i < count; i++) {
        if (codes[i].image_channel_order == code.image_channel_order &&
            codes[i].image_channel_data_type == code.image_channel_data_type)
            return true;
    }
    return false;
}

static char *name_format(size_t order, size_t depth)
{
    AgogeImageFormat one_channel = {1, depths[depth].depth, depths[depth].normalized};
    g_autofree char *red = agoge_image_format_to_text(one_channel);
    return g_strconcat(orders[order].name, red + 1, NULL);
}

GVariant *agoge_list_image_formats(cl_context context)
{
    cl_uint count = 0;
    clGetSupportedImageFormats(context, CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D, 0, NULL, &count);
    g_autofree cl_image_format *codes = g_new0(cl_image_format, count + 1);
    if (count > 0)
        clGetSupportedImageFormats(context, CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D, count, codes,
                                   NULL);

    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (size_t order = 0; order < G_N_ELEMENTS(orders); order++) {
        for (size_t depth = 0; depth < G_N_ELEMENTS(depths); depth++) {
            if (!is_among(codes, count, (cl_image_format){orders[order].order, depths[depth].type}))
                continue;
            g_autofree char *name = name_format(order, depth);
            g_strv_builder_add(builder, name);
        }
    }

    g_auto(GStrv) names = g_strv_builder_end(builder);
    return g_variant_new_strv((const char *const *)names, -1);
}
