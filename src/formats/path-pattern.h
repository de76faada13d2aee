/* Paths that stand for several files, such as f_%04d.png. Only a file's own name has placeholders,
 * never its folders. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* `pattern` with `number` for its %d or %04d, and % for %%. NULL if it has no such place. */
char *agoge_number_path(const char *pattern, uint64_t number);

/* The same, and with `name` for its %s or {name}. */
char *agoge_fill_path(const char *pattern, uint64_t number, const char *name);

bool agoge_path_is_numbered(const char *pattern);
