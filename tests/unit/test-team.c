/* How a grid is shared among unlike devices. */
#include <agoge/unstable.h>

#include "cache/cache.h"
#include "isolated-dirs.h"
#include "report/result.h"

/* Real speeds vary with the load, so the test puts its own where measured ones are kept. */
static void set_speed(const AgogeDevice *device, double speed)
{
    g_autofree char *units = g_strdup_printf("%u", device->compute_units);
    g_autofree char *key = agoge_cache_key(device->name, device->driver_version, units, NULL);
    agoge_cache_store("speeds", key, g_variant_new_double(speed));
}

static AgogeSettings *make_settings(const char *value)
{
    AgogeSettings *settings = agoge_settings_new();

    agoge_settings_set_source(settings, "k.cl",
                              "kernel void k(global int *v) { v[get_global_id(0)]++; }");
    agoge_settings_set_value(settings, "v", value);
    agoge_settings_set(settings, "device", "basic,pthread", NULL);
    return settings;
}

static size_t plan_first_band(AgogeSession *session)
{
    g_autoptr(AgogeSettings) settings = make_settings("zeros:65536");
    g_autoptr(AgogeJob) job = agoge_job_new(session, settings);
    g_autoptr(GError) error = NULL;

    agoge_job_plan(job, &error);
    g_assert_no_error(error);
    const AgogeResult *result = agoge_job_get_result(job);
    return g_array_index(g_array_index(result->steps, AgogeStepReport, 0).bands, size_t, 0);
}

static void test_bands_follow_speed(void)
{
    g_autoptr(AgogeSession) session = agoge_session_new(AGOGE_SESSION_ISOLATED);
    const AgogeDevice *first = agoge_session_find_device(session, "basic", NULL);
    const AgogeDevice *second = agoge_session_find_device(session, "pthread", NULL);

    if (!first || !second) {
        g_test_skip("needs PoCL's basic and pthread devices");
        return;
    }
    set_speed(second, 3);
    set_speed(first, 1.5);
    g_assert_cmpuint(plan_first_band(session), ==, 85 * 256);
    set_speed(first, 12);
    g_assert_cmpuint(plan_first_band(session), ==, 205 * 256);
}

static void test_a_job_that_was_planned_for_two_is_checked_on_one(void)
{
    g_autoptr(AgogeSession) session = agoge_session_new(AGOGE_SESSION_ISOLATED);
    g_autoptr(AgogeSettings) settings = make_settings("zeros:64");
    g_autoptr(AgogeJob) job = agoge_job_new(session, settings);
    g_autoptr(GError) error = NULL;

    if (!agoge_job_plan(job, NULL)) {
        g_test_skip("needs PoCL's basic and pthread devices");
        return;
    }
    g_assert_true(agoge_job_check(job, &error) || error->code == AGOGE_ERROR_MISSING);
    const int *v = agoge_array_get_data(agoge_result_get_array(agoge_job_get_result(job), "v"));
    g_assert_cmpint(v[63], ==, 1);
}

static void test_a_swapped_array_stays_the_callers_when_bands_reach_further(void)
{
    g_autoptr(AgogeSession) session = agoge_session_new(AGOGE_SESSION_ISOLATED);
    g_autoptr(AgogeSettings) settings = agoge_settings_new();
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *source = g_build_filename(folder, "k.cl", NULL);
    g_autofree char *project = g_build_filename(folder, "p.agoge", NULL);
    g_autoptr(AgogeArray) a =
        agoge_array_new(agoge_type_number(AGOGE_INT, 1), &(AgogeShape){1, {4096}}, NULL);

    g_file_set_contents(source,
                        "kernel void k(global const int *a, global int *b, int r)"
                        "{ int i = get_global_id(0); b[i] = a[min(i + r, 4095)] + 1; }",
                        -1, NULL);
    g_file_set_contents(project,
                        "[project]\nformat=1\nsource=k.cl\n[values]\nb=like:a\nr=0\n"
                        "[step k]\nkernel=k\nglobal=4096\nswap=a;b\n",
                        -1, NULL);
    agoge_settings_set_source(settings, project, NULL);
    agoge_settings_set(settings, "device", "basic,pthread", NULL);
    agoge_settings_set_array(settings, "a", a);

    g_autoptr(AgogeJob) job = agoge_job_new(session, settings);
    if (!agoge_session_find_device(session, "basic", NULL)) {
        g_test_skip("needs PoCL's basic and pthread devices");
        return;
    }
    g_assert_true(agoge_job_advance(job, 1, NULL) && agoge_job_set_scalar(job, "r", "500", NULL));
    g_assert_true(agoge_job_advance(job, 2, NULL) && agoge_job_fetch(job, NULL));
    g_assert_cmpint(*(const int *)agoge_array_get_data(a), ==, 3);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    /* The isolated folders are not in the environment that a worker gets. */
    g_setenv("POCL_CACHE_DIR", g_get_tmp_dir(), TRUE);
    g_setenv("POCL_DEVICES", "basic pthread", TRUE);
    g_test_add_func("/team/bands-follow-speed", test_bands_follow_speed);
    g_test_add_func("/team/planned-then-checked",
                    test_a_job_that_was_planned_for_two_is_checked_on_one);
    g_test_add_func("/team/swapped-array",
                    test_a_swapped_array_stays_the_callers_when_bands_reach_further);
    return g_test_run();
}
