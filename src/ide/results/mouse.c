/* The pointer, for a kernel that is marked to take it. */
#include <math.h>

#include "page.h"

/* The canvas owns this. */
typedef struct {
    AgogePage *page;
    double x, y;       /* on the canvas */
    AgogeMouse inside; /* the last place, always within the plane, and the kernel's buttons */
} Pointer;

bool agoge_page_gives_mouse(const AgogePage *page)
{
    GtkRoot *window = gtk_widget_get_root(page->canvas);

    return page->kind->locate && page->focus.subject && G_IS_ACTION_GROUP(window) &&
           g_action_group_get_action_enabled(G_ACTION_GROUP(window), "mouse");
}

static bool is_dragging(const Pointer *self)
{
    return self->inside.left || self->inside.right;
}

static float keep_within(double place, size_t size)
{
    return fminf(fmaxf((float)place, 0), nextafterf((float)size, 0));
}

/* A drag that leaves the picture goes along its edge. False if the pointer is beside it. */
static bool locate(Pointer *self)
{
    AgogePlane plane = agoge_focus_get_plane(&self->page->focus);
    double x = self->x, y = self->y;

    self->page->kind->locate(self->page, &x, &y);
    if (!is_dragging(self) &&
        (x < 0 || y < 0 || x >= (double)plane.width || y >= (double)plane.height))
        return false;
    self->inside.x = keep_within(x, plane.width);
    self->inside.y = keep_within(y, plane.height);
    return true;
}

static void send(const Pointer *self)
{
    gtk_widget_activate_action(self->page->canvas, "win.mouse", "(ddbb)", self->inside.x,
                               self->inside.y, self->inside.left != 0, self->inside.right != 0);
}

static void on_motion(Pointer *self, double x, double y)
{
    self->x = x;
    self->y = y;
    if (agoge_page_gives_mouse(self->page) && locate(self))
        send(self);
}

/* With Ctrl, the buttons do what they usually do. */
static gboolean on_event(Pointer *self, GdkEvent *event)
{
    GdkEventType type = gdk_event_get_event_type(event);
    bool is_press = type == GDK_BUTTON_PRESS;
    unsigned number =
        is_press || type == GDK_BUTTON_RELEASE ? gdk_button_event_get_button(event) : 0;
    float *button = number == GDK_BUTTON_PRIMARY     ? &self->inside.left
                    : number == GDK_BUTTON_SECONDARY ? &self->inside.right
                                                     : NULL;

    if (!button || (!is_press && !*button))
        return GDK_EVENT_PROPAGATE;
    if (is_press && (gdk_event_get_modifier_state(event) & GDK_CONTROL_MASK ||
                     !agoge_page_gives_mouse(self->page) || !locate(self)))
        return GDK_EVENT_PROPAGATE;
    *button = is_press;
    gtk_widget_grab_focus(self->page->canvas);
    send(self);
    return GDK_EVENT_STOP;
}

/* A hidden canvas hears of no release. */
static void let_go(Pointer *self)
{
    if (!is_dragging(self))
        return;
    self->inside.left = self->inside.right = 0;
    send(self);
}

void agoge_page_watch_mouse(AgogePage *page)
{
    Pointer *self = g_new0(Pointer, 1);
    GtkEventController *motion = gtk_event_controller_motion_new();
    GtkEventController *buttons = gtk_event_controller_legacy_new();

    self->page = page;
    g_object_set_data_full(G_OBJECT(page->canvas), "pointer", self, g_free);
    g_signal_connect_swapped(motion, "enter", G_CALLBACK(on_motion), self);
    g_signal_connect_swapped(motion, "motion", G_CALLBACK(on_motion), self);
    g_signal_connect_swapped(buttons, "event", G_CALLBACK(on_event), self);
    g_signal_connect_swapped(page->canvas, "unmap", G_CALLBACK(let_go), self);
    gtk_event_controller_set_propagation_phase(buttons, GTK_PHASE_CAPTURE);
    gtk_widget_add_controller(page->canvas, motion);
    gtk_widget_add_controller(page->canvas, buttons);
}
