/* Where a call's buffers and images lie during a run, and how their values get there and back.
 * The device's twin is made of the caller's memory where that is safe. Otherwise it is made of an
 * array of our own, and values are copied. Either is kept for the next run. */
#include "api/call/call.h"
#include "draft/plan.h"
#include "model/array.h"
#include "model/error.h"
#include "model/signature.h"

static const AgogeArgument *argument_of(const AgogeCall *call, const AgogeSlot *slot)
{
    return agoge_plan_get_argument(call->result->plan, slot->param->index);
}

/* Of a buffer. */
static size_t size_of(const AgogeCall *call, const AgogeSlot *slot)
{
    return slot->param->type->size * agoge_shape_get_length(&argument_of(call, slot)->shape);
}

static void *host_of(const AgogeSlot *slot)
{
    return agoge_array_get_data(agoge_memory_get_array(slot->memory));
}

static bool has_own_memory(const AgogeCall *call, const AgogeSlot *slot)
{
    return agoge_argument_has_memory(argument_of(call, slot)) && !slot->resident;
}

/* The caller's memory that this run writes, or NULL. */
static void *written_by(const AgogeCall *call, const AgogeSlot *slot)
{
    return argument_of(call, slot)->is_result ? agoge_slot_get_destination(slot) : NULL;
}

static const AgogeSlot *find_other_writer(const AgogeCall *call, const AgogeSlot *slot,
                                          const void *data, size_t size)
{
    for (const AgogeSlot *other = call->slots; other < call->slots + call->n_slots; other++) {
        uintptr_t start = (uintptr_t)written_by(call, other);
        if (!start || other == slot)
            continue;
        size_t span = other->target ? other->target_size : agoge_outline_get_size(&other->outline);
        if (start < (uintptr_t)data + size && (uintptr_t)data < start + span)
            return other;
    }
    return NULL;
}

static bool check_destination(const AgogeCall *call, const AgogeSlot *slot, GError **error)
{
    const void *destination = written_by(call, slot);
    if (!destination)
        return true;

    size_t size = size_of(call, slot);
    if (slot->target && slot->target_size != size)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "it has %zu bytes, but its target has %zu",
                          size, slot->target_size);
    const AgogeSlot *other = find_other_writer(call, slot, destination, size);
    return !other || agoge_fail(error, AGOGE_ERROR_INPUT,
                                "it shares memory with '%s', and the kernel may write both; give "
                                "each its own, or use one resident array",
                                other->param->name);
}

/* A CPU loads a vector with an instruction that faults unless the address is aligned to it. */
static bool is_aligned(const AgogeCall *call, const AgogeSlot *slot, const void *data)
{
    size_t needed =
        MAX(MAX(slot->param->type->alignment, agoge_kernel_get_cast_alignment(call->kernel)), 1);
    return call->program->job->device->type != AGOGE_DEVICE_CPU || (uintptr_t)data % needed == 0;
}

/* The caller's memory that the device's twin can be made of, or NULL. */
static void *find_direct_memory(const AgogeCall *call, const AgogeSlot *slot)
{
    bool is_result = argument_of(call, slot)->is_result;
    void *data = is_result ? agoge_slot_get_destination(slot) : slot->data;
    size_t size = size_of(call, slot);
    AgogeSharing sharing;

    if (!data || size == 0 || !is_aligned(call, slot, data))
        return NULL;
    /* An input stays as it was, even if the kernel casts const away or writes it by another name.
     */
    if (!is_result && (slot->param->use & (AGOGE_USE_WRITTEN | AGOGE_USE_ACCUMULATED) ||
                       find_other_writer(call, slot, data, size)))
        return NULL;
    bool is_shared =
        slot->array && data == slot->data && agoge_array_get_sharing(slot->array, &sharing);
    return is_shared || agoge_runner_is_in_process(call->program->job->runner) ? data : NULL;
}

static bool is_reusable(const AgogeCall *call, const AgogeSlot *slot, size_t size, bool is_direct)
{
    return slot->memory && agoge_memory_is_live(slot->memory) && slot->is_direct == is_direct &&
           slot->memory_flags == argument_of(call, slot)->memory &&
           agoge_array_get_size(agoge_memory_get_array(slot->memory)) == size;
}

static bool make_twin(AgogeCall *call, AgogeSlot *slot, AgogeArray *array, bool is_direct,
                      GError **error)
{
    const AgogeArgument *argument = argument_of(call, slot);

    g_clear_pointer(&slot->memory, agoge_memory_free);
    slot->memory =
        agoge_memory_new_for_argument(call->program->job->runner, argument, array, error);
    slot->memory_flags = argument->memory;
    slot->is_direct = is_direct;
    return slot->memory != NULL;
}

static bool place_directly(AgogeCall *call, AgogeSlot *slot, void *data, GError **error)
{
    bool may_reuse = is_reusable(call, slot, size_of(call, slot), true);
    if (may_reuse && host_of(slot) == data)
        return true;

    const AgogeType *type = slot->param->type;
    const AgogeShape *shape = &argument_of(call, slot)->shape;
    g_autoptr(AgogeArray) array = slot->array && data == slot->data
                                      ? agoge_array_view(slot->array, type, shape, 0)
                                      : agoge_array_wrap(type, shape, data, NULL, NULL);
    return (may_reuse && agoge_memory_rehouse(slot->memory, array)) ||
           make_twin(call, slot, array, true, error);
}

static bool place_apart(AgogeCall *call, AgogeSlot *slot, const AgogeType *type,
                        const AgogeShape *shape, GError **error)
{
    if (is_reusable(call, slot, type->size * agoge_shape_get_length(shape), false)) {
        agoge_memory_set_reused(slot->memory);
        return true;
    }
    g_autoptr(AgogeArray) array = agoge_array_new(type, shape, error);
    return array && make_twin(call, slot, array, false, error);
}

