/* Calls: helper functions are walked, and the built-in ones are described here. */
#include <math.h>
#include <string.h>

#include "analyzer/body/walk.h"

typedef struct {
    Walker *walk;
    Graph *graph;
    CXCursor cursor;
    const char *name;
    const char *suffix; /* of the name, after the prefix in the table */
    int variant;
    const Value *arguments;
    unsigned count;
} BuiltInCall;

/* Of what a pointer argument points to; 1 for void. */
static int64_t element_size(const BuiltInCall *call, unsigned argument)
{
    CXType type = syntax_type(clang_Cursor_getArgument(call->cursor, argument));
    return MAX(syntax_pointee_size(type), 1);
}

static Value work_item(const BuiltInCall *call)
{
    AgogeCalls *calls = &call->walk->outline.calls;
    uint32_t *const masks[] = {&calls->global_id,   &calls->local_id,   &calls->group_id,
                               &calls->global_size, &calls->local_size, &calls->group_count};
    int64_t dimension;
    AgogeExpr argument = walk_integer(call->walk, call->arguments[0], AGOGE_UINT);
    bool is_known = graph_is_constant(call->graph, argument, &dimension) && dimension < 3;
    if (call->variant != AGOGE_OP_GLOBAL_OFFSET)
        *masks[call->variant - AGOGE_OP_GLOBAL_ID] |= is_known ? 1U << dimension : 7U;
    if (!is_known)
        return (Value){0};
    return value_scalar(
        graph_add(call->graph, (AgogeNode){call->variant, AGOGE_ULONG, .value = dimension}));
}

static Value linear_id(const BuiltInCall *call)
{
    AgogeCalls *calls = &call->walk->outline.calls;
    *(call->variant == AGOGE_OP_GLOBAL_ID ? &calls->global_id : &calls->local_id) |= 1;
    AgogeOp size_op = call->variant + (AGOGE_OP_GLOBAL_SIZE - AGOGE_OP_GLOBAL_ID);
    AgogeExpr id = graph_constant(call->graph, AGOGE_ULONG, 0);
    for (int d = 2; d >= 0; d--) {
        AgogeNode leaf = {size_op, AGOGE_ULONG, .value = d};
        id = graph_binary(call->graph, AGOGE_OP_MULTIPLY, id, graph_add(call->graph, leaf));
        leaf.op = call->variant;
        id = graph_binary(call->graph, AGOGE_OP_ADD, id, graph_add(call->graph, leaf));
        leaf.op = AGOGE_OP_GLOBAL_OFFSET;
        if (call->variant == AGOGE_OP_GLOBAL_ID)
            id = graph_binary(call->graph, AGOGE_OP_SUBTRACT, id, graph_add(call->graph, leaf));
    }
    return value_scalar(id);
}

static Value binary(const BuiltInCall *call)
{
    return walk_lanes(call->walk, call->variant, call->arguments[0], call->arguments[1]);
}

/* mad24 and clamp: the first two by `variant`, and then the third. */
static Value ternary(const BuiltInCall *call)
{
    AgogeOp op = call->variant == AGOGE_OP_MAX ? AGOGE_OP_MIN : AGOGE_OP_ADD;
    return walk_lanes(call->walk, op, binary(call), call->arguments[2]);
}

static Value absolute(const BuiltInCall *call)
{
    Value value = call->arguments[0];
    for (unsigned i = 0; i < value.n_lanes; i++) {
        AgogeExpr lane = value.lanes[i];
        AgogeExpr zero = graph_constant(call->graph, graph_type(call->graph, lane), 0);
        value.lanes[i] =
            graph_select(call->graph, graph_binary(call->graph, AGOGE_OP_LESS, lane, zero),
                         graph_binary(call->graph, AGOGE_OP_SUBTRACT, zero, lane), lane);
    }
    return value;
}

static Value choose(const BuiltInCall *call)
{
    const Value *arguments = call->arguments;
    if (arguments[2].n_lanes != 1)
        return (Value){0};
    return walk_choose(call->walk, graph_truth(call->graph, arguments[2].lanes[0]), arguments[1],
                       arguments[0], call->cursor);
}

static Value convert(const BuiltInCall *call)
{
    Value value = call->arguments[0];
    if (strstr(call->suffix, "_rt"))
        value.real = (Real){value.real.source};
    return strstr(call->suffix, "_sat") ? (Value){0} : value;
}

