/* A source with all that its meaning depends on: its headers and its build options. */
#pragma once

#include <agoge/diagnostic.h>
#include <agoge/settings.h>

typedef struct AgogeSource AgogeSource;

AgogeSource *agoge_source_load(const AgogeSettings *settings, GError **error);

/* The same source, between two texts that have no place in the user's files. Either may be NULL. */
AgogeSource *agoge_source_wrap(const AgogeSource *source, const char *before, const char *after);

/* The same source with another flat text, which has the same lines. */
AgogeSource *agoge_source_rewrite(const AgogeSource *source, const char *flat_text);

void agoge_source_free(AgogeSource *source);

const char *agoge_source_get_path(const AgogeSource *source);

/* The main file alone, with LF line ends and no byte order mark. */
const char *agoge_source_get_text(const AgogeSource *source);

/* What a driver gets: one text with every header in place. Drivers differ in how they find headers
 * and whether their caches notice an edited one, so none of them is asked to. */
const char *agoge_source_get_flat_text(const AgogeSource *source);

/* The build options, one word each with its value joined: "-DN=4", "-Imy dir", "-cl-std=CL2.0". */
const char *const *agoge_source_get_options(const AgogeSource *source);

/* What a driver gets beside the flat text: no -D and no -I, since the text has those in it. */
char *agoge_source_get_driver_options(const AgogeSource *source);

/* The main file and its headers. Ends with NULL. */
const char *const *agoge_source_get_files(const AgogeSource *source);

/* The one of those paths that a compiler means by `name`, or NULL. */
const char *agoge_source_find_path(const AgogeSource *source, const char *name);

/* The text of one of those files, decoded like the main one, with each __has_include answered. */
const char *agoge_source_get_file_text(const AgogeSource *source, size_t index);

/* A digest of the path, the flat text and the options, also those in drivers' variables. */
const char *agoge_source_get_key(const AgogeSource *source);

/* The place of a line of the flat text. False if it has none in the user's files. */
bool agoge_source_locate(const AgogeSource *source, unsigned flat_line, AgogePlace *place);

/* The text of the line at `place`, or NULL if that is not in this source. */
char *agoge_source_quote(const AgogeSource *source, const AgogePlace *place);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeSource, agoge_source_free)
