/* Hands a run's state from job to job, and advances it between frames. */
#include <agoge/unstable/simulation.h>

#include <inttypes.h>

#include "api/job/state.h"
#include "model/error.h"
#include "tools/simulation/pace.h"

struct AgogeSimulation {
    AgogeJob *job; /* or NULL. One that has failed stays, so that its result can be read */
    bool has_failed;
    AgogeSettings *given; /* the job's, without the contents that it was handed */

    /* What the job began with, or NULL. An edit that makes the job fail can be taken back. */
    AgogeJobState *state;
    bool is_rewound; /* a job has advanced from that state, and then failed */

    uint64_t n_iterations;
    AgogeFramePace pace;
    bool prints_always; /* the last batch has printed a line for each iteration */
};

AgogeSimulation *agoge_simulation_new(void)
{
    return g_new0(AgogeSimulation, 1);
}

static void drop_job(AgogeSimulation *self)
{
    g_clear_pointer(&self->job, agoge_job_free);
    g_clear_pointer(&self->given, agoge_settings_free);
    self->has_failed = false;
}

void agoge_simulation_free(AgogeSimulation *self)
{
    if (!self)
        return;
    drop_job(self);
    agoge_job_state_free(self->state);
    g_free(self);
}

AgogeJob *agoge_simulation_get_job(const AgogeSimulation *self)
{
    return self->has_failed ? NULL : self->job;
}

bool agoge_simulation_has_state(const AgogeSimulation *self)
{
    return self->state || agoge_simulation_get_job(self);
}

uint64_t agoge_simulation_count_iterations(const AgogeSimulation *self)
{
    return self->n_iterations;
}

/* The device then has room for the next job. False if there was a state, and it is lost. */
static bool put_job_away(AgogeSimulation *self)
{
    if (!self->job)
        return true;

    AgogeJobState *state =
        self->has_failed ? NULL : agoge_job_save_state(self->job, self->given, NULL);
    self->is_rewound = !state;
    if (state) {
        agoge_job_state_free(self->state);
        self->state = state;
    }
    drop_job(self);
    return self->state != NULL;
}

static char *word_going_on(const AgogeSimulation *self, const GPtrArray *fresh)
{
    GString *news = g_string_new(NULL);

    g_string_printf(news,
                    self->is_rewound ? "The loop goes back to iteration %" PRIu64
                                       ", as it was at its last edit, since it has failed"
                                     : "The loop goes on from iteration %" PRIu64,
                    agoge_job_state_count_iterations(self->state));
    for (guint i = 0; i < fresh->len; i++)
        g_string_append_printf(news, "; '%s' is new, and has its first value",
                               (const char *)fresh->pdata[i]);
    return g_string_free(news, FALSE);
}

static bool hand_over(AgogeSimulation *self, AgogeJob *job, AgogeHandover *handover, char **news,
                      GError **error)
{
    g_autoptr(GPtrArray) fresh = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *misfit = !put_job_away(self) ? g_strdup("it has failed")
                              : self->state       ? agoge_job_state_find_misfit(self->state, job)
                                                  : NULL;

    if (self->state && !misfit) {
        if (!agoge_job_restore_state(job, self->state, fresh, error))
            return false;
        *handover = self->is_rewound ? AGOGE_HANDOVER_REWOUND : AGOGE_HANDOVER_KEPT;
        *news = word_going_on(self, fresh);
        return true;
    }
    if (!agoge_job_start(job, error))
        return false;
    g_clear_pointer(&self->state, agoge_job_state_free);
    *handover = misfit ? AGOGE_HANDOVER_DROPPED : AGOGE_HANDOVER_NONE;
    *news = misfit ? g_strconcat("The loop starts again, since ", misfit, NULL)
                   : g_strdup("The loop starts");
    return true;
}

bool agoge_simulation_switch(AgogeSimulation *self, AgogeJob *job, AgogeHandover *handover,
                             char **news, GError **error)
{
    if (!agoge_job_prepare_to_run(job, error))
        return false;

    g_autoptr(AgogeSettings) given = agoge_settings_copy(agoge_job_get_settings(job));
    if (!hand_over(self, job, handover, news, error))
        return false;
    self->job = job;
    self->given = g_steal_pointer(&given);
    self->n_iterations = agoge_job_get_schedule(job)->iteration;
    self->pace = (AgogeFramePace){0};
    self->prints_always = false;
    return true;
}

bool agoge_simulation_set_scalar(AgogeSimulation *self, const char *name, const char *text)
{
    return agoge_job_set_scalar(self->job, name, text, NULL);
}

void agoge_simulation_set_mouse(AgogeSimulation *self, AgogeMouse mouse)
{
    agoge_job_get_context(self->job)->mouse = mouse;
}

/* Without state, each iteration only paints over the last. */
uint64_t agoge_simulation_get_stride(const AgogeSimulation *self)
{
    if (agoge_settings_get(self->given, "iterations"))
        return agoge_settings_get_options(self->given)->iterations;
    return self->prints_always || !agoge_job_carries_state(self->job) ? 1 : 0;
}

static uint64_t count_lines(const GString *text)
{
    uint64_t count = text->len > 0 && text->str[text->len - 1] != '\n';

    for (size_t i = 0; i < text->len; i++)
        count += text->str[i] == '\n';
    return count;
}

bool agoge_simulation_advance(AgogeSimulation *self, uint64_t count, GError **error)
{
    GString *printed = agoge_job_get_result(self->job)->printed;
    gint64 start = g_get_monotonic_time();

    self->n_iterations += count;
    self->has_failed = !agoge_job_advance(self->job, count, error);
    self->prints_always = count_lines(printed) >= count;
    g_string_truncate(printed, 0);
    agoge_pace_count_batch(&self->pace, count, start);
    return !self->has_failed;
}

bool agoge_simulation_advance_for(AgogeSimulation *self, double ms, GError **error)
{
    return agoge_simulation_advance(self, agoge_pace_choose_batch(&self->pace, ms), error);
}

bool agoge_simulation_is_frame_due(const AgogeSimulation *self)
{
    const AgogeDevice *device = agoge_job_get_device(self->job);

    return agoge_pace_is_frame_due(&self->pace,
                                   device->type == AGOGE_DEVICE_CPU ? g_get_num_processors() : 0);
}

AgogeResult *agoge_simulation_make_frame(AgogeSimulation *self, GError **error)
{
    gint64 start = g_get_monotonic_time();
    AgogeResult *frame = agoge_job_fetch(self->job, error)
                             ? agoge_result_snapshot(agoge_job_get_result(self->job), error)
                             : NULL;

    self->has_failed |= !frame;
    agoge_pace_count_frame(&self->pace, start);
    return frame;
}
