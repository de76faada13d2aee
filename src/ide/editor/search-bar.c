#include "editor/editor.h"
#include "forms/widgets.h"

/* The bar owns this. */
typedef struct {
    GtkWidget *bar, *find_row, *replace_row, *line_row;
    GtkEditable *find_entry, *replace_entry, *line_entry;
    GtkLabel *count_label;

    GtkTextView *view;
    GtkTextBuffer *buffer;
    GtkSourceSearchContext *context;
} SearchBar;

static void update_count(SearchBar *self)
{
    GtkTextIter start, end;

    gtk_text_buffer_get_selection_bounds(self->buffer, &start, &end);
    int count = gtk_source_search_context_get_occurrences_count(self->context);
    int position = gtk_source_search_context_get_occurrence_position(self->context, &start, &end);
    bool is_searching = *gtk_editable_get_text(self->find_entry) && count >= 0;
    g_autofree char *text = position > 0 ? g_strdup_printf("%d of %d", position, count)
                                         : g_strdup_printf("%d found", count);

    gtk_label_set_text(self->count_label, is_searching ? text : "");
}

static void select_range(SearchBar *self, const GtkTextIter *start, const GtkTextIter *end)
{
    gtk_text_buffer_select_range(self->buffer, start, end);
    gtk_text_view_scroll_to_mark(self->view, gtk_text_buffer_get_insert(self->buffer), 0.2, false,
                                 0, 0);
    update_count(self);
}

void agoge_search_bar_move(GtkWidget *bar, bool forward)
{
    SearchBar *self = g_object_get_data(G_OBJECT(bar), "state");
    GtkTextIter first, last, start, end;

    gtk_text_buffer_get_selection_bounds(self->buffer, &first, &last);
    if (forward ? gtk_source_search_context_forward(self->context, &last, &start, &end, NULL)
                : gtk_source_search_context_backward(self->context, &first, &start, &end, NULL))
        select_range(self, &start, &end);
}

static void find_next(SearchBar *self)
{
    agoge_search_bar_move(self->bar, true);
}

static void find_previous(SearchBar *self)
{
    agoge_search_bar_move(self->bar, false);
}

static void on_find_changed(SearchBar *self)
{
    GtkTextIter first, start, end;

    gtk_source_search_settings_set_search_text(
        gtk_source_search_context_get_settings(self->context),
        gtk_editable_get_text(self->find_entry));
    gtk_text_buffer_get_selection_bounds(self->buffer, &first, NULL);
    if (gtk_source_search_context_forward(self->context, &first, &start, &end, NULL))
        select_range(self, &start, &end);
    update_count(self);
}

static void replace_one(SearchBar *self)
{
    GtkTextIter start, end;

    if (gtk_text_buffer_get_selection_bounds(self->buffer, &start, &end))
        gtk_source_search_context_replace(self->context, &start, &end,
                                          gtk_editable_get_text(self->replace_entry), -1, NULL);
    find_next(self);
}

static void replace_all(SearchBar *self)
{
    gtk_source_search_context_replace_all(self->context, gtk_editable_get_text(self->replace_entry),
                                          -1, NULL);
}

static void close_bar(SearchBar *self)
{
    gtk_widget_grab_focus(GTK_WIDGET(self->view));
    gtk_widget_set_visible(self->bar, false);
    gtk_source_search_context_set_highlight(self->context, false);
}

static gboolean on_escape(GtkWidget *widget, GVariant *arguments, void *self)
{
    close_bar(self);
    return true;
}

/* LINE or LINE:COLUMN. */
static void go_to_line(SearchBar *self)
{
    char *rest;
    gint64 line = g_ascii_strtoll(gtk_editable_get_text(self->line_entry), &rest, 10);
    gint64 column = *rest == ':' ? g_ascii_strtoll(rest + 1, NULL, 10) : 1;
    GtkTextIter iter;

    if (line < 1) {
        gtk_widget_error_bell(self->bar);
        return;
    }
    gtk_text_buffer_get_iter_at_line_offset(self->buffer, &iter, MIN(line, G_MAXINT) - 1,
                                            CLAMP(column, 1, G_MAXINT) - 1);
    select_range(self, &iter, &iter);
    close_bar(self);
}

void agoge_search_bar_open(GtkWidget *bar, AgogeSearchMode mode)
{
    SearchBar *self = g_object_get_data(G_OBJECT(bar), "state");
    bool is_search = mode != AGOGE_SEARCH_LINE;
    GtkTextIter start, end;

    gtk_widget_set_visible(self->find_row, is_search);
    gtk_widget_set_visible(self->replace_row, mode == AGOGE_SEARCH_REPLACE);
    gtk_widget_set_visible(self->line_row, !is_search);
    gtk_widget_set_visible(self->bar, true);
    gtk_source_search_context_set_highlight(self->context, is_search);
    if (is_search && gtk_text_buffer_get_selection_bounds(self->buffer, &start, &end) &&
        gtk_text_iter_get_line(&start) == gtk_text_iter_get_line(&end)) {
        g_autofree char *selected = gtk_text_iter_get_text(&start, &end);
        gtk_editable_set_text(self->find_entry, selected);
    }
    gtk_widget_grab_focus(GTK_WIDGET(is_search ? self->find_entry : self->line_entry));
}

