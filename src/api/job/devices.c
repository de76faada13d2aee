/* The devices that a job runs on, and what short kernels find out about them. */
#include "api/job/private.h"
#include "cache/cache.h"
#include "exec/runner/device-record.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "project/project.h"

static const AgogeBinary *get_binary(const AgogeJob *job)
{
    return job->modules ? job->modules->binary : NULL;
}

static bool list_devices(AgogeJob *job, GError **error)
{
    AgogeWait wait = agoge_wait_for_build(&job->context);
    return agoge_session_list_devices(job->context.session, &wait, error);
}

GPtrArray *agoge_job_find_devices(AgogeJob *job, const char *choice, GError **error)
{
    return list_devices(job, error)
               ? agoge_session_find_devices(job->context.session, choice, error)
               : NULL;
}

/* The ranks of a node take turns at its GPUs, or at the devices that --device lists. */
static const AgogeDevice *find_for_rank(AgogeJob *job, const char *choice, GError **error)
{
    bool wants_gpu = !choice || g_ascii_strcasecmp(choice, "gpu") == 0;
    g_autoptr(GPtrArray) chosen = agoge_session_find_devices(job->context.session, choice, error);
    if (!chosen)
        return NULL;

    const AgogeDevice *best = chosen->pdata[0];
    if (wants_gpu && best->type == AGOGE_DEVICE_GPU) {
        g_ptr_array_set_size(chosen, 0);
        for (const AgogeDevice *const *device =
                 agoge_session_get_devices(job->context.session, NULL);
             *device; device++) {
            if ((*device)->type == AGOGE_DEVICE_GPU && !agoge_device_get_obstacle(*device) &&
                (*device)->platform_index == best->platform_index)
                g_ptr_array_add(chosen, (gpointer)*device);
        }
    }
    return chosen->pdata[job->context.cluster.rank_in_node % chosen->len];
}

static char *name_devices(const AgogeJob *job)
{
    GString *text = g_string_new(job->device->name);

    for (guint i = 1; i < job->devices->len; i++)
        g_string_append_printf(text, " + %s", ((const AgogeDevice *)job->devices->pdata[i])->name);
    return g_string_free(text, FALSE);
}

bool agoge_job_choose_devices(AgogeJob *job, GError **error)
{
    const char *choice = agoge_job_get_options(job)->device;
    bool is_rank = job->context.cluster.n_ranks > 1;

    if (job->device)
        return true;
    if (get_binary(job) && is_rank)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "splitting a grid needs the kernel's source; name the .cl file");
    if (!list_devices(job, error))
        return false;
    if (get_binary(job) || is_rank) {
        const AgogeDevice *device =
            is_rank
                ? find_for_rank(job, choice, error)
                : agoge_binary_find_device(get_binary(job), job->context.session, choice, error);
        if (!device)
            return false;
        job->devices = g_ptr_array_new();
        g_ptr_array_add(job->devices, (gpointer)device);
    } else if (!(job->devices = agoge_session_find_devices(job->context.session, choice, error))) {
        return false;
    }

    job->device = job->devices->pdata[0];
    job->runner = agoge_session_get_runner(job->context.session, job->device);
    job->context.result->device_name = name_devices(job);
    return true;
}

bool agoge_job_choose_devices_if_any(AgogeJob *job, GError **error)
{
    g_autoptr(GError) failure = NULL;

    if (agoge_job_choose_devices(job, &failure))
        return true;
    bool is_absent = failure->code == AGOGE_ERROR_MISSING ||
                     (get_binary(job) && failure->code == AGOGE_ERROR_INPUT);
    if (!is_absent || agoge_job_get_options(job)->device)
        return agoge_fail_as(error, failure);
    agoge_diagnostics_add(job->context.result->diagnostics, AGOGE_SEVERITY_WARNING, NULL, "%s",
                          failure->message);
    return true;
}

unsigned agoge_job_count_devices(const AgogeJob *job)
{
    return job->devices ? job->devices->len : 0;
}

void agoge_job_keep_to_device(AgogeJob *job, const AgogeDevice *device)
{
    agoge_settings_choose_device(job->settings, device);
    if (agoge_job_count_devices(job) <= 1)
        return;

    agoge_job_start_anew(job);
    g_clear_pointer(&job->devices, g_ptr_array_unref);
    g_clear_pointer(&job->context.result->device_name, g_free);
    job->device = NULL;
}

static const char group_probe[] =
    "kernel void probe(global int *data) { data[get_global_id(0)] = 0; }\n";

/* Some drivers allow no kernel what they state for the device: Mesa 22 says 1024, and allows 32. */
static bool lower_to_group_limit(AgogeJob *job, const AgogeDevice *device, size_t *least,
                                 GError **error)
{
    AgogeWait wait = agoge_wait_for_build(&job->context);
    g_autoptr(AgogeSettings) settings = agoge_settings_new();
    AgogeKernelLimits limits;

    agoge_settings_set_source(settings, "probe.cl", group_probe);
    g_autoptr(AgogeSource) source = agoge_source_load(settings, error);
    g_autoptr(AgogeBuild) build =
        source ? agoge_build_start(agoge_session_get_runner(job->context.session, device), source,
                                   &wait, error)
               : NULL;
    if (!build || !agoge_build_finish(build, &wait, error) ||
        !agoge_build_get_limits(build, "probe", &limits, error))
        return agoge_explain_hang("opening the device", error);
    *least = MIN(*least, MIN(limits.max_group_size, device->max_group_size));
    return true;
}

static size_t find_least_of_ranks(const AgogeCluster *cluster, size_t own)
{
    g_autofree size_t *all = g_new(size_t, cluster->n_ranks);

    cluster->all_gather(&own, all, sizeof own, cluster->user_data);
    for (unsigned rank = 0; rank < cluster->n_ranks; rank++)
        own = MIN(own, all[rank]);
    return own;
}

AgogeSettings *agoge_job_specialize(AgogeJob *job, const AgogeDevice *const *devices, size_t count,
                                    GError **error)
{
    const char *variant = agoge_device_type_get_name(count ? devices[0]->type : AGOGE_DEVICE_OTHER);
    g_autoptr(AgogeSettings) special = agoge_project_specialize(job->settings, variant, error);
    if (special && job->drops_project_outputs)
        agoge_job_keep_own_outputs(job, special);
    if (!special || agoge_settings_get_pipeline(special)->constants->len == 0)
        return g_steal_pointer(&special);

    size_t least = count ? SIZE_MAX : 0;
    for (size_t i = 0; i < count; i++) {
        if (!lower_to_group_limit(job, devices[i], &least, error))
            return NULL;
    }
    if (count && job->context.cluster.n_ranks > 1)
        least = find_least_of_ranks(&job->context.cluster, least);
    return agoge_project_define_constants(special, least, error) ? g_steal_pointer(&special) : NULL;
}

#define CACHE_KIND "speeds"
#define TIMED_LAUNCHES 5

/* A device's share of a split grid follows from a short kernel that both computes and streams. */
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
