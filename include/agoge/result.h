/* All that is known about a job so far, after a failure too. Parts that were not reached are NULL.
 * A job's own result changes as the job goes on, and belongs to the job's thread. A snapshot never
 * changes, and any thread may read it. */
#pragma once

#include <agoge/plan.h>

G_BEGIN_DECLS

/* A record. Kernel times come from the device's own clock. */
typedef struct {
    uint64_t iterations;
    double kernel_ms; /* the mean of one iteration */
    double last_kernel_ms;
    double build_ms;
    double transfer_ms;
} AgogeTimes;

typedef struct AgogeResult AgogeResult;

/* With copies of the arrays that a kernel may still change. */
AGOGE_API AgogeResult *agoge_result_snapshot(const AgogeResult *result, GError **error);
AGOGE_API AgogeResult *agoge_result_ref(AgogeResult *result);
AGOGE_API void agoge_result_unref(AgogeResult *result);

AGOGE_API AgogeSignature *agoge_result_get_signature(const AgogeResult *result);
AGOGE_API AgogePlan *agoge_result_get_plan(const AgogeResult *result);
AGOGE_API const char *agoge_result_get_device_name(const AgogeResult *result);
AGOGE_API const AgogeTimes *agoge_result_get_times(const AgogeResult *result);
AGOGE_API const AgogeDiagnostics *agoge_result_get_diagnostics(const AgogeResult *result);
AGOGE_API const char *agoge_result_get_build_log(const AgogeResult *result);
AGOGE_API const char *agoge_result_get_printf(const AgogeResult *result);

/* The plans of a project's steps, in the order of the run; NULL past the last. A project with steps
 * has no single plan. */
AGOGE_API AgogePlan *agoge_result_get_step(const AgogeResult *result, size_t index,
                                           const char **name);

/* Whether --each got as far as its items. The reports then tell of each, even if some failed. Their
 * arrays are not kept. */
AGOGE_API bool agoge_result_has_items(const AgogeResult *result);

/* The files that the job read: the source, its headers and the inputs. Ends with NULL. */
AGOGE_API const char *const *agoge_result_get_files(const AgogeResult *result);

/* The names of the values that the kernels may have changed. Never NULL; ends with NULL. */
AGOGE_API const char *const *agoge_result_get_names(const AgogeResult *result);

/* A buffer or an image by name, an input too, or NULL. */
AGOGE_API AgogeArray *agoge_result_get_array(const AgogeResult *result, const char *name);

/* What `agoge args` prints: the plan with its reasons, or else the kernels to choose from. */
AGOGE_API char *agoge_result_describe_plan(const AgogeResult *result);

/* What `agoge run` prints: the changed values, then the grid, the device and the times. */
AGOGE_API char *agoge_result_to_text(const AgogeResult *result);

/* What `agoge check` prints: the checks that passed, failed or were skipped. Empty if none ran. */
AGOGE_API char *agoge_result_describe_checks(const AgogeResult *result);

/* What `agoge debug` prints: the changed values and the probes, the writers, and the trace. */
AGOGE_API char *agoge_result_describe_trace(const AgogeResult *result);

/* What `agoge profile` prints: each kernel's limit and lines, and the advice. */
AGOGE_API char *agoge_result_describe_profile(const AgogeResult *result);

/* The object that --json prints. Either argument may be NULL. */
AGOGE_API char *agoge_result_to_json(const AgogeResult *result, const GError *error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeResult, agoge_result_unref)

G_END_DECLS
