/* What only C can see of calls. tests/python covers the values of every kind of argument. */
#include <CL/cl.h>
#include <agoge/unstable.h>
#include <string.h>

#include "api/call/call.h"

static const char source[] =
    "typedef struct { int i; char c; } Pair;\n"
    "kernel void add(global const float *a, global const float *b, /*out*/ global float *c)\n"
    "{ size_t i = get_global_id(0); c[i] = a[i] + b[i]; }\n"
    "kernel void scale(global float4 *x, float factor, uchar plus)\n"
    "{ size_t i = get_global_id(0); x[i] = x[i] * factor + plus; }\n"
    "kernel void fill(global Pair *all, Pair one, int n)\n"
    "{ int i = get_global_id(0); if (i < n) all[i] = one; }\n"
    "kernel void both(global float *x, global float *y)\n"
    "{ size_t i = get_global_id(0); x[i] = 1; y[i] = 2; }\n"
    "kernel void invert(read_only image2d_t in, write_only image2d_t out)\n"
    "{ int2 at = (int2)(get_global_id(0), get_global_id(1));\n"
    "  write_imagef(out, at, 1 - read_imagef(in, at)); }\n";

typedef struct {
    int i;
    char c;
} Pair;

typedef struct {
    AgogeSession *session;
    AgogeProgram *program;
} Rig;

static Rig rigs[2];

#define assert_floats(actual, ...)                                                    \
    g_assert_cmpmem(actual, sizeof((float[]){__VA_ARGS__}), ((float[]){__VA_ARGS__}), \
                    sizeof((float[]){__VA_ARGS__}))

static void run(AgogeCall *call)
{
    g_autoptr(GError) error = NULL;
    agoge_call_run(call, &error);
    g_assert_no_error(error);
}

static void assert_refused(AgogeCall *call, const char *words)
{
    g_autoptr(GError) error = NULL;

    g_assert_false(agoge_call_run(call, &error));
    g_assert_error(error, AGOGE_ERROR, AGOGE_ERROR_INPUT);
    if (!strstr(error->message, words))
        g_assert_cmpstr(error->message, ==, words);
}

static void test_repeating(gconstpointer data)
{
    const Rig *rig = data;
    const float a[] = {1, 2}, b[] = {10, 20};
    float c[2];
    g_autoptr(GError) error = NULL;
    g_autoptr(AgogeCall) add = agoge_call_new(rig->program, "add");
    const void *inputs[] = {b, b, NULL};
    void *targets[] = {NULL, NULL, c};

    g_assert_false(agoge_call_repeat(add, inputs, targets, &error));
    agoge_call_set_input(add, "a", AGOGE_FLOAT, a, 2);
    agoge_call_set_input(add, "b", AGOGE_FLOAT, b, 2);
    run(add);
    agoge_call_reset(add);
    g_assert_true(agoge_call_repeat(add, inputs, targets, &error));
    assert_floats(c, 20, 40);
    agoge_call_set_global(add, 1, (size_t[]){1});
    g_assert_false(agoge_call_repeat(add, inputs, targets, &error));
    g_assert_no_error(error);

    agoge_call_set_local(add, 1, (size_t[]){2});
    assert_refused(add, "change the local size or the global size");
}

static void test_errors_have_facts_and_keep_the_callers_text(gconstpointer data)
{
    static const char *const paths[] = {"run--local.npy", "a with --global.npy"};
    const Rig *rig = data;
    const float a[] = {1, 2};
    g_autoptr(GError) error = NULL;
    g_autoptr(AgogeCall) add = agoge_call_new(rig->program, "add");

    agoge_call_set_input(add, "a", AGOGE_FLOAT, a, 2);
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        agoge_call_set_value(add, "b", paths[i]);
        assert_refused(add, paths[i]);
    }
    agoge_call_set_input(add, "b", AGOGE_FLOAT, a, 1);
    agoge_call_set_global(add, 1, (size_t[]){2});
    g_assert_false(agoge_call_run(add, &error));

    AgogeDiagnostic facts = agoge_error_to_diagnostic(error);
    g_assert_cmpstr(facts.code, ==, "overrun");
    g_assert_cmpuint(facts.place.line, ==, 3);
    g_assert_cmpstr(facts.argument, ==, "b");
    g_assert_true(facts.has_index);
    g_assert_cmpint(facts.index, ==, 1);
    g_assert_cmpstr(facts.remedy, ==, "size");

    /* The call's terms end with the call. */
    g_clear_error(&error);
    agoge_signature_find_kernel(agoge_program_get_signature(rig->program), NULL, &error);
    g_assert_true(g_str_has_prefix(error->message, "choose a kernel with -k NAME"));
}

