#include "analyzer/language/language.h"

static void built_in_free(gpointer data)
{
    AgogeBuiltIn *built_in = data;
    g_free(built_in->detail);
    g_free(built_in);
}

static bool returns_float(CXCursor function)
{
    return clang_getCursorResultType(function).kind == CXType_Float;
}

static enum CXChildVisitResult add_built_in(CXCursor cursor, CXCursor parent, CXClientData names)
{
    if (agoge_symbol_kind_from_clang(cursor.kind) == AGOGE_SYMBOL_KEYWORD)
        return CXChildVisit_Continue;

    const char *name = agoge_clang_name(cursor);
    AgogeBuiltIn *built_in = g_hash_table_lookup(names, name);
    if (!built_in) {
        built_in = g_new(AgogeBuiltIn, 1);
        *built_in = (AgogeBuiltIn){.cursor = cursor, .n_overloads = 1};
        g_hash_table_insert(names, (char *)name, built_in);
    } else if (cursor.kind == CXCursor_FunctionDecl) {
        built_in->n_overloads++;
        if (returns_float(cursor) && !returns_float(built_in->cursor))
            built_in->cursor = cursor;
    }
    return cursor.kind == CXCursor_EnumDecl ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

static const char *find_standard(const char *const *options)
{
    const char *standard = "";

    for (; *options; options++) {
        if (g_str_has_prefix(*options, "-cl-std="))
            standard = *options;
    }
    return standard;
}

GHashTable *agoge_catalogue_get(const AgogeOpenSource *document)
{
    static char *known_key;
    static AgogeUnit *unit;
    static GHashTable *names;

    const AgogeAnalysisInput *input = &document->input;
    const char *standard = find_standard(input->options);
    g_autoptr(GVariant) dialect = g_variant_ref_sink(agoge_dialect_to_variant(&input->device));
    g_autofree char *device = g_variant_print(dialect, FALSE);
    g_autofree char *key = g_strconcat(device, standard, NULL);
    if (g_strcmp0(key, known_key) == 0)
        return names;

    g_clear_pointer(&names, g_hash_table_unref);
    g_clear_pointer(&unit, clang_disposeTranslationUnit);
    g_free(known_key);
    known_key = g_steal_pointer(&key);

    names = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, built_in_free);
    unit = agoge_unit_parse_built_ins(input, standard);
    if (unit)
        clang_visitChildren(clang_getTranslationUnitCursor(unit), add_built_in, names);
    return names;
}
