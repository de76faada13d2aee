/* The host's mirrors of the device's types. */
#pragma once

#include <agoge/type.h>

#include "tools/export/c-text.h"
#include "tools/export/template.h"

typedef struct AgogeMirrors AgogeMirrors;

/* Definitions go to the slot "types", with names that start with `prefix`. Borrows all. */
AgogeMirrors *agoge_mirrors_new(const char *prefix, AgogeScope *scope, AgogeSlots *slots);
void agoge_mirrors_free(AgogeMirrors *mirrors);

/* Such as "cl_float4 *data" for the declarator "*data". Defines the type at its first use. */
char *agoge_mirrors_declare(AgogeMirrors *mirrors, const AgogeType *type, const char *declarator);

/* The name of a field of a struct, or NULL if its mirror has none. */
const char *agoge_mirrors_get_field(AgogeMirrors *mirrors, const AgogeType *type, size_t index);

/* The initializer for a value, or NULL if it is too long or has fields that overlap. */
char *agoge_mirrors_spell(AgogeMirrors *mirrors, const AgogeType *type, const void *value);

/* The arguments with which printf shows the element `expression`, after a space. */
char *agoge_mirrors_show(AgogeMirrors *mirrors, const AgogeType *type, const char *expression);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeMirrors, agoge_mirrors_free)
