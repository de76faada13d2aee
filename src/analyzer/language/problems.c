#include "analyzer/kernels.h"
#include "analyzer/language/language.h"

/* The token at the place, or one byte where there is none. */
static AgogeRange token_range(AgogeUnit *unit, AgogePlace place)
{
    if (!place.file)
        return (AgogeRange){place, place.line, 0};

    CXSourceLocation location =
        clang_getLocation(unit, agoge_unit_get_file(unit, place.file), place.line, place.column);
    AgogeRange token = agoge_range_from_clang(agoge_clang_token_extent(unit, location));
    if (token.start.line == place.line && token.start.column == place.column)
        return (AgogeRange){place, token.end_line, token.end_column};
    return (AgogeRange){place, place.line, place.column + 1};
}

/* Clang points at one token, and names the operands that matter apart from it. */
static AgogeRange diagnostic_range(AgogeUnit *unit, CXDiagnostic diagnostic)
{
    AgogePlace place = agoge_clang_place(clang_getDiagnosticLocation(diagnostic));
    AgogeRange range = token_range(unit, place);

    for (unsigned i = 0; i < clang_getDiagnosticNumRanges(diagnostic); i++) {
        AgogeRange part = agoge_range_from_clang(clang_getDiagnosticRange(diagnostic, i));
        if (part.start.file != place.file || part.start.line != place.line ||
            part.end_line != place.line)
            continue;
        range.start.column = MIN(range.start.column, part.start.column);
        if (range.end_line == part.end_line && range.end_column < part.end_column)
            range.end_column = part.end_column;
    }
    return range;
}

static void add_warning(AgogeUnit *unit, const AgogeDiagnostic *diagnostic,
                        GVariantBuilder *records)
{
    AgogeProblem problem = {token_range(unit, diagnostic->place), AGOGE_SEVERITY_WARNING,
                            diagnostic->message};
    g_variant_builder_add_value(records, agoge_problem_to_variant(&problem));
}

/* About marks, and parameters that cannot be passed. */
static void add_own(AgogeUnit *unit, GVariantBuilder *records)
{
    g_autoptr(AgogeSignature) signature = agoge_signature_new();
    const AgogeDiagnostics *all = agoge_signature_get_diagnostics(signature);

    agoge_read_kernels(unit, false, signature);
    for (size_t i = 0; i < agoge_diagnostics_get_count(all); i++)
        add_warning(unit, agoge_diagnostics_get(all, i), records);
    for (size_t i = 0; i < agoge_signature_get_n_kernels(signature); i++) {
        const AgogeKernel *kernel = agoge_signature_get_kernel(signature, i);
        if (kernel->problem)
            add_warning(unit, kernel->problem, records);
    }
}

void agoge_answer_problems(const AgogeOpenSource *document, unsigned offset,
                           GVariantBuilder *records)
{
    g_autoptr(GArray) diagnostics = agoge_unit_list_diagnostics(document->unit);
    g_autoptr(GString) cause = g_string_new(NULL); /* the last error or warning, with its place */
    AgogeSeverity severity = 0;
    bool has_error = false;

    for_each_in (AgogeClangDiagnostic, found, diagnostics) {
        AgogeProblem problem = {diagnostic_range(document->unit, found->original), found->severity,
                                found->message};
        const AgogePlace *place = &problem.range.start;
        if (found->severity != AGOGE_SEVERITY_NOTE) {
            severity = found->severity;
            has_error |= severity == AGOGE_SEVERITY_ERROR;
            g_string_printf(cause, "%s:%u: %s", place->file ? place->file : "", place->line,
                            found->message);
        } else if (found->marks_inclusion &&
                   clang_Location_isFromMainFile(clang_getDiagnosticLocation(found->original))) {
            problem = (AgogeProblem){problem.range, severity, cause->str};
        }
        g_variant_builder_add_value(records, agoge_problem_to_variant(&problem));
    }
    /* After an error a type may be wrong, and so would Agoge's own warnings. */
    if (!has_error)
        add_own(document->unit, records);
}
