/* The parts of reading a kernel's signature, which kernels.c puts together. */
#pragma once

#include "analyzer/unit.h"
#include "model/signature.h"

/* kernels.c: adds the kernels that the unit defines, with Agoge's own diagnostics about them. */
void agoge_read_kernels(AgogeUnit *unit, bool is_for_pocl, AgogeSignature *signature);

/* One of those. The signature owns it. */
AgogeKernel *agoge_read_kernel(CXCursor function, AgogeSignature *signature);

/* types.c: the layout of a type on the device, with typedefs resolved. NULL if it has none that a
 * host can fill: an incomplete or empty struct, a handle, or nesting beyond the limits. */
const AgogeType *agoge_type_from_clang(CXType type);

/* marks.c: applies the comments before and within a parameter, and those that end its line.
 * `files` keeps the AgogeTokens of each CXFile from one call to the next. */
void agoge_read_marks(CXCursor function, unsigned index, GHashTable *files, AgogeParam *param,
                      AgogeDiagnostics *list);

/* macros.c: `text` with the macros and enumerators that are defined before `kernel` written out.
 * The names of its parameters stay, and so do constants from -D, which the plan knows. */
char *agoge_expand_constants(CXCursor kernel, const char *text);

/* body/read.c: gives a kernel its body, and each of its parameters its `use`. */
void agoge_read_body(CXCursor function, AgogeKernel *kernel);

/* The body once more, with an AgogeSighting in `sightings` for each time that it meets one of
 * `sought`. These are cursors, by site, and null for a site that needs none. */
AgogeBody *agoge_read_sightings(CXCursor function, const AgogeKernel *kernel, const GArray *sought,
                                GArray *sightings);

/* uses.c: these search a function and all that it calls. */

/* Floats, ints or uints, going by the first read_image or write_image call on an image. */
AgogePixelAccess agoge_find_pixel_access(CXCursor function, unsigned index);

/* The strictest alignment that a pointer is cast up to, or 0. */
size_t agoge_find_cast_alignment(CXCursor function);

/* A local variable of a kernel that this one calls, or the null cursor. */
CXCursor agoge_find_called_local(CXCursor function);

/* Adds an error for each extern variable that a kernel uses and nothing defines. PoCL 3.1 would
 * build such a source, and read the variable from the start of its own machine code. */
void agoge_report_undefined_externs(AgogeUnit *unit, AgogeDiagnostics *list);

typedef struct {
    const char *name, *form, *sentence;
} AgogeMarkEntry;

/* NULL past the last. */
const AgogeMarkEntry *agoge_get_mark(size_t index);
