/* A layer for the OpenCL loader that makes a real driver behave as other drivers do. With this file
 * in OPENCL_LAYERS, QUIRK_NAME=VALUE holds for every device, and QUIRK_NAME_1=VALUE for the second.
 *
 *   AVAILABLE, COMPILER, LITTLE_ENDIAN, VENDOR   what the device answers
 *   MEMORY, LARGEST_BUFFER   in bytes; a buffer beyond either is refused
 *   KERNEL_GROUP   the largest group of every kernel; a larger one is refused
 *   MORE_LOCAL     bytes to add to what every kernel says of its local memory
 *   ADDRESS_BITS   32 also makes size_t 4 bytes long in sources
 *   PRELUDE        lines that come before every source, as those of a driver's own header do
 *   RESOLUTION     0 also makes every command take 1 ns, as in Mesa 22
 *   NON_UNIFORM    1 runs the rest of a 1-D grid as a launch of its own
 *   WITHOUT        a part of the names of the extensions and features to hide
 *   HASTY          1 makes clFinish() return at once after clFlush(), as in Mesa 22
 *   FAILING        a type of command whose events tell of a failure, while clFinish() succeeds
 */
#include "layer.h"

#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

#define MOST_DEVICES 8

static bool is_flushed;
static atomic_size_t bytes_in_use;

static const char *get_quirk(cl_device_id device, const char *name)
{
    cl_platform_id platform = NULL;
    cl_device_id devices[MOST_DEVICES] = {0};
    unsigned index = 0;

    driver->clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
    driver->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES, devices, NULL);
    while (index < MOST_DEVICES && devices[index] != device)
        index++;

    g_autofree char *common = g_strconcat("QUIRK_", name, NULL);
    g_autofree char *own = g_strdup_printf("%s_%u", common, index);
    return g_getenv(own) ? g_getenv(own) : g_getenv(common);
}

static uint64_t get_number(cl_device_id device, const char *name, uint64_t usual)
{
    const char *text = get_quirk(device, name);
    return text ? g_ascii_strtoull(text, NULL, 0) : usual;
}

static cl_device_id device_of_queue(cl_command_queue queue)
{
    cl_device_id device = NULL;

    driver->clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof device, &device, NULL);
    return device;
}

static cl_device_id device_of_event(cl_event event)
{
    cl_command_queue queue = NULL;

    driver->clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL);
    return device_of_queue(queue);
}

static cl_int get_device_info(cl_device_id device, cl_device_info query, size_t size, void *answer,
                              size_t *used)
{
    static const struct {
        cl_device_info query;
        const char *quirk;
    } numbers[] = {
        {CL_DEVICE_AVAILABLE, "AVAILABLE"},
        {CL_DEVICE_COMPILER_AVAILABLE, "COMPILER"},
        {CL_DEVICE_ENDIAN_LITTLE, "LITTLE_ENDIAN"},
        {CL_DEVICE_VENDOR_ID, "VENDOR"},
        {CL_DEVICE_ADDRESS_BITS, "ADDRESS_BITS"},
        {CL_DEVICE_GLOBAL_MEM_SIZE, "MEMORY"},
        {CL_DEVICE_MAX_MEM_ALLOC_SIZE, "LARGEST_BUFFER"},
        {CL_DEVICE_PROFILING_TIMER_RESOLUTION, "RESOLUTION"},
        {CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, "NON_UNIFORM"},
    };
    cl_int status = driver->clGetDeviceInfo(device, query, size, answer, used);
    if (status != CL_SUCCESS || !answer)
        return status;

    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        if (numbers[i].query == query && get_quirk(device, numbers[i].quirk)) {
            uint64_t number = get_number(device, numbers[i].quirk, 0);
            memcpy(answer, &number, MIN(size, sizeof number));
        }
    }
    const char *hidden = get_quirk(device, "WITHOUT");
    for (char *at; hidden && (at = memmem(answer, size, hidden, strlen(hidden)));)
        *at = 'X';
    return status;
}

static cl_int get_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info query,
                             size_t size, void *answer, size_t *used)
{
    cl_int status = driver->clGetKernelWorkGroupInfo(kernel, device, query, size, answer, used);

    if (status == CL_SUCCESS && answer && query == CL_KERNEL_WORK_GROUP_SIZE)
        *(size_t *)answer = get_number(device, "KERNEL_GROUP", *(size_t *)answer);
    if (status == CL_SUCCESS && answer && query == CL_KERNEL_LOCAL_MEM_SIZE)
        *(cl_ulong *)answer += get_number(device, "MORE_LOCAL", 0);
    return status;
}

