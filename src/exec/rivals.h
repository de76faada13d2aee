/* Where several launches fit the data, such as two local sizes, analysis cannot tell whether the
 * choice matters. Running them can. */
#pragma once

#include "exec/runner/build.h"

/* Runs the plan and its rivals on copies of the data, the first time that it is asked. If their
 * results differ, that is an error for a plan whose results are kept, and else a warning. */
bool agoge_settle_rivals(AgogeBuild *build, AgogePlan *plan, const AgogeWait *wait,
                         AgogeDiagnostics *notes, GError **error);
