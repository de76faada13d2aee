/* Advice on arithmetic, and on lanes that idle through it. */
#include "model/each.h"
#include "model/extent.h"
#include "tools/profile/advice.h"

#define FEW_LANES 0.6

static const char *get_name(const AgogeAdviser *adviser, uint32_t name)
{
    return adviser->study->sampling->legend->rewrite->names[name];
}

/* If the operation were of that type and kind, at so many times its count. */
static AgogeCost find_saving(const AgogeAdviser *adviser, const AgogeStudiedOperation *operation,
                             AgogeArithmeticType type, AgogeOperationKind kind, double factor)
{
    AgogeCost saving = agoge_cost_add(
        operation->cost, agoge_cost_of_operations(adviser->study, type, kind, operation->count),
        -factor);

    return (AgogeCost){MAX(saving.own, 0), MAX(saving.on_gpu, 0)};
}

static char *spell_as_float(const char *literal)
{
    return g_strconcat(literal, g_str_has_prefix(literal, "M_") ? "_F" : "f", NULL);
}

static bool has_native_form(const char *function)
{
    static const char *const natives[] = {"sin", "cos",  "tan",   "exp",  "exp2", "exp10",
                                          "log", "log2", "log10", "powr", "pow",  NULL};

    return g_strv_contains(natives, function);
}

static void advise_on_power(AgogeAdviser *adviser, const AgogeStudiedOperation *operation)
{
    static const char *const products[] = {"sqrt(x)", "x", "x * x", "x * x * x",
                                           "(x * x) * (x * x)"};
    const AgogeOperationSymbol *symbol = operation->symbol;
    const char *literal = get_name(adviser, symbol->literal);
    const char *product =
        symbol->exponent <= 4 ? products[(int)symbol->exponent] : "it as a product of squares";
    g_autofree char *as_float = spell_as_float(literal);
    AgogeFlaw flaw = {
        *literal ? "double" : "transcendental", "power", operation->place,
        find_saving(adviser, operation, *literal ? AGOGE_ARITHMETIC_FLOAT : symbol->type,
                    symbol->exponent < 1 ? AGOGE_OPERATION_DIVISION : AGOGE_OPERATION_PLAIN,
                    MAX(symbol->exponent, 1))};

    if (*literal)
        agoge_advise(adviser, &flaw,
                     "%s is a double, and so this %s is too; write %s, or better, %s", literal,
                     get_name(adviser, symbol->name), as_float, product);
    else
        agoge_advise(
            adviser, &flaw,
            "%s takes a logarithm and an exponential, even for so simple a power; write %s",
            get_name(adviser, symbol->name), product);
}

static void advise_on_double(AgogeAdviser *adviser, const AgogeStudiedOperation *operation)
{
    const AgogeOperationSymbol *symbol = operation->symbol;
    const char *literal = get_name(adviser, symbol->literal),
               *name = get_name(adviser, symbol->name);
    g_autofree char *as_float = spell_as_float(literal);
    AgogeFlaw flaw = {
        "double", *literal ? "literal" : NULL, operation->place,
        find_saving(adviser, operation, AGOGE_ARITHMETIC_FLOAT, symbol->kind, symbol->cost)};

    /* The conversions there and back cost more than a sum does. */
    if (*literal) {
        flaw.saving =
            agoge_cost_add(flaw.saving,
                           agoge_cost_of_operations(adviser->study, AGOGE_ARITHMETIC_DOUBLE,
                                                    AGOGE_OPERATION_PLAIN, operation->count),
                           4);
        agoge_advise(adviser, &flaw,
                     "%s is a double, so this is worked out in doubles; write %s, and likewise for "
                     "the other constants",
                     literal, as_float);
    } else {
        agoge_advise(adviser, &flaw,
                     "this %s is worked out in doubles; use floats, if 7 digits are enough",
                     g_ascii_isalpha(*name) ? name : "line");
    }
}

static void advise_on_division(AgogeAdviser *adviser, const AgogeStudiedOperation *operation)
{
    const AgogeOperationSymbol *symbol = operation->symbol;
    const AgogeCures *cures = &adviser->study->cures;
    AgogeFlaw flaw = {"division", symbol->type == AGOGE_ARITHMETIC_INT ? "int" : "real",
                      operation->place,
                      find_saving(adviser, operation, symbol->type, AGOGE_OPERATION_PLAIN, 2)};

    if (symbol->type == AGOGE_ARITHMETIC_INT) {
        flaw.cure = symbol->has_steady_divisor
                        ? agoge_choose_cure(cures->has_constants, cures->will_try_constants)
                        : AGOGE_CURE_NONE;
        agoge_advise(adviser, &flaw,
                     "an integer %s by a variable takes some twenty instructions; %s, or count "
                     "along in place of dividing",
                     get_name(adviser, symbol->name),
                     symbol->has_steady_divisor ? "make the divisor a constant with -D"
                                                : "mask or shift if the divisor is a power of two");
    } else if (symbol->has_steady_divisor) {
        agoge_advise(adviser, &flaw,
                     "this divisor never changes; work out its reciprocal once and multiply, if "
                     "the last bit may change");
    } else if (symbol->type == AGOGE_ARITHMETIC_FLOAT && symbol->cost == 1) {
        flaw.is_for_gpu = true;
        flaw.saving = find_saving(adviser, operation, symbol->type, symbol->kind, 0.5);
        agoge_advise(adviser, &flaw,
                     "exact divisions and roots are slow; use native_divide, native_sqrt or "
                     "native_rsqrt, if a few bits less are enough");
    }
}

