/* Times the forms of a kernel on the run's own data, and compares their results with the first
 * form's. The launches write to copies, so the run itself sees nothing of them. */
#include <math.h>

#include "exec/private.h"
#include "model/array.h"
#include "model/each.h"
#include "model/error.h"

/* Those within this factor of the best get more turns, of which the fastest counts. */
#define NEAR 1.5
#define MOST_ROUNDS 5
#define MS_FOR_ROUNDS 1000
#define MS_FOR_A_TURN 2
#define LONGEST_TURN 8

#define TELLING_WORDS 64
#define GRACE_SECONDS 30

typedef struct {
    AgogeMemory *original, *copy;
    bool is_read; /* by this kernel. Otherwise it starts as zeros, so that each store shows */
    GBytes *expected;
} Scratch;

typedef struct {
    AgogeExecutor *executor;
    const AgogeTask *task;
    uint64_t round;
    AgogeRunner *runner;
    GArray *scratches;
    AgogeWait wait;
    double spent_ms;
} Trial;

static void scratch_clear(gpointer data)
{
    Scratch *scratch = data;

    agoge_memory_free(scratch->copy);
    g_clear_pointer(&scratch->expected, g_bytes_unref);
}

static AgogeMemory *get_memory(const Trial *trial, size_t param)
{
    const AgogeVariable *variable = trial->task->variables[param];
    return variable
               ? agoge_executor_get_placement(trial->executor, variable)->storage->shares->memory
               : NULL;
}

static Scratch *find_scratch(const Trial *trial, const AgogeMemory *original)
{
    for_each_in (Scratch, scratch, trial->scratches) {
        if (scratch->original == original)
            return scratch;
    }
    return NULL;
}

static bool is_read(const Trial *trial, const AgogeMemory *memory)
{
    const AgogeKernel *kernel = trial->task->kernel;

    for (size_t i = 0; i < kernel->n_params; i++) {
        if (get_memory(trial, i) == memory &&
            (kernel->params[i]->kind == AGOGE_KIND_BUFFER
                 ? kernel->params[i]->use & ~AGOGE_USE_WRITTEN
                 : kernel->params[i]->access != AGOGE_ACCESS_WRITE_ONLY))
            return true;
    }
    return false;
}

/* False if the device is too full for them. The host holds each twice. */
static bool make_scratches(Trial *trial, GError **error)
{
    const AgogeTask *task = trial->task;
    uint64_t bytes = 0;

    for (size_t i = 0; i < task->kernel->n_params; i++) {
        AgogeMemory *original = get_memory(trial, i);
        if (!original || !(task->kernel->params[i]->use & ~AGOGE_USE_READ) ||
            find_scratch(trial, original))
            continue;

        AgogeArgument argument = *agoge_variable_get_argument(task->variables[i]->owner);
        argument.memory = AGOGE_MEMORY_READ_WRITE;
        bytes += agoge_array_get_size(original->array);
        if (bytes > agoge_runner_get_device(trial->runner)->global_memory / 8)
            return agoge_fail(error, AGOGE_ERROR_MISSING, "its results are too large to copy");

        g_autoptr(AgogeArray) array = agoge_array_new(
            agoge_array_get_type(original->array), agoge_array_get_shape(original->array), error);
        Scratch scratch = {
            original,
            array ? agoge_memory_new_for_argument(trial->runner, &argument, array, error) : NULL,
            is_read(trial, original)};
        if (!scratch.copy)
            return false;
        g_array_append_val(trial->scratches, scratch);
    }
    return true;
}

static void reset(const Scratch *scratch)
{
    if (scratch->is_read)
        agoge_memory_copy(scratch->copy, scratch->original);
    else
        agoge_memory_clear(scratch->copy, 0, AGOGE_TO_END);
}

static void download_all(const Trial *trial)
{
    for_each_in (Scratch, scratch, trial->scratches)
        agoge_memory_download(scratch->copy, 0, AGOGE_TO_END);
}

