/* The kernel becomes a function that runs one tile of the grid's interior. A second copy of it and
 * of its helpers runs single work-items at the edges, and a new kernel hands out both kinds of
 * work. source/runtime/tiles.cl has the other half. */
#include "analyzer/kernels.h"
#include "analyzer/rewrite/rewriter.h"

/* The second copy would not be under the same #pragma as the first. */
static bool has_late_pragma(const Rewriter *self)
{
    unsigned start = self->lexemes->len;

    for_each_pointer (Routine, routine, self->routines)
        start = MIN(start, routine->definition->first);
    for (unsigned i = start; i < self->lexemes->len; i++) {
        if (*node_text(self, i) == '#' && !strstr(node_text(self, i), "unroll") &&
            !g_str_has_prefix(node_text(self, i), "#pragma OPENCL EXTENSION"))
            return true;
    }
    return false;
}

static bool defies_tiles(const Rewriter *self)
{
    const Routine *kernel = self->routines->pdata[0];
    bool defies = has_late_pragma(self);

    for_each_pointer (Declared, param, kernel->params)
        defies |= !*param->name;
    for_each_syntax (node, self)
        defies |=
            (node->kind == CXCursor_ReturnStmt && node->routine == kernel && node->child) ||
            (node->kind == CXCursor_CallExpr && node->callee &&
             agoge_clang_is_kernel(node->callee->definition->cursor)) ||
            (node->kind == CXCursor_VarDecl && agoge_clang_space(node->type) == AGOGE_SPACE_LOCAL);
    return defies;
}

/* Only a kernel may declare constant memory, so that goes before it. */
static void move_constants_out(Rewriter *self, const Routine *kernel)
{
    g_autoptr(GString) moved = g_string_new(NULL);

    for_each_child (statement, kernel->body) {
        if (statement->kind != CXCursor_DeclStmt ||
            agoge_clang_space(statement->last_child->type) != AGOGE_SPACE_CONSTANT)
            continue;
        for (unsigned i = statement->first; i <= statement->last; i++) {
            g_string_append_printf(moved, "%s ", node_text(self, i));
            edit_replace(self, i, "%s", "");
        }
    }
    edit_wrap(kernel->definition, LAYER_STATEMENT, "", "%s", moved->str);
}

void pass_tiles(Rewriter *self)
{
    Routine *kernel = self->routines->pdata[0];
    unsigned name = node_name_lexeme(self, kernel->definition->cursor);

    if (defies_tiles(self)) {
        self->traits |= AGOGE_TRAIT_DEFIES_TILES;
        return;
    }
    lanes_weave(self);
    move_constants_out(self, kernel);
    for_each_pointer (Syntax, node, self->nodes) {
        if (!node->callee || node->callee == kernel)
            continue;

        bool is_call = node->kind == CXCursor_CallExpr;
        unsigned own =
            is_call ? node_strip(node->child)->first : node_name_lexeme(self, node->cursor);
        edit_replace(self, own, "AGOGE_NAME(%s)", node_text(self, own));
        edit_extend_list(self, is_call ? node->child->last + 1 : node_param_list(self, node),
                         is_call ? ", AGOGE_LANE_ARGUMENTS" : ", AGOGE_LANE_PARAMS");
        if (!is_call)
            edit_replace(self, node->first, "__attribute__((always_inline)) %s",
                         edit_text(self, node->first));
    }
    for (unsigned i = kernel->definition->first + 1; i < name; i++)
        edit_replace(self, i, "%s", "");
    edit_replace(self, kernel->definition->first, "AGOGE_INLINE void");
    edit_replace(self, name, "AGOGE_NAME(agoge_tile)");
    kernel->param_list = node_param_list(self, kernel->definition);
    edit_extend_list(self, kernel->param_list, ", AGOGE_TILE_PARAMS");
}

static void append_between(GString *ending, const Rewriter *self, const char *text, unsigned first,
                           unsigned end)
{
    g_string_append_len(ending, text + self->offsets[first],
                        self->offsets[end] - self->offsets[first]);
}

static void append_kernel(GString *ending, const Rewriter *self, const char *text)
{
    const Routine *kernel = self->routines->pdata[0];
    unsigned list = kernel->param_list;

    g_string_append(ending, "#define AGOGE_ARGUMENTS");
    for_each_pointer (Declared, param, kernel->params)
        g_string_append_printf(ending, " %s%s,",
                               constants_may_fix(self, param) ? "agoge_asked_" : "", param->name);
    g_string_append_printf(ending, "\nAGOGE_KERNEL %s",
                           agoge_clang_name(kernel->definition->cursor));
    append_between(ending, self, text, list, node_closing(self, list));
    g_string_append(ending, ")\n{\n    AGOGE_HAND_OUT\n}\n");
}

char *tiles_write_ending(const Rewriter *self, const char *text)
{
    if (self->traits & AGOGE_TRAIT_DEFIES_TILES)
        return NULL;

    GString *ending = g_string_new("#undef AGOGE_INSIDE\n#define AGOGE_INSIDE 0\n");
    for_each_pointer (Routine, routine, self->routines) {
        append_between(ending, self, text, routine->definition->first, routine->body->first);
        g_string_append(ending, ";\n");
    }
    for_each_pointer (Routine, routine, self->routines) {
        append_between(ending, self, text, routine->definition->first, routine->body->last);
        g_string_append_printf(ending, "%s\n", edit_text(self, routine->body->last));
    }
    append_kernel(ending, self, text);
    return g_string_free(ending, FALSE);
}
