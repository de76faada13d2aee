/* The stages on the device: start, advance and fetch. */
#include <agoge/value.h>

#include <string.h>

#include "lib/job/job.h"
#include "lib/plan/plan.h"
#include "lib/tune/winner.h"
#include "model/error.h"
#include "model/settings.h"

static bool is_same_memory(const AgogeArray *a, const AgogeArray *b)
{
    return a && b && agoge_array_get_data(a) == agoge_array_get_data(b) &&
           agoge_array_get_size(a) == agoge_array_get_size(b);
}

/* The first other buffer that is given the same array, or `index` itself. */
static size_t find_alias(const AgogeJob *job, size_t index)
{
    const AgogeKernel *kernel = agoge_plan_get_kernel(job->result->plan);
    const AgogeParam *param = kernel->params[index];
    const AgogeArray *given = agoge_settings_get_array(job->settings, param->name);

    for (size_t i = 0; given && param->kind == AGOGE_KIND_BUFFER && i < kernel->n_params; i++) {
        const AgogeParam *other = kernel->params[i];
        if (i != index && other->kind == param->kind && other->type == param->type &&
            is_same_memory(given, agoge_settings_get_array(job->settings, other->name)))
            return i;
    }
    return index;
}

AgogeMemory *agoge_place_argument(AgogeRunner *runner, AgogeArgument argument, AgogeArray *value,
                                  bool is_shared, bool is_zeros, GError **error)
{
    if (is_shared)
        argument.memory = (argument.memory & ~(AGOGE_MEMORY_READ_ONLY | AGOGE_MEMORY_WRITE_ONLY)) |
                          AGOGE_MEMORY_READ_WRITE;

    AgogeMemory *memory = agoge_memory_new_for_argument(runner, &argument, value, error);
    if (memory && is_zeros)
        agoge_memory_clear(memory, 0, AGOGE_TO_END);
    else if (memory)
        agoge_memory_upload(memory, 0, AGOGE_TO_END);
    return memory;
}

static bool place_argument(AgogeJob *job, size_t index, GError **error)
{
    AgogePlan *plan = job->result->plan;
    size_t alias = find_alias(job, index);

    if (alias < index) {
        agoge_launch_bind(job->launch, index, job->memories->pdata[alias]);
        return true;
    }

    g_autoptr(AgogeArray) value = agoge_plan_make_value(plan, index, error);
    bool is_shared = alias != index;
    AgogeMemory *memory =
        value ? agoge_place_argument(job->runner, *agoge_plan_get_argument(plan, index), value,
                                     is_shared,
                                     !is_shared && agoge_plan_starts_as_zeros(plan, index), error)
              : NULL;
    if (!memory)
        return false;
    job->memories->pdata[index] = memory;
    agoge_launch_bind(job->launch, index, memory);
    return true;
}

static bool flush_transfers(AgogeJob *job, GError **error)
{
    AgogeWait wait = agoge_job_get_wait(job);
    AgogeOutcome outcome;
    bool has_moved = agoge_runner_flush(job->runner, &wait, &outcome, error);

    job->result->times.transfer_ms += outcome.transfer_ms;
    return has_moved || agoge_job_explain_hang(job, "a transfer", error);
}

bool agoge_job_start(AgogeJob *job, GError **error)
{
    if (job->launch)
        return true;
    if (!agoge_job_prepare(job, error))
        return false;
    if (job->engine)
        return agoge_job_announce(job, agoge_engine_start(job->engine, error));
    job->launch = agoge_launch_new(job->build, job->result->plan, error);
    if (!job->launch)
        return false;

    size_t count = agoge_plan_get_kernel(job->result->plan)->n_params;
    job->memories = g_ptr_array_new_with_free_func((GDestroyNotify)agoge_memory_free);
    g_ptr_array_set_size(job->memories, (gint)count);
    for (size_t i = 0; i < count; i++) {
        if (agoge_argument_has_memory(agoge_plan_get_argument(job->result->plan, i)) &&
            !place_argument(job, i, error))
            return false;
    }
    return flush_transfers(job, error);
}

static void count_times(AgogeJob *job, const AgogeOutcome *outcome, uint64_t iterations)
{
    AgogeTimes *times = &job->result->times;

    for (size_t i = 0; i < outcome->n_launches; i++) {
        times->last_kernel_ms = outcome->launch_ms[i];
        job->kernel_ms += outcome->launch_ms[i];
    }
    times->iterations += iterations;
    times->kernel_ms = job->kernel_ms / (double)times->iterations;
}

static bool run_batch(AgogeJob *job, uint64_t count, GError **error)
{
    gint64 start = g_get_monotonic_time();
    AgogeWait wait = agoge_job_get_launch_wait(job);
    AgogeOutcome outcome;

    if (g_cancellable_is_cancelled(wait.cancellable))
        return agoge_fail(error, AGOGE_ERROR_CANCELLED, "stopped");
    for (uint64_t i = 0; i < count; i++)
        agoge_launch_queue(job->launch, job->result->times.iterations + i, true);
    if (!agoge_runner_flush(job->runner, &wait, &outcome, error)) {
        agoge_job_explain_failure(job, agoge_plan_get_kernel(job->result->plan), error);
        return false;
    }
    count_times(job, &outcome, count);
    agoge_job_count_batch(job, count, start);
    return true;
}

