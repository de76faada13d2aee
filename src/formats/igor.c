#include "formats/igor.h"

#include <string.h>

#include "formats/layout.h"
#include "model/error.h"

static const AgogeIgorType types[] = {
    {AGOGE_FLOAT, 0x02, ""},     {AGOGE_DOUBLE, 0x04, "/D"}, {AGOGE_CHAR, 0x08, "/B"},
    {AGOGE_UCHAR, 0x48, "/B/U"}, {AGOGE_SHORT, 0x10, "/W"},  {AGOGE_USHORT, 0x50, "/W/U"},
    {AGOGE_INT, 0x20, "/I"},     {AGOGE_UINT, 0x60, "/I/U"}, {AGOGE_LONG, 0x80, "/L"},
    {AGOGE_ULONG, 0xc0, "/L/U"},
};

const AgogeIgorType *agoge_igor_type_for_scalar(AgogeScalar scalar)
{
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        if (types[i].scalar == scalar)
            return &types[i];
    }
    return &types[0];
}

const AgogeIgorType *agoge_igor_type_for_code(unsigned code)
{
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        if (types[i].code == code)
            return &types[i];
    }
    return NULL;
}

char *agoge_igor_make_name(const char *text)
{
    GString *name = g_string_new(g_ascii_isalpha(*text) ? "" : "wave");

    for (; *text && name->len < AGOGE_IGOR_MAX_NAME; text++)
        g_string_append_c(name, g_ascii_isalnum(*text) ? *text : '_');
    return g_string_free(name, FALSE);
}

char *agoge_igor_name_after_file(const char *path)
{
    g_autofree char *stem = g_path_get_basename(path);
    char *dot = strrchr(stem, '.');

    if (dot)
        *dot = '\0';
    return agoge_igor_make_name(stem);
}

bool agoge_igor_check_shape(const AgogeWriteRequest *request, const AgogeType *type,
                            const AgogeShape *shape, AgogeArrayFlags flags, GError **error)
{
    AgogeShape axes = *shape;

    agoge_layout_split(type, &axes);
    return axes.rank <= AGOGE_IGOR_MAX_RANK ||
           agoge_fail(error, AGOGE_ERROR_INPUT,
                      "cannot write '%s': an Igor wave has at most %d dimensions, not %u; use .npy",
                      request->path, AGOGE_IGOR_MAX_RANK, axes.rank);
}

AgogeAxisScale agoge_igor_make_scale(double start, double step, const char *unit)
{
    if ((start == 0 && step == 1 && !*unit) || step == 0)
        return (AgogeAxisScale){0};
    return (AgogeAxisScale){NULL, *unit ? g_intern_string(unit) : NULL, start, step};
}

size_t agoge_itx_locate_point(const AgogeShape *shape, size_t index)
{
    if (shape->rank < 2)
        return index;

    size_t n_rows = shape->size[0], n_columns = shape->size[1];
    size_t in_layer = index % (n_rows * n_columns);
    return index - in_layer + in_layer % n_columns * n_rows + in_layer / n_columns;
}
