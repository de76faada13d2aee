/* An export's files go into their folder all or none, and never over a user's work. */
#pragma once

#include <agoge/export.h>

typedef struct AgogeExportFolder AgogeExportFolder;

/* Makes the folder if need be. */
AgogeExportFolder *agoge_export_folder_open(const char *path, AgogeExportFlags flags,
                                            GError **error);
void agoge_export_folder_free(AgogeExportFolder *folder);

/* Code ends with its own checksum, by which the next export tells whether it was edited. Data have
 * no room for one, so the Makefile lists theirs: `inputs` maps their names to arrays. */
bool agoge_export_folder_add_code(AgogeExportFolder *folder, const char *name, const char *text,
                                  GError **error);
bool agoge_export_folder_add_makefile(AgogeExportFolder *folder, const char *text,
                                      GHashTable *inputs, GError **error);

/* Lists the files in `result`. */
bool agoge_export_folder_commit(AgogeExportFolder *folder, AgogeResult *result, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeExportFolder, agoge_export_folder_free)
