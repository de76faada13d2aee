#include "look-bar.h"

#include "forms/widgets.h"

/* The bar owns this. */
typedef struct {
    const AgogeLookListener *listener;
    void *owner;
    bool is_updating;
    GtkDropDown *colours, *under;
    GtkWidget *ends[2];
    GtkToggleButton *logarithmic, *arrows;
    GtkRange *opacity;
    char
        *shown_range; /* with its subject's name; the entries keep what is typed until it changes */
} LookBar;

bool agoge_look_bar_serves(AgogeView view)
{
    return view >= AGOGE_VIEW_IMAGE && view <= AGOGE_VIEW_HISTORY;
}

static char *spell_end(bool is_fixed, double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];

    return g_strdup(is_fixed ? g_ascii_formatd(text, sizeof text, "%.15g", value) : "");
}

/* A range that is wrong, as on the way to one that is right, changes nothing. */
static bool read_range(LookBar *self, AgogeLook *look)
{
    g_autofree char *text =
        g_strdup_printf("%s:%s,%s", gtk_editable_get_text(GTK_EDITABLE(self->ends[0])),
                        gtk_editable_get_text(GTK_EDITABLE(self->ends[1])),
                        gtk_toggle_button_get_active(self->logarithmic) ? "log" : "linear");
    g_autoptr(GError) error = NULL;
    AgogeLook typed;

    if (agoge_look_parse(text, &typed, &error)) {
        look->range = typed.range;
        look->has_low = typed.has_low;
        look->has_high = typed.has_high;
    }
    for (int i = 0; i < 2; i++) {
        agoge_mark_as_error(self->ends[i], error != NULL);
        gtk_widget_set_tooltip_text(self->ends[i], error ? error->message : NULL);
    }
    return !error;
}

/* What is typed stays in sight, though the look drops the ends that a logarithm cannot have. */
static void read_spacing(LookBar *self, AgogeLook *look)
{
    bool is_logarithmic = gtk_toggle_button_get_active(self->logarithmic);

    look->spacing = is_logarithmic ? AGOGE_SPACING_LOGARITHMIC : AGOGE_SPACING_LINEAR;
    if (read_range(self, look) || !is_logarithmic)
        return;
    look->has_low &= look->range.low > 0;
    look->has_high &= look->range.high > 0;
}

static void on_changed(LookBar *self, GParamSpec *property, void *control)
{
    AgogeLook *look = self->is_updating ? NULL : self->listener->edit(self->owner);
    if (!look)
        return;

    if (control == self->colours) {
        look->colours = gtk_drop_down_get_selected(self->colours);
        look->has_colours = true;
    } else if (control == self->under) {
        GtkStringObject *item = gtk_drop_down_get_selected_item(self->under);
        bool is_none = !item || gtk_drop_down_get_selected(self->under) == 0;
        look->under =
            is_none ? NULL : g_intern_string(gtk_string_object_get_string(item) + strlen("Over "));
    } else if (control == self->logarithmic) {
        read_spacing(self, look);
    } else if (control == self->arrows) {
        look->has_arrows = gtk_toggle_button_get_active(self->arrows);
    } else if (control == gtk_range_get_adjustment(self->opacity)) {
        look->opacity = gtk_range_get_value(self->opacity);
    } else if (!read_range(self, look)) {
        return;
    } else {
        g_clear_pointer(&self->shown_range, g_free);
    }
    self->listener->done(self->owner);
}

static void show_range(LookBar *self, const AgogeFocus *focus)
{
    const AgogeLook *look = &focus->look;
    g_autofree char *low = spell_end(look->has_low, look->range.low);
    g_autofree char *high = spell_end(look->has_high, look->range.high);
    g_autofree char *previous = self->shown_range;
    bool is_typed = !previous;

    self->shown_range = g_strjoin(" ", focus->subject->name, low, high, NULL);
    for (int i = 0; i < 2 && !is_typed && !g_str_equal(previous, self->shown_range); i++) {
        gtk_editable_set_text(GTK_EDITABLE(self->ends[i]), i ? high : low);
        agoge_mark_as_error(self->ends[i], false);
    }
}

static void show_inputs(LookBar *self, const AgogeFocus *focus, bool is_raster,
                        const char *const *inputs)
{
    g_autoptr(GPtrArray) labels = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    unsigned selected = 0;

    g_ptr_array_add(labels, g_strdup("No Overlay"));
    for (; *inputs; inputs++) {
        selected = g_strcmp0(*inputs, focus->look.under) == 0 ? labels->len : selected;
        g_ptr_array_add(labels, g_strconcat("Over ", *inputs, NULL));
    }
    agoge_choices_set(self->under, (const char *const *)labels->pdata, selected);
    gtk_widget_set_visible(GTK_WIDGET(self->under), is_raster && labels->len > 1);
    gtk_widget_set_visible(GTK_WIDGET(self->opacity), is_raster && selected > 0);
    gtk_range_set_value(self->opacity, focus->look.opacity ?: AGOGE_DEFAULT_OPACITY);
}

