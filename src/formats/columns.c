#include "formats/columns.h"

#include <string.h>

#include "formats/column-names.h"
#include "formats/layout.h"
#include "model/error.h"
#include "model/members.h"
#include "model/text.h"
#include "model/type.h"

static size_t count_named(const char *const *names, size_t count, const char *word,
                          int (*compare)(const char *, const char *), size_t *index)
{
    size_t found = 0;

    for (size_t i = 0; names && i < count; i++) {
        if (compare(names[i], word) == 0) {
            *index = i;
            found++;
        }
    }
    return found;
}

static bool find_column(const char *path, const char *const *names, size_t count, const char *word,
                        size_t *index, GError **error)
{
    size_t found = count_named(names, count, word, strcmp, index);
    guint64 number = 0;

    if (!found)
        found = count_named(names, count, word, g_ascii_strcasecmp, index);
    if (found == 1)
        return true;
    if (found > 1)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "'%s' has %zu columns named '%s'; pick one by its number", path, found,
                          word);
    if (count > 0 && g_ascii_string_to_unsigned(word, 10, 1, count, &number, NULL)) {
        *index = number - 1;
        return true;
    }

    g_autofree const char **list = g_new0(const char *, count + 1);
    for (size_t i = 0; names && i < count; i++)
        list[i] = names[i];
    g_autofree char *hint = agoge_hint(word, list, "they are named");
    return agoge_fail(error, AGOGE_ERROR_INPUT,
                      "'%s' has no column '%s'; its columns count from 1 to %zu%s", path, word,
                      count, hint);
}

/* "2-5", or "2-" for the rest. */
static bool pick_range(const char *word, size_t count, GArray *picks)
{
    g_auto(GStrv) ends = g_strsplit(word, "-", 2);
    guint64 first = 0, last = count;

    if (count == 0 || g_strv_length(ends) != 2 ||
        !g_ascii_string_to_unsigned(ends[0], 10, 1, count, &first, NULL) ||
        (*ends[1] && !g_ascii_string_to_unsigned(ends[1], 10, first, count, &last, NULL)))
        return false;
    for (size_t index = first - 1; index < last; index++)
        g_array_append_val(picks, index);
    return true;
}

GArray *agoge_columns_pick(const AgogeReadRequest *request, const char *const *names, size_t count,
                           GError **error)
{
    g_autoptr(GArray) picks = g_array_new(FALSE, FALSE, sizeof(size_t));
    g_auto(GStrv) words = g_strsplit(request->columns, ",", -1);
    size_t index = 0;

    /* A name may hold a comma. */
    if (count_named(names, count, request->columns, strcmp, &index) == 1)
        return g_array_ref(g_array_append_val(picks, index));
    for (GStrv word = words; *word; word++) {
        if (!count_named(names, count, g_strstrip(*word), strcmp, &index) &&
            pick_range(*word, count, picks))
            continue;
        if (!find_column(request->path, names, count, *word, &index, error))
            return NULL;
        g_array_append_val(picks, index);
    }
    return g_steal_pointer(&picks);
}

static void copy_column(uint8_t *to, size_t to_stride, const uint8_t *from, size_t from_stride,
                        size_t size, size_t count)
{
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * to_stride, from + i * from_stride, size);
}

static AgogeArray *take_fields(const AgogeReadRequest *request, AgogeArray *array, GError **error)
{
    const AgogeType *type = agoge_array_get_type(array);
    g_autofree const char **names = agoge_type_name_fields(type);
    g_autoptr(GArray) picks = agoge_columns_pick(request, names, type->n_fields, error);
    if (!picks)
        return NULL;
    g_autoptr(GArray) fields = g_array_new(FALSE, FALSE, sizeof(AgogeField));
    for (size_t i = 0; i < picks->len; i++)
        g_array_append_val(fields, type->fields[g_array_index(picks, size_t, i)]);

    const AgogeType *picked = agoge_layout_pack_struct(type->name, fields);
    AgogeArray *result = agoge_array_new(picked, agoge_array_get_shape(array), error);
    for (size_t i = 0; result && i < picks->len; i++) {
        const AgogeField *from = &type->fields[g_array_index(picks, size_t, i)];
        copy_column((uint8_t *)agoge_array_get_data(result) + picked->fields[i].offset,
                    picked->size, (uint8_t *)agoge_array_get_data(array) + from->offset, type->size,
                    from->type->size, agoge_array_get_length(array));
    }
    return result;
}

AgogeArray *agoge_columns_take(const AgogeReadRequest *request, AgogeArray *array, unsigned axis,
                               GError **error)
{
    const AgogeType *type = agoge_array_get_type(array);
    const AgogeShape *shape = agoge_array_get_shape(array);
    if (!request->columns)
        return agoge_columns_check_fields(request, type, error) ? agoge_array_ref(array) : NULL;
    if (type->kind == AGOGE_TYPE_STRUCT)
        return take_fields(request, array, error);
    if (shape->rank != 2)
        return agoge_fail_null(error, AGOGE_ERROR_INPUT,
                               "'%s' has no columns to pick: it is %u-D, not 2-D", request->path,
                               shape->rank);

    g_autoptr(GArray) picks = agoge_columns_pick(request, NULL, shape->size[axis], error);
    if (!picks)
        return NULL;
    size_t n_rows = shape->size[1 - axis];
    size_t strides[] = {type->size, type->size * shape->size[0]};
    g_autofree AgogeColumn *columns = g_new(AgogeColumn, picks->len);
    AgogeArray *table =
        agoge_columns_make_array(type, type->scalar, columns, picks->len, n_rows, error);

    for (size_t i = 0; table && i < picks->len; i++) {
        const uint8_t *from = agoge_array_get_data(array);
        from += g_array_index(picks, size_t, i) * strides[axis];
        copy_column(columns[i].first, columns[i].stride, from, strides[1 - axis], type->size,
                    n_rows);
    }
    return table;
}

AgogeArray *agoge_columns_make_array(const AgogeType *wanted, AgogeScalar fallback,
                                     AgogeColumn *columns, size_t n_columns, size_t n_rows,
                                     GError **error)
{
    bool is_number = wanted && wanted->kind == AGOGE_TYPE_NUMBER;
    g_autoptr(GArray) leaves = wanted && !is_number ? agoge_type_list_places(wanted, NULL) : NULL;
    bool is_record = leaves && leaves->len == n_columns;
    const AgogeType *type =
        is_record ? wanted : agoge_type_number(is_number ? wanted->scalar : fallback, 1);
    AgogeShape shape = is_record || n_columns == 1 ? (AgogeShape){1, {n_rows}}
                                                   : (AgogeShape){2, {n_columns, n_rows}};
    AgogeArray *array = agoge_array_new(type, &shape, error);

    for (size_t i = 0; array && i < n_columns; i++) {
        uint8_t *data = agoge_array_get_data(array);
        const AgogeLeaf *leaf = is_record ? &g_array_index(leaves, AgogeLeaf, i) : NULL;
        columns[i] =
            leaf ? (AgogeColumn){leaf->scalar, data + leaf->offset, type->size}
                 : (AgogeColumn){type->scalar, data + i * type->size, n_columns * type->size};
    }
    return array;
}
