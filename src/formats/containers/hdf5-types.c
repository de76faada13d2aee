/* HDF5's types and ours. libhdf5 converts byte orders and layouts as it reads. */
#include <string.h>

#include "formats/containers/hdf5-module.h"

#define MOST_DEPTH 16
#define LARGEST_ELEMENT ((size_t)1 << 20)

static hid_t make_half(void)
{
    hid_t half = H5Tcopy(H5T_NATIVE_FLOAT);

    H5Tset_fields(half, 15, 10, 5, 0, 10);
    H5Tset_size(half, 2);
    H5Tset_ebias(half, 15);
    return half;
}

static hid_t make_scalar(AgogeScalar scalar)
{
    const hid_t natives[] = {[AGOGE_CHAR] = H5T_NATIVE_INT8,   [AGOGE_UCHAR] = H5T_NATIVE_UINT8,
                             [AGOGE_SHORT] = H5T_NATIVE_INT16, [AGOGE_USHORT] = H5T_NATIVE_UINT16,
                             [AGOGE_INT] = H5T_NATIVE_INT32,   [AGOGE_UINT] = H5T_NATIVE_UINT32,
                             [AGOGE_LONG] = H5T_NATIVE_INT64,  [AGOGE_ULONG] = H5T_NATIVE_UINT64,
                             [AGOGE_FLOAT] = H5T_NATIVE_FLOAT, [AGOGE_DOUBLE] = H5T_NATIVE_DOUBLE};
    return scalar == AGOGE_HALF ? make_half() : H5Tcopy(natives[scalar]);
}

/* Takes `element`. */
static hid_t make_array(hid_t element, size_t length)
{
    g_auto(Hdf5Id) own = element;
    return own < 0 ? H5I_INVALID_HID : H5Tarray_create2(own, 1, &(hsize_t){length});
}

/* Fields that overlap fail to be inserted, and 3-vectors cannot follow each other. */
hid_t hdf5_make_type(const AgogeType *type)
{
    if (type->kind == AGOGE_TYPE_NUMBER)
        return type->width == 1 ? make_scalar(type->scalar)
                                : make_array(make_scalar(type->scalar), type->width);
    if (type->kind == AGOGE_TYPE_ARRAY)
        return type->element->kind == AGOGE_TYPE_NUMBER && type->element->width == 3
                   ? H5I_INVALID_HID
                   : make_array(hdf5_make_type(type->element), type->length);

    hid_t record = H5Tcreate(H5T_COMPOUND, type->size);
    for (size_t i = 0; i < type->n_fields && record > 0; i++) {
        g_auto(Hdf5Id) field = hdf5_make_type(type->fields[i].type);
        if (field < 0 || H5Tinsert(record, type->fields[i].name, type->fields[i].offset, field) < 0)
            hdf5_release(&record);
    }
    return record;
}

/* A type on both sides. `type` is NULL if there is none. */
typedef struct {
    const AgogeType *type;
    hid_t memory;
} TypePair;

static TypePair translate(const AgogeTypeMakers *make, hid_t stored, unsigned depth);

static AgogeScalar find_integer(size_t size, bool is_signed)
{
    static const AgogeScalar scalars[][2] = {{AGOGE_UCHAR, AGOGE_CHAR},
                                             {AGOGE_USHORT, AGOGE_SHORT},
                                             {AGOGE_UINT, AGOGE_INT},
                                             {AGOGE_ULONG, AGOGE_LONG}};
    return scalars[(size > 1) + (size > 2) + (size > 4)][is_signed];
}

static TypePair translate_number(const AgogeTypeMakers *make, hid_t stored)
{
    size_t size = H5Tget_size(stored), exponent_bits = 0;
    H5T_class_t class = H5Tget_class(stored);

    /* libhdf5 would read past a number whose bits are said to lie outside it. */
    if (class != H5T_ENUM && H5Tget_precision(stored) + (size_t)H5Tget_offset(stored) > 8 * size)
        return (TypePair){0};
    if (class == H5T_FLOAT) {
        H5Tget_fields(stored, NULL, NULL, &exponent_bits, NULL, NULL);
        AgogeScalar scalar = size == 2 && exponent_bits == 5 ? AGOGE_HALF
                             : size <= 4                     ? AGOGE_FLOAT
                                                             : AGOGE_DOUBLE;
        return (TypePair){make->number(scalar, 1), make_scalar(scalar)};
    }
    if (size > 8)
        return (TypePair){0};

    AgogeScalar scalar =
        find_integer(size, class != H5T_BITFIELD && H5Tget_sign(stored) == H5T_SGN_2);
    return (TypePair){make->number(scalar, 1), class == H5T_BITFIELD
                                                   ? H5Tget_native_type(stored, H5T_DIR_ASCEND)
                                                   : make_scalar(scalar)};
}

