/* Records what canvases show as a movie: a frame whenever they change, up to the movie's rate. */
#pragma once

#include <gtk/gtk.h>
#include <stdbool.h>

#define AGOGE_MOST_CANVASES 2

typedef struct {
    /* Fills in those that show now, and returns how many. */
    unsigned (*list_canvases)(void *owner, GtkWidget *canvases[AGOGE_MOST_CANVASES]);

    /* Writing has failed, so the owner has to finish. */
    void (*on_failure)(void *owner);
} AgogeRecorderListener;

typedef struct AgogeRecorder AgogeRecorder;

/* `stage` is mapped, and holds the canvases. What there is to say goes to its action "win.toast".
 */
AgogeRecorder *agoge_recorder_new(const char *path, GtkWidget *stage,
                                  const AgogeRecorderListener *listener, void *owner,
                                  GError **error);

/* Completes the file in the background, and then frees the recorder. */
void agoge_recorder_finish(AgogeRecorder *recorder);
