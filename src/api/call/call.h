/* The inside of programs, calls and resident arrays, for the files of this folder. */
#pragma once

#include <agoge/call.h>

#include "api/job/private.h"
#include "exec/loans.h"
#include "exec/runner/launch.h"

/* The job never goes past its build. */
struct AgogeProgram {
    AgogeJob *job;
    GError *failure; /* of a source that does not compile, which no later try would change */
};

struct AgogeResident {
    AgogeSession *session;
    AgogeRunner *runner;
    const AgogeType *type;
    AgogeShape shape;
    AgogeMemory *memory; /* NULL while it is lost */
};

typedef enum {
    AGOGE_GIVEN_NOTHING,
    AGOGE_GIVEN_TEXT,
    AGOGE_GIVEN_BYTES,
    AGOGE_GIVEN_MEMORY,
    AGOGE_GIVEN_RESIDENT,
} AgogeGiven;

/* All that a plan takes from an argument, apart from the numbers in it. */
typedef struct {
    AgogeGiven given;
    char *text;
    const AgogeType *type;
    AgogeShape shape;
    AgogeArrayFlags array_flags;
    AgogeMemoryFlags flags;
} AgogeSlotOutline;

typedef struct {
    const AgogeParam *param;

    /* What the caller set. */
    AgogeSlotOutline outline;
    GError *problem; /* stays until the argument is set again */
    void *data;      /* the caller's memory, or `bytes` */
    void *bytes;     /* room for a scalar */
    bool is_output;
    AgogeArray *array; /* owns `data`, or NULL */
    AgogeResident *resident;
    void *target;
    size_t target_size;

    /* What goes with the plan. */
    AgogeSlotOutline planned;
    void *seen; /* a copy of the caller's bytes that the plan depends on */
    size_t seen_start;
    size_t seen_size;
    bool is_converted; /* the plan has its own copy of the caller's pixels */
} AgogeSlot;

typedef struct {
    AgogeShape global;
    AgogeShape local;
    AgogeShape offset;
} AgogeSizes;

struct AgogeCall {
    AgogeProgram *program;
    const AgogeKernel *kernel; /* NULL with `failure` */
    GError *failure;
    GError *slip; /* a mistake that belongs to no parameter; it fails one plan or run */

    size_t n_slots;
    AgogeSlot *slots;
    AgogeLoan *loans; /* as the slots */
    AgogeSizes sizes;
    uint64_t iterations;
    double timeout;

    AgogeResult *result;     /* has the plan */
    AgogeRunContext context; /* with that result */
    AgogeSizes planned_sizes;
    uint64_t planned_iterations;
    bool *proof;             /* of the plan's accesses */
    bool is_streamed;        /* its buffers exceed the device */
    AgogeExecutor *executor; /* for the plan; NULL until it runs */
};

static inline size_t agoge_outline_get_size(const AgogeSlotOutline *outline)
{
    return outline->type->size * agoge_shape_get_length(&outline->shape);
}

/* Forgets the value, but not the memory flags. */
void agoge_slot_unset(AgogeSlot *slot);

/* NULL, with the reason kept for the next run, if there is no such parameter. */
AgogeSlot *agoge_call_find_slot(AgogeCall *call, const char *name);

/* False after any mistake in the arguments, too. */
bool agoge_call_has_current_plan(const AgogeCall *call);

/* The settings of a job that does the same. They borrow the caller's memory. */
AgogeSettings *agoge_call_describe(const AgogeCall *call, GError **error);

/* stream.c */
bool agoge_call_may_stream(const AgogeCall *call);
bool agoge_call_stream(AgogeCall *call, GError **error);

/* Fails if the array is lost. */
bool agoge_resident_check(AgogeResident *resident, GError **error);
