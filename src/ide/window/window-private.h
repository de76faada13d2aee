/* The window is split by concern: each file adds its own actions. */
#pragma once

#include "debug/views.h"
#include "editor/assistant.h"
#include "forms/form.h"
#include "forms/widgets.h"
#include "profile/views.h"
#include "results/recorder.h"
#include "results/results-view.h"
#include "run/planner.h"
#include "run/runner.h"
#include "window/window.h"

/* Called when saving is over: done, or else failed or cancelled. */
typedef void (*AgogeSavedFunc)(AgogeWindow *self, bool is_saved);

typedef enum {
    AGOGE_FILL_NOTHING,
    AGOGE_FILL_WINDOW,
    AGOGE_FILL_SCREEN,
} AgogeFill;

/* What is around the first view of the results. */
typedef struct {
    GtkOverlay *overlay;
    GtkWidget *pair;
    AgogeResultsView *second;
    AgogeSettings *looks; /* as the views were last given them */
    AgogeFill fill;
    GtkWidget *sliders;          /* while the results fill something */
    AgogeViewRecorder *recorder; /* or NULL */
} AgogeResultStage;

struct _AgogeWindow {
    AdwApplicationWindow parent_instance;

    AdwWindowTitle *title;
    GMenu *recent_menu;
    GtkDropDown *kernel_choice;
    GtkWidget *run_controls, *loop_controls, *apply_button, *debug_bar;
    GtkMenuButton *debug_button;
    AdwToastOverlay *toasts;
    AdwToast *toast;
    GtkStack *pages;
    GtkPaned *columns, *left_rows, *right_rows;
    AdwBin *gallery_bin;
    AdwTabView *tabs;
    AgogeResultsView *results;
    AgogeResultStage stage;
    GtkStack *pictures; /* the results, or a profile's charts */
    GtkWidget *picture_switcher;
    AdwViewStack *forms, *messages;
    AdwViewStackPage *problems_page, *debug_page, *profile_page;
    GtkListBox *problem_list;
    GtkTextBuffer *output;
    GtkSpinner *spinner;
    GtkLabel *state_label, *times_label, *device_label, *cursor_label;

    AgogePlanner *planner;
    AgogeActivityRunner *runner;
    AgogeAssistant *assistant;
    AgogeReplay *replay;
    AgogeProfileBrowser *browser;
    GtkWindow *capture_window; /* NULL until it is needed */

    /* While the editor gives room to the debugger's panel or the profile's; or else 0. */
    int editor_share, lent_height, height_after_loan;

    /* What Run runs: the selected tab's, unless that is a file which this setup reads. */
    AgogeSetup *setup;
    GSignalGroup *setup_signals;
    GPtrArray *problems; /* the AgogeRemarks that are listed */
    unsigned next_problem;
    char *logged_kernel;
    bool is_listing_kernels;

    bool is_live;
    bool is_looping;          /* also while a loop waits for a mistake to be mended */
    bool has_unapplied_edits; /* that the loop does not run yet */
    unsigned tick, spinner_timer, toast_timer;
    gint64 start_time, first_frame_time, rate_time;
    unsigned n_frames, n_rate_frames;
    double frame_rate, iteration_rate, rate_iterations;

    AgogeTextDocument *saving; /* weak */
    AgogeSavedFunc after_save, after_project_save;
    bool asks_for_project_path;
    AdwTabPage *closing;
    bool is_quitting;
};

/* window-layout.c */
void agoge_window_lay_out(AgogeWindow *self);
void agoge_window_remember_layout(AgogeWindow *self);
/* After debugging has begun or ended, or a profile has come or gone. */
void agoge_window_lend_height(AgogeWindow *self);

/* window-stage.c */
GtkWidget *agoge_window_make_stage(AgogeWindow *self);
void agoge_window_init_stage(AgogeWindow *self);
void agoge_window_show_on_stage(AgogeWindow *self, AgogeResult *result, bool is_stale);
void agoge_window_arrange_stage(AgogeWindow *self);
/* After the setup, its settings or its plan have changed. */
void agoge_window_update_stage(AgogeWindow *self);
GtkWidget *agoge_stage_button_new(const char *action, const char *icon, const char *tooltip);

/* window-fill.c */
void agoge_window_init_fill(AgogeWindow *self);
void agoge_window_fill(AgogeWindow *self, AgogeFill fill);
void agoge_window_update_sliders(AgogeWindow *self);
/* After values have changed other than through them. */
void agoge_window_renew_sliders(AgogeWindow *self);

/* window-header.c */
GtkWidget *agoge_window_make_header(AgogeWindow *self);

/* gallery.c: the start page, with recent files and the examples. */
GtkWidget *agoge_gallery_new(bool can_return);

/* window.c */
void agoge_window_set_setup(AgogeWindow *self, AgogeSetup *setup);
void agoge_window_toast(AgogeWindow *self, const char *text);
AdwMessageDialog *agoge_window_alert(AgogeWindow *self, const char *heading, const char *body);
void agoge_window_ask_to_replace(AgogeWindow *self, const char *heading, const char *body,
                                 AgogeChosenFunc replace, const char *path);
