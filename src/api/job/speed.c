/* A device's share of a split grid follows from a short kernel that both computes and streams. */
#include "api/job/private.h"
#include "cache/cache.h"

#define CACHE_KIND "speeds"
#define TIMED_LAUNCHES 5

static const char speed_probe[] =
    "kernel void probe(global float *data)\n"
    "{\n"
    "    float x = data[get_global_id(0)];\n"
    "    x = (((0.1f * x + 0.2f) * x + 0.3f) * x + 0.1f) * x + 0.2f;\n"
    "    data[get_global_id(0)] = x;\n"
    "}\n";

static bool time_probe(AgogeSession *session, const AgogeDevice *device, double *best_ms,
                       GError **error)
{
    g_autoptr(AgogeSettings) settings = agoge_settings_new();

    agoge_settings_set_source(settings, "probe.cl", speed_probe);
    agoge_settings_set_value(settings, "data", "zeros:16777216");
    agoge_settings_choose_device(settings, device);

    g_autoptr(AgogeJob) job = agoge_job_new(session, settings);
    *best_ms = G_MAXDOUBLE;
    for (int i = 0; i < TIMED_LAUNCHES; i++) {
        if (!agoge_job_advance(job, 1, error))
            return false;
        *best_ms = MIN(*best_ms, agoge_result_get_times(agoge_job_get_result(job))->last_kernel_ms);
    }
    return true;
}

bool agoge_measure_speed(AgogeSession *session, const AgogeDevice *device, double *speed,
                         GError **error)
{
    g_autofree char *units = g_strdup_printf("%u", device->compute_units);
    g_autofree char *key = agoge_cache_key(device->name, device->driver_version, units, NULL);
    g_autoptr(GVariant) known = agoge_cache_load(CACHE_KIND, key);
    double ms;

    if (known && g_variant_is_of_type(known, G_VARIANT_TYPE_DOUBLE)) {
        *speed = g_variant_get_double(known);
        return true;
    }
    if (!time_probe(session, device, &ms, error))
        return false;
    *speed = 1 / MAX(ms, 1e-6);
    agoge_cache_store(CACHE_KIND, key, g_variant_new_double(*speed));
    return true;
}
