/* One file of a source: its text, and the preprocessor directives in it. */
#pragma once

#include <agoge/base.h>

typedef struct {
    size_t start; /* of its whole lines, with their comments and the last line end */
    size_t end;
    unsigned line;
    unsigned next_line;
    unsigned depth; /* of the conditionals around it; an #if and its #endif lie outside their own */
    char *name;     /* "include" */
    char *rest;     /* without comments, line splices and outer spaces */
} AgogeDirective;

/* Constant once its source is flattened. */
typedef struct {
    char *path;
    char *text;
    char *answered; /* the same, with a 1 or a 0 for each __has_include */
    GArray *directives;
    char *guard; /* the macro of an include guard around the whole file, or NULL */
    bool has_pragma_once;
    unsigned open_comment_line; /* where a comment starts that never ends, or 0 */
} AgogeSourceFile;

/* Takes `text`. */
AgogeSourceFile *agoge_source_file_new(const char *path, char *text);
void agoge_source_file_free(AgogeSourceFile *file);

/* In `answered`, puts one character and then spaces over these bytes. Line splices stay. */
void agoge_source_file_overwrite(AgogeSourceFile *file, size_t start, size_t length, char first);

bool agoge_directive_is(const AgogeDirective *directive, const char *name);
bool agoge_directive_is_pragma_once(const AgogeDirective *directive);

/* #else, #elif and #endif. */
bool agoge_directive_ends_branch(const AgogeDirective *directive);

/* The length of the identifier that starts `text`. */
size_t agoge_identifier_length(const char *text);

/* Whether the first `length` bytes of `word` stand in `text` as a whole identifier. */
bool agoge_text_mentions(const char *text, const char *word, size_t length);

/* Of one file, and of a source with all its headers. */
#define AGOGE_MAX_SOURCE_SIZE ((size_t)64 << 20)

/* Both give UTF-8 with LF line ends and no byte order mark. `name` is for messages. */
char *agoge_source_text_decode(const char *name, const char *bytes, size_t size, GError **error);
char *agoge_source_text_read(const char *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeSourceFile, agoge_source_file_free)
