/* The life of a profile, which results share. */
#include <agoge/unstable/profile.h>

#include "report/result.h"

AgogeProfile *agoge_profile_new(size_t most_kernels)
{
    AgogeProfile *profile = g_atomic_rc_box_new0(AgogeProfile);

    profile->kernels = g_new(AgogeProfiledKernel, most_kernels);
    return profile;
}

void agoge_profiled_kernel_clear(AgogeProfiledKernel *kernel)
{
    for (size_t i = 0; i < kernel->n_lines; i++)
        g_free(kernel->lines[i].text);
    for (size_t i = 0; i < kernel->n_accesses; i++)
        g_free(kernel->accesses[i].text);
    g_free(kernel->lines);
    g_free(kernel->accesses);
    g_strfreev(kernel->facts);
    g_free(kernel->assembly);
}

static void profile_clear(gpointer data)
{
    AgogeProfile *profile = data;

    for (size_t i = 0; i < profile->n_kernels; i++)
        agoge_profiled_kernel_clear(&profile->kernels[i]);
    for (size_t i = 0; i < profile->n_advice; i++)
        g_free(profile->advice[i].message);
    g_free(profile->kernels);
    g_free(profile->advice);
    g_free(profile->summary);
}

void agoge_profile_unref(AgogeProfile *profile)
{
    if (profile)
        g_atomic_rc_box_release_full(profile, profile_clear);
}

const AgogeProfile *agoge_result_get_profile(const AgogeResult *result)
{
    return result->profile;
}

char *agoge_result_describe_profile(const AgogeResult *result)
{
    return g_strdup(result->findings_text->str);
}
