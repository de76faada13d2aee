/* Reads a TIFF stack, whole or a slice at a time. */
#include "formats/pictures/tiff-module.h"

typedef struct AgogePageReader {
    TiffStack stack;
    AgogeDecodedPicture raster; /* of one slice */
    AgogeLevels levels;
    bool has_metadata;
} Reader;

void tiff_close_pages(Reader *r)
{
    tiff_stack_clear(&r->stack);
    g_free(r);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reader, tiff_close_pages)

/* libtiff lists the tags that do not describe the layout. The writer's name, and the bare shape
 * that tifffile notes, are no loss. */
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
    return resolution != 1 || stack->has_thumbnails ||
           stack->page.photometric == PHOTOMETRIC_PALETTE ||
           stack->page.photometric == PHOTOMETRIC_MINISWHITE ||
           stack->page.photometric == PHOTOMETRIC_SEPARATED ||
           !g_regex_match_simple("^(\\{\"shape\": \\[[0-9, ]*\\]\\})?$", stack->description, 0, 0);
}

Reader *tiff_open_pages(const AgogePictureSource *source, size_t *count, char **message)
{
    g_autoptr(Reader) r = g_new0(Reader, 1);

    if (!tiff_stack_open(&r->stack, source, message) ||
        !tiff_describe_slices(&r->stack, &r->raster, &r->levels))
        return NULL;
    r->has_metadata = has_metadata(&r->stack);
    *count = r->stack.slices;
    return g_steal_pointer(&r);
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

static bool read_slices(Reader *r, size_t first, size_t count, AgogeRasterSink *sink)
{
    TiffStack *stack = &r->stack;
    AgogeDecodedPicture raster = r->raster;
    size_t layers = stack->page.layers;
    size_t slice_size =
        raster.width * raster.height * raster.channels * tiff_get_sample_size(raster.depth);

    raster.slices = count;
    sink->orientation = stack->page.orientation;
    sink->levels = r->levels;
    sink->has_metadata = r->has_metadata;
    sink->note = stack->note->len ? g_strdup(stack->note->str) : NULL;

    uint8_t *out = sink->allocate(sink, &raster);
    if (!out)
        return false;
    for (size_t i = first; i < first + count; i++, out += slice_size) {
        const TiffRun *run = find_run(stack->runs, i);
        TiffSlice slice = {(uint16_t)((i - run->first) % layers), (i - run->first) / layers};
        if (!tiff_stack_go_to(stack, run) || !tiff_decode_slice(stack, &r->raster, slice, out))
            return false;
    }
    return true;
}

bool tiff_read_slice(Reader *r, size_t index, AgogeRasterSink *sink)
{
    return read_slices(r, index, 1, sink);
}

bool tiff_read(const AgogePictureSource *source, AgogeRasterSink *sink, char **message)
{
    size_t count;
    g_autoptr(Reader) r = tiff_open_pages(source, &count, message);
    return r && read_slices(r, 0, count, sink);
}
