#include "model/type.h"

#include <inttypes.h>
#include <string.h>

#define N_SCALARS (AGOGE_DOUBLE + 1)

static const unsigned widths[] = {1, 2, 3, 4, 8, 16};
static AgogeType numbers[N_SCALARS][G_N_ELEMENTS(widths)];

size_t agoge_scalar_get_size(AgogeScalar scalar)
{
    static const uint8_t sizes[] = {1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8};
    return sizes[scalar];
}

bool agoge_scalar_is_float(AgogeScalar scalar)
{
    return scalar == AGOGE_HALF || scalar == AGOGE_FLOAT || scalar == AGOGE_DOUBLE;
}

bool agoge_scalar_is_signed(AgogeScalar scalar)
{
    return scalar != AGOGE_UCHAR && scalar != AGOGE_USHORT && scalar != AGOGE_UINT &&
           scalar != AGOGE_ULONG;
}

static void make_numbers(void)
{
    static const char *const scalar_names[] = {"char", "uchar", "short", "ushort", "int",   "uint",
                                               "long", "ulong", "half",  "float",  "double"};
    static char names[N_SCALARS][G_N_ELEMENTS(widths)][sizeof "ushort16"];
    static gsize made;

    if (!g_once_init_enter(&made))
        return;
    for (AgogeScalar scalar = 0; scalar < N_SCALARS; scalar++) {
        for (size_t i = 0; i < G_N_ELEMENTS(widths); i++) {
            unsigned width = widths[i];
            size_t size = agoge_scalar_get_size(scalar) * (width == 3 ? 4 : width);
            /* A precision of 0 prints nothing for 0. */
            g_snprintf(names[scalar][i], sizeof names[scalar][i], "%s%.0u", scalar_names[scalar],
                       width == 1 ? 0 : width);
            numbers[scalar][i] = (AgogeType){.kind = AGOGE_TYPE_NUMBER,
                                             .name = names[scalar][i],
                                             .size = size,
                                             .alignment = size,
                                             .scalar = scalar,
                                             .width = width};
        }
    }
    g_once_init_leave(&made, 1);
}

const AgogeType *agoge_type_number(AgogeScalar scalar, unsigned width)
{
    make_numbers();
    for (size_t i = 0; i < G_N_ELEMENTS(widths) && (unsigned)scalar < N_SCALARS; i++) {
        if (widths[i] == width)
            return &numbers[scalar][i];
    }
    return NULL;
}

const AgogeType *agoge_type_from_name(const char *name)
{
    make_numbers();
    for (AgogeScalar scalar = 0; scalar < N_SCALARS; scalar++) {
        for (size_t i = 0; i < G_N_ELEMENTS(widths); i++) {
            if (g_str_equal(numbers[scalar][i].name, name))
                return &numbers[scalar][i];
        }
    }
    return NULL;
}

/* The types inside are interned already, so their addresses identify them. */
static char *identity_of(const AgogeType *type)
{
    GString *key = g_string_new(NULL);

    g_string_printf(key, "%d %s\n%zu %zu %d %p %zu", type->kind, type->name, type->size,
                    type->alignment, type->scalar, (const void *)type->element, type->length);
    for (size_t i = 0; i < type->n_fields; i++) {
        const AgogeField *field = &type->fields[i];
        g_string_append_printf(key, "\n%s\n%p %zu", field->name, (const void *)field->type,
                               field->offset);
    }
    for (size_t i = 0; i < type->n_enumerators; i++)
        g_string_append_printf(key, "\n%s\n%" PRId64, type->enumerators[i].name,
                               type->enumerators[i].value);
    return g_string_free(key, FALSE);
}

static AgogeType *copy_forever(const AgogeType *draft)
{
    AgogeType *type = g_memdup2(draft, sizeof *draft);
    AgogeField *fields = g_memdup2(draft->fields, draft->n_fields * sizeof *fields);
    AgogeEnumerator *enumerators =
        g_memdup2(draft->enumerators, draft->n_enumerators * sizeof *enumerators);

    type->name = g_intern_string(draft->name);
    for (size_t i = 0; i < draft->n_fields; i++)
        fields[i].name = g_intern_string(fields[i].name);
    for (size_t i = 0; i < draft->n_enumerators; i++)
        enumerators[i].name = g_intern_string(enumerators[i].name);
    type->fields = fields;
    type->enumerators = enumerators;
    return type;
}

static const AgogeType *intern(const AgogeType *draft)
{
    static GMutex lock;
    static GHashTable *types;
    g_autofree char *identity = identity_of(draft);

    g_mutex_lock(&lock);
    if (!types)
        types = g_hash_table_new(g_str_hash, g_str_equal);
    AgogeType *type = g_hash_table_lookup(types, identity);
    if (!type) {
        type = copy_forever(draft);
        g_hash_table_insert(types, g_steal_pointer(&identity), type);
    }
    g_mutex_unlock(&lock);
    return type;
}

const AgogeType *agoge_type_enum(const char *name, AgogeScalar scalar,
                                 const AgogeEnumerator *enumerators, size_t count)
{
    AgogeType draft = *agoge_type_number(scalar, 1);
    draft.name = name;
    draft.enumerators = enumerators;
    draft.n_enumerators = count;
    return intern(&draft);
}

const AgogeType *agoge_type_struct(const char *name, size_t size, size_t alignment,
                                   const AgogeField *fields, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!fields[i].type || fields[i].offset > size ||
            fields[i].type->size > size - fields[i].offset)
            return NULL;
    }
    return intern(&(AgogeType){.kind = AGOGE_TYPE_STRUCT,
                               .name = name,
                               .size = size,
                               .alignment = MAX(alignment, 1),
                               .n_fields = count,
                               .fields = fields});
}

const AgogeType *agoge_type_array(const AgogeType *element, size_t length)
{
    size_t size;
    if (!element || !g_size_checked_mul(&size, element->size, length))
        return NULL;

    /* C puts the outer length first: two of int[3] are int[2][3]. */
    int base = (int)strcspn(element->name, "[");
    g_autofree char *name =
        g_strdup_printf("%.*s[%zu]%s", base, element->name, length, element->name + base);
    return intern(&(AgogeType){.kind = AGOGE_TYPE_ARRAY,
                               .name = name,
                               .size = size,
                               .alignment = element->alignment,
                               .element = element,
                               .length = length});
}

bool agoge_type_contains(const AgogeType *type, AgogeScalar scalar)
{
    if (type->kind == AGOGE_TYPE_NUMBER)
        return type->scalar == scalar;
    if (type->kind == AGOGE_TYPE_ARRAY)
        return agoge_type_contains(type->element, scalar);
    for (size_t i = 0; i < type->n_fields; i++) {
        if (agoge_type_contains(type->fields[i].type, scalar))
            return true;
    }
    return false;
}

size_t agoge_type_count_used_bytes(const AgogeType *type)
{
    if (type->kind == AGOGE_TYPE_ARRAY)
        return type->length * agoge_type_count_used_bytes(type->element);
    size_t bytes =
        type->kind == AGOGE_TYPE_NUMBER ? type->width * agoge_scalar_get_size(type->scalar) : 0;
    for (size_t i = 0; i < type->n_fields; i++)
        bytes += agoge_type_count_used_bytes(type->fields[i].type);
    return bytes;
}

const char **agoge_type_name_fields(const AgogeType *type)
{
    const char **names = g_new0(const char *, type->n_fields + 1);

    for (size_t i = 0; i < type->n_fields; i++)
        names[i] = type->fields[i].name;
    return names;
}
