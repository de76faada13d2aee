#include "exec/runner/device-record.h"

#include <agoge/array.h>

typedef struct {
    AgogeDevice about;
    GVariant *properties; /* the texts of `about` point into it */
    GVariantDict *values; /* by key */
} StoredDevice;

static GVariantDict *values_of(const AgogeDevice *device)
{
    return ((const StoredDevice *)device)->values;
}

/* `otherwise` is for a driver that does not say. */
static bool get_flag(const AgogeDevice *device, const char *key, bool otherwise)
{
    gboolean flag;
    return g_variant_dict_lookup(values_of(device), key, "b", &flag) ? flag : otherwise;
}

static const char **get_words(const AgogeDevice *device, const char *key)
{
    const char **words;
    return g_variant_dict_lookup(values_of(device), key, "^a&s", &words) ? words
                                                                         : g_new0(const char *, 1);
}

const char *agoge_device_get_text(const AgogeDevice *device, const char *key)
{
    for (size_t i = 0; i < device->n_properties; i++) {
        if (g_str_equal(device->properties[i].key, key))
            return device->properties[i].text;
    }
    return "";
}

uint64_t agoge_device_get_number(const AgogeDevice *device, const char *key)
{
    guint64 number;
    return g_variant_dict_lookup(values_of(device), key, "t", &number) ? number : 0;
}

static void read_properties(StoredDevice *record)
{
    size_t count = g_variant_n_children(record->properties);
    AgogeProperty *properties = g_new(AgogeProperty, count);

    for (size_t i = 0; i < count; i++) {
        AgogeProperty *property = &properties[i];
        g_autoptr(GVariant) value = NULL;
        g_variant_get_child(record->properties, i, "(&s&s&s&sv)", &property->group, &property->key,
                            &property->label, &property->text, &value);
        g_variant_dict_insert_value(record->values, property->key, value);
    }
    record->about.n_properties = count;
    record->about.properties = properties;
}

/* The highest "M.N" in the text, as 100 M + 10 N. */
static unsigned newest_version(const char *text)
{
    unsigned newest = 0;

    for (const char *at = text; *at; at++) {
        bool starts_word = at == text || at[-1] == ' ';
        if (starts_word && at[0] >= '1' && at[0] <= '3' && at[1] == '.' && g_ascii_isdigit(at[2]))
            newest = MAX(newest, (unsigned)(100 * (at[0] - '0') + 10 * (at[2] - '0')));
    }
    return newest;
}

static void read_language(AgogeDevice *device)
{
    unsigned usual = newest_version(agoge_device_get_text(device, "c_version"));
    unsigned listed = newest_version(agoge_device_get_text(device, "c_versions"));

    device->c_version = MAX(MAX(usual, listed), 100);
    device->extensions = get_words(device, "extensions");
    device->c_features = get_words(device, "c_features");
    device->has_double = agoge_device_has_extension(device, "cl_khr_fp64") ||
                         agoge_device_has_extension(device, "cl_amd_fp64");
}

static void read_limits(AgogeDevice *device)
{
    AgogeShape sizes = {0};

    device->compute_units = agoge_device_get_number(device, "compute_units");
    device->clock_mhz = agoge_device_get_number(device, "clock_mhz");
    device->max_group_size = agoge_device_get_number(device, "max_work_group_size");
    agoge_shape_parse(agoge_device_get_text(device, "max_work_item_sizes"), &sizes, NULL);
    for (unsigned axis = 0; axis < 3; axis++)
        device->max_item_sizes[axis] =
            axis < sizes.rank ? sizes.size[axis] : device->max_group_size;
    device->global_memory = agoge_device_get_number(device, "global_memory");
    device->max_buffer_size = agoge_device_get_number(device, "max_buffer_size");
    device->local_memory = agoge_device_get_number(device, "local_memory");
    device->max_constant_size = agoge_device_get_number(device, "max_constant_size");
    device->max_parameter_size = agoge_device_get_number(device, "max_parameter_size");
    device->shares_host_memory = get_flag(device, "shares_host_memory", false);
    device->address_bits = agoge_device_get_number(device, "address_bits");
    /* Every OpenCL 2 device has them, and only later ones can be asked. */
    device->has_non_uniform_groups =
        get_flag(device, "non_uniform_groups", false) ||
        g_str_has_prefix(agoge_device_get_text(device, "version"), "OpenCL 2.");
}