static bool place_buffer(AgogeCall *call, AgogeSlot *slot, GError **error)
{
    const AgogePlan *plan = call->result->plan;
    size_t index = slot->param->index;

    if (!check_destination(call, slot, error))
        return false;
    if (!slot->outline.type && !slot->value && !agoge_plan_starts_as_zeros(plan, index) &&
        !(slot->value = agoge_plan_make_value(plan, index, error)))
        return false;

    void *data = find_direct_memory(call, slot);
    return data
               ? place_directly(call, slot, data, error)
               : place_apart(call, slot, slot->param->type, &argument_of(call, slot)->shape, error);
}

static bool place_image(AgogeCall *call, AgogeSlot *slot, GError **error)
{
    const AgogePlan *plan = call->result->plan;

    if (slot->data && !agoge_plan_starts_as_zeros(plan, slot->param->index))
        g_clear_pointer(&slot->value, agoge_array_unref);
    if (!slot->value)
        slot->value = agoge_slot_make_pixels(slot, plan, error);
    return slot->value && place_apart(call, slot, agoge_array_get_type(slot->value),
                                      agoge_array_get_shape(slot->value), error);
}

static bool place_slot(AgogeCall *call, AgogeSlot *slot, GError **error)
{
    if (slot->param->kind == AGOGE_KIND_IMAGE)
        return place_image(call, slot, error);
    if (!slot->resident)
        return place_buffer(call, slot, error);

    if (slot->target)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "a resident array takes no target");
    g_clear_pointer(&slot->memory, agoge_memory_free);
    if (!agoge_resident_check(slot->resident, error))
        return false;
    agoge_memory_set_name(slot->resident->memory, slot->param->name);
    return true;
}

bool agoge_call_place(AgogeCall *call, GError **error)
{
    for (size_t i = 0; i < call->n_slots; i++) {
        AgogeSlot *slot = &call->slots[i];
        if (slot->outline.given == AGOGE_GIVEN_BYTES)
            agoge_launch_set_scalar(call->launch, i, slot->bytes);
        if (!agoge_argument_has_memory(argument_of(call, slot))) {
            g_clear_pointer(&slot->memory, agoge_memory_free);
            continue;
        }
        if (!place_slot(call, slot, error)) {
            g_prefix_error(error, "argument '%s': ", slot->param->name);
            return false;
        }
        agoge_launch_bind(call->launch, i, slot->resident ? slot->resident->memory : slot->memory);
    }
    return true;
}

static void send_slot(const AgogeCall *call, AgogeSlot *slot)
{
    const void *source = slot->value ? agoge_array_get_data(slot->value) : slot->data;

    if (!source || agoge_plan_starts_as_zeros(call->result->plan, slot->param->index))
        agoge_memory_clear(slot->memory, 0, AGOGE_TO_END);
    else
        agoge_memory_upload_from(slot->memory, source);
}

void agoge_call_send(AgogeCall *call)
{
    /* Copies are taken before any of the caller's memory is written. */
    for (int is_direct = 0; is_direct < 2; is_direct++) {
        for (AgogeSlot *slot = call->slots; slot < call->slots + call->n_slots; slot++) {
            if (has_own_memory(call, slot) && slot->is_direct == is_direct)
                send_slot(call, slot);
        }
    }
}

void agoge_call_fetch(AgogeCall *call)
{
    for (size_t i = 0; i < call->n_slots; i++) {
        AgogeSlot *slot = &call->slots[i];
        if (has_own_memory(call, slot) && argument_of(call, slot)->is_result)
            agoge_memory_download(slot->memory, 0, AGOGE_TO_END);
    }
}

static bool deliver_slot(AgogeCall *call, const AgogeSlot *slot, GError **error)
{
    void *destination = agoge_slot_get_destination(slot);
    if (destination && slot->param->kind == AGOGE_KIND_BUFFER) {
        agoge_copy_bytes(destination, host_of(slot), size_of(call, slot));
        return true;
    }

    AgogeResult *result = call->result;
    g_autoptr(AgogeArray) value =
        agoge_plan_present_value(result->plan, slot->param->index,
                                 agoge_memory_get_array(slot->memory), result->diagnostics, error);
    if (value && !destination)
        agoge_result_put_array(result, slot->param->name, value, true);
    return value && (!destination || agoge_slot_deliver_pixels(slot, value, error));
}

/* A GPU's driver pins the pages of use-host memory, which the caller is free to unmap. */
static bool is_pinned(const AgogeCall *call, const AgogeSlot *slot)
{
    return slot->is_direct && !slot->array && slot->memory_flags & AGOGE_MEMORY_USE_HOST &&
           call->program->job->device->type != AGOGE_DEVICE_CPU;
}

bool agoge_call_deliver(AgogeCall *call, GError **error)
{
    for (size_t i = 0; i < call->n_slots; i++) {
        AgogeSlot *slot = &call->slots[i];
        if (!has_own_memory(call, slot))
            continue;
        if (argument_of(call, slot)->is_result && !slot->is_direct &&
            !deliver_slot(call, slot, error))
            return false;
        if (is_pinned(call, slot)) {
            g_clear_pointer(&slot->memory, agoge_memory_free);
            agoge_runner_tidy(call->program->job->runner);
        }
    }
    return true;
}

void agoge_call_vacate(AgogeCall *call)
{
    for (size_t i = 0; i < call->n_slots; i++)
        g_clear_pointer(&call->slots[i].memory, agoge_memory_free);
    if (call->kernel)
        agoge_runner_tidy(call->program->job->runner);
}
