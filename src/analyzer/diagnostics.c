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

static void add_set(GArray *list, CXDiagnosticSet set)
{
    for (unsigned i = 0; set && i < clang_getNumDiagnosticsInSet(set); i++) {
        CXDiagnostic original = clang_getDiagnosticInSet(set, i);
        if (!is_wanted(original))
            continue;
        enum CXDiagnosticSeverity level = clang_getDiagnosticSeverity(original);
        g_autofree char *text = agoge_clang_take(clang_getDiagnosticSpelling(original));
        const char *advice =
            strstr(text, "requires cl_khr_fp64")
                ? "; this device has no double precision: use float, or choose another device"
                : "";
        bool marks_inclusion = g_str_has_prefix(text, "in file included from");
        AgogeClangDiagnostic diagnostic = {
            original,
            level >= CXDiagnostic_Error     ? AGOGE_SEVERITY_ERROR
            : level == CXDiagnostic_Warning ? AGOGE_SEVERITY_WARNING
                                            : AGOGE_SEVERITY_NOTE,
            g_strconcat(marks_inclusion ? "in the file that is included here" : text, advice, NULL),
            marks_inclusion};
        g_array_append_val(list, diagnostic);
        add_set(list, clang_getChildDiagnostics(original));
    }
}

static void clear_diagnostic(void *diagnostic)
{
    g_free(((AgogeClangDiagnostic *)diagnostic)->message);
}

GArray *agoge_unit_list_diagnostics(AgogeUnit *unit)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(AgogeClangDiagnostic));
    g_array_set_clear_func(list, clear_diagnostic);
    add_set(list, clang_getDiagnosticSetFromTU(unit));
    return list;
}
