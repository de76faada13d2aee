#include "analyzer/kernels.h"

#include "analyzer/tokens.h"
#include "model/text.h"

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
    g_autofree char *name = agoge_clang_name(cursor);
    g_autofree char *numbered = g_strdup_printf("arg%u", index);
    AgogeParam param = {.name = *name ? name : numbered, .place = agoge_clang_cursor_place(cursor)};

    if (!agoge_param_read_type(function, index, &param)) {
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

static void read_kernel(CXCursor function, GHashTable *files, AgogeSignature *signature)
{
    g_autofree char *name = agoge_clang_name(function);
    AgogePlace place = agoge_clang_cursor_place(function);
    AgogeKernel *kernel = agoge_signature_add_kernel(signature, name, &place);

    agoge_kernel_set_cast_alignment(kernel, agoge_find_cast_alignment(function));
    if (!read_required_local(function, kernel->required_local))
        read_required_local(clang_getCanonicalCursor(function), kernel->required_local);
    for (int i = 0; i < clang_Cursor_getNumArguments(function) && !kernel->problem; i++)
        read_param(function, i, files, kernel, agoge_signature_edit_diagnostics(signature));
    if (!kernel->problem)
        agoge_read_body(function, kernel);
}

void agoge_read_kernels(AgogeUnit *unit, AgogeSignature *signature)
{
    g_autoptr(GHashTable) files =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)agoge_tokens_free);
    g_autoptr(GArray) cursors = agoge_clang_children(clang_getTranslationUnitCursor(unit));

    agoge_report_undefined_externs(unit, agoge_signature_edit_diagnostics(signature));
    for (guint i = 0; i < cursors->len; i++) {
        if (agoge_clang_is_kernel(CHILD(cursors, i)) && clang_isCursorDefinition(CHILD(cursors, i)))
            read_kernel(CHILD(cursors, i), files, signature);
    }
}
