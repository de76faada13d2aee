/* A Gaussian process: from a few measured points, a guess and its uncertainty for any other. */
#pragma once

#include "tools/tune/space.h"

typedef struct {
    AgogePoint point;
    double cost; /* the logarithm of a time */
} AgogeObservation;

typedef struct AgogeModel AgogeModel;

/* There is at least one observation. Both arguments outlive the model. */
AgogeModel *agoge_model_new(const AgogeSearchSpace *space, const AgogeObservation *observations,
                            size_t count);
void agoge_model_free(AgogeModel *model);

/* The expected amount by which the point's cost is below `best`. `guess` is its likeliest cost. */
double agoge_model_get_promise(const AgogeModel *model, AgogePoint point, double best,
                               double *guess);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeModel, agoge_model_free)