static void test_positions_and_allocated_outputs(gconstpointer data)
{
    const Rig *rig = data;
    const float a[] = {1, 2, 3, 4, 5, 6};
    AgogeShape shape = {2, {3, 2}};
    g_autoptr(AgogeCall) add = agoge_call_new(rig->program, "add");

    for (size_t i = 0; i < 2; i++)
        agoge_call_set_shaped_input(add, agoge_call_at(add, i), agoge_type_from_name("float"), a,
                                    &shape);
    run(add);
    AgogeResult *result = agoge_call_get_result(add);
    AgogeArray *c = agoge_result_get_array(result, "c");
    g_assert_true(agoge_shape_equal(agoge_array_get_shape(c), &shape));
    assert_floats(agoge_array_get_data(c), 2, 4, 6, 8, 10, 12);
    g_assert_cmpuint(agoge_result_get_times(result)->iterations, ==, 1);
}

static void test_mistakes_wait_for_the_run(gconstpointer data)
{
    const Rig *rig = data;
    float x[8] = {1};
    g_autoptr(AgogeCall) unknown = agoge_call_new(rig->program, "scal");
    g_autoptr(AgogeCall) scale = agoge_call_new(rig->program, "scale");

    agoge_call_set_number(unknown, agoge_call_at(unknown, 0), 1);
    assert_refused(unknown, "did you mean 'scale'");

    agoge_call_set_number(scale, "factor", 2);
    agoge_call_set_integer(scale, "plus", 1);
    agoge_call_set_output(scale, "x", AGOGE_DOUBLE, x, 4);
    assert_refused(scale, "argument 'x': it is declared as float4, but was given double");
    assert_refused(scale, "argument 'x'");
    agoge_call_set_output(scale, "x", AGOGE_FLOAT, x, 7);
    assert_refused(scale, "takes 4 numbers");
    agoge_call_set_output(scale, "x", AGOGE_FLOAT, NULL, 8);
    assert_refused(scale, "NULL");
    agoge_call_set_output(scale, "x", AGOGE_FLOAT, x, SIZE_MAX);
    assert_refused(scale, "more elements");
    agoge_call_set_output(scale, "x", AGOGE_FLOAT, x, 8);
    agoge_call_set_integer(scale, "plus", 300);
    assert_refused(scale, "argument 'plus'");
    agoge_call_set_integer(scale, "plus", 1);
    agoge_call_set_number(scale, agoge_call_at(scale, 3), 1);
    assert_refused(scale, "position 3");
    agoge_call_set_flags(scale, "x", AGOGE_MEMORY_READ_ONLY | AGOGE_MEMORY_WRITE_ONLY);
    assert_refused(scale, "memory");
    agoge_call_set_flags(scale, "x", 0);
    run(scale);
    assert_floats(x, 3, 1, 1, 1, 1, 1, 1, 1);
}

static void test_runs_reuse_what_still_fits(gconstpointer data)
{
    const Rig *rig = data;
    float x[2][4] = {{1, 2, 3, 4}, {5, 6, 7, 8}};
    g_autoptr(AgogeCall) scale = agoge_call_new(rig->program, "scale");
    g_autoptr(AgogePlan) first = NULL;
    uint64_t handles[2];

    /* Pinned memory is a copy on every device, as all memory is on a GPU. */
    agoge_call_set_flags(scale, "x", AGOGE_MEMORY_ALLOC_HOST);
    for (int i = 0; i < 2; i++) {
        agoge_call_set_output(scale, "x", AGOGE_FLOAT, x[i], 4);
        agoge_call_set_number(scale, "factor", i + 2);
        agoge_call_set_integer(scale, "plus", i);
        run(scale);
        first = first ? first : agoge_plan_ref(agoge_call_plan(scale, NULL));
        handles[i] = scale->loans[0].memory->handle;
    }
    assert_floats(x, 2, 4, 6, 8, 16, 19, 22, 25);
    g_assert_true(agoge_call_plan(scale, NULL) == first);
    g_assert_cmpuint(handles[0], ==, handles[1]);
}

