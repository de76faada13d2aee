/* Which of a kernel's parameters decide where each access goes, and whether it is made. If no data
 * do, then every launch with the same such parameters makes the same accesses, and one launch with
 * checks vouches for the rest. It errs towards AGOGE_DATA_DECIDE. */
#include "analyzer/rewrite/rewriter.h"

#define DATA AGOGE_DATA_DECIDE

/* Their results follow from their arguments and the launch's sizes alone. */
static const char *const repeatable[] = {"get_global_*",
                                         "get_local_*",
                                         "get_group_id",
                                         "get_num_groups",
                                         "get_work_dim",
                                         "get_image_width",
                                         "get_image_height",
                                         "get_image_depth",
                                         "get_image_dim",
                                         "get_image_array_size",
                                         "min",
                                         "max",
                                         "clamp",
                                         "abs",
                                         "abs_diff",
                                         "mad24",
                                         "mul24",
                                         "mad_hi",
                                         "mul_hi",
                                         "hadd",
                                         "rhadd",
                                         "add_sat",
                                         "sub_sat",
                                         "mad_sat",
                                         "rotate",
                                         "popcount",
                                         "clz",
                                         "ctz",
                                         "upsample",
                                         "select",
                                         "bitselect",
                                         "any",
                                         "all",
                                         "shuffle",
                                         "shuffle2",
                                         "convert_*",
                                         NULL};

typedef struct {
    const Rewriter *self;
    bool has_grown;
} Following;

static void add(Following *following, AgogeDeciders *deciders, AgogeDeciders more)
{
    following->has_grown |= (more & ~*deciders) != 0;
    *deciders |= more;
}

/* Of where an lvalue is, as opposed to what it holds. */
static AgogeDeciders find_address(const Rewriter *self, const Syntax *node)
{
    const Syntax *whole = node_whole(self, node);
    AgogeDeciders deciders = whole ? find_address(self, whole) : 0;

    for_each_child (child, node)
        deciders |= whole && node_holds(child, whole) ? 0 : child->deciders;
    return deciders;
}

/* Of whether a call of its routine gets to `node`, if it has not returned by then. */
static AgogeDeciders find_way(const Rewriter *self, const Syntax *node)
{
    AgogeDeciders deciders = 0;

    for (; node->parent; node = node->parent) {
        if (node->parent->steering && !node_comes_first(self, node))
            deciders |= node->parent->steering;
    }
    return deciders;
}

static AgogeDeciders find_held(const Rewriter *self, const Syntax *lvalue)
{
    const Declared *variable = node_variable(self, lvalue);

    return variable && variable->node ? variable->deciders | find_address(self, lvalue) : DATA;
}

/* A float may be rounded otherwise in another build, and an array may lie elsewhere. */
static AgogeDeciders find_value(const Rewriter *self, const Syntax *node)
{
    bool is_call = node->kind == CXCursor_CallExpr;
    AgogeDeciders deciders = node->steering;

    if (node_is_array(node) || node_is_unary(node, CXUnaryOperator_AddrOf))
        return find_address(self, node_is_array(node) ? node : node->child);
    if (type_is_real(node->type) || (node_built_in(node) && !node_calls(node, repeatable)))
        return DATA;
    if (is_call && node->callee)
        return node->callee->result;
    if (node_is_lvalue(self, node))
        return find_held(self, node);
    for_each_child (child, node) {
        if (child->is_evaluated && !(is_call && child == node->child))
            deciders |= node_is_pointer(child) && !node_is_pointer(node) ? DATA : child->deciders;
    }
    return deciders;
}

/* Whoever jumps misses the rest of what it leaves, and for a loop its further rounds. */
static void follow_jump(Following *following, const Syntax *jump, AgogeDeciders way)
{
    bool returns = jump->kind == CXCursor_ReturnStmt;

    for (Syntax *outer = jump->parent; outer; outer = outer->parent) {
        if (!node_is_loop(outer) &&
            !(outer->kind == CXCursor_SwitchStmt && jump->kind == CXCursor_BreakStmt))
            continue;
        add(following, &outer->steering, way);
        if (!returns)
            return;
    }
}

static void follow_setting(Following *following, const Syntax *node)
{
    Declared *variable = node_set_variable(following->self, node);
    if (!variable || !variable->node)
        return;

    /* A union could give a pointer back as a number. */
    add(following, &variable->deciders,
        node_is_pointer(node) && !node_is_pointer(variable->node)
            ? DATA
            : node->deciders | (node_target(node) ? find_way(following->self, node) : 0));
}

static void follow_call(Following *following, const Syntax *call)
{
    const Syntax *argument = call->child->next;

    add(following, &call->callee->entry, call->way);
    for_each_pointer (Declared, param, call->callee->params) {
        add(following, &param->deciders, argument->deciders);
        argument = argument->next;
    }
}

