/* The rewriter from start to end: expand, parse again, run the passes. */
#include "analyzer/rewrite/rewrite.h"

#include "analyzer/kernels.h"
#include "analyzer/rewrite/rewriter.h"
#include "model/error.h"
#include "model/text.h"

static void rewriter_clear(Rewriter *self)
{
    for (guint i = 0; i < self->lexemes->len; i++)
        g_free(self->replacements[i]);
    g_free(self->replacements);
    g_free(self->ending);
    g_free(self->offsets);
    g_array_unref(self->lexemes);
    g_ptr_array_unref(self->nodes);
    g_ptr_array_unref(self->roots);
    g_ptr_array_unref(self->routines);
    g_hash_table_unref(self->declared);
    g_array_unref(self->sites);
    g_ptr_array_unref(self->site_nodes);
    g_array_unref(self->site_bounds);
    g_array_unref(self->objects);
    g_array_unref(self->targets);
    g_ptr_array_unref(self->names);
    g_ptr_array_unref(self->sources);
    g_array_unref(self->flows);
    g_hash_table_unref(self->sought);
    agoge_symbols_free(self->symbols);
    g_clear_pointer(&self->unit, clang_disposeTranslationUnit);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rewriter, rewriter_clear)

/* Takes `lexemes`. */
static Rewriter rewriter_new(GArray *lexemes, AgogePasses passes)
{
    return (Rewriter){
        .passes = passes,
        .lexemes = lexemes,
        .offsets = g_new0(unsigned, lexemes->len + 1),
        .replacements = g_new0(char *, lexemes->len + 1),
        .nodes = g_ptr_array_new_with_free_func(tree_free_node),
        .roots = g_ptr_array_new(),
        .routines = g_ptr_array_new_with_free_func(tree_free_routine),
        .declared = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .sites = g_array_new(FALSE, FALSE, sizeof(AgogeSite)),
        .site_nodes = g_ptr_array_new(),
        .site_bounds = g_array_new(FALSE, FALSE, sizeof(unsigned)),
        .objects = g_array_new(FALSE, FALSE, sizeof(AgogeObject)),
        .targets = g_array_new(FALSE, FALSE, sizeof(unsigned)),
        .names = g_ptr_array_new(),
        .sources = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
        .flows = g_array_new(FALSE, FALSE, sizeof(Flow)),
        .sought = g_hash_table_new(NULL, NULL),
    };
}

static AgogeUnit *parse(const AgogeAnalysisInput *input, GError **error)
{
    g_autoptr(AgogeUnit) unit = agoge_unit_parse(input, 0, error);
    g_autoptr(GArray) diagnostics = unit ? agoge_unit_list_diagnostics(unit) : NULL;

    for (guint i = 0; diagnostics && i < diagnostics->len; i++) {
        const AgogeClangDiagnostic *found = &g_array_index(diagnostics, AgogeClangDiagnostic, i);
        if (found->severity == AGOGE_SEVERITY_ERROR)
            return agoge_fail_null(error, AGOGE_ERROR_MISSING, "with its macros expanded: %s",
                                   found->message);
    }
    return g_steal_pointer(&unit);
}

static uint64_t digest_literal(CXCursor cursor)
{
    CXEvalResult result = clang_Cursor_Evaluate(cursor);
    union {
        double real;
        uint64_t bits;
    } value = {0};

    if (result && clang_EvalResult_getKind(result) == CXEval_Float)
        value.real = clang_EvalResult_getAsDouble(result);
    else if (result && clang_EvalResult_getKind(result) == CXEval_Int)
        value.bits = clang_EvalResult_getAsUnsigned(result);
    g_clear_pointer(&result, clang_EvalResult_dispose);
    return value.bits;
}

