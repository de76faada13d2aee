/* Gathers the planes of an OME-TIFF stack in their order. Its XML says which page of which file
 * holds each plane. */
#include <inttypes.h>
#include <string.h>

#include "formats/pictures/ome-xml.h"

typedef struct {
    TiffStack *stack;
    Ome own;              /* from the source's first page */
    Ome master;           /* from the file that this names, if it does */
    const Ome *ome;       /* the one of these with the parts */
    unsigned master_file; /* that holds it */
    GHashTable *files;    /* the index of each path */
    GHashTable *offsets;  /* of the directories of each file, by its index */
    size_t n_own_pages;   /* that are in the stack */
    bool is_alone;        /* the XML names one file, which can only be the source */
} Gathering;

static void gathering_clear(Gathering *g)
{
    ome_clear(&g->own);
    ome_clear(&g->master);
    g_hash_table_unref(g->files);
    g_hash_table_unref(g->offsets);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Gathering, gathering_clear)

/* Only files in or under the picture's folder: its XML must not reach other files. */
static bool add_file(Gathering *g, const char *name, unsigned *file)
{
    TiffStack *stack = g->stack;
    g_auto(GStrv) steps = g_strsplit(name ? name : "", "/", -1);
    if (!name || !*name || *name == '/' || g_strv_contains((const char *const *)steps, ".."))
        return agoge_module_fail(
            stack->message, "its stack goes on in a file that is not named, or not in its folder");

    g_autofree char *folder = g_path_get_dirname(stack->source.path);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    *file = GPOINTER_TO_UINT(g_hash_table_lookup(g->files, path));
    if (*file > 0)
        return true;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return agoge_module_fail(stack->message, "its stack goes on in '%s', which is missing",
                                 path);
    *file = stack->paths->len;
    g_hash_table_insert(g->files, path, GUINT_TO_POINTER(*file));
    g_ptr_array_add(stack->paths, g_steal_pointer(&path));
    return true;
}

/* The XML is in a companion file, or in the first page of another TIFF file. */
static bool read_master(Gathering *g)
{
    TiffStack *stack = g->stack;
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;

    g->ome = &g->master;
    if (!add_file(g, g->own.metadata_file, &g->master_file))
        return false;
    const char *path = stack->paths->pdata[g->master_file];
    if (!g_str_has_suffix(path, ".ome") && !g_str_has_suffix(path, ".xml"))
        return tiff_stack_open_file(stack, g->master_file) &&
               ome_parse(tiff_get_description(stack->tiff), &g->master, stack->message);
    if (!g_file_get_contents(path, &text, NULL, &error))
        return agoge_module_fail(stack->message, "%s", error->message);
    return ome_parse(text, &g->master, stack->message);
}

static bool names_one_file(const GArray *parts)
{
    for (unsigned i = 1; i < parts->len; i++) {
        if (g_strcmp0(g_array_index(parts, OmePart, i).uuid,
                      g_array_index(parts, OmePart, 0).uuid) != 0)
            return false;
    }
    return true;
}

/* A file keeps its UUID when it is renamed. */
static bool is_in_source(const Gathering *g, const OmePart *part)
{
    g_autofree char *name = g_path_get_basename(g->stack->source.path);

    if (!part->uuid && !part->file_name)
        return g->master_file == 0;
    return g->is_alone || g_strcmp0(part->file_name, name) == 0 ||
           (g->own.uuid && g_strcmp0(part->uuid, g->own.uuid) == 0);
}

static bool check_identity(const Gathering *g, const OmePart *part)
{
    TiffStack *stack = g->stack;
    const char *description = tiff_get_description(stack->tiff);

    if (stack->file == 0 || !part->uuid || !strstr(description, "urn:uuid:") ||
        strstr(description, part->uuid))
        return true;
    return agoge_module_fail(stack->message,
                             "its stack goes on in '%s', but that file is from another recording",
                             (char *)stack->paths->pdata[stack->file]);
}

/* Opens the part's file. */
static const GArray *list_offsets(Gathering *g, const OmePart *part)
{
    TiffStack *stack = g->stack;
    unsigned file = g->master_file;

    if (is_in_source(g, part))
        file = 0;
    else if ((part->uuid || part->file_name) && !add_file(g, part->file_name, &file))
        return NULL;

    GArray *offsets = g_hash_table_lookup(g->offsets, GUINT_TO_POINTER(file));
    if ((!offsets || stack->file != file) && !tiff_stack_open_file(stack, file))
        return NULL;
    if (offsets)
        return offsets;
    if (!check_identity(g, part))
        return NULL;

    offsets = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_hash_table_insert(g->offsets, GUINT_TO_POINTER(file), offsets);
    do {
        uint64_t offset = TIFFCurrentDirOffset(stack->tiff);
        g_array_append_val(offsets, offset);
        if (TIFFLastDirectory(stack->tiff))
            return offsets;
    } while (TIFFReadDirectory(stack->tiff));
    tiff_fail_damaged(stack->message);
    return NULL;
}

