#pragma once

#include <agoge/device.h>

bool agoge_device_is_pocl(const AgogeDevice *device);