static enum CXChildVisitResult add_to_digest(CXCursor cursor, CXCursor parent, CXClientData data)
{
    if (clang_isPreprocessing(cursor.kind) ||
        clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)))
        return CXChildVisit_Continue;

    bool is_literal =
        cursor.kind >= CXCursor_IntegerLiteral && cursor.kind <= CXCursor_CharacterLiteral;
    g_autofree char *name = agoge_clang_take(clang_getCursorSpelling(cursor));
    uint64_t facts[] = {
        cursor.kind,
        clang_getCanonicalType(clang_getCursorType(cursor)).kind,
        clang_getCursorUnaryOperatorKind(cursor),
        clang_getCursorBinaryOperatorKind(cursor),
        is_literal ? digest_literal(cursor) : 0,
        is_literal || agoge_is_identifier(name) ? g_str_hash(name) : 0,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
        *(uint64_t *)data = *(uint64_t *)data * 1000003 + facts[i];
    return CXChildVisit_Recurse;
}

/* Of what a unit means, so that a slip in the expansion cannot change a result. */
static uint64_t digest(AgogeUnit *unit)
{
    uint64_t sum = 0;

    clang_visitChildren(clang_getTranslationUnitCursor(unit), add_to_digest, &sum);
    return sum;
}

static void add_first_objects(Rewriter *self)
{
    const Routine *kernel = self->routines->pdata[0];

    table_add_object(self, AGOGE_OBJECT_NOTHING, NULL, (CXType){0});
    table_add_bounds(self, NULL, AGOGE_OBJECT_NOTHING);
    for_each_pointer (Declared, param, kernel->params) {
        bool is_pointer = node_is_pointer(param->node);
        unsigned number = table_add_object(self, AGOGE_OBJECT_ARGUMENT, param->name,
                                           is_pointer ? node_pointee(param->node) : (CXType){0});
        AgogeObject *object = &g_array_index(self->objects, AgogeObject, number);

        object->size = 0;
        if (is_pointer)
            object->space = node_pointee_space(param->node);
        else if (type_is_handle(param->node->type))
            object->space = AGOGE_SPACE_GLOBAL;
    }
}

/* Brackets that a pass puts after `(float4)` would make a vector's literal of the cast. The two
 * differ only for true, of which a cast makes -1. */
static void enclose_cast_operands(Rewriter *self)
{
    for_each_syntax (node, self) {
        if (node->kind != CXCursor_CStyleCastExpr || type_count_lanes(node->type) == 1)
            continue;
        unsigned type_end = node_closing(self, node->first);
        if (!node_text_is(self, type_end + 1, "(")) {
            bool is_bool = node_strip(node->last_child)->type.kind == CXType_Bool;
            edit_append(self, type_end, "(%s(", is_bool ? "-(int)" : "");
            edit_wrap(node, LAYER_INNER, "))", "%s", "");
        }
    }
}

static const struct {
    AgogePasses when;
    void (*run)(Rewriter *self);
} passes_in_order[] = {
    {~0U, pass_traits},
    {~0U, add_first_objects},
    {AGOGE_PASSES_WITH_LOG | AGOGE_PASS_CONSTANTS, enclose_cast_operands},
    {AGOGE_PASS_PLAIN_HANDLES, pass_plain_handles},
    {AGOGE_PASS_BANDS, pass_bands},
    {AGOGE_PASS_RESTRICT, pass_restrict},
    {AGOGE_PASS_BOUNDS, pass_accesses},
    {AGOGE_PASS_BOUNDS, pass_built_ins},
    {AGOGE_PASS_BOUNDS, pass_pointers},
    {AGOGE_PASS_INSPECTION, pass_arithmetic},
    {AGOGE_PASS_INSPECTION, pass_unset},
    {AGOGE_PASS_ORIGINS, pass_origins},
    {AGOGE_PASS_INSPECTION, pass_barriers},
    {AGOGE_PASS_CONSTANTS, pass_constants},
    {AGOGE_PASS_CONSTANTS, pass_edges},
    {AGOGE_PASS_TILES, pass_addresses},
    {AGOGE_PASS_CONSTANTS, pass_hidden_constants},
    {AGOGE_PASS_TILES, pass_tiles},
    {AGOGE_PASS_TRACE, pass_steps},
    {AGOGE_PASS_TRACE, pass_values},
    {AGOGE_PASS_BOUNDS, pass_loops},
    {AGOGE_PASSES_WITH_LOG, pass_functions},
    {AGOGE_PASS_TRACE, pass_entries},
    {AGOGE_PASS_TRACE, pass_operations},
    {AGOGE_PASS_MARKS, pass_marks},
    {~0U, table_finish},
    {AGOGE_PASS_BOUNDS, pass_alignments},
    {AGOGE_PASS_INSPECTION, pass_unset_shadows},
};

