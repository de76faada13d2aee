/* A thread with a session of its own, which gives its tasks to one function, in order. */
#pragma once

#include <agoge/unstable.h>

typedef struct AgogeLane AgogeLane;

/* Runs in the lane's thread and returns the task. The task's cancellable is the session's. */
typedef void (*AgogeLaneFunc)(GTask *task, AgogeSession *session);

AgogeLane *agoge_lane_new(AgogeLaneFunc func);

/* Waits for the tasks, so cancel them first. */
void agoge_lane_free(AgogeLane *lane);

void agoge_lane_push(AgogeLane *lane, GTask *task);
