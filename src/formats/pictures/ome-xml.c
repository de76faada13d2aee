#include "formats/pictures/ome-xml.h"

#include <string.h>

typedef struct {
    Ome *ome;
    unsigned image;
    char axes[OME_N_AXES + 1]; /* the fastest first */
    uint64_t sizes[OME_N_AXES];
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

static AgogeAxisScale get_scale(Attributes attributes, char axis)
{
    g_autofree char *step =
        axis == 'T' ? g_strdup("TimeIncrement") : g_strdup_printf("PhysicalSize%c", axis);
    g_autofree char *unit = g_strconcat(step, "Unit", NULL);

    return tiff_make_ome_scale(g_ascii_isalpha(axis) ? axis : 'Q', get_text(attributes, step),
                               get_text(attributes, unit));
}

static void start_pixels(OmeParser *p, Attributes attributes)
{
    const char *order = get_text(attributes, "DimensionOrder");

    p->image++;
    p->has_channel = false;
    g_strlcpy(p->axes, order && strlen(order) == 2 + OME_N_AXES ? order + 2 : "ZCT",
              sizeof p->axes);
    for (size_t i = 0; i < OME_N_AXES; i++)
        p->sizes[i] = get_for_axis(attributes, "Size", p->axes[i], 1);

    OmeImage image = {.scales = {get_scale(attributes, 'X'), get_scale(attributes, 'Y')}};
    for (size_t i = 0; i < OME_N_AXES; i++)
        image.scales[2 + i] = get_scale(attributes, p->axes[i]);
    memcpy(image.sizes, p->sizes, sizeof image.sizes);
    g_array_append_val(p->ome->images, image);
}

/* The samples of an RGB page count as channels, though they are one plane. */
static void start_channel(OmeParser *p, Attributes attributes)
{
    const char *axis = strchr(p->axes, 'C');
    uint64_t samples = get_number(attributes, "SamplesPerPixel", 1);

    if (axis && !p->has_channel && samples > 1)
        p->sizes[axis - p->axes] = MAX(p->sizes[axis - p->axes] / samples, 1);
    if (axis)
        memcpy(g_array_index(p->ome->images, OmeImage, p->image - 1).sizes, p->sizes,
               sizeof p->sizes);
    p->has_channel = true;
}

static void start_tiff_data(OmeParser *p, Attributes attributes)
{
    uint64_t n_pages = get_number(attributes, "NumPlanes", get_text(attributes, "IFD") != NULL);
    OmePart part = {.image = p->image,
                    .n_planes = 1,
                    .first_page = get_number(attributes, "IFD", 0),
                    .n_pages = get_number(attributes, "PlaneCount", n_pages)};

    for (size_t i = 0; i < OME_N_AXES; i++) {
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
    } else if (is_named(element, "TiffData") && p->image > 0) {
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

bool ome_is_xml(const char *text)
{
    return strstr(text, "openmicroscopy.org/") && (strstr(text, "<OME") || strstr(text, ":OME "));
}

bool ome_parse(const char *text, Ome *ome, char **message)
{
    static const GMarkupParser handlers = {on_start, on_end, on_text};
    OmeParser parser = {ome};
    g_autoptr(GMarkupParseContext) context =
        g_markup_parse_context_new(&handlers, 0, &parser, NULL);
    g_autoptr(GError) error = NULL;
    /* Microscopes write units such as micrometres in any encoding. */
    g_autofree char *valid = g_utf8_make_valid(text + strcspn(text, "<"), -1);

    *ome = (Ome){.parts = g_array_new(FALSE, FALSE, sizeof(OmePart)),
                 .images = g_array_new(FALSE, FALSE, sizeof(OmeImage))};
    g_array_set_clear_func(ome->parts, part_clear);
    if (!g_markup_parse_context_parse(context, valid, -1, &error) ||
        !g_markup_parse_context_end_parse(context, &error))
        return agoge_module_fail(message, "the OME-XML that lists its planes is damaged (%s)",
                                 error->message);
    g_array_sort(ome->parts, compare_parts);
    return true;
}

void ome_clear(Ome *ome)
{
    g_free(ome->uuid);
    g_free(ome->metadata_file);
    g_clear_pointer(&ome->parts, g_array_unref);
    g_clear_pointer(&ome->images, g_array_unref);
}
