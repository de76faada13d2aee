#include "source/client.h"

#include <agoge/error.h>

#include "model/error.h"

GVariant *agoge_source_to_input(const AgogeSource *source, GVariant *dialect)
{
    const char *const *paths = agoge_source_get_files(source);
    g_autofree const char **texts = g_new0(const char *, g_strv_length((char **)paths) + 1);

    for (size_t i = 0; paths[i]; i++)
        texts[i] = agoge_source_get_file_text(source, i);
    return agoge_input_to_variant(paths, texts, agoge_source_get_options(source), dialect);
}

static void explain(GError *cause, GError **error)
{
    AgogeDiagnostic facts = agoge_error_to_diagnostic(cause);

    /* The analyzer lacks a library, and libclang is the only one that this process does not need.
     */
    if (g_strcmp0(facts.remedy, "installation") == 0)
        agoge_fail_with(error, AGOGE_ERROR_MISSING, &(AgogeDiagnostic){.remedy = facts.remedy},
                        "%s; kernels are read with libclang: install libclang1-19 and "
                        "libclang-common-19-dev (Debian, Ubuntu) or your system's clang package",
                        cause->message);
    else if (g_error_matches(cause, AGOGE_ERROR, AGOGE_ERROR_CRASHED))
        agoge_fail(error, AGOGE_ERROR_CRASHED, "the source could not be read: %s", cause->message);
    else
        g_propagate_error(error, g_error_copy(cause));
}

static GVariant *call_once(AgogeHelper **helper, uint32_t kind, GVariant *request,
                           const char *reply_type, const AgogeWait *wait, GError **error)
{
    if (*helper && !agoge_helper_is_alive(*helper))
        g_clear_pointer(helper, agoge_helper_free);
    if (!*helper)
        *helper = agoge_helper_start(AGOGE_ANALYZER_PROGRAM, NULL, error);
    if (!*helper)
        return NULL;
    return agoge_helper_call(*helper, kind, request, reply_type, wait, error);
}

GVariant *agoge_analyzer_call(AgogeHelper **helper, uint32_t kind, GVariant *request,
                              const char *reply_type, const AgogeWait *wait, GError **error)
{
    g_autoptr(GVariant) owned = g_variant_ref_sink(request);
    g_autoptr(GError) cause = NULL;
    bool was_running = *helper && agoge_helper_is_alive(*helper);

    if (wait && g_cancellable_is_cancelled(wait->cancellable))
        return agoge_fail_null(error, AGOGE_ERROR_CANCELLED, "stopped");
    GVariant *reply = call_once(helper, kind, owned, reply_type, wait, &cause);
    /* Reading has no effects, so a process that may have died while idle gets a second chance. */
    if (was_running && g_error_matches(cause, AGOGE_ERROR, AGOGE_ERROR_CRASHED)) {
        g_clear_error(&cause);
        reply = call_once(helper, kind, owned, reply_type, wait, &cause);
    }
    if (!reply)
        explain(cause, error);
    return reply;
}
