#include "analyzer/rewrite/expansion.h"

#include <string.h>

#define LEXEME(array, index) g_array_index(array, Lexeme, index)

typedef struct {
    GPtrArray *params; /* interned names; NULL unless it takes arguments */
    bool is_variadic;
    GArray *body;
    bool is_being_expanded;
} Definition;

/* What is left to read, with the next lexeme last. */
typedef struct {
    Lexeme lexeme;
    Definition *ended; /* in place of a lexeme: this macro's text ends here */
    GArray *directive; /* likewise: the lexemes of one, from its name on */
} Unread;

typedef struct {
    AgogeUnit *unit;
    CXFile file;
    GHashTable *own;      /* interned name -> Definition */
    GHashTable *standard; /* likewise, read when first needed; NULL for one that is undefined */
    GHashTable *pushed;   /* interned name -> GSList of those, by #pragma push_macro */
    GPtrArray *definitions;
    bool expands_standard;
    unsigned counter;
} Preprocessor;

/* Of one use of a macro. */
typedef struct {
    GArray *written;
    GArray *expanded; /* once, or __COUNTER__ would count on; NULL until then */
} Argument;

static GArray *expand_all(Preprocessor *self, const Lexeme *lexemes, size_t count);

static GArray *lexemes_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Lexeme));
}

static bool is(const GArray *lexemes, size_t index, const char *text)
{
    return index < lexemes->len && g_str_equal(LEXEME(lexemes, index).text, text);
}

static void definition_free(gpointer data)
{
    Definition *macro = data;

    g_clear_pointer(&macro->params, g_ptr_array_unref);
    g_array_unref(macro->body);
    g_free(macro);
}

/* `name` is the index of the macro's name. */
static Definition *read_definition(Preprocessor *self, const GArray *lexemes, size_t name)
{
    Definition *macro = g_new0(Definition, 1);
    size_t at = name + 1;

    if (is(lexemes, at, "(") && !LEXEME(lexemes, at).follows_space) {
        macro->params = g_ptr_array_new();
        for (at++; at < lexemes->len && !is(lexemes, at, ")"); at++) {
            bool is_rest = is(lexemes, at, "...");
            bool is_named = !is(lexemes, at - 1, "(") && !is(lexemes, at - 1, ",");
            macro->is_variadic |= is_rest;
            if (!is(lexemes, at, ",") && !is_named)
                g_ptr_array_add(macro->params, (gpointer)(is_rest ? g_intern_string("__VA_ARGS__")
                                                                  : LEXEME(lexemes, at).text));
        }
        at++;
    }
    macro->body = lexemes_new();
    if (at < lexemes->len)
        g_array_append_vals(macro->body, &LEXEME(lexemes, at), lexemes->len - at);
    g_ptr_array_add(self->definitions, macro);
    return macro;
}

static Definition *read_standard(Preprocessor *self, CXCursor cursor)
{
    g_autoptr(GArray) lexemes = lexemes_new();
    CXToken *tokens;
    unsigned count;

    clang_tokenize(self->unit, clang_getCursorExtent(cursor), &tokens, &count);
    for (unsigned i = 0; i < count; i++) {
        g_autofree char *text = agoge_clang_take(clang_getTokenSpelling(self->unit, tokens[i]));
        Lexeme lexeme = {g_intern_string(text), .was_scanned = true,
                         .follows_space = i == 1 && !clang_Cursor_isMacroFunctionLike(cursor)};
        if (clang_getTokenKind(tokens[i]) != CXToken_Comment)
            g_array_append_val(lexemes, lexeme);
    }
    clang_disposeTokens(self->unit, tokens, count);
    return read_definition(self, lexemes, 0);
}

static Definition *find_standard(Preprocessor *self, const char *name)
{
    Definition *macro = NULL;
    if (g_hash_table_lookup_extended(self->standard, name, NULL, (gpointer *)&macro))
        return macro;

    g_autoptr(GArray) cursors = agoge_clang_children(clang_getTranslationUnitCursor(self->unit));
    for_each_in (CXCursor, cursor, cursors) {
        if (cursor->kind == CXCursor_MacroDefinition && agoge_clang_name(*cursor) == name &&
            !clang_Location_isFromMainFile(clang_getCursorLocation(*cursor)))
            macro = read_standard(self, *cursor);
    }
    g_hash_table_insert(self->standard, (gpointer)name, macro);
    return macro;
}

