#include "terminal.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

static void clear_progress(CliTerminal *terminal)
{
    if (terminal->has_progress_line)
        fputs("\r\033[K", stderr);
    terminal->has_progress_line = false;
}

void cli_terminal_show_event(const AgogeEvent *event, void *user_data)
{
    CliTerminal *terminal = user_data;

    if (event->kind == AGOGE_EVENT_TIMING ||
        (terminal->is_quiet && event->kind != AGOGE_EVENT_PRINTF))
        return;
    clear_progress(terminal);
    if (event->kind == AGOGE_EVENT_DIAGNOSTIC) {
        g_autofree char *text = agoge_diagnostic_to_text(event->diagnostic);
        fputs(text, stderr);
    } else if (event->kind == AGOGE_EVENT_PRINTF && !terminal->as_json) {
        fwrite(event->text, 1, event->length, stdout);
        fflush(stdout);
        terminal->has_open_line = event->text[event->length - 1] != '\n';
    } else if (event->kind == AGOGE_EVENT_PROGRESS && isatty(STDERR_FILENO)) {
        fprintf(stderr, "%s %" PRIu64 " of %" PRIu64 " (%.0f%%)", event->text, event->done,
                event->total, 100.0 * (double)event->done / (double)MAX(event->total, 1));
        terminal->has_progress_line = true;
    }
}

int cli_terminal_finish(CliTerminal *terminal, const AgogeResult *result,
                        char *(*describe)(const AgogeResult *), const GError *error)
{
    clear_progress(terminal);
    if (terminal->has_open_line)
        putchar('\n');

    if (terminal->as_json) {
        g_autofree char *json = agoge_result_to_json(result, error);
        puts(g_strchomp(json));
    } else if (describe) {
        g_autofree char *text = describe(result);
        fputs(text, stdout);
    }
    fflush(stdout);

    if (error) {
        g_autofree char *text = agoge_error_to_text(error);
        fputs(error->code == AGOGE_ERROR_CANCELLED ? "agoge: interrupted\n" : text, stderr);
    }
    return agoge_error_get_exit_status(error);
}
