/* The OpenCL platforms of this process, and contexts on their devices. */
#pragma once

#include <agoge/resident.h>

#include "device/command.h"

typedef struct AgogeDriver AgogeDriver;
typedef struct AgogeContext AgogeContext;

/* True for CL_SUCCESS. Otherwise fails with "cannot <action>: the cause in words (CL_NAME)". */
bool agoge_cl_check(int status, const char *action, GError **error);

/* With no platform, a driver with no devices. */
AgogeDriver *agoge_driver_new(void);
void agoge_driver_free(AgogeDriver *driver);

/* AGOGE_DEVICES_VARIANT, floating. */
GVariant *agoge_driver_describe(AgogeDriver *driver);

/* How a worker reaches the library's memory. Without one, commands' addresses are used. */
typedef struct {
    void *(*map)(const AgogeCreateCommand *command, GError **error);
    void (*unmap)(uint64_t handle);
} AgogeMapper;

AgogeContext *agoge_context_new(AgogeDriver *driver, unsigned platform, unsigned index,
                                const AgogeMapper *mapper, AgogeFaultNotes *notes, GError **error);
void agoge_context_free(AgogeContext *context);

/* From AGOGE_BUILD_REQUEST_VARIANT to AGOGE_BUILD_REPLY_VARIANT, floating. */
GVariant *agoge_context_build(AgogeContext *context, GVariant *request);

/* Bytes, floating. */
GVariant *agoge_context_get_binary(AgogeContext *context, uint64_t handle, GError **error);

/* Starts a batch and returns, with its launches perhaps still running. After a failure, which the
 * next agoge_context_execute() reports, all commands but releases are left out. */
void agoge_context_start(AgogeContext *context, const void *batch, size_t size);

/* Runs a batch, and those that were started before it, to the end. `times` gets doubles, in ms: one
 * for all transfers, then one for each timed launch. An overrun is not a failure here but a note,
 * since the library knows the names to report it with. */
bool agoge_context_execute(AgogeContext *context, const void *batch, size_t size, GArray *times,
                           GError **error);

/* From now on, each batch first waits for what others have enqueued. */
void agoge_context_lend(AgogeContext *context, AgogeOpenCL *opencl);
struct _cl_mem *agoge_context_lend_memory(AgogeContext *context, uint64_t handle, GError **error);
