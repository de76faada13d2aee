/* Steps a project from C. Each solution goes on from the last, which has stayed on the device:
 *
 *   cc step.c $(pkg-config --cflags --libs agoge) -o step && ./step */
#include <agoge/agoge.h>
#include <inttypes.h>
#include <stdio.h>

static bool refine(AgogeJob *job, GError **error)
{
    static const char *const tolerances[] = {"1e-3", "1e-6", "1e-9", NULL};

    for (const char *const *tolerance = tolerances; *tolerance; tolerance++) {
        if (!agoge_job_set_scalar(job, "tolerance", *tolerance, error) ||
            !agoge_job_advance(job, 1, error))
            return false;

        g_autoptr(AgogeArray) rounds = agoge_job_read(job, "solve", error);
        g_autoptr(AgogeArray) u = rounds ? agoge_job_read(job, "u", error) : NULL;
        if (!u)
            return false;
        printf("tolerance %s: %" PRId64 " more sweeps, %.6f in the middle\n", *tolerance,
               *(const int64_t *)agoge_array_get_data(rounds),
               ((const double *)agoge_array_get_data(u))[agoge_array_get_length(u) / 2]);
    }
    return true;
}

int main(void)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(AgogeSession) session = agoge_session_new(AGOGE_SESSION_ISOLATED);
    g_autoptr(AgogeSettings) settings = agoge_settings_new();

    agoge_settings_set_source(settings, "../poisson/poisson.agoge", NULL);
    agoge_settings_set_value(settings, "u", "zeros:33x33");
    agoge_settings_set_value(settings, "f", "fill:-1");

    g_autoptr(AgogeJob) job = agoge_job_new(session, settings);
    if (!refine(job, &error)) {
        fprintf(stderr, "%s\n", error->message);
        return 1;
    }
}