static void forget_buffer(cl_mem buffer, void *size)
{
    bytes_in_use -= GPOINTER_TO_SIZE(size);
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *status)
{
    cl_device_id device = NULL;

    driver->clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof device, &device, NULL);
    if (size > get_number(device, "LARGEST_BUFFER", SIZE_MAX) ||
        bytes_in_use + size > get_number(device, "MEMORY", SIZE_MAX)) {
        if (status)
            *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
        return NULL;
    }
    cl_mem buffer = driver->clCreateBuffer(context, flags, size, host, status);
    if (buffer) {
        bytes_in_use += size;
        driver->clSetMemObjectDestructorCallback(buffer, forget_buffer, GSIZE_TO_POINTER(size));
    }
    return buffer;
}

static cl_program create_program(cl_context context, cl_uint count, const char **texts,
                                 const size_t *lengths, cl_int *status)
{
    cl_device_id device = NULL;

    driver->clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof device, &device, NULL);
    const char *prelude = get_number(device, "ADDRESS_BITS", 64) == 32
                              ? "#define size_t uint\n"
                              : get_quirk(device, "PRELUDE");
    if (!prelude)
        return driver->clCreateProgramWithSource(context, count, texts, lengths, status);

    g_assert(count == 1 && !lengths);
    const char *both[] = {prelude, texts[0]};
    return driver->clCreateProgramWithSource(context, 2, both, NULL, status);
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offset,
                     const size_t *global, const size_t *local, cl_uint n_waits,
                     const cl_event *waits, cl_event *event)
{
    cl_device_id device = device_of_queue(queue);
    size_t group = 1;

    for (cl_uint axis = 0; local && axis < rank; axis++)
        group *= local[axis];
    if (group > get_number(device, "KERNEL_GROUP", group))
        return CL_INVALID_WORK_GROUP_SIZE;

    size_t rest = rank == 1 && get_number(device, "NON_UNIFORM", 0) ? *global % group : 0;
    if (rest == 0)
        return driver->clEnqueueNDRangeKernel(queue, kernel, rank, offset, global, local, n_waits,
                                              waits, event);
    size_t whole = *global - rest;
    size_t start = whole + (offset ? *offset : 0);
    cl_int status = driver->clEnqueueNDRangeKernel(queue, kernel, 1, offset, &whole, local, n_waits,
                                                   waits, NULL);
    return status != CL_SUCCESS ? status
                                : driver->clEnqueueNDRangeKernel(queue, kernel, 1, &start, &rest,
                                                                 &rest, 0, NULL, event);
}

static cl_int flush(cl_command_queue queue)
{
    is_flushed = true;
    return driver->clFlush(queue);
}

static cl_int finish(cl_command_queue queue)
{
    bool is_hasty = is_flushed && get_number(device_of_queue(queue), "HASTY", 0);

    is_flushed = false;
    return is_hasty ? CL_SUCCESS : driver->clFinish(queue);
}

static cl_int get_event_info(cl_event event, cl_event_info query, size_t size, void *answer,
                             size_t *used)
{
    cl_int status = driver->clGetEventInfo(event, query, size, answer, used);
    cl_command_type type = 0;

    driver->clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL);
    if (status == CL_SUCCESS && answer && query == CL_EVENT_COMMAND_EXECUTION_STATUS &&
        *(cl_int *)answer == CL_COMPLETE &&
        get_number(device_of_event(event), "FAILING", 0) == type)
        *(cl_int *)answer = CL_INVALID_OPERATION;
    return status;
}

static cl_int get_time(cl_event event, cl_profiling_info query, size_t size, void *answer,
                       size_t *used)
{
    cl_int status = driver->clGetEventProfilingInfo(event, query, size, answer, used);

    if (status == CL_SUCCESS && answer && get_number(device_of_event(event), "RESOLUTION", 1) == 0)
        *(cl_ulong *)answer = query - CL_PROFILING_COMMAND_QUEUED;
    return status;
}

const cl_icd_dispatch layer_calls = {
    .clGetDeviceInfo = get_device_info,
    .clGetKernelWorkGroupInfo = get_group_info,
    .clCreateBuffer = create_buffer,
    .clCreateProgramWithSource = create_program,
    .clEnqueueNDRangeKernel = launch,
    .clFlush = flush,
    .clFinish = finish,
    .clGetEventInfo = get_event_info,
    .clGetEventProfilingInfo = get_time,
};
