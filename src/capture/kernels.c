/* Kernels with their arguments, and which of their launches are kept. */
#include <string.h>

#include "capture/layer.h"

/* OpenCL lets only one thread at a time set a kernel's arguments. */
typedef struct {
    char name[AGOGE_BOARD_TEXT_SIZE];
    GVariant *build;
    AgogeBoardEntry *counts, *own;
    bool is_wanted, uses_shared_memory;
    cl_uint n_arguments;
    SetArgument *arguments;
} KnownKernel;

/* An entry lasts until the driver uses its handle again. */
static GHashTable *kernels;

static void known_kernel_free(gpointer data)
{
    KnownKernel *known = data;

    for (cl_uint i = 0; i < known->n_arguments; i++)
        g_free(known->arguments[i].bytes);
    g_free(known->arguments);
    g_variant_unref(known->build);
    g_free(known);
}

static KnownKernel *find(cl_kernel kernel)
{
    layer_lock();
    KnownKernel *known = g_hash_table_lookup(kernels, kernel);
    layer_unlock();
    return known;
}

static cl_kernel add(cl_kernel kernel)
{
    cl_program program = NULL;
    AgogeBlobName digest;
    if (!kernel)
        return NULL;

    KnownKernel *known = g_new0(KnownKernel, 1);
    driver->clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL);
    driver->clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof(cl_uint), &known->n_arguments, NULL);
    if (driver->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof known->name, known->name,
                                NULL) != CL_SUCCESS)
        g_strlcpy(known->name, "(a very long name)", sizeof known->name);

    /* PoCL renames a kernel that is called like a built-in function. */
    if (g_str_has_prefix(known->name, "_cl_"))
        memmove(known->name, known->name + strlen("_cl_"), sizeof known->name - strlen("_cl_"));

    g_autofree char *listed = g_strconcat(",", known->name, ",", NULL);
    known->arguments = g_new0(SetArgument, known->n_arguments);
    known->build = program_get_build(program, &digest);
    known->own = board_find_entry(known->name, digest.text);
    known->counts = board_find_entry(known->name, NULL);
    known->is_wanted = known->own && (!*board->kernels || strstr(board->kernels, listed));
    layer_lock();
    g_hash_table_insert(kernels, kernel, known);
    layer_unlock();
    return kernel;
}

static void remember(KnownKernel *known, cl_uint index, AgogeGivenKind kind, size_t size,
                     const void *bytes)
{
    if (!known || !known->is_wanted || index >= known->n_arguments)
        return;

    SetArgument *argument = &known->arguments[index];
    argument->kind = kind;
    argument->size = size;
    if (kind != AGOGE_GIVEN_BYTES)
        return;
    if (size > argument->room)
        argument->bytes = g_realloc(argument->bytes, argument->room = size);
    memcpy(argument->bytes, bytes, size);
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *status)
{
    return add(driver->clCreateKernel(program, name, status));
}

static cl_int create_all(cl_program program, cl_uint room, cl_kernel *made, cl_uint *count)
{
    cl_uint own_count = 0;
    cl_int status =
        driver->clCreateKernelsInProgram(program, room, made, count = count ?: &own_count);

    for (cl_uint i = 0; status == CL_SUCCESS && made && i < MIN(*count, room); i++)
        add(made[i]);
    return status;
}

static cl_kernel clone_kernel(cl_kernel kernel, cl_int *status)
{
    cl_kernel twin = add(driver->clCloneKernel(kernel, status));
    const KnownKernel *known = twin ? find(kernel) : NULL;

    for (cl_uint i = 0; known && i < known->n_arguments; i++)
        remember(find(twin), i, known->arguments[i].kind, known->arguments[i].size,
                 known->arguments[i].bytes);
    if (known)
        find(twin)->uses_shared_memory = known->uses_shared_memory;
    return twin;
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *bytes)
{
    cl_int status = driver->clSetKernelArg(kernel, index, size, bytes);

    if (status == CL_SUCCESS)
        remember(find(kernel), index, bytes ? AGOGE_GIVEN_BYTES : AGOGE_GIVEN_SIZE, size, bytes);
    return status;
}

static cl_int set_shared_pointer(cl_kernel kernel, cl_uint index, const void *pointer)
{
    cl_int status = driver->clSetKernelArgSVMPointer(kernel, index, pointer);

    if (status == CL_SUCCESS)
        remember(find(kernel), index, pointer ? AGOGE_GIVEN_SHARED_MEMORY : AGOGE_GIVEN_SIZE, 0,
                 NULL);
    return status;
}

