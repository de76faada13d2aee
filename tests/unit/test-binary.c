/* The stored form of .clbin files. When one of these tests fails, files that users have saved would
 * be misread: see "Layout" in docs/formats.md. Once released, a stored file never
 * changes. To make a new one, run `test-binary --store X.cl X.clbin` in tests/stored. */
#include <agoge/job.h>

#include "api/job/job.h"
#include "exec/binary/binary.h"
#include "model/body.h"

static char *get_stored_path(const char *format)
{
    g_autofree char *name = g_strdup_printf("format-%s.clbin", format);
    return g_test_build_filename(G_TEST_DIST, "stored", name, NULL);
}

static void test_same_bytes(void)
{
    g_autofree char *path = get_stored_path("2.1");
    g_autoptr(GError) error = NULL;
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GBytes) stored = g_file_load_bytes(file, NULL, NULL, &error);
    g_assert_no_error(error);
    g_autoptr(AgogeBinary) binary = agoge_binary_decode(stored, path, &error);
    g_assert_no_error(error);

    g_autoptr(GBytes) again = agoge_binary_encode(binary);
    g_assert_true(g_bytes_equal(again, stored));
    g_assert_cmpstr(binary->device_name, ==, "no device");
    g_assert_cmpstr(binary->options, ==, "-cl-mad-enable");

    const AgogeRewrite *rewrite = agoge_binary_find_variant(binary, "tally")->rewrite;
    const AgogeSite *last = &rewrite->sites[rewrite->n_sites - 1];
    AgogePlace place = agoge_rewrite_get_place(rewrite, last);
    g_assert_cmpstr(place.file, ==, "format-1.1.cl");
    g_assert_cmpuint(place.line, ==, 17);
    g_assert_cmpuint(last->use, ==, AGOGE_SITE_IS_ATOMIC);
    g_assert_cmpstr(rewrite->names[rewrite->objects[rewrite->targets[last->first_target]].name], ==,
                    "bins");
}

/* Each file was built from stored/format-1.1.cl with -D BINS=5. */
static void test_same_plan(const void *format)
{
    g_autofree char *path = get_stored_path(format);
    const char *words[] = {path, "-k", "tally", "items=zeros:12", "n=4", NULL};
    g_autoptr(AgogeSettings) settings = agoge_settings_parse("args", words, NULL);
    g_autoptr(AgogeSession) session = agoge_session_new(AGOGE_SESSION_ISOLATED);
    g_autoptr(AgogeJob) job = agoge_job_new(session, settings);
    g_autoptr(GError) error = NULL;

    agoge_job_plan(job, &error);
    g_assert_no_error(error);
    const AgogePlan *plan = agoge_result_get_plan(agoge_job_get_result(job));
    const AgogeParam *const *params = agoge_plan_get_kernel(plan)->params;
    g_assert_cmpuint(agoge_plan_get_grid(plan)->global[0], ==, 12);
    g_assert_cmpuint(agoge_plan_get_grid(plan)->local[0], ==, 4);
    g_assert_cmpuint(agoge_shape_get_length(&agoge_plan_get_argument(plan, 1)->shape), ==, 48);
    g_assert_cmpuint(agoge_shape_get_length(&agoge_plan_get_argument(plan, 2)->shape), ==, 5);
    g_assert_cmpuint(params[0]->type->size, ==, 32);
    g_assert_cmpstr(params[0]->type->fields[2].type->enumerators[1].name, ==, "ON");
    g_assert_cmpint(params[2]->use & AGOGE_USE_ACCUMULATED, !=, 0);
    g_assert_cmpfloat(params[3]->range[1], ==, 9);
    g_assert_true(params[4]->is_iteration);
}

#define ASSERT_STEPS(step, ...)                           \
    G_STMT_START                                          \
    {                                                     \
        const size_t values[] = {__VA_ARGS__};            \
        for (size_t i = 0; i < G_N_ELEMENTS(values); i++) \
            g_assert_cmpuint(values[i], ==, (step)*i);    \
    }                                                     \
    G_STMT_END

