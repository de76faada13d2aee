/* A run's state from one job to the next. tests/ide/test_ide_steering.py has the window's part. */
#include <agoge/unstable.h>
#include <glib/gstdio.h>

static const char source[] =
    "kernel void add(global int *x, int by, /*iteration*/ int i) { x[get_global_id(0)] += by; }\n"
    "kernel void other(global int *x) { x[get_global_id(0)] += 1; }\n"
    "kernel void shift(global const int *x, global int *y, /*range: 0..9*/ int by) {\n"
    "    y[get_global_id(0)] = x[(get_global_id(0) + 1) % 4] + by;\n"
    "}\n"
    "kernel void count(global int *x, /*iteration*/ int i) { x[get_global_id(0)] = i; }\n"
    "kernel void point(global int *x, /*mouse*/ float4 mouse, int by) {\n"
    "    x[(int)mouse.x] += by + (int)dot(mouse.yzw, (float3)(10, 100, 1000));\n"
    "}\n"
    "kernel void fade(read_only image2d_t from, write_only image2d_t to) {\n"
    "    int2 p = (int2)(get_global_id(0), get_global_id(1));\n"
    "    write_imagei(to, p, read_imagei(from, p) + 1);\n"
    "}\n"
    "kernel void say(global int *x) { printf(\"%d\\n\", x[0]++); }\n";

static AgogeSession *session;

/* `line` is the words of a command, and `text` (may be NULL) stands in for its source. */
static bool try_switch(AgogeSimulation *simulation, const char *line, const char *text,
                       const char *expected, GError **error)
{
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    g_autoptr(AgogeSettings) settings =
        agoge_settings_parse("run", (const char *const *)words, NULL);
    g_autofree char *news = NULL;
    AgogeHandover handover;

    if (text)
        agoge_settings_set_source(settings, "k.cl", text);
    AgogeJob *job = agoge_job_new(session, settings);
    if (!agoge_simulation_switch(simulation, job, &handover, &news, error)) {
        agoge_job_free(job);
        return false;
    }
    if (!g_pattern_match_simple(expected, news))
        g_error("the news is \"%s\"", news);
    g_assert_true((handover == AGOGE_HANDOVER_DROPPED) == (strstr(news, "again") != NULL));
    return true;
}

static void go_on(AgogeSimulation *simulation, const char *line, const char *text,
                  const char *expected, uint64_t count)
{
    g_autoptr(GError) error = NULL;

    if (try_switch(simulation, line, text, expected, &error))
        agoge_simulation_advance(simulation, count, &error);
    g_assert_no_error(error);
}

static AgogeSimulation *start(const char *line, uint64_t count)
{
    AgogeSimulation *simulation = agoge_simulation_new();

    go_on(simulation, line, NULL, "The loop starts", count);
    return simulation;
}

static void write_project(const char *rest)
{
    g_autofree char *text = g_strconcat("[project]\nformat=1\nsource=k.cl\n", rest, NULL);

    g_assert_true(g_file_set_contents("p.agoge", text, -1, NULL));
}

