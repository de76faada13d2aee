/* What a device is asked to do. A batch is these structs, one after the other, in plain bytes: the
 * library and its worker are one build, so the same bytes serve in-process and over the socket.
 * Programs and memory go by handles, which the library chooses; 0 is none. */
#pragma once

#include <agoge/plan.h>
#include <stdatomic.h>

#include "model/runtime-terms.h"

typedef enum {
    AGOGE_OP_CREATE,
    AGOGE_OP_RELEASE_MEMORY,
    AGOGE_OP_RELEASE_PROGRAM,
    AGOGE_OP_UPLOAD,
    AGOGE_OP_DOWNLOAD,
    AGOGE_OP_CLEAR,
    AGOGE_OP_COPY,
    AGOGE_OP_LAUNCH,
    AGOGE_OP_REHOUSE,
    AGOGE_OP_ALARM,
} AgogeCommandOp;

typedef struct {
    uint32_t op;
    uint32_t size; /* of the whole command; a multiple of 8 */
    uint64_t handle;
} AgogeCommand;

typedef struct {
    AgogeImageKind kind;
    AgogeImageFormat format;
    size_t size[3];
} AgogeImageLayout;

/* Makes the device's copy of some host memory. */
typedef struct {
    AgogeCommand head;
    size_t size;
    size_t alignment; /* of an element */
    AgogeMemoryFlags flags;
    bool is_image;
    AgogeImageLayout image;

    void *address;    /* in the library's process */
    size_t file_size; /* for a worker: the memfd that comes with the batch, and the data's place */
    size_t offset;
} AgogeCreateCommand;

/* In-process only: points memory that the device has a copy of at other host memory. */
typedef struct {
    AgogeCommand head;
    void *address;
} AgogeRehouseCommand;

/* For a worker only: waits for the launches so far, and then sets the time after which SIGALRM ends
 * the process. 0 takes that back. */
typedef struct {
    AgogeCommand head;
    double seconds;
} AgogeAlarmCommand;

/* Upload, download, clear or copy. An image is always moved whole. */
typedef struct {
    AgogeCommand head;
    size_t offset;
    size_t size;
    uint64_t source; /* of a copy, which takes the same range of it */
    bool is_reused;  /* more such transfers are likely */
} AgogeRangeCommand;

/* Followed by its arguments. */
typedef struct {
    AgogeCommand head; /* the handle is the program's */
    uint32_t kernel;   /* in the order of the build's reply */
    uint32_t n_arguments;
    unsigned rank;
    bool is_timed;
    uint64_t tag;    /* tells the kernels of posted launches apart; 0 for other launches */
    size_t log_room; /* the bytes that must follow the device's log, if it takes that */
    size_t global[3];
    size_t local[3];
    size_t offset[3];
} AgogeLaunchCommand;

/* A scalar is followed by its bytes, padded to a multiple of 8. */
typedef struct {
    AgogeKind kind;
    bool is_written;
    bool is_null;
    bool is_log; /* the device's own */
    AgogeSampler sampler;
    uint64_t memory;
    size_t size; /* of a scalar or of local memory */
} AgogeLaunchArgument;

static inline size_t agoge_launch_argument_get_span(const AgogeLaunchArgument *argument)
{
    size_t value = argument->kind == AGOGE_KIND_SCALAR ? (argument->size + 7) / 8 * 8 : 0;
    return sizeof *argument + value;
}

/* An access to the forbidden pages around an array, which has ended the worker. */
typedef struct {
    uint64_t memory; /* 0 if there was none */
    int64_t offset;  /* in bytes from the start of the data */
    bool is_write;
} AgogeOverrun;

/* What a device notes for the library as it goes. A worker's lies in shared memory, so that it can
 * be read after a crash. */
typedef struct {
    uint64_t tag;         /* of the launches that may be at fault; 0 if they have several */
    double alarm_seconds; /* the last that was set */
    AgogeOverrun overrun;
    uint32_t strayed; /* the number of a checked launch; none runs until the library clears this */
    AgogeNote stray;
} AgogeFaultNotes;

/* The memory that the library shares with a worker. Batches that need no answer are left here,
 * since a message on the socket costs as much as a launch. Only the library adds commands. The
 * worker empties the box before it answers a batch from the socket, while the library waits. */
typedef struct {
    AgogeFaultNotes notes;
    _Alignas(64) atomic_size_t size;
    atomic_bool is_watched; /* if not, the worker needs AGOGE_WORKER_WAKE to look */
    _Alignas(64) uint8_t commands[(256 << 10) - 192];
} AgogeMailbox;

/* A list of devices: each has its platform's index, its own, and its properties as group, key,
 * label, text and value. */
#define AGOGE_DEVICES_VARIANT "a(uua(ssssv))"

/* A build: the handle, the source, the options, and a binary to use instead if it is not empty. */
#define AGOGE_BUILD_REQUEST_VARIANT "(tayayay)"

/* Its outcome: the OpenCL status, the log, the ms that it took, and each kernel's name, largest
 * work-group, preferred multiple and local memory. */
#define AGOGE_BUILD_REPLY_VARIANT "(iayda(stttxx))"
