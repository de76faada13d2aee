/* `agoge profile`: the timed runs, the run with counters, and the profile that comes of them. */
#include "tools/profile/profile.h"

#include "exec/first-form.h"
#include "model/each.h"
#include "model/error.h"
#include "model/text.h"
#include "tools/bench/bench.h"

#define MOST_TIMED_RUNS 4

/* After the second run, no further one starts if all have taken this long. */
#define ENOUGH_US (G_USEC_PER_SEC / 2)

/* A step with less of the time gets no advice. */
#define LEAST_SHARE 0.02

/* Below these, a copy mostly waits for its launch. */
#define LEAST_COPY_ON_GPU ((uint64_t)64 << 20)
#define LEAST_COPY_ON_CPU ((uint64_t)2 << 20)

typedef struct {
    GArray *times;    /* of float, by launch: its least time so far */
    uint64_t n_timed; /* in this run */
    uint64_t typical; /* the launch that stands for all */
    double total_ms;
    AgogeKernelStudy study;
    AgogeProfiledKernel kernel;
} StepWatch;

typedef struct {
    AgogeJob *job;
    AgogeObserver observer;
    AgogeRates rates;
    unsigned n_steps;
    StepWatch *steps; /* by task */
} Profiler;

static void profiler_clear(Profiler *self)
{
    for (StepWatch *step = self->steps; step && step < self->steps + self->n_steps; step++) {
        g_array_unref(step->times);
        agoge_sampling_free((AgogeSampling *)step->study.sampling);
        agoge_kernel_study_clear(&step->study);
        agoge_profiled_kernel_clear(&step->kernel);
    }
    g_free(self->steps);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Profiler, profiler_clear)

static void take_time(const AgogeTask *task, double ms, void *data)
{
    StepWatch *step = &((Profiler *)data)->steps[task->step->index];

    if (step->n_timed == step->times->len)
        g_array_append_val(step->times, (float){G_MAXFLOAT});

    float *least = &g_array_index(step->times, float, step->n_timed++);
    *least = MIN(*least, (float)ms);
}

static bool run(Profiler *self, GError **error)
{
    AgogeJob *job = self->job;

    for (unsigned i = 0; i < self->n_steps; i++)
        self->steps[i].n_timed = 0;
    agoge_job_add_observer(job, &self->observer);
    bool has_run = agoge_job_advance(job, agoge_job_get_options(job)->iterations, error);
    agoge_job_remove_observer(job, &self->observer);
    return has_run;
}

static bool run_again(Profiler *self, GError **error)
{
    agoge_executor_rewind(agoge_job_get_executor(self->job));
    return run(self, error);
}