static Definition *find_macro(Preprocessor *self, const Lexeme *lexeme)
{
    if (lexeme->is_spent || lexeme->is_directive)
        return NULL;
    if (!self->expands_standard)
        return g_hash_table_lookup(self->own, lexeme->text);
    return lexeme->was_scanned ? find_standard(self, lexeme->text) : NULL;
}

static char *spell(const Lexeme *lexemes, size_t count, bool is_quoted)
{
    GString *text = g_string_new(is_quoted ? "\"" : "");

    for (size_t i = 0; i < count; i++) {
        bool is_literal = is_quoted && strpbrk(lexemes[i].text, "\"'");
        g_string_append(text, i > 0 && (lexemes[i].follows_space || !is_quoted) ? " " : "");
        for (const char *at = lexemes[i].text; *at; at++) {
            if (is_literal && (*at == '"' || *at == '\\'))
                g_string_append_c(text, '\\');
            g_string_append_c(text, *at);
        }
    }
    g_string_append(text, is_quoted ? "\"" : "");
    return g_string_free(text, FALSE);
}

static void push_or_pop(Preprocessor *self, const char *quoted, bool pushes)
{
    g_autofree char *bare = g_strndup(quoted + 1, MAX(strlen(quoted), 2) - 2);
    gpointer name = (gpointer)g_intern_string(bare);
    GSList *stack = g_hash_table_lookup(self->pushed, name);

    g_hash_table_steal(self->pushed, name);
    if (pushes) {
        stack = g_slist_prepend(stack, g_hash_table_lookup(self->own, name));
    } else if (stack) {
        g_hash_table_insert(self->own, name, stack->data);
        stack = g_slist_delete_link(stack, stack);
    }
    g_hash_table_insert(self->pushed, name, stack);
}

/* Conditions are decided already, and definitions used up. The driver gets all other directives. */
static void obey(Preprocessor *self, const GArray *words, GArray *out)
{
    Lexeme kept = LEXEME(words, 0);
    gpointer name = words->len > 1 ? (gpointer)LEXEME(words, 1).text : NULL;

    if (is(words, 0, "define") && name)
        g_hash_table_insert(self->own, name, read_definition(self, words, 1));
    if (is(words, 0, "undef") && name) {
        g_hash_table_remove(self->own, name);
        g_hash_table_insert(self->standard, name, NULL);
    }
    if (words->len > 3 && (is(words, 1, "push_macro") || is(words, 1, "pop_macro")))
        push_or_pop(self, LEXEME(words, 3).text, is(words, 1, "push_macro"));
    if (!name || !(is(words, 0, "undef") || is(words, 0, "pragma") || is(words, 0, "line")))
        return;

    bool is_literal = is(words, 0, "undef") || is(words, 1, "OPENCL") || is(words, 1, "STDC");
    size_t fixed = is_literal ? words->len : is(words, 0, "pragma") ? 2 : 1;
    g_autoptr(GArray) rest = expand_all(self, (Lexeme *)words->data + fixed, words->len - fixed);
    g_array_prepend_vals(rest, words->data, fixed);
    g_autofree char *spelled = spell((Lexeme *)rest->data, rest->len, false);
    g_autofree char *line = g_strconcat("#", spelled, NULL);
    kept.text = g_intern_string(line);
    kept.is_directive = true;
    /* #line counts from the line after its own last one. */
    kept.put_line = LEXEME(words, words->len - 1).line;
    g_array_append_val(out, kept);
}

/* NULL at the end. Whatever lies before the next lexeme takes effect. */
static Lexeme *peek(Preprocessor *self, GArray *unread, GArray *out)
{
    for (; unread->len > 0; g_array_set_size(unread, unread->len - 1)) {
        Unread *next = &g_array_index(unread, Unread, unread->len - 1);
        if (next->ended)
            next->ended->is_being_expanded = false;
        else if (next->directive)
            obey(self, next->directive, out);
        else
            return &next->lexeme;
    }
    return NULL;
}

static bool take(Preprocessor *self, GArray *unread, GArray *out, Lexeme *lexeme)
{
    const Lexeme *next = peek(self, unread, out);
    if (!next)
        return false;

    const Definition *macro = find_macro(self, next);
    *lexeme = *next;
    lexeme->is_spent |= macro && macro->is_being_expanded;
    g_array_set_size(unread, unread->len - 1);
    return true;
}

/* A directive before the bracket ends the search, as it does for the compiler. */
static bool is_called(const GArray *unread)
{
    for (guint i = unread->len; i-- > 0;) {
        const Unread *next = &g_array_index(unread, Unread, i);
        if (!next->ended)
            return !next->directive && g_str_equal(next->lexeme.text, "(");
    }
    return false;
}

