#include "formats/layout.h"

#include "model/array.h"
#include "model/axes.h"

const AgogeType *agoge_layout_get_parts(const AgogeType *type, size_t *count)
{
    if (type->kind == AGOGE_TYPE_ARRAY) {
        *count = type->length;
        return type->element;
    }
    *count = type->width;
    bool is_vector = type->kind == AGOGE_TYPE_NUMBER && type->width > 1;
    return is_vector ? agoge_type_number(type->scalar, 1) : NULL;
}

const AgogeType *agoge_layout_split(const AgogeType *type, AgogeShape *shape)
{
    size_t count;

    for (const AgogeType *part; (part = agoge_layout_get_parts(type, &count)); type = part)
        *shape = agoge_shape_with_first_axis(shape, count);
    return type;
}

AgogeArray *agoge_layout_unpack(const AgogeArray *array, GError **error)
{
    const AgogeType *type = agoge_array_get_type(array);
    AgogeShape shape = *agoge_array_get_shape(array);

    for (; type->kind == AGOGE_TYPE_ARRAY; type = type->element)
        shape = agoge_shape_with_first_axis(&shape, type->length);
    g_autoptr(AgogeArray) view = agoge_array_view((AgogeArray *)array, type, &shape, 0);
    agoge_array_set_flags(view, agoge_array_get_flags(array));
    agoge_array_calibrate_like(view, array);
    return agoge_array_unpack_vectors(view, error);
}

const AgogeType *agoge_layout_pack_struct(const char *name, GArray *fields)
{
    size_t size = 0;

    for (size_t i = 0; i < fields->len; i++) {
        AgogeField *field = &g_array_index(fields, AgogeField, i);
        field->offset = size;
        if (!g_size_checked_add(&size, size, field->type->size))
            return NULL;
    }
    return agoge_type_struct(name, size, 1, (const AgogeField *)(void *)fields->data, fields->len);
}
