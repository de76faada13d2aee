/* The results in the whole window, or on the whole screen, with the sliders over them. */
#include "app/app.h"
#include "forms/value-editor.h"
#include "window/window-private.h"

#define SLIDER_WIDTH 240
#define SLIDERS_A_ROW 3

/* Of AgogeParam: those of the kernel, or the values of a project, that are marked with a range. */
static GPtrArray *list_ranges(AgogeSetup *setup)
{
    GPtrArray *params = g_ptr_array_new();
    const AgogeKernel *kernel = agoge_setup_get_kernel(setup);

    for (size_t i = 0;; i++) {
        const AgogeArgument *argument =
            !kernel && setup->planned ? agoge_result_get_argument(setup->planned, i) : NULL;
        const AgogeParam *param = argument                         ? argument->param
                                  : kernel && i < kernel->n_params ? kernel->params[i]
                                                                   : NULL;
        if (!param)
            return params;
        if (param->kind == AGOGE_KIND_SCALAR && param->has_range)
            g_ptr_array_add(params, (void *)param);
    }
}

/* All that decides which controls there are. */
static char *spell_ranges(AgogeSetup *setup, const GPtrArray *params)
{
    GString *text = g_string_new(NULL);

    g_string_printf(text, "%p", (void *)setup);
    for (unsigned i = 0; i < params->len; i++) {
        const AgogeParam *param = params->pdata[i];
        g_string_append_printf(text, " %s %s %a %a", param->name, param->type->name,
                               param->range[0], param->range[1]);
    }
    return g_string_free(text, false);
}

static GtkWidget *make_buttons(void)
{
    GtkWidget *buttons = agoge_hbox_new(
        0, NULL,
        agoge_stage_button_new("win.loop", "media-playlist-repeat-symbolic", "Run in a Loop (F6)"),
        agoge_stage_button_new("win.pause", "media-playback-pause-symbolic", "Pause (Shift+F6)"),
        agoge_stage_button_new("win.restart-loop", "media-skip-backward-symbolic",
                               "Reset (Ctrl+Shift+F6)"),
        agoge_stage_button_new("win.record", "media-record-symbolic", "Record a Movie (Ctrl+R)"),
        agoge_stage_button_new("win.unfill", "view-restore-symbolic",
                               "Back to the Editor (Escape)"));

    gtk_widget_set_valign(buttons, GTK_ALIGN_END);
    return buttons;
}

static GtkWidget *make_sliders(AgogeSetup *setup, const GPtrArray *params)
{
    GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "column-spacing", 6, "row-spacing", 3, "valign",
                                 GTK_ALIGN_CENTER, NULL);
    GPtrArray *editors = g_ptr_array_new();

    for (int i = 0; i < (int)params->len; i++) {
        const AgogeParam *param = params->pdata[i];
        GtkWidget *editor = GTK_WIDGET(agoge_value_editor_new(setup, param));
        gtk_widget_set_size_request(editor, SLIDER_WIDTH, -1);
        gtk_grid_attach(grid,
                        g_object_new(GTK_TYPE_LABEL, "label", param->name, "xalign", 1.0f,
                                     "margin-start", 9, NULL),
                        i % SLIDERS_A_ROW * 2, i / SLIDERS_A_ROW, 1, 1);
        gtk_grid_attach(grid, editor, i % SLIDERS_A_ROW * 2 + 1, i / SLIDERS_A_ROW, 1, 1);
        g_ptr_array_add(editors, editor);
    }

    GtkWidget *panel = agoge_hbox_new(6, "osd sliders", grid, make_buttons());
    g_object_set(panel, "halign", GTK_ALIGN_CENTER, "valign", GTK_ALIGN_END, NULL);
    g_object_set_data_full(G_OBJECT(panel), "editors", editors, (GDestroyNotify)g_ptr_array_unref);
    g_object_set_data_full(G_OBJECT(panel), "setup", g_object_ref(setup), g_object_unref);
    g_object_set_data_full(G_OBJECT(panel), "ranges", spell_ranges(setup, params), g_free);
    return panel;
}

static void drop_sliders(AgogeWindow *self)
{
    if (!self->stage.sliders)
        return;
    agoge_release_focus(self->stage.sliders);
    gtk_overlay_remove_overlay(self->stage.overlay, g_steal_pointer(&self->stage.sliders));
}