static void argument_clear(gpointer data)
{
    Argument *argument = data;

    g_array_unref(argument->written);
    g_clear_pointer(&argument->expanded, g_array_unref);
}

/* An Argument for each parameter. `end_line` becomes that of the closing bracket. */
static GArray *take_arguments(Preprocessor *self, const Definition *macro, GArray *unread,
                              GArray *out, unsigned *end_line)
{
    GArray *arguments = g_array_new(FALSE, FALSE, sizeof(Argument));
    int depth = 0;

    g_array_set_clear_func(arguments, argument_clear);
    for (Lexeme lexeme; take(self, unread, out, &lexeme);) {
        bool opens = g_str_equal(lexeme.text, "(");
        bool is_in_rest = macro->is_variadic && arguments->len == macro->params->len;
        depth += opens - g_str_equal(lexeme.text, ")");
        *end_line = lexeme.end_line;
        if (depth == 0)
            break;
        if (depth == 1 && (opens || (g_str_equal(lexeme.text, ",") && !is_in_rest)))
            g_array_append_val(arguments, (Argument){lexemes_new()});
        else
            g_array_append_val(g_array_index(arguments, Argument, arguments->len - 1).written,
                               lexeme);
    }
    while (arguments->len < macro->params->len)
        g_array_append_val(arguments, (Argument){lexemes_new()});
    return arguments;
}

static Argument *find_argument(const Definition *macro, const GArray *arguments, size_t at)
{
    guint index;
    return arguments && at < macro->body->len &&
                   g_ptr_array_find(macro->params, LEXEME(macro->body, at).text, &index)
               ? &g_array_index(arguments, Argument, index)
               : NULL;
}

static GArray *expand_argument(Preprocessor *self, Argument *argument)
{
    if (!argument->expanded)
        argument->expanded =
            expand_all(self, (Lexeme *)argument->written->data, argument->written->len);
    return g_array_copy(argument->expanded);
}

/* # and ## look at the very text, so there a standard macro has to give up its own. */
static GArray *spell_argument(Preprocessor *self, const Argument *argument)
{
    bool was_standard = self->expands_standard;

    self->expands_standard = true;
    GArray *expanded = expand_all(self, (Lexeme *)argument->written->data, argument->written->len);
    self->expands_standard = was_standard;
    return expanded;
}

/* What the lexeme `*at` of a body becomes. A # takes the next one too. */
static GArray *make_piece(Preprocessor *self, const Definition *macro, const GArray *arguments,
                          const Lexeme *use, size_t *at)
{
    const GArray *body = macro->body;
    Argument *argument = find_argument(macro, arguments, *at);
    const Argument *quoted = is(body, *at, "#") ? find_argument(macro, arguments, *at + 1) : NULL;
    Lexeme own = LEXEME(body, *at);

    if (argument && (is(body, *at - 1, "##") || is(body, *at + 1, "##")))
        return spell_argument(self, argument);
    if (argument)
        return expand_argument(self, argument);
    if (quoted) {
        g_autoptr(GArray) words = spell_argument(self, quoted);
        g_autofree char *text = spell((Lexeme *)words->data, words->len, true);
        own.text = g_intern_string(text);
        ++*at;
    }
    own.line = use->line;
    own.column = use->column;
    return g_array_append_val(lexemes_new(), own);
}

/* The macro's text with what each __VA_OPT__( ) holds, or without it. */
static GArray *choose_options(Preprocessor *self, const Definition *macro, const GArray *arguments)
{
    GArray *body = lexemes_new();
    bool has_rest = false;
    int depth = 0;

    for (size_t at = 0; at < macro->body->len; at++) {
        if (arguments && macro->is_variadic && is(macro->body, at, "__VA_OPT__")) {
            g_autoptr(GArray) rest =
                expand_argument(self, &g_array_index(arguments, Argument, arguments->len - 1));
            has_rest = rest->len > 0;
            depth = 1;
            at++;
            continue;
        }
        bool is_inside = depth > 0;
        depth += is_inside ? is(macro->body, at, "(") - is(macro->body, at, ")") : 0;
        if (!is_inside || (has_rest && depth > 0))
            g_array_append_val(body, LEXEME(macro->body, at));
    }
    return body;
}

