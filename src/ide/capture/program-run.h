/* One run of a program under capture. A thread waits for it, and then writes its launches. */
#pragma once

#include <agoge/unstable/capture.h>

typedef struct AgogeProgramRun AgogeProgramRun;

/* Both are called from the main loop. */
typedef struct {
    void (*on_program_ended)(void *owner);
    void (*on_finished)(void *owner, const AgogeCaptureSummary *summary);
    void *owner;
} AgogeProgramRunListener;

/* Takes `capture`. */
AgogeProgramRun *agoge_program_run_new(AgogeCapture *capture, AgogeProgramRunListener listener);

void agoge_program_run_send_signal(AgogeProgramRun *run, int number);

/* Kills a program that still runs, and waits until its launches are written. The listener hears no
 * more. */
void agoge_program_run_free(AgogeProgramRun *run);
