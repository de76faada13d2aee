#include "analyzer/language/components.h"

#include "analyzer/types.h"

/* Clang drops a statement with an unfinished component, so it gets a copy with a valid one. */
static const AgogeType *type_before(const AgogeOpenSource *document, const AgogeToken *dot,
                                    unsigned end)
{
    AgogeAnalysisInput input = document->input;
    size_t count = g_strv_length((char **)input.texts) + 1;
    g_autofree const char **texts = g_memdup2(input.texts, count * sizeof *texts);
    g_autofree char *text =
        g_strdup_printf("%.*ss0 %s", (int)dot->end, document->text, document->text + end);

    texts[0] = text;
    input.texts = texts;
    g_autoptr(AgogeUnit) unit = agoge_unit_parse(&input, NULL);
    if (!unit)
        return NULL;

    g_autofree char *path = agoge_clang_path(input.paths[0]);
    CXSourceLocation last =
        clang_getLocationForOffset(unit, clang_getFile(unit, path), dot[-1].start);
    CXCursor cursor = clang_getCursor(unit, last);
    return clang_isExpression(clang_getCursorKind(cursor))
               ? agoge_type_from_clang(clang_getCursorType(cursor))
               : NULL;
}

static const AgogeType *find_vector(const AgogeOpenSource *document, const AgogeToken *dot,
                                    unsigned end)
{
    size_t index = dot - document->tokens->items;
    if (index == 0)
        return NULL;

    const AgogeType *type = type_before(document, dot, end);
    if (!type && dot[-1].kind == AGOGE_TOKEN_WORD) {
        g_autofree char *name = agoge_tokens_copy_text(document->tokens, index - 1);
        type = agoge_type_from_clang(
            clang_getCursorType(agoge_open_source_find_name(document, name, dot->start)));
    }
    return type && type->kind == AGOGE_TYPE_NUMBER && type->width > 1 ? type : NULL;
}

void agoge_visit_components(const AgogeOpenSource *document, const AgogeToken *dot, unsigned end,
                            AgogeComponentFunc visit, void *user_data)
{
    static const struct {
        const char *name;
        unsigned needs, gives;
    } lettered[] = {{"x", 2, 1}, {"y", 2, 1},  {"z", 3, 1},
                    {"w", 4, 1}, {"xy", 3, 2}, {"xyz", 4, 3}};
    static const char *const halves[] = {"lo", "hi", "even", "odd"};

    const AgogeType *vector = find_vector(document, dot, end);
    if (!vector)
        return;

    for (size_t i = 0; vector->width <= 4 && i < G_N_ELEMENTS(lettered); i++) {
        if (vector->width >= lettered[i].needs)
            visit(lettered[i].name, agoge_type_number(vector->scalar, lettered[i].gives),
                  user_data);
    }
    for (unsigned i = 0; i < vector->width; i++)
        visit((char[]){'s', "0123456789abcdef"[i], '\0'}, agoge_type_number(vector->scalar, 1),
              user_data);
    for (size_t i = 0; i < G_N_ELEMENTS(halves); i++)
        visit(halves[i], agoge_type_number(vector->scalar, (vector->width + 1) / 2), user_data);
}
