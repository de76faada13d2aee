/* What an editor needs to show a check, beyond the result's diagnostics. `position` is that of a
 * diagnostic among those. */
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

G_END_DECLS
