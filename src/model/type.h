#pragma once

#include <agoge/type.h>

#define AGOGE_MAX_TYPE_DEPTH 32

/* Whether any number in the type, however deep, is of this scalar. */
bool agoge_type_contains(const AgogeType *type, AgogeScalar scalar);
/* The names of its fields, and then NULL. Free only the list. */
const char **agoge_type_name_fields(const AgogeType *type);
/* The bytes of all its numbers together, without padding. */
size_t agoge_type_count_used_bytes(const AgogeType *type);

/* A floating reference. The way back gives NULL if the variant is damaged. */
GVariant *agoge_type_to_variant(const AgogeType *type);
const AgogeType *agoge_type_from_variant(GVariant *variant);
