/* The tokens of a file as it is written, with comments and before any macro is expanded. */
#pragma once

#include "analyzer/unit.h"

#define AGOGE_TOKEN_COMMENT 'c'
#define AGOGE_TOKEN_WORD 'w'
#define AGOGE_TOKEN_OTHER '?'

typedef struct {
    char kind; /* one of the above, or the character of a one-character sign */
    bool starts_line;
    unsigned directive; /* numbers the preprocessor line that it is part of; 0 outside them */
    unsigned start;     /* offsets in the file */
    unsigned end;
} AgogeToken;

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
