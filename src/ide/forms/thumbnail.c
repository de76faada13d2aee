/* The preview of an argument's picture file. */
#include "forms/form-private.h"

#include <math.h>

#define SMALL_SIZE 40
#define LARGE_SIZE 256

/* The first slice, in grey or colour, stretched from its least to its greatest value. */
static GdkTexture *make_texture(AgogeArray *picture, size_t width, size_t height, size_t channels)
{
    AgogeScalar scalar = agoge_array_get_type(picture)->scalar;
    const char *data = agoge_array_get_data(picture);
    size_t size = width * height * 3;
    guchar *pixels = g_malloc(size);
    AgogeStatistics range = {.minimum = 0, .maximum = 255};

    if (scalar != AGOGE_UCHAR)
        agoge_array_measure(picture, &range);
    for (size_t i = 0; i < size; i++) {
        size_t index = i / 3 * channels + (channels >= 3 ? i % 3 : 0);
        double value = agoge_scalar_read(scalar, data + index * agoge_scalar_get_size(scalar));
        pixels[i] =
            fmin(fmax((value - range.minimum) / (range.maximum - range.minimum), 0), 1) * 255;
    }
    g_autoptr(GBytes) bytes = g_bytes_new_take(pixels, size);
    return gdk_memory_texture_new(width, height, GDK_MEMORY_R8G8B8, bytes, width * 3);
}

static GdkTexture *load_texture(const char *path)
{
    g_autoptr(AgogeArray) picture = agoge_array_load(path, NULL, NULL, NULL, NULL);

    if (!picture || !(agoge_array_get_flags(picture) & AGOGE_ARRAY_PICTURE))
        return NULL;
    const AgogeShape *shape = agoge_array_get_shape(picture);
    unsigned x = agoge_array_get_flags(picture) & AGOGE_ARRAY_CHANNELS ? 1 : 0;
    if (shape->rank < x + 2 || agoge_array_get_length(picture) == 0)
        return NULL;

    double scale = (double)LARGE_SIZE / MAX(shape->size[x], shape->size[x + 1]);
    size_t width = MAX(1, shape->size[x] * scale), height = MAX(1, shape->size[x + 1] * scale);
    g_autoptr(AgogeArray) small =
        agoge_array_resize(picture, width, height, AGOGE_FILTER_BILINEAR, NULL);
    return small ? make_texture(small, width, height, x ? shape->size[0] : 1) : NULL;
}

static void load_in_thread(GTask *task, void *source, void *path, GCancellable *cancellable)
{
    g_task_return_pointer(task, load_texture(path), g_object_unref);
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
