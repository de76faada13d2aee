/* One kernel of a program with its arguments, to be run any number of times.
 *
 * Only planning, running and queueing report errors: a failed build, an unknown name or a
 * wrong value waits for them. Arguments stay set between runs. What is left out is inferred, as by
 * `agoge run`, but no input is made up. A run reuses the last one's plan and device memory for as
 * long as they fit.
 *
 * A call holds a reference to its program, and belongs to the session's thread. */
#pragma once

#include <agoge/program.h>
#include <agoge/resident.h>

G_BEGIN_DECLS

typedef struct AgogeCall AgogeCall;

/* Builds the program if need be. `kernel` may be NULL if there is only one. Never NULL. */
AGOGE_API AgogeCall *agoge_call_new(AgogeProgram *program, const char *kernel);
AGOGE_API void agoge_call_free(AgogeCall *call);

/* The name of the parameter at a position, from 0, to bind it by. Past the last it is "", and
 * the next run fails. */
AGOGE_API const char *agoge_call_at(AgogeCall *call, size_t position);

/* The caller's memory, which each plan and run uses until the argument is set again or reset.
 * `count` is in numbers of the given type, which must be the declared one: 8 floats are also two
 * float4. An input is never changed; if the kernel writes to it, the result has the changed copy.
 * An output is changed in place, and keeps what it held unless the kernel marks it `out`. */
AGOGE_API void agoge_call_set_input(AgogeCall *call, const char *name, AgogeScalar type,
                                    const void *data, size_t count);
AGOGE_API void agoge_call_set_output(AgogeCall *call, const char *name, AgogeScalar type,
                                     void *data, size_t count);

/* The same for `count` structs of `size` bytes, which must be the declared type's size. */
AGOGE_API void agoge_call_set_struct_input(AgogeCall *call, const char *name, const void *data,
                                           size_t size, size_t count);
AGOGE_API void agoge_call_set_struct_output(AgogeCall *call, const char *name, void *data,
                                            size_t size, size_t count);

/* The same with any type, and a shape: that of an image, or one to infer sizes and a grid from. */
AGOGE_API void agoge_call_set_shaped_input(AgogeCall *call, const char *name, const AgogeType *type,
                                           const void *data, const AgogeShape *shape);
AGOGE_API void agoge_call_set_shaped_output(AgogeCall *call, const char *name,
                                            const AgogeType *type, void *data,
                                            const AgogeShape *shape);

/* Both take a reference, and are changed in place. An array from agoge_array_new() reaches a worker
 * with no copy. A resident array is never cleared, not even for an `out` parameter. */
AGOGE_API void agoge_call_set_array(AgogeCall *call, const char *name, AgogeArray *array);
AGOGE_API void agoge_call_set_resident(AgogeCall *call, const char *name, AgogeResident *resident);

/* A null pointer, for a buffer that the kernel can do without. */
AGOGE_API void agoge_call_set_null(AgogeCall *call, const char *name);

/* A scalar, converted to the declared type: floats round, and an integer must fit. For a `local`
 * pointer, its length in elements. */
AGOGE_API void agoge_call_set_number(AgogeCall *call, const char *name, double number);
AGOGE_API void agoge_call_set_integer(AgogeCall *call, const char *name, int64_t integer);

/* Anything passed by value, such as a vector or a struct. `size` must be the declared type's. */
AGOGE_API void agoge_call_set_bytes(AgogeCall *call, const char *name, const void *value,
                                    size_t size);

/* Any value as the command line spells it: "zeros:640x480", "normalized,linear". NULL unsets. */
AGOGE_API void agoge_call_set_value(AgogeCall *call, const char *name, const char *text);

/* How a buffer or an image is held, as with --memory. 0 leaves it to the library. */
AGOGE_API void agoge_call_set_flags(AgogeCall *call, const char *name, AgogeMemoryFlags flags);

/* `rank` sizes, x first. Rank 0 leaves them to the program's formula, or else the library. */
AGOGE_API void agoge_call_set_global(AgogeCall *call, unsigned rank, const size_t *sizes);
AGOGE_API void agoge_call_set_local(AgogeCall *call, unsigned rank, const size_t *sizes);
AGOGE_API void agoge_call_set_offset(AgogeCall *call, unsigned rank, const size_t *sizes);

/* How often a run launches the kernel, with the values left on the device in between. */
AGOGE_API void agoge_call_set_iterations(AgogeCall *call, uint64_t count);

/* 0 is no limit. An in-process session cannot stop a kernel, so it refuses any other. */
AGOGE_API void agoge_call_set_timeout(AgogeCall *call, double seconds);

/* Forgets all that the functions above have set, but not the plan or the device memory. */
AGOGE_API void agoge_call_reset(AgogeCall *call);

/* Checks the arguments and decides the rest. Launches nothing. The plan is lent, until the next
 * plan or run. */
AGOGE_API AgogePlan *agoge_call_plan(AgogeCall *call, GError **error);

/* The next run alone puts a changed value here. Unlike an output, this has no say in the plan, from
 * which the caller takes `size`, in bytes. */
AGOGE_API void agoge_call_set_target(AgogeCall *call, const char *name, void *data, size_t size);

/* Returns when the kernel has run and the outputs are in place. After a failure, they may be partly
 * written. Both the call and its session work again after any error. */
AGOGE_API bool agoge_call_run(AgogeCall *call, GError **error);

/* Starts a run with the arguments as they are now, and does not wait for it. Each buffer must be a
 * resident array or null. The call and the arrays may be changed or freed at once.
 *
 * A device runs its queued calls in order, and whatever else uses it waits for them first. This
 * reports only a mistake in the arguments, or a cancellation. A failure on the device is reported
 * once, by agoge_session_wait() or the next run, read or write on that device. It loses all arrays
 * that the calls since the last wait were to write. A timeout counts from the kernel's start. */
AGOGE_API bool agoge_call_queue(AgogeCall *call, GError **error);

/* Returns when all queued calls have run. `printed` (may be NULL) gets what they have printed in a
 * worker since the last wait, also after a failure: NULL for nothing, or else a string to free. */
AGOGE_API bool agoge_session_wait(AgogeSession *session, char **printed, GError **error);

/* The last run's plan, notes, times and printf output, and the changed values that the library
 * allocated. Never NULL, and always the same object. The next run overwrites it, the contents of
 * its arrays too; agoge_result_snapshot() keeps them. */
AGOGE_API AgogeResult *agoge_call_get_result(const AgogeCall *call);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeCall, agoge_call_free)

G_END_DECLS
