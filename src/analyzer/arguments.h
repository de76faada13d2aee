#pragma once

#include "protocol/analysis.h"

/* The words that make libclang read a source as its device would. */
GPtrArray *agoge_make_clang_arguments(const AgogeAnalysisInput *input, GError **error);