static void paste(Lexeme *left, const Lexeme *right)
{
    g_autofree char *text = g_strconcat(left->text, right->text, NULL);

    left->text = g_intern_string(text);
    left->is_spent = false;
    left->was_scanned = false;
}

static GArray *substitute(Preprocessor *self, const Definition *macro, const GArray *arguments,
                          const Lexeme *use)
{
    GArray *out = lexemes_new();
    bool has_left = false; /* what stands before a ## has not come to nothing */

    for (size_t at = 0; at < macro->body->len; at++) {
        if (is(macro->body, at, "##"))
            continue;
        bool is_pasted = is(macro->body, at - 1, "##") && has_left;
        bool follows_space = LEXEME(macro->body, at).follows_space;
        /* `, ## __VA_ARGS__` pastes nothing, and drops the comma before no arguments. */
        bool is_optional = is_pasted && macro->is_variadic && is(macro->body, at - 2, ",");
        g_autoptr(GArray) piece = make_piece(self, macro, arguments, use, &at);

        has_left = piece->len > 0 || is_pasted;
        if (is_optional && piece->len == 0) {
            g_array_set_size(out, out->len - 1);
            has_left = false;
        } else if (is_pasted && !is_optional && piece->len > 0) {
            paste(&LEXEME(out, out->len - 1), &LEXEME(piece, 0));
            g_array_remove_index(piece, 0);
        } else if (piece->len > 0) {
            LEXEME(piece, 0).follows_space = follows_space;
        }
        g_array_append_vals(out, piece->data, piece->len);
    }
    if (out->len > 0)
        LEXEME(out, 0).follows_space = use->follows_space;
    return out;
}

static void replace(Preprocessor *self, Definition *macro, const Lexeme *use, GArray *unread,
                    GArray *out)
{
    unsigned end_line = use->end_line;
    g_autoptr(GArray) arguments =
        macro->params ? take_arguments(self, macro, unread, out, &end_line) : NULL;
    g_autoptr(GArray) body = choose_options(self, macro, arguments);
    g_autoptr(GArray) text =
        substitute(self, &(Definition){macro->params, macro->is_variadic, body}, arguments, use);

    macro->is_being_expanded = true;
    g_array_append_val(unread, (Unread){.ended = macro});
    for (guint i = text->len; i-- > 0;) {
        Unread next = {LEXEME(text, i)};
        next.lexeme.put_line = use->put_line;
        next.lexeme.end_line = end_line;
        g_array_append_val(unread, next);
    }
}

/* The passes copy and move text, so these two must get their numbers first. */
static void expand_number(Preprocessor *self, Lexeme *lexeme)
{
    unsigned number;

    if (g_str_equal(lexeme->text, "__COUNTER__")) {
        number = self->counter++;
    } else if (g_str_equal(lexeme->text, "__LINE__")) {
        clang_getPresumedLocation(clang_getLocation(self->unit, self->file, lexeme->end_line, 1),
                                  NULL, &number, NULL);
    } else {
        return;
    }
    g_autofree char *text = g_strdup_printf("%u", number);
    lexeme->text = g_intern_string(text);
}

/* The compiler reads the text of _Pragma("unroll N") when the macro N is no more. */
static void expand_pragma(Preprocessor *self, Lexeme *literal)
{
    g_auto(GStrv) parts = g_regex_split_simple("(?<=[ (,])(\\w+)", literal->text, G_REGEX_RAW, 0);

    for (guint i = 1; !strstr(literal->text, "OPENCL") && i < g_strv_length(parts); i += 2) {
        g_autoptr(GArray) words = expand_all(self, &(Lexeme){g_intern_string(parts[i])}, 1);
        g_free(parts[i]);
        parts[i] = spell((Lexeme *)words->data, words->len, false);
    }
    g_autofree char *text = g_strjoinv("", parts);
    literal->text = g_intern_string(text);
}

static GArray *expand(Preprocessor *self, GArray *unread)
{
    GArray *out = lexemes_new();

    for (Lexeme lexeme; take(self, unread, out, &lexeme);) {
        Definition *macro = find_macro(self, &lexeme);
        if (macro && (!macro->params || is_called(unread))) {
            replace(self, macro, &lexeme, unread, out);
            continue;
        }
        if (!self->expands_standard || lexeme.was_scanned)
            expand_number(self, &lexeme);
        if (is(out, out->len - 2, "_Pragma") && !self->expands_standard)
            expand_pragma(self, &lexeme);
        lexeme.was_scanned |= !self->expands_standard;
        g_array_append_val(out, lexeme);
    }
    return out;
}

