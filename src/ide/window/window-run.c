/* The controls: Build, Run, Loop, Stop, Check, Profile, Live, Bench and Tune. */
#include "app/app.h"
#include "timing/timing-window.h"
#include "window/window-private.h"

#define PLAN_PAUSE_MS 150
#define LIVE_PLAN_PAUSE_MS 600 /* a quick run brings its own plan before then */

void agoge_window_show_result(AgogeWindow *self)
{
    AgogeResult *result = self->setup ? self->setup->result : NULL;

    agoge_window_show_on_stage(self, result, result && self->setup->is_result_stale);
    agoge_window_show_times(self);
}

void agoge_window_update_stop(AgogeWindow *self)
{
    agoge_window_enable(self, "stop",
                        self->is_looping || self->runner->activity || self->replay->setup);
}

static void set_toggle(AgogeWindow *self, const char *action, bool *flag, bool is_on)
{
    *flag = is_on;
    agoge_window_set_state(self, action, is_on);
    agoge_window_update_stop(self);
    agoge_window_update_loop(self);
}

static void start(AgogeWindow *self, const AgogeActivity *activity)
{
    self->has_unapplied_edits = false;
    agoge_activity_runner_start(self->runner, self->setup, activity);
    set_toggle(self, "loop", &self->is_looping, activity == &agoge_activity_loop);
}

/* Sources run as they are in their tabs, but headers, data and the project are read from disk. */
void agoge_window_warn_of_unsaved_parts(AgogeWindow *self)
{
    AgogeEditor *editor;

    for (int i = 0; (editor = agoge_window_get_nth_editor(self, i)); i++) {
        AgogeTextDocument *document = editor->document;
        const char *path = document->path;
        if (editor->setup != self->setup && agoge_text_document_is_modified(document) &&
            agoge_setup_reads_file(self->setup, path) &&
            !agoge_settings_has_step_source(self->setup->settings, path)) {
            g_autofree char *message =
                g_strdup_printf("Changes to “%s” count once it is saved", document->name);
            agoge_window_toast(self, message);
        }
    }
}

static void start_as_asked(AgogeWindow *self, const AgogeActivity *activity)
{
    agoge_window_show_gallery(self, false);
    agoge_window_warn_of_unsaved_parts(self);
    start(self, activity);
    if (activity->has_result && activity != &agoge_activity_profile)
        agoge_window_show_charts(self, false);

    /* A trace on the same device would spoil a profile's times. */
    if (activity == &agoge_activity_loop || activity == &agoge_activity_profile)
        agoge_replay_end(self->replay);
    else if (activity->has_result)
        agoge_replay_follow(self->replay);
}

static void stop(AgogeWindow *self)
{
    agoge_activity_runner_stop(self->runner);
    set_toggle(self, "loop", &self->is_looping, false);
}

void agoge_window_start_loop(AgogeWindow *self, bool is_paused)
{
    agoge_activity_runner_pause(self->runner, is_paused, 0);
    start_as_asked(self, &agoge_activity_loop);
}

void agoge_window_end_loop(AgogeWindow *self)
{
    if (!self->is_looping)
        return;
    stop(self);
    agoge_activity_runner_freeze(self->runner);
}

/* A single run goes on behind another tab, since it may be a long one. */
void agoge_window_halt(AgogeWindow *self)
{
    if (self->is_live || self->is_looping)
        stop(self);
    set_toggle(self, "live", &self->is_live, false);
    agoge_planner_forget(self->planner);
    if (!self->runner->activity)
        agoge_window_show_state(self, "Ready", false);
}

void agoge_window_react_to_edit(AgogeWindow *self, const char *argument)
{
    if (self->is_looping) {
        agoge_window_steer(self, argument);
    } else if (self->is_live) {
        start(self, &agoge_activity_live);
        agoge_replay_follow(self->replay);
    }
    agoge_planner_request(self->planner, self->setup,
                          self->is_live ? LIVE_PLAN_PAUSE_MS : PLAN_PAUSE_MS);
}

static const char *name_phase(AgogeActivityRunner *runner)
{
    if (!agoge_activity_runner_get_launch_time(runner))
        return "Building…";
    if (runner->activity == &agoge_activity_loop && !runner->has_shown_frame)
        return "Starting…";
    if (runner->is_behind)
        return runner->is_paused ? "Paused, without the last change"
                                 : "Looping, without the last change";
    return runner->activity == &agoge_activity_loop && runner->is_paused ? "Paused" : NULL;
}

void agoge_window_show_progress(void *owner, const char *progress)
{
    AgogeWindow *self = owner;
    const AgogeActivity *activity = self->runner->activity;
    const char *phase = name_phase(self->runner);
    g_autofree char *text = progress && activity != &agoge_activity_loop
                                ? g_strdup_printf("%s: %s", activity->busy, progress)
                                : g_strdup_printf("%s…", activity->busy);

    agoge_window_show_state(self, phase ?: text, false);
}

static void announce(AgogeWindow *self, const AgogeActivity *activity)
{
    self->start_time = g_get_monotonic_time();
    self->n_frames = 0;
    self->frame_rate = 0;
    if (activity != &agoge_activity_live)
        agoge_log("%s started", activity->name);
    if (activity->has_result)
        gtk_text_buffer_set_text(self->output, "", 0);
}