static void assert_holds(AgogeSimulation *simulation, const char *name, const char *expected)
{
    g_autoptr(AgogeArray) array = agoge_job_read(agoge_simulation_get_job(simulation), name, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    const int *numbers = agoge_array_get_data(array);

    for (size_t i = 0; i < agoge_array_get_size(array) / sizeof *numbers; i++)
        g_string_append_printf(text, i ? ",%d" : "%d", numbers[i]);
    g_assert_cmpstr(text->str, ==, expected);
}

#define ADD "k.cl -k add x=1,2 by=10"
#define EDITED(type, body) \
    "kernel void add(global " type " *x, int by, /*iteration*/ int i) {" body "}"
#define X "x[get_global_id(0)]"

static void test_an_edit_keeps_the_buffers_and_the_count(void)
{
    g_autoptr(AgogeSimulation) simulation = start(ADD, 3);
    g_autoptr(GError) error = NULL;

    g_assert_true(agoge_simulation_set_scalar(simulation, "by", "100"));
    g_assert_true(agoge_simulation_advance(simulation, 1, NULL));
    assert_holds(simulation, "x", "131,132");

    g_assert_false(try_switch(simulation, ADD, EDITED("int", "oops"), "", &error));
    g_assert_error(error, AGOGE_ERROR, AGOGE_ERROR_BUILD);
    g_assert_true(agoge_simulation_advance(simulation, 1, NULL));
    assert_holds(simulation, "x", "231,232");

    go_on(simulation, ADD, EDITED("const int", "if (" X " < 0) printf(\"?\");"),
          "*from iteration 5", 1);
    go_on(simulation, ADD, EDITED("int", X " = 10 * " X " + i;"), "*on from iteration 6", 1);
    assert_holds(simulation, "x", "2316,2326");

    g_autoptr(AgogeResult) frame = agoge_simulation_make_frame(simulation, NULL);
    g_assert_cmpuint(agoge_result_get_times(frame)->iterations, ==, 7);
}

static void test_an_edit_that_fails_as_it_runs_can_be_taken_back(void)
{
    g_autoptr(AgogeSimulation) simulation = start(ADD, 2);

    go_on(simulation, ADD " --global 2", EDITED("int", X " = -1; if (i == 3) x[x[0] * 9] = 0;"),
          "*", 1);
    g_assert_false(agoge_simulation_advance(simulation, 1, NULL));
    g_assert_null(agoge_simulation_get_job(simulation));
    go_on(simulation, ADD, NULL, "The loop goes back to iteration 2,*", 1);
    assert_holds(simulation, "x", "31,32");
}

static void test_what_does_not_fit_starts_again(void)
{
    static const char *const cases[][4] = {
        {"k.cl -k add x=1,2,3 by=10", NULL, "*since the size of 'x' is now 3, not 2", "11,12,13"},
        {"k.cl -k add x=5,6 by=10", NULL, "*since 'x' has another value to start from", "15,16"},
        {"k.cl -k other x=1,2", NULL, "*since 'other' is another kernel", "2,3"},
        {ADD, EDITED("uint", X " += by + i;"), "*since 'x' is now of uint, not of int", "11,12"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(AgogeSimulation) simulation = start(ADD, 3);
        go_on(simulation, cases[i][0], cases[i][1], cases[i][2], 1);
        assert_holds(simulation, "x", cases[i][3]);
    }
}

#define SHIFT "[step shift]\nkernel=shift\nswap=x;y\n"
#define ONCE "[step once]\nkernel=other\ncount=iteration == 0\n"

static void test_a_project_keeps_swapped_buffers_and_gains_steps(void)
{
    write_project("[values]\nx=0,10,20,30\ny=like:x\nby=0\n" ONCE SHIFT);
    g_autoptr(AgogeSimulation) simulation = start("p.agoge", 1);
    assert_holds(simulation, "x", "11,21,31,1");

    write_project("[values]\nx=0,10,20,30\ny=like:x\nby=100\nz=7,8\n" ONCE SHIFT
                  "[step more]\nkernel=other\narg.x=z\n");
    go_on(simulation, "p.agoge", NULL, "*from iteration 1; 'z' is new*", 1);
    assert_holds(simulation, "x", "121,131,101,111");
    assert_holds(simulation, "z", "8,9");

    write_project("[values]\nx=0,10,20,30\ny=like:x\nby=0\nw=7,8\n" ONCE SHIFT
                  "[step more]\nkernel=other\narg.x=w\n");
    go_on(simulation, "p.agoge", NULL, "*since 'z' is gone, and 'w' is new", 1);
    assert_holds(simulation, "x", "11,21,31,1");
}

static void test_images_and_sizes_from_the_run_are_kept(void)
{
    write_project("format.from=r32i\n[values]\nfrom=iota:2x1\nto=like:from\nn=fill:3:1\nby=5\n"
                  "[sizes]\nx=n\n[step fade]\nkernel=fade\nswap=from;to\n"
                  "[step hold]\nkernel=add\narg.x=n\narg.by=0\n[step add]\nkernel=add\n");
    g_autoptr(AgogeSimulation) simulation = start("p.agoge", 3);

    go_on(simulation, "p.agoge by=100", NULL, "*from iteration 3", 1);
    assert_holds(simulation, "from", "4,5");
    assert_holds(simulation, "x", "115,115,115");
}

static void test_the_mouse_reaches_the_kernel_unless_it_is_given(void)
{
    g_autoptr(AgogeSimulation) simulation = start("k.cl -k point x=0,0,0 by=1 --global 1", 1);
    g_autoptr(GError) error = NULL;

    g_assert_true(
        agoge_result_takes_mouse(agoge_job_get_result(agoge_simulation_get_job(simulation))));
    agoge_simulation_set_mouse(simulation, (AgogeMouse){2.5f, 4, 1, 0});
    g_assert_true(agoge_simulation_set_scalar(simulation, "by", "2"));
    g_assert_true(agoge_simulation_advance(simulation, 1, NULL));
    assert_holds(simulation, "x", "1,0,142");

    g_assert_true(agoge_simulation_set_scalar(simulation, "mouse", "1,0,0,1"));
    g_assert_true(agoge_simulation_advance(simulation, 1, NULL));
    assert_holds(simulation, "x", "1,1002,142");

    /* The zeros that the plan has seen prove nothing about this access. */
    go_on(simulation, "k.cl -k point x=0,0,0 by=1 --global 1", NULL, "*from iteration 3", 1);
    agoge_simulation_set_mouse(simulation, (AgogeMouse){-1});
    g_assert_false(agoge_simulation_advance(simulation, 1, &error));
    g_assert_error(error, AGOGE_ERROR, AGOGE_ERROR_OVERRUN);
}

static void test_only_a_quiet_run_with_state_goes_at_full_speed(void)
{
    static const struct {
        const char *line;
        uint64_t stride;
    } cases[] = {{ADD, 0},
                 {ADD " --iterations 7", 7},
                 {"k.cl -k count x=0,0", 1},
                 {"k.cl -k say x=zeros:1", 1}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(AgogeSimulation) simulation = start(cases[i].line, 2);
        g_assert_cmpuint(agoge_simulation_get_stride(simulation), ==, cases[i].stride);
    }
}

static void test_the_flow_has_the_loops_and_their_launches(void)
{
    write_project("[values]\nx=0,10,20,30\ny=like:x\nby=0\n" ONCE
                  "[loop outer]\nsteps=inner\ncount=9\nuntil=outer == 2\ntest-steps=tail\n"
                  "[loop inner]\nsteps=shift\ncount=3\n[step tail]\nkernel=add\n" SHIFT);
    g_autoptr(AgogeSimulation) simulation = start("p.agoge", 5);
    g_autoptr(AgogeResult) frame = agoge_simulation_make_frame(simulation, NULL);
    g_autoptr(GArray) nodes = agoge_result_list_flow(frame);
    const AgogeFlowNode *node = (const AgogeFlowNode *)nodes->data;
    g_autoptr(GString) text = g_string_new(NULL);

    for (guint i = 0; i < nodes->len; i++)
        g_string_append_printf(text, "%u %s%s %d line %u, ", node[i].depth, node[i].name,
                               node[i].role == AGOGE_FLOW_TEST ? "?" : "", (int)node[i].launches,
                               node[i].place.line);
    g_assert_cmpstr(text->str, ==,
                    "0 once 1 line 2, 0 outer 40 line 11, 1 inner 30 line 16, 2 shift 30 line 3, "
                    "1 tail? 10 line 1, ");
    g_assert_cmpfloat_with_epsilon(node[0].share + node[1].share, 1, 1e-9);

    /* `shift` is neither the first nor the last step to take it. */
    const AgogeArgument *by = agoge_result_get_argument(frame, 2);
    g_assert_true(g_str_equal(by->param->name, "by") && by->param->has_range);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_autofree char *folder = g_dir_make_tmp("agoge-simulation-XXXXXX", NULL);
    g_assert_true(folder && g_chdir(folder) == 0 && g_file_set_contents("k.cl", source, -1, NULL));
    session = agoge_session_new(AGOGE_SESSION_ISOLATED);

    g_test_add_func("/simulation/edit", test_an_edit_keeps_the_buffers_and_the_count);
    g_test_add_func("/simulation/taken-back", test_an_edit_that_fails_as_it_runs_can_be_taken_back);
    g_test_add_func("/simulation/misfit", test_what_does_not_fit_starts_again);
    g_test_add_func("/simulation/project", test_a_project_keeps_swapped_buffers_and_gains_steps);
    g_test_add_func("/simulation/images-and-late", test_images_and_sizes_from_the_run_are_kept);
    g_test_add_func("/simulation/mouse", test_the_mouse_reaches_the_kernel_unless_it_is_given);
    g_test_add_func("/simulation/stride", test_only_a_quiet_run_with_state_goes_at_full_speed);
    g_test_add_func("/simulation/flow", test_the_flow_has_the_loops_and_their_launches);
    int status = g_test_run();

    agoge_session_unref(session);
    g_remove("k.cl");
    g_remove("p.agoge");
    g_rmdir(folder);
    return status;
}
