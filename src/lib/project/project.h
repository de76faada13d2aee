#pragma once

#include <agoge/project.h>

#include "lib/project/recipe.h"

/* The project that is the source of `settings`, with those as overrides. */
AgogeSettings *agoge_project_open(const AgogeSettings *settings, GError **error);

/* The same settings with their project's variants for a type of device, such as "gpu", except where
 * the user has changed something. */
AgogeSettings *agoge_project_specialize(const AgogeSettings *settings, const char *variant,
                                        GError **error);

bool agoge_project_has_constants(const AgogeSettings *settings);

/* Adds the project's [constants] to the -D constants, except those that are set already.
 * `max_group_size` is 0 if there is no device. */
bool agoge_project_define_constants(AgogeSettings *settings, const char *variant,
                                    size_t max_group_size, GError **error);

/* New settings with only those outputs of `settings` that the project they were read from, if any,
 * does not name itself. */
AgogeSettings *agoge_project_pick_own_outputs(const AgogeSettings *settings);

/* The project that the settings came from, or an empty one. */
AgogeDocument *agoge_project_get_document(const AgogeSettings *settings, const char *variant,
                                          GError **error);

/* Gives an error the line of the value `name` (may be NULL), unless the user has overridden that.
 */
void agoge_project_blame_value(const AgogeSettings *settings, const char *variant, const char *name,
                               GError **error);

/* Switches such as --json belong to one call of a command. */
bool agoge_option_is_stored(const AgogeOption *option);
