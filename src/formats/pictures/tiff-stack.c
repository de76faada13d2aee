/* Finds and reads the slices of a TIFF stack. Most files have a directory for each, but ImageJ,
 * tifffile and MetaMorph may describe only the first, and let the pixels of the others follow. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "formats/pictures/tiff-module.h"

#define METAMORPH_PLANES_TAG 33629 /* has a value for each plane */

const char *tiff_get_description(TIFF *tiff)
{
    const char *text = NULL;
    return TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &text) ? text : "";
}

static void close_file(TiffStack *stack)
{
    /* Only the source's descriptor is borrowed. */
    if (stack->tiff)
        (stack->file == 0 ? TIFFCleanup : TIFFClose)(stack->tiff);
    stack->tiff = NULL;
}

bool tiff_stack_open_file(TiffStack *stack, unsigned file)
{
    const char *path = stack->paths->pdata[file];
    int fd = file == 0 ? stack->source.fd : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return agoge_module_fail(stack->message, "its stack goes on in '%s': %s", path,
                                 g_strerror(errno));

    close_file(stack);
    lseek(fd, 0, SEEK_SET);
    stack->file = file;
    /* Not mapped: a file that shrinks meanwhile would end the process. */
    stack->tiff = tiff_open(fd, "rm", stack->message);
    if (stack->tiff || file == 0)
        return stack->tiff || tiff_fail_damaged(stack->message);
    close(fd);
    return agoge_module_fail(stack->message,
                             "its stack goes on in '%s', which is damaged or no TIFF file", path);
}

bool tiff_stack_go_to(TiffStack *stack, const TiffRun *run)
{
    if ((!stack->tiff || stack->file != run->file) && !tiff_stack_open_file(stack, run->file))
        return false;
    if (TIFFCurrentDirOffset(stack->tiff) != run->offset &&
        !TIFFSetSubDirectory(stack->tiff, run->offset))
        return tiff_fail_damaged(stack->message);

    TiffPage page = tiff_get_page(stack);
    return memcmp(&page, &stack->page, sizeof page) == 0 ||
           agoge_module_fail(stack->message, "it changed while it was being read");
}

bool tiff_stack_add_page(TiffStack *stack, size_t repeats)
{
    TiffPage page = tiff_get_page(stack);
    TiffRun run = {stack->file, TIFFCurrentDirOffset(stack->tiff), stack->slices};

    if (stack->runs->len == 0)
        stack->page = page;
    if (memcmp(&page, &stack->page, sizeof page) != 0)
        return false;
    g_array_append_val(stack->runs, run);
    stack->slices += repeats * page.layers;
    return true;
}

void tiff_stack_add_note(TiffStack *stack, const char *format, ...)
{
    va_list args;

    if (stack->note->len)
        g_string_append(stack->note, "; ");
    va_start(args, format);
    g_string_append_vprintf(stack->note, format, args);
    va_end(args);
}

static double get_imagej_count(const char *description, const char *key)
{
    const char *line = strstr(description, key);
    return line ? (double)g_ascii_strtoull(line + strlen(key), NULL, 10) : 1;
}

static double count_tifffile_samples(const char *description)
{
    g_autoptr(GArray) sizes = tiff_read_shape(description);
    double count = sizes->len > 0;

    for (guint i = 0; i < sizes->len; i++)
        count *= (double)g_array_index(sizes, uint64_t, i);
    return count;
}

/* How many pages the current one says that there are, from itself on. */
static size_t count_promised_pages(const TiffStack *stack)
{
    const char *description = tiff_get_description(stack->tiff);
    TiffPage page = tiff_get_page(stack);
    const void *planes;
    double count = (double)tiff_get_values(stack->tiff, METAMORPH_PLANES_TAG, &planes);

    if (g_str_has_prefix(description, "ImageJ=")) {
        double stills =
            get_imagej_count(description, "\nslices=") * get_imagej_count(description, "\nframes=");
        double channels = get_imagej_count(description, "\nchannels=");
        double images = get_imagej_count(description, "\nimages=");
        bool is_planar =
            tiff_get_short(stack->tiff, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE;
        /* Some writers count the samples of a page as channels. */
        bool are_samples = channels > 1 && channels == page.samples * page.layers &&
                           (is_planar || images <= stills);
        count = are_samples ? stills : MAX(images, stills * channels);
    } else if (count == 0) {
        count = count_tifffile_samples(description) / page.width / page.height / page.samples /
                page.layers;
    }
    return (size_t)CLAMP(count, 1, UINT32_MAX);
}

/* Whether the pixels of so many pages fit behind the current one's, before another directory. */
static bool has_room_for(const TiffStack *stack, size_t pages, uint64_t next_directory)
{
    uint64_t size = tiff_measure_plain_pixels(stack->tiff);
    uint64_t start = TIFFGetStrileOffset(stack->tiff, 0);
    uint64_t end = stack->source.size;

    if (TIFFCurrentDirOffset(stack->tiff) > start)
        end = TIFFCurrentDirOffset(stack->tiff);
    if (next_directory > start)
        end = MIN(end, next_directory);
    return size > 0 && start < end && pages <= (end - start) / size;
}

typedef struct {
    uint64_t offset;
    uint64_t next;  /* 0 after the last */
    bool is_unseen; /* it may be a thumbnail */
} Directory;

static bool is_thumbnail(TIFF *tiff)
{
    uint32_t kind = 0;
    TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &kind);
    return kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK);
}

