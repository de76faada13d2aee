/* The status bar, and each activity's line in the log. */
#include "app/app.h"
#include "window/window-private.h"

#define RATE_PERIOD_US (G_USEC_PER_SEC / 2)

/* Drawing it takes time from a quick build on the same cores. */
#define SPINNER_DELAY_MS 700

GtkWidget *agoge_window_make_status_bar(AgogeWindow *self)
{
    self->spinner = GTK_SPINNER(gtk_spinner_new());
    self->state_label = GTK_LABEL(agoge_label_new(NULL, NULL));
    self->times_label = GTK_LABEL(agoge_label_new(NULL, "numeric"));
    self->device_label = GTK_LABEL(agoge_label_new(NULL, "dim-label"));
    self->cursor_label = GTK_LABEL(agoge_add_classes(gtk_label_new(NULL), "dim-label numeric"));
    g_object_set(self->state_label, "width-chars", 28, "max-width-chars", 40, NULL);
    g_object_set(self->times_label, "hexpand", true, "max-width-chars", 1, NULL);
    gtk_label_set_max_width_chars(self->device_label, 44);
    return agoge_hbox_new(12, "status-bar", self->spinner, self->state_label, self->times_label,
                          self->device_label, self->cursor_label);
}

static void start_spinner(void *data)
{
    AgogeWindow *self = data;

    self->spinner_timer = 0;
    gtk_spinner_start(self->spinner);
}

void agoge_window_show_state(AgogeWindow *self, const char *text, bool is_error)
{
    const AgogeActivity *activity = self->runner->activity;
    bool is_busy = activity && !(self->is_looping && self->runner->has_shown_frame);

    gtk_label_set_text(self->state_label, text);
    agoge_mark_as_error(self->state_label, is_error);
    if (is_busy && !self->spinner_timer) {
        self->spinner_timer = g_timeout_add_once(SPINNER_DELAY_MS, start_spinner, self);
    } else if (!is_busy) {
        g_clear_handle_id(&self->spinner_timer, g_source_remove);
        gtk_spinner_stop(self->spinner);
    }
}

static void append_duration(GString *text, const char *before, double ms)
{
    g_autofree char *duration = agoge_duration_to_text(ms);
    g_string_append_printf(text, "%s%s", before, duration);
}

static void append_times(GString *text, const AgogeResult *result)
{
    const AgogeTimes *times = agoge_result_get_times(result);

    if (!times || times->iterations == 0)
        return;

    /* A paused loop has launched nothing since its last edit. */
    bool has_launched = times->kernel_ms > 0;
    if (has_launched) {
        append_duration(text, "Kernel ", times->last_kernel_ms);
        append_duration(text, " · mean ", times->kernel_ms);
    }
    g_string_append_printf(text, "%s %" G_GUINT64_FORMAT,
                           has_launched ? " · iteration" : "Iteration", times->iterations - 1);
}

void agoge_window_show_times(AgogeWindow *self)
{
    g_autoptr(GString) text = g_string_new(NULL);

    if (self->setup && self->setup->result)
        append_times(text, self->setup->result);
    if (self->runner->activity && self->frame_rate > 0 && !self->runner->is_paused)
        g_string_append_printf(text, " · %.0f iterations/s · %.0f frames/s", self->iteration_rate,
                               self->frame_rate);
    gtk_label_set_text(self->times_label, text->str);
}

void agoge_window_count_frame(AgogeWindow *self)
{
    gint64 now = g_get_monotonic_time();
    double iterations = (double)agoge_result_get_times(self->setup->result)->iterations;

    if (self->n_frames++ == 0) {
        self->first_frame_time = now;
        agoge_log("Loop shows its first frame");
    } else if (now - self->rate_time >= RATE_PERIOD_US) {
        self->frame_rate = (self->n_frames - self->n_rate_frames) * 1e6 / (now - self->rate_time);
        self->iteration_rate =
            MAX(iterations - self->rate_iterations, 0) * 1e6 / (now - self->rate_time);
    } else {
        return;
    }
    agoge_forms_refresh_times(self->forms);
    self->rate_time = now;
    self->rate_iterations = iterations;
    self->n_rate_frames = self->n_frames;
}

void agoge_window_show_device(AgogeWindow *self)
{
    const AgogeDevice *device = self->planner->choice.device;
    unsigned count = self->planner->choice.n_chosen;
    g_autofree char *text = count > 1 ? g_strdup_printf("%u devices", count)
                                      : g_strdup(device ? device->name : "No device");

    gtk_label_set_text(self->device_label, text);
    agoge_log("Using %s", device ? text : "no device");
}

