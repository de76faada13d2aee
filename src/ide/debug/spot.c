#include "debug/spot.h"

bool agoge_place_is_in(const AgogePlace *place, AgogeTextDocument *document)
{
    g_autofree char *path = place->file ? g_canonicalize_filename(place->file, NULL) : NULL;

    return g_strcmp0(path, document->path) == 0;
}

void agoge_spot_set(AgogeSpot *spot, const AgogePlace *place)
{
    if (spot->mark && gtk_text_mark_get_buffer(spot->mark))
        gtk_text_buffer_delete_mark(gtk_text_mark_get_buffer(spot->mark), spot->mark);
    g_clear_object(&spot->mark);
    spot->place = place ? *place : (AgogePlace){0};
    spot->place.file = g_intern_string(spot->place.file);
    if (!spot->place.file)
        return;

    g_autofree char *path = g_canonicalize_filename(spot->place.file, NULL);
    AgogeTextDocument *document = agoge_find_open_document(path);
    GtkTextIter iter;
    if (!document)
        return;
    agoge_text_document_get_iter_at(document, spot->place.line, spot->place.column, &iter);
    spot->mark = gtk_text_mark_new(NULL, false);
    gtk_text_buffer_add_mark(GTK_TEXT_BUFFER(document), spot->mark, &iter);
}

/* When the whole text is replaced, the mark ends up behind it, and the old numbers say more. */
AgogePlace agoge_spot_get(const AgogeSpot *spot)
{
    GtkTextBuffer *buffer = spot->mark ? gtk_text_mark_get_buffer(spot->mark) : NULL;
    GtkTextIter iter;

    if (!buffer)
        return spot->place;
    gtk_text_buffer_get_iter_at_mark(buffer, &iter, spot->mark);
    if (gtk_text_iter_is_end(&iter))
        return spot->place;
    return (AgogePlace){spot->place.file, gtk_text_iter_get_line(&iter) + 1,
                        spot->place.column ? gtk_text_iter_get_line_index(&iter) + 1 : 0};
}
