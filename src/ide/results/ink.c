#include "ink.h"

#include <math.h>

static GdkRGBA fade(GdkRGBA colour, float opacity)
{
    colour.alpha *= opacity;
    return colour;
}

AgogeInk agoge_ink_begin(GtkWidget *widget, GtkSnapshot *snapshot)
{
    GtkStyleContext *style = gtk_widget_get_style_context(widget);
    AgogeInk ink = {widget, snapshot, gtk_widget_get_width(widget), gtk_widget_get_height(widget)};

    gtk_style_context_get_color(style, &ink.text);
    ink.dim = fade(ink.text, 0.68f);
    ink.line = fade(ink.text, 0.3f);
    ink.faint = fade(ink.text, 0.08f);
    if (!gtk_style_context_lookup_color(style, "accent_color", &ink.accent))
        ink.accent = ink.text;
    return ink;
}

void agoge_ink_fill(const AgogeInk *ink, const GdkRGBA *colour, double x, double y, double width,
                    double height)
{
    gtk_snapshot_append_color(ink->snapshot, colour, &GRAPHENE_RECT_INIT(x, y, width, height));
}

void agoge_ink_stroke(const AgogeInk *ink, const GdkRGBA *colour, graphene_point_t from,
                      graphene_point_t to, double thickness)
{
    graphene_rect_t bounds;

    graphene_rect_init(&bounds, from.x, from.y, to.x - from.x, to.y - from.y);
    graphene_rect_inset(&bounds, -thickness, -thickness);
    graphene_rect_round_extents(&bounds, &bounds);

    cairo_t *cairo = gtk_snapshot_append_cairo(ink->snapshot, &bounds);
    gdk_cairo_set_source_rgba(cairo, colour);
    cairo_set_line_width(cairo, thickness);
    cairo_move_to(cairo, from.x, from.y);
    cairo_line_to(cairo, to.x, to.y);
    cairo_stroke(cairo);
    cairo_destroy(cairo);
}

const GdkRGBA *agoge_ink_get_alarm(AgogeSeverity severity)
{
    static const GdkRGBA warning = {0.90f, 0.65f, 0.04f, 1}, error = {0.93f, 0.20f, 0.23f, 1};
    static const GdkRGBA note = {0.21f, 0.52f, 0.89f, 1};

    return severity == AGOGE_SEVERITY_ERROR     ? &error
           : severity == AGOGE_SEVERITY_WARNING ? &warning
                                                : &note;
}

const GdkRGBA agoge_ink_of_reads = {1, 0.2f, 0.8f, 1};

void agoge_ink_frame(const AgogeInk *ink, const GdkRGBA *colour, graphene_rect_t area,
                     double thickness)
{
    double x = area.origin.x, y = area.origin.y, width = area.size.width, height = area.size.height;

    agoge_ink_fill(ink, colour, x, y, width, thickness);
    agoge_ink_fill(ink, colour, x, y + height - thickness, width, thickness);
    agoge_ink_fill(ink, colour, x, y, thickness, height);
    agoge_ink_fill(ink, colour, x + width - thickness, y, thickness, height);
}

void agoge_ink_write(const AgogeInk *ink, const GdkRGBA *colour, const char *text, double x,
                     double y, double x_anchor, double y_anchor)
{
    g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(ink->widget, text);
    int width, height;

    pango_layout_get_pixel_size(layout, &width, &height);
    gtk_snapshot_save(ink->snapshot);
    gtk_snapshot_translate(ink->snapshot, &GRAPHENE_POINT_INIT(round(x - x_anchor * width),
                                                               round(y - y_anchor * height)));
    gtk_snapshot_append_layout(ink->snapshot, layout, colour);
    gtk_snapshot_restore(ink->snapshot);
}

graphene_size_t agoge_ink_measure(GtkWidget *widget, const char *text)
{
    g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(widget, text);
    int width, height;

    pango_layout_get_pixel_size(layout, &width, &height);
    return GRAPHENE_SIZE_INIT(width, height);
}

void agoge_ink_write_notice(const AgogeInk *ink, const char *text)
{
    agoge_ink_write(ink, &ink->dim, text, ink->width / 2, ink->height / 2, 0.5, 0.5);
}

GdkTexture *agoge_texture_new_take(uint32_t *pixels, int width, int height)
{
    size_t stride = width * sizeof *pixels;
    g_autoptr(GBytes) bytes = g_bytes_new_take(pixels, stride * height);

    return gdk_memory_texture_new(width, height, GDK_MEMORY_DEFAULT, bytes, stride);
}

char *agoge_number_abridge(double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    bool is_whole = value == floor(value) && fabs(value) < 1e12;

    return g_strdup(g_ascii_formatd(text, sizeof text, is_whole ? "%.0f" : "%.6g", value));
}
