/* `agoge capture`. */
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>

#include "cli.h"
#include "terminal.h"

static const int passed_signals[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};
static AgogeCapture *running;

/* What a terminal sends, the program has got too. */
static void pass_on(int number, siginfo_t *origin, void *context)
{
    if (origin->si_code != SI_KERNEL)
        agoge_capture_send_signal(running, number);
}

/* A signal ends the program, and what it has launched so far is still captured. */
static void await_program(AgogeCapture *capture)
{
    struct sigaction passing = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO};
    struct sigaction earlier[G_N_ELEMENTS(passed_signals)];

    running = capture;
    for (size_t i = 0; i < G_N_ELEMENTS(passed_signals); i++)
        sigaction(passed_signals[i], &passing, &earlier[i]);
    agoge_capture_wait(capture);
    for (size_t i = 0; i < G_N_ELEMENTS(passed_signals); i++)
        sigaction(passed_signals[i], &earlier[i], NULL);
}

static AgogeCaptureSummary *capture_program(const AgogeSettings *settings, char **program,
                                            GError **error)
{
    /* If that were ignored, the program's exit status would be lost. */
    signal(SIGCHLD, SIG_DFL);
    g_autoptr(AgogeCapture) capture =
        agoge_capture_start(settings, (const char *const *)program, NULL, -1, error);
    if (!capture)
        return NULL;

    await_program(capture);
    signal(SIGXFSZ, SIG_IGN);
    g_autoptr(AgogeSession) session = agoge_session_new(AGOGE_SESSION_ISOLATED);
    return agoge_capture_finish(capture, session);
}

/* Standard output is the program's, and so is the exit status. */
int cli_capture(char **words, char **program)
{
    bool as_json = g_strv_contains((const char *const *)words, "--json");
    g_autoptr(GError) error = NULL;
    g_autoptr(AgogeSettings) settings =
        agoge_settings_parse("capture", (const char *const *)words, &error);

    if (settings &&
        (agoge_settings_get_source_path(settings) || *agoge_settings_get_value_names(settings)))
        g_set_error_literal(
            &error, AGOGE_ERROR, AGOGE_ERROR_INPUT,
            "the program comes after --, as in: agoge capture -o shots -- ./program");

    g_autoptr(AgogeCaptureSummary) summary =
        error ? NULL : capture_program(settings, program, &error);
    if (!summary)
        return cli_report_failure(error, as_json);

    g_autofree char *text =
        as_json ? agoge_capture_summary_to_json(summary) : agoge_capture_summary_to_text(summary);
    fprintf(as_json ? stdout : stderr, "%s%s", as_json ? "\n" : "", text);
    if (summary->signal) {
        fflush(stdout);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        signal(summary->signal, SIG_DFL);
        raise(summary->signal);
    }
    return summary->exit_status;
}
