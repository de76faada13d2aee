#include "analyzer/language/document.h"

#include <string.h>

#include "model/error.h"

#define MOST_DOCUMENTS 8

typedef struct {
    const AgogeOpenSource *document;
    const char *name;
    unsigned offset;
    CXCursor found;
} NameSearch;

static void document_free(AgogeOpenSource *document)
{
    g_clear_pointer(&document->tokens, agoge_tokens_free);
    g_clear_pointer(&document->unit, clang_disposeTranslationUnit);
    agoge_input_clear(&document->input);
    g_variant_unref(document->variant);
    g_free(document);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeOpenSource, document_free)

static bool parse(AgogeOpenSource *document, GError **error)
{
    document->unit = agoge_unit_parse_in_full(&document->input, error);
    if (!document->unit)
        return false;

    g_autofree char *path = agoge_clang_path(document->input.paths[0]);
    document->tokens = agoge_tokens_new(document->unit, clang_getFile(document->unit, path));
    document->text = document->input.texts[0];
    return true;
}

static int compare_paths(gconstpointer document, gconstpointer path)
{
    return strcmp(((const AgogeOpenSource *)document)->input.paths[0], path);
}

const AgogeOpenSource *agoge_open_source_get(GVariant *input, GError **error)
{
    static GQueue recent = G_QUEUE_INIT;
    g_autoptr(AgogeOpenSource) fresh = g_new0(AgogeOpenSource, 1);
    g_autoptr(AgogeOpenSource) known = NULL;

    fresh->variant = g_variant_ref(input);
    if (!agoge_input_from_variant(input, &fresh->input))
        return agoge_fail_null(error, AGOGE_ERROR_INPUT,
                               "the analyzer got a query without a source");
    GList *link = g_queue_find_custom(&recent, fresh->input.paths[0], compare_paths);
    if (link) {
        known = link->data;
        g_queue_delete_link(&recent, link);
    }

    g_autoptr(GBytes) before = known ? g_variant_get_data_as_bytes(known->variant) : NULL;
    g_autoptr(GBytes) now = g_variant_get_data_as_bytes(input);
    if (known && g_bytes_equal(before, now))
        g_queue_push_head(&recent, g_steal_pointer(&known));
    else if (parse(fresh, error))
        g_queue_push_head(&recent, g_steal_pointer(&fresh));
    else
        return NULL;
    if (recent.length > MOST_DOCUMENTS)
        document_free(g_queue_pop_tail(&recent));
    return g_queue_peek_head(&recent);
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

static enum CXChildVisitResult visit_name(CXCursor cursor, CXCursor parent, CXClientData data)
{
    NameSearch *search = data;
    enum CXCursorKind kind = clang_getCursorKind(cursor);
    CXSourceRange extent = clang_getCursorExtent(cursor);
    CXFile file = NULL;
    unsigned start = 0;
    unsigned end = 0;

    clang_getExpansionLocation(clang_getRangeStart(extent), &file, NULL, NULL, &start);
    clang_getExpansionLocation(clang_getRangeEnd(extent), NULL, NULL, NULL, &end);
    bool is_here = clang_File_isEqual(file, search->document->tokens->file);
    if ((is_here && start > search->offset) ||
        clang_Location_isInSystemHeader(clang_getRangeStart(extent)))
        return CXChildVisit_Continue;

    if (kind == CXCursor_MacroDefinition ||
        (clang_isDeclaration(kind) && kind != CXCursor_FieldDecl)) {
        g_autofree char *name = agoge_clang_name(cursor);
        if (g_str_equal(name, search->name))
            search->found = cursor;
    }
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
