#include "results-view.h"

#include "forms/widgets.h"
#include "viewer.h"

struct _AgogeResultsView {
    AdwBin parent_instance;
    AgogeResult *result;
    GPtrArray *names; /* borrowed from the result, in the chooser's order */
    char *chosen;     /* by the user; it outlasts results that lack it */
    AgogeSubject *subject;
    AgogeSubject *before;
    bool is_updating;

    GtkStack *stack;
    AdwStatusPage *notice;
    GtkWidget *content;
    GtkDropDown *chooser;
    GtkLabel *description;
    GtkWidget *stale_mark;
    AgogeViewer *viewer;
};

G_DEFINE_FINAL_TYPE(AgogeResultsView, agoge_results_view, ADW_TYPE_BIN)

static void add_name(AgogeResultsView *self, const char *name)
{
    AgogeArray *array = agoge_result_get_array(self->result, name);

    if (array && agoge_array_get_length(array) > 0 &&
        agoge_type_count_components(agoge_array_get_type(array)) > 0 &&
        !g_ptr_array_find_with_equal_func(self->names, name, g_str_equal, NULL))
        g_ptr_array_add(self->names, (char *)name);
}

/* Returns how many of the names are of changed values; the inputs follow them. */
static unsigned list_names(AgogeResultsView *self)
{
    g_ptr_array_set_size(self->names, 0);
    if (!self->result)
        return 0;
    for (const char *const *name = agoge_result_get_names(self->result); *name; name++)
        add_name(self, *name);

    unsigned n_changed = self->names->len;
    const AgogeArgument *argument;
    for (size_t i = 0; (argument = agoge_result_get_argument(self->result, i)); i++)
        if (argument->param->kind == AGOGE_KIND_BUFFER || argument->param->kind == AGOGE_KIND_IMAGE)
            add_name(self, argument->param->name);
    return n_changed;
}

/* An array that has not changed keeps its subject, and so is not drawn again. */
static void set_subject(AgogeResultsView *self, AgogeSubject **subject, const char *name)
{
    g_autoptr(AgogeSubject) next = name ? agoge_subject_new_from_result(self->result, name) : NULL;

    if (agoge_subject_equal(*subject, next))
        return;
    agoge_subject_unref(*subject);
    *subject = g_steal_pointer(&next);
}

static void find_input_picture(AgogeResultsView *self, unsigned first_input)
{
    for (unsigned i = first_input; i < self->names->len; i++) {
        const char *name = self->names->pdata[i];
        if (agoge_array_get_flags(agoge_result_get_array(self->result, name)) &
            AGOGE_ARRAY_PICTURE) {
            set_subject(self, &self->before, name);
            if (self->before && self->before->is_picture)
                return;
        }
    }
    set_subject(self, &self->before, NULL);
}

static void show_names(AgogeResultsView *self, unsigned n_changed, unsigned selected)
{
    g_auto(GStrv) labels = g_new0(char *, self->names->len + 1);

    for (unsigned i = 0; i < self->names->len; i++)
        labels[i] = g_strconcat(self->names->pdata[i], i < n_changed ? "" : " (input)", NULL);
    self->is_updating = true;
    agoge_choices_set(self->chooser, (const char *const *)labels, selected);
    self->is_updating = false;
}

static void show_description(AgogeResultsView *self)
{
    const AgogeSubject *subject = self->subject;
    const AgogeType *type = agoge_array_get_type(subject->original);
    g_autoptr(GString) text = g_string_new(NULL);

    for (unsigned axis = 0; axis < subject->shape.rank; axis++)
        g_string_append_printf(text, axis > 0 ? " × %zu" : "%zu", subject->shape.size[axis]);
    g_string_append_printf(text, " · %s", type->name);
    if (type != subject->type && subject->n_components > 1)
        g_string_append_printf(text, ", %zu channels", subject->n_components);
    if (!g_str_equal(gtk_label_get_text(self->description), text->str))
        gtk_label_set_text(self->description, text->str);
}

static void show_notice(AgogeResultsView *self)
{
    const char *title = "No Results Yet";
    const char *text =
        "Press F5 to run the kernel, or turn on Live to see its result change as you type.";

    if (self->result && agoge_result_has_items(self->result)) {
        title = "The Batch Is Done";
        text = "The Output tab has a line for each item. To see one here, clear “Once for each” "
               "under Grid and give a single item.";
    } else if (self->result) {
        title = "Nothing to Show";
        text = "This run has no buffer or image. What the kernel printed is in the Output tab.";
    }
    g_object_set(self->notice, "title", title, "description", text, NULL);
    gtk_stack_set_visible_child(self->stack, GTK_WIDGET(self->notice));
}

static void update(AgogeResultsView *self)
{
    unsigned n_changed = list_names(self), selected = 0;

    if (self->chosen)
        g_ptr_array_find_with_equal_func(self->names, self->chosen, g_str_equal, &selected);
    set_subject(self, &self->subject, self->names->len > 0 ? self->names->pdata[selected] : NULL);
    find_input_picture(self, selected < n_changed ? n_changed : self->names->len);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "results.save", self->subject != NULL);

    if (self->subject) {
        show_names(self, n_changed, selected);
        show_description(self);
        gtk_stack_set_visible_child(self->stack, self->content);
    } else {
        show_notice(self);
    }
    if (!self->subject || gtk_widget_get_mapped(GTK_WIDGET(self)))
        agoge_viewer_show(self->viewer, self->subject, self->before);
}

void agoge_results_view_show(AgogeResultsView *self, AgogeResult *snapshot, bool is_stale)
{
    gtk_widget_set_visible(self->stale_mark, is_stale);
    if (snapshot == self->result)
        return;
    g_autoptr(AgogeResult) old = self->result;
    self->result = snapshot ? agoge_result_ref(snapshot) : NULL;
    update(self);
}

