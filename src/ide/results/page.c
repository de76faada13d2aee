#include "page.h"

#include <math.h>

#define ZOOM_STEP 1.25
#define KEY_DRAG 32
#define CLICK_SLACK 4

#define CALL(page, method, ...)                            \
    do {                                                   \
        if ((page)->focus.subject && (page)->kind->method) \
            (page)->kind->method(page, ##__VA_ARGS__);     \
    } while (0)

void agoge_page_refresh(AgogePage *page)
{
    g_autofree char *text = page->focus.subject ? page->kind->read_out(page) : NULL;

    gtk_inscription_set_text(page->readout, text);
    gtk_widget_queue_draw(page->canvas);
}

void agoge_page_show(AgogePage *page, const AgogeFocus *focus)
{
    page->is_next_frame = agoge_focus_continues(&page->focus, focus);
    if (!page->is_next_frame)
        agoge_work_abandon(&page->work);
    agoge_focus_set(&page->focus, focus);
    page->is_revealing = false;
    if (!focus)
        return;

    if (focus->axis != page->axis || !agoge_shape_equal(&page->shape, &focus->subject->shape)) {
        page->shape = focus->subject->shape;
        page->axis = focus->axis;
        CALL(page, reset);
    }
    CALL(page, update);
}

void agoge_page_reveal(AgogePage *page, size_t index)
{
    page->revealed = index;
    page->is_revealing = gtk_widget_get_width(page->canvas) == 0;
    if (!page->is_revealing)
        CALL(page, reveal, index);
}

char *agoge_page_describe_idly(const AgogePage *page, const char *hint)
{
    const AgogeSubject *subject = page->focus.subject;
    if (subject->flags->len == 0)
        return g_strdup(hint);

    const AgogeFlag *flag =
        agoge_subject_find_flag(subject, page->revealed)
            ?: &g_array_index(subject->flags, AgogeFlag, subject->flags->len - 1);
    g_autofree char *element =
        agoge_subject_has_channels(subject)
            ? agoge_subject_describe_element(subject, flag->index)
            : agoge_subject_describe_number(subject, flag->index, page->focus.component);
    return g_strconcat(flag->title, " ", element, NULL);
}

void agoge_page_add_tool(AgogePage *page, void *tool)
{
    gtk_widget_set_valign(tool, GTK_ALIGN_CENTER);
    gtk_box_append(GTK_BOX(page->footer), tool);
}

void agoge_page_add_button(AgogePage *page, const char *icon, const char *tip, const char *action)
{
    agoge_page_add_tool(page, g_object_new(GTK_TYPE_BUTTON, "icon-name", icon, "tooltip-text", tip,
                                           "action-name", action, "has-frame", FALSE, "name",
                                           action, NULL));
}

static void on_draw(AgogePage *page, const AgogeInk *ink)
{
    CALL(page, draw, ink);
}

static void on_resize(AgogePage *page)
{
    CALL(page, resize);
    if (page->is_revealing)
        agoge_page_reveal(page, page->revealed);
}

static void on_motion(AgogePage *page, double x, double y)
{
    /* GTK repeats the last motion after each frame. */
    if (page->has_pointer && x == page->x && y == page->y)
        return;
    page->has_pointer = true;
    page->x = x;
    page->y = y;
    agoge_page_refresh(page);
}

static void on_leave(AgogePage *page)
{
    page->has_pointer = false;
    agoge_page_refresh(page);
}

static bool pick(AgogePage *page)
{
    return page->focus.subject && page->kind->pick && page->kind->pick(page, &page->picked);
}

static void debug_picked(AgogePage *page)
{
    gtk_widget_activate_action(page->grid, "results.debug", "t", (guint64)page->picked);
}

static bool shows_probe(AgogePage *page)
{
    return page->focus.subject && page->focus.subject->role == AGOGE_SUBJECT_PROBE;
}

static void on_press(AgogePage *page, int count, double x, double y)
{
    gtk_widget_grab_focus(page->canvas);
    on_motion(page, x, y);
    page->dragged_x = page->dragged_y = 0;
    CALL(page, press, x, y);
    if (count != 2)
        return;
    if (!pick(page))
        gtk_widget_activate_action(page->grid, "page.reset", NULL);
    else if (!shows_probe(page))
        debug_picked(page);
}

static void on_release(AgogePage *page, int count)
{
    if (count == 1 && shows_probe(page) && hypot(page->dragged_x, page->dragged_y) < CLICK_SLACK &&
        pick(page))
        debug_picked(page);
}

static void on_menu_press(AgogePage *page, int count, double x, double y)
{
    on_press(page, 1, x, y);
    if (!pick(page))
        return;
    if (!page->menu) {
        g_autoptr(GMenu) menu = g_menu_new();
        g_menu_append(menu, "_Debug This Element", "page.debug");
        page->menu = g_object_new(GTK_TYPE_POPOVER_MENU, "menu-model", menu, NULL);
        gtk_widget_set_parent(GTK_WIDGET(page->menu), page->grid);
    }
    gtk_popover_set_pointing_to(page->menu, &(GdkRectangle){(int)x, (int)y, 1, 1});
    gtk_popover_popup(page->menu);
}

static void on_drag(AgogePage *page, double x, double y)
{
    CALL(page, drag, x - page->dragged_x, y - page->dragged_y);
    page->dragged_x = x;
    page->dragged_y = y;
}

static void zoom_at_pointer(AgogePage *page, double factor)
{
    CALL(page, zoom, factor, page->x, page->y);
}

static gboolean on_scroll(AgogePage *page, double dx, double dy, GtkEventControllerScroll *scroll)
{
    bool is_wheel = gtk_event_controller_scroll_get_unit(scroll) == GDK_SCROLL_UNIT_WHEEL;

    zoom_at_pointer(page, pow(ZOOM_STEP, is_wheel ? -dy : -dy / 30));
    return page->kind->zoom != NULL;
}

static void on_pinch_begin(AgogePage *page)
{
    page->pinched = 1;
}

static void on_pinch(AgogePage *page, double scale)
{
    zoom_at_pointer(page, scale / page->pinched);
    page->pinched = scale;
}

static gboolean on_key(AgogePage *page, guint key)
{
    int dx = (key == GDK_KEY_Left) - (key == GDK_KEY_Right);
    int dy = (key == GDK_KEY_Up) - (key == GDK_KEY_Down);

    if ((key == GDK_KEY_Return || key == GDK_KEY_KP_Enter) && pick(page)) {
        debug_picked(page);
        return GDK_EVENT_STOP;
    }
    if ((dx == 0 && dy == 0) || !page->kind->drag)
        return GDK_EVENT_PROPAGATE;
    CALL(page, press, -1, -1);
    CALL(page, drag, KEY_DRAG * dx, KEY_DRAG * dy);
    return GDK_EVENT_STOP;
}

static void zoom_action(GSimpleAction *action, GVariant *unused, void *data)
{
    AgogePage *page = data;
    bool is_closer = g_str_equal(g_action_get_name(G_ACTION(action)), "zoom-in");

    CALL(page, zoom, is_closer ? G_SQRT2 : 1 / G_SQRT2, gtk_widget_get_width(page->canvas) / 2.0,
         gtk_widget_get_height(page->canvas) / 2.0);
}

static void reset_action(GSimpleAction *action, GVariant *unused, void *data)
{
    AgogePage *page = data;

    CALL(page, reset);
    CALL(page, update);
}

static void copy_action(GSimpleAction *action, GVariant *unused, void *data)
{
    AgogePage *page = data;
    const char *text = gtk_inscription_get_text(page->readout);

    if (text)
        gdk_clipboard_set_text(gtk_widget_get_clipboard(page->grid), text);
}

static void debug_action(GSimpleAction *action, GVariant *unused, void *page)
{
    debug_picked(page);
}

static void add_actions(AgogePage *page)
{
    static const GActionEntry entries[] = {{"zoom-in", zoom_action},
                                           {"zoom-out", zoom_action},
                                           {"reset", reset_action},
                                           {"copy", copy_action},
                                           {"debug", debug_action}};
    g_autoptr(GSimpleActionGroup) actions = g_simple_action_group_new();

    g_action_map_add_action_entries(G_ACTION_MAP(actions), entries, G_N_ELEMENTS(entries), page);
    gtk_widget_insert_action_group(page->grid, "page", G_ACTION_GROUP(actions));
    agoge_add_shortcut(page->canvas, "plus|equal|KP_Add", gtk_named_action_new("page.zoom-in"));
    agoge_add_shortcut(page->canvas, "minus|KP_Subtract", gtk_named_action_new("page.zoom-out"));
    agoge_add_shortcut(page->canvas, "0|KP_0", gtk_named_action_new("page.reset"));
    agoge_add_shortcut(page->canvas, "<Control>c", gtk_named_action_new("page.copy"));
}

static void *watch(AgogePage *page, void *controller, const char *signal, GCallback handler)
{
    g_signal_connect_swapped(controller, signal, handler, page);
    gtk_widget_add_controller(page->canvas, controller);
    return controller;
}

static void watch_input(AgogePage *page)
{
    void *motion = watch(page, gtk_event_controller_motion_new(), "motion", G_CALLBACK(on_motion));
    g_signal_connect_swapped(motion, "enter", G_CALLBACK(on_motion), page);
    g_signal_connect_swapped(motion, "leave", G_CALLBACK(on_leave), page);

    void *pinch = watch(page, gtk_gesture_zoom_new(), "scale-changed", G_CALLBACK(on_pinch));
    g_signal_connect_swapped(pinch, "begin", G_CALLBACK(on_pinch_begin), page);

    void *click = watch(page, gtk_gesture_click_new(), "pressed", G_CALLBACK(on_press));
    g_signal_connect_swapped(click, "released", G_CALLBACK(on_release), page);
    gtk_gesture_single_set_button(
        watch(page, gtk_gesture_click_new(), "pressed", G_CALLBACK(on_menu_press)),
        GDK_BUTTON_SECONDARY);

    watch(page, gtk_gesture_drag_new(), "drag-update", G_CALLBACK(on_drag));
    watch(page, gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_VERTICAL), "scroll",
          G_CALLBACK(on_scroll));
    watch(page, gtk_event_controller_key_new(), "key-pressed", G_CALLBACK(on_key));
}

