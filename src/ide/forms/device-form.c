/* The choice of platform and device, and all the properties of the chosen one. */
#include "forms/form-private.h"

typedef struct {
    AgogeSetup *setup;
    GtkDropDown *platform_choice, *device_choice;
    GtkWidget *split_row, *split_switch;
    AdwBin *properties;
    const AgogeDevice *const *devices;
    const AgogeDevice *device;
    bool is_refreshing;
} DeviceForm;

static bool starts_platform(const AgogeDevice *const *devices, size_t index)
{
    return index == 0 || devices[index]->platform_index != devices[index - 1]->platform_index;
}

/* Platforms without a device are not listed, so a position is not a platform's index. */
static void on_chosen(DeviceForm *self, GParamSpec *property, GtkDropDown *changed)
{
    unsigned device_position =
        changed == self->device_choice ? gtk_drop_down_get_selected(changed) : 0;
    unsigned n_platforms = 0;

    for (size_t i = 0; !self->is_refreshing && self->devices[i]; i++) {
        if (starts_platform(self->devices, i) &&
            n_platforms++ == gtk_drop_down_get_selected(self->platform_choice)) {
            const AgogeDevice *device = self->devices[i + device_position];
            g_autofree char *choice =
                g_strdup_printf("%u:%u", device->platform_index, device->index);
            agoge_setup_set_option(self->setup, "device", NULL, choice, NULL);
        }
    }
}

static void on_split_switched(DeviceForm *self)
{
    if (!self->is_refreshing)
        agoge_setup_set_option(self->setup, "device", NULL,
                               gtk_switch_get_active(GTK_SWITCH(self->split_switch)) ? "all" : NULL,
                               NULL);
}

static GtkDropDown *add_choice(DeviceForm *self, AdwPreferencesGroup *group, const char *title)
{
    GtkDropDown *choice = GTK_DROP_DOWN(agoge_drop_down_new(title, (const char *const[]){NULL}, 0));

    g_signal_connect_swapped(choice, "notify::selected", G_CALLBACK(on_chosen), self);
    adw_preferences_group_add(group, agoge_row_new(title, NULL, GTK_WIDGET(choice)));
    return choice;
}

static void build(void *state, GtkBox *page, AgogeSetup *setup)
{
    DeviceForm *self = state;
    AdwPreferencesGroup *group = agoge_form_add_group(page, "");

    self->setup = setup;
    self->platform_choice = add_choice(self, group, "Platform");
    self->device_choice = add_choice(self, group, "Device");
    self->split_switch = gtk_switch_new();
    self->split_row =
        agoge_row_new("Use several devices", "Each takes a band of the grid", self->split_switch);
    gtk_widget_set_visible(self->split_row, false);
    adw_preferences_group_add(group, self->split_row);
    g_signal_connect_swapped(self->split_switch, "notify::active", G_CALLBACK(on_split_switched),
                             self);
    GtkWidget *notice = agoge_wrapping_label_new("No device has been found yet.", "dim-label");
    self->properties = g_object_new(ADW_TYPE_BIN, "child", notice, NULL);
    gtk_box_append(page, GTK_WIDGET(self->properties));
}

/* Lists that stay the same are left alone, since one of their rows may still have the focus. */
static void fill_choices(DeviceForm *self)
{
    g_autoptr(GPtrArray) platforms = g_ptr_array_new_null_terminated(1, NULL, true);
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, true);
    const AgogeDevice *shown = self->device ? self->device : self->devices[0];
    unsigned platform_position = 0, device_position = 0;

    for (size_t i = 0; self->devices[i]; i++) {
        const AgogeDevice *device = self->devices[i];
        if (starts_platform(self->devices, i))
            g_ptr_array_add(platforms, (char *)device->platform_name);
        if (device == shown) {
            platform_position = platforms->len - 1;
            device_position = names->len;
        }
        if (device->platform_index == shown->platform_index)
            g_ptr_array_add(names, (char *)device->name);
    }
    self->is_refreshing = true;
    agoge_choices_set(self->platform_choice, (const char *const *)platforms->pdata,
                      platform_position);
    agoge_choices_set(self->device_choice, (const char *const *)names->pdata, device_position);
    self->is_refreshing = false;
}

static GtkWidget *list_properties(const AgogeDevice *device)
{
    GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "row-spacing", 4, "column-spacing", 18, NULL);
    int row = 0;

    gtk_widget_add_css_class(GTK_WIDGET(grid), "properties");
    for (size_t i = 0; i < device->n_properties; i++) {
        const AgogeProperty *property = &device->properties[i];
        if (i == 0 || !g_str_equal(property->group, property[-1].group))
            gtk_grid_attach(grid, agoge_label_new(property->group, "heading"), 0, row++, 2, 1);

        GtkWidget *label = agoge_wrapping_label_new(property->label, "dim-label");
        GtkWidget *value = agoge_wrapping_label_new(property->text, NULL);
        g_object_set(label, "yalign", 0.0f, "wrap", false, NULL);
        g_object_set(value, "selectable", true, "focusable", false, "hexpand", true, NULL);
        gtk_grid_attach(grid, label, 0, row, 1, 1);
        gtk_grid_attach(grid, value, 1, row++, 1, 1);
    }
    return GTK_WIDGET(grid);
}

static void use_default(DeviceForm *self)
{
    agoge_setup_set_option(self->setup, "device", NULL, NULL, NULL);
}

/* For a project that names a device which this machine lacks. */
static GtkWidget *offer_default(DeviceForm *self)
{
    GtkWidget *button = gtk_button_new_with_label("Use This Machine’s Best Device");

    gtk_widget_set_halign(button, GTK_ALIGN_CENTER);
    g_signal_connect_swapped(button, "clicked", G_CALLBACK(use_default), self);
    return button;
}

static void refresh(void *state, const AgogeDeviceChoice *choice)
{
    DeviceForm *self = state;
    const char *wanted = agoge_settings_get(self->setup->settings, "device");
    const AgogeDevice *const *devices = choice->devices, *device = choice->device;

    gtk_widget_set_visible(self->split_row, devices && devices[0] && devices[1]);
    self->is_refreshing = true;
    gtk_switch_set_active(GTK_SWITCH(self->split_switch),
                          g_strcmp0(wanted, "all") == 0 || (wanted && choice->n_chosen > 1));
    self->is_refreshing = false;
    if (!devices || (devices == self->devices && device == self->device))
        return;
    self->devices = devices;
    self->device = device;
    fill_choices(self);
    adw_bin_set_child(self->properties, device ? list_properties(device) : offer_default(self));
}

const AgogeFormKind agoge_device_form = {"device",           "Device", "agoge-device-symbolic",
                                         sizeof(DeviceForm), build,    refresh};
