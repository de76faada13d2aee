/* The controls: Build, Run, Loop, Stop, Check and Live. */
#include "app/event-log.h"
#include "window/window-private.h"

#define PLAN_PAUSE_MS 150
#define LIVE_PLAN_PAUSE_MS 600 /* a quick run brings its own plan before then */

void agoge_window_show_result(AgogeWindow *self)
{
    AgogeResult *result = self->setup ? agoge_setup_get_result(self->setup) : NULL;

    if (result != self->shown_result) {
        g_clear_pointer(&self->shown_result, agoge_result_unref);
        self->shown_result = result ? agoge_result_ref(result) : NULL;
        agoge_results_view_set_result(self->results, result);
    }
    agoge_results_view_set_stale(self->results, result && agoge_setup_get_error(self->setup));
    agoge_window_show_times(self);
}

static void set_toggle(AgogeWindow *self, const char *action, bool *flag, bool is_on)
{
    *flag = is_on;
    g_simple_action_set_state(
        G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(self), action)),
        g_variant_new_boolean(is_on));
    agoge_window_enable(self, "stop",
                        self->is_looping || agoge_activity_runner_get_activity(self->runner));
}

static void start(AgogeWindow *self, const AgogeActivity *activity)
{
    agoge_activity_runner_start(self->runner, self->setup, activity);
    set_toggle(self, "loop", &self->is_looping, activity == &agoge_activity_loop);
}

/* Sources run as they are in their tabs, but headers, data and the project are read from disk. */
void agoge_window_warn_of_unsaved_parts(AgogeWindow *self)
{
    AgogeEditor *editor;

    for (int i = 0; (editor = agoge_window_get_nth_editor(self, i)); i++) {
        AgogeTextDocument *document = agoge_editor_get_document(editor);
        const char *path = agoge_text_document_get_path(document);
        if (agoge_editor_get_setup(editor) != self->setup &&
            agoge_text_document_is_modified(document) &&
            agoge_setup_reads_file(self->setup, path) &&
            !agoge_settings_has_step_source(agoge_setup_get_settings(self->setup), path)) {
            g_autofree char *message = g_strdup_printf("Changes to “%s” count once it is saved",
                                                       agoge_text_document_get_name(document));
            agoge_window_toast(self, message);
        }
    }
}

static void start_as_asked(AgogeWindow *self, const AgogeActivity *activity)
{
    agoge_window_show_gallery(self, false);
    agoge_window_warn_of_unsaved_parts(self);
    start(self, activity);
}

static void stop(AgogeWindow *self)
{
    agoge_activity_runner_stop(self->runner);
    set_toggle(self, "loop", &self->is_looping, false);
}

/* A single run goes on behind another tab, since it may be a long one. */
void agoge_window_halt(AgogeWindow *self)
{
    if (self->is_live || self->is_looping)
        stop(self);
    set_toggle(self, "live", &self->is_live, false);
    agoge_planner_forget(self->planner);
    if (!agoge_activity_runner_get_activity(self->runner))
        agoge_window_show_state(self, "Ready", false);
}

static bool is_running_loop(AgogeWindow *self)
{
    return self->is_looping &&
           agoge_activity_runner_get_activity(self->runner) == &agoge_activity_loop;
}

void agoge_window_react_to_edit(AgogeWindow *self, const char *argument)
{
    const AgogeSettings *settings = agoge_setup_get_settings(self->setup);
    const char *value = argument ? agoge_settings_get_value(settings, argument) : NULL;

    if (value && is_running_loop(self)) {
        agoge_activity_runner_send_value(self->runner, argument, value);
    } else if (self->is_looping && (self->is_live || argument)) {
        start(self, &agoge_activity_loop);
    } else if (self->is_live) {
        start(self, &agoge_activity_live);
    }
    agoge_planner_request(self->planner, self->setup,
                          self->is_live ? LIVE_PLAN_PAUSE_MS : PLAN_PAUSE_MS);
}

static gboolean on_tick(GtkWidget *widget, GdkFrameClock *clock, void *user_data)
{
    AgogeWindow *self = AGOGE_WINDOW(widget);
    g_autoptr(AgogeResult) frame =
        self->runner ? agoge_activity_runner_take_frame(self->runner) : NULL;

    if (frame) {
        agoge_window_count_frame(self);
        agoge_window_show_result(self);
    }
    return G_SOURCE_CONTINUE;
}

static void on_progressed(AgogeWindow *self, const char *progress)
{
    const AgogeActivity *activity = agoge_activity_runner_get_activity(self->runner);
    const char *phase =
        agoge_activity_runner_is_launching(self->runner) ? activity->busy : "Building";
    g_autofree char *text = progress && activity != &agoge_activity_loop
                                ? g_strdup_printf("%s: %s", phase, progress)
                                : g_strdup_printf("%s…", phase);

    agoge_window_show_state(self, text, false);
}

