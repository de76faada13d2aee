/* Building a program, and launching its kernels. */
#include "device/private.h"

#define LARGEST_ALIGNMENT 128 /* of a long16 */
#define KERNEL_SPILL_MEM_SIZE_INTEL 0x4109

typedef struct {
    cl_program program;
    cl_uint n_kernels;
    cl_kernel *kernels;
} DeviceProgram;

void agoge_device_program_free(gpointer data)
{
    DeviceProgram *program = data;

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

static cl_int create_kernels(DeviceProgram *program)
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

/* -1 if the driver does not know that query. */
static gint64 ask_size(AgogeContext *context, cl_kernel kernel, cl_kernel_work_group_info query)
{
    cl_ulong size = 0;

    return clGetKernelWorkGroupInfo(kernel, context->device, query, sizeof size, &size, NULL) ==
                   CL_SUCCESS
               ? (gint64)size
               : -1;
}

static void describe_kernel(AgogeContext *context, cl_kernel kernel, GVariantBuilder *list)
{
    size_t size = 0;
    clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size);
    g_autofree char *bytes = g_malloc0(size + 1);
    clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, size, bytes, NULL);
    g_autofree char *name = g_utf8_make_valid(bytes, -1);

    /* NVIDIA's driver says 256 for every kernel, but launches groups up to the device's limit. */
    size_t largest = 0, multiple = 1;
    if (context->is_nvidia)
        clGetDeviceInfo(context->device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof largest, &largest,
                        NULL);
    else
        clGetKernelWorkGroupInfo(kernel, context->device, CL_KERNEL_WORK_GROUP_SIZE, sizeof largest,
                                 &largest, NULL);
    clGetKernelWorkGroupInfo(kernel, context->device, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
                             sizeof multiple, &multiple, NULL);
    g_variant_builder_add(list, "(stttxx)", name, (guint64)largest, (guint64)multiple,
                          (guint64)get_own_local_memory(context, kernel),
                          ask_size(context, kernel, CL_KERNEL_PRIVATE_MEM_SIZE),
                          ask_size(context, kernel, KERNEL_SPILL_MEM_SIZE_INTEL));
}

GVariant *agoge_context_build(AgogeContext *context, GVariant *request)
{
    guint64 handle;
    const char *source;
    const char *options;
    g_autoptr(GVariant) binary = NULL;
    g_variant_get(request, "(t^&ay^&ay@ay)", &handle, &source, &options, &binary);

    gint64 start = g_get_monotonic_time();
    DeviceProgram *program = g_new0(DeviceProgram, 1);
    cl_int status;
    program->program = create_program(context, source, binary, &status);
    if (status == CL_SUCCESS)
        status = clBuildProgram(program->program, 1, &context->device, options, NULL, NULL);
    if (status == CL_SUCCESS)
        status = create_kernels(program);
    double ms = (double)(g_get_monotonic_time() - start) / 1000;

    g_autofree char *log = get_log(context, program->program);
    GVariantBuilder kernels = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(stttxx)"));
    for (cl_uint i = 0; i < program->n_kernels; i++)
        describe_kernel(context, program->kernels[i], &kernels);

    if (status == CL_SUCCESS)
        g_hash_table_insert(context->programs, GSIZE_TO_POINTER(handle), program);
    else
        agoge_device_program_free(program);
    return g_variant_new("(i^ayda(stttxx))", status, log, ms, &kernels);
}

