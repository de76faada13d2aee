/* The window's panels, and their sizes from one start to the next. Dividers are kept in thousandths
 * of the window, so that they suit a smaller screen too. */
#include "app/app.h"
#include "window/window-private.h"

/* The editor's share of its column while a panel needs room, in percent. */
#define SHARE_WHILE_DEBUGGING 68
#define SHARE_WITH_PROFILE 56

static void place(GtkPaned *paned, const char *key, int fallback, int size)
{
    gtk_paned_set_position(paned, MIN(agoge_state_get_number(key, fallback), 1000) * size / 1000);
}

static void restore_sizes(AgogeWindow *self)
{
    g_autoptr(GdkMonitor) monitor =
        g_list_model_get_item(gdk_display_get_monitors(gdk_display_get_default()), 0);
    GdkRectangle screen = {.width = G_MAXINT16, .height = G_MAXINT16};

    if (monitor)
        gdk_monitor_get_geometry(monitor, &screen);
    int width = MIN(agoge_state_get_number("width", 1400), screen.width);
    int height = MIN(agoge_state_get_number("height", 900), screen.height);

    gtk_window_set_default_size(GTK_WINDOW(self), width, height);
    place(self->columns, "editor-width", 605, width);
    place(self->left_rows, "editor-height", 745, height);
    place(self->right_rows, "results-height", 570, height);
}

static GtkPaned *make_paned(GtkOrientation orientation, void *start, void *end)
{
    return g_object_new(GTK_TYPE_PANED, "orientation", orientation, "start-child", start,
                        "end-child", end, "shrink-start-child", false, "shrink-end-child", false,
                        NULL);
}

static GtkWidget *add_switcher(AdwViewStack *stack)
{
    GtkWidget *switcher =
        g_object_new(ADW_TYPE_VIEW_SWITCHER, "stack", stack, "policy",
                     ADW_VIEW_SWITCHER_POLICY_WIDE, "halign", GTK_ALIGN_START, NULL);

    gtk_widget_set_vexpand(GTK_WIDGET(stack), true);
    return agoge_vbox_new(0, NULL, agoge_add_classes(switcher, "panel-switcher"),
                          gtk_separator_new(GTK_ORIENTATION_HORIZONTAL), stack);
}

static GtkWidget *make_tabs(AgogeWindow *self)
{
    self->tabs = g_object_new(ADW_TYPE_TAB_VIEW, "vexpand", true, NULL);
    GtkWidget *bar = g_object_new(ADW_TYPE_TAB_BAR, "view", self->tabs, NULL);
    self->debug_bar = agoge_debug_bar_new(self->replay);
    GtkWidget *box =
        agoge_vbox_new(0, NULL, self->debug_bar, agoge_add_classes(bar, "inline"), self->tabs);

    gtk_widget_set_size_request(box, 360, 160);
    return box;
}

/* Returns the scrolled window. */
static GtkScrolledWindow *add_transcript(AgogeWindow *self, GtkTextBuffer *buffer, const char *name,
                                         const char *title, const char *icon)
{
    GtkWidget *view =
        g_object_new(GTK_TYPE_TEXT_VIEW, "buffer", buffer, "editable", false, "monospace", true,
                     "accepts-tab", false, "wrap-mode", GTK_WRAP_WORD_CHAR, "left-margin", 12,
                     "right-margin", 12, "top-margin", 6, "bottom-margin", 6, NULL);
    GtkWidget *scroller = g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child",
                                       agoge_add_classes(view, "transcript"), NULL);

    adw_view_stack_add_titled_with_icon(self->messages, scroller, name, title, icon);
    return GTK_SCROLLED_WINDOW(scroller);
}

static void scroll_to_end(GtkAdjustment *adjustment)
{
    gtk_adjustment_set_value(adjustment, gtk_adjustment_get_upper(adjustment));
}

