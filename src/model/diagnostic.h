#pragma once

#include <agoge/diagnostic.h>

/* Each of these does nothing to a NULL list, and drops a diagnostic that the list already has. */

/* `place` may be NULL. */
void agoge_diagnostics_add(AgogeDiagnostics *list, AgogeSeverity severity, const AgogePlace *place,
                           const char *format, ...) G_GNUC_PRINTF(4, 5);
/* `facts` is the whole diagnostic but for its message. */
void agoge_diagnostics_add_with(AgogeDiagnostics *list, const AgogeDiagnostic *facts,
                                const char *format, ...) G_GNUC_PRINTF(3, 4);
void agoge_diagnostics_add_copy(AgogeDiagnostics *list, const AgogeDiagnostic *diagnostic);
void agoge_diagnostics_add_all(AgogeDiagnostics *list, const AgogeDiagnostics *others);

/* NULL if there is none. */
const AgogeDiagnostic *agoge_diagnostics_get_first_error(const AgogeDiagnostics *list);

/* A copy owns its strings, until it is cleared. */
AgogeDiagnostic agoge_diagnostic_copy(const AgogeDiagnostic *diagnostic);
void agoge_diagnostic_clear(AgogeDiagnostic *copy);

/* For the analyzer's diagnostics, and so with no argument, index or remedy. Binaries store it. */
#define AGOGE_DIAGNOSTICS_VARIANT "a(ayuuusms)"
GVariant *agoge_diagnostics_to_variant(const AgogeDiagnostics *list);
void agoge_diagnostics_add_variant(AgogeDiagnostics *list, GVariant *variant);