void agoge_window_update_sliders(AgogeWindow *self)
{
    AgogeResultStage *stage = &self->stage;

    if (stage->fill == AGOGE_FILL_NOTHING || !self->setup) {
        drop_sliders(self);
        return;
    }
    g_autoptr(GPtrArray) params = list_ranges(self->setup);
    g_autofree char *ranges = spell_ranges(self->setup, params);
    if (!stage->sliders ||
        !g_str_equal(ranges, g_object_get_data(G_OBJECT(stage->sliders), "ranges"))) {
        drop_sliders(self);
        stage->sliders = make_sliders(self->setup, params);
        gtk_overlay_add_overlay(stage->overlay, stage->sliders);
    }

    /* A window's header has the buttons already. */
    gtk_widget_set_visible(gtk_widget_get_last_child(stage->sliders),
                           stage->fill == AGOGE_FILL_SCREEN);
    gtk_widget_set_visible(stage->sliders, stage->fill == AGOGE_FILL_SCREEN || params->len > 0);
    agoge_window_arrange_stage(self);

    const GPtrArray *editors = g_object_get_data(G_OBJECT(stage->sliders), "editors");
    for (unsigned i = 0; i < editors->len; i++) {
        AgogeValueEditor *editor = editors->pdata[i];
        const AgogeArgument *argument = agoge_setup_find_argument(self->setup, editor->name);
        if (argument && argument->param->type == editor->type)
            agoge_value_editor_show_plan(editor, argument);
    }
}

void agoge_window_renew_sliders(AgogeWindow *self)
{
    drop_sliders(self);
    agoge_window_update_sliders(self);
}

static void show_surroundings(AgogeWindow *self, AgogeFill fill)
{
    gtk_widget_set_visible(GTK_WIDGET(self->left_rows), fill == AGOGE_FILL_NOTHING);
    gtk_widget_set_visible(gtk_paned_get_end_child(self->right_rows), fill == AGOGE_FILL_NOTHING);
    gtk_widget_set_visible(gtk_widget_get_prev_sibling(GTK_WIDGET(self->toasts)),
                           fill != AGOGE_FILL_SCREEN);
    agoge_window_arrange_stage(self);
}

void agoge_window_fill(AgogeWindow *self, AgogeFill fill)
{
    static const char *const news[] = {"The editor is back", "The results fill the window",
                                       "The results fill the screen"};
    AgogeFill before = self->stage.fill;
    if (fill == before || (fill != AGOGE_FILL_NOTHING && !self->setup))
        return;

    self->stage.fill = fill;
    if (fill != AGOGE_FILL_NOTHING) {
        agoge_window_show_gallery(self, false);
        agoge_window_show_charts(self, false);
        agoge_release_focus(GTK_WIDGET(self->columns));
    }
    show_surroundings(self, fill);
    if (fill == AGOGE_FILL_SCREEN || before == AGOGE_FILL_SCREEN)
        g_object_set(self, "fullscreened", fill == AGOGE_FILL_SCREEN, NULL);
    agoge_window_update_sliders(self);

    GtkWidget *canvas = agoge_viewer_get_canvas(agoge_results_view_get_viewer(self->results));
    if (fill == AGOGE_FILL_NOTHING)
        agoge_forms_load(self->forms, self->setup);
    else if (canvas && gtk_widget_get_mapped(canvas))
        gtk_widget_grab_focus(canvas);
    agoge_window_set_state(self, "fill", fill == AGOGE_FILL_WINDOW);
    agoge_window_set_state(self, "fullscreen", fill == AGOGE_FILL_SCREEN);
    agoge_window_enable(self, "unfill", fill != AGOGE_FILL_NOTHING);
    agoge_log("%s", news[fill]);
}

static void unfill(GSimpleAction *action, GVariant *parameter, void *self)
{
    agoge_window_fill(self, AGOGE_FILL_NOTHING);
    if (agoge_window_get_editor(self))
        agoge_window_select(self, agoge_window_get_editor(self));
}

static void change_fill(GSimpleAction *action, GVariant *is_on, void *self)
{
    bool is_screen = g_str_equal(g_action_get_name(G_ACTION(action)), "fullscreen");

    if (g_variant_get_boolean(is_on))
        agoge_window_fill(self, is_screen ? AGOGE_FILL_SCREEN : AGOGE_FILL_WINDOW);
    else
        unfill(action, NULL, self);
}

/* The window manager has its own keys for that. */
static void on_fullscreened(AgogeWindow *self)
{
    if (self->stage.fill == AGOGE_FILL_SCREEN && !gtk_window_is_fullscreen(GTK_WINDOW(self)))
        agoge_window_fill(self, AGOGE_FILL_WINDOW);
}

void agoge_window_init_fill(AgogeWindow *self)
{
    static const GActionEntry actions[] = {
        {"fill", NULL, NULL, "false", change_fill},
        {"fullscreen", NULL, NULL, "false", change_fill},
        {"unfill", unfill},
    };

    g_action_map_add_action_entries(G_ACTION_MAP(self), actions, G_N_ELEMENTS(actions), self);
    agoge_window_enable(self, "unfill", false);
    /* The second comes before a toast, which would take the key to go away. */
    agoge_add_shortcut(self, "Escape", gtk_named_action_new("win.unfill"));
    agoge_add_shortcut(self->pages, "Escape", gtk_named_action_new("win.unfill"));
    g_signal_connect(self, "notify::fullscreened", G_CALLBACK(on_fullscreened), NULL);
}
