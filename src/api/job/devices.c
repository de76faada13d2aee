/* The devices that a job runs on. */
#include "api/job/private.h"
#include "exec/runner/device-record.h"
#include "model/diagnostic.h"
#include "model/error.h"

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
