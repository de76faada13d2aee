#include "analyzer/driver-header.h"

#include <string.h>

#include "model/text.h"

static const char header_start[] = "#pragma clang system_header\n"
                                   "#define __AGOGE_PASTE(a, b) a##b\n";

/* Whether it has a name with a leading underscore, other than the language's own. */
static bool has_private_name(const char *expansion)
{
    return g_regex_match_simple("\\b_(?!_(global|local|constant|private|generic|kernel|"
                                "read_only|write_only|read_write)\\b)",
                                expansion, G_REGEX_RAW, 0);
}

/* With PoCL's "#define sin _cl_sin", libclang would know no sin. So a name that stands for
 * something of the driver's own is only made to count as defined. In a condition it is 0 either
 * way. */
static void define_name(GString *text, const char *name, const char *expansion)
{
    if (g_str_equal(name, expansion) || has_private_name(expansion))
        g_string_append_printf(text, "#ifndef %s\n#define %s %s\n#endif\n", name, name,
                               agoge_is_identifier(expansion) ? name : expansion);
    else
        g_string_append_printf(text, "#undef %s\n#define %s %s\n", name, name, expansion);
}

/* The test becomes a macro that looks its argument up among the answers. Clang expands the argument
 * of __has_attribute first, but not that of the others. */
static void define_test(GString *text, const char *test, const char *argument, bool is_true)
{
    bool expands = g_str_equal(test, "__has_attribute");

    g_string_append_printf(text, "#ifdef %s\n#undef %s\n", test, test);
    g_string_append_printf(text, "#define %s(x) %s%s_%s\n#endif\n", test,
                           expands ? "__AGOGE_PASTE(__agoge" : "__agoge", test,
                           expands ? ", x)" : "##x");
    g_string_append_printf(text, "#define __agoge%s_%s %d\n", test, argument, is_true);
}

static void add_answer(GString *text, const char *answer)
{
    g_auto(GStrv) sides = g_strsplit(answer, "=", 2);
    g_auto(GStrv) call = g_strsplit_set(*answer ? sides[0] : "", "()", 3);

    if (!call[0])
        return;
    if (call[1])
        define_test(text, call[0], call[1], sides[1] != NULL);
    else if (sides[1])
        define_name(text, sides[0], sides[1]);
    else
        g_string_append_printf(text, "#undef %s\n", sides[0]);
}

static bool clang_defines(const char *headers, const char *name)
{
    static char *base;
    g_autofree char *path = g_build_filename(headers, "opencl-c-base.h", NULL);
    g_autofree char *start = g_strconcat("#define ", name, NULL);

    if (!base && !g_file_get_contents(path, &base, NULL, NULL))
        return false;
    for (const char *at = base; (at = strstr(at, start));) {
        at += strlen(start);
        if (!g_ascii_isalnum(*at) && *at != '_')
            return true;
    }
    return false;
}

/* A driver gets -D and -U after its own header, and libclang before, which would undo -DM_PI=3. */
static void repeat_option(GString *text, const char *option, const char *headers)
{
    const char *macro = option + strlen("-D");
    const char *value = strchr(macro, '=');
    g_autofree char *name = g_strndup(macro, strcspn(macro, "=("));

    if (!clang_defines(headers, name))
        return;
    g_string_append_printf(text, "#undef %s\n", name);
    if (option[1] == 'D')
        g_string_append_printf(text, "#define %.*s %s\n", (int)strcspn(macro, "="), macro,
                               value ? value + 1 : "1");
}

char *agoge_driver_header_write(const AgogeAnalysisInput *input, const char *headers)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (const char **answer = input->answers; *answer; answer++)
        add_answer(text, *answer);
    for (const char **option = input->options; *option; option++) {
        if (g_str_has_prefix(*option, "-D") || g_str_has_prefix(*option, "-U"))
            repeat_option(text, *option, headers);
    }
    return text->len ? g_strconcat(header_start, text->str, NULL) : NULL;
}
