#include "analyzer/kernels.h"

#include "analyzer/body/read.h"
#include "analyzer/comments.h"
#include "analyzer/diagnostics.h"
#include "model/text.h"

typedef struct {
    AgogeUnit *unit;
    AgogeComments *comments;
    AgogeSignature *signature;
} Reader;

static void read_marks(Reader *reader, CXCursor function, unsigned index, AgogeParam *param)
{
    g_autoptr(GArray) comments = agoge_comments_of_param(reader->comments, function, index);

    for (guint i = 0; i < comments->len; i++) {
        const AgogeComment *comment = &g_array_index(comments, AgogeComment, i);
        g_autofree char *fault = agoge_apply_mark(param, comment->text);
        if (fault)
            agoge_report(reader->unit, agoge_signature_edit_diagnostics(reader->signature),
                         AGOGE_SEVERITY_WARNING, comment->location, fault);
    }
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

static void read_param(Reader *reader, CXCursor function, unsigned index, AgogeKernel *kernel)
{
    CXCursor cursor = clang_Cursor_getArgument(function, index);
    g_autofree char *name = agoge_clang_name(cursor);
    g_autofree char *numbered = g_strdup_printf("arg%u", index);
    AgogeParam param = {.name = *name ? name : numbered, .place = agoge_clang_cursor_place(cursor)};

    if (!agoge_param_read_type(function, index, &param)) {
        refuse(kernel, cursor, &param);
        return;
    }
    read_marks(reader, function, index, &param);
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
    g_autofree char *text = agoge_clang_print(function);
    g_auto(GStrv) parts = g_regex_split_simple(
        "\\(reqd_work_group_size\\((\\d+)U?, (\\d+)U?, (\\d+)U?\\)", text, G_REGEX_RAW, 0);

    if (g_strv_length(parts) < 4)
        return false;
    for (size_t i = 0; i < 3; i++)
        local[i] = g_ascii_strtoull(parts[i + 1], NULL, 10);
    return true;
}

static void read_body(CXCursor function, AgogeKernel *kernel)
{
    g_autofree AgogeUse *uses = g_new(AgogeUse, kernel->n_params);
    agoge_kernel_set_body(kernel,
                          agoge_read_body(function, kernel->params, kernel->n_params, uses));
    for (size_t i = 0; i < kernel->n_params; i++)
        agoge_kernel_edit_param(kernel, i)->use = uses[i];
}

static void read_kernel(Reader *reader, CXCursor function)
{
    g_autofree char *name = agoge_clang_name(function);
    AgogePlace place = agoge_clang_cursor_place(function);
    AgogeKernel *kernel = agoge_signature_add_kernel(reader->signature, name, &place);

    agoge_kernel_set_cast_alignment(kernel, agoge_find_cast_alignment(function));
    if (!read_required_local(function, kernel->required_local))
        read_required_local(clang_getCanonicalCursor(function), kernel->required_local);
    for (int i = 0; i < clang_Cursor_getNumArguments(function) && !kernel->problem; i++)
        read_param(reader, function, i, kernel);
    if (!kernel->problem)
        read_body(function, kernel);
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData reader)
{
    if (clang_isCursorDefinition(cursor) && agoge_clang_is_kernel(cursor))
        read_kernel(reader, cursor);
    return CXChildVisit_Continue;
}

AgogeSignature *agoge_read_signature(AgogeUnit *unit)
{
    g_autoptr(AgogeComments) comments = agoge_comments_new(unit);
    Reader reader = {unit, comments, agoge_signature_new()};

    agoge_report_unit(unit, agoge_signature_edit_diagnostics(reader.signature));
    agoge_report_undefined_externs(unit, agoge_signature_edit_diagnostics(reader.signature));
    clang_visitChildren(clang_getTranslationUnitCursor(unit), visit, &reader);
    return reader.signature;
}
