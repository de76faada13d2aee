#include <agoge/value.h>
#include <string.h>

#include "model/array.h"
#include "model/axes.h"
#include "model/error.h"
#include "model/leaf.h"
#include "model/number.h"
#include "model/text.h"

/* One number of every element. */
typedef struct {
    AgogeScalar scalar;
    uint8_t *first;
    size_t stride;
} Column;

static Column get_column(const AgogeArray *array, AgogeScalar scalar, size_t offset, size_t stride)
{
    return (Column){scalar, (uint8_t *)agoge_array_get_data(array) + offset, stride};
}

static Column get_leaf_column(const AgogeArray *array, const AgogeLeaf *leaf)
{
    return get_column(array, leaf->scalar, leaf->offset, agoge_array_get_type(array)->size);
}

/* Column `index` of an array of plain numbers that has `n_columns` to a row. */
static Column get_table_column(const AgogeArray *table, size_t index, size_t n_columns)
{
    const AgogeType *type = agoge_array_get_type(table);
    return get_column(table, type->scalar, index * type->size, n_columns * type->size);
}

static bool convert_column(Column from, Column to, size_t count, const char *path, GError **error)
{
    size_t done = agoge_numbers_convert(from.scalar, from.first, from.stride, to.scalar, to.first,
                                        to.stride, count);
    if (done == count)
        return true;

    agoge_number_convert(from.scalar, from.first + done * from.stride, to.scalar,
                         to.first + done * to.stride, error);
    g_prefix_error(error, "at index %zu%s: ", done, path);
    return false;
}

/* The shape that is left when each `count` numbers along the first axis become one element. */
static bool group_first_axis(const AgogeArray *table, const AgogeType *type, size_t count,
                             AgogeShape *shape, GError **error)
{
    *shape = *agoge_array_get_shape(table);
    size_t first = shape->rank ? shape->size[0] : 1;
    bool may_split = shape->rank == 1 || (type->kind == AGOGE_TYPE_NUMBER &&
                                          !(agoge_array_get_flags(table) & AGOGE_ARRAY_CHANNELS));

    if (count == 1 && (shape->rank <= 1 || type->kind == AGOGE_TYPE_NUMBER))
        return true;
    if (first == count)
        *shape = agoge_shape_without_first_axis(shape);
    else if (count > 0 && first % count == 0 && may_split)
        shape->size[0] /= count;
    else if (shape->rank <= 1)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "each %s takes %zu numbers, but there %s %zu",
                          type->name, count, first == 1 ? "is" : "are", first);
    else
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "each %s takes %zu numbers, but the data have %zu to a row (the last "
                          "axis in NumPy)",
                          type->name, count, first);
    return true;
}

/* Faster than by component, but cannot name the component that does not fit. */
static bool convert_in_one_pass(const AgogeArray *table, const AgogeArray *vectors)
{
    AgogeScalar scalar = agoge_array_get_type(vectors)->scalar;
    return convert_column(get_table_column(table, 0, 1),
                          get_column(vectors, scalar, 0, agoge_scalar_get_size(scalar)),
                          agoge_array_get_length(table), "", NULL);
}

static AgogeArray *convert_table(AgogeArray *table, const AgogeType *type, GError **error)
{
    g_autoptr(GArray) leaves = agoge_type_list_places(type, error);
    AgogeShape shape;
    if (!leaves || !group_first_axis(table, type, leaves->len, &shape, error))
        return NULL;

    bool is_dense = type->kind == AGOGE_TYPE_NUMBER && type->width != 3;
    if (is_dense && type->scalar == agoge_array_get_type(table)->scalar)
        return agoge_array_view(table, type, &shape, 0);

    g_autoptr(AgogeArray) result = agoge_array_new(type, &shape, error);
    if (result && is_dense && convert_in_one_pass(table, result))
        return g_steal_pointer(&result);
    for (size_t i = 0; result && i < leaves->len; i++) {
        const AgogeLeaf *leaf = &g_array_index(leaves, AgogeLeaf, i);
        if (!convert_column(get_table_column(table, i, leaves->len), get_leaf_column(result, leaf),
                            agoge_array_get_length(result), leaf->path, error))
            return NULL;
    }
    return g_steal_pointer(&result);
}

static AgogeArray *flatten_structs(AgogeArray *array, AgogeScalar scalar, GError **error)
{
    g_autoptr(GArray) leaves = agoge_type_list_places(agoge_array_get_type(array), error);
    AgogeShape shape = *agoge_array_get_shape(array);
    if (!leaves)
        return NULL;
    if (leaves->len != 1)
        shape = agoge_shape_with_first_axis(&shape, leaves->len);

    g_autoptr(AgogeArray) table = agoge_array_new(agoge_type_number(scalar, 1), &shape, error);
    for (size_t i = 0; table && i < leaves->len; i++) {
        const AgogeLeaf *leaf = &g_array_index(leaves, AgogeLeaf, i);
        if (!convert_column(get_leaf_column(array, leaf), get_table_column(table, i, leaves->len),
                            agoge_array_get_length(array), leaf->path, error))
            return NULL;
    }
    return g_steal_pointer(&table);
}

static const char *get_field_name(const AgogeLeaf *leaf)
{
    return leaf->path + (*leaf->path == '.');
}

static bool check_all_given(const AgogeType *type, GArray *wanted, GArray *present,
                            const bool *is_given, GError **error)
{
    const AgogeLeaf *missing = agoge_type_find_missing(type, wanted, is_given);
    if (!missing)
        return true;

    g_autofree const char **names = g_new0(const char *, present->len + 1);
    for (size_t i = 0; i < present->len; i++)
        names[i] = get_field_name(&g_array_index(present, AgogeLeaf, i));
    g_autofree char *hint = agoge_hint("", names, "they have");
    return agoge_fail(error, AGOGE_ERROR_INPUT, "the data lack the field '%s' of %s%s",
                      get_field_name(missing), type->name, hint);
}

