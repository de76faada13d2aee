/* A path may name an array inside a container file, as data.h5:/group/set and data.npz:member do.
 * It may also stand for several, as f_%04d.png does. */
#pragma once

#include <agoge/settings.h>

/* In lower case and without the dot; empty if there is none. */
char *agoge_path_get_extension(const char *path);

/* The path without its member. */
char *agoge_path_get_file(const char *path);

/* What follows the colon; NULL if there is nothing. */
const char *agoge_path_get_member(const char *path);

/* The path, or if it is a container's and has no member, an interned one with `name` as that. */
const char *agoge_path_name_member(const char *path, const char *name);

/* Where -o saves a result, which in a container is by default under its own name; or NULL. */
const char *agoge_settings_get_output_path(const AgogeSettings *settings, const char *name);

/* Only a file's own name and its member have placeholders, never its folders. */

/* `pattern` with `number` for its %d or %04d, and % for %%. NULL if it has no such place. */
char *agoge_number_path(const char *pattern, uint64_t number);

/* The same, and with `name` for its %s or {name}. */
char *agoge_fill_path(const char *pattern, uint64_t number, const char *name);

bool agoge_path_is_numbered(const char *pattern);
