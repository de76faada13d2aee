#include "model/leaf.h"

#include <math.h>
#include <string.h>

#include "model/error.h"

#define LARGEST_ELEMENT ((size_t)64 << 20)
#define MOST_PARTS 0x1p22

static const char component_names[] = "xyzw";

typedef struct {
    GArray *leaves;
    GString *path;
    GString *key;
} LeafWalk;

static void leaf_clear(gpointer data)
{
    AgogeLeaf *leaf = data;
    g_free(leaf->path);
    g_free(leaf->key);
}

static size_t count_parts(const AgogeType *type)
{
    if (type->kind == AGOGE_TYPE_NUMBER)
        return type->width;
    return type->kind == AGOGE_TYPE_ARRAY ? type->length : type->n_fields;
}

/* The size does not bound this, since fields may overlap or be empty. */
static double count_all_parts(const AgogeType *type)
{
    if (type->kind == AGOGE_TYPE_NUMBER)
        return type->width;
    if (type->kind == AGOGE_TYPE_ARRAY)
        return 1 + (double)type->length * count_all_parts(type->element);

    double count = 1;
    for (size_t i = 0; i < type->n_fields; i++)
        count += count_all_parts(type->fields[i].type);
    return count;
}

bool agoge_type_is_manageable(const AgogeType *type)
{
    return type->size <= LARGEST_ELEMENT && count_all_parts(type) <= MOST_PARTS;
}

/* Adds the part's name to the path and the key. */
static AgogeField enter_part(LeafWalk *walk, const AgogeType *type, size_t index)
{
    if (type->kind == AGOGE_TYPE_STRUCT) {
        const char *name = type->fields[index].name;
        const char *component = strlen(name) == 1 ? strchr(component_names, *name) : NULL;
        g_string_append_printf(walk->path, ".%s", name);
        if (component)
            g_string_append_printf(walk->key, "[%td]", component - component_names);
        else
            g_string_append_printf(walk->key, ".%s", name);
        return type->fields[index];
    }

    bool is_array = type->kind == AGOGE_TYPE_ARRAY;
    const AgogeType *part = is_array ? type->element : agoge_type_number(type->scalar, 1);
    g_string_append_printf(walk->key, "[%zu]", index);
    if (is_array)
        g_string_append_printf(walk->path, "[%zu]", index);
    else if (type->width <= 4)
        g_string_append_printf(walk->path, ".%c", component_names[index]);
    else
        g_string_append_printf(walk->path, ".s%zx", index);
    return (AgogeField){.type = part, .offset = index * part->size};
}

static void visit(LeafWalk *walk, const AgogeType *type, size_t offset)
{
    if (type->kind == AGOGE_TYPE_NUMBER && type->width == 1) {
        AgogeLeaf leaf = {g_strdup(walk->path->str), g_strdup(walk->key->str), type->scalar, type,
                          offset};
        g_array_append_val(walk->leaves, leaf);
        return;
    }

    size_t path_length = walk->path->len;
    size_t key_length = walk->key->len;
    for (size_t i = 0; i < count_parts(type); i++) {
        AgogeField part = enter_part(walk, type, i);
        visit(walk, part.type, offset + part.offset);
        g_string_truncate(walk->path, path_length);
        g_string_truncate(walk->key, key_length);
    }
}

GArray *agoge_type_list_leaves(const AgogeType *type)
{
    g_autoptr(GString) path = g_string_new(NULL);
    g_autoptr(GString) key = g_string_new(NULL);
    LeafWalk walk = {g_array_new(FALSE, FALSE, sizeof(AgogeLeaf)), path, key};

    g_array_set_clear_func(walk.leaves, leaf_clear);
    visit(&walk, type, 0);
    return walk.leaves;
}

bool agoge_fields_overlap(const AgogeField *a, const AgogeField *b)
{
    return a->offset < b->offset + b->type->size && b->offset < a->offset + a->type->size;
}

/* Fields that follow one another need no search. */
bool agoge_type_is_overlaid(const AgogeType *type)
{
    size_t end = 0;

    for (size_t i = 0; i < type->n_fields; i++) {
        const AgogeField *field = &type->fields[i];
        for (size_t j = 0; field->offset < end && j < i; j++) {
            if (agoge_fields_overlap(field, &type->fields[j]))
                return true;
        }
        end = MAX(end, field->offset + field->type->size);
    }
    return false;
}

bool agoge_type_holds_union(const AgogeType *type)
{
    if (type->kind == AGOGE_TYPE_ARRAY)
        return agoge_type_holds_union(type->element);
    for (size_t i = 0; i < type->n_fields; i++) {
        if (agoge_type_holds_union(type->fields[i].type))
            return true;
    }
    return agoge_type_is_overlaid(type);
}

