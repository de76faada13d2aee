#include "protocol/analysis.h"

static const char *const common_extensions[] = {
    "cl_khr_3d_image_writes",
    "cl_khr_byte_addressable_store",
    "cl_khr_fp64",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_int64_base_atomics",
    "cl_khr_int64_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
    NULL,
};

static const AgogeDevice common_device = {
    .type = AGOGE_DEVICE_OTHER,
    .c_version = 120,
    .extensions = common_extensions,
    .has_images = true,
    .has_double = true,
    .address_bits = 64,
};

GVariant *agoge_dialect_to_variant(const AgogeDevice *device)
{
    static const char *const none[] = {NULL};

    if (!device)
        device = &common_device;
    return g_variant_new("(usu^as^asbbu)", device->type,
                         device->platform_name ? device->platform_name : "", device->c_version,
                         device->extensions ? device->extensions : none,
                         device->c_features ? device->c_features : none, device->has_images,
                         device->has_double, device->address_bits);
}

GVariant *agoge_input_to_variant(const char *const *paths, const char *const *texts,
                                 const char *const *options, GVariant *dialect)
{
    g_autofree char *directory = g_get_current_dir();
    return g_variant_new("(^ay^aay^aay^aay@" AGOGE_DIALECT_VARIANT ")", directory, paths, texts,
                         options, dialect);
}

bool agoge_input_from_variant(GVariant *variant, AgogeAnalysisInput *input)
{
    AgogeDevice *device = &input->device;
    gboolean has_images, has_double;

    *input = (AgogeAnalysisInput){0};
    g_variant_get(variant, "(^&ay^a&ay^a&ay^a&ay(u&su^a&s^a&sbbu))", &input->directory,
                  &input->paths, &input->texts, &input->options, &device->type,
                  &device->platform_name, &device->c_version, &device->extensions,
                  &device->c_features, &has_images, &has_double, &device->address_bits);
    device->has_images = has_images;
    device->has_double = has_double;
    return input->paths[0] &&
           g_strv_length((char **)input->paths) == g_strv_length((char **)input->texts);
}

void agoge_input_clear(AgogeAnalysisInput *input)
{
    g_free(input->paths);
    g_free(input->texts);
    g_free(input->options);
    g_free((void *)input->device.extensions);
    g_free((void *)input->device.c_features);
}
