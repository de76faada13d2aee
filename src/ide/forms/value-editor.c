/* The editors of values that are one piece of text: numbers, sliders, text, buffers and images. */
#include <math.h>

#include "forms/value-editor.h"

#define TEXT_PREFIX "text:"

G_DEFINE_FINAL_TYPE(AgogeValueEditor, agoge_value_editor, GTK_TYPE_BOX)

static void set_value(AgogeValueEditor *self, const char *text)
{
    self->is_committing = true;
    agoge_setup_set_value(self->setup, self->name, text);
    self->is_committing = false;
}

static gboolean commit_if_empty(void *data)
{
    AgogeValueEditor *self = data;

    if (self->is_empty && gtk_widget_get_root(data))
        set_value(self, NULL);
    return G_SOURCE_REMOVE;
}

/* Replacing a text empties it first, so that counts only if it lasts until the next event. */
void agoge_value_editor_commit(AgogeValueEditor *self, const char *text)
{
    if (self->is_showing_plan)
        return;
    self->is_empty = !text || !*text;
    if (self->is_empty)
        g_idle_add_full(G_PRIORITY_HIGH, commit_if_empty, g_object_ref(self), g_object_unref);
    else
        set_value(self, text);
}

const char *agoge_value_editor_get_value(AgogeValueEditor *self)
{
    return agoge_settings_get_value(self->setup->settings, self->name);
}

