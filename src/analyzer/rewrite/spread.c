/* Follows a property of values through expressions, variables and calls. It errs towards "has". */
#include "analyzer/rewrite/rewriter.h"

typedef struct {
    Rewriter *self;
    const Spread *rules;
    Taints memory;
    bool has_grown;
} Spreading;

static void taint(Spreading *spreading, Taints *taints, bool is_due)
{
    if (!is_due || *taints & spreading->rules->taint)
        return;
    *taints |= spreading->rules->taint;
    spreading->has_grown = true;
}

static bool has_taint(const Spreading *spreading, const Syntax *node)
{
    const Spread *rules = spreading->rules;
    const Rewriter *self = spreading->self;
    const Declared *variable = node_variable(self, node);
    Taints taints =
        node->kind == CXCursor_DeclRefExpr && node->declared ? node->declared->taints : 0;

    if (node->callee)
        return node->kind == CXCursor_CallExpr && node->callee->taints & rules->taint;
    if (rules->follows_memory &&
        (node_is_in_memory(self, node) || (variable && variable->is_addressed)))
        taints |= spreading->memory;
    for_each_child (child, node) {
        if (child->taints & rules->taint && rules->passes_to(self, node, child))
            return true;
    }
    return taints & rules->taint || rules->starts_at(self, node);
}

/* By a branch around `node` that lies within `scope`. */
static bool is_steered(const Spreading *spreading, const Syntax *node, const Syntax *scope)
{
    for (; spreading->rules->follows_branches && node->parent && node != scope;
         node = node->parent) {
        const Syntax *condition = node_condition(spreading->self, node->parent);
        if (condition && condition->taints & spreading->rules->taint)
            return true;
    }
    return false;
}

static void pass_on(Spreading *spreading, const Syntax *node)
{
    Declared *variable = node_set_variable(spreading->self, node);
    bool has = node->taints & spreading->rules->taint;

    if (variable && variable->node) {
        const Syntax *statement = variable->node->parent;
        taint(spreading, &variable->taints,
              has || (node_target(node) &&
                      is_steered(spreading, node, statement ? statement->parent : NULL)));
    }
    if (variable ? variable->is_addressed : node_target(node) != NULL)
        taint(spreading, &spreading->memory, has);
    if (node->kind == CXCursor_ReturnStmt && node->child)
        taint(spreading, &node->routine->taints,
              node->child->taints & spreading->rules->taint || is_steered(spreading, node, NULL));
    if (node->kind != CXCursor_CallExpr || !node->callee)
        return;

    const Syntax *argument = node->child->next;
    for_each_pointer (Declared, param, node->callee->params) {
        taint(spreading, &param->taints, argument->taints & spreading->rules->taint);
        argument = argument->next;
    }
}

void spread_taint(Rewriter *self, const Spread *rules)
{
    Spreading spreading = {self, rules};

    do {
        spreading.has_grown = false;
        for_each_syntax (node, self) {
            if (!(node->taints & rules->taint))
                taint(&spreading, &node->taints, has_taint(&spreading, node));
            pass_on(&spreading, node);
        }
    } while (spreading.has_grown);
}
