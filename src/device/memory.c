/* The device's copy of some host memory. */
#include "device/private.h"
#include "model/array.h"

#define HOST_POINTER_FLAGS \
    (AGOGE_MEMORY_USE_HOST | AGOGE_MEMORY_ALLOC_HOST | AGOGE_MEMORY_COPY_HOST)

G_STATIC_ASSERT(AGOGE_MEMORY_READ_WRITE == CL_MEM_READ_WRITE);
G_STATIC_ASSERT(AGOGE_MEMORY_WRITE_ONLY == CL_MEM_WRITE_ONLY);
G_STATIC_ASSERT(AGOGE_MEMORY_READ_ONLY == CL_MEM_READ_ONLY);
G_STATIC_ASSERT(AGOGE_MEMORY_USE_HOST == CL_MEM_USE_HOST_PTR);
G_STATIC_ASSERT(AGOGE_MEMORY_ALLOC_HOST == CL_MEM_ALLOC_HOST_PTR);
G_STATIC_ASSERT(AGOGE_MEMORY_COPY_HOST == CL_MEM_COPY_HOST_PTR);

/* OpenCL lets a driver keep a copy of CL_MEM_USE_HOST_PTR memory. If what the device writes shows
 * in the host's bytes unasked, it keeps none, and its buffers need no transfers at all. */
static AgogeHostSharing try_sharing(AgogeContext *context, bool is_aligned)
{
    static const uint8_t one = 1;
    uint8_t *block = g_aligned_alloc0(1, 4096, 4096);
    uint8_t *host = block + (is_aligned ? AGOGE_ARRAY_ALIGNMENT : 1);
    cl_mem mem = clCreateBuffer(context->context, CL_MEM_USE_HOST_PTR, 1, host, NULL);

    if (mem) {
        clEnqueueFillBuffer(context->queue, mem, &one, 1, 0, 1, 0, NULL, NULL);
        clFinish(context->queue);
    }
    bool has_shown = *host == one;
    g_clear_pointer(&mem, clReleaseMemObject);
    g_aligned_free(block);
    return has_shown ? AGOGE_SHARING_IN_PLACE : AGOGE_SHARING_COPIES;
}

bool agoge_context_shares_memory(AgogeContext *context, bool is_aligned)
{
    if (context->is_cpu && context->sharing[is_aligned] == AGOGE_SHARING_UNTRIED)
        context->sharing[is_aligned] = try_sharing(context, is_aligned);
    return context->sharing[is_aligned] == AGOGE_SHARING_IN_PLACE;
}

static bool can_work_in_place(AgogeContext *context, const AgogeDeviceMemory *memory)
{
    uintptr_t address = (uintptr_t)memory->host;

    return !(memory->about.flags & HOST_POINTER_FLAGS & ~AGOGE_MEMORY_USE_HOST) &&
           address % memory->about.alignment == 0 &&
           agoge_context_shares_memory(context, address % AGOGE_ARRAY_ALIGNMENT == 0);
}

static void *host_pointer_for(const AgogeDeviceMemory *memory, cl_mem_flags flags)
{
    return flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) ? memory->host : NULL;
}

static cl_int create_image(AgogeContext *context, AgogeDeviceMemory *memory)
{
    static const cl_mem_object_type types[] = {
        [AGOGE_IMAGE_1D] = CL_MEM_OBJECT_IMAGE1D,
        [AGOGE_IMAGE_2D] = CL_MEM_OBJECT_IMAGE2D,
        [AGOGE_IMAGE_3D] = CL_MEM_OBJECT_IMAGE3D,
        [AGOGE_IMAGE_1D_ARRAY] = CL_MEM_OBJECT_IMAGE1D_ARRAY,
        [AGOGE_IMAGE_2D_ARRAY] = CL_MEM_OBJECT_IMAGE2D_ARRAY,
    };
    const AgogeImageLayout *image = &memory->about.image;
    cl_image_format format = agoge_image_format_to_cl(image->format);
    cl_image_desc layout = {.image_type = types[image->kind], .image_width = image->size[0]};

    if (image->kind == AGOGE_IMAGE_1D_ARRAY)
        layout.image_array_size = image->size[1];
    else if (image->kind != AGOGE_IMAGE_1D)
        layout.image_height = image->size[1];
    if (image->kind == AGOGE_IMAGE_2D_ARRAY)
        layout.image_array_size = image->size[2];
    else if (image->kind == AGOGE_IMAGE_3D)
        layout.image_depth = image->size[2];

    /* On a CPU, host memory puts our guard pages around the image too. Transfers still happen. */
    cl_mem_flags flags = memory->about.flags;
    if (context->is_cpu && !(flags & HOST_POINTER_FLAGS))
        flags |= CL_MEM_USE_HOST_PTR;
    cl_int status;
    memory->mem = clCreateImage(context->context, flags, &format, &layout,
                                host_pointer_for(memory, flags), &status);
    return status;
}

