/* What a job uses each file for, whatever path or link leads to it. */
#pragma once

#include <agoge/job.h>

typedef enum {
    AGOGE_FILE_UNUSED,
    AGOGE_FILE_PROGRAM, /* the source, a header, the binary or the project */
    AGOGE_FILE_INPUT,   /* a value, or an expected one */
    AGOGE_FILE_OUTPUT,
} AgogeFileRole;

/* A file's identity -> its role. */
typedef GHashTable AgogeClaims;

/* With the files that the job has read, and those that its settings name. */
AgogeClaims *agoge_claims_new(const AgogeJob *job);

AgogeFileRole agoge_claims_get_role(AgogeClaims *claims, const char *path);

/* Makes the file an output, and returns what it was used for until then. */
AgogeFileRole agoge_claims_take(AgogeClaims *claims, const char *path);

/* Whether the text of a value (may be NULL) names the file at `path`. */
bool agoge_value_names_file(const char *text, const char *path);

/* Says that `path` is a part of the program. Returns false. */
bool agoge_fail_over_program(const char *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeClaims, g_hash_table_unref)
