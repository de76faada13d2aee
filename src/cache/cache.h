/* Files under the XDG cache folder, shared by every Agoge process. The cache is only ever a
 * short cut: a damaged entry is a miss, and a failed store is ignored. All kinds together stay
 * within AGOGE_CACHE_MIB, and what was used longest ago goes first. */
#pragma once

#include <agoge/base.h>

/* A key from texts, which end with NULL. The library's build is part of every key. */
char *agoge_cache_key(const char *first, ...) G_GNUC_NULL_TERMINATED;

/* `kind` names a subfolder, such as "signatures". NULL for a miss. */
GVariant *agoge_cache_load(const char *kind, const char *key);

/* Sinks a floating value. */
void agoge_cache_store(const char *kind, const char *key, GVariant *value);

/* The same for `size` bytes of measurements, which count for a day. */
bool agoge_cache_load_fresh(const char *kind, const char *key, void *bytes, size_t size);
void agoge_cache_store_fresh(const char *kind, const char *key, const void *bytes, size_t size);
