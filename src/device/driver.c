#include <string.h>

#include "device/private.h"

typedef struct {
    unsigned platform_index;
    unsigned index;
    cl_platform_id platform;
    cl_device_id id;
    cl_context context; /* made on first use and kept, since it costs 200 ms on a GPU */
} Device;

struct AgogeDriver {
    GArray *devices;
};

static void add_devices(GArray *devices, cl_platform_id platform, unsigned platform_index)
{
    cl_uint count = 0;

    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, &count);
    g_autofree cl_device_id *ids = g_new0(cl_device_id, count);
    if (!count || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids, NULL) != CL_SUCCESS)
        return;
    for (cl_uint i = 0; i < count; i++)
        g_array_append_vals(devices, &(Device){platform_index, i, platform, ids[i]}, 1);
}

AgogeDriver *agoge_driver_new(void)
{
    /* Loaders and drivers set themselves up on the first call, and not all do so thread-safely. */
    static GMutex lock;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    AgogeDriver *driver = g_new(AgogeDriver, 1);
    cl_uint count = 0;

    driver->devices = g_array_new(FALSE, FALSE, sizeof(Device));
    clGetPlatformIDs(0, NULL, &count);
    g_autofree cl_platform_id *platforms = g_new0(cl_platform_id, count);
    if (!count || clGetPlatformIDs(count, platforms, NULL) != CL_SUCCESS)
        return driver;
    for (cl_uint i = 0; i < count; i++)
        add_devices(driver->devices, platforms[i], i);
    return driver;
}

void agoge_driver_free(AgogeDriver *driver)
{
    if (!driver)
        return;
    for (guint i = 0; i < driver->devices->len; i++)
        g_clear_pointer(&g_array_index(driver->devices, Device, i).context, clReleaseContext);
    g_array_unref(driver->devices);
    g_free(driver);
}

static cl_context get_context(Device *device, GError **error)
{
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                          (cl_context_properties)device->platform, 0};
    cl_int status = CL_SUCCESS;

    if (!device->context)
        device->context = clCreateContext(properties, 1, &device->id, NULL, NULL, &status);
    return agoge_cl_check(status, "open the device", error) ? device->context : NULL;
}

cl_context agoge_driver_open(AgogeDriver *driver, unsigned platform, unsigned index,
                             cl_device_id *id, GError **error)
{
    for (guint i = 0; i < driver->devices->len; i++) {
        Device *device = &g_array_index(driver->devices, Device, i);
        if (device->platform_index != platform || device->index != index)
            continue;
        cl_context context = get_context(device, error);
        if (context)
            clRetainContext(context);
        *id = device->id;
        return context;
    }
    agoge_cl_check(CL_DEVICE_NOT_FOUND, "open the device", error);
    return NULL;
}

static bool are_alike(const Device *a, const Device *b)
{
    char names[2][256] = {"", ""};

    clGetDeviceInfo(a->id, CL_DEVICE_NAME, sizeof names[0], names[0], NULL);
    clGetDeviceInfo(b->id, CL_DEVICE_NAME, sizeof names[1], names[1], NULL);
    return a->platform == b->platform && strcmp(names[0], names[1]) == 0;
}

GVariant *agoge_driver_describe(AgogeDriver *driver)
{
    GVariantBuilder list = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(AGOGE_DEVICES_VARIANT));
    Device *model = NULL;

    for (guint i = 0; i < driver->devices->len; i++) {
        Device *device = &g_array_index(driver->devices, Device, i);
        /* Image formats take a context; one serves a row of equal devices. */
        if (!model || !are_alike(model, device))
            model = device;
        g_variant_builder_add(
            &list, "(uu@a(ssssv))", device->platform_index, device->index,
            agoge_describe_device(device->platform, device->id, get_context(model, NULL)));
    }
    return g_variant_builder_end(&list);
}
