/* Options in parsed form. They were checked when they were set, so these cannot fail. */
#pragma once

#include <agoge/device.h>

#include "model/options.h"
#include "model/pipeline.h"

/* Both point into the settings, and are never NULL. */
const AgogeOptions *agoge_settings_get_options(const AgogeSettings *settings);
const AgogeNamedOptions *agoge_settings_get_options_of(const AgogeSettings *settings,
                                                       const char *name);

/* As agoge_settings_set() and agoge_settings_set_named(), for a count, sizes, memory flags or a
 * format. `name` is NULL unless the option is set for each name, and a NULL value clears it. */
bool agoge_settings_set_typed(AgogeSettings *settings, const char *option, const char *name,
                              const AgogeOptionValue *value, GError **error);

/* The same for "global", "local" or "offset", with sizes that are valid or not set. */
void agoge_settings_set_sizes(AgogeSettings *settings, const char *option,
                              const AgogeSizesOption *sizes);

/* Of one step, or with a NULL `step` the option "local". */
void agoge_settings_set_local(AgogeSettings *settings, const char *step,
                              const AgogeSizesOption *sizes);
const AgogeSizesOption *agoge_settings_get_local(const AgogeSettings *settings, const char *step);

/* Gives `to` the value of `from` in `given`, and the options that say how to read and hold it. */
void agoge_settings_take_value(AgogeSettings *settings, const char *to, const AgogeSettings *given,
                               const char *from);

/* What agoge_settings_set_step_text() has given for this file, or NULL. */
const char *agoge_settings_get_step_text(const AgogeSettings *settings, const char *path);

/* False too when a result is saved or expected. */
bool agoge_settings_may_make_up_values(const AgogeSettings *settings);

/* A plan is then not refused for an overrun that is certain, so that a check can watch it happen.
 */
void agoge_settings_let_overruns_through(AgogeSettings *settings, bool lets);
bool agoge_settings_lets_overruns_through(const AgogeSettings *settings);

/* That of the project that the settings were read from, or else the plain one. */
const AgogePipeline *agoge_settings_get_pipeline(const AgogeSettings *settings);
void agoge_settings_set_pipeline(AgogeSettings *settings, const AgogePipeline *pipeline);

/* Gives an error the project's line for the value `name` (may be NULL), unless the user has
 * overridden that. Returns false. */
bool agoge_settings_blame_value(const AgogeSettings *settings, const char *name, GError **error);

/* Takes over the values and options of `overrides`, except those that are the same in `unchanged`
 * (may be NULL). Lists add up. */
void agoge_settings_override(AgogeSettings *settings, const AgogeSettings *overrides,
                             const AgogeSettings *unchanged);

/* Adds "NAME=V" constants, each in place of an earlier one of its name. Ends with NULL. */
void agoge_settings_redefine(AgogeSettings *settings, const char *const *defines);

/* A command line with `path` (may be NULL) as its FILE. */
char *agoge_settings_spell(const AgogeSettings *settings, const char *command, const char *path);

/* Makes the settings name this device alone. */
void agoge_settings_choose_device(AgogeSettings *settings, const AgogeDevice *device);
