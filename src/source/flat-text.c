#include "source/flat-text.h"

#include "model/text.h"

/* Holds from `flat_line` up to the next span. */
typedef struct {
    unsigned flat_line;
    const char *path; /* NULL for generated lines */
    unsigned line;
} Span;

AgogeFlatText *agoge_flat_text_new(void)
{
    AgogeFlatText *flat = g_new0(AgogeFlatText, 1);
    flat->text = g_string_new(NULL);
    flat->spans = g_array_new(FALSE, FALSE, sizeof(Span));
    return flat;
}

void agoge_flat_text_free(AgogeFlatText *flat)
{
    g_string_free(flat->text, TRUE);
    g_array_unref(flat->spans);
    g_free(flat);
}

static bool ends_in_splice(const GString *text)
{
    size_t end = text->len - 1;

    while (end > 0 && (text->str[end - 1] == ' ' || text->str[end - 1] == '\t'))
        end--;
    return end > 0 && text->str[end - 1] == '\\';
}

void agoge_flat_text_append(AgogeFlatText *flat, const char *lines, gssize length)
{
    GString *text = flat->text;
    size_t start = text->len;

    g_string_append_len(text, lines, length);
    if (text->len == start)
        return;
    if (text->str[text->len - 1] != '\n')
        g_string_append_c(text, '\n');
    if (ends_in_splice(text))
        g_string_append_c(text, '\n');
    for (size_t i = start; i < text->len; i++)
        flat->n_lines += text->str[i] == '\n';
}

static void start_span(AgogeFlatText *flat, const char *path, unsigned line)
{
    Span span = {flat->n_lines + 1, path, line};
    g_array_append_val(flat->spans, span);
}

/* Ends a directive's line with a string literal. */
static void append_literal(AgogeFlatText *flat, const char *value)
{
    bool is_utf8 = g_utf8_validate(value, -1, NULL);

    g_string_append_c(flat->text, '"');
    for (const char *at = value; *at; at++) {
        bool starts_trigraph = at[0] == '?' && at > value && at[-1] == '?';
        if (*at == '"' || *at == '\\' || starts_trigraph)
            g_string_append_printf(flat->text, "\\%c", *at);
        else if (g_ascii_iscntrl(*at) || ((guchar)*at >= 0x80 && !is_utf8))
            g_string_append_printf(flat->text, "\\%03o", (guchar)*at);
        else
            g_string_append_c(flat->text, *at);
    }
    agoge_flat_text_append(flat, "\"\n", -1);
}

static void append_line_directive(AgogeFlatText *flat, const char *name, unsigned line)
{
    start_span(flat, NULL, 0);
    g_string_append_printf(flat->text, "#line %u ", line);
    /* Oclgrind ignores #line and calls the whole text input.cl, so that name must stay its own. */
    append_literal(flat, g_str_equal(name, "input.cl") ? "./input.cl" : name);
}

void agoge_flat_text_move_to(AgogeFlatText *flat, const char *path, unsigned line)
{
    append_line_directive(flat, path, line);
    start_span(flat, path, line);
}

void agoge_flat_text_append_generated(AgogeFlatText *flat, const char *name, const char *lines)
{
    if (!lines || !*lines)
        return;
    g_autofree char *valid = agoge_to_utf8(lines, -1);
    append_line_directive(flat, name, 1);
    agoge_flat_text_append(flat, valid, -1);
}

void agoge_flat_text_append_error(AgogeFlatText *flat, const char *message)
{
    g_string_append(flat->text, "#error ");
    append_literal(flat, message);
}

void agoge_flat_text_append_flat(AgogeFlatText *flat, const AgogeFlatText *other)
{
    for (size_t i = 0; i < other->spans->len; i++) {
        Span span = g_array_index(other->spans, Span, i);
        span.flat_line += flat->n_lines;
        g_array_append_val(flat->spans, span);
    }
    agoge_flat_text_append(flat, other->text->str, (gssize)other->text->len);
}

bool agoge_flat_text_locate(const AgogeFlatText *flat, unsigned flat_line, AgogePlace *place)
{
    for (size_t i = flat->spans->len; i-- > 0 && flat_line <= flat->n_lines;) {
        const Span *span = &g_array_index(flat->spans, Span, i);
        if (span->flat_line > flat_line)
            continue;
        if (span->path)
            *place = (AgogePlace){span->path, span->line + (flat_line - span->flat_line), 0};
        return span->path != NULL;
    }
    return false;
}
