/* The values of a trace: what is loaded, stored, set and returned. Only whole expressions and loads
 * are looked at, since a look at a * b inside a * b + c would change its rounding. */
#include "analyzer/rewrite/rewriter.h"

/* NULL where the compiler has to work it out, for which old ones repeat the expression. */
static const char *spell_type(CXType type)
{
    return type.kind == CXType_Bool ? "bool" : type_name(type);
}

/* Runs `action` after a node has been evaluated. Its value stays, and is `agoge_v` meanwhile. */
static G_GNUC_PRINTF(3, 4) void follow(Syntax *node, Layer layer, const char *action, ...)
{
    va_list args;
    va_start(args, action);
    g_autofree char *text = g_strdup_vprintf(action, args);
    va_end(args);

    const char *type = spell_type(node->type);
    bool is_void = node->type.kind == CXType_Void || node->kind == CXCursor_GCCAsmStmt;
    g_autofree char *after = g_strdup_printf(is_void ? "; %s; })"
                                             : type  ? "); %s; agoge_v; })"
                                                     : ")); %s; agoge_v; })",
                                             text);

    if (is_void)
        edit_wrap(node, layer, after, "({ ");
    else if (type)
        edit_wrap(node, layer, after, "({ %s agoge_v = (", type);
    else
        edit_wrap(node, layer, after, "({ AGOGE_LET(agoge_v, (");
}

static void cover_path(AgogeSiteSymbol *symbol, const AccessPath *path)
{
    symbol->extent = (uint32_t)path->size;
    symbol->lane = (uint32_t)path->lane;
    symbol->lanes = path->lanes;
}

static char *spell_setting(Rewriter *self, const Syntax *node, const Declared *declared,
                           const AccessPath *path)
{
    const AgogeVariableSymbol *variable = symbols_find_variable(self, declared);
    if (!variable)
        return NULL;

    unsigned site =
        symbols_add_site(self, node, AGOGE_ROLE_STORE, variable->bounds ? (CXType){0} : path->type);
    AgogeSiteSymbol *symbol = agoge_symbol_of_site(self->symbols, site);
    if (variable->bounds) {
        symbol->size = symbol->extent = sizeof(AgogePointerValue);
        return g_strdup_printf("AGOGE_SET_POINTER(%u, %u, %u, agoge_bounds_%u, %s)", site,
                               variable->object, variable->space, variable->bounds, declared->name);
    }
    cover_path(symbol, path);
    return g_strdup_printf("AGOGE_SET%s(%u, %u, %zu, %s)",
                           declared->node->type.kind == CXType_ConstantArray ? "_ARRAY" : "", site,
                           variable->object, path->offset, declared->name);
}

char *values_spell_setting(Rewriter *self, const Syntax *node, const Declared *declared)
{
    CXType type = declared->node->type;

    return spell_setting(self, node, declared,
                         &(AccessPath){.type = type, .size = type_size(type)});
}

/* The comma or the semicolon after a declarator, whose attributes libclang leaves out. */
static unsigned find_declarator_end(const Rewriter *self, const Syntax *node)
{
    unsigned at = node->last + 1;

    while (at < node->parent->last && !node_text_is(self, at, ","))
        at = node_text_is(self, at, "(") ? node_closing(self, at) + 1 : at + 1;
    return at;
}

/* One more declarator does it, since no statement may stand between two, or in the head of a loop.
 */
static void trace_start(Rewriter *self, const Syntax *node)
{
    const Declared *declared = node->declared;
    g_autofree char *setting = declared->initializer ? values_spell_setting(self, node, declared)
                               : symbols_find_variable(self, declared)
                                   ? g_strdup_printf("AGOGE_UNSET(%u)", declared->object)
                                   : NULL;
    unsigned end = find_declarator_end(self, node);

    if (setting)
        edit_replace(self, end, ", *agoge_after_%u = (%s, (__typeof__(agoge_after_%u))0)%s", end,
                     setting, end, edit_text(self, end));
}

static void trace_setting(Rewriter *self, Syntax *change, Syntax *target)
{
    AccessPath path = access_find_path(self, target);
    g_autofree char *setting = path.is_pointer || path.anchor->kind != CXCursor_DeclRefExpr
                                   ? NULL
                                   : spell_setting(self, target, path.anchor->declared, &path);

    if (setting)
        follow(change, LAYER_INNER, "%s", setting);
}

static Syntax *find_user(const Syntax *lvalue)
{
    Syntax *user = lvalue->parent;

    while (user->kind == CXCursor_ParenExpr)
        user = user->parent;
    return user;
}

