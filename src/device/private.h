/* What the files of this folder share. Nothing outside it sees an OpenCL type. */
#pragma once

#include <CL/cl.h>

#include "device/driver.h"
#include "device/image-format.h"

#define AGOGE_MOST_LANES 16 /* the threads that share a large transfer */
#define AGOGE_N_SAMPLERS (2 * 2 * (AGOGE_ADDRESS_MIRRORED_REPEAT + 1))

/* Whether the device works on host memory itself; found out on first use. */
typedef enum {
    AGOGE_SHARING_UNTRIED,
    AGOGE_SHARING_IN_PLACE,
    AGOGE_SHARING_COPIES,
} AgogeHostSharing;

/* A launch or a transfer that has been enqueued. */
typedef struct {
    cl_event event;
    bool is_launch;
    bool is_timed; /* by its event; a transfer that is awaited at once is timed by the host */
} AgogePending;

/* Host memory that a GPU reads and writes directly. */
typedef struct {
    cl_mem mem;
    uint8_t *bytes;
} AgogePinned;

typedef struct {
    cl_mem mem; /* NULL until a launch needs it */
    AgogeLog *host;
    size_t room;
    bool is_in_place;
    bool is_due; /* a launch has had it since the last look */
} AgogeDeviceLog;

struct AgogeContext {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    const AgogeMapper *mapper;
    AgogeFaultNotes *notes;
    bool is_nvidia;
    bool is_cpu;
    bool is_simulator;
    bool has_clock;              /* its events tell true times */
    bool is_lent;                /* others enqueue work too */
    AgogeHostSharing sharing[2]; /* for other addresses, and for aligned ones */
    GHashTable *programs;        /* handle -> program.c's DeviceProgram */
    GHashTable *memories;        /* handle -> AgogeDeviceMemory */
    cl_sampler samplers[AGOGE_N_SAMPLERS];

    AgogePinned slots; /* for large transfers; made on first use */
    unsigned n_lanes;

    AgogeDeviceLog log;

    /* Of the batches in progress. */
    GError *failure;
    bool is_busy;      /* something has been enqueued since the last wait */
    GArray *pending;   /* of AgogePending, since the last wait */
    gint64 busy_since; /* by the host's clock, for a device without one */
    double transfer_ms;
    GArray *times;       /* the caller's; NULL outside agoge_context_execute() */
    unsigned n_launches; /* since the last look at the log */
};

typedef struct {
    const AgogeMapper *mapper;
    AgogeCreateCommand about;
    uint8_t *host;
    cl_mem mem;
    cl_mem pin;        /* never used: it keeps `host` pinned; or NULL */
    bool is_in_place;  /* the device works on `host` itself */
    bool is_untouched; /* this process has mapped `host`, but none of its pages yet */
} AgogeDeviceMemory;

/* agoge_cl_check() for the last state of a command's event. `subject` is such as "a transfer". */
bool agoge_cl_check_outcome(int state, const char *subject, GError **error);

/* A new reference. NULL if the driver has no such device. */
cl_context agoge_driver_open(AgogeDriver *driver, unsigned platform, unsigned index,
                             cl_device_id *id, GError **error);

/* "a(ssssv)", floating. `context` (may be NULL) is on this device or one like it. */
GVariant *agoge_describe_device(cl_platform_id platform, cl_device_id device, cl_context context);

/* Their names, with spaces between them. */
char *agoge_list_image_formats(cl_context context);

bool agoge_context_launch(AgogeContext *context, const AgogeLaunchCommand *command, GError **error);
void agoge_device_program_free(gpointer data);

/* Whether the device works on host memory itself, at such an address. */
bool agoge_context_shares_memory(AgogeContext *context, bool is_aligned);

bool agoge_context_create_memory(AgogeContext *context, const AgogeCreateCommand *command,
                                 GError **error);
void agoge_device_memory_free(gpointer data);
AgogeDeviceMemory *agoge_context_find_memory(AgogeContext *context, uint64_t handle,
                                             GError **error);

/* Takes the event of a command that has just been enqueued. */
void agoge_context_track(AgogeContext *context, AgogePending pending);

/* Waits until all that is enqueued has run, and fails if any of it has failed. */
bool agoge_context_finish(AgogeContext *context, GError **error);

/* A small transfer is only enqueued. Any other is done on return. */
bool agoge_context_transfer(AgogeContext *context, const AgogeRangeCommand *command,
                            GError **error);

/* False if the driver has no pinned memory to give. A second call does nothing. */
bool agoge_pinned_open(AgogeContext *context, AgogePinned *pinned, size_t size);
void agoge_pinned_close(AgogeContext *context, AgogePinned *pinned);

/* No launch may be using a log that has too little room. */
bool agoge_log_open(AgogeContext *context, size_t room, GError **error);
void agoge_log_close(AgogeDeviceLog *log);

/* Enqueues the read that an inspection needs, which must wait for it. */
bool agoge_log_fetch(AgogeContext *context, GError **error);

/* Passes the note of the lowest work-item on to the library, if there are any. */
bool agoge_log_inspect(AgogeContext *context, GError **error);
