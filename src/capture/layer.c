/* What the loader calls. */
#include "capture/layer.h"

#include <pthread.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))

const cl_icd_dispatch *driver;

static cl_icd_dispatch calls;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void layer_lock(void)
{
    pthread_mutex_lock(&lock);
}

void layer_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static void begin_child(void)
{
    timing_forget();
    queues_forget();
    layer_unlock();
}

/* With no board, as after its capture has ended, it replaces no call. */
static void begin(void)
{
    if (!board_open())
        return;
    pthread_atfork(layer_lock, layer_unlock, begin_child);
    programs_take_calls(&calls);
    objects_take_calls(&calls);
    events_take_calls(&calls);
    kernels_take_calls(&calls);
    queues_take_calls(&calls);
    timing_take_calls(&calls);
}

EXPORT cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                             size_t *param_value_size_ret)
{
    cl_layer_api_version version = CL_LAYER_API_VERSION_100;

    if (param_name != CL_LAYER_API_VERSION || (param_value && param_value_size < sizeof version))
        return CL_INVALID_VALUE;
    if (param_value)
        memcpy(param_value, &version, sizeof version);
    if (param_value_size_ret)
        *param_value_size_ret = sizeof version;
    return CL_SUCCESS;
}

EXPORT cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                          cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    driver = target_dispatch;
    pthread_once(&once, begin);
    *layer_dispatch_ret = &calls;
    *num_entries_ret = MIN(num_entries, sizeof calls / sizeof(void *));
    return CL_SUCCESS;
}

/* Newer loaders drop a layer that lacks these two, which older headers do not declare. */
EXPORT cl_int start_with_properties(cl_uint count, const cl_icd_dispatch *target,
                                    cl_uint *own_count, const cl_icd_dispatch **own,
                                    const void *properties) __asm__("clInitLayerWithProperties");
EXPORT cl_int end_layer(void) __asm__("clDeinitLayer");

cl_int start_with_properties(cl_uint count, const cl_icd_dispatch *target, cl_uint *own_count,
                             const cl_icd_dispatch **own, const void *properties)
{
    return clInitLayer(count, target, own_count, own);
}

cl_int end_layer(void)
{
    return CL_SUCCESS;
}
