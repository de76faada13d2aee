/* A place in a source that moves with the edits in its tab. */
#pragma once

#include "run/setup.h"

typedef struct {
    AgogePlace place;  /* as it was set, with an interned file */
    GtkTextMark *mark; /* NULL if the file has no tab */
} AgogeSpot;

/* NULL empties it. */
void agoge_spot_set(AgogeSpot *spot, const AgogePlace *place);
AgogePlace agoge_spot_get(const AgogeSpot *spot);

/* Whether the library, which may spell a path otherwise, means this document's file. */
bool agoge_place_is_in(const AgogePlace *place, AgogeTextDocument *document);
