#include "analyzer/kernels.h"

#include "model/text.h"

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
    param->space = agoge_clang_space(element) ?: AGOGE_SPACE_GLOBAL;
    bool is_const = clang_isConstQualifiedType(element) || param->space == AGOGE_SPACE_CONSTANT;

    param->kind = param->space == AGOGE_SPACE_LOCAL ? AGOGE_KIND_LOCAL : AGOGE_KIND_BUFFER;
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

/* Fills in all that follows from the type of a kernel's parameter. False if Agoge cannot pass it.
 */
static bool read_param_type(CXCursor kernel, unsigned index, AgogeParam *param)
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

static void refuse(AgogeKernel *kernel, CXCursor cursor, const AgogeParam *param)
{
    CXType type = clang_getCursorType(cursor);
    g_autofree char *spelling = agoge_clang_take(clang_getTypeSpelling(type));
    g_autofree char *type_name = agoge_to_utf8(spelling, -1);
    g_autofree char *message = g_strdup_printf(
        "kernel '%s' cannot be run: Agoge cannot pass '%s', of type '%s'; it passes numbers, "
        "complete structs, pointers to them, images and samplers",
        kernel->name, param->name, type_name);
    agoge_kernel_set_problem(kernel, &param->place, message);
}

static void read_param(CXCursor function, unsigned index, GHashTable *files, AgogeKernel *kernel,
                       AgogeDiagnostics *list)
{
    CXCursor cursor = clang_Cursor_getArgument(function, index);
    const char *name = agoge_clang_name(cursor);
    g_autofree char *numbered = g_strdup_printf("arg%u", index);
    AgogeParam param = {.name = *name ? name : numbered, .place = agoge_clang_cursor_place(cursor)};

    if (!read_param_type(function, index, &param)) {
        refuse(kernel, cursor, &param);
        return;
    }
    agoge_read_marks(function, index, files, &param, list);
    g_autofree char *size =
        param.size_mark ? agoge_expand_constants(function, param.size_mark) : NULL;
    param.size_mark = size;
    if (param.kind == AGOGE_KIND_IMAGE)
        param.pixel_access = agoge_find_pixel_access(function, index);
    agoge_kernel_add_param(kernel, &param);
}

/* libclang shows this attribute only in print, where its arguments are evaluated. */
static bool read_required_local(CXCursor function, size_t local[3])
{
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(function);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, 1);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_AnonymousTagLocations, 0);
    g_autofree char *text = agoge_clang_take(clang_getCursorPrettyPrinted(function, policy));
    clang_PrintingPolicy_dispose(policy);

    g_auto(GStrv) parts = g_regex_split_simple(
        "\\(reqd_work_group_size\\((\\d+)U?, (\\d+)U?, (\\d+)U?\\)", text, G_REGEX_RAW, 0);

    if (g_strv_length(parts) < 4)
        return false;
    for (size_t i = 0; i < 3; i++)
        local[i] = g_ascii_strtoull(parts[i + 1], NULL, 10);
    return true;
}

static AgogeKernel *read_kernel(CXCursor function, GHashTable *files, AgogeSignature *signature)
{
    AgogePlace place = agoge_clang_cursor_place(function);
    AgogeKernel *kernel = agoge_signature_add_kernel(signature, agoge_clang_name(function), &place);

    if (!read_required_local(function, kernel->required_local))
        read_required_local(clang_getCanonicalCursor(function), kernel->required_local);
    for (int i = 0; i < clang_Cursor_getNumArguments(function) && !kernel->problem; i++)
        read_param(function, i, files, kernel, agoge_signature_edit_diagnostics(signature));
    if (!kernel->problem)
        agoge_read_body(function, kernel);
    return kernel;
}

static GHashTable *files_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)agoge_tokens_free);
}

AgogeKernel *agoge_read_kernel(CXCursor function, AgogeSignature *signature)
{
    g_autoptr(GHashTable) files = files_new();
    return read_kernel(function, files, signature);
}

/* OpenCL leaves that to the driver. */
static bool refuse_called_local(CXCursor function, AgogeSignature *signature)
{
    CXCursor variable = agoge_find_called_local(function);
    if (clang_Cursor_isNull(variable))
        return false;

    AgogePlace own = agoge_clang_cursor_place(function), place = agoge_clang_cursor_place(variable);
    g_autofree char *message = g_strdup_printf(
        "kernel '%s' calls a kernel with the local variable '%s', which PoCL lets all work-groups "
        "share; declare it in the caller, and pass a pointer",
        agoge_clang_name(function), agoge_clang_name(variable));
    agoge_kernel_set_problem(
        agoge_signature_add_kernel(signature, agoge_clang_name(function), &own), &place, message);
    return true;
}

void agoge_read_kernels(AgogeUnit *unit, bool is_for_pocl, AgogeSignature *signature)
{
    g_autoptr(GHashTable) files = files_new();
    g_autoptr(GArray) cursors = agoge_clang_children(clang_getTranslationUnitCursor(unit));

    agoge_report_undefined_externs(unit, agoge_signature_edit_diagnostics(signature));
    for_each_in (CXCursor, cursor, cursors)
        if (agoge_clang_is_kernel(*cursor) && clang_isCursorDefinition(*cursor) &&
            !(is_for_pocl && refuse_called_local(*cursor, signature)))
            read_kernel(*cursor, files, signature);
}
