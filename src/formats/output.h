/* Saving in two steps, so that a run with several outputs replaces all of them or none. */
#pragma once

#include <agoge/file.h>

#include "formats/paths.h"
#include "model/axes.h"

/* Fails as saving would, before there is anything to save: an unknown extension, a missing folder,
 * or a type or shape that the format cannot hold. */
bool agoge_output_check(const char *path, const AgogeType *type, const AgogeShape *shape,
                        AgogeArrayFlags flags, GError **error);

typedef struct AgogeOutput AgogeOutput;

/* Writes the whole file beside `path`. Freeing it without a commit leaves no trace. */
AgogeOutput *agoge_output_stage(const AgogeArray *array, const char *path, AgogeDiagnostics *notes,
                                GError **error);

/* The same for bytes that are already in their format, such as a project file. */
AgogeOutput *agoge_output_stage_bytes(const void *data, size_t size, const char *path,
                                      GError **error);

/* The same for a file that is written in pieces: open it, write to its descriptor, and seal it. */
AgogeOutput *agoge_output_open(const char *path, GError **error);
int agoge_output_get_fd(const AgogeOutput *output);
bool agoge_output_seal(AgogeOutput *output, GError **error);

/* Those that go into one container, such as an HDF5 file, change it in one step. */
bool agoge_outputs_commit(AgogeOutput *const *outputs, size_t count, GError **error);
bool agoge_output_commit(AgogeOutput *output, GError **error);
void agoge_output_free(AgogeOutput *output);

/* For those two. The last replaces the file with what is staged, be it a container or not. */
const char *agoge_output_get_path(const AgogeOutput *output);
bool agoge_output_put_in_place(AgogeOutput *output, GError **error);

/* Unlike realpath(), this follows a link to a file that does not exist yet. */
char *agoge_follow_links(const char *path);

/* Any number of files that wait to replace others. They lie end to end in one file with no name, so
 * they take one descriptor, and nothing stays if the process is killed. */
typedef struct AgogeSpool AgogeSpool;

AgogeSpool *agoge_spool_new(void);
void agoge_spool_free(AgogeSpool *spool);

/* As agoge_array_save(), but `path` stays as it is until the commit. */
bool agoge_spool_add(AgogeSpool *spool, const AgogeArray *array, const char *path,
                     AgogeDiagnostics *notes, GError **error);

/* Replaces the files, each in one step. */
bool agoge_spool_commit(AgogeSpool *spool, GError **error);

/* Whether a file holds more than an array that is read from it, or is to replace it. */

/* What would be lost if an array of this form replaced the file at `path`, in words such as "the
 * text 'volt'". NULL if nothing would. A file that cannot be read counts as lost. */
char *agoge_find_loss(const char *path, const AgogeArrayForm *form);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeOutput, agoge_output_free)
