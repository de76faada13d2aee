/* Messages about a run, with their place in the user's files where they have one.
 * A list may be read by many threads, or changed by one. */
#pragma once

#include <agoge/base.h>

G_BEGIN_DECLS

/* Lines and columns count from 1, columns in bytes. An unknown part is NULL or 0. */
typedef struct {
    const char *file;
    unsigned line;
    unsigned column;
} AgogePlace;

typedef enum {
    AGOGE_SEVERITY_NOTE,
    AGOGE_SEVERITY_WARNING,
    AGOGE_SEVERITY_ERROR,
} AgogeSeverity;

/* A record. */
typedef struct {
    AgogePlace place;
    AgogeSeverity severity;
    const char *message;     /* UTF-8 */
    const char *source_line; /* UTF-8, or NULL */

    /* The message's facts, for programs. Each is NULL or false where it does not apply. */
    const char *code;     /* an error's status such as "overrun", or a check such as "race" */
    const char *argument; /* the one that it is about */
    bool has_index;
    int64_t index; /* of the argument's element; negative before its start */
    /* What to change: the argument's "value" or "size", an option such as "local" or "device", or
     * the "installation". */
    const char *remedy;
} AgogeDiagnostic;

typedef struct AgogeDiagnostics AgogeDiagnostics;

AGOGE_API AgogeDiagnostics *agoge_diagnostics_new(void);
AGOGE_API void agoge_diagnostics_free(AgogeDiagnostics *list);

/* NULL counts as an empty list. Past the last diagnostic there is NULL. */
AGOGE_API size_t agoge_diagnostics_get_count(const AgogeDiagnostics *list);
AGOGE_API const AgogeDiagnostic *agoge_diagnostics_get(const AgogeDiagnostics *list, size_t index);

/* "note", "warning" or "error". */
AGOGE_API const char *agoge_severity_get_name(AgogeSeverity severity);

/* "FILE:LINE:COLUMN: error: text", then the source line and a caret. Ends with a newline. */
AGOGE_API char *agoge_diagnostic_to_text(const AgogeDiagnostic *diagnostic);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeDiagnostics, agoge_diagnostics_free)

G_END_DECLS
