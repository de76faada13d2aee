#pragma once

#include <agoge/base.h>

/* The files that a pattern matches, or those in a folder that have a readable extension, in natural
 * order: 2.tif comes before 10.tif. Fails if there are none. */
GPtrArray *agoge_list_files(const char *pattern, GError **error);