static TypePair translate_array(const AgogeTypeMakers *make, hid_t stored, unsigned depth)
{
    hsize_t sizes[H5S_MAX_RANK];
    int rank = H5Tget_array_ndims(stored) <= H5S_MAX_RANK ? H5Tget_array_dims2(stored, sizes) : -1;
    g_auto(Hdf5Id) base = H5Tget_super(stored);
    TypePair pair = rank > 0 ? translate(make, base, depth + 1) : (TypePair){0};
    g_auto(Hdf5Id) element = pair.memory;

    for (int axis = rank; axis-- > 0 && pair.type;)
        pair.type = make->array(pair.type, sizes[axis]);
    pair.memory = pair.type ? H5Tarray_create2(element, (unsigned)rank, sizes) : H5I_INVALID_HID;
    return pair;
}

/* h5py's and MATLAB's names for the parts of a complex number. */
static bool is_complex(const AgogeField *fields, size_t count)
{
    return count == 2 && fields[0].type == fields[1].type &&
           fields[0].type->kind == AGOGE_TYPE_NUMBER &&
           ((g_str_equal(fields[0].name, "r") && g_str_equal(fields[1].name, "i")) ||
            (g_str_equal(fields[0].name, "real") && g_str_equal(fields[1].name, "imag")));
}

static TypePair translate_record(const AgogeTypeMakers *make, hid_t stored, unsigned depth)
{
    int count = H5Tget_nmembers(stored);
    g_autofree AgogeField *fields = g_new0(AgogeField, MAX(count, 1));
    TypePair pair = {.memory = H5Tcreate(H5T_COMPOUND, 1)};
    size_t size = 0;

    for (unsigned i = 0; (int)i < count; i++) {
        g_auto(Hdf5Id) member = H5Tget_member_type(stored, i);
        TypePair field = translate(make, member, depth + 1);
        g_auto(Hdf5Id) field_memory = field.memory;
        char *name = H5Tget_member_name(stored, i);

        fields[i] = (AgogeField){g_intern_string(name), field.type, size};
        H5free_memory(name);
        if (!field.type || !fields[i].name ||
            H5Tget_member_offset(stored, i) + H5Tget_size(member) > H5Tget_size(stored) ||
            H5Tset_size(pair.memory, size + field.type->size) < 0 ||
            H5Tinsert(pair.memory, fields[i].name, size, field_memory) < 0)
            return pair;
        size += field.type->size;
    }
    if (count > 0)
        pair.type = is_complex(fields, (size_t)count)
                        ? make->array(fields[0].type, 2)
                        : make->record("record", size, 1, fields, (size_t)count);
    return pair;
}

static TypePair translate(const AgogeTypeMakers *make, hid_t stored, unsigned depth)
{
    size_t size = H5Tget_size(stored);
    TypePair pair = {0};

    switch (depth > MOST_DEPTH || size == 0 || size > LARGEST_ELEMENT ? H5T_NO_CLASS
                                                                      : H5Tget_class(stored)) {
    case H5T_INTEGER:
    case H5T_FLOAT:
    case H5T_ENUM:
    case H5T_BITFIELD:
        pair = translate_number(make, stored);
        break;
    case H5T_STRING:
    case H5T_OPAQUE:
        if (H5Tis_variable_str(stored) <= 0)
            pair = (TypePair){make->array(make->number(AGOGE_UCHAR, 1), size), H5Tcopy(stored)};
        break;
    case H5T_ARRAY:
        pair = translate_array(make, stored, depth);
        break;
    case H5T_COMPOUND:
        pair = translate_record(make, stored, depth);
        break;
    default:
        break;
    }
    if (!pair.type || pair.memory < 0 || H5Tget_size(pair.memory) != pair.type->size) {
        hdf5_release(&pair.memory);
        pair.type = NULL;
    }
    return pair;
}

hid_t hdf5_describe_element(const AgogeHdf5File *file, hid_t stored, AgogeArrayForm *form)
{
    TypePair pair = translate(file->types, stored, 0);
    size_t lengths[MOST_DEPTH * H5S_MAX_RANK + 2];
    unsigned count = 0;

    *form = (AgogeArrayForm){pair.type,
                             .flags = H5Tget_class(stored) == H5T_STRING ? AGOGE_ARRAY_TEXT : 0};
    for (; form->type && form->type->kind == AGOGE_TYPE_ARRAY && count < G_N_ELEMENTS(lengths);
         form->type = form->type->element)
        lengths[count++] = form->type->length;
    if (count > AGOGE_MAX_RANK)
        hdf5_release(&pair.memory);
    while (pair.memory > 0 && count > 0)
        form->shape.size[form->shape.rank++] = lengths[--count];
    return pair.memory;
}