static GtkEditable *make_entry(SearchBar *self, const char *placeholder, const char *icon,
                               void (*on_enter)(SearchBar *self))
{
    GtkEditable *entry = g_object_new(GTK_TYPE_ENTRY, "hexpand", true, "placeholder-text",
                                      placeholder, "primary-icon-name", icon, NULL);

    g_signal_connect_swapped(entry, "activate", G_CALLBACK(on_enter), self);
    return entry;
}

/* Only one with a `label` takes the focus. The others have keys, which their tooltips name. */
static GtkWidget *make_button(SearchBar *self, const char *label, const char *icon,
                              const char *tooltip, void (*on_click)(SearchBar *self))
{
    GtkWidget *button =
        label ? gtk_button_new_with_mnemonic(label) : gtk_button_new_from_icon_name(icon);

    g_object_set(button, "tooltip-text", tooltip, "focusable", label != NULL, NULL);
    g_signal_connect_swapped(button, "clicked", G_CALLBACK(on_click), self);
    return button;
}

static GtkWidget *make_close_button(SearchBar *self)
{
    return agoge_add_classes(
        make_button(self, NULL, "window-close-symbolic", "Close (Escape)", close_bar),
        "flat circular");
}

static GtkWidget *make_toggle(SearchBar *self, const char *label, const char *tooltip,
                              const char *setting)
{
    GtkWidget *toggle = g_object_new(GTK_TYPE_TOGGLE_BUTTON, "label", label, "tooltip-text",
                                     tooltip, "focusable", false, NULL);

    g_object_bind_property(toggle, "active", gtk_source_search_context_get_settings(self->context),
                           setting, G_BINDING_DEFAULT);
    return toggle;
}

static void make_rows(SearchBar *self)
{
    GtkWidget *up =
        make_button(self, NULL, "go-up-symbolic", "Previous Match (Shift+Ctrl+G)", find_previous);
    GtkWidget *down = make_button(self, NULL, "go-down-symbolic", "Next Match (Ctrl+G)", find_next);
    GtkWidget *by_case = make_toggle(self, "Aa", "Match Case", "case-sensitive");
    GtkWidget *by_word = make_toggle(self, "Word", "Whole Words Only", "at-word-boundaries");

    self->find_entry = make_entry(self, "Find", "edit-find-symbolic", find_next);
    self->count_label = GTK_LABEL(agoge_add_classes(gtk_label_new(NULL), "dim-label numeric"));
    self->find_row = agoge_hbox_new(
        6, NULL, self->find_entry, self->count_label, agoge_hbox_new(0, "linked", up, down),
        agoge_hbox_new(0, "linked", by_case, by_word), make_close_button(self));

    self->replace_entry = make_entry(self, "Replace", "edit-find-replace-symbolic", replace_one);
    self->replace_row = agoge_hbox_new(6, NULL, self->replace_entry,
                                       make_button(self, "Re_place", NULL, NULL, replace_one),
                                       make_button(self, "Replace _All", NULL, NULL, replace_all));

    self->line_entry = make_entry(self, "Line, or line:column", "go-jump-symbolic", go_to_line);
    self->line_row = agoge_hbox_new(6, NULL, self->line_entry, make_close_button(self));
}

GtkWidget *agoge_search_bar_new(GtkSourceView *view)
{
    SearchBar *self = g_new0(SearchBar, 1);

    self->view = GTK_TEXT_VIEW(view);
    self->buffer = gtk_text_view_get_buffer(self->view);
    self->context = gtk_source_search_context_new(GTK_SOURCE_BUFFER(self->buffer), NULL);
    g_object_set(gtk_source_search_context_get_settings(self->context), "wrap-around", true, NULL);
    make_rows(self);
    self->bar = agoge_vbox_new(6, "search-bar", self->find_row, self->replace_row, self->line_row);
    gtk_widget_set_visible(self->bar, false);
    g_object_set_data_full(G_OBJECT(self->bar), "context", self->context, g_object_unref);
    g_object_set_data_full(G_OBJECT(self->bar), "state", self, g_free);
    g_signal_connect_swapped(self->find_entry, "changed", G_CALLBACK(on_find_changed), self);
    g_signal_connect_swapped(self->context, "notify::occurrences-count", G_CALLBACK(update_count),
                             self);
    agoge_add_shortcut(self->bar, "Escape", gtk_callback_action_new(on_escape, self, NULL));
    return self->bar;
}
