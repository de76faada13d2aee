/* The executor carries out a schedule: it puts the variables on the devices, binds and launches the
 * tasks, and fetches the results. Every kernel that Agoge runs goes through here. */
#pragma once

#include "exec/binary/binary.h"
#include "exec/context.h"
#include "exec/runner/build.h"

/* One of a pipeline's source files, on its way to the first device. Each member is NULL until its
 * stage has run. */
typedef struct {
    AgogeSource *source;
    AgogeBinary *binary; /* in place of the source, for a .clbin */
    AgogeSignature *signature;
    AgogeBuild *build;
    bool is_built;
    bool has_variant_build; /* the text as written was not needed, and `build` is of a variant */

    AgogeAnalyzer *analyzer; /* these are for variant.h */
    bool is_unchecked, is_as_written;
    GHashTable *rewrites, *variants;
} AgogeModule;

/* What the driver is given beside the text. */
const char *agoge_module_get_driver_options(const AgogeModule *module);

/* The -D constants, which a binary brings along. Ends with NULL. */
const char *const *agoge_module_get_defines(const AgogeModule *module,
                                            const AgogeSettings *settings);

/* Adds what the module means for a launch of the request's kernel: its options, and once it is
 * built, the kernel's limits. */
bool agoge_module_add_limits(const AgogeModule *module, AgogePlanRequest *request, GError **error);

/* How fast a device is, in no unit. */
typedef bool (*AgogeSpeedFunc)(AgogeSession *session, const AgogeDevice *device, double *speed,
                               GError **error);

/* All of it is borrowed for as long as the executor lives. */
typedef struct {
    AgogeRunContext *context;
    const AgogeSettings *settings;
    const AgogeSettings *untuned; /* those before a saved winner was applied, or NULL */
    const AgogeModule *modules;   /* as the pipeline's sources, each with its signature */
    const GPtrArray *devices;     /* NULL if there are none, and so no launch */
    AgogeSpeedFunc measure_speed; /* for unlike devices */
    bool will_launch;
} AgogeExecutorRequest;

/* With a schedule that is bound, but not planned. To launch on several devices, the modules have to
 * be built by now. */
AgogeExecutor *agoge_executor_new(const AgogeExecutorRequest *request, GError **error);

/* For agoge_schedule_new_for_plan(), which it takes, on the device of a module that is built. It
 * holds on to that build, and borrows the rest. */
AgogeExecutor *agoge_executor_new_for_module(AgogeRunContext *context, AgogeSchedule *schedule,
                                             const AgogeModule *module);
void agoge_executor_free(AgogeExecutor *executor);

/* False once the worker that held such a build has ended. */
bool agoge_executor_is_live(const AgogeExecutor *executor);

const AgogeModule *agoge_executor_get_module(const AgogeExecutor *executor, const AgogeTask *task);
AgogeSchedule *agoge_executor_get_schedule(const AgogeExecutor *executor);

/* The stages, each of which needs those before it. */

/* Puts the plans into the result. */
bool agoge_executor_plan(AgogeExecutor *executor, GError **error);

/* Fails if the data are streamed, for those who look at a launch as a whole. */
bool agoge_executor_check_holds_all(const AgogeExecutor *executor, GError **error);

/* For one kernel: whether a plan that was made during the build suits what came of it. */
bool agoge_executor_fits_build(const AgogeExecutor *executor);

/* Two short cuts for one kernel on one device. A kernel that cannot be rewritten or built is no
 * error in them, but in the start. */

/* Has it rewritten, while the driver is busy with the text as written. */
bool agoge_executor_read_ahead(AgogeExecutor *executor, GError **error);

/* Gives a new reference to the finished build of its variant, or else NULL. */
bool agoge_executor_build_ahead(AgogeExecutor *executor, AgogeBuild **build, GError **error);

/* Puts into the result what a launch would do for speed, and perhaps the text that it would build.
 */
bool agoge_executor_explain_speed(AgogeExecutor *executor, bool with_text, GError **error);

/* agoge_compare_rivals() for every step of its schedule, or of one that is to replace that. */
bool agoge_executor_compare_rivals(AgogeExecutor *executor, const AgogeSchedule *schedule,
                                   GError **error);

/* Does nothing the second time. */
bool agoge_executor_start(AgogeExecutor *executor, GError **error);
bool agoge_executor_advance(AgogeExecutor *executor, uint64_t count, GError **error);

/* For one that has started: the first iteration gets this number, in place of 0. */
void agoge_executor_skip_iterations(AgogeExecutor *executor, uint64_t count);

/* Brings the results into the context's. */
bool agoge_executor_fetch(AgogeExecutor *executor, GError **error);

/* The rest is for one that has started. */

/* Whether a kernel would get a trial of its forms at its next launch. */
bool agoge_executor_has_trial_due(const AgogeExecutor *executor);

/* Of a task, or with NULL of all; with the one that observers are being told of. */
uint64_t agoge_executor_count_launches(const AgogeExecutor *executor, const AgogeTask *task);

/* Zeros for a variable that the run has not got to. */
AgogeHistory agoge_executor_get_history(const AgogeExecutor *executor,
                                        const AgogeVariable *variable);

/* Waits for all that is queued. */
bool agoge_executor_sync(AgogeExecutor *executor, GError **error);

/* A variable's present value, as the user sees it. It may share the memory that kernels work on. */
AgogeArray *agoge_executor_read(AgogeExecutor *executor, AgogeVariable *variable, GError **error);

/* The same in the device's layout, as of the last fetch or read; or NULL. */
AgogeArray *agoge_executor_get_fetched(const AgogeExecutor *executor,
                                       const AgogeVariable *variable);

/* Fails if a worker has ended since, and the values with it. */
bool agoge_executor_check_alive(const AgogeExecutor *executor, GError **error);

/* `array` in the device's layout, if it has the variable's present size. It is a copy, unless that
 * is needless and the caller `gives` the array away. */
AgogeArray *agoge_executor_fit(AgogeExecutor *executor, AgogeVariable *variable, AgogeArray *array,
                               bool gives, GError **error);

/* Gives a variable such new contents, which are used in place. */
bool agoge_executor_write(AgogeExecutor *executor, AgogeVariable *variable, AgogeArray *value,
                          GError **error);

/* Goes back to before the first iteration. `values` has, by variable, such contents or NULL for the
 * first value, which kernels must not have changed in place. Results that were fetched stay intact.
 */
bool agoge_executor_restart(AgogeExecutor *executor, AgogeArray *const *values, GError **error);

/* Goes on with a schedule from agoge_schedule_replan(), which it takes. */
bool agoge_executor_switch(AgogeExecutor *executor, AgogeSchedule *schedule, GError **error);

/* On one device: remembers the state before the first iteration, and goes back to it. Unless
 * `is_exact`, that leaves out what cannot change the next run. */
bool agoge_executor_mark_start(AgogeExecutor *executor, bool is_exact, GError **error);
void agoge_executor_rewind(AgogeExecutor *executor);

/* On a cluster, or with streamed data. */

/* Whether this output goes to its file in pieces, so that nobody holds it whole. */
bool agoge_executor_saves_in_bands(const AgogeExecutor *executor, const char *name);

/* Writes such an output. Every rank calls it. The leading one gets an AgogeOutput in `staged`, to
 * commit if this succeeds. */
bool agoge_executor_stage_bands(AgogeExecutor *executor, const char *name, GPtrArray *staged,
                                GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeExecutor, agoge_executor_free)
