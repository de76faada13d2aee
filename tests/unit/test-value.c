#include <agoge/error.h>

#include "assert-text.h"
#include "model/compare.h"
#include "value/value.h"

static const AgogeType *get_type(const char *name)
{
    const AgogeType *real = agoge_type_from_name("float");
    const AgogeField body[] = {{"pos", agoge_type_from_name("float3"), 0},
                               {"id", agoge_type_from_name("uchar"), 16}};
    const AgogeField stored[] = {{"id", agoge_type_from_name("long"), 0},
                                 {"pos", agoge_type_array(real, 4), 8}};
    const AgogeField other[] = {{"pos", agoge_type_array(real, 3), 0}, {"tag", real, 12}};
    static const AgogeEnumerator modes[] = {{"SLOW", 3}, {"FAST", -1}};

    if (g_str_equal(name, "Body"))
        return agoge_type_struct(name, 32, 16, body, 2);
    if (g_str_equal(name, "Stored"))
        return agoge_type_struct(name, 24, 8, stored, 2);
    if (g_str_equal(name, "Other"))
        return agoge_type_struct(name, 16, 4, other, 2);
    if (g_str_equal(name, "Mode"))
        return agoge_type_enum(name, AGOGE_INT, modes, 2);
    return agoge_type_from_name(name);
}

static AgogeArray *parse(const char *type, const char *text)
{
    g_autoptr(GError) error = NULL;
    AgogeArray *array = agoge_value_parse(text, get_type(type), &error);
    g_assert_no_error(error);
    return array;
}

static void assert_elements(const AgogeArray *array, const char *expected)
{
    const AgogeType *type = agoge_array_get_type(array);
    g_autoptr(GString) text = g_string_new(NULL);

    for (size_t i = 0; i < agoge_array_get_length(array); i++) {
        g_autofree char *element =
            agoge_value_to_text(type, (char *)agoge_array_get_data(array) + i * type->size);
        g_string_append_printf(text, "%s%s", i ? " " : "", element);
    }
    g_strdelimit(text->str, "\"", '\'');
    g_assert_cmpstr(text->str, ==, expected);
}

