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

typedef struct {
    const AgogeVariable *variable;
    AgogeMemory *original, *copy;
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
            task->variables[i], original,
            array ? agoge_memory_new_for_argument(trial->runner, &argument, array, error) : NULL};
        if (!scratch.copy)
            return false;
        g_array_append_val(trial->scratches, scratch);
    }
    return true;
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
            if (fetches || scratch->variable->is_read)
                agoge_memory_copy(scratch->copy, scratch->original);
        }
        agoge_launch_queue(contender->launch, trial->round, false);
    }
    for (guint i = 0; fetches && i < trial->scratches->len; i++)
        agoge_memory_download(g_array_index(trial->scratches, Scratch, i).copy, 0, AGOGE_TO_END);

    const GArray *times = agoge_runner_submit(trial->runner, &trial->wait, error)
                              ? agoge_runner_collect(trial->runner, &trial->wait, error)
                              : NULL;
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

/* Zeros, or floats that are small whole numbers, come out alike however they are rounded. */
static bool is_telling(const Scratch *scratch)
{
    const AgogeType *type = agoge_array_get_type(scratch->copy->array);
    size_t size, count = 0, step = MAX(agoge_scalar_get_size(type->scalar), sizeof(uint32_t));
    const uint8_t *bytes = g_bytes_get_data(scratch->expected, &size);
    const uint8_t *before = agoge_scalar_is_float(type->scalar) ? NULL : bytes;

    for (size_t at = step; at + step <= size && count < TELLING_WORDS; at += step)
        count += memcmp(bytes + at, bytes + at - step, step) != 0 && (before || bytes[at] != 0);
    return count >= MIN(TELLING_WORDS, size / step / 2 + 1);
}

static bool run_first_form(Trial *trial, AgogeTrialRuns *runs, GError **error)
{
    bool compares = runs->count > 1;
    if (!make_scratches(trial, error) || !take_turn(trial, runs->contenders, 1, true, error))
        return false;

    runs->is_telling = !runs->needs_rounding;
    for (guint i = 0; compares && i < trial->scratches->len; i++) {
        Scratch *scratch = &g_array_index(trial->scratches, Scratch, i);
        scratch->expected = g_bytes_new(agoge_array_get_data(scratch->copy->array),
                                        agoge_array_get_size(scratch->copy->array));
        runs->is_telling |= is_telling(scratch);
    }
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
    } else if (runs->is_telling) {
        /* What has ended once will end again, and the user's limit is not for these launches. */
        trial.wait.deadline = trial.wait.patience = 0;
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
