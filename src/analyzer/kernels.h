/* The parts of reading a kernel's signature, which kernels.c puts together. */
#pragma once

#include "analyzer/unit.h"
#include "model/signature.h"

/* kernels.c: the kernels that the unit defines, with all its diagnostics. */
AgogeSignature *agoge_read_signature(AgogeUnit *unit);

/* params.c: fills in all that follows from the type of a kernel's parameter. False if Agoge cannot
 * pass it. */
bool agoge_param_read_type(CXCursor kernel, unsigned index, AgogeParam *param);

/* marks.c: applies the mark that a comment holds, if it holds one. The parameter's type must be
 * filled in. Its value and size marks are interned. Returns why a mark was ignored, or NULL. */
char *agoge_apply_mark(AgogeParam *param, const char *comment);

/* macros.c: `text` with the macros and enumerators that are defined before `kernel` written out.
 * The names of its parameters stay, and so do constants from -D, which the plan knows. */
char *agoge_expand_constants(CXCursor kernel, const char *text);

/* pixels.c: the family of the first read_image or write_image call on an image parameter, in the
 * function or in those that it hands the image to. */
AgogePixelAccess agoge_find_pixel_access(CXCursor function, unsigned index);

/* casts.c: the strictest alignment that a function, or one that it calls, casts a pointer up to; or
 * 0. */
size_t agoge_find_cast_alignment(CXCursor function);

/* externs.c: adds an error for each extern variable that a kernel uses and nothing defines. PoCL
 * 3.1 would build such a source, and read the variable from the start of its own machine code. */
void agoge_report_undefined_externs(AgogeUnit *unit, AgogeDiagnostics *list);
