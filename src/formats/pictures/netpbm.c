/* Reads PBM, PGM, PPM and PAM. The picture libraries stretch their numbers to a whole type. */
#include <string.h>

#include "formats/pictures/picture.h"

typedef struct {
    const uint8_t *at;
    const uint8_t *end;
    const char *problem; /* what to say on failure */
    bool has_comment;
} PnmScanner;

typedef struct {
    size_t kind; /* the digit after the P */
    size_t width;
    size_t height;
    size_t channels;
    size_t max;
} PnmHeader;

static void skip_line(PnmScanner *s)
{
    while (s->at < s->end && *s->at != '\n' && *s->at != '\r')
        s->at++;
}

/* Passes spaces and comments. False at the end of the file. */
static bool find_word(PnmScanner *s)
{
    while (s->at < s->end && (g_ascii_isspace(*s->at) || *s->at == '\v' || *s->at == '#')) {
        s->has_comment |= *s->at == '#';
        if (*s->at == '#')
            skip_line(s);
        else
            s->at++;
    }
    return s->at < s->end;
}

static bool take_word(PnmScanner *s, const char *word)
{
    size_t length = strlen(word);
    if (!find_word(s) || (size_t)(s->end - s->at) < length || memcmp(s->at, word, length) != 0)
        return false;
    s->at += length;
    return true;
}

static bool take_number(PnmScanner *s, size_t most_digits, size_t *number)
{
    size_t digits = 0;

    find_word(s);
    for (*number = 0; digits < most_digits && s->at < s->end && g_ascii_isdigit(*s->at); digits++) {
        *number = *number * 10 + (size_t)(*s->at++ - '0');
        if (*number > INT32_MAX)
            return false;
    }
    return digits > 0;
}

static bool read_pam_fields(PnmScanner *s, PnmHeader *header)
{
    while (!take_word(s, "ENDHDR")) {
        size_t *field = take_word(s, "WIDTH")    ? &header->width
                        : take_word(s, "HEIGHT") ? &header->height
                        : take_word(s, "DEPTH")  ? &header->channels
                        : take_word(s, "MAXVAL") ? &header->max
                                                 : NULL;
        if (field ? !take_number(s, SIZE_MAX, field) : !take_word(s, "TUPLTYPE"))
            return false;
        skip_line(s);
    }
    return true;
}

static bool is_bitmap(const PnmHeader *header)
{
    return header->kind == 1 || header->kind == 4;
}

static bool read_header(PnmScanner *s, PnmHeader *header)
{
    *header = (PnmHeader){0};
    if (!take_word(s, "P") || !take_number(s, 1, &header->kind))
        return false;
    if (header->kind == 7) {
        if (!read_pam_fields(s, header))
            return false;
    } else {
        header->channels = header->kind % 3 == 0 ? 3 : 1;
        header->max = 1;
        if (!take_number(s, SIZE_MAX, &header->width) ||
            !take_number(s, SIZE_MAX, &header->height) ||
            (!is_bitmap(header) && !take_number(s, SIZE_MAX, &header->max)))
            return false;
    }

    if (s->at < s->end && *s->at == '#')
        skip_line(s);
    /* One space ends the header: the next byte is a pixel, whatever it looks like. */
    return s->at < s->end && g_ascii_isspace(*s->at++) && header->width && header->height &&
           header->channels && header->max && header->max <= UINT16_MAX;
}

/* `out` is NULL to check the sample without keeping it. */
static bool store_sample(PnmScanner *s, const PnmHeader *header, size_t value, void *out,
                         size_t index)
{
    if (value > header->max)
        s->problem = "it has a value above the greatest that its header allows";
    else if (out && header->max > UINT8_MAX)
        ((uint16_t *)out)[index] = (uint16_t)value;
    else if (out)
        ((uint8_t *)out)[index] = (uint8_t)value;
    return value <= header->max;
}

static bool read_text_samples(PnmScanner *s, const PnmHeader *header, size_t count, void *out)
{
    for (size_t i = 0, value; i < count; i++) {
        if (!take_number(s, is_bitmap(header) ? 1 : SIZE_MAX, &value) ||
            !store_sample(s, header, value, out, i))
            return false;
    }
    return true;
}

static bool read_raw_samples(PnmScanner *s, const PnmHeader *header, size_t count, void *out)
{
    bool is_deep = header->max > UINT8_MAX;
    size_t packed_row = (header->width + 7) / 8;
    size_t size = is_bitmap(header) ? packed_row * header->height : count << is_deep;
    const uint8_t *in = s->at;

    if (size > (size_t)(s->end - in))
        return false;
    s->at += size;
    for (size_t i = 0; out && i < count; i++) {
        unsigned value;
        if (is_bitmap(header)) {
            size_t x = i % header->width;
            value = in[i / header->width * packed_row + x / 8] >> (7 - x % 8) & 1;
        } else {
            value = is_deep ? in[2 * i] << 8 | in[2 * i + 1] : in[i];
        }
        if (!store_sample(s, header, value, out, i))
            return false;
    }
    return true;
}

static bool has_next_picture(PnmScanner *s)
{
    return find_word(s) && s->end - s->at > 2 && s->at[0] == 'P' && g_ascii_isdigit(s->at[1]);
}

/* A file may hold one picture after another. Without `out`, they are only counted. */
static bool read_pictures(PnmScanner *s, PnmHeader *first, size_t *slices, uint8_t *out)
{
    *slices = 0;
    do {
        PnmHeader header;
        size_t count;
        if (!read_header(s, &header) ||
            !g_size_checked_mul(&count, header.width * header.height, header.channels) ||
            count > SIZE_MAX / 2)
            return false;
        if (*slices == 0)
            *first = header;
        if (memcmp(first, &header, sizeof header) != 0) {
            s->problem = "it holds several pictures that differ in size or type";
            return false;
        }

        void *slice = out ? out + *slices * (count << (header.max > UINT8_MAX)) : NULL;
        if (!(header.kind <= 3 ? read_text_samples : read_raw_samples)(s, &header, count, slice))
            return false;
        ++*slices;
    } while (has_next_picture(s));
    return true;
}

static bool read_netpbm(const AgogePictureSource *source, AgogeRasterSink *sink, char **message)
{
    PnmScanner scanner = {source->bytes, source->bytes + source->size, AGOGE_PICTURE_DAMAGED};
    PnmHeader header;
    size_t slices;

    if (read_pictures(&scanner, &header, &slices, NULL)) {
        AgogeScalar depth = header.max > UINT8_MAX ? AGOGE_USHORT : AGOGE_UCHAR;
        uint8_t *out = sink->allocate(sink, &(AgogeDecodedPicture){header.width, header.height,
                                                                   slices, header.channels, depth});
        unsigned max = (unsigned)header.max;

        sink->levels = (AgogeLevels){{max, max, max, max}, .black = is_bitmap(&header)};
        sink->has_metadata = scanner.has_comment || (max != UINT8_MAX && max != UINT16_MAX);
        scanner.at = source->bytes;
        if (out && read_pictures(&scanner, &header, &slices, out))
            return true;
    }
    return agoge_module_fail(message, "%s", scanner.problem);
}

const AgogePictureModule agoge_netpbm_module = {read_netpbm};