/* `variant` is whether it rounds to the nearest, and not down. */
static Value round_real(const BuiltInCall *call)
{
    return real_round(call->arguments[0], call->variant ? round : floor);
}

/* any and all */
static Value gather_lanes(const BuiltInCall *call)
{
    Value value = call->arguments[0];
    if (value.kind != VALUE_INTEGERS)
        return (Value){0};
    AgogeExpr result = walk_lane_is_set(call->walk, value.lanes[0]);
    for (unsigned i = 1; i < value.n_lanes; i++)
        result = graph_binary(call->graph, call->variant, result,
                              walk_lane_is_set(call->walk, value.lanes[i]));
    return value_scalar(result);
}

static Value collective(const BuiltInCall *call)
{
    AgogeBodyOutline *outline = &call->walk->outline;
    if (!outline->barrier.line)
        outline->barrier = walk_spot(call->walk, call->cursor);
    if (call->walk->state.path != AGOGE_EXPR_ZERO)
        outline->barrier_guard =
            graph_extend_path(call->graph, outline->barrier_guard, call->walk->state.path);
    return (Value){0};
}

static Value nothing(const BuiltInCall *call)
{
    return (Value){0};
}

/* vload and vstore, which end in an offset and a pointer. */
static Value vector_access(const BuiltInCall *call)
{
    const char *digits = call->suffix + strcspn(call->suffix, "0123456789");
    int64_t width = MAX(g_ascii_strtoll(digits, NULL, 10), 1);
    int64_t stride = call->suffix[0] == 'a' && width == 3 ? 4 : width;
    int64_t size = element_size(call, call->count - 1);
    AgogeExpr offset = walk_integer(call->walk, call->arguments[call->count - 2], AGOGE_LONG);
    Value pointer =
        walk_advance(call->walk, call->arguments[call->count - 1], offset, stride * size);
    walk_access(call->walk, pointer, (AgogeBodyAccess){.size = width * size, .use = call->variant},
                call->cursor);
    return walk_load(call->walk, pointer, syntax_type(call->cursor));
}

static AgogeAtomic find_atomic(const char *name)
{
    static const struct {
        const char *name;
        AgogeAtomic atomic;
    } atomics[] = {
        {"add", AGOGE_ATOMIC_ADD}, {"sub", AGOGE_ATOMIC_ADD}, {"inc", AGOGE_ATOMIC_ADD},
        {"dec", AGOGE_ATOMIC_ADD}, {"min", AGOGE_ATOMIC_MIN}, {"max", AGOGE_ATOMIC_MAX},
        {"and", AGOGE_ATOMIC_AND}, {"or", AGOGE_ATOMIC_OR},   {"xor", AGOGE_ATOMIC_XOR},
    };
    if (g_str_has_prefix(name, "fetch_"))
        name += strlen("fetch_");
    for (size_t i = 0; i < G_N_ELEMENTS(atomics); i++)
        if (g_str_has_prefix(name, atomics[i].name))
            return atomics[i].atomic;
    return AGOGE_ATOMIC_EXCHANGE;
}

static Value atomic(const BuiltInCall *call)
{
    AgogeBodyAccess access = {
        .size = element_size(call, 0),
        .use = AGOGE_USE_ACCUMULATED,
        .atomic = find_atomic(call->suffix),
        .uses_result = !clang_equalCursors(call->cursor, call->walk->statement),
    };
    Value place = call->arguments[0];
    walk_access(call->walk, place, access, call->cursor);
    /* A loop that compares and then swaps is how a minimum of floats is written. */
    if (access.atomic == AGOGE_ATOMIC_EXCHANGE && call->count > 2 && call->walk->has_weighed &&
        call->walk->loop != AGOGE_NO_LOOP && walk_points_into_param(call->walk, place))
        call->walk->usages[place.memory].hints |= 1U << AGOGE_HINT_WEIGHED;
    for (unsigned i = 1; i < call->count; i++)
        walk_escape(call->walk, call->arguments[i], call->cursor);
    return (Value){0};
}

/* fract, sincos and the like, which leave a second result behind their last argument. */
static Value second_result(const BuiltInCall *call)
{
    AgogeBodyAccess access = {.size = element_size(call, call->count - 1),
                              .use = AGOGE_USE_WRITTEN};
    walk_access(call->walk, call->arguments[call->count - 1], access, call->cursor);
    return (Value){0};
}

