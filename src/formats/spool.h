/* Any number of files that wait to replace others. They lie end to end in one file with no name, so
 * they take one descriptor, and nothing stays if the process is killed. */
#pragma once

#include <agoge/file.h>

typedef struct AgogeSpool AgogeSpool;

AgogeSpool *agoge_spool_new(void);
void agoge_spool_free(AgogeSpool *spool);

/* As agoge_array_save(), but `path` stays as it is until the commit. */
bool agoge_spool_add(AgogeSpool *spool, const AgogeArray *array, const char *path,
                     AgogeDiagnostics *notes, GError **error);

/* Replaces the files, each in one step. */
bool agoge_spool_commit(AgogeSpool *spool, GError **error);
