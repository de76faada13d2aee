/* What the files of this folder share. They run a program with the layer of src/capture, and then
 * turn what that has recorded into projects. */
#pragma once

#include <agoge/unstable/capture.h>

#include "model/capture-terms.h"

#define AGOGE_CAPTURED_PROJECT "launch.agoge"

/* A launch on its way to be a project. */
typedef struct {
    const char *raw;    /* the folder of blobs */
    const char *folder; /* the project's */
    const AgogeLaunchRecord *record;
    GArray *arguments; /* of AgogeGivenArgument, for the parameters of `kernel` */
    const AgogeKernel *kernel;
    GKeyFile *project;
} AgogeCapturedLaunch;

/* project.c. `folder` is made, and stays only if all goes well. */
bool agoge_capture_write_project(AgogeSession *session, const char *raw, const char *folder,
                                 GBytes *record, GError **error);
void agoge_remove_folder(const char *path);

/* values.c */

GBytes *agoge_capture_read_blob(const char *raw, const AgogeBlobName *name, GError **error);
bool agoge_capture_write_blob(const char *raw, const void *bytes, size_t size, AgogeBlobName *name,
                              GError **error);

/* Only its owner can read it. Makes the folders on its way. */
bool agoge_capture_write_file(const char *path, const void *bytes, gssize size, GError **error);

bool agoge_capture_add_value(const AgogeCapturedLaunch *launch, size_t index, bool is_written,
                             GError **error);

/* overlaps.c: arguments that share memory, which one of them writes. */

/* A project gives one value to several parameters only if they see all of it alike. For any other
 * overlap, this gives the text of a kernel `name` that takes the whole and passes on its parts, and
 * makes `arguments` those of that kernel. If there is none, `*text` stays NULL. */
bool agoge_capture_wrap_overlaps(AgogeCapturedLaunch *launch, const char *name, char **text,
                                 GError **error);

/* The first argument that has memory in common with this one, which may be itself. */
size_t agoge_capture_find_owner(const AgogeCapturedLaunch *launch, size_t index);
bool agoge_capture_is_written(const AgogeCapturedLaunch *launch, size_t index);

/* summary.c: its file, as it grows. */

GKeyFile *agoge_summary_open(const char *folder, GError **error);
void agoge_summary_add_counts(GKeyFile *summary, const char *kernel, const AgogeBoardEntry *entry);

/* `kernel` is NULL for the whole capture. */
void agoge_summary_add_text(GKeyFile *summary, const char *kernel, const char *key,
                            const char *text);
AgogeCaptureSummary *agoge_summary_close(GKeyFile *summary, const char *folder, const char *command,
                                         int wait_status);

/* Of the last captured launch in a folder; 0 if there is none. */
unsigned agoge_capture_find_last_number(const char *folder);
