/* Computing for a widget, off the main thread when there is much to do. One job a widget runs at a
 * time and only the newest waits, so a slow view skips frames and never falls behind. */
#pragma once

#include <gtk/gtk.h>

#include "subject.h"

typedef struct {
    size_t size;                                         /* of a job */
    void (*compute)(void *job, const AgogeFocus *focus); /* in any thread */
    void (*finish)(void *owner, void *job);              /* takes over what the job holds */
    void (*clear)(void *job);                            /* in place of `finish`; may be NULL */
} AgogeWorkKind;

typedef struct AgogeWork AgogeWork;

typedef struct {
    const AgogeWorkKind *kind;
    void *owner;
    GtkWidget *widget; /* owns the owner, and is kept alive while there is work */
    AgogeWork *running, *waiting;
} AgogeWorkQueue;

/* Copies `job`, or with NULL makes one of zeros. `cost` is about the count of numbers to read. */
void agoge_work_submit(AgogeWorkQueue *queue, const AgogeFocus *focus, const void *job,
                       size_t cost);

/* No job submitted so far will finish. */
void agoge_work_abandon(AgogeWorkQueue *queue);
