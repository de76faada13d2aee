/* The window, and the parts that follow the setup: forms, kernels and problems. */
#include "app/app.h"
#include "window/window-private.h"

#define TOAST_MS 4000

G_DEFINE_FINAL_TYPE(AgogeWindow, agoge_window, ADW_TYPE_APPLICATION_WINDOW)

static void forget_toast(AgogeWindow *self)
{
    self->toast = NULL;
    g_clear_handle_id(&self->toast_timer, g_source_remove);
}

static void end_toast(void *data)
{
    AgogeWindow *self = data;

    self->toast_timer = 0;
    adw_toast_dismiss(self->toast);
}

/* One toast changes its text: libadwaita 1.2 crashes when one is dismissed while it slides in. */
void agoge_window_toast(AgogeWindow *self, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *markup = g_markup_escape_text(valid, -1);

    agoge_log("%s", valid);
    g_clear_handle_id(&self->toast_timer, g_source_remove);
    self->toast_timer = g_timeout_add_once(TOAST_MS, end_toast, self);
    if (self->toast) {
        adw_toast_set_title(self->toast, markup);
        return;
    }
    self->toast = g_object_new(ADW_TYPE_TOAST, "title", markup, "timeout", 0, NULL);
    g_signal_connect_object(self->toast, "dismissed", G_CALLBACK(forget_toast), self,
                            G_CONNECT_SWAPPED);
    adw_toast_overlay_add_toast(self->toasts, self->toast);
}

AdwMessageDialog *agoge_window_alert(AgogeWindow *self, const char *heading, const char *body)
{
    g_autofree char *valid = g_utf8_make_valid(body, -1);
    AdwMessageDialog *dialog =
        ADW_MESSAGE_DIALOG(adw_message_dialog_new(GTK_WINDOW(self), heading, valid));

    agoge_log("%s %s", heading, valid);
    gtk_window_set_title(GTK_WINDOW(dialog), heading);
    adw_message_dialog_add_response(dialog, "close", "_Cancel");
    return dialog;
}

static void on_replace(AgogeWindow *self, const char *response, GObject *dialog)
{
    AgogeChosenFunc replace = g_object_get_data(dialog, "replace");

    replace(self, g_object_get_data(dialog, "path"));
}

void agoge_window_ask_to_replace(AgogeWindow *self, const char *heading, const char *body,
                                 AgogeChosenFunc replace, const char *path)
{
    AdwMessageDialog *dialog = agoge_window_alert(self, heading, body);

    adw_message_dialog_add_response(dialog, "replace", "_Replace");
    adw_message_dialog_set_response_appearance(dialog, "replace", ADW_RESPONSE_DESTRUCTIVE);
    g_object_set_data(G_OBJECT(dialog), "replace", (void *)replace);
    g_object_set_data_full(G_OBJECT(dialog), "path", g_strdup(path), g_free);
    g_signal_connect_object(dialog, "response::replace", G_CALLBACK(on_replace), self,
                            G_CONNECT_SWAPPED);
    gtk_window_present(GTK_WINDOW(self));
    gtk_window_present(GTK_WINDOW(dialog));
}

void agoge_window_enable(AgogeWindow *self, const char *actions, bool is_enabled)
{
    g_auto(GStrv) names = g_strsplit(actions, " ", -1);

    for (char **name = names; *name; name++)
        g_object_set(g_action_map_lookup_action(G_ACTION_MAP(self), *name), "enabled", is_enabled,
                     NULL);
}

void agoge_window_set_state(AgogeWindow *self, const char *action, bool is_on)
{
    g_simple_action_set_state(
        G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(self), action)),
        g_variant_new_boolean(is_on));
}

void agoge_window_show_gallery(AgogeWindow *self, bool is_shown)
{
    bool can_return = adw_tab_view_get_n_pages(self->tabs) > 0;

    if (is_shown)
        agoge_window_fill(self, AGOGE_FILL_NOTHING);
    agoge_release_focus(GTK_WIDGET(self->gallery_bin));
    adw_bin_set_child(self->gallery_bin, is_shown ? agoge_gallery_new(can_return) : NULL);
    gtk_stack_set_visible_child_name(self->pages, is_shown ? "gallery" : "work");
    gtk_widget_set_visible(self->run_controls, !is_shown);
    if (is_shown)
        gtk_widget_child_focus(GTK_WIDGET(self->gallery_bin), GTK_DIR_TAB_FORWARD);
    agoge_window_update_title(self);
}

static void reload_forms(AgogeWindow *self)
{
    agoge_forms_load(self->forms, self->setup);
    agoge_window_renew_sliders(self);
}

