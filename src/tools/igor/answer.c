/* The three calls, and the reply. */
#include <agoge/export.h>
#include <agoge/unstable/igor.h>

#include "model/error.h"
#include "model/settings.h"
#include "model/wording.h"
#include "tools/igor/request.h"

#define BUILD_PROGRAM_FAILURE (-11)

static bool keep_messages(AgogeIgorRequest *request, const AgogeJob *job, bool outcome)
{
    const AgogeResult *result = agoge_job_get_result(job);
    const AgogeDiagnostics *diagnostics = agoge_result_get_diagnostics(result);

    for (size_t i = 0; i < agoge_diagnostics_get_count(diagnostics); i++) {
        g_autofree char *text = agoge_diagnostic_to_text(agoge_diagnostics_get(diagnostics, i));
        g_string_append(request->log, text);
    }
    g_string_append(request->log, agoge_result_get_printf(result));
    return outcome;
}

static bool compile(AgogeIgorRequest *request, const AgogeSettings *settings, GError **error)
{
    g_autoptr(AgogeJob) job = agoge_job_new(request->session, settings);
    g_autofree char *path = agoge_igor_get_path(request, "program.clbin");

    return keep_messages(request, job, agoge_job_save_binary(job, path, error));
}

/* Positions mean nothing until the kernel is known. The second job reuses the first one's build. */
static bool run(AgogeIgorRequest *request, AgogeSettings *settings, GError **error)
{
    g_autoptr(AgogeJob) reading = agoge_job_new(request->session, settings);
    if (!agoge_job_build(reading, error))
        return keep_messages(request, reading, false);

    const AgogeKernel *kernel =
        agoge_signature_find_kernel(agoge_result_get_signature(agoge_job_get_result(reading)),
                                    agoge_settings_get_options(settings)->kernel, error);
    g_autoptr(GPtrArray) waves =
        kernel ? agoge_igor_bind_waves(request, kernel, settings, error) : NULL;
    if (!waves)
        return false;

    g_autoptr(AgogeJob) job = agoge_job_new(request->session, settings);
    return keep_messages(request, job, agoge_job_run(job, error)) &&
           agoge_igor_update_waves(request, waves, agoge_job_get_result(job), error);
}

static bool perform(AgogeIgorRequest *request, GError **error)
{
    g_autofree char *action = agoge_igor_get_text(request, "do");
    bool runs = g_str_equal(action, "run");

    if (g_str_equal(action, "info"))
        return agoge_igor_describe_devices(request, error);
    if (!runs && !g_str_equal(action, "compile"))
        return agoge_fail(
            error, AGOGE_ERROR_INPUT,
            "do= takes info, compile or run, not '%s'; is Agoge.ipf from a newer Agoge?", action);

    g_autoptr(AgogeSettings) settings = agoge_igor_make_settings(request, error);
    return settings && (runs ? run(request, settings, error) : compile(request, settings, error));
}

/* OpenCL's codes are negative, and exit statuses positive. */
static int get_code(const GError *error)
{
    if (error && agoge_error_get_cl_status(error))
        return agoge_error_get_cl_status(error);
    return error && error->code == AGOGE_ERROR_BUILD ? BUILD_PROGRAM_FAILURE
                                                     : agoge_error_get_exit_status(error);
}

static bool reply(const AgogeIgorRequest *request, const GError *failure, GError **error)
{
    g_autofree char *message = failure ? agoge_error_to_text(failure) : g_strdup("");
    g_autoptr(GString) text = g_string_new(NULL);

    g_string_printf(text, "%d\n%s\n%s%s", get_code(failure), failure ? "" : request->changed->str,
                    request->log->str, message);
    return agoge_igor_write(request, "reply.txt", text, error);
}

bool agoge_igor_answer(AgogeSession *session, const AgogeSettings *words, GError **error)
{
    g_auto(AgogeWordingScope) wording = agoge_wording_enter(AGOGE_WORDING_IGOR);
    g_autoptr(GString) changed = g_string_new(NULL);
    g_autoptr(GString) log = g_string_new(NULL);
    g_autoptr(GError) failure = NULL;
    AgogeIgorRequest request = {session, words, NULL, changed, log};
    bool is_reachable = agoge_igor_find_stem(&request, error);
    bool is_done = is_reachable && perform(&request, &failure);
    bool has_replied = is_reachable && reply(&request, failure, failure ? NULL : error);

    g_free(request.stem);
    if (failure)
        g_propagate_error(error, g_steal_pointer(&failure));
    return is_done && has_replied;
}
