/* Options in parsed form. They were checked when they were set, so these cannot fail. */
#pragma once

#include "model/options.h"

/* Both point into the settings, and are never NULL. */
const AgogeOptions *agoge_settings_get_options(const AgogeSettings *settings);
const AgogeNamedOptions *agoge_settings_get_options_of(const AgogeSettings *settings,
                                                       const char *name);

/* These set options from their typed form, which must be valid. */

/* "global", "local" or "offset". Sizes that are not set clear the option. */
void agoge_settings_set_sizes(AgogeSettings *settings, const char *option,
                              const AgogeSizesOption *sizes);

/* Gives `to` the value of `from` in `given`, and the options that say how to read and hold it. */
void agoge_settings_take_value(AgogeSettings *settings, const char *to, const AgogeSettings *given,
                               const char *from);

/* False too when a result is saved or expected. */
bool agoge_settings_may_make_up_values(const AgogeSettings *settings);
bool agoge_settings_get_make_up_values(const AgogeSettings *settings);

/* The project file that the settings were read from, which has their steps; NULL for none. */
void agoge_settings_set_project(AgogeSettings *settings, const char *path, const char *text);
const char *agoge_settings_get_project_path(const AgogeSettings *settings);
const char *agoge_settings_get_project_text(const AgogeSettings *settings);

/* Takes over the values and options of `overrides`, except those that are the same in `unchanged`
 * (may be NULL). Lists add up. */
void agoge_settings_override(AgogeSettings *settings, const AgogeSettings *overrides,
                             const AgogeSettings *unchanged);

/* Adds "NAME=V" constants, each in place of an earlier one of its name. Ends with NULL. */
void agoge_settings_redefine(AgogeSettings *settings, const char *const *defines);

/* A command line with `path` (may be NULL) as its FILE. */
char *agoge_settings_spell(const AgogeSettings *settings, const char *command, const char *path);