static void follow_routine(Following *following, Routine *routine)
{
    const Rewriter *self = following->self;
    AgogeDeciders returns = setting_has_wild_jumps(routine) ? DATA : 0;

    add(following, &routine->result, setting_always_returns(routine->body) ? 0 : DATA);
    for_each_pointer (Syntax, node, routine->nodes) {
        const Syntax *condition = node_condition(self, node);
        AgogeDeciders way = find_way(self, node);

        if (condition)
            add(following, &node->steering,
                node_is_pointer(condition) ? DATA : condition->deciders);
        add(following, &node->deciders, find_value(self, node));
        add(following, &node->way, way | returns | routine->entry);
        follow_setting(following, node);
        if (node->kind == CXCursor_CallExpr && node->callee)
            follow_call(following, node);
        if (node_is_jump(node))
            follow_jump(following, node, way);
        if (node->kind != CXCursor_ReturnStmt)
            continue;
        returns |= way;
        add(following, &routine->result, returns | (node->child ? node->child->deciders : 0));
    }
}

/* All but the value that a built-in function stores. */
static AgogeDeciders find_reach_of_call(const Syntax *call)
{
    bool is_by_pointer =
        !node_calls(call, (const char *[]){"vload*", "vstore*", "*_image*", "async_*", NULL});
    const Syntax *stored = node_calls(call, (const char *[]){"vstore*", NULL}) ? call->child->next
                           : node_calls(call, (const char *[]){"write_image*", NULL})
                               ? call->last_child
                               : NULL;
    AgogeDeciders deciders = 0;

    for (const Syntax *argument = call->child->next; argument; argument = argument->next) {
        if (argument != stored && (!is_by_pointer || node_is_pointer(argument)))
            deciders |= argument->deciders;
    }
    return deciders;
}

/* Anything but a conversion to its value may hand the place on, as _Generic does. */
static bool is_used_on_the_spot(const Syntax *lvalue)
{
    const Syntax *user = lvalue->parent;

    while (user->kind == CXCursor_ParenExpr)
        user = user->parent;
    return node_target(user) == lvalue ||
           (user->kind == CXCursor_UnexposedExpr && user->child == user->last_child);
}

/* Of the part of a variable that is read or written there; 0 if its address is taken. */
static unsigned find_use(const Rewriter *self, const Syntax *name)
{
    for (const Syntax *node = name; node && clang_isExpression(node->kind); node = node->parent) {
        if (node_use(self, node) && node_root(self, node) == name)
            return is_used_on_the_spot(node) ? node_use(self, node) : 0;
    }
    return 0;
}

/* Only a variable's own settings can be followed, and not what a pointer or another work-item puts
 * there. */
static bool may_hold_anything(const Rewriter *self, const Syntax *use)
{
    const Syntax *declaration = use->declared->node;
    AgogeSpace space = agoge_clang_space(declaration->type);
    bool is_param = declaration->kind == CXCursor_ParmDecl;

    if (space == AGOGE_SPACE_CONSTANT && !is_param && !node_is_pointer(declaration))
        return false;
    if (type_is_handle(use->type))
        return false;

    unsigned how = find_use(self, use);
    return (space != AGOGE_SPACE_PRIVATE && !is_param) || type_is_real(use->type) || !how ||
           (how & AGOGE_SITE_READS && setting_may_be_missed(self, use));
}

/* The sizes of buffers and images, and the samplers, are part of the launch. */
static void start_variables(Rewriter *self)
{
    const GPtrArray *params = ((Routine *)self->routines->pdata[0])->params;

    for (guint i = 0; i < params->len; i++) {
        Declared *param = params->pdata[i];
        if (!node_is_pointer(param->node) && !type_is_handle(param->node->type))
            param->deciders = i < 8 * sizeof(AgogeDeciders) ? (AgogeDeciders)1 << i : DATA;
    }
    for_each_syntax (node, self) {
        Declared *variable = node->kind == CXCursor_DeclRefExpr ? node->declared : NULL;
        if (variable && variable->node && variable->deciders != DATA &&
            may_hold_anything(self, node))
            variable->deciders = DATA;
    }
}

AgogeDeciders *deciders_find(Rewriter *self)
{
    AgogeDeciders *deciders = g_new0(AgogeDeciders, self->sites->len + 1);
    Following following = {self, self->passes & AGOGE_PASS_BOUNDS};

    if (!following.has_grown)
        return deciders;
    start_variables(self);

    /* Assembly may end a work-item, and a number may be an address of this run alone. */
    ((Routine *)self->routines->pdata[0])->entry = self->traits & AGOGE_TRAIT_UNTAME ? DATA : 0;
    while (following.has_grown) {
        following.has_grown = false;
        for_each_pointer (Routine, routine, self->routines)
            follow_routine(&following, routine);
    }
    for (guint i = 0; i < self->sites->len; i++) {
        const Syntax *node = self->site_nodes->pdata[i];
        deciders[i] =
            node->way | (node_built_in(node) ? find_reach_of_call(node) : find_address(self, node));
    }
    return deciders;
}