/* These are stored as numbers, so a new one goes at the end, and takes a new format. */
static void test_same_numbers(void)
{
    ASSERT_STEPS(1, AGOGE_OP_CONSTANT, AGOGE_OP_UNKNOWN, AGOGE_OP_TRIP, AGOGE_OP_GLOBAL_ID,
                 AGOGE_OP_LOCAL_ID, AGOGE_OP_GROUP_ID, AGOGE_OP_GLOBAL_SIZE, AGOGE_OP_LOCAL_SIZE,
                 AGOGE_OP_GROUP_COUNT, AGOGE_OP_GLOBAL_OFFSET, AGOGE_OP_IMAGE_SIZE, AGOGE_OP_LOAD,
                 AGOGE_OP_CAST, AGOGE_OP_ADD, AGOGE_OP_SUBTRACT, AGOGE_OP_MULTIPLY, AGOGE_OP_DIVIDE,
                 AGOGE_OP_REMAINDER, AGOGE_OP_SHIFT_LEFT, AGOGE_OP_SHIFT_RIGHT, AGOGE_OP_AND,
                 AGOGE_OP_OR, AGOGE_OP_XOR, AGOGE_OP_MIN, AGOGE_OP_MAX, AGOGE_OP_SELECT,
                 AGOGE_OP_LESS, AGOGE_OP_EQUAL, AGOGE_OP_NOT, AGOGE_OP_BOTH, AGOGE_OP_EITHER,
                 AGOGE_N_OPS);
    ASSERT_STEPS(1, AGOGE_ATOMIC_NONE, AGOGE_ATOMIC_ADD, AGOGE_ATOMIC_MIN, AGOGE_ATOMIC_MAX,
                 AGOGE_ATOMIC_AND, AGOGE_ATOMIC_OR, AGOGE_ATOMIC_XOR, AGOGE_ATOMIC_EXCHANGE);
    ASSERT_STEPS(1, AGOGE_CHAR, AGOGE_UCHAR, AGOGE_SHORT, AGOGE_USHORT, AGOGE_INT, AGOGE_UINT,
                 AGOGE_LONG, AGOGE_ULONG);
    ASSERT_STEPS(1, AGOGE_KIND_SCALAR, AGOGE_KIND_BUFFER, AGOGE_KIND_LOCAL, AGOGE_KIND_IMAGE,
                 AGOGE_KIND_SAMPLER);
    ASSERT_STEPS(1, AGOGE_SPACE_PRIVATE, AGOGE_SPACE_GLOBAL, AGOGE_SPACE_CONSTANT,
                 AGOGE_SPACE_LOCAL);
    ASSERT_STEPS(1, AGOGE_ACCESS_READ_WRITE, AGOGE_ACCESS_READ_ONLY, AGOGE_ACCESS_WRITE_ONLY);
    ASSERT_STEPS(1, AGOGE_IMAGE_1D, AGOGE_IMAGE_2D, AGOGE_IMAGE_3D, AGOGE_IMAGE_1D_ARRAY,
                 AGOGE_IMAGE_2D_ARRAY);
    ASSERT_STEPS(1, AGOGE_PIXELS_UNKNOWN, AGOGE_PIXELS_FLOAT, AGOGE_PIXELS_INT, AGOGE_PIXELS_UINT);
}

