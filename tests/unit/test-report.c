#include <agoge/value.h>

#include <math.h>

#include "report/json.h"

static AgogeArray *make(const char *type_name, const char *values, const char *shape_text)
{
    g_autoptr(GError) error = NULL;
    const AgogeType *type = agoge_type_from_name(type_name);
    g_autoptr(AgogeArray) array = agoge_value_parse(values, type, &error);
    AgogeShape shape;

    g_assert_no_error(error);
    if (!shape_text)
        return g_steal_pointer(&array);
    g_assert_true(agoge_shape_parse(shape_text, &shape, NULL));
    return agoge_array_view(array, type, &shape, 0);
}

static void assert_text(const AgogeArray *array, const char *expected)
{
    g_autofree char *text = agoge_array_to_text(array);
    g_assert_cmpstr(text, ==, expected);
}

static void assert_json(const AgogeArray *array, const char *expected)
{
    g_autoptr(JsonBuilder) json = json_builder_new();

    agoge_json_begin_object(json, NULL);
    agoge_json_add_array(json, "values", array);
    json_builder_end_object(json);
    g_autofree char *text = agoge_json_finish(json);
    g_autofree char *whole = g_strdup_printf("{\"values\":%s}\n", expected);
    g_assert_cmpstr(text, ==, whole);
}

