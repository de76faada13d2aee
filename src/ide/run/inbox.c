#include "run/inbox.h"

/* Of what a kernel prints faster than the window takes it, the end is kept. */
#define MAX_PRINTED_BYTES (2 << 20)

#define LOCK(inbox) \
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&(inbox)->mutex)

struct AgogeInbox {
    GMutex mutex;
    GCond has_room;
    GSource *bell;

    AgogeResult *frame;
    char *progress;
    GString *printed;
    gint64 launch_time;

    GHashTable *values;
    bool should_stop;
};

static gboolean dispatch_bell(GSource *source, GSourceFunc callback, void *user_data)
{
    g_source_set_ready_time(source, -1);
    return callback(user_data);
}

static void ring(AgogeInbox *inbox)
{
    g_source_set_ready_time(inbox->bell, 0);
}

static GHashTable *new_values(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

AgogeInbox *agoge_inbox_new(GSourceFunc on_mail, void *user_data)
{
    static GSourceFuncs bell_funcs = {.dispatch = dispatch_bell};
    AgogeInbox *inbox = g_new0(AgogeInbox, 1);

    g_mutex_init(&inbox->mutex);
    g_cond_init(&inbox->has_room);
    inbox->printed = g_string_new(NULL);
    inbox->values = new_values();
    inbox->bell = g_source_new(&bell_funcs, sizeof(GSource));
    /* Behind keys and drawing, so that a kernel that prints without end can be stopped. */
    g_source_set_priority(inbox->bell, G_PRIORITY_DEFAULT_IDLE);
    g_source_set_callback(inbox->bell, on_mail, user_data, NULL);
    g_source_attach(inbox->bell, NULL);
    return inbox;
}

void agoge_inbox_free(AgogeInbox *inbox)
{
    g_source_destroy(inbox->bell);
    g_source_unref(inbox->bell);
    g_clear_pointer(&inbox->frame, agoge_result_unref);
    g_free(inbox->progress);
    g_string_free(inbox->printed, true);
    g_hash_table_unref(inbox->values);
    g_cond_clear(&inbox->has_room);
    g_mutex_clear(&inbox->mutex);
    g_free(inbox);
}

void agoge_inbox_post_frame(AgogeInbox *inbox, AgogeResult *frame)
{
    LOCK(inbox);
    g_clear_pointer(&inbox->frame, agoge_result_unref);
    inbox->frame = frame;
}

AgogeResult *agoge_inbox_take_frame(AgogeInbox *inbox)
{
    LOCK(inbox);
    g_cond_signal(&inbox->has_room);
    return g_steal_pointer(&inbox->frame);
}

bool agoge_inbox_wait_for_room(AgogeInbox *inbox)
{
    LOCK(inbox);
    while (inbox->frame && !inbox->should_stop)
        g_cond_wait(&inbox->has_room, &inbox->mutex);
    return !inbox->should_stop;
}

void agoge_inbox_post_progress(AgogeInbox *inbox, char *text)
{
    LOCK(inbox);
    g_free(inbox->progress);
    inbox->progress = text;
    ring(inbox);
}

char *agoge_inbox_take_progress(AgogeInbox *inbox)
{
    LOCK(inbox);
    return g_steal_pointer(&inbox->progress);
}

void agoge_inbox_post_printed(AgogeInbox *inbox, const char *text, size_t length)
{
    g_autofree char *valid = g_utf8_make_valid(text, length);

    LOCK(inbox);
    g_string_append(inbox->printed, valid);
    if (inbox->printed->len > MAX_PRINTED_BYTES * 2)
        g_string_erase(inbox->printed, 0, inbox->printed->len - MAX_PRINTED_BYTES);
    ring(inbox);
}

char *agoge_inbox_take_printed(AgogeInbox *inbox)
{
    LOCK(inbox);
    char *text = inbox->printed->len ? g_strdup(inbox->printed->str) : NULL;
    g_string_truncate(inbox->printed, 0);
    return text;
}

void agoge_inbox_post_value(AgogeInbox *inbox, const char *name, const char *text)
{
    LOCK(inbox);
    g_hash_table_insert(inbox->values, g_strdup(name), g_strdup(text));
}

GHashTable *agoge_inbox_take_values(AgogeInbox *inbox)
{
    LOCK(inbox);
    GHashTable *values = inbox->values;
    inbox->values = new_values();
    return values;
}

void agoge_inbox_ask_to_stop(AgogeInbox *inbox)
{
    LOCK(inbox);
    inbox->should_stop = true;
    g_cond_signal(&inbox->has_room);
}

void agoge_inbox_begin_launch(AgogeInbox *inbox)
{
    LOCK(inbox);
    inbox->launch_time = g_get_monotonic_time();
    ring(inbox);
}

gint64 agoge_inbox_get_launch_time(AgogeInbox *inbox)
{
    LOCK(inbox);
    return inbox->launch_time;
}
