/* What --device means, and which device is the default. */
#include <string.h>

#include "exec/runner/device-record.h"
#include "exec/session/session.h"
#include "model/error.h"

static int class_of(const AgogeDevice *device)
{
    if (agoge_device_get_obstacle(device))
        return -2;
    if (!agoge_device_has_compiler(device))
        return -1;
    switch (device->type) {
    case AGOGE_DEVICE_GPU:
        return device->shares_host_memory ? 3 : 4;
    case AGOGE_DEVICE_ACCELERATOR:
        /* Most of those that users have are emulators of an FPGA. */
        return strstr(device->name, "Emulation") ? 0 : 2;
    case AGOGE_DEVICE_CPU:
        return 1;
    default:
        return 0;
    }
}

static bool is_stronger(const AgogeDevice *a, const AgogeDevice *b)
{
    if (class_of(a) != class_of(b))
        return class_of(a) > class_of(b);
    return (uint64_t)a->compute_units * MAX(a->clock_mhz, 1) >
           (uint64_t)b->compute_units * MAX(b->clock_mhz, 1);
}

static bool has_part(const char *name, const char *part)
{
    g_autofree char *folded = g_ascii_strdown(name, -1);
    return strstr(folded, part) != NULL;
}

/* `word` is in lower case. */
static bool matches(const AgogeDevice *device, const char *word)
{
    for (AgogeDeviceType type = 0; type < AGOGE_DEVICE_OTHER; type++) {
        if (g_str_equal(word, agoge_device_type_get_name(type)))
            return device->type == type;
    }
    if (word[strspn(word, G_CSET_DIGITS ":")] == '\0' && strchr(word, ':')) {
        g_autofree char *id = g_strdup_printf("%u:%u", device->platform_index, device->index);
        return g_str_equal(word, id);
    }
    /* PoCL goes by its initials, but its platform does not. */
    return has_part(device->name, word) || has_part(device->platform_name, word) ||
           (g_str_equal(word, "pocl") && has_part(device->platform_name, "portable computing"));
}

static const AgogeDevice *find_strongest(const AgogeDevice *const *devices, const char *word,
                                         GPtrArray *taken)
{
    const AgogeDevice *best = NULL;

    for (; *devices; devices++) {
        if (matches(*devices, word) && !g_ptr_array_find(taken, *devices, NULL) &&
            (!best || is_stronger(*devices, best)))
            best = *devices;
    }
    return best;
}

static void *fail_unmatched(const AgogeDevice *const *devices, const char *word, bool is_further,
                            GError **error)
{
    g_autoptr(GString) list = g_string_new(NULL);

    for (; *devices; devices++)
        g_string_append_printf(list, "%s%u:%u %s (%s)", list->len ? ", " : "",
                               (*devices)->platform_index, (*devices)->index, (*devices)->name,
                               agoge_device_type_get_name((*devices)->type));
    return agoge_fail_null(error, AGOGE_ERROR_MISSING,
                           "no %sdevice matches '%s'; this machine has %s",
                           is_further ? "further " : "", word, list->str);
}

static GPtrArray *choose(const AgogeDevice *const *devices, const char *choice, GError **error)
{
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    g_autofree char *folded = g_ascii_strdown(choice ? choice : "", -1);
    const AgogeDevice *best = find_strongest(devices, folded, chosen);

    if (g_str_equal(folded, "all")) {
        for (const AgogeDevice *const *device = devices; *device; device++) {
            if (class_of(*device) > 0)
                g_ptr_array_add(chosen, (gpointer)*device);
        }
        if (chosen->len == 0)
            g_ptr_array_add(chosen, (gpointer)find_strongest(devices, "", chosen));
        return g_steal_pointer(&chosen);
    }
    /* The whole text goes first, since a name can have a comma in it. */
    if (best) {
        g_ptr_array_add(chosen, (gpointer)best);
        return g_steal_pointer(&chosen);
    }

    g_auto(GStrv) words = g_strsplit(folded, ",", -1);
    for (char **word = words; *word; word++) {
        best = find_strongest(devices, g_strstrip(*word), chosen);
        if (!best)
            return fail_unmatched(devices, *word, chosen->len > 0, error);
        g_ptr_array_add(chosen, (gpointer)best);
    }
    return g_steal_pointer(&chosen);
}

GPtrArray *agoge_devices_choose(const AgogeDevice *const *devices, const char *choice,
                                GError **error)
{
    g_autoptr(GPtrArray) chosen = choose(devices, choice, error);

    for (guint i = 0; chosen && i < chosen->len; i++) {
        const AgogeDevice *device = chosen->pdata[i];
        const char *obstacle = agoge_device_get_obstacle(device);
        if (obstacle)
            return agoge_fail_null(error, AGOGE_ERROR_MISSING, "%u:%u %s cannot be used: %s",
                                   device->platform_index, device->index, device->name, obstacle);
    }
    return g_steal_pointer(&chosen);
}
