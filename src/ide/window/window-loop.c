/* The controls of a loop: Pause, Step, Reset and Apply, and the mouse. */
#include "app/app.h"
#include "window/window-private.h"

/* A cursor that fades in and out is drawn at every refresh, which costs a CPU's kernels several
 * percent. A text view looks at the setting only when its cursor is shown anew. */
static void rest_cursor(AgogeWindow *self, bool rests)
{
    GtkSettings *settings = gtk_widget_get_settings(GTK_WIDGET(self));
    AgogeEditor *editor = agoge_window_get_editor(self);

    if (rests)
        g_object_set(settings, "gtk-cursor-blink", false, NULL);
    else
        gtk_settings_reset_property(settings, "gtk-cursor-blink");
    if (editor) {
        gtk_text_view_set_cursor_visible(GTK_TEXT_VIEW(editor->view), false);
        gtk_text_view_set_cursor_visible(GTK_TEXT_VIEW(editor->view), true);
    }
}

void agoge_window_update_loop(AgogeWindow *self)
{
    const AgogeResult *result = self->setup ? self->setup->result : NULL;
    bool is_paused = self->is_looping && self->runner->is_paused;
    bool has_edits = self->is_looping && self->has_unapplied_edits;

    agoge_window_set_state(self, "pause", is_paused);
    agoge_window_enable(self, "pause restart-loop", self->is_looping);
    agoge_window_enable(self, "apply-edits", has_edits);
    agoge_window_enable(self, "mouse",
                        self->is_looping && result && agoge_result_takes_mouse(result));
    if (self->is_looping != gtk_widget_get_visible(self->loop_controls))
        rest_cursor(self, self->is_looping);
    gtk_widget_set_visible(self->loop_controls, self->is_looping);
    gtk_widget_set_visible(self->apply_button, has_edits);
}

void agoge_window_renew_loop(AgogeWindow *self)
{
    self->has_unapplied_edits = false;
    agoge_activity_runner_renew_loop(self->runner, self->setup);
    agoge_window_update_loop(self);
}

void agoge_window_apply_edits(AgogeWindow *self)
{
    if (self->is_looping && self->has_unapplied_edits)
        agoge_window_renew_loop(self);
}

static void restart(AgogeWindow *self)
{
    self->has_unapplied_edits = false;
    agoge_activity_runner_start(self->runner, self->setup, &agoge_activity_loop);
    agoge_window_update_loop(self);
}

/* Such as "-" or "1e", on the way to a number. */
static bool is_half_typed(const char *value)
{
    return g_regex_match_simple("^[-+]?(\\.?|0x|[\\d.]+e[-+]?)$", value, G_REGEX_CASELESS, 0);
}

/* Half-typed code can compile, and spoil the state. So only Live takes each edit as it comes. */
void agoge_window_steer(AgogeWindow *self, const char *argument)
{
    const char *value = argument ? agoge_settings_get_value(self->setup->settings, argument) : NULL;
    bool is_posted = value && self->runner->activity == &agoge_activity_loop;

    if (value && is_half_typed(value))
        return;
    if (is_posted)
        agoge_activity_runner_post_value(self->runner, argument, value);
    if (argument && !*argument)
        restart(self);
    else if (argument ? !is_posted || self->runner->is_behind : self->is_live)
        agoge_window_renew_loop(self);
    else if (!argument)
        self->has_unapplied_edits = true;
    agoge_window_update_loop(self);
}

/* What is said of a later text matters more. */
static void show_new_warnings(AgogeWindow *self)
{
    if (!self->has_unapplied_edits && !self->runner->is_behind)
        agoge_setup_take_warnings(self->runner->setup);
}

/* A running frame clock takes time from kernels on a CPU, so it rests between frames. */
static gboolean show_frame(GtkWidget *widget, GdkFrameClock *clock, void *unused)
{
    AgogeWindow *self = AGOGE_WINDOW(widget);
    bool is_first = self->runner && !self->runner->has_shown_frame, is_still;

    self->tick = 0;
    if (!self->runner || !agoge_activity_runner_take_frame(self->runner, &is_still))
        return G_SOURCE_REMOVE;
    agoge_window_count_frame(self);
    show_new_warnings(self);
    agoge_window_show_result(self);
    if (is_first)
        agoge_window_show_progress(self, NULL);
    if (is_still)
        agoge_log("Loop is paused after %" G_GUINT64_FORMAT " iterations",
                  agoge_result_get_times(self->setup->result)->iterations);
    return G_SOURCE_REMOVE;
}

void agoge_window_await_refresh(void *owner)
{
    AgogeWindow *self = owner;

    if (!self->tick)
        self->tick = gtk_widget_add_tick_callback(GTK_WIDGET(self), show_frame, NULL, NULL);
}

void agoge_window_tell_loop_news(void *owner, const AgogeLoopNews *news)
{
    AgogeWindow *self = owner;

    if (news->refusal) {
        agoge_window_log_errors(news->refusal->remarks);
        agoge_log("The loop goes on without the last change");
        adw_view_stack_set_visible_child_name(self->messages, "problems");
    } else if (news->handover == AGOGE_HANDOVER_KEPT) {
        agoge_log("%s", news->text);
    } else if (news->handover != AGOGE_HANDOVER_NONE) {
        agoge_window_toast(self, news->text);
    }
    agoge_window_update_loop(self);
}

static void set_paused(AgogeWindow *self, bool is_paused, unsigned n_steps)
{
    agoge_activity_runner_pause(self->runner, is_paused, n_steps);
    agoge_window_update_loop(self);
    if (self->runner->activity)
        agoge_window_show_progress(self, NULL);
}

static void change_pause(GSimpleAction *action, GVariant *is_on, void *self)
{
    set_paused(self, g_variant_get_boolean(is_on), 0);
}

static void step(GSimpleAction *action, GVariant *parameter, void *data)
{
    AgogeWindow *self = data;

    if (!self->is_looping)
        agoge_window_start_loop(self, true);
    set_paused(self, true, 1);
}

static void on_restart(GSimpleAction *action, GVariant *parameter, void *self)
{
    restart(self);
}

static void on_apply(GSimpleAction *action, GVariant *parameter, void *self)
{
    agoge_window_apply_edits(self);
}

static void on_mouse(GSimpleAction *action, GVariant *parameter, void *self)
{
    double x, y;
    gboolean left, right;

    g_variant_get(parameter, "(ddbb)", &x, &y, &left, &right);
    if (AGOGE_WINDOW(self)->runner)
        agoge_activity_runner_post_mouse(
            AGOGE_WINDOW(self)->runner,
            (AgogeMouse){(float)x, (float)y, (float)left, (float)right});
}

void agoge_window_init_loop(AgogeWindow *self)
{
    static const GActionEntry actions[] = {
        {"pause", NULL, NULL, "false", change_pause},
        {"step-loop", step},
        {"restart-loop", on_restart},
        {"apply-edits", on_apply},
        {"mouse", on_mouse, "(ddbb)"},
    };

    g_action_map_add_action_entries(G_ACTION_MAP(self), actions, G_N_ELEMENTS(actions), self);
}
