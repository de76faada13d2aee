/* A started job and its caller's memory. tests/python/test_runs.py has the kinds of values. */
#include <agoge/agoge.h>
#include <glib/gstdio.h>

#define LENGTH 4

static const char source[] =
    "kernel void add(global const int *a, global int *b, global int *c, int times) {\n"
    "    size_t i = get_global_id(0);\n"
    "    b[i] += a[i] * times;\n"
    "    c[i] -= 1;\n"
    "}\n"
    "kernel void rotate(global const int *from, global int *to) {\n"
    "    to[get_global_id(0)] = from[(get_global_id(0) + 3) % 4];\n"
    "}\n"
    "kernel void follow(global const int *at, global const int *table, global int *to) {\n"
    "    to[get_global_id(0)] = table[at[get_global_id(0)]];\n"
    "}\n";

static AgogeSession *sessions[2];

static AgogeArray *wrap(const int *numbers)
{
    return agoge_array_wrap(agoge_type_from_name("int"), &(AgogeShape){1, {LENGTH}},
                            (void *)numbers, NULL, NULL);
}

static void give(AgogeSettings *settings, const char *name, const int *numbers)
{
    g_autoptr(AgogeArray) array = wrap(numbers);
    agoge_settings_set_array(settings, name, array);
}

static AgogeSettings *new_project(const char *steps)
{
    g_autofree char *text = g_strconcat("[project]\nformat=1\nsource=k.cl\n", steps, NULL);
    AgogeSettings *settings = agoge_settings_new();

    g_assert_true(g_file_set_contents("p.agoge", text, -1, NULL));
    agoge_settings_set_source(settings, "p.agoge", NULL);
    return settings;
}

static void advance(AgogeJob *job, uint64_t count)
{
    g_autoptr(GError) error = NULL;

    agoge_job_advance(job, count, &error);
    g_assert_no_error(error);
}

static void write_numbers(AgogeJob *job, const char *name, const int *numbers)
{
    g_autoptr(AgogeArray) array = wrap(numbers);
    g_autoptr(GError) error = NULL;

    agoge_job_write(job, name, array, &error);
    g_assert_no_error(error);
}

static void assert_holds(AgogeJob *job, const char *name, int a, int b, int c, int d)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(AgogeArray) value = agoge_job_read(job, name, &error);
    int expected[LENGTH] = {a, b, c, d};

    g_assert_no_error(error);
    g_assert_cmpmem(agoge_array_get_data(value), agoge_array_get_size(value), expected,
                    sizeof expected);
}

/* These are in memory that cannot be written. */
static const int one_to_four[LENGTH] = {1, 2, 3, 4}, tens[LENGTH] = {10, 20, 30, 40};

static void test_only_what_is_read_leaves_the_device(gconstpointer session)
{
    g_autoptr(AgogeSettings) settings = new_project("memory.b=copy-host\nmemory.c=copy-host\n"
                                                    "[values]\ntimes=1\n[step a]\nkernel=add\n");
    int b[LENGTH] = {0}, c[LENGTH] = {0};

    give(settings, "a", one_to_four);
    give(settings, "b", b);
    give(settings, "c", c);
    g_autoptr(AgogeJob) job = agoge_job_new((AgogeSession *)session, settings);
    advance(job, 2);
    g_assert_true(agoge_job_set_scalar(job, "times", "3", NULL));
    advance(job, 1);
    assert_holds(job, "a", 1, 2, 3, 4);
    g_assert_cmpint(b[0], ==, 0);
    assert_holds(job, "b", 5, 10, 15, 20);

    write_numbers(job, "a", tens);
    write_numbers(job, "b", one_to_four);
    advance(job, 1);
    assert_holds(job, "b", 31, 62, 93, 124);
    g_assert_cmpint(c[0], ==, 0);

    g_assert_true(agoge_job_fetch(job, NULL));
    g_assert_cmpint(c[0], ==, -4);
    const AgogeArray *a = agoge_result_get_array(agoge_job_get_result(job), "a");
    g_assert_cmpmem(agoge_array_get_data(a), agoge_array_get_size(a), tens, sizeof tens);
}

