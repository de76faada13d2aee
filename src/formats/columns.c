#include "formats/columns.h"

#include <string.h>

#include "formats/layout.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/leaf.h"
#include "model/text.h"
#include "model/type.h"
#include "model/wording.h"

/* A header is recognised by the names of a struct's fields, and the first few are enough. */
#define MOST_WANTED 64

/* "pos.x", "pos_x" and "Pos X" are one name. */
static char *fold_name(const char *name)
{
    GString *folded = g_string_new(NULL);

    for (; *name; name++) {
        if (!g_ascii_ispunct(*name) && *name != ' ')
            g_string_append_c(folded, g_ascii_tolower(*name));
    }
    return g_string_free(folded, FALSE);
}

/* "speed" for "Speed (m/s)" and "speed [m/s]". */
static char *fold_without_unit(const char *name)
{
    const char *bracket = g_str_has_suffix(name, ")")   ? strchr(name, '(')
                          : g_str_has_suffix(name, "]") ? strrchr(name, '[')
                                                        : NULL;
    /* "m[2]" is an item of an array. */
    bool is_unit = bracket && bracket[1 + strspn(bracket + 1, "0123456789")] != ']';
    g_autofree char *bare = g_strndup(name, is_unit ? (size_t)(bracket - name) : strlen(name));
    return fold_name(g_strchomp(bare));
}

static bool names_match(const char *name, const char *wanted)
{
    g_autofree char *folded = fold_without_unit(name);
    g_autofree char *folded_wanted = fold_without_unit(wanted);
    return *folded && g_str_equal(folded, folded_wanted);
}

bool agoge_columns_have_name(const char *const *names, const char *name)
{
    while (names && *names && !names_match(*names, name))
        names++;
    return names && *names;
}

GStrv agoge_columns_list_wanted(const AgogeReadRequest *request)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();

    if (request->columns) {
        g_auto(GStrv) words = g_strsplit(request->columns, ",", -1);
        for (GStrv word = words; *word; word++) {
            if ((*word)[strspn(*word, " -0123456789")])
                g_strv_builder_add(names, *word);
        }
    } else if (request->type && request->type->kind == AGOGE_TYPE_STRUCT) {
        g_autoptr(GArray) leaves = agoge_type_list_leaves(request->type);
        for (size_t i = 0; i < MIN(leaves->len, MOST_WANTED); i++)
            g_strv_builder_add(names, g_array_index(leaves, AgogeLeaf, i).path + 1);
    }
    return g_strv_builder_end(names);
}

/* The ways in which a column may spell a field, the closest first. */
typedef enum {
    EXACTLY,
    FOLDED,
    WITH_UNIT,
    N_SPELLINGS
} Spelling;

typedef struct {
    const AgogeReadRequest *request;
    const char *const *names;
    const GArray *leaves;
    GArray *unused;  /* columns */
    bool *is_given;  /* for each leaf */
    size_t *columns; /* of the leaves that are */
} Matching;

static bool spells(const char *name, const AgogeLeaf *leaf, Spelling spelling)
{
    if (spelling == EXACTLY)
        return g_str_equal(name, leaf->path + 1);

    g_autofree char *path = fold_name(leaf->path);
    g_autofree char *key = fold_name(leaf->key);
    g_autofree char *folded = spelling == FOLDED ? fold_name(name) : fold_without_unit(name);
    return g_str_equal(folded, path) || g_str_equal(folded, key);
}

/* Takes the column that is named after a leaf out of the unused ones, if there is one. */
static bool claim_column(Matching *matching, size_t index, Spelling spelling, GError **error)
{
    const AgogeLeaf *leaf = &g_array_index(matching->leaves, AgogeLeaf, index);

    for (guint i = matching->unused->len; i-- > 0;) {
        size_t column = g_array_index(matching->unused, size_t, i);
        if (!spells(matching->names[column], leaf, spelling))
            continue;
        if (matching->is_given[index])
            return agoge_fail(error, AGOGE_ERROR_INPUT,
                              "both '%s' and '%s' of '%s' fit the field '%s'; list the columns in "
                              "the order of the fields with %s",
                              matching->names[column], matching->names[matching->columns[index]],
                              matching->request->path, leaf->path + 1,
                              agoge_word_advice(AGOGE_ADVICE_COLUMNS, NULL));
        matching->is_given[index] = true;
        matching->columns[index] = column;
        g_array_remove_index(matching->unused, i);
    }
    return true;
}

