/* The components of vectors, which clang does not complete. */
#pragma once

#include <agoge/type.h>

#include "analyzer/language/document.h"

typedef void (*AgogeComponentFunc)(const char *name, const AgogeType *type, void *user_data);

/* Visits the components of the vector before `dot`, if that is one. The word after it ends at
 * `end`. */
void agoge_visit_components(const AgogeOpenSource *document, const AgogeToken *dot, unsigned end,
                            AgogeComponentFunc visit, void *user_data);
