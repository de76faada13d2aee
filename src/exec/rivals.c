
#include "draft/draft.h"
#include "exec/runner/launch.h"
#include "exec/snapshot.h"
#include "model/compare.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/type.h"

/* Sums in another order differ by more than the tolerances of --expect. */
#define FLOAT_TOLERANCE 1e-4
#define DOUBLE_TOLERANCE 1e-10

#define MANY_ITEMS 65536
#define FEW_GROUPS 4

/* A few groups show as much as a large grid, if both plans cover it with the same ids. */
static void shorten(AgogeGrid *grid, const AgogeGrid *other)
{
    size_t sizes[3] = {0}, count = 1;
    for (unsigned d = 0; d < grid->rank; d++) {
        size_t own = grid->local[d], side = MAX(own, other->local[d]);
        if (own == 0 || side % own != 0 || side % other->local[d] != 0 ||
            MAX(grid->global[d], other->global[d]) - MIN(grid->global[d], other->global[d]) >= side)
            return;
        size_t least = MIN(grid->global[d], other->global[d]);
        sizes[d] = least > FEW_GROUPS * side ? FEW_GROUPS * side : grid->global[d];
        count *= least;
    }
    for (unsigned d = 0; d < grid->rank && count > MANY_ITEMS; d++)
        grid->global[d] = sizes[d];
}

/* The results, by parameter. */
static GPtrArray *run(const AgogeModule *module, AgogePlan *plan, const AgogePlan *other,
                      const AgogeWait *wait, GError **error)
{
    const AgogeKernel *kernel = agoge_plan_get_kernel(plan);
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func((GDestroyNotify)agoge_array_unref);
    AgogeGrid grid = *agoge_plan_get_grid(plan);

    g_ptr_array_set_size(values, (gint)kernel->n_params);
    for (size_t i = 0; i < kernel->n_params; i++) {
        const AgogeArgument *argument = agoge_plan_get_argument(plan, i);
        if (agoge_argument_has_memory(argument) &&
            !(values->pdata[i] =
                  agoge_array_as_elements(argument, agoge_plan_make_test_value(plan, i, error))))
            return NULL;
    }
    shorten(&grid, agoge_plan_get_grid(other));
    if (!agoge_replay(module, plan, &grid, (AgogeArray **)values->pdata, 0, wait, error))
        return NULL;

    for (size_t i = 0; i < kernel->n_params; i++) {
        if (!agoge_param_may_be_written(kernel->params[i]) || !kernel->params[i]->use)
            g_clear_pointer((AgogeArray **)&values->pdata[i], agoge_array_unref);
    }
    return g_steal_pointer(&values);
}

static AgogeArray *flatten(AgogeArray *array, size_t most)
{
    return agoge_array_view(array, agoge_array_get_type(array),
                            &(AgogeShape){1, {MIN(agoge_array_get_length(array), most)}}, 0);
}

/* Where the length is a guess, only the elements that both have are compared. */
static bool are_alike(AgogeArray *first, AgogeArray *second, bool is_length_guessed)
{
    size_t common = MIN(agoge_array_get_length(first), agoge_array_get_length(second));
    g_autoptr(AgogeArray) a = flatten(first, is_length_guessed ? common : SIZE_MAX);
    g_autoptr(AgogeArray) b = flatten(second, is_length_guessed ? common : SIZE_MAX);
    bool has_double = agoge_type_contains(agoge_array_get_type(a), AGOGE_DOUBLE);
    g_auto(AgogeComparison) comparison = {0};

    agoge_array_set_flags(a, 0);
    agoge_array_set_flags(b, 0);
    return agoge_array_compare(a, b, has_double ? DOUBLE_TOLERANCE : FLOAT_TOLERANCE, &comparison,
                               NULL) &&
           comparison.n_different == 0;
}

static bool compare(const AgogeModule *module, AgogePlan *plan, AgogePlan *rival,
                    const AgogeWait *wait, bool *agree, GError **error)
{
    g_autoptr(GPtrArray) own = run(module, plan, rival, wait, error);
    g_autoptr(GPtrArray) other = own ? run(module, rival, plan, wait, error) : NULL;

    for (unsigned i = 0; other && i < own->len; i++)
        *agree &= !own->pdata[i] ||
                  are_alike(own->pdata[i], other->pdata[i],
                            agoge_plan_get_drafted(plan, i)->sizing.origin == AGOGE_ORIGIN_GUESSED);
    return other != NULL;
}

bool agoge_compare_rivals(const AgogeModule *module, AgogePlan *plan, const AgogeWait *wait,
                          AgogeDiagnostics *notes, GError **error)
{
    AgogeRivals *rivals = agoge_plan_get_rivals(plan);
    const AgogePlace *place = &agoge_plan_get_kernel(plan)->place;
    AgogeWait quiet = *wait;
    g_autoptr(GError) failure = NULL;
    bool agree = true;

    if (rivals->plans && rivals->plans->len > 0 &&
        agoge_plan_exceeds_memory(plan, agoge_runner_get_device(module->build->runner)))
        return agoge_fail_at(error, AGOGE_ERROR_INPUT, place,
                             "the data are too large to compare the launches that fit them, so %s",
                             rivals->choice);
    quiet.print = NULL;
    for (unsigned i = 0; rivals->plans && i < rivals->plans->len && agree && !failure; i++)
        compare(module, plan, rivals->plans->pdata[i], &quiet, &agree, &failure);
    if (g_error_matches(failure, AGOGE_ERROR, AGOGE_ERROR_CANCELLED))
        return agoge_fail_as(error, failure);
    if (failure)
        return agoge_fail_at(error, AGOGE_ERROR_INPUT, place,
                             "one of the launches that fit the data failed (%s), so %s",
                             failure->message, rivals->choice);
    if (!agree && rivals->must_agree)
        return agoge_fail_at(error, AGOGE_ERROR_INPUT, place, "%s", rivals->choice);
    if (!agree)
        agoge_diagnostics_add(notes, AGOGE_SEVERITY_WARNING, place, "%s", rivals->choice);
    g_clear_pointer(&rivals->plans, g_ptr_array_unref);
    return true;
}
