/* An AgogeDevice, made from the properties that its driver has listed. */
#pragma once

#include <agoge/device.h>

#include <json-glib/json-glib.h>

/* `properties` is an "a(ssssv)" of the device layer. */
AgogeDevice *agoge_device_new(unsigned platform_index, unsigned index, GVariant *properties);
void agoge_device_free(AgogeDevice *device);

/* The text of a property, or "". */
const char *agoge_device_get_text(const AgogeDevice *device, const char *key);

/* A count or a size, or 0. */
uint64_t agoge_device_get_number(const AgogeDevice *device, const char *key);

/* Why nothing can run on it, or NULL. */
const char *agoge_device_get_obstacle(const AgogeDevice *device);

/* Without one, it runs only saved binaries. */
bool agoge_device_has_compiler(const AgogeDevice *device);

/* Every property, by its key. */
JsonObject *agoge_device_to_json(const AgogeDevice *device);
