/* The `agoge` command. It only reads words, calls libagoge and prints. */
#pragma once

#include <agoge/unstable.h>

typedef struct CliCommand CliCommand;

typedef struct {
    const CliCommand *command;
    AgogeSettings *settings;
    AgogeSession *session;
    GCancellable *cancellable;
} CliInvocation;

struct CliCommand {
    const char *name;
    const char *usage;
    const char *summary;
    /* A command on a file has `work`, and `describe` for its result as text... */
    bool (*work)(AgogeJob *job, GError **error);
    char *(*describe)(const AgogeResult *result);
    bool describes_failure;
    /* ...and any other has `main`, which returns the exit status. */
    int (*main)(const CliInvocation *invocation);
    /* But one that starts a program has this, which gets the words before and after "--". */
    int (*wrap)(char **words, char **program);
};

/* Ends with an entry that has no name. */
extern const CliCommand cli_commands[];

const CliCommand *cli_find_command(const char *name);

/* `command` is NULL for the overview. */
void cli_print_help(const CliCommand *command);
void cli_print_manual(void);

/* For a shell: prints what the last of these words could become. */
void cli_complete(char **words);

/* Prints the error, as JSON too if asked, and returns its exit status. */
int cli_report_failure(const GError *error, bool as_json);

/* Does the command's work on a job, printing as it goes and at the end. Returns the exit status. */
int cli_perform(const CliInvocation *invocation, AgogeJob *job);

/* The same for each launch in a folder of captures. */
int cli_perform_each(const CliInvocation *invocation);

int cli_capture(char **words, char **program);

/* Performs again on each change of a file, until it is interrupted. */
int cli_watch(const CliInvocation *invocation);

/* From now on, Ctrl-C and its like cancel. Call before any thread starts. */
void cli_catch_interrupts(GCancellable *cancellable);
bool cli_is_interrupted(void);

/* If a signal was caught, ends the process by that signal, as a shell expects. */
void cli_pass_on_interrupt(void);
