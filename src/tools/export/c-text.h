/* Users' text, written into C so that it stays what it was. */
#pragma once

#include <agoge/base.h>

/* The names of one namespace, which it owns. */
typedef GHashTable AgogeScope;

/* `taken` ends with NULL, and may be NULL. */
AgogeScope *agoge_scope_new(const char *const *taken);

/* A name like the formatted one that is new to the scope, and no keyword or macro of C or C++. */
const char *agoge_scope_claim(AgogeScope *scope, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Only ASCII letters, digits and underscores, with a letter first. */
char *agoge_c_identifier(const char *name);

/* One string literal, in its quotes. */
char *agoge_c_string(const char *text);

/* The elements of an array of strings that add up to `text`: a line each, with long lines cut. */
void agoge_c_append_lines(GString *code, const char *text);

/* What can stand inside a comment of one line. */
char *agoge_c_comment(const char *text);

/* A statement, with its newline. It is broken after commas to fit the page. */
void agoge_c_append_statement(GString *code, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Whole lines, unless there are none: in braces after `head`, or as they are if that is NULL. */
void agoge_c_append_block(GString *code, const char *head, const char *lines);

/* Whether a name occurs outside strings and comments, and not as a member. */
bool agoge_c_mentions(const char *code, const char *name);

/* Without the static functions that nothing uses, of which compilers would warn. */
char *agoge_c_drop_unused(const char *code);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeScope, g_hash_table_unref)
