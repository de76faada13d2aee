/* Places for what the host knows of a launch: which buffers are distinct, which integers stay as
 * they are, and how often each loop goes round. */
#include "analyzer/rewrite/rewriter.h"

void pass_restrict(Rewriter *self)
{
    const Routine *kernel = self->routines->pdata[0];

    for (guint i = 0; i < kernel->params->len; i++) {
        const Declared *param = kernel->params->pdata[i];
        if (!node_is_pointer(param->node) || !*param->name)
            continue;

        unsigned name = node_name_lexeme(self, param->node->cursor);
        unsigned start = name;
        while (node_text_is(self, start - 1, "("))
            start--;
        if (node_text_is(self, name + 1, "["))
            edit_append(self, name + 1, "AGOGE_RESTRICT_%u", i);
        else if (param->node->type.kind == CXType_Pointer)
            edit_replace(self, start, "AGOGE_RESTRICT_%u %s", i, edit_text(self, start));
    }
}

bool constants_may_fix(const Rewriter *self, const Declared *variable)
{
    const Routine *kernel = self->routines->pdata[0];
    CXType type = variable->node ? variable->node->type : (CXType){0};

    return g_ptr_array_find(kernel->params, variable, NULL) && *variable->name && type_name(type) &&
           type_count_lanes(type) == 1 && !type_is_real(type);
}

void pass_constants(Rewriter *self)
{
    Routine *kernel = self->routines->pdata[0];

    for (guint i = 0; i < kernel->params->len; i++) {
        const Declared *param = kernel->params->pdata[i];
        if (!constants_may_fix(self, param))
            continue;
        edit_replace(self, node_name_lexeme(self, param->node->cursor), "agoge_asked_%s",
                     param->name);
        g_string_append_printf(kernel->locals, " AGOGE_FIX(%u, agoge_asked_%s, %s);", i,
                               param->name, param->name);
    }
    /* A loop in another kind of statement has a pragma of its own. */
    for_each_syntax (node, self) {
        if (node->kind == CXCursor_ForStmt && node->parent->kind != CXCursor_UnexposedStmt)
            edit_replace(self, node->first, "AGOGE_UNROLL(%u) for",
                         table_add_site(self, node, (AgogeSite){AGOGE_SITE_LOOP}, NULL));
    }
}
