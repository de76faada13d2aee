/* OpenCL's status codes in plain words. */
#include "device/private.h"
#include "model/error.h"

#define NVIDIA_ILLEGAL_ACCESS (-9999)

#define STATUS(name, code, cause)              \
    {                                          \
        name, #name, AGOGE_ERROR_##code, cause \
    }

/* clang-format off */
static const struct {
    int status;
    const char *name;
    AgogeErrorCode code;
    const char *cause;
} statuses[] = {
    STATUS(CL_DEVICE_NOT_FOUND, MISSING, "the driver has no such device"),
    STATUS(CL_DEVICE_NOT_AVAILABLE, MISSING, "the device is in use or switched off"),
    STATUS(CL_COMPILER_NOT_AVAILABLE, MISSING, "the driver has no compiler"),
    STATUS(CL_LINKER_NOT_AVAILABLE, MISSING, "the driver has no linker"),
    STATUS(CL_MEM_OBJECT_ALLOCATION_FAILURE, INPUT, "the device has too little free memory"),
    STATUS(CL_OUT_OF_RESOURCES, CRASHED, "the kernel reached outside its memory, or needs more "
                                         "registers or local memory than the device has"),
    STATUS(CL_OUT_OF_HOST_MEMORY, DEVICE, "the driver ran out of memory"),
    STATUS(CL_PROFILING_INFO_NOT_AVAILABLE, DEVICE, "the driver did not time the launch"),
    STATUS(CL_MEM_COPY_OVERLAP, INPUT, "the source and the target of a copy overlap"),
    STATUS(CL_IMAGE_FORMAT_MISMATCH, INPUT, "the two images have different formats"),
    STATUS(CL_IMAGE_FORMAT_NOT_SUPPORTED, INPUT, "the device lacks this image format"),
    STATUS(CL_BUILD_PROGRAM_FAILURE, BUILD, "the source does not compile"),
    STATUS(CL_COMPILE_PROGRAM_FAILURE, BUILD, "the source does not compile"),
    STATUS(CL_LINK_PROGRAM_FAILURE, BUILD, "the program does not link"),
    STATUS(CL_MAP_FAILURE, DEVICE, "the driver could not map the memory"),
    STATUS(CL_MISALIGNED_SUB_BUFFER_OFFSET, DEVICE, "a part of a buffer is not aligned"),
    STATUS(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, CRASHED, "an earlier launch failed"),
    STATUS(CL_INVALID_VALUE, DEVICE, "the driver refused a value"),
    STATUS(CL_INVALID_DEVICE_TYPE, DEVICE, "the driver does not know this type of device"),
    STATUS(CL_INVALID_PLATFORM, MISSING, "the platform is gone"),
    STATUS(CL_INVALID_DEVICE, MISSING, "the device is gone"),
    STATUS(CL_INVALID_CONTEXT, CRASHED, "the driver lost its context"),
    STATUS(CL_INVALID_QUEUE_PROPERTIES, DEVICE, "the device cannot time its launches"),
    STATUS(CL_INVALID_COMMAND_QUEUE, CRASHED, "the driver gave up its queue, as it does when a "
                                              "kernel reaches outside its memory"),
    STATUS(CL_INVALID_HOST_PTR, INPUT, "the memory flags do not suit the host memory"),
    STATUS(CL_INVALID_MEM_OBJECT, DEVICE, "the buffer or image does not exist on this device"),
    STATUS(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, INPUT, "OpenCL has no such image format"),
    STATUS(CL_INVALID_IMAGE_DESCRIPTOR, INPUT, "the device cannot hold an image of this shape"),
    STATUS(CL_INVALID_IMAGE_SIZE, INPUT, "the image is larger than the device allows"),
    STATUS(CL_INVALID_SAMPLER, INPUT, "the sampler is not valid"),
    STATUS(CL_INVALID_BINARY, INPUT, "the binary is damaged, or for another device or driver"),
    STATUS(CL_INVALID_BUILD_OPTIONS, INPUT, "the driver does not accept these build options"),
    STATUS(CL_INVALID_PROGRAM, DEVICE, "the program does not exist on this device"),
    STATUS(CL_INVALID_PROGRAM_EXECUTABLE, BUILD, "the program is not built for this device"),
    STATUS(CL_INVALID_KERNEL_NAME, INPUT, "the built program has no kernel of this name"),
    STATUS(CL_INVALID_KERNEL_DEFINITION, BUILD, "the kernel differs between devices"),
    STATUS(CL_INVALID_KERNEL, DEVICE, "the kernel does not exist on this device"),
    STATUS(CL_INVALID_ARG_INDEX, DEVICE, "the driver sees fewer parameters than Agoge does"),
    STATUS(CL_INVALID_ARG_VALUE, INPUT, "the value or its memory flags do not suit the parameter"),
    STATUS(CL_INVALID_ARG_SIZE, DEVICE, "the driver expects another size than the declared type's"),
    STATUS(CL_INVALID_KERNEL_ARGS, DEVICE, "the driver sees more parameters than Agoge does"),
    STATUS(CL_INVALID_WORK_DIMENSION, INPUT, "a grid has 1 to 3 dimensions"),
    STATUS(CL_INVALID_WORK_GROUP_SIZE, INPUT, "the local size is too large for this kernel, does "
                                              "not divide the grid, or is not the required one"),
    STATUS(CL_INVALID_WORK_ITEM_SIZE, INPUT, "the local size is too large in one dimension"),
    STATUS(CL_INVALID_GLOBAL_OFFSET, INPUT, "the offset is too large for the device"),
    STATUS(CL_INVALID_GLOBAL_WORK_SIZE, INPUT, "the grid is empty, or too large for the device"),
    STATUS(CL_INVALID_EVENT_WAIT_LIST, DEVICE, "the driver lost track of a launch"),
    STATUS(CL_INVALID_EVENT, DEVICE, "the driver lost track of a launch"),
    STATUS(CL_INVALID_OPERATION, DEVICE, "the device does not support this"),
    STATUS(CL_INVALID_BUFFER_SIZE, INPUT, "the buffer is larger than the device allows"),
    STATUS(CL_INVALID_PROPERTY, DEVICE, "the driver refused a property"),
    {NVIDIA_ILLEGAL_ACCESS, "status -9999", AGOGE_ERROR_CRASHED,
     "the kernel reached outside its memory"},
};
/* clang-format on */

