#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "server.h"

#define MESSAGE_TYPE_WARNING 2

LspWire lsp_wire_open(void)
{
    LspWire wire = {.input = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1),
                    .output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1),
                    .framer = {g_string_new(NULL)}};
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);

    if (nothing >= 0) {
        dup2(nothing, STDIN_FILENO);
        close(nothing);
    }
    dup2(STDERR_FILENO, STDOUT_FILENO);
    wire.is_closed = wire.input < 0 || wire.output < 0;
    return wire;
}

void lsp_wire_close(LspWire *wire)
{
    close(wire->input);
    close(wire->output);
    g_string_free(wire->framer.bytes, TRUE);
}

static bool may_retry(void)
{
    return errno == EINTR || errno == EAGAIN;
}

bool lsp_wire_receive(LspWire *wire, int timeout_ms, GCancellable *cancellable)
{
    GPollFD watched[] = {{wire->input, G_IO_IN, 0},
                         {g_cancellable_get_fd(cancellable), G_IO_IN, 0}};
    char piece[65536];

    g_poll(watched, G_N_ELEMENTS(watched), timeout_ms);
    g_cancellable_release_fd(cancellable);
    wire->is_closed |= g_cancellable_is_cancelled(cancellable);
    if (!watched[0].revents)
        return false;

    ssize_t size = read(wire->input, piece, sizeof piece);
    if (size > 0)
        lsp_framer_feed(&wire->framer, piece, size);
    else
        wire->is_closed |= size == 0 || !may_retry();
    return size > 0;
}

static void write_all(LspWire *wire, const char *text)
{
    for (size_t left = strlen(text); left > 0 && !wire->is_closed;) {
        ssize_t size = write(wire->output, text, left);
        if (size >= 0) {
            text += size;
            left -= size;
        } else if (may_retry()) {
            g_poll(&(GPollFD){wire->output, G_IO_OUT, 0}, 1, -1);
        } else {
            wire->is_closed = true;
        }
    }
}

/* A notification has a `method`, and a response has an `id` in its place. */
static void send_message(LspWire *wire, const char *method, JsonNode *id, const char *name,
                         GVariant *content)
{
    g_autoptr(GVariant) owned = content ? g_variant_ref_sink(content) : NULL;
    g_autoptr(JsonObject) message = json_object_new();

    json_object_set_string_member(message, "jsonrpc", "2.0");
    if (method)
        json_object_set_string_member(message, "method", method);
    else
        json_object_set_member(message, "id",
                               id ? json_node_copy(id) : json_node_new(JSON_NODE_NULL));
    json_object_set_member(message, name,
                           owned ? json_gvariant_serialize(owned) : json_node_new(JSON_NODE_NULL));

    g_autoptr(JsonNode) root = json_node_init_object(json_node_alloc(), message);
    g_autofree char *json = json_to_string(root, FALSE);
    g_autoptr(GString) body = g_string_new(json);
    /* The one control character that json-glib leaves bare. */
    g_string_replace(body, "\x1f", "\\u001f", 0);
    g_autofree char *frame = g_strdup_printf("Content-Length: %zu\r\n\r\n%s", body->len, body->str);
    write_all(wire, frame);
}

void lsp_wire_reply(LspWire *wire, JsonNode *id, GVariant *result)
{
    send_message(wire, NULL, id, "result", result);
}

void lsp_wire_refuse(LspWire *wire, JsonNode *id, LspErrorCode code, const char *message)
{
    send_message(wire, NULL, id, "error",
                 g_variant_new_parsed("{'code': <%i>, 'message': %v}", code, lsp_string(message)));
}

void lsp_wire_notify(LspWire *wire, const char *method, GVariant *params)
{
    send_message(wire, method, NULL, "params", params);
}

void lsp_wire_warn(LspWire *wire, const char *message)
{
    lsp_wire_notify(wire, "window/showMessage",
                    g_variant_new_parsed("{'type': <%i>, 'message': %v}", MESSAGE_TYPE_WARNING,
                                         lsp_string(message)));
}

GVariant *lsp_string(const char *bytes)
{
    return g_variant_new_take_string(g_utf8_make_valid(bytes, -1));
}
