/* The names of image formats, and the choice among a device's. */
#include <string.h>

#include "model/error.h"
#include "model/pixels.h"
#include "model/wording.h"

typedef struct {
    const char *name;
    AgogeScalar scalar;
    bool normalized;
} Depth;

/* From narrow to wide. A format is written with the first name that fits it. */
static const Depth depths[] = {
    {"8", AGOGE_UCHAR, true},       {"8s", AGOGE_CHAR, true},     {"16", AGOGE_USHORT, true},
    {"16s", AGOGE_SHORT, true},     {"16f", AGOGE_HALF, false},   {"32f", AGOGE_FLOAT, false},
    {"8ui", AGOGE_UCHAR, false},    {"8i", AGOGE_CHAR, false},    {"16ui", AGOGE_USHORT, false},
    {"16i", AGOGE_SHORT, false},    {"32ui", AGOGE_UINT, false},  {"32i", AGOGE_INT, false},
    {"8_snorm", AGOGE_CHAR, true},  {"8snorm", AGOGE_CHAR, true}, {"16_snorm", AGOGE_SHORT, true},
    {"16snorm", AGOGE_SHORT, true}, {"8u", AGOGE_UCHAR, false},   {"16u", AGOGE_USHORT, false},
    {"32u", AGOGE_UINT, false},
};

static const struct {
    const char *name;
    unsigned channels;
} orders[] = {{"r", 1}, {"rg", 2}, {"rgb", 3}, {"rgba", 4}, {"grey", 1}, {"gray", 1}};

bool agoge_image_format_parse(const char *text, AgogeImageFormat *format, GError **error)
{
    for (size_t o = 0; o < G_N_ELEMENTS(orders); o++) {
        size_t length = strlen(orders[o].name);
        if (g_ascii_strncasecmp(text, orders[o].name, length) != 0)
            continue;
        for (const Depth *depth = depths; depth < depths + G_N_ELEMENTS(depths); depth++) {
            if (g_ascii_strcasecmp(text + length, depth->name) == 0) {
                *format = (AgogeImageFormat){orders[o].channels, depth->scalar, depth->normalized};
                return true;
            }
        }
    }
    return agoge_fail(error, AGOGE_ERROR_INPUT,
                      "'%s' is not an image format; write r, rg, rgb or rgba, then 8, 16, 8s, 16s, "
                      "16f, 32f, 8ui, 16ui, 32ui, 8i, 16i or 32i, like rgba8",
                      text);
}

char *agoge_image_format_to_text(AgogeImageFormat format)
{
    const char *suffix = agoge_scalar_is_signed(format.depth) ? "s" : "";
    if (agoge_scalar_is_float(format.depth))
        suffix = "f";
    else if (!format.normalized)
        suffix = agoge_scalar_is_signed(format.depth) ? "i" : "ui";
    return g_strdup_printf("%.*s%zu%s", (int)format.channels, "rgba",
                           8 * agoge_scalar_get_size(format.depth), suffix);
}

/* Whether a kernel reads the same values from `depth` as from `wanted`, with the same function. */
static bool can_stand_in(const Depth *depth, AgogeImageFormat wanted)
{
    bool is_raw = agoge_image_format_is_raw(wanted);
    if (is_raw !=
        agoge_image_format_is_raw((AgogeImageFormat){1, depth->scalar, depth->normalized}))
        return false;
    if (depth->scalar == wanted.depth || depth->scalar == AGOGE_FLOAT)
        return true;
    if (!is_raw)
        return wanted.depth == AGOGE_UCHAR && depth->scalar == AGOGE_USHORT;
    return agoge_scalar_is_signed(depth->scalar) == agoge_scalar_is_signed(wanted.depth) &&
           agoge_scalar_get_size(depth->scalar) >= MIN(agoge_scalar_get_size(wanted.depth), 4);
}

bool agoge_pixels_choose_device_format(const AgogeDevice *device, AgogeImageFormat wanted,
                                       AgogeImageFormat *chosen, GError **error)
{
    /* A one-channel image would read as (v, 0, 0, 1), and RGB is in no driver. */
    bool is_red_green = wanted.channels == 2 && !agoge_pixels_have_alpha(2, wanted.depth);
    for (const Depth *depth = depths; depth < depths + G_N_ELEMENTS(depths); depth++) {
        if (!can_stand_in(depth, wanted))
            continue;
        for (unsigned channels = is_red_green && device ? 2 : 4; channels <= 4; channels += 2) {
            *chosen = (AgogeImageFormat){channels, depth->scalar, depth->normalized};
            if (!device || agoge_device_has_image_format(device, *chosen))
                return true;
        }
    }

    g_autofree char *name = agoge_image_format_to_text(wanted);
    return agoge_fail(error, AGOGE_ERROR_INPUT,
                      "%s has no image format that holds %s; 'agoge devices' lists those that "
                      "%s can choose",
                      device ? device->name : "OpenCL", name, agoge_word_setter("format"));
}
