/* A source with all that its meaning depends on: its headers and its build options. */
#pragma once

#include <agoge/diagnostic.h>
#include <agoge/settings.h>

#include "source/flat-text.h"

/* It never changes once it is made. Its lists end with NULL. */
typedef struct {
    const char *path; /* these two are of the main file */
    const char *text; /* in UTF-8, with LF line ends and no byte order mark */

    /* What a driver gets: one text with every header in place, and options with no -D and no -I.
     * Drivers differ in how they find headers and whether their caches notice an edited one, so
     * none of them is asked to. */
    const char *flat_text;
    char *driver_options;

    const char **paths;   /* of the main file and its headers */
    const char **texts;   /* of those, with each __has_include answered */
    const char **options; /* one word each with its value joined: "-DN=4", "-Imy dir" */
    char *key; /* a digest of the path, the flat text and the options, the environment's too */

    GPtrArray *files; /* of AgogeSourceFile; shared with wrapped copies */
    AgogeFlatText flat;
} AgogeSource;

AgogeSource *agoge_source_load(const AgogeSettings *settings, GError **error);

/* The same source, between two texts that have no place in the user's files. Either may be NULL. */
AgogeSource *agoge_source_wrap(const AgogeSource *source, const char *before, const char *after);

/* The same source with another flat text, which has the same lines. */
AgogeSource *agoge_source_rewrite(const AgogeSource *source, const char *flat_text);

/* A text of Agoge's own, with no headers. */
AgogeSource *agoge_source_new_probe(const char **options, const char *name, const char *text);

void agoge_source_free(AgogeSource *source);

/* The one of its paths that a compiler means by `name`, or NULL. */
const char *agoge_source_find_path(const AgogeSource *source, const char *name);

/* The place of a line of the flat text. False if it has none in the user's files. */
bool agoge_source_locate(const AgogeSource *source, unsigned flat_line, AgogePlace *place);

/* The text of the line at `place`, or NULL if that is not in this source. */
char *agoge_source_quote(const AgogeSource *source, const AgogePlace *place);

/* Adds the errors, warnings and notes in a driver's log for the flat text of `source`, with places
 * in the user's files. A log in an unknown format adds nothing, so judge a build by its status. */
void agoge_build_log_parse(const char *log, const AgogeSource *source, AgogeDiagnostics *list);

/* build-options.c: the settings' -D, -I and --options, one word each with its value joined. */
char **agoge_build_options_collect(const AgogeSettings *settings, GError **error);

/* The options other than -D, -U and -I, as clBuildProgram takes them. */
char *agoge_build_options_for_driver(const char *const *options);

/* The driver options that OpenCL itself defines. Any other might make a driver load or write a
 * file. The list borrows its words. */
const char **agoge_build_options_list_standard(const char *const *options);
bool agoge_build_options_are_standard(const char *const *options);

/* The variables from which drivers take more options, as one text for a key. */
char *agoge_driver_options_from_environment(void);

/* Whether they, or those variables, let a compiler reorder or fuse arithmetic as it likes. */
bool agoge_driver_options_allow_reordering(const char *options);

/* The #define and #undef lines that mean the same as the -D and -U options. */
char *agoge_build_options_to_directives(const char *const *options);

/* Whether, on a device that has such groups, a local size need not divide the grid. */
bool agoge_driver_options_allow_non_uniform_groups(const char *options);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeSource, agoge_source_free)
