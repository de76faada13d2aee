/* A job whose data exceed the device, which tests/layer/quirks.c makes small. */
#include <agoge/agoge.h>

#include <glib/gstdio.h>

#define LENGTH 100000

static const char source[] = "kernel void raise(global int *x) { x[get_global_id(0)] += 1; }\n";

static void assert_holds_iota(const char *path, int start)
{
    g_autoptr(AgogeArray) saved = agoge_array_load(path, NULL, NULL, NULL, NULL);
    const int *numbers = agoge_array_get_data(saved);

    g_assert_cmpuint(agoge_array_get_length(saved), ==, LENGTH);
    for (int i = 0; i < LENGTH; i++)
        g_assert_cmpint(numbers[i], ==, start + i);
}

/* Bands are written straight into the file that is saved. */
static void test_saved_file_stays(void)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "x.npy", NULL);
    g_autoptr(AgogeSession) session = agoge_session_new(AGOGE_SESSION_ISOLATED);
    g_autoptr(AgogeSettings) settings = agoge_settings_new();

    agoge_settings_set_source(settings, "raise.cl", source);
    agoge_settings_set_value(settings, "x", "iota:" G_STRINGIFY(LENGTH));
    agoge_settings_set_named(settings, "output", "x", path, NULL);

    g_autoptr(AgogeJob) job = agoge_job_new(session, settings);
    agoge_job_run(job, &error);
    g_assert_no_error(error);
    g_assert_null(agoge_result_get_array(agoge_job_get_result(job), "x"));

    agoge_job_advance(job, 2, &error);
    g_assert_no_error(error);
    assert_holds_iota(path, 1);

    agoge_job_run(job, &error);
    g_assert_no_error(error);
    assert_holds_iota(path, 4);
    g_unlink(path);
    g_rmdir(folder);
}

int main(int argc, char **argv)
{
    g_autofree char *folder = g_path_get_dirname(argv[0]);
    g_autofree char *relative = g_build_filename(folder, "..", "layer", "quirks.so", NULL);
    g_autofree char *layer = g_canonicalize_filename(relative, NULL);

    g_setenv("OPENCL_LAYERS", layer, TRUE);
    g_setenv("QUIRK_LARGEST_BUFFER", "65536", TRUE);
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/stream/saved-file-stays", test_saved_file_stays);
    return g_test_run();
}
