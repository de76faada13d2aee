#include "run/fit.h"

#include "run/changes.h"

const AgogeKernel *agoge_fit_kernel(const AgogeSettings *settings, const AgogeSignature *signature)
{
    if (!signature || agoge_settings_has_steps(settings))
        return NULL;
    const AgogeKernel *kernel =
        agoge_signature_find_kernel(signature, agoge_settings_get(settings, "kernel"), NULL);
    return kernel ? kernel : agoge_signature_get_kernel(signature, 0);
}

/* NULL is the value. The other named options are about constants and steps. */
static const char *const argument_options[] = {NULL,      "memory",  "resize", "format",
                                               "columns", "select",  "output", "expect",
                                               "frames",  "picture", "view"};

bool agoge_reset_argument(AgogeSettings *settings, const AgogeSettings *defaults, const char *name)
{
    bool has_changed = false;

    for (size_t i = 0; i < G_N_ELEMENTS(argument_options); i++)
        has_changed |= agoge_copy_setting(settings, defaults, argument_options[i], name);
    return has_changed;
}

void agoge_reset_arguments(AgogeSettings *settings, const AgogeSettings *defaults)
{
    for (size_t i = 0; i < G_N_ELEMENTS(argument_options); i++)
        agoge_copy_names(settings, defaults, argument_options[i]);
}

bool agoge_fit_settings(AgogeSettings *settings, const AgogeSignature *signature)
{
    const AgogeKernel *kernel = agoge_fit_kernel(settings, signature);

    if (!kernel)
        return false;
    bool has_changed =
        !agoge_signature_find_kernel(signature, agoge_settings_get(settings, "kernel"), NULL);
    if (has_changed)
        agoge_settings_set(settings, "kernel", kernel->name, NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(argument_options); i++) {
        g_auto(GStrv) names =
            g_strdupv((GStrv)agoge_get_setting_names(settings, argument_options[i]));
        for (char **name = names; *name; name++) {
            if (!agoge_kernel_find_param(kernel, *name, NULL))
                has_changed |= agoge_reset_argument(settings, NULL, *name);
        }
    }
    return has_changed;
}

AgogeJob *agoge_fit_job(AgogeSession *session, const AgogeSettings *settings,
                        bool (*read)(AgogeJob *job, GError **error), GError **error)
{
    g_autoptr(AgogeJob) job = agoge_job_new(session, settings);
    g_autoptr(AgogeSettings) fitted = agoge_settings_copy(settings);

    if (!read(job, error) || agoge_is_project_path(agoge_settings_get_source_path(settings)) ||
        !agoge_fit_settings(fitted, agoge_result_get_signature(agoge_job_get_result(job))))
        return g_steal_pointer(&job);
    g_clear_pointer(&job, agoge_job_free);
    return agoge_job_new(session, fitted);
}
