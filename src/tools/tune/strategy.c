#include "tools/tune/strategy.h"

#include <math.h>

#define SMALL_SPACE 12      /* is tried in full */
#define MOST_MODELLED 128   /* the model's cost grows with the cube of this */
#define MOST_CONSIDERED 600 /* of the points far from the best, for one choice */
#define GAIN 0.02           /* less is noise */
#define SEED 1

AgogeStrategy agoge_strategy_new(const AgogeSearchSpace *space, GArray *points, bool is_exhaustive)
{
    AgogeStrategy strategy = {space,
                              g_array_copy(points),
                              g_array_new(FALSE, FALSE, sizeof(AgogeObservation)),
                              g_array_new(FALSE, FALSE, sizeof(AgogeObservation)),
                              is_exhaustive || points->len <= SMALL_SPACE,
                              .n_scattered = 2 + 2 * (size_t)space->n_axes,
                              .patience = (size_t)CLAMP(1.5 * sqrt(points->len), 8, 100),
                              .random = g_rand_new_with_seed(SEED)};
    AgogePoint *data = (AgogePoint *)strategy.left->data;

    for (guint i = points->len; i > 1; i--) {
        gint32 other = g_rand_int_range(strategy.random, 0, (gint32)i);
        AgogePoint last = data[i - 1];
        data[i - 1] = data[other];
        data[other] = last;
    }
    return strategy;
}

void agoge_strategy_clear(AgogeStrategy *strategy)
{
    g_array_unref(strategy->left);
    g_array_unref(strategy->reported);
    g_array_unref(strategy->pending);
    g_rand_free(strategy->random);
}

static double get_cost(const AgogeStrategy *strategy, guint rank)
{
    return rank < strategy->reported->len
               ? g_array_index(strategy->reported, AgogeObservation, rank).cost
               : INFINITY;
}

/* The best ones, with failures and outliers no worse than the upper quartile of the rest: how slow
 * a slow variant is says nothing about the fast ones. */
static GArray *list_evidence(const AgogeStrategy *strategy, bool is_scattering)
{
    GArray *evidence = g_array_copy(strategy->reported);
    guint n_finite = 0;

    g_array_set_size(evidence, MIN(evidence->len, MOST_MODELLED));
    while (n_finite < evidence->len && isfinite(get_cost(strategy, n_finite)))
        n_finite++;
    double ceiling = MAX(get_cost(strategy, n_finite * 3 / 4), get_cost(strategy, 0) + 0.2);
    g_array_append_vals(evidence, strategy->pending->data, strategy->pending->len);
    for (guint i = 0; i < evidence->len; i++) {
        double *cost = &g_array_index(evidence, AgogeObservation, i).cost;
        *cost = is_scattering ? 0 : MIN(*cost, ceiling);
    }
    return evidence;
}

static bool is_near_best(const AgogeStrategy *strategy, AgogePoint point)
{
    const AgogeSearchSpace *space = strategy->space;
    AgogePoint best = g_array_index(strategy->reported, AgogeObservation, 0).point;
    unsigned n_different = 0;

    for (const AgogeSearchAxis *axis = space->axes; axis < space->axes + space->n_axes; axis++)
        n_different += agoge_axis_get_index(axis, point) != agoge_axis_get_index(axis, best);
    return n_different <= 2;
}

/* With equal costs, the most promising point is the one farthest from all others. */
static AgogeObservation choose(AgogeStrategy *strategy)
{
    bool is_scattering =
        strategy->reported->len < strategy->n_scattered || !isfinite(get_cost(strategy, 0));
    g_autoptr(GArray) evidence = list_evidence(strategy, is_scattering);
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(AgogePoint));
    if (evidence->len == 0)
        return (AgogeObservation){g_array_index(strategy->left, AgogePoint, 0), INFINITY};

    /* The very farthest are all corners, which are seldom the fastest. */
    double share = (is_scattering ? 6.0 : MOST_CONSIDERED) / strategy->left->len;
    for (guint i = 0; i < strategy->left->len; i++) {
        AgogePoint point = g_array_index(strategy->left, AgogePoint, i);
        if (i == 0 || g_rand_double(strategy->random) <= share ||
            (!is_scattering && is_near_best(strategy, point)))
            g_array_append_val(points, point);
    }
    if (!is_scattering)
        return agoge_model_choose(strategy->space, evidence, points, get_cost(strategy, 0));
    return (AgogeObservation){agoge_model_choose(strategy->space, evidence, points, 0).point,
                              INFINITY};
}

/* The elements of both kinds of list start with their point. */
static void forget(GArray *list, AgogePoint point)
{
    size_t size = g_array_get_element_size(list);

    for (guint i = 0; i < list->len; i++) {
        if (*(const AgogePoint *)(list->data + i * size) == point) {
            g_array_remove_index_fast(list, i);
            return;
        }
    }
}

bool agoge_strategy_take(AgogeStrategy *strategy, AgogePoint *point)
{
    if (strategy->left->len == 0 ||
        (!strategy->is_exhaustive && strategy->n_without_gain >= strategy->patience))
        return false;

    AgogeObservation chosen = choose(strategy);
    *point = chosen.point;
    forget(strategy->left, chosen.point);
    g_array_append_val(strategy->pending, chosen);
    return true;
}

void agoge_strategy_report(AgogeStrategy *strategy, AgogePoint point, double ms)
{
    AgogeObservation observation = {point, log(MAX(ms, 1e-6))};
    guint rank = 0;

    forget(strategy->pending, point);
    forget(strategy->left, point);
    /* Failures use up no patience, or a space with many would be given up early. */
    if (observation.cost < get_cost(strategy, 0) - GAIN)
        strategy->n_without_gain = 0;
    else if (isfinite(ms) && strategy->reported->len >= strategy->n_scattered)
        strategy->n_without_gain++;
    while (get_cost(strategy, rank) < observation.cost)
        rank++;
    g_array_insert_val(strategy->reported, rank, observation);
}
