/* What the host and a rewritten kernel agree on. This file is both C and OpenCL C. A .clbin holds
 * such kernels, so a change to what a plain run uses of it takes a new format of those files. */
#ifndef AGOGE_RUNTIME_TERMS_H
#define AGOGE_RUNTIME_TERMS_H

#ifdef AGOGE_ON_DEVICE
typedef ulong AgogeUnsigned64;
typedef long AgogeSigned64;
#else
#include <stdint.h>
typedef uint64_t AgogeUnsigned64;
typedef int64_t AgogeSigned64;
#endif

/* What a site does to memory. */
enum {
    AGOGE_SITE_READS = 1 << 0,
    AGOGE_SITE_WRITES = 1 << 1,
    AGOGE_SITE_IS_ATOMIC = 1 << 2,
    AGOGE_SITE_ALLOWS_PEEKS = 1 << 3, /* an atomic that may stand beside plain reads */
    AGOGE_SITE_INITIALISES = 1 << 4,  /* an atomic that needs no earlier value */
    AGOGE_SITE_HAS_VALUE = 1 << 5,    /* what it stores is at hand, laid out as in memory */
    AGOGE_SITE_HAS_SAMPLE = 1 << 6,   /* only the start of that stands for all of it */
    AGOGE_SITE_COPIES = 1 << 7,       /* it stores all of what it has read, with no padding */
    AGOGE_SITE_IS_SAMPLED = 1 << 8,
    AGOGE_SITE_TAKES_INTEGERS = 1 << 9, /* from an image */
    AGOGE_SITE_IS_GROUPS = 1 << 10,     /* an asynchronous copy */
};

/* A sampler, by the numbers of clang's headers. */
enum {
    AGOGE_SAMPLER_NORMALIZED = 0x01,
    AGOGE_SAMPLER_ADDRESSING = 0x0e, /* twice an AgogeAddressing */
    AGOGE_SAMPLER_BORDER = 0x04,
    AGOGE_SAMPLER_REPEAT = 0x06,
    AGOGE_SAMPLER_LINEAR = 0x20,
};

/* What an image can hold. The lowest byte has its channels, and the next one the bits of each. */
enum {
    AGOGE_DEPTH_IS_SIGNED = 1 << 16,
    AGOGE_DEPTH_IS_FLOAT = 1 << 17,
};

/* How an object is watched: the logarithm of its granule, and these bits. */
enum {
    AGOGE_WATCH_GRANULE = 0xff,
    AGOGE_WATCH_WRITES = 1 << 8,
    AGOGE_WATCH_READS = 1 << 9,
    AGOGE_WATCH_ATOMICS = 1 << 10,
    AGOGE_WATCH_FIRST_WRITES = 1 << 11, /* of an output that nobody has given a value */
};

/* Where a value comes from: a site's number plus one, and these bits. The highest tag wins. */
enum {
    AGOGE_TAG_SITE = 0x3fff,
    AGOGE_TAG_IS_NAN = 0x4000,
    AGOGE_TAG_IS_FIRM = 0x8000, /* all of it is unset; or arithmetic has made it not finite */
};

typedef enum {
    AGOGE_NOTE_OUTSIDE,
    AGOGE_NOTE_MISALIGNED,
    AGOGE_NOTE_RACE,
    AGOGE_NOTE_DIVERGENCE,
    AGOGE_NOTE_UNAWAITED_COPY,
    AGOGE_NOTE_TOO_MANY_BARRIERS,
    AGOGE_NOTE_UNSET_STORED,
    AGOGE_NOTE_UNSET_TESTED,
    AGOGE_NOTE_UNSET_INDEX,
    AGOGE_NOTE_UNSET_OPERAND,
    AGOGE_NOTE_UNSET_OUTPUT,
    AGOGE_NOTE_DIVISION,
    AGOGE_NOTE_WIDE_FACTOR,
    AGOGE_NOTE_OVERFLOW,
    AGOGE_NOTE_FILTERED_INTEGERS,
    AGOGE_NOTE_INTEGER_COORDINATES,
    AGOGE_NOTE_UNNORMALIZED_REPEAT,
    AGOGE_NOTE_CLIPPED,
    AGOGE_NOTE_NON_FINITE,
    AGOGE_NOTE_NON_FINITE_KEPT, /* in private memory, from where it may or may not get out */
    AGOGE_N_NOTE_KINDS,
} AgogeNoteKind;

/* What one work-item has met at one site. */
typedef struct {
    unsigned kind;
    unsigned site;
    unsigned object; /* in the lower half; the upper has the part of it, if any */
    unsigned rank;   /* of the work-item among all; the lowest is the one to report */
    AgogeUnsigned64 item[3];
    AgogeSigned64 offset;   /* in bytes; in an image, x and then y in the upper half */
    AgogeUnsigned64 detail; /* the size that was passed, z, or the other party */
    AgogeUnsigned64 unused;
} AgogeNote;

enum {
    AGOGE_MOST_NOTES = 1022
};

/* It starts as zeros. Room for the accesses that go astray follows it, and then a word for each
 * subject of a note, which keeps out all work-items but ever lower ones. */
typedef struct {
    unsigned count;
    unsigned launch; /* the first that has made a note; later ones make none */
    unsigned lowest; /* that word in a plain run, which has one subject */
    unsigned unused[29];
    AgogeNote notes[AGOGE_MOST_NOTES];
} AgogeLog;

#endif
