#include "recorder.h"

#include <math.h>

#include "forms/widgets.h"
#include "ink.h"

struct AgogeViewRecorder {
    const AgogeViewRecorderListener *listener;
    void *owner;
    GtkWidget *stage;
    GdkFrameClock *clock;
    char *name; /* of the file, to be shown */
    int width, height;
    unsigned timer;
    uint64_t seen;          /* the latest drawing of a canvas that has been looked at */
    GskRenderNode *waiting; /* that drawing, until it is due and the encoder is free */

    GThreadPool *encoder; /* of one thread, which has the rest to itself while it is busy */
    int is_busy;
    AgogeMovie *movie;
    cairo_surface_t *previous;
    unsigned n_frames;
    GError *error;
};

static void toast(AgogeViewRecorder *self, char *text)
{
    g_autofree char *taken = text;
    g_autofree char *valid = agoge_make_valid(taken);

    if (gtk_widget_get_root(self->stage))
        gtk_widget_activate_action(self->stage, "win.toast", "s", valid);
}

static bool is_repeat(AgogeViewRecorder *self, cairo_surface_t *frame)
{
    return self->previous &&
           memcmp(cairo_image_surface_get_data(frame), cairo_image_surface_get_data(self->previous),
                  (size_t)self->width * self->height * sizeof(uint32_t)) == 0;
}

static void encode(void *frame, void *recorder)
{
    AgogeViewRecorder *self = recorder;

    if (!self->error && !is_repeat(self, frame))
        self->n_frames += agoge_movie_add(
            self->movie, (uint32_t *)cairo_image_surface_get_data(frame), &self->error);
    g_clear_pointer(&self->previous, cairo_surface_destroy);
    self->previous = frame;
    g_atomic_int_dec_and_test(&self->is_busy);
}

/* The canvases that show, and the box around them within the stage. */
typedef struct {
    unsigned count;
    GtkWidget *canvases[AGOGE_MOST_CANVASES];
    graphene_rect_t places[AGOGE_MOST_CANVASES], box;
    uint64_t latest;
} Shot;

static bool frame_shot(AgogeViewRecorder *self, Shot *shot)
{
    *shot = (Shot){0};
    shot->count = self->listener->list_canvases(self->owner, shot->canvases);
    for (unsigned i = 0; i < shot->count; i++) {
        if (!gtk_widget_compute_bounds(shot->canvases[i], self->stage, &shot->places[i]))
            return false;
        graphene_rect_union(i > 0 ? &shot->box : shot->places, &shot->places[i], &shot->box);
        shot->latest = MAX(shot->latest, agoge_canvas_get_drawing(shot->canvases[i]));
    }
    return shot->box.size.width >= 1 && shot->box.size.height >= 1;
}

/* A view that has changed its size since the start is fitted into the movie's. */
static GskRenderNode *copy_drawing(AgogeViewRecorder *self, const Shot *shot)
{
    GtkSnapshot *snapshot = gtk_snapshot_new();
    const graphene_rect_t *box = &shot->box;
    float scale = fminf(self->width / box->size.width, self->height / box->size.height);
    GdkRGBA background = {0, 0, 0, 1};

    gtk_style_context_lookup_color(gtk_widget_get_style_context(self->stage), "view_bg_color",
                                   &background);
    gtk_snapshot_append_color(snapshot, &background,
                              &GRAPHENE_RECT_INIT(0, 0, self->width, self->height));
    gtk_snapshot_translate(
        snapshot, &GRAPHENE_POINT_INIT(roundf((self->width - scale * box->size.width) / 2),
                                       roundf((self->height - scale * box->size.height) / 2)));
    gtk_snapshot_scale(snapshot, scale, scale);
    for (unsigned i = 0; i < shot->count; i++) {
        g_autoptr(GdkPaintable) paintable = gtk_widget_paintable_new(shot->canvases[i]);
        const graphene_rect_t *place = &shot->places[i];
        gtk_snapshot_save(snapshot);
        gtk_snapshot_translate(snapshot, &GRAPHENE_POINT_INIT(place->origin.x - box->origin.x,
                                                              place->origin.y - box->origin.y));
        gdk_paintable_snapshot(paintable, snapshot, place->size.width, place->size.height);
        gtk_snapshot_restore(snapshot);
    }
    return gtk_snapshot_free_to_node(snapshot);
}

