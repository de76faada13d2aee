/* Arrays that stay on a device across calls, kernels and programs, and the OpenCL objects that an
 * in-process session lends to other libraries.
 * A resident array holds a reference to its session, and belongs to the session's thread. */
#pragma once

#include <agoge/array.h>
#include <agoge/session.h>

G_BEGIN_DECLS

typedef struct AgogeResident AgogeResident;

/* A copy of `data`, or zeros if that is NULL. A NULL device is the one that programs default to. */
AGOGE_API AgogeResident *agoge_resident_new(AgogeSession *session, const AgogeDevice *device,
                                            const AgogeType *type, const AgogeShape *shape,
                                            const void *data, GError **error);
AGOGE_API AgogeResident *agoge_resident_ref(AgogeResident *resident);
AGOGE_API void agoge_resident_unref(AgogeResident *resident);

AGOGE_API const AgogeType *agoge_resident_get_type(const AgogeResident *resident);
AGOGE_API const AgogeShape *agoge_resident_get_shape(const AgogeResident *resident);

/* Both move the whole array, and `size` must be its size in bytes. NULL writes zeros. */
AGOGE_API bool agoge_resident_write(AgogeResident *resident, const void *data, size_t size,
                                    GError **error);
AGOGE_API bool agoge_resident_read(AgogeResident *resident, void *data, size_t size,
                                   GError **error);

/* A crash, a timeout or a cancellation ends the worker, and every array on that device is lost.
 * So is one that a queued call was to write, if any queued call failed; this waits for those.
 * Reading or passing a lost array is AGOGE_ERROR_CRASHED, until it is written again. */
AGOGE_API bool agoge_resident_is_lost(AgogeResident *resident);

/* These are cl_mem, cl_command_queue, cl_context and cl_device_id, with no need for their header.
 * Only an in-process session has them. They are lent: do not release them. Agoge waits for whatever
 * is enqueued on the lent queue before it touches an array. */
AGOGE_API struct _cl_mem *agoge_resident_get_cl_mem(AgogeResident *resident, GError **error);

typedef struct {
    struct _cl_device_id *device;
    struct _cl_context *context;
    struct _cl_command_queue *queue; /* in order */
} AgogeOpenCL;

AGOGE_API bool agoge_session_get_opencl(AgogeSession *session, const AgogeDevice *device,
                                        AgogeOpenCL *opencl, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeResident, agoge_resident_unref)

G_END_DECLS
