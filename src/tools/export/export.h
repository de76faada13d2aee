/* An export in the making: host.c, lengths.c and demo.c fill the slots of the templates. */
#pragma once

#include <agoge/plan.h>

#include "tools/export/c-text.h"
#include "tools/export/c-types.h"

/* An argument, with the names of its members in KERNEL_args. Those that it lacks are NULL. */
typedef struct {
    const AgogeArgument *planned;
    const AgogeParam *param;
    bool is_written;
    const char *name;
    const char *size; /* a length, or an image's three sizes */
    const char *format;
    const char *normalized;
    const char *addressing;
    const char *filter;
} AgogeExported;

typedef struct {
    const AgogePlan *plan;
    size_t n_arguments;
    AgogeExported *arguments;
    AgogeSlots *slots;
    AgogeMirrors *mirrors;
    GHashTable *inputs; /* a file's name -> the AgogeArray that main.c loads from it */
} AgogeExport;

/* Adds a statement to a slot. */
#define agoge_export_add(export, slot, ...) \
    agoge_c_append_statement(agoge_slots_get((export)->slots, slot), __VA_ARGS__)

void agoge_export_write_host(AgogeExport *export);
void agoge_export_write_lengths(AgogeExport *export);
bool agoge_export_write_demo(AgogeExport *export, uint64_t iterations, GError **error);
