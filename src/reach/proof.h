/* Which accesses of a launch need no check in the kernel. */
#pragma once

#include <agoge/plan.h>

#include "model/rewrite.h"

/* For each memory of the kernel's body, whether every access to it stays inside, whatever the
 * buffers hold, in any of so many iterations. The parameters come first. Free it with g_free(). */
bool *agoge_plan_prove(const AgogePlan *plan, uint64_t iterations);
size_t agoge_kernel_count_memories(const AgogeKernel *kernel);

/* Whether a site is safe by such a proof, or by the rewriter's own knowledge. */
bool agoge_site_is_proven(const AgogeRewrite *rewrite, const AgogeSite *site, const AgogePlan *plan,
                          const bool *proof);

/* Whether groups of this size would certainly go past the end of a local array in the source. */
bool agoge_plan_overruns_with_local(const AgogePlan *plan, const AgogeShape *local);