bool agoge_cl_check(int status, const char *action, GError **error)
{
    if (status == CL_SUCCESS)
        return true;

    size_t i = 0;
    while (i < G_N_ELEMENTS(statuses) && statuses[i].status != status)
        i++;
    if (i < G_N_ELEMENTS(statuses))
        agoge_fail(error, statuses[i].code, "cannot %s: %s (%s)", action, statuses[i].cause,
                   statuses[i].name);
    else
        agoge_fail(error, AGOGE_ERROR_DEVICE, "cannot %s: the driver gave its own status %d",
                   action, status);
    agoge_error_set_cl_status(error, status);
    return false;
}

bool agoge_cl_check_outcome(int state, const char *subject, GError **error)
{
    /* Drivers use any negative number here, so only these mean what they do elsewhere. */
    if (state == CL_OUT_OF_RESOURCES || state == NVIDIA_ILLEGAL_ACCESS ||
        state == CL_MEM_OBJECT_ALLOCATION_FAILURE || state == CL_OUT_OF_HOST_MEMORY) {
        g_autofree char *action = g_strconcat("finish ", subject, NULL);
        return agoge_cl_check(state, action, error);
    }
    if (state >= CL_COMPLETE)
        return true;
    agoge_fail(error, AGOGE_ERROR_CRASHED, "the driver reports that %s failed, with status %d",
               subject, state);
    agoge_error_set_cl_status(error, state);
    return false;
}
