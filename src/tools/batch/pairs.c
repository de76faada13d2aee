/* Values that go in step. Where their items are likely not to belong together, they are refused. */
#include <string.h>

#include "model/each.h"
#include "model/error.h"
#include "tools/batch/batch.h"

/* One file that is missing from each of two folders would shift those between them unnoticed. */
static bool check_names_agree(const GArray *own, const GArray *others, GError **error)
{
    g_autoptr(GHashTable) stems = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for_each_in (AgogeStack, stack, others)
        g_hash_table_insert(stems, agoge_path_get_stem(stack->path), stack->path);
    for (guint i = 0; i < own->len; i++) {
        const char *path = g_array_index(own, AgogeStack, i).path;
        const char *partner = g_array_index(others, AgogeStack, i).path;
        g_autofree char *stem = agoge_path_get_stem(path);
        g_autofree char *partners_stem = agoge_path_get_stem(partner);
        const char *namesake = g_hash_table_lookup(stems, stem);
        if (namesake && !g_str_equal(stem, partners_stem) && !g_str_equal(namesake, path))
            return agoge_fail(error, AGOGE_ERROR_INPUT,
                              "'%s' would go with '%s', and not with '%s'; is a file missing?",
                              path, partner, namesake);
    }
    return true;
}

/* Drops the start that all have in common, but no part of a number. */
static void drop_common_start(GPtrArray *names)
{
    const char *first = names->pdata[0];
    size_t length = strlen(first);

    for (guint i = 1; i < names->len; i++) {
        while (strncmp(first, names->pdata[i], length) != 0)
            length--;
    }
    while (length > 0 && g_ascii_isdigit(first[length - 1]))
        length--;
    for (guint i = 0; i < names->len; i++) {
        char *name = names->pdata[i];
        memmove(name, name + length, strlen(name + length) + 1);
    }
}

/* What tells each file from the others: "7" of "cell7_mask.tif". */
static GPtrArray *list_keys(const GArray *stacks)
{
    GPtrArray *keys = g_ptr_array_new_with_free_func(g_free);

    for_each_in (const AgogeStack, stack, stacks)
        g_ptr_array_add(keys, agoge_path_get_stem(stack->path));
    for (unsigned end = 0; end < 2; end++) {
        drop_common_start(keys);
        for (guint i = 0; i < keys->len; i++)
            g_strreverse(keys->pdata[i]);
    }
    return keys;
}

static bool are_alike(const char *a, const char *b)
{
    return g_ascii_strcasecmp(a + strspn(a, "0"), b + strspn(b, "0")) == 0;
}

/* Names may have nothing to do with each other, but where some pairs match, all should. */
static bool check_keys_agree(const GArray *own, const GArray *others, GError **error)
{
    g_autoptr(GPtrArray) keys = list_keys(own);
    g_autoptr(GPtrArray) partners = list_keys(others);
    guint odd = own->len, n_alike = 0;

    for (guint i = own->len; i-- > 0;) {
        bool is_alike = are_alike(keys->pdata[i], partners->pdata[i]);
        n_alike += is_alike;
        odd = is_alike ? odd : i;
    }
    return n_alike == 0 || odd == own->len ||
           agoge_fail(error, AGOGE_ERROR_INPUT,
                      "'%s' would go with '%s', while other pairs have matching names; is a file "
                      "missing?",
                      g_array_index(own, AgogeStack, odd).path,
                      g_array_index(others, AgogeStack, odd).path);
}

/* Items go in each file's own order, so times by depths do not pair with depths by times. */
static bool check_axes_agree(const AgogeStack *own, const AgogeStack *other, GError **error)
{
    for (unsigned i = 0; own->n_axes > 1 && own->n_axes == other->n_axes && i < own->n_axes; i++) {
        char role = agoge_scale_get_role(&own->axes[i].scale);
        char others_role = agoge_scale_get_role(&other->axes[i].scale);
        if (own->axes[i].size != other->axes[i].size ||
            (role && others_role && role != others_role))
            return agoge_fail(error, AGOGE_ERROR_INPUT,
                              "the axis %s (%zu) of '%s' would go with %s (%zu) of '%s'; go along "
                              "one axis, and --select a position on the others",
                              own->axes[i].name, own->axes[i].size, own->path ?: "the array",
                              other->axes[i].name, other->axes[i].size, other->path ?: "the array");
    }
    return true;
}

/* A file that cannot be opened fails as many items as its partner has. */
static bool pair_stacks(AgogeStack *own, AgogeStack *other, GError **error)
{
    if (own->failure)
        own->count = MAX(own->count, other->count);
    if (other->failure)
        other->count = own->count;
    return own->count == other->count ||
           agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' makes %zu item%s, but '%s' makes %zu",
                      own->path, own->count, own->count == 1 ? "" : "s", other->path, other->count);
}

bool agoge_batch_pair_sources(AgogeBatchSource *first, AgogeBatchSource *other, GError **error)
{
    bool by_file = first->has_many && other->has_many && first->stacks->len == other->stacks->len;

    if (by_file && (!check_names_agree(first->stacks, other->stacks, error) ||
                    !check_keys_agree(first->stacks, other->stacks, error)))
        return false;
    for (guint i = 0; first->stacks->len == other->stacks->len && i < first->stacks->len; i++) {
        AgogeStack *own = &g_array_index(first->stacks, AgogeStack, i);
        AgogeStack *partner = &g_array_index(other->stacks, AgogeStack, i);
        if ((by_file && !pair_stacks(own, partner, error)) ||
            !check_axes_agree(own, partner, error))
            return false;
    }
    agoge_batch_number_items(first);
    agoge_batch_number_items(other);
    return first->count == other->count ||
           agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' has %zu item%s, but '%s' has %zu",
                      *first->words, first->count, first->count == 1 ? "" : "s", *other->words,
                      other->count);
}
