#pragma once

#include "analyzer/unit.h"

/* Adds an error for each extern variable that a kernel uses and nothing defines. PoCL 3.1 would
 * build such a source, and read the variable from the start of its own machine code. */
void agoge_report_undefined_externs(AgogeUnit *unit, AgogeDiagnostics *list);