static void trace_store(Rewriter *self, Syntax *node, unsigned number, const AccessPath *path,
                        bool peeks)
{
    AgogeSite access = g_array_index(self->sites, AgogeSite, number);
    unsigned site = access.use & AGOGE_SITE_READS ? table_add_place(self, node, NULL) : number;
    Syntax *change = find_user(node);
    bool is_after = node_is_unary(change, CXUnaryOperator_PostInc) ||
                    node_is_unary(change, CXUnaryOperator_PostDec);

    cover_path(symbols_describe(self, site, node, AGOGE_ROLE_STORE, path->type), path);
    if (peeks || is_after || change->kind == CXCursor_GCCAsmStmt)
        follow(change, LAYER_INNER, "AGOGE_PEEK(%u, %u, %u, %u)", site, number, access.space,
               access.size);
    else
        follow(change, LAYER_INNER, "AGOGE_STORED(%u, %u, agoge_v)", site, number);
}

/* The value of a swizzle is not laid out as memory is. AGOGE_AT records the load of `+=`. */
static void trace_lvalue(Rewriter *self, Syntax *node, unsigned number)
{
    AgogeSite access = g_array_index(self->sites, AgogeSite, number);
    AccessPath path = access_find_path(self, node);
    bool peeks = !clang_equalTypes(path.type, node->type) || node_is_swizzle(self, node);

    if (access.use & AGOGE_SITE_READS)
        cover_path(symbols_describe(self, number, node, AGOGE_ROLE_LOAD, path.type), &path);
    if (access.use & AGOGE_SITE_WRITES)
        trace_store(self, node, number, &path, peeks);
    else if (peeks)
        follow(node, LAYER_OUTER, "AGOGE_PEEK(%u, %u, %u, %u)", number, number, access.space,
               access.size);
    else
        follow(node, LAYER_OUTER, "AGOGE_LOADED(%u, agoge_v)", number);
}

static const Syntax *find_pointer(const Syntax *call, bool is_last)
{
    const Syntax *found = NULL;

    for (const Syntax *argument = call->child->next; argument; argument = argument->next) {
        if (node_is_pointer(argument) && (is_last || !found))
            found = argument;
    }
    return found;
}

static void trace_pixel(Rewriter *self, Syntax *call, unsigned number, AgogeRole role)
{
    const Syntax *value = role == AGOGE_ROLE_LOAD ? call : call->last_child;
    AgogeSiteSymbol *symbol = symbols_describe(self, number, call, role, value->type);

    symbol->is_pixel = symbol->extent = 1;
    symbol->size += sizeof(AgogePixelHead);
    if (role == AGOGE_ROLE_LOAD)
        follow(call, LAYER_INNER, "AGOGE_PIXEL_VALUE(%u, agoge_v)", number);
}

static void trace_peeked(Rewriter *self, Syntax *call, unsigned number, AgogeRole role,
                         CXType element)
{
    AgogeSite access = g_array_index(self->sites, AgogeSite, number);
    bool stores_vector = g_str_has_prefix(node_built_in(call), "vstore");
    CXType given = call->child->next->type;
    AgogeSiteSymbol *symbol = symbols_describe(self, number, call, role, element);

    if (stores_vector)
        symbols_widen(self, symbol, type_count_lanes(given));
    symbol->size = symbol->extent = access.size;
    follow(call, LAYER_INNER, "AGOGE_PEEK(%u, %u, %u, %u)", number, number, access.space,
           access.size);
}

/* A condition on its result. One that leaves the value as it is has not written it. */
static char *spell_has_written(Syntax *call, unsigned number)
{
    const char *name = node_built_in(call);
    const char *relation = strstr(name, "cmpxchg")    ? "=="
                           : type_is_real(call->type) ? NULL
                           : strstr(name, "min")      ? "<"
                           : strstr(name, "max")      ? ">"
                                                      : NULL;

    if (!relation)
        return g_strdup(strstr(name, "compare_exchange") ? "agoge_v"
                        : strstr(name, "load")           ? "0"
                                                         : "1");
    follow(call->child->next->next, LAYER_OUTER, "agoge_spot_%u.operand = agoge_v", number);
    return g_strdup_printf("(%s)agoge_spot_%u.operand %s agoge_v", type_name(call->type), number,
                           relation);
}

