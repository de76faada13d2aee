#include "editor/editor.h"

#include "forms/widgets.h"

G_DEFINE_FINAL_TYPE(AgogeEditor, agoge_editor, GTK_TYPE_BOX)

static void update_notice(AgogeEditor *self)
{
    AgogeDiskState state = self->document->disk_state;

    gtk_widget_set_visible(self->notice, state != AGOGE_DISK_SAME);
    gtk_widget_set_visible(self->reload_button, state == AGOGE_DISK_CHANGED);
    gtk_label_set_text(self->notice_label, state == AGOGE_DISK_DELETED
                                               ? "The file is no longer on disk."
                                               : "Another program has changed the file.");
}

static void on_notice_response(AgogeEditor *self, int response)
{
    g_autoptr(GError) error = NULL;

    if (response != GTK_RESPONSE_ACCEPT)
        agoge_text_document_dismiss_disk_change(self->document);
    else if (!agoge_text_document_reload(self->document, &error))
        gtk_label_set_text(self->notice_label, error->message);
    gtk_widget_grab_focus(GTK_WIDGET(self));
}

static void forget_job_remarks(AgogeEditor *self)
{
    g_clear_pointer(&self->remarks[AGOGE_REMARKS_OF_JOB], g_ptr_array_unref);
}

static gboolean agoge_editor_grab_focus(GtkWidget *widget)
{
    return gtk_widget_grab_focus(GTK_WIDGET(AGOGE_EDITOR(widget)->view));
}

static void agoge_editor_finalize(GObject *object)
{
    AgogeEditor *self = AGOGE_EDITOR(object);

    g_clear_object(&self->document);
    g_clear_object(&self->setup);
    for (size_t i = 0; i < G_N_ELEMENTS(self->remarks); i++)
        g_clear_pointer(&self->remarks[i], g_ptr_array_unref);
    G_OBJECT_CLASS(agoge_editor_parent_class)->finalize(object);
}

static void agoge_editor_class_init(AgogeEditorClass *class)
{
    G_OBJECT_CLASS(class)->finalize = agoge_editor_finalize;
    GTK_WIDGET_CLASS(class)->grab_focus = agoge_editor_grab_focus;
}

static void agoge_editor_init(AgogeEditor *self)
{
    GtkInfoBar *notice = g_object_new(GTK_TYPE_INFO_BAR, "message-type", GTK_MESSAGE_WARNING, NULL);

    self->notice = GTK_WIDGET(notice);
    self->notice_label =
        g_object_new(GTK_TYPE_LABEL, "wrap", true, "xalign", 0.0f, "hexpand", true, NULL);
    gtk_info_bar_add_child(notice, GTK_WIDGET(self->notice_label));
    gtk_info_bar_add_button(notice, "_Keep My Text", GTK_RESPONSE_REJECT);
    self->reload_button = gtk_info_bar_add_button(notice, "_Reload", GTK_RESPONSE_ACCEPT);
    g_signal_connect_swapped(notice, "response", G_CALLBACK(on_notice_response), self);
    gtk_box_append(GTK_BOX(self), self->notice);
}

static GtkSourceView *make_view(AgogeTextDocument *document)
{
    g_autofree char *text = agoge_text_document_dup_text(document);
    GtkSourceView *view =
        g_object_new(GTK_SOURCE_TYPE_VIEW, "buffer", document, "editable", text != NULL, NULL);

    g_object_set(view, "monospace", true, "show-line-numbers", true, "highlight-current-line", true,
                 NULL);
    g_object_set(view, "top-margin", 8, "bottom-margin", 48, "left-margin", 8, "pixels-below-lines",
                 2, NULL);
    g_object_set(view, "auto-indent", true, "indent-on-tab", true, "tab-width", 4,
                 "smart-backspace", true, NULL);
    gtk_source_view_set_smart_home_end(view, GTK_SOURCE_SMART_HOME_END_BEFORE);
    gtk_source_view_set_insert_spaces_instead_of_tabs(view, !text || !strstr(text, "\n\t"));
    gtk_widget_add_css_class(GTK_WIDGET(view), "editor");
    agoge_underlines_attach(view);
    return view;
}

