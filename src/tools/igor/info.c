/* The text waves of IgorCLInfo, with its names and row labels, as an Igor text file. */
#include "exec/runner/device-record.h"
#include "formats/igor.h"
#include "tools/igor/igor.h"

typedef struct {
    const char *label;
    const char *key; /* of a device's property */
    bool is_size;    /* written as a plain number of bytes, for str2num() */
} InfoRow;

static const InfoRow platform_rows[] = {
    {"Vendor", "platform_vendor"}, {"Version", "platform_version"}, {"Name", "platform"}, {NULL}};

static const InfoRow device_rows[] = {
    {"Type", "type"},
    {"Name", "name"},
    {"Version", "version"},
    {"Availability", "available"},
    {"Global Mem Size", "global_memory", true},
    {"Max Mem Alloc", "max_buffer_size", true},
    {"Local Mem Size", "local_memory", true},
    {"Max Compute Units", "compute_units"},
    {"Max Work Item Sizes", "max_work_item_sizes"},
    {"Supported Extensions", "extensions"},
    {"Max Work Group Size", "max_work_group_size"},
    {"Driver Version", "driver_version"},
    {NULL},
};

/* A column for each device. A platform with none has NULL. */
static void append_wave(GString *text, const char *name, const InfoRow *rows,
                        const GPtrArray *columns)
{
    unsigned n_rows = 0;
    while (rows[n_rows].label)
        n_rows++;

    g_string_append_printf(text, "WAVES/T/O/N=(%u,%u)\t%s\nBEGIN\n", n_rows, columns->len, name);
    for (const InfoRow *row = rows; row->label; row++) {
        for (guint i = 0; i < columns->len; i++) {
            const AgogeDevice *device = columns->pdata[i];
            if (device && row->is_size)
                g_string_append_printf(text, "\t\"%" G_GUINT64_FORMAT "\"",
                                       agoge_device_get_number(device, row->key));
            else
                agoge_itx_append_string(text,
                                        device ? agoge_device_get_text(device, row->key) : "");
        }
        g_string_append_c(text, '\n');
    }
    g_string_append(text, "END\n");
    for (unsigned i = 0; i < n_rows; i++)
        g_string_append_printf(text, "X SetDimLabel 0, %u, '%s', %s\n", i, rows[i].label, name);
}

char *agoge_igor_describe_devices(const AgogeDevice *const *devices)
{
    GString *text = g_string_new("IGOR\n");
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
    return g_string_free(text, FALSE);
}
