#include "timing/timing-window.h"

#include "app/app.h"
#include "run/fit.h"
#include "timing/timing-private.h"

#define NEWS_MS 200

/* The window owns this, and a running task holds the window. */
typedef struct {
    GtkWindow *window;
    void (*on_start)(void *parent);
    bool is_search;
    AgogeSetup *setup;
    GPtrArray *timings;
    unsigned timer;

    /* Of the measurement that runs, whose thread has the last three to itself. */
    GTask *task;
    GAsyncQueue *new_timings, *progress;
    AgogeSettings *settings;
    AgogeResult *result;
    GError *error;

    GtkWidget *start_button, *stop_button, *apply_button, *fields, *canvas, *table_bin;
    GtkLabel *status;
    AdwWindowTitle *heading;
} TimingWindow;

static const char *get_name(const TimingWindow *self)
{
    return self->is_search ? "Tune" : "Bench";
}

static void show_status(TimingWindow *self, const char *text, bool is_error)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);

    gtk_label_set_text(self->status, valid);
    agoge_mark_as_error(self->status, is_error);
}

/* Whether applying it would set a constant, a value or a local size. */
static bool is_variant(const AgogeTiming *timing)
{
    return *timing->defines || timing->local || *agoge_settings_get_value_names(timing->variant) ||
           *agoge_settings_get_list(timing->variant, "step-local");
}

static void refresh(TimingWindow *self)
{
    const AgogeTiming *best = agoge_timings_find_best(self->timings);

    gtk_scrolled_window_set_child(GTK_SCROLLED_WINDOW(self->table_bin),
                                  agoge_timings_table_new(self->timings, self->is_search));
    gtk_widget_queue_draw(self->canvas);
    gtk_widget_set_sensitive(self->start_button, !self->task);
    gtk_widget_set_sensitive(self->stop_button, self->task != NULL);
    gtk_widget_set_sensitive(self->apply_button, !self->task && best && is_variant(best));
}

static void log_timing(const AgogeTiming *timing, bool with_steps)
{
    g_autofree char *time = agoge_duration_to_text(timing->median_ms);

    agoge_log("  %s: %s", agoge_timing_get_title(timing), timing->failure ? timing->status : time);
    for (size_t i = 0; with_steps && i < timing->n_steps; i++) {
        g_autofree char *share = agoge_step_timing_describe_share(&timing->steps[i]);
        if (timing->steps[i].n_launches > 0)
            agoge_log("    %s: %s", timing->steps[i].name, share);
    }
}

static void listen(const AgogeEvent *event, void *data)
{
    TimingWindow *self = data;

    if (event->kind == AGOGE_EVENT_TIMING)
        g_async_queue_push(self->new_timings, (void *)agoge_timing_ref(event->timing));
    else if (event->kind == AGOGE_EVENT_PROGRESS)
        g_async_queue_push(self->progress,
                           g_strdup_printf("%s %" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT,
                                           event->text, event->done, event->total));
}

static void measure_in_thread(GTask *task, void *window, void *data, GCancellable *cancellable)
{
    TimingWindow *self = data;
    g_autoptr(AgogeSession) session = agoge_session_new(AGOGE_SESSION_ISOLATED);
    g_autoptr(AgogeJob) job = agoge_job_new(session, self->settings);

    agoge_session_set_cancellable(session, cancellable);
    agoge_job_set_listener(job, listen, self);
    (self->is_search ? agoge_job_tune : agoge_job_bench)(job, &self->error);
    /* With its job gone, the result no longer changes. */
    self->result = agoge_result_ref(agoge_job_get_result(job));
    g_clear_pointer(&job, agoge_job_free);
    g_task_return_boolean(task, true);
}

static gboolean read_news(void *data)
{
    TimingWindow *self = data;
    unsigned known = self->timings->len;

    for (char *text; (text = g_async_queue_try_pop(self->progress)); g_free(text))
        show_status(self, text, false);
    for (AgogeTiming *timing; (timing = g_async_queue_try_pop(self->new_timings));) {
        log_timing(timing, !self->is_search && !timing->kernel);
        g_ptr_array_add(self->timings, timing);
    }
    if (self->timings->len > known)
        refresh(self);
    return G_SOURCE_CONTINUE;
}