void agoge_window_show_cursor(AgogeWindow *self)
{
    AgogeEditor *editor = agoge_window_get_editor(self);

    if (!editor)
        return;
    GtkTextIter cursor = agoge_text_document_get_cursor(editor->document);
    g_autofree char *format = agoge_text_document_describe_format(editor->document);
    g_autofree char *text = g_strdup_printf("%d:%d · %s", gtk_text_iter_get_line(&cursor) + 1,
                                            gtk_text_iter_get_line_offset(&cursor) + 1, format);
    gtk_label_set_text(self->cursor_label, text);
}

static const char *summarize(const GError *error)
{
    static const char *const summaries[] = {
        [AGOGE_ERROR_INPUT] = "a setting is wrong",
        [AGOGE_ERROR_BUILD] = "the source has errors",
        [AGOGE_ERROR_MISSING] = "something is missing or not supported",
        [AGOGE_ERROR_CRASHED] = "the kernel crashed",
        [AGOGE_ERROR_TIMEOUT] = "time ran out",
        [AGOGE_ERROR_OVERRUN] = "an access is out of bounds",
        [AGOGE_ERROR_CHECK] = "there are findings",
        [AGOGE_ERROR_MISMATCH] = "the result is not as expected",
        [AGOGE_ERROR_DEVICE] = "the driver refused",
    };

    return (size_t)error->code < G_N_ELEMENTS(summaries) ? summaries[error->code]
                                                         : agoge_error_get_status_name(error);
}

/* Only when the kernel or its parameters have changed. */
void agoge_window_log_kernel(AgogeWindow *self)
{
    const AgogeKernel *kernel = self->setup ? agoge_setup_get_kernel(self->setup) : NULL;

    if (!kernel)
        return;
    g_autoptr(GString) text = g_string_new(kernel->name);
    g_string_append_c(text, '(');
    for (size_t i = 0; i < kernel->n_params; i++)
        g_string_append_printf(text, "%s%s", i > 0 ? ", " : "", kernel->params[i]->name);
    if (g_strcmp0(text->str, self->logged_kernel) != 0)
        agoge_log("The kernel is %s)", text->str);
    g_free(self->logged_kernel);
    self->logged_kernel = g_strdup(text->str);
}

void agoge_window_log_errors(GPtrArray *remarks)
{
    for (unsigned i = 0; i < remarks->len && i < 10; i++) {
        const AgogeRemark *remark = remarks->pdata[i];
        g_autofree char *place = agoge_remark_describe_place(remark);
        if (remark->severity == AGOGE_SEVERITY_ERROR)
            agoge_log("  %s%serror: %s", place ? place : "", place ? ": " : "", remark->message);
    }
}

/* It tells how many rounds each loop took, and whether it converged. */
static void log_report(const char *report)
{
    g_autofree char *valid = g_utf8_make_valid(report, -1);
    g_auto(GStrv) lines = g_strsplit(valid, "\n", -1);

    for (char **line = lines; *line; line++) {
        if (**line)
            agoge_log("  %s", *line);
    }
}

void agoge_window_log_outcome(AgogeWindow *self, const AgogeActivity *activity,
                              const AgogeLaneOutcome *outcome)
{
    gint64 now = g_get_monotonic_time();
    const GError *error = outcome->error;
    bool has_failed = error && error->code != AGOGE_ERROR_CANCELLED;
    bool was_stopped = error || activity == &agoge_activity_loop;
    g_autoptr(GString) text = g_string_new(NULL);

    g_string_printf(text, "%s %s", activity->name,
                    outcome->is_partial ? "is partial"
                    : has_failed        ? "failed"
                    : was_stopped       ? "stopped"
                                        : "finished");
    if (outcome->is_partial)
        g_string_append(text, ": not all was covered");
    else if (has_failed)
        g_string_append_printf(text, ": %s", summarize(error));
    else
        append_duration(text, was_stopped ? " after " : " in ", (now - self->start_time) / 1e3);
    agoge_window_show_state(self, text->str, has_failed);
    agoge_window_show_times(self);

    if (self->n_frames > 1)
        g_string_append_printf(text, " · %u frames at %.1f a second", self->n_frames,
                               (self->n_frames - 1) * 1e6 / (now - self->first_frame_time));
    if (outcome->has_values) {
        g_string_append(text, " · ");
        append_times(text, outcome->result);
    }
    if (has_failed)
        agoge_window_log_errors(outcome->remarks);
    if (outcome->report)
        log_report(outcome->report);
    agoge_log("%s", text->str);
}
