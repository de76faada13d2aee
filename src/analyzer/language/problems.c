#include "analyzer/diagnostics.h"
#include "analyzer/kernels.h"
#include "analyzer/language/answers.h"
#include "analyzer/language/spelling.h"
#include "model/diagnostic.h"

typedef struct {
    const AgogeOpenSource *document;
    GVariantBuilder *records;
    AgogeSeverity severity; /* these two are of the last error or warning */
    GString *message;
} Collector;

/* The token at the place, or one byte where there is none. */
static AgogeRange token_range(AgogeUnit *unit, AgogePlace place)
{
    AgogeRange range = {place, place.line, place.file ? place.column + 1 : 0};
    if (!place.file)
        return range;

    g_autofree char *path = agoge_clang_path(place.file);
    CXSourceLocation location =
        clang_getLocation(unit, clang_getFile(unit, path), place.line, place.column);
    CXToken *tokens = NULL;
    unsigned count = 0;
    clang_tokenize(unit, clang_getRange(location, location), &tokens, &count);
    if (count > 0) {
        AgogeRange token = agoge_range_from_clang(clang_getTokenExtent(unit, tokens[0]));
        if (token.start.line == place.line && token.start.column == place.column)
            range = (AgogeRange){place, token.end_line, token.end_column};
    }
    clang_disposeTokens(unit, tokens, count);
    return range;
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

static void add_from_clang(CXDiagnostic diagnostic, AgogeSeverity severity, const char *message,
                           void *user_data)
{
    Collector *collector = user_data;
    const AgogeOpenSource *document = collector->document;
    AgogeProblem problem = {diagnostic_range(document->unit, diagnostic), severity, message};

    if (severity != AGOGE_SEVERITY_NOTE) {
        const AgogePlace *place = &problem.range.start;
        collector->severity = severity;
        g_string_printf(collector->message, "%s:%u: %s", place->file ? place->file : "",
                        place->line, message);
    } else if (agoge_clang_marks_inclusion(diagnostic) &&
               clang_Location_isFromMainFile(clang_getDiagnosticLocation(diagnostic))) {
        problem.severity = collector->severity;
        problem.message = collector->message->str;
    }
    g_variant_builder_add_value(collector->records, agoge_problem_to_variant(&problem));
}

static void add_warning(Collector *collector, const AgogeDiagnostic *diagnostic)
{
    AgogeProblem problem = {token_range(collector->document->unit, diagnostic->place),
                            AGOGE_SEVERITY_WARNING, diagnostic->message};
    g_variant_builder_add_value(collector->records, agoge_problem_to_variant(&problem));
}

/* Marks, and parameters that cannot be passed. After an error a type may be wrong, and so these. */
static void add_own(Collector *collector)
{
    g_autoptr(AgogeDiagnostics) from_clang = agoge_diagnostics_new();
    agoge_report_unit(collector->document->unit, from_clang);
    if (agoge_diagnostics_get_first_error(from_clang))
        return;

    g_autoptr(AgogeSignature) signature = agoge_read_signature(collector->document->unit);
    const AgogeDiagnostics *all = agoge_signature_get_diagnostics(signature);
    for (size_t i = agoge_diagnostics_get_count(from_clang); i < agoge_diagnostics_get_count(all);
         i++)
        add_warning(collector, agoge_diagnostics_get(all, i));
    for (size_t i = 0; i < agoge_signature_get_n_kernels(signature); i++) {
        const AgogeKernel *kernel = agoge_signature_get_kernel(signature, i);
        if (kernel->problem)
            add_warning(collector, kernel->problem);
    }
}

void agoge_answer_problems(const AgogeOpenSource *document, unsigned offset,
                           GVariantBuilder *records)
{
    g_autoptr(GString) message = g_string_new(NULL);
    Collector collector = {.document = document, .records = records, .message = message};

    agoge_visit_diagnostics(document->unit, add_from_clang, &collector);
    add_own(&collector);
}
