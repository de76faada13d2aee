#pragma once

#include <agoge/project.h>

/* The project that is the source of `settings`, with those as overrides. */
AgogeSettings *agoge_project_open(const AgogeSettings *settings, GError **error);

/* The same settings with their project's variants for a type of device, such as "gpu", except where
 * the user has changed something. */
AgogeSettings *agoge_project_specialize(const AgogeSettings *settings, const char *variant,
                                        GError **error);

/* Applies the variants to the steps alone. A saved binary's build options are already fixed. */
bool agoge_project_choose_steps(AgogeSettings *settings, const char *variant, GError **error);

/* Adds the project's [constants] to the -D constants, except those that are set already.
 * `max_group_size` is 0 if there is no device. */
bool agoge_project_define_constants(AgogeSettings *settings, size_t max_group_size, GError **error);

/* New settings with only those outputs of `settings` that the project they were read from, if any,
 * does not name itself. */
AgogeSettings *agoge_project_pick_own_outputs(const AgogeSettings *settings);

/* Whether a project can hold the option. Switches such as --json belong to one command. */
bool agoge_option_is_stored(const AgogeOption *option);
