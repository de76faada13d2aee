/* As much of the preprocessor's macros as it takes to tell which header a line names. Conditions
 * are not evaluated, so a definition is certain only outside them. */
#pragma once

#include <agoge/base.h>

typedef struct AgogeMacros AgogeMacros;

typedef enum {
    AGOGE_DEFINED_CERTAINLY,
    AGOGE_DEFINED_AS_DEFAULT, /* under a condition on its own name, such as #ifndef */
    AGOGE_DEFINED_PERHAPS,
} AgogeCertainty;

AgogeMacros *agoge_macros_new(void);
void agoge_macros_free(AgogeMacros *macros);

/* `definition` is what follows #define. */
void agoge_macros_define(AgogeMacros *macros, const char *definition, AgogeCertainty certainty);
void agoge_macros_undefine(AgogeMacros *macros, const char *name, bool is_certain);
bool agoge_macros_contain(const AgogeMacros *macros, const char *name);

/* A macro that branches define differently takes its first definition, and `ambiguous` gets its
 * name, which is lent. It stays as it is if there is none. */
char *agoge_macros_expand(AgogeMacros *macros, const char *text, const char **ambiguous);

/* The length of the brackets that `text` starts with, after any spaces; 0 if there are none. */
size_t agoge_brackets_length(const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeMacros, agoge_macros_free)
