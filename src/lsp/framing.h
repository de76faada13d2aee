/* Cuts a stream of bytes into the messages of the Language Server Protocol: header lines, of which
 * one is "Content-Length: N", an empty line, and N bytes. It needs only GLib, and does no I/O. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define LSP_MAX_BODY_SIZE ((size_t)64 << 20)

typedef enum {
    LSP_FRAME_INCOMPLETE, /* feed it more */
    LSP_FRAME_MESSAGE,
    LSP_FRAME_MALFORMED, /* a header with no usable length; reading resumes at the next one */
} LspFrame;

/* Starts with an empty string, which stays the caller's, and zeros. */
typedef struct {
    GString *bytes;
    size_t start; /* of what is not yet read */
    bool has_header;
    bool has_length;
    bool is_in_body;
    size_t length;
} LspFramer;

/* The pieces may be cut anywhere. */
void lsp_framer_feed(LspFramer *framer, const void *bytes, size_t size);

/* Call until it is incomplete. With a message, and only then, the caller gets a `body` to free. */
LspFrame lsp_framer_next(LspFramer *framer, GBytes **body);
