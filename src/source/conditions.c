/* Conditions are not evaluated here, so every branch counts, and every definition of a macro. A
 * question too many costs little, but one too few lets libclang take another branch. */
#include "source/conditions.h"

#include <string.h>

#include "model/each.h"
#include "source/macros.h"
#include "source/source-file.h"

typedef struct {
    GHashTable *questions;
    GHashTable *definitions; /* name -> array of all that has followed it in a #define so far */
    GHashTable *macros;      /* of source/macros.h */

    /* For the file and each open branch, the names that it has defined or undefined. Whatever the
     * driver had under such a name is gone. */
    GPtrArray *settled;
} QuestionFinder;

/* What one condition reaches. */
typedef struct {
    QuestionFinder *finder;
    GHashTable *names;
    GHashTable *arguments; /* those of the names that stand in the brackets of a call */
    bool pastes;
} Condition;

static const char *const tests[] = {"__has_attribute", "__has_builtin", "__has_extension",
                                    "__has_feature"};

static GHashTable *new_set(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static size_t literal_length(const char *text)
{
    size_t length = 1;

    while (text[length] && text[length] != *text)
        length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    return length + (text[length] != '\0');
}

/* The next identifier, past which `*text` moves; or NULL. */
static char *take_name(const char **text)
{
    while (**text) {
        const char *start = *text;
        size_t length = agoge_identifier_length(start);

        *text += *start == '"' || *start == '\'' ? literal_length(start) : MAX(length, 1);
        if (length && !g_ascii_isdigit(*start))
            return g_strndup(start, length);
    }
    return NULL;
}

/* Whether a driver could define it. A probe that asked about any other might not build. */
static bool is_askable(const char *name)
{
    return g_str_is_ascii(name) && !g_str_equal(name, "defined") &&
           !g_str_has_prefix(name, "__VA_") && !g_str_has_prefix(name, AGOGE_ONCE_PREFIX);
}

static void ask_about(QuestionFinder *self, const char *name)
{
    for (guint i = 0; i < self->settled->len; i++) {
        if (g_hash_table_contains(self->settled->pdata[i], name))
            return;
    }
    if (is_askable(name))
        g_hash_table_add(self->questions, g_strdup(name));
}

static void ask_about_next_name(QuestionFinder *self, const char **text, const char *params)
{
    g_autofree char *name = take_name(text);

    if (name && !agoge_text_mentions(params, name, strlen(name)))
        ask_about(self, name);
}

typedef struct {
    const char *definition;
    bool is_argument;
} Upcoming;

static void reach(Condition *condition, const char *name, bool is_argument, GArray *unread)
{
    const GPtrArray *definitions = g_hash_table_lookup(condition->finder->definitions, name);
    bool is_new = g_hash_table_add(condition->names, g_strdup(name));

    is_new |= is_argument && g_hash_table_add(condition->arguments, g_strdup(name));
    ask_about(condition->finder, name);
    for (guint i = 0; is_new && definitions && i < definitions->len; i++)
        g_array_append_vals(unread, &(Upcoming){definitions->pdata[i], is_argument}, 1);
}

static void read_expression(Condition *condition, const char *text, const char *params,
                            bool is_argument, GArray *unread)
{
    const char *call_end = text;

    condition->pastes |= strstr(text, "##") != NULL;
    for (char *name; (name = take_name(&text)); g_free(name)) {
        if (g_str_equal(name, "defined")) {
            ask_about_next_name(condition->finder, &text, params);
            continue;
        }
        if (!agoge_text_mentions(params, name, strlen(name)))
            reach(condition, name, is_argument || text < call_end, unread);
        if (text >= call_end)
            call_end = text + agoge_brackets_length(text);
    }
}

/* With the bodies of the macros that it names, and of those that they name. */
static void read_with_macros(Condition *condition, const char *text)
{
    g_autoptr(GArray) unread = g_array_new(FALSE, FALSE, sizeof(Upcoming));

    read_expression(condition, text, "", false, unread);
    for (guint i = 0; i < unread->len; i++) {
        Upcoming next = g_array_index(unread, Upcoming, i);
        size_t brackets = *next.definition == '(' ? agoge_brackets_length(next.definition) : 0;
        g_autofree char *params = g_strndup(next.definition, brackets);
        read_expression(condition, next.definition + brackets, params, next.is_argument, unread);
    }
}

/* A test may get its argument through macros, so it is asked about every argument in reach. */
static void ask_tests(const Condition *condition)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tests); i++) {
        GHashTableIter iter;
        const char *name;

        if (!g_hash_table_contains(condition->names, tests[i]))
            continue;
        g_hash_table_iter_init(&iter, condition->arguments);
        while (g_hash_table_iter_next(&iter, (gpointer *)&name, NULL)) {
            if (is_askable(name))
                g_hash_table_add(condition->finder->questions,
                                 g_strdup_printf("%s(%s)", tests[i], name));
        }
    }
}

static void read_condition(QuestionFinder *self, const char *text)
{
    g_autoptr(GHashTable) names = new_set();
    g_autoptr(GHashTable) arguments = new_set();
    Condition condition = {self, names, arguments};

    read_with_macros(&condition, text);
    /* A name that ## makes stands in no text. */
    if (condition.pastes) {
        const char *ambiguous;
        g_autofree char *expanded = agoge_macros_expand(self->macros, text, &ambiguous);
        read_with_macros(&condition, expanded);
    }
    ask_tests(&condition);
}

