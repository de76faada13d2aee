/* What bands of a grid touch, and the body's way through the cache. */
#include "draft/plan.h"
#include "plan/planner.h"
#include "reach/footprint.h"
#include "read-source.h"

static const char source[] =
    "kernel void stencil(global const float *a, global float *b, int w, int h) {\n"
    "    int x = get_global_id(0), y = get_global_id(1);\n"
    "    if (x >= w || y >= h) return;\n"
    "    b[y * w + x] = a[max(y - 1, 0) * w + x] + a[min(y + 1, h - 1) * w + x];\n"
    "}\n"
    "kernel void count(global const uchar *a, global int *bins, global int *last) {\n"
    "    atomic_inc(&bins[a[get_global_id(0)]]);\n"
    "    if (atomic_max(last, 1)) barrier(CLK_LOCAL_MEM_FENCE);\n"
    "}\n"
    "kernel void gather(global const int *at, global const float *a, global float *b) {\n"
    "    b[get_global_id(0)] =\n"
    "        a[at[get_global_id(0)]];\n"
    "}\n"
    "kernel void blur(read_only image2d_t a, write_only image2d_t b) {\n"
    "    int2 p = (int2)(get_global_id(0), get_global_id(1));\n"
    "    write_imagef(b, p, read_imagef(a, p + (int2)(0, 2)));\n"
    "}\n"
    "typedef struct __attribute__((packed)) { char tag; int at; } Entry;\n"
    "kernel void packed(global const Entry *e, global const float *a, global float *b) {\n"
    "    b[get_global_id(0)] = a[e[get_global_id(0)].at];\n"
    "}\n"
    "kernel void cast(global const uchar *e, global const float *a, global float *b) {\n"
    "    b[get_global_id(0)] = a[((global const Entry *)e)[get_global_id(0)].at];\n"
    "}\n"
    "kernel void shared(global float *a) {\n"
    "    global float *local p;\n"
    "    p = a;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    if (get_local_id(0) == 1) p += 5;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    if (get_local_id(0) == 0) *p = 1;\n"
    "}\n";

static AgogeSignature *signature;

static AgogeFootprint *measure(const char *kernel, const char *values, AgogeBand band,
                               bool trusts_data)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(AgogeSettings) settings = agoge_settings_new();
    g_autoptr(AgogeDiagnostics) notes = agoge_diagnostics_new();
    g_auto(GStrv) words = g_strsplit_set(values, " =", -1);
    for (char **word = words; *word; word += 2)
        agoge_settings_set_value(settings, word[0], word[1]);

    AgogePlanRequest request = {signature, agoge_signature_find_kernel(signature, kernel, NULL),
                                settings};
    g_autoptr(AgogePlan) plan = agoge_plan_new(&request, notes, &error);
    g_assert_no_error(error);
    return agoge_footprint_new(plan, &band, trusts_data);
}

#define assert_span(span, from, to)               \
    G_STMT_START                                  \
    {                                             \
        g_assert_cmpuint((span).first, ==, from); \
        g_assert_cmpuint((span).end, ==, to);     \
        g_assert_false((span).is_unknown);        \
    }                                             \
    G_STMT_END

static void test_halo(void)
{
    g_autofree AgogeFootprint *middle =
        measure("stencil", "a=iota:10x8", (AgogeBand){1, 3, 2}, false);
    assert_span(middle->arguments[0].read, 20, 60);
    assert_span(middle->arguments[0].written, 0, 0);
    assert_span(middle->arguments[1].written, 30, 50);
    g_assert_false(middle->knows_groups);

    g_autofree AgogeFootprint *top = measure("stencil", "a=iota:10x8", (AgogeBand){1, 0, 1}, false);
    assert_span(top->arguments[0].read, 0, 20);
}

static void test_atomics(void)
{
    g_autofree AgogeFootprint *footprint =
        measure("count", "a=zeros:1024", (AgogeBand){0, 256, 256}, false);
    const AgogeArgumentFootprint *bins = &footprint->arguments[1], *last = &footprint->arguments[2];
    assert_span(footprint->arguments[0].read, 256, 512);
    assert_span(bins->accumulated, 0, 256);
    g_assert_true(bins->atomic == AGOGE_ATOMIC_ADD && !bins->uses_result);
    g_assert_true(last->atomic == AGOGE_ATOMIC_MAX && last->uses_result);
    g_assert_true(footprint->knows_groups);
}

