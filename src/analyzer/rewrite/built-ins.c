/* The built-in functions that reach memory or images. */
#include <string.h>

#include "analyzer/rewrite/rewriter.h"

static bool inspects(const Rewriter *self)
{
    return self->passes & AGOGE_PASS_INSPECTION;
}

static unsigned count_arguments(const Syntax *call)
{
    return (unsigned)clang_Cursor_getNumArguments(call->cursor);
}

static Syntax *argument_of(const Syntax *call, unsigned index)
{
    return node_child(call, index + 1);
}

/* An argument is converted to the parameter's space, which may be the generic one. */
static AgogeSite describe(const Syntax *pointer, unsigned use, size_t count)
{
    while (node_is_implicit_cast(pointer) && node_is_pointer(pointer->child))
        pointer = pointer->child;

    CXType element = node_pointee(pointer);
    return (AgogeSite){.use = use,
                       .space = node_pointee_space(pointer),
                       .size = (uint32_t)(count * MAX(type_size(element), 1)),
                       .alignment = (uint32_t)MAX(clang_Type_getAlignOf(element), 1)};
}

/* The two halves of a check, to go around a pointer. */
static void write_check(Rewriter *self, Syntax *call, Syntax *pointer, AgogeSite site,
                        char **before, char **after)
{
    Provenance provenance = pointer_trace(self, pointer);

    provenance.may_stray |=
        site.size > type_size(node_pointee(pointer)) || call->child->next != pointer;
    *before = g_strdup_printf("AGOGE_AT(%u, %u, (",
                              table_add_access(self, call, site, provenance, 0), site.space);
    *after = g_strdup_printf("), agoge_bounds_%u, 0, %u, %u, 0, 0, %u)", provenance.bounds,
                             site.size, site.alignment, site.use);
}

static void check_pointer(Rewriter *self, Syntax *call, Syntax *pointer, unsigned use)
{
    g_autofree char *before = NULL;
    g_autofree char *after = NULL;

    if (!node_is_pointer(pointer))
        return;
    write_check(self, call, pointer, describe(pointer, use, 1), &before, &after);
    edit_wrap(pointer, LAYER_OUTER, after, "%s", before);
}

/* vload4(i, p) becomes vload4(0, check(i * 4 + p)). */
static void check_vector(Rewriter *self, Syntax *call, const char *suffix, bool stores)
{
    Syntax *offset = argument_of(call, stores), *pointer = offset->next;
    size_t width = MAX(g_ascii_strtoull(suffix + strcspn(suffix, "0123456789"), NULL, 10), 1);
    size_t step = *suffix == 'a' && width == 3 ? 4 : width;
    unsigned shown = strstr(suffix, "half") ? AGOGE_SITE_HAS_SAMPLE : AGOGE_SITE_HAS_VALUE;
    bool shows_value = stores && inspects(self);
    AgogeSite site = describe(pointer, stores ? AGOGE_SITE_WRITES : AGOGE_SITE_READS, width);
    g_autofree char *before = NULL;
    g_autofree char *after = NULL;

    site.use |= shows_value ? shown : 0;
    site.alignment *= *suffix == 'a' ? step : 1;
    write_check(self, call, pointer, site, &before, &after);
    edit_replace(self, offset->first - 1, "%s 0, %s(long)(",
                 shows_value ? "), " : node_text(self, offset->first - 1), before);
    edit_replace(self, offset->last + 1, ") * %zu + (", step);
    edit_replace(self, call->last, ")%s)", after);
    if (!shows_value)
        return;
    edit_replace(self, call->first, "AGOGE_STORE_VECTOR(%s, %s",
                 type_name(argument_of(call, 0)->type), node_text(self, call->first));
    edit_replace(self, call->child->last + 1, ", (");
}

static void check_load(Rewriter *self, Syntax *call, const char *suffix)
{
    check_vector(self, call, suffix, false);
}

static void check_store(Rewriter *self, Syntax *call, const char *suffix)
{
    check_vector(self, call, suffix, true);
}

static bool has_any(const char *name, const char *const *words)
{
    for (; *words; words++) {
        if (strstr(name, *words))
            return true;
    }
    return false;
}

static void check_atomic(Rewriter *self, Syntax *call, const char *suffix)
{
    static const char *const peeked[] = {"cmpxchg", "compare_exchange", "min", "max", "load", NULL};
    bool initialises = g_str_equal(suffix, "xchg") || g_str_equal(suffix, "init") ||
                       g_str_has_prefix(suffix, "store") || g_str_has_prefix(suffix, "exchange") ||
                       g_str_has_prefix(suffix, "flag_clear");

    check_pointer(self, call, argument_of(call, 0),
                  AGOGE_SITE_IS_ATOMIC | (has_any(suffix, peeked) ? AGOGE_SITE_ALLOWS_PEEKS : 0) |
                      (initialises ? AGOGE_SITE_INITIALISES : 0));
    if (g_str_has_prefix(suffix, "compare_exchange"))
        check_pointer(self, call, argument_of(call, 1), AGOGE_SITE_READS | AGOGE_SITE_WRITES);
}

static void check_second_result(Rewriter *self, Syntax *call, const char *suffix)
{
    check_pointer(self, call, call->last_child, AGOGE_SITE_WRITES);
}

