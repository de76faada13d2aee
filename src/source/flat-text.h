/* A text put together from pieces of files, which knows where each of its lines came from. */
#pragma once

#include <agoge/diagnostic.h>

/* The file names of the lines that Agoge writes, as compilers report them. */
#define AGOGE_GENERATED_NAME "<agoge>"
#define AGOGE_COMMAND_LINE_NAME "<command line>"

/* Starts the names of the guards that stand for #pragma once. */
#define AGOGE_ONCE_PREFIX "AGOGE_ONCE_"

typedef struct {
    GString *text;
    unsigned n_lines;
    GArray *spans;
} AgogeFlatText;

/* Whole lines, which continue from the last place. */
void agoge_flat_text_append(AgogeFlatText *flat, const char *lines, gssize length);

/* Writes #line, so that the next line counts as `line` of `path`, which must outlive `flat`. */
void agoge_flat_text_move_to(AgogeFlatText *flat, const char *path, unsigned line);

/* Lines with no place in the user's files, under one of the names above. */
void agoge_flat_text_append_generated(AgogeFlatText *flat, const char *name, const char *lines);

/* An #error, which fails the build only if the preprocessor reaches it. */
void agoge_flat_text_append_error(AgogeFlatText *flat, const char *message);

/* flatten.c: `files` holds the main AgogeSourceFile, and receives its headers. */
bool agoge_flatten(GPtrArray *files, const char *const *options, AgogeFlatText *flat,
                   GError **error);
