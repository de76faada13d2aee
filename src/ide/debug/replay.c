#include "debug/replay.h"

/* How long an edit lets the trace of the one before go on. Killing it costs the warm driver. */
#define REPLACE_GRACE_MS 3000

G_DEFINE_FINAL_TYPE(AgogeReplay, agoge_replay, G_TYPE_OBJECT)

static unsigned changed_signal, busy_signal, answered_signal;

static void ask_next(AgogeReplay *self);

const AgogeMoment *agoge_replay_get_current(AgogeReplay *self)
{
    return self->setup && self->revision == self->setup->revision ? self->moment : NULL;
}

/* A header is read from disk. */
const AgogeMoment *agoge_replay_get_current_for(AgogeReplay *self, AgogeTextDocument *document)
{
    const AgogeMoment *moment = agoge_replay_get_current(self);

    return moment && agoge_setup_runs_text_of(self->setup, document) ? moment : NULL;
}

AgogeBookmark agoge_replay_get_bookmark(AgogeReplay *self)
{
    return (AgogeBookmark){self->moment->item, self->moment->position};
}

AgogePlace agoge_replay_name_line(AgogeReplay *self, AgogeTextDocument *document, unsigned line)
{
    for (size_t i = 0; self->moment && i < self->moment->n_lines; i++) {
        if (agoge_place_is_in(&self->moment->lines[i].place, document))
            return (AgogePlace){self->moment->lines[i].place.file, line};
    }
    return (AgogePlace){g_intern_string(document->path), line};
}

static void drop_waiting(AgogeReplay *self, bool (*is_dropped)(const AgogeRequest *request))
{
    for (GList *link = self->waiting.head, *next; link; link = next) {
        next = link->next;
        if (is_dropped(link->data)) {
            agoge_request_free(link->data);
            g_queue_delete_link(&self->waiting, link);
        }
    }
}

static bool is_any(const AgogeRequest *request)
{
    return request->kind != AGOGE_REQUEST_END;
}

static bool is_move(const AgogeRequest *request)
{
    return request->kind >= AGOGE_REQUEST_STEP && request->kind <= AGOGE_REQUEST_NAN;
}

static bool is_void_after_edit(const AgogeRequest *request)
{
    return request->kind >= AGOGE_REQUEST_INPUTS ||
           (request->kind == AGOGE_REQUEST_PROBE && request->is_quiet);
}

static bool is_of_one_item(const AgogeRequest *request)
{
    return request->kind == AGOGE_REQUEST_INPUTS || request->kind == AGOGE_REQUEST_ROUND ||
           request->kind == AGOGE_REQUEST_WRITER;
}

static void push(AgogeReplay *self, AgogeRequest request)
{
    request.name = g_intern_string(request.name);
    request.visit.place.file = g_intern_string(request.visit.place.file);
    request.visit.item.step = g_intern_string(request.visit.item.step);
    g_queue_push_tail(&self->waiting, g_memdup2(&request, sizeof request));
}

static void forget_origin(AgogeReplay *self)
{
    g_clear_pointer(&self->writers, agoge_writers_free);
    self->value = NULL;
}

/* Positions and probes are those of the old kernel. Each probe takes a build, so only the latest
 * is made again. */
static void forget_old_kernel(AgogeReplay *self, const AgogeRequest *request)
{
    g_clear_pointer(&self->writers, agoge_writers_free);
    g_array_set_size(self->history, 0);
    if (request->kind == AGOGE_REQUEST_PROBE)
        g_ptr_array_set_size(self->probes, 0);
    if (self->probes->len > 0) {
        const AgogeProbeMap *probe = self->probes->pdata[self->probes->len - 1];
        push(self, (AgogeRequest){AGOGE_REQUEST_PROBE, probe->variable, .is_quiet = true,
                                  .visit.place = agoge_anchor_get(&probe->line)});
    }
}

static void take_trace(AgogeReplay *self, AgogeRequest *request)
{
    bool has_jumped = agoge_request_chooses_item(request) || request->kind == AGOGE_REQUEST_WRITER;

    drop_waiting(self, is_of_one_item);
    g_ptr_array_set_size(self->inputs, 0);
    push(self, (AgogeRequest){AGOGE_REQUEST_INPUTS, .is_quiet = true});
    if (request->settings) {
        forget_old_kernel(self, request);
    } else if (has_jumped) {
        AgogeBookmark bookmark = agoge_replay_get_bookmark(self);
        g_array_append_val(self->history, bookmark);
    }
    if (!has_jumped)
        return;
    forget_origin(self);
    self->writers = g_steal_pointer(&request->writers);
    if (request->kind == AGOGE_REQUEST_ELEMENT) {
        self->value = request->name;
        self->element = request->index;
    }
}