static void read_images(AgogeDevice *device)
{
    device->has_images = get_flag(device, "images", false);
    device->max_image_2d[0] = agoge_device_get_number(device, "max_image2d_width");
    device->max_image_2d[1] = agoge_device_get_number(device, "max_image2d_height");
    device->max_image_3d[0] = agoge_device_get_number(device, "max_image3d_width");
    device->max_image_3d[1] = agoge_device_get_number(device, "max_image3d_height");
    device->max_image_3d[2] = agoge_device_get_number(device, "max_image3d_depth");

    g_autofree const char **names = get_words(device, "image_formats");
    AgogeImageFormat *formats = g_new(AgogeImageFormat, g_strv_length((char **)names) + 1);
    for (const char **name = names; *name; name++) {
        bool is_plain_order = **name == 'r' && (*name)[1] != 'a';
        AgogeImageFormat *format = &formats[device->n_image_formats];
        if (is_plain_order && agoge_image_format_parse(*name, format, NULL) &&
            format->channels != 3)
            device->n_image_formats++;
    }
    device->image_formats = formats;
}

AgogeDevice *agoge_device_new(unsigned platform_index, unsigned index, GVariant *properties)
{
    StoredDevice *record = g_new0(StoredDevice, 1);
    AgogeDevice *device = &record->about;

    /* Flattened now, so that the texts inside never move. */
    g_variant_get_data(properties);
    record->properties = g_variant_ref(properties);
    record->values = g_variant_dict_new(NULL);
    read_properties(record);

    device->platform_index = platform_index;
    device->index = index;
    device->name = agoge_device_get_text(device, "name");
    device->platform_name = agoge_device_get_text(device, "platform");
    device->driver_version = agoge_device_get_text(device, "driver_version");
    while (device->type < AGOGE_DEVICE_OTHER &&
           !g_str_equal(agoge_device_get_text(device, "type"),
                        agoge_device_type_get_name(device->type)))
        device->type++;
    read_language(device);
    read_limits(device);
    read_images(device);
    return device;
}

void agoge_device_free(AgogeDevice *device)
{
    StoredDevice *record = (StoredDevice *)device;

    g_free((gpointer)device->extensions);
    g_free((gpointer)device->c_features);
    g_free((gpointer)device->image_formats);
    g_free((gpointer)device->properties);
    g_variant_dict_unref(record->values);
    g_variant_unref(record->properties);
    g_free(record);
}

const char *agoge_device_get_obstacle(const AgogeDevice *device)
{
    if (!get_flag(device, "available", true))
        return "its driver says that it is not available";
    if (!get_flag(device, "little_endian", true))
        return "it is big-endian, and Agoge's arrays are not";
    return NULL;
}

bool agoge_device_has_compiler(const AgogeDevice *device)
{
    return get_flag(device, "compiler", true);
}

JsonObject *agoge_device_to_json(const AgogeDevice *device)
{
    JsonObject *object = json_object_new();
    g_autofree char *id = g_strdup_printf("%u:%u", device->platform_index, device->index);

    json_object_set_string_member(object, "id", id);
    for (size_t i = 0; i < device->n_properties; i++) {
        const char *key = device->properties[i].key;
        g_autoptr(GVariant) value = g_variant_dict_lookup_value(values_of(device), key, NULL);
        json_object_set_member(object, key, json_gvariant_serialize(value));
    }
    return object;
}
