/* A place in a source that moves with the edits in its tab. */
#pragma once

#include "run/setup.h"

typedef struct {
    AgogePlace place;  /* as it was set, with an interned file */
    GtkTextMark *mark; /* NULL if the file has no tab */
} AgogeAnchor;

/* NULL empties it. */
void agoge_anchor_set(AgogeAnchor *anchor, const AgogePlace *place);
AgogePlace agoge_anchor_get(const AgogeAnchor *anchor);

/* Whether the library, which may spell a path otherwise, means this document's file. */
bool agoge_place_is_in(const AgogePlace *place, AgogeTextDocument *document);
