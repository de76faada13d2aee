/* One launch of one kernel, from what is given to all that is needed. */
#pragma once

#include "draft/plan.h"

/* Reads the given values, decides the rest, and checks the whole against the device. */
AgogePlan *agoge_plan_new(const AgogePlanRequest *request, AgogeDiagnostics *notes, GError **error);