static void test_structs(gconstpointer data)
{
    const Rig *rig = data;
    Pair all[3] = {0};
    Pair one = {7, 'x'};
    g_autoptr(AgogeCall) fill = agoge_call_new(rig->program, "fill");

    agoge_call_set_flags(fill, "all", AGOGE_MEMORY_COPY_HOST << 1);
    assert_refused(fill, "not AgogeMemoryFlags");
    agoge_call_set_struct_output(fill, "all", all, 5, 3);
    assert_refused(fill, "takes 8 bytes");
    agoge_call_set_struct_output(fill, "all", all, sizeof *all, 3);
    agoge_call_set_bytes(fill, "one", &one, sizeof one.i);
    assert_refused(fill, "takes 8 bytes");
    agoge_call_set_bytes(fill, "one", &one, sizeof one);
    agoge_call_set_integer(fill, "n", 2);
    run(fill);
    g_assert_true(all[1].i == 7 && all[1].c == 'x' && all[2].i == 0);

    static const Pair constant[3] = {[2] = {5, 'y'}};
    agoge_call_set_struct_input(fill, "all", constant, sizeof *constant, 3);
    run(fill);
    const Pair *changed =
        agoge_array_get_data(agoge_result_get_array(agoge_call_get_result(fill), "all"));
    g_assert_true(constant[1].i == 0 && changed[1].i == 7 && changed[2].i == 5);
}

static void test_shared_and_overlapping_memory(gconstpointer data)
{
    const Rig *rig = data;
    g_autoptr(AgogeArray) array =
        agoge_array_new(agoge_type_from_name("float"), &(AgogeShape){1, {2}}, NULL);
    float *x = agoge_array_get_data(array);
    g_autoptr(AgogeCall) both = agoge_call_new(rig->program, "both");

    agoge_call_set_array(both, "x", array);
    agoge_call_set_output(both, "y", AGOGE_FLOAT, x, 2);
    assert_refused(both, "shares memory");
    agoge_call_set_input(both, "y", AGOGE_FLOAT, x, 2);
    run(both);
    assert_floats(x, 1, 1);
    g_assert_true(both->loans[0].is_direct);
    assert_floats(agoge_array_get_data(agoge_result_get_array(agoge_call_get_result(both), "y")), 2,
                  2);
}

static void test_image_outputs(gconstpointer data)
{
    const Rig *rig = data;
    const AgogeType *type = agoge_type_from_name("uchar");
    uint8_t in[] = {0, 10, 200, 255};
    uint8_t out[4];
    g_autoptr(AgogeCall) invert = agoge_call_new(rig->program, "invert");

    agoge_call_set_shaped_input(invert, "in", type, in, &(AgogeShape){2, {2, 2}});
    agoge_call_set_shaped_output(invert, "out", type, out, &(AgogeShape){2, {2, 2}});
    for (in[0] = 0; in[0] < 2; in[0]++) {
        run(invert);
        for (size_t i = 0; i < sizeof in; i++)
            g_assert_cmpuint(out[i], ==, 255 - in[i]);
    }
}

static void test_lending(gconstpointer data)
{
    const Rig *rig = data;
    const AgogeDevice *device = agoge_program_get_device(rig->program);
    float x[4];
    g_autoptr(GError) error = NULL;
    g_autoptr(AgogeResident) resident = agoge_resident_new(
        rig->session, device, agoge_type_from_name("float"), &(AgogeShape){1, {4}}, NULL, NULL);
    cl_mem mem = agoge_resident_get_cl_mem(resident, NULL);
    AgogeOpenCL opencl;

    if (!agoge_session_get_opencl(rig->session, device, &opencl, &error)) {
        g_assert_true(rig == &rigs[AGOGE_SESSION_ISOLATED] && !mem);
        g_assert_nonnull(strstr(error->message, "AGOGE_SESSION_IN_PROCESS"));
        return;
    }
    for (int i = 1; i <= 100; i++)
        clEnqueueFillBuffer(opencl.queue, mem, &(float){(float)i}, sizeof(float), 0, sizeof x, 0,
                            NULL, NULL);
    g_assert_false(agoge_resident_read(resident, x, sizeof x - 1, NULL));
    g_assert_true(agoge_resident_read(resident, x, sizeof x, NULL));
    assert_floats(x, 100, 100, 100, 100);
}

