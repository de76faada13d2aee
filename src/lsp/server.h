/* What the parts of the server share. It has one thread, and answers in the order asked. */
#pragma once

#include <agoge/unstable.h>

#include "framing.h"
#include "json.h"

typedef enum {
    LSP_PARSE_ERROR = -32700,
    LSP_INVALID_REQUEST = -32600,
    LSP_METHOD_NOT_FOUND = -32601,
    LSP_INVALID_PARAMS = -32602,
    LSP_NOT_INITIALIZED = -32002,
    LSP_REQUEST_FAILED = -32803,
} LspErrorCode;

typedef struct {
    int input;
    int output;
    LspFramer framer;
    bool is_closed;
} LspWire;

typedef struct {
    char *uri;  /* as the client spells it */
    char *path; /* absolute */
    GString *text;
    unsigned version;
    bool is_stale; /* it has changed since its diagnostics were sent */
} LspDocument;

typedef enum {
    LSP_STARTING,
    LSP_SERVING,
    LSP_SHUT_DOWN,
} LspState;

typedef struct {
    LspWire wire;
    LspState state;
    AgogeSession *session;
    GCancellable *cancellable;
    AgogeLanguage *language;
    AgogeSettings *options; /* the client's initializationOptions */
    char *device_choice;    /* the device that sources are read for; NULL until one is read */
    bool has_label_offsets;
    bool has_nested_symbols;
    GPtrArray *documents;
} LspServer;

/* wire.c: the connection to the client. What is sent is built as a GVariant, with dictionaries for
 * objects; these functions consume floating ones. Opening takes standard input and output for
 * itself, so that no source can include the one, and nothing can print into the other. */
LspWire lsp_wire_open(void);
void lsp_wire_close(LspWire *wire);

/* Feeds the framer what arrives within `timeout_ms` (-1 for no limit). False if nothing did. */
bool lsp_wire_receive(LspWire *wire, int timeout_ms, GCancellable *cancellable);

/* A NULL `id` or `result` is JSON's null. */
void lsp_wire_reply(LspWire *wire, JsonNode *id, GVariant *result);
void lsp_wire_refuse(LspWire *wire, JsonNode *id, LspErrorCode code, const char *message);
void lsp_wire_notify(LspWire *wire, const char *method, GVariant *params);
void lsp_wire_warn(LspWire *wire, const char *message);

/* A floating string from any bytes, such as a message with a file's name in it. */
GVariant *lsp_string(const char *bytes);

/* positions.c: the protocol counts lines and UTF-16 units from 0; the library counts lines and
 * bytes from 1, after any byte order mark. For both, a line ends with LF, CRLF or CR. Texts are
 * valid UTF-8, and a position beyond a line or the text stands for its end. */

/* Where in `text` a Position is, or NULL if `node` is none. `place` may be NULL. */
const char *lsp_read_position(JsonNode *node, const char *text, AgogePlace *place);

/* The protocol's Range, floating. */
GVariant *lsp_range_to_variant(const char *text, const AgogeRange *range);

/* The UTF-16 units in the first `size` bytes of a line. */
unsigned lsp_count_units(const char *line, size_t size);

/* documents.c */
void lsp_document_free(LspDocument *document);
LspDocument *lsp_find_document(const LspServer *server, JsonNode *params);
void lsp_publish_diagnostics(LspServer *server, LspDocument *document);

/* Acts on a notification that a document was opened, changed, saved or closed; ignores others. */
void lsp_follow_documents(LspServer *server, const char *method, JsonNode *params);

/* The protocol's Location, floating, for a range in the document or in a file that it includes. */
GVariant *lsp_locate(const LspDocument *document, const AgogeRange *range);

/* settings.c */
void lsp_read_options(LspServer *server, JsonNode *initialize_params);

/* The settings to ask the language with, which it is made ready for. Never NULL: a project that
 * does not load is left out, and sets `warning`. */
AgogeSettings *lsp_prepare_settings(LspServer *server, const LspDocument *document,
                                    GError **warning);

/* answers.c: replies to a request about a document, or refuses it. */
void lsp_answer(LspServer *server, const char *method, JsonNode *id, JsonNode *params);
