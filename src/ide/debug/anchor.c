#include "debug/anchor.h"

bool agoge_place_is_in(const AgogePlace *place, AgogeTextDocument *document)
{
    g_autofree char *path = place->file ? g_canonicalize_filename(place->file, NULL) : NULL;

    return g_strcmp0(path, document->path) == 0;
}

void agoge_anchor_set(AgogeAnchor *anchor, const AgogePlace *place)
{
    if (anchor->mark && gtk_text_mark_get_buffer(anchor->mark))
        gtk_text_buffer_delete_mark(gtk_text_mark_get_buffer(anchor->mark), anchor->mark);
    g_clear_object(&anchor->mark);
    anchor->place = place ? *place : (AgogePlace){0};
    anchor->place.file = g_intern_string(anchor->place.file);
    if (!anchor->place.file)
        return;

    g_autofree char *path = g_canonicalize_filename(anchor->place.file, NULL);
    AgogeTextDocument *document = agoge_find_open_document(path);
    GtkTextIter iter;
    if (!document)
        return;
    agoge_text_document_get_iter_at(document, anchor->place.line, anchor->place.column, &iter);
    anchor->mark = gtk_text_mark_new(NULL, false);
    gtk_text_buffer_add_mark(GTK_TEXT_BUFFER(document), anchor->mark, &iter);
}

/* When the whole text is replaced, the mark ends up behind it, and the old numbers say more. */
AgogePlace agoge_anchor_get(const AgogeAnchor *anchor)
{
    GtkTextBuffer *buffer = anchor->mark ? gtk_text_mark_get_buffer(anchor->mark) : NULL;
    GtkTextIter iter;

    if (!buffer)
        return anchor->place;
    gtk_text_buffer_get_iter_at_mark(buffer, &iter, anchor->mark);
    if (gtk_text_iter_is_end(&iter))
        return anchor->place;
    return (AgogePlace){anchor->place.file, gtk_text_iter_get_line(&iter) + 1,
                        anchor->place.column ? gtk_text_iter_get_line_index(&iter) + 1 : 0};
}
