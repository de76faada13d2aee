/* A project's text as groups and keys that know their lines. */
#pragma once

#include <agoge/error.h>

#include "model/pipeline.h"

#define AGOGE_PROJECT_FORMAT 1

typedef struct {
    AgogePipeline *pipeline; /* has the path and the text, and owns each key that is read */
    GKeyFile *keys;
    GHashTable *lines;   /* "group\nkey" -> line; a group's own is under "group\n" */
    const char *variant; /* the type of device whose key[variant] wins, or NULL */
} AgogeProjectFile;

AgogeProjectFile *agoge_project_file_new(const char *path, const char *text, const char *variant,
                                         GError **error);
void agoge_project_file_free(AgogeProjectFile *file);

/* The keys that apply, without their variants. Empty for a missing group. */
char **agoge_project_file_get_keys(const AgogeProjectFile *file, const char *group);

/* NULL for a missing key. */
char *agoge_project_file_get(const AgogeProjectFile *file, const char *group, const char *key);
char **agoge_project_file_get_list(const AgogeProjectFile *file, const char *group,
                                   const char *key);

/* With its label and line; the pipeline owns it. A NULL `name` gives the group's heading. */
AgogeKey *agoge_key_read(const AgogeProjectFile *file, const char *group, const char *name);

/* steps.c: fills the pipeline and checks its form. Planning checks what needs the kernels. */
bool agoge_project_file_read_pipeline(const AgogeProjectFile *file, GError **error);

/* Rewrites a path between a project's folder and the working directory. */
typedef char *(*AgogePathMove)(const char *path, const char *project);

char *agoge_path_from_project(const char *path, const char *project);
char *agoge_path_into_project(const char *path, const char *project);

/* An option's text, or with a NULL option a value, with the path in it moved if it has one. */
char *agoge_move_paths(const char *option, const char *text, AgogePathMove move,
                       const char *project);

/* Once both are absolute and without "." or "..". Links are not followed. */
bool agoge_paths_are_equal(const char *a, const char *b);

/* Whether an item is `stem`, alone or followed by one of `ends`: "N" in "N=4", say. */
bool agoge_list_has_stem(const char *const *list, const char *stem, const char *ends);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeProjectFile, agoge_project_file_free)
