/* Small services for Agoge's own programs and bindings. */
#pragma once

#include <agoge/call.h>

G_BEGIN_DECLS

/* The folder of the shipped examples, or NULL if they are not installed. */
AGOGE_API const char *agoge_get_examples_dir(void);

/* The full path of one of Agoge's own programs, such as "agoge-ide", or NULL if it is missing. */
AGOGE_API char *agoge_find_program(const char *name);

/* The candidate that a mistyped word most likely meant, or NULL. The list ends with NULL. */
AGOGE_API const char *agoge_suggest(const char *word, const char *const *candidates);

/* "12.3 µs", "4.56 ms". */
AGOGE_API char *agoge_duration_to_text(double ms);

/* Turns the bytes of a text file into UTF-8, with any byte-order mark kept, and returns iconv's
 * name for their encoding. NULL, with the bytes as they were, if they are not text. */
AGOGE_API const char *agoge_text_recode(GString *text);

/* For bindings, to which each call into C is dear: sets inputs and buffers' targets, and runs. Both
 * lists have an entry for each parameter, and NULL changes nothing. An input has the type and shape
 * that the last plan saw. If that plan no longer holds, this is false with no error and no run. */
AGOGE_API bool agoge_call_repeat(AgogeCall *call, const void *const *inputs, void *const *targets,
                                 GError **error);

/* Says what a word of 8 bytes is. `index` is that of a parameter, or of an axis of the grid. */
typedef struct {
    enum {
        AGOGE_WORD_END,
        AGOGE_WORD_RESIDENT, /* a pointer */
        AGOGE_WORD_INTEGER,
        AGOGE_WORD_DOUBLE,
        AGOGE_WORD_GLOBAL, /* sizes, x first */
        AGOGE_WORD_LOCAL,
        AGOGE_WORD_OFFSET,
    } kind;
    unsigned index;
} AgogeWordRole;

/* Likewise for resident arrays and numbers: these set `words`, run or queue, and reset the call. */
AGOGE_API bool agoge_call_run_words(AgogeCall *call, const AgogeWordRole *roles, const void *words,
                                    GError **error);
AGOGE_API bool agoge_call_queue_words(AgogeCall *call, const AgogeWordRole *roles,
                                      const void *words, GError **error);

G_END_DECLS
