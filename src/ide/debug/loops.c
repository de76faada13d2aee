/* A slider for each loop that the step is in, the outermost first. */
#include "debug/views.h"

#define MAX_SLIDERS 3

typedef struct {
    GtkWidget *box;
    GtkLabel *title, *round;
    GtkAdjustment *adjustment;
} Slider;

typedef struct {
    AgogeReplay *replay;
    Slider sliders[MAX_SLIDERS];
    size_t count;
    GtkWidget *placeholder;
    bool is_updating;
} Loops;

static void on_slid(Loops *self, GtkAdjustment *adjustment)
{
    for (size_t i = 0; i < self->count && !self->is_updating; i++) {
        if (self->sliders[i].adjustment == adjustment)
            agoge_replay_ask(
                self->replay,
                (AgogeRequest){AGOGE_REQUEST_ROUND, .index = self->count - 1 - i,
                               .round = (uint64_t)(gtk_adjustment_get_value(adjustment) + 0.5),
                               .bookmark = agoge_replay_get_bookmark(self->replay)});
    }
}

/* While later rounds are asked for, the knob is ahead of the moment, and stays there. */
static void show_loop(Loops *self, Slider *slider, const AgogeTracedLoop *loop)
{
    const AgogeRequest *next = g_queue_peek_tail(&self->replay->waiting);
    g_autofree char *title = g_strdup_printf("Loop at line %u", loop->place.line);
    g_autofree char *round =
        loop->round < loop->n_rounds
            ? g_strdup_printf("round %" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT, loop->round + 1,
                              loop->n_rounds)
            : g_strdup_printf("after round %" G_GUINT64_FORMAT, loop->n_rounds);

    gtk_label_set_text(slider->title, title);
    gtk_label_set_text(slider->round, round);
    gtk_label_set_width_chars(slider->round,
                              g_snprintf(NULL, 0, "%" G_GUINT64_FORMAT, loop->n_rounds) * 2 + 10);
    if (!next || next->kind != AGOGE_REQUEST_ROUND)
        gtk_adjustment_configure(slider->adjustment, (double)loop->round, 0,
                                 (double)MAX(loop->n_rounds, 1) - 1, 1,
                                 (double)MAX(loop->n_rounds / 10, 1), 0);
}

static void update(GtkWidget *box)
{
    Loops *self = g_object_get_data(G_OBJECT(box), "state");
    const AgogeMoment *moment = self->replay->moment;

    self->count = moment ? MIN(moment->n_loops, MAX_SLIDERS) : 0;
    self->is_updating = true;
    for (size_t i = 0; i < MAX_SLIDERS; i++) {
        if (i < self->count)
            show_loop(self, &self->sliders[i], &moment->loops[self->count - 1 - i]);
        else
            agoge_release_focus(self->sliders[i].box);
        gtk_widget_set_visible(self->sliders[i].box, i < self->count);
    }
    self->is_updating = false;
    gtk_widget_set_visible(self->placeholder, self->count == 0);
}

static GtkWidget *make_slider(Loops *self, Slider *slider)
{
    slider->title = GTK_LABEL(agoge_label_new(NULL, "dim-label"));
    slider->round = GTK_LABEL(agoge_label_new(NULL, "numeric"));
    slider->adjustment = gtk_adjustment_new(0, 0, 0, 1, 1, 0);
    g_signal_connect_swapped(slider->adjustment, "value-changed", G_CALLBACK(on_slid), self);
    slider->box = agoge_hbox_new(0, "loop", slider->title,
                                 g_object_new(GTK_TYPE_SCALE, "adjustment", slider->adjustment,
                                              "hexpand", true, "round-digits", 0, NULL),
                                 slider->round);
    return slider->box;
}

GtkWidget *agoge_loop_sliders_new(AgogeReplay *replay)
{
    Loops *self = g_new0(Loops, 1);

    self->replay = replay;
    self->placeholder = agoge_label_new("Not in a loop", "dim-label");
    GtkWidget *box = agoge_hbox_new(18, "loops", self->placeholder);
    for (size_t i = 0; i < MAX_SLIDERS; i++)
        gtk_box_append(GTK_BOX(box), make_slider(self, &self->sliders[i]));
    g_object_set_data_full(G_OBJECT(box), "state", self, g_free);
    g_signal_connect_object(replay, "changed", G_CALLBACK(update), box, G_CONNECT_SWAPPED);
    return box;
}
