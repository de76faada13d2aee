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
} AgogeViewRecorderListener;

typedef struct AgogeViewRecorder AgogeViewRecorder;

/* `stage` is mapped, and holds the canvases. What there is to say goes to its action "win.toast".
 */
AgogeViewRecorder *agoge_view_recorder_new(const char *path, GtkWidget *stage,
                                           const AgogeViewRecorderListener *listener, void *owner,
                                           GError **error);

/* Completes the file in the background, and then frees the recorder. */
void agoge_view_recorder_finish(AgogeViewRecorder *self);