static const GArray *finish_queue(Trial *trial, GError **error)
{
    return agoge_runner_submit(trial->runner, &trial->wait, error)
               ? agoge_runner_collect(trial->runner, &trial->wait, error)
               : NULL;
}

/* Each launch starts from the run's present values. */
static bool take_turn(Trial *trial, AgogeContender *contender, unsigned count, bool fetches,
                      GError **error)
{
    agoge_executor_bind_launch(trial->executor, trial->task, 0, contender->launch);
    for (size_t i = 0; i < trial->task->kernel->n_params; i++) {
        const Scratch *scratch = find_scratch(trial, get_memory(trial, i));
        if (scratch)
            agoge_launch_bind(contender->launch, i, scratch->copy);
    }
    for (unsigned done = 0; done < count; done++) {
        for_each_in (Scratch, scratch, trial->scratches) {
            if (fetches || scratch->is_read)
                reset(scratch);
        }
        agoge_launch_queue(contender->launch, trial->round, false);
    }
    if (fetches)
        download_all(trial);

    /* The first of the times is that of the transfers. */
    const GArray *times = finish_queue(trial, error);
    for (guint i = 1; times && i < times->len; i++) {
        double ms = fmax(g_array_index(times, double, i), 1e-6);
        contender->ms = contender->ms > 0 ? fmin(contender->ms, ms) : ms;
        trial->spent_ms += ms;
    }
    return times != NULL;
}

static GBytes *view_result(const Scratch *scratch)
{
    return g_bytes_new_static(agoge_array_get_data(scratch->copy->array),
                              agoge_array_get_size(scratch->copy->array));
}

static void keep_results(const Trial *trial)
{
    for_each_in (Scratch, scratch, trial->scratches) {
        g_bytes_unref(scratch->expected);
        scratch->expected = g_bytes_new(agoge_array_get_data(scratch->copy->array),
                                        agoge_array_get_size(scratch->copy->array));
    }
}

static bool holds_floats(const Scratch *scratch)
{
    return agoge_scalar_is_float(agoge_array_get_type(scratch->copy->array)->scalar);
}

/* Whether the launch has changed it from `expected` to values of some variety. Floats that are
 * small whole numbers, whose lowest byte is 0, come out alike however they are rounded. */
static bool has_changed_tellingly(const Scratch *scratch)
{
    const AgogeType *type = agoge_array_get_type(scratch->copy->array);
    size_t size, count = 0, step = MAX(agoge_scalar_get_size(type->scalar), sizeof(uint32_t));
    const uint8_t *before = g_bytes_get_data(scratch->expected, &size);
    const uint8_t *after = agoge_array_get_data(scratch->copy->array);
    bool is_float = holds_floats(scratch);

    for (size_t at = 0; at + step <= size && count < TELLING_WORDS; at += step)
        count += memcmp(after + at, before + at, step) != 0 && (!is_float || after[at] != 0) &&
                 (at == 0 || memcmp(after + at, after + at - step, step) != 0);
    return count >= MIN(TELLING_WORDS, size / step / 2 + 1);
}

static bool are_results_telling(const Trial *trial)
{
    bool is_any = false;

    for_each_in (Scratch, scratch, trial->scratches) {
        bool is_telling = has_changed_tellingly(scratch);
        if (!is_telling && holds_floats(scratch))
            return false;
        is_any |= is_telling;
    }
    return is_any;
}

static bool keep_start(Trial *trial, GError **error)
{
    for_each_in (Scratch, scratch, trial->scratches)
        reset(scratch);
    download_all(trial);
    if (!finish_queue(trial, error))
        return false;
    keep_results(trial);
    return true;
}

static bool run_first_form(Trial *trial, AgogeTrialRuns *runs, GError **error)
{
    bool compares = runs->count > 1, doubts = compares && runs->needs_variety;

    if (!make_scratches(trial, error) || (doubts && !keep_start(trial, error)) ||
        !take_turn(trial, runs->contenders, 1, true, error))
        return false;
    runs->is_telling = !doubts || are_results_telling(trial);
    if (compares)
        keep_results(trial);
    return true;
}

