#include <string.h>

#include "analyzer/body/walk.h"

Value value_scalar(AgogeExpr expr)
{
    return (Value){VALUE_INTEGERS, .n_lanes = 1, .lanes = {expr}};
}

Value value_pointer(unsigned memory, AgogeExpr offset)
{
    return (Value){VALUE_POINTER, memory, 1, {offset}};
}

bool walk_points_into_param(const Walker *walk, Value value)
{
    return value.kind == VALUE_POINTER && value.memory < walk->outline.n_params;
}

/* Unknown integers are nodes all the same, so that a guard can bound them. */
Value walk_unknown(Walker *walk, CXType type)
{
    AgogeScalar scalar;
    Value value = {.n_lanes = syntax_integer_lanes(type, &scalar)};
    for (unsigned i = 0; i < value.n_lanes; i++) {
        value.kind = VALUE_INTEGERS;
        value.lanes[i] = graph_unknown(&walk->graph, scalar);
    }
    return value;
}

AgogeExpr walk_test_pointer(Walker *walk, Value pointer)
{
    Graph *graph = &walk->graph;
    int64_t offset;

    if (pointer.memory >= walk->outline.n_params ||
        walk->params[pointer.memory]->kind != AGOGE_KIND_BUFFER ||
        !graph_is_constant(graph, pointer.lanes[0], &offset) || offset != 0)
        return graph_maybe(graph);
    AgogeNode test = {AGOGE_OP_UNKNOWN, AGOGE_INT, .value = ~(int64_t)pointer.memory};
    return graph_truth(graph, graph_add(graph, test));
}

static Value convert(Walker *walk, Value value, CXType type, CXCursor where)
{
    if (value.kind == VALUE_COPY)
        return type.kind == CXType_Record ? value : walk_unknown(walk, type);
    AgogeScalar scalar;
    unsigned n_lanes = syntax_integer_lanes(type, &scalar);
    if (value.kind == VALUE_POINTER && n_lanes == 0)
        return value;
    if (value.kind == VALUE_POINTER && type.kind == CXType_Bool)
        value = value_scalar(walk_test_pointer(walk, value));
    walk_escape(walk, value, where);
    if (value.kind != VALUE_INTEGERS || n_lanes == 0 ||
        (value.n_lanes != n_lanes && value.n_lanes != 1))
        return real_convert(walk, value, type);

    Value result = {VALUE_INTEGERS, .n_lanes = n_lanes};
    for (unsigned i = 0; i < n_lanes; i++) {
        AgogeExpr lane = value.lanes[i % value.n_lanes];
        if (type.kind == CXType_Bool)
            lane = graph_truth(&walk->graph, lane);
        result.lanes[i] = graph_cast(&walk->graph, scalar, lane);
    }
    return result;
}

Value walk_convert(Walker *walk, Value value, CXType type, CXCursor where)
{
    Value result = convert(walk, value, type, where);
    result.loaded_from = value.loaded_from;
    return result;
}

AgogeExpr walk_integer(Walker *walk, Value value, AgogeScalar type)
{
    if (value.kind != VALUE_INTEGERS || value.n_lanes != 1)
        return graph_unknown(&walk->graph, type);
    return graph_cast(&walk->graph, type, value.lanes[0]);
}

Value walk_choose(Walker *walk, AgogeExpr condition, Value a, Value b, CXCursor where)
{
    if (a.kind != b.kind || a.memory != b.memory || a.n_lanes != b.n_lanes) {
        walk_escape(walk, a, where);
        walk_escape(walk, b, where);
        return (Value){0};
    }
    if (a.kind == VALUE_UNKNOWN)
        return real_apply(walk, AGOGE_OP_SELECT, a, b);
    for (unsigned i = 0; i < a.n_lanes; i++)
        a.lanes[i] = graph_select(&walk->graph, condition, a.lanes[i], b.lanes[i]);
    return a;
}

unsigned walk_find_variable(Walker *walk, CXCursor declaration)
{
    unsigned found = GPOINTER_TO_UINT(g_hash_table_lookup(walk->variable_map, &declaration));
    if (found)
        return found - 1;
    Variable variable = {declaration};
    g_array_append_val(walk->variables, variable);
    g_hash_table_insert(walk->variable_map, g_memdup2(&declaration, sizeof declaration),
                        GUINT_TO_POINTER(walk->variables->len));
    return walk->variables->len - 1;
}

Value state_get(const State *state, unsigned variable)
{
    return variable < state->values->len ? g_array_index(state->values, Value, variable)
                                         : (Value){0};
}

void state_set(State *state, unsigned variable, Value value)
{
    if (variable >= state->values->len)
        g_array_set_size(state->values, variable + 1);
    g_array_index(state->values, Value, variable) = value;
}

State state_copy(const State *state)
{
    return (State){state->path, g_array_copy(state->values)};
}

void state_clear(State *state)
{
    g_clear_pointer(&state->values, g_array_unref);
}

State walk_fork(Walker *walk, AgogeExpr condition)
{
    Graph *graph = &walk->graph;
    State other = state_copy(&walk->state);
    other.path = graph_extend_path(graph, other.path, graph_not(graph, condition));
    walk->state.path = graph_extend_path(graph, walk->state.path, condition);
    return other;
}

void walk_swap(Walker *walk, State *other)
{
    State current = walk->state;
    walk->state = *other;
    *other = current;
}

static bool values_equal(Value a, Value b)
{
    return a.kind == b.kind && a.memory == b.memory && a.n_lanes == b.n_lanes &&
           memcmp(a.lanes, b.lanes, sizeof a.lanes) == 0 && a.real.source == b.real.source &&
           a.real.has_low == b.real.has_low && a.real.has_high == b.real.has_high &&
           a.real.low == b.real.low && a.real.high == b.real.high &&
           a.real.n_near == b.real.n_near &&
           memcmp(a.real.near, b.real.near, sizeof a.real.near) == 0;
}

void walk_merge(Walker *walk, State *other, CXCursor where)
{
    State *state = &walk->state;
    if (state->path == AGOGE_EXPR_ZERO) {
        walk_swap(walk, other);
    } else if (other->path != AGOGE_EXPR_ZERO) {
        AgogeExpr took_other;
        state->path = graph_join_paths(&walk->graph, other->path, state->path, &took_other);
        for (unsigned i = 0; i < MAX(state->values->len, other->values->len); i++) {
            Value a = state_get(other, i), b = state_get(state, i);
            if (!values_equal(a, b))
                state_set(state, i, walk_choose(walk, took_other, a, b, where));
        }
    }
    state_clear(other);
}

/* Latest first, which undoes the forks in order and leaves the path as it was before them. */
void walk_merge_all(Walker *walk, GArray *states, CXCursor where)
{
    for (unsigned i = states->len; i > 0; i--)
        walk_merge(walk, &g_array_index(states, State, i - 1), where);
    g_array_set_size(states, 0);
}
