/* The value of the variable that the pointer rests on. */
#include "debug/views.h"

G_DECLARE_FINAL_TYPE(AgogeValueHover, agoge_value_hover, AGOGE, VALUE_HOVER, GObject)

struct _AgogeValueHover {
    GObject parent_instance;
    AgogeReplay *replay;
};

static void init_provider(GtkSourceHoverProviderInterface *interface);

G_DEFINE_FINAL_TYPE_WITH_CODE(AgogeValueHover, agoge_value_hover, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(GTK_SOURCE_TYPE_HOVER_PROVIDER, init_provider))

static gboolean ends_name(gunichar c, void *unused)
{
    return !g_unichar_isalnum(c) && c != '_';
}

static gboolean ends_path(gunichar c, void *unused)
{
    return ends_name(c, NULL) && c != '.';
}

char *agoge_find_name_at(GtkTextIter iter)
{
    GtkTextIter end = iter;

    if (!ends_name(gtk_text_iter_get_char(&end), NULL))
        gtk_text_iter_forward_find_char(&end, ends_name, NULL, NULL);
    if (gtk_text_iter_backward_find_char(&iter, ends_path, NULL, NULL))
        gtk_text_iter_forward_char(&iter);

    g_autofree char *name = gtk_text_iter_get_text(&iter, &end);
    return g_ascii_isalpha(*name) || *name == '_' ? g_steal_pointer(&name) : NULL;
}

/* That of the function which has this line: the shown one, or else the innermost. */
static const AgogeFrame *find_frame(AgogeReplay *replay, const GtkTextIter *iter)
{
    AgogeTextDocument *document = AGOGE_TEXT_DOCUMENT(gtk_text_iter_get_buffer(iter));
    const AgogeMoment *moment = agoge_replay_get_current_for(replay, document);
    unsigned line = gtk_text_iter_get_line(iter) + 1;

    for (size_t i = 0; moment && i < moment->n_frames; i++) {
        const AgogeFrame *frame = &moment->frames[(replay->frame + i) % moment->n_frames];
        if (line >= frame->first_line && line <= frame->last_line &&
            agoge_place_is_in(&frame->place, document))
            return frame;
    }
    return NULL;
}

static const AgogeShownValue *find_value(const AgogeShownValue *values, size_t count,
                                         const char *name)
{
    for (size_t i = 0; i < count; i++) {
        if (g_str_equal(values[i].name, name))
            return &values[i];
    }
    return NULL;
}

/* As far along the path as there are parts, so that "v.xy" shows all of v. */
static char *describe(const AgogeFrame *frame, const char *path)
{
    g_auto(GStrv) names = g_strsplit(path, ".", -1);
    const AgogeShownValue *value = find_value(frame->variables, frame->n_variables, names[0]),
                          *part;
    g_autoptr(GString) name = g_string_new(names[0]);

    if (!value)
        return NULL;
    for (char **next = names + 1; *next && (part = find_value(value->parts, value->n_parts, *next));
         next++) {
        g_string_append_printf(name, ".%s", *next);
        value = part;
    }
    return g_strconcat(name->str, " = ", value->text, NULL);
}

static gboolean populate(GtkSourceHoverProvider *provider, GtkSourceHoverContext *context,
                         GtkSourceHoverDisplay *display, GError **error)
{
    AgogeReplay *replay = AGOGE_VALUE_HOVER(provider)->replay;
    GtkTextIter iter;
    const AgogeFrame *frame =
        gtk_source_hover_context_get_iter(context, &iter) ? find_frame(replay, &iter) : NULL;
    g_autofree char *name = frame ? agoge_find_name_at(iter) : NULL;
    g_autofree char *text = name ? describe(frame, name) : NULL;

    if (!text) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED, "No variable there");
        return false;
    }
    GtkWidget *label = agoge_wrapping_label_new(text, "hover-text monospace accent");
    gtk_label_set_max_width_chars(GTK_LABEL(label), 70);
    gtk_source_hover_display_prepend(display, label);
    return true;
}

static void init_provider(GtkSourceHoverProviderInterface *interface)
{
    interface->populate = populate;
}

static void agoge_value_hover_class_init(AgogeValueHoverClass *class)
{
}

static void agoge_value_hover_init(AgogeValueHover *self)
{
}

void agoge_value_hover_attach(AgogeEditor *editor, AgogeReplay *replay)
{
    g_autoptr(AgogeValueHover) self = g_object_new(agoge_value_hover_get_type(), NULL);

    self->replay = replay;
    gtk_source_hover_add_provider(gtk_source_view_get_hover(editor->view),
                                  GTK_SOURCE_HOVER_PROVIDER(self));
}
