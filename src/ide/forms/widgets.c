#include "forms/widgets.h"

GtkWidget *agoge_add_classes(void *widget, const char *classes)
{
    g_auto(GStrv) names = g_strsplit(classes ?: "", " ", -1);

    for (char **name = names; *name; name++)
        gtk_widget_add_css_class(widget, *name);
    return widget;
}

void agoge_mark_as_error(void *widget, bool is_error)
{
    (is_error ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(widget, "error");
}

GtkWidget *agoge_label_new(const char *text, const char *classes)
{
    g_autofree char *valid = agoge_make_valid(text);

    return agoge_add_classes(g_object_new(GTK_TYPE_LABEL, "label", valid, "xalign", 0.0f,
                                          "ellipsize", PANGO_ELLIPSIZE_END, NULL),
                             classes);
}

GtkWidget *agoge_wrapping_label_new(const char *text, const char *classes)
{
    GtkWidget *label = agoge_label_new(text, classes);

    g_object_set(label, "ellipsize", PANGO_ELLIPSIZE_NONE, "wrap", true, "wrap-mode",
                 PANGO_WRAP_WORD_CHAR, NULL);
    return label;
}

static GtkWidget *name_control(GtkWidget *control, const char *name)
{
    gtk_widget_set_valign(control, GTK_ALIGN_CENTER);
    gtk_accessible_update_property(GTK_ACCESSIBLE(control), GTK_ACCESSIBLE_PROPERTY_LABEL, name,
                                   -1);
    return control;
}

GtkWidget *agoge_icon_button_new(const char *icon, const char *tooltip)
{
    GtkWidget *button = gtk_button_new_from_icon_name(icon);

    gtk_widget_add_css_class(button, "flat");
    gtk_widget_set_tooltip_text(button, tooltip);
    return name_control(button, tooltip);
}

GtkWidget *agoge_action_button_new(const char *label, const char *action, const char *classes)
{
    GtkWidget *button = gtk_button_new_with_mnemonic(label);

    gtk_actionable_set_detailed_action_name(GTK_ACTIONABLE(button), action);
    return agoge_add_classes(button, classes);
}

GtkWidget *agoge_box_new(GtkOrientation orientation, int spacing, const char *classes, ...)
{
    GtkWidget *box = gtk_box_new(orientation, spacing);
    va_list children;

    va_start(children, classes);
    for (GtkWidget *child; (child = va_arg(children, void *));)
        gtk_box_append(GTK_BOX(box), child);
    va_end(children);
    return agoge_add_classes(box, classes);
}

GtkWidget *agoge_scroller_new(void *child)
{
    GtkWidget *viewport =
        g_object_new(GTK_TYPE_VIEWPORT, "scroll-to-focus", true, "child", child, NULL);

    return g_object_new(GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER, "child",
                        viewport, NULL);
}

GtkListBox *agoge_list_new(const char *class)
{
    return g_object_new(GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, "css-classes",
                        (const char *[]){class, NULL}, NULL);
}

static bool remove_row(GtkListBox *list, int index)
{
    GtkWidget *row = GTK_WIDGET(gtk_list_box_get_row_at_index(list, index));

    if (row) {
        agoge_release_focus(row);
        gtk_list_box_remove(list, row);
    }
    return row != NULL;
}

void agoge_list_put_row(GtkListBox *list, int index, GtkListBoxRow *row)
{
    remove_row(list, index);
    gtk_list_box_insert(list, GTK_WIDGET(row), index);
}

void agoge_list_truncate(GtkListBox *list, int n_rows)
{
    while (remove_row(list, n_rows))
        continue;
}

GtkWidget *agoge_row_new(const char *title, const char *subtitle, GtkWidget *control)
{
    GtkWidget *row = g_object_new(ADW_TYPE_ACTION_ROW, "use-markup", false, NULL);

    g_object_set(row, "title", title, "subtitle", subtitle, "focusable", false, NULL);
    if (control)
        adw_action_row_add_suffix(ADW_ACTION_ROW(row), name_control(control, title));
    return row;
}

GtkWidget *agoge_entry_new(const char *name, const char *text)
{
    g_autofree char *valid = agoge_make_valid(text);
    GtkWidget *entry = g_object_new(GTK_TYPE_ENTRY, "text", valid, "width-chars", 3, NULL);

    /* Of a long path, the file's name is what shows. */
    gtk_editable_set_position(GTK_EDITABLE(entry), -1);
    return name_control(entry, name);
}

static void set_up_choice(GtkListItemFactory *factory, GtkListItem *item)
{
    gtk_list_item_set_child(item, agoge_label_new(NULL, "body"));
}

static void bind_choice(GtkListItemFactory *factory, GtkListItem *item)
{
    gtk_label_set_text(GTK_LABEL(gtk_list_item_get_child(item)),
                       gtk_string_object_get_string(gtk_list_item_get_item(item)));
}

/* The button shortens a long label, and the list does not. */
GtkWidget *agoge_drop_down_new(const char *name, const char *const *labels, unsigned selected)
{
    GtkWidget *drop_down = gtk_drop_down_new_from_strings(labels);
    g_autoptr(GtkListItemFactory) shortening = gtk_signal_list_item_factory_new();

    g_signal_connect(shortening, "setup", G_CALLBACK(set_up_choice), NULL);
    g_signal_connect(shortening, "bind", G_CALLBACK(bind_choice), NULL);
    gtk_drop_down_set_list_factory(GTK_DROP_DOWN(drop_down),
                                   gtk_drop_down_get_factory(GTK_DROP_DOWN(drop_down)));
    gtk_drop_down_set_factory(GTK_DROP_DOWN(drop_down), shortening);

    gtk_drop_down_set_selected(GTK_DROP_DOWN(drop_down), selected);
    gtk_widget_set_tooltip_text(drop_down, name);
    return name_control(drop_down, name);
}

GtkDropDown *agoge_choices_new(const char *name, const char *tooltip)
{
    GtkWidget *choices = gtk_drop_down_new(G_LIST_MODEL(gtk_string_list_new(NULL)), NULL);

    g_object_set(choices, "name", name, "tooltip-text", tooltip, "valign", GTK_ALIGN_CENTER, NULL);
    return GTK_DROP_DOWN(choices);
}

void agoge_choices_set(GtkDropDown *choices, const char *const *labels, unsigned selected)
{
    GtkStringList *list = GTK_STRING_LIST(gtk_drop_down_get_model(choices));
    unsigned count = g_list_model_get_n_items(G_LIST_MODEL(list));
    bool is_same = count == g_strv_length((GStrv)labels);

    for (unsigned i = 0; is_same && i < count; i++)
        is_same = g_str_equal(gtk_string_list_get_string(list, i), labels[i]);
    if (!is_same)
        gtk_string_list_splice(list, 0, count, labels);
    gtk_drop_down_set_selected(choices, selected);
}

void agoge_add_shortcut(void *widget, const char *keys, GtkShortcutAction *action)
{
    GtkEventController *controller = gtk_shortcut_controller_new();

    gtk_shortcut_controller_add_shortcut(
        GTK_SHORTCUT_CONTROLLER(controller),
        gtk_shortcut_new(gtk_shortcut_trigger_parse_string(keys), action));
    gtk_widget_add_controller(widget, controller);
}

void agoge_release_focus(GtkWidget *widget)
{
    GtkRoot *root = gtk_widget_get_root(widget);
    GtkWidget *focus = root ? gtk_root_get_focus(root) : NULL;

    if (focus && (focus == widget || gtk_widget_is_ancestor(focus, widget)))
        gtk_root_set_focus(root, NULL);
}

void agoge_entry_show_error(GtkWidget *entry, const GError *error)
{
    /* Once an icon has been set, even to none, it keeps its room. */
    if (!error && !gtk_widget_has_css_class(entry, "error"))
        return;
    agoge_mark_as_error(entry, error != NULL);
    gtk_entry_set_icon_from_icon_name(GTK_ENTRY(entry), GTK_ENTRY_ICON_SECONDARY,
                                      error ? "dialog-error-symbolic" : NULL);
    gtk_widget_set_tooltip_text(entry, error ? error->message : NULL);
}

unsigned agoge_find_listed(const char *list, const char *const *words)
{
    g_auto(GStrv) items = g_strsplit(list ? list : "", ",", -1);

    for (unsigned i = 0; words[i]; i++) {
        if (g_strv_contains((const char *const *)items, words[i]))
            return i;
    }
    return 0;
}

char *agoge_make_valid(const char *text)
{
    return g_utf8_make_valid(text ?: "", -1);
}

void agoge_accept_files(GtkWidget *widget, GCallback on_drop, void *owner)
{
    GtkDropTarget *target = gtk_drop_target_new(G_TYPE_FILE, GDK_ACTION_COPY);

    /* Ahead of an entry or a text view, which would take the file's address as text. */
    gtk_event_controller_set_propagation_phase(GTK_EVENT_CONTROLLER(target), GTK_PHASE_CAPTURE);
    g_signal_connect_object(target, "drop", on_drop, owner, G_CONNECT_SWAPPED);
    gtk_widget_add_controller(widget, GTK_EVENT_CONTROLLER(target));
}

static void on_file_chosen(GtkFileChooser *chooser, int response, GtkWidget *owner)
{
    AgogeChosenFunc done = g_object_get_data(G_OBJECT(chooser), "done");
    g_autoptr(GFile) file =
        response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file(chooser) : NULL;
    g_autofree char *path = file ? g_file_get_path(file) : NULL;

    if (file && !path)
        gtk_widget_activate_action(owner, "win.toast", "s", "Only local files can be used");
    done(owner, path);
}

static void add_filter(GtkFileChooser *chooser, const char *name, const char *const *extensions)
{
    g_autoptr(GtkFileFilter) filter = gtk_file_filter_new();

    gtk_file_filter_set_name(filter, name);
    if (!extensions)
        gtk_file_filter_add_pattern(filter, "*");
    for (; extensions && *extensions; extensions++)
        gtk_file_filter_add_suffix(filter, *extensions);
    gtk_file_chooser_add_filter(chooser, filter);
}

void agoge_choose_file(GtkWidget *owner, AgogeFileQuestion question, AgogeChosenFunc done)
{
    GtkFileChooser *chooser = GTK_FILE_CHOOSER(gtk_file_chooser_native_new(
        question.title, GTK_WINDOW(gtk_widget_get_root(owner)), question.action, NULL, NULL));
    g_autoptr(GFile) folder = g_file_new_for_path(question.folder ? question.folder : ".");

    gtk_file_chooser_set_current_folder(chooser, folder, NULL);
    if (question.name)
        gtk_file_chooser_set_current_name(chooser, question.name);
    if (question.extensions) {
        add_filter(chooser, question.filter_name, question.extensions);
        add_filter(chooser, "All Files", NULL);
    }
    g_object_set_data(G_OBJECT(chooser), "done", (void *)done);
    g_signal_connect_object(chooser, "response", G_CALLBACK(on_file_chosen), owner, 0);
    g_signal_connect(chooser, "response", G_CALLBACK(g_object_unref), NULL);
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(chooser), true);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}

