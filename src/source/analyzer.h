/* The library's side of the analyzer process. */
#pragma once

#include <agoge/device.h>
#include <agoge/signature.h>
#include <agoge/unstable/language.h>

#include "model/rewrite.h"
#include "protocol/helper.h"
#include "source/source.h"

typedef struct AgogeAnalyzer AgogeAnalyzer;

/* The process starts when the cache first misses, and again after it has died. */
AgogeAnalyzer *agoge_analyzer_new(void);
void agoge_analyzer_free(AgogeAnalyzer *analyzer);

/* Gives the answers of a device's driver for a source's conditions (source/conditions.h). */
typedef char **AgogeAskDriverFunc(void *data, const AgogeSource *source, const AgogeDevice *device,
                                  const AgogeWait *wait, GError **error);

/* From now on it takes the driver's branches. Reading may then build and launch on the device. */
void agoge_analyzer_follow_drivers(AgogeAnalyzer *analyzer, AgogeAskDriverFunc *ask, void *data);

/* Reads the source as `device` would, or as a common OpenCL 1.2 device if that is NULL. A source
 * with errors gives a signature too, whose diagnostics name them. */
AgogeSignature *agoge_analyzer_read(AgogeAnalyzer *analyzer, const AgogeSource *source,
                                    const AgogeDevice *device, const AgogeWait *wait,
                                    GError **error);

/* One kernel of a source that compiles. One that the rewriter cannot take is AGOGE_ERROR_MISSING.
 */
AgogeRewrite *agoge_analyzer_rewrite(AgogeAnalyzer *analyzer, const AgogeSource *source,
                                     const AgogeDevice *device, const char *kernel,
                                     AgogePasses passes, const AgogeWait *wait, GError **error);

/* As agoge_language_ask(), for the device that agoge_dialect_to_variant() has described. */
GPtrArray *agoge_analyzer_ask(AgogeAnalyzer *analyzer, AgogeQuestion question,
                              const AgogeSource *source, GVariant *dialect, unsigned line,
                              unsigned column, const AgogeWait *wait, GError **error);
