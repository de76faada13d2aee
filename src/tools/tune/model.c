/* A Gaussian process: from a few measured points, a guess and its uncertainty for any other. */
#include <math.h>

#include "tools/tune/strategy.h"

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

AgogeObservation agoge_model_choose(const AgogeSearchSpace *space, const GArray *observations,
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
