#include <string.h>

#include "analyzer/body/walk.h"

CXType syntax_type(CXCursor cursor)
{
    return clang_getCanonicalType(clang_getCursorType(cursor));
}

bool syntax_is_array(CXType type)
{
    return type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray;
}

bool syntax_is_vector(CXType type)
{
    return type.kind == CXType_ExtVector || type.kind == CXType_Vector;
}

/* A parameter declared as an array keeps that type, though it is a pointer. */
int64_t syntax_pointee_size(CXType type)
{
    CXType pointee =
        syntax_is_array(type) ? clang_getArrayElementType(type) : clang_getPointeeType(type);
    return clang_Type_getSizeOf(pointee);
}

unsigned syntax_integer_lanes(CXType type, AgogeScalar *scalar)
{
    long long lanes = syntax_is_vector(type) ? clang_getNumElements(type) : 1;
    if (syntax_is_vector(type))
        type = clang_getCanonicalType(clang_getElementType(type));
    if (type.kind == CXType_Enum)
        type = clang_getCanonicalType(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type)));
    /* No host can pass a long long, but a literal such as 1LL has that type. */
    if (type.kind == CXType_LongLong || type.kind == CXType_ULongLong)
        *scalar = type.kind == CXType_LongLong ? AGOGE_LONG : AGOGE_ULONG;
    else if (!agoge_scalar_from_clang(type.kind, scalar) || agoge_scalar_is_float(*scalar))
        return 0;
    return lanes <= MAX_LANES ? lanes : 0;
}

enum CXTypeKind syntax_real_kind(CXType type)
{
    if (syntax_is_vector(type))
        type = clang_getCanonicalType(clang_getElementType(type));
    return type.kind == CXType_Float || type.kind == CXType_Double ? type.kind : CXType_Invalid;
}

bool syntax_evaluate(CXCursor cursor, int64_t *value)
{
    CXEvalResult result = clang_Cursor_Evaluate(cursor);
    if (!result)
        return false;
    bool is_integer = clang_EvalResult_getKind(result) == CXEval_Int;
    if (is_integer)
        *value = clang_EvalResult_getAsLongLong(result);
    clang_EvalResult_dispose(result);
    return is_integer;
}

bool syntax_is_null(CXCursor cursor)
{
    enum CXCursorKind kind = cursor.kind;
    int64_t value;

    if (kind == CXCursor_ParenExpr || kind == CXCursor_CStyleCastExpr ||
        kind == CXCursor_UnexposedExpr)
        return syntax_is_null(agoge_clang_last_child(cursor));
    return kind == CXCursor_IntegerLiteral && syntax_evaluate(cursor, &value) && value == 0;
}

unsigned syntax_swizzle(CXTranslationUnit unit, CXCursor cursor, unsigned lanes[MAX_LANES])
{
    CXFile file;
    unsigned end;
    clang_getSpellingLocation(clang_getRangeEnd(clang_getCursorExtent(cursor)), &file, NULL, NULL,
                              &end);
    size_t size = 0;
    const char *text = file ? clang_getFileContents(unit, file, &size) : NULL;
    if (!text || end > size)
        return 0;
    unsigned start = end;
    while (start > 0 && g_ascii_isalnum(text[start - 1]))
        start--;
    if (start == 0 || start == end || text[start - 1] != '.')
        return 0;

    bool is_numbered = g_ascii_tolower(text[start]) == 's';
    const char *letters = is_numbered ? "0123" : "xyzwrgba";
    start += is_numbered;
    for (unsigned i = 0; start + i < end; i++) {
        const char *letter = strchr(letters, text[start + i]);
        if (!letter || i == MAX_LANES)
            return 0;
        lanes[i] = (letter - letters) % MAX_LANES;
    }
    return end - start;
}

static CXSourceLocation start_of(CXCursor cursor)
{
    return clang_getRangeStart(clang_getCursorExtent(cursor));
}

/* libclang skips the parts that a for loop leaves out, so its semicolons must tell which. */
bool syntax_split_loop(CXTranslationUnit unit, CXCursor loop, CXCursor parts[4])
{
    g_autoptr(GArray) children = agoge_clang_children(loop);
    for (unsigned i = 0; i < 3; i++)
        parts[i] = children->len == 4 ? CHILD(children, i) : clang_getNullCursor();
    parts[3] = agoge_clang_last_child(loop);
    if (loop.kind != CXCursor_ForStmt) {
        if (children->len != 2)
            return false;
        parts[1] = CHILD(children, loop.kind == CXCursor_DoStmt);
        parts[3] = CHILD(children, loop.kind != CXCursor_DoStmt);
        return true;
    }
    if (children->len == 4 || children->len <= 1)
        return true;

    CXToken *tokens;
    unsigned n_tokens, n_semicolons = 0, semicolons[2];
    AgogeFileOffset body = agoge_clang_expanded_at(start_of(parts[3]));
    clang_tokenize(
        unit,
        clang_getRange(start_of(loop), clang_getLocationForOffset(unit, body.file, body.offset)),
        &tokens, &n_tokens);
    for (unsigned i = 0; i < n_tokens && n_semicolons < 2; i++) {
        g_autofree char *spelling = agoge_clang_take(clang_getTokenSpelling(unit, tokens[i]));
        if (g_str_equal(spelling, ";"))
            semicolons[n_semicolons++] =
                agoge_clang_expanded_at(clang_getTokenLocation(unit, tokens[i])).offset;
    }
    clang_disposeTokens(unit, tokens, n_tokens);
    if (n_semicolons < 2 || semicolons[0] < agoge_clang_expanded_at(start_of(loop)).offset)
        return false;
    for (unsigned i = 0; i + 1 < children->len; i++) {
        unsigned offset = agoge_clang_expanded_at(start_of(CHILD(children, i))).offset;
        parts[(offset > semicolons[0]) + (offset > semicolons[1])] = CHILD(children, i);
    }
    return true;
}
