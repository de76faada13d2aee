/* Clang's diagnostics, in Agoge's terms. */
#pragma once

#include "analyzer/unit.h"

/* Adds a diagnostic with the source line of its place. */
void agoge_report(AgogeUnit *unit, AgogeDiagnostics *list, AgogeSeverity severity,
                  CXSourceLocation location, const char *message);

/* Adds those of the unit, each followed by its notes. */
void agoge_report_unit(AgogeUnit *unit, AgogeDiagnostics *list);

/* Whether it is the note at an #include that leads to a diagnostic in a header. */
bool agoge_clang_marks_inclusion(CXDiagnostic diagnostic);

typedef void (*AgogeDiagnosticFunc)(CXDiagnostic diagnostic, AgogeSeverity severity,
                                    const char *message, void *user_data);

/* Those that agoge_report_unit() adds. */
void agoge_visit_diagnostics(AgogeUnit *unit, AgogeDiagnosticFunc visit, void *user_data);
