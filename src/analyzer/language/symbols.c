/* Hover, definition and the outline of a file. */

#include "analyzer/language/language.h"
#include "model/text.h"

/* The word at the offset, or the one that ends there. */
static const AgogeToken *word_at(const AgogeOpenSource *document, unsigned offset)
{
    for (unsigned back = 0; back <= MIN(offset, 1); back++) {
        const AgogeToken *token = agoge_open_source_get_token(document, offset - back);
        if (token && token->kind == AGOGE_TOKEN_WORD)
            return token;
    }
    return NULL;
}

static CXCursor cursor_at(const AgogeOpenSource *document, unsigned offset)
{
    return clang_getCursor(document->unit, agoge_open_source_locate(document, offset));
}

/* A null cursor for a keyword or an unknown name. */
static CXCursor declaration_of(const AgogeOpenSource *document, const AgogeToken *word)
{
    CXCursor referenced = clang_getCursorReferenced(cursor_at(document, word->start));
    g_autofree char *text = agoge_tokens_copy_text(document->tokens, word);

    if (!g_str_equal(agoge_clang_name(referenced), text) ||
        agoge_symbol_kind_from_clang(referenced.kind) == AGOGE_SYMBOL_KEYWORD)
        return agoge_open_source_get_member_sign(document, word->start)
                   ? clang_getNullCursor()
                   : agoge_open_source_find_name(document, text, word->start);
    CXCursor definition = clang_getCursorDefinition(referenced);
    return clang_Cursor_isNull(definition) ? referenced : definition;
}

static char *document_declaration(CXCursor cursor)
{
    g_autofree char *comment = agoge_spell_comment(cursor);
    GString *text = g_string_new(comment);
    CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
    bool is_type = agoge_symbol_kind_from_clang(cursor.kind) == AGOGE_SYMBOL_TYPE;
    long long size = is_type && type.kind == CXType_Record ? clang_Type_getSizeOf(type) : -1;

    if (size >= 0)
        agoge_append(text, "%s%lld byte%s, aligned to %lld.", text->len ? "\n\n" : "", size,
                     size == 1 ? "" : "s", clang_Type_getAlignOf(type));
    return g_string_free(text, FALSE);
}

static void add_declaration(GVariantBuilder *records, CXCursor cursor, unsigned n_overloads)
{
    const char *name = agoge_clang_name(cursor);
    g_autofree char *detail = agoge_spell_declaration(cursor, NULL);
    g_autofree char *documentation = document_declaration(cursor);
    AgogeSymbol symbol = {
        .name = name,
        .kind = agoge_clang_is_kernel(cursor) ? AGOGE_SYMBOL_KERNEL
                                              : agoge_symbol_kind_from_clang(cursor.kind),
        .is_built_in = agoge_cursor_is_built_in(cursor),
        .detail = detail,
        .documentation = documentation,
        .n_overloads = n_overloads,
    };

    if (symbol.is_built_in) {
        symbol.documentation = agoge_glossary_get_sentence(name);
    } else {
        symbol.range = agoge_range_from_clang(clang_Cursor_getSpellingNameRange(cursor, 0, 0));
        symbol.extent = agoge_range_from_clang(clang_getCursorExtent(cursor));
    }
    g_variant_builder_add_value(records, agoge_symbol_to_variant(&symbol));
}

