/* Every error of the library is a GError in the domain AGOGE_ERROR. */
#pragma once

#include <agoge/diagnostic.h>

G_BEGIN_DECLS

#define AGOGE_ERROR (agoge_error_quark())

typedef enum {
    AGOGE_ERROR_INPUT,     /* wrong usage, value or file */
    AGOGE_ERROR_BUILD,     /* the source does not compile */
    AGOGE_ERROR_MISSING,   /* no device, or a component is not installed */
    AGOGE_ERROR_CRASHED,   /* the kernel or its driver crashed */
    AGOGE_ERROR_TIMEOUT,   /* the time limit passed */
    AGOGE_ERROR_OVERRUN,   /* the kernel left a buffer, or certainly would */
    AGOGE_ERROR_CHECK,     /* a check has findings */
    AGOGE_ERROR_MISMATCH,  /* a result differs from the expected one */
    AGOGE_ERROR_CANCELLED, /* the caller asked to stop */
    AGOGE_ERROR_DEVICE,    /* the driver refused a call */
} AgogeErrorCode;

AGOGE_API GQuark agoge_error_quark(void);

/* The OpenCL status behind an error, or 0. */
AGOGE_API int agoge_error_get_cl_status(const GError *error);

/* Where in the user's files the cause lies, or NULL. */
AGOGE_API const AgogePlace *agoge_error_get_place(const GError *error);

/* The error with its code, place, argument, index and remedy. The strings stay the error's. */
AGOGE_API AgogeDiagnostic agoge_error_to_diagnostic(const GError *error);

/* The exit status of the command line for this error; 0 for NULL. */
AGOGE_API int agoge_error_get_exit_status(const GError *error);

/* The "status" of JSON reports, such as "build-error"; "ok" for NULL. */
AGOGE_API const char *agoge_error_get_status_name(const GError *error);

/* "FILE:LINE:COLUMN: error: text", or "agoge: error: text". Ends with a newline. */
AGOGE_API char *agoge_error_to_text(const GError *error);

G_END_DECLS
