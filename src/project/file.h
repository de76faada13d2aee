/* A project's text as groups and keys that know their lines. */
#pragma once

#include <agoge/error.h>

#include "model/pipeline.h"

#define AGOGE_PROJECT_FORMAT 1

typedef struct {
    char *path;
    GKeyFile *keys;
    GHashTable *lines;   /* "group\nkey" -> line; a group's own is under "group\n" */
    const char *variant; /* the type of device whose key[variant] wins, or NULL */
} AgogeProjectFile;

AgogeProjectFile *agoge_project_file_new(const char *path, const char *text, const char *variant,
                                         GError **error);
void agoge_project_file_free(AgogeProjectFile *file);

/* The keys that apply, without their variants. Empty for a missing group. */
char **agoge_project_file_get_keys(const AgogeProjectFile *file, const char *group);

/* NULL for a missing key, or a NULL group. */
char *agoge_project_file_get(const AgogeProjectFile *file, const char *group, const char *key);
char **agoge_project_file_get_list(const AgogeProjectFile *file, const char *group,
                                   const char *key);

/* Puts the line and the key before the message of `error`, and returns false. `key` may be NULL. An
 * error that already has a place keeps it. */
bool agoge_project_file_blame(const AgogeProjectFile *file, const char *group, const char *key,
                              GError **error);
bool agoge_project_file_fail(const AgogeProjectFile *file, const char *group, const char *key,
                             GError **error, const char *format, ...) G_GNUC_PRINTF(5, 6);

AgogePlace agoge_project_file_locate(const AgogeProjectFile *file, const char *group,
                                     const char *key);

/* Checks the form; what needs the kernels is checked when they are planned. `text` is the file's.
 */
AgogePipeline *agoge_project_file_read_pipeline(const AgogeProjectFile *file, const char *text,
                                                GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeProjectFile, agoge_project_file_free)
