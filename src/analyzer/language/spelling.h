/* Declarations, spelled as a kernel's author would. */
#pragma once

#include <agoge/unstable/language.h>

#include "analyzer/clang.h"

/* Any declaration, or a macro's definition. With a hint, which may be NULL, this fills in the bytes
 * of its active parameter. */
char *agoge_spell_declaration(CXCursor cursor, AgogeCallHint *hint);

/* The same from a completion. */
char *agoge_spell_completion(CXCompletionString completion, bool is_built_in, AgogeCallHint *hint);

/* The text of a completion's first chunk of this kind; empty without one. */
char *agoge_completion_get_chunk(CXCompletionString completion, enum CXCompletionChunkKind kind);

/* The comment that documents a declaration, without its delimiters; empty without one. */
char *agoge_spell_comment(CXCursor cursor);

bool agoge_cursor_is_built_in(CXCursor cursor);
AgogeSymbolKind agoge_symbol_kind_from_clang(enum CXCursorKind kind);
AgogeRange agoge_range_from_clang(CXSourceRange range);