/* `actions` are names, separated by spaces. */
void agoge_window_enable(AgogeWindow *self, const char *actions, bool is_enabled);
void agoge_window_set_state(AgogeWindow *self, const char *action, bool is_on);
void agoge_window_show_gallery(AgogeWindow *self, bool is_shown);

/* window-tabs.c. The editors may be NULL. */
void agoge_window_init_tabs(AgogeWindow *self);
AgogeEditor *agoge_window_add_tab(AgogeWindow *self, AgogeTextDocument *document);
AgogeEditor *agoge_window_get_editor(AgogeWindow *self);
AgogeEditor *agoge_window_get_nth_editor(AgogeWindow *self, int position);
AgogeEditor *agoge_window_find_editor(AgogeWindow *self, const char *path);
void agoge_window_select(AgogeWindow *self, AgogeEditor *editor);
void agoge_window_update_title(AgogeWindow *self);

/* window-capture.c */
void agoge_window_init_capture(AgogeWindow *self);
bool agoge_is_capture_path(const char *path);
void agoge_window_open_capture(AgogeWindow *self, const char *path);

/* window-closing.c */
void agoge_window_init_closing(AgogeWindow *self);

/* window-export.c */
void agoge_window_init_export(AgogeWindow *self);

/* window-files.c */
void agoge_window_init_files(AgogeWindow *self);
AgogeEditor *agoge_window_open_text(AgogeWindow *self, const char *path, bool as_copy);
void agoge_window_jump(AgogeWindow *self, const AgogePlace *place);
/* Where to is asked if need be, or if it `asks` anyway. */
void agoge_window_save(AgogeWindow *self, AgogeTextDocument *document, bool asks,
                       AgogeSavedFunc then);
/* Asks where to save, and proposes the source's folder and name with this suffix. */
void agoge_window_choose_beside(AgogeWindow *self, const char *title, const char *suffix,
                                AgogeChosenFunc done);
void agoge_window_add_recent(AgogeWindow *self, const char *path);
void agoge_window_report_file_error(AgogeWindow *self, const char *verb, const char *path,
                                    const GError *error);

/* window-project.c */
void agoge_window_init_project(AgogeWindow *self);
void agoge_window_open_project(AgogeWindow *self, const char *path, bool as_copy, bool may_replace);
void agoge_window_save_project(AgogeWindow *self, bool asks, AgogeSavedFunc then);

/* window-run.c */
void agoge_window_init_run(AgogeWindow *self);
void agoge_window_react_to_edit(AgogeWindow *self, const char *argument);
void agoge_window_warn_of_unsaved_parts(AgogeWindow *self);
void agoge_window_halt(AgogeWindow *self);
void agoge_window_start_loop(AgogeWindow *self, bool is_paused);
void agoge_window_end_loop(AgogeWindow *self);
void agoge_window_update_stop(AgogeWindow *self);
void agoge_window_show_result(AgogeWindow *self);
void agoge_window_show_progress(void *owner, const char *progress);

/* window-loop.c */
void agoge_window_init_loop(AgogeWindow *self);
void agoge_window_update_loop(AgogeWindow *self);
/* What a loop does about an edit. */
void agoge_window_steer(AgogeWindow *self, const char *argument);
void agoge_window_renew_loop(AgogeWindow *self);
void agoge_window_apply_edits(AgogeWindow *self);
void agoge_window_await_refresh(void *owner);
void agoge_window_tell_loop_news(void *owner, const AgogeLoopNews *news);

/* window-debug.c */
void agoge_window_init_debug(AgogeWindow *self);
void agoge_window_attach_debugger(AgogeWindow *self, AgogeEditor *editor);
/* With a request that chooses a work-item. */
void agoge_window_debug(AgogeWindow *self, AgogeRequest request);

/* window-profile.c */
void agoge_window_init_profile(AgogeWindow *self);
void agoge_window_attach_profile(AgogeWindow *self, AgogeEditor *editor);
void agoge_window_update_profile(AgogeWindow *self);
void agoge_window_present_profile(AgogeWindow *self);
void agoge_window_show_charts(AgogeWindow *self, bool is_shown);

/* window-problems.c */
void agoge_window_init_problems(AgogeWindow *self);
void agoge_window_show_problems(AgogeWindow *self);

/* window-status.c */
GtkWidget *agoge_window_make_status_bar(AgogeWindow *self);
void agoge_window_show_state(AgogeWindow *self, const char *text, bool is_error);
void agoge_window_show_times(AgogeWindow *self);
void agoge_window_show_device(AgogeWindow *self);
void agoge_window_show_cursor(AgogeWindow *self);
void agoge_window_log_kernel(AgogeWindow *self);
void agoge_window_count_frame(AgogeWindow *self);
void agoge_window_log_errors(GPtrArray *remarks);
void agoge_window_log_outcome(AgogeWindow *self, const AgogeActivity *activity,
                              const AgogeLaneOutcome *outcome);
