/* Settings as a whole: reading any of them alike, and how two sets of them differ. */
#pragma once

#include <agoge/unstable.h>

/* A setting is a value, if `option` is NULL; a single option, if `name` is; or else one name of a
 * named option. The names of a single option or of a list are its texts. */
const char *const *agoge_get_setting_names(const AgogeSettings *settings, const char *option);
const char *agoge_get_setting(const AgogeSettings *settings, const char *option, const char *name);
bool agoge_set_setting(AgogeSettings *settings, const char *option, const char *name,
                       const char *text, GError **error);

/* Gives `target` the setting as `source` has it; NULL has none. False if nothing changed. */
bool agoge_copy_setting(AgogeSettings *target, const AgogeSettings *source, const char *option,
                        const char *name);

/* Likewise for all the values, or all the names of a named option. */
void agoge_copy_names(AgogeSettings *target, const AgogeSettings *source, const char *option);

/* Does to `target` what turned `before` into `after`. */
void agoge_changes_apply(AgogeSettings *target, const AgogeSettings *before,
                         const AgogeSettings *after);

/* Whether `after` lacks a setting of `before`, which no flag could take away. */
bool agoge_changes_remove_any(const AgogeSettings *before, const AgogeSettings *after);
