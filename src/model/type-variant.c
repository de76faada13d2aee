/* These bytes also come from files, so reading them checks what the rest of the code relies on. */
#include "model/leaf.h"
#include "model/type.h"

/* A type is one of these four, nested as "v". */
#define NUMBER_VARIANT "s"
#define ENUM_VARIANT "(ssa(sx))"
#define STRUCT_VARIANT "(stta(stv))"
#define ARRAY_VARIANT "(tv)"

GVariant *agoge_type_to_variant(const AgogeType *type)
{
    GVariantBuilder parts;

    if (type->kind == AGOGE_TYPE_ARRAY)
        return g_variant_new(ARRAY_VARIANT, (guint64)type->length,
                             agoge_type_to_variant(type->element));

    if (type->kind == AGOGE_TYPE_STRUCT) {
        g_variant_builder_init(&parts, G_VARIANT_TYPE("a(stv)"));
        for (size_t i = 0; i < type->n_fields; i++) {
            const AgogeField *field = &type->fields[i];
            g_variant_builder_add(&parts, "(stv)", field->name, (guint64)field->offset,
                                  agoge_type_to_variant(field->type));
        }
        return g_variant_new(STRUCT_VARIANT, type->name, (guint64)type->size,
                             (guint64)type->alignment, &parts);
    }

    const AgogeType *plain = agoge_type_number(type->scalar, type->width);
    if (type == plain)
        return g_variant_new_string(type->name);

    g_variant_builder_init(&parts, G_VARIANT_TYPE("a(sx)"));
    for (size_t i = 0; i < type->n_enumerators; i++)
        g_variant_builder_add(&parts, "(sx)", type->enumerators[i].name,
                              (gint64)type->enumerators[i].value);
    return g_variant_new(ENUM_VARIANT, type->name, plain->name, &parts);
}

static const AgogeType *read_type(GVariant *variant, unsigned depth);

static const AgogeType *read_enum(GVariant *variant)
{
    const char *name;
    const char *plain_name;
    g_autoptr(GVariantIter) iter = NULL;
    g_variant_get(variant, "(&s&sa(sx))", &name, &plain_name, &iter);

    const AgogeType *plain = agoge_type_from_name(plain_name);
    if (!plain || plain->width != 1 || agoge_scalar_is_float(plain->scalar))
        return NULL;

    size_t count = g_variant_iter_n_children(iter);
    g_autofree AgogeEnumerator *enumerators = g_new0(AgogeEnumerator, count);
    for (size_t i = 0; i < count; i++)
        g_variant_iter_next(iter, "(&sx)", &enumerators[i].name, &enumerators[i].value);
    return agoge_type_enum(name, plain->scalar, enumerators, count);
}

static const AgogeType *read_struct(GVariant *variant, unsigned depth)
{
    const char *name;
    guint64 size;
    guint64 alignment;
    g_autoptr(GVariantIter) iter = NULL;
    g_variant_get(variant, "(&stta(stv))", &name, &size, &alignment, &iter);

    size_t count = g_variant_iter_n_children(iter);
    g_autofree AgogeField *fields = g_new0(AgogeField, count);
    for (size_t i = 0; i < count; i++) {
        guint64 offset = 0;
        g_autoptr(GVariant) inner = NULL;
        g_variant_iter_next(iter, "(&stv)", &fields[i].name, &offset, &inner);
        fields[i].offset = offset;
        fields[i].type = read_type(inner, depth + 1);
    }
    return agoge_type_struct(name, size, alignment, fields, count);
}

static const AgogeType *read_type(GVariant *variant, unsigned depth)
{
    if (depth > AGOGE_MAX_TYPE_DEPTH)
        return NULL;
    if (g_variant_is_of_type(variant, G_VARIANT_TYPE(NUMBER_VARIANT)))
        return agoge_type_from_name(g_variant_get_string(variant, NULL));
    if (g_variant_is_of_type(variant, G_VARIANT_TYPE(ENUM_VARIANT)))
        return read_enum(variant);
    if (g_variant_is_of_type(variant, G_VARIANT_TYPE(STRUCT_VARIANT)))
        return read_struct(variant, depth);
    if (!g_variant_is_of_type(variant, G_VARIANT_TYPE(ARRAY_VARIANT)))
        return NULL;

    guint64 length;
    g_autoptr(GVariant) element = NULL;
    g_variant_get(variant, ARRAY_VARIANT, &length, &element);
    return agoge_type_array(read_type(element, depth + 1), length);
}

const AgogeType *agoge_type_from_variant(GVariant *variant)
{
    const AgogeType *type = read_type(variant, 0);
    return type && agoge_type_is_manageable(type) ? type : NULL;
}
