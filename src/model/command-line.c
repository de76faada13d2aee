/* Settings as words. GOption cannot read a joined -DN=4, and getopt is not safe in a library. */
#include <string.h>

#include "model/error.h"
#include "model/options.h"
#include "model/settings.h"
#include "model/text.h"

static const AgogeOption *find_short(const char *command, char letter, GError **error)
{
    for (size_t i = 0; i < agoge_get_n_options(); i++) {
        const AgogeOption *option = agoge_get_option(i);
        if (option->letter == letter && agoge_option_applies(option, command))
            return option;
    }
    return agoge_fail_null(error, AGOGE_ERROR_INPUT, "'%s' has no option -%c; see agoge --help",
                           command, letter);
}

static const AgogeOption *find_long(const char *command, const char *name, GError **error)
{
    size_t index;
    if (!agoge_option_find(name, &index, error))
        return NULL;
    if (agoge_option_applies(agoge_get_option(index), command))
        return agoge_get_option(index);
    return agoge_fail_null(error, AGOGE_ERROR_INPUT, "--%s does not apply to '%s'", name, command);
}

/* A second value would replace the first without a word, so a file might never be written. */
static bool check_is_first(const AgogeSettings *settings, const AgogeOption *option,
                           const char *assignment, GError **error)
{
    g_autofree char *name = g_strndup(assignment, strcspn(assignment, "="));
    return !agoge_settings_get_named(settings, option->name, name) ||
           agoge_fail(error, AGOGE_ERROR_INPUT, "--%s is given twice for '%s'", option->name, name);
}

static bool apply_flag(AgogeSettings *settings, const AgogeOption *option, const char *text,
                       GError **error)
{
    if (g_str_equal(option->name, "local") &&
        g_regex_match_simple("^[^=<>!]+=[^=]", text, G_REGEX_RAW, 0))
        option = find_long("run", "step-local", NULL);
    if (option->kind == AGOGE_OPTION_NAMED && !check_is_first(settings, option, text, error))
        return false;

    const char *joint = g_str_equal(option->name, "options") ? " "
                        : g_str_equal(option->name, "each")  ? ","
                                                             : NULL;
    const char *earlier = joint ? agoge_settings_get(settings, option->name) : NULL;
    g_autofree char *sum = earlier ? g_strjoin(joint, earlier, text, NULL) : NULL;
    return agoge_settings_set(settings, option->name, sum ? sum : text, error);
}

/* Moves `words` on to the flag's value if that is a word of its own. */
static bool read_flag(AgogeSettings *settings, const char *command, const char *const **words,
                      GError **error)
{
    const char *word = **words;
    const AgogeOption *option;
    const char *value;

    if (g_str_has_prefix(word, "-cl-"))
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "%s is a build option; pass it as --options '%s'", word, word);
    if (word[1] == '-') {
        g_autofree char *name = g_strndup(word + 2, strcspn(word + 2, "="));
        const char *equals = strchr(word, '=');
        option = find_long(command, name, error);
        value = equals ? equals + 1 : NULL;
    } else {
        option = find_short(command, word[1], error);
        value = word[2] ? word + 2 : NULL;
    }
    if (!option)
        return false;

    if (option->kind == AGOGE_OPTION_SWITCH)
        return value ? agoge_fail(error, AGOGE_ERROR_INPUT, "--%s takes no value", option->name)
                     : agoge_settings_set(settings, option->name, "true", error);
    if (!value && (!(*words)[1] || g_str_has_prefix((*words)[1], "--")))
        return agoge_fail(error, AGOGE_ERROR_INPUT, "%s needs a value: %s %s", word, word,
                          option->placeholder);
    return apply_flag(settings, option, value ? value : *++*words, error);
}

static bool read_operand(AgogeSettings *settings, const char *word, GError **error)
{
    bool is_cut = agoge_is_identifier(word) || g_ascii_isdigit(*word) || *word == '=';
    const char *equals = strchr(word, '=');
    const char *file = agoge_settings_get_source_path(settings);
    g_autofree char *name = g_strndup(word, strcspn(word, "="));

    if (equals && agoge_is_identifier(name))
        agoge_settings_set_value(settings, name, equals + 1);
    else if (!file)
        agoge_settings_set_source(settings, word, NULL);
    else
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "the file is already '%s', and '%s' is not NAME=VALUE%s", file, word,
                          is_cut ? "; write it with no spaces, or in quotes" : "");
    return true;
}

AgogeSettings *agoge_settings_parse(const char *command, const char *const *words, GError **error)
{
    g_autoptr(AgogeSettings) settings = agoge_settings_new();
    bool takes_flags = true;

    agoge_settings_set_make_up_values(settings, true);
    for (; *words; words++) {
        bool is_flag = takes_flags && (*words)[0] == '-' && (*words)[1];
        if (is_flag && g_str_equal(*words, "--"))
            takes_flags = false;
        else if (is_flag ? !read_flag(settings, command, &words, error)
                         : !read_operand(settings, *words, error))
            return NULL;
    }
    return g_steal_pointer(&settings);
}

static void append_assignment(GString *line, const char *name, const char *value)
{
    g_autofree char *word = g_strconcat(name, "=", value, NULL);
    agoge_append_shell_word(line, word);
}

static void append_option(GString *line, const AgogeSettings *settings, const AgogeOption *option)
{
    for (const char *const *item = agoge_settings_get_list(settings, option->name); *item; item++) {
        /* As a word of its own, such a value would be read as a flag. */
        if (g_str_has_prefix(*item, "--")) {
            g_autofree char *flag = g_strconcat("--", option->name, NULL);
            append_assignment(line, flag, *item);
            continue;
        }
        if (option->letter)
            g_string_append_printf(line, " -%c", option->letter);
        else
            g_string_append_printf(line, " --%s", option->name);

        if (option->kind == AGOGE_OPTION_NAMED)
            append_assignment(line, *item, agoge_settings_get_named(settings, option->name, *item));
        else if (option->kind != AGOGE_OPTION_SWITCH)
            agoge_append_shell_word(line, *item);
    }
}

char *agoge_settings_spell(const AgogeSettings *settings, const char *command, const char *path)
{
    GString *line = g_string_new("agoge");

    agoge_append_shell_word(line, command);
    if (path) {
        bool would_mislead = *path == '-' || (strchr(path, '=') && !strchr("./", *path));
        g_autofree char *word = g_strconcat(would_mislead ? "./" : "", path, NULL);
        agoge_append_shell_word(line, word);
    }
    for (const char *const *name = agoge_settings_get_value_names(settings); *name; name++) {
        const char *value = agoge_settings_get_value(settings, *name);
        if (value)
            append_assignment(line, *name, value);
    }
    for (size_t i = 0; i < agoge_get_n_options(); i++) {
        if (agoge_option_applies(agoge_get_option(i), command))
            append_option(line, settings, agoge_get_option(i));
    }
    return g_string_free(line, FALSE);
}
