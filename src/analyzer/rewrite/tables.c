/* Sites and objects, and which of these each site may reach. That ignores the order of statements:
 * a pointer variable may point to whatever is assigned to it anywhere. */
#include "analyzer/rewrite/rewriter.h"

#define LARGEST_GRANULE 128

unsigned table_name(Rewriter *self, const char *name)
{
    const char *interned = g_intern_string(name ?: "");
    guint index = self->names->len;

    if (!g_ptr_array_find(self->names, interned, &index))
        g_ptr_array_add(self->names, (gpointer)interned);
    return index;
}

unsigned table_add_object(Rewriter *self, AgogeObjectKind kind, const char *name, CXType type)
{
    AgogeObject object = {type_size(type), kind, table_name(self, name), agoge_clang_space(type),
                          .granule = LARGEST_GRANULE};

    while (type.kind == CXType_ConstantArray)
        type = clang_getCanonicalType(clang_getArrayElementType(type));
    object.element_size = (uint32_t)MAX(type_size(type), 1);
    g_array_append_val(self->objects, object);
    return self->objects->len - 1;
}

/* The library turns the line of the flat text into the user's. */
unsigned table_add_site(Rewriter *self, const Syntax *node, AgogeSite site, const char *name)
{
    const Lexeme *lexeme = &g_array_index(self->lexemes, Lexeme, node->first);
    unsigned none[2] = {0};

    site.name = table_name(self, name);
    site.spot = (AgogeSpot){0, lexeme->line, lexeme->column};
    site.is_in_helper = node->routine != self->routines->pdata[0];
    g_array_append_val(self->sites, site);
    g_array_append_vals(self->site_bounds, none, 2);
    g_ptr_array_add(self->site_nodes, (gpointer)node);
    return self->sites->len - 1;
}

unsigned table_add_place(Rewriter *self, const Syntax *node, const char *name)
{
    return table_add_site(self, node, (AgogeSite){AGOGE_SITE_PLACE}, name);
}

unsigned table_add_access(Rewriter *self, const Syntax *node, AgogeSite site, Provenance pointer,
                          unsigned sampler)
{
    site.kind = AGOGE_SITE_ACCESS;
    site.may_stray = pointer.may_stray;

    unsigned number = table_add_site(self, node, site, node_built_in(node));
    g_array_index(self->site_bounds, unsigned, 2 * number) = pointer.bounds;
    g_array_index(self->site_bounds, unsigned, 2 * number + 1) = sampler;
    return number;
}

unsigned table_add_bounds(Rewriter *self, Routine *routine, int object)
{
    unsigned bounds = self->sources->len;

    g_ptr_array_add(self->sources, g_array_new(FALSE, FALSE, sizeof(unsigned)));
    if (object >= 0)
        table_add_source(self, bounds, (unsigned)object);
    if (routine)
        g_string_append_printf(routine->locals, " agoge_bounds agoge_bounds_%u = {0};", bounds);
    return bounds;
}

static bool add_new(GArray *objects, unsigned object)
{
    for_each_in (unsigned, known, objects) {
        if (*known == object)
            return false;
    }
    g_array_append_val(objects, object);
    return true;
}

void table_add_source(Rewriter *self, unsigned bounds, unsigned object)
{
    add_new(self->sources->pdata[bounds], object);
}

void table_add_flow(Rewriter *self, Provenance from, unsigned to)
{
    g_array_append_val(self->flows, ((Flow){from, to}));
}

/* A lookup may find whatever has been lost. A pointer without a space may be a generic one. */
static bool add_lost(Rewriter *self, unsigned bounds, AgogeSpace space)
{
    const GArray *lost = self->sources->pdata[self->lost];
    bool has_grown = add_new(self->sources->pdata[bounds], AGOGE_OBJECT_NOTHING);

    for (guint i = 0; i < lost->len; i++) {
        unsigned number = g_array_index(lost, unsigned, i);
        AgogeObject *object = &g_array_index(self->objects, AgogeObject, number);
        if (object->kind == AGOGE_OBJECT_NOTHING || object->kind == AGOGE_OBJECT_PART ||
            (object->space != space && space != AGOGE_SPACE_PRIVATE))
            continue;
        object->is_sought = true;
        has_grown |= add_new(self->sources->pdata[bounds], number);
    }
    return has_grown;
}

static void follow_flows(Rewriter *self, bool *may_stray)
{
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (unsigned bounds = 0; bounds < self->sources->len; bounds++) {
            gpointer space = g_hash_table_lookup(self->sought, GUINT_TO_POINTER(bounds));
            has_grown |= space && add_lost(self, bounds, GPOINTER_TO_UINT(space) - 1);
        }
        for_each_in (const Flow, flow, self->flows) {
            const GArray *from = self->sources->pdata[flow->from.bounds];
            bool strays = flow->from.may_stray || may_stray[flow->from.bounds];

            has_grown |= strays && !may_stray[flow->to];
            may_stray[flow->to] |= strays;
            for (guint i = 0; i < from->len; i++)
                has_grown |=
                    add_new(self->sources->pdata[flow->to], g_array_index(from, unsigned, i));
        }
    }
}

static void add_targets(Rewriter *self, AgogeSite *site, unsigned bounds)
{
    for_each_in (unsigned, target, (GArray *)self->sources->pdata[bounds]) {
        AgogeObject *object = &g_array_index(self->objects, AgogeObject, *target);
        uint32_t steps = object->granule | site->alignment | site->size | site->lane;

        g_array_append_val(self->targets, *target);
        object->granule = steps & -steps;
        site->n_targets++;
    }
}

static void number_nodes(GHashTable *order, const Routine *routine)
{
    for_each_pointer (Syntax, node, routine->nodes) {
        if (node->kind == CXCursor_CallExpr && node->callee &&
            !g_hash_table_contains(order, node->callee->nodes->pdata[0]))
            number_nodes(order, node->callee);
        g_hash_table_insert(order, node, GUINT_TO_POINTER(g_hash_table_size(order)));
    }
}

void table_finish(Rewriter *self)
{
    g_autofree bool *may_stray = g_new0(bool, self->sources->len);
    g_autoptr(GHashTable) order = g_hash_table_new(NULL, NULL);

    follow_flows(self, may_stray);
    number_nodes(order, self->routines->pdata[0]);
    for (guint i = 0; i < self->sites->len; i++) {
        AgogeSite *site = &g_array_index(self->sites, AgogeSite, i);
        const unsigned *bounds = &g_array_index(self->site_bounds, unsigned, 2 * i);

        site->order = GPOINTER_TO_UINT(g_hash_table_lookup(order, self->site_nodes->pdata[i]));
        site->first_target = self->targets->len;
        if (site->kind != AGOGE_SITE_ACCESS)
            continue;
        site->may_stray |= may_stray[bounds[0]];
        add_targets(self, site, bounds[0]);
        if (bounds[1])
            add_targets(self, site, bounds[1]);
    }
}