/* One work-item moves a pointer that lies in local memory, and another writes through it. */
static void test_shared_pointer(void)
{
    g_autofree AgogeFootprint *footprint =
        measure("shared", "a=zeros:8", (AgogeBand){0, 0, 2}, false);
    g_assert_cmpuint(footprint->arguments[0].written.end, >, 5);
}

static void test_indices_from_data(void)
{
    const char *values = "at=9,4,6,0 a=iota:10";
    g_autofree AgogeFootprint *blind = measure("gather", values, (AgogeBand){0, 1, 2}, false);
    g_assert_true(blind->arguments[1].read.is_unknown);
    g_assert_cmpuint(blind->arguments[1].read.place.line, ==, 12);

    g_autofree AgogeFootprint *seen = measure("gather", values, (AgogeBand){0, 1, 2}, true);
    assert_span(seen->arguments[1].read, 4, 7);
}

/* No index lies at a multiple of its size, and the least is in the middle. */
static void test_indices_from_packed_structs(void)
{
    g_autofree AgogeFootprint *footprint =
        measure("packed", "e=1,5,1,3,1,7 a=iota:10", (AgogeBand){0, 0, 3}, true);
    assert_span(footprint->arguments[1].read, 3, 8);

    g_autofree AgogeFootprint *cast =
        measure("cast", "e=1,5,0,0,0,1,3,0,0,0,1,7,0,0,0 a=iota:10", (AgogeBand){0, 0, 3}, true);
    assert_span(cast->arguments[1].read, 3, 8);
}

static void test_images(void)
{
    g_autofree AgogeFootprint *footprint =
        measure("blur", "a=zeros:10x8", (AgogeBand){1, 4, 4}, false);
    assert_span(footprint->arguments[0].read, 60, 80);
    assert_span(footprint->arguments[1].written, 40, 80);
}

static bool survives(const AgogeBody *body)
{
    g_autoptr(GVariant) variant = g_variant_ref_sink(agoge_body_to_variant(body));
    g_autoptr(AgogeBody) copy = agoge_body_from_variant(variant, body->outline.n_params);
    return copy;
}

static void test_damaged_body(void)
{
    const AgogeBody *body = agoge_kernel_get_body(agoge_signature_get_kernel(signature, 0));
    g_autoptr(GVariant) variant = g_variant_ref_sink(agoge_body_to_variant(body));
    g_assert_null(agoge_body_from_variant(variant, 3));

    g_autoptr(AgogeBody) copy = agoge_body_from_variant(variant, 4);
    g_assert_true(survives(copy));
    copy->accesses[0].memory = 4;
    g_assert_false(survives(copy));
    copy->accesses[0].memory = 0;
    copy->nodes[copy->n_nodes - 1].a = copy->n_nodes - 1;
    g_assert_false(survives(copy));
}

static void run_with_signature(gconstpointer test)
{
    AgogeAnalyzer *analyzer = agoge_analyzer_new();
    signature = read_with(analyzer, "k.cl", source, "", NULL);
    agoge_analyzer_free(analyzer);
    ((GTestFunc)test)();
    agoge_signature_unref(signature);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/footprint/halo", test_halo, run_with_signature);
    g_test_add_data_func("/footprint/atomics", test_atomics, run_with_signature);
    g_test_add_data_func("/footprint/indices-from-data", test_indices_from_data,
                         run_with_signature);
    g_test_add_data_func("/footprint/packed", test_indices_from_packed_structs, run_with_signature);
    g_test_add_data_func("/footprint/shared-pointer", test_shared_pointer, run_with_signature);
    g_test_add_data_func("/footprint/images", test_images, run_with_signature);
    g_test_add_data_func("/footprint/damaged-body", test_damaged_body, run_with_signature);
    return run_in_scratch_folder();
}