static char *sum_up(const TimingWindow *self, const GError *error)
{
    const AgogeTiming *best = agoge_timings_find_best(self->timings);

    if (g_error_matches(error, AGOGE_ERROR, AGOGE_ERROR_CANCELLED))
        return g_strdup_printf("%s stopped%s", get_name(self),
                               self->is_search ? "; Start goes on from here" : "");
    if (error)
        return g_strdup_printf("%s failed: %s", get_name(self), error->message);
    if (!self->is_search)
        return g_strdup_printf("Bench finished on %s", best->device);
    if (!is_variant(best))
        return g_strdup("Tune finished: no variant is clearly faster than the default");

    const AgogeTiming *first = self->timings->pdata[0];
    return g_strdup_printf("Tune finished: %s is %.2f times as fast, and later runs use it",
                           best->label, first->median_ms / MAX(best->median_ms, 1e-9));
}

static void on_finished(GObject *object, GAsyncResult *result, void *user_data)
{
    TimingWindow *self = user_data;
    g_autoptr(AgogeResult) measured = g_steal_pointer(&self->result);
    g_autoptr(GError) error = g_steal_pointer(&self->error);

    read_news(self);
    g_clear_handle_id(&self->timer, g_source_remove);
    g_clear_object(&self->task);
    g_clear_pointer(&self->settings, agoge_settings_free);

    /* The final of a search has timed some variants again. */
    g_ptr_array_set_size(self->timings, 0);
    for (const AgogeTiming *timing;
         (timing = agoge_result_get_timing(measured, self->timings->len));)
        g_ptr_array_add(self->timings, (void *)agoge_timing_ref(timing));
    g_autofree char *text = sum_up(self, error);
    show_status(self, text, error && error->code != AGOGE_ERROR_CANCELLED);
    refresh(self);
    agoge_log("%s", text);
    if (self->is_search && !error)
        g_signal_emit_by_name(self->setup, "edited", NULL);
}

static void start(TimingWindow *self)
{
    g_autoptr(AgogeSettings) settings = agoge_setup_compose(self->setup);
    g_autoptr(GError) error = NULL;

    if (self->task)
        return;
    agoge_fit_settings(settings, self->setup->signature);
    agoge_settings_clear_outputs(settings);
    if (!agoge_timing_fields_apply(self->fields, settings, &error)) {
        show_status(self, error->message, true);
        agoge_log("%s failed: %s", get_name(self), error->message);
        return;
    }
    self->on_start(gtk_window_get_transient_for(self->window));
    g_autofree char *line =
        agoge_settings_to_command_line(settings, self->is_search ? "tune" : "bench");
    agoge_log("%s started: %s", get_name(self), line);

    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    self->settings = g_steal_pointer(&settings);
    self->task = g_task_new(self->window, cancellable, on_finished, self);
    g_task_set_task_data(self->task, self, NULL);
    g_task_run_in_thread(self->task, measure_in_thread);
    self->timer = g_timeout_add(NEWS_MS, read_news, self);
    g_ptr_array_set_size(self->timings, 0);
    show_status(self, "Measuring…", false);
    refresh(self);
}

static void stop(TimingWindow *self)
{
    if (self->task)
        g_cancellable_cancel(g_task_get_cancellable(self->task));
}

static void apply_best(TimingWindow *self)
{
    const AgogeTiming *best = agoge_timings_find_best(self->timings);
    bool is_closed = self->setup->is_closed;
    g_autofree char *text = is_closed ? g_strdup_printf("Nothing was applied: %s has been closed",
                                                        self->setup->document->name)
                                      : g_strdup_printf("Applied %s to the settings", best->label);

    if (!is_closed)
        agoge_setup_apply_timing(self->setup, best);
    show_status(self, text, is_closed);
    agoge_log("%s", text);
}

