#include "model/body.h"

#define BODY_FORMAT "(ayayayayayaay)"

void agoge_body_free(AgogeBody *body)
{
    if (!body)
        return;
    g_free(body->nodes);
    g_free(body->accesses);
    g_free(body->loops);
    g_free(body->arrays);
    g_strfreev(body->names);
    g_free(body);
}

GVariant *agoge_table_to_variant(const void *rows, size_t size)
{
    return g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, rows, size, 1);
}

GVariant *agoge_body_to_variant(const AgogeBody *body)
{
    GVariant *parts[] = {
        agoge_table_to_variant(&body->outline, sizeof body->outline),
        agoge_table_to_variant(body->nodes, body->n_nodes * sizeof *body->nodes),
        agoge_table_to_variant(body->accesses, body->n_accesses * sizeof *body->accesses),
        agoge_table_to_variant(body->loops, body->n_loops * sizeof *body->loops),
        agoge_table_to_variant(body->arrays, body->n_arrays * sizeof *body->arrays),
        g_variant_new_bytestring_array((const char *const *)body->names, body->n_names),
    };
    return g_variant_new_tuple(parts, G_N_ELEMENTS(parts));
}

void *agoge_table_from_variant(GVariant *variant, size_t index, size_t row_size, size_t *count)
{
    g_autoptr(GVariant) child = g_variant_get_child_value(variant, index);
    size_t size;
    const void *bytes = g_variant_get_fixed_array(child, &size, 1);
    *count = size / row_size;
    /* Never NULL, so that the end of an empty table can be worked out too. */
    return *count > 0 ? g_memdup2(bytes, *count * row_size) : g_malloc0(row_size);
}

static bool node_is_valid(const AgogeBody *body, size_t index)
{
    const AgogeNode *node = &body->nodes[index];
    if (node->op >= AGOGE_N_OPS || node->type > AGOGE_ULONG)
        return false;
    if (MAX(node->a, MAX(node->b, node->c)) >= MAX(index, 1))
        return false;
    if (index <= AGOGE_EXPR_ONE)
        return node->op == AGOGE_OP_CONSTANT && node->value == (int64_t)index;
    uint64_t value = node->value;
    if (node->op == AGOGE_OP_TRIP)
        return value < body->n_loops && body->loops[value].trip == index;
    if (node->op >= AGOGE_OP_GLOBAL_ID && node->op <= AGOGE_OP_GLOBAL_OFFSET)
        return value < 3;
    if (node->op == AGOGE_OP_IMAGE_SIZE && (uint64_t)body->nodes[node->a].value >= 3)
        return false;
    if (node->op == AGOGE_OP_IMAGE_SIZE || node->op == AGOGE_OP_LOAD)
        return value < body->outline.n_params;
    return true;
}

static bool access_is_valid(const AgogeBody *body, size_t index)
{
    const AgogeBodyAccess *access = &body->accesses[index];
    return access->memory < body->outline.n_params + body->n_arrays &&
           access->offset < body->n_nodes && access->guard < body->n_nodes && access->size > 0 &&
           access->axis < 3 && access->atomic <= AGOGE_ATOMIC_EXCHANGE &&
           (access->loop == AGOGE_NO_LOOP || access->loop < body->n_loops);
}

static bool loop_is_valid(const AgogeBody *body, size_t index)
{
    const AgogeLoop *loop = &body->loops[index];
    return (loop->parent == AGOGE_NO_LOOP || loop->parent < index) && loop->again < body->n_nodes &&
           loop->trip < body->n_nodes && body->nodes[loop->trip].op == AGOGE_OP_TRIP &&
           body->nodes[loop->trip].value == (int64_t)index;
}

static bool array_is_valid(const AgogeBody *body, size_t index)
{
    const AgogeFixedArray *array = &body->arrays[index];
    if (array->name >= body->n_names || array->rank > G_N_ELEMENTS(array->size))
        return false;
    uint32_t bytes = array->element_size;
    for (unsigned axis = 0; axis < array->rank; axis++)
        if (__builtin_mul_overflow(bytes, array->size[axis], &bytes))
            return false;
    return bytes > 0;
}

static bool all_valid(const AgogeBody *body, size_t count,
                      bool (*is_valid)(const AgogeBody *, size_t))
{
    for (size_t i = 0; i < count; i++)
        if (!is_valid(body, i))
            return false;
    return count <= AGOGE_MAX_NODES;
}

/* Evaluation recurses. */
static bool is_shallow(const AgogeBody *body)
{
    g_autofree unsigned *depths = g_new0(unsigned, body->n_nodes);
    for (size_t i = 1; i < body->n_nodes; i++) {
        const AgogeNode *node = &body->nodes[i];
        depths[i] = 1 + MAX(depths[node->a], MAX(depths[node->b], depths[node->c]));
        if (depths[i] > AGOGE_MAX_NODE_DEPTH)
            return false;
    }
    return true;
}

AgogeBody *agoge_body_from_variant(GVariant *variant, size_t n_params)
{
    if (!g_variant_is_of_type(variant, G_VARIANT_TYPE(BODY_FORMAT)))
        return NULL;
    size_t n_outlines;
    g_autofree AgogeBodyOutline *outline =
        agoge_table_from_variant(variant, 0, sizeof *outline, &n_outlines);
    if (n_outlines != 1 || outline->n_params != n_params)
        return NULL;

    g_autoptr(AgogeBody) body = g_new0(AgogeBody, 1);
    body->outline = *outline;
    body->nodes = agoge_table_from_variant(variant, 1, sizeof *body->nodes, &body->n_nodes);
    body->accesses =
        agoge_table_from_variant(variant, 2, sizeof *body->accesses, &body->n_accesses);
    body->loops = agoge_table_from_variant(variant, 3, sizeof *body->loops, &body->n_loops);
    body->arrays = agoge_table_from_variant(variant, 4, sizeof *body->arrays, &body->n_arrays);
    g_autoptr(GVariant) names = g_variant_get_child_value(variant, 5);
    body->names = g_variant_dup_bytestring_array(names, &body->n_names);

    bool is_valid = body->n_nodes > MAX(AGOGE_EXPR_ONE, outline->barrier_guard) &&
                    all_valid(body, body->n_nodes, node_is_valid) && is_shallow(body) &&
                    all_valid(body, body->n_accesses, access_is_valid) &&
                    all_valid(body, body->n_loops, loop_is_valid) &&
                    all_valid(body, body->n_arrays, array_is_valid);
    return is_valid ? g_steal_pointer(&body) : NULL;
}

AgogePlace agoge_body_get_place(const AgogeBody *body, AgogeSpot spot)
{
    return (AgogePlace){spot.file < body->n_names ? body->names[spot.file] : NULL, spot.line,
                        spot.column};
}

bool agoge_body_loads_from(const AgogeBody *body, size_t param)
{
    for_each_node (node, body)
        if (node->op == AGOGE_OP_LOAD && node->value == (int64_t)param)
            return true;
    return false;
}

bool agoge_body_is_escape(const AgogeBody *body, const AgogeBodyAccess *access)
{
    return body->nodes[access->offset].op == AGOGE_OP_UNKNOWN && access->guard == AGOGE_EXPR_ONE;
}

bool agoge_body_has_hint(const AgogeBody *body, AgogeHint hint, const AgogeParam *param)
{
    for_each_node (node, body)
        if (node->op == AGOGE_OP_UNKNOWN && body->nodes[node->b].value == hint &&
            body->nodes[node->a].value == (int64_t)param->index)
            return true;
    return false;
}
