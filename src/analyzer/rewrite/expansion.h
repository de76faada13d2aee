/* A text with its own macros expanded, and only the branches of #if that are taken. Inside a macro
 * libclang's ranges are of no use, and here every token has a place of its own. Standard macros
 * stay as they are, since their values are the driver's. */
#pragma once

#include "analyzer/clang.h"

typedef struct {
    const char *text; /* interned; the whole line of a directive */
    unsigned line;    /* where the user wrote it, or else the macro that has made it */
    unsigned column;
    unsigned put_line; /* where it goes, which for an argument is its macro's line */
    unsigned end_line; /* what __LINE__ is there: in a macro's text, where the use ends */
    bool is_directive;
    bool follows_space;
    bool is_spent;    /* it names the macro that made it, and is never expanded */
    bool was_scanned; /* a standard macro that it names would be expanded by now */
} Lexeme;

/* An array of the Lexeme of the unit's main file. */
GArray *expand_unit(AgogeUnit *unit, CXFile file);

/* Starts the lexeme's line if the text has not got there, or else adds a space. */
void lexeme_make_room(const Lexeme *lexeme, GString *text, unsigned *line);