GVariant *agoge_context_get_binary(AgogeContext *context, uint64_t handle, GError **error)
{
    DeviceProgram *program = g_hash_table_lookup(context->programs, GSIZE_TO_POINTER(handle));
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

static cl_sampler get_sampler(AgogeContext *context, AgogeSampler sampler, GError **error)
{
    static const cl_addressing_mode modes[] = {
        [AGOGE_ADDRESS_NONE] = CL_ADDRESS_NONE,
        [AGOGE_ADDRESS_CLAMP_TO_EDGE] = CL_ADDRESS_CLAMP_TO_EDGE,
        [AGOGE_ADDRESS_CLAMP] = CL_ADDRESS_CLAMP,
        [AGOGE_ADDRESS_REPEAT] = CL_ADDRESS_REPEAT,
        [AGOGE_ADDRESS_MIRRORED_REPEAT] = CL_ADDRESS_MIRRORED_REPEAT,
    };
    cl_sampler *kept =
        &context->samplers[sampler.addressing * 4 + sampler.normalized * 2 + sampler.linear];
    cl_int status = CL_SUCCESS;

    if (!*kept)
        *kept = clCreateSampler(context->context, sampler.normalized, modes[sampler.addressing],
                                sampler.linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, &status);
    return agoge_cl_check(status, "create a sampler", error) ? *kept : NULL;
}

static bool set_argument(AgogeContext *context, cl_kernel kernel, cl_uint index,
                         const AgogeLaunchArgument *argument, GError **error)
{
    size_t size = argument->size;
    const void *value = argument->kind == AGOGE_KIND_SCALAR ? argument + 1 : NULL;
    cl_sampler sampler;

    if (argument->kind == AGOGE_KIND_SAMPLER) {
        sampler = get_sampler(context, argument->sampler, error);
        if (!sampler)
            return false;
        size = sizeof sampler;
        value = &sampler;
    } else if (argument->is_log) {
        size = sizeof context->log.mem;
        value = &context->log.mem;
    } else if (argument->is_null) {
        size = sizeof(cl_mem);
    } else if (argument->kind == AGOGE_KIND_BUFFER || argument->kind == AGOGE_KIND_IMAGE) {
        AgogeDeviceMemory *memory = agoge_context_find_memory(context, argument->memory, error);
        if (!memory)
            return false;
        size = sizeof memory->mem;
        value = &memory->mem;
    }

    cl_int status = clSetKernelArg(kernel, index, size, value);
    if (status == CL_SUCCESS)
        return true;
    g_autofree char *action = g_strdup_printf("set argument %u", index + 1);
    return agoge_cl_check(status, action, error);
}

bool agoge_context_launch(AgogeContext *context, const AgogeLaunchCommand *command, GError **error)
{
    const DeviceProgram *program =
        g_hash_table_lookup(context->programs, GSIZE_TO_POINTER(command->head.handle));
    if (!program || command->kernel >= program->n_kernels)
        return agoge_cl_check(CL_INVALID_KERNEL, "launch the kernel", error);

    if (command->log_room && !agoge_log_open(context, command->log_room, error))
        return false;
    context->log.is_due |= command->log_room > 0;

    cl_kernel kernel = program->kernels[command->kernel];
    const uint8_t *next = (const uint8_t *)(command + 1);
    for (cl_uint i = 0; i < command->n_arguments; i++) {
        const AgogeLaunchArgument *argument = (const AgogeLaunchArgument *)next;
        if (!set_argument(context, kernel, i, argument, error))
            return false;
        next += agoge_launch_argument_get_span(argument);
    }

    bool has_offset = command->offset[0] || command->offset[1] || command->offset[2];
    if (!context->has_clock && context->pending->len == 0)
        context->busy_since = g_get_monotonic_time();
    /* On NVIDIA an event doubles the cost of a launch, and clFinish() tells of any failure. */
    bool needs_event = command->is_timed || !context->is_nvidia;
    cl_event event = NULL;
    cl_int status = clEnqueueNDRangeKernel(
        context->queue, kernel, command->rank, has_offset ? command->offset : NULL, command->global,
        command->local[0] ? command->local : NULL, 0, NULL, needs_event ? &event : NULL);
    context->is_busy = true;
    if (status == CL_SUCCESS && needs_event)
        agoge_context_track(context, (AgogePending){event, true, command->is_timed});
    return agoge_cl_check(status, "launch the kernel", error);
}
