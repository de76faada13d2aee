/* The value of --select, such as "t:1,z:0-9". */
#pragma once

#include "model/axes.h"

#define AGOGE_SERIES "series"

typedef struct {
    const char *axis; /* interned */
    size_t first;
    size_t last;   /* SIZE_MAX for the axis's last */
    bool is_range; /* a single position takes its axis away */
} AgogePick;

typedef struct {
    unsigned n_picks;
    AgogePick picks[AGOGE_MAX_RANK + 1];
    bool is_flat; /* the axes beyond x and y become one, with no name */
} AgogeSelection;

/* NULL selects everything. */
bool agoge_selection_parse(const char *text, AgogeSelection *selection, GError **error);

/* Takes the pick for an axis out of the selection, if there is one. */
bool agoge_selection_take(AgogeSelection *selection, const char *axis, AgogePick *pick);

/* The arguments for agoge_form_cut(). */
bool agoge_selection_locate(const AgogeSelection *selection, const AgogeArrayForm *form,
                            AgogeArrayRegion *region, unsigned *dropped, GError **error);

/* What `is_flat` makes of a form. */
AgogeArrayForm agoge_form_flatten(const AgogeArrayForm *form);
