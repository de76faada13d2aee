/* A picture file holds numbers, and says how they look: through a palette, with 0 as white, with
 * white at 4095. What the pixels are for decides how much of that is applied. */
#pragma once

typedef enum {
    AGOGE_PICTURE_SHOWN,   /* grey or RGB, from 0 for black to the type's greatest for white */
    AGOGE_PICTURE_COLOURS, /* grey or RGB, at the levels that are stored */
    AGOGE_PICTURE_LABELS,  /* the same, but a palette's indices stay indices */
    AGOGE_PICTURE_STORED,  /* the numbers and the channels that are stored */
} AgogePictureUse;
