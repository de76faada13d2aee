/* What the host and a traced kernel agree on. This file is both C and OpenCL C, and follows
 * runtime-terms.h.
 *
 * The traced work-item makes an "event" at each site that it passes: a step begins, a variable is
 * set, a value is loaded. The events of a window of steps go into a log. Earlier ones are only
 * folded into a "state" of fixed size, which has each site's latest event and each variable's
 * value. The host goes on from that state with the same function, and so reaches any step. */
#ifndef AGOGE_TRACE_TERMS_H
#define AGOGE_TRACE_TERMS_H

#ifdef AGOGE_ON_DEVICE
#define AGOGE_RECORDED __global
#define AGOGE_OWN __private
#define AGOGE_SHARED_FUNCTION AGOGE_INLINE
#else
#include "model/runtime-terms.h"
#define AGOGE_RECORDED
#define AGOGE_OWN
#define AGOGE_SHARED_FUNCTION static inline
#endif

typedef enum {
    AGOGE_ROLE_NONE,

    /* These four begin a step. */
    AGOGE_ROLE_ENTRY, /* of a function */
    AGOGE_ROLE_STATEMENT,
    AGOGE_ROLE_TEST,
    AGOGE_ROLE_RESUME, /* the rest of a statement, after a call */

    AGOGE_ROLE_ARM, /* of ?:, && or ||; only a profile counts it */
    AGOGE_ROLE_LOOP_START,
    AGOGE_ROLE_FORGET,  /* a variable is declared anew */
    AGOGE_ROLE_OUTCOME, /* of a test */
    AGOGE_ROLE_RESULT,  /* of a function */

    /* These have an object and an offset. */
    AGOGE_ROLE_LOAD,
    AGOGE_ROLE_STORE, /* also into a variable by its name */
    AGOGE_ROLE_ATOMIC,
} AgogeRole;

/* What comes before the value of a pixel, or in place of that of an asynchronous copy. */
typedef struct {
    int position[4];
} AgogePixelHead;

typedef struct {
    AgogeUnsigned64 count, stride;
} AgogeCopyHead;

/* The value of a pointer variable. */
typedef struct {
    AgogeUnsigned64 object;
    AgogeSigned64 offset;
} AgogePointerValue;

/* Its value follows, up to a multiple of 8 bytes. */
typedef struct {
    unsigned site;
    unsigned object;
    AgogeSigned64 offset; /* in bytes; in an image, in pixels, and -1 for the border's colour */
} AgogeTraceEvent;

/* A site's part of the state. */
typedef struct {
    AgogeUnsigned64 when; /* the position of its latest event, plus one */
    AgogeUnsigned64
        count; /* of a step, how often it was done; of a loop's start, its test's then */
    AgogeTraceEvent latest;
} AgogeSiteState;

typedef struct {
    unsigned role;
    unsigned state;       /* the offset of its AgogeSiteState */
    unsigned size;        /* of its value */
    unsigned extent;      /* the bytes that it touches, or 1 for a pixel */
    unsigned lane, lanes; /* as for an access */
    unsigned test;        /* of a loop's start */
    unsigned is_copy;
} AgogeSiteLayout;

/* A variable has its bytes in the state, and after them a flag for each that has been set. An
 * argument has a bit for each element that is read. */
typedef struct {
    AgogeUnsigned64 start;
    AgogeUnsigned64 size;  /* of a variable; for an argument, the number of its elements */
    unsigned element_size; /* 0 for a variable */
    unsigned is_sought;
} AgogeObjectLayout;

/* A work-item that has written what is sought. */
typedef struct {
    AgogeUnsigned64 item[3];
    AgogeUnsigned64 position, count;
    unsigned site;
    unsigned order; /* of its last write among those of all */
} AgogeSoughtWrite;

enum {
    AGOGE_MOST_WRITERS = 4096
};

/* What a launch is to do. */
typedef struct {
    AgogeUnsigned64 item[3];
    AgogeUnsigned64 first;       /* of the window */
    AgogeUnsigned64 keeps_until; /* the state has the steps before this one */
    AgogeUnsigned64 sought_offset, sought_size;
    AgogeUnsigned64 seeks_until; /* writes count until the work-item gets to this step */
    AgogeUnsigned64 most_rounds; /* of all a work-item's loops, where they are limited */
    unsigned marks_reads, seeks_in_group, runs_all_groups;
    unsigned skipped_writes; /* so many do not get their work-items listed */
} AgogeRecordingOrder;

