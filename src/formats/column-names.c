#include "formats/column-names.h"

#include <string.h>

#include "formats/layout.h"
#include "formats/table-words.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/members.h"
#include "model/type.h"

/* A few names are enough to know a header by. */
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

static char *fold_without_unit(const char *name)
{
    g_autofree char *bare = agoge_word_strip_unit(name);
    return fold_name(bare);
}

bool agoge_column_names_match(const char *name, const char *wanted)
{
    g_autofree char *folded = fold_without_unit(name);
    g_autofree char *folded_wanted = fold_without_unit(wanted);
    return *folded && g_str_equal(folded, folded_wanted);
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
                              "the order of the fields with --columns",
                              matching->names[column], matching->names[matching->columns[index]],
                              matching->request->path, leaf->path + 1);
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

const AgogeType *agoge_columns_match_fields(const AgogeReadRequest *request,
                                            const char *const *names, GArray *picks, GError **error)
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
            "columns in the order of the fields with --columns",
            request->path, missing ? missing->path + 1 : "", type->name);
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
        while (place < count && !agoge_column_names_match(names[place], components[i]))
            place++;
        n_found += place < count;
        n_in_place += place == i;
    }
    return n_found == count && n_in_place < count;
}

bool agoge_columns_check_components(const AgogeReadRequest *request, const char *const *names,
                                    size_t count, GError **error)
{
    static const char *const orders[][5] = {
        {"x", "y", "z", "w"}, {"r", "g", "b", "a"}, {"re", "im"}, {"real", "imag"}};
    const AgogeType *type = request->type;

    if (request->columns || !type || type->kind != AGOGE_TYPE_NUMBER || type->width != count)
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++) {
        if (are_shuffled(orders[i], names, count))
            return agoge_fail(
                error, AGOGE_ERROR_INPUT,
                "the data name the components of %s in another order than %s,%s%s; "
                "list them in the order that you want with --columns NAME=COLUMN,COLUMN",
                type->name, orders[i][0], orders[i][1], count > 2 ? ",..." : "");
    }
    return true;
}

bool agoge_columns_check_fields(const AgogeReadRequest *request, const AgogeType *type,
                                GError **error)
{
    g_autofree const char **names = agoge_type_name_fields(type);
    return agoge_columns_check_components(request, names, type->n_fields, error);
}
