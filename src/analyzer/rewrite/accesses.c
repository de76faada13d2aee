/* Loads and stores that are written as lvalues. In `p[i].v.x` the check goes around the "anchor"
 * p[i], and is told the offset and the size of the rest. So a member of a packed struct is still
 * one, and no address of a lane is taken. */
#include <string.h>

#include "analyzer/body/walk.h"
#include "analyzer/rewrite/rewriter.h"

#define MOST_LANES 16

/* The lane of a vector of `width` that lane `index` of a swizzle stands for. */
static unsigned find_lane(const char *name, unsigned width, unsigned index)
{
    if (g_str_equal(name, "lo") || g_str_equal(name, "hi"))
        return index + (*name == 'h' ? (width + 1) / 2 : 0);
    if (g_str_equal(name, "even") || g_str_equal(name, "odd"))
        return 2 * index + (*name == 'o');
    if (g_ascii_tolower(*name) == 's')
        return (unsigned)g_ascii_xdigit_value(name[index + 1]);
    return (unsigned)strcspn("xyzwrgba", (char[]){name[index], 0}) % 4;
}

static CXType type_of_whole(const Syntax *part)
{
    return node_is_pointer(part->child) ? node_pointee(part->child) : part->child->type;
}

static void enter_vector(AccessPath *path, CXType vector, unsigned lanes)
{
    path->type = vector;
    path->size = type_size(vector);
    path->lane = type_size(clang_getElementType(vector));
    path->lanes = lanes;
}

static void enter_swizzle(const Rewriter *self, AccessPath *path, const Syntax *node)
{
    CXType vector = type_of_whole(node);
    unsigned lanes = 0;

    for (unsigned i = 0; i < type_count_lanes(node->type); i++) {
        if (!path->lanes || path->lanes >> i & 1)
            lanes |= 1U << find_lane(node_text(self, node->last), type_count_lanes(vector), i) %
                               MOST_LANES;
    }
    enter_vector(path, vector, lanes);
}

/* For what has no address, or, as a compound literal before OpenCL C 2.0, one in no space. */
static void check_index(Rewriter *self, Syntax *subscript)
{
    Syntax *whole = node_strip(node_subscripted(subscript));
    long long length = clang_getNumElements(whole->type);
    int64_t index;

    if (length <= 0 ||
        (syntax_evaluate(node_index(subscript)->cursor, &index) && index >= 0 && index < length))
        return;

    unsigned part =
        table_add_object(self, AGOGE_OBJECT_PART, agoge_clang_name(whole->cursor), whole->type);
    g_array_index(self->objects, AgogeObject, part).element_size = 1;
    unsigned site = table_add_access(
        self, subscript,
        (AgogeSite){
            .use = node_use(self, subscript) ?: AGOGE_SITE_READS, .size = 1, .alignment = 1},
        (Provenance){table_add_bounds(self, NULL, (int)part), true}, 0);
    edit_wrap(node_index(subscript), LAYER_OUTER, "))", "AGOGE_INDEX(%u, %u, %lld, (", site, part,
              length);
}

static size_t get_offset(const Syntax *member)
{
    long long bits =
        clang_Type_getOffsetOf(type_of_whole(member), agoge_clang_name(member->cursor));
    return (size_t)MAX(bits, 0) / 8;
}

static size_t get_alignment(CXType type)
{
    return (size_t)MAX(clang_Type_getAlignOf(type), 1);
}

/* Only the type as it is written has what a typedef says. */
static bool is_less_aligned(CXType written)
{
    return get_alignment(written) < get_alignment(clang_getCanonicalType(written));
}

/* Whether packing or a typedef lets a place lie where its type alone would not. */
static bool is_loose(const Rewriter *self, const Syntax *place, size_t alignment)
{
    for (const Syntax *node = place; node; node = node_whole(self, node)) {
        if (is_less_aligned(clang_getCursorType(node->cursor)) ||
            (node->kind == CXCursor_MemberRefExpr &&
             (get_alignment(type_of_whole(node)) | get_offset(node)) % alignment != 0))
            return true;
    }
    return false;
}

