/* Small conveniences over libclang. */
#pragma once

#include <agoge/signature.h>
#include <clang-c/Index.h>

#include "model/each.h"

#define AGOGE_TOKEN_COMMENT 'c'
#define AGOGE_TOKEN_WORD 'w'
#define AGOGE_TOKEN_OTHER '?'

typedef struct CXTranslationUnitImpl AgogeUnit;

/* Disposes of the string, and gives a copy that is never NULL. */
char *agoge_clang_take(CXString string);
/* Interned, so names can be compared by their address. */
const char *agoge_clang_name(CXCursor cursor);

/* The name that libclang knows a path by, which it cannot mistake for an option. */
char *agoge_clang_path(const char *path);

/* Where the user sees it: for a macro, its argument or its use. The file's name is interned. */
AgogePlace agoge_clang_place(CXSourceLocation location);
AgogePlace agoge_clang_cursor_place(CXCursor cursor);

typedef struct {
    CXFile file; /* NULL for none */
    unsigned offset;
} AgogeFileOffset;

/* The same place as agoge_clang_place(). */
AgogeFileOffset agoge_clang_seen_at(CXSourceLocation location);
/* For a location in a macro, where the outermost macro is used. */
AgogeFileOffset agoge_clang_expanded_at(CXSourceLocation location);

/* Of the token at a location, where that is written; or a null range. */
CXSourceRange agoge_clang_token_extent(CXTranslationUnit unit, CXSourceLocation location);

#define CHILD(children, index) g_array_index(children, CXCursor, index)

/* Arrays of CXCursor, without attributes and the names of types. Parents come first. */
GArray *agoge_clang_children(CXCursor parent);
GArray *agoge_clang_descendants(CXCursor parent);
/* The last child, or a null cursor: a function's body, or the operand of a cast. */
CXCursor agoge_clang_last_child(CXCursor parent);

bool agoge_clang_is_kernel(CXCursor cursor);

/* Of a variable of this type. The generic space counts as private. */
AgogeSpace agoge_clang_space(CXType type);

/* False unless the kind is that of a single number. A bool counts as a uchar. */
bool agoge_scalar_from_clang(enum CXTypeKind kind, AgogeScalar *scalar);

typedef struct {
    char kind; /* one of the above, or the character of a one-character sign */
    bool starts_line;
    unsigned directive; /* numbers the preprocessor line that it is part of; 0 outside them */
    unsigned start;     /* offsets in the file */
    unsigned end;
} AgogeToken;

/* The tokens of a file as it is written, with comments and before any macro is expanded. */
typedef struct {
    CXFile file;
    const char *text;
    size_t count;
    AgogeToken *items;
} AgogeTokens;

AgogeTokens *agoge_tokens_new(AgogeUnit *unit, CXFile file);
void agoge_tokens_free(AgogeTokens *tokens);

/* The first token that ends after `offset`, or the count. */
size_t agoge_tokens_find(const AgogeTokens *tokens, unsigned offset);

char *agoge_tokens_copy_text(const AgogeTokens *tokens, const AgogeToken *token);
