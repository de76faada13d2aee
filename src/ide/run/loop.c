#include "run/loop.h"

/* An order waits for the end of a batch, and its frame for the end of the next. Together they fit
 * between two refreshes of the screen. Shorter batches would keep the device waiting. */
#define BATCH_MS 8
#define STEERED_BATCH_MS 4
#define REFRESH_US 16667

/* While frames are too dear to come at each refresh, an order can wait this long. */
#define LONG_BATCH_MS 24

/* What the window wants next. */
typedef struct {
    AgogeSettings *values;
    AgogeSteering steering;
    bool has_room; /* for a frame */
    bool advances;
    bool should_stop;
} Orders;

static bool may_advance(const AgogeInbox *inbox, bool waits_for_room)
{
    return inbox->steering.is_paused ? inbox->steering.n_steps > 0
                                     : !waits_for_room || !inbox->frame;
}

static bool has_work(const AgogeInbox *inbox, bool waits_for_room)
{
    return inbox->should_stop || *agoge_settings_get_value_names(inbox->values) ||
           may_advance(inbox, waits_for_room) ||
           (inbox->steering.is_paused && inbox->steering.wants_frame);
}

/* A click counts for one batch, even if it is over by now. */
static Orders take_orders(AgogeInbox *inbox, bool waits_for_room)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&inbox->mutex);
    AgogeSteering *steering = &inbox->steering;

    while (!has_work(inbox, waits_for_room))
        g_cond_wait(&inbox->has_news, &inbox->mutex);

    Orders orders = {inbox->values, *steering, !inbox->frame, may_advance(inbox, waits_for_room),
                     inbox->should_stop};
    inbox->values = agoge_settings_new();
    steering->wants_frame = false;
    if (steering->click.left || steering->click.right)
        orders.steering.mouse = steering->click;
    if (orders.advances && !orders.should_stop)
        *steering = (AgogeSteering){steering->mouse, .is_paused = steering->is_paused};
    return orders;
}

/* False if one of them needs a new job. */
static bool give_values(AgogeSimulation *simulation, const AgogeSettings *values)
{
    bool are_taken = true;

    for (const char *const *name = agoge_settings_get_value_names(values); *name; name++)
        are_taken &=
            agoge_simulation_set_scalar(simulation, *name, agoge_settings_get_value(values, *name));
    return are_taken;
}

/* With `keeps_all`, it waits for the window to take the last frame, which it otherwise replaces. */
static bool post_frame(AgogeSimulation *simulation, AgogeInbox *inbox, bool keeps_all,
                       bool is_still, GError **error)
{
    AgogeResult *frame = agoge_simulation_make_frame(simulation, error);
    if (!frame)
        return false;

    g_mutex_lock(&inbox->mutex);
    while (keeps_all && inbox->frame && !inbox->should_stop)
        g_cond_wait(&inbox->has_news, &inbox->mutex);
    g_autoptr(AgogeResult) unseen = inbox->frame;
    inbox->frame = frame;
    inbox->is_frame_still = is_still;
    agoge_inbox_ring_and_unlock(inbox);
    return true;
}

static bool carry_out(AgogeSimulation *simulation, const Orders *orders, AgogeInbox *inbox,
                      GError **error)
{
    const AgogeSteering *steering = &orders->steering;
    uint64_t stride = agoge_simulation_get_stride(simulation);

    agoge_simulation_set_mouse(simulation, steering->mouse);
    if (!orders->advances)
        return !steering->is_paused || !steering->wants_frame ||
               post_frame(simulation, inbox, false, true, error);
    if (steering->is_paused)
        return agoge_simulation_advance(simulation, steering->n_steps, error) &&
               post_frame(simulation, inbox, false, true, error);
    if (stride > 0)
        return agoge_simulation_advance(simulation, stride, error) &&
               post_frame(simulation, inbox, true, false, error);

    bool is_frame_far = orders->has_room && !agoge_simulation_is_frame_due(simulation);
    double ms = steering->wants_frame ? STEERED_BATCH_MS : is_frame_far ? LONG_BATCH_MS : BATCH_MS;
    if (!agoge_simulation_advance_for(simulation, ms, error))
        return false;
    bool is_due =
        steering->wants_frame || (orders->has_room && agoge_simulation_is_frame_due(simulation));
    return !is_due || post_frame(simulation, inbox, false, false, error);
}

/* With a stride, a quick batch waits for the screen, so that it has the latest orders. A slow one
 * must not leave the device idle. */
static void steer(AgogeSimulation *simulation, AgogeInbox *inbox, GError **error)
{
    for (;;) {
        Orders orders = take_orders(inbox, agoge_simulation_get_stride(simulation) > 0 &&
                                               inbox->batch_us < REFRESH_US);
        g_autoptr(AgogeSettings) values = orders.values;
        gint64 start = g_get_monotonic_time();

        bool are_taken = give_values(simulation, values);
        if (orders.should_stop)
            return;
        if (!are_taken) {
            g_mutex_lock(&inbox->mutex);
            inbox->steering.n_steps += orders.steering.n_steps;
            g_mutex_unlock(&inbox->mutex);
            return;
        }
        if (!carry_out(simulation, &orders, inbox, error))
            return;
        g_mutex_lock(&inbox->mutex);
        inbox->batch_us = g_get_monotonic_time() - start;
        g_mutex_unlock(&inbox->mutex);
    }
}

static AgogeLaneOutcome *conclude(AgogeSimulation *simulation, AgogeResult *result,
                                  const GError *error)
{
    AgogeLaneOutcome *outcome = agoge_lane_outcome_new(result, error);

    outcome->has_values = !error;
    outcome->has_state = agoge_simulation_has_state(simulation);
    outcome->n_iterations = agoge_simulation_count_iterations(simulation);
    return outcome;
}

/* Takes `job`. NULL if the loop can go on, with that job or the earlier one. */
static AgogeLaneOutcome *switch_job(AgogeSimulation *simulation, AgogeJob *job,
                                    const GError *failure, AgogeInbox *inbox)
{
    g_autoptr(GError) error = failure ? g_error_copy(failure) : NULL;
    AgogeLoopNews news = {0};

    if (error || !agoge_simulation_switch(simulation, job, &news.handover, &news.text, &error)) {
        news.refusal = conclude(simulation, agoge_job_get_result(job), error);
        agoge_job_free(job);
        if (!agoge_simulation_get_job(simulation) || error->code == AGOGE_ERROR_CANCELLED)
            return news.refusal;
    }
    g_mutex_lock(&inbox->mutex);
    inbox->news = news;
    inbox->steering.wants_frame = true;
    inbox->launch_time = g_get_monotonic_time();
    agoge_inbox_ring_and_unlock(inbox);
    return NULL;
}

AgogeLaneOutcome *agoge_loop_perform(AgogeSimulation *simulation, AgogeJob *job,
                                     const GError *failure, AgogeInbox *inbox)
{
    AgogeLaneOutcome *refusal = switch_job(simulation, job, failure, inbox);
    if (refusal)
        return refusal;

    AgogeResult *result = agoge_job_get_result(agoge_simulation_get_job(simulation));
    g_autoptr(GError) error = NULL;
    steer(simulation, inbox, &error);
    g_autoptr(AgogeResult) last = error ? NULL : agoge_simulation_make_frame(simulation, &error);
    return conclude(simulation, last ?: result, error);
}
