#pragma once

#include "editor/assistant.h"
#include "run/lane.h"

/* A question about the cursor's place that is asked after a pause, unless it is withdrawn. */
typedef struct {
    AgogeAssistant *assistant;
    AgogeQuestion question;
    GAsyncReadyCallback on_answered;
    unsigned timer;
    GCancellable *cancellable;
} AgogeDelayedQuestion;

struct _AgogeAssistant {
    GObject parent_instance;

    AgogeLane *lane;
    AgogeLanguage *language; /* the lane's */
    const AgogeDevice *device;
    GCancellable *closing;

    AgogeEditor *editor; /* weak: the one that was last typed in */
    AgogeDelayedQuestion diagnosis, hint;
};

void agoge_assistant_init_completion(GtkSourceCompletionProviderInterface *interface);
void agoge_assistant_init_hover(GtkSourceHoverProviderInterface *interface);
void agoge_assistant_init_indenter(GtkSourceIndenterInterface *interface);

/* In a comment or a string. */
bool agoge_is_in_prose(const GtkTextIter *iter);

/* Asks on behalf of the editor that holds `view`. The callback's source is the assistant, and its
 * result a GPtrArray. A question that is cancelled before its turn is not asked. */
void agoge_assistant_ask(AgogeAssistant *self, AgogeQuestion question, GtkSourceView *view,
                         const GtkTextIter *position, GCancellable *cancellable,
                         GAsyncReadyCallback callback, void *user_data);
