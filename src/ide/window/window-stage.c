/* Where the results are: one or two views, their looks, and Record. */
#include <math.h>

#include "window/window-private.h"

/* About what a view needs around its picture, in pixels. */
#define SIDE_ROOM 116
#define CONTROLS_HEIGHT 140

static AgogeResultStage *get_stage(void *window)
{
    return &AGOGE_WINDOW(window)->stage;
}

static bool is_paired(const AgogeResultStage *stage)
{
    return gtk_widget_get_visible(GTK_WIDGET(stage->second));
}

/* A wide plane may come out larger with its neighbour below it. The views' own size would not do:
 * when the editor comes back, it is still that of the whole window. */
static bool is_better_stacked(AgogeWindow *self)
{
    bool has_editor = self->stage.fill == AGOGE_FILL_NOTHING;
    double width = gtk_widget_get_width(GTK_WIDGET(self)) -
                   (has_editor ? gtk_paned_get_position(self->columns) : 0);
    double height = has_editor ? gtk_paned_get_position(self->right_rows)
                               : gtk_widget_get_height(GTK_WIDGET(self));
    double controls = self->stage.fill == AGOGE_FILL_SCREEN ? 0 : CONTROLS_HEIGHT;
    double aspect = agoge_results_view_get_aspect(self->results);

    return fmin((width - SIDE_ROOM) / aspect, height / 2 - controls) >
           fmin((width / 2 - SIDE_ROOM) / aspect, height - controls);
}

void agoge_window_arrange_stage(AgogeWindow *self)
{
    AgogeResultStage *stage = &self->stage;
    AgogeControls controls = stage->fill == AGOGE_FILL_SCREEN ? AGOGE_CONTROLS_NONE
                             : is_paired(stage)               ? AGOGE_CONTROLS_FEW
                                                              : AGOGE_CONTROLS_ALL;
    static const int footers[] = {
        [AGOGE_CONTROLS_ALL] = 84, [AGOGE_CONTROLS_FEW] = 36, [AGOGE_CONTROLS_NONE] = 0};

    agoge_results_view_set_controls(self->results, controls);
    agoge_results_view_set_controls(stage->second, controls);
    gtk_orientable_set_orientation(GTK_ORIENTABLE(stage->pair), is_better_stacked(self)
                                                                    ? GTK_ORIENTATION_VERTICAL
                                                                    : GTK_ORIENTATION_HORIZONTAL);
    if (stage->sliders)
        gtk_widget_set_margin_bottom(stage->sliders, footers[controls] + 12);
    (stage->recorder || stage->fill == AGOGE_FILL_SCREEN
         ? gtk_widget_add_css_class
         : gtk_widget_remove_css_class)(stage->pair, "on-show");
}

void agoge_window_show_on_stage(AgogeWindow *self, AgogeResult *result, bool is_stale)
{
    AgogeResultStage *stage = &self->stage;

    agoge_results_view_show(self->results, result, is_stale);
    agoge_results_view_show(stage->second, is_paired(stage) ? result : NULL, false);
    agoge_window_arrange_stage(self);
    agoge_window_enable(self, "record", result || stage->recorder);
}

static void pair_up(AgogeWindow *self, bool is_on)
{
    if (is_on) {
        agoge_results_view_avoid(self->stage.second, agoge_results_view_get_shown(self->results));
    } else {
        agoge_results_view_avoid(self->results, NULL);
        agoge_release_focus(GTK_WIDGET(self->stage.second));
    }
    gtk_widget_set_visible(GTK_WIDGET(self->stage.second), is_on);
    agoge_window_set_state(self, "side-by-side", is_on);
    agoge_window_show_result(self);
}

static void change_pairing(GSimpleAction *action, GVariant *is_on, void *self)
{
    pair_up(self, g_variant_get_boolean(is_on));
}

static void take_look(AgogeWindow *self, const char *name, const AgogeLook *look)
{
    AgogeResultStage *stage = &self->stage;
    bool was_beside = agoge_settings_get_look(stage->looks, name)->is_beside;

    agoge_results_view_set_look(self->results, name, look);
    agoge_results_view_set_look(stage->second, name, look);
    if (look->is_beside) {
        agoge_results_view_avoid(self->results, name);
        agoge_results_view_prefer(stage->second, name);
    }
    if (look->is_beside != was_beside)
        pair_up(self, look->is_beside);
}

static void take_changed_looks(AgogeWindow *self, const AgogeSettings *names,
                               const AgogeSettings *next)
{
    g_auto(GStrv) listed = g_strdupv((GStrv)agoge_settings_get_list(names, "view"));

    for (char **name = listed; *name; name++) {
        const char *text = agoge_settings_get_named(next, "view", *name);
        if (g_strcmp0(text, agoge_settings_get_named(self->stage.looks, "view", *name)) == 0)
            continue;
        take_look(self, *name, agoge_settings_get_look(next, *name));
        agoge_settings_set_named(self->stage.looks, "view", *name, text, NULL);
    }
}

/* Only a look that the settings have changed replaces what the user has chosen since. */
void agoge_window_update_stage(AgogeWindow *self)
{
    g_autoptr(AgogeSettings) none = agoge_settings_new();
    const AgogeSettings *next = self->setup ? self->setup->settings : none;

    take_changed_looks(self, self->stage.looks, next);
    take_changed_looks(self, next, next);
    agoge_window_update_sliders(self);
}