static void append_labels(GString *text, GtkWidget *widget)
{
    bool is_in_line = text->len > 0 && text->str[text->len - 1] != '\n';
    GtkWidget *parent = gtk_widget_get_parent(widget);

    if (!gtk_widget_get_visible(widget) || GTK_IS_BUTTON(widget) || GTK_IS_DROP_DOWN(widget))
        return;
    if (is_in_line && (GTK_IS_LIST_BOX_ROW(widget) ||
                       (GTK_IS_BOX(parent) && gtk_orientable_get_orientation(GTK_ORIENTABLE(
                                                  parent)) == GTK_ORIENTATION_VERTICAL)))
        g_string_append_c(text, '\n');
    else if (is_in_line && GTK_IS_LABEL(widget))
        g_string_append_c(text, '\t');
    if (GTK_IS_LABEL(widget))
        g_string_append(text, gtk_label_get_text(GTK_LABEL(widget)));
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
         child = gtk_widget_get_next_sibling(child))
        append_labels(text, child);
}

static char *labels_to_text(GtkWidget *widget)
{
    GString *text = g_string_new(NULL);

    append_labels(text, widget);
    return g_strchomp(g_string_free(text, false));
}

void agoge_copy_labels(GtkWidget *first, GtkWidget *second)
{
    g_autofree char *start = labels_to_text(first), *end = labels_to_text(second);
    g_autofree char *text = g_strconcat(start, "\n", end, "\n", NULL);

    gdk_clipboard_set_text(gtk_widget_get_clipboard(first), text);
}
