/* What agoge_job_profile() has found, for front ends that draw it. A profile never changes once it
 * is in a result, and lasts as long as that; any thread may read it. Counts are of one launch. A
 * figure that is not known is NaN. */
#pragma once

#include <agoge/unstable/debugger.h>

G_BEGIN_DECLS

/* The model's hardware. */
#define AGOGE_WARP_SIZE 32
#define AGOGE_SECTOR_SIZE 32
#define AGOGE_N_BANKS 32
#define AGOGE_BANK_SIZE 4

typedef enum {
    AGOGE_ARITHMETIC_INT,
    AGOGE_ARITHMETIC_FLOAT, /* and half */
    AGOGE_ARITHMETIC_DOUBLE,
    AGOGE_N_ARITHMETIC_TYPES,
} AgogeArithmeticType;

typedef enum {
    AGOGE_OPERATION_PLAIN,
    AGOGE_OPERATION_DIVISION, /* and square roots */
    AGOGE_OPERATION_TRANSCENDENTAL,
    AGOGE_N_OPERATION_KINDS,
} AgogeOperationKind;

typedef struct {
    AgogePlace place;
    uint64_t executions;
    double active_lanes; /* from 0 to 1 */
    double operations[AGOGE_N_ARITHMETIC_TYPES][AGOGE_N_OPERATION_KINDS];
    double heat; /* its share of the kernel's time, by the model */
    char *text;  /* its figures, as "4096 times, 100% of lanes, 2 float" */
} AgogeProfiledLine;

#define AGOGE_IDLE_LANE INT64_MIN

/* A request is one execution by one warp. Figures are means over the requests. */
typedef struct {
    AgogePlace place;
    const char *name;
    AgogeSpace space;
    AgogeTracedKind kind;
    unsigned size; /* the bytes of one work-item */
    uint64_t executions;
    double requests;

    double sectors, least_sectors; /* global and constant memory; the least for so many bytes */
    double cache_lines;            /* likewise, of 64 bytes */
    double bank_ways;              /* local memory */
    double addresses;              /* how many different ones the lanes have */
    double meeting;                /* atomics: the most lanes at one address */
    double meeting_in_launch;      /* and the executions at the busiest one, of all work-items */
    double stride, round_stride;   /* in bytes: to the next lane, and the next round of a loop */

    bool has_example;
    int64_t example[AGOGE_WARP_SIZE]; /* a typical request: each lane's offset in bytes */
    char *text;                       /* "read a: 32 sectors for 4, stride 128 bytes" */
} AgogeProfiledAccess;

/* One step's typical launch. */
typedef struct {
    const char *step; /* NULL for a lone kernel */
    const char *kernel;
    AgogeGrid grid; /* with the local size that the model's warps are cut from */
    uint64_t launch, n_launches;

    /* Measured. */
    double kernel_ms;
    double share;           /* of all steps' time */
    double copy_rate;       /* the device's, in bytes a second */
    double arithmetic_rate; /* likewise, in operations a second of `arithmetic_type` */
    double launch_ms;       /* of a kernel that does nothing */

    /* The roofline: the kernel is at `operations / bytes` and `operations / kernel_ms`. */
    AgogeArithmeticType arithmetic_type;
    double bytes, operations;
    double share_of_limit;

    const char *limit; /* "memory", "arithmetic", "launch", ... */
    double fill;       /* of the device, from 0 to 1 */
    char **facts;   /* all that as sentences, each of which says if it is measured or a model's */
    char *assembly; /* or NULL */
    int registers, spilled_bytes, private_bytes, local_bytes; /* -1 if the driver does not tell */

    size_t n_lines, n_accesses;
    AgogeProfiledLine *lines;
    AgogeProfiledAccess *accesses;
} AgogeProfiledKernel;

typedef struct {
    const char *kind; /* "uncoalesced", "bank-conflict", ... */
    size_t kernel;    /* among the profile's */
    AgogePlace place;
    char *message;
    double saving;   /* a model's: the share of the whole time that it could save, up to 1 */
    bool is_for_gpu; /* it costs nothing on this device, which is no GPU */
    bool is_handled; /* one of Agoge's own passes has dealt with it */
} AgogeProfileAdvice;

typedef struct {
    char *summary; /* one sentence, such as "nothing to gain: ..." */
    size_t n_kernels, n_advice;
    AgogeProfiledKernel *kernels; /* as a run first gets to them */
    AgogeProfileAdvice *advice;   /* the worst first */
} AgogeProfile;

/* NULL unless the result has one. */
AGOGE_API const AgogeProfile *agoge_result_get_profile(const AgogeResult *result);

G_END_DECLS
