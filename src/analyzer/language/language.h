/* The answers to an editor's questions, and what they are made from. */
#pragma once

#include "analyzer/unit.h"

/* document.c: a source that is open in an editor. */
typedef struct {
    GVariant *variant; /* what `input` borrows from */
    AgogeAnalysisInput input;
    AgogeUnit *unit;
    AgogeTokens *tokens; /* of the main file */
    const char *text;
} AgogeOpenSource;

/* The last few documents stay parsed, each until its input changes. Valid until the next call.
 * `input` was read from `variant`; a new document takes it, and leaves it empty. */
const AgogeOpenSource *agoge_open_source_get(GVariant *variant, AgogeAnalysisInput *input,
                                             GError **error);

/* A position beyond its line or the text counts as their end. */
unsigned agoge_open_source_get_offset(const AgogeOpenSource *document, unsigned line,
                                      unsigned column);
CXSourceLocation agoge_open_source_locate(const AgogeOpenSource *document, unsigned offset);

/* What clang offers at the offset, or NULL. */
CXCodeCompleteResults *agoge_open_source_complete(const AgogeOpenSource *document, unsigned offset);

/* The token with the byte at the offset, or NULL. */
const AgogeToken *agoge_open_source_get_token(const AgogeOpenSource *document, unsigned offset);

/* The `.` or `->` that the word at the offset follows, or NULL. */
const AgogeToken *agoge_open_source_get_member_sign(const AgogeOpenSource *document,
                                                    unsigned offset);

/* The user's last declaration of a name before the offset, or a null cursor. It ignores blocks, and
 * is for text that is too incomplete for clang to make sense of. */
CXCursor agoge_open_source_find_name(const AgogeOpenSource *document, const char *name,
                                     unsigned offset);

/* catalogue.c: the built-ins of a device's OpenCL C. A parse declares only those that a source
 * uses, so the full list is read apart, once. */
typedef struct {
    CXCursor cursor; /* of its most typical form */
    unsigned n_overloads;
    char *detail; /* its declaration, once a completion has needed that */
} AgogeBuiltIn;

/* Names to AgogeBuiltIn, for functions, types and macros. Valid until the next call. */
GHashTable *agoge_catalogue_get(const AgogeOpenSource *document);

/* glossary.c: a sentence on one of the most used built-ins, and the names for its form with this
 * many parameters. NULL if there are none. */
const char *agoge_glossary_get_sentence(const char *name);
char **agoge_glossary_get_params(const char *name, unsigned count);

/* spelling.c: any declaration, or a macro's definition, as a kernel's author would write it. With a
 * hint, which may be NULL, this fills in the bytes of its active parameter. */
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

/* One for each AgogeQuestion. They add its records for the offset. */
typedef void AgogeAnswerFunc(const AgogeOpenSource *document, unsigned offset,
                             GVariantBuilder *records);

AgogeAnswerFunc agoge_answer_problems;
AgogeAnswerFunc agoge_answer_completions;
AgogeAnswerFunc agoge_answer_call;
AgogeAnswerFunc agoge_answer_meaning;
AgogeAnswerFunc agoge_answer_definition;
AgogeAnswerFunc agoge_answer_symbols;
