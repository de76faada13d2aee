/* What the tests' layers for the OpenCL loader have in common. */
#pragma once

#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

/* The calls that a layer replaces. The loader passes the others straight to the driver. */
extern const cl_icd_dispatch layer_calls;

extern const cl_icd_dispatch *driver;
