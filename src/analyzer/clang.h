/* Small conveniences over libclang. */
#pragma once

#include <agoge/signature.h>

#include <clang-c/Index.h>

#include "model/each.h"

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
