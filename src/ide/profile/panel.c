/* The summary, and below it the advice and the facts, beside the lines or the assembly. */
#include "profile/views.h"

typedef struct {
    AgogeProfileBrowser *browser;
    const AgogeProfiledKernel *kernel; /* the one whose facts are shown */
    GtkLabel *summary;
    GtkWidget *outdated, *assembly_toggle, *facts;
    GtkDropDown *steps;
    GtkTextBuffer *assembly;
    bool is_updating;
} ProfilePanel;

void agoge_profile_go_to(AgogeProfileBrowser *browser, void *widget, const AgogePlace *place)
{
    AgogePlace now = agoge_hot_lines_follow(browser->hot_lines, place);

    gtk_widget_activate_action(widget, "win.show-charts", NULL);
    gtk_widget_activate_action(widget, "win.jump", "(^ayuu)", now.file, now.line, now.column);
}

static void list_steps(ProfilePanel *self)
{
    const AgogeProfile *profile = self->browser->profile;
    g_autoptr(GPtrArray) labels = g_ptr_array_new_null_terminated(1, g_free, true);

    for (size_t i = 0; i < profile->n_kernels; i++) {
        const AgogeProfiledKernel *kernel = &profile->kernels[i];
        g_autofree char *name = agoge_make_valid(kernel->step ?: kernel->kernel);
        g_ptr_array_add(labels, g_strdup_printf("%s · %.0f%%", name, 100 * kernel->share));
    }
    self->is_updating = true;
    agoge_choices_set(self->steps, (const char *const *)labels->pdata,
                      self->kernel - profile->kernels);
    self->is_updating = false;
    gtk_widget_set_visible(GTK_WIDGET(self->steps), profile->n_kernels > 1);
}

static void on_step_chosen(ProfilePanel *self)
{
    const AgogeProfile *profile = self->browser->profile;
    unsigned index = gtk_drop_down_get_selected(self->steps);

    if (!self->is_updating && profile && index < profile->n_kernels)
        agoge_profile_browser_choose_kernel(self->browser, &profile->kernels[index], NULL);
}

static void show_kernel(ProfilePanel *self)
{
    const AgogeProfiledKernel *kernel = self->kernel;
    g_autofree char *assembly = agoge_make_valid(kernel->assembly);

    for (GtkWidget *old; (old = gtk_widget_get_first_child(self->facts));)
        gtk_box_remove(GTK_BOX(self->facts), old);
    for (char **fact = kernel->facts; *fact; fact++)
        gtk_box_append(GTK_BOX(self->facts), agoge_wrapping_label_new(*fact, NULL));
    gtk_text_buffer_set_text(self->assembly, assembly, -1);
    gtk_widget_set_visible(self->assembly_toggle, kernel->assembly != NULL);
    if (!kernel->assembly)
        gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(self->assembly_toggle), false);
    list_steps(self);
}

static void show_summary(GtkWidget *box, AgogeProfileBrowser *browser)
{
    ProfilePanel *self = g_object_get_data(G_OBJECT(box), "state");
    g_autofree char *summary = agoge_make_valid(browser->profile ? browser->profile->summary : "");

    summary[0] = g_ascii_toupper(summary[0]);
    gtk_label_set_text(self->summary, summary);
    self->kernel = NULL;
}

static void update(GtkWidget *box, AgogeProfileBrowser *browser)
{
    ProfilePanel *self = g_object_get_data(G_OBJECT(box), "state");

    gtk_widget_set_visible(self->outdated, browser->is_outdated);
    if (!browser->kernel) {
        agoge_release_focus(box);
    } else if (self->kernel != browser->kernel) {
        self->kernel = browser->kernel;
        show_kernel(self);
    }
}

static GtkWidget *make_heading(ProfilePanel *self)
{
    GtkWidget *again = agoge_action_button_new("Profile Again", "win.profile", NULL);
    GtkWidget *close = agoge_icon_button_new("window-close-symbolic", "Close the Profile");

    self->summary = GTK_LABEL(agoge_wrapping_label_new(NULL, "heading"));
    gtk_widget_set_hexpand(GTK_WIDGET(self->summary), true);
    g_object_set(again, "focus-on-click", false, "valign", GTK_ALIGN_CENTER, NULL);
    g_object_set(close, "focus-on-click", false, "action-name", "win.close-profile", NULL);
    self->outdated = agoge_hbox_new(6, NULL, agoge_label_new("Out of date", "warning"), again);
    self->steps = agoge_choices_new("step", "The Step, with Its Measured Share of the Time");
    g_signal_connect_swapped(self->steps, "notify::selected", G_CALLBACK(on_step_chosen), self);
    self->assembly_toggle =
        g_object_new(GTK_TYPE_TOGGLE_BUTTON, "label", "Assembly", "valign", GTK_ALIGN_CENTER,
                     "tooltip-text", "Show the Driver's Assembly", NULL);
    return agoge_hbox_new(6, "summary", self->summary, self->outdated, self->steps,
                          self->assembly_toggle, close);
}

/* The lines, or in their place the assembly. */
static GtkWidget *make_details(ProfilePanel *self)
{
    GtkWidget *title = agoge_label_new("Lines, with the Model's Share of the Time",
                                       "caption-heading dim-label title");
    GtkWidget *lines =
        agoge_scroller_new(agoge_vbox_new(0, NULL, title, agoge_line_list_new(self->browser)));
    GtkTextView *view = g_object_new(GTK_TYPE_TEXT_VIEW, "editable", false, "monospace", true,
                                     "accepts-tab", false, "left-margin", 8, NULL);
    GtkWidget *assembly = g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", view, NULL);

    self->assembly = gtk_text_view_get_buffer(view);
    gtk_widget_set_vexpand(lines, true);
    gtk_widget_set_vexpand(assembly, true);
    g_object_bind_property(self->assembly_toggle, "active", assembly, "visible",
                           G_BINDING_SYNC_CREATE);
    g_object_bind_property(self->assembly_toggle, "active", lines, "visible",
                           G_BINDING_INVERT_BOOLEAN);
    return agoge_vbox_new(0, "column", lines, assembly);
}

GtkWidget *agoge_profile_panel_new(AgogeProfileBrowser *browser)
{
    ProfilePanel *self = g_new(ProfilePanel, 1);

    *self = (ProfilePanel){
        browser, .facts = agoge_add_classes(gtk_box_new(GTK_ORIENTATION_VERTICAL, 4), "facts")};
    GtkWidget *heading = make_heading(self);
    GtkWidget *findings = agoge_scroller_new(
        agoge_vbox_new(0, NULL, agoge_advice_list_new(browser),
                       agoge_label_new("Facts", "caption-heading dim-label title"), self->facts));
    GtkWidget *columns = agoge_hbox_new(0, NULL, findings, make_details(self));
    GtkWidget *box = agoge_vbox_new(0, "profile-panel", heading, columns);

    gtk_box_set_homogeneous(GTK_BOX(columns), true);
    g_object_set_data_full(G_OBJECT(box), "state", self, g_free);
    g_signal_connect_object(browser, "replaced", G_CALLBACK(show_summary), box, G_CONNECT_SWAPPED);
    g_signal_connect_object(browser, "changed", G_CALLBACK(update), box, G_CONNECT_SWAPPED);
    update(box, browser);
    return box;
}