static void test_numbers(void)
{
    static const char *const cases[][4] = {
        {"float", "0.1,2,nan,-inf", NULL, "[0.1, 2, nan, -inf]"},
        {"ulong", "18446744073709551615,0", NULL, "[18446744073709551615, 0]"},
        {"int3", "1,2,3,4,5,6", NULL, "[(1, 2, 3), (4, 5, 6)]"},
        {"int", "1,-20,3,400,5,6", "3x2", "  1  -20  3\n400    5  6"},
        {"int", "iota:1x2x2", NULL, "slice 0:\n0\n1\nslice 1:\n2\n3"},
        {"int", "iota:1000", NULL,
         "[0, 1, 2, ..., 997, 998, 999]\nshape 1000, minimum 0, maximum 999, mean 499.5"},
        {"short", "iota:200x2", NULL,
         "  0    1    2  ...  197  198  199\n200  201  202  ...  397  398  399\n"
         "shape 200x2, minimum 0, maximum 399, mean 199.5"},
        {"half", "fill:nan:300", NULL, "[nan, nan, nan, ..., nan, nan, nan]\nshape 300, 300 NaN"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(AgogeArray) array = make(cases[i][0], cases[i][1], cases[i][2]);
        assert_text(array, cases[i][3]);
    }
}

static void test_wide_rows_go_on_below(void)
{
    g_autoptr(AgogeArray) array = make("long", "fill:1000000000000000000:5x2", NULL);

    assert_text(
        array,
        "x from 0:\n"
        "1000000000000000000  1000000000000000000  1000000000000000000  1000000000000000000\n"
        "1000000000000000000  1000000000000000000  1000000000000000000  1000000000000000000\n"
        "x from 4:\n1000000000000000000\n1000000000000000000");
}

static void test_flags(void)
{
    g_autoptr(AgogeArray) text = make("uchar", "72,195,169,10,27,0,255,194,155,33,0,0", NULL);
    g_autoptr(AgogeArray) pixels = make("uchar", "iota:3x2x2", NULL);

    agoge_array_set_flags(text, AGOGE_ARRAY_TEXT);
    assert_text(text, "\"Hé\\n\\x1b\\0\\xff\\xc2\\x9b!\"");
    agoge_array_set_flags(pixels, AGOGE_ARRAY_PICTURE | AGOGE_ARRAY_CHANNELS);
    assert_text(pixels, "(0, 1, 2)    (3, 4, 5)\n(6, 7, 8)  (9, 10, 11)");
}

static void test_structs(void)
{
    const AgogeEnumerator phases[] = {{"SOLID", 0}, {"GAS", 1}};
    const AgogeField fields[] = {
        {"phase", agoge_type_enum("Phase", AGOGE_INT, phases, 2), 0},
        {"ids", agoge_type_array(agoge_type_from_name("int"), 2), 4},
    };
    int32_t data[] = {1, 2, 3, 7, 40, 50};
    g_autoptr(AgogeArray) array = agoge_array_wrap(agoge_type_struct("Cell", 12, 4, fields, 2),
                                                   &(AgogeShape){1, {2}}, data, NULL, NULL);

    assert_text(array, "#  phase       ids\n0    GAS    [2, 3]\n1      7  [40, 50]");
    assert_json(array, "[{\"phase\":\"GAS\",\"ids\":[2,3]},{\"phase\":7,\"ids\":[40,50]}]");
    g_assert_false(agoge_array_measure(array, &(AgogeStatistics){0}));
}

static void test_json_numbers(void)
{
    g_autoptr(AgogeArray) reals = make("float", "0.1,nan,inf,-inf,1e30,2", "3x2");
    g_autoptr(AgogeArray) large = make("ulong", "18446744073709551615,1", NULL);

    assert_json(reals, "[[0.1,\"nan\",\"inf\"],[\"-inf\",1e+30,2]]");
    assert_json(large, "[18446744073709551615,1]");
}

static void test_json_details(void)
{
    g_autoptr(JsonBuilder) json = json_builder_new();
    g_autoptr(JsonObject) details = json_object_new();

    json_object_set_string_member(details, "\xb5\"", "\xff[1]\x1f\n\\");
    json_object_set_double_member(details, "real", 0.1);
    json_object_set_null_member(details, "none");
    agoge_json_begin_object(json, NULL);
    agoge_json_add_count(json, "most", UINT64_MAX);
    agoge_json_add_members(json, details);
    json_builder_end_object(json);
    g_autofree char *text = agoge_json_finish(json);
    g_assert_cmpstr(text, ==,
                    "{\"most\":18446744073709551615,\"\u00b5\\\"\":\"\u00ff[1]\\u001f\\n\\\\\","
                    "\"real\":0.1,\"none\":null}\n");
}

static AgogeStatistics measure(const char *type, const char *values)
{
    g_autoptr(AgogeArray) array = make(type, values, NULL);
    AgogeStatistics statistics;

    g_assert_true(agoge_array_measure(array, &statistics));
    return statistics;
}

static void test_statistics(void)
{
    /* n whole numbers in a row have the variance (n^2 - 1) / 12, wherever they start. */
    AgogeStatistics far = measure("double", "linspace:1e12:1000000004999:5000");
    g_assert_cmpfloat_with_epsilon(far.mean, 1e12 + 2499.5, 1e-3);
    g_assert_cmpfloat_with_epsilon(far.deviation, sqrt((5000.0 * 5000 - 1) / 12), 1e-4);

    AgogeStatistics holes = measure("float", "nan,1,inf,3,-inf");
    g_assert_true(holes.n_finite == 2 && holes.n_nan == 1 && holes.n_infinite == 2);
    g_assert_true(holes.minimum == 1 && holes.maximum == 3);
    g_assert_true(holes.mean == 2 && holes.deviation == 1);

    AgogeStatistics huge = measure("double", "1.5e308,1.7e308");
    g_assert_cmpfloat_with_epsilon(huge.mean / 1e308, 1.6, 1e-12);
    g_assert_cmpfloat_with_epsilon(huge.deviation / 1e308, 0.1, 1e-12);

    AgogeStatistics padded = measure("char3", "fill:-5:700");
    g_assert_true(padded.n_finite == 2100 && padded.maximum == -5);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/report/numbers", test_numbers);
    g_test_add_func("/report/wide-rows", test_wide_rows_go_on_below);
    g_test_add_func("/report/flags", test_flags);
    g_test_add_func("/report/structs", test_structs);
    g_test_add_func("/report/json-numbers", test_json_numbers);
    g_test_add_func("/report/json-details", test_json_details);
    g_test_add_func("/report/statistics", test_statistics);
    return g_test_run();
}