static void advise_on_function(AgogeAdviser *adviser, const AgogeStudiedOperation *operation)
{
    const char *name = get_name(adviser, operation->symbol->name);
    AgogeFlaw flaw = {"transcendental", NULL, operation->place,
                      agoge_cost_add((AgogeCost){0}, operation->cost, 0.7)};

    if (has_native_form(name) && operation->symbol->type == AGOGE_ARITHMETIC_FLOAT)
        agoge_advise(adviser, &flaw,
                     "%s works out nearly every bit, which takes long; use native_%s%s if about 5 "
                     "digits are enough, or look it up in a table",
                     name, name,
                     g_str_equal(name, "pow") ? "r, which gives NaN for a negative base," : "");
    else if (operation->symbol->cost >= 1)
        agoge_advise(adviser, &flaw,
                     "%s takes long; work it out less often, or look it up in a table", name);
}

/* Lanes that the size of a group leaves idle are no fault of a branch. */
static void advise_on_divergence(AgogeAdviser *adviser, AgogePlace place, double active_lanes,
                                 AgogeCost cost)
{
    const size_t *local = adviser->study->kernel->grid.local;
    size_t group = agoge_count_items(local);
    double lanes = active_lanes * (double)(group + -group % AGOGE_WARP_SIZE) / (double)group;

    if (lanes < FEW_LANES)
        agoge_advise(
            adviser,
            &(AgogeFlaw){"divergence", NULL, place, agoge_cost_add((AgogeCost){0}, cost, 1 - lanes),
                         .is_for_gpu = true},
            "only %.0f%% of a warp's lanes are active here, and the others wait; arrange the work "
            "so that neighbouring work-items take the same branch, and as many rounds",
            100 * lanes);
}

/* A core reaches its peak only with vectors. */
static void advise_on_scalars(AgogeAdviser *adviser)
{
    const AgogeKernelStudy *study = adviser->study;
    const AgogeProfiledKernel *kernel = study->kernel;
    const AgogeStudiedOperation *busiest = NULL;

    for_each_in (const AgogeStudiedOperation, operation, study->operations) {
        if (operation->symbol->type == kernel->arithmetic_type &&
            *get_name(adviser, operation->symbol->name) &&
            (!busiest || operation->count > busiest->count))
            busiest = operation;
    }
    if (busiest && study->device->type == AGOGE_DEVICE_CPU && busiest->is_in_loop &&
        busiest->symbol->count < 4 && kernel->share_of_limit < 0.25 &&
        kernel->operations > study->requested_bytes && !study->cures.has_tiles)
        agoge_advise(adviser,
                     &(AgogeFlaw){"scalar",
                                  NULL,
                                  busiest->place,
                                  {kernel->kernel_ms / 1000 * 0.75},
                                  agoge_choose_cure(false, study->cures.will_try_tiles),
                                  .is_last_resort = true},
                     "this loop works on one number at a time, while a core does 8 or more at "
                     "once; let each work-item do a vector of them");
}

void agoge_advise_on_arithmetic(AgogeAdviser *adviser)
{
    for_each_in (const AgogeStudiedOperation, operation, adviser->study->operations) {
        const AgogeOperationSymbol *symbol = operation->symbol;
        bool is_needless_double = *get_name(adviser, symbol->literal);

        advise_on_divergence(adviser, operation->place, operation->active_lanes, operation->cost);
        if (symbol->exponent > 0)
            advise_on_power(adviser, operation);
        else if (symbol->type == AGOGE_ARITHMETIC_DOUBLE &&
                 (is_needless_double || !symbol->has_steady_divisor))
            advise_on_double(adviser, operation);
        else if (symbol->kind == AGOGE_OPERATION_DIVISION)
            advise_on_division(adviser, operation);
        else if (symbol->kind == AGOGE_OPERATION_TRANSCENDENTAL)
            advise_on_function(adviser, operation);
    }
    for_each_in (const AgogeStudiedAccess, access, adviser->study->accesses)
        advise_on_divergence(adviser, access->shown.place, access->figures.lanes / AGOGE_WARP_SIZE,
                             access->costs[AGOGE_RESOURCE_LOCAL]);
    advise_on_scalars(adviser);
}