/* Whether `leaf` is the fourth number of what the target holds as a 3-vector. */
static bool is_vector_padding(const AgogeLeaf *leaf, GHashTable *targets, const AgogeType *type,
                              const bool *is_set)
{
    if (!g_str_has_suffix(leaf->key, "[3]"))
        return false;
    g_autofree char *key = g_strdup(leaf->key);
    key[strlen(key) - 2] = '2';
    const AgogeLeaf *third = g_hash_table_lookup(targets, key);
    size_t after = third ? third->offset + agoge_scalar_get_size(third->scalar) : type->size;
    return third && after < type->size && !is_set[after] && g_str_has_suffix(third->path, ".z");
}

typedef struct {
    const AgogeLeaf *from, *to;
} Route;

static bool copy_fields(const AgogeArray *array, AgogeArray *result, const GArray *routes,
                        GError **error)
{
    for_each_in (Route, route, routes)
        if (!convert_column(get_leaf_column(array, route->from), get_leaf_column(result, route->to),
                            agoge_array_get_length(array), route->to->path, error))
            return false;
    return true;
}

/* Element by element, so that the members of a union can be held against each other. */
static bool merge_members(const AgogeArray *array, AgogeArray *result, const GArray *routes,
                          GError **error)
{
    size_t size = agoge_array_get_type(result)->size;
    g_autofree bool *is_set = g_new(bool, size);

    for (size_t element = 0; element < agoge_array_get_length(array); element++) {
        memset(is_set, false, size);
        for_each_in (Route, route, routes) {
            Column from = get_leaf_column(array, route->from);
            Column to = get_leaf_column(result, route->to);
            uint64_t number;
            if (!agoge_number_convert(from.scalar, from.first + element * from.stride, to.scalar,
                                      &number, error) ||
                !agoge_member_store(to.scalar, &number, to.first + element * to.stride,
                                    is_set + route->to->offset, error)) {
                g_prefix_error(error, "at index %zu%s: ", element, route->to->path);
                return false;
            }
        }
    }
    return true;
}

static AgogeArray *convert_fields(AgogeArray *array, const AgogeType *type, GError **error)
{
    g_autoptr(GArray) present = agoge_type_list_leaves(agoge_array_get_type(array));
    g_autoptr(GArray) wanted = agoge_type_list_leaves(type);
    g_autoptr(GHashTable) targets = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) routes = g_array_new(FALSE, FALSE, sizeof(Route));
    g_autofree bool *is_given = g_new0(bool, wanted->len + 1);
    g_autofree bool *is_set = g_new0(bool, type->size + 1); /* by byte */

    /* By path too, for a flat record with a field named "pos.x". */
    for_each_in (AgogeLeaf, leaf, wanted) {
        g_hash_table_insert(targets, leaf->key, leaf);
        g_hash_table_insert(targets, leaf->path, leaf);
    }
    for_each_in (AgogeLeaf, from, present) {
        Route route = {from, g_hash_table_lookup(targets, from->key)};
        if (!route.to)
            continue;
        g_array_append_val(routes, route);
        is_given[route.to - &g_array_index(wanted, AgogeLeaf, 0)] = true;
        memset(is_set + route.to->offset, true, route.to->type->size);
    }
    if (!check_all_given(type, wanted, present, is_given, error))
        return NULL;

    /* Files may spell out the padding of a struct or a 3-vector. */
    for_each_in (AgogeLeaf, from, present) {
        if (!g_hash_table_contains(targets, from->key) && !agoge_leaf_is_padding(from) &&
            !is_vector_padding(from, targets, type, is_set))
            return agoge_fail_null(error, AGOGE_ERROR_INPUT,
                                   "the data have a field '%s', which %s lacks",
                                   get_field_name(from), type->name);
    }

    g_autoptr(AgogeArray) result = agoge_array_new(type, agoge_array_get_shape(array), error);
    bool ok = result && (agoge_type_holds_union(type) ? merge_members(array, result, routes, error)
                                                      : copy_fields(array, result, routes, error));
    return ok ? g_steal_pointer(&result) : NULL;
}

AgogeArray *agoge_array_convert(AgogeArray *array, const AgogeType *type, GError **error)
{
    const AgogeType *from = agoge_array_get_type(array);
    if (from == type)
        return agoge_array_ref(array);
    if (from->kind != AGOGE_TYPE_NUMBER && type->kind != AGOGE_TYPE_NUMBER)
        return agoge_array_calibrate_like(convert_fields(array, type, error), array);

    g_autoptr(AgogeArray) table = from->kind == AGOGE_TYPE_NUMBER
                                      ? agoge_array_unpack_vectors(array, error)
                                      : flatten_structs(array, type->scalar, error);
    AgogeArray *result = table ? convert_table(table, type, error) : NULL;
    if (!result)
        return NULL;

    AgogeArrayFlags flags = agoge_array_get_flags(table);
    if (type->kind != AGOGE_TYPE_NUMBER || type->width > 1)
        flags &= ~AGOGE_ARRAY_CHANNELS;
    if (type->size != 1)
        flags &= ~AGOGE_ARRAY_TEXT;
    if (type->kind != AGOGE_TYPE_NUMBER || !agoge_scalar_is_float(type->scalar))
        flags &= ~AGOGE_ARRAY_UNIT_RANGE;
    agoge_array_set_flags(result, flags);
    return agoge_array_calibrate_like(result, array);
}