AgogeEditor *agoge_editor_new(AgogeTextDocument *document)
{
    AgogeEditor *self =
        g_object_new(AGOGE_TYPE_EDITOR, "orientation", GTK_ORIENTATION_VERTICAL, NULL);
    GtkOverlay *overlay = g_object_new(GTK_TYPE_OVERLAY, "vexpand", true, NULL);

    self->overlay = overlay;
    self->document = g_object_ref(document);
    self->setup = agoge_setup_new(document);
    self->view = make_view(document);
    self->search_bar = agoge_search_bar_new(self->view);
    self->hint_label = g_object_new(GTK_TYPE_LABEL, "visible", false, "can-target", false, "halign",
                                    GTK_ALIGN_START, "valign", GTK_ALIGN_START, "ellipsize",
                                    PANGO_ELLIPSIZE_MIDDLE, NULL);
    gtk_overlay_set_child(overlay,
                          g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->view, NULL));
    gtk_overlay_add_overlay(overlay, agoge_add_classes(self->hint_label, "call-hint monospace"));
    gtk_box_append(GTK_BOX(self), self->search_bar);
    gtk_box_append(GTK_BOX(self), GTK_WIDGET(overlay));
    g_signal_connect_object(document, "status-changed", G_CALLBACK(update_notice), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(document, "changed", G_CALLBACK(forget_job_remarks), self,
                            G_CONNECT_SWAPPED);
    update_notice(self);
    return self;
}

void agoge_editor_show_cursor(AgogeEditor *self)
{
    gtk_text_view_scroll_to_mark(GTK_TEXT_VIEW(self->view),
                                 gtk_text_buffer_get_insert(GTK_TEXT_BUFFER(self->document)), 0.2,
                                 false, 0, 0);
}

void agoge_editor_move_cursor(AgogeEditor *self, unsigned line, unsigned column)
{
    GtkTextIter iter;

    agoge_text_document_get_iter_at(self->document, line, column, &iter);
    gtk_text_buffer_place_cursor(GTK_TEXT_BUFFER(self->document), &iter);
    agoge_editor_show_cursor(self);
}

void agoge_editor_jump(AgogeEditor *self, unsigned line, unsigned column)
{
    agoge_editor_move_cursor(self, line, column);
    gtk_widget_grab_focus(GTK_WIDGET(self));
}

unsigned agoge_editor_find_line_in_gutter(AgogeEditor *self, double y)
{
    GtkTextView *view = GTK_TEXT_VIEW(self->view);
    GtkTextIter iter;
    int in_text;

    gtk_text_view_window_to_buffer_coords(view, GTK_TEXT_WINDOW_LEFT, 0, (int)y, NULL, &in_text);
    gtk_text_view_get_line_at_y(view, &iter, in_text, NULL);
    return gtk_text_iter_get_line(&iter) + 1;
}

void agoge_editor_show_remarks(AgogeEditor *self, AgogeRemarkOrigin origin, GPtrArray *remarks)
{
    g_ptr_array_ref(remarks);
    g_clear_pointer(&self->remarks[origin], g_ptr_array_unref);
    self->remarks[origin] = remarks;
    agoge_underlines_clear(self->document);
    for (size_t i = 0; i < G_N_ELEMENTS(self->remarks); i++)
        agoge_underlines_add(self->document, self->remarks[i]);
}

/* Above the cursor's line, since completions open below it. */
static void place_hint(AgogeEditor *self)
{
    GtkWidget *label = GTK_WIDGET(self->hint_label);
    GdkRectangle cursor;
    GtkRequisition size;
    int x, y;

    g_object_set(label, "margin-start", 0, "margin-top", 0, NULL);
    gtk_widget_get_preferred_size(label, NULL, &size);
    gtk_text_view_get_cursor_locations(GTK_TEXT_VIEW(self->view), NULL, &cursor, NULL);
    gtk_text_view_buffer_to_window_coords(GTK_TEXT_VIEW(self->view), GTK_TEXT_WINDOW_WIDGET,
                                          cursor.x, cursor.y, &x, &y);
    x = MIN(x - size.width / 3, gtk_widget_get_width(GTK_WIDGET(self->view)) - size.width);
    y += y > size.height ? -size.height : cursor.height;
    g_object_set(label, "margin-start", CLAMP(x, 0, G_MAXINT16), "margin-top",
                 CLAMP(y, 0, G_MAXINT16), NULL);
}

void agoge_editor_show_hint(AgogeEditor *self, const AgogeCallHint *hint, unsigned n_forms)
{
    gtk_widget_set_visible(GTK_WIDGET(self->hint_label), hint != NULL);
    if (!hint)
        return;

    g_autofree char *text = n_forms > 1
                                ? g_strdup_printf("%s  (1 of %u forms)", hint->label, n_forms)
                                : g_strdup(hint->label);
    g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
    PangoAttribute *bold = pango_attr_weight_new(PANGO_WEIGHT_BOLD);
    bold->start_index = hint->active_start;
    bold->end_index = hint->active_end;
    pango_attr_list_insert(attributes, bold);
    gtk_label_set_text(self->hint_label, text);
    gtk_label_set_attributes(self->hint_label, attributes);
    place_hint(self);
}
