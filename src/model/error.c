#include "model/error.h"

#include <errno.h>

#include "model/diagnostic.h"
#include "model/text.h"

typedef struct {
    int cl_status;
    AgogeDiagnostic facts; /* a copy; the code and the message are the GError's */
    bool blames_value;
} AgogeErrorPrivate;

static void agoge_error_private_init(AgogeErrorPrivate *details)
{
    *details = (AgogeErrorPrivate){0};
}

static void agoge_error_private_copy(const AgogeErrorPrivate *from, AgogeErrorPrivate *to)
{
    *to = *from;
    to->facts = agoge_diagnostic_copy(&from->facts);
}

static void agoge_error_private_clear(AgogeErrorPrivate *details)
{
    agoge_diagnostic_clear(&details->facts);
}

G_DEFINE_EXTENDED_ERROR(AgogeError, agoge_error)

static const struct {
    const char *name;
    int exit_status;
} statuses[] = {
    [AGOGE_ERROR_INPUT] = {"input-error", 2},   [AGOGE_ERROR_BUILD] = {"build-error", 3},
    [AGOGE_ERROR_MISSING] = {"missing", 4},     [AGOGE_ERROR_CRASHED] = {"crashed", 1},
    [AGOGE_ERROR_TIMEOUT] = {"timeout", 1},     [AGOGE_ERROR_OVERRUN] = {"overrun", 1},
    [AGOGE_ERROR_CHECK] = {"check-failed", 1},  [AGOGE_ERROR_MISMATCH] = {"mismatch", 1},
    [AGOGE_ERROR_CANCELLED] = {"cancelled", 1}, [AGOGE_ERROR_DEVICE] = {"device-error", 1},
};

static AgogeErrorPrivate *details_of(const GError *error)
{
    return error && error->domain == AGOGE_ERROR ? agoge_error_get_private(error) : NULL;
}

/* GLib's own errors all come from reading what the user gave. */
static AgogeErrorCode code_of(const GError *error)
{
    bool is_ours = error->domain == AGOGE_ERROR && (size_t)error->code < G_N_ELEMENTS(statuses);
    return is_ours ? (AgogeErrorCode)error->code : AGOGE_ERROR_INPUT;
}

bool agoge_fail_with(GError **error, AgogeErrorCode code, const AgogeDiagnostic *facts,
                     const char *format, ...)
{
    if (!error)
        return false;
    va_list args;
    va_start(args, format);
    g_autofree char *bytes = agoge_format_va(format, args);
    va_end(args);

    g_autofree char *message = agoge_to_utf8(bytes, -1);
    g_set_error_literal(error, AGOGE_ERROR, code, message);
    if (facts && details_of(*error))
        details_of(*error)->facts = agoge_diagnostic_copy(facts);
    return false;
}

bool agoge_fail_at(GError **error, AgogeErrorCode code, const AgogePlace *place, const char *format,
                   ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = agoge_format_va(format, args);
    va_end(args);
    return agoge_fail_with(error, code, place ? &(AgogeDiagnostic){*place} : NULL, "%s", message);
}

bool agoge_fail_errno(GError **error, const char *format, ...)
{
    int number = errno;
    va_list args;
    va_start(args, format);
    g_autofree char *what = agoge_format_va(format, args);
    va_end(args);
    return agoge_fail(error, AGOGE_ERROR_INPUT, "%s: %s", what, g_strerror(number));
}

void agoge_error_set_cl_status(GError **error, int status)
{
    AgogeErrorPrivate *details = details_of(error ? *error : NULL);
    if (details)
        details->cl_status = status;
}

void agoge_error_set_place(GError **error, const AgogePlace *place)
{
    AgogeErrorPrivate *details = details_of(error ? *error : NULL);
    if (!details || !place)
        return;
    AgogePlace copy = {g_strdup(place->file), place->line, place->column};
    g_free((char *)details->facts.place.file);
    details->facts.place = copy;
}

bool agoge_error_set_argument(GError **error, const char *name)
{
    AgogeErrorPrivate *details = details_of(error ? *error : NULL);
    if (details) {
        g_free((char *)details->facts.argument);
        details->facts.argument = g_strdup(name);
        details->facts.remedy = "value";
        details->blames_value = true;
    }
    return false;
}

bool agoge_fail_as(GError **error, const GError *failure)
{
    g_propagate_error(error, g_error_copy(failure));
    return false;
}

bool agoge_blame_argument(GError **error, const char *name)
{
    g_prefix_error(error, "argument '%s': ", name);
    return agoge_error_set_argument(error, name);
}

const char *agoge_error_get_argument(GError *const *error)
{
    const AgogeErrorPrivate *details = details_of(error ? *error : NULL);
    return details && details->blames_value ? details->facts.argument : NULL;
}

int agoge_error_get_cl_status(const GError *error)
{
    const AgogeErrorPrivate *details = details_of(error);
    return details ? details->cl_status : 0;
}

const AgogePlace *agoge_error_get_place(const GError *error)
{
    const AgogeErrorPrivate *details = details_of(error);
    return details && details->facts.place.file ? &details->facts.place : NULL;
}

int agoge_error_get_exit_status(const GError *error)
{
    return error ? statuses[code_of(error)].exit_status : 0;
}

const char *agoge_error_get_status_name(const GError *error)
{
    return error ? statuses[code_of(error)].name : "ok";
}

AgogeDiagnostic agoge_error_to_diagnostic(const GError *error)
{
    const AgogeErrorPrivate *details = details_of(error);
    AgogeDiagnostic diagnostic = details ? details->facts : (AgogeDiagnostic){0};

    diagnostic.severity = AGOGE_SEVERITY_ERROR;
    diagnostic.message = error->message;
    diagnostic.code = agoge_error_get_status_name(error);
    return diagnostic;
}

char *agoge_error_to_text(const GError *error)
{
    AgogeDiagnostic diagnostic = agoge_error_to_diagnostic(error);
    return agoge_diagnostic_to_text(&diagnostic);
}
