#include "forms/form-private.h"

static const char *const access_flags[] = {"automatic", "read-write", "read-only", "write-only",
                                           NULL};
static const char *const host_flags[] = {
    "automatic", "use-host", "alloc-host", "copy-host", "alloc-host,copy-host", NULL};
static const char *const filters[] = {"bicubic", "nearest", "bilinear", "lanczos", NULL};

typedef struct {
    AgogeSetup *setup;
    const char *name;
    GtkGrid *grid;
    int n_rows;
    GtkWidget *access, *host, *size, *filter;
} Details;

static void add(Details *details, const char *title, GtkWidget *content)
{
    GtkWidget *label = agoge_wrapping_label_new(title, "dim-label");

    g_object_set(label, "xalign", 1.0f, "wrap", false, NULL);
    gtk_widget_set_hexpand(content, true);
    gtk_grid_attach(details->grid, label, 0, details->n_rows, 1, 1);
    gtk_grid_attach(details->grid, content, 1, details->n_rows++, 1, 1);
}

static void add_fact(Details *details, const char *title, const char *text)
{
    GtkWidget *label = agoge_wrapping_label_new(text, NULL);

    gtk_label_set_max_width_chars(GTK_LABEL(label), 36);
    add(details, title, label);
}

static const char *get_named(Details *details, const char *option)
{
    return agoge_settings_get_named(details->setup->settings, option, details->name);
}

static unsigned get_choice(GtkWidget *drop_down)
{
    return gtk_drop_down_get_selected(GTK_DROP_DOWN(drop_down));
}

static void commit_memory(Details *details)
{
    unsigned access = get_choice(details->access), host = get_choice(details->host);
    g_autofree char *flags =
        g_strconcat(access ? access_flags[access] : "", access && host ? "," : "",
                    host ? host_flags[host] : "", NULL);

    agoge_setup_set_option(details->setup, "memory", details->name, flags, NULL);
}

static void add_memory(Details *details, const AgogeArgument *argument)
{
    const char *flags = get_named(details, "memory");
    bool has_both = flags && strstr(flags, "alloc-host") && strstr(flags, "copy-host");

    details->access =
        agoge_drop_down_new("Memory flag", access_flags, agoge_find_listed(flags, access_flags));
    details->host = agoge_drop_down_new("Host pointer", host_flags,
                                        has_both ? G_N_ELEMENTS(host_flags) - 2
                                                 : agoge_find_listed(flags, host_flags));
    g_signal_connect_swapped(details->access, "notify::selected", G_CALLBACK(commit_memory),
                             details);
    g_signal_connect_swapped(details->host, "notify::selected", G_CALLBACK(commit_memory), details);
    if (argument && argument->memory) {
        g_autofree char *planned = agoge_memory_flags_to_text(argument->memory);
        add_fact(details, "Planned flags", planned);
    }
    add(details, "Memory flag", details->access);
    add(details, "Host pointer", details->host);
}

static void commit_resize(Details *details)
{
    const char *size = gtk_editable_get_text(GTK_EDITABLE(details->size));
    g_autofree char *resize =
        *size ? g_strconcat(size, ":", filters[get_choice(details->filter)], NULL) : NULL;
    g_autoptr(GError) error = NULL;

    agoge_setup_set_option(details->setup, "resize", details->name, resize, &error);
    agoge_entry_show_error(details->size, error);
}

static void add_resize(Details *details)
{
    g_auto(GStrv) parts = g_strsplit(get_named(details, "resize") ?: "", ":", 2);

    details->size = agoge_entry_new("Resize", parts[0]);
    details->filter =
        agoge_drop_down_new("Filter", filters, parts[0] ? agoge_find_listed(parts[1], filters) : 0);
    g_object_set(details->size, "placeholder-text", "WxH", "hexpand", true, NULL);
    g_signal_connect_swapped(details->size, "changed", G_CALLBACK(commit_resize), details);
    g_signal_connect_swapped(details->filter, "notify::selected", G_CALLBACK(commit_resize),
                             details);
    add(details, "Resize picture", agoge_hbox_new(0, "linked", details->size, details->filter));
}

static const char *describe_result_kind(const AgogeArgument *argument)
{
    static const char *const by_rank[] = {"numbers", "numbers", "map", "volume"};
    const AgogeParam *param = argument->param;
    const AgogeShape *shape = &argument->shape;

    if (!argument->is_result)
        return "none";
    if (param->is_symbol)
        return "text";
    /* Channels are a vector's components, or else a short first axis. */
    if (param->kind == AGOGE_KIND_IMAGE || (shape->rank == 3 && shape->size[0] <= 4) ||
        (shape->rank == 2 && (param->type->width == 3 || param->type->width == 4)))
        return "image";
    return param->type->kind == AGOGE_TYPE_STRUCT ? "structs" : by_rank[MIN(shape->rank, 3)];
}

const char *agoge_explain_value(AgogeSetup *setup, const char *name, const AgogeArgument *argument)
{
    const AgogeSettings *defaults = agoge_setup_get_defaults(setup);
    const char *value = agoge_settings_get_value(setup->settings, name);

    if (value && defaults && g_strcmp0(value, agoge_settings_get_value(defaults, name)) == 0)
        return "from the project";
    return argument ? argument->why : value ? "given" : NULL;
}

static void add_size(Details *details, const AgogeArgument *argument)
{
    g_autofree char *shape = agoge_shape_to_text(&argument->shape);
    g_autofree char *size =
        g_strconcat(shape, argument->param->kind == AGOGE_KIND_IMAGE ? " pixels" : " items", NULL);

    if (argument->shape.rank > 0)
        add_fact(details, "Size", size);
}

static void add_option(Details *details, const char *title, const char *option)
{
    add(details, title, agoge_option_entry_new(details->setup, option, details->name));
}

GtkWidget *agoge_argument_details_new(AgogeSetup *setup, const AgogeParam *param,
                                      const AgogeArgument *argument)
{
    Details *details = g_new0(Details, 1);
    bool is_image = param->kind == AGOGE_KIND_IMAGE;

    details->setup = setup;
    details->name = g_intern_string(param->name);
    details->grid = g_object_new(GTK_TYPE_GRID, "row-spacing", 6, "column-spacing", 12, NULL);
    gtk_widget_add_css_class(GTK_WIDGET(details->grid), "details");
    g_object_set_data_full(G_OBJECT(details->grid), "details", details, g_free);

    add_fact(details, "Type", param->type_name);
    add_fact(details, "Address space", agoge_space_get_name(param->space));
    add_fact(details, "Access", agoge_access_get_name(param->access));
    if (argument) {
        add_size(details, argument);
        add_fact(details, "Result", describe_result_kind(argument));
        add_fact(details, "Why", agoge_explain_value(setup, param->name, argument));
    }
    if (!is_image && param->kind != AGOGE_KIND_BUFFER)
        return GTK_WIDGET(details->grid);

    add_memory(details, argument);
    add_resize(details);
    add_option(details, is_image ? "Pixel format" : "Table columns",
               is_image ? "format" : "columns");
    add_option(details, "Selection", "select");
    if (param->access != AGOGE_ACCESS_READ_ONLY) {
        add_option(details, "Save on Run to", "output");
        add_option(details, "Expected result", "expect");
        add(details, "Tolerance", agoge_option_entry_new(setup, "tolerance", NULL));
    }
    return GTK_WIDGET(details->grid);
}
