#include "analyzer/kernels.h"

/* Clang's own numbers for the address spaces. */
enum {
    CLANG_SPACE_GLOBAL = 1,
    CLANG_SPACE_LOCAL = 2,
    CLANG_SPACE_CONSTANT = 3,
};

#define IMAGE(clang_name, kind, name)                                      \
    {                                                                      \
        {CXType_OCLImage##clang_name##RW, CXType_OCLImage##clang_name##RO, \
         CXType_OCLImage##clang_name##WO},                                 \
            kind, name                                                     \
    }

static const struct {
    enum CXTypeKind by_access[3];
    AgogeImageKind kind;
    const char *name;
} images[] = {
    IMAGE(1d, AGOGE_IMAGE_1D, "image1d_t"),
    IMAGE(2d, AGOGE_IMAGE_2D, "image2d_t"),
    IMAGE(3d, AGOGE_IMAGE_3D, "image3d_t"),
    IMAGE(1dArray, AGOGE_IMAGE_1D_ARRAY, "image1d_array_t"),
    IMAGE(2dArray, AGOGE_IMAGE_2D_ARRAY, "image2d_array_t"),
};

static bool read_image(CXType type, AgogeParam *param)
{
    for (size_t i = 0; i < G_N_ELEMENTS(images); i++) {
        for (AgogeAccess access = 0; access <= AGOGE_ACCESS_WRITE_ONLY; access++) {
            if (images[i].by_access[access] != type.kind)
                continue;
            param->kind = AGOGE_KIND_IMAGE;
            param->space = AGOGE_SPACE_GLOBAL;
            param->access = access;
            param->image_kind = images[i].kind;
            param->type_name = images[i].name;
            return true;
        }
    }
    return false;
}

static bool read_pointer(CXType pointer, AgogeParam *param)
{
    CXType element = clang_getCanonicalType(clang_getPointeeType(pointer));
    unsigned space = clang_getAddressSpace(element);
    bool is_const = clang_isConstQualifiedType(element) || space == CLANG_SPACE_CONSTANT;

    param->kind = space == CLANG_SPACE_LOCAL ? AGOGE_KIND_LOCAL : AGOGE_KIND_BUFFER;
    param->space = space == CLANG_SPACE_LOCAL      ? AGOGE_SPACE_LOCAL
                   : space == CLANG_SPACE_CONSTANT ? AGOGE_SPACE_CONSTANT
                                                   : AGOGE_SPACE_GLOBAL;
    param->access = is_const ? AGOGE_ACCESS_READ_ONLY : AGOGE_ACCESS_READ_WRITE;

    /* Rows of floats, as in `global float m[4][4]`, are a buffer of floats. */
    while (element.kind == CXType_ConstantArray)
        element = clang_getCanonicalType(clang_getElementType(element));
    if (element.kind == CXType_Void)
        param->type = agoge_type_number(AGOGE_UCHAR, 1);
    else if (element.kind != CXType_Pointer)
        param->type = agoge_type_from_clang(element);
    return param->type != NULL;
}

bool agoge_param_read_type(CXCursor kernel, unsigned index, AgogeParam *param)
{
    /* In the function's canonical type, arrays have become pointers. */
    CXType type = clang_getArgType(clang_getCanonicalType(clang_getCursorType(kernel)), index);

    if (type.kind == CXType_Pointer)
        return read_pointer(type, param);
    if (read_image(type, param))
        return true;

    param->space = AGOGE_SPACE_PRIVATE;
    param->access = AGOGE_ACCESS_READ_ONLY;
    if (type.kind == CXType_OCLSampler) {
        param->kind = AGOGE_KIND_SAMPLER;
        param->type_name = "sampler_t";
        return true;
    }
    param->kind = AGOGE_KIND_SCALAR;
    param->type = agoge_type_from_clang(type);
    return param->type != NULL;
}
