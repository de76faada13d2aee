/* The stages of a plan that read the kernel's body. */
#pragma once

#include "draft/draft.h"

/* Decides the sizes among the scalars, the grid, the local size and the shapes that are open.
 * Other drafts that fit the data as well are added to `rivals`. */
bool agoge_draft_infer(AgogeDraft *draft, GArray *rivals, GError **error);

/* Refuses a finished draft in which some work-item is certain to leave an array. */
bool agoge_draft_check_overruns(AgogeDraft *draft, GError **error);
