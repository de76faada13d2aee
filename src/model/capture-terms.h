/* What `agoge capture` and its layer in another program agree on.
 *
 * All processes of the program map one "board", with the settings and the counts. It is in memory,
 * so it outlives a crash and needs no disk. A launch that is kept becomes a record in the raw
 * folder, which names "blobs" there: files that are called by the digest of their bytes. */
#pragma once

#include <agoge/plan.h>
#include <limits.h>

#define AGOGE_BOARD_VARIABLE "AGOGE_CAPTURE_BOARD"
#define AGOGE_RECORD_NAME "launch-%u"
#define AGOGE_HEADERS_FOLDER "headers"

/* A build, as a GVariant: its files as a path and a text, the main one first; its options, one word
 * each; and why it cannot be captured, or "". Paths are relative, and those of headers mirror the
 * program's own under AGOGE_HEADERS_FOLDER. */
#define AGOGE_BUILD_TYPE "(a(ayay)aayay)"

enum {
    AGOGE_N_BOARD_ENTRIES = 1 << 14,
    AGOGE_BOARD_TEXT_SIZE = 256,
};

/* One for each name of a kernel, with the counts, and one for each build of it, with the rest. */
typedef struct {
    uint64_t key; /* 0 while it is free */
    uint64_t n_launches;

    /* Only some short launches are timed, and each of those stands for several. */
    uint64_t n_timed, n_covered;
    uint64_t nanoseconds, n_items; /* of those that are covered */
    int is_taken;                  /* one of its launches is being kept, or was */
    char name[AGOGE_BOARD_TEXT_SIZE];
    char problem[AGOGE_BOARD_TEXT_SIZE];
} AgogeBoardEntry;

typedef struct {
    char folder[PATH_MAX];
    char kernels[4096]; /* ",a,b,"; empty for all */
    uint64_t launch; /* which of each kernel's to keep, plus one; 0 for the first of each build */
    uint64_t budget, used;
    int refuses_binaries;
    int is_closed; /* nobody will collect further records */

    int n_loads, is_full;
    unsigned n_records;
    AgogeBoardEntry transfers, entries[AGOGE_N_BOARD_ENTRIES];
} AgogeBoard;

typedef struct {
    char text[65]; /* empty for none */
} AgogeBlobName;

static inline AgogeBlobName agoge_name_blob(const void *bytes, size_t size)
{
    g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_SHA256, bytes, size);
    AgogeBlobName name;

    g_strlcpy(name.text, digest, sizeof name.text);
    return name;
}

/* The layer knows no signatures. So a number that happens to equal a handle has both meanings. */
typedef enum {
    AGOGE_GIVEN_NOTHING,
    AGOGE_GIVEN_BYTES,
    AGOGE_GIVEN_SIZE, /* of local memory, or of a null pointer */
    AGOGE_GIVEN_SHARED_MEMORY,
    AGOGE_GIVEN_SAMPLER,
    AGOGE_GIVEN_BUFFER,
    AGOGE_GIVEN_IMAGE,
} AgogeGivenKind;

typedef struct {
    AgogeGivenKind kind;
    uint64_t size;
    AgogeBlobName bytes; /* that it was set with */

    /* Memory. `whole` is the object that it is a part of, or itself. Two overlap if they have one
     * root, which is `whole`, or 0 for the host's memory. */
    AgogeBlobName before, after;
    uint64_t handle, whole, root, origin, length;

    unsigned order, depth; /* OpenCL's codes, with RGBA for any order of those four */
    char places[5];        /* where each of them is stored, as in "2103" */
    uint64_t extent[3];
    AgogeSampler sampler;
} AgogeGivenArgument;

/* Its arguments follow. */
typedef struct {
    char kernel[AGOGE_BOARD_TEXT_SIZE], device[AGOGE_BOARD_TEXT_SIZE];
    AgogeBlobName build;
    uint64_t ordinal;
    unsigned rank, n_arguments;
    size_t global[3], local[3], offset[3]; /* `local` is zeros if the program gave none */
} AgogeLaunchRecord;
