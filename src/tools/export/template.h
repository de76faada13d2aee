/* Texts with slots. `@name@` stands for a slot's text; on a line of its own, for whole lines. The
 * lines from `@if name` to the next `@if` or `@end` are kept only if that slot is not empty. A
 * slot's text is never searched for further slots. */
#pragma once

#include <agoge/base.h>

typedef GHashTable AgogeSlots;

AgogeSlots *agoge_slots_new(void);

/* An empty one, if it is new. `name` is a constant. */
GString *agoge_slots_get(AgogeSlots *slots, const char *name);
void agoge_slots_add(AgogeSlots *slots, const char *name, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Keeps the lines under `@if name`. */
void agoge_slots_enable(AgogeSlots *slots, const char *name);

char *agoge_template_fill(const char *template, AgogeSlots *slots);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeSlots, g_hash_table_unref)
