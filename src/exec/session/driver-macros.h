/* What drivers have answered about their macros, kept in a session and in the cache on disk. */
#pragma once

#include "exec/runner/runner.h"
#include "source/source.h"

typedef struct AgogeDriverMacros AgogeDriverMacros;

AgogeDriverMacros *agoge_driver_macros_new(void);
void agoge_driver_macros_free(AgogeDriverMacros *macros);

/* Merely reading a stranger's project must not give its options to a driver, so a probe gets only
 * the standard ones until this says that a driver has had them all for a build. */
void agoge_driver_macros_trust_options(AgogeDriverMacros *macros, const AgogeSource *source);

/* The answers for the conditions of `source`, as source/conditions.h spells them. The driver is
 * asked only what it has not been asked before. There are none if it refuses the options. */
char **agoge_driver_macros_get(AgogeDriverMacros *macros, AgogeRunner *runner,
                               const AgogeSource *source, const AgogeWait *wait, GError **error);
