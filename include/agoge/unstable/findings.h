/* What an editor needs to show a check or a comparison, beyond the result's diagnostics. `position`
 * is that of a diagnostic among those. */
#pragma once

#include <agoge/result.h>

G_BEGIN_DECLS

/* Whether a check has made this diagnostic, as a finding or as a warning. */
AGOGE_API bool agoge_result_is_finding(const AgogeResult *result, size_t position);

/* A note at the line of the other party to a race or a barrier, unless that is the finding's own
 * line; or NULL. */
AGOGE_API const AgogeDiagnostic *agoge_result_get_other_party(const AgogeResult *result,
                                                              size_t position);

/* The name of the result's array that holds the element which a finding names, or NULL if none
 * does. In an array with an axis of channels, `element` counts pixels. */
AGOGE_API const char *agoge_result_find_element(const AgogeResult *result, size_t position,
                                                size_t *element);

/* A sentence for each check that is only partial, which says what has escaped it. */
AGOGE_API char **agoge_result_list_gaps(const AgogeResult *result);

/* A record: a result that is not as the option "expect" has it. */
typedef struct {
    const char *name;
    size_t n_values, n_different;

    /* How far off each element or pixel is, at most, and 0 where it agrees. NULL if the two cannot
     * be compared, as when their sizes differ. */
    AgogeArray *difference;
    size_t worst; /* an element of that array */
} AgogeMiss;

/* NULL past the last. */
AGOGE_API const AgogeMiss *agoge_result_get_miss(const AgogeResult *result, size_t index);

G_END_DECLS
