#include "model/compare.h"

#include <agoge/value.h>
#include <float.h>
#include <math.h>
#include <string.h>

#include "model/array.h"
#include "model/error.h"
#include "model/leaf.h"
#include "model/number.h"
#include "model/text.h"

#define LEAST_EXPONENT (DBL_MIN_EXP - DBL_MANT_DIG)

/* A small result of a sum that cancels is forgiven a relative error of LEADING_DIGITS, or an error
 * of NOISE_MARGIN times the largest among the other values. See scan_floats(). */
#define LEADING_DIGITS 1e-2
#define NOISE_MARGIN 4

/* An expected value counts as zero below this share of what a zero may be off by. */
#define RESIDUE (1.0 / 16)

typedef struct {
    size_t element;
    const AgogeLeaf *leaf;
    double error;    /* relative */
    double distance; /* decides between equal errors */
    double wanted;
} Difference;

typedef struct {
    const AgogeArray *actual;
    const AgogeArray *expected;
    double tolerance;
    size_t n_different;
    Difference first;
    Difference worst;
    AgogeArray *map; /* gets the distances, unless it is NULL */
} Scan;

static const uint8_t *locate(const AgogeArray *array, size_t element, const AgogeLeaf *leaf)
{
    return (const uint8_t *)agoge_array_get_data(array) +
           element * agoge_array_get_type(array)->size + leaf->offset;
}

static double get_default_tolerance(AgogeScalar scalar)
{
    if (scalar == AGOGE_HALF)
        return 1e-2;
    return scalar == AGOGE_FLOAT ? 1e-5 : 1e-12;
}

/* Rounded down to a power of two, which takes one pass and no copy. Zeros do not count. */
static double find_median_magnitude(const AgogeArray *array, const AgogeLeaf *leaf)
{
    size_t counts[DBL_MAX_EXP - LEAST_EXPONENT] = {0};
    size_t total = 0;

    for (size_t i = 0; i < agoge_array_get_length(array); i++) {
        double value = agoge_scalar_read(leaf->scalar, locate(array, i, leaf));
        if (isfinite(value) && value != 0) {
            counts[ilogb(value) - LEAST_EXPONENT]++;
            total++;
        }
    }
    size_t below = 0;
    for (int i = 0; total > 0; i++) {
        below += counts[i];
        if (2 * below >= total)
            return ldexp(1, i + LEAST_EXPONENT);
    }
    return 0;
}

static Difference measure(const Scan *scan, size_t element, const AgogeLeaf *leaf)
{
    const uint8_t *actual = locate(scan->actual, element, leaf);
    const uint8_t *expected = locate(scan->expected, element, leaf);
    if (memcmp(actual, expected, leaf->type->size) == 0)
        return (Difference){element, leaf};

    double got = agoge_scalar_read(leaf->scalar, actual);
    double wanted = agoge_scalar_read(leaf->scalar, expected);
    Difference difference = {element, leaf, INFINITY, INFINITY, wanted};

    if (!agoge_scalar_is_float(leaf->scalar))
        difference.distance = fabs((double)(agoge_number_read_integer(leaf->scalar, actual) -
                                            agoge_number_read_integer(leaf->scalar, expected)));
    else if (got == wanted || (isnan(got) && isnan(wanted)))
        difference.distance = 0;
    else if (isfinite(got) && isfinite(wanted))
        difference.distance = fabs(got - wanted);

    if (isfinite(difference.distance) && wanted != 0)
        difference.error = difference.distance / fabs(wanted);
    return difference;
}

static void add_to_map(const Scan *scan, const Difference *difference)
{
    size_t n_channels = agoge_array_get_length(scan->actual) / agoge_array_get_length(scan->map);
    double *place = (double *)agoge_array_get_data(scan->map) + difference->element / n_channels;

    *place = MAX(*place, difference->distance);
}

static void record(Scan *scan, Difference difference)
{
    bool is_worse =
        difference.error > scan->worst.error ||
        (difference.error == scan->worst.error && difference.distance > scan->worst.distance);

    if (scan->n_different == 0 || difference.element < scan->first.element)
        scan->first = difference;
    if (scan->n_different == 0 || is_worse)
        scan->worst = difference;
    scan->n_different++;
    if (scan->map)
        add_to_map(scan, &difference);
}

/* The largest rounding error among the values that agree, as it would be at the median. */
static double find_noise(const Scan *scan, const AgogeLeaf *leaf, double tolerance, double median)
{
    double noise = 0;

    for (size_t i = 0; i < agoge_array_get_length(scan->actual); i++) {
        Difference difference = measure(scan, i, leaf);
        if (difference.error <= tolerance)
            noise = MAX(noise, MIN(difference.distance, difference.error * median));
    }
    return noise;
}

/* A sum of large terms that nearly cancel keeps their rounding error, which is large beside the
 * small result. So a difference that is small beside the array's median is forgiven if the leading
 * digits agree, the other values are about as noisy, or the expected value is about zero. */
static void scan_floats(Scan *scan, const AgogeLeaf *leaf)
{
    double usual = get_default_tolerance(leaf->scalar);
    double tolerance = scan->tolerance < 0 ? usual : scan->tolerance;
    double median = find_median_magnitude(scan->expected, leaf);
    double most = MIN(usual, tolerance) * median;
    double noise = find_noise(scan, leaf, MIN(usual, tolerance), median);
    double around_zero = tolerance * MIN(median, 1);

    for (size_t i = 0; i < agoge_array_get_length(scan->actual); i++) {
        Difference difference = measure(scan, i, leaf);
        bool is_zero = fabs(difference.wanted) <= RESIDUE * around_zero;
        bool has_cancelled =
            difference.distance <= most &&
            (difference.error <= LEADING_DIGITS || difference.distance <= NOISE_MARGIN * noise ||
             (is_zero && difference.distance <= around_zero));
        if (difference.error > tolerance && !has_cancelled)
            record(scan, difference);
    }
}

