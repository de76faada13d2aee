#include <agoge/unstable/series.h>

size_t agoge_type_count_components(const AgogeType *type)
{
    if (type->kind == AGOGE_TYPE_NUMBER)
        return type->width;
    if (type->kind == AGOGE_TYPE_ARRAY)
        return type->length * agoge_type_count_components(type->element);

    size_t count = 0;
    for (size_t i = 0; i < type->n_fields; i++)
        count += agoge_type_count_components(type->fields[i].type);
    return count;
}

/* Leaves in `index` the component's place within the field. */
static const AgogeField *find_field(const AgogeType *type, size_t *index)
{
    const AgogeField *field = type->fields;
    for (size_t count; *index >= (count = agoge_type_count_components(field->type)); field++)
        *index -= count;
    return field;
}

static void append_member(GString *name, const char *member)
{
    if (name)
        g_string_append_printf(name, name->len > 0 ? ".%s" : "%s", member);
}

/* `name` may be NULL. */
static AgogeComponent descend(const AgogeType *type, size_t index, GString *name)
{
    size_t offset = 0;

    while (type->kind != AGOGE_TYPE_NUMBER) {
        if (type->kind == AGOGE_TYPE_STRUCT) {
            const AgogeField *field = find_field(type, &index);
            append_member(name, field->name);
            offset += field->offset;
            type = field->type;
        } else {
            type = type->element;
            size_t each = MAX(agoge_type_count_components(type), 1);
            if (name)
                g_string_append_printf(name, "[%zu]", index / each);
            offset += index / each * type->size;
            index %= each;
        }
    }
    if (type->width > 4)
        append_member(name, (char[]){'s', "0123456789abcdef"[index], '\0'});
    else if (type->width > 1)
        append_member(name, (char[]){"xyzw"[index], '\0'});
    return (AgogeComponent){type, (unsigned)index,
                            offset + index * agoge_scalar_get_size(type->scalar)};
}

AgogeComponent agoge_type_get_component(const AgogeType *type, size_t index)
{
    g_assert(index < agoge_type_count_components(type));
    return descend(type, index, NULL);
}

char *agoge_type_name_component(const AgogeType *type, size_t index)
{
    g_return_val_if_fail(index < agoge_type_count_components(type), NULL);

    GString *name = g_string_new(NULL);
    descend(type, index, name);
    return g_string_free(name, FALSE);
}