/* A page may have others under it, which are not in the chain. Mostly they are its thumbnails, but
 * cameras put the thumbnail on top. */
static void add_subdirectories(TIFF *tiff, GArray *directories)
{
    uint16_t count = 0;
    const uint64_t *offsets = NULL;

    TIFFGetField(tiff, TIFFTAG_SUBIFD, &count, &offsets);
    for (uint16_t i = 0; i < count; i++)
        g_array_append_vals(directories, &(Directory){offsets[i], .is_unseen = true}, 1);
}

/* Leaves out thumbnails, unless there is nothing else. */
static bool list_directories(TiffStack *stack, GArray *directories)
{
    TIFF *tiff = stack->tiff;
    Directory first = {TIFFCurrentDirOffset(tiff)};
    guint n_kept = 0;

    for (bool is_last = false; !is_last;) {
        guint index = directories->len;
        bool is_wanted = !is_thumbnail(tiff);

        if (is_wanted)
            g_array_append_vals(directories, &(Directory){TIFFCurrentDirOffset(tiff)}, 1);
        stack->has_thumbnails |= !is_wanted;
        add_subdirectories(tiff, directories);
        is_last = TIFFLastDirectory(tiff);
        if (!is_last && !TIFFReadDirectory(tiff))
            return false;
        if (is_wanted && !is_last)
            g_array_index(directories, Directory, index).next = TIFFCurrentDirOffset(tiff);
    }
    /* Programs that copy a page's tags leave offsets that lead nowhere. */
    for (guint i = 0; i < directories->len; i++) {
        Directory directory = g_array_index(directories, Directory, i);
        if (!directory.is_unseen ||
            (directory.offset && TIFFSetSubDirectory(tiff, directory.offset) &&
             !is_thumbnail(tiff)))
            g_array_index(directories, Directory, n_kept++) = directory;
    }
    stack->has_thumbnails |= n_kept < directories->len;
    g_array_set_size(directories, n_kept);
    if (n_kept == 0)
        g_array_append_val(directories, first);
    return true;
}

/* False if the page is wanted, but unlike the stack's. */
static bool add_to_series(TiffStack *stack, size_t repeats)
{
    size_t index = tiff_stack_find_series(stack), before = stack->slices;

    if (tiff_stack_wants_series(stack, index) && !tiff_stack_add_page(stack, repeats))
        return false;
    g_array_index(stack->series, TiffSeries, index).slices += stack->slices - before;
    return true;
}

static bool find_pages(TiffStack *stack)
{
    g_autoptr(GArray) directories = g_array_new(FALSE, FALSE, sizeof(Directory));
    size_t n_others = 0;

    if (!tiff_stack_open_file(stack, 0))
        return false;
    if (!list_directories(stack, directories))
        return agoge_module_fail(stack->message, AGOGE_PICTURE_DAMAGED " (%s)",
                                 *stack->message ? *stack->message : "its pages form a loop");
    for (size_t i = 0; i < directories->len; i++) {
        const Directory *directory = &g_array_index(directories, Directory, i);
        if (!TIFFSetSubDirectory(stack->tiff, directory->offset))
            return tiff_fail_damaged(stack->message);

        /* Some programs copy the first page's count to all pages, so a later page's count is
         * believed only if tifffile has marked it as truncated. */
        bool is_truncated = strstr(tiff_get_description(stack->tiff), "\"truncated\": true");
        size_t promised = is_truncated || i == 0 ? count_promised_pages(stack) : 1;
        bool is_short = promised > (is_truncated ? 1 : directories->len);
        bool repeats = is_short && has_room_for(stack, promised, directory->next);
        if (is_short && !repeats && (is_truncated || directories->len == 1))
            return agoge_module_fail(
                stack->message,
                "it describes %zu planes, but the file is cut short, or they do not "
                "follow the first uncompressed",
                promised);
        if (is_short && !repeats)
            tiff_stack_add_note(stack, "it describes %zu planes, but holds only %u", promised,
                                directories->len);
        n_others += !add_to_series(stack, repeats ? promised : 1);
        /* Any other directories describe some of the same pixels. */
        if (repeats && !is_truncated)
            break;
    }
    if (n_others)
        tiff_stack_add_note(
            stack, "%zu of its pages differ from the first in size or type, and are left out",
            n_others);
    return true;
}

