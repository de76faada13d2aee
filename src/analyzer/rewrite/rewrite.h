#pragma once

#include "analyzer/unit.h"
#include "model/rewrite.h"

/* `input` has one flat text. Returns a floating AGOGE_REWRITE_VARIANT, whose sites have the lines
 * of that text and no file. */
GVariant *agoge_rewrite_kernel(const AgogeAnalysisInput *input, const char *kernel,
                               AgogePasses passes, GError **error);
