#include <agoge/unstable/support.h>
#include <stdio.h>

#include "../lsp/lsp.h"
#include "cli.h"
#include "terminal.h"

int cli_report_failure(const GError *error, bool as_json)
{
    return cli_terminal_finish(&(CliTerminal){as_json}, NULL, NULL, error);
}

int cli_perform(const CliInvocation *invocation, AgogeJob *job)
{
    const CliCommand *command = invocation->command;
    CliTerminal terminal = {.as_json = agoge_settings_get(invocation->settings, "json")};
    g_autoptr(GError) error = NULL;

    agoge_job_set_listener(job, cli_terminal_show_event, &terminal);
    bool has_report = command->work(job, &error) || command->describes_failure ||
                      agoge_result_has_items(agoge_job_get_result(job));
    agoge_job_set_listener(job, NULL, NULL);
    return cli_terminal_finish(&terminal, agoge_job_get_result(job),
                               has_report ? command->describe : NULL, error);
}

static int list_devices(const CliInvocation *invocation)
{
    bool as_json = agoge_settings_get(invocation->settings, "json");
    g_autoptr(GError) error = NULL;
    g_autofree char *text = as_json ? agoge_session_devices_to_json(invocation->session, &error)
                                    : agoge_session_describe_devices(invocation->session, &error);

    if (!text)
        return cli_report_failure(error, as_json);
    printf("%s%s", text, as_json ? "\n" : "");
    return 0;
}

/* Several kernels and no choice is no error here: the answer is the list of them. */
static bool plan_or_list(AgogeJob *job, GError **error)
{
    if (!agoge_job_analyze(job, error))
        return false;

    AgogeSignature *signature = agoge_result_get_signature(agoge_job_get_result(job));
    const AgogeSettings *settings = agoge_job_get_settings(job);
    bool is_open = signature && agoge_signature_get_n_kernels(signature) != 1 &&
                   !agoge_settings_get(settings, "kernel") && !agoge_settings_has_steps(settings);
    return (is_open || agoge_job_plan(job, error)) && agoge_job_explain_speed(job, error);
}

static bool build(AgogeJob *job, GError **error)
{
    const char *path = agoge_settings_get(agoge_job_get_settings(job), "destination");
    return path ? agoge_job_save_binary(job, path, error) : agoge_job_build(job, error);
}

static char *describe_build(const AgogeResult *result)
{
    g_auto(GStrv) kernels = agoge_result_list_kernels(result);
    g_autofree char *names = g_strjoinv(", ", kernels);
    g_autofree char *written = agoge_result_describe_written(result);

    return g_strdup_printf("built %s for %s in %.0f ms\n%s", *names ? names : "no kernels",
                           agoge_result_get_device_name(result),
                           agoge_result_get_times(result)->build_ms, written);
}

static bool export_host(AgogeJob *job, GError **error)
{
    const char *folder = agoge_settings_get(agoge_job_get_settings(job), "destination");

    if (!folder)
        g_set_error_literal(error, AGOGE_ERROR, AGOGE_ERROR_INPUT,
                            "'export' needs a folder to write into; add -o DIR");
    return folder && agoge_job_export_host(job, folder, 0, error);
}

static int answer_igor(const CliInvocation *invocation)
{
    g_autoptr(GError) error = NULL;

    return agoge_igor_answer(invocation->session, invocation->settings, &error)
               ? 0
               : cli_report_failure(error, false);
}

static int serve_editor(const CliInvocation *invocation)
{
    return lsp_serve(invocation->session, invocation->cancellable);
}

/* clang-format off */
const CliCommand cli_commands[] = {
    {"devices", "", "list the platforms and devices, with all their properties",
     .main = list_devices},
    {"args", "FILE [SETTINGS]", "print the plan, with the reason for each choice; launch nothing",
     plan_or_list, agoge_result_describe_plan},
    {"run", "FILE [SETTINGS]", "run a kernel, and print or save its results",
     agoge_job_run, agoge_result_to_text},
    {"check", "FILE [SETTINGS]", "run under every check: races, bad accesses, NaN and more",
     agoge_job_check, agoge_result_describe_checks, .describes_failure = true},
    {"debug", "FILE [SETTINGS]", "trace the work-item that wrote an element, or show a variable over the grid",
     agoge_job_debug, agoge_result_describe_trace, .describes_failure = true},
    {"bench", "FILE [SETTINGS]", "time a kernel, or compare kernels, devices and build options",
     agoge_job_bench, agoge_result_describe_bench, .describes_failure = true},
    {"profile", "FILE [SETTINGS]", "say why a kernel is slow, line by line, and what to change",
     agoge_job_profile, agoge_result_describe_profile},
    {"tune", "FILE [SETTINGS] [--param NAME=V1,V2]...",
     "find the fastest local size and constants, and keep them for later runs",
     agoge_job_tune, agoge_result_describe_tuning},
    {"capture", "-o DIR [-k KERNEL] -- PROGRAM [ARGS]",
     "run any OpenCL program, and keep its launches as projects; run DIR tests them all",
     .wrap = cli_capture},
    {"build", "FILE [SETTINGS] [-o X.clbin]", "compile only; run takes the .clbin as its FILE",
     build, describe_build},
    {"export", "FILE [SETTINGS] -o DIR",
     "write a C host for a kernel or a project, with a main and a Makefile",
     export_host, agoge_result_describe_written},
    {"lsp", "", "be a language server for an editor, on standard input and output",
     .main = serve_editor},
    {"igor", "NAME=VALUE...", "answer a call from Igor Pro; Agoge.ipf gives the values",
     .main = answer_igor},
    {NULL},
};
/* clang-format on */
