/* What `agoge debug` adds to a result. */
#pragma once

#include "tools/debug/trace.h"

void agoge_report_writers(AgogeResult *result, const AgogeSought *sought, size_t index,
                          const AgogeWriters *writers);

/* The steps of `window`, or if that is not set, both ends of the trace up to the step `last`. */
bool agoge_report_trace(AgogeResult *result, AgogeTrace *trace, const AgogeStepRange *window,
                        uint64_t last, GError **error);
