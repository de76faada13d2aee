/* Builds programs beside the running launches: in a worker of its own, so that a compiler which
 * hangs or crashes harms no run. The binaries go into the cache, where agoge_build_start() finds
 * them. */
#pragma once

#include "exec/runner/build.h"

typedef struct AgogeBuilder AgogeBuilder;

/* For the device of `runner`, which it must not outlive. */
AgogeBuilder *agoge_builder_new(const AgogeRunner *runner);

/* Takes both. `environment` has further "NAME=VALUE" entries for the driver. */
void agoge_builder_add(AgogeBuilder *builder, AgogeSource *source, char **environment);
void agoge_builder_start(AgogeBuilder *builder);

/* In a forked child, where it will never be done. */
bool agoge_builder_is_inherited(const AgogeBuilder *builder);

/* Waits if `wait` is not NULL, until that is stopped. */
bool agoge_builder_is_done(AgogeBuilder *builder, const AgogeWait *wait);

/* Once it is done: whether the source that was added in this position has compiled. */
bool agoge_builder_has_built(const AgogeBuilder *builder, size_t index);

/* Stops it. */
void agoge_builder_free(AgogeBuilder *builder);