static cl_int create_buffer(AgogeContext *context, AgogeDeviceMemory *memory)
{
    /* OpenCL has no empty buffer. */
    size_t size = MAX(memory->about.size, 1);
    cl_mem_flags flags = memory->about.flags;

    if (memory->about.size == 0)
        flags &= ~(cl_mem_flags)HOST_POINTER_FLAGS;
    else
        memory->is_in_place = can_work_in_place(context, memory);

    if (memory->is_in_place)
        flags |= CL_MEM_USE_HOST_PTR;
    else /* The upload that follows does the work of copy-host. */
        flags &= ~(cl_mem_flags)CL_MEM_COPY_HOST_PTR;

    cl_int status;
    memory->mem =
        clCreateBuffer(context->context, flags, size, host_pointer_for(memory, flags), &status);
    return status;
}

bool agoge_context_create_memory(AgogeContext *context, const AgogeCreateCommand *command,
                                 GError **error)
{
    void *host = context->mapper ? context->mapper->map(command, error) : command->address;
    if (context->mapper && !host)
        return false;

    AgogeDeviceMemory *memory = g_new(AgogeDeviceMemory, 1);
    *memory = (AgogeDeviceMemory){.mapper = context->mapper,
                                  .about = *command,
                                  .host = host,
                                  .is_untouched = context->mapper != NULL};
    cl_int status =
        command->is_image ? create_image(context, memory) : create_buffer(context, memory);
    if (agoge_cl_check(status, command->is_image ? "create an image" : "create a buffer", error)) {
        g_hash_table_insert(context->memories, GSIZE_TO_POINTER(command->head.handle), memory);
        return true;
    }
    agoge_device_memory_free(memory);
    return false;
}

void agoge_device_memory_free(gpointer data)
{
    AgogeDeviceMemory *memory = data;

    g_clear_pointer(&memory->mem, clReleaseMemObject);
    g_clear_pointer(&memory->pin, clReleaseMemObject);
    if (memory->mapper)
        memory->mapper->unmap(memory->about.head.handle);
    g_free(memory);
}

AgogeDeviceMemory *agoge_context_find_memory(AgogeContext *context, uint64_t handle, GError **error)
{
    AgogeDeviceMemory *memory = g_hash_table_lookup(context->memories, GSIZE_TO_POINTER(handle));
    if (!memory)
        agoge_cl_check(CL_INVALID_MEM_OBJECT, "use an array", error);
    return memory;
}

bool agoge_pinned_open(AgogeContext *context, AgogePinned *pinned, size_t size)
{
    if (!pinned->mem)
        pinned->mem = clCreateBuffer(context->context, CL_MEM_ALLOC_HOST_PTR, size, NULL, NULL);
    if (pinned->mem && !pinned->bytes)
        pinned->bytes =
            clEnqueueMapBuffer(context->queue, pinned->mem, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                               size, 0, NULL, NULL, NULL);
    return pinned->bytes != NULL;
}

void agoge_pinned_close(AgogeContext *context, AgogePinned *pinned)
{
    if (pinned->bytes) {
        clEnqueueUnmapMemObject(context->queue, pinned->mem, pinned->bytes, 0, NULL, NULL);
        clFinish(context->queue);
    }
    g_clear_pointer(&pinned->mem, clReleaseMemObject);
}
