/* The work-item's context: the kernel sets it up, and every helper gets it, with the bounds of its
 * pointers. A wrapping kernel would be simpler, but PoCL loses the local variables of a called one.
 */
#include "analyzer/rewrite/rewriter.h"

static bool returns_pointer(const Routine *routine)
{
    return clang_getCanonicalType(clang_getResultType(routine->definition->type)).kind ==
           CXType_Pointer;
}

/* A kernel that another one calls takes no private pointers. */
static bool takes_integers(const Routine *routine)
{
    return agoge_clang_is_kernel(routine->definition->cursor);
}

static bool passes_bounds(const Rewriter *self)
{
    return self->passes & AGOGE_PASS_BOUNDS;
}

static char *list_helper_params(Rewriter *self, const Routine *routine)
{
    const char *type = takes_integers(routine) ? "ulong " : "__private void *";
    GString *text = g_string_new(NULL);

    g_string_printf(text, ", %sagoge_given", type);
    for_each_pointer (Declared, param, routine->params) {
        if (passes_bounds(self) && pointer_get_bounds(self, param))
            g_string_append_printf(text, ", %sagoge_given_%u", type, param->bounds);
    }
    if (passes_bounds(self) && returns_pointer(routine))
        g_string_append_printf(text, ", %sagoge_returned", type);
    return g_string_free(text, FALSE);
}

static void pass_bounds(GString *text, const Syntax *call, const Syntax *pointer)
{
    if (call->is_evaluated)
        g_string_append_printf(text, ", %s&agoge_bounds_%u",
                               takes_integers(call->callee) ? "(size_t)" : "",
                               pointer->provenance.bounds);
    else
        g_string_append(text, ", 0");
}

static void extend_call(Rewriter *self, const Syntax *call)
{
    g_autoptr(GString) text = g_string_new(!call->is_evaluated            ? ", 0"
                                           : takes_integers(call->callee) ? ", (size_t)agoge_self"
                                                                          : ", agoge_self");
    const Syntax *argument = call->child->next;

    for_each_pointer (Declared, param, call->callee->params) {
        if (passes_bounds(self) && pointer_get_bounds(self, param))
            pass_bounds(text, call, argument);
        argument = argument->next;
    }
    if (passes_bounds(self) && returns_pointer(call->callee))
        pass_bounds(text, call, call);
    edit_extend_list(self, call->child->last + 1, text->str);
}

/* Every way out of the routine then leads through its closing. */
static void join_returns(Rewriter *self, Routine *routine)
{
    CXType type = clang_getUnqualifiedType(clang_getCursorResultType(routine->definition->cursor));
    bool has_result = clang_getCanonicalType(type).kind != CXType_Void;

    for_each_pointer (Syntax, node, routine->nodes) {
        if (node->kind != CXCursor_ReturnStmt)
            continue;
        edit_replace(self, node->first, "%s", node->child ? "" : "goto agoge_end");
        if (node->child)
            edit_wrap(node->child, LAYER_STATEMENT, "), 1) goto agoge_end; else (void)0", "if (%s(",
                      has_result ? "agoge_answer = " : "");
    }
    g_string_prepend(routine->closing, " ; agoge_end:;");
    if (!has_result)
        return;

    g_autofree char *spelling = agoge_clang_take(clang_getTypeSpelling(type));
    g_string_append_printf(routine->locals, " __typeof__(%s) agoge_answer = {0};", spelling);
    g_string_append(routine->closing, " return agoge_answer;");
}

static void open_helper(Rewriter *self, Routine *routine)
{
    if (routine->votes)
        join_returns(self, routine);
    g_string_prepend(routine->locals, " AGOGE_ENTER");
    for_each_pointer (Declared, param, routine->params) {
        if (param->bounds)
            g_string_append_printf(routine->locals, " AGOGE_TAKE(%u);", param->bounds);
    }
}

static bool has_number(const Syntax *param)
{
    return node_is_pointer(param) || type_is_handle(param->type);
}

static bool is_shifted(const Rewriter *self, const Declared *param)
{
    return self->passes & AGOGE_PASS_BANDS && node_is_pointer(param->node) &&
           node_pointee_space(param->node) != AGOGE_SPACE_LOCAL;
}

