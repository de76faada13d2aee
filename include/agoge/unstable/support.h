/* Small services for Agoge's own programs and bindings. */
#pragma once

#include <agoge/call.h>
#include <agoge/job.h>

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

/* Whether two fields share bytes, as the members of a union do. */
AGOGE_API bool agoge_fields_overlap(const AgogeField *a, const AgogeField *b);

/* The arguments of a job's one kernel, or else the values that a project's kernels take, each as
 * the argument of a parameter with the value's name. NULL past the last. */
AGOGE_API const AgogeArgument *agoge_result_get_argument(const AgogeResult *result, size_t index);

/* Before any value is known: for each name that a project's steps pass, the first parameter that
 * takes it. That has the value's name, the use that all steps make of it, and the project's default
 * as its value mark. A project with an error has none. */
AGOGE_API void agoge_job_list_parameters(AgogeJob *job, void (*take)(const AgogeParam *param));

/* agoge_job_build(), but if a run is likely to need only a variant of its kernel, the build is left
 * to that run. */
AGOGE_API bool agoge_job_build_for_run(AgogeJob *job, GError **error);

/* After agoge_job_plan(): adds to the result what a run would do for speed, and with the option
 * "text", what it would build. */
AGOGE_API bool agoge_job_explain_speed(AgogeJob *job, GError **error);

/* The names of the kernels in all of a job's sources, as far as they have been read. */
AGOGE_API char **agoge_result_list_kernels(const AgogeResult *result);

/* Whether a step takes its kernel from this file, and not from the settings' own source. If so, an
 * editor can give a text that stands in for the file's contents. */
AGOGE_API bool agoge_settings_has_step_source(const AgogeSettings *settings, const char *path);
AGOGE_API void agoge_settings_set_step_text(AgogeSettings *settings, const char *path,
                                            const char *text);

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
