/* Source text as editors leave it, made into UTF-8 with LF line ends and no byte order mark. */
#pragma once

#include <agoge/base.h>

/* Of one file, and of a source with all its headers. */
#define AGOGE_MAX_SOURCE_SIZE ((size_t)64 << 20)

/* `name` is for messages. */
char *agoge_source_text_decode(const char *name, const char *bytes, size_t size, GError **error);
char *agoge_source_text_read(const char *path, GError **error);
