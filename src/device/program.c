#include "device/private.h"

#define LARGEST_ALIGNMENT 128 /* of a long16 */

void agoge_device_program_free(gpointer data)
{
    AgogeDeviceProgram *program = data;

    for (cl_uint i = 0; i < program->n_kernels; i++)
        clReleaseKernel(program->kernels[i]);
    g_free(program->kernels);
    g_clear_pointer(&program->program, clReleaseProgram);
    g_free(program);
}

static cl_program create_program(AgogeContext *context, const char *source, GVariant *binary,
                                 cl_int *status)
{
    size_t size;
    const unsigned char *bytes = g_variant_get_fixed_array(binary, &size, 1);
    if (size > 0)
        return clCreateProgramWithBinary(context->context, 1, &context->device, &size, &bytes, NULL,
                                         status);

    /* Some drivers refuse an empty source, which is only one without kernels. */
    const char *text = *source ? source : "\n";
    return clCreateProgramWithSource(context->context, 1, &text, NULL, status);
}

static char *get_log(AgogeContext *context, cl_program program)
{
    size_t size = 0;
    if (program)
        clGetProgramBuildInfo(program, context->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);

    char *log = g_malloc0(size + 1);
    if (size > 0)
        clGetProgramBuildInfo(program, context->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    return log;
}

static cl_int create_kernels(AgogeDeviceProgram *program)
{
    cl_uint count = 0;
    cl_int status = clCreateKernelsInProgram(program->program, 0, NULL, &count);
    if (status != CL_SUCCESS || count == 0)
        return status;

    program->kernels = g_new0(cl_kernel, count);
    status = clCreateKernelsInProgram(program->program, count, program->kernels, NULL);
    program->n_kernels = status == CL_SUCCESS ? count : 0;
    return status;
}

/* NVIDIA's driver answers 256 for every kernel, but launches groups up to the device's limit. */
static size_t get_largest_group(AgogeContext *context, cl_kernel kernel)
{
    size_t largest = 0;

    if (context->is_nvidia)
        clGetDeviceInfo(context->device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof largest, &largest,
                        NULL);
    else
        clGetKernelWorkGroupInfo(kernel, context->device, CL_KERNEL_WORK_GROUP_SIZE, sizeof largest,
                                 &largest, NULL);
    return largest;
}

static bool has_prefix(const AgogeContext *context, cl_device_info query, const char *prefix)
{
    char text[256] = "";

    clGetDeviceInfo(context->device, query, sizeof text - 1, text, NULL);
    return g_str_has_prefix(text, prefix);
}

/* NVIDIA's driver counts one aligned byte more. That takes room from local arguments, but a kernel
 * whose own variables fill the memory exactly still runs. Mesa 22 counts each variable twice. */
static cl_ulong get_own_local_memory(AgogeContext *context, cl_kernel kernel)
{
    cl_ulong size = 0;
    cl_ulong room = 0;

    clGetKernelWorkGroupInfo(kernel, context->device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof size, &size,
                             NULL);
    clGetDeviceInfo(context->device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof room, &room, NULL);
    if (has_prefix(context, CL_DEVICE_NAME, "llvmpipe") &&
        has_prefix(context, CL_DRIVER_VERSION, "22."))
        return size / 2;
    return context->is_nvidia && size <= room + LARGEST_ALIGNMENT ? MIN(size, room) : size;
}

static void describe_kernel(AgogeContext *context, cl_kernel kernel, GVariantBuilder *list)
{
    size_t size = 0;
    clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size);
    g_autofree char *bytes = g_malloc0(size + 1);
    clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, size, bytes, NULL);
    g_autofree char *name = g_utf8_make_valid(bytes, -1);

    size_t multiple = 1;
    clGetKernelWorkGroupInfo(kernel, context->device, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
                             sizeof multiple, &multiple, NULL);
    g_variant_builder_add(list, "(sttt)", name, (guint64)get_largest_group(context, kernel),
                          (guint64)multiple, (guint64)get_own_local_memory(context, kernel));
}

GVariant *agoge_context_build(AgogeContext *context, GVariant *request)
{
    guint64 handle;
    const char *source;
    const char *options;
    g_autoptr(GVariant) binary = NULL;
    g_variant_get(request, "(t^&ay^&ay@ay)", &handle, &source, &options, &binary);

    gint64 start = g_get_monotonic_time();
    AgogeDeviceProgram *program = g_new0(AgogeDeviceProgram, 1);
    cl_int status;
    program->program = create_program(context, source, binary, &status);
    if (status == CL_SUCCESS)
        status = clBuildProgram(program->program, 1, &context->device, options, NULL, NULL);
    if (status == CL_SUCCESS)
        status = create_kernels(program);
    double ms = (double)(g_get_monotonic_time() - start) / 1000;

    g_autofree char *log = get_log(context, program->program);
    GVariantBuilder kernels;
    g_variant_builder_init(&kernels, G_VARIANT_TYPE("a(sttt)"));
    for (cl_uint i = 0; i < program->n_kernels; i++)
        describe_kernel(context, program->kernels[i], &kernels);

    if (status == CL_SUCCESS)
        g_hash_table_insert(context->programs, GSIZE_TO_POINTER(handle), program);
    else
        agoge_device_program_free(program);
    return g_variant_new("(i^ayda(sttt))", status, log, ms, &kernels);
}

GVariant *agoge_context_get_binary(AgogeContext *context, uint64_t handle, GError **error)
{
    AgogeDeviceProgram *program = g_hash_table_lookup(context->programs, GSIZE_TO_POINTER(handle));
    size_t size = 0;
    cl_int status = program ? clGetProgramInfo(program->program, CL_PROGRAM_BINARY_SIZES,
                                               sizeof size, &size, NULL)
                            : CL_INVALID_PROGRAM;

    g_autofree unsigned char *bytes = g_malloc0(size + 1);
    if (status == CL_SUCCESS)
        status = size > 0 ? clGetProgramInfo(program->program, CL_PROGRAM_BINARIES, sizeof bytes,
                                             &bytes, NULL)
                          : CL_INVALID_OPERATION;
    if (!agoge_cl_check(status, "get the program's binary", error))
        return NULL;
    return g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, bytes, size, 1);
}
