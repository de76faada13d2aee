/* The handles that an argument may be. A driver would crash if it were asked about any other bytes.
 */
#include <string.h>

#include "capture/layer.h"

/* From a handle to an AgogeGivenArgument, which is filled in for a sampler. */
static GHashTable *objects;

static void add(void *handle, const AgogeGivenArgument *facts)
{
    layer_lock();
    g_hash_table_insert(objects, handle, g_memdup2(facts, sizeof *facts));
    layer_unlock();
}

static void CL_CALLBACK forget_memory(cl_mem memory, void *data)
{
    layer_lock();
    g_hash_table_remove(objects, memory);
    layer_unlock();
}

static cl_mem add_memory(cl_mem memory)
{
    if (memory &&
        driver->clSetMemObjectDestructorCallback(memory, forget_memory, NULL) == CL_SUCCESS)
        add(memory, &(AgogeGivenArgument){AGOGE_GIVEN_BUFFER});
    return memory;
}

static cl_sampler add_sampler(cl_sampler sampler)
{
    cl_uint is_normalized = 0, addressing = CL_ADDRESS_NONE, filter = 0;

    if (!sampler)
        return NULL;
    driver->clGetSamplerInfo(sampler, CL_SAMPLER_NORMALIZED_COORDS, sizeof(cl_uint), &is_normalized,
                             NULL);
    driver->clGetSamplerInfo(sampler, CL_SAMPLER_ADDRESSING_MODE, sizeof(cl_uint), &addressing,
                             NULL);
    driver->clGetSamplerInfo(sampler, CL_SAMPLER_FILTER_MODE, sizeof(cl_uint), &filter, NULL);
    add(sampler, &(AgogeGivenArgument){AGOGE_GIVEN_SAMPLER,
                                       .sampler = {is_normalized, addressing - CL_ADDRESS_NONE,
                                                   filter == CL_FILTER_LINEAR}});
    return sampler;
}

/* For a size, a pointer or a set of flags; 0 if the driver does not tell. */
static uint64_t ask_memory(cl_mem memory, cl_mem_info name)
{
    uint64_t value = 0;

    driver->clGetMemObjectInfo(memory, name, sizeof value, &value, NULL);
    return value;
}

static size_t ask_image(cl_mem image, cl_image_info name)
{
    size_t value = 0;

    driver->clGetImageInfo(image, name, sizeof value, &value, NULL);
    return value;
}

static void describe_image(cl_mem image, cl_mem_object_type type, AgogeGivenArgument *argument)
{
    cl_image_format format = {0};
    size_t layers = ask_image(image, CL_IMAGE_ARRAY_SIZE);

    driver->clGetImageInfo(image, CL_IMAGE_FORMAT, sizeof format, &format, NULL);
    argument->kind = AGOGE_GIVEN_IMAGE;

    /* No kernel can tell in which order the channels are stored. */
    cl_channel_order order = format.image_channel_order;
    argument->order = order == CL_BGRA || order == CL_ARGB ? CL_RGBA : order;
    g_strlcpy(argument->places,
              order == CL_BGRA   ? "2103"
              : order == CL_ARGB ? "1230"
                                 : "0123",
              sizeof argument->places);
    argument->depth = format.image_channel_data_type;
    argument->extent[0] = ask_image(image, CL_IMAGE_WIDTH);
    argument->extent[1] =
        MAX(type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? layers : ask_image(image, CL_IMAGE_HEIGHT), 1);
    argument->extent[2] =
        MAX(type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? layers : ask_image(image, CL_IMAGE_DEPTH), 1);
    argument->length = ask_image(image, CL_IMAGE_ELEMENT_SIZE) * argument->extent[0] *
                       argument->extent[1] * argument->extent[2];
}

