/* What OME's XML says about the planes of its images. */
#pragma once

#include "formats/pictures/tiff-module.h"

#define OME_N_AXES 3 /* Z, C and T */

typedef struct {
    uint64_t sizes[OME_N_AXES];            /* the fastest first */
    AgogeAxisScale scales[2 + OME_N_AXES]; /* of x, y and those */
} OmeImage;

/* Pages that OME's XML places in one of its images. */
typedef struct {
    unsigned image; /* from 1 */
    uint64_t first_plane;
    uint64_t n_planes; /* in the whole image */
    uint64_t first_page;
    uint64_t n_pages; /* 0 for all of the file's */
    char *uuid;       /* NULL for the file with the XML */
    char *file_name;
} OmePart;

typedef struct {
    char *uuid;          /* of the file with the XML, or NULL */
    char *metadata_file; /* that holds the whole XML, or NULL */
    GArray *parts;       /* by image and plane */
    GArray *images;
} Ome;

bool ome_is_xml(const char *text);

/* Clear it after a failure too. */
bool ome_parse(const char *text, Ome *ome, char **message);
void ome_clear(Ome *ome);
