/* Whether a file holds more than an array that is read from it, or is to replace it. */
#pragma once

#include <agoge/array.h>

/* An array without its data. */
typedef struct {
    const AgogeType *type;
    AgogeShape shape;
    AgogeArrayFlags flags;
} AgogeArrayForm;

/* What the file at `path` holds that an array of this form could not bring back into it, in words
 * such as "the text 'volt'". NULL if there is nothing. A file that cannot be read counts as lost.
 */
char *agoge_find_loss(const char *path, const AgogeArrayForm *form);
