/* An analyzer process, for signatures or for language services. */
#pragma once

#include "protocol/analysis.h"
#include "protocol/helper.h"
#include "source/source.h"

#define AGOGE_ANALYZER_PROGRAM "agoge-analyzer"

/* Floating. With the texts that the source holds, so that the analyzer sees what the driver does.
 */
GVariant *agoge_source_to_input(const AgogeSource *source, GVariant *dialect);

/* Starts `*helper` if it is not running, and asks it. Sinks `request`. */
GVariant *agoge_analyzer_call(AgogeHelper **helper, uint32_t kind, GVariant *request,
                              const char *reply_type, const AgogeWait *wait, GError **error);