static int compare_offsets(const void *a, const void *b)
{
    const AgogeLeaf *first = a, *second = b;
    return (first->offset > second->offset) - (first->offset < second->offset);
}

GArray *agoge_type_list_places(const AgogeType *type, GError **error)
{
    g_autoptr(GArray) leaves = agoge_type_list_leaves(type);
    if (!agoge_type_holds_union(type))
        return g_steal_pointer(&leaves);

    /* The sort is stable, so the first member names each place. */
    g_array_sort(leaves, compare_offsets);
    AgogeLeaf *all = (AgogeLeaf *)(void *)leaves->data;
    guint count = MIN(leaves->len, 1);
    for (guint i = 1; i < leaves->len; i++) {
        const AgogeLeaf *last = &all[count - 1];
        AgogeLeaf leaf = all[i];
        if (leaf.offset >= last->offset + last->type->size) {
            all[i] = all[count];
            all[count++] = leaf;
        } else if (leaf.offset != last->offset || leaf.scalar != last->scalar)
            return agoge_fail_null(
                error, AGOGE_ERROR_INPUT,
                "'%s' and '%s' of %s share their bytes, and the numbers may be meant for "
                "either; name the fields, in JSON, a header or a structured array",
                last->path + 1, leaf.path + 1, type->name);
    }
    return g_array_set_size(g_steal_pointer(&leaves), count);
}

bool agoge_leaf_is_padding(const AgogeLeaf *leaf)
{
    const char *dot = strrchr(leaf->path, '.');
    const char *name = dot ? dot + 1 + strspn(dot + 1, "_") : "";
    return g_regex_match_simple("^(pad|padding|unused|reserved)[0-9_]*(\\[|$)", name, 0, 0);
}

/* What a part of an element has been given. */
typedef struct {
    bool has_any;
    const AgogeLeaf *missing;
} Coverage;

typedef struct {
    const GArray *leaves;
    const bool *is_given;
    size_t next;
} CoverWalk;

static Coverage cover(CoverWalk *walk, const AgogeType *type);

static Coverage cover_fields(CoverWalk *walk, const AgogeType *type)
{
    g_autofree Coverage *parts = g_new(Coverage, type->n_fields);
    Coverage whole = {0};

    for (size_t i = 0; i < type->n_fields; i++) {
        parts[i] = cover(walk, type->fields[i].type);
        whole.has_any |= parts[i].has_any;
    }
    for (size_t i = 0; i < type->n_fields && !whole.missing; i++) {
        whole.missing = parts[i].missing;
        for (size_t j = 0; j < type->n_fields && whole.missing && !parts[i].has_any; j++) {
            if (parts[j].has_any && agoge_fields_overlap(&type->fields[i], &type->fields[j]))
                whole.missing = NULL;
        }
    }
    return whole;
}

static Coverage cover(CoverWalk *walk, const AgogeType *type)
{
    if (type->kind == AGOGE_TYPE_STRUCT)
        return cover_fields(walk, type);
    if (type->kind == AGOGE_TYPE_NUMBER && type->width == 1) {
        const AgogeLeaf *leaf = &g_array_index(walk->leaves, AgogeLeaf, walk->next);
        bool is_given = walk->is_given[walk->next++];
        return (Coverage){is_given, is_given || agoge_leaf_is_padding(leaf) ? NULL : leaf};
    }

    Coverage whole = {0};
    for (size_t i = 0; i < count_parts(type); i++) {
        Coverage part = cover(walk, type->element ?: agoge_type_number(type->scalar, 1));
        whole.has_any |= part.has_any;
        whole.missing = whole.missing ? whole.missing : part.missing;
    }
    return whole;
}

const AgogeLeaf *agoge_type_find_missing(const AgogeType *type, const GArray *leaves,
                                         const bool *is_given)
{
    return cover(&(CoverWalk){leaves, is_given}, type).missing;
}

bool agoge_member_store(AgogeScalar scalar, const void *number, uint8_t *place, bool *is_set,
                        GError **error)
{
    const uint8_t *bytes = number;
    bool is_nan = isnan(agoge_scalar_read(scalar, number));
    if (is_nan && isnan(agoge_scalar_read(scalar, place)))
        return true;

    for (size_t i = 0; i < agoge_scalar_get_size(scalar); i++) {
        if (!is_set[i])
            place[i] = bytes[i];
        else if (!is_nan && place[i] != bytes[i])
            return agoge_fail(error, AGOGE_ERROR_INPUT,
                              "another member of the union gives these bytes another value; "
                              "give only one member");
        is_set[i] |= !is_nan;
    }
    return true;
}