static bool has_loose_anchor(const Rewriter *self, const AccessPath *path, size_t alignment)
{
    const Syntax *anchor = path->anchor;
    CXType pointee = clang_getPointeeType(clang_getCursorType(anchor->cursor));

    if (!path->is_pointer)
        return is_loose(self, anchor, alignment);
    if (node_is_array(node_strip(anchor)))
        return is_loose(self, node_strip(anchor), alignment);
    return is_less_aligned(anchor->parent->kind == CXCursor_UnaryOperator
                               ? clang_getCursorType(anchor->parent->cursor)
                               : pointee);
}

static bool has_index_check(const Rewriter *self, const Syntax *subscript)
{
    const Syntax *whole = node_whole(self, subscript);
    return whole && (!node_is_array(whole) || !node_is_lvalue(self, whole) ||
                     node_root(self, whole)->kind == CXCursor_CompoundLiteralExpr);
}

/* False if the subscript is the anchor. */
static bool enter_subscript(const Rewriter *self, AccessPath *path, const Syntax *node)
{
    const Syntax *whole = node_whole(self, node);
    int64_t index;
    bool is_fixed = whole && syntax_evaluate(node_index(node)->cursor, &index) && index >= 0 &&
                    index < clang_getNumElements(whole->type);

    if (is_fixed && node_is_array(whole)) {
        path->offset += (size_t)index * type_size(node->type);
    } else if (is_fixed) {
        enter_vector(path, whole->type, 1U << index);
    } else if (whole && has_index_check(self, node)) {
        *path = (AccessPath){.type = whole->type, .size = type_size(whole->type), .is_vague = true};
    } else {
        return false;
    }
    return true;
}

AccessPath access_find_path(const Rewriter *self, Syntax *node)
{
    AccessPath path = {.type = node->type, .size = type_size(node->type)};

    /* The fourth lane of a 3-vector is padding. */
    if (type_count_lanes(node->type) == 3 && !node_is_swizzle(self, node))
        enter_vector(&path, node->type, 7);
    for (;; node = node_whole(self, node)) {
        if (node_is_swizzle(self, node))
            enter_swizzle(self, &path, node);
        else if (node->kind == CXCursor_MemberRefExpr)
            path.offset += get_offset(node);
        else if (node->kind == CXCursor_ArraySubscriptExpr && !enter_subscript(self, &path, node))
            break;
        if (!node_whole(self, node))
            break;
    }
    path.is_pointer = node->kind == CXCursor_MemberRefExpr ||
                      node->kind == CXCursor_UnaryOperator || node_is_swizzle(self, node);
    path.anchor = path.is_pointer ? node->child : node;
    return path;
}

/* No access to a variable by its name alone can leave it, but `check` and traces have more to
 * watch. */
static bool needs_site(const Rewriter *self, const AccessPath *path)
{
    const Declared *variable = path->anchor->declared;
    AgogeSpace space = agoge_clang_space(path->anchor->type);

    if (path->is_pointer || path->anchor->kind == CXCursor_ArraySubscriptExpr)
        return true;
    if (!variable || node_is_pointer(path->anchor))
        return false;
    if (space == AGOGE_SPACE_LOCAL || space == AGOGE_SPACE_GLOBAL)
        return self->passes & (AGOGE_PASS_INSPECTION | AGOGE_PASS_TRACE);
    if (space == AGOGE_SPACE_CONSTANT)
        return self->passes & AGOGE_PASS_TRACE && node_is_array(path->anchor);
    return self->passes & AGOGE_PASS_INSPECTION && unset_has_shadow(self, variable);
}

static void mark_rows(const Rewriter *self, Syntax *anchor)
{
    for (Syntax *node = anchor; node; node = node_whole(self, node))
        node->is_row_of_access =
            node != anchor && node->kind == CXCursor_ArraySubscriptExpr && node_is_array(node);
}

static enum CXVisitorResult add_used_bytes(CXCursor field, CXClientData sum);

static size_t count_used_bytes(CXType type)
{
    size_t sum = 0;

    if (type.kind == CXType_ConstantArray)
        return (size_t)clang_getArraySize(type) *
               count_used_bytes(clang_getCanonicalType(clang_getArrayElementType(type)));
    if (type.kind != CXType_Record)
        return type_count_lanes(type) == 3 ? 0 : type_size(type);
    clang_Type_visitFields(type, add_used_bytes, &sum);
    return clang_getTypeDeclaration(type).kind == CXCursor_UnionDecl ? 0 : sum;
}

