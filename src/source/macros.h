/* As much of the preprocessor's macros as it takes to tell which header a line names. Conditions
 * are not evaluated, so a definition is certain only outside them. */
#pragma once

#include <agoge/base.h>

typedef enum {
    AGOGE_DEFINED_CERTAINLY,
    AGOGE_DEFINED_AS_DEFAULT, /* under a condition on its own name, such as #ifndef */
    AGOGE_DEFINED_PERHAPS,
} AgogeCertainty;

/* An empty table, whose keys will be the names of the macros. */
GHashTable *agoge_macros_new(void);

/* `definition` is what follows #define. */
void agoge_macros_define(GHashTable *macros, const char *definition, AgogeCertainty certainty);
void agoge_macros_undefine(GHashTable *macros, const char *name, bool is_certain);

/* A macro that branches define differently takes its first definition, and `ambiguous` gets its
 * name, which is lent. It stays as it is if there is none. */
char *agoge_macros_expand(GHashTable *macros, const char *text, const char **ambiguous);

/* The length of the brackets that `text` starts with, after any spaces; 0 if there are none. */
size_t agoge_brackets_length(const char *text);