static void describe_memory(cl_mem memory, AgogeGivenArgument *argument)
{
    cl_mem_object_type type = (cl_mem_object_type)ask_memory(memory, CL_MEM_TYPE);
    cl_mem root = memory;

    argument->handle = (uintptr_t)memory;
    argument->length = ask_memory(memory, CL_MEM_SIZE);
    if (type != CL_MEM_OBJECT_BUFFER)
        describe_image(memory, type, argument);
    for (cl_mem whole = memory; whole; driver->clGetMemObjectInfo(root, CL_MEM_ASSOCIATED_MEMOBJECT,
                                                                  sizeof(cl_mem), &whole, NULL)) {
        root = g_steal_pointer(&whole);
        argument->origin += ask_memory(root, CL_MEM_OFFSET);
    }
    argument->whole = (uintptr_t)root;
    if (ask_memory(root, CL_MEM_FLAGS) & CL_MEM_USE_HOST_PTR)
        argument->origin += ask_memory(root, CL_MEM_HOST_PTR);
    else
        argument->root = (uintptr_t)root;
}

void object_describe(const void *bytes, AgogeGivenArgument *argument)
{
    void *handle;
    size_t size = argument->size;
    if (argument->kind != AGOGE_GIVEN_BYTES || size != sizeof handle)
        return;

    memcpy(&handle, bytes, sizeof handle);
    layer_lock();
    const AgogeGivenArgument *known = g_hash_table_lookup(objects, handle);
    if (known)
        *argument = *known;
    layer_unlock();
    argument->size = size;
    if (argument->kind == AGOGE_GIVEN_BUFFER)
        describe_memory(handle, argument);
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *status)
{
    return add_memory(driver->clCreateBuffer(context, flags, size, host, status));
}

static cl_mem create_buffer_with(cl_context context, const cl_mem_properties *properties,
                                 cl_mem_flags flags, size_t size, void *host, cl_int *status)
{
    return add_memory(
        driver->clCreateBufferWithProperties(context, properties, flags, size, host, status));
}

static cl_mem create_sub_buffer(cl_mem whole, cl_mem_flags flags, cl_buffer_create_type type,
                                const void *region, cl_int *status)
{
    return add_memory(driver->clCreateSubBuffer(whole, flags, type, region, status));
}

static cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                           const cl_image_desc *layout, void *host, cl_int *status)
{
    return add_memory(driver->clCreateImage(context, flags, format, layout, host, status));
}

static cl_mem create_image_with(cl_context context, const cl_mem_properties *properties,
                                cl_mem_flags flags, const cl_image_format *format,
                                const cl_image_desc *layout, void *host, cl_int *status)
{
    return add_memory(driver->clCreateImageWithProperties(context, properties, flags, format,
                                                          layout, host, status));
}

static cl_mem create_image_2d(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                              size_t width, size_t height, size_t row, void *host, cl_int *status)
{
    return add_memory(
        driver->clCreateImage2D(context, flags, format, width, height, row, host, status));
}

static cl_mem create_image_3d(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                              size_t width, size_t height, size_t depth, size_t row, size_t slice,
                              void *host, cl_int *status)
{
    return add_memory(driver->clCreateImage3D(context, flags, format, width, height, depth, row,
                                              slice, host, status));
}

static cl_sampler create_sampler(cl_context context, cl_bool is_normalized,
                                 cl_addressing_mode addressing, cl_filter_mode filter,
                                 cl_int *status)
{
    return add_sampler(driver->clCreateSampler(context, is_normalized, addressing, filter, status));
}

static cl_sampler create_sampler_with(cl_context context, const cl_sampler_properties *properties,
                                      cl_int *status)
{
    return add_sampler(driver->clCreateSamplerWithProperties(context, properties, status));
}

void objects_take_calls(cl_icd_dispatch *calls)
{
    objects = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    calls->clCreateBuffer = create_buffer;
    calls->clCreateBufferWithProperties = create_buffer_with;
    calls->clCreateSubBuffer = create_sub_buffer;
    calls->clCreateImage = create_image;
    calls->clCreateImageWithProperties = create_image_with;
    calls->clCreateImage2D = create_image_2d;
    calls->clCreateImage3D = create_image_3d;
    calls->clCreateSampler = create_sampler;
    calls->clCreateSamplerWithProperties = create_sampler_with;
}