static void take_answer(AgogeReplay *self, AgogeRequest *request, unsigned revision)
{
    if (request->has_new_trace)
        take_trace(self, request);
    if (request->moment) {
        g_clear_pointer(&self->moment, agoge_moment_free);
        self->moment = request->moment;
        self->frame = 0;
        self->revision = revision;
    }
    if (request->inputs)
        agoge_replay_take_inputs(self, request->inputs);
    if (request->kind == AGOGE_REQUEST_PROBE)
        agoge_replay_take_probe(self, request);
    if (request->settings) {
        g_free(self->failure);
        self->failure = request->moment ? NULL : g_strdup(agoge_request_explain_error(request));
    }
    if (request->error && !request->is_quiet)
        drop_waiting(self, is_move);
}

/* The anchor is set after the signal, which may open the file. If the text has been edited
 * meanwhile, the old anchor has followed that, and the moment's place has not. */
static void announce(AgogeReplay *self, AgogeRequest *request, unsigned revision)
{
    if (request->outcome)
        request->outcome->revision = revision;
    take_answer(self, request, revision);
    g_signal_emit(self, answered_signal, 0, request);
    if (g_steal_pointer(&request->moment) && self->moment &&
        (agoge_replay_get_current(self) || !request->is_quiet))
        agoge_anchor_set(&self->anchor, &self->moment->frames[0].place);
    g_signal_emit(self, changed_signal, 0);
}

static void on_answered(GObject *object, GAsyncResult *result, void *unused)
{
    AgogeReplay *self = g_task_get_task_data(G_TASK(result));

    if (!self)
        return;
    g_clear_handle_id(&self->kill_timer, g_source_remove);
    if (self->asked_revision)
        announce(self, self->asked, self->asked_revision);
    g_clear_pointer(&self->asked, agoge_request_free);
    g_clear_object(&self->task);
    ask_next(self);
    if (!self->asked && !self->moment)
        agoge_replay_end(self);
}

static void serve(GTask *task, AgogeSession *session)
{
    AgogeReplay *self = g_task_get_task_data(task);

    agoge_tracer_serve(&self->tracer, session, self->asked);
    g_task_return_boolean(task, true);
}

/* A loop's result is of more iterations than the settings ask for, and is the one that was clicked.
 * A loop that failed did so some time after it. Otherwise 0. */
static uint64_t count_loop_iterations(const AgogeSetup *setup, const AgogeRequest *request)
{
    if (!setup->is_result_of_loop)
        return 0;
    return request->kind == AGOGE_REQUEST_CULPRIT
               ? setup->n_loop_iterations
               : agoge_result_get_times(setup->result)->iterations;
}

/* A quiet request goes with a run, which is about to replace a loop's result. */
static AgogeSettings *compose(AgogeReplay *self, const AgogeRequest *request)
{
    AgogeSettings *settings = agoge_setup_compose(self->setup);

    self->loop_iterations = request->is_quiet ? 0 : count_loop_iterations(self->setup, request);
    if (self->loop_iterations > 0) {
        g_autofree char *count = g_strdup_printf("%" G_GUINT64_FORMAT, self->loop_iterations);
        agoge_settings_set(settings, "iterations", count, NULL);
    }
    agoge_settings_clear_outputs(settings);
    return settings;
}

/* False if there is nothing for the request to work on. */
static bool prepare(AgogeReplay *self, AgogeRequest *request)
{
    if (request->kind == AGOGE_REQUEST_END)
        return true;
    bool is_of_other_run = agoge_request_chooses_item(request) &&
                           self->loop_iterations != count_loop_iterations(self->setup, request);
    if (agoge_replay_get_current(self) && !is_of_other_run)
        return request->kind != AGOGE_REQUEST_LOOK;
    if (is_void_after_edit(request) || (!self->moment && !agoge_request_chooses_item(request)))
        return false;
    if (self->moment)
        request->resumed =
            (AgogeVisit){self->moment->item, agoge_anchor_get(&self->anchor), self->moment->visit};
    request->settings = compose(self, request);
    self->revision = 0;
    return true;
}

static void ask_next(AgogeReplay *self)
{
    while (!self->asked && self->waiting.length > 0) {
        g_autoptr(AgogeRequest) request = g_queue_pop_head(&self->waiting);
        if (!prepare(self, request))
            continue;
        g_autoptr(GCancellable) cancellable = g_cancellable_new();
        self->asked_revision = is_any(request) ? self->setup->revision : 0;
        self->asked = g_steal_pointer(&request);
        self->task = g_task_new(NULL, cancellable, on_answered, NULL);
        g_task_set_task_data(self->task, self, NULL);
        agoge_lane_push(self->lane, self->task);
    }
    g_signal_emit(self, busy_signal, 0);
}

/* Of a slider's many rounds, only the last is wanted. */
void agoge_replay_ask(AgogeReplay *self, AgogeRequest request)
{
    const AgogeRequest *last = g_queue_peek_tail(&self->waiting);

    if (last && last->kind == request.kind &&
        (last->kind == AGOGE_REQUEST_LOOK ||
         (last->kind == AGOGE_REQUEST_ROUND && last->index == request.index)))
        agoge_request_free(g_queue_pop_tail(&self->waiting));
    push(self, request);
    ask_next(self);
}

