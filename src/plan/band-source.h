/* A source changed so that a kernel runs one band of its grid on windows of its buffers, and cannot
 * tell. Lines stay where they are. */
#pragma once

#include <agoge/plan.h>

#include "source/source.h"

/* Whether the parameters of this kernel can be found in the text. Those of one that a macro makes
 * cannot, so its windows have to start at the first element. */
bool agoge_source_can_shift(const AgogeSource *source, const AgogeKernel *kernel);

/* `grid` is the whole one, cut along `axis`, or NULL if it is not cut. `shifts` has, for each
 * parameter, the index of the first element of its window. NULL if no change is needed. */
AgogeSource *agoge_source_for_band(const AgogeSource *source, const AgogeKernel *kernel,
                                   const AgogeGrid *grid, unsigned axis, const size_t *shifts);