static void check_copy(Rewriter *self, Syntax *call, const char *suffix)
{
    g_autoptr(GString) head =
        g_string_new(count_arguments(call) == 5 ? "AGOGE_STRIDED_COPY(" : "AGOGE_COPY(");
    AgogeSite site = {0};

    for (unsigned i = 0; i < 2; i++) {
        Syntax *pointer = argument_of(call, i);
        Provenance provenance = {pointer_trace(self, pointer).bounds, true};
        site = describe(pointer, i == 0 ? AGOGE_SITE_WRITES : AGOGE_SITE_READS, 1);
        g_string_append_printf(head, "%u, %u, agoge_bounds_%u, ",
                               table_add_access(self, call, site, provenance, 0), site.space,
                               provenance.bounds);
    }
    edit_call_into_macro(self, call, "%s%u", head->str, site.size);
}

static unsigned add_image_site(Rewriter *self, Syntax *call, unsigned use, unsigned *image,
                               unsigned sampler)
{
    *image = pointer_trace_handle(self, argument_of(call, 0));
    return table_add_access(
        self, call, (AgogeSite){.use = use, .space = AGOGE_SPACE_GLOBAL, .size = 1, .alignment = 1},
        (Provenance){*image, true}, sampler);
}

static void check_image_read(Rewriter *self, Syntax *call, const char *suffix)
{
    bool is_sampled = argument_of(call, 1)->type.kind == CXType_OCLSampler;
    Syntax *position = argument_of(call, 1 + is_sampled);
    unsigned sampler = is_sampled ? pointer_trace_handle(self, argument_of(call, 1)) : 0, image;
    unsigned use = AGOGE_SITE_READS | (is_sampled ? AGOGE_SITE_IS_SAMPLED : 0) |
                   (strchr(suffix, 'i') ? AGOGE_SITE_TAKES_INTEGERS : 0);
    unsigned site = add_image_site(self, call, use, &image, sampler);
    g_autofree char *bits = sampler ? g_strdup_printf("agoge_bounds_%u.size", sampler) : NULL;

    edit_wrap(position, LAYER_OUTER, "))", "AGOGE_READ_PIXEL(%u, agoge_bounds_%u, %s, %u, %s, (",
              site, image, bits ?: "0", use, type_name(position->type));
}

static void check_image_write(Rewriter *self, Syntax *call, const char *suffix)
{
    unsigned image;
    if (count_arguments(call) != 3)
        return;

    unsigned site = add_image_site(self, call, AGOGE_SITE_WRITES | AGOGE_SITE_HAS_VALUE, &image, 0);
    edit_call_into_macro(self, call, "AGOGE_WRITE_PIXEL(%u, agoge_bounds_%u, %s, %s", site, image,
                         type_name(argument_of(call, 1)->type),
                         type_name(argument_of(call, 2)->type));
}

static void check_nothing(Rewriter *self, Syntax *call, const char *suffix)
{
}

/* A name that ends in '*' is a prefix. */
static const struct {
    const char *name;
    unsigned least_arguments;
    void (*check)(Rewriter *self, Syntax *call, const char *suffix);
} built_ins[] = {
    {"vload*", 2, check_load},
    {"vstore*", 3, check_store},
    {"atomic_*", 1, check_atomic},
    {"atom_*", 1, check_atomic},
    {"fract", 2, check_second_result},
    {"frexp", 2, check_second_result},
    {"lgamma_r", 2, check_second_result},
    {"modf", 2, check_second_result},
    {"remquo", 3, check_second_result},
    {"sincos", 2, check_second_result},
    {"async_work_group_copy", 4, check_copy},
    {"async_work_group_strided_copy", 5, check_copy},
    {"wait_group_events", 0, check_nothing},
    {"read_image*", 2, check_image_read},
    {"write_image*", 3, check_image_write},
    {"prefetch", 0, check_nothing},
    {"printf", 0, check_nothing},
    {"get_fence", 0, check_nothing},
    {"to_*", 0, check_nothing},
};

static void check_call(Rewriter *self, Syntax *call, const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(built_ins); i++) {
        if (count_arguments(call) >= built_ins[i].least_arguments &&
            g_pattern_match_simple(built_ins[i].name, name)) {
            built_ins[i].check(self, call, name + strcspn(built_ins[i].name, "*"));
            return;
        }
    }
    for (const Syntax *argument = call->child->next; argument; argument = argument->next) {
        if (node_is_pointer(argument) && node_strip(argument)->kind != CXCursor_StringLiteral) {
            table_add_site(self, call, (AgogeSite){AGOGE_SITE_HIDDEN_ACCESS}, name);
            return;
        }
    }
}

/* Assembly can reach memory through a pointer, or through an integer that holds an address. */
static bool may_reach_memory(const Rewriter *self, const Syntax *assembly)
{
    static const char *const words[] = {"ld.", "st.",  "atom.", "red.",
                                        "cp.", "load", "store", NULL};

    for (unsigned i = assembly->first; i <= assembly->last; i++) {
        if (*node_text(self, i) == '"' && has_any(node_text(self, i), words))
            return true;
    }
    for_each_child (operand, assembly) {
        if (node_is_pointer(operand))
            return true;
    }
    return false;
}

void pass_built_ins(Rewriter *self)
{
    for_each_syntax (node, self) {
        if (node_built_in(node))
            check_call(self, node, node_built_in(node));
        if (node->kind == CXCursor_GCCAsmStmt && may_reach_memory(self, node))
            table_add_site(self, node, (AgogeSite){AGOGE_SITE_HIDDEN_ACCESS}, "asm");
    }
}