/* A look is saved with the project. It starts no run, and is not worth a question on closing. */
static void keep_look(GSimpleAction *action, GVariant *parameter, void *data)
{
    AgogeWindow *self = data;
    const char *name, *text;

    g_variant_get(parameter, "(&s&s)", &name, &text);
    text = *text ? text : NULL;
    if (self->setup && agoge_settings_set_named(self->setup->settings, "view", name, text, NULL))
        agoge_settings_set_named(self->stage.looks, "view", name, text, NULL);
}

static unsigned list_canvases(void *window, GtkWidget *canvases[AGOGE_MOST_CANVASES])
{
    AgogeResultsView *views[] = {AGOGE_WINDOW(window)->results, get_stage(window)->second};
    unsigned count = 0;

    for (size_t i = 0; i < G_N_ELEMENTS(views); i++) {
        canvases[count] = agoge_viewer_get_canvas(agoge_results_view_get_viewer(views[i]));
        count += canvases[count] && gtk_widget_get_mapped(canvases[count]);
    }
    return count;
}

static void end_recording(void *window)
{
    g_clear_pointer(&get_stage(window)->recorder, agoge_view_recorder_finish);
    agoge_window_set_state(window, "record", false);
    agoge_window_arrange_stage(window);
}

static void start_recording(void *window, const char *path)
{
    static const AgogeViewRecorderListener listener = {list_canvases, end_recording};
    AgogeResultStage *stage = get_stage(window);
    g_autoptr(GError) error = NULL;

    if (path && !stage->recorder)
        stage->recorder = agoge_view_recorder_new(path, stage->pair, &listener, window, &error);
    agoge_window_set_state(window, "record", stage->recorder != NULL);
    agoge_window_arrange_stage(window);
    if (error)
        agoge_window_report_file_error(window, "record", path, error);
}

static void change_recording(GSimpleAction *action, GVariant *is_on, void *window)
{
    g_autofree char *ffmpeg = g_find_program_in_path("ffmpeg");

    if (g_variant_get_boolean(is_on))
        agoge_window_choose_beside(window, "Record the View (.mp4 or .gif)",
                                   ffmpeg ? ".mp4" : ".gif", start_recording);
    else
        end_recording(window);
}

GtkWidget *agoge_stage_button_new(const char *action, const char *icon, const char *tooltip)
{
    GtkWidget *button = g_object_new(GTK_TYPE_TOGGLE_BUTTON, "icon-name", icon, "action-name",
                                     action, "tooltip-text", tooltip, "focus-on-click", false,
                                     "valign", GTK_ALIGN_CENTER, NULL);

    gtk_accessible_update_property(GTK_ACCESSIBLE(button), GTK_ACCESSIBLE_PROPERTY_LABEL, tooltip,
                                   -1);
    return agoge_add_classes(button, g_str_equal(action, "win.record") ? "flat record" : "flat");
}

GtkWidget *agoge_window_make_stage(AgogeWindow *self)
{
    AgogeResultStage *stage = &self->stage;

    self->results = g_object_new(AGOGE_TYPE_RESULTS_VIEW, NULL);
    agoge_results_view_lead(
        self->results,
        agoge_hbox_new(0, NULL,
                       agoge_stage_button_new("win.record", "media-record-symbolic",
                                              "Record a Movie (Ctrl+R)"),
                       agoge_stage_button_new("win.side-by-side", "agoge-pair-symbolic",
                                              "Two Results Side by Side (Alt+2)"),
                       agoge_stage_button_new("win.fill", "agoge-fill-symbolic",
                                              "Fill the Window (Ctrl+Shift+F)"),
                       agoge_stage_button_new("win.fullscreen", "view-fullscreen-symbolic",
                                              "Fill the Screen (Alt+Enter)")));
    stage->second = g_object_new(AGOGE_TYPE_RESULTS_VIEW, "visible", false, NULL);
    stage->pair = agoge_hbox_new(1, "stage", self->results, stage->second);
    stage->looks = agoge_settings_new();
    gtk_box_set_homogeneous(GTK_BOX(stage->pair), true);
    g_object_set_data_full(G_OBJECT(self), "looks", stage->looks,
                           (GDestroyNotify)agoge_settings_free);
    stage->overlay = g_object_new(GTK_TYPE_OVERLAY, "child", stage->pair, "vexpand", true, NULL);
    return GTK_WIDGET(stage->overlay);
}

static void on_unmap(AgogeWindow *self)
{
    g_clear_pointer(&self->stage.recorder, agoge_view_recorder_finish);
}

void agoge_window_init_stage(AgogeWindow *self)
{
    static const GActionEntry actions[] = {
        {"side-by-side", NULL, NULL, "false", change_pairing},
        {"record", NULL, NULL, "false", change_recording},
        {"keep-look", keep_look, "(ss)"},
    };

    g_action_map_add_action_entries(G_ACTION_MAP(self), actions, G_N_ELEMENTS(actions), self);
    g_signal_connect(self, "unmap", G_CALLBACK(on_unmap), NULL);
    agoge_window_init_fill(self);
}
