#pragma once

#include <agoge/device.h>

/* The devices that `choice` names, as --device does, out of a list that ends with NULL and is not
 * empty. A NULL choice is the strongest one. The array does not own them, and is never empty. */
GPtrArray *agoge_devices_choose(const AgogeDevice *const *devices, const char *choice,
                                GError **error);
