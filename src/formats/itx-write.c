/* Igor runs the lines of a text wave file that start with X. Here every line of data starts with a
 * tab, line ends in text are escaped, and names are made of letters, digits and underscores. */
#include <math.h>
#include <string.h>

#include "formats/igor.h"
#include "formats/layout.h"
#include "formats/text-file.h"
#include "model/leaf.h"
#include "model/number.h"

void agoge_itx_append_string(GString *text, const char *string)
{
    g_string_append(text, "\t\"");
    for (const char *at = string; *at; at++) {
        if (strchr("\n\r\t\"\\", *at))
            g_string_append_c(text, '\\');
        g_string_append_c(text, *at == '\n' ? 'n' : *at == '\r' ? 'r' : *at == '\t' ? 't' : *at);
    }
    g_string_append_c(text, '"');
}

static void append_text_wave(GString *text, const char *name, const GPtrArray *strings)
{
    g_string_append_printf(text, "WAVES/T\t%s\nBEGIN\n", name);
    for (size_t i = 0; i < strings->len; i++) {
        agoge_itx_append_string(text, strings->pdata[i]);
        g_string_append_c(text, '\n');
    }
    g_string_append(text, "END\n");
}

static void append_declaration(GString *text, const char *name, AgogeScalar scalar,
                               const AgogeShape *shape)
{
    g_string_append_printf(text, "WAVES%s", agoge_igor_type_for_scalar(scalar)->flags);
    for (unsigned axis = 0; shape->rank > 1 && axis < shape->rank; axis++)
        g_string_append_printf(text, "%s%zu", axis ? "," : "/N=(", shape->size[axis]);
    g_string_append_printf(text, "%s\t%s\nBEGIN\n", shape->rank > 1 ? ")" : "", name);
}

static void append_point(GString *text, AgogeScalar scalar, const void *data)
{
    double value = agoge_scalar_read(scalar, data);

    g_string_append_c(text, '\t');
    if (isnan(value))
        g_string_append(text, "NaN");
    else if (scalar == AGOGE_HALF)
        agoge_number_append(text, AGOGE_FLOAT, &(float){(float)value});
    else
        agoge_number_append(text, scalar, data);
}

static bool write_wave(const AgogeWriteRequest *request, GString *text, const char *name,
                       const AgogeArray *array, const AgogeLeaf *leaf, GError **error)
{
    const AgogeShape *shape = agoge_array_get_shape(array);
    const uint8_t *first = (const uint8_t *)agoge_array_get_data(array) + leaf->offset;
    size_t stride = agoge_array_get_type(array)->size;
    size_t n_across = shape->rank > 1 ? shape->size[1] : 1;

    append_declaration(text, name, leaf->scalar, shape);
    for (size_t i = 0; i < agoge_array_get_length(array); i++) {
        append_point(text, leaf->scalar, first + agoge_itx_locate_point(shape, i) * stride);
        if ((i + 1) % n_across == 0)
            g_string_append_c(text, '\n');
        if (!agoge_text_file_flush(request, text, false, error))
            return false;
    }
    g_string_append(text, "END\n");
    agoge_itx_append_scaling(text, name, array);
    return true;
}

/* Igor ignores case in names, and cuts them short. */
static char *make_unique_name(const char *wish, GHashTable *taken)
{
    char *name = agoge_igor_make_name(wish);

    for (unsigned number = g_hash_table_size(taken);
         !g_hash_table_add(taken, g_ascii_strdown(name, -1)); number++) {
        g_autofree char *start = name;
        name = g_strdup_printf("%.20s_%u", start, number);
    }
    return name;
}

/* Each number of a struct gets a wave of its own. */
static bool write_waves(const AgogeWriteRequest *request, GString *text, const char *stem,
                        const AgogeArray *array, GError **error)
{
    g_autoptr(AgogeArray) unpacked = agoge_layout_unpack(array, error);
    if (!unpacked)
        return false;

    g_autoptr(GArray) leaves = agoge_type_list_leaves(agoge_array_get_type(unpacked));
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < leaves->len; i++) {
        const AgogeLeaf *leaf = &g_array_index(leaves, AgogeLeaf, i);
        g_autofree char *name = make_unique_name(*leaf->path ? leaf->path + 1 : stem, taken);
        if (!write_wave(request, text, name, unpacked, leaf, error))
            return false;
    }
    return true;
}

bool agoge_itx_write(const AgogeWriteRequest *request, const AgogeArray *array, GError **error)
{
    g_autofree char *stem = agoge_igor_name_after_file(request->path);
    g_autoptr(GPtrArray) strings = agoge_strings_from_array(array);
    g_autoptr(GString) text = g_string_new("IGOR\n");

    if (strings)
        append_text_wave(text, stem, strings);
    else if (!write_waves(request, text, stem, array, error))
        return false;
    return agoge_text_file_flush(request, text, true, error);
}
