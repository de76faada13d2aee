/* OpenCL devices, as a session lists them. The records never change and last as long as the
 * session; any thread may read them. */
#pragma once

#include <agoge/type.h>

G_BEGIN_DECLS

typedef enum {
    AGOGE_DEVICE_CPU,
    AGOGE_DEVICE_GPU,
    AGOGE_DEVICE_ACCELERATOR,
    AGOGE_DEVICE_OTHER,
} AgogeDeviceType;

/* How an image stores a pixel: "rgba8" is 4 normalized uchar channels. */
typedef struct {
    unsigned channels; /* 1 to 4 */
    AgogeScalar depth;
    bool normalized; /* integers that read_imagef sees as 0..1, or -1..1 if signed */
} AgogeImageFormat;

typedef struct {
    const char *group; /* "Platform", "Device", "Work-groups", "Memory", "Images", ... */
    const char *key;   /* the key in JSON reports, such as "max_work_group_size" */
    const char *label; /* for people */
    const char *text;  /* the value, for people */
} AgogeProperty;

/* A record. */
typedef struct {
    unsigned platform_index;
    unsigned index; /* within the platform */
    AgogeDeviceType type;
    const char *name;
    const char *platform_name;
    const char *driver_version;
    unsigned c_version;            /* the newest OpenCL C that it builds: 120, 200, 300 */
    const char *const *extensions; /* these two lists end with NULL */
    const char *const *c_features; /* such as "__opencl_c_fp64" */

    unsigned compute_units;
    unsigned clock_mhz;
    size_t max_group_size;
    size_t max_item_sizes[3];
    uint64_t global_memory;
    uint64_t max_buffer_size;
    uint64_t local_memory;
    uint64_t max_constant_size;
    size_t max_parameter_size;
    bool shares_host_memory;
    bool has_double;

    bool has_images;
    size_t max_image_2d[2];
    size_t max_image_3d[3];
    size_t n_image_formats; /* those with the channel order R, RG or RGBA */
    const AgogeImageFormat *image_formats;

    size_t n_properties; /* everything above and the rest, in the order to show it */
    const AgogeProperty *properties;

    unsigned address_bits;       /* of its size_t and its pointers */
    bool has_non_uniform_groups; /* in a program that is built as OpenCL C 2.0 or later */
} AgogeDevice;

AGOGE_API bool agoge_device_has_extension(const AgogeDevice *device, const char *name);
AGOGE_API bool agoge_device_has_image_format(const AgogeDevice *device, AgogeImageFormat format);

/* "cpu", "gpu", "accelerator" or "other". */
AGOGE_API const char *agoge_device_type_get_name(AgogeDeviceType type);

/* Formats are spelled as channels, then depth: r8, rgba16, rgb32f, rgba16f, r32i, rgba8ui. */
AGOGE_API bool agoge_image_format_parse(const char *text, AgogeImageFormat *format, GError **error);
AGOGE_API char *agoge_image_format_to_text(AgogeImageFormat format);

G_END_DECLS