static void on_started(AgogeWindow *self)
{
    const AgogeActivity *activity = agoge_activity_runner_get_activity(self->runner);

    self->start_time = g_get_monotonic_time();
    self->n_frames = 0;
    self->frame_rate = 0;
    if (activity != &agoge_activity_live)
        agoge_log("%s started", activity->name);
    if (activity->has_result) {
        gtk_text_buffer_set_text(gtk_text_view_get_buffer(self->output_view), "", 0);
    }
    if (activity == &agoge_activity_loop)
        self->tick = gtk_widget_add_tick_callback(GTK_WIDGET(self), on_tick, NULL, NULL);
    agoge_window_enable(self, "stop", true);
    on_progressed(self, NULL);
}

static void on_printed(AgogeWindow *self, const char *text)
{
    GtkTextBuffer *buffer = gtk_text_view_get_buffer(self->output_view);

    if (gtk_text_buffer_get_char_count(buffer) == 0)
        adw_view_stack_set_visible_child_name(self->messages, "output");
    agoge_transcript_append(buffer, text);
}

static void on_finished(AgogeWindow *self, const AgogeActivity *activity,
                        const AgogeLaneOutcome *outcome)
{
    const GError *error = outcome->error;
    bool has_failed = error && error->code != AGOGE_ERROR_CANCELLED;

    if (self->tick)
        gtk_widget_remove_tick_callback(GTK_WIDGET(self), self->tick);
    self->tick = 0;
    if (self->is_live && outcome->has_plan &&
        outcome->revision == agoge_setup_get_revision(self->setup))
        agoge_planner_forget(self->planner);
    agoge_window_log_outcome(self, activity, outcome);
    if (activity == &agoge_activity_check && !error)
        agoge_window_toast(self, "The checks found nothing");
    if (has_failed)
        adw_view_stack_set_visible_child_name(self->messages, "problems");

    /* A mistake in the text or in a value pauses a loop until it is mended. A crash ends it. */
    bool can_be_mended = error && (error->code == AGOGE_ERROR_INPUT ||
                                   (error->code == AGOGE_ERROR_BUILD && self->is_live));
    set_toggle(self, "loop", &self->is_looping,
               self->is_looping && (!has_failed || can_be_mended ||
                                    agoge_activity_runner_get_next_activity(self->runner)));
}

static void run_activity(GSimpleAction *action, GVariant *parameter, void *self)
{
    static const struct {
        const char *action;
        const AgogeActivity *activity;
    } activities[] = {
        {"run", &agoge_activity_run},
        {"build", &agoge_activity_build},
        {"check", &agoge_activity_check},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(activities); i++) {
        if (g_str_equal(activities[i].action, g_action_get_name(G_ACTION(action))))
            start_as_asked(self, activities[i].activity);
    }
}

static void change_loop(GSimpleAction *action, GVariant *is_on, void *self)
{
    if (g_variant_get_boolean(is_on))
        start_as_asked(self, &agoge_activity_loop);
    else
        stop(self);
}

static void change_live(GSimpleAction *action, GVariant *is_on, void *data)
{
    AgogeWindow *self = data;

    set_toggle(self, "live", &self->is_live, g_variant_get_boolean(is_on));
    if (self->is_live && !self->is_looping)
        start_as_asked(self, &agoge_activity_live);
}

static void on_stop(GSimpleAction *action, GVariant *parameter, void *self)
{
    agoge_log("Stop was pressed");
    stop(self);
}

static void scroll_to_end(GtkAdjustment *adjustment)
{
    gtk_adjustment_set_value(adjustment, gtk_adjustment_get_upper(adjustment));
}

void agoge_window_init_run(AgogeWindow *self)
{
    static const GActionEntry actions[] = {
        {"run", run_activity},
        {"build", run_activity},
        {"check", run_activity},
        {"stop", on_stop},
        {"loop", NULL, NULL, "false", change_loop},
        {"live", NULL, NULL, "false", change_live},
    };

    g_action_map_add_action_entries(G_ACTION_MAP(self), actions, G_N_ELEMENTS(actions), self);
    g_object_connect(self->runner, "swapped-signal::started", on_started, self,
                     "swapped-signal::progressed", on_progressed, self, "swapped-signal::printed",
                     on_printed, self, "swapped-signal::finished", on_finished, self, NULL);
    g_signal_connect(gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self->log_view)), "changed",
                     G_CALLBACK(scroll_to_end), NULL);
}
