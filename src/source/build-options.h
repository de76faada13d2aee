#pragma once

#include <agoge/settings.h>

/* The settings' -D, -I and --options, one word each with its value joined. */
char **agoge_build_options_collect(const AgogeSettings *settings, GError **error);

/* The words that flattening has not used up, as clBuildProgram takes them. */
char *agoge_build_options_for_driver(const char *const *options);

/* The #define and #undef lines that mean the same as the -D and -U options. */
char *agoge_build_options_to_directives(const char *const *options);

/* Whether, on a device that has such groups, a local size need not divide the grid. */
bool agoge_driver_options_allow_non_uniform_groups(const char *options);