static cl_int set_execution(cl_kernel kernel, cl_kernel_exec_info name, size_t size,
                            const void *value)
{
    cl_int status = driver->clSetKernelExecInfo(kernel, name, size, value);
    KnownKernel *known = status == CL_SUCCESS ? find(kernel) : NULL;

    if (known &&
        (name == CL_KERNEL_EXEC_INFO_SVM_PTRS || name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM))
        known->uses_shared_memory = true;
    return status;
}

/* NULL if this launch is not to be kept, or cannot be. */
static Keeper *choose(KnownKernel *known, uint64_t ordinal, cl_command_queue queue, cl_uint rank,
                      const size_t *offset, const size_t *global, const size_t *local)
{
    if (!known->is_wanted || board->is_closed || (board->launch && ordinal + 1 != board->launch) ||
        g_atomic_int_get(&known->own->is_taken) || rank < 1 || rank > 3 || !global)
        return NULL;

    AgogeLaunchRecord record = {
        .ordinal = ordinal, .rank = rank, .n_arguments = known->n_arguments};
    bool uses_shared_memory = known->uses_shared_memory;
    for (cl_uint axis = 0; axis < rank; axis++) {
        record.global[axis] = global[axis];
        record.local[axis] = local ? local[axis] : 0;
        record.offset[axis] = offset ? offset[axis] : 0;
        if (global[axis] == 0)
            return NULL;
    }
    for (cl_uint i = 0; i < known->n_arguments; i++)
        uses_shared_memory |= known->arguments[i].kind == AGOGE_GIVEN_SHARED_MEMORY;
    if (!g_atomic_int_compare_and_exchange(&known->own->is_taken, false, true))
        return NULL;

    const char *problem =
        uses_shared_memory ? "it uses shared virtual memory, whose pointers mean nothing elsewhere"
                           : build_get_problem(known->build);
    board_report(known->own, *problem ? problem : "the program ended before that launch did");
    memcpy(record.kernel, known->name, sizeof record.kernel);
    return *problem ? NULL : keeper_new(known->own, known->build, &record, known->arguments, queue);
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offset,
                     const size_t *global, const size_t *local, cl_uint n_waits,
                     const cl_event *waits, cl_event *wanted)
{
    KnownKernel *known = find(kernel);
    if (!known || !known->counts)
        return driver->clEnqueueNDRangeKernel(queue, kernel, rank, offset, global, local, n_waits,
                                              waits, wanted);

    uint64_t n_items = 1;
    for (cl_uint axis = 0; global && axis < MIN(rank, 3); axis++)
        n_items *= global[axis];

    TimedCommand timing = timing_begin(known->counts, n_items, wanted);
    Keeper *keeper = choose(known, timing.ordinal, queue, rank, offset, global, local);
    if (!keeper)
        return timing_end(&timing, driver->clEnqueueNDRangeKernel(queue, kernel, rank, offset,
                                                                  global, local, n_waits, waits,
                                                                  timing_get_event(&timing)));

    queues_leave(timing.has_turn);
    timing.has_turn = queues_enter_alone(queue);

    WaitList before = keeper_read(keeper, (WaitList){n_waits, waits}, false);
    cl_int status = driver->clEnqueueNDRangeKernel(queue, kernel, rank, offset, global, local,
                                                   before.count, before.events, &timing.event);
    cl_event stand_in = keeper_finish(keeper, status == CL_SUCCESS ? timing.event : NULL);

    timing.weight = 1;
    if (stand_in && wanted)
        *(cl_event *)g_steal_pointer(&timing.wanted) = stand_in;
    else if (stand_in)
        driver->clReleaseEvent(stand_in);
    timing_end(&timing, status);
    timing_collect();
    return status;
}

static cl_int launch_one(cl_command_queue queue, cl_kernel kernel, cl_uint n_waits,
                         const cl_event *waits, cl_event *wanted)
{
    return launch(queue, kernel, 1, NULL, &(size_t){1}, &(size_t){1}, n_waits, waits, wanted);
}

void kernels_take_calls(cl_icd_dispatch *calls)
{
    kernels = g_hash_table_new_full(NULL, NULL, NULL, known_kernel_free);
    calls->clCreateKernel = create_kernel;
    calls->clCreateKernelsInProgram = create_all;
    calls->clCloneKernel = clone_kernel;
    calls->clSetKernelArg = set_argument;
    calls->clSetKernelArgSVMPointer = set_shared_pointer;
    calls->clSetKernelExecInfo = set_execution;
    calls->clEnqueueNDRangeKernel = launch;
    calls->clEnqueueTask = launch_one;
}
