/* `agoge --complete WORD... PART`: what a shell may put in place of PART, one word a line. No
 * output leaves the shell to offer files. */
#include <stdio.h>
#include <string.h>

#include "cli.h"

static void offer(const char *part, const char *before, const char *name, const char *after)
{
    g_autofree char *word = g_strconcat(before, name, after, NULL);

    if (g_str_has_prefix(word, part))
        puts(word);
}

static void offer_commands(const char *part)
{
    for (const CliCommand *command = cli_commands; command->name; command++)
        offer(part, "", command->name, "");
    if (*part == '-') {
        offer(part, "--", "help", "");
        offer(part, "--", "version", "");
    }
}

static void offer_options(const CliCommand *command, const char *part)
{
    for (size_t i = 0; i < agoge_get_n_options(); i++) {
        const AgogeOption *option = agoge_get_option(i);
        bool is_of_use = command->work || command->wrap || g_str_equal(option->name, "json");
        if (is_of_use && agoge_option_applies(option, command->name))
            offer(part, "--", option->name, "");
    }
    offer(part, "--", "help", "");
}

/* The option whose value follows `word`, or NULL. */
static const AgogeOption *find_open_option(const CliCommand *command, const char *word)
{
    for (size_t i = 0; word[0] == '-' && word[1] && i < agoge_get_n_options(); i++) {
        const AgogeOption *option = agoge_get_option(i);
        bool is_named = word[1] == '-' ? g_str_equal(word + 2, option->name)
                                       : word[1] == option->letter && !word[2];
        if (is_named && option->placeholder && agoge_option_applies(option, command->name))
            return option;
    }
    return NULL;
}

static void offer_names(AgogeJob *job, bool wants_kernels, const char *part)
{
    agoge_job_analyze(job, NULL);

    const AgogeSignature *signature = agoge_result_get_signature(agoge_job_get_result(job));
    const AgogeSettings *settings = agoge_job_get_settings(job);
    const char *chosen = agoge_settings_get(settings, "kernel");

    if (agoge_settings_has_steps(settings)) {
        for (const char *const *name = agoge_settings_get_value_names(settings); *name; name++)
            offer(part, "", *name, "=");
        return;
    }
    for (size_t i = 0; signature && i < agoge_signature_get_n_kernels(signature); i++) {
        const AgogeKernel *kernel = agoge_signature_get_kernel(signature, i);
        if (wants_kernels) {
            offer(part, "", kernel->name, "");
        } else if (!chosen || g_str_equal(chosen, kernel->name)) {
            for (size_t j = 0; j < kernel->n_params; j++)
                offer(part, "", kernel->params[j]->name, "=");
        }
    }
}

/* The shell passes words as they were typed. */
static char *expand(const char *word)
{
    g_autofree char *plain = g_shell_unquote(word, NULL);

    if (plain && g_str_has_prefix(word, "~/"))
        return g_strconcat(g_get_home_dir(), plain + 1, NULL);
    return g_strdup(plain ? plain : word);
}

static void offer_from_file(const CliCommand *command, char **words, size_t count,
                            bool wants_kernels, const char *part)
{
    g_auto(GStrv) expanded = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++)
        expanded[i] = expand(words[i]);

    g_autoptr(AgogeSettings) settings =
        agoge_settings_parse(command->name, (const char *const *)expanded, NULL);
    const char *path = settings ? agoge_settings_get_source_path(settings) : NULL;
    if (!path || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return;

    g_autoptr(AgogeSession) session = agoge_session_new(AGOGE_SESSION_ISOLATED);
    g_autoptr(AgogeJob) job = agoge_job_new(session, settings);
    offer_names(job, wants_kernels, part);
}

static void offer_setting(const CliCommand *command, char **words, size_t count, const char *part)
{
    const AgogeOption *option = count > 0 ? find_open_option(command, words[count - 1]) : NULL;
    bool wants_kernels = option && g_str_equal(option->name, "kernel");

    if (!option && *part == '-')
        offer_options(command, part);
    else if (command->work && !strchr(part, '=') &&
             (!option || wants_kernels || option->kind == AGOGE_OPTION_NAMED))
        offer_from_file(command, words, option ? count - 1 : count, wants_kernels, part);
}

void cli_complete(char **words)
{
    size_t count = g_strv_length(words);
    const CliCommand *command = cli_find_command(words[0]);

    if (count == 1)
        offer_commands(words[0]);
    else if (command)
        offer_setting(command, words + 1, count - 2, words[count - 1]);
}