static void list_kernels(AgogeWindow *self)
{
    const AgogeKernel *chosen = self->setup ? agoge_setup_get_kernel(self->setup) : NULL, *kernel;
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, true);
    unsigned selected = 0;

    while (chosen && (kernel = agoge_signature_get_kernel(self->setup->signature, names->len))) {
        selected = kernel == chosen ? names->len : selected;
        g_ptr_array_add(names, (char *)kernel->name);
    }
    self->is_listing_kernels = true;
    agoge_choices_set(self->kernel_choice, (const char *const *)names->pdata, selected);
    gtk_widget_set_visible(GTK_WIDGET(self->kernel_choice), names->len > 1);
    self->is_listing_kernels = false;
}

static void on_kernel_chosen(AgogeWindow *self)
{
    GtkStringObject *name = gtk_drop_down_get_selected_item(self->kernel_choice);

    if (!self->is_listing_kernels && self->setup && name)
        agoge_setup_set_option(self->setup, "kernel", NULL, gtk_string_object_get_string(name),
                               NULL);
}

static void on_setup_updated(AgogeWindow *self)
{
    GPtrArray *remarks = self->setup ? self->setup->remarks : NULL;
    AgogeEditor *editor;

    list_kernels(self);
    agoge_forms_refresh(self->forms);
    agoge_window_show_problems(self);
    for (int i = 0; remarks && (editor = agoge_window_get_nth_editor(self, i)); i++)
        agoge_editor_show_remarks(editor, AGOGE_REMARKS_OF_JOB, remarks);
    agoge_window_update_stage(self);
    agoge_window_show_result(self);
    agoge_window_update_profile(self);
    agoge_window_update_loop(self);
    agoge_window_log_kernel(self);
    if (gtk_widget_has_css_class(GTK_WIDGET(self->state_label), "error") && self->setup &&
        !self->setup->error)
        agoge_window_show_state(self, "Ready", false);
}

void agoge_window_set_setup(AgogeWindow *self, AgogeSetup *setup)
{
    g_set_object(&self->setup, setup);
    g_signal_group_set_target(self->setup_signals, setup);
    agoge_replay_end(self->replay);
    agoge_window_halt(self);
    gtk_widget_set_sensitive(GTK_WIDGET(self->debug_button), setup != NULL);
    agoge_window_enable(self, "run loop step-loop build check profile live bench tune reset debug",
                        setup != NULL);
    agoge_window_enable(self, "copy-command save-project save-project-as export-host save-binary",
                        setup != NULL);
    agoge_window_enable(self, "edit-project", setup && setup->project_path);
    reload_forms(self);
    on_setup_updated(self);
    if (setup)
        agoge_planner_request(self->planner, setup, 0);
}

static void on_device_changed(void *owner)
{
    AgogeWindow *self = owner;

    agoge_assistant_set_device(self->assistant, self->planner->choice.device);
    agoge_window_show_device(self);
    agoge_forms_refresh(self->forms);
}

static void show_panel(GSimpleAction *action, GVariant *parameter, void *data)
{
    AgogeWindow *self = data;
    const char *name = g_variant_get_string(parameter, NULL);
    AdwViewStack *stack =
        adw_view_stack_get_child_by_name(self->forms, name) ? self->forms : self->messages;
    GtkWidget *panel = adw_view_stack_get_child_by_name(stack, name);
    AgogeEditor *editor = agoge_window_get_editor(self);

    if (!editor)
        return;
    agoge_window_select(self, editor);
    if (g_str_equal(name, "profile"))
        agoge_window_show_charts(self, true);
    if (panel && adw_view_stack_page_get_visible(adw_view_stack_get_page(stack, panel))) {
        adw_view_stack_set_visible_child(stack, panel);
        gtk_widget_child_focus(panel, GTK_DIR_TAB_FORWARD);
    }
}

static void toast(GSimpleAction *action, GVariant *text, void *self)
{
    agoge_window_toast(self, g_variant_get_string(text, NULL));
}

static void jump(GSimpleAction *action, GVariant *parameter, void *self)
{
    g_autofree char *file = NULL;
    unsigned line, column;

    g_variant_get(parameter, "(^ayuu)", &file, &line, &column);
    agoge_window_jump(self, &(AgogePlace){file, line, column});
}

static void choose_kernel(GSimpleAction *action, GVariant *parameter, void *data)
{
    GtkWidget *choice = GTK_WIDGET(AGOGE_WINDOW(data)->kernel_choice);

    if (gtk_widget_get_mapped(choice) && gtk_widget_grab_focus(choice))
        gtk_widget_activate(choice);
}

