/* The parts of a .npy file, for those who read or write a file in pieces. */
#pragma once

#include "formats/format.h"
#include "formats/io.h"

/* How a run of numbers or structs lies in the file. */
typedef struct {
    const AgogeType *type; /* of one of them in memory: a scalar or a struct */
    size_t stored_size;    /* of one of them in the file */
    AgogeShape axes;       /* of the run: 2 for a complex number */
    size_t offset;         /* in the enclosing struct, both in memory and in the file */
    GPtrArray *fields;     /* AgogeNpyItem; NULL for numbers */
    bool is_swapped;
    bool is_plain; /* the file's bytes are those of memory */
    bool is_text;
} AgogeNpyItem;

typedef struct {
    const AgogeType *type; /* of the array that agoge_array_load() gives */
    AgogeShape shape;      /* of that array: the item's axes, then NumPy's in reverse */
    size_t data_offset;
    bool is_fortran_order;
    AgogeNpyItem *item;
} AgogeNpyHeader;

/* Also checks that the file holds all that the header claims. */
AgogeNpyHeader *agoge_npy_header_read(const AgogeInput *input, GError **error);
void agoge_npy_header_free(AgogeNpyHeader *header);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeNpyHeader, agoge_npy_header_free)

/* Takes the input, which is NULL after a failure. */
AgogeDecoder *agoge_npy_open(AgogeInput *input, const AgogeReadRequest *request, GError **error);

AgogeEncoder *agoge_npy_start(const AgogeWriteRequest *request, const AgogeArrayForm *form,
                              GError **error);

/* An encoder's `append` for any format that stores numbers side by side, with no padding. */
bool agoge_npy_append(AgogeEncoder *encoder, const void *elements, size_t length, GError **error);

/* All that comes before the data, for elements of any type. */
GBytes *agoge_npy_header_make(const AgogeType *type, const AgogeShape *shape);

/* The letter of a dtype: f, i or u. */
char agoge_npy_get_kind(AgogeScalar scalar);
