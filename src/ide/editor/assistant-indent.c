/* Indents C as it is typed: deeper after "{", and back at "}". */
#include "editor/assistant-private.h"

static char *get_line(GtkTextBuffer *buffer, int line)
{
    GtkTextIter start, end;

    gtk_text_buffer_get_iter_at_line(buffer, &start, line);
    end = start;
    if (!gtk_text_iter_ends_line(&end))
        gtk_text_iter_forward_to_line_end(&end);
    return gtk_text_iter_get_text(&start, &end);
}

static size_t measure_indent(const char *line)
{
    return strspn(line, " \t");
}

static gboolean is_trigger(GtkSourceIndenter *indenter, GtkSourceView *view,
                           const GtkTextIter *location, GdkModifierType state, unsigned key)
{
    if (state & (GDK_CONTROL_MASK | GDK_SUPER_MASK))
        return false;
    if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter)
        return !(state & GDK_SHIFT_MASK);
    return key == GDK_KEY_braceright;
}

static void indent_new_line(GtkSourceView *view, GtkTextIter *iter)
{
    GtkTextBuffer *buffer = gtk_text_iter_get_buffer(iter);
    g_autofree char *above = get_line(buffer, gtk_text_iter_get_line(iter) - 1);

    gtk_text_buffer_insert(buffer, iter, above, measure_indent(above));
    if (g_str_has_suffix(g_strchomp(above), "{") && gtk_text_iter_get_char(iter) != '}')
        gtk_text_buffer_insert(
            buffer, iter, gtk_source_view_get_insert_spaces_instead_of_tabs(view) ? "    " : "\t",
            -1);
}

static bool find_opening_brace(GtkTextIter *iter)
{
    for (int depth = 1; gtk_text_iter_backward_char(iter);) {
        gunichar c = gtk_text_iter_get_char(iter);
        if ((c != '{' && c != '}') || agoge_is_in_prose(iter))
            continue;
        depth += c == '}' ? 1 : -1;
        if (depth == 0)
            return true;
    }
    return false;
}

static void align_closing_brace(GtkTextIter *iter)
{
    GtkTextBuffer *buffer = gtk_text_iter_get_buffer(iter);
    g_autofree char *line = get_line(buffer, gtk_text_iter_get_line(iter));
    GtkTextIter brace = *iter, start = *iter;

    gtk_text_iter_backward_char(&brace);
    GtkTextIter opening = brace;
    if (gtk_text_iter_get_char(&brace) != '}' ||
        measure_indent(line) != (size_t)gtk_text_iter_get_line_index(&brace) ||
        !find_opening_brace(&opening))
        return;

    g_autofree char *model = get_line(buffer, gtk_text_iter_get_line(&opening));
    gtk_text_iter_set_line_offset(&start, 0);
    gtk_text_buffer_delete(buffer, &start, &brace);
    gtk_text_buffer_insert(buffer, &start, model, measure_indent(model));
    *iter = start;
    gtk_text_iter_forward_char(iter);
}

static void indent(GtkSourceIndenter *indenter, GtkSourceView *view, GtkTextIter *iter)
{
    if (!gtk_text_iter_starts_line(iter))
        align_closing_brace(iter);
    else if (!gtk_text_iter_is_start(iter))
        indent_new_line(view, iter);
}

void agoge_assistant_init_indenter(GtkSourceIndenterInterface *interface)
{
    interface->is_trigger = is_trigger;
    interface->indent = indent;
}
