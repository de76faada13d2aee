/* Reads h5py's compression "lzf", which libhdf5 has only as a plug-in. */
#include <string.h>

#include "formats/containers/hdf5-module.h"

#define LZF_FILTER 32000
#define LONGEST_COPY 264 /* from three bytes */

/* A byte under 32 is followed by that many literal bytes, plus one. Any other starts a copy of
 * earlier output, with 3 bits of its length and 5 of its distance. Returns 0 for damage. */
static size_t expand(const uint8_t *in, const uint8_t *end, uint8_t *out, size_t capacity)
{
    size_t size = 0;

    while (in < end) {
        size_t control = *in++, length = control < 32 ? control + 1 : (control >> 5) + 2;
        if ((size_t)(end - in) < (control < 32 ? length : 1 + (control >> 5 == 7)))
            return 0;
        length += control >> 5 == 7 ? *in++ : 0;

        size_t distance = control < 32 ? 0 : ((control & 31) << 8 | *in++) + 1;
        if (length > capacity - size || distance > size)
            return 0;
        for (size_t last = size + length; size < last; size++)
            out[size] = distance ? out[size - distance] : *in++;
    }
    return size;
}

/* The third parameter is the size of a chunk. */
static size_t filter(unsigned flags, size_t n_values, const unsigned values[], size_t size,
                     size_t *capacity, void **buffer)
{
    size_t room = n_values > 2 && values[2] > 0 ? values[2] : size * (LONGEST_COPY / 3);
    uint8_t *out = flags & H5Z_FLAG_REVERSE ? H5allocate_memory(room, false) : NULL;
    size_t length = out ? expand(*buffer, (uint8_t *)*buffer + size, out, room) : 0;

    if (length == 0 || (n_values > 2 && values[2] > length)) {
        H5free_memory(out);
        return 0;
    }
    H5free_memory(*buffer);
    *buffer = out;
    *capacity = room;
    return length;
}

void hdf5_add_lzf(void)
{
    static const H5Z_class2_t lzf = {H5Z_CLASS_T_VERS, LZF_FILTER, 0, 1, "lzf", NULL, NULL, filter};

    if (H5Zfilter_avail(LZF_FILTER) <= 0)
        H5Zregister(&lzf);
    hdf5_forget();
}
