#include "analyzer/kernels.h"
#include "model/leaf.h"
#include "model/text.h"
#include "model/type.h"

/* Fields in all, since a few lines of nested structs can spell out billions. */
#define MOST_FIELDS 65536

typedef struct {
    unsigned depth;
    unsigned fields_left;
} Limits;

typedef struct {
    GArray *fields;
    size_t base; /* the offset of the anonymous member that is being read */
    Limits *limits;
    bool failed;
} FieldReader;

static const AgogeType *convert(CXType type, Limits *limits);

/* `typedef struct {...} Name` is called by its typedef. */
static const char *tag_name(CXCursor declaration, const char *fallback)
{
    const char *name = agoge_clang_name(declaration);
    return agoge_is_identifier(name) ? name : fallback;
}

static const AgogeType *convert_enum(CXType type, Limits *limits)
{
    CXCursor declaration = clang_getTypeDeclaration(type);
    const AgogeType *plain = convert(clang_getEnumDeclIntegerType(declaration), limits);
    if (!plain)
        return NULL;

    g_autoptr(GArray) children = agoge_clang_children(declaration);
    g_autofree AgogeEnumerator *enumerators = g_new(AgogeEnumerator, children->len);
    size_t count = 0;
    for_each_in (CXCursor, child, children) {
        if (child->kind != CXCursor_EnumConstantDecl)
            continue;
        int64_t value = agoge_scalar_is_signed(plain->scalar)
                            ? clang_getEnumConstantDeclValue(*child)
                            : (int64_t)clang_getEnumConstantDeclUnsignedValue(*child);
        enumerators[count++] = (AgogeEnumerator){agoge_clang_name(*child), value};
    }
    return agoge_type_enum(tag_name(declaration, "enum"), plain->scalar, enumerators, count);
}

static enum CXVisitorResult read_field(CXCursor field, CXClientData data)
{
    FieldReader *reader = data;
    CXType type = clang_getCanonicalType(clang_getCursorType(field));
    long long bits = clang_Cursor_getOffsetOfField(field);

    if (bits < 0 || clang_Cursor_isBitField(field) || reader->limits->fields_left == 0) {
        reader->failed = true;
        return CXVisit_Break;
    }
    reader->limits->fields_left--;

    size_t outer = reader->base;
    size_t offset = outer + (size_t)bits / 8;
    if (clang_Cursor_isAnonymousRecordDecl(clang_getTypeDeclaration(type))) {
        /* Its fields count as those of the struct around it, as they do in C. */
        reader->base = offset;
        clang_Type_visitFields(type, read_field, reader);
        reader->base = outer;
    } else {
        AgogeField read = {agoge_clang_name(field), convert(type, reader->limits), offset};
        g_array_append_val(reader->fields, read);
        reader->failed = !read.type;
    }
    return reader->failed ? CXVisit_Break : CXVisit_Continue;
}

static const AgogeType *convert_struct(CXType type, Limits *limits)
{
    CXCursor declaration = clang_getTypeDeclaration(type);
    long long size = clang_Type_getSizeOf(type);
    if (size <= 0)
        return NULL;

    g_autoptr(GArray) fields = g_array_new(FALSE, FALSE, sizeof(AgogeField));
    FieldReader reader = {.fields = fields, .limits = limits};
    clang_Type_visitFields(type, read_field, &reader);
    if (reader.failed)
        return NULL;

    bool is_union = declaration.kind == CXCursor_UnionDecl;
    return agoge_type_struct(tag_name(declaration, is_union ? "union" : "struct"), size,
                             clang_Type_getAlignOf(type), (const AgogeField *)fields->data,
                             fields->len);
}

static const AgogeType *convert_canonical(CXType type, Limits *limits)
{
    const AgogeType *element;
    AgogeScalar scalar;

    switch (type.kind) {
    case CXType_ExtVector:
    case CXType_Vector:
        element = convert(clang_getElementType(type), limits);
        return element ? agoge_type_number(element->scalar, clang_getNumElements(type)) : NULL;
    case CXType_ConstantArray:
        element = convert(clang_getElementType(type), limits);
        return agoge_type_array(element, clang_getNumElements(type));
    case CXType_Atomic:
        return convert(clang_Type_getValueType(type), limits);
    case CXType_Pointer:
        return agoge_type_from_name(clang_Type_getSizeOf(type) == 4 ? "uint" : "ulong");
    case CXType_Enum:
        return convert_enum(type, limits);
    case CXType_Record:
        return convert_struct(type, limits);
    default:
        return agoge_scalar_from_clang(type.kind, &scalar) ? agoge_type_number(scalar, 1) : NULL;
    }
}

static const AgogeType *convert(CXType type, Limits *limits)
{
    if (limits->depth >= AGOGE_MAX_TYPE_DEPTH)
        return NULL;
    limits->depth++;
    const AgogeType *converted = convert_canonical(clang_getCanonicalType(type), limits);
    limits->depth--;
    return converted;
}

const AgogeType *agoge_type_from_clang(CXType type)
{
    const AgogeType *converted = convert(type, &(Limits){.fields_left = MOST_FIELDS});
    return converted && agoge_type_is_manageable(converted) ? converted : NULL;
}