static void kill_request(void *data)
{
    AgogeReplay *self = data;

    self->kill_timer = 0;
    g_cancellable_cancel(g_task_get_cancellable(self->task));
}

void agoge_replay_follow(AgogeReplay *self)
{
    if (!self->setup || agoge_replay_get_current(self))
        return;
    if (self->asked && self->asked->is_quiet && self->asked_revision != self->setup->revision &&
        !self->kill_timer)
        self->kill_timer = g_timeout_add_once(REPLACE_GRACE_MS, kill_request, self);
    agoge_replay_ask(self, (AgogeRequest){AGOGE_REQUEST_LOOK, .is_quiet = true});
}

void agoge_replay_interrupt(AgogeReplay *self)
{
    drop_waiting(self, is_any);
    if (self->task)
        g_cancellable_cancel(g_task_get_cancellable(self->task));
}

void agoge_replay_go_back(AgogeReplay *self)
{
    AgogeBookmark last = g_array_index(self->history, AgogeBookmark, self->history->len - 1);

    g_array_set_size(self->history, self->history->len - 1);
    forget_origin(self);
    agoge_replay_ask(self, (AgogeRequest){AGOGE_REQUEST_BOOKMARK, .bookmark = last});
    g_signal_emit(self, changed_signal, 0);
}

void agoge_replay_show_frame(AgogeReplay *self, size_t frame)
{
    self->frame = frame;
    g_signal_emit(self, changed_signal, 0);
}

static void on_edited(AgogeReplay *self)
{
    g_signal_emit(self, changed_signal, 0);
}

void agoge_replay_begin(AgogeReplay *self, AgogeSetup *setup)
{
    if (self->setup == setup)
        return;
    agoge_replay_end(self);
    self->lane = self->lane ?: agoge_lane_new(serve);
    self->setup = g_object_ref(setup);
    g_signal_connect_swapped(setup, "edited", G_CALLBACK(on_edited), self);
    g_signal_emit(self, changed_signal, 0);
}

static void forget_all(AgogeReplay *self)
{
    agoge_replay_interrupt(self);
    if (self->setup)
        g_signal_handlers_disconnect_by_data(self->setup, self);
    g_clear_object(&self->setup);
    g_clear_pointer(&self->moment, agoge_moment_free);
    g_clear_pointer(&self->failure, g_free);
    agoge_anchor_set(&self->anchor, NULL);
    forget_origin(self);
    g_array_set_size(self->history, 0);
    g_ptr_array_set_size(self->inputs, 0);
    g_ptr_array_set_size(self->probes, 0);
    self->revision = self->asked_revision = 0;
}

void agoge_replay_end(AgogeReplay *self)
{
    if (!self->setup)
        return;
    forget_all(self);
    agoge_replay_ask(self, (AgogeRequest){AGOGE_REQUEST_END});
    g_signal_emit(self, changed_signal, 0);
}

/* Once the lane's thread has ended, this one may free what was that thread's. */
static void agoge_replay_dispose(GObject *object)
{
    AgogeReplay *self = AGOGE_REPLAY(object);

    forget_all(self);
    g_clear_pointer(&self->lane, agoge_lane_free);
    agoge_tracer_serve(&self->tracer, NULL, &(AgogeRequest){AGOGE_REQUEST_END});
    if (self->task)
        g_task_set_task_data(self->task, NULL, NULL);
    g_clear_object(&self->task);
    g_clear_pointer(&self->asked, agoge_request_free);
    g_queue_clear_full(&self->waiting, (GDestroyNotify)agoge_request_free);
    g_clear_handle_id(&self->kill_timer, g_source_remove);
    G_OBJECT_CLASS(agoge_replay_parent_class)->dispose(object);
}

static void agoge_replay_finalize(GObject *object)
{
    AgogeReplay *self = AGOGE_REPLAY(object);

    g_array_unref(self->history);
    g_ptr_array_unref(self->inputs);
    g_ptr_array_unref(self->probes);
    G_OBJECT_CLASS(agoge_replay_parent_class)->finalize(object);
}

static void agoge_replay_class_init(AgogeReplayClass *class)
{
    G_OBJECT_CLASS(class)->dispose = agoge_replay_dispose;
    G_OBJECT_CLASS(class)->finalize = agoge_replay_finalize;
    changed_signal = g_signal_new("changed", AGOGE_TYPE_REPLAY, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 0);
    busy_signal = g_signal_new("busy", AGOGE_TYPE_REPLAY, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                               G_TYPE_NONE, 0);
    answered_signal = g_signal_new("answered", AGOGE_TYPE_REPLAY, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                   NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
}

static void agoge_replay_init(AgogeReplay *self)
{
    self->history = g_array_new(false, false, sizeof(AgogeBookmark));
    self->inputs = g_ptr_array_new_with_free_func((GDestroyNotify)agoge_subject_unref);
    self->probes = g_ptr_array_new_with_free_func((GDestroyNotify)agoge_probe_map_free);
}
