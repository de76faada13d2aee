/* The text waves of IgorCLInfo, with its names and row labels, as an Igor text file. */
#include "exec/runner/device-record.h"
#include "formats/igor.h"
#include "tools/igor/request.h"

typedef struct {
    const char *label;
    const char *key; /* of a device's property */
} Row;

static const Row platform_rows[] = {
    {"Vendor", "platform_vendor"}, {"Version", "platform_version"}, {"Name", "platform"}, {NULL}};

static const Row device_rows[] = {
    {"Type", "type"},
    {"Name", "name"},
    {"Version", "version"},
    {"Availability", "available"},
    {"Global Mem Size", "global_memory"},
    {"Max Mem Alloc", "max_buffer_size"},
    {"Local Mem Size", "local_memory"},
    {"Max Compute Units", "compute_units"},
    {"Max Work Item Sizes", "max_work_item_sizes"},
    {"Supported Extensions", "extensions"},
    {"Max Work Group Size", "max_work_group_size"},
    {"Driver Version", "driver_version"},
    {NULL},
};

/* Numbers are plain, for str2num(). */
static char *get_cell(const AgogeDevice *device, const char *key)
{
    g_autoptr(JsonObject) properties = agoge_device_to_json(device);
    JsonNode *value = json_object_get_member(properties, key);

    if (value && json_node_get_value_type(value) == G_TYPE_INT64)
        return g_strdup_printf("%" G_GINT64_FORMAT, json_node_get_int(value));
    return g_strdup(agoge_device_get_text(device, key));
}

/* A column for each device. A platform with none has NULL. */
static void append_wave(GString *text, const char *name, const Row *rows, const GPtrArray *columns)
{
    unsigned n_rows = 0;
    while (rows[n_rows].label)
        n_rows++;

    g_string_append_printf(text, "WAVES/T/O/N=(%u,%u)\t%s\nBEGIN\n", n_rows, columns->len, name);
    for (const Row *row = rows; row->label; row++) {
        for (guint i = 0; i < columns->len; i++) {
            g_autofree char *cell =
                columns->pdata[i] ? get_cell(columns->pdata[i], row->key) : NULL;
            agoge_itx_append_string(text, cell ? cell : "");
        }
        g_string_append_c(text, '\n');
    }
    g_string_append(text, "END\n");
    for (unsigned i = 0; i < n_rows; i++)
        g_string_append_printf(text, "X SetDimLabel 0, %u, '%s', %s\n", i, rows[i].label, name);
}

bool agoge_igor_describe_devices(const AgogeIgorRequest *request, GError **error)
{
    const AgogeDevice *const *devices = agoge_session_get_devices(request->session, error);
    if (!devices)
        return false;

    g_autoptr(GString) text = g_string_new("IGOR\n");
    g_autoptr(GPtrArray) platforms = g_ptr_array_new();
    while (*devices) {
        unsigned platform = (*devices)->platform_index;
        g_autofree char *name = g_strdup_printf("M_OpenCLDevices%u", platform);
        g_autoptr(GPtrArray) own = g_ptr_array_new();

        g_ptr_array_set_size(platforms, (gint)platform);
        g_ptr_array_add(platforms, (gpointer)*devices);
        while (*devices && (*devices)->platform_index == platform)
            g_ptr_array_add(own, (gpointer)*devices++);
        append_wave(text, name, device_rows, own);
    }
    append_wave(text, "M_OpenCLPlatforms", platform_rows, platforms);
    return agoge_igor_write(request, "info.itx", text, error);
}
