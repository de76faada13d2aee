/* Parsing a source, and what clang has to say about it. */
#pragma once

#include "analyzer/clang.h"
#include "protocol/analysis.h"

/* These move the process to the input's directory. A source with errors still gives a unit, and
 * macros are always recorded. `flags` are further CXTranslationUnit_Flags. */
AgogeUnit *agoge_unit_parse(const AgogeAnalysisInput *input, unsigned flags, GError **error);

/* Declares every built-in of the input's device. `standard` is a -cl-std option, or empty. */
AgogeUnit *agoge_unit_parse_built_ins(const AgogeAnalysisInput *like, const char *standard);

/* NULL if libclang fails. */
CXCodeCompleteResults *agoge_unit_complete(AgogeUnit *unit, const AgogeAnalysisInput *input,
                                           unsigned line, unsigned column);

CXFile agoge_unit_get_file(AgogeUnit *unit, const char *path);

/* diagnostics.c: adds a diagnostic with the source line of its place. */
void agoge_report(AgogeUnit *unit, AgogeDiagnostics *list, AgogeSeverity severity,
                  CXSourceLocation location, const char *message);

typedef struct {
    CXDiagnostic original; /* the unit owns it */
    AgogeSeverity severity;
    char *message;
    bool marks_inclusion; /* it is the note at an #include that leads to a diagnostic in a header */
} AgogeClangDiagnostic;

/* An array of those that a user should see, each followed by its notes. */
GArray *agoge_unit_list_diagnostics(AgogeUnit *unit);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeUnit, clang_disposeTranslationUnit)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CXCodeCompleteResults, clang_disposeCodeCompleteResults)
