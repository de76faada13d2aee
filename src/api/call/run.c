/* One run of a call. With a single iteration, it is one batch and so one trip to the worker. */
#include <agoge/unstable/support.h>
#include <string.h>

#include "api/call/call.h"
#include "model/error.h"
#include "model/wording.h"

#define LARGEST_BATCH 4096

static void take_printed(const char *text, size_t length, void *user_data)
{
    const AgogeCall *call = user_data;
    agoge_result_add_printed(call->result, text, length);
}

static void clear_result(AgogeResult *result)
{
    result->times = (AgogeTimes){0};
    g_string_truncate(result->printed, 0);
    g_ptr_array_set_size(result->names, 0);
    g_hash_table_remove_all(result->arrays);
}

static bool check_limits(const AgogeCall *call, GError **error)
{
    const AgogeJob *job = call->program->job;

    if (!(call->timeout >= 0))
        return agoge_fail(error, AGOGE_ERROR_INPUT, "a timeout is a number of seconds, or 0");
    if (call->timeout > 0 && agoge_runner_is_in_process(job->runner))
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "nothing can stop a kernel in this process; a timeout needs an isolated "
                          "session");
    return !g_cancellable_is_cancelled(agoge_session_get_cancellable(job->context.session)) ||
           agoge_fail(error, AGOGE_ERROR_CANCELLED, "stopped");
}

static bool prepare_launch(AgogeCall *call, GError **error)
{
    if (!agoge_program_build(call->program, error))
        return false;
    if (call->launch && !agoge_launch_is_live(call->launch))
        g_clear_pointer(&call->launch, agoge_launch_free);
    if (!call->launch)
        call->launch =
            agoge_launch_new(call->program->job->modules->build, call->result->plan, error);
    if (call->launch)
        agoge_launch_set_in_bounds(call->launch, call->is_in_bounds);
    return call->launch != NULL;
}

static void count_times(AgogeTimes *times, const AgogeOutcome *outcome, uint64_t iterations)
{
    double total = times->kernel_ms * (double)times->iterations;

    for (size_t i = 0; i < outcome->n_launches; i++)
        total += times->last_kernel_ms = outcome->launch_ms[i];
    times->iterations += iterations;
    times->kernel_ms = total / (double)times->iterations;
    times->transfer_ms += outcome->transfer_ms;
}

static bool execute(AgogeCall *call, GError **error)
{
    const AgogeJob *job = call->program->job;
    AgogeTimes *times = &call->result->times;
    AgogeWait wait = agoge_session_get_wait(job->context.session);

    wait.print = take_printed;
    wait.user_data = call;
    if (call->timeout > 0)
        wait.deadline = g_get_monotonic_time() + agoge_seconds_to_us(call->timeout);
    agoge_call_send(call);
    while (times->iterations < call->iterations) {
        uint64_t count = MIN(call->iterations - times->iterations, LARGEST_BATCH);
        AgogeOutcome outcome;

        if (times->iterations > 0 && agoge_wait_is_stopped(&wait))
            return agoge_fail(error, AGOGE_ERROR_CANCELLED, "stopped");
        for (uint64_t i = 0; i < count; i++)
            agoge_launch_queue(call->launch, times->iterations + i, true);
        if (times->iterations + count == call->iterations)
            agoge_call_fetch(call);
        if (!agoge_runner_flush(job->runner, &wait, &outcome, error)) {
            agoge_explain_launch_failure(agoge_plan_get_kernel(call->result->plan), call->timeout,
                                         error);
            return false;
        }
        count_times(times, &outcome, count);
    }
    return true;
}

static bool run_plan(AgogeCall *call, GError **error)
{
    g_auto(AgogeWordingScope) wording = agoge_wording_enter(AGOGE_WORDING_CALL);

    if (!agoge_runner_check_posted(call->program->job->runner, error) ||
        !check_limits(call, error) || !prepare_launch(call, error))
        return false;
    if (agoge_call_place(call, error) && execute(call, error) && agoge_call_deliver(call, error))
        return true;

    /* Some twins may not have been made, and no queued command may outlive the caller's memory. */
    agoge_call_vacate(call);
    return false;
}

static bool forget_targets(AgogeCall *call, bool has_run)
{
    for (size_t i = 0; i < call->n_slots; i++)
        call->slots[i].target = NULL;
    return has_run;
}

bool agoge_call_run(AgogeCall *call, GError **error)
{
    clear_result(call->result);
    return forget_targets(call, agoge_call_plan(call, error) && run_plan(call, error));
}

static bool check_all_resident(const AgogeCall *call, GError **error)
{
    for (size_t i = 0; i < call->n_slots; i++) {
        if (!call->slots[i].resident &&
            agoge_argument_has_memory(agoge_plan_get_argument(call->result->plan, i)))
            return agoge_fail(error, AGOGE_ERROR_INPUT,
                              "argument '%s': a queued call works only on resident arrays",
                              call->slots[i].param->name);
    }
    return true;
}

