/* What the user is told when the data do not settle the launch. */
#pragma once

#include "infer/reading.h"

/* Why none of these readings fits, with the words that run each anyway. */
char *agoge_describe_misfits(const GPtrArray *readings);

/* For readings that all fit, in case they turn out to give different results. */
char *agoge_describe_rivals(const GPtrArray *readings);
