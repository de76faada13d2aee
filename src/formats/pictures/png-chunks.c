/* The chunks of a PNG file that ImageMagick passes over, or makes too much of. */
#include <string.h>

#include "formats/pictures/picture.h"

#define SIGNATURE_SIZE 8
#define CHUNK_OVERHEAD 12 /* length, name and checksum */
#define COLOUR_TYPE_OFFSET 25
#define PALETTE_TYPE 3
#define ENTRY_SIZE 12
#define ORIENTATION_TAG 0x112

static size_t get_number(const uint8_t *bytes, size_t size, bool is_big_endian)
{
    size_t number = 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | bytes[is_big_endian ? i : size - 1 - i];
    return number;
}

static unsigned find_in_exif(const AgogeInput *input, size_t start, size_t size)
{
    uint8_t bytes[ENTRY_SIZE];
    if (!agoge_input_read(input, start, bytes, 8, NULL))
        return 1;
    bool is_big_endian = bytes[0] == 'M';
    size_t offset = get_number(bytes + 4, 4, is_big_endian);
    if (!agoge_input_read(input, start + offset, bytes, 2, NULL))
        return 1;

    size_t end = MIN(size, offset + 2 + get_number(bytes, 2, is_big_endian) * ENTRY_SIZE);
    for (offset += 2; offset + ENTRY_SIZE <= end; offset += ENTRY_SIZE)
        if (agoge_input_read(input, start + offset, bytes, ENTRY_SIZE, NULL) &&
            get_number(bytes, 2, is_big_endian) == ORIENTATION_TAG)
            return (unsigned)get_number(bytes + 8, 2, is_big_endian);
    return 1;
}

/* Where the chunk's data start; 0 if there is no such chunk. */
static size_t find_chunk(const AgogeInput *input, const char *name, size_t *size)
{
    uint8_t head[8];

    for (size_t at = SIGNATURE_SIZE; agoge_input_read(input, at, head, sizeof head, NULL);) {
        *size = get_number(head, 4, true);
        if (memcmp(head + 4, name, 4) == 0)
            return at + sizeof head;
        if (memcmp(head + 4, "IEND", 4) == 0)
            break;
        at += *size + CHUNK_OVERHEAD;
    }
    return 0;
}

unsigned agoge_png_get_orientation(const AgogeInput *input)
{
    size_t size = 0;
    size_t start = find_chunk(input, "eXIf", &size);
    return start ? find_in_exif(input, start, size) : 1;
}

size_t agoge_png_count_frames(const AgogeInput *input)
{
    uint8_t count[4];
    size_t size = 0;
    size_t start = find_chunk(input, "acTL", &size);

    if (!start || !agoge_input_read(input, start, count, sizeof count, NULL))
        return 1;
    /* The still picture is a frame of its own unless a frame's control chunk precedes it. */
    return get_number(count, sizeof count, true) +
           (find_chunk(input, "fcTL", &size) > find_chunk(input, "IDAT", &size));
}

size_t agoge_png_drop_transparency(const AgogeInput *input, uint8_t *bytes, AgogePictureUse use)
{
    bool has_palette =
        input->size > COLOUR_TYPE_OFFSET && bytes[COLOUR_TYPE_OFFSET] == PALETTE_TYPE;
    size_t size = 0;
    size_t start = find_chunk(input, "tRNS", &size);
    size_t end = start + size + 4;

    if (!start || end > input->size ||
        !(use == AGOGE_PICTURE_STORED || (use == AGOGE_PICTURE_LABELS && has_palette)))
        return input->size;
    memmove(bytes + end - size - CHUNK_OVERHEAD, bytes + end, input->size - end);
    return input->size - size - CHUNK_OVERHEAD;
}