bool agoge_job_advance(AgogeJob *job, uint64_t count, GError **error)
{
    if (!agoge_job_start(job, error))
        return false;
    if (job->engine)
        return agoge_job_announce(job, agoge_engine_advance(job->engine, count, error));

    for (uint64_t done = 0; done < count;) {
        uint64_t batch = MIN(job->batch_size, count - done);
        if (!run_batch(job, batch, error))
            return agoge_job_announce(job, false);
        done += batch;
        if (count > 1)
            agoge_job_report_progress(job, "iteration", done, count);
    }
    return agoge_job_announce(job, true);
}

static AgogeMemory *memory_of(const AgogeJob *job, size_t index)
{
    AgogeMemory *own = job->memories->pdata[index];
    return own ? own : job->memories->pdata[find_alias(job, index)];
}

static bool present_argument(AgogeJob *job, size_t index, GError **error)
{
    const AgogeArgument *argument = agoge_plan_get_argument(job->result->plan, index);
    const char *name = argument->param->name;

    if (!agoge_argument_has_memory(argument) ||
        (!argument->is_result && agoge_result_get_array(job->result, name)))
        return true;
    g_autoptr(AgogeArray) shown = agoge_plan_present_value(
        job->result->plan, index, agoge_memory_get_array(memory_of(job, index)),
        argument->is_result ? job->result->diagnostics : NULL, error);
    if (shown)
        agoge_result_put_array(job->result, name, shown, argument->is_result);
    return shown != NULL;
}

bool agoge_job_fetch(AgogeJob *job, GError **error)
{
    if (!agoge_job_start(job, error))
        return false;
    if (job->engine)
        return agoge_job_announce(job, agoge_engine_fetch(job->engine, error));

    for (guint i = 0; i < job->memories->len; i++) {
        const AgogeArgument *argument = agoge_plan_get_argument(job->result->plan, i);
        if (agoge_argument_has_memory(argument) && argument->is_result)
            agoge_memory_download(memory_of(job, i), 0, AGOGE_TO_END);
    }
    bool is_fine = flush_transfers(job, error);
    for (guint i = 0; is_fine && i < job->memories->len; i++)
        is_fine = present_argument(job, i, error);
    return agoge_job_announce(job, is_fine);
}

static bool have_same_sizes(const AgogePlan *a, const AgogePlan *b)
{
    const AgogeGrid *left = agoge_plan_get_grid(a);
    const AgogeGrid *right = agoge_plan_get_grid(b);
    bool are_same = memcmp(left->global, right->global, sizeof left->global) == 0 &&
                    memcmp(left->local, right->local, sizeof left->local) == 0;

    for (size_t i = 0; are_same && i < agoge_plan_get_kernel(a)->n_params; i++)
        are_same = agoge_shape_equal(&agoge_plan_get_argument(a, i)->shape,
                                     &agoge_plan_get_argument(b, i)->shape);
    return are_same;
}

/* An integer may be a size, and other scalars may have been worked out from it. */
static bool replan(AgogeJob *job, const AgogeSettings *changed, const char *name, GError **error)
{
    g_autoptr(AgogePlan) plan = agoge_job_make_plan(job, changed, true, error);
    if (!plan)
        return false;
    if (!have_same_sizes(plan, job->result->plan))
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "this value of '%s' changes sizes, so the run has to start again", name);
    if (!agoge_job_check_winner(job, changed, plan, NULL))
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "this value of '%s' may not suit the tuned settings, so the run has to "
                          "start again",
                          name);

    AgogeLaunch *launch = agoge_launch_new(job->build, plan, error);
    if (!launch)
        return false;
    for (guint i = 0; i < job->memories->len; i++) {
        if (agoge_argument_has_memory(agoge_plan_get_argument(plan, i)))
            agoge_launch_bind(launch, i, memory_of(job, i));
    }
    agoge_launch_free(job->launch);
    job->launch = launch;
    agoge_plan_unref(job->result->plan);
    job->result->plan = g_steal_pointer(&plan);
    return true;
}

bool agoge_param_is_real(const AgogeParam *param)
{
    return param->kind == AGOGE_KIND_SCALAR && param->type->kind == AGOGE_TYPE_NUMBER &&
           agoge_scalar_is_float(param->type->scalar);
}

static bool set_real(AgogeJob *job, const AgogeParam *param, const char *text, GError **error)
{
    g_autoptr(AgogeArray) value = agoge_value_parse(text, param->type, error);
    if (!value)
        return false;
    if (agoge_array_get_length(value) != 1)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' takes one %s", param->name,
                          param->type_name);
    agoge_launch_set_scalar(job->launch, param->index, agoge_array_get_data(value));
    return true;
}

bool agoge_job_set_scalar(AgogeJob *job, const char *name, const char *text, GError **error)
{
    if (!agoge_job_start(job, error))
        return false;
    if (job->engine)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "with steps or several devices, a new '%s' has to start the run again",
                          name);
    const AgogeParam *param =
        agoge_kernel_find_param(agoge_plan_get_kernel(job->result->plan), name, error);
    if (!param)
        return false;
    if (param->kind != AGOGE_KIND_SCALAR)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' is not a scalar", name);

    g_autoptr(AgogeSettings) changed = agoge_settings_copy(job->settings);
    agoge_settings_set_value(changed, name, text);
    bool is_real = text && agoge_param_is_real(param) && !job->winner;
    if (is_real ? !set_real(job, param, text, error) : !replan(job, changed, name, error))
        return false;
    agoge_settings_set_value(job->settings, name, text);
    return true;
}