static void choose(AgogeResultsView *self, unsigned index)
{
    g_free(self->chosen);
    self->chosen = g_strdup(self->names->pdata[index]);
    update(self);
}

void agoge_results_view_reveal(AgogeResultsView *self, const char *name, size_t element)
{
    unsigned position;
    if (!g_ptr_array_find_with_equal_func(self->names, name, g_str_equal, &position))
        return;

    g_autoptr(AgogeSubject) subject = agoge_subject_new_from_result(self->result, name);
    if (!agoge_subject_find_flag(subject, element))
        return;
    choose(self, position);
    agoge_viewer_show(self->viewer, self->subject, self->before);
    agoge_viewer_reveal(self->viewer, element);
}

static void on_chosen(AgogeResultsView *self)
{
    unsigned index = gtk_drop_down_get_selected(self->chooser);
    if (!self->is_updating && index < self->names->len)
        choose(self, index);
}

static void cycle_result_action(GtkWidget *widget, const char *action, GVariant *step)
{
    AgogeResultsView *self = AGOGE_RESULTS_VIEW(widget);
    unsigned count = self->names->len;

    if (count > 0)
        choose(self,
               (gtk_drop_down_get_selected(self->chooser) + count + g_variant_get_int32(step)) %
                   count);
}

static void cycle_view_action(GtkWidget *widget, const char *action, GVariant *step)
{
    agoge_viewer_cycle(AGOGE_RESULTS_VIEW(widget)->viewer, g_variant_get_int32(step));
}

static void save_action(GtkWidget *widget, const char *action, GVariant *unused)
{
    agoge_save_subject(widget, AGOGE_RESULTS_VIEW(widget)->subject);
}

static void view_finalize(GObject *object)
{
    AgogeResultsView *self = AGOGE_RESULTS_VIEW(object);

    agoge_result_unref(self->result);
    g_ptr_array_unref(self->names);
    g_free(self->chosen);
    agoge_subject_unref(self->subject);
    agoge_subject_unref(self->before);
    G_OBJECT_CLASS(agoge_results_view_parent_class)->finalize(object);
}

static void agoge_results_view_class_init(AgogeResultsViewClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);

    G_OBJECT_CLASS(class)->finalize = view_finalize;
    gtk_widget_class_install_action(widget, "results.cycle-result", "i", cycle_result_action);
    gtk_widget_class_install_action(widget, "results.cycle-view", "i", cycle_view_action);
    gtk_widget_class_install_action(widget, "results.save", NULL, save_action);
}

/* These work wherever the focus is in the window. */
static GtkEventController *create_shortcuts(void)
{
    static const struct {
        const char *keys, *action;
        int step;
    } table[] = {
        {"<Alt>period", "results.cycle-view", 1},      {"<Alt>comma", "results.cycle-view", -1},
        {"<Alt>Page_Down", "results.cycle-result", 1}, {"<Alt>Page_Up", "results.cycle-result", -1},
        {"<Control><Alt>s", "results.save", 0},
    };
    GtkShortcutController *shortcuts = GTK_SHORTCUT_CONTROLLER(gtk_shortcut_controller_new());

    gtk_shortcut_controller_set_scope(shortcuts, GTK_SHORTCUT_SCOPE_GLOBAL);
    gtk_event_controller_set_propagation_phase(GTK_EVENT_CONTROLLER(shortcuts), GTK_PHASE_CAPTURE);
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        gtk_shortcut_controller_add_shortcut(
            shortcuts,
            gtk_shortcut_new_with_arguments(gtk_shortcut_trigger_parse_string(table[i].keys),
                                            gtk_named_action_new(table[i].action),
                                            table[i].step ? "i" : NULL, table[i].step));
    return GTK_EVENT_CONTROLLER(shortcuts);
}

static GtkWidget *create_header(AgogeResultsView *self)
{
    GtkWidget *save =
        agoge_icon_button_new("document-save-symbolic", "Save This Result (Ctrl+Alt+S)");

    gtk_actionable_set_action_name(GTK_ACTIONABLE(save), "results.save");
    self->chooser = agoge_choices_new("result", "Result (Alt+Page Down)");
    g_signal_connect_object(self->chooser, "notify::selected", G_CALLBACK(on_chosen), self,
                            G_CONNECT_SWAPPED);
    self->description = GTK_LABEL(agoge_label_new(NULL, "dim-label"));
    gtk_widget_set_hexpand(GTK_WIDGET(self->description), true);
    self->stale_mark = agoge_label_new("Last good result", "warning heading");
    g_object_set(self->stale_mark, "visible", FALSE, "tooltip-text",
                 "The source has changed, and does not run as it is", NULL);
    return agoge_hbox_new(9, "agoge-chooser", self->chooser, self->description, self->stale_mark,
                          save);
}

static void agoge_results_view_init(AgogeResultsView *self)
{
    self->names = g_ptr_array_new();
    self->notice = g_object_new(ADW_TYPE_STATUS_PAGE, "icon-name", "media-playback-start-symbolic",
                                "css-classes", (const char *[]){"compact", NULL}, NULL);
    self->viewer = agoge_viewer_new();
    self->content = agoge_vbox_new(0, NULL, create_header(self), self->viewer);

    self->stack = GTK_STACK(gtk_stack_new());
    gtk_stack_add_child(self->stack, GTK_WIDGET(self->notice));
    gtk_stack_add_child(self->stack, self->content);
    adw_bin_set_child(ADW_BIN(self), GTK_WIDGET(self->stack));
    gtk_widget_add_controller(GTK_WIDGET(self), create_shortcuts());
    g_signal_connect(self, "map", G_CALLBACK(update), NULL);
    update(self);
}
