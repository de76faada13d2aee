/* A call's life, and its settings other than the arguments. */
#include "api/call/call.h"

#include "model/error.h"
#include "model/wording.h"

static const AgogeKernel *find_kernel(AgogeProgram *program, const char *name, GError **error)
{
    if (!agoge_program_build(program, error))
        return NULL;
    if (program->job->devices->len > 1)
        return agoge_fail_null(
            error, AGOGE_ERROR_INPUT,
            "a call runs on one device, but %u were chosen; only a job or a project splits "
            "a grid over several",
            program->job->devices->len);
    return agoge_signature_find_kernel(agoge_program_get_signature(program),
                                       name ? name : agoge_job_get_options(program->job)->kernel,
                                       error);
}

static void take_settings(AgogeCall *call, const AgogeSettings *settings)
{
    const AgogeOptions *options = agoge_settings_get_options(settings);

    call->sizes = (AgogeSizes){options->global.shape, options->local.shape, options->offset.shape};
    call->iterations = options->iterations;
    call->timeout = options->timeout;
    for (size_t i = 0; i < call->n_slots; i++) {
        const char *name = call->slots[i].param->name;
        AgogeArray *array = agoge_settings_get_array(settings, name);
        if (array)
            agoge_call_set_array(call, name, array);
        else
            agoge_call_set_value(call, name, agoge_settings_get_value(settings, name));
        call->slots[i].outline.flags = agoge_settings_get_options_of(settings, name)->memory;
    }
}

AgogeCall *agoge_call_new(AgogeProgram *program, const char *kernel)
{
    g_auto(AgogeWordingScope) wording = agoge_wording_enter(AGOGE_WORDING_CALL);
    AgogeCall *call = g_new0(AgogeCall, 1);

    call->program = agoge_program_ref(program);
    call->result = agoge_result_new();
    call->context = (AgogeRunContext){program->job->context.session, call->result};
    call->kernel = find_kernel(program, kernel, &call->failure);
    if (!call->kernel)
        return call;

    call->result->signature = agoge_signature_ref(agoge_program_get_signature(program));
    call->result->device_name = g_strdup(agoge_program_get_device(program)->name);
    call->n_slots = call->kernel->n_params;
    call->slots = g_new0(AgogeSlot, call->n_slots);
    call->loans = g_new0(AgogeLoan, call->n_slots);
    for (size_t i = 0; i < call->n_slots; i++) {
        const AgogeParam *param = call->slots[i].param = call->kernel->params[i];
        if (param->kind == AGOGE_KIND_SCALAR)
            call->slots[i].bytes = g_malloc0(MAX(param->type->size, 1));
    }
    take_settings(call, program->job->settings);
    return call;
}

void agoge_call_free(AgogeCall *call)
{
    if (!call)
        return;
    agoge_executor_free(call->executor);
    for (size_t i = 0; i < call->n_slots; i++) {
        AgogeSlot *slot = &call->slots[i];
        agoge_slot_unset(slot);
        agoge_array_unref(call->loans[i].value);
        agoge_memory_free(call->loans[i].memory);
        g_free(slot->planned.text);
        g_free(slot->seen);
        g_free(slot->bytes);
    }
    if (call->kernel)
        agoge_runner_tidy(call->program->job->runner);
    g_free(call->loans);
    g_free(call->proof);
    g_free(call->slots);
    g_clear_error(&call->failure);
    g_clear_error(&call->slip);
    agoge_result_unref(call->result);
    agoge_program_unref(call->program);
    g_free(call);
}

void agoge_call_reset(AgogeCall *call)
{
    for (size_t i = 0; i < call->n_slots; i++) {
        agoge_slot_unset(&call->slots[i]);
        call->slots[i].outline.flags = 0;
    }
    g_clear_error(&call->slip);
    call->sizes.global.rank = call->sizes.local.rank = call->sizes.offset.rank = 0;
    call->iterations = 1;
    call->timeout = 0;
}

/* Of several slips, the first is reported. */
static GError **slip_of(AgogeCall *call)
{
    return call->slip ? NULL : &call->slip;
}

const char *agoge_call_at(AgogeCall *call, size_t position)
{
    if (position < call->n_slots)
        return call->slots[position].param->name;
    if (call->kernel)
        agoge_fail(slip_of(call), AGOGE_ERROR_INPUT,
                   "kernel '%s' has %zu parameter%s, so there is none at position %zu",
                   call->kernel->name, call->n_slots, call->n_slots == 1 ? "" : "s", position);
    return "";
}

AgogeSlot *agoge_call_find_slot(AgogeCall *call, const char *name)
{
    const AgogeParam *param =
        call->kernel ? agoge_kernel_find_param(call->kernel, name ? name : "", slip_of(call))
                     : NULL;
    return param ? &call->slots[param->index] : NULL;
}

void agoge_call_set_flags(AgogeCall *call, const char *name, AgogeMemoryFlags flags)
{
    AgogeSlot *slot = agoge_call_find_slot(call, name);
    if (slot && flags >> g_strv_length((char **)agoge_memory_flag_names))
        agoge_fail(slip_of(call), AGOGE_ERROR_INPUT,
                   "argument '%s': %#x has bits that are not AgogeMemoryFlags", name, flags);
    else if (slot)
        slot->outline.flags = flags;
}

void agoge_call_set_target(AgogeCall *call, const char *name, void *data, size_t size)
{
    AgogeSlot *slot = agoge_call_find_slot(call, name);
    if (slot) {
        slot->target = data;
        slot->target_size = size;
    }
}

static void set_sizes(AgogeCall *call, AgogeShape *shape, unsigned rank, const size_t *sizes)
{
    if (rank > 3) {
        agoge_fail(slip_of(call), AGOGE_ERROR_INPUT, "a grid has at most 3 dimensions, not %u",
                   rank);
        return;
    }
    shape->rank = rank;
    for (unsigned axis = 0; axis < rank; axis++)
        shape->size[axis] = sizes[axis];
}

void agoge_call_set_global(AgogeCall *call, unsigned rank, const size_t *sizes)
{
    set_sizes(call, &call->sizes.global, rank, sizes);
}

void agoge_call_set_local(AgogeCall *call, unsigned rank, const size_t *sizes)
{
    set_sizes(call, &call->sizes.local, rank, sizes);
}

void agoge_call_set_offset(AgogeCall *call, unsigned rank, const size_t *sizes)
{
    set_sizes(call, &call->sizes.offset, rank, sizes);
}

void agoge_call_set_iterations(AgogeCall *call, uint64_t count)
{
    call->iterations = count;
}

void agoge_call_set_timeout(AgogeCall *call, double seconds)
{
    call->timeout = seconds;
}

AgogeResult *agoge_call_get_result(const AgogeCall *call)
{
    return call->result;
}