/* libtiff lists the tags that do not describe the layout. The writer's name is no loss, nor is what
 * comes along as axes. A resolution that is taken for a default does not. */
static bool has_metadata(const TiffStack *stack)
{
    TIFF *tiff = stack->tiff;
    float resolution = 1;

    for (int i = 0; i < TIFFGetTagListCount(tiff); i++) {
        uint32_t tag = TIFFGetTagListEntry(tiff, i);
        if (tag != TIFFTAG_SOFTWARE && tag != TIFFTAG_IMAGEDESCRIPTION)
            return true;
    }
    TIFFGetField(tiff, TIFFTAG_XRESOLUTION, &resolution);
    return (resolution != 1 && stack->axes.calibration.axes[0].step == 0) ||
           stack->series->len > 1 || stack->has_thumbnails ||
           stack->page.photometric == PHOTOMETRIC_PALETTE ||
           stack->page.photometric == PHOTOMETRIC_MINISWHITE ||
           stack->page.photometric == PHOTOMETRIC_SEPARATED ||
           !tiff_description_is_all_read(stack->description);
}

TiffStack *tiff_stack_open(const AgogePictureSource *source, AgogePageStack *about,
                           AgogeRasterSink *sink, char **message)
{
    g_autoptr(TiffStack) stack = g_new(TiffStack, 1);

    *stack = (TiffStack){*source,
                         message,
                         g_ptr_array_new_with_free_func(g_free),
                         .runs = g_array_new(FALSE, FALSE, sizeof(TiffRun)),
                         .series = g_array_new(FALSE, FALSE, sizeof(TiffSeries)),
                         .note = g_string_new(NULL)};
    g_ptr_array_add(stack->paths, g_strdup(source->path));
    if (!tiff_stack_open_file(stack, 0))
        return NULL;

    stack->description = g_strdup(tiff_get_description(stack->tiff));
    if (!tiff_stack_follow_ome(stack))
        return NULL;
    for (unsigned i = 1; source->other_files && i < stack->paths->len; i++)
        g_ptr_array_add(source->other_files, g_strdup(stack->paths->pdata[i]));
    if ((stack->series->len == 0 && !find_pages(stack)) || !tiff_stack_join_series(stack) ||
        !tiff_describe_slices(stack))
        return NULL;
    *about = (AgogePageStack){stack->raster, stack->axes.shape, stack->axes.calibration,
                              tiff_decodes_rows(stack)};
    sink->orientation = stack->page.orientation;
    sink->levels = stack->levels;
    sink->has_metadata = has_metadata(stack);
    sink->note = stack->note->len ? g_strdup(stack->note->str) : NULL;
    return g_steal_pointer(&stack);
}

void tiff_stack_free(TiffStack *stack)
{
    close_file(stack);
    g_ptr_array_unref(stack->paths);
    g_array_unref(stack->runs);
    g_array_unref(stack->series);
    g_string_free(stack->note, TRUE);
    g_free(stack->description);
    g_free(stack);
}

static const TiffRun *find_run(const GArray *runs, size_t slice)
{
    size_t low = 0, high = runs->len;

    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (g_array_index(runs, TiffRun, middle).first <= slice)
            low = middle;
        else
            high = middle;
    }
    return &g_array_index(runs, TiffRun, low);
}

bool tiff_stack_read(TiffStack *stack, size_t index, size_t first_row, size_t n_rows, void *out)
{
    const TiffRun *run = find_run(stack->runs, index);
    size_t layers = stack->page.layers;
    TiffSlice slice = {first_row, n_rows, (uint16_t)((index - run->first) % layers),
                       (index - run->first) / layers};

    return tiff_stack_go_to(stack, run) && tiff_decode_slice(stack, slice, out);
}
