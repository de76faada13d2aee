/* The OpenCL layer that `agoge capture` puts into another program. Whatever goes wrong here, that
 * program gets the driver's own answer. model/capture-terms.h has what the layer leaves behind. */
#pragma once

#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_layer.h>

#include "model/capture-terms.h"

/* layer.c */

extern const cl_icd_dispatch *driver;

/* For all tables of the layer. It is never held during a call of the driver. */
void layer_lock(void);
void layer_unlock(void);

/* Each file puts in the calls that it replaces. */
void programs_take_calls(cl_icd_dispatch *calls);
void objects_take_calls(cl_icd_dispatch *calls);
void events_take_calls(cl_icd_dispatch *calls);
void kernels_take_calls(cl_icd_dispatch *calls);
void queues_take_calls(cl_icd_dispatch *calls);
void timing_take_calls(cl_icd_dispatch *calls);

/* board.c */

extern AgogeBoard *board;

bool board_open(void);

/* With a NULL `build`, the one that has the counts. NULL if the board is full. */
AgogeBoardEntry *board_find_entry(const char *kernel, const char *build);
void board_report(AgogeBoardEntry *entry, const char *problem);

bool board_fail_budget(GError **error);

/* The error says whether the budget or the disk is at fault. */
bool board_store_blob(const void *bytes, size_t size, AgogeBlobName *name, GError **error);
bool board_store_record(const void *bytes, size_t size, GError **error);

/* sources.c. Builds are values of AGOGE_BUILD_TYPE, which these return with a full reference. */

#define MAIN_NAME "kernel.cl"

typedef struct {
    GPtrArray *paths, *texts, *options;
} BuildParts;

BuildParts parts_new(void);
void parts_clear(BuildParts *parts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BuildParts, parts_clear)

/* Takes both. */
void parts_add_file(BuildParts *parts, char *path, char *text);
GVariant *parts_finish(const BuildParts *parts, const char *problem);

GVariant *build_from_problem(const char *problem);

/* Reads the headers now, since a program may remove them after its build. `names` and `texts` are
 * further headers, and end with NULL. */
GVariant *build_from_source(const char *text, const char *options, const char *const *names,
                            const char *const *texts);
const char *build_get_problem(GVariant *build);

/* linking.c */

GVariant *build_from_units(const GPtrArray *units);

/* programs.c */

/* Some programs make a kernel anew for each launch, so this is quick the second time. */
GVariant *program_get_build(cl_program program, AgogeBlobName *digest);

/* objects.c */

/* If its bytes are the handle of a sampler, a buffer or an image, this fills in what that is. */
void object_describe(const void *bytes, AgogeGivenArgument *argument);

/* events.c */

bool events_are_in_callback(void);

/* Not in a driver's callback, nor while a command may wait for an event that the program has yet to
 * set. */
bool events_allow_waiting(void);

/* Gives `own` a reference for the program, to which it then looks like `launch`. */
void events_add_stand_in(cl_event own, cl_event launch);
cl_event events_find_original(cl_event event);

/* Its execution status, which is negative after a failure. */
cl_int events_get_state(cl_event event);

/* For a command of a flushed queue. False if it has not ended by the deadline, on GLib's monotonic
 * clock, or may be held up by a callback of the program's. */
bool events_await(cl_event event, gint64 deadline);

/* queues.c. A thread has a turn while it queues a command. Either gives false for no turn. */

bool queues_enter(void);

/* No other thread has one then, and all queues have come to rest. */
bool queues_enter_alone(cl_command_queue own);
void queues_leave(bool has_entered);

/* How often a wait for either has lasted too long. */
int queues_count_given_up(void);

/* For a child of fork(). */
void queues_forget(void);

/* keeper.c: one launch that is being kept. */

typedef struct {
    cl_uint count;
    const cl_event *events;
} WaitList;

typedef struct {
    AgogeGivenKind kind;
    size_t size, room;
    void *bytes;
} SetArgument;

typedef struct Keeper Keeper;

Keeper *keeper_new(AgogeBoardEntry *entry, GVariant *build, const AgogeLaunchRecord *record,
                   const SetArgument *arguments, cl_command_queue queue);

/* Queues reads of all its memory after `waits`, and returns what the next command must wait for. */
WaitList keeper_read(Keeper *self, WaitList waits, bool is_after);

/* Takes the keeper. `launch` is NULL if the driver refused that. If it has to go on later, it
 * returns an event that the program must get in place of the launch's. */
cl_event keeper_finish(Keeper *self, cl_event launch);

/* timing.c */

/* Takes the event. Once it has ended, `then` is called with whether that went well. */
typedef void (*AfterEvent)(cl_event event, bool has_completed, void *data);
void timing_await(cl_event event, AfterEvent then, void *data);

/* One command that is counted, and perhaps timed. */
typedef struct {
    AgogeBoardEntry *entry;
    uint64_t ordinal, n_items;
    uint64_t weight;  /* the commands that it stands for; 0 if it is not timed */
    cl_event *wanted; /* by the program, or NULL */
    cl_event event;
    bool has_turn;
} TimedCommand;

/* `n_items` is its size: work-items or bytes. */
TimedCommand timing_begin(AgogeBoardEntry *entry, uint64_t n_items, cl_event *wanted);

/* What to pass to the driver for the command's event. */
static inline cl_event *timing_get_event(TimedCommand *timing)
{
    return timing->weight > 0 ? &timing->event : timing->wanted;
}

/* Returns `status`, which is the driver's answer. */
cl_int timing_end(TimedCommand *timing, cl_int status);

/* Settles the events that have ended. */
void timing_collect(void);

/* A child of fork() must not touch its parent's events. */
void timing_forget(void);