/* Counts as one access to any element below the count, at each of its two pointers. */
static Value group_copy(const BuiltInCall *call)
{
    Walker *walk = call->walk;
    AgogeExpr index = graph_unknown(call->graph, AGOGE_ULONG), path = walk->state.path;
    AgogeExpr count = walk_integer(walk, call->arguments[2], AGOGE_ULONG);
    walk->state.path = graph_extend_path(call->graph, path,
                                         graph_binary(call->graph, AGOGE_OP_LESS, index, count));
    for (unsigned i = 0; i < 2; i++) {
        AgogeBodyAccess access = {.size = element_size(call, i),
                                  .use = i ? AGOGE_USE_READ : AGOGE_USE_WRITTEN};
        walk_access(walk, walk_advance(walk, call->arguments[i], index, access.size), access,
                    call->cursor);
    }
    walk->state.path = path;
    return collective(call);
}

static Value image_access(const BuiltInCall *call)
{
    if (!walk_points_into_param(call->walk, call->arguments[0]))
        return (Value){0};
    unsigned memory = call->arguments[0].memory;
    Value place = call->arguments[call->variant == AGOGE_USE_READ ? call->count - 1 : 1];
    if (place.real.is_scaled)
        call->walk->usages[memory].hints |= 1U << AGOGE_HINT_RESAMPLED;
    if (place.real.n_near > 0)
        call->walk->usages[memory].hints |= 1U << AGOGE_HINT_INTERPOLATED;
    for (unsigned axis = 0; axis < agoge_param_get_image_rank(call->walk->params[memory]); axis++) {
        Value lane = axis < place.n_lanes       ? value_scalar(place.lanes[axis])
                     : axis < place.real.n_near ? value_scalar(place.real.near[axis])
                                                : (Value){0};
        walk_access(call->walk, value_pointer(memory, walk_integer(call->walk, lane, AGOGE_LONG)),
                    (AgogeBodyAccess){.size = 1, .axis = axis, .use = call->variant}, call->cursor);
    }
    return (Value){0};
}

/* `variant` is the axis, or -1 for the first two. */
static Value image_size(const BuiltInCall *call)
{
    if (!walk_points_into_param(call->walk, call->arguments[0]))
        return (Value){0};
    Value size = {VALUE_INTEGERS, .n_lanes = call->variant < 0 ? 2 : 1};
    for (unsigned i = 0; i < size.n_lanes; i++) {
        AgogeExpr axis = graph_constant(call->graph, AGOGE_INT, MAX(call->variant, 0) + i);
        size.lanes[i] = graph_add(call->graph, (AgogeNode){AGOGE_OP_IMAGE_SIZE, AGOGE_INT, axis,
                                                           .value = call->arguments[0].memory});
    }
    return size;
}

/* A name that ends in '*' is a prefix. */
static const struct {
    const char *name;
    unsigned least_arguments;
    Value (*describe)(const BuiltInCall *call);
    int variant;
} builtins[] = {
    {"get_global_id", 1, work_item, AGOGE_OP_GLOBAL_ID},
    {"get_local_id", 1, work_item, AGOGE_OP_LOCAL_ID},
    {"get_group_id", 1, work_item, AGOGE_OP_GROUP_ID},
    {"get_global_size", 1, work_item, AGOGE_OP_GLOBAL_SIZE},
    {"get_local_size", 1, work_item, AGOGE_OP_LOCAL_SIZE},
    {"get_enqueued_local_size", 1, work_item, AGOGE_OP_LOCAL_SIZE},
    {"get_num_groups", 1, work_item, AGOGE_OP_GROUP_COUNT},
    {"get_global_offset", 1, work_item, AGOGE_OP_GLOBAL_OFFSET},
    {"get_global_linear_id", 0, linear_id, AGOGE_OP_GLOBAL_ID},
    {"get_local_linear_id", 0, linear_id, AGOGE_OP_LOCAL_ID},
    {"min", 2, binary, AGOGE_OP_MIN},
    {"max", 2, binary, AGOGE_OP_MAX},
    {"fmin", 2, binary, AGOGE_OP_MIN},
    {"fmax", 2, binary, AGOGE_OP_MAX},
    {"floor", 1, round_real, false},
    {"round", 1, round_real, true},
    {"any", 1, gather_lanes, AGOGE_OP_EITHER},
    {"all", 1, gather_lanes, AGOGE_OP_BOTH},
    {"mul24", 2, binary, AGOGE_OP_MULTIPLY},
    {"mad24", 3, ternary, AGOGE_OP_MULTIPLY},
    {"clamp", 3, ternary, AGOGE_OP_MAX},
    {"abs", 1, absolute},
    {"select", 3, choose},
    {"convert_*", 1, convert},
    {"barrier", 0, collective},
    {"work_group_*", 0, collective},
    {"sub_group_*", 0, collective},
    {"async_work_group_copy", 3, group_copy},
    {"wait_group_events", 0, collective},
    {"prefetch", 0, nothing},
    {"vload*", 2, vector_access, AGOGE_USE_READ},
    {"vstore*", 3, vector_access, AGOGE_USE_WRITTEN},
    {"atomic_*", 1, atomic},
    {"atom_*", 1, atomic},
    {"fract", 2, second_result},
    {"frexp", 2, second_result},
    {"modf", 2, second_result},
    {"sincos", 2, second_result},
    {"read_image*", 2, image_access, AGOGE_USE_READ},
    {"write_image*", 3, image_access, AGOGE_USE_WRITTEN},
    {"get_image_width", 1, image_size, 0},
    {"get_image_height", 1, image_size, 1},
    {"get_image_depth", 1, image_size, 2},
    {"get_image_dim", 1, image_size, -1},
    {"get_image_*", 0, nothing},
};