static AgogeBody *sight_sites(const Rewriter *self, GArray *sightings)
{
    CXCursor function = ((Routine *)self->routines->pdata[0])->definition->cursor;
    g_autoptr(AgogeSignature) signature = agoge_signature_new();
    g_autoptr(GArray) sought = g_array_new(FALSE, FALSE, sizeof(CXCursor));

    for (guint i = 0; i < self->sites->len; i++) {
        bool is_sought = g_array_index(self->sites, AgogeSite, i).kind >= AGOGE_SITE_LOOP;
        CXCursor cursor =
            is_sought ? ((Syntax *)self->site_nodes->pdata[i])->cursor : clang_getNullCursor();
        g_array_append_val(sought, cursor);
    }
    return agoge_read_sightings(function, agoge_read_kernel(function, signature), sought,
                                sightings);
}

static GVariant *run_passes(Rewriter *self)
{
    for (size_t i = 0; i < G_N_ELEMENTS(passes_in_order); i++) {
        if (passes_in_order[i].when & self->passes || passes_in_order[i].when == ~0U)
            passes_in_order[i].run(self);
    }
    for_each_pointer (Routine, routine, self->routines) {
        edit_replace(self, routine->body->first, "{%s%s", routine->locals->str,
                     routine->opening->str);
        edit_replace(self, routine->body->last, "%s }", routine->closing->str);
    }

    g_autofree char *start = edit_render(self);
    g_autofree char *ending =
        self->passes & AGOGE_PASS_TILES ? tiles_write_ending(self, start) : NULL;
    g_autofree char *text = g_strconcat(start, ending, NULL);
    g_autoptr(GArray) sightings = g_array_new(FALSE, FALSE, sizeof(AgogeSighting));
    g_autoptr(AgogeBody) body =
        self->passes & AGOGE_PASS_CONSTANTS ? sight_sites(self, sightings) : NULL;
    g_autofree AgogeDeciders *deciders = body ? deciders_find(self) : NULL;
    return agoge_rewrite_to_variant(
        &(AgogeRewrite){self->passes, self->traits, self->n_tags, text, self->sites->len,
                        self->objects->len, self->targets->len, self->names->len,
                        (AgogeSite *)self->sites->data, (AgogeObject *)self->objects->data,
                        (uint32_t *)self->targets->data, (char **)self->names->pdata, body,
                        (AgogeSighting *)sightings->data, sightings->len, deciders, self->symbols});
}

GVariant *agoge_rewrite_kernel(const AgogeAnalysisInput *input, const char *kernel,
                               AgogePasses passes, GError **error)
{
    g_autoptr(AgogeUnit) written = parse(input, error);
    if (!written)
        return NULL;

    g_auto(Rewriter) self =
        rewriter_new(expand_unit(written, agoge_unit_get_file(written, input->paths[0])), passes);
    g_autofree char *text = edit_render(&self);
    AgogeAnalysisInput expanded = *input;

    expanded.texts = (const char *[]){text, NULL};
    if (!(self.unit = parse(&expanded, error)))
        return NULL;
    if (digest(self.unit) != digest(written))
        return agoge_fail_null(error, AGOGE_ERROR_MISSING,
                               "its macros do something that Agoge cannot follow");
    if (!tree_read(&self, kernel))
        return agoge_fail_null(error, AGOGE_ERROR_MISSING,
                               "it is not in the text that the driver gets");
    for_each_pointer (Syntax, node, self.nodes) {
        if (node->kind == CXCursor_BlockExpr && passes & AGOGE_PASSES_WITH_LOG)
            return agoge_fail_null(error, AGOGE_ERROR_MISSING, "it has a block");
    }
    return run_passes(&self);
}
