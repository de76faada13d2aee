#include <string.h>

#include "model/error.h"
#include "model/settings.h"
#include "model/wording.h"
#include "source/source-file.h"
#include "source/source.h"

static bool is_macro_option(const char *word)
{
    return g_str_has_prefix(word, "-D") || g_str_has_prefix(word, "-U");
}

static bool is_preprocessor_option(const char *word)
{
    return is_macro_option(word) || g_str_has_prefix(word, "-I");
}

static char *to_directive(const char *word)
{
    const char *name = word + 2;
    const char *equals = strchr(name, '=');

    if (word[1] == 'U')
        return g_strdup_printf("#undef %s\n", name);
    if (!equals)
        return g_strdup_printf("#define %s 1\n", name);
    return g_strdup_printf("#define %.*s %s\n", (int)(equals - name), name, equals + 1);
}

/* Whether a line break, an open comment or a last backslash would let it reach the next line. */
static bool stays_on_its_line(const char *word)
{
    g_autofree char *directive = to_directive(word);
    g_autoptr(AgogeSourceFile) file =
        agoge_source_file_new("", g_strconcat(directive, "#endif\n", NULL));

    return !strpbrk(word, "\r\n") && !strstr(word, "?\?/") && file->directives->len == 2;
}

static bool check_macro_option(const char *word, GError **error)
{
    const char *name = word + 2;
    size_t length = agoge_identifier_length(name);
    const char *flag = agoge_word_advice(AGOGE_ADVICE_MACRO_FLAG, word[1] == 'D' ? "D" : "U");
    g_autofree char *shown = g_strescape(name, "\"");

    if (length == 0 || g_ascii_isdigit(*name) || (name[length] && !strchr("=(", name[length])))
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "%s'%s' does not start with a macro's name; write %sNAME=VALUE", flag,
                          shown, agoge_word_advice(AGOGE_ADVICE_MACRO_FLAG, "D"));
    if (!stays_on_its_line(word))
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "%s'%s': a macro must be one line, with no open comment and no "
                          "backslash at its end",
                          flag, shown);
    return true;
}

static bool add_split(GPtrArray *words, const char *line, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_auto(GStrv) split = NULL;

    if (!g_shell_parse_argv(line, NULL, &split, &cause)) {
        if (cause->code == G_SHELL_ERROR_EMPTY_STRING)
            return true;
        return agoge_fail(error, AGOGE_ERROR_INPUT, "%s has an unclosed quote: %s",
                          agoge_word_setter("options"), line);
    }
    for (size_t i = 0; split[i]; i++) {
        const char *word = split[i];
        const char *value = is_preprocessor_option(word) && !word[2] ? split[++i] : "";
        if (!value)
            return agoge_fail(error, AGOGE_ERROR_INPUT, "%s in %s needs a value", word,
                              agoge_word_setter("options"));
        g_ptr_array_add(words, g_strconcat(word, value, NULL));
    }
    return true;
}

static void add_joined(GPtrArray *words, const char *flag, const char *const *values)
{
    for (; *values; values++)
        g_ptr_array_add(words, g_strconcat(flag, *values, NULL));
}

char **agoge_build_options_collect(const AgogeSettings *settings, GError **error)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    const char *line = agoge_settings_get_options(settings)->build_options;

    /* The first folder and the last macro win, so the flags override --options in both cases. */
    add_joined(words, "-I", agoge_settings_get_options(settings)->includes);
    if (line && !add_split(words, line, error))
        return NULL;
    add_joined(words, "-D", agoge_settings_get_options(settings)->defines);

    for (size_t i = 0; i < words->len; i++) {
        if (is_macro_option(words->pdata[i]) && !check_macro_option(words->pdata[i], error))
            return NULL;
    }
    return (char **)g_ptr_array_free(g_steal_pointer(&words), FALSE);
}

char *agoge_build_options_for_driver(const char *const *options)
{
    GString *text = g_string_new(NULL);

    for (; *options; options++) {
        if (is_preprocessor_option(*options))
            continue;
        if (text->len)
            g_string_append_c(text, ' ');
        g_string_append_printf(text, strchr(*options, ' ') ? "\"%s\"" : "%s", *options);
    }
    return g_string_free(text, FALSE);
}

static bool is_standard_option(const char *word)
{
    return g_regex_match_simple(
        "^-(w|Werror|cl-(std=CL[0-9.]+|single-precision-constant|denorms-are-zero|opt-disable|"
        "fp32-correctly-rounded-divide-sqrt|strict-aliasing|uniform-work-group-size|mad-enable|"
        "no-signed-zeros|unsafe-math-optimizations|finite-math-only|fast-relaxed-math|"
        "no-subgroup-ifp|kernel-arg-info))$",
        word, G_REGEX_DOLLAR_ENDONLY | G_REGEX_RAW, 0);
}

const char **agoge_build_options_list_standard(const char *const *options)
{
    const char **standard = g_new0(const char *, g_strv_length((char **)options) + 1);

    for (size_t count = 0; *options; options++) {
        if (!is_preprocessor_option(*options) && is_standard_option(*options))
            standard[count++] = *options;
    }
    return standard;
}

bool agoge_build_options_are_standard(const char *const *options)
{
    for (; *options; options++) {
        if (!is_preprocessor_option(*options) && !is_standard_option(*options))
            return false;
    }
    return true;
}

char *agoge_driver_options_from_environment(void)
{
    return g_strjoin("\n", g_getenv("POCL_EXTRA_BUILD_FLAGS") ?: "",
                     g_getenv("AMD_OCL_BUILD_OPTIONS") ?: "",
                     g_getenv("AMD_OCL_BUILD_OPTIONS_APPEND") ?: "", NULL);
}

bool agoge_driver_options_allow_non_uniform_groups(const char *options)
{
    const char *standard = g_strrstr(options, "-cl-std=");

    return standard && g_ascii_strncasecmp(standard, "-cl-std=CL1", strlen("-cl-std=CL1")) != 0 &&
           !strstr(options, "-cl-uniform-work-group-size");
}

static bool is_overridden(const char *const *option)
{
    size_t length = agoge_identifier_length(*option + 2);

    for (const char *const *later = option + 1; *later; later++) {
        if (is_macro_option(*later) && agoge_identifier_length(*later + 2) == length &&
            strncmp(*later + 2, *option + 2, length) == 0)
            return true;
    }
    return false;
}

char *agoge_build_options_to_directives(const char *const *options)
{
    GString *text = g_string_new(NULL);

    for (; *options; options++) {
        if (!is_macro_option(*options) || is_overridden(options))
            continue;
        g_autofree char *directive = to_directive(*options);
        g_string_append(text, directive);
    }
    return g_string_free(text, FALSE);
}

bool agoge_driver_options_allow_reordering(const char *options)
{
    g_autofree char *more = agoge_driver_options_from_environment();
    g_autofree char *all = g_strjoin(" ", options, more, NULL);

    return strstr(all, "-math") || strstr(all, "-cl-mad-enable") ||
           strstr(all, "-cl-no-signed-zeros") || strstr(all, "-ffp-");
}
