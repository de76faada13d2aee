/* Plans for a kernel that has no body, on a small device whose limits are easy to reach. */
#include <agoge/error.h>

#include "assert-text.h"
#include "draft/plan.h"
#include "model/array.h"
#include "model/signature.h"
#include "plan/planner.h"

static const AgogeImageFormat image_formats[] = {{4, AGOGE_UCHAR, true}, {4, AGOGE_FLOAT, false}};
static const AgogeDevice small_device = {.name = "Small",
                                         .max_group_size = 256,
                                         .max_item_sizes = {256, 256, 16},
                                         .global_memory = 3 << 20,
                                         .max_buffer_size = 2 << 20,
                                         .local_memory = 48 << 10,
                                         .max_constant_size = 64 << 10,
                                         .max_parameter_size = 1024,
                                         .has_images = true,
                                         .max_image_2d = {512, 512},
                                         .n_image_formats = G_N_ELEMENTS(image_formats),
                                         .image_formats = image_formats};

typedef struct {
    AgogeSignature *signature;
    AgogeKernel *kernel;
    AgogeDiagnostics *notes;
    AgogeArray *given; /* for `a`, or NULL */
    bool only_looks;
    GError *error;
} Fixture;

static AgogeParam *add(Fixture *fixture, const char *name, AgogeKind kind, AgogeAccess access,
                       const char *type)
{
    return agoge_kernel_add_param(fixture->kernel, &(AgogeParam){.name = name,
                                                                 .kind = kind,
                                                                 .space = AGOGE_SPACE_GLOBAL,
                                                                 .access = access,
                                                                 .type = agoge_type_from_name(type),
                                                                 .type_name = type,
                                                                 .image_kind = AGOGE_IMAGE_2D});
}

/* kernel void k(global const float *a, global float *c) */
static void set_up(Fixture *fixture, gconstpointer data)
{
    fixture->signature = agoge_signature_new();
    fixture->kernel =
        agoge_signature_add_kernel(fixture->signature, "k", &(AgogePlace){"k.cl", 1, 1});
    fixture->notes = agoge_diagnostics_new();
    add(fixture, "a", AGOGE_KIND_BUFFER, AGOGE_ACCESS_READ_ONLY, "float");
    add(fixture, "c", AGOGE_KIND_BUFFER, AGOGE_ACCESS_READ_WRITE, "float");
}

static void tear_down(Fixture *fixture, gconstpointer data)
{
    agoge_signature_unref(fixture->signature);
    agoge_diagnostics_free(fixture->notes);
    agoge_array_unref(fixture->given);
    g_assert_no_error(fixture->error);
}

static AgogePlan *try_plan(Fixture *fixture, const char *line)
{
    g_autofree char *whole = g_strconcat("k.cl ", line, NULL);
    g_auto(GStrv) words = g_strsplit(whole, " ", -1);
    g_autoptr(AgogeSettings) settings =
        agoge_settings_parse("run", (const char *const *)words, NULL);

    if (fixture->given)
        agoge_settings_set_array(settings, "a", fixture->given);
    AgogePlanRequest request = {.signature = fixture->signature,
                                .kernel = fixture->kernel,
                                .settings = settings,
                                .device = &small_device,
                                .will_launch = !fixture->only_looks};
    return agoge_plan_new(&request, fixture->notes, &fixture->error);
}

static void assert_plan_refused(Fixture *fixture, const char *line, const char *part)
{
    g_assert_null(try_plan(fixture, line));
    assert_refused(&fixture->error, part);
}

/* `expected` is the grid, and then each argument as the command line would spell it. */
static void assert_plan(Fixture *fixture, const char *line, const char *expected)
{
    g_autoptr(AgogePlan) plan = try_plan(fixture, line);
    g_assert_no_error(fixture->error);
    const AgogeGrid *grid = agoge_plan_get_grid(plan);
    g_autoptr(GString) text = g_string_new(NULL);

    for (unsigned axis = 0; axis < grid->rank; axis++)
        g_string_append_printf(text, "%s%zu", axis ? "x" : "", grid->global[axis]);
    for (size_t i = 0; i < fixture->kernel->n_params; i++) {
        const AgogeArgument *argument = agoge_plan_get_argument(plan, i);
        g_assert_cmpuint(strlen(argument->why), >, 0);
        g_string_append_printf(text, " %s", argument->value ? argument->value : "(array)");
    }
    g_assert_cmpstr(text->str, ==, expected);
}

