/* Builds expressions. Equal ones are the same node, and simple ones are reduced as they come. */
#pragma once

#include "model/body.h"
#include "model/interval.h"

typedef struct {
    GArray *nodes;      /* AgogeNode */
    GArray *depths;     /* unsigned, for each node */
    GHashTable *lookup; /* a node's contents to its index */
    int64_t n_unknowns;
} Graph;

void graph_init(Graph *graph);
void graph_clear(Graph *graph);

static inline AgogeNode graph_get(const Graph *graph, AgogeExpr expr)
{
    return g_array_index(graph->nodes, AgogeNode, expr);
}

static inline AgogeScalar graph_type(const Graph *graph, AgogeExpr expr)
{
    return graph_get(graph, expr).type;
}

bool graph_is_constant(const Graph *graph, AgogeExpr expr, int64_t *value);

/* A constant's value, 0..1 for a condition, and otherwise the range of the node's type. */
AgogeInterval graph_get_range(const Graph *graph, AgogeExpr expr);

/* Any node. What is nested too deeply becomes unknown. */
AgogeExpr graph_add(Graph *graph, AgogeNode node);

AgogeExpr graph_constant(Graph *graph, AgogeScalar type, int64_t value);
AgogeExpr graph_unknown(Graph *graph, AgogeScalar type);
AgogeExpr graph_cast(Graph *graph, AgogeScalar type, AgogeExpr a);

/* Clamps to a range, unless the type of `a` cannot hold all of that. */
AgogeExpr graph_confine(Graph *graph, AgogeExpr a, AgogeInterval range);

/* The result has the type of `a`, or is a condition. */
AgogeExpr graph_binary(Graph *graph, AgogeOp op, AgogeExpr a, AgogeExpr b);
AgogeExpr graph_select(Graph *graph, AgogeExpr condition, AgogeExpr a, AgogeExpr b);
AgogeExpr graph_not(Graph *graph, AgogeExpr a);
AgogeExpr graph_truth(Graph *graph, AgogeExpr a);
/* A new condition of which nothing is known. */
AgogeExpr graph_maybe(Graph *graph);

/* A path is a chain of conditions, AGOGE_EXPR_ONE at the start, and AGOGE_EXPR_ZERO when dead. */
AgogeExpr graph_extend_path(Graph *graph, AgogeExpr path, AgogeExpr condition);

/* Where two exclusive paths meet again. `took_first` tells which it was. */
AgogeExpr graph_join_paths(Graph *graph, AgogeExpr first, AgogeExpr second, AgogeExpr *took_first);
