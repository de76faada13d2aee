/* Beside the line numbers: each line's share of the time, and its figures under the pointer. */
#include <math.h>

#include "profile/views.h"

#define GUTTER_WIDTH 42
#define MARGIN 3
#define LEAST_SHOWN_HEAT 0.005

G_DECLARE_FINAL_TYPE(AgogeHeatGutter, agoge_heat_gutter, AGOGE, HEAT_GUTTER,
                     GtkSourceGutterRenderer)

struct _AgogeHeatGutter {
    GtkSourceGutterRenderer parent_instance;
    AgogeEditor *editor;
    AgogeProfileBrowser *browser;
};

G_DEFINE_FINAL_TYPE(AgogeHeatGutter, agoge_heat_gutter, GTK_SOURCE_TYPE_GUTTER_RENDERER)

char *agoge_heat_to_text(double heat)
{
    return heat >= LEAST_SHOWN_HEAT ? g_strdup_printf("%.0f%%", 100 * heat) : g_strdup("");
}

static const AgogeHotLine *find_line(AgogeHeatGutter *self, unsigned number)
{
    GPtrArray *lines = self->browser->hot_lines;

    return lines ? agoge_hot_lines_find(lines, self->editor->document, number) : NULL;
}

/* A tint of the background, so that the theme's text can be read on it. */
static void draw_line(GtkSourceGutterRenderer *renderer, GtkSnapshot *snapshot,
                      GtkSourceGutterLines *lines, guint index)
{
    AgogeHeatGutter *self = AGOGE_HEAT_GUTTER(renderer);
    const AgogeHotLine *line = find_line(self, index + 1);
    bool is_outdated = self->browser->is_outdated;
    int y, height;

    if (!line)
        return;
    AgogeInk ink = agoge_ink_begin(GTK_WIDGET(self->editor->view), snapshot);
    GdkRGBA tint = is_outdated ? (GdkRGBA){0.5f, 0.5f, 0.5f} : (GdkRGBA){1, 0.33f, 0};
    g_autofree char *text = agoge_heat_to_text(line->heat);

    /* The editor's own text is too pale for the hottest tint. */
    ink.text = agoge_ink_begin(GTK_WIDGET(self->editor), snapshot).text;
    tint.alpha = 0.07f + (is_outdated ? 0.4f : 0.75f) * sqrtf((float)CLAMP(line->heat, 0, 1));
    gtk_source_gutter_lines_get_line_yrange(
        lines, index, GTK_SOURCE_GUTTER_RENDERER_ALIGNMENT_MODE_CELL, &y, &height);
    agoge_ink_fill(&ink, &tint, 0, y, GUTTER_WIDTH, height);
    agoge_ink_write(&ink, is_outdated ? &ink.dim : &ink.text, text, GUTTER_WIDTH - MARGIN, y, 1, 0);
}

static void describe_in_kernel(GString *text, const AgogeProfiledKernel *kernel,
                               const AgogePlace *place)
{
    for (size_t i = 0; i < kernel->n_lines; i++) {
        if (agoge_places_share_line(&kernel->lines[i].place, place))
            g_string_append_printf(text, "\n%s%s%s", kernel->step ?: "", kernel->step ? ": " : "",
                                   kernel->lines[i].text);
    }
    for (size_t i = 0; i < kernel->n_accesses; i++) {
        if (agoge_places_share_line(&kernel->accesses[i].place, place))
            g_string_append_printf(text, "\n    %s", kernel->accesses[i].text);
    }
}

static gboolean explain(GtkWidget *widget, int x, int y, gboolean by_key, GtkTooltip *tooltip)
{
    AgogeHeatGutter *self = AGOGE_HEAT_GUTTER(widget);
    const AgogeProfile *profile = self->browser->profile;
    const AgogeHotLine *line = find_line(self, agoge_editor_find_line_in_gutter(self->editor, y));

    if (!line)
        return false;
    g_autoptr(GString) text = g_string_new(self->browser->is_outdated ? "Out of date: " : "");
    g_string_append_printf(text, "%.1f%% of the time, by the model", 100 * line->heat);
    for (size_t i = 0; i < profile->n_kernels; i++)
        describe_in_kernel(text, &profile->kernels[i], &line->anchor.place);
    g_autofree char *valid = agoge_make_valid(text->str);
    gtk_tooltip_set_text(tooltip, valid);
    return true;
}

static void update(AgogeHeatGutter *self)
{
    gtk_widget_set_visible(GTK_WIDGET(self), self->browser->profile != NULL);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void agoge_heat_gutter_class_init(AgogeHeatGutterClass *class)
{
    GTK_SOURCE_GUTTER_RENDERER_CLASS(class)->snapshot_line = draw_line;
    GTK_WIDGET_CLASS(class)->query_tooltip = explain;
}

static void agoge_heat_gutter_init(AgogeHeatGutter *self)
{
    g_object_set(self, "width-request", GUTTER_WIDTH, "has-tooltip", true, NULL);
}

void agoge_heat_gutter_attach(AgogeEditor *editor, AgogeProfileBrowser *browser)
{
    AgogeHeatGutter *self = g_object_new(agoge_heat_gutter_get_type(), NULL);

    self->editor = editor;
    self->browser = browser;
    gtk_source_gutter_insert(gtk_source_view_get_gutter(editor->view, GTK_TEXT_WINDOW_LEFT),
                             GTK_SOURCE_GUTTER_RENDERER(self),
                             GTK_SOURCE_VIEW_GUTTER_POSITION_LINES + 1);
    g_signal_connect_object(browser, "changed", G_CALLBACK(update), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(editor->document, "changed", G_CALLBACK(update), self,
                            G_CONNECT_SWAPPED);
    update(self);
}