static void draw(TimingWindow *self, const AgogeInk *ink)
{
    if (self->timings->len == 0)
        agoge_ink_write_notice(ink, self->task ? "Measuring…" : "Nothing is measured yet");
    else if (self->is_search)
        agoge_timings_draw_search(self->timings, ink);
    else
        agoge_timings_draw_runs(self->timings, ink);
}

static GtkWidget *add_button(TimingWindow *self, GtkWidget *bar, const char *label,
                             const char *tooltip, void (*on_click)(TimingWindow *self))
{
    GtkWidget *button = gtk_button_new_with_mnemonic(label);

    gtk_widget_set_tooltip_text(button, tooltip);
    g_signal_connect_swapped(button, "clicked", G_CALLBACK(on_click), self);
    adw_header_bar_pack_start(ADW_HEADER_BAR(bar), button);
    return button;
}

static GtkWidget *make_header(TimingWindow *self)
{
    self->heading = ADW_WINDOW_TITLE(adw_window_title_new(get_name(self), ""));
    GtkWidget *bar = g_object_new(ADW_TYPE_HEADER_BAR, "title-widget", self->heading, NULL);

    self->start_button = add_button(self, bar, "_Start", NULL, start);
    self->stop_button = add_button(self, bar, "S_top", NULL, stop);
    self->apply_button = add_button(
        self, bar, "_Apply", "Put the Best Constants and Local Size into the Settings", apply_best);
    gtk_widget_add_css_class(self->start_button, "suggested-action");
    return bar;
}

static GtkWidget *make_body(TimingWindow *self)
{
    self->fields = agoge_timing_fields_new(self->is_search);
    self->canvas = agoge_canvas_new();
    self->table_bin = g_object_new(GTK_TYPE_SCROLLED_WINDOW, "min-content-height", 170, NULL);
    self->status = GTK_LABEL(agoge_wrapping_label_new(
        "Start searches the local size, and the constants that you list.", "body"));
    g_signal_connect_swapped(self->canvas, "draw", G_CALLBACK(draw), self);
    return agoge_vbox_new(12, "timing", self->fields, self->canvas, self->table_bin, self->status);
}

static void free_state(void *data)
{
    TimingWindow *self = data;

    g_clear_object(&self->setup);
    g_ptr_array_unref(self->timings);
    g_async_queue_unref(self->new_timings);
    g_async_queue_unref(self->progress);
    g_free(self);
}

GtkWindow *agoge_timing_window_new(GtkWindow *parent, bool is_search,
                                   void (*on_start)(void *parent))
{
    GtkWindow *window =
        g_object_new(ADW_TYPE_WINDOW, "transient-for", parent, "destroy-with-parent", TRUE,
                     "hide-on-close", TRUE, "default-width", 880, "default-height", 660, NULL);
    TimingWindow *self = g_new(TimingWindow, 1);

    *self = (TimingWindow){window, on_start, is_search, .new_timings = g_async_queue_new(),
                           .progress = g_async_queue_new()};
    self->timings = g_ptr_array_new_with_free_func((GDestroyNotify)agoge_timing_unref);
    g_object_set_data_full(G_OBJECT(window), "state", self, free_state);
    GtkWidget *content = agoge_vbox_new(0, NULL, make_header(self), make_body(self));
    g_object_set(window, "title", get_name(self), "content", content, "default-widget",
                 self->start_button, NULL);
    g_signal_connect_swapped(window, "unmap", G_CALLBACK(stop), self);
    agoge_add_shortcut(window, "Escape", gtk_named_action_new("window.close"));
    refresh(self);
    return window;
}

void agoge_timing_window_present(GtkWindow *window, AgogeSetup *setup)
{
    TimingWindow *self = g_object_get_data(G_OBJECT(window), "state");

    if (!self->task && g_set_object(&self->setup, setup)) {
        g_ptr_array_set_size(self->timings, 0);
        refresh(self);
    }
    adw_window_title_set_subtitle(self->heading, self->setup->document->name);
    agoge_timing_fields_suggest(self->fields, agoge_settings_has_steps(self->setup->settings));
    gtk_window_present(window);
    gtk_widget_grab_focus(gtk_grid_get_child_at(GTK_GRID(self->fields), 1, 0));
    if (!self->is_search)
        start(self);
}