static void test_cancelling(gconstpointer data)
{
    const Rig *rig = data;
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(AgogeCall) add = agoge_call_new(rig->program, "add");
    g_autoptr(GError) error = NULL;

    agoge_call_set_value(add, "a", "1");
    agoge_call_set_value(add, "b", "2");
    agoge_session_set_cancellable(rig->session, cancellable);
    g_cancellable_cancel(cancellable);
    g_assert_false(agoge_call_run(add, &error));
    g_assert_error(error, AGOGE_ERROR, AGOGE_ERROR_CANCELLED);
    agoge_session_set_cancellable(rig->session, NULL);
    run(add);
}

static void test_a_read_that_fails_gives_nothing(void)
{
    g_autoptr(AgogeSession) session = agoge_session_new(AGOGE_SESSION_ISOLATED);
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(GError) error = NULL;
    float x[2] = {1, 2};
    g_autoptr(AgogeResident) resident = agoge_resident_new(
        session, NULL, agoge_type_from_name("float"), &(AgogeShape){1, {2}}, NULL, NULL);

    agoge_session_set_cancellable(session, cancellable);
    g_cancellable_cancel(cancellable);
    g_assert_false(agoge_resident_read(resident, x, sizeof x, &error));
    g_assert_error(error, AGOGE_ERROR, AGOGE_ERROR_CANCELLED);
    assert_floats(x, 1, 2);
}

static void test_failed_build(void)
{
    g_autoptr(AgogeProgram) program =
        agoge_program_new_from_text(rigs[0].session, "\nkernel void k() { oops(); }");
    g_autoptr(AgogeCall) call = agoge_call_new(program, NULL);
    g_autoptr(GError) error = NULL;

    g_assert_false(agoge_call_run(call, &error));
    g_assert_error(error, AGOGE_ERROR, AGOGE_ERROR_BUILD);
    g_assert_cmpint(agoge_error_get_cl_status(error), ==, CL_BUILD_PROGRAM_FAILURE);
    g_assert_nonnull(strstr(agoge_program_get_log(program), "oops"));
    g_assert_false(agoge_program_build(program, NULL));
    g_assert_false(agoge_program_set_option(program, "define", "N=1", NULL));
}

static void test_grid_formulas(void)
{
    g_autoptr(AgogeProgram) program = agoge_program_new_from_text(
        rigs[0].session, "kernel void k(global float *x, int parts)\n"
                         "{ x[0] = get_global_size(0); x[1] = get_local_size(0); }");
    g_assert_true(agoge_program_set_option(program, "global", "len(x) / parts", NULL));
    g_assert_true(agoge_program_set_option(program, "local", "6 / parts", NULL));
    g_autoptr(AgogeCall) call = agoge_call_new(program, NULL);
    float x[24] = {0};

    agoge_call_set_output(call, "x", AGOGE_FLOAT, x, G_N_ELEMENTS(x));
    agoge_call_set_integer(call, "parts", 2);
    run(call);
    assert_floats(x, 12, 3);
    agoge_call_set_integer(call, "parts", 3);
    run(call);
    assert_floats(x, 8, 2);
    agoge_call_set_global(call, 1, (size_t[]){4});
    run(call);
    assert_floats(x, 4, 2);
    agoge_call_set_integer(call, "parts", 7);
    assert_refused(call, "0 is not a size");
}

static void test_queueing(gconstpointer data)
{
    const Rig *rig = data;
    float x[4] = {1, 2, 3, 4};
    g_autofree char *printed = NULL;
    g_autoptr(AgogeResident) resident =
        agoge_resident_new(rig->session, agoge_program_get_device(rig->program),
                           agoge_type_from_name("float"), &(AgogeShape){1, {4}}, x, NULL);
    AgogeCall *scale = agoge_call_new(rig->program, "scale");

    agoge_call_set_resident(scale, "x", resident);
    agoge_call_set_integer(scale, "plus", 1);
    for (int factor = 2; factor <= 3; factor++) {
        agoge_call_set_integer(scale, "factor", factor);
        g_assert_true(agoge_call_queue(scale, NULL));
    }
    agoge_call_free(scale);
    g_assert_true(agoge_session_wait(rig->session, &printed, NULL));
    g_assert_null(printed);
    g_assert_true(agoge_resident_read(resident, x, sizeof x, NULL));
    assert_floats(x, 10, 16, 22, 28);
}

