/* The preview of an argument's picture file. */
#include "forms/form-private.h"
#include "results/ink.h"
#include <agoge/unstable.h>

#define SMALL_SIZE 22
#define LARGE_SIZE 256

/* The first slice, in grey or colour, stretched from its least to its greatest value. */
static GdkTexture *make_texture(AgogeSubject *picture)
{
    AgogePlane plane = agoge_focus_get_plane(&(AgogeFocus){picture, .axis = 2});
    AgogeRaster raster = {plane, .n_channels = picture->n_components >= 3 ? 3 : 1};
    AgogeStatistics range = {.minimum = 0, .maximum = 255};
    double scale = (double)LARGE_SIZE / MAX(plane.width, plane.height);
    size_t width = MAX(1, plane.width * scale), height = MAX(1, plane.height * scale);
    uint32_t *pixels = g_new(uint32_t, width * height);

    if (agoge_array_get_type(picture->original)->scalar != AGOGE_UCHAR)
        agoge_array_measure(picture->original, &range);
    for (unsigned i = 0; i < raster.n_channels; i++) {
        raster.channels[i] = agoge_series_from_array(picture->array, i);
        raster.ranges[i] = (AgogeBounds){range.minimum, range.maximum};
    }
    agoge_raster_paint(&raster, (AgogeBounds){0, plane.width}, (AgogeBounds){0, plane.height},
                       &(AgogeBitmap){width, height, pixels}, NULL);
    return agoge_texture_new_take(pixels, width, height);
}

static void load_in_thread(GTask *task, void *source, void *path, GCancellable *cancellable)
{
    /* One plane is enough, and a stack may be larger than the memory. */
    static const char *const planes[] = {"series:0,t:0,z:0", "z:0", NULL};
    g_autoptr(AgogeArray) array = NULL;

    for (size_t i = 0; i < G_N_ELEMENTS(planes) && !array; i++)
        array = agoge_array_load_selection(path, NULL, planes[i], NULL, NULL);

    g_autoptr(AgogeSubject) subject = array ? agoge_subject_new(path, array) : NULL;
    bool has_pixels =
        array && agoge_array_get_flags(array) & AGOGE_ARRAY_PICTURE && subject->length > 0;

    g_task_return_pointer(task, has_pixels ? make_texture(subject) : NULL, g_object_unref);
}

static void set_texture(GtkImage *thumbnail, GdkTexture *texture)
{
    gtk_image_set_from_paintable(thumbnail, GDK_PAINTABLE(texture));
    gtk_widget_set_visible(GTK_WIDGET(thumbnail), texture != NULL);
}

static void on_loaded(GObject *source, GAsyncResult *result, void *data)
{
    g_autoptr(GtkImage) thumbnail = data;
    g_autoptr(GdkTexture) texture = g_task_propagate_pointer(G_TASK(result), NULL);

    if (g_strcmp0(g_object_get_data(data, "path"), g_task_get_task_data(G_TASK(result))) == 0)
        set_texture(thumbnail, texture);
}

static const char *find_picture_path(const char *value)
{
    const char *path = value && g_str_has_prefix(value, "file:") ? value + strlen("file:") : value;
    g_autofree char *type = path ? g_content_type_guess(path, NULL, 0, NULL) : NULL;

    return type && g_str_has_prefix(type, "image/") ? path : NULL;
}

void agoge_thumbnail_show(GtkImage *thumbnail, const char *value)
{
    const char *path = find_picture_path(value);

    if (g_strcmp0(path, g_object_get_data(G_OBJECT(thumbnail), "path")) == 0)
        return;
    g_object_set_data_full(G_OBJECT(thumbnail), "path", g_strdup(path), g_free);
    if (!path) {
        set_texture(thumbnail, NULL);
        return;
    }
    g_autoptr(GTask) task = g_task_new(NULL, NULL, on_loaded, g_object_ref(thumbnail));
    g_task_set_task_data(task, g_strdup(path), g_free);
    g_task_run_in_thread(task, load_in_thread);
}

static gboolean show_large(GtkImage *thumbnail, int x, int y, gboolean by_key, GtkTooltip *tooltip)
{
    gtk_tooltip_set_custom(tooltip, g_object_new(GTK_TYPE_PICTURE, "paintable",
                                                 gtk_image_get_paintable(thumbnail), "can-shrink",
                                                 false, NULL));
    return true;
}

GtkImage *agoge_thumbnail_new(void)
{
    GtkImage *thumbnail = g_object_new(GTK_TYPE_IMAGE, "pixel-size", SMALL_SIZE, "visible", false,
                                       "has-tooltip", true, NULL);

    g_signal_connect(thumbnail, "query-tooltip", G_CALLBACK(show_large), NULL);
    return thumbnail;
}