static char *list_kernel_params(const Rewriter *self, const Routine *kernel)
{
    GString *text = g_string_new(NULL);

    for (guint i = 0; i < kernel->params->len; i++) {
        if (is_shifted(self, kernel->params->pdata[i]))
            g_string_append_printf(text, ", long agoge_shift_%u", agoge_object_of_param(i));
    }
    if (!(self->passes & AGOGE_PASSES_WITH_LOG))
        return g_string_free(text, FALSE);

    g_string_append(text, ", __global AgogeLog *agoge_log, uint agoge_launch");
    for (guint i = 0; i < kernel->params->len; i++) {
        if (has_number(((Declared *)kernel->params->pdata[i])->node))
            g_string_append_printf(text, ", ulong agoge_number_%u", agoge_object_of_param(i));
    }
    if (self->passes & AGOGE_PASS_INSPECTION)
        g_string_append(text, " AGOGE_SHADOW_PARAMS");
    if (self->passes & AGOGE_PASS_TRACE)
        g_string_append(text, ", __global AgogeRecording *agoge_recording");
    return g_string_free(text, FALSE);
}

static const char *name_image_kind(CXType type)
{
    g_autofree char *spelling = agoge_clang_take(clang_getTypeSpelling(type));
    static const char *const kinds[] = {"1d_array", "2d_array", "2d", "3d"};

    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (g_strrstr(spelling, kinds[i]))
            return kinds[i];
    }
    return "1d";
}

static void bind_argument(Rewriter *self, Routine *kernel, unsigned object, Declared *param)
{
    const Syntax *node = param->node;
    unsigned bounds = param->bounds ?: table_add_bounds(self, kernel, -1);

    if (node->type.kind == CXType_OCLSampler)
        g_string_append_printf(kernel->opening, " agoge_bounds_%u.size = agoge_number_%u;", bounds,
                               object);
    else if (type_is_handle(node->type))
        g_string_append_printf(kernel->opening, " AGOGE_BIND_IMAGE(%u, agoge_bounds_%u, %s, %s);",
                               object, bounds, name_image_kind(node->type), param->name);
    else
        g_string_append_printf(kernel->opening,
                               " AGOGE_BIND_ARGUMENT(%u, %d, agoge_bounds_%u, %s%s);", object,
                               node_pointee_space(node), bounds,
                               is_shifted(self, param) ? "agoge_window_" : "", param->name);
}

static void open_kernel(Rewriter *self, Routine *kernel)
{
    g_string_prepend(kernel->locals, " AGOGE_BEGIN");
    edit_wrap(kernel->definition, LAYER_STATEMENT, "", "AGOGE_OF_GROUP ");
    for (guint i = 0; passes_bounds(self) && i < kernel->params->len; i++) {
        Declared *param = kernel->params->pdata[i];
        if (has_number(param->node) && *param->name)
            bind_argument(self, kernel, agoge_object_of_param(i), param);
    }
    join_returns(self, kernel);
    g_string_append(kernel->closing, " AGOGE_END");
}

/* A function that notes and looks up things through its context is neither const nor pure. */
static void drop_promises(Rewriter *self)
{
    static const char *const promises[] = {"const", "__const",  "__const__",
                                           "pure",  "__pure__", NULL};

    for (unsigned i = 0; i < self->lexemes->len; i++) {
        if (!node_text_is(self, i, "__attribute__"))
            continue;
        for (unsigned end = node_closing(self, i + 1); i < end; i++) {
            if (g_strv_contains(promises, edit_text(self, i)))
                edit_replace(self, i, "unused");
        }
    }
}

void pass_functions(Rewriter *self)
{
    Routine *kernel = self->routines->pdata[0];

    for_each_pointer (Syntax, node, self->nodes) {
        if (node->callee && node->kind == CXCursor_CallExpr) {
            extend_call(self, node);
        } else if (node->callee) {
            g_autofree char *more = node->callee == kernel ? list_kernel_params(self, kernel)
                                                           : list_helper_params(self, node->callee);
            edit_extend_list(self, node_param_list(self, node), more);
        }
    }
    for_each_pointer (Routine, routine, self->routines)
        (routine == kernel ? open_kernel : open_helper)(self, routine);
    drop_promises(self);
}

/* Each pointer parameter is renamed, and its own name becomes a pointer to where the whole buffer
 * would start. How far back that is comes as an argument, so that one build serves all bands. */
void pass_bands(Rewriter *self)
{
    Routine *kernel = self->routines->pdata[0];
    g_autofree char *more = list_kernel_params(self, kernel);

    for_each_pointer (Syntax, node, self->nodes) {
        if (*more && node->callee == kernel && node->kind == CXCursor_FunctionDecl &&
            !(self->passes & AGOGE_PASSES_WITH_LOG))
            edit_extend_list(self, node_param_list(self, node), more);
    }
    for (guint i = 0; i < kernel->params->len; i++) {
        const Declared *param = kernel->params->pdata[i];
        if (!is_shifted(self, param) || !*param->name)
            continue;
        edit_replace(self, node_name_lexeme(self, param->node->cursor), "agoge_window_%s",
                     param->name);
        g_string_append_printf(kernel->locals, " AGOGE_SHIFT(%u, agoge_window_%s, %s);",
                               agoge_object_of_param(i), param->name, param->name);
    }
}
