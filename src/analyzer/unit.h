/* Parsing a source. */
#pragma once

#include "analyzer/clang.h"
#include "protocol/analysis.h"

typedef struct CXTranslationUnitImpl AgogeUnit;

/* These move the process to the input's directory. A source with errors still gives a unit. */
AgogeUnit *agoge_unit_parse(const AgogeAnalysisInput *input, GError **error);

/* With macros and comments too, for an editor. */
AgogeUnit *agoge_unit_parse_in_full(const AgogeAnalysisInput *input, GError **error);

/* Declares every built-in of the input's device. `standard` is a -cl-std option, or empty. */
AgogeUnit *agoge_unit_parse_built_ins(const AgogeAnalysisInput *like, const char *standard);

/* NULL if libclang fails. */
CXCodeCompleteResults *agoge_unit_complete(AgogeUnit *unit, const AgogeAnalysisInput *input,
                                           unsigned line, unsigned column);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeUnit, clang_disposeTranslationUnit)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CXCodeCompleteResults, clang_disposeCodeCompleteResults)