/* Counts the image's planes in `*plane`, which stays 0 if they are unlike the stack's. */
static bool add_part(Gathering *g, const OmePart *part, TiffSeries *series, uint64_t *plane)
{
    TiffStack *stack = g->stack;
    const GArray *offsets = list_offsets(g, part);
    if (!offsets)
        return false;
    if (part->first_plane != *plane)
        return agoge_module_fail(stack->message, "its OME-XML gives %s for plane %" PRIu64,
                                 part->first_plane > *plane ? "no page" : "two pages",
                                 MIN(part->first_plane, *plane));

    uint64_t count = MIN(part->n_pages ? part->n_pages : offsets->len, part->n_planes - *plane);
    if (part->first_page + count > offsets->len)
        return agoge_module_fail(stack->message,
                                 "'%s' is cut short: it lacks pages that the OME-XML lists",
                                 (char *)stack->paths->pdata[stack->file]);
    for (uint64_t i = 0; i < count; i++, ++*plane) {
        if (!TIFFSetSubDirectory(stack->tiff,
                                 g_array_index(offsets, uint64_t, part->first_page + i)))
            return tiff_fail_damaged(stack->message);
        if (*plane == 0)
            series->page = tiff_get_page(stack);
        if (!tiff_stack_add_page(stack, 1))
            return *plane == 0 ||
                   agoge_module_fail(stack->message,
                                     "the planes of its stack differ in size or type");
        g->n_own_pages += stack->file == 0;
    }
    return true;
}

/* The samples of a page may count as channels though no Channel says so. Those that are planes of
 * their own come first. */
static TiffAxes describe_image(const OmeImage *image, const TiffPage *page, bool counts_samples)
{
    TiffAxes axes = {.calibration = {{image->scales[0], image->scales[1]}}};
    AgogeAxisScale channel = {g_intern_string("c")};
    uint64_t sizes[OME_N_AXES];
    bool has_channels = false;

    for (size_t i = 0; i < OME_N_AXES; i++) {
        bool is_channel = image->scales[2 + i].name == channel.name;
        sizes[i] =
            image->sizes[i] / (is_channel && counts_samples ? page->samples * page->layers : 1);
        has_channels |= is_channel && sizes[i] > 1;
    }
    tiff_axes_add(&axes, page->layers, has_channels ? (AgogeAxisScale){0} : channel);
    for (size_t i = 0; i < OME_N_AXES; i++)
        tiff_axes_add(&axes, sizes[i], image->scales[2 + i]);
    return axes;
}

/* The XML may describe a whole plate. Only the images with a plane in the source are its series. */
static bool add_image(Gathering *g, const OmePart *parts, size_t count)
{
    TiffStack *stack = g->stack;
    TiffSeries series = {0};
    bool is_own = false;
    uint64_t planes = 0;

    for (size_t i = 0; i < count && !is_own; i++)
        is_own = is_in_source(g, parts + i);
    if (!is_own)
        return true;

    bool is_wanted = tiff_stack_wants_series(stack, stack->series->len);
    for (size_t i = 0; is_wanted && i < count; i++) {
        if (!add_part(g, parts + i, &series, &planes))
            return false;
        is_wanted = planes > 0;
    }

    bool counts_samples = planes * series.page.samples * series.page.layers == parts->n_planes &&
                          planes < parts->n_planes;
    /* A recording that was stopped early. */
    if (is_wanted && planes < parts->n_planes && !counts_samples)
        tiff_stack_add_note(stack, "it describes %" PRIu64 " planes, but holds only %" PRIu64,
                            parts->n_planes, planes);
    series.axes = describe_image(&g_array_index(g->ome->images, OmeImage, parts->image - 1),
                                 &series.page, counts_samples);
    series.slices = planes * series.page.layers;
    g_array_append_val(stack->series, series);
    return true;
}

static void explain(const Gathering *g)
{
    TiffStack *stack = g->stack;
    const GArray *own = g_hash_table_lookup(g->offsets, GUINT_TO_POINTER(0));

    if (g_hash_table_size(g->offsets) > 1)
        tiff_stack_add_note(stack, "its stack was read from %u files",
                            g_hash_table_size(g->offsets));
    if (own && own->len > g->n_own_pages && stack->runs->len > 0 && !stack->source.series.axis)
        tiff_stack_add_note(stack,
                            "%zu of its pages are not planes of that stack, and are left out",
                            own->len - g->n_own_pages);
}

bool tiff_stack_follow_ome(TiffStack *stack)
{
    g_auto(Gathering) g = {
        stack, .ome = &g.own, .files = g_hash_table_new(g_str_hash, g_str_equal),
        .offsets = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};

    if (!ome_is_xml(stack->description))
        return true;
    if (!ome_parse(stack->description, &g.own, stack->message) ||
        (g.own.metadata_file && !read_master(&g)))
        return false;

    const GArray *parts = g.ome->parts;
    const OmePart *all = (const OmePart *)parts->data;
    g.is_alone = !g.own.metadata_file && names_one_file(parts);
    for (size_t first = 0, end = 0; first < parts->len; first = end) {
        while (end < parts->len && all[end].image == all[first].image)
            end++;
        if (!add_image(&g, all + first, end - first))
            return false;
    }
    if (stack->series->len == 0 && parts->len > 0)
        return agoge_module_fail(
            stack->message,
            "its OME-XML lists only other files; if it was renamed, give it its old name");
    explain(&g);
    return true;
}