GtkWidget *agoge_value_editor_add_entry(AgogeValueEditor *self, const char *text,
                                        void (*on_changed)(AgogeValueEditor *self))
{
    GtkWidget *entry = agoge_entry_new(self->name, text);

    gtk_widget_set_hexpand(entry, true);
    g_signal_connect_object(entry, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
    g_ptr_array_add(self->controls, entry);
    return entry;
}

static GtkEditable *get_entry(AgogeValueEditor *self)
{
    return self->controls->pdata[0];
}

static void commit_entry(AgogeValueEditor *self)
{
    agoge_value_editor_commit(self, gtk_editable_get_text(get_entry(self)));
}

static void build_plain(AgogeValueEditor *self, const AgogeParam *param, const char *value)
{
    gtk_box_append(GTK_BOX(self), agoge_value_editor_add_entry(self, value, commit_entry));
}

static void show_plain(AgogeValueEditor *self, const AgogeArgument *argument)
{
    g_autofree char *text = agoge_make_valid(argument->value);

    if (!agoge_value_editor_get_value(self))
        gtk_entry_set_placeholder_text(GTK_ENTRY(get_entry(self)), text);
}

static void show_typed(AgogeValueEditor *self, const char *value)
{
    g_autofree char *text = agoge_make_valid(value);

    gtk_editable_set_text(get_entry(self), text);
}

/* Sliders */

static void move_slider(AgogeValueEditor *self, const char *text)
{
    bool was_showing_plan = self->is_showing_plan;

    self->is_showing_plan = true;
    if (text && *text)
        gtk_range_set_value(self->slider, g_ascii_strtod(text, NULL));
    self->is_showing_plan = was_showing_plan;
}

static void on_slider_entry_changed(AgogeValueEditor *self)
{
    move_slider(self, gtk_editable_get_text(get_entry(self)));
    commit_entry(self);
}

static void on_slider_moved(AgogeValueEditor *self)
{
    char format[16], text[G_ASCII_DTOSTR_BUF_SIZE];

    if (self->is_showing_plan)
        return;
    int digits = gtk_range_get_round_digits(self->slider);
    g_snprintf(format, sizeof format, "%%.%df", digits);
    g_ascii_formatd(text, sizeof text, digits > 9 ? "%.6g" : format,
                    gtk_range_get_value(self->slider));
    gtk_editable_set_text(get_entry(self), text);
}

static void build_slider(AgogeValueEditor *self, const AgogeParam *param, const char *value)
{
    double span = param->range[1] - param->range[0];
    bool is_float = agoge_scalar_is_float(param->type->scalar);
    GtkWidget *entry = agoge_value_editor_add_entry(self, value, on_slider_entry_changed);
    GtkWidget *slider =
        gtk_scale_new_with_range(GTK_ORIENTATION_HORIZONTAL, param->range[0], param->range[1],
                                 is_float ? span / 100 : ceil(span / 100));

    self->slider = GTK_RANGE(slider);
    gtk_range_set_round_digits(self->slider, is_float ? MAX(0, 3 - (int)floor(log10(span))) : 0);
    move_slider(self, value);
    g_signal_connect_object(slider, "value-changed", G_CALLBACK(on_slider_moved), self,
                            G_CONNECT_SWAPPED);
    gtk_accessible_update_property(GTK_ACCESSIBLE(slider), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   self->name, -1);
    gtk_widget_set_hexpand(slider, true);
    g_object_set(entry, "hexpand", false, "width-chars", 7, "max-width-chars", 7, NULL);
    gtk_box_append(GTK_BOX(self), slider);
    gtk_box_append(GTK_BOX(self), entry);
}

static void show_slider(AgogeValueEditor *self, const AgogeArgument *argument)
{
    show_plain(self, argument);
    if (!agoge_value_editor_get_value(self))
        move_slider(self, argument->value);
}

/* Buffers and images */

static void on_file_chosen(void *owner, const char *path)
{
    AgogeValueEditor *self = owner;

    if (path)
        agoge_setup_load_file(self->setup, self->name, path);
}

static void choose_file(AgogeValueEditor *self)
{
    g_autofree char *title = g_strdup_printf("Choose a File for “%s”", self->name);

    agoge_choose_file(GTK_WIDGET(self),
                      (AgogeFileQuestion){GTK_FILE_CHOOSER_ACTION_OPEN, title,
                                          .filter_name = "Data and Pictures",
                                          .extensions = agoge_get_readable_extensions()},
                      on_file_chosen);
}

static void add_file_button(AgogeValueEditor *self)
{
    GtkWidget *button = agoge_icon_button_new("document-open-symbolic", "Choose a File");

    gtk_widget_remove_css_class(button, "flat");
    g_signal_connect_object(button, "clicked", G_CALLBACK(choose_file), self, G_CONNECT_SWAPPED);
    gtk_widget_add_css_class(GTK_WIDGET(self), "linked");
    gtk_box_append(GTK_BOX(self), button);
}

static void generate(GtkWidget *widget, const char *action, GVariant *generator)
{
    GtkEditable *entry = get_entry(AGOGE_VALUE_EDITOR(widget));

    gtk_editable_set_text(entry, g_variant_get_string(generator, NULL));
    gtk_widget_grab_focus(GTK_WIDGET(entry));
    gtk_editable_set_position(entry, -1);
}

static void build_buffer(AgogeValueEditor *self, const AgogeParam *param, const char *value)
{
    g_autoptr(GMenu) menu = g_menu_new();

    g_menu_append(menu, "Zeros", "value.generate::zeros");
    g_menu_append(menu, "Ones", "value.generate::ones");
    g_menu_append(menu, "Counting from 0", "value.generate::iota");
    g_menu_append(menu, "Random", "value.generate::random");
    g_menu_append(menu, "One Value", "value.generate::fill:2");
    g_menu_append(menu, "Evenly Spaced", "value.generate::linspace:0:1:1024");
    g_menu_append(menu, "With a Shape", "value.generate::random:64x64");
    if (param->kind == AGOGE_KIND_BUFFER)
        g_menu_append(menu, "Null Pointer", "value.generate::null");
    build_plain(self, param, value);
    gtk_box_append(GTK_BOX(self),
                   g_object_new(GTK_TYPE_MENU_BUTTON, "menu-model", menu, "tooltip-text",
                                "Generate Values", "valign", GTK_ALIGN_CENTER, NULL));
    add_file_button(self);
}

/* Text. A file's path stays a path for as long as the entry is not touched. */

static const char *strip_text_prefix(const char *value)
{
    return value && g_str_has_prefix(value, TEXT_PREFIX) ? value + strlen(TEXT_PREFIX) : NULL;
}

static void commit_text(AgogeValueEditor *self)
{
    const char *text = gtk_editable_get_text(get_entry(self));
    g_autofree char *value = *text ? g_strconcat(TEXT_PREFIX, text, NULL) : NULL;

    agoge_value_editor_commit(self, value);
}

static void build_text(AgogeValueEditor *self, const AgogeParam *param, const char *value)
{
    GtkWidget *entry = agoge_value_editor_add_entry(self, strip_text_prefix(value), commit_text);
    g_autofree char *other = agoge_make_valid(strip_text_prefix(value) ? NULL : value);

    gtk_entry_set_placeholder_text(GTK_ENTRY(entry), other);
    gtk_box_append(GTK_BOX(self), entry);
    if (param->kind == AGOGE_KIND_BUFFER)
        add_file_button(self);
}

static void show_text(AgogeValueEditor *self, const AgogeArgument *argument)
{
    g_autofree char *valid =
        agoge_make_valid(strip_text_prefix(argument->value) ?: argument->value);

    gtk_entry_set_placeholder_text(GTK_ENTRY(get_entry(self)), valid);
}

static const AgogeEditorKind *choose_kind(const AgogeParam *param)
{
    static const AgogeEditorKind plain = {build_plain, show_plain, show_typed},
                                 slider = {build_slider, show_slider, show_typed},
                                 buffer = {build_buffer, show_plain, show_typed},
                                 text = {build_text, show_text};

    if (param->kind == AGOGE_KIND_SAMPLER)
        return &agoge_sampler_editor;
    if (param->kind == AGOGE_KIND_LOCAL)
        return &plain;
    if (param->is_symbol)
        return &text;
    if (param->kind != AGOGE_KIND_SCALAR)
        return &buffer;
    if (param->type->kind == AGOGE_TYPE_STRUCT)
        return &agoge_struct_editor;
    if (param->type->width > 1)
        return param->type->width <= 4 ? &agoge_vector_editor : &plain;
    double span = param->range[1] - param->range[0];
    return param->has_range && span > 0 && isfinite(span) ? &slider : &plain;
}

/* Another editor of the same value may have changed it. */
static void follow_value(AgogeValueEditor *self, const char *name)
{
    if (self->is_committing || g_strcmp0(name, self->name) != 0 || !self->kind->show_value)
        return;
    self->is_showing_plan = true;
    self->is_empty = false;
    self->kind->show_value(self, agoge_value_editor_get_value(self));
    self->is_showing_plan = false;
}

AgogeValueEditor *agoge_value_editor_new(AgogeSetup *setup, const AgogeParam *param)
{
    AgogeValueEditor *self = g_object_new(AGOGE_TYPE_VALUE_EDITOR, "hexpand", true, NULL);

    self->setup = setup;
    self->name = g_intern_string(param->name);
    self->type = param->type;
    self->kind = choose_kind(param);
    self->kind->build(self, param, agoge_value_editor_get_value(self));
    g_signal_connect_object(setup, "edited", G_CALLBACK(follow_value), self, G_CONNECT_SWAPPED);
    return self;
}

void agoge_value_editor_show_plan(AgogeValueEditor *self, const AgogeArgument *argument)
{
    self->is_showing_plan = true;
    self->kind->show_plan(self, argument);
    self->is_showing_plan = false;
}

static void agoge_value_editor_class_init(AgogeValueEditorClass *class)
{
    gtk_widget_class_install_action(GTK_WIDGET_CLASS(class), "value.generate", "s", generate);
}

static void agoge_value_editor_init(AgogeValueEditor *self)
{
    self->controls = g_ptr_array_new();
    g_object_set_data_full(G_OBJECT(self), "controls", self->controls,
                           (GDestroyNotify)g_ptr_array_unref);
}
