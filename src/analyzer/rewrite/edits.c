/* What the passes put into the text, and the text that comes of it. */
#include "analyzer/rewrite/rewriter.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares its variable. */
#define FORMAT(text, format)                                \
    va_list args;                                           \
    va_start(args, format);                                 \
    g_autofree char *text = g_strdup_vprintf(format, args); \
    va_end(args)
/* NOLINTEND(bugprone-macro-parentheses) */

static void join(char **text, const char *before, const char *after)
{
    g_autofree char *old = *text;
    *text = g_strconcat(before ?: "", old ?: "", after ?: "", NULL);
}

void edit_wrap(Syntax *node, Layer layer, const char *after, const char *before, ...)
{
    FORMAT(text, before);
    join(&node->before[layer], text, NULL);
    join(&node->after[layer], NULL, after);
}

void edit_replace(Rewriter *self, unsigned lexeme, const char *format, ...)
{
    FORMAT(text, format);
    g_free(self->replacements[lexeme]);
    self->replacements[lexeme] = g_steal_pointer(&text);
}

void edit_append(Rewriter *self, unsigned lexeme, const char *format, ...)
{
    FORMAT(text, format);
    edit_replace(self, lexeme, "%s %s", edit_text(self, lexeme), text);
}

const char *edit_text(const Rewriter *self, unsigned lexeme)
{
    return self->replacements[lexeme] ?: node_text(self, lexeme);
}

void edit_call_into_macro(Rewriter *self, const Syntax *call, const char *head, ...)
{
    FORMAT(text, head);
    edit_replace(self, call->first, "%s, %s", text, node_text(self, call->first));
    edit_replace(self, call->child->last + 1, ", (");
    for (const Syntax *argument = call->child->next; argument; argument = argument->next)
        edit_replace(self, argument->last + 1, "%s", argument->next ? "), (" : "))");
}

void edit_extend_list(Rewriter *self, unsigned opening, const char *more)
{
    unsigned closing = node_closing(self, opening);
    bool is_void = closing == opening + 2 && node_text_is(self, opening + 1, "void");

    if (!node_text_is(self, opening, "("))
        return;
    if (is_void)
        edit_replace(self, opening + 1, "%s", "");
    edit_replace(self, closing, "%s)", more + (is_void || closing == opening + 1));
}

static void gather(const Syntax *node, char **before, char **after)
{
    for (Layer layer = N_LAYERS; layer-- > 0;) {
        if (node->before[layer])
            join(&before[node->first], NULL, node->before[layer]);
    }
    for_each_child (child, node)
        gather(child, before, after);
    for (Layer layer = 0; layer < N_LAYERS; layer++) {
        if (node->after[layer])
            join(&after[node->last], NULL, node->after[layer]);
    }
}

char *edit_render(const Rewriter *self)
{
    g_autofree char **before = g_new0(char *, self->lexemes->len + 1);
    g_autofree char **after = g_new0(char *, self->lexemes->len + 1);
    GString *text = g_string_new(NULL);
    unsigned line = 1;

    for_each_pointer (Syntax, root, self->roots)
        gather(root, before, after);
    for (unsigned i = 0; i < self->lexemes->len; i++) {
        const Lexeme *lexeme = &g_array_index(self->lexemes, Lexeme, i);
        g_autofree char *opening = before[i];
        g_autofree char *closing = after[i];
        if (!*edit_text(self, i) && !opening && !closing)
            continue;

        /* A statement may begin with #pragma, which has to begin its line. */
        if (lexeme->is_directive)
            g_string_append_printf(text, "%s%s", opening ? " " : "", opening ?: "");
        lexeme_make_room(lexeme, text, &line);
        if (!lexeme->is_directive)
            g_string_append(text, opening ?: "");
        self->offsets[i] = (unsigned)text->len;
        g_string_append(text, edit_text(self, i));
        g_string_append(text, lexeme->is_directive ? "\n" : closing ?: "");
        line += lexeme->is_directive;
    }
    g_string_append_printf(text, "\n%s", self->ending ?: "");
    return g_string_free(text, FALSE);
}
