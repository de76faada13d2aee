/* A small copy runs in the caches and mostly waits for its launch, so the rate depends on the size.
 */
#include <math.h>

#include "cache/cache.h"
#include "tools/bench/traffic.h"

#define CACHE_KIND "copy-rates"
#define CACHE_VARIANT "(xd)"
#define ELEMENT_SIZE 16
#define SMALLEST ((uint64_t)1 << 12)
#define LARGEST ((uint64_t)1 << 28) /* well past any cache */

static const char source[] = "kernel void copy(global const uint4 *from, global uint4 *to)\n"
                             "{\n"
                             "    to[get_global_id(0)] = from[get_global_id(0)];\n"
                             "}\n";

static uint64_t choose_size(const AgogeDevice *device, uint64_t bytes)
{
    uint64_t size = (uint64_t)1 << lround(log2((double)CLAMP(bytes / 2, SMALLEST, LARGEST)));

    while (size > SMALLEST && (size > device->max_buffer_size || size > device->global_memory / 4))
        size /= 2;
    return size;
}

static bool time_copy(AgogeSession *session, const AgogeDevice *device, uint64_t size, double *rate,
                      GError **error)
{
    g_autoptr(AgogeSettings) settings = agoge_settings_new();
    g_autofree char *ones = g_strdup_printf("ones:%" G_GUINT64_FORMAT, size / ELEMENT_SIZE);

    agoge_settings_set_source(settings, "copy.cl", source);
    agoge_settings_set_value(settings, "from", ones);
    agoge_settings_choose_device(settings, device);

    g_autoptr(AgogeStopwatch) stopwatch = agoge_stopwatch_new(session, settings, NULL);
    g_autoptr(AgogeTiming) timing = agoge_timing_new();
    if (!agoge_stopwatch_start(stopwatch, error) ||
        !agoge_stopwatch_try(stopwatch, timing, error) ||
        !agoge_stopwatch_sample(stopwatch, (AgogeEffort){2, 1000, 0.05}, NULL, error) ||
        !agoge_stopwatch_sample(stopwatch, (AgogeEffort){10, 1000, 0.3}, timing, error))
        return false;
    /* Not the median: a moment of load must not lower the yardstick for a day. */
    *rate = timing->lower_ms > 0 ? 2 * (double)size / timing->lower_ms * 1000 : 0;
    return true;
}

bool agoge_measure_copy_rate(AgogeSession *session, const AgogeDevice *device, uint64_t bytes,
                             double *rate, GError **error)
{
    uint64_t size = choose_size(device, bytes);
    g_autofree char *sizes = g_strdup_printf("%u %" G_GUINT64_FORMAT, device->compute_units, size);
    g_autofree char *key = agoge_cache_key(device->name, device->driver_version, sizes, NULL);
    g_autoptr(GVariant) known = agoge_cache_load(CACHE_KIND, key);
    gint64 now = g_get_real_time();
    gint64 measured_at = 0;

    if (known && g_variant_is_of_type(known, G_VARIANT_TYPE(CACHE_VARIANT)))
        g_variant_get(known, CACHE_VARIANT, &measured_at, rate);
    if (ABS(now - measured_at) < G_TIME_SPAN_DAY)
        return true;
    if (!time_copy(session, device, size, rate, error))
        return false;
    agoge_cache_store(CACHE_KIND, key, g_variant_new(CACHE_VARIANT, now, *rate));
    return true;
}
