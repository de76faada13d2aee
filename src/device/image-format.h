#pragma once

#include <CL/cl.h>
#include <agoge/device.h>

cl_image_format agoge_image_format_to_cl(AgogeImageFormat format);

/* False unless it is red, red and green, or all four channels in their order, with a plain depth.
 */
bool agoge_image_format_from_cl(cl_image_format code, AgogeImageFormat *format);
