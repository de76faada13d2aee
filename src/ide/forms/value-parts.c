/* The editors of values with a control for each part: vectors, structs and samplers. */
#include "forms/value-editor.h"

/* A part that is left empty keeps the planned value, which is its placeholder. */
static const char *get_part(AgogeValueEditor *self, unsigned index)
{
    GtkEntry *entry = self->controls->pdata[index];
    const char *text = gtk_editable_get_text(GTK_EDITABLE(entry));

    if (!*text)
        text = gtk_entry_get_placeholder_text(entry);
    return text && *text ? text : "0";
}

static bool has_typed_part(AgogeValueEditor *self)
{
    for (unsigned i = 0; i < self->controls->len; i++) {
        if (*gtk_editable_get_text(self->controls->pdata[i]))
            return true;
    }
    return false;
}

/* The first element that `value` spells, or NULL. Files are left to the planner's thread. */
static AgogeArray *parse_element(const char *value, const AgogeType *type)
{
    g_autoptr(AgogeArray) array =
        value && !strchr(value, '/') ? agoge_value_parse(value, type, NULL) : NULL;

    return array && agoge_array_get_length(array) > 0 ? g_steal_pointer(&array) : NULL;
}

/* The parts of a vector or a struct, as text; NULL if `value` is none. */
static GStrv split_value(const char *value, const AgogeType *type)
{
    g_autoptr(AgogeArray) array = parse_element(value, type);
    g_autoptr(GPtrArray) parts = g_ptr_array_new_null_terminated(0, NULL, true);

    if (!array)
        return NULL;
    const char *data = agoge_array_get_data(array);
    for (size_t i = 0; i < type->n_fields; i++)
        g_ptr_array_add(parts,
                        agoge_value_to_text(type->fields[i].type, data + type->fields[i].offset));
    for (size_t i = 0; type->kind == AGOGE_TYPE_NUMBER && i < type->width; i++)
        g_ptr_array_add(parts, agoge_value_to_text(agoge_type_number(type->scalar, 1),
                                                   data + i * agoge_scalar_get_size(type->scalar)));
    return (GStrv)g_ptr_array_steal(parts, NULL);
}

static void show_parts(AgogeValueEditor *self, const AgogeArgument *argument)
{
    g_auto(GStrv) parts = split_value(argument->value, self->type);

    for (unsigned i = 0; parts && !has_typed_part(self) && i < self->controls->len; i++)
        gtk_entry_set_placeholder_text(self->controls->pdata[i], parts[i]);
}

static void show_typed_parts(AgogeValueEditor *self, const char *value)
{
    g_auto(GStrv) parts = split_value(value, self->type);

    for (unsigned i = 0; i < self->controls->len; i++)
        gtk_editable_set_text(self->controls->pdata[i], parts ? parts[i] : "");
}

static void commit_vector(AgogeValueEditor *self)
{
    g_autoptr(GString) value = g_string_new(NULL);

    for (unsigned i = 0; i < self->controls->len; i++)
        g_string_append_printf(value, "%s%s", i > 0 ? "," : "", get_part(self, i));
    agoge_value_editor_commit(self, has_typed_part(self) ? value->str : NULL);
}

static void build_vector(AgogeValueEditor *self, const AgogeParam *param, const char *value)
{
    g_auto(GStrv) parts = split_value(value, self->type);

    gtk_widget_add_css_class(GTK_WIDGET(self), "linked");
    for (unsigned i = 0; i < self->type->width; i++) {
        GtkWidget *entry =
            agoge_value_editor_add_entry(self, parts ? parts[i] : NULL, commit_vector);
        g_autofree char *component = g_strdup_printf("%s.%c", self->name, "xyzw"[i]);
        gtk_widget_set_tooltip_text(entry, component);
        gtk_box_append(GTK_BOX(self), entry);
    }
}

/* A field is typed as a value of its own, such as 1,2,3 or 0xff, and becomes JSON here. */
static void append_field(GString *json, const AgogeField *field, const char *text)
{
    g_autofree char *stripped = g_strstrip(g_strdup(text));

    g_string_append_printf(json, "\"%s\":", field->name);
    if (*stripped == '{' || *stripped == '[') {
        g_string_append(json, stripped);
        return;
    }
    g_auto(GStrv) numbers = g_strsplit(stripped, ",", -1);
    bool is_list = g_strv_length(numbers) != 1;
    g_string_append(json, is_list ? "[" : "");
    for (char **number = numbers; *number; number++) {
        g_autofree char *escaped = g_strescape(g_strstrip(*number), NULL);
        bool is_json =
            g_regex_match_simple("^-?(0|[1-9]\\d*)(\\.\\d+)?([eE][-+]?\\d+)?$", escaped, 0, 0);
        g_string_append_printf(json, is_json ? "%s%s" : "%s\"%s\"", number > numbers ? "," : "",
                               escaped);
    }
    g_string_append(json, is_list ? "]" : "");
}

