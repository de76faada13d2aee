/* A profile's place in the window: its tab, its charts in place of the results, and its actions. */
#include "app/app.h"
#include "window/window-private.h"

void agoge_window_show_charts(AgogeWindow *self, bool is_shown)
{
    gtk_stack_set_visible_child_name(self->pictures,
                                     is_shown && self->browser->profile ? "charts" : "results");
}

void agoge_window_update_profile(AgogeWindow *self)
{
    AgogeEditor *editor;

    agoge_profile_browser_show(self->browser, self->setup);
    for (int i = 0; (editor = agoge_window_get_nth_editor(self, i)); i++)
        agoge_profile_browser_bind(self->browser, self->setup, editor->document);
}

void agoge_window_present_profile(AgogeWindow *self)
{
    adw_view_stack_set_visible_child_name(self->messages, "profile");
    agoge_window_show_charts(self, true);
}

static void on_replaced(AgogeWindow *self)
{
    bool has_profile = self->browser->profile != NULL;

    agoge_window_enable(self, "copy-profile close-profile show-charts", has_profile);
    adw_view_stack_page_set_visible(self->profile_page, has_profile);
    gtk_widget_set_visible(self->picture_switcher, has_profile);
    if (!has_profile)
        agoge_window_show_charts(self, false);
    agoge_window_lend_height(self);
}

static void show_charts(GSimpleAction *action, GVariant *parameter, void *self)
{
    agoge_window_show_charts(self, true);
}

static void close_profile(GSimpleAction *action, GVariant *parameter, void *self)
{
    agoge_setup_drop_profile(AGOGE_WINDOW(self)->setup);
    agoge_log("Closed the profile");
}

static void copy_profile(GSimpleAction *action, GVariant *parameter, void *data)
{
    AgogeWindow *self = data;

    agoge_copy_labels(adw_view_stack_page_get_child(self->profile_page),
                      gtk_stack_get_child_by_name(self->pictures, "charts"));
}

void agoge_window_attach_profile(AgogeWindow *self, AgogeEditor *editor)
{
    agoge_heat_gutter_attach(editor, self->browser);
    agoge_profile_browser_bind(self->browser, self->setup, editor->document);
    g_signal_connect_object(editor->document, "cursor-moved",
                            G_CALLBACK(agoge_profile_browser_follow_cursor), self->browser,
                            G_CONNECT_SWAPPED);
}

void agoge_window_init_profile(AgogeWindow *self)
{
    static const GActionEntry actions[] = {
        {"show-charts", show_charts},
        {"close-profile", close_profile},
        {"copy-profile", copy_profile},
    };

    g_action_map_add_action_entries(G_ACTION_MAP(self), actions, G_N_ELEMENTS(actions), self);
    gtk_stack_add_titled(self->pictures, agoge_profile_charts_new(self->browser), "charts",
                         "Profile");
    self->profile_page =
        adw_view_stack_add_titled_with_icon(self->messages, agoge_profile_panel_new(self->browser),
                                            "profile", "Profile", "agoge-profile-symbolic");
    g_signal_connect_swapped(self->browser, "replaced", G_CALLBACK(on_replaced), self);
    on_replaced(self);
}
