/* One run of a call. With a single iteration, it is one batch and so one trip to the worker. */
#include <agoge/unstable/support.h>
#include <string.h>

#include "api/call/call.h"
#include "draft/draft.h"
#include "model/error.h"
#include "model/pixels.h"
#include "model/wording.h"

static void clear_result(AgogeResult *result)
{
    result->times = (AgogeTimes){0};
    g_string_truncate(result->printed, 0);
    g_ptr_array_set_size(result->names, 0);
    g_hash_table_remove_all(result->arrays);
}

static bool check_limits(AgogeCall *call, GError **error)
{
    const AgogeJob *job = call->program->job;

    if (!(call->timeout >= 0))
        return agoge_fail(error, AGOGE_ERROR_INPUT, "a timeout is a number of seconds, or 0");
    if (call->timeout > 0 && agoge_runner_is_in_process(job->runner))
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "nothing can stop a kernel in this process; a timeout needs an isolated "
                          "session");
    return agoge_run_check_not_stopped(&call->context, error);
}

/* The executor reads the scalars from their slots, so another number needs no new executor. */
static AgogeExecutor *make_executor(AgogeCall *call)
{
    g_autoptr(GPtrArray) scalars =
        g_ptr_array_new_with_free_func((GDestroyNotify)agoge_array_unref);

    for (const AgogeSlot *slot = call->slots; slot < call->slots + call->n_slots; slot++)
        g_ptr_array_add(scalars, slot->outline.given == AGOGE_GIVEN_BYTES
                                     ? agoge_array_wrap(slot->param->type, &(AgogeShape){0},
                                                        slot->bytes, NULL, NULL)
                                     : NULL);

    AgogeSchedule *schedule =
        agoge_schedule_new_for_plan(call->result->plan, NULL, (AgogeArray **)scalars->pdata);
    schedule->tasks->proof = call->proof;
    return agoge_executor_new_for_module(&call->context, schedule, call->program->job->modules);
}

static bool prepare_executor(AgogeCall *call, GError **error)
{
    if (!agoge_program_build(call->program, error))
        return false;
    if (call->executor && !agoge_executor_is_live(call->executor))
        g_clear_pointer(&call->executor, agoge_executor_free);
    if (!call->executor)
        call->executor = make_executor(call);
    return true;
}

/* An image's first contents in the device's format. */
static AgogeArray *make_pixels(const AgogeSlot *slot, const AgogePlan *plan, GError **error)
{
    const AgogeDraftArgument *image = agoge_plan_get_drafted(plan, slot->param->index);
    if (!slot->data || slot->is_converted || !image->data)
        return agoge_plan_make_value(plan, slot->param->index, error);

    /* The plan saw pixels like these, perhaps at another address. */
    g_autoptr(AgogeArray) pixels =
        agoge_array_wrap(agoge_array_get_type(image->data), agoge_array_get_shape(image->data),
                         slot->data, NULL, NULL);
    agoge_array_set_flags(pixels, agoge_array_get_flags(image->data));
    return agoge_pixels_convert(pixels, &image->shape, image->format, image->device_format, NULL,
                                error);
}

/* What the plan makes is kept with the loan, but the caller's pixels may be others in each run. */
static bool lend(const AgogePlan *plan, const AgogeSlot *slot, AgogeLoan *loan, GError **error)
{
    size_t index = slot->param->index;
    bool is_image = slot->param->kind == AGOGE_KIND_IMAGE;
    bool is_zeros = agoge_plan_starts_as_zeros(plan, index);

    loan->data = slot->data;
    loan->owner = slot->array;
    loan->destination = slot->target;
    loan->destination_size = slot->target_size;
    if (!slot->target && slot->is_output) {
        loan->destination = slot->data;
        loan->destination_size = agoge_outline_get_size(&slot->outline);
    }
    loan->resident = slot->resident ? slot->resident->memory : NULL;
    if (slot->resident)
        return slot->target
                   ? agoge_fail(error, AGOGE_ERROR_INPUT, "a resident array takes no target")
                   : agoge_resident_check(slot->resident, error);

    if (is_image && slot->data && !is_zeros)
        g_clear_pointer(&loan->value, agoge_array_unref);
    if (loan->value || (!is_image && (slot->outline.type || is_zeros)))
        return true;
    loan->value =
        is_image ? make_pixels(slot, plan, error) : agoge_plan_make_value(plan, index, error);
    return loan->value != NULL;
}

