/* The built-in functions of a device's OpenCL C. A parse declares only those that a source uses, so
 * the full list is read apart, once. */
#pragma once

#include "analyzer/language/document.h"

typedef struct {
    CXCursor cursor; /* of its most typical form */
    unsigned n_overloads;
    char *detail; /* filled by agoge_built_in_get_detail() */
} AgogeBuiltIn;

/* Names to AgogeBuiltIn, for functions, types and macros. Valid until the next call. */
GHashTable *agoge_catalogue_get(const AgogeOpenSource *document);

const char *agoge_built_in_get_detail(AgogeBuiltIn *built_in);