static enum CXVisitorResult add_used_bytes(CXCursor field, CXClientData sum)
{
    *(size_t *)sum += count_used_bytes(clang_getCanonicalType(clang_getCursorType(field)));
    return CXVisit_Continue;
}

/* Whether every byte that the expression reads counts for its value. */
static bool uses_all(const Rewriter *self, const Syntax *node)
{
    const char *name = node_built_in(node);

    if (node_use(self, node))
        return !access_find_path(self, (Syntax *)node).is_vague &&
               (node->type.kind != CXType_Record ||
                count_used_bytes(node->type) == type_size(node->type));
    if (node_whole(self, node) && node->kind != CXCursor_ParenExpr)
        return false;
    if (node->kind == CXCursor_CallExpr && (!name || g_str_has_prefix(name, "shuffle")))
        return false;
    for_each_child (child, node) {
        if (!uses_all(self, child))
            return false;
    }
    return true;
}

/* The value is worked out first, so that the site can see it. */
static unsigned show_value(Rewriter *self, Syntax *node, const AccessPath *path)
{
    Syntax *assignment = node->parent;

    while (assignment->kind == CXCursor_ParenExpr)
        assignment = assignment->parent;
    if (!node_is_assignment(assignment))
        return 0;
    edit_wrap(assignment, LAYER_INNER, "))", "AGOGE_STORE((");
    edit_replace(self, assignment->last_child->first - 1, "), (");
    return (path->is_vague || type_size(node->type) != path->size || node_is_swizzle(self, node)
                ? AGOGE_SITE_HAS_SAMPLE
                : AGOGE_SITE_HAS_VALUE) |
           (uses_all(self, assignment->last_child) ? AGOGE_SITE_COPIES : 0);
}

static void check_access(Rewriter *self, Syntax *node, unsigned use)
{
    AccessPath path = access_find_path(self, node);
    if (!needs_site(self, &path))
        return;

    bool inspects = self->passes & AGOGE_PASS_INSPECTION;
    Syntax *anchor = path.anchor;
    if (inspects && !path.is_pointer)
        mark_rows(self, anchor);
    Provenance provenance =
        path.is_pointer ? pointer_trace(self, anchor) : pointer_trace_place(self, anchor);
    size_t alignment = get_alignment(path.is_pointer ? node_pointee(anchor) : anchor->type);
    bool is_unaligned = has_loose_anchor(self, &path, alignment);
    size_t steps = path.offset | (is_unaligned ? 1 : alignment);
    AgogeSite site = {
        .use = use | (inspects && use == AGOGE_SITE_WRITES ? show_value(self, node, &path) : 0),
        .space = path.is_pointer ? node_pointee_space(anchor) : agoge_clang_space(anchor->type),
        .size = (uint32_t)path.size,
        .alignment = (uint32_t)(steps & -steps),
        .lane = path.lanes ? (uint32_t)path.lane : 0,
        .has_pointer = true,
    };
    g_autofree char *rest = g_strdup_printf(
        "), agoge_bounds_%u, %zu, %u, %u, %u, %u, %u))%s", provenance.bounds, path.offset,
        site.size, site.alignment, site.lane, path.lanes, site.use, path.is_pointer ? "" : ")");
    unsigned number = table_add_access(self, node, site, provenance, 0);
    const char *loose = is_unaligned ? "AGOGE_LOOSE" : "";

    if (path.is_pointer)
        edit_wrap(anchor, LAYER_OUTER, rest, "%s(AGOGE_AT(%u, %u, (", loose, number, site.space);
    else
        edit_wrap(anchor, LAYER_INNER, rest, "(*%s(AGOGE_AT(%u, %u, (&", loose, number, site.space);
}

void pass_accesses(Rewriter *self)
{
    for_each_syntax (node, self) {
        unsigned use = node_use(self, node);
        if (node->kind == CXCursor_ArraySubscriptExpr && has_index_check(self, node))
            check_index(self, node);
        if (use)
            check_access(self, node, use);
    }
}