static void trace_atomic(Rewriter *self, Syntax *call, unsigned number)
{
    const char *name = node_built_in(call);
    unsigned size = g_array_index(self->sites, AgogeSite, number).size;
    Syntax *operand = call->child->next->next;
    g_autofree char *has_written = spell_has_written(call, number);

    if (strstr(name, "compare_exchange")) {
        /* What it found is in its second argument, whether it has written or not. */
        symbols_describe(self, number, call, AGOGE_ROLE_ATOMIC, node_pointee(operand))->extent =
            size;
        follow(call, LAYER_INNER, "AGOGE_PEEK_AT(%u, %u, %u, %u, %u)", number, number, number + 1,
               g_array_index(self->sites, AgogeSite, number + 1).space, size);
    } else if (strstr(name, "flag_clear")) {
        trace_peeked(self, call, number, AGOGE_ROLE_STORE, node_pointee(call->child->next));
    } else if (call->type.kind == CXType_Void) {
        symbols_describe(self, number, call, AGOGE_ROLE_STORE, operand->type)->extent = size;
        follow(operand, LAYER_OUTER, "AGOGE_STORED(%u, %u, agoge_v)", number, number);
    } else {
        symbols_describe(self, number, call,
                         strstr(name, "load") ? AGOGE_ROLE_LOAD : AGOGE_ROLE_ATOMIC, call->type)
            ->extent = size;
        follow(call, LAYER_INNER, "AGOGE_LOADED(%u, agoge_v)", number);
    }
    follow(call, LAYER_INNER, "AGOGE_ATOMIC_DONE(%u, %u, (%s))", number, size, has_written);
}

static void trace_built_in(Rewriter *self, Syntax *call, unsigned number)
{
    AgogeSite access = g_array_index(self->sites, AgogeSite, number);
    AgogeRole role = access.use & AGOGE_SITE_WRITES ? AGOGE_ROLE_STORE : AGOGE_ROLE_LOAD;

    if (access.use & AGOGE_SITE_IS_ATOMIC) {
        trace_atomic(self, call, number);
    } else if (type_is_handle(call->child->next->type)) {
        trace_pixel(self, call, number, role);
    } else if (node_meets(call)) {
        AgogeSiteSymbol *symbol = symbols_describe(self, number, call, role, (CXType){0});
        symbol->is_copy = true;
        symbol->size = sizeof(AgogeCopyHead);
        symbol->extent = access.size;
    } else if (role == AGOGE_ROLE_LOAD && call->type.kind != CXType_Void) {
        symbols_describe(self, number, call, role, call->type)->extent = access.size;
        follow(call, LAYER_INNER, "AGOGE_LOADED(%u, agoge_v)", number);
    } else {
        trace_peeked(self, call, number, role,
                     node_pointee(find_pointer(call, role == AGOGE_ROLE_STORE)));
    }
}

/* A subscript of a vector has a site of its own, which only checks the index. */
static void trace_accesses(Rewriter *self)
{
    for (unsigned number = 0, count = self->sites->len; number < count; number++) {
        AgogeSite site = g_array_index(self->sites, AgogeSite, number);
        Syntax *node = self->site_nodes->pdata[number];
        if (site.kind != AGOGE_SITE_ACCESS || (!site.has_pointer && !node_built_in(node)))
            continue;

        g_string_append_printf(node->routine->locals, " agoge_spot agoge_spot_%u;", number);
        (site.has_pointer ? trace_lvalue : trace_built_in)(self, node, number);
    }
}

/* What is returned may change a variable that a probe looks at. */
static void trace_result(Rewriter *self, Syntax *value)
{
    unsigned step = value->parent->step - 1;

    if (spell_type(value->type) || value->type.kind == CXType_Record)
        follow(value, LAYER_OUTER, "AGOGE_VALUE(%u, 0, 0, 0, agoge_v); AGOGE_DONE(%u)",
               symbols_add_site(self, value, AGOGE_ROLE_RESULT, value->type), step);
    else if (value->type.kind == CXType_Void || node_strip(value)->type.kind == CXType_Pointer)
        follow(value, LAYER_OUTER, "AGOGE_DONE(%u)", step);
}

void pass_values(Rewriter *self)
{
    trace_accesses(self);
    for_each_syntax (node, self) {
        if (node_use(self, node) & AGOGE_SITE_WRITES)
            trace_setting(self, find_user(node), node);
        if (node->kind == CXCursor_VarDecl &&
            (!node->declared->initializer || node->declared->initializer->is_evaluated))
            trace_start(self, node);
        if (node->kind == CXCursor_ReturnStmt && node->child)
            trace_result(self, node->child);
        if (node->kind == CXCursor_CallExpr && node->callee)
            follow(node, LAYER_INNER, "AGOGE_STEP(%u)",
                   symbols_add_site(self, node, AGOGE_ROLE_RESUME, (CXType){0}));
        if (node_calls(node, (const char *[]){"barrier", "work_group_barrier", NULL}))
            follow(node, LAYER_INNER, "AGOGE_MET");
    }
}
