#include "lib/call/advice.h"

#include <agoge/unstable/advice.h>

#include <string.h>

#include "model/diagnostic.h"

const AgogeTerms agoge_c_terms = {
    .global = "agoge_call_set_global()",
    .local = "agoge_call_set_local()",
    .offset = "agoge_call_set_offset()",
    .device = "the option \"device\"",
    .kernel = "its name",
};

static void drop_example(GString *text)
{
    const char *start = strstr(text->str, ", as in ");

    if (start && g_str_has_suffix(start, "=FILE"))
        g_string_truncate(text, (size_t)(start - text->str));
}

static void replace_pattern(GString *text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autofree char *replaced = g_regex_replace(regex, text->str, -1, 0, replacement, 0, NULL);

    g_string_assign(text, replaced);
}

char *agoge_advice_reword(const char *message, const AgogeTerms *terms)
{
    const struct {
        const char *before;
        const char *flag;
        const char *term;
    } phrases[] = {
        {"with ", "--global", terms->global},
        {"with ", "--local", terms->local},
        {"with ", "--offset", terms->offset},
        {"with ", "--device", terms->device},
        {"with ", "-k NAME", terms->kernel},
        {"smaller ", "--local", "local size"},
        {"", "--global", "the global size"},
        {"", "--local", "the local size"},
        {"", " (--timeout)", ""},
        {"", "--iterations: ", "iterations: "},
        {"", "--memory makes", "a memory flag makes"},
        {"", "--memory ", "the memory flags of "},
    };
    GString *text = g_string_new(message);

    if (strstr(message, "=fill:"))
        replace_pattern(text, "; set it with (\\S+)=fill:VALUE", "; pass '\\1' with its start");
    if (strstr(message, " --")) {
        replace_pattern(text, "(\\d) --(global|local) ", "\\1 and --\\2 ");
        replace_pattern(text, ", and --format \\S+ makes it grey", "");
        replace_pattern(text, "; --each (\\S+) runs the kernel on each slice",
                        "; the kernel may be meant for one slice of '\\1'");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(phrases); i++) {
        g_autofree char *old = g_strconcat(phrases[i].before, phrases[i].flag, NULL);
        g_autofree char *new = g_strconcat(phrases[i].before, phrases[i].term, NULL);
        g_string_replace(text, old, new, 0);
    }
    drop_example(text);
    return g_string_free(text, FALSE);
}

char *agoge_advice_remove(const char *message)
{
    static const char *const openings[] = {"; set it with ", "; give your own"};
    static const AgogeTerms terms = {"the global size", "the local size", "the offset",
                                     "the choice of device", "its name"};
    g_autoptr(GString) text = g_string_new(message);

    for (size_t i = 0; i < G_N_ELEMENTS(openings); i++) {
        for (const char *start; (start = strstr(text->str, openings[i]));)
            g_string_erase(text, start - text->str, (gssize)strcspn(start + 1, ";\n") + 1);
    }
    g_string_replace(text, "given with --global", "given", 0);
    g_string_replace(text, "given with --local", "given", 0);
    return agoge_advice_reword(text->str, &terms);
}

bool agoge_advice_reword_error(GError **error, const AgogeTerms *terms)
{
    if (error && *error) {
        g_autofree char *old = (*error)->message;
        (*error)->message = agoge_advice_reword(old, terms);
    }
    return false;
}

AgogeDiagnostics *agoge_advice_reword_all(const AgogeDiagnostics *list, const AgogeTerms *terms)
{
    AgogeDiagnostics *reworded = agoge_diagnostics_new();

    for (size_t i = 0; i < agoge_diagnostics_get_count(list); i++) {
        AgogeDiagnostic diagnostic = *agoge_diagnostics_get(list, i);
        g_autofree char *message = agoge_advice_reword(diagnostic.message, terms);
        diagnostic.message = message;
        agoge_diagnostics_add_copy(reworded, &diagnostic);
    }
    return reworded;
}