static int compare_times(gconstpointer a, gconstpointer b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* Half of the step's time is in launches that are no longer than that one. */
static void choose_typical(StepWatch *step)
{
    g_autoptr(GArray) sorted = g_array_copy(step->times);
    double sum = 0;

    g_array_sort(sorted, compare_times);
    for_each_in (const float, ms, sorted)
        step->total_ms += *ms;
    for (guint i = 0; i < sorted->len && (i == 0 || sum < step->total_ms / 2); i++)
        sum += step->kernel.kernel_ms = g_array_index(sorted, float, i);
    while (step->typical + 1 < sorted->len &&
           g_array_index(step->times, float, step->typical) != step->kernel.kernel_ms)
        step->typical++;
}

/* The first run has the results, and what the kernels print. */
static bool time_steps(Profiler *self, GError **error)
{
    gint64 start = g_get_monotonic_time();

    self->observer = (AgogeObserver){.after_launch = take_time, .data = self};
    if (!run(self, error) || !agoge_job_fetch(self->job, error) ||
        !agoge_job_compare(self->job, error))
        return false;
    agoge_job_announce(self->job, true);
    agoge_job_get_context(self->job)->drops_printed = true;
    for (unsigned n_runs = 1;
         n_runs < MOST_TIMED_RUNS && (n_runs < 2 || g_get_monotonic_time() - start < ENOUGH_US);
         n_runs++) {
        start = n_runs == 1 ? g_get_monotonic_time() : start;
        if (!run_again(self, error))
            return false;
    }
    for (unsigned i = 0; i < self->n_steps; i++)
        choose_typical(&self->steps[i]);
    return true;
}

/* A local size along y swaps the ids as well as a form does. */
static AgogeCures find_cures(AgogeJob *job, const AgogeTask *task)
{
    AgogeGrid launched =
        agoge_result_get_launched_grid(agoge_job_get_result(job), task->step->name, task->plan);
    AgogeSpeedState state = agoge_executor_get_speed(agoge_job_get_executor(job), task);
    const AgogeForm *form = state.form;

    return (AgogeCures){form && form->tile[0]
                            ? form->along > 0
                            : !task->grid.local[0] && launched.local[0] &&
                                  launched.local[0] < MAX(launched.local[1], launched.local[2]),
                        form && form->tile[0], form && !form->is_bare, state.may_get_tiles,
                        state.may_get_constants};
}

static bool launch_with_counters(AgogeExecutor *executor, const AgogeTask *task, uint64_t round,
                                 void *data, GError **error)
{
    Profiler *self = data;
    StepWatch *step = &self->steps[task->step->index];

    step->kernel.step = g_intern_string(task->step->name);
    step->kernel.kernel = g_intern_string(task->kernel->name);
    step->study = (AgogeKernelStudy){.device = agoge_job_get_device(self->job),
                                     .rates = &self->rates,
                                     .sampling = agoge_sample_launch(self->job, task, round, error),
                                     .kernel = &step->kernel,
                                     .cures = find_cures(self->job, task),
                                     .is_local_given = task->grid.local[0] > 0};
    return step->study.sampling && agoge_study_ask_driver(&step->study, self->job, task, error);
}

static bool choose_launch(AgogeExecutor *executor, const AgogeTask *task, uint64_t round,
                          void *data, GError **error)
{
    Profiler *self = data;
    bool is_typical =
        agoge_executor_count_launches(executor, task) == self->steps[task->step->index].typical + 1;

    self->observer.launch = is_typical ? launch_with_counters : NULL;
    return true;
}

static bool count_steps(Profiler *self, GError **error)
{
    AgogeRunContext *context = agoge_job_get_context(self->job);
    AgogeTimes times = context->result->times;

    self->observer = (AgogeObserver){choose_launch, .data = self};
    context->timeout = agoge_timeout_for_recording(context->timeout);
    bool has_run = run_again(self, error);
    context->result->times = times;
    return has_run;
}

static bool study_step(Profiler *self, StepWatch *step, double total_ms, GError **error)
{
    AgogeKernelStudy *study = &step->study;
    AgogeProfiledKernel *kernel = &step->kernel;
    uint64_t least =
        study->device->type == AGOGE_DEVICE_GPU ? LEAST_COPY_ON_GPU : LEAST_COPY_ON_CPU;

    kernel->grid = study->sampling->grid;
    kernel->grid.why = kernel->grid.local_why = NULL;
    kernel->launch = step->typical;
    kernel->n_launches = step->times->len;
    kernel->share = step->total_ms / MAX(total_ms, 1e-9);
    kernel->launch_ms = self->rates.launch_ms;
    kernel->kernel_ms = MAX(kernel->kernel_ms, 1e-6);
    agoge_study_count(study);
    if (!agoge_measure_copy_rate(agoge_job_get_session(self->job), study->device,
                                 MAX((uint64_t)study->spanned_bytes, least), &kernel->copy_rate,
                                 error))
        return false;
    agoge_study_weigh(study);
    agoge_study_word(study);
    return true;
}

/* What is still to do on this device comes first. */
static int compare_advice(gconstpointer first, gconstpointer second)
{
    const AgogeProfileAdvice *a = first, *b = second;

    return (a->is_for_gpu - b->is_for_gpu) ?: (a->saving < b->saving) - (a->saving > b->saving);
}

static char *sum_up(const Profiler *self, const GArray *advice)
{
    double at_limit = 0, streaming = 0, tiny = 0, of_limit = 0;
    size_t n_open = 0, n_handled = 0, n_for_gpu = 0;
    bool is_cured = false;

    for (const StepWatch *step = self->steps; step < self->steps + self->n_steps; step++) {
        at_limit +=
            step->study.sampling && agoge_study_is_at_limit(&step->study) ? step->kernel.share : 0;
        tiny += step->study.sampling && agoge_study_is_tiny(&step->study) ? step->kernel.share : 0;
        streaming +=
            step->study.sampling && agoge_study_only_streams(&step->study) ? step->kernel.share : 0;
        is_cured |= step->study.cures.has_tiles || step->study.cures.swaps_ids;
        of_limit += step->kernel.share * step->kernel.share_of_limit;
    }
    for_each_in (const AgogeProfileAdvice, item, advice) {
        n_open += !item->is_handled;
        n_handled += item->is_handled;
        n_for_gpu += item->is_for_gpu;
    }
    if (n_open > 0)
        return agoge_format("%s%zu thing%s to change%s",
                            tiny > 0.9 ? "launching takes much of the time; with more data, " : "",
                            n_open, n_open == 1 ? "" : "s",
                            n_for_gpu == n_open ? " for a GPU" : "");
    if (n_handled > 0)
        return agoge_format("Agoge's own passes have dealt with what is slow in the text, and it "
                            "runs at %.0f%% of its limit",
                            100 * of_limit);
    if (tiny > 0.9)
        return g_strdup("nothing to gain at this size: launching takes much of the time, so "
                        "profile with more data");
    if (at_limit > 0.9)
        return agoge_format("nothing to gain: %sit runs at %.0f%% of its limit on this device",
                            is_cured ? "with Agoge's own passes, " : "", 100 * of_limit);
    if (streaming > 0.9)
        return agoge_format("nothing to gain in its text: it only moves each byte once, in order, "
                            "and reached %.0f%% of the copy rate",
                            100 * of_limit);
    return agoge_format(
        "no advice: it runs at %.0f%% of its limit, but no line has a flaw that the model knows",
        100 * of_limit);
}

static void publish(Profiler *self)
{
    const GPtrArray *order = agoge_job_get_schedule(self->job)->order;
    GArray *advice = g_array_new(FALSE, FALSE, sizeof(AgogeProfileAdvice));
    AgogeProfile *profile = agoge_profile_new(order->len);

    for (guint i = 0; i < order->len; i++) {
        const StepWatch *step = &self->steps[((const AgogeTask *)order->pdata[i])->step->index];
        guint first = advice->len;
        if (!step->study.sampling)
            continue;

        if (step->kernel.share >= LEAST_SHARE)
            agoge_study_advise(&step->study, advice);
        for (guint j = first; j < advice->len; j++) {
            g_array_index(advice, AgogeProfileAdvice, j).kernel = profile->n_kernels;
            g_array_index(advice, AgogeProfileAdvice, j).saving *= step->kernel.share;
        }
        profile->kernels[profile->n_kernels++] = step->kernel;
    }
    g_array_sort(advice, compare_advice);
    profile->summary = sum_up(self, advice);
    profile->n_advice = advice->len;
    profile->advice = (AgogeProfileAdvice *)g_array_free(advice, FALSE);
    for (unsigned i = 0; i < self->n_steps; i++)
        self->steps[i].kernel = (AgogeProfiledKernel){0};
    agoge_job_get_result(self->job)->profile = profile;
    agoge_result_publish_profile(agoge_job_get_result(self->job), self->job);
}

static bool study_steps(Profiler *self, GError **error)
{
    double total_ms = 0;

    for (unsigned i = 0; i < self->n_steps; i++)
        total_ms += self->steps[i].total_ms;
    if (agoge_executor_count_launches(agoge_job_get_executor(self->job), NULL) == 0)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "the run launches no kernel, so there is nothing to profile");
    if (!agoge_measure_rates(agoge_job_get_session(self->job), agoge_job_get_device(self->job),
                             &self->rates, error))
        return agoge_blame(error, "the device's rates cannot be measured: ");
    for (unsigned i = 0; i < self->n_steps; i++) {
        if (self->steps[i].study.sampling && !study_step(self, &self->steps[i], total_ms, error))
            return false;
    }
    publish(self);
    return true;
}

bool agoge_job_profile(AgogeJob *job, GError **error)
{
    g_auto(Profiler) self = {job};

    agoge_job_drop_project_outputs(job);
    if (!agoge_job_prepare_to_record(job, "profile", error) || !agoge_job_start(job, error) ||
        !agoge_executor_mark_start(agoge_job_get_executor(job), false, error))
        return agoge_job_announce(job, false);

    self.n_steps = agoge_job_get_schedule(job)->n_tasks;
    self.steps = g_new0(StepWatch, self.n_steps);
    for (unsigned i = 0; i < self.n_steps; i++)
        self.steps[i].times = g_array_new(FALSE, FALSE, sizeof(float));
    return agoge_job_announce(job, time_steps(&self, error) && count_steps(&self, error) &&
                                       study_steps(&self, error));
}
