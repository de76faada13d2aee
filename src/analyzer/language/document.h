/* A source that is open in an editor. */
#pragma once

#include "analyzer/tokens.h"
#include "protocol/analysis.h"

typedef struct {
    GVariant *variant; /* what `input` borrows from */
    AgogeAnalysisInput input;
    AgogeUnit *unit;
    AgogeTokens *tokens; /* of the main file */
    const char *text;
} AgogeOpenSource;

/* The last few documents stay parsed, each until its input changes. Valid until the next call. */
const AgogeOpenSource *agoge_open_source_get(GVariant *input, GError **error);

/* A position beyond its line or the text counts as their end. */
unsigned agoge_open_source_get_offset(const AgogeOpenSource *document, unsigned line,
                                      unsigned column);
CXSourceLocation agoge_open_source_locate(const AgogeOpenSource *document, unsigned offset);

/* What clang offers at the offset, or NULL. */
CXCodeCompleteResults *agoge_open_source_complete(const AgogeOpenSource *document, unsigned offset);

/* The token with the byte at the offset, or NULL. */
const AgogeToken *agoge_open_source_get_token(const AgogeOpenSource *document, unsigned offset);

/* The user's last declaration of a name before the offset, or a null cursor. It ignores blocks, and
 * is for text that is too incomplete for clang to make sense of. */
CXCursor agoge_open_source_find_name(const AgogeOpenSource *document, const char *name,
                                     unsigned offset);
