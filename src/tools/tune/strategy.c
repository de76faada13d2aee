#include "tools/tune/search.h"

#include <math.h>

#define SMALL_SPACE 12      /* is tried in full */
#define MOST_MODELLED 128   /* the model's cost grows with the cube of this */
#define MOST_CONSIDERED 600 /* of the points far from the best, for one choice */
#define GAIN 0.02           /* less is noise */
#define SEED 1

/* A Gaussian process: from a few measured points, a guess and its uncertainty for any other. */

#define NOISE 0.02        /* of a measurement, as a share of the costs' variance */
#define LEAST_SPREAD 0.05 /* so that a flat start does not look like a flat space */
#define REACH 0.6         /* the share of an axis over which values tell of each other */

typedef struct {
    const AgogeSearchSpace *space;
    const AgogeObservation *observations;
    size_t count;
    double mean;
    double spread;
    double *factor;  /* Cholesky's, of the observations' correlations; count by count */
    double *weights; /* their normalized costs, solved by that */
} Model;

/* Matérn 3/2, since times are rough. Values are taken to be listed in order. */
static double correlate(const AgogeSearchSpace *space, AgogePoint a, AgogePoint b)
{
    double squares = 0;

    for (const AgogeSearchAxis *axis = space->axes; axis < space->axes + space->n_axes; axis++) {
        double steps = (double)agoge_axis_get_index(axis, a) - agoge_axis_get_index(axis, b);
        double distance = steps / (REACH * axis->n_values);
        squares += distance * distance;
    }
    double reach = sqrt(3 * squares);
    return (1 + reach) * exp(-reach);
}

/* Forward substitution, in place, with the first `count` rows. Returns the squared length. */
static double solve(const Model *model, double *vector, size_t count)
{
    double squares = 0;

    for (size_t row = 0; row < count; row++) {
        const double *factors = model->factor + row * model->count;
        for (size_t column = 0; column < row; column++)
            vector[row] -= factors[column] * vector[column];
        vector[row] /= factors[row];
        squares += vector[row] * vector[row];
    }
    return squares;
}

static double project(const Model *model, AgogePoint point, double *vector, size_t count)
{
    for (size_t i = 0; i < count; i++)
        vector[i] = correlate(model->space, point, model->observations[i].point);
    return solve(model, vector, count);
}

static void fit(Model *model)
{
    const AgogeObservation *observations = model->observations;
    size_t count = model->count;
    double squares = 0;

    for (size_t i = 0; i < count; i++)
        model->mean += observations[i].cost / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += pow(observations[i].cost - model->mean, 2);
    model->spread = MAX(sqrt(squares / (double)count), LEAST_SPREAD);

    for (size_t i = 0; i < count; i++) {
        double *row = model->factor + i * count;
        double explained = project(model, observations[i].point, row, i);
        row[i] = sqrt(MAX(1 + NOISE - explained, NOISE));
        model->weights[i] = (observations[i].cost - model->mean) / model->spread;
    }
    solve(model, model->weights, count);
}

/* The expected amount by which the point's cost is below `best`. `guess` is its likeliest cost. */
static double get_promise(const Model *model, AgogePoint point, double best, double *guess)
{
    g_autofree double *vector = g_new0(double, model->count);
    double explained = project(model, point, vector, model->count);
    double doubt = model->spread * sqrt(MAX(1 - explained, 1e-9));

    *guess = model->mean;
    for (size_t i = 0; i < model->count; i++)
        *guess += model->spread * vector[i] * model->weights[i];

    double z = (best - *guess) / doubt;
    return doubt * (z * erfc(-z / G_SQRT2) / 2 + exp(-z * z / 2) / sqrt(2 * G_PI));
}

/* Of some points, the one whose cost is expected to be furthest below `best`, with its
 * likeliest cost. Neither array is empty. */
static AgogeObservation choose_by_model(const AgogeSearchSpace *space, const GArray *observations,
                                        const GArray *points, double best)
{
    size_t count = observations->len;
    g_autofree double *factor = g_new0(double, count *count), *weights = g_new0(double, count);
    Model model = {space,  (const AgogeObservation *)observations->data, count, 0, 0, factor,
                   weights};
    AgogeObservation chosen = {g_array_index(points, AgogePoint, 0), INFINITY};
    double most = -INFINITY;

    fit(&model);
    for (guint i = 0; i < points->len; i++) {
        AgogeObservation guess = {g_array_index(points, AgogePoint, i)};
        double promise = get_promise(&model, guess.point, best, &guess.cost);
        if (promise > most) {
            most = promise;
            chosen = guess;
        }
    }
    return chosen;
}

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
        return choose_by_model(strategy->space, evidence, points, get_cost(strategy, 0));
    return (AgogeObservation){choose_by_model(strategy->space, evidence, points, 0).point,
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
