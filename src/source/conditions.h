/* What the conditions of a source need to know of a driver's preprocessor.
 *
 * A question is a name, such as "__AVX2__", or a test, such as "__has_builtin(__builtin_clz)". Its
 * answer is the question alone for "not defined" or "false", and else has "=" and the expansion
 * after it: "__AVX2__=1". A macro that has no expansion by itself expands to its own name. */
#pragma once

#include "source/source.h"

/* Each question once, with the names before the tests. The array ends with NULL, and is empty if
 * the source and its options decide all conditions. */
GPtrArray *agoge_source_list_questions(const AgogeSource *source);
