#include "model/device.h"

bool agoge_device_is_pocl(const AgogeDevice *device)
{
    return g_str_equal(device->platform_name, "Portable Computing Language");
}

bool agoge_device_has_extension(const AgogeDevice *device, const char *name)
{
    return g_strv_contains(device->extensions, name);
}

bool agoge_device_has_image_format(const AgogeDevice *device, AgogeImageFormat format)
{
    for (size_t i = 0; i < device->n_image_formats; i++) {
        AgogeImageFormat known = device->image_formats[i];
        if (known.channels == format.channels && known.depth == format.depth &&
            (known.normalized == format.normalized || agoge_scalar_is_float(format.depth)))
            return true;
    }
    return false;
}

const char *agoge_device_type_get_name(AgogeDeviceType type)
{
    static const char *const names[] = {"cpu", "gpu", "accelerator", "other"};
    return names[type];
}
