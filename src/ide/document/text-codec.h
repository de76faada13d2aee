/* Between a file's bytes and the editor's text, so that untouched lines keep every byte. */
#pragma once

#include <gio/gio.h>
#include <stdbool.h>

typedef struct {
    const char *charset; /* static or interned */
    bool has_bom;
    const char *newline; /* static or interned; "\n" too if they are mixed, and stay in the text */
} AgogeTextFormat;

/* UTF-8, or NULL if the bytes are not text. */
char *agoge_text_decode(GBytes *bytes, AgogeTextFormat *format);

/* Fails with G_CONVERT_ERROR if the character set lacks a character. */
GBytes *agoge_text_encode(const char *text, AgogeTextFormat format, GError **error);