void agoge_answer_meaning(const AgogeOpenSource *document, unsigned offset,
                          GVariantBuilder *records)
{
    const AgogeToken *word = word_at(document, offset);
    if (!word)
        return;

    CXCursor cursor = declaration_of(document, word);
    bool is_known = !clang_Cursor_isNull(cursor);
    if (is_known && !agoge_cursor_is_built_in(cursor)) {
        add_declaration(records, cursor, 1);
        return;
    }
    if (agoge_open_source_get_member_sign(document, word->start))
        return;

    g_autofree char *name = agoge_tokens_copy_text(document->tokens, word);
    const AgogeBuiltIn *built_in = g_hash_table_lookup(agoge_catalogue_get(document), name);
    AgogeSymbol keyword = {.name = name,
                           .kind = AGOGE_SYMBOL_KEYWORD,
                           .is_built_in = true,
                           .detail = name,
                           .documentation = agoge_glossary_get_sentence(name)};
    /* Only the call shows which overload is meant. With just one form, the catalogue spells it
     * better: "size_t" for "unsigned long". */
    if (is_known && (!built_in || built_in->n_overloads > 1))
        add_declaration(records, cursor, built_in ? built_in->n_overloads : 1);
    else if (built_in)
        add_declaration(records, built_in->cursor, built_in->n_overloads);
    else if (keyword.documentation)
        g_variant_builder_add_value(records, agoge_symbol_to_variant(&keyword));
}

static void add_header(const AgogeOpenSource *document, CXCursor inclusion,
                       GVariantBuilder *records)
{
    CXFile file = clang_getIncludedFile(inclusion);
    if (!file)
        return;

    const char *name = agoge_clang_name(inclusion);
    CXSourceLocation start = clang_getLocationForOffset(document->unit, file, 0);
    AgogeRange range = agoge_range_from_clang(clang_getRange(start, start));
    AgogeSymbol symbol = {
        .name = name, .kind = AGOGE_SYMBOL_MACRO, .range = range, .extent = range};
    g_variant_builder_add_value(records, agoge_symbol_to_variant(&symbol));
}

void agoge_answer_definition(const AgogeOpenSource *document, unsigned offset,
                             GVariantBuilder *records)
{
    CXCursor here = cursor_at(document, offset);
    if (here.kind == CXCursor_InclusionDirective) {
        add_header(document, here, records);
        return;
    }

    const AgogeToken *word = word_at(document, offset);
    CXCursor cursor = word ? declaration_of(document, word) : clang_getNullCursor();
    if (!clang_Cursor_isNull(cursor) && !agoge_cursor_is_built_in(cursor))
        add_declaration(records, cursor, 1);
}

static bool is_in_outline(CXCursor cursor)
{
    return agoge_symbol_kind_from_clang(cursor.kind) != AGOGE_SYMBOL_KEYWORD &&
           agoge_is_identifier(agoge_clang_name(cursor)) &&
           (cursor.kind == CXCursor_MacroDefinition || cursor.kind == CXCursor_VarDecl ||
            clang_isCursorDefinition(cursor));
}

static AgogeFileOffset offset_of(CXCursor cursor)
{
    return agoge_clang_expanded_at(clang_getCursorLocation(cursor));
}

static int compare_offsets(gconstpointer left, gconstpointer right)
{
    unsigned a = offset_of(*(const CXCursor *)left).offset;
    unsigned b = offset_of(*(const CXCursor *)right).offset;
    return (a > b) - (a < b);
}

/* `typedef struct {...} Name` declares that name twice. */
static bool is_named_again(GArray *cursors, guint index)
{
    return index + 1 < cursors->len && CHILD(cursors, index + 1).kind == CXCursor_TypedefDecl &&
           agoge_clang_name(CHILD(cursors, index)) == agoge_clang_name(CHILD(cursors, index + 1));
}

void agoge_answer_symbols(const AgogeOpenSource *document, unsigned offset,
                          GVariantBuilder *records)
{
    g_autoptr(GArray) cursors =
        agoge_clang_children(clang_getTranslationUnitCursor(document->unit));
    guint kept = 0;

    for_each_in (CXCursor, cursor, cursors)
        if (clang_File_isEqual(offset_of(*cursor).file, document->tokens->file) &&
            is_in_outline(*cursor))
            CHILD(cursors, kept++) = *cursor;
    g_array_set_size(cursors, kept);
    g_array_sort(cursors, compare_offsets);
    for (guint i = 0; i < cursors->len; i++) {
        if (!is_named_again(cursors, i))
            add_declaration(records, CHILD(cursors, i), 1);
    }
}