static void test_one_array_under_two_names_stays_one(gconstpointer session)
{
    g_autoptr(AgogeSettings) settings = new_project("[step a]\nkernel=follow\n");
    const int first[LENGTH] = {1, 0, 3, 2}, second[LENGTH] = {1, 2, 3, 0};
    g_autoptr(AgogeArray) too_far = wrap(one_to_four);
    g_autoptr(GError) error = NULL;

    give(settings, "at", first);
    give(settings, "table", first);
    g_autoptr(AgogeJob) job = agoge_job_new((AgogeSession *)session, settings);
    advance(job, 1);
    assert_holds(job, "to", 0, 1, 2, 3);

    write_numbers(job, "table", second);
    g_assert_false(agoge_job_write(job, "table", too_far, &error));
    g_assert_error(error, AGOGE_ERROR, AGOGE_ERROR_OVERRUN);
    advance(job, 1);
    assert_holds(job, "at", 1, 2, 3, 0);
    assert_holds(job, "to", 2, 3, 0, 1);
}

static void test_swapped_buffers_may_start_from_one_array(gconstpointer session)
{
    g_autoptr(AgogeSettings) settings = new_project("[step a]\nkernel=rotate\nswap=from;to\n");
    int numbers[LENGTH] = {1, 2, 3, 4};

    give(settings, "from", numbers);
    give(settings, "to", numbers);
    g_autoptr(AgogeJob) job = agoge_job_new((AgogeSession *)session, settings);
    advance(job, 3);
    g_assert_true(agoge_job_fetch(job, NULL));
    assert_holds(job, "from", 2, 3, 4, 1);
    assert_holds(job, "to", 3, 4, 1, 2);
}

static void test_a_swapped_array_of_the_caller_keeps_its_name(gconstpointer session)
{
    g_autoptr(AgogeSettings) settings = new_project("[step a]\nkernel=rotate\nswap=from;to\n");
    int from[LENGTH] = {1, 2, 3, 4}, to[LENGTH] = {0};

    give(settings, "from", from);
    give(settings, "to", to);
    g_autoptr(AgogeJob) job = agoge_job_new((AgogeSession *)session, settings);
    for (int turns = 1; turns <= 3; turns++) {
        advance(job, 1);
        g_assert_true(agoge_job_fetch(job, NULL));
        g_assert_cmpint(from[turns], ==, 1);
        g_assert_cmpint(to[turns - 1], ==, 1);
    }
}

static void test_a_stopped_job_has_no_values(gconstpointer session)
{
    g_autoptr(AgogeSettings) settings = new_project("[step a]\nkernel=rotate\n");
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(GError) stop = NULL, error = NULL;

    give(settings, "from", tens);
    g_autoptr(AgogeJob) job = agoge_job_new((AgogeSession *)session, settings);
    advance(job, 1);
    agoge_session_set_cancellable((AgogeSession *)session, cancellable);
    g_cancellable_cancel(cancellable);
    g_assert_false(agoge_job_advance(job, 1, &stop));
    g_assert_error(stop, AGOGE_ERROR, AGOGE_ERROR_CANCELLED);

    agoge_session_set_cancellable((AgogeSession *)session, NULL);
    g_assert_null(agoge_job_read(job, "to", &error));
    g_assert_error(error, AGOGE_ERROR, AGOGE_ERROR_CRASHED);
}

static void add_for_both(const char *name, GTestDataFunc test)
{
    for (size_t i = 0; i < G_N_ELEMENTS(sessions); i++) {
        g_autofree char *path = g_strconcat(i ? "/job/in-process/" : "/job/isolated/", name, NULL);
        g_test_add_data_func(path, sessions[i], test);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_autofree char *folder = g_dir_make_tmp("agoge-job-XXXXXX", NULL);
    g_assert_true(folder && g_chdir(folder) == 0 && g_file_set_contents("k.cl", source, -1, NULL));
    sessions[0] = agoge_session_new(AGOGE_SESSION_ISOLATED);
    sessions[1] = agoge_session_new(AGOGE_SESSION_IN_PROCESS);

    add_for_both("only-what-is-read-leaves", test_only_what_is_read_leaves_the_device);
    add_for_both("swapped-in-place", test_a_swapped_array_of_the_caller_keeps_its_name);
    add_for_both("one-array-under-two-names", test_one_array_under_two_names_stays_one);
    add_for_both("swapped-from-one-array", test_swapped_buffers_may_start_from_one_array);
    add_for_both("stopped", test_a_stopped_job_has_no_values);
    int status = g_test_run();

    agoge_session_unref(sessions[0]);
    agoge_session_unref(sessions[1]);
    g_remove("k.cl");
    g_remove("p.agoge");
    g_rmdir(folder);
    return status;
}