/* What came of it. It starts as zeros. */
typedef struct {
    AgogeUnsigned64 n_steps;
    AgogeUnsigned64 log_used;
    AgogeUnsigned64 group[3], local_id[3];
    AgogeNote stray;
    unsigned has_strayed;
    unsigned has_stopped_seeking, n_writers, n_writes, n_listed, unused;

    /* With limited rounds. Both numbers are complements, so that the least wins an atomic_max. */
    unsigned spent_rank, spent_barriers;
    unsigned is_spent, waits_for_spent; /* the traced work-item */
} AgogeRecordingOutcome;

/* The start of a traced kernel's last argument. Offsets count from here. */
typedef struct {
    AgogeRecordingOrder order;
    AgogeUnsigned64 sites, objects, state, reads, writers, log;
    AgogeUnsigned64 log_size; /* after which there is room for two more steps */
    AgogeRecordingOutcome outcome;
} AgogeRecording;

/* A profile has these two in place of a recording. */

/* Of how often a block has run, beyond once for each work-item. */
typedef struct {
    unsigned low, high;
    unsigned skips; /* the work-items that never ran it */
    unsigned unused;
} AgogeBlockCount;

typedef struct {
    unsigned key, weight;
    AgogeUnsigned64 address; /* an offset in the lower bits, and the object above */
} AgogeAddressSample;

enum {
    AGOGE_OFFSET_BITS = 44,
    AGOGE_CALLERS_SCOPE = -2,
};

AGOGE_SHARED_FUNCTION unsigned agoge_mix(unsigned x)
{
    x = (x ^ x >> 16) * 0x7feb352dU;
    x = (x ^ x >> 15) * 0x846ca68bU;
    return x ^ x >> 16;
}

/* Each thinning of a full log keeps half of the keys, and the same in every lane. */
AGOGE_SHARED_FUNCTION int agoge_survives(unsigned key, unsigned n_thinnings)
{
    return n_thinnings < 32 && !(agoge_mix(key) & ((1U << n_thinnings) - 1));
}

AGOGE_SHARED_FUNCTION AgogeUnsigned64 agoge_event_size(unsigned value_size)
{
    return sizeof(AgogeTraceEvent) + ((AgogeUnsigned64)value_size + 7) / 8 * 8;
}

/* Folds an event into a state. */
AGOGE_SHARED_FUNCTION void
agoge_keep_event(AGOGE_RECORDED unsigned char *state, AGOGE_RECORDED const AgogeSiteLayout *sites,
                 AGOGE_RECORDED const AgogeObjectLayout *objects, AgogeTraceEvent event,
                 AGOGE_OWN const unsigned char *value, AgogeUnsigned64 position)
{
    AgogeSiteLayout site = sites[event.site];
    AgogeObjectLayout object = objects[event.object];
    AGOGE_RECORDED AgogeSiteState *own = (AGOGE_RECORDED AgogeSiteState *)(state + site.state);
    AGOGE_RECORDED unsigned char *bytes = state + object.start;
    AgogeUnsigned64 size = object.element_size ? 0 : object.size;

    if (site.role <= AGOGE_ROLE_RESUME)
        own->count++;
    own->when = position + 1;
    own->latest = event;
    for (unsigned i = 0; i < site.size; i++) {
        AgogeUnsigned64 at = (AgogeUnsigned64)event.offset + i;
        ((AGOGE_RECORDED unsigned char *)(own + 1))[i] = value[i];
        if (site.role == AGOGE_ROLE_STORE && at < size &&
            (!site.lanes || site.lanes >> i / site.lane & 1)) {
            bytes[at] = value[i];
            bytes[size + at] = 1;
        }
    }
    for (AgogeUnsigned64 at = 0; site.role == AGOGE_ROLE_FORGET && at < size; at++)
        bytes[size + at] = 0;
    if (site.role == AGOGE_ROLE_LOOP_START)
        own->count = ((AGOGE_RECORDED AgogeSiteState *)(state + sites[site.test].state))->count;
}

#endif
