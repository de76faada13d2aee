/* How a job shows itself in a terminal. Results go to stdout, and messages to stderr. */
#pragma once

#include <agoge/unstable.h>

typedef struct {
    bool as_json;
    bool is_quiet; /* shows nothing of a job in progress but what its kernels print */
    bool has_progress_line;
    bool has_open_line; /* the kernel's last printf did not end its line */
} CliTerminal;

/* A job's listener, whose data is the terminal. */
void cli_terminal_show_event(const AgogeEvent *event, void *user_data);

/* Prints the JSON, or else what `describe` makes of the result, and then the error. Each of the
 * three may be NULL. Returns the exit status. */
int cli_terminal_finish(CliTerminal *terminal, const AgogeResult *result,
                        char *(*describe)(const AgogeResult *), const GError *error);