static void free_page(void *data)
{
    AgogePage *page = data;

    agoge_page_show(page, NULL);
    g_free(page);
}

AgogePage *agoge_page_new(const AgogePageKind *kind, AgogeView view)
{
    AgogePage *page = g_malloc0(kind->size);
    GtkWidget *grid = gtk_grid_new();

    *page = (AgogePage){kind, view, .work = {&kind->work, page, grid}, .grid = grid};
    g_object_set_data_full(G_OBJECT(grid), "state", page, free_page);
    page->canvas = agoge_add_classes(agoge_canvas_new(), "numeric agoge-canvas");
    g_object_set(page->canvas, "focusable", TRUE, "name", "canvas", NULL);
    g_signal_connect_swapped(page->canvas, "draw", G_CALLBACK(on_draw), page);
    g_signal_connect_swapped(page->canvas, "resize", G_CALLBACK(on_resize), page);
    watch_input(page);
    agoge_page_watch_mouse(page);
    add_actions(page);

    /* Unlike a label, this asks for no new layout when its text changes. */
    page->readout =
        g_object_new(GTK_TYPE_INSCRIPTION, "hexpand", TRUE, "name", "readout", "text-overflow",
                     GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END, "valign", GTK_ALIGN_CENTER, NULL);
    page->footer = agoge_hbox_new(3, "agoge-footer numeric", page->readout);
    gtk_grid_attach(GTK_GRID(grid), page->canvas, 0, 0, 1, 1);
    gtk_grid_attach(GTK_GRID(grid), page->footer, 0, 2, 2, 1);
    kind->build(page);
    return page;
}
