#include "tools/tune/strategy.h"

#include <math.h>

#include "tools/tune/model.h"

#define SMALL_SPACE 12      /* is tried in full */
#define MOST_MODELLED 128   /* the model's cost grows with the cube of this */
#define MOST_CONSIDERED 600 /* of the points far from the best, for one choice */
#define GAIN 0.02           /* less is noise */
#define SEED 1

struct AgogeStrategy {
    const AgogeSearchSpace *space;
    GArray *left;     /* of AgogePoint, shuffled */
    GArray *reported; /* of AgogeObservation, the best first */
    GArray *pending;  /* of AgogeObservation, with guessed costs */
    bool is_exhaustive;
    size_t n_scattered;
    size_t patience;
    size_t n_without_gain;
    GRand *random;
};

AgogeStrategy *agoge_strategy_new(const AgogeSearchSpace *space, GArray *points, bool is_exhaustive)
{
    AgogeStrategy *strategy = g_new(AgogeStrategy, 1);
    AgogePoint *data = (AgogePoint *)points->data;

    *strategy = (AgogeStrategy){space,
                                points,
                                g_array_new(FALSE, FALSE, sizeof(AgogeObservation)),
                                g_array_new(FALSE, FALSE, sizeof(AgogeObservation)),
                                is_exhaustive || points->len <= SMALL_SPACE,
                                .n_scattered = 2 + 2 * (size_t)space->n_axes,
                                .patience = (size_t)CLAMP(1.5 * sqrt(points->len), 8, 100),
                                .random = g_rand_new_with_seed(SEED)};
    for (guint i = points->len; i > 1; i--) {
        gint32 other = g_rand_int_range(strategy->random, 0, (gint32)i);
        AgogePoint last = data[i - 1];
        data[i - 1] = data[other];
        data[other] = last;
    }
    return strategy;
}

void agoge_strategy_free(AgogeStrategy *strategy)
{
    if (!strategy)
        return;
    g_array_unref(strategy->left);
    g_array_unref(strategy->reported);
    g_array_unref(strategy->pending);
    g_rand_free(strategy->random);
    g_free(strategy);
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
static guint choose(AgogeStrategy *strategy, double *guess)
{
    bool is_scattering =
        strategy->reported->len < strategy->n_scattered || !isfinite(get_cost(strategy, 0));
    g_autoptr(GArray) evidence = list_evidence(strategy, is_scattering);
    if (evidence->len == 0)
        return 0;

    g_autoptr(AgogeModel) model =
        agoge_model_new(strategy->space, (const AgogeObservation *)evidence->data, evidence->len);
    /* The very farthest are all corners, which are seldom the fastest. */
    double share = (is_scattering ? 6.0 : MOST_CONSIDERED) / strategy->left->len;
    double most = -INFINITY;
    guint chosen = 0;
    for (guint i = 0; i < strategy->left->len; i++) {
        AgogePoint point = g_array_index(strategy->left, AgogePoint, i);
        if (i > 0 && g_rand_double(strategy->random) > share &&
            (is_scattering || !is_near_best(strategy, point)))
            continue;
        double cost;
        double promise =
            agoge_model_get_promise(model, point, is_scattering ? 0 : get_cost(strategy, 0), &cost);
        if (promise > most) {
            most = promise;
            chosen = i;
            *guess = is_scattering ? INFINITY : cost;
        }
    }
    return chosen;
}

bool agoge_strategy_take(AgogeStrategy *strategy, AgogePoint *point)
{
    AgogeObservation pending = {.cost = INFINITY};

    if (strategy->left->len == 0 ||
        (!strategy->is_exhaustive && strategy->n_without_gain >= strategy->patience))
        return false;

    guint index = choose(strategy, &pending.cost);
    *point = pending.point = g_array_index(strategy->left, AgogePoint, index);
    g_array_remove_index_fast(strategy->left, index);
    g_array_append_val(strategy->pending, pending);
    return true;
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

size_t agoge_strategy_get_n_left(const AgogeStrategy *strategy)
{
    return strategy->left->len;
}
