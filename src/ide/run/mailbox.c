#include "run/mailbox.h"

/* Of what a kernel prints faster than the window takes it, the end is kept. */
#define MAX_PRINTED_BYTES (2 << 20)

#define LOCK(mailbox) \
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&(mailbox)->mutex)

struct AgogeInbox {
    GMutex mutex;
    GCond has_room;
    GSource *bell;

    AgogeResult *frame;
    char *progress;
    GString *printed;
    gint64 launch_time;
    bool wants_restart;

    GHashTable *values;
    bool should_stop;
};

static gboolean dispatch_bell(GSource *source, GSourceFunc callback, void *user_data)
{
    g_source_set_ready_time(source, -1);
    return callback(user_data);
}

static void ring(AgogeInbox *mailbox)
{
    g_source_set_ready_time(mailbox->bell, 0);
}

static GHashTable *new_values(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

AgogeInbox *agoge_inbox_new(GSourceFunc on_mail, void *user_data)
{
    static GSourceFuncs bell_funcs = {.dispatch = dispatch_bell};
    AgogeInbox *mailbox = g_new0(AgogeInbox, 1);

    g_mutex_init(&mailbox->mutex);
    g_cond_init(&mailbox->has_room);
    mailbox->printed = g_string_new(NULL);
    mailbox->values = new_values();
    mailbox->bell = g_source_new(&bell_funcs, sizeof(GSource));
    /* Behind keys and drawing, so that a kernel that prints without end can be stopped. */
    g_source_set_priority(mailbox->bell, G_PRIORITY_DEFAULT_IDLE);
    g_source_set_callback(mailbox->bell, on_mail, user_data, NULL);
    g_source_attach(mailbox->bell, NULL);
    return mailbox;
}

void agoge_inbox_free(AgogeInbox *mailbox)
{
    g_source_destroy(mailbox->bell);
    g_source_unref(mailbox->bell);
    g_clear_pointer(&mailbox->frame, agoge_result_unref);
    g_free(mailbox->progress);
    g_string_free(mailbox->printed, true);
    g_hash_table_unref(mailbox->values);
    g_cond_clear(&mailbox->has_room);
    g_mutex_clear(&mailbox->mutex);
    g_free(mailbox);
}

void agoge_inbox_post_frame(AgogeInbox *mailbox, AgogeResult *frame)
{
    LOCK(mailbox);
    g_clear_pointer(&mailbox->frame, agoge_result_unref);
    mailbox->frame = frame;
}

AgogeResult *agoge_inbox_take_frame(AgogeInbox *mailbox)
{
    LOCK(mailbox);
    g_cond_signal(&mailbox->has_room);
    return g_steal_pointer(&mailbox->frame);
}

bool agoge_inbox_wait_for_room(AgogeInbox *mailbox)
{
    LOCK(mailbox);
    while (mailbox->frame && !mailbox->should_stop)
        g_cond_wait(&mailbox->has_room, &mailbox->mutex);
    return !mailbox->should_stop;
}

void agoge_inbox_post_progress(AgogeInbox *mailbox, char *text)
{
    LOCK(mailbox);
    g_free(mailbox->progress);
    mailbox->progress = text;
    ring(mailbox);
}

char *agoge_inbox_take_progress(AgogeInbox *mailbox)
{
    LOCK(mailbox);
    return g_steal_pointer(&mailbox->progress);
}

void agoge_inbox_post_printed(AgogeInbox *mailbox, const char *text, size_t length)
{
    g_autofree char *valid = g_utf8_make_valid(text, length);

    LOCK(mailbox);
    g_string_append(mailbox->printed, valid);
    if (mailbox->printed->len > MAX_PRINTED_BYTES * 2)
        g_string_erase(mailbox->printed, 0, mailbox->printed->len - MAX_PRINTED_BYTES);
    ring(mailbox);
}

char *agoge_inbox_take_printed(AgogeInbox *mailbox)
{
    LOCK(mailbox);
    char *text = mailbox->printed->len ? g_strdup(mailbox->printed->str) : NULL;
    g_string_truncate(mailbox->printed, 0);
    return text;
}

void agoge_inbox_post_value(AgogeInbox *mailbox, const char *name, const char *text)
{
    LOCK(mailbox);
    g_hash_table_insert(mailbox->values, g_strdup(name), g_strdup(text));
}

GHashTable *agoge_inbox_take_values(AgogeInbox *mailbox)
{
    LOCK(mailbox);
    GHashTable *values = mailbox->values;
    mailbox->values = new_values();
    return values;
}

void agoge_inbox_ask_for_restart(AgogeInbox *mailbox)
{
    LOCK(mailbox);
    mailbox->wants_restart = true;
}

bool agoge_inbox_wants_restart(AgogeInbox *mailbox)
{
    LOCK(mailbox);
    return mailbox->wants_restart && !mailbox->should_stop;
}

void agoge_inbox_ask_to_stop(AgogeInbox *mailbox)
{
    LOCK(mailbox);
    mailbox->should_stop = true;
    g_cond_signal(&mailbox->has_room);
}

void agoge_inbox_begin_launch(AgogeInbox *mailbox)
{
    LOCK(mailbox);
    mailbox->launch_time = g_get_monotonic_time();
    ring(mailbox);
}

gint64 agoge_inbox_get_launch_time(AgogeInbox *mailbox)
{
    LOCK(mailbox);
    return mailbox->launch_time;
}
