/* Clang's diagnostics, in Agoge's terms. */
#include <string.h>

#include "analyzer/unit.h"
#include "model/diagnostic.h"

static char *quote(AgogeUnit *unit, CXSourceLocation location, const AgogePlace *place)
{
    AgogeFileOffset at = agoge_clang_seen_at(location);
    size_t size = 0;
    const char *text = at.file ? clang_getFileContents(unit, at.file, &size) : NULL;
    if (!text || at.offset > size || place->column - 1 > at.offset)
        return NULL;

    size_t start = at.offset - (place->column - 1);
    size_t end = at.offset;
    while (end < size && text[end] != '\n' && text[end] != '\r')
        end++;
    return g_strndup(text + start, end - start);
}

void agoge_report(AgogeUnit *unit, AgogeDiagnostics *list, AgogeSeverity severity,
                  CXSourceLocation location, const char *message)
{
    AgogePlace place = agoge_clang_place(location);
    g_autofree char *line = quote(unit, location, &place);
    agoge_diagnostics_add_copy(list, &(AgogeDiagnostic){place, severity, message, line});
}

static bool is_wanted(CXDiagnostic diagnostic)
{
    enum CXDiagnosticSeverity severity = clang_getDiagnosticSeverity(diagnostic);
    CXSourceLocation location = clang_getDiagnosticLocation(diagnostic);
    g_autofree char *category = agoge_clang_take(clang_getDiagnosticCategoryText(diagnostic));

    /* Assembly is for the device's own processor, so only its driver can judge it. */
    if (severity == CXDiagnostic_Ignored || g_str_equal(category, "Inline Assembly Issue"))
        return false;
    return severity >= CXDiagnostic_Error ||
           (!clang_Location_isInSystemHeader(location) && agoge_clang_place(location).file);
}

bool agoge_clang_marks_inclusion(CXDiagnostic diagnostic)
{
    g_autofree char *text = agoge_clang_take(clang_getDiagnosticSpelling(diagnostic));
    return g_str_has_prefix(text, "in file included from");
}

static char *word_for_users(CXDiagnostic diagnostic)
{
    g_autofree char *text = agoge_clang_take(clang_getDiagnosticSpelling(diagnostic));

    if (agoge_clang_marks_inclusion(diagnostic))
        return g_strdup("in the file that is included here");
    if (strstr(text, "requires cl_khr_fp64"))
        return g_strconcat(
            text, "; this device has no double precision: use float, or choose another device",
            NULL);
    return g_steal_pointer(&text);
}

static void visit_set(AgogeUnit *unit, CXDiagnosticSet set, AgogeDiagnosticFunc visit,
                      void *user_data)
{
    for (unsigned i = 0; set && i < clang_getNumDiagnosticsInSet(set); i++) {
        CXDiagnostic diagnostic = clang_getDiagnosticInSet(set, i);
        enum CXDiagnosticSeverity level = clang_getDiagnosticSeverity(diagnostic);
        AgogeSeverity severity = level >= CXDiagnostic_Error     ? AGOGE_SEVERITY_ERROR
                                 : level == CXDiagnostic_Warning ? AGOGE_SEVERITY_WARNING
                                                                 : AGOGE_SEVERITY_NOTE;
        if (is_wanted(diagnostic)) {
            g_autofree char *message = word_for_users(diagnostic);
            visit(unit, diagnostic, severity, message, user_data);
            visit_set(unit, clang_getChildDiagnostics(diagnostic), visit, user_data);
        }
        clang_disposeDiagnostic(diagnostic);
    }
}

void agoge_visit_diagnostics(AgogeUnit *unit, AgogeDiagnosticFunc visit, void *user_data)
{
    CXDiagnosticSet set = clang_getDiagnosticSetFromTU(unit);
    visit_set(unit, set, visit, user_data);
    clang_disposeDiagnosticSet(set);
}

static void report_one(AgogeUnit *unit, CXDiagnostic diagnostic, AgogeSeverity severity,
                       const char *message, void *list)
{
    agoge_report(unit, list, severity, clang_getDiagnosticLocation(diagnostic), message);
}

void agoge_report_unit(AgogeUnit *unit, AgogeDiagnostics *list)
{
    agoge_visit_diagnostics(unit, report_one, list);
}