void agoge_look_bar_show(GtkWidget *bar, const AgogeFocus *focus, AgogeView view,
                         const char *const *inputs)
{
    LookBar *self = g_object_get_data(G_OBJECT(bar), "state");
    bool is_heat = view == AGOGE_VIEW_HEAT;

    self->is_updating = true;
    gtk_drop_down_set_selected(self->colours, focus->look.colours);
    gtk_widget_set_visible(GTK_WIDGET(self->colours),
                           is_heat || view == AGOGE_VIEW_SURFACE || view == AGOGE_VIEW_POINTS);
    show_range(self, focus);
    gtk_toggle_button_set_active(self->logarithmic,
                                 focus->look.spacing == AGOGE_SPACING_LOGARITHMIC);
    gtk_widget_set_visible(GTK_WIDGET(self->logarithmic),
                           view != AGOGE_VIEW_IMAGE && view != AGOGE_VIEW_POINTS &&
                               focus->look.colours != AGOGE_COLOURS_LABELS);
    gtk_toggle_button_set_active(self->arrows, focus->look.has_arrows);
    gtk_widget_set_visible(GTK_WIDGET(self->arrows),
                           is_heat && agoge_subject_find_vector(focus->subject, 0) != SIZE_MAX);
    show_inputs(self, focus, is_heat || view == AGOGE_VIEW_IMAGE, inputs);
    self->is_updating = false;
}

static void *watch(LookBar *self, void *control, const char *signal)
{
    g_signal_connect_swapped(control, signal, G_CALLBACK(on_changed), self);
    return control;
}

static GtkWidget *create_end(LookBar *self, const char *name, const char *title,
                             const char *placeholder)
{
    GtkWidget *entry = agoge_entry_new(title, NULL);

    g_object_set(entry, "name", name, "placeholder-text", placeholder, "width-chars", 6,
                 "max-width-chars", 6, NULL);
    return watch(self, entry, "notify::text");
}

static GtkToggleButton *create_toggle(LookBar *self, const char *name, const char *label,
                                      const char *tip)
{
    return watch(self,
                 g_object_new(GTK_TYPE_TOGGLE_BUTTON, "name", name, "label", label, "tooltip-text",
                              tip, "valign", GTK_ALIGN_CENTER, NULL),
                 "notify::active");
}

static void free_bar(void *data)
{
    g_free(((LookBar *)data)->shown_range);
    g_free(data);
}

GtkWidget *agoge_look_bar_new(const AgogeLookListener *listener, void *owner)
{
    static const char *const maps[AGOGE_N_COLOUR_MAPS + 1] = {"Heat",      "Grey",   "Fire",
                                                              "Diverging", "Cyclic", "Labels"};
    LookBar *self = g_new(LookBar, 1);

    *self = (LookBar){listener, owner, .shown_range = g_strdup("")};
    self->colours = agoge_choices_new("colour-map", "Colour Map");
    agoge_choices_set(self->colours, maps, 0);
    watch(self, self->colours, "notify::selected");
    self->ends[0] = create_end(self, "low", "Low End of the Range", "from");
    self->ends[1] = create_end(self, "high", "High End of the Range", "to");
    self->logarithmic = create_toggle(self, "log", "Log", "Logarithmic Range");
    self->arrows = create_toggle(self, "arrows", "Arrows", "Show Which Way the Vectors Point");
    self->under =
        watch(self, agoge_choices_new("over", "Lay This Result over an Input"), "notify::selected");
    self->opacity = GTK_RANGE(gtk_scale_new_with_range(GTK_ORIENTATION_HORIZONTAL, 0.05, 1, 0.05));
    g_object_set(self->opacity, "name", "opacity", "tooltip-text", "Opacity", "width-request", 90,
                 NULL);
    watch(self, gtk_range_get_adjustment(self->opacity), "notify::value");

    GtkWidget *controls =
        agoge_hbox_new(6, "agoge-switcher agoge-look", self->colours,
                       agoge_hbox_new(0, "linked", self->ends[0], self->ends[1]), self->logarithmic,
                       self->arrows, self->under, self->opacity);
    GtkWidget *bar = g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", controls, "vscrollbar-policy",
                                  GTK_POLICY_NEVER, "visible", FALSE, NULL);
    g_object_set_data_full(G_OBJECT(bar), "state", self, free_bar);
    return bar;
}