static GtkWidget *make_messages(AgogeWindow *self)
{
    self->messages = ADW_VIEW_STACK(adw_view_stack_new());
    self->output = gtk_text_buffer_new(NULL);
    agoge_window_init_problems(self);
    add_transcript(self, self->output, "output", "Output", "utilities-terminal-symbolic");
    GtkScrolledWindow *log =
        add_transcript(self, agoge_log_get_buffer(), "log", "Log", "document-open-recent-symbolic");
    g_signal_connect(gtk_scrolled_window_get_vadjustment(log), "changed", G_CALLBACK(scroll_to_end),
                     NULL);
    return add_switcher(self->messages);
}

/* The results, and in their place a profile's charts. */
static GtkWidget *make_pictures(AgogeWindow *self)
{
    self->pictures =
        g_object_new(GTK_TYPE_STACK, "hhomogeneous", false, "vhomogeneous", false, NULL);
    self->picture_switcher = g_object_new(GTK_TYPE_STACK_SWITCHER, "stack", self->pictures, NULL);
    gtk_stack_add_titled(self->pictures, agoge_window_make_stage(self), "results", "Results");
    return agoge_vbox_new(0, NULL, agoge_add_classes(self->picture_switcher, "picture-switcher"),
                          self->pictures);
}

static GtkWidget *make_work_page(AgogeWindow *self)
{
    self->forms = agoge_forms_new(&self->planner->choice);
    self->left_rows = make_paned(GTK_ORIENTATION_VERTICAL, make_tabs(self), make_messages(self));
    self->right_rows =
        make_paned(GTK_ORIENTATION_VERTICAL, make_pictures(self), add_switcher(self->forms));
    self->columns = make_paned(GTK_ORIENTATION_HORIZONTAL, self->left_rows, self->right_rows);
    gtk_paned_set_resize_end_child(self->left_rows, false);
    return agoge_vbox_new(0, NULL, self->columns, gtk_separator_new(GTK_ORIENTATION_HORIZONTAL),
                          agoge_window_make_status_bar(self));
}

void agoge_window_lay_out(AgogeWindow *self)
{
    self->gallery_bin = ADW_BIN(adw_bin_new());
    self->pages = GTK_STACK(gtk_stack_new());
    gtk_stack_add_named(self->pages, make_work_page(self), "work");
    gtk_stack_add_named(self->pages, GTK_WIDGET(self->gallery_bin), "gallery");
    self->toasts =
        g_object_new(ADW_TYPE_TOAST_OVERLAY, "vexpand", true, "child", self->pages, NULL);
    g_object_set(self, "content",
                 agoge_vbox_new(0, NULL, agoge_window_make_header(self), self->toasts), NULL);
    restore_sizes(self);
}

/* The editor gets its height back, unless the user has moved the divider since. */
void agoge_window_lend_height(AgogeWindow *self)
{
    int share = self->browser->profile ? SHARE_WITH_PROFILE
                : self->replay->setup  ? SHARE_WHILE_DEBUGGING
                                       : 0;
    int position = gtk_paned_get_position(self->left_rows);
    int most = gtk_widget_get_height(GTK_WIDGET(self->left_rows)) * share / 100;

    if (share == self->editor_share)
        return;
    if (position == self->height_after_loan)
        position += self->lent_height;
    self->editor_share = share;
    self->lent_height = most > 0 ? MAX(position - most, 0) : 0;
    self->height_after_loan = position - self->lent_height;
    gtk_paned_set_position(self->left_rows, self->height_after_loan);
}

static void remember(GtkPaned *paned, const char *key, int size)
{
    if (gtk_widget_get_mapped(GTK_WIDGET(paned)) && size > 0)
        agoge_state_set_number(key, (gtk_paned_get_position(paned) * 1000 + size / 2) / size);
}

void agoge_window_remember_layout(AgogeWindow *self)
{
    int width, height;

    gtk_window_get_default_size(GTK_WINDOW(self), &width, &height);
    agoge_state_set_number("width", width);
    agoge_state_set_number("height", height);
    if (gtk_window_is_maximized(GTK_WINDOW(self)) || self->stage.fill != AGOGE_FILL_NOTHING)
        return;
    remember(self->columns, "editor-width", width);
    if (self->lent_height == 0)
        remember(self->left_rows, "editor-height", height);
    remember(self->right_rows, "results-height", height);
}
