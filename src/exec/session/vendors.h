#pragma once

#include <agoge/base.h>

/* For each installed driver, the environment (a GStrv) in which a worker loads that one alone.
 * Drivers bring their own compilers and C++ runtimes, which clash in one process. Never empty: with
 * at most one driver, the one environment has no entries. */
GPtrArray *agoge_list_driver_environments(void);