static void test_proofs_are_for_each_argument(void)
{
    static const struct {
        const char *body;
        bool is_x_proven;
    } cases[] = {
        {"x[i] = where[where[i]];", true},
        {"x[where[i] & 7] = 1;", true},
        {"if (where[i] & 1) x[i + n] = 1;", true},
        {"if (where[i] & 1) x[i + n + 1] = 1;", false},
        {"if (where[i] & 1) x[i - 1] = 1;", false},
        {"if (where[i] & 1) vstore2((int2)1, 0, x + i + n);", false},
        {"if (where[i] & 1) x[i + n + step] = 1;", false},
        {"x[where[i]] = 1;", false},
        {"atomic_inc(x + where[i]);", false},
        {"x[i] = 1; ((global int *)where)[where[i]] = 1;", true},
        {"if (where[i] & 1) x[i] = x[i + n + 1];", false},
        {"global int *p = where[i] ? x : x + 9; *p = 1;", false},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strdup_printf(
            "kernel void k(global int *x, global const int *where, int n, /*iteration*/ int step)"
            "{ int i = get_global_id(0); %s }",
            cases[i].body);
        g_autoptr(AgogeProgram) program = agoge_program_new_from_text(rigs[0].session, text);
        g_autoptr(AgogeCall) call = agoge_call_new(program, NULL);
        g_autoptr(AgogeResident) array =
            agoge_resident_new(rigs[0].session, agoge_program_get_device(program),
                               agoge_type_from_name("int"), &(AgogeShape){1, {8}}, NULL, NULL);

        agoge_call_set_resident(call, "x", array);
        agoge_call_set_resident(call, "where", array);
        agoge_call_set_integer(call, "n", 4);
        agoge_call_set_global(call, 1, (size_t[]){4});
        agoge_call_set_iterations(call, 2);
        g_assert_nonnull(agoge_call_plan(call, NULL));
        if (call->proof[0] != cases[i].is_x_proven)
            g_test_fail_printf("%s", cases[i].body);
    }
}

static void test_large_copies(void)
{
    size_t length = (5 << 20) + 3;
    g_autofree uint32_t *from = g_new(uint32_t, length);
    g_autofree uint32_t *to = g_new0(uint32_t, length + 1);

    for (size_t i = 0; i < length; i++)
        from[i] = (uint32_t)i + 1;
    agoge_copy_bytes(to, from, length * sizeof *to);
    g_assert_cmpuint(to[length], ==, 0);
    agoge_copy_bytes(to + 1, to, length * sizeof *to);
    g_assert_cmpmem(to + 1, length * sizeof *to, from, length * sizeof *from);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        GTestDataFunc test;
    } tests[] = {
        {"positions-and-allocated-outputs", test_positions_and_allocated_outputs},
        {"mistakes-wait-for-the-run", test_mistakes_wait_for_the_run},
        {"runs-reuse-what-still-fits", test_runs_reuse_what_still_fits},
        {"structs", test_structs},
        {"shared-and-overlapping-memory", test_shared_and_overlapping_memory},
        {"image-outputs", test_image_outputs},
        {"lending", test_lending},
        {"cancelling", test_cancelling},
        {"repeating", test_repeating},
        {"queueing", test_queueing},
        {"facts", test_errors_have_facts_and_keep_the_callers_text},
    };

    g_test_init(&argc, &argv, NULL);
    for (unsigned flags = 0; flags < G_N_ELEMENTS(rigs); flags++) {
        rigs[flags].session = agoge_session_new(flags);
        rigs[flags].program = agoge_program_new_from_text(rigs[flags].session, source);
        for (size_t i = 0; i < G_N_ELEMENTS(tests); i++) {
            g_autofree char *path =
                g_strdup_printf("/call/%s/%s", flags ? "in-process" : "isolated", tests[i].name);
            g_test_add_data_func(path, &rigs[flags], tests[i].test);
        }
    }
    g_test_add_func("/call/proofs-are-for-each-argument", test_proofs_are_for_each_argument);
    g_test_add_func("/call/large-copies", test_large_copies);
    g_test_add_func("/call/failed-read", test_a_read_that_fails_gives_nothing);
    g_test_add_func("/call/failed-build", test_failed_build);
    g_test_add_func("/call/grid-formulas", test_grid_formulas);

    int status = g_test_run();
    for (size_t i = 0; i < G_N_ELEMENTS(rigs); i++) {
        agoge_program_unref(rigs[i].program);
        agoge_session_unref(rigs[i].session);
    }
    return status;
}
