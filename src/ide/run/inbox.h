/* All that passes between the window and a job's thread while the job runs. It holds one frame at
 * most, so a loop goes no faster than the screen and its memory stays flat. */
#pragma once

#include <agoge/unstable.h>

typedef struct AgogeInbox AgogeInbox;

/* `on_mail` is called in the main thread after anything but a frame was posted. */
AgogeInbox *agoge_inbox_new(GSourceFunc on_mail, void *user_data);
void agoge_inbox_free(AgogeInbox *inbox);

/* For the job's thread. Posting hands over a frame or a progress text. */
void agoge_inbox_post_frame(AgogeInbox *inbox, AgogeResult *frame);
void agoge_inbox_post_progress(AgogeInbox *inbox, char *text);
void agoge_inbox_post_printed(AgogeInbox *inbox, const char *text, size_t length);
GHashTable *agoge_inbox_take_values(AgogeInbox *inbox);
void agoge_inbox_begin_launch(AgogeInbox *inbox);

/* Until the frame is taken. False if the job is to stop. */
bool agoge_inbox_wait_for_room(AgogeInbox *inbox);

/* For the main thread. Taking gives NULL if there is nothing new. */
AgogeResult *agoge_inbox_take_frame(AgogeInbox *inbox);
char *agoge_inbox_take_progress(AgogeInbox *inbox);
char *agoge_inbox_take_printed(AgogeInbox *inbox);
void agoge_inbox_post_value(AgogeInbox *inbox, const char *name, const char *text);
void agoge_inbox_ask_to_stop(AgogeInbox *inbox);

/* When the build ended and the kernels began, on the monotonic clock; 0 before that. */
gint64 agoge_inbox_get_launch_time(AgogeInbox *inbox);
