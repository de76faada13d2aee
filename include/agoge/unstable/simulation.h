/* A run that goes on while its user changes it: one job after another, with the same state.
 * A simulation belongs to the thread of its jobs' session. */
#pragma once

#include <agoge/job.h>

G_BEGIN_DECLS

typedef struct AgogeSimulation AgogeSimulation;

/* What a parameter marked `mouse` gets: a place in a result's elements, and 1 for a held button. */
typedef struct {
    float x, y, left, right;
} AgogeMouse;

/* What has become of the state, when a simulation goes on with another job. */
typedef enum {
    AGOGE_HANDOVER_NONE,    /* there was none yet */
    AGOGE_HANDOVER_KEPT,    /* as the last job left it */
    AGOGE_HANDOVER_REWOUND, /* that job has failed, so as it was before that job */
    AGOGE_HANDOVER_DROPPED, /* it does not fit, or is lost, so all starts again */
} AgogeHandover;

AGOGE_API AgogeSimulation *agoge_simulation_new(void);
AGOGE_API void agoge_simulation_free(AgogeSimulation *simulation);

/* Goes on with a job that has not started, and takes it. `news` gets a sentence for the user.
 * After a failure the job is still the caller's, and the state is kept. If the job could not be
 * built or planned, the earlier one can go on meanwhile. */
AGOGE_API bool agoge_simulation_switch(AgogeSimulation *simulation, AgogeJob *job,
                                       AgogeHandover *handover, char **news, GError **error);

/* NULL until a switch has succeeded, and once the job has failed. */
AGOGE_API AgogeJob *agoge_simulation_get_job(const AgogeSimulation *simulation);

/* Whether a switch would have a state to go on from. */
AGOGE_API bool agoge_simulation_has_state(const AgogeSimulation *simulation);

/* The iterations from the start, with those that a failed advance was asked for. */
AGOGE_API uint64_t agoge_simulation_count_iterations(const AgogeSimulation *simulation);

/* The rest is for a simulation that has a job. */

/* False if that takes a switch, as it does for a buffer, a size or a mistake. */
AGOGE_API bool agoge_simulation_set_scalar(AgogeSimulation *simulation, const char *name,
                                           const char *text);
AGOGE_API void agoge_simulation_set_mouse(AgogeSimulation *simulation, AgogeMouse mouse);

/* The iterations from one frame to the next: the option "iterations"; or 1 if more would be wasted
 * or unreadable; or else 0, for as many as the device can do. */
AGOGE_API uint64_t agoge_simulation_get_stride(const AgogeSimulation *simulation);

/* What the kernels print goes only to the job's listener. */
AGOGE_API bool agoge_simulation_advance(AgogeSimulation *simulation, uint64_t count,
                                        GError **error);

/* As many iterations as take about so long, and at least one. */
AGOGE_API bool agoge_simulation_advance_for(AgogeSimulation *simulation, double ms, GError **error);

/* Whether enough has been done since the last frame that another one hardly slows the run. That
 * counts the frame's way from the device, and on a CPU what this process spends on drawing it. */
AGOGE_API bool agoge_simulation_is_frame_due(const AgogeSimulation *simulation);

/* A snapshot of the results as they are now. */
AGOGE_API AgogeResult *agoge_simulation_make_frame(AgogeSimulation *simulation, GError **error);

/* Whether a planned kernel has a parameter marked `mouse` that the user has given no value. */
AGOGE_API bool agoge_result_takes_mouse(const AgogeResult *result);

/* A project's flow, for a diagram. */

/* When a loop runs a step that it lists. */
typedef enum {
    AGOGE_FLOW_ALWAYS,
    AGOGE_FLOW_LEAP, /* in place of several rounds */
    AGOGE_FLOW_TEST, /* before a test */
} AgogeFlowRole;

/* A record of a step or a loop. Its texts are the project's, and NULL where that has none. */
typedef struct {
    const char *name;
    unsigned depth; /* the loops around it */
    AgogeFlowRole role;
    bool is_loop;
    AgogePlace place; /* of its kernel, or else of its heading */
    AgogePlan *plan;  /* NULL if it launches nothing */
    const char *count, *until, *every, *leap, *clear, *swap, *require;

    /* Since the job began. A step that several loops list has the sum in each of them. */
    uint64_t launches;
    double ms;       /* by the devices' clocks; of a loop, that of its steps */
    double share;    /* of all steps' time */
    uint64_t rounds; /* of a loop, when it last ran */
} AgogeFlowNode;

/* Of AgogeFlowNode, in the order of the run: each loop is followed by what it lists. They borrow
 * from the result. Empty unless that has the plans of a project's steps. */
AGOGE_API GArray *agoge_result_list_flow(const AgogeResult *result);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeSimulation, agoge_simulation_free)

G_END_DECLS
