#include "recorder.h"

#include <math.h>

#include "forms/widgets.h"
#include "ink.h"

#define FRAME_US (G_USEC_PER_SEC / AGOGE_DEFAULT_FPS)

struct AgogeRecorder {
    const AgogeRecorderListener *listener;
    void *owner;
    GtkWidget *stage;
    GdkFrameClock *clock;
    char *name; /* of the file, to be shown */
    int width, height;
    unsigned timer;
    gint64 due;
    uint64_t seen; /* the canvases' latest drawing, as of the last frame */

    GThreadPool *encoder; /* of one thread, which has the rest to itself while it is busy */
    int is_busy;
    AgogeMovie *movie;
    cairo_surface_t *previous;
    unsigned n_frames;
    GError *error;
};

static void toast(AgogeRecorder *self, char *text)
{
    g_autofree char *taken = text;
    g_autofree char *valid = agoge_make_valid(taken);

    if (gtk_widget_get_root(self->stage))
        gtk_widget_activate_action(self->stage, "win.toast", "s", valid);
}

static bool is_repeat(AgogeRecorder *self, cairo_surface_t *frame)
{
    return self->previous &&
           memcmp(cairo_image_surface_get_data(frame), cairo_image_surface_get_data(self->previous),
                  (size_t)self->width * self->height * sizeof(uint32_t)) == 0;
}

static void encode(void *frame, void *recorder)
{
    AgogeRecorder *self = recorder;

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

static bool frame_shot(AgogeRecorder *self, Shot *shot)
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

/* False if the widget waits to be drawn anew, and has no picture meanwhile. */
static bool draw_canvas(cairo_t *cr, GtkWidget *canvas, const graphene_rect_t *place)
{
    g_autoptr(GdkPaintable) paintable = gtk_widget_paintable_new(canvas);
    GtkSnapshot *snapshot = gtk_snapshot_new();

    gtk_snapshot_translate(snapshot, &place->origin);
    gdk_paintable_snapshot(paintable, snapshot, place->size.width, place->size.height);
    g_autoptr(GskRenderNode) node = gtk_snapshot_free_to_node(snapshot);
    if (node)
        gsk_render_node_draw(node, cr);
    return node != NULL;
}

/* A view that has changed its size since the start is fitted into the movie's. */
static void take_frame(AgogeRecorder *self, const Shot *shot)
{
    cairo_surface_t *frame =
        cairo_image_surface_create(CAIRO_FORMAT_ARGB32, self->width, self->height);
    cairo_t *cr = cairo_create(frame);
    const graphene_rect_t *box = &shot->box;
    double scale =
        fmin(self->width / (double)box->size.width, self->height / (double)box->size.height);
    bool is_whole = true;

    cairo_translate(cr, round((self->width - scale * box->size.width) / 2),
                    round((self->height - scale * box->size.height) / 2));
    cairo_scale(cr, scale, scale);
    cairo_translate(cr, -box->origin.x, -box->origin.y);
    for (unsigned i = 0; i < shot->count; i++)
        is_whole &= draw_canvas(cr, shot->canvases[i], &shot->places[i]);
    cairo_destroy(cr);
    if (!is_whole) {
        cairo_surface_destroy(frame);
        return;
    }
    if (self->seen == 0)
        toast(self, g_strdup_printf("Recording %s; press Record again to finish", self->name));
    self->seen = shot->latest;
    cairo_surface_flush(frame);
    g_atomic_int_inc(&self->is_busy);
    g_thread_pool_push(self->encoder, frame, NULL);
}

static void look_again(void *recorder)
{
    AgogeRecorder *self = recorder;

    self->timer = 0;
    if (!g_atomic_int_get(&self->is_busy) && self->error)
        self->listener->on_failure(self->owner);
    else
        gdk_frame_clock_request_phase(self->clock, GDK_FRAME_CLOCK_PHASE_AFTER_PAINT);
}

/* Frames that come while the encoder is busy are skipped, so none pile up. */
static void on_painted(AgogeRecorder *self)
{
    gint64 now = g_get_monotonic_time();
    bool is_busy = g_atomic_int_get(&self->is_busy);
    Shot shot;
    bool is_new = frame_shot(self, &shot) && shot.latest != self->seen;

    if (is_new && !is_busy && now >= self->due) {
        self->due = MAX(self->due + FRAME_US, now);
        take_frame(self, &shot);
    }
    if (!self->timer && (is_new || is_busy || self->error))
        self->timer = g_timeout_add_once(FRAME_US / 1000, look_again, self);
}

AgogeRecorder *agoge_recorder_new(const char *path, GtkWidget *stage,
                                  const AgogeRecorderListener *listener, void *owner,
                                  GError **error)
{
    g_autofree AgogeRecorder *self = g_new(AgogeRecorder, 1);
    int scale = gtk_widget_get_scale_factor(stage);
    Shot shot;

    *self = (AgogeRecorder){listener, owner, stage};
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
    look_again(self);
    return g_steal_pointer(&self);
}

static void finish_in_thread(GTask *task, void *source, void *recorder, GCancellable *unused)
{
    AgogeRecorder *self = recorder;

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
    AgogeRecorder *self = recorder;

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

void agoge_recorder_finish(AgogeRecorder *self)
{
    g_autoptr(GTask) task = g_task_new(NULL, NULL, on_finished, self);
    Shot shot;

    /* The movie ends on what the user has last seen. */
    if (frame_shot(self, &shot) && shot.latest != self->seen)
        take_frame(self, &shot);
    g_signal_handlers_disconnect_by_data(self->clock, self);
    g_clear_object(&self->clock);
    g_clear_handle_id(&self->timer, g_source_remove);

    /* Closing the window loses no movie. */
    g_application_hold(g_application_get_default());
    g_task_set_task_data(task, self, NULL);
    g_task_run_in_thread(task, finish_in_thread);
}
