/* A program on a runner's device. The runner keeps recent ones, so an unchanged source is built
 * once. Builds are reference-counted, and must not outlive their runner. */
#pragma once

#include "exec/runner/runner.h"
#include "source/source.h"

typedef struct {
    AgogeRunner *runner;
    uint64_t handle;
    char *key;
    char *text; /* NULL for a saved binary */
    char *options;
    bool is_from_cache;
    bool is_worth_saving;

    GVariant *kernels; /* NULL until the driver has answered */
    GHashTable *used;  /* the numbers of those that have had a launch */
    int status;
    char *log; /* never NULL */
    double ms; /* the driver's time; 0 if the runner already had the program */
} AgogeBuild;

/* A worker builds while the caller goes on. */
AgogeBuild *agoge_build_start(AgogeRunner *runner, const AgogeSource *source, const AgogeWait *wait,
                              GError **error);

/* The same from what agoge_build_get_binary() gave on such a device. */
AgogeBuild *agoge_build_start_from_binary(AgogeRunner *runner, GBytes *binary, const char *options,
                                          const AgogeWait *wait, GError **error);

/* On a runner that is connected: builds only for what the compiler says, whether that succeeds or
 * not. */
char *agoge_build_for_log(AgogeRunner *runner, GBytes *binary, const char *options,
                          const AgogeWait *wait, GError **error);

/* A source that does not compile is AGOGE_ERROR_BUILD, and the log says why. */
bool agoge_build_finish(AgogeBuild *build, const AgogeWait *wait, GError **error);

AgogeBuild *agoge_build_ref(AgogeBuild *build);
void agoge_build_unref(AgogeBuild *build);

/* The rest is for finished builds. */

/* False once the worker that held it has ended. */
bool agoge_build_is_live(const AgogeBuild *build);

typedef struct {
    uint64_t max_group_size;
    uint64_t local_memory;                  /* of its own local variables */
    int64_t private_memory, spilled_memory; /* -1 if the driver does not tell */
} AgogeKernelLimits;

bool agoge_build_get_limits(const AgogeBuild *build, const char *kernel, AgogeKernelLimits *limits,
                            GError **error);

/* The binary of a program is kept for later runs only if they are likely to use all of it. */
void agoge_build_note_use(AgogeBuild *build, const char *kernel);

GBytes *agoge_build_get_binary(AgogeBuild *build, const AgogeWait *wait, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeBuild, agoge_build_unref)
