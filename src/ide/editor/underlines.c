#include "editor/editor.h"

/* Each names a tag and a category of marks. */
static const struct {
    const char *name;
    GdkRGBA color;
} kinds[] = {
    {"note", {0.21f, 0.52f, 0.89f, 1}},
    {"warning", {0.90f, 0.65f, 0.04f, 1}},
    {"error", {0.93f, 0.20f, 0.23f, 1}},
};

void agoge_underlines_attach(GtkSourceView *view)
{
    GtkTextBuffer *buffer = gtk_text_view_get_buffer(GTK_TEXT_VIEW(view));

    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autoptr(GtkSourceMarkAttributes) attributes = gtk_source_mark_attributes_new();
        GdkRGBA tint = kinds[i].color;
        tint.alpha = 0.1f;
        gtk_source_mark_attributes_set_background(attributes, &tint);
        gtk_source_view_set_mark_attributes(view, kinds[i].name, attributes, i);
        gtk_text_buffer_create_tag(buffer, kinds[i].name, "underline", PANGO_UNDERLINE_ERROR,
                                   "underline-rgba", &kinds[i].color, NULL);
    }
}

static bool is_in_word(const GtkTextIter *iter)
{
    gunichar c = gtk_text_iter_get_char(iter);

    return g_unichar_isalnum(c) || c == '_';
}

static bool has_tag(const GtkTextIter *iter, const char *name)
{
    GtkTextTagTable *tags = gtk_text_buffer_get_tag_table(gtk_text_iter_get_buffer(iter));

    return gtk_text_iter_has_tag(iter, gtk_text_tag_table_lookup(tags, name));
}

static void underline(AgogeTextDocument *document, const AgogeRemark *remark)
{
    const char *kind = agoge_severity_get_name(remark->severity);
    GtkTextIter start, end;

    agoge_text_document_get_iter_at(document, remark->line, remark->column, &start);
    end = start;
    while (is_in_word(&end))
        gtk_text_iter_forward_char(&end);
    if (gtk_text_iter_equal(&start, &end)) {
        if (!gtk_text_iter_ends_line(&end))
            gtk_text_iter_forward_char(&end);
        else if (!gtk_text_iter_starts_line(&start))
            gtk_text_iter_backward_char(&start);
    }
    if (has_tag(&start, kind))
        return;
    gtk_text_buffer_apply_tag_by_name(GTK_TEXT_BUFFER(document), kind, &start, &end);

    GtkSourceMark *mark =
        gtk_source_buffer_create_source_mark(GTK_SOURCE_BUFFER(document), NULL, kind, &start);
    g_object_set_data_full(G_OBJECT(mark), "message", g_strdup(remark->message), g_free);
}

void agoge_underlines_clear(AgogeTextDocument *document)
{
    GtkTextIter start, end;

    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        gtk_text_buffer_get_bounds(GTK_TEXT_BUFFER(document), &start, &end);
        gtk_source_buffer_remove_source_marks(GTK_SOURCE_BUFFER(document), &start, &end,
                                              kinds[i].name);
        gtk_text_buffer_remove_tag_by_name(GTK_TEXT_BUFFER(document), kinds[i].name, &start, &end);
    }
}

void agoge_underlines_add(AgogeTextDocument *document, GPtrArray *remarks)
{
    for (unsigned i = 0; remarks && i < remarks->len; i++) {
        const AgogeRemark *remark = remarks->pdata[i];
        if ((remark->severity != AGOGE_SEVERITY_NOTE || remark->is_other_party) &&
            remark->line > 0 && g_strcmp0(remark->file, document->path) == 0)
            underline(document, remark);
    }
}

char *agoge_underlines_explain(const GtkTextIter *iter)
{
    GtkTextBuffer *buffer = gtk_text_iter_get_buffer(iter);
    g_autoptr(GString) text = g_string_new(NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (!has_tag(iter, kinds[i].name))
            continue;
        g_autoptr(GSList) marks = gtk_source_buffer_get_source_marks_at_line(
            GTK_SOURCE_BUFFER(buffer), gtk_text_iter_get_line(iter), kinds[i].name);
        for (GSList *mark = marks; mark; mark = mark->next)
            g_string_append_printf(text, "%s%s", text->len ? "\n" : "",
                                   (char *)g_object_get_data(mark->data, "message"));
    }
    return text->len ? g_strdup(text->str) : NULL;
}
