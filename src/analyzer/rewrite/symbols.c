/* The tables that give the events of a trace their meaning. */
#include "analyzer/kernels.h"
#include "analyzer/rewrite/rewriter.h"

static unsigned add_type(Rewriter *self, const AgogeType *type)
{
    guint index = self->symbols->types->len;

    if (!type)
        return AGOGE_NO_SYMBOL;
    if (!g_ptr_array_find(self->symbols->types, type, &index))
        g_ptr_array_add(self->symbols->types, (gpointer)type);
    return index;
}

static unsigned number_routine(const Rewriter *self, const Routine *routine)
{
    guint index = 0;

    g_ptr_array_find(self->routines, routine, &index);
    return index;
}

static bool is_private(const Syntax *declaration)
{
    return declaration->is_evaluated &&
           clang_Cursor_getStorageClass(declaration->cursor) != CX_SC_Static &&
           (agoge_clang_space(declaration->type) == AGOGE_SPACE_PRIVATE ||
            (declaration->type.kind != CXType_Pointer && node_is_pointer(declaration)));
}

static void add_variable(Rewriter *self, Declared *declared)
{
    const Syntax *node = declared->node;
    const AgogeType *type = node_is_pointer(node) ? agoge_type_number(AGOGE_ULONG, 1)
                                                  : agoge_type_from_clang(node->type);
    if (!type || !*declared->name || (!is_private(node) && !declared->object))
        return;

    if (!declared->object)
        declared->object =
            table_add_object(self, AGOGE_OBJECT_VARIABLE, declared->name, node->type);
    AgogeVariableSymbol variable = {declared->object, add_type(self, type), AGOGE_NO_SYMBOL};
    if (is_private(node)) {
        const Syntax *scope =
            node->kind == CXCursor_ParmDecl ? node->routine->body : node->parent->parent;
        variable.function = number_routine(self, node->routine);
        variable.first = node->last;
        variable.last = node_end(scope);
        variable.bounds = node_is_pointer(node) ? pointer_get_bounds(self, declared) : 0;
        variable.space = variable.bounds ? node_pointee_space(node) : 0;
    }
    g_array_append_val(self->symbols->variables, variable);
}

void symbols_list_variables(Rewriter *self)
{
    for_each_pointer (Syntax, node, self->nodes) {
        if (node->declared && node->declared->node == node)
            add_variable(self, node->declared);
    }
}

const AgogeVariableSymbol *symbols_find_variable(const Rewriter *self, const Declared *declared)
{
    for_each_in (const AgogeVariableSymbol, variable, self->symbols->variables) {
        if (declared && variable->object == declared->object &&
            variable->function != AGOGE_NO_SYMBOL)
            return variable;
    }
    return NULL;
}

/* What a for loop starts with is done once, outside it. */
static unsigned find_loop(const Rewriter *self, const Syntax *node)
{
    for (const Syntax *inner = node; inner->parent; inner = inner->parent) {
        unsigned semicolons[2] = {0};
        if (inner->parent->kind == CXCursor_ForStmt)
            node_split_for(self, inner->parent, semicolons);
        if (inner->parent->loop && inner->first > semicolons[0])
            return inner->parent->loop - 1;
    }
    return AGOGE_NO_SYMBOL;
}

AgogeSiteSymbol *symbols_describe(Rewriter *self, unsigned site, const Syntax *node, AgogeRole role,
                                  CXType type)
{
    const AgogeType *own = type.kind == CXType_Invalid ? NULL : agoge_type_from_clang(type);
    const Syntax *statement = node;

    while (statement && !statement->step)
        statement = statement->parent;
    while (self->symbols->sites->len < self->sites->len)
        g_array_append_val(self->symbols->sites,
                           ((AgogeSiteSymbol){.loop = AGOGE_NO_SYMBOL, .type = AGOGE_NO_SYMBOL}));

    AgogeSiteSymbol *symbol = agoge_symbol_of_site(self->symbols, site);
    unsigned step = statement ? statement->step - 1 : site;
    *symbol = (AgogeSiteSymbol){role,
                                number_routine(self, node->routine),
                                step,
                                agoge_symbol_of_site(self->symbols, step)->lexeme,
                                .loop = find_loop(self, node),
                                .type = add_type(self, own),
                                .size = own ? (uint32_t)own->size : 0};
    return symbol;
}

void symbols_widen(Rewriter *self, AgogeSiteSymbol *symbol, unsigned lanes)
{
    const AgogeType *scalar = self->symbols->types->pdata[symbol->type];

    symbol->type = add_type(self, agoge_type_number(scalar->scalar, lanes));
}

unsigned symbols_add_site(Rewriter *self, const Syntax *node, AgogeRole role, CXType type)
{
    unsigned site = table_add_place(self, node, NULL);

    symbols_describe(self, site, node, role, type);
    return site;
}

unsigned symbols_add_step(Rewriter *self, Syntax *node, AgogeRole role, unsigned first,
                          unsigned last)
{
    const Lexeme *start = &g_array_index(self->lexemes, Lexeme, first);
    unsigned end_line = g_array_index(self->lexemes, Lexeme, last).line;

    node->step = self->sites->len + 1;

    unsigned site = symbols_add_site(self, node, role, (CXType){0});
    g_array_index(self->sites, AgogeSite, site).spot = (AgogeSpot){0, start->line, start->column};
    agoge_symbol_of_site(self->symbols, site)->lexeme = last;
    agoge_symbol_of_site(self->symbols, site)->n_lines = MAX(end_line, start->line) - start->line;
    return site;
}