static void scan_integers(Scan *scan, const AgogeLeaf *leaf)
{
    bool is_picture = agoge_array_get_flags(scan->actual) & AGOGE_ARRAY_PICTURE &&
                      agoge_scalar_get_size(leaf->scalar) <= 2;
    double slack = is_picture ? MAX(scan->tolerance, 0) * agoge_samples_get_max(leaf->scalar) : 0;

    for (size_t i = 0; i < agoge_array_get_length(scan->actual); i++) {
        Difference difference = measure(scan, i, leaf);
        if (difference.distance > slack)
            record(scan, difference);
    }
}

static void append_difference(GString *text, const Scan *scan, const Difference *difference)
{
    const AgogeLeaf *leaf = difference->leaf;

    g_string_append_printf(text, "at [%zu]%s", difference->element, leaf->path);
    agoge_shape_append_position(text, agoge_array_get_shape(scan->actual), difference->element);
    g_string_append(text, ": got ");
    agoge_number_append(text, leaf->scalar, locate(scan->actual, difference->element, leaf));
    g_string_append(text, ", expected ");
    agoge_number_append(text, leaf->scalar, locate(scan->expected, difference->element, leaf));
}

static char *summarize(const Scan *scan, size_t n_values)
{
    if (scan->n_different == 0)
        return n_values == 1 ? g_strdup("the value is as expected")
                             : g_strdup_printf("all %zu values are as expected", n_values);

    GString *text = g_string_new(NULL);
    bool is_single = scan->n_different == 1;
    g_string_printf(text, "%zu of %zu values %s ", scan->n_different, n_values,
                    is_single ? "differs, the first and worst" : "differ; the first is");
    append_difference(text, scan, &scan->first);
    if (!is_single) {
        g_string_append(text, "; the worst is ");
        append_difference(text, scan, &scan->worst);
    }
    if (agoge_scalar_is_float(scan->worst.leaf->scalar) && isfinite(scan->worst.error))
        agoge_append(text, " (relative error %.2g)", scan->worst.error);
    return g_string_free(text, FALSE);
}

static AgogeShape without_unit_axes(const AgogeShape *shape)
{
    AgogeShape squeezed = {0};
    for (unsigned axis = 0; axis < shape->rank; axis++) {
        if (shape->size[axis] != 1)
            squeezed.size[squeezed.rank++] = shape->size[axis];
    }
    return squeezed;
}

static bool check_sizes(const AgogeArray *actual, const AgogeArray *expected, GError **error)
{
    AgogeShape got = without_unit_axes(agoge_array_get_shape(actual));
    AgogeShape wanted = without_unit_axes(agoge_array_get_shape(expected));
    if (agoge_array_get_length(actual) == agoge_array_get_length(expected) &&
        (got.rank != wanted.rank || agoge_shape_equal(&got, &wanted)))
        return true;

    g_autofree char *got_text = agoge_shape_to_text(agoge_array_get_shape(actual));
    g_autofree char *wanted_text = agoge_shape_to_text(agoge_array_get_shape(expected));
    return agoge_fail(error, AGOGE_ERROR_MISMATCH,
                      "the sizes differ: the result has %s elements, and the expected value %s",
                      got_text, wanted_text);
}

static bool compare(Scan scan, AgogeArray *expected, AgogeComparison *comparison, GError **error)
{
    const AgogeType *type = agoge_array_get_type(scan.actual);
    g_autoptr(AgogeArray) converted = agoge_array_convert(expected, type, error);

    *comparison = (AgogeComparison){0};
    if (!converted || !check_sizes(scan.actual, converted, error))
        return false;

    g_autoptr(GArray) leaves = agoge_type_list_leaves(type);
    scan.expected = converted;
    for_each_in (AgogeLeaf, leaf, leaves)
        (agoge_scalar_is_float(leaf->scalar) ? scan_floats : scan_integers)(&scan, leaf);

    size_t n_values = agoge_array_get_length(scan.actual) * leaves->len;
    *comparison = (AgogeComparison){.n_values = n_values,
                                    .n_different = scan.n_different,
                                    .first = scan.first.element,
                                    .worst = scan.worst.element,
                                    .summary = summarize(&scan, n_values)};
    return true;
}

bool agoge_array_compare(const AgogeArray *actual, AgogeArray *expected, double tolerance,
                         AgogeComparison *comparison, GError **error)
{
    return compare((Scan){.actual = actual, .tolerance = tolerance}, expected, comparison, error);
}

AgogeArray *agoge_array_map_differences(const AgogeArray *actual, AgogeArray *expected,
                                        double tolerance, GError **error)
{
    AgogeShape shape = *agoge_array_get_shape(actual);
    g_auto(AgogeComparison) comparison = {0};

    if (agoge_array_get_flags(actual) & AGOGE_ARRAY_CHANNELS && shape.rank > 1)
        memmove(shape.size, shape.size + 1, --shape.rank * sizeof *shape.size);
    g_autoptr(AgogeArray) map = agoge_array_new(agoge_type_number(AGOGE_DOUBLE, 1), &shape, error);
    Scan scan = {.actual = actual, .tolerance = tolerance, .map = map};
    return map && compare(scan, expected, &comparison, error) ? g_steal_pointer(&map) : NULL;
}

void agoge_comparison_clear(AgogeComparison *comparison)
{
    g_clear_pointer(&comparison->summary, g_free);
}