static bool lend_all(AgogeCall *call, GError **error)
{
    call->context.timeout = call->timeout;
    for (size_t i = 0; i < call->n_slots; i++) {
        const char *name = call->slots[i].param->name;
        if (agoge_argument_has_memory(call->loans[i].argument) &&
            !lend(call->result->plan, &call->slots[i], &call->loans[i], error))
            return agoge_blame_argument(error, name);
    }
    return true;
}

/* Writes a changed image, as the plan presents it, to the slot's destination. */
static bool deliver_pixels(const AgogeSlot *slot, const AgogeLoan *loan, AgogeArray *pixels,
                           GError **error)
{
    g_autoptr(AgogeArray) fitted = slot->target
                                       ? agoge_array_ref(pixels)
                                       : agoge_array_convert(pixels, slot->outline.type, error);
    if (!fitted)
        return false;

    size_t room = loan->destination_size;
    if (agoge_array_get_size(fitted) != room)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "the image '%s' has %zu bytes, not %zu",
                          slot->param->name, agoge_array_get_size(fitted), room);
    memcpy(loan->destination, agoge_array_get_data(fitted), room);
    return true;
}

/* A changed image, or a changed buffer that has no destination. */
static bool deliver(AgogeResult *result, const AgogeSlot *slot, const AgogeLoan *loan,
                    GError **error)
{
    if (!loan->argument->is_result || !loan->memory ||
        (loan->destination && slot->param->kind == AGOGE_KIND_BUFFER))
        return true;

    g_autoptr(AgogeArray) value = agoge_plan_present_value(
        result->plan, slot->param->index, loan->memory->array, result->diagnostics, error);
    if (value && !loan->destination)
        agoge_result_put_array(result, slot->param->name, value, true);
    return value && (!loan->destination || deliver_pixels(slot, loan, value, error));
}

static bool run_plan(AgogeCall *call, GError **error)
{
    g_auto(AgogeWordingScope) wording = agoge_wording_enter(AGOGE_WORDING_CALL);

    if (!agoge_runner_check_posted(call->program->job->runner, error) || !check_limits(call, error))
        return false;
    if (call->is_streamed)
        return agoge_call_stream(call, error);

    bool is_fine =
        prepare_executor(call, error) && lend_all(call, error) &&
        agoge_executor_run_on_loans(call->executor, call->loans, call->iterations, error);

    for (size_t i = 0; is_fine && i < call->n_slots; i++)
        is_fine = deliver(call->result, &call->slots[i], &call->loans[i], error);
    return is_fine;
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
        if (!call->slots[i].resident && agoge_argument_has_memory(call->loans[i].argument))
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
        if (resident && resident->memory && call->loans[i].argument->is_result)
            resident->memory->is_spoiled = true;
    }
    return true;
}

static bool post_plan(AgogeCall *call, GError **error)
{
    g_auto(AgogeWordingScope) wording = agoge_wording_enter(AGOGE_WORDING_CALL);
    AgogeRunner *runner = call->program->job->runner;

    if (!check_all_resident(call, error) || !check_limits(call, error))
        return false;
    if (call->executor && agoge_executor_wants_empty_queue(call->executor))
        agoge_runner_await_posted(runner);
    if (agoge_runner_keeps_failure(runner))
        return leave_out(call);

    bool is_ready =
        call->executor && agoge_runner_has_posted(runner) && agoge_executor_is_live(call->executor);
    /* What others have left on the runner must not be posted with this launch. */
    if (!is_ready)
        agoge_runner_tidy(runner);
    return (is_ready || prepare_executor(call, error)) && lend_all(call, error) &&
           agoge_executor_post_on_loans(call->executor, call->loans, call->iterations, error);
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
        slot->target = targets[i];
        slot->target_size =
            slot->param->type->size * agoge_shape_get_length(&call->loans[i].argument->shape);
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