/* To the user, all the jobs of a loop are one run. */
static void on_started(void *owner)
{
    AgogeWindow *self = owner;
    const AgogeActivity *activity = self->runner->activity;

    if (self->runner->n_loop_jobs <= 1)
        announce(self, activity);
    agoge_window_enable(self, "stop", true);
    agoge_window_show_progress(self, NULL);
}

static void on_printed(void *owner, const char *text)
{
    AgogeWindow *self = owner;

    if (gtk_text_buffer_get_char_count(self->output) == 0 && !self->replay->setup)
        adw_view_stack_set_visible_child_name(self->messages, "output");
    agoge_transcript_append(self->output, text);
}

/* Of a check that has no findings to speak for it. */
static const char *sum_up_check(const AgogeLaneOutcome *outcome)
{
    if (outcome->is_partial)
        return "The check is only partial: see Problems for what it did not cover";
    return outcome->has_findings ? "The checks have only warnings" : "The checks found nothing";
}

static void on_finished(void *owner, const AgogeActivity *activity, const AgogeLaneOutcome *outcome)
{
    AgogeWindow *self = owner;
    const GError *error = outcome->error;
    bool has_failed = error && error->code != AGOGE_ERROR_CANCELLED;

    if (self->is_live && outcome->has_plan && outcome->revision == self->setup->revision)
        agoge_planner_forget(self->planner);
    if (has_failed || self->runner->n_loop_jobs == 0)
        agoge_window_log_outcome(self, activity, outcome);
    if (activity == &agoge_activity_check && (!error || outcome->is_partial))
        agoge_window_toast(self, sum_up_check(outcome));
    if (outcome->result == self->browser->result)
        agoge_window_present_profile(self);
    bool is_following = activity == &agoge_activity_live && self->replay->setup;
    if ((has_failed || outcome->has_findings) && !is_following)
        adw_view_stack_set_visible_child_name(self->messages, "problems");

    /* A loop waits for a mistake to be mended. A crash ends it, unless an edit has caused that. */
    bool can_be_mended = error && (error->code == AGOGE_ERROR_INPUT ||
                                   error->code == AGOGE_ERROR_BUILD || outcome->has_state);
    if (self->is_looping && has_failed && !can_be_mended && !self->runner->next_setup)
        stop(self);
    agoge_window_update_stop(self);
}

static void run(GSimpleAction *action, GVariant *parameter, void *data)
{
    AgogeWindow *self = data;
    const char *name = g_action_get_name(G_ACTION(action));

    if (g_str_equal(name, "build") && self->is_looping) {
        agoge_window_warn_of_unsaved_parts(self);
        agoge_window_renew_loop(self);
        return;
    }
    start_as_asked(self, g_str_equal(name, "build")     ? &agoge_activity_build
                         : g_str_equal(name, "check")   ? &agoge_activity_check
                         : g_str_equal(name, "profile") ? &agoge_activity_profile
                                                        : &agoge_activity_run);
}

static void change_loop(GSimpleAction *action, GVariant *is_on, void *self)
{
    if (g_variant_get_boolean(is_on))
        agoge_window_start_loop(self, false);
    else
        stop(self);
}

static void change_live(GSimpleAction *action, GVariant *is_on, void *data)
{
    AgogeWindow *self = data;

    set_toggle(self, "live", &self->is_live, g_variant_get_boolean(is_on));
    if (self->is_live && !self->is_looping)
        start_as_asked(self, &agoge_activity_live);
    else if (self->is_live)
        agoge_window_apply_edits(self);
}

/* With nothing to stop, it ends the debugging. */
static void on_stop(GSimpleAction *action, GVariant *parameter, void *data)
{
    AgogeWindow *self = data;

    agoge_log("Stop was pressed");
    if (self->is_looping || self->runner->activity || self->replay->asked)
        agoge_replay_interrupt(self->replay);
    else
        agoge_replay_end(self->replay);
    stop(self);
}

/* Anything else on the device would spoil the times. */
static void clear_device(void *data)
{
    AgogeWindow *self = data;

    agoge_window_halt(self);
    agoge_activity_runner_stop(self->runner);
    agoge_replay_interrupt(self->replay);
    if (self->setup)
        agoge_window_warn_of_unsaved_parts(self);
}

static void open_timing(GSimpleAction *action, GVariant *parameter, void *self)
{
    GtkWindow *window = g_object_get_data(G_OBJECT(action), "window");
    bool is_search = g_str_equal(g_action_get_name(G_ACTION(action)), "tune");

    if (!window) {
        window = agoge_timing_window_new(self, is_search, clear_device);
        g_object_set_data(G_OBJECT(action), "window", window);
    }
    agoge_timing_window_present(window, AGOGE_WINDOW(self)->setup);
}

void agoge_window_init_run(AgogeWindow *self)
{
    static const AgogeActivityListener listener = {on_started,
                                                   agoge_window_show_progress,
                                                   on_printed,
                                                   agoge_window_tell_loop_news,
                                                   agoge_window_await_refresh,
                                                   on_finished};
    static const GActionEntry actions[] = {
        {"run", run},
        {"build", run},
        {"check", run},
        {"profile", run},
        {"stop", on_stop},
        {"loop", NULL, NULL, "false", change_loop},
        {"live", NULL, NULL, "false", change_live},
        {"bench", open_timing},
        {"tune", open_timing},
    };

    self->runner = agoge_activity_runner_new(&listener, self);
    g_action_map_add_action_entries(G_ACTION_MAP(self), actions, G_N_ELEMENTS(actions), self);
}
