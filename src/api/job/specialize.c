/* A project's settings for the devices that will run it. */
#include "api/job/private.h"
#include "project/project.h"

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
