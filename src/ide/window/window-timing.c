/* Bench and Tune, each in a window of its own. */
#include "timing/timing-window.h"
#include "window/window-private.h"

/* Anything else on the device would spoil the times. */
static void clear_device(AgogeWindow *self)
{
    agoge_window_halt(self);
    agoge_activity_runner_stop(self->runner);
    if (self->setup)
        agoge_window_warn_of_unsaved_parts(self);
}

static void open_timing(GSimpleAction *action, GVariant *parameter, void *data)
{
    AgogeWindow *self = data;
    AgogeTimingWindow *window = g_object_get_data(G_OBJECT(action), "window");

    if (!window) {
        window = agoge_timing_window_new(GTK_WINDOW(self),
                                         g_str_equal(g_action_get_name(G_ACTION(action)), "tune"));
        g_signal_connect_object(window, "started", G_CALLBACK(clear_device), self,
                                G_CONNECT_SWAPPED);
        g_object_set_data(G_OBJECT(action), "window", window);
    }
    agoge_timing_window_present(window, self->setup);
}

void agoge_window_init_timing(AgogeWindow *self)
{
    static const GActionEntry actions[] = {{"bench", open_timing}, {"tune", open_timing}};

    g_action_map_add_action_entries(G_ACTION_MAP(self), actions, G_N_ELEMENTS(actions), self);
}