/* The planned value of one member of a union must not contradict what is typed for another. */
static bool yields_to_typed_member(AgogeValueEditor *self, unsigned index)
{
    const AgogeField *field = &self->type->fields[index];
    if (*gtk_editable_get_text(self->controls->pdata[index]))
        return false;

    for (unsigned i = 0; i < self->controls->len; i++) {
        if (*gtk_editable_get_text(self->controls->pdata[i]) &&
            agoge_fields_overlap(field, &self->type->fields[i]))
            return true;
    }
    return false;
}

static void commit_struct(AgogeValueEditor *self)
{
    g_autoptr(GString) json = g_string_new("{");

    for (unsigned i = 0; i < self->controls->len; i++) {
        if (yields_to_typed_member(self, i))
            continue;
        g_string_append(json, json->len > 1 ? "," : "");
        append_field(json, &self->type->fields[i], get_part(self, i));
    }
    g_string_append_c(json, '}');
    agoge_value_editor_commit(self, has_typed_part(self) ? json->str : NULL);
}

static GtkGrid *add_grid(AgogeValueEditor *self)
{
    GtkWidget *grid = g_object_new(GTK_TYPE_GRID, "row-spacing", 4, "column-spacing", 8, NULL);

    gtk_box_append(GTK_BOX(self), grid);
    return GTK_GRID(grid);
}

static void build_struct(AgogeValueEditor *self, const AgogeParam *param, const char *value)
{
    GtkGrid *grid = add_grid(self);
    g_auto(GStrv) parts = split_value(value, self->type);

    for (size_t i = 0; i < self->type->n_fields; i++) {
        const AgogeField *field = &self->type->fields[i];
        gtk_grid_attach(grid, agoge_label_new(field->name, "monospace"), 0, i, 1, 1);
        gtk_grid_attach(grid, agoge_label_new(field->type->name, "caption dim-label"), 1, i, 1, 1);
        gtk_grid_attach(grid,
                        agoge_value_editor_add_entry(self, parts ? parts[i] : NULL, commit_struct),
                        2, i, 1, 1);
    }
}

static const struct {
    const char *name;
    const char *words[6];
} sampler_parts[] = {
    {"Coordinates", {"unnormalized", "normalized"}},
    {"Addressing", {"clamp-to-edge", "clamp", "repeat", "mirrored-repeat", "none"}},
    {"Filter", {"nearest", "linear"}},
};

static void commit_sampler(AgogeValueEditor *self)
{
    const char *words[G_N_ELEMENTS(sampler_parts) + 1] = {NULL};

    for (size_t i = 0; i < G_N_ELEMENTS(sampler_parts); i++)
        words[i] = sampler_parts[i].words[gtk_drop_down_get_selected(self->controls->pdata[i])];
    g_autofree char *value = g_strjoinv(",", (char **)words);
    agoge_value_editor_commit(self, value);
}

static void build_sampler(AgogeValueEditor *self, const AgogeParam *param, const char *value)
{
    GtkGrid *grid = add_grid(self);

    for (size_t i = 0; i < G_N_ELEMENTS(sampler_parts); i++) {
        GtkWidget *choice = agoge_drop_down_new(sampler_parts[i].name, sampler_parts[i].words,
                                                agoge_find_listed(value, sampler_parts[i].words));
        gtk_widget_set_hexpand(choice, true);
        g_signal_connect_object(choice, "notify::selected", G_CALLBACK(commit_sampler), self,
                                G_CONNECT_SWAPPED);
        g_ptr_array_add(self->controls, choice);
        gtk_grid_attach(grid, agoge_label_new(sampler_parts[i].name, "caption"), 0, i, 1, 1);
        gtk_grid_attach(grid, choice, 1, i, 1, 1);
    }
}

static void show_sampler(AgogeValueEditor *self, const AgogeArgument *argument)
{
    g_autofree char *value = agoge_sampler_to_text(argument->sampler);

    for (size_t i = 0; !agoge_value_editor_get_value(self) && i < self->controls->len; i++)
        gtk_drop_down_set_selected(self->controls->pdata[i],
                                   agoge_find_listed(value, sampler_parts[i].words));
}

const AgogeEditorKind agoge_vector_editor = {build_vector, show_parts, show_typed_parts};
const AgogeEditorKind agoge_struct_editor = {build_struct, show_parts, show_typed_parts};
const AgogeEditorKind agoge_sampler_editor = {build_sampler, show_sampler};
