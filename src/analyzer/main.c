/* agoge-analyzer: reads sources with libclang, which cannot share a process with a driver's own
 * LLVM. It never runs a kernel. */
#include "analyzer/kernels.h"
#include "analyzer/language/language.h"
#include "analyzer/rewrite/rewrite.h"
#include "model/device.h"
#include "model/error.h"
#include "protocol/channel.h"

static AgogeAnswerFunc *const answers[] = {
    [AGOGE_QUESTION_PROBLEMS] = agoge_answer_problems,
    [AGOGE_QUESTION_COMPLETIONS] = agoge_answer_completions,
    [AGOGE_QUESTION_CALL] = agoge_answer_call,
    [AGOGE_QUESTION_MEANING] = agoge_answer_meaning,
    [AGOGE_QUESTION_DEFINITION] = agoge_answer_definition,
    [AGOGE_QUESTION_SYMBOLS] = agoge_answer_symbols,
};

static GVariant *answer_signature(const AgogeAnalysisInput *input, GError **error)
{
    g_autoptr(AgogeUnit) unit = agoge_unit_parse(input, 0, error);
    if (!unit)
        return NULL;

    g_autoptr(AgogeSignature) signature = agoge_signature_new();
    g_autoptr(GArray) diagnostics = agoge_unit_list_diagnostics(unit);
    for_each_in (AgogeClangDiagnostic, found, diagnostics)
        agoge_report(unit, agoge_signature_edit_diagnostics(signature), found->severity,
                     clang_getDiagnosticLocation(found->original), found->message);
    agoge_read_kernels(unit, agoge_device_is_pocl(&input->device), signature);
    return g_variant_new_variant(agoge_signature_to_variant(signature));
}

static GVariant *answer_question(uint32_t kind, GVariant *variant, AgogeAnalysisInput *input,
                                 unsigned line, unsigned column, GError **error)
{
    const AgogeOpenSource *document = agoge_open_source_get(variant, input, error);
    if (!document)
        return NULL;

    GVariantBuilder records;
    g_variant_builder_init(&records, G_VARIANT_TYPE(agoge_analysis_get_reply_type(kind)));
    answers[kind - AGOGE_ANALYZE_QUESTION](
        document, agoge_open_source_get_offset(document, line, column), &records);
    return g_variant_builder_end(&records);
}

static bool handle(const AgogeMessage *request, AgogeMessage *reply, void *user_data,
                   GError **error)
{
    g_autoptr(GVariant) query = agoge_message_to_variant(request, AGOGE_QUERY_VARIANT);
    g_autoptr(GVariant) variant = NULL;
    g_auto(AgogeAnalysisInput) input = {0};
    unsigned line = 0, column = 0;
    const char *kernel = NULL;

    if (query)
        g_variant_get(query, "(*uu^&ay)", &variant, &line, &column, &kernel);
    if (!query || !agoge_input_from_variant(variant, &input) ||
        request->kind < AGOGE_ANALYZE_SIGNATURE ||
        request->kind >= AGOGE_ANALYZE_QUESTION + G_N_ELEMENTS(answers))
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "the analyzer got a request that it does not know");

    GVariant *answer = request->kind == AGOGE_ANALYZE_SIGNATURE ? answer_signature(&input, error)
                       : request->kind == AGOGE_ANALYZE_REWRITE
                           ? agoge_rewrite_kernel(&input, kernel, line, error)
                           : answer_question(request->kind, variant, &input, line, column, error);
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
