/* Animated GIFs. MagickWand holds a whole animation in memory, so it gets one frame at a time, and
 * the palette and the compressed pixels of each such GIF are moved into the movie. */
#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "formats/io.h"
#include "formats/movies/encoder.h"
#include "formats/pictures/picture.h"
#include "model/error.h"

#define HEADER_SIZE 13
#define HEADER_FLAGS 10
#define DESCRIPTOR_SIZE 10
#define HAS_PALETTE 0x80
#define PALETTE_BITS 0x07
#define EXTENSION '!'
#define DESCRIPTOR ','

#define WORD(number) (uint8_t)(number), (uint8_t)((number) >> 8)

static bool put(const AgogeMovie *movie, const void *data, size_t size, GError **error)
{
    return agoge_write_all(agoge_output_get_fd(movie->output), data, size, movie->path, error);
}

static bool find_magick(GError **error)
{
    return agoge_picture_module_load("GIF", error) != NULL;
}

static bool start_gif(AgogeMovie *movie, GError **error)
{
    static const char repeat_forever[] = "!\xff\x0bNETSCAPE2.0\x03\x01\0\0";
    const uint8_t screen[] = {WORD(movie->width), WORD(movie->height), 0x70, 0, 0};

    return put(movie, "GIF89a", 6, error) && put(movie, screen, sizeof screen, error) &&
           put(movie, repeat_forever, sizeof repeat_forever, error);
}

static GMappedFile *encode_still(const AgogeMovie *movie, GError **error)
{
    const AgogePictureModule *module = agoge_picture_module_load("GIF", NULL);
    AgogeDecodedPicture raster = {movie->width, movie->height, 1, 3, AGOGE_UCHAR};
    g_autofree char *message = NULL;
    int fd = memfd_create("frame", MFD_CLOEXEC);
    if (fd < 0)
        return agoge_fail_errno_null(error, "cannot write '%s'", movie->path);

    GMappedFile *still = module->write(fd, "GIF", &raster, movie->frame, &message)
                             ? g_mapped_file_new_from_fd(fd, FALSE, NULL)
                             : NULL;
    close(fd);
    return still
               ?: agoge_fail_null(error, AGOGE_ERROR_INPUT, "cannot write '%s': %s", movie->path,
                                  message ?: "out of memory");
}

/* An extension is a label, and then blocks that each start with their size, up to one of 0. */
static size_t skip_extensions(const uint8_t *bytes, size_t size, size_t at)
{
    for (; at < size && bytes[at] == EXTENSION; at++) {
        for (at += 2; at < size && bytes[at] > 0;)
            at += bytes[at] + 1u;
    }
    return at;
}

/* In hundredths of a second, rounded so that the errors do not add up. */
static unsigned get_delay(const AgogeMovie *movie)
{
    double start = (double)movie->n_frames * 100 / movie->fps;
    return (unsigned)MIN(round(start + 100 / movie->fps) - round(start), UINT16_MAX);
}

static bool add_gif_frame(AgogeMovie *movie, GError **error)
{
    g_autoptr(GMappedFile) still = encode_still(movie, error);
    if (!still)
        return false;

    const uint8_t *bytes = (const uint8_t *)g_mapped_file_get_contents(still);
    size_t size = g_mapped_file_get_length(still);
    unsigned flags = size > HEADER_SIZE ? bytes[HEADER_FLAGS] : 0;
    size_t palette_size = 3u << ((flags & PALETTE_BITS) + 1);
    size_t at = skip_extensions(bytes, size, HEADER_SIZE + palette_size);
    if (!(flags & HAS_PALETTE) || at + DESCRIPTOR_SIZE >= size || bytes[at] != DESCRIPTOR ||
        bytes[at + DESCRIPTOR_SIZE - 1] != 0)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "cannot write '%s': ImageMagick's GIF is not a plain one; save an .mp4",
                          movie->path);

    const uint8_t timing[] = {EXTENSION, 0xf9, 4, 0x04, WORD(get_delay(movie)), 0, 0};
    const uint8_t own_palette = HAS_PALETTE | (flags & PALETTE_BITS);
    return put(movie, timing, sizeof timing, error) &&
           put(movie, bytes + at, DESCRIPTOR_SIZE - 1, error) &&
           put(movie, &own_palette, 1, error) &&
           put(movie, bytes + HEADER_SIZE, palette_size, error) &&
           put(movie, bytes + at + DESCRIPTOR_SIZE, size - at - DESCRIPTOR_SIZE - 1, error);
}

static bool finish_gif(AgogeMovie *movie, GError **error)
{
    return put(movie, ";", 1, error);
}

/* Browsers slow down any frame that is shorter than two hundredths of a second. */
const AgogeMovieEncoder agoge_gif_encoder = {"gif",     16000,         50,        0, find_magick,
                                             start_gif, add_gif_frame, finish_gif};