static Value call_builtin(BuiltInCall *call)
{
    for (size_t i = 0; i < G_N_ELEMENTS(builtins); i++) {
        size_t length = strcspn(builtins[i].name, "*");
        if (strncmp(call->name, builtins[i].name, length) != 0 ||
            (call->name[length] && !builtins[i].name[length]) ||
            call->count < builtins[i].least_arguments)
            continue;
        call->suffix = call->name + length;
        call->variant = builtins[i].variant;
        return builtins[i].describe(call);
    }
    Value result = {0};
    for (unsigned i = 0; i < call->count; i++) {
        walk_escape(call->walk, call->arguments[i], call->cursor);
        result = real_blend(call->walk, result, call->arguments[i]);
    }
    return result;
}

/* A variable that is only handed to a helper is used as far as the helper uses it. */
static void pass_on_uses(Walker *walk, CXCursor argument, CXCursor parameter)
{
    while (argument.kind == CXCursor_UnexposedExpr) {
        g_autoptr(GArray) children = agoge_clang_children(argument);
        if (children->len != 1 || syntax_is_vector(syntax_type(argument)) !=
                                      syntax_is_vector(syntax_type(CHILD(children, 0))))
            return;
        argument = CHILD(children, 0);
    }
    CXCursor declaration = clang_getCursorReferenced(argument);
    if (argument.kind != CXCursor_DeclRefExpr || declaration.kind != CXCursor_ParmDecl)
        return;
    unsigned outer = walk_find_variable(walk, declaration),
             inner = walk_find_variable(walk, parameter);
    Variable *variables = (Variable *)walk->variables->data;
    variables[outer].n_whole_uses -=
        variables[outer].n_whole_uses > 0 && !variables[inner].n_whole_uses;
    variables[outer].used_lanes |= variables[inner].used_lanes;
}

Value walk_call(Walker *walk, CXCursor call)
{
    CXCursor statement = walk->statement;
    unsigned count = MAX(clang_Cursor_getNumArguments(call), 0);
    g_autofree Value *arguments = g_new(Value, count + 1);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = walk_value(walk, clang_Cursor_getArgument(call, i));
    walk->statement = statement;

    CXCursor definition = clang_getCursorDefinition(clang_getCursorReferenced(call));
    if (definition.kind == CXCursor_FunctionDecl) {
        Value result = walk_function(walk, definition, arguments, count);
        for (int i = 0; i < MIN(clang_Cursor_getNumArguments(definition), (int)count); i++)
            pass_on_uses(walk, clang_Cursor_getArgument(call, i),
                         clang_Cursor_getArgument(definition, i));
        return result;
    }
    Value result = call_builtin(&(BuiltInCall){walk, &walk->graph, call, agoge_clang_name(call),
                                               .arguments = arguments, .count = count});
    return walk_convert(walk, result, syntax_type(call), call);
}
