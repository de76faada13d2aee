/* A launch knows which pointers are null, so a test such as `if (mask)` becomes a constant, and the
 * accesses that it rules out go. */
#include "reach/scene.h"

static bool goes_through_null(const AgogeBody *body, const AgogeBodyAccess *access,
                              const AgogeDraftArgument *arguments)
{
    return access->memory < body->outline.n_params && arguments[access->memory].is_null;
}

static bool has_anything_to_settle(const AgogeBody *body, const AgogeDraftArgument *arguments)
{
    for_each_node (node, body)
        if (agoge_node_tests_pointer(node))
            return true;
    for (size_t i = 0; i < body->n_accesses; i++)
        if (goes_through_null(body, &body->accesses[i], arguments))
            return true;
    return false;
}

/* `a && b` if `absorbing` is AGOGE_EXPR_ZERO, and `a || b` if it is AGOGE_EXPR_ONE. */
static AgogeExpr fold_logic(const AgogeNode *node, AgogeExpr self, AgogeExpr absorbing)
{
    if (node->a == absorbing || node->b == absorbing)
        return absorbing;
    if (node->a == !absorbing)
        return node->b;
    return node->b == !absorbing ? node->a : self;
}

/* The earlier node that this one comes down to, or itself. */
static AgogeExpr fold(const AgogeBody *body, AgogeExpr self, const AgogeDraftArgument *arguments)
{
    const AgogeNode *node = &body->nodes[self];

    if (agoge_node_tests_pointer(node)) {
        uint64_t param = ~(uint64_t)node->value;
        if (param >= body->outline.n_params)
            return self;
        return arguments[param].is_null ? AGOGE_EXPR_ZERO : AGOGE_EXPR_ONE;
    }
    switch (node->op) {
    case AGOGE_OP_NOT: {
        /* A condition that was kept in a bool has been through a cast. */
        const AgogeNode *operand = &body->nodes[node->a];
        AgogeExpr tested = operand->op == AGOGE_OP_CAST ? operand->a : node->a;
        return tested <= AGOGE_EXPR_ONE ? !tested : self;
    }
    case AGOGE_OP_BOTH:
        return fold_logic(node, self, AGOGE_EXPR_ZERO);
    case AGOGE_OP_EITHER:
        return fold_logic(node, self, AGOGE_EXPR_ONE);
    case AGOGE_OP_SELECT:
        return node->c == AGOGE_EXPR_ONE ? node->a : node->c == AGOGE_EXPR_ZERO ? node->b : self;
    default:
        return self;
    }
}

void agoge_scene_settle_pointers(AgogeScene *scene, const AgogeDraftArgument *arguments)
{
    const AgogeBody *body = scene->body;
    if (!has_anything_to_settle(body, arguments))
        return;

    AgogeBody *copy = g_memdup2(body, sizeof *body);
    g_autofree AgogeExpr *folded = g_new0(AgogeExpr, body->n_nodes);

    scene->body = scene->settled = copy;
    scene->null_accesses = g_new(AgogeBodyAccess, body->n_accesses + 1);
    copy->nodes = g_memdup2(body->nodes, body->n_nodes * sizeof *body->nodes);
    for (AgogeExpr expr = 0; expr < body->n_nodes; expr++) {
        AgogeNode *node = &copy->nodes[expr];
        node->a = folded[node->a];
        node->b = folded[node->b];
        node->c = folded[node->c];
        folded[expr] = fold(copy, expr, arguments);
    }
    copy->outline.barrier_guard = folded[body->outline.barrier_guard];
    copy->loops = g_new(AgogeLoop, body->n_loops + 1);
    for (size_t i = 0; i < body->n_loops; i++) {
        copy->loops[i] = body->loops[i];
        copy->loops[i].again = folded[body->loops[i].again];
    }

    copy->accesses = g_new(AgogeBodyAccess, body->n_accesses + 1);
    copy->n_accesses = 0;
    for (size_t i = 0; i < body->n_accesses; i++) {
        AgogeBodyAccess access = body->accesses[i];
        access.offset = folded[access.offset];
        access.guard = folded[access.guard];
        if (access.guard == AGOGE_EXPR_ZERO)
            continue;
        if (!goes_through_null(body, &access, arguments))
            copy->accesses[copy->n_accesses++] = access;
        else if (!agoge_body_is_escape(body, &body->accesses[i]))
            scene->null_accesses[scene->n_null_accesses++] = access;
    }
}