static void note_definition(QuestionFinder *self, const char *name, const char *line)
{
    GPtrArray *definitions = g_hash_table_lookup(self->definitions, name);

    if (!definitions) {
        definitions = g_ptr_array_new();
        g_hash_table_insert(self->definitions, g_strdup(name), definitions);
    }
    g_ptr_array_add(definitions, (gpointer)(line + strlen(name)));
    agoge_macros_define(self->macros, line, AGOGE_DEFINED_PERHAPS);
}

static GHashTable *get_innermost(const QuestionFinder *self)
{
    return self->settled->pdata[self->settled->len - 1];
}

static void settle(QuestionFinder *self, const AgogeDirective *directive)
{
    char *name = g_strndup(directive->rest, agoge_identifier_length(directive->rest));

    if (get_innermost(self) == self->settled->pdata[0]) {
        g_hash_table_remove(self->definitions, name);
        agoge_macros_undefine(self->macros, name, true);
    }
    if (agoge_directive_is(directive, "define"))
        note_definition(self, name, directive->rest);
    g_hash_table_add(get_innermost(self), name);
}

static bool is_condition(const AgogeDirective *directive)
{
    return g_str_has_prefix(directive->name, "if") || g_str_has_prefix(directive->name, "elif");
}

static void read_directive(QuestionFinder *self, const AgogeDirective *directive)
{
    const char *rest = directive->rest;

    if (agoge_directive_ends_branch(directive) && self->settled->len > 1)
        g_ptr_array_remove_index(self->settled, self->settled->len - 1);

    if (agoge_directive_is(directive, "define") || agoge_directive_is(directive, "undef"))
        settle(self, directive);
    else if (is_condition(directive) && g_str_has_suffix(directive->name, "def"))
        ask_about_next_name(self, &rest, "");
    else if (is_condition(directive))
        read_condition(self, rest);

    /* Past a header with #pragma once, its lines have been read, here or earlier. */
    if (is_condition(directive) && g_str_has_prefix(directive->rest, AGOGE_ONCE_PREFIX))
        g_ptr_array_add(self->settled, g_hash_table_ref(get_innermost(self)));
    else if (is_condition(directive) || agoge_directive_is(directive, "else"))
        g_ptr_array_add(self->settled, new_set());
}

/* Whether the body of a macro has the operator #, which makes a string. */
static bool has_quoting(const char *body)
{
    for (const char *at = body; (at = strchr(at, '#')); at += 2) {
        if (at[1] != '#')
            return true;
    }
    return false;
}

static bool passes_on_to(const GPtrArray *definitions, GHashTable *quoters)
{
    bool is_found = false;

    for (guint i = 0; i < definitions->len; i++) {
        const char *text = definitions->pdata[i];
        is_found |= has_quoting(text);
        for (char *name; !is_found && (name = take_name(&text)); g_free(name))
            is_found = g_hash_table_contains(quoters, name);
    }
    return is_found;
}

/* Anywhere else in the code, a macro that libclang lacks is an error. In a string it would go
 * unnoticed, so the arguments of macros that may make one are read like conditions. */
static void read_quoted_arguments(QuestionFinder *self, const char *text)
{
    g_autoptr(GHashTable) quoters = new_set();

    for (guint known = G_MAXUINT; known != g_hash_table_size(quoters);) {
        GHashTableIter iter;
        gpointer name, definitions;

        known = g_hash_table_size(quoters);
        g_hash_table_iter_init(&iter, self->definitions);
        while (g_hash_table_iter_next(&iter, &name, &definitions)) {
            if (passes_on_to(definitions, quoters))
                g_hash_table_add(quoters, g_strdup(name));
        }
    }
    for (char *name; g_hash_table_size(quoters) && (name = take_name(&text)); g_free(name)) {
        if (!g_hash_table_contains(quoters, name))
            continue;
        g_autofree char *arguments = g_strndup(text, agoge_brackets_length(text));
        read_condition(self, arguments);
    }
}

static bool may_have_questions(const AgogeSource *source)
{
    for (guint i = 0; i < source->files->len; i++) {
        const AgogeSourceFile *file = source->files->pdata[i];
        for_each_in (const AgogeDirective, directive, file->directives) {
            if (is_condition(directive) || has_quoting(directive->rest))
                return true;
        }
    }
    return false;
}

static int names_first(gconstpointer a, gconstpointer b)
{
    const char *one = *(char *const *)a, *other = *(char *const *)b;
    return g_str_has_suffix(one, ")") - g_str_has_suffix(other, ")") ?: strcmp(one, other);
}

static void find_questions(const char *flat_text, GPtrArray *list)
{
    g_autoptr(AgogeSourceFile) flat = agoge_source_file_new("", g_strdup(flat_text));
    g_autoptr(GHashTable) questions = new_set();
    g_autoptr(GHashTable) definitions =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) macros = agoge_macros_new();
    g_autoptr(GPtrArray) settled =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    QuestionFinder self = {questions, definitions, macros, settled};

    g_ptr_array_add(settled, new_set());
    for_each_in (const AgogeDirective, directive, flat->directives)
        read_directive(&self, directive);
    read_quoted_arguments(&self, flat_text);

    g_autofree gpointer *found = g_hash_table_get_keys_as_array(questions, NULL);
    for (gpointer *question = found; *question; question++)
        g_ptr_array_add(list, g_strdup(*question));
}

GPtrArray *agoge_source_list_questions(const AgogeSource *source)
{
    GPtrArray *list = g_ptr_array_new_null_terminated(1, g_free, TRUE);

    if (may_have_questions(source))
        find_questions(source->flat_text, list);
    g_ptr_array_sort(list, names_first);
    return list;
}
