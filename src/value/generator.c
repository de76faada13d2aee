#include "value/generator.h"

#include <string.h>

#include "model/array.h"
#include "model/leaf.h"
#include "model/number.h"

#define BLOCK 512

/* Small enough for sums not to overflow, and for an index to stay inside most buffers. */
#define RANDOM_BOUND 100

/* One number of every element, as the terms first, first + step, ... of a sequence. */
typedef struct {
    const AgogeGenerator *generator;
    const AgogeLeaf *leaf;
    uint64_t first;
    uint64_t step;
    uint64_t n_terms;
} Series;

/* Counting runs through the components of vectors, but each field of a struct counts by itself. */
static Series get_series(const AgogeGenerator *generator, const AgogeType *type, GArray *leaves,
                         size_t index, size_t length)
{
    bool runs_through = type->kind == AGOGE_TYPE_NUMBER || generator->kind == AGOGE_GENERATE_RANDOM;
    uint64_t step = runs_through ? leaves->len : 1;
    return (Series){generator, &g_array_index(leaves, AgogeLeaf, index), runs_through ? index : 0,
                    step, step * length};
}

/* SplitMix64: each term stands alone, so a longer array starts with the same values. */
static uint64_t get_random_bits(uint32_t seed, uint64_t term)
{
    uint64_t bits = (((uint64_t)seed << 32) + term + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static double get_random(const AgogeGenerator *generator, const AgogeType *type, uint64_t term)
{
    uint64_t bits = get_random_bits(generator->seed, term);

    /* No more bits than the type keeps, so that nothing rounds up to 1. */
    if (type->scalar == AGOGE_FLOAT)
        return (double)(bits >> 40) * 0x1p-24;
    if (type->scalar == AGOGE_DOUBLE)
        return (double)(bits >> 11) * 0x1p-53;
    if (type->scalar == AGOGE_HALF)
        return (double)(bits >> 53) * 0x1p-11;
    if (type->n_enumerators > 0)
        return (double)type->enumerators[bits % type->n_enumerators].value;
    if (generator->makes_letters)
        return (double)('a' + bits % 26);

    uint64_t bound = type->scalar == AGOGE_UCHAR ? 256 : RANDOM_BOUND;
    return (double)(bits % (generator->bound ? MIN(generator->bound, bound) : bound));
}

static double get_term(const Series *series, size_t element)
{
    const AgogeGenerator *generator = series->generator;
    const double *ends = generator->ends;
    uint64_t term = series->first + element * series->step;

    switch (generator->kind) {
    case AGOGE_GENERATE_IOTA:
        return (double)term;
    case AGOGE_GENERATE_RANDOM:
        return get_random(generator, series->leaf->type, term);
    case AGOGE_GENERATE_LINSPACE:
        if (term == 0 || term == series->n_terms - 1)
            return ends[term > 0];
        return ends[0] + (double)term * ((ends[1] - ends[0]) / (double)(series->n_terms - 1));
    default:
        return 1;
    }
}

bool agoge_generator_check(const AgogeGenerator *generator, const AgogeType *type,
                           const AgogeShape *shape, GError **error)
{
    size_t length = agoge_shape_get_length(shape);
    bool is_iota = generator->kind == AGOGE_GENERATE_IOTA;
    if (length == 0 || (!is_iota && generator->kind != AGOGE_GENERATE_LINSPACE))
        return true;

    /* In an even progression, the first two terms and the last speak for all. */
    const size_t samples[] = {0, MIN(1, length - 1), length - 1};
    g_autoptr(GArray) leaves = agoge_type_list_leaves(type);
    for (size_t i = 0; i < leaves->len; i++) {
        Series series = get_series(generator, type, leaves, i, length);
        for (size_t j = 0; j < G_N_ELEMENTS(samples); j++) {
            double term = get_term(&series, samples[j]);
            uint64_t converted;
            if (!agoge_number_convert(AGOGE_DOUBLE, &term, series.leaf->scalar, &converted,
                                      error)) {
                g_prefix_error(error, "in %s, ", is_iota ? "iota" : "linspace");
                return false;
            }
        }
    }
    return true;
}

static void write_series(AgogeArray *array, const AgogeGenerator *generator, size_t first,
                         size_t whole_length)
{
    const AgogeType *type = agoge_array_get_type(array);
    size_t length = agoge_array_get_length(array);
    g_autoptr(GArray) leaves = agoge_type_list_leaves(type);
    double terms[BLOCK];

    for (size_t start = 0; start < length; start += BLOCK) {
        size_t count = MIN(BLOCK, length - start);
        uint8_t *elements = (uint8_t *)agoge_array_get_data(array) + start * type->size;
        for (size_t i = 0; i < leaves->len; i++) {
            Series series = get_series(generator, type, leaves, i, whole_length);
            for (size_t j = 0; j < count; j++)
                terms[j] = get_term(&series, first + start + j);
            agoge_numbers_convert(AGOGE_DOUBLE, terms, sizeof terms[0], series.leaf->scalar,
                                  elements + series.leaf->offset, type->size, count);
        }
    }
}

static void repeat_element(AgogeArray *array, const AgogeArray *element)
{
    uint8_t *data = agoge_array_get_data(array);
    size_t size = agoge_array_get_size(array);
    size_t done = MIN(size, agoge_array_get_size(element));

    memcpy(data, agoge_array_get_data(element), done);
    for (; done < size; done *= 2)
        memcpy(data + done, data, MIN(done, size - done));
}

void agoge_generator_fill(const AgogeGenerator *generator, size_t whole_length, size_t first,
                          AgogeArray *part)
{
    if (generator->kind == AGOGE_GENERATE_FILL)
        repeat_element(part, generator->element);
    else if (generator->kind != AGOGE_GENERATE_ZEROS)
        write_series(part, generator, first, whole_length);
}

AgogeArray *agoge_generator_make(const AgogeGenerator *generator, const AgogeType *type,
                                 const AgogeShape *shape, GError **error)
{
    if (!agoge_generator_check(generator, type, shape, error))
        return NULL;
    AgogeArray *array = shape->rank == 0 ? agoge_array_new_private(type, shape)
                                         : agoge_array_new(type, shape, error);
    if (array)
        agoge_generator_fill(generator, agoge_array_get_length(array), 0, array);
    return array;
}
