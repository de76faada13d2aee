/* Small conveniences over libclang. */
#pragma once

#include <agoge/diagnostic.h>

#include <clang-c/Index.h>

/* Disposes of the string, and gives a copy that is never NULL. */
char *agoge_clang_take(CXString string);
char *agoge_clang_name(CXCursor cursor);

/* The name that libclang knows a path by, which it cannot mistake for an option. */
char *agoge_clang_path(const char *path);

/* Where the user sees it: for a macro, its argument or its use. The file's name is interned. */
AgogePlace agoge_clang_place(CXSourceLocation location);
AgogePlace agoge_clang_cursor_place(CXCursor cursor);

/* An array of CXCursor, without attributes and the names of types. */
GArray *agoge_clang_children(CXCursor parent);
/* The last of those, or a null cursor: a function's body, or the operand of a cast. */
CXCursor agoge_clang_last_child(CXCursor parent);

/* The declaration without its body, with macros expanded. */
char *agoge_clang_print(CXCursor declaration);

bool agoge_clang_is_kernel(CXCursor cursor);
