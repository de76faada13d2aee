/* Drawing in the theme's colours. */
#pragma once

#include <agoge/unstable.h>
#include <gtk/gtk.h>

typedef struct {
    GtkWidget *widget;
    GtkSnapshot *snapshot;
    double width, height;
    GdkRGBA text, dim, line, faint, accent;
} AgogeInk;

AgogeInk agoge_ink_begin(GtkWidget *widget, GtkSnapshot *snapshot);

void agoge_ink_fill(const AgogeInk *ink, const GdkRGBA *colour, double x, double y, double width,
                    double height);

void agoge_ink_stroke(const AgogeInk *ink, const GdkRGBA *colour, graphene_point_t from,
                      graphene_point_t to, double thickness);

/* Those of the editor's underlines. */
const GdkRGBA *agoge_ink_get_alarm(AgogeSeverity severity);

/* For the elements that a traced work-item reads. The heat colours have none like it. */
extern const GdkRGBA agoge_ink_of_reads;

/* A line of this thickness along the inside of the area. */
void agoge_ink_frame(const AgogeInk *ink, const GdkRGBA *colour, graphene_rect_t area,
                     double thickness);

/* An anchor of 0 puts the text's left or top at the point; 1 puts its right or bottom there. */
void agoge_ink_write(const AgogeInk *ink, const GdkRGBA *colour, const char *text, double x,
                     double y, double x_anchor, double y_anchor);
graphene_size_t agoge_ink_measure(GtkWidget *widget, const char *text);

/* In the middle, where there is nothing else to draw. */
void agoge_ink_write_notice(const AgogeInk *ink, const char *text);

/* Takes over the pixels, which are colours as in agoge/unstable/chart.h. */
GdkTexture *agoge_texture_new_take(uint32_t *pixels, int width, int height);

/* Six significant digits, or a whole number in full. */
char *agoge_number_abridge(double value);

/* A widget that its owner draws, over any children. Signals: "draw" (const AgogeInk *), "resize".
 */
GtkWidget *agoge_canvas_new(void);

/* The number of its latest drawing, among those of all canvases; 0 before the first. */
uint64_t agoge_canvas_get_drawing(GtkWidget *canvas);
