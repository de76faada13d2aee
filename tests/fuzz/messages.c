/* What other processes send. */
#include <sys/socket.h>
#include <unistd.h>

#include "exec/runner/device-record.h"
#include "fuzz.h"
#include "lsp/framing.h"
#include "lsp/json.h"
#include "protocol/analysis.h"
#include "tools/check/oclgrind.h"

#define SOCKET_CAPACITY 65536

static void read_device(GVariant *properties)
{
    AgogeDevice *device = agoge_device_new(0, 0, properties);

    json_object_unref(agoge_device_to_json(device));
    g_variant_unref(g_variant_ref_sink(agoge_dialect_to_variant(device)));
    agoge_device_free(device);
}

static bool read_contents(const AgogeMessage *message)
{
    g_autoptr(GVariant) device = agoge_message_to_variant(message, "a(ssssv)");
    g_autoptr(GVariant) request = agoge_message_to_variant(message, AGOGE_INPUT_VARIANT);
    g_autoptr(GVariant) records =
        agoge_message_to_variant(message, agoge_analysis_get_reply_type(message->kind));
    g_auto(AgogeAnalysisInput) input = {0};

    if (device)
        read_device(device);
    if (records && message->kind != AGOGE_ANALYZE_SIGNATURE)
        g_ptr_array_unref(agoge_records_from_variant(records));
    return device || records || (request && agoge_input_from_variant(request, &input));
}

static bool run_protocol(const char *data, size_t size)
{
    g_auto(AgogeMessage) message = {0};
    GError *error = NULL;
    int ends[2];

    g_assert_cmpint(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), ==, 0);
    g_assert_cmpint(write(ends[1], data, MIN(size, SOCKET_CAPACITY)), >=, 0);
    close(ends[1]);
    bool has_come = agoge_channel_receive(&(AgogeChannel){ends[0]}, &message, &error);
    close(ends[0]);
    if (!fuzz_check_outcome(has_come, &error))
        return false;
    if (message.kind != AGOGE_MESSAGE_ERROR)
        return read_contents(&message);

    agoge_message_to_error(&message, &error);
    g_assert_cmpint(agoge_error_get_exit_status(error), >, 0);
    g_assert_nonnull(agoge_error_get_status_name(error));
    return !fuzz_check_outcome(false, &error);
}

static void add_message(GPtrArray *seeds, uint32_t kind, GVariant *value)
{
    g_auto(AgogeMessage) message = agoge_message_from_variant(kind, value);
    char bytes[4096];
    int ends[2];

    g_assert_cmpint(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), ==, 0);
    g_assert_true(agoge_channel_send(&(AgogeChannel){ends[1]}, &message, NULL));
    g_ptr_array_add(seeds, g_bytes_new(bytes, (size_t)read(ends[0], bytes, sizeof bytes)));
    close(ends[0]);
    close(ends[1]);
}

static GVariant *list_of(GVariant *record)
{
    return g_variant_new_array(NULL, &record, 1);
}

static void add_messages(GPtrArray *seeds)
{
    const char *const words[] = {"a.cl", NULL};

    add_message(seeds, AGOGE_MESSAGE_ERROR, g_variant_new("(ii^ay)", AGOGE_ERROR_DEVICE, -5, "no"));
    add_message(seeds, AGOGE_MESSAGE_REPLY,
                g_variant_new_parsed("[('Device', 'name', 'Name', 'cpu', <'cpu'>), "
                                     "('Device', 'compute_units', 'Units', '2', <uint64 2>), "
                                     "('Device', 'extensions', 'Extensions', 'a', <['a']>)]"));
    add_message(seeds, AGOGE_ANALYZE_SIGNATURE,
                agoge_input_to_variant(words, words, words, agoge_dialect_to_variant(NULL)));
    add_message(seeds, AGOGE_ANALYZE_QUESTION + AGOGE_QUESTION_PROBLEMS,
                list_of(agoge_problem_to_variant(&(AgogeProblem){.message = "no"})));
    add_message(seeds, AGOGE_ANALYZE_QUESTION + AGOGE_QUESTION_SYMBOLS,
                list_of(agoge_symbol_to_variant(&(AgogeSymbol){.name = "k"})));
    add_message(seeds, AGOGE_ANALYZE_QUESTION + AGOGE_QUESTION_CALL,
                list_of(agoge_call_hint_to_variant(&(AgogeCallHint){.label = "f(x)"})));
}