static GArray *expand_all(Preprocessor *self, const Lexeme *lexemes, size_t count)
{
    g_autoptr(GArray) unread = g_array_new(FALSE, FALSE, sizeof(Unread));

    while (count-- > 0)
        g_array_append_val(unread, (Unread){lexemes[count]});
    return expand(self, unread);
}

static const char *intern_unspliced(const char *text, const AgogeToken *token)
{
    g_autofree char *raw = g_strndup(text + token->start, token->end - token->start);
    if (!strchr(raw, '\n'))
        return g_intern_string(raw);

    g_autoptr(GString) whole = g_string_new(raw);
    g_string_replace(whole, "\\\n", "", 0);
    return g_intern_string(whole->str);
}

static bool *find_skipped(AgogeUnit *unit, const AgogeTokens *tokens)
{
    bool *is_skipped = g_new0(bool, tokens->count + 1);
    CXSourceRangeList *ranges = clang_getSkippedRanges(unit, tokens->file);

    for (unsigned i = 0; i < ranges->count; i++) {
        unsigned start = agoge_clang_seen_at(clang_getRangeStart(ranges->ranges[i])).offset;
        unsigned end = agoge_clang_seen_at(clang_getRangeEnd(ranges->ranges[i])).offset;
        size_t at = agoge_tokens_find(tokens, start);
        /* A range ends somewhere in a directive, which goes whole. */
        for (unsigned directive = 0;
             at < tokens->count && (tokens->items[at].start < end ||
                                    (directive && tokens->items[at].directive == directive));
             at++) {
            is_skipped[at] = true;
            directive = tokens->items[at].directive;
        }
    }
    clang_disposeSourceRangeList(ranges);
    return is_skipped;
}

/* `directives` keeps the arrays of those. */
static GArray *read_file(AgogeUnit *unit, const AgogeTokens *tokens, GPtrArray *directives)
{
    g_autofree bool *is_skipped = find_skipped(unit, tokens);
    g_autoptr(GArray) forwards = g_array_new(FALSE, FALSE, sizeof(Unread));
    unsigned line = 1, line_start = 0, counted = 0, last_end = 0;

    for (size_t i = 0; i < tokens->count; i++) {
        const AgogeToken *token = &tokens->items[i];
        for (; counted < token->start; counted++) {
            line += tokens->text[counted] == '\n';
            line_start = tokens->text[counted] == '\n' ? counted + 1 : line_start;
        }
        if (is_skipped[i] || token->kind == AGOGE_TOKEN_COMMENT)
            continue;

        Lexeme lexeme = {intern_unspliced(tokens->text, token),
                         line,
                         token->start - line_start + 1,
                         line,
                         line,
                         .follows_space = token->start > last_end};
        last_end = token->end;
        if (!token->directive) {
            g_array_append_val(forwards, (Unread){lexeme});
        } else if (token->directive == i + 1) {
            g_ptr_array_add(directives, lexemes_new());
        } else if (g_array_append_val(directives->pdata[directives->len - 1], lexeme)->len == 1) {
            g_array_append_val(forwards,
                               (Unread){.directive = directives->pdata[directives->len - 1]});
        }
    }

    GArray *unread = g_array_sized_new(FALSE, FALSE, sizeof(Unread), forwards->len);
    for (guint i = forwards->len; i-- > 0;)
        g_array_append_val(unread, g_array_index(forwards, Unread, i));
    return unread;
}

GArray *expand_unit(AgogeUnit *unit, CXFile file)
{
    g_autoptr(GHashTable) own = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) standard = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) pushed =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_slist_free);
    g_autoptr(GPtrArray) definitions = g_ptr_array_new_with_free_func(definition_free);
    g_autoptr(GPtrArray) directives = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    AgogeTokens *tokens = agoge_tokens_new(unit, file);
    g_autoptr(GArray) unread = read_file(unit, tokens, directives);

    agoge_tokens_free(tokens);
    return expand(&(Preprocessor){unit, file, own, standard, pushed, definitions}, unread);
}

void lexeme_make_room(const Lexeme *lexeme, GString *text, unsigned *line)
{
    bool is_fresh = text->len == 0 || text->str[text->len - 1] == '\n';
    unsigned wanted = MAX(lexeme->put_line, *line + (lexeme->is_directive && !is_fresh));

    if (*line >= wanted && !is_fresh)
        g_string_append_c(text, ' ');
    for (; *line < wanted; ++*line)
        g_string_append_c(text, '\n');
}
