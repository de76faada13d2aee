/* The lines of a profile, summed over its steps, and followed through the edits in their tabs. */
#pragma once

#include "debug/anchor.h"

typedef struct {
    AgogeAnchor anchor;
    char *source; /* without the space around it; NULL until the line is found in a tab */
    double heat;  /* its share of the time of all steps */
} AgogeHotLine;

/* Of AgogeHotLine. */
GPtrArray *agoge_hot_lines_new(const AgogeProfile *profile);

/* Finds the lines in a document that has the very text which was profiled. */
void agoge_hot_lines_bind(GPtrArray *lines, AgogeTextDocument *document);

/* The line that was profiled and now has this number. NULL if it has been changed itself. */
const AgogeHotLine *agoge_hot_lines_find(GPtrArray *lines, AgogeTextDocument *document,
                                         unsigned number);

/* Where a place of the profile is now. */
AgogePlace agoge_hot_lines_follow(GPtrArray *lines, const AgogePlace *place);

bool agoge_places_share_line(const AgogePlace *a, const AgogePlace *b);
