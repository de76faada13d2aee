#include <agoge/value.h>
#include <math.h>

#include "assert-text.h"
#include "model/expression.h"
#include "model/number.h"

static void test_spellings(void)
{
    static const char *const cases[][3] = {
        {"int", "1e6", "1000000"},
        {"int", "1.50e1", "15"},
        {"int", " +3.0 ", "3"},
        {"int", "010", "10"},
        {"int", "0e99999999999999999999", "0"},
        {"uchar", "0xff", "255"},
        {"uint", "7u", "7"},
        {"uint", "-0", "0"},
        {"char", "-0x80", "-128"},
        {"long", "-9223372036854775808", "-9223372036854775808"},
        {"long", "9007199254740993", "9007199254740993"},
        {"ulong", "1.8446744073709551615e19", "18446744073709551615"},
        {"ulong", "0xFFFFFFFFFFFFFFFFUL", "18446744073709551615"},
        {"float", "0.5f", "0.5"},
        {"float", "0.1", "0.1"},
        {"float", "16777217", "16777216"},
        {"float", "1.00000005960464477539063", "1.0000001"},
        {"float", "1e-45", "1e-45"},
        {"float", "-INF", "-inf"},
        {"float", "-0", "-0"},
        {"half", "0.1", "0.1"},
        {"half", "65504", "65504"},
        {"double", "NaN", "nan"},
        {"double", "0x1p-2", "0.25"},
        {"double", "0.30000000000000004", "0.30000000000000004"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        AgogeScalar scalar = agoge_type_from_name(cases[i][0])->scalar;
        g_autoptr(GString) text = g_string_new(NULL);
        uint64_t bits;
        g_assert_true(agoge_number_parse(cases[i][1], scalar, &bits, NULL));
        agoge_number_append(text, scalar, &bits);
        g_assert_cmpstr(text->str, ==, cases[i][2]);
    }
}

static void test_refusals(void)
{
    static const char *const cases[][3] = {
        {"uchar", "300", "0 to 255"},
        {"uint", "-1", "does not fit uint"},
        {"int", "2.5", "whole numbers"},
        {"int", "1.00000000000000000001", "does not fit"},
        {"int", "nan", "does not fit"},
        {"long", "9223372036854775808", "does not fit"},
        {"long", "-9223372036854775809", "does not fit"},
        {"ulong", "18446744073709551616", "does not fit"},
        {"ulong", "0x10000000000000000", "does not fit"},
        {"float", "1e39", "does not fit"},
        {"half", "65520", "65504"},
        {"float", "", "not a number"},
        {"float", "1,5", "not a number"},
        {"int", "12abc", "not a number"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        GError *error = NULL;
        uint64_t bits;
        g_assert_false(agoge_number_parse(cases[i][1], agoge_type_from_name(cases[i][0])->scalar,
                                          &bits, &error));
        assert_refused(&error, cases[i][2]);
    }
}

static void test_any_bits_round_trip(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (AgogeScalar scalar = AGOGE_CHAR; scalar <= AGOGE_DOUBLE; scalar++) {
        for (int i = 0; i < 3000; i++) {
            uint32_t bits[2] = {g_rand_int(random), g_rand_int(random)};
            uint32_t again[2];
            if (isnan(agoge_scalar_read(scalar, bits)))
                continue;
            g_autoptr(GString) text = g_string_new(NULL);
            agoge_number_append(text, scalar, bits);
            g_assert_true(agoge_number_parse(text->str, scalar, again, NULL));
            g_assert_cmpmem(again, agoge_scalar_get_size(scalar), bits,
                            agoge_scalar_get_size(scalar));
        }
    }
}

static void test_conversion_stops_at_the_misfit(void)
{
    double reals[2000] = {[1500] = 0x1p63};
    int64_t longs[G_N_ELEMENTS(reals)];
    uint64_t unsigned_longs[G_N_ELEMENTS(reals)];

    g_assert_cmpuint(agoge_numbers_convert(AGOGE_DOUBLE, reals, 8, AGOGE_LONG, longs, 8, 2000), ==,
                     1500);
    g_assert_cmpuint(
        agoge_numbers_convert(AGOGE_DOUBLE, reals, 8, AGOGE_ULONG, unsigned_longs, 8, 2000), ==,
        2000);
    unsigned_longs[3] = INT64_MAX;
    g_assert_cmpuint(
        agoge_numbers_convert(AGOGE_ULONG, unsigned_longs, 8, AGOGE_LONG, longs, 8, 2000), ==,
        1500);
    g_assert_cmpint(longs[3], ==, INT64_MAX);
}

static bool look_up(const char *name, const char *member, AgogeOperand *operand, void *data,
                    GError **error)
{
    *operand = (AgogeOperand){!member ? 1000 : g_str_equal(member, "len") ? 12 : 4, true};
    return true;
}

static bool evaluate(const char *text, AgogeOperand *value, GError **error)
{
    g_autoptr(AgogeExpression) expression = agoge_expression_new(text);
    return agoge_expression_evaluate(expression, &(AgogeExpressionScope){look_up}, value, 1, error);
}

static void test_expressions(void)
{
    static const struct {
        const char *text;
        double value;
    } cases[] = {
        {"1 + 2 * 3 - 4", 3},
        {"10 - 3 - 2", 5},
        {"(n + 255) / 256 * 256", 1024},
        {"ceil(n / 256)", 4},
        {"n / 256", 3},
        {"n / 16.0", 62.5},
        {"1 << 2 + 1", 8},
        {"n >> 3 == 125", 1},
        {"-n % 7", -6},
        {"len(a) + a.x", 16},
        {"min(n, 5, 9) * max(1, 2)", 10},
        {"floor(sqrt(n))", 31},
        {"1 << ceil(log2(n))", 1024},
        {"abs(3 - n) / 2", 498},
        {"1 < 2 && 2 <= 1 || 3 != 3", 0},
        {"0x10u", 16},
        {"n > 0 || 1 / 0", 1},
        {"(n < 0 && (1 || 1 % 0) / 0 || 2) + 5", 6},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        AgogeOperand result = {NAN};
        g_assert_true(evaluate(cases[i].text, &result, NULL));
        g_assert_cmpfloat(result.value, ==, cases[i].value);
    }
}

static void test_bad_expressions(void)
{
    g_autofree char *parentheses = g_strnfill(100000, '(');
    g_autofree char *minuses = g_strnfill(100000, '-');
    const char *const cases[][2] = {
        {"n +", "column 4"},
        {"(n", "')' is missing"},
        {"n / 0", "division by zero"},
        {"2 n", "an operator"},
        {"ciel(n)", "'ceil'"},
        {"1, 2", "too many"},
        {parentheses, "too deeply"},
        {minuses, "too deeply"},
        {"(0 && 1) || 1 / 0", "division by zero"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        GError *error = NULL;
        AgogeOperand value;
        g_assert_false(evaluate(cases[i][0], &value, &error));
        assert_refused(&error, cases[i][1]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/number/spellings", test_spellings);
    g_test_add_func("/number/refusals", test_refusals);
    g_test_add_func("/number/any-bits-round-trip", test_any_bits_round_trip);
    g_test_add_func("/number/conversion-stops-at-the-misfit", test_conversion_stops_at_the_misfit);
    g_test_add_func("/number/expressions", test_expressions);
    g_test_add_func("/number/bad-expressions", test_bad_expressions);
    return g_test_run();
}