static bool gives_expected(const Trial *trial)
{
    for_each_in (Scratch, scratch, trial->scratches) {
        g_autoptr(GBytes) result = view_result(scratch);
        if (!g_bytes_equal(result, scratch->expected))
            return false;
    }
    return true;
}

static double find_best(const AgogeTrialRuns *runs)
{
    double best = INFINITY;

    for (size_t i = 0; i < runs->count; i++)
        best = runs->contenders[i].ms > 0 ? fmin(best, runs->contenders[i].ms) : best;
    return best;
}

static bool is_live(const Trial *trial)
{
    agoge_runner_notice_loss(trial->runner);
    return agoge_executor_is_live(trial->executor);
}

static bool race(Trial *trial, AgogeTrialRuns *runs, GError **error)
{
    trial->spent_ms = 0;
    for (size_t i = 1; i < runs->count && trial->spent_ms < runs->budget_ms; i++) {
        g_autoptr(GError) failure = NULL;
        if (!take_turn(trial, &runs->contenders[i], 1, true, &failure) &&
            (failure->code == AGOGE_ERROR_CANCELLED || !is_live(trial)))
            return agoge_fail_as(error, failure);
        if (failure || !gives_expected(trial))
            runs->contenders[i].ms = INFINITY;
    }

    /* A first launch is slow on cold caches, so all but the hopeless get a second. So does the
     * first form, which the gain is measured against. */
    trial->spent_ms = 0;
    for (unsigned round = 0; round < MOST_ROUNDS; round++) {
        for (size_t i = 0; i < runs->count && trial->spent_ms < MS_FOR_ROUNDS; i++) {
            AgogeContender *contender = &runs->contenders[i];
            double ms = contender->ms;
            bool is_wanted = ms <= (round ? NEAR : 4 * NEAR) * find_best(runs) || (!round && !i);
            if (ms > 0 && ms < MS_FOR_ROUNDS && is_wanted &&
                !take_turn(trial, contender, (unsigned)fmin(1 + MS_FOR_A_TURN / ms, LONGEST_TURN),
                           false, error))
                return false;
        }
    }
    return true;
}

bool agoge_hold_trial(AgogeExecutor *executor, const AgogeTask *task, uint64_t round,
                      AgogeTrialRuns *runs, GError **error)
{
    g_autoptr(GArray) scratches = g_array_new(FALSE, FALSE, sizeof(Scratch));
    g_autoptr(GError) failure = NULL;
    Trial trial = {executor,  task,
                   round,     executor->team->parts->runner,
                   scratches, agoge_wait_for_launches(executor->context)};

    g_array_set_clear_func(scratches, scratch_clear);
    if (!run_first_form(&trial, runs, &failure)) {
        /* Any fault of the kernel's own will show in the launch that follows. */
        runs->contenders->ms = 0;
        agoge_explain_launch_failure(task->kernel, executor->context->timeout, &failure);
    } else if (runs->is_telling && runs->count > 1) {
        /* These launches do not use up the user's limit, but one that hangs must still end. */
        if (trial.wait.deadline)
            trial.wait.patience = MAX(trial.wait.deadline - g_get_monotonic_time(), 0) +
                                  agoge_seconds_to_us(GRACE_SECONDS);
        if (!race(&trial, runs, &failure) && failure->code != AGOGE_ERROR_CANCELLED)
            g_prefix_error(&failure,
                           "a faster form of kernel '%s' has failed, and will not be tried again: ",
                           task->kernel->name);
    }
    g_array_set_size(scratches, 0);
    if (failure && (failure->code == AGOGE_ERROR_CANCELLED || !is_live(&trial)))
        return agoge_fail_as(error, failure);
    runs->is_telling &= !failure;
    agoge_runner_tidy(trial.runner);
    return true;
}