/* A call that follows a failed one shares its fate, which the next wait reports. */
static bool leave_out(const AgogeCall *call)
{
    for (size_t i = 0; i < call->n_slots; i++) {
        const AgogeResident *resident = call->slots[i].resident;
        if (resident && resident->memory &&
            agoge_plan_get_argument(call->result->plan, i)->is_result)
            agoge_memory_spoil(resident->memory);
    }
    return true;
}

static bool post_plan(AgogeCall *call, GError **error)
{
    g_auto(AgogeWordingScope) wording = agoge_wording_enter(AGOGE_WORDING_CALL);
    AgogeRunner *runner = call->program->job->runner;

    if (!check_all_resident(call, error) || !check_limits(call, error))
        return false;
    if (agoge_runner_keeps_failure(runner))
        return leave_out(call);

    bool is_ready =
        call->launch && agoge_runner_has_posted(runner) && agoge_launch_is_live(call->launch);
    /* What others have left on the runner must not be posted with this launch. */
    if (!is_ready)
        agoge_runner_tidy(runner);
    return (is_ready || prepare_launch(call, error)) && agoge_call_place(call, error) &&
           agoge_launch_post(call->launch, call->iterations, call->timeout, error);
}

bool agoge_call_queue(AgogeCall *call, GError **error)
{
    clear_result(call->result);
    return forget_targets(call, agoge_call_plan(call, error) && post_plan(call, error));
}

bool agoge_call_repeat(AgogeCall *call, const void *const *inputs, void *const *targets,
                       GError **error)
{
    for (size_t i = 0; i < call->n_slots; i++) {
        AgogeSlot *slot = &call->slots[i];
        if (!inputs[i])
            continue;
        if (slot->planned.given != AGOGE_GIVEN_MEMORY)
            return false;
        agoge_slot_unset(slot);
        AgogeMemoryFlags flags = slot->outline.flags;
        slot->outline = slot->planned;
        slot->outline.flags = flags;
        slot->data = (void *)inputs[i];
    }
    if (!agoge_call_has_current_plan(call))
        return false;

    for (size_t i = 0; i < call->n_slots; i++) {
        AgogeSlot *slot = &call->slots[i];
        if (!targets[i] || slot->param->kind != AGOGE_KIND_BUFFER)
            continue;
        const AgogeShape *shape = &agoge_plan_get_argument(call->result->plan, i)->shape;
        slot->target = targets[i];
        slot->target_size = slot->param->type->size * agoge_shape_get_length(shape);
    }
    clear_result(call->result);
    return forget_targets(call, run_plan(call, error));
}

static void set_word(AgogeCall *call, AgogeWordRole role, const uint8_t *bytes)
{
    AgogeShape *grid[] = {&call->sizes.global, &call->sizes.local, &call->sizes.offset};
    union {
        AgogeResident *resident;
        int64_t integer;
        double number;
    } word;

    memcpy(&word, bytes, sizeof word);
    if (role.kind == AGOGE_WORD_RESIDENT) {
        agoge_call_set_resident(call, agoge_call_at(call, role.index), word.resident);
    } else if (role.kind == AGOGE_WORD_INTEGER) {
        agoge_call_set_integer(call, agoge_call_at(call, role.index), word.integer);
    } else if (role.kind == AGOGE_WORD_DOUBLE) {
        agoge_call_set_number(call, agoge_call_at(call, role.index), word.number);
    } else {
        g_assert(role.kind <= AGOGE_WORD_OFFSET && role.index < 3);
        grid[role.kind - AGOGE_WORD_GLOBAL]->rank = role.index + 1;
        grid[role.kind - AGOGE_WORD_GLOBAL]->size[role.index] = (size_t)word.integer;
    }
}

static bool use_words(AgogeCall *call, const AgogeWordRole *roles, const uint8_t *words,
                      bool (*use_plan)(AgogeCall *, GError **), GError **error)
{
    for (size_t i = 0; roles[i].kind != AGOGE_WORD_END; i++)
        set_word(call, roles[i], words + i * sizeof(int64_t));
    clear_result(call->result);
    bool is_done = agoge_call_has_current_plan(call) && use_plan(call, error);
    agoge_call_reset(call);
    return is_done;
}

bool agoge_call_run_words(AgogeCall *call, const AgogeWordRole *roles, const void *words,
                          GError **error)
{
    return use_words(call, roles, words, run_plan, error);
}

bool agoge_call_queue_words(AgogeCall *call, const AgogeWordRole *roles, const void *words,
                            GError **error)
{
    return use_words(call, roles, words, post_plan, error);
}
