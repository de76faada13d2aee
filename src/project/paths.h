/* Paths between a project's folder and the working directory. */
#pragma once

#include <agoge/base.h>

typedef char *(*AgogePathMove)(const char *path, const char *project);

char *agoge_path_from_project(const char *path, const char *project);
char *agoge_path_into_project(const char *path, const char *project);

/* An option's text, or with a NULL option a value, with the path in it moved if it has one. */
char *agoge_move_paths(const char *option, const char *text, AgogePathMove move,
                       const char *project);
