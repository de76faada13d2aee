/* The chunks of a PNG file that ImageMagick passes over, or makes too much of. */
#include <string.h>

#include "formats/pictures/picture.h"

#define SIGNATURE_SIZE 8
#define CHUNK_OVERHEAD 12 /* length, name and checksum */
#define COLOUR_TYPE_OFFSET 25
#define PALETTE_TYPE 3
#define ENTRY_SIZE 12
#define ORIENTATION_TAG 0x112

/* 0 past the end of the file. */
static size_t get_number(const AgogePictureSource *png, size_t at, size_t size, bool is_big_endian)
{
    size_t number = 0;
    for (size_t i = 0; i < size && at + size <= png->size; i++)
        number = number << 8 | png->bytes[at + (is_big_endian ? i : size - 1 - i)];
    return number;
}

/* Where the chunk's data start; 0 if there is no such chunk. */
static size_t find_chunk(const AgogePictureSource *png, const char *name, size_t *size)
{
    for (size_t at = SIGNATURE_SIZE; at + 8 <= png->size; at += *size + CHUNK_OVERHEAD) {
        *size = get_number(png, at, 4, true);
        if (memcmp(png->bytes + at + 4, name, 4) == 0)
            return at + 8;
        if (memcmp(png->bytes + at + 4, "IEND", 4) == 0)
            break;
    }
    return 0;
}

unsigned agoge_png_get_orientation(const AgogePictureSource *png)
{
    size_t size = 0;
    size_t exif = find_chunk(png, "eXIf", &size);
    if (!exif)
        return 1;

    bool is_big_endian = get_number(png, exif, 1, true) == 'M';
    size_t list = exif + get_number(png, exif + 4, 4, is_big_endian);
    size_t end = MIN(exif + size, list + 2 + get_number(png, list, 2, is_big_endian) * ENTRY_SIZE);
    for (size_t entry = list + 2; entry + ENTRY_SIZE <= end; entry += ENTRY_SIZE) {
        if (get_number(png, entry, 2, is_big_endian) == ORIENTATION_TAG)
            return (unsigned)get_number(png, entry + 8, 2, is_big_endian);
    }
    return 1;
}

bool agoge_png_is_animated(const AgogePictureSource *png)
{
    size_t size = 0;
    size_t control = find_chunk(png, "acTL", &size);
    if (!control)
        return false;

    /* The still picture is a frame of its own unless a frame's control chunk precedes it. */
    bool has_still = find_chunk(png, "fcTL", &size) > find_chunk(png, "IDAT", &size);
    return get_number(png, control, 4, true) + has_still > 1;
}

void agoge_png_drop_transparency(AgogePictureSource *png, uint8_t *bytes)
{
    bool has_palette = get_number(png, COLOUR_TYPE_OFFSET, 1, true) == PALETTE_TYPE;
    size_t size = 0;
    size_t start = find_chunk(png, "tRNS", &size);
    size_t end = start + size + 4;

    if (!start || end > png->size ||
        !(png->use == AGOGE_PICTURE_STORED || (png->use == AGOGE_PICTURE_LABELS && has_palette)))
        return;
    memmove(bytes + end - size - CHUNK_OVERHEAD, bytes + end, png->size - end);
    png->size -= size + CHUNK_OVERHEAD;
}
