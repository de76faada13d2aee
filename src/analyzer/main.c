/* agoge-analyzer: reads sources with libclang, which cannot share a process with a driver's own
 * LLVM. It never runs a kernel. */
#include "analyzer/kernels.h"
#include "analyzer/language/answers.h"
#include "model/error.h"
#include "protocol/serve.h"

static GVariant *refuse(GError **error)
{
    return agoge_fail_null(error, AGOGE_ERROR_INPUT,
                           "the analyzer got a request that it does not know");
}

static GVariant *answer_signature(const AgogeMessage *request, GError **error)
{
    g_autoptr(GVariant) variant = agoge_message_to_variant(request, AGOGE_INPUT_VARIANT);
    g_auto(AgogeAnalysisInput) input = {0};
    if (!variant || !agoge_input_from_variant(variant, &input))
        return refuse(error);

    g_autoptr(AgogeUnit) unit = agoge_unit_parse(&input, error);
    if (!unit)
        return NULL;
    g_autoptr(AgogeSignature) signature = agoge_read_signature(unit);
    return g_variant_new_variant(agoge_signature_to_variant(signature));
}

static GVariant *answer_query(const AgogeMessage *request, GError **error)
{
    static const AgogeAnswerFunc answers[] = {
        [AGOGE_ANALYZE_PROBLEMS] = agoge_answer_problems,
        [AGOGE_ANALYZE_COMPLETIONS] = agoge_answer_completions,
        [AGOGE_ANALYZE_CALL] = agoge_answer_call,
        [AGOGE_ANALYZE_MEANING] = agoge_answer_meaning,
        [AGOGE_ANALYZE_DEFINITION] = agoge_answer_definition,
        [AGOGE_ANALYZE_SYMBOLS] = agoge_answer_symbols,
    };
    g_autoptr(GVariant) query = agoge_message_to_variant(request, AGOGE_QUERY_VARIANT);
    if (!query || request->kind >= G_N_ELEMENTS(answers) || !answers[request->kind])
        return refuse(error);

    g_autoptr(GVariant) input = NULL;
    unsigned line, column;
    g_variant_get(query, "(@" AGOGE_INPUT_VARIANT "uu)", &input, &line, &column);
    const AgogeOpenSource *document = agoge_open_source_get(input, error);
    if (!document)
        return NULL;

    GVariantBuilder records;
    g_variant_builder_init(&records, G_VARIANT_TYPE(agoge_query_get_reply_type(request->kind)));
    answers[request->kind](document, agoge_open_source_get_offset(document, line, column),
                           &records);
    return g_variant_builder_end(&records);
}

static bool handle(const AgogeMessage *request, AgogeMessage *reply, void *user_data,
                   GError **error)
{
    GVariant *answer = request->kind == AGOGE_ANALYZE_SIGNATURE ? answer_signature(request, error)
                                                                : answer_query(request, error);
    if (answer)
        *reply = agoge_message_from_variant(AGOGE_MESSAGE_REPLY, answer);
    return answer != NULL;
}

int main(void)
{
    /* After a crash a fresh process is safer than what libclang can recover. */
    g_setenv("LIBCLANG_DISABLE_CRASH_RECOVERY", "1", TRUE);
    /* Drivers get no headers from the host compiler's search path. */
    g_unsetenv("CPATH");
    g_unsetenv("C_INCLUDE_PATH");
    /* "#pragma clang module build" would compile a module into a temporary file. */
    g_setenv("TMPDIR", "/dev/null", TRUE);
    return agoge_serve(handle, NULL, NULL);
}