/* All that the framer finds in the data, when they come in pieces of this size. */
static GString *list_frames(const char *data, size_t size, size_t piece)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    LspFramer framer = {bytes};
    GString *found = g_string_new(NULL);

    for (size_t at = 0; at < size; at += piece) {
        lsp_framer_feed(&framer, data + at, MIN(piece, size - at));
        GBytes *body = NULL;
        for (LspFrame frame; (frame = lsp_framer_next(&framer, &body)) != LSP_FRAME_INCOMPLETE;) {
            g_string_append_c(found, frame == LSP_FRAME_MESSAGE ? '+' : '-');
            if (body)
                g_string_append_len(found, g_bytes_get_data(body, NULL),
                                    (gssize)g_bytes_get_size(body));
            g_clear_pointer(&body, g_bytes_unref);
        }
    }
    return found;
}

static bool run_lsp(const char *data, size_t size)
{
    g_autoptr(GString) whole = list_frames(data, size, size);
    g_autoptr(GString) pieces = list_frames(data, size, 1 + size % 13);

    g_assert_true(g_string_equal(whole, pieces));
    return whole->str[0] == '+';
}

static void add_lsp(GPtrArray *seeds)
{
    fuzz_add_texts(seeds, (const char *[]){"Content-Length: 2\r\n\r\n{}content-length:0\n\n",
                                           "Content-Type: x\r\nContent-Length: 4\r\n\r\nnull"
                                           "Content-Length: -1\r\n\r\n",
                                           NULL});
}

static bool run_lsp_body(const char *data, size_t size)
{
    g_autoptr(GBytes) body = g_bytes_new(data, size);
    g_autoptr(JsonNode) node = lsp_json_parse(body);
    const char *method = lsp_json_get_string(node, "method");
    unsigned line;

    g_assert_true(!method || g_utf8_validate(method, -1, NULL));
    return lsp_json_get_count(node, "params.line", &line);
}

static void add_lsp_bodies(GPtrArray *seeds)
{
    fuzz_add_texts(
        seeds,
        (const char *[]){
            "{\"method\":\"\\ud83d\\ude00\\n\",\"params\":{\"line\":3,\"a\":[1e3,true,null]}}",
            NULL});
}

static bool run_oclgrind_log(const char *data, size_t size)
{
    g_autoptr(GArray) entries = agoge_oclgrind_log_parse(data);
    return entries->len > 0;
}

static void add_oclgrind_logs(GPtrArray *seeds)
{
    fuzz_add_texts(
        seeds,
        (const char *[]){
            "\nRead-write data race at local memory address 0x1000000000004\n\tKernel: k\n\t\n"
            "\tFirst entity:  Global(1,0,0) Local(1,0,0) Group(0,0,0)\n"
            "\t  store i32 %1, i32 addrspace(3)* %2, align 4, !dbg !20\n"
            "\tAt line 4 (column 9) of input.cl:\n\t  t[l] = 1;\n\t\n"
            "\tSecond entity: Group(0,0,0)\n\tDebugging information not available.\n",
            NULL});
}

const FuzzTarget fuzz_message_targets[] = {
    {"protocol", run_protocol, add_messages},
    {"lsp", run_lsp, add_lsp},
    {"lsp-body", run_lsp_body, add_lsp_bodies},
    {"oclgrind-log", run_oclgrind_log, add_oclgrind_logs},
    {NULL},
};