static const char *get_last_note(const Fixture *fixture)
{
    size_t count = agoge_diagnostics_get_count(fixture->notes);
    return count ? agoge_diagnostics_get(fixture->notes, count - 1)->message : NULL;
}

static void test_grid(Fixture *fixture, gconstpointer data)
{
    assert_plan(fixture, "a=iota:6x4", "6x4 iota:6x4 zeros:6x4");
    assert_plan(fixture, "a=ones:2x3x4x5", "2x3x20 ones:2x3x4x5 zeros:2x3x20");
    assert_plan(fixture, "a=ones:10 --offset 4", "6 ones:10 zeros:10");
    assert_plan(fixture, "a=like:c c=ones:7", "7 like:c ones:7");
    assert_plan(fixture, "--global 8", "8 random:8 zeros:8");
    assert_plan(fixture, "--local 3", "1026 random:1026 zeros:1026");
    assert_plan_refused(
        fixture, "--global 345x912 --local 13x3",
        "in x (dimension 0), 345 is not a multiple of 13, but a local size of 3, 5, 15 or 23");
    assert_plan_refused(fixture, "--local 32x32",
                        "groups of 1024 work-items, but Small allows 256");
    assert_plan_refused(fixture, "--local 1x1x32", "32 in z");

    memcpy(fixture->kernel->required_local, (size_t[]){8, 4, 1}, 3 * sizeof(size_t));
    assert_plan_refused(fixture, "--local 4x8", "requires 8x4");
    g_autoptr(AgogePlan) plan = try_plan(fixture, "--global 16x16");
    g_assert_cmpuint(agoge_plan_get_grid(plan)->local[1], ==, 4);
}

static void test_missing_values(Fixture *fixture, gconstpointer data)
{
    add(fixture, "gain", AGOGE_KIND_SCALAR, AGOGE_ACCESS_READ_ONLY, "float");
    assert_plan(fixture, "--global 4", "4 random:4 zeros:4 1");
    assert_contains(get_last_note(fixture), "made up a=random and gain=1");
    assert_plan_refused(fixture, "-o c=c.npy", "'a' (float) and 'gain' (float)");
    assert_plan_refused(fixture, "gian=2", "did you mean 'gain'?");
    assert_plan_refused(fixture, "--memory gain=use-host", "passed by value");
    assert_plan_refused(fixture, "gain=0,5", "with a point");

    fixture->only_looks = true;
    assert_plan(fixture, "--global 4 --local 3 -o c=c.npy", "4 random:4 zeros:4 1");
    assert_plan_refused(fixture, "gain=x", "argument 'gain'");
}

static void test_limits(Fixture *fixture, gconstpointer data)
{
    add(fixture, "tile", AGOGE_KIND_LOCAL, AGOGE_ACCESS_READ_WRITE, "float4");
    assert_plan(fixture, "--global 64 --local 16", "64 random:64 zeros:64 16");
    assert_plan_refused(fixture, "tile=4096", "64 KiB (65536 bytes), but Small allows 48 KiB");
    assert_plan_refused(fixture, "a=random:1000000x1000000", "allows 2 MiB");
    assert_plan_refused(fixture, "a=ones:500000", "'a' and 'c' would take");
    assert_plan_refused(fixture, "a=zeros:0", "'a': the value is empty");

    agoge_kernel_edit_param(fixture->kernel, 0)->space = AGOGE_SPACE_CONSTANT;
    assert_plan_refused(fixture, "a=ones:20000", "of constant memory");
    add(fixture, "x", AGOGE_KIND_SCALAR, AGOGE_ACCESS_READ_ONLY, "double2");
    assert_plan_refused(fixture, "x=1", "cl_khr_fp64");
}

static void test_marks(Fixture *fixture, gconstpointer data)
{
    agoge_kernel_set_size_mark(fixture->kernel, 0, "w, h");
    agoge_kernel_set_size_mark(fixture->kernel, 1, "h * 2, a.x");
    add(fixture, "w", AGOGE_KIND_SCALAR, AGOGE_ACCESS_READ_ONLY, "int")->value_mark = "5";
    add(fixture, "h", AGOGE_KIND_SCALAR, AGOGE_ACCESS_READ_ONLY, "int");

    assert_plan(fixture, "h=3", "5x3 random:5x3 zeros:6x5 5 3");
    assert_plan(fixture, "a=ones:7x2", "7x2 ones:7x2 zeros:4x7 7 2");
    assert_plan(fixture, "w=2", "2x64 random:2x64 zeros:128x2 2 64");
    assert_plan(fixture, "a=ones:7x2 c=ones:3", "7x2 ones:7x2 ones:3 7 2");
    assert_contains(get_last_note(fixture), "asks for 28");
    assert_plan_refused(fixture, "h=-1", "not a length");

    agoge_kernel_set_size_mark(fixture->kernel, 1, "len(a) / local.x + N");
    assert_plan(fixture, "a=ones:256x1 -DN=1", "256x1 ones:256x1 zeros:5 256 1");
    agoge_kernel_set_size_mark(fixture->kernel, 1, "local.x + hh");
    assert_plan_refused(fixture, "h=1", "did you mean 'h'?");
}

