#include "profile/hot-lines.h"

#include <math.h>

bool agoge_places_share_line(const AgogePlace *a, const AgogePlace *b)
{
    return a->line == b->line && g_strcmp0(a->file, b->file) == 0;
}

static AgogeHotLine *find_by_place(GPtrArray *lines, const AgogePlace *place)
{
    for (unsigned i = 0; i < lines->len; i++) {
        AgogeHotLine *line = lines->pdata[i];
        if (agoge_places_share_line(&line->anchor.place, place))
            return line;
    }
    return NULL;
}

static void free_line(void *data)
{
    AgogeHotLine *line = data;

    agoge_anchor_set(&line->anchor, NULL);
    g_free(line->source);
    g_free(line);
}

static void add_heat(GPtrArray *lines, const AgogePlace *place, double heat)
{
    AgogeHotLine *line = find_by_place(lines, place);

    if (!line) {
        line = g_new0(AgogeHotLine, 1);
        line->anchor.place = (AgogePlace){g_intern_string(place->file), place->line, 1};
        g_ptr_array_add(lines, line);
    }
    line->heat += isfinite(heat) ? heat : 0;
}

GPtrArray *agoge_hot_lines_new(const AgogeProfile *profile)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(free_line);

    for (size_t i = 0; i < profile->n_kernels; i++) {
        const AgogeProfiledKernel *kernel = &profile->kernels[i];
        for (size_t j = 0; j < kernel->n_lines; j++)
            add_heat(lines, &kernel->lines[j].place, kernel->lines[j].heat * kernel->share);
    }
    return lines;
}

static char *quote(AgogeTextDocument *document, unsigned number)
{
    GtkTextIter start, end;

    agoge_text_document_get_iter_at(document, number, 1, &start);
    agoge_text_document_get_iter_at(document, number, G_MAXINT, &end);
    return gtk_text_iter_get_text(&start, &end);
}

static bool is_bound_to(const AgogeHotLine *line, AgogeTextDocument *document)
{
    return line->anchor.mark &&
           gtk_text_mark_get_buffer(line->anchor.mark) == GTK_TEXT_BUFFER(document);
}

/* An anchor stands behind the indentation, so that it stays with the code if a line breaks there.
 */
void agoge_hot_lines_bind(GPtrArray *lines, AgogeTextDocument *document)
{
    for (unsigned i = 0; i < lines->len; i++) {
        AgogeHotLine *line = lines->pdata[i];
        AgogePlace place = line->anchor.place;
        if (is_bound_to(line, document) || !agoge_place_is_in(&place, document))
            continue;
        g_free(line->source);
        line->source = quote(document, place.line);
        place.column = strspn(line->source, " \t") + 1;
        g_strstrip(line->source);
        agoge_anchor_set(&line->anchor, &place);
    }
}

/* The anchor of a deleted line slides to a neighbour, which the text tells apart. */
const AgogeHotLine *agoge_hot_lines_find(GPtrArray *lines, AgogeTextDocument *document,
                                         unsigned number)
{
    g_autofree char *source = g_strstrip(quote(document, number));

    for (unsigned i = 0; i < lines->len; i++) {
        const AgogeHotLine *line = lines->pdata[i];
        if (is_bound_to(line, document) && g_str_equal(line->source, source) &&
            agoge_anchor_get(&line->anchor).line == number)
            return line;
    }
    return NULL;
}

AgogePlace agoge_hot_lines_follow(GPtrArray *lines, const AgogePlace *place)
{
    const AgogeHotLine *line = find_by_place(lines, place);

    return (AgogePlace){place->file, line ? agoge_anchor_get(&line->anchor).line : place->line,
                        place->column};
}