/* A body's tables are stored as their bytes. */
static void test_same_tables(void)
{
#define ACCESS(member) offsetof(AgogeBodyAccess, member)
#define CALLS(member) offsetof(AgogeCalls, member)
    ASSERT_STEPS(4, ACCESS(memory), ACCESS(offset), ACCESS(size), ACCESS(axis), ACCESS(guard),
                 ACCESS(loop), ACCESS(use), ACCESS(atomic), ACCESS(uses_result), ACCESS(spot.file),
                 ACCESS(spot.line), ACCESS(spot.column), sizeof(AgogeBodyAccess));
    ASSERT_STEPS(4, CALLS(global_id), CALLS(local_id), CALLS(group_id), CALLS(global_size),
                 CALLS(local_size), CALLS(group_count), sizeof(AgogeCalls));
    ASSERT_STEPS(4, offsetof(AgogeNode, op), offsetof(AgogeNode, a), offsetof(AgogeNode, b),
                 offsetof(AgogeNode, c), offsetof(AgogeNode, value));
    ASSERT_STEPS(4, offsetof(AgogeLoop, parent), offsetof(AgogeLoop, trip),
                 offsetof(AgogeLoop, again), sizeof(AgogeLoop));
    ASSERT_STEPS(4, offsetof(AgogeFixedArray, name), offsetof(AgogeFixedArray, space),
                 offsetof(AgogeFixedArray, element_size), offsetof(AgogeFixedArray, rank),
                 offsetof(AgogeFixedArray, size));
    g_assert_cmpuint(offsetof(AgogeBodyOutline, barrier), ==, 28);
    g_assert_cmpuint(offsetof(AgogeBodyOutline, gave_up), ==, 40);
    g_assert_cmpuint(offsetof(AgogeBodyOutline, barrier_guard), ==, 52);

    /* A stored kernel writes these. */
    ASSERT_STEPS(8, offsetof(AgogeNote, kind), offsetof(AgogeNote, object),
                 offsetof(AgogeNote, item[0]), offsetof(AgogeNote, item[1]),
                 offsetof(AgogeNote, item[2]), offsetof(AgogeNote, offset),
                 offsetof(AgogeNote, detail));
    g_assert_cmpuint(offsetof(AgogeLog, notes), ==, 128);
    g_assert_cmpuint(sizeof(AgogeLog), ==, 65536);
}

static int store(const char *source, const char *path)
{
    static const AgogeDevice device = {
        .name = "no device", .platform_name = "no platform", .driver_version = "1.0"};
    const char *defines[] = {"BINS=5", NULL};
    const char *words[] = {source, "-D", defines[0], NULL};
    g_autoptr(AgogeSettings) settings = agoge_settings_parse("args", words, NULL);
    g_autoptr(AgogeSession) session = agoge_session_new(AGOGE_SESSION_ISOLATED);
    g_autoptr(AgogeJob) job = agoge_job_new(session, settings);
    g_autoptr(GError) error = NULL;

    agoge_job_analyze(job, &error);
    g_assert_no_error(error);
    g_autoptr(GBytes) code = g_bytes_new_static("code", 4);
    g_autoptr(AgogeBinary) binary =
        agoge_binary_new(&device, "-cl-mad-enable", defines,
                         agoge_result_get_signature(agoge_job_get_result(job)), code);
    g_autoptr(AgogeRewrite) rewrite =
        agoge_analyzer_rewrite(agoge_session_get_analyzer(session), agoge_job_get_source(job, 0),
                               NULL, "tally", AGOGE_PASS_BOUNDS, NULL, &error);
    g_assert_no_error(error);
    agoge_binary_add_variant(binary, "tally", rewrite, code);
    g_autoptr(GBytes) bytes = agoge_binary_encode(binary);
    return !g_file_set_contents(path, g_bytes_get_data(bytes, NULL),
                                (gssize)g_bytes_get_size(bytes), NULL);
}

int main(int argc, char **argv)
{
    if (argc == 4 && g_str_equal(argv[1], "--store"))
        return store(argv[2], argv[3]);

    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/binary/same-bytes", test_same_bytes);
    g_test_add_data_func("/binary/same-plan/1.1", "1.1", test_same_plan);
    g_test_add_data_func("/binary/same-plan/2.1", "2.1", test_same_plan);
    g_test_add_func("/binary/same-numbers", test_same_numbers);
    g_test_add_func("/binary/same-tables", test_same_tables);
    return g_test_run();
}
