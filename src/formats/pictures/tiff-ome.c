/* Gathers the planes of an OME-TIFF stack in their order. Its XML says which page of which file
 * holds each plane. */
#include <inttypes.h>
#include <string.h>

#include "formats/pictures/tiff-module.h"

#define N_AXES 3 /* Z, C and T */

/* Pages that OME's XML places in one of its images. */
typedef struct {
    unsigned image;
    uint64_t first_plane;
    uint64_t n_planes; /* in the whole image */
    uint64_t first_page;
    uint64_t n_pages; /* 0 for all of the file's */
    char *uuid;       /* NULL for the file with the XML */
    char *file_name;
} OmePart;

typedef struct {
    char *uuid;          /* of the file with the XML, or NULL */
    char *metadata_file; /* that holds the whole XML, or NULL */
    GArray *parts;       /* by image and plane */
} Ome;

typedef struct {
    Ome *ome;
    unsigned image;
    char axes[N_AXES + 1]; /* the fastest first */
    uint64_t sizes[N_AXES];
    bool has_channel;
    bool awaits_file; /* inside the TiffData of the last part */
    bool awaits_uuid; /* inside its UUID */
} OmeParser;

typedef struct {
    const char **names;
    const char **values;
} Attributes;

static const char *get_text(Attributes attributes, const char *name)
{
    for (size_t i = 0; attributes.names[i]; i++) {
        if (g_str_equal(attributes.names[i], name))
            return attributes.values[i];
    }
    return NULL;
}

static uint64_t get_number(Attributes attributes, const char *name, uint64_t fallback)
{
    const char *text = get_text(attributes, name);
    uint64_t number = text ? g_ascii_strtoull(text, NULL, 10) : fallback;
    return MIN(number, UINT32_MAX);
}

static uint64_t get_for_axis(Attributes attributes, const char *prefix, char axis,
                             uint64_t fallback)
{
    g_autofree char *name = g_strdup_printf("%s%c", prefix, axis);
    return get_number(attributes, name, fallback);
}

static void start_pixels(OmeParser *p, Attributes attributes)
{
    const char *order = get_text(attributes, "DimensionOrder");

    p->image++;
    p->has_channel = false;
    g_strlcpy(p->axes, order && strlen(order) == 2 + N_AXES ? order + 2 : "ZCT", sizeof p->axes);
    for (size_t i = 0; i < N_AXES; i++)
        p->sizes[i] = get_for_axis(attributes, "Size", p->axes[i], 1);
}

/* The samples of an RGB page count as channels, though they are one plane. */
static void start_channel(OmeParser *p, Attributes attributes)
{
    const char *axis = strchr(p->axes, 'C');
    uint64_t samples = get_number(attributes, "SamplesPerPixel", 1);

    if (axis && !p->has_channel && samples > 1)
        p->sizes[axis - p->axes] = MAX(p->sizes[axis - p->axes] / samples, 1);
    p->has_channel = true;
}

static void start_tiff_data(OmeParser *p, Attributes attributes)
{
    uint64_t n_pages = get_number(attributes, "NumPlanes", get_text(attributes, "IFD") != NULL);
    OmePart part = {.image = p->image,
                    .n_planes = 1,
                    .first_page = get_number(attributes, "IFD", 0),
                    .n_pages = get_number(attributes, "PlaneCount", n_pages)};

    for (size_t i = 0; i < N_AXES; i++) {
        uint64_t first = get_for_axis(attributes, "First", p->axes[i], 0);
        /* ImageJ keeps the entries of planes that were cropped away. */
        if (first >= p->sizes[i])
            return;
        part.first_plane += first * part.n_planes;
        part.n_planes *= p->sizes[i];
    }
    if (part.n_pages > 0 || !get_text(attributes, "PlaneCount"))
        g_array_append_val(p->ome->parts, part);
}

static bool is_named(const char *element, const char *name)
{
    const char *colon = strrchr(element, ':');
    return g_str_equal(colon ? colon + 1 : element, name);
}

static void on_start(GMarkupParseContext *context, const char *element, const char **names,
                     const char **values, void *data, GError **error)
{
    OmeParser *p = data;
    Attributes attributes = {names, values};
    GArray *parts = p->ome->parts;

    if (!g_markup_parse_context_get_element_stack(context)->next) {
        if (!p->ome->uuid)
            p->ome->uuid = g_strdup(get_text(attributes, "UUID"));
    } else if (is_named(element, "BinaryOnly") && !p->ome->metadata_file) {
        p->ome->metadata_file = g_strdup(get_text(attributes, "MetadataFile"));
    } else if (is_named(element, "Pixels")) {
        start_pixels(p, attributes);
    } else if (is_named(element, "Channel")) {
        start_channel(p, attributes);
    } else if (is_named(element, "TiffData")) {
        unsigned before = parts->len;
        start_tiff_data(p, attributes);
        p->awaits_file = parts->len > before;
    } else if (is_named(element, "UUID") && p->awaits_file) {
        g_array_index(parts, OmePart, parts->len - 1).file_name =
            g_strdup(get_text(attributes, "FileName"));
        p->awaits_file = false;
        p->awaits_uuid = true;
    }
}

static void on_end(GMarkupParseContext *context, const char *element, void *data, GError **error)
{
    OmeParser *p = data;
    p->awaits_file = p->awaits_uuid = false;
}

static void on_text(GMarkupParseContext *context, const char *text, size_t length, void *data,
                    GError **error)
{
    OmeParser *p = data;
    GArray *parts = p->ome->parts;

    if (p->awaits_uuid)
        g_array_index(parts, OmePart, parts->len - 1).uuid = g_strstrip(g_strndup(text, length));
    p->awaits_uuid = false;
}

