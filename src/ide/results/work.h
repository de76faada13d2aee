/* Computing for a widget, off the main thread when there is much to do. One job a widget runs at a
 * time and only the newest waits, so a slow view skips frames and never falls behind. */
#pragma once

#include <gtk/gtk.h>

#include <agoge/unstable.h>

typedef struct {
    size_t size;                                         /* of a job */
    void (*compute)(void *job, const AgogeFocus *focus); /* in any thread */
    void (*show)(void *owner);                           /* once the job is the queue's `done` */
    void (*clear)(void *job);                            /* may be NULL */
} AgogeWorkKind;

typedef struct AgogeWork AgogeWork;

typedef struct {
    const AgogeWorkKind *kind;
    void *owner;
    GtkWidget *widget; /* owns the owner, and is kept alive while there is work */
    void *done;        /* where the owner keeps the last job that finished */
    AgogeWork *running, *waiting;
} AgogeWorkQueue;

/* Copies `job`, or with NULL makes one of zeros. `cost` is about the count of numbers to read. */
void agoge_work_submit(AgogeWorkQueue *queue, const AgogeFocus *focus, const void *job,
                       size_t cost);

/* Clears the job that is done. No other one submitted so far will finish. */
void agoge_work_abandon(AgogeWorkQueue *queue);
