#include "page.h"

/* Digits that change faster than this cannot be read. */
#define PAUSE_MS 150

enum {
    MINIMUM,
    MAXIMUM,
    MEAN,
    DEVIATION,
    NOT_FINITE,
    N_FIGURES,
};

/* The bar owns this. */
typedef struct {
    AgogeWorkQueue work;
    GtkInscription *figures[N_FIGURES];
    AgogeStatistics found;
    AgogeFocus focus;
    guint pause;
    bool is_behind;
} Figures;

static void measure_compute(void *job, const AgogeFocus *focus)
{
    *(AgogeStatistics *)job = agoge_subject_measure(focus->subject, focus->component);
}

static void measure_show(void *owner)
{
    Figures *self = owner;
    const AgogeStatistics *found = &self->found;
    const double values[] = {found->minimum, found->maximum, found->mean, found->deviation};
    g_autofree char *counts = g_strdup_printf("%zu, %zu", found->n_nan, found->n_infinite);

    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        g_autofree char *text = agoge_number_abridge(values[i]);
        gtk_inscription_set_text(self->figures[i], found->n_finite > 0 ? text : "–");
    }
    gtk_inscription_set_text(self->figures[NOT_FINITE], counts);
    agoge_mark_as_error(self->figures[NOT_FINITE], found->n_nan + found->n_infinite > 0);
}

static void catch_up(void *data)
{
    Figures *self = data;

    self->pause = 0;
    if (!self->is_behind)
        return;
    self->is_behind = false;
    self->pause = g_timeout_add_once(PAUSE_MS, catch_up, self);
    agoge_work_submit(&self->work, &self->focus, NULL, self->focus.subject->length);
}

void agoge_statistics_bar_show(GtkWidget *bar, const AgogeFocus *focus)
{
    Figures *self = g_object_get_data(G_OBJECT(bar), "state");

    if (!agoge_focus_continues(&self->focus, focus)) {
        agoge_work_abandon(&self->work);
        g_clear_handle_id(&self->pause, g_source_remove);
        for (int i = 0; i < N_FIGURES; i++)
            gtk_inscription_set_text(self->figures[i], "…");
    }
    agoge_focus_set(&self->focus, focus);
    gtk_widget_set_visible(bar, focus != NULL);
    self->is_behind = focus != NULL;
    if (!self->pause)
        catch_up(self);
}

static void free_figures(void *data)
{
    Figures *self = data;

    g_clear_handle_id(&self->pause, g_source_remove);
    agoge_focus_set(&self->focus, NULL);
    g_free(self);
}

GtkWidget *agoge_statistics_bar_new(void)
{
    static const char *const titles[] = {"Minimum", "Maximum", "Mean", "Deviation", "NaN, ∞"};
    static const AgogeWorkKind kind = {sizeof(AgogeStatistics), measure_compute, measure_show};
    GtkGrid *bar = g_object_new(GTK_TYPE_GRID, "column-homogeneous", TRUE, "column-spacing", 6,
                                "visible", FALSE, NULL);
    Figures *self = g_new0(Figures, 1);

    self->work = (AgogeWorkQueue){&kind, self, GTK_WIDGET(bar), &self->found};
    g_object_set_data_full(G_OBJECT(bar), "state", self, free_figures);
    for (int i = 0; i < N_FIGURES; i++) {
        self->figures[i] =
            g_object_new(GTK_TYPE_INSCRIPTION, "hexpand", TRUE, "name", titles[i], "text-overflow",
                         GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_MIDDLE, NULL);
        gtk_grid_attach(bar, agoge_label_new(titles[i], "caption dim-label"), i, 0, 1, 1);
        gtk_grid_attach(bar, GTK_WIDGET(self->figures[i]), i, 1, 1, 1);
    }
    return agoge_add_classes(bar, "agoge-statistics numeric");
}