static void part_clear(void *data)
{
    OmePart *part = data;
    g_free(part->uuid);
    g_free(part->file_name);
}

static int compare_parts(const void *left, const void *right)
{
    const OmePart *a = left, *b = right;
    if (a->image != b->image)
        return a->image < b->image ? -1 : 1;
    return (a->first_plane > b->first_plane) - (a->first_plane < b->first_plane);
}

static bool ome_is_xml(const char *text)
{
    return strstr(text, "openmicroscopy.org/") && (strstr(text, "<OME") || strstr(text, ":OME "));
}

static bool ome_parse(const char *text, Ome *ome, char **message)
{
    static const GMarkupParser handlers = {on_start, on_end, on_text};
    OmeParser parser = {ome};
    g_autoptr(GMarkupParseContext) context =
        g_markup_parse_context_new(&handlers, 0, &parser, NULL);
    g_autoptr(GError) error = NULL;
    /* Microscopes write units such as micrometres in any encoding. */
    g_autofree char *valid = g_utf8_make_valid(text + strcspn(text, "<"), -1);

    *ome = (Ome){.parts = g_array_new(FALSE, FALSE, sizeof(OmePart))};
    g_array_set_clear_func(ome->parts, part_clear);
    if (!g_markup_parse_context_parse(context, valid, -1, &error) ||
        !g_markup_parse_context_end_parse(context, &error))
        return agoge_picture_fail(message, "the OME-XML that lists its planes is damaged (%s)",
                                  error->message);
    g_array_sort(ome->parts, compare_parts);
    return true;
}

static void ome_clear(Ome *ome)
{
    g_free(ome->uuid);
    g_free(ome->metadata_file);
    g_clear_pointer(&ome->parts, g_array_unref);
}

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
        return agoge_picture_fail(
            stack->message, "its stack goes on in a file that is not named, or not in its folder");

    g_autofree char *folder = g_path_get_dirname(stack->source.path);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    *file = GPOINTER_TO_UINT(g_hash_table_lookup(g->files, path));
    if (*file > 0)
        return true;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return agoge_picture_fail(stack->message, "its stack goes on in '%s', which is missing",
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
        return agoge_picture_fail(stack->message, "%s", error->message);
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
    return agoge_picture_fail(stack->message,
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
static bool add_part(Gathering *g, const OmePart *part, uint64_t *plane)
{
    TiffStack *stack = g->stack;
    const GArray *offsets = list_offsets(g, part);
    if (!offsets)
        return false;
    if (part->first_plane != *plane)
        return agoge_picture_fail(stack->message, "its OME-XML gives %s for plane %" PRIu64,
                                  part->first_plane > *plane ? "no page" : "two pages",
                                  MIN(part->first_plane, *plane));

    uint64_t count = MIN(part->n_pages ? part->n_pages : offsets->len, part->n_planes - *plane);
    if (part->first_page + count > offsets->len)
        return agoge_picture_fail(stack->message,
                                  "'%s' is cut short: it lacks pages that the OME-XML lists",
                                  (char *)stack->paths->pdata[stack->file]);
    for (uint64_t i = 0; i < count; i++, ++*plane) {
        if (!TIFFSetSubDirectory(stack->tiff,
                                 g_array_index(offsets, uint64_t, part->first_page + i)))
            return tiff_fail_damaged(stack->message);
        if (!tiff_stack_add_page(stack, 1))
            return *plane == 0 ||
                   agoge_picture_fail(stack->message,
                                      "the planes of its stack differ in size or type");
        g->n_own_pages += stack->file == 0;
    }
    return true;
}

/* The XML may describe a whole plate. Only the images with a plane in the source belong to it. */
static bool add_image(Gathering *g, const OmePart *parts, size_t count, unsigned *n_images)
{
    bool is_wanted = false;
    uint64_t planes = 0;

    for (size_t i = 0; i < count && !is_wanted; i++)
        is_wanted = is_in_source(g, parts + i);
    for (size_t i = 0; is_wanted && i < count; i++) {
        if (!add_part(g, parts + i, &planes))
            return false;
        is_wanted = planes > 0;
    }
    *n_images += is_wanted;
    /* A recording that was stopped early. */
    if (is_wanted && planes < parts->n_planes &&
        planes * g->stack->page.samples * g->stack->page.layers != parts->n_planes)
        tiff_stack_add_note(g->stack, "it describes %" PRIu64 " planes, but holds only %" PRIu64,
                            parts->n_planes, planes);
    return true;
}

static void explain(const Gathering *g, unsigned n_images)
{
    TiffStack *stack = g->stack;
    const GArray *own = g_hash_table_lookup(g->offsets, GUINT_TO_POINTER(0));

    if (n_images > 1)
        tiff_stack_add_note(stack, "its %u images follow each other in one stack", n_images);
    if (g_hash_table_size(g->offsets) > 1)
        tiff_stack_add_note(stack, "its stack was read from %u files",
                            g_hash_table_size(g->offsets));
    if (own && own->len > g->n_own_pages && stack->runs->len > 0)
        tiff_stack_add_note(stack,
                            "%zu of its pages are not planes of that stack, and are left out",
                            own->len - g->n_own_pages);
}

bool tiff_stack_follow_ome(TiffStack *stack)
{
    g_auto(Gathering) g = {
        stack, .ome = &g.own, .files = g_hash_table_new(g_str_hash, g_str_equal),
        .offsets = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
    unsigned n_images = 0;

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
        if (!add_image(&g, all + first, end - first, &n_images))
            return false;
    }
    if (n_images == 0 && parts->len > 0)
        return agoge_picture_fail(
            stack->message,
            "its OME-XML lists only other files; if it was renamed, give it its old name");
    explain(&g, n_images);
    return true;
}