static void agoge_window_dispose(GObject *object)
{
    AgogeWindow *self = AGOGE_WINDOW(object);

    /* Tasks hold the assistant, so it is ended outright; and first, as it borrows a device. */
    if (self->assistant) {
        g_object_run_dispose(G_OBJECT(self->assistant));
        g_signal_handlers_disconnect_by_data(self->tabs, self);
        g_object_run_dispose(G_OBJECT(self->replay));
        g_object_run_dispose(G_OBJECT(self->browser));
    }
    g_clear_object(&self->assistant);
    g_clear_pointer(&self->runner, agoge_activity_runner_free);
    g_clear_pointer(&self->planner, agoge_planner_free);
    g_clear_object(&self->output);
    g_clear_object(&self->setup_signals);
    g_clear_object(&self->setup);
    forget_toast(self);
    g_clear_handle_id(&self->spinner_timer, g_source_remove);
    g_clear_pointer(&self->logged_kernel, g_free);
    g_clear_pointer(&self->problems, g_ptr_array_unref);
    g_clear_weak_pointer(&self->saving);
    G_OBJECT_CLASS(agoge_window_parent_class)->dispose(object);
}

/* The widgets that follow these are gone by now. */
static void agoge_window_finalize(GObject *object)
{
    g_object_unref(AGOGE_WINDOW(object)->replay);
    g_object_unref(AGOGE_WINDOW(object)->browser);
    G_OBJECT_CLASS(agoge_window_parent_class)->finalize(object);
}

static void agoge_window_class_init(AgogeWindowClass *class)
{
    G_OBJECT_CLASS(class)->finalize = agoge_window_finalize;
    G_OBJECT_CLASS(class)->dispose = agoge_window_dispose;
}

static void follow_setups(AgogeWindow *self)
{
    self->setup_signals = g_signal_group_new(AGOGE_TYPE_SETUP);
    g_signal_group_connect_swapped(self->setup_signals, "edited",
                                   G_CALLBACK(agoge_window_react_to_edit), self);
    g_signal_group_connect_swapped(self->setup_signals, "edited",
                                   G_CALLBACK(agoge_window_update_profile), self);
    g_signal_group_connect_swapped(self->setup_signals, "saved",
                                   G_CALLBACK(agoge_window_apply_edits), self);
    g_signal_group_connect_swapped(self->setup_signals, "replaced", G_CALLBACK(reload_forms), self);
    g_signal_group_connect_swapped(self->setup_signals, "updated", G_CALLBACK(on_setup_updated),
                                   self);
}

static void agoge_window_init(AgogeWindow *self)
{
    static const GActionEntry actions[] = {
        {"show", show_panel, "s"},
        {"toast", toast, "s"},
        {"jump", jump, "(ayuu)"},
        {"choose-kernel", choose_kernel},
    };

    self->planner = agoge_planner_new(on_device_changed, self);
    self->assistant = g_object_new(AGOGE_TYPE_ASSISTANT, NULL);
    self->replay = g_object_new(AGOGE_TYPE_REPLAY, NULL);
    self->browser = g_object_new(AGOGE_TYPE_PROFILE_BROWSER, NULL);
    follow_setups(self);
    agoge_window_lay_out(self);
    g_signal_connect_swapped(self->kernel_choice, "notify::selected", G_CALLBACK(on_kernel_chosen),
                             self);
    g_action_map_add_action_entries(G_ACTION_MAP(self), actions, G_N_ELEMENTS(actions), self);
    agoge_window_init_files(self);
    agoge_window_init_project(self);
    agoge_window_init_export(self);
    agoge_window_init_run(self);
    agoge_window_init_loop(self);
    agoge_window_init_stage(self);
    agoge_window_init_debug(self);
    agoge_window_init_profile(self);
    agoge_window_init_capture(self);
    agoge_window_init_tabs(self);
    agoge_window_init_closing(self);
    agoge_window_set_setup(self, NULL);
}

static void restore_drafts(AgogeWindow *self)
{
    g_autoptr(GPtrArray) documents = agoge_text_documents_recover();

    for (unsigned i = 0; i < documents->len; i++) {
        AgogeTextDocument *document = documents->pdata[i];
        g_autofree char *message = g_strdup_printf(
            "Recovered unsaved %s “%s”",
            agoge_text_document_is_modified(document) ? "changes to" : "settings of",
            document->name);
        agoge_window_add_tab(self, document);
        agoge_window_toast(self, message);
    }
}

static void on_map(AgogeWindow *self)
{
    if (agoge_window_get_editor(self))
        agoge_window_select(self, agoge_window_get_editor(self));
    else
        agoge_window_show_gallery(self, true);
}

AgogeWindow *agoge_window_new(GtkApplication *application)
{
    AgogeWindow *self = g_object_new(AGOGE_TYPE_WINDOW, "application", application, NULL);

    agoge_log("Agoge %s started", agoge_get_version());
    restore_drafts(self);
    g_signal_connect(self, "map", G_CALLBACK(on_map), NULL);
    return self;
}