static void test_output_in_a_callers_memory(Fixture *fixture, gconstpointer data)
{
    float memory[] = {1, 2, 3};
    agoge_kernel_edit_param(fixture->kernel, 0)->access = AGOGE_ACCESS_WRITE_ONLY;
    fixture->given =
        agoge_array_wrap(agoge_type_from_name("float"), &(AgogeShape){1, {3}}, memory, NULL, NULL);

    g_autoptr(AgogePlan) plan = try_plan(fixture, "--memory c=use-host");
    g_assert_cmpfloat(memory[2], ==, 3);
    g_autoptr(AgogeArray) value = agoge_plan_make_value(plan, 0, NULL);
    g_assert_true(agoge_array_get_data(value) == memory);
    g_assert_cmpfloat(memory[2], ==, 0);
    g_assert_cmpint(agoge_plan_get_argument(plan, 0)->memory, ==, AGOGE_MEMORY_WRITE_ONLY);
    g_assert_cmpint(agoge_plan_get_argument(plan, 1)->memory, ==,
                    AGOGE_MEMORY_READ_WRITE | AGOGE_MEMORY_USE_HOST);
}

static void test_images(Fixture *fixture, gconstpointer data)
{
    AgogeParam *a = agoge_kernel_edit_param(fixture->kernel, 0);
    add(fixture, "out", AGOGE_KIND_IMAGE, AGOGE_ACCESS_WRITE_ONLY, "image2d_t");
    add(fixture, "s", AGOGE_KIND_SAMPLER, AGOGE_ACCESS_READ_ONLY, "sampler_t");
    fixture->given =
        agoge_array_new_private(agoge_type_from_name("uchar"), &(AgogeShape){3, {3, 5, 4}});
    agoge_array_set_flags(fixture->given, AGOGE_ARRAY_PICTURE | AGOGE_ARRAY_CHANNELS);

    assert_plan(fixture, "s=linear",
                "5x4 (array) zeros:5x4 zeros:5x4 unnormalized,clamp-to-edge,linear");
    assert_plan_refused(fixture, "s=repeat", "add 'normalized'");
    assert_plan_refused(fixture, "s=lineer", "did you mean 'linear'?");
    assert_plan_refused(fixture, "out=zeros:513x2", "513 pixels in x, but Small allows 512");

    a->type = agoge_type_from_name("float4");
    g_autoptr(AgogePlan) widened = try_plan(fixture, "s=clamp");
    g_autoptr(AgogeArray) pixels = agoge_plan_make_value(widened, 0, NULL);
    g_assert_cmpfloat(((float *)agoge_array_get_data(pixels))[3], ==, 255);

    a->type = NULL;
    a->kind = AGOGE_KIND_IMAGE;
    g_autoptr(AgogePlan) plan = try_plan(fixture, "s=clamp");
    g_assert_cmpuint(agoge_plan_get_argument(plan, 2)->format.channels, ==, 3);
    g_assert_cmpuint(agoge_plan_get_argument(plan, 2)->device_format.channels, ==, 4);
    assert_contains(get_last_note(fixture), "no rgb8 images, so they are converted to rgba8");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add("/plan/grid", Fixture, NULL, set_up, test_grid, tear_down);
    g_test_add("/plan/missing-values", Fixture, NULL, set_up, test_missing_values, tear_down);
    g_test_add("/plan/limits", Fixture, NULL, set_up, test_limits, tear_down);
    g_test_add("/plan/marks", Fixture, NULL, set_up, test_marks, tear_down);
    g_test_add("/plan/output-in-a-callers-memory", Fixture, NULL, set_up,
               test_output_in_a_callers_memory, tear_down);
    g_test_add("/plan/images", Fixture, NULL, set_up, test_images, tear_down);
    return g_test_run();
}
