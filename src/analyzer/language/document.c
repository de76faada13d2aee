#include "analyzer/language/language.h"

#include <string.h>

#define MOST_DOCUMENTS 8

typedef struct {
    const AgogeOpenSource *document;
    const char *name;
    unsigned offset;
    CXCursor found;
} NameSearch;

static void document_free(AgogeOpenSource *document)
{
    agoge_tokens_free(document->tokens);
    clang_disposeTranslationUnit(document->unit);
    agoge_input_clear(&document->input);
    g_variant_unref(document->variant);
    g_free(document);
}

/* g_variant_equal() would compare these by printing them, since they come from another process. */
static bool has_same_bytes(GVariant *a, GVariant *b)
{
    g_autoptr(GBytes) first = g_variant_get_data_as_bytes(a);
    g_autoptr(GBytes) second = g_variant_get_data_as_bytes(b);
    return g_bytes_equal(first, second);
}

/* Takes `input`, which borrows from `variant`. */
static AgogeOpenSource *document_new(GVariant *variant, AgogeAnalysisInput *input, GError **error)
{
    AgogeUnit *unit = agoge_unit_parse(
        input, CXTranslationUnit_KeepGoing | CXTranslationUnit_IncludeBriefCommentsInCodeCompletion,
        error);
    if (!unit)
        return NULL;

    AgogeOpenSource *document = g_new(AgogeOpenSource, 1);
    AgogeTokens *tokens = agoge_tokens_new(unit, agoge_unit_get_file(unit, input->paths[0]));
    *document = (AgogeOpenSource){g_variant_ref(variant), *input, unit, tokens, input->texts[0]};
    *input = (AgogeAnalysisInput){0};
    return document;
}

static int compare_paths(gconstpointer document, gconstpointer path)
{
    return strcmp(((const AgogeOpenSource *)document)->input.paths[0], path);
}

const AgogeOpenSource *agoge_open_source_get(GVariant *variant, AgogeAnalysisInput *input,
                                             GError **error)
{
    static GQueue recent = G_QUEUE_INIT;
    GList *link = g_queue_find_custom(&recent, input->paths[0], compare_paths);
    AgogeOpenSource *document = link ? link->data : NULL;

    g_queue_remove(&recent, document);
    if (document && !has_same_bytes(document->variant, variant))
        g_clear_pointer(&document, document_free);
    if (!document)
        document = document_new(variant, input, error);
    if (document)
        g_queue_push_head(&recent, document);
    if (recent.length > MOST_DOCUMENTS)
        document_free(g_queue_pop_tail(&recent));
    return document;
}

unsigned agoge_open_source_get_offset(const AgogeOpenSource *document, unsigned line,
                                      unsigned column)
{
    const char *start = document->text;

    for (unsigned i = 1; i < line && *start; i++) {
        start += strcspn(start, "\n");
        start += *start == '\n';
    }
    return start - document->text + MIN(MAX(column, 1) - 1, strcspn(start, "\n"));
}

CXSourceLocation agoge_open_source_locate(const AgogeOpenSource *document, unsigned offset)
{
    return clang_getLocationForOffset(document->unit, document->tokens->file, offset);
}

CXCodeCompleteResults *agoge_open_source_complete(const AgogeOpenSource *document, unsigned offset)
{
    AgogePlace place = agoge_clang_place(agoge_open_source_locate(document, offset));
    return agoge_unit_complete(document->unit, &document->input, MAX(place.line, 1),
                               MAX(place.column, 1));
}

const AgogeToken *agoge_open_source_get_token(const AgogeOpenSource *document, unsigned offset)
{
    const AgogeTokens *tokens = document->tokens;
    size_t index = agoge_tokens_find(tokens, offset);
    return index < tokens->count && tokens->items[index].start <= offset ? &tokens->items[index]
                                                                         : NULL;
}

const AgogeToken *agoge_open_source_get_member_sign(const AgogeOpenSource *document,
                                                    unsigned offset)
{
    size_t next = agoge_tokens_find(document->tokens, offset);
    const AgogeToken *sign = next ? &document->tokens->items[next - 1] : NULL;
    bool is_sign =
        sign && (sign->kind == '.' || strncmp(document->text + sign->start, "->", 2) == 0);
    return is_sign ? sign : NULL;
}

static enum CXChildVisitResult visit_name(CXCursor cursor, CXCursor parent, CXClientData data)
{
    NameSearch *search = data;
    enum CXCursorKind kind = cursor.kind;
    CXSourceRange extent = clang_getCursorExtent(cursor);
    AgogeFileOffset start = agoge_clang_expanded_at(clang_getRangeStart(extent));
    unsigned end = agoge_clang_expanded_at(clang_getRangeEnd(extent)).offset;
    bool is_here = clang_File_isEqual(start.file, search->document->tokens->file);

    if ((is_here && start.offset > search->offset) ||
        clang_Location_isInSystemHeader(clang_getRangeStart(extent)))
        return CXChildVisit_Continue;

    bool is_named = kind == CXCursor_MacroDefinition ||
                    (clang_isDeclaration(kind) && kind != CXCursor_FieldDecl);
    if (is_named && g_str_equal(agoge_clang_name(cursor), search->name))
        search->found = cursor;
    /* A function whose closing brace is still missing seems to end early. */
    bool is_closed = !is_here || (end < search->offset && end > 0 &&
                                  strchr("};", search->document->text[end - 1]));
    return kind == CXCursor_FunctionDecl && is_closed ? CXChildVisit_Continue
                                                      : CXChildVisit_Recurse;
}

CXCursor agoge_open_source_find_name(const AgogeOpenSource *document, const char *name,
                                     unsigned offset)
{
    NameSearch search = {document, name, offset, clang_getNullCursor()};
    clang_visitChildren(clang_getTranslationUnitCursor(document->unit), visit_name, &search);
    return search.found;
}
