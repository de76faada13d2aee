#pragma once

#include "source/source.h"

/* Adds the errors, warnings and notes in a driver's log for the flat text of `source`, with places
 * in the user's files. A log in an unknown format adds nothing, so judge a build by its status. */
void agoge_build_log_parse(const char *log, const AgogeSource *source, AgogeDiagnostics *list);