/* A field for each leaf that is given. */
static const AgogeType *make_record(const Matching *matching, GArray *picks)
{
    const AgogeType *type = matching->request->type;
    g_autoptr(GArray) fields = g_array_new(FALSE, FALSE, sizeof(AgogeField));

    g_array_set_size(picks, 0);
    for (size_t i = 0; i < matching->leaves->len; i++) {
        const AgogeLeaf *leaf = &g_array_index(matching->leaves, AgogeLeaf, i);
        if (!matching->is_given[i])
            continue;
        g_array_append_val(picks, matching->columns[i]);
        g_array_append_vals(fields, &(AgogeField){leaf->path + 1, leaf->type}, 1);
    }
    bool is_whole = fields->len == matching->leaves->len && !agoge_type_holds_union(type);
    return is_whole ? type : agoge_layout_pack_struct(type->name, fields);
}

static const AgogeType *match_fields(const AgogeReadRequest *request, const char *const *names,
                                     GArray *picks, GError **error)
{
    const AgogeType *type = request->type;
    g_autoptr(GArray) leaves = agoge_type_list_leaves(type);
    g_autoptr(GArray) unused = g_array_copy(picks);
    g_autofree bool *is_given = g_new0(bool, leaves->len + 1);
    g_autofree size_t *columns = g_new(size_t, leaves->len + 1);
    Matching matching = {request, names, leaves, unused, is_given, columns};

    for (Spelling spelling = EXACTLY; spelling < N_SPELLINGS; spelling++) {
        for (size_t i = 0; i < leaves->len; i++) {
            if (!is_given[i] && !claim_column(&matching, i, spelling, error))
                return NULL;
        }
    }

    const AgogeLeaf *missing = agoge_type_find_missing(type, leaves, is_given);
    if (missing || unused->len == picks->len)
        return agoge_fail_null(
            error, AGOGE_ERROR_INPUT,
            "'%s' has no column for the field '%s' of %s; name one so, or list the "
            "columns in the order of the fields with %s",
            request->path, missing ? missing->path + 1 : "", type->name,
            agoge_word_advice(AGOGE_ADVICE_COLUMNS, NULL));
    for (size_t i = 0; i < unused->len; i++)
        agoge_diagnostics_add(request->notes, AGOGE_SEVERITY_NOTE, NULL,
                              "the column '%s' of '%s' was left out: %s has no such field",
                              names[g_array_index(unused, size_t, i)], request->path, type->name);
    return make_record(&matching, picks);
}

/* Whether the first `count` of `components` are all among `names`, but not each in its place. */
static bool are_shuffled(const char *const *components, const char *const *names, size_t count)
{
    size_t n_found = 0, n_in_place = 0;

    for (size_t i = 0; i < count && components[i]; i++) {
        size_t place = 0;
        while (place < count && !names_match(names[place], components[i]))
            place++;
        n_found += place < count;
        n_in_place += place == i;
    }
    return n_found == count && n_in_place < count;
}

static bool check_components(const AgogeReadRequest *request, const char *const *names,
                             size_t count, GError **error)
{
    static const char *const orders[][5] = {
        {"x", "y", "z", "w"}, {"r", "g", "b", "a"}, {"re", "im"}, {"real", "imag"}};
    const AgogeType *type = request->type;

    if (request->columns || !type || type->kind != AGOGE_TYPE_NUMBER || type->width != count)
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++) {
        if (are_shuffled(orders[i], names, count))
            return agoge_fail(error, AGOGE_ERROR_INPUT,
                              "the data name the components of %s in another order than %s,%s%s; "
                              "list them in the order that you want with %s",
                              type->name, orders[i][0], orders[i][1], count > 2 ? ",..." : "",
                              agoge_word_advice(AGOGE_ADVICE_COLUMNS_AS, "COLUMN,COLUMN"));
    }
    return true;
}

bool agoge_columns_arrange(const AgogeReadRequest *request, const char *const *names, GArray *picks,
                           const AgogeType **type, GError **error)
{
    if (request->type && request->type->kind == AGOGE_TYPE_STRUCT) {
        const AgogeType *record = match_fields(request, names, picks, error);
        *type = record ? record : *type;
        return record != NULL;
    }

    g_autofree const char **picked = g_new(const char *, picks->len);
    for (size_t i = 0; i < picks->len; i++)
        picked[i] = names[g_array_index(picks, size_t, i)];
    return check_components(request, picked, picks->len, error);
}

bool agoge_columns_check_fields(const AgogeReadRequest *request, const AgogeType *type,
                                GError **error)
{
    g_autofree const char **names = agoge_type_name_fields(type);
    return check_components(request, names, type->n_fields, error);
}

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
        return agoge_array_calibrate_like(take_fields(request, array, error), array);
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
    if (table) {
        AgogeCalibration calibration = {0};
        calibration.axes[picks->len > 1] = agoge_array_get_calibration(array)->axes[1 - axis];
        agoge_array_set_calibration(table, &calibration);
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