static void test_values(void)
{
    static const char *const cases[][3] = {
        {"float4", "2", "2,2,2,2"},
        {"int3", "1, 2, 3, 4, 5, 6", "1,2,3 4,5,6"},
        {"int", "1 2 3", "1 2 3"},
        {"uchar", "true,False", "1 0"},
        {"int2", "[[1,2],[3,4]]", "1,2 3,4"},
        {"short", "ones:2x2", "1 1 1 1"},
        {"int3", "iota:2", "0,1,2 3,4,5"},
        {"float2", "fill:1.5,2:3", "1.5,2 1.5,2 1.5,2"},
        {"double", "linspace:0:1:5", "0 0.25 0.5 0.75 1"},
        {"int", "linspace:7:9:1", "7"},
        {"char", "text:a:b", "97 58 98"},
        {"Mode", "FAST,SLOW,7", "FAST SLOW 7"},
        {"Body", "1,2,3,4", "{'pos':[1,2,3],'id':4}"},
        {"Body", "fill:{\"id\":4,\"pos\":[1,2,3]}", "{'pos':[1,2,3],'id':4}"},
        {"Body", "fill:{\"id\":4,\"pos\":[1,2,3]}:1", "{'pos':[1,2,3],'id':4}"},
        {"Body", "iota:2", "{'pos':[0,0,0],'id':0} {'pos':[1,1,1],'id':1}"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(AgogeArray) array = parse(cases[i][0], cases[i][1]);
        assert_elements(array, cases[i][2]);
    }
}

static void test_bad_values(void)
{
    static const char *const cases[][3] = {
        {"float", "zeroes:64", "did you mean 'zeros:64'?"},
        {"float", "640x480", "zeros:640x480"},
        {"float", "absent.npy", "absent.npy"},
        {"float", "", "empty"},
        {"float", "fill", "fill:3:1024"},
        {"float", "fill:", "takes 1 number"},
        {"float", "linspace:0", "linspace:0:1:100"},
        {"float", "1,,2", "at index 1"},
        {"float4", "1,2,3", "takes 4 numbers"},
        {"uchar2", "1,2,3,300", "at index 1.y: 300"},
        {"uchar", "iota:257", "256 does not fit"},
        {"int", "linspace:0:1:3", "whole numbers"},
        {"Mode", "FSAT", "did you mean 'FAST'?"},
        {"float", "zeros:1000000x1000000x1000", "memory"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        GError *error = NULL;
        g_assert_null(agoge_value_parse(cases[i][1], get_type(cases[i][0]), &error));
        assert_refused(&error, cases[i][2]);
    }
}

static void test_random(void)
{
    g_autoptr(AgogeArray) model = parse("half", "zeros:20000");
    g_autoptr(AgogeArray) a = agoge_value_parse_expected("random", "a", model, NULL, NULL);
    g_autoptr(AgogeArray) again =
        agoge_value_parse_expected("random:20000", "a", model, NULL, NULL);
    g_autoptr(AgogeArray) b = agoge_value_parse_expected("random", "b", model, NULL, NULL);
    AgogeStatistics statistics;

    g_assert_cmpmem(agoge_array_get_data(a), agoge_array_get_size(a), agoge_array_get_data(again),
                    agoge_array_get_size(again));
    g_assert_cmpint(memcmp(agoge_array_get_data(a), agoge_array_get_data(b), 16), !=, 0);
    g_assert_true(agoge_array_measure(a, &statistics));
    g_assert_cmpfloat(statistics.minimum, >=, 0);
    g_assert_cmpfloat(statistics.maximum, <, 1);
    g_assert_cmpfloat_with_epsilon(statistics.mean, 0.5, 0.01);
    g_assert_cmpfloat_with_epsilon(statistics.deviation, 0.2887, 0.01);
}

static void test_conversions(void)
{
    /* The last column is the result, or after "!" a part of the error. */
    static const char *const cases[][4] = {
        {"double", "iota:3x2", "float3", "0,1,2 3,4,5"},
        {"int3", "iota:2", "uchar", "0 1 2 3 4 5"},
        {"double", "iota:4x1", "Body", "{'pos':[0,1,2],'id':3}"},
        {"Stored", "9,1,2,3,0", "Body", "{'pos':[1,2,3],'id':9}"},
        {"Other", "1,2,3,4", "int4", "1,2,3,4"},
        {"float", "1,2,2.5", "int", "!at index 2: 2.5"},
        {"double", "1e300", "float", "!does not fit float"},
        {"float", "iota:3x4", "float4", "!3 to a row"},
        {"Stored", "256,1,2,3,0", "Body", "!at index 0.id: 256"},
        {"Other", "1,2,3,4", "Body", "!lack the field 'id'"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        GError *error = NULL;
        g_autoptr(AgogeArray) source = parse(cases[i][0], cases[i][1]);
        g_autoptr(AgogeArray) result = agoge_array_convert(source, get_type(cases[i][2]), &error);
        if (*cases[i][3] == '!')
            assert_refused(&error, cases[i][3] + 1);
        else
            assert_elements(result, cases[i][3]);
    }
}

static void test_comparisons(void)
{
    static const struct {
        const char *type, *actual, *expected;
        double tolerance;
        size_t n_different;
        const char *summary;
    } cases[] = {
        {"float", "1.000001,nan,inf,-0", "1,nan,inf,0", -1, 0, "all 4 values"},
        {"float", "1,2.5,3,8", "1,2,3,4", -1, 2,
         "first is at [1]: got 2.5, expected 2; the worst is at [3]: got 8"},
        {"float", "1.001", "1", 1e-2, 0, "as expected"},
        {"float", "1.0000001", "1", 0, 1, "relative error 1.2e-07"},
        {"float", "nan,-inf,1", "1,inf,nan", 1e9, 3, "got nan"},
        {"float", "1,1,-8e-8", "1,1,0", -1, 0, "all 3"},
        {"float", "2e6,2e6,2e6,4", "2e6,2e6,2e6,-4", -1, 1, "got 4, expected -4"},
        {"float", "2e6,2e6,2000000.125,4", "2e6,2e6,2e6,5", -1, 1, "at [3]"},
        {"float", "2,2,2,4e-6", "2,2,2,-4e-6", -1, 1, "at [3]"},
        {"float", "1e30,1e30,1e30,4", "1e30,1e30,1e30,0", -1, 1, "at [3]"},
        {"float", "2e6,2e6,4", "2e6,2e6,-4", 1e-2, 1, "at [2]"},
        {"double", "1e13,1e13,4", "1e13,1e13,-4", -1, 1, "at [2]"},
        {"float", "1000,2000,0.09997559", "1000,2000,0.1", -1, 0, "all 3"},
        {"float", "100.00003,99.99998,3e-5", "100,100,-2e-5", -1, 0, "all 3"},
        {"float", "1,1,-8e-8", "1,1,1.2e-16", -1, 0, "all 3"},
        {"float", "2e-9,1e6", "1e-9,1e6", -1, 1, "at [0]"},
        {"long", "9007199254740993", "9007199254740992", 0.1, 1, "got 9007199254740993"},
        {"int", "[[1,2],[3,5]]", "1,2,3,4", -1, 1, "at [3] (1, 1)"},
        {"Body", "1,2,3,4", "1,9,3,4", -1, 1, "at [0].pos.y"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(AgogeArray) actual = parse(cases[i].type, cases[i].actual);
        g_autoptr(AgogeArray) expected = parse(cases[i].type, cases[i].expected);
        g_auto(AgogeComparison) comparison = {0};
        g_assert_true(agoge_array_compare(actual, expected, cases[i].tolerance, &comparison, NULL));
        g_assert_cmpuint(comparison.n_different, ==, cases[i].n_different);
        assert_contains(comparison.summary, cases[i].summary);
    }
}

static void test_comparison_ignores_padding_but_not_shape(void)
{
    g_autoptr(AgogeArray) actual = parse("float3", "ones:2x3");
    g_autoptr(AgogeArray) expected = parse("float3", "ones:2x3");
    g_autoptr(AgogeArray) turned = parse("float3", "ones:3x2");
    g_auto(AgogeComparison) comparison = {0};
    g_autoptr(GError) error = NULL;

    g_assert_false(agoge_array_compare(actual, turned, 0, &comparison, &error));
    g_assert_error(error, AGOGE_ERROR, AGOGE_ERROR_MISMATCH);
    ((float *)agoge_array_get_data(actual))[3] = 7;
    g_assert_true(agoge_array_compare(actual, expected, 0, &comparison, NULL));
    g_assert_cmpuint(comparison.n_values, ==, 18);
    g_assert_cmpuint(comparison.n_different, ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/value/values", test_values);
    g_test_add_func("/value/bad-values", test_bad_values);
    g_test_add_func("/value/random", test_random);
    g_test_add_func("/value/conversions", test_conversions);
    g_test_add_func("/value/comparisons", test_comparisons);
    g_test_add_func("/value/comparison-ignores-padding-but-not-shape",
                    test_comparison_ignores_padding_but_not_shape);
    return g_test_run();
}
