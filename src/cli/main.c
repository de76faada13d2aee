#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli.h"

const CliCommand *cli_find_command(const char *name)
{
    const CliCommand *command = cli_commands;

    while (command->name && g_strcmp0(command->name, name) != 0)
        command++;
    return command->name ? command : NULL;
}

static bool has_word(char **words, const char *word)
{
    return g_strv_contains((const char *const *)words, word);
}

static G_GNUC_PRINTF(3, 4) int fail(char **words, AgogeErrorCode code, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autoptr(GError) error = g_error_new_valist(AGOGE_ERROR, code, format, args);
    va_end(args);
    return cli_report_failure(error, has_word(words, "--json"));
}

static int refuse_command(char **words)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (const CliCommand *command = cli_commands; command->name; command++)
        g_ptr_array_add(names, (gpointer)command->name);

    const char *suggestion = agoge_suggest(*words, (const char *const *)names->pdata);
    if (g_file_test(*words, G_FILE_TEST_IS_REGULAR))
        return fail(words, AGOGE_ERROR_INPUT, "a command comes first, as in: agoge run %s ...",
                    *words);
    if (suggestion)
        return fail(words, AGOGE_ERROR_INPUT, "there is no command '%s'; did you mean '%s'?",
                    *words, suggestion);
    return fail(words, AGOGE_ERROR_INPUT, "there is no command '%s'; see agoge --help", *words);
}

static bool are_files(char **words)
{
    for (; *words; words++) {
        bool is_new_file = strchr(*words, '.') && !strchr(*words, '=') && **words != '-';
        g_autofree char *summary = g_build_filename(*words, AGOGE_CAPTURE_SUMMARY_NAME, NULL);
        if (!is_new_file && !g_file_test(*words, G_FILE_TEST_IS_REGULAR) &&
            !g_file_test(summary, G_FILE_TEST_EXISTS))
            return false;
    }
    return true;
}

static int open_ide(char **argv)
{
    g_autofree char *ide = agoge_find_program("agoge-ide");
    bool has_display = *(g_getenv("DISPLAY") ?: "") || *(g_getenv("WAYLAND_DISPLAY") ?: "");

    if (!ide || !has_display)
        return fail(argv, AGOGE_ERROR_MISSING, "%s; agoge --help lists the commands",
                    ide ? "the IDE needs a display" : "this Agoge was built without its IDE");
    argv[0] = ide;
    execv(ide, argv);
    return fail(argv, AGOGE_ERROR_MISSING, "cannot start %s: %s", ide, g_strerror(errno));
}

static int invoke(const CliCommand *command, char **words)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(AgogeSettings) settings =
        agoge_settings_parse(command->name, (const char *const *)words, &error);
    if (!settings)
        return cli_report_failure(error, has_word(words, "--json"));
    if (!command->work != !agoge_settings_get_source_path(settings))
        return fail(words, AGOGE_ERROR_INPUT, "'%s' %s file; usage: agoge %s %s", command->name,
                    command->work ? "needs a" : "takes no", command->name, command->usage);

    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(AgogeSession) session = agoge_session_new(AGOGE_SESSION_ISOLATED);
    CliInvocation invocation = {command, settings, session, cancellable};
    cli_catch_interrupts(cancellable);
    agoge_session_set_cancellable(session, cancellable);
    if (command->main)
        return command->main(&invocation);
    if (g_file_test(agoge_settings_get_source_path(settings), G_FILE_TEST_IS_DIR))
        return cli_perform_each(&invocation);
    if (agoge_settings_get(settings, "watch"))
        return cli_watch(&invocation);

    g_autoptr(AgogeJob) job = agoge_job_new(session, settings);
    return cli_perform(&invocation, job);
}

/* Ends the words at "--", and returns those after it. */
static char **cut_off_program(char **words)
{
    while (*words && !g_str_equal(*words, "--"))
        words++;
    return g_steal_pointer(words) ? words + 1 : words;
}

static int dispatch(char **argv)
{
    char **words = argv + 1;
    const CliCommand *command = cli_find_command(*words);
    bool asks_help = g_strcmp0(*words, "help") == 0;
    char **program = command && command->wrap ? cut_off_program(words) : NULL;

    if (g_strcmp0(*words, "--complete") == 0)
        cli_complete(words + 1);
    else if (g_strcmp0(*words, "--manual") == 0)
        cli_print_manual();
    else if (asks_help || has_word(words, "--help") || has_word(words, "-h"))
        cli_print_help(asks_help ? cli_find_command(words[1]) : command);
    else if (g_strcmp0(*words, "--version") == 0)
        printf("agoge %s\n", agoge_get_version());
    else if (program)
        return command->wrap(words + 1, program);
    else if (command)
        return invoke(command, words + 1);
    else
        return are_files(words) ? open_ide(argv) : refuse_command(words);
    return 0;
}

int main(int argc, char **argv)
{
    /* Standard output is for results. */
    g_log_writer_default_set_use_stderr(TRUE);
    int status = dispatch(argv);

    if ((fflush(stdout) != 0 || ferror(stdout)) && status == 0) {
        fputs("agoge: error: cannot write to standard output\n", stderr);
        status = 2;
    }
    cli_pass_on_interrupt();
    return status;
}
