#include "source/macros.h"

#include <string.h>

#include "source/source-file.h"

/* Macros that double their argument grow without bound, and a header's name is short. */
#define MOST_REPLACEMENTS 200
#define LONGEST_EXPANSION 8192

typedef struct {
    char *name;
    char *definition;
    char **params; /* NULL unless it takes arguments */
    const char *body;
    bool is_certain;
    bool is_ambiguous;
    bool is_being_expanded;
} Macro;

typedef struct {
    GHashTable *macros;
    const char **ambiguous;
    unsigned n_replacements;
} MacroExpander;

static void expand(MacroExpander *self, const char *text, GString *out);

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t");
}

static size_t token_length(const char *text)
{
    const char *quote = *text == '"' ? strchr(text + 1, '"') : NULL;

    if (quote)
        return (size_t)(quote + 1 - text);
    return g_str_has_prefix(text, "##") ? 2 : MAX(agoge_identifier_length(text), 1);
}

size_t agoge_brackets_length(const char *text)
{
    unsigned depth = 0;

    if (*skip_spaces(text) != '(')
        return 0;
    for (const char *at = text; *at; at += token_length(at)) {
        depth += *at == '(';
        if (*at == ')' && --depth == 0)
            return (size_t)(at + 1 - text);
    }
    return 0;
}

/* `text` starts with brackets. */
static char **split_brackets(const char *text)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    const char *start = skip_spaces(text) + 1;

    for (const char *at = start;; at += *at == '(' ? agoge_brackets_length(at) : token_length(at)) {
        if (*at != ',' && *at != ')')
            continue;
        g_ptr_array_add(items, g_strstrip(g_strndup(start, (size_t)(at - start))));
        if (*at == ')')
            return (char **)g_ptr_array_free(g_steal_pointer(&items), FALSE);
        start = at + 1;
    }
}

static void macro_free(gpointer data)
{
    Macro *macro = data;

    g_free(macro->name);
    g_free(macro->definition);
    g_strfreev(macro->params);
    g_free(macro);
}

static Macro *macro_new(const char *definition)
{
    Macro *macro = g_new0(Macro, 1);
    size_t length = agoge_identifier_length(definition);

    macro->name = g_strndup(definition, length);
    macro->definition = g_strdup(definition + length);
    size_t brackets = definition[length] == '(' ? agoge_brackets_length(macro->definition) : 0;
    macro->params = brackets ? split_brackets(macro->definition) : NULL;
    macro->body = skip_spaces(macro->definition + brackets);
    return macro;
}

GHashTable *agoge_macros_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, macro_free);
}

void agoge_macros_define(GHashTable *macros, const char *definition, AgogeCertainty certainty)
{
    Macro *macro = macro_new(definition);
    Macro *earlier = g_hash_table_lookup(macros, macro->name);

    if (!earlier || certainty == AGOGE_DEFINED_CERTAINLY) {
        macro->is_certain = certainty == AGOGE_DEFINED_CERTAINLY;
        g_hash_table_replace(macros, macro->name, macro);
        return;
    }
    if (!earlier->is_certain || certainty != AGOGE_DEFINED_AS_DEFAULT)
        earlier->is_ambiguous |= !g_str_equal(earlier->body, macro->body);
    macro_free(macro);
}

void agoge_macros_undefine(GHashTable *macros, const char *name, bool is_certain)
{
    Macro *macro = g_hash_table_lookup(macros, name);

    if (is_certain)
        g_hash_table_remove(macros, name);
    else if (macro)
        macro->is_certain = false;
}

/* NULL unless `token` starts with the name of a parameter. */
static const char *find_argument(const Macro *macro, char **arguments, const char *token)
{
    size_t length = token_length(token);

    for (size_t i = 0; arguments && macro->params[i] && arguments[i]; i++) {
        if (strlen(macro->params[i]) == length && strncmp(macro->params[i], token, length) == 0)
            return arguments[i];
    }
    return NULL;
}

static char *substitute(MacroExpander *self, const Macro *macro, char **arguments)
{
    GString *out = g_string_new(NULL);
    bool is_pasted = false;

    for (const char *at = macro->body; *at && out->len < LONGEST_EXPANSION;) {
        const char *end = at + token_length(at);
        const char *next = skip_spaces(end);
        const char *argument = find_argument(macro, arguments, at);
        const char *quoted = *at == '#' && *next ? find_argument(macro, arguments, next) : NULL;

        if (g_str_has_prefix(at, "##")) {
            g_string_truncate(out, strlen(g_strchomp(out->str)));
            end = next;
        } else if (quoted) {
            g_string_append_printf(out, "\"%s\"", quoted);
            end = next + token_length(next);
        } else if (!argument) {
            g_string_append_len(out, at, end - at);
        } else if (is_pasted || g_str_has_prefix(next, "##")) {
            g_string_append(out, argument);
        } else {
            expand(self, argument, out);
        }
        is_pasted = g_str_has_prefix(at, "##");
        at = end;
    }
    return g_string_free(out, FALSE);
}

static void replace(MacroExpander *self, Macro *macro, const char *after_name, GString *out)
{
    g_auto(GStrv) arguments = macro->params ? split_brackets(after_name) : NULL;
    g_autofree char *body = substitute(self, macro, arguments);

    if (macro->is_ambiguous)
        *self->ambiguous = macro->name;
    macro->is_being_expanded = true;
    expand(self, body, out);
    macro->is_being_expanded = false;
}

static void expand(MacroExpander *self, const char *text, GString *out)
{
    while (*text && out->len < LONGEST_EXPANSION) {
        g_autofree char *token = g_strndup(text, token_length(text));
        Macro *macro = g_hash_table_lookup(self->macros, token);

        text += strlen(token);
        size_t brackets = macro && macro->params ? agoge_brackets_length(text) : 0;
        if (!macro || macro->is_being_expanded || (macro->params && !brackets) ||
            ++self->n_replacements > MOST_REPLACEMENTS) {
            g_string_append(out, token);
            continue;
        }
        replace(self, macro, text, out);
        text += brackets;
    }
}

char *agoge_macros_expand(GHashTable *macros, const char *text, const char **ambiguous)
{
    GString *out = g_string_new(NULL);

    expand(&(MacroExpander){macros, ambiguous}, text, out);
    return g_strstrip(g_string_free(out, FALSE));
}