/* In the main thread, since a drawing may hold OpenGL's textures. */
static void send_waiting(AgogeViewRecorder *self)
{
    g_autoptr(GskRenderNode) node = g_steal_pointer(&self->waiting);
    cairo_surface_t *frame =
        cairo_image_surface_create(CAIRO_FORMAT_ARGB32, self->width, self->height);
    cairo_t *cr = cairo_create(frame);

    gsk_render_node_draw(node, cr);
    cairo_destroy(cr);
    cairo_surface_flush(frame);
    g_atomic_int_inc(&self->is_busy);
    g_thread_pool_push(self->encoder, frame, NULL);
}

/* While the encoder is busy, newer drawings replace the one that waits, so none pile up. */
static gboolean on_beat(void *recorder)
{
    AgogeViewRecorder *self = recorder;

    if (g_atomic_int_get(&self->is_busy))
        return G_SOURCE_CONTINUE;
    if (self->error)
        self->listener->on_failure(self->owner);
    else if (self->waiting)
        send_waiting(self);
    return G_SOURCE_CONTINUE;
}

/* Only now is every widget's drawing complete. */
static void on_painted(AgogeViewRecorder *self)
{
    bool is_first = self->seen == 0;
    Shot shot;

    if (!frame_shot(self, &shot) || shot.latest == self->seen)
        return;
    g_clear_pointer(&self->waiting, gsk_render_node_unref);
    self->waiting = copy_drawing(self, &shot);
    self->seen = shot.latest;
    if (is_first) {
        send_waiting(self);
        toast(self, g_strdup_printf("Recording %s; press Record again to finish", self->name));
    }
}

AgogeViewRecorder *agoge_view_recorder_new(const char *path, GtkWidget *stage,
                                           const AgogeViewRecorderListener *listener, void *owner,
                                           GError **error)
{
    g_autofree AgogeViewRecorder *self = g_new(AgogeViewRecorder, 1);
    int scale = gtk_widget_get_scale_factor(stage);
    Shot shot;

    *self = (AgogeViewRecorder){listener, owner, stage};
    if (!frame_shot(self, &shot)) {
        g_set_error_literal(error, AGOGE_ERROR, AGOGE_ERROR_INPUT, "no result is in sight");
        return NULL;
    }
    self->width = scale * (int)shot.box.size.width;
    self->height = scale * (int)shot.box.size.height;
    self->movie = agoge_movie_new(path, self->width, self->height, AGOGE_DEFAULT_FPS, error);
    if (!self->movie)
        return NULL;

    g_object_ref(stage);
    self->name = g_filename_display_basename(path);
    self->encoder = g_thread_pool_new(encode, self, 1, FALSE, NULL);
    self->clock = g_object_ref(gtk_widget_get_frame_clock(stage));
    g_signal_connect_swapped(self->clock, "after-paint", G_CALLBACK(on_painted), self);
    self->timer = g_timeout_add(1000 / AGOGE_DEFAULT_FPS, on_beat, self);
    gtk_widget_queue_draw(shot.canvases[0]);
    return g_steal_pointer(&self);
}

static void finish_in_thread(GTask *task, void *source, void *recorder, GCancellable *unused)
{
    AgogeViewRecorder *self = recorder;

    g_thread_pool_free(self->encoder, FALSE, TRUE);
    if (!self->error && self->n_frames == 0)
        g_set_error_literal(&self->error, AGOGE_ERROR, AGOGE_ERROR_INPUT, "it has no frame");
    if (!self->error && agoge_movie_seal(self->movie, &self->error))
        agoge_movie_commit(self->movie, &self->error);
    agoge_movie_free(self->movie);
    g_task_return_boolean(task, TRUE);
}

static void on_finished(GObject *source, GAsyncResult *result, void *recorder)
{
    AgogeViewRecorder *self = recorder;

    toast(self, self->error
                    ? g_strdup_printf("Could not record %s: %s", self->name, self->error->message)
                    : g_strdup_printf("Recorded %u frame%s in %s", self->n_frames,
                                      self->n_frames == 1 ? "" : "s", self->name));
    g_clear_pointer(&self->previous, cairo_surface_destroy);
    g_clear_error(&self->error);
    g_object_unref(self->stage);
    g_free(self->name);
    g_free(self);
    g_application_release(g_application_get_default());
}

void agoge_view_recorder_finish(AgogeViewRecorder *self)
{
    g_autoptr(GTask) task = g_task_new(NULL, NULL, on_finished, self);

    /* The movie ends on what the user has last seen. */
    if (self->waiting)
        send_waiting(self);
    g_signal_handlers_disconnect_by_data(self->clock, self);
    g_clear_object(&self->clock);
    g_clear_handle_id(&self->timer, g_source_remove);

    /* Closing the window loses no movie. */
    g_application_hold(g_application_get_default());
    g_task_set_task_data(task, self, NULL);
    g_task_run_in_thread(task, finish_in_thread);
}
