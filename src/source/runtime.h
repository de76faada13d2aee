/* A rewritten kernel as a driver gets it: with the macros of runtime/ before it, set up for one
 * kind of launch. */
#pragma once

#include <agoge/plan.h>

#include "model/rewrite.h"
#include "source/source.h"

typedef struct {
    const bool *is_checked; /* by site; NULL for all */
    bool has_local_spare;   /* there is room in local memory for accesses that go astray */
    bool is_shadow_local;   /* for an inspection: so is there for the shadow of that memory */
    const char *defines;    /* those that the other passes need, or NULL */
    const AgogeGrid *grid;  /* for an inspection or a trace */
    bool profiles;          /* with the pass for traces */
} AgogeRuntimeSetup;

AgogeSource *agoge_source_with_rewrite(const AgogeSource *source, const AgogeRewrite *rewrite,
                                       const AgogeRuntimeSetup *setup, const AgogeDevice *device);

/* Those for any band of a whole grid that is cut along `axis`. */
char *agoge_runtime_define_band(const AgogeGrid *grid, unsigned axis);
