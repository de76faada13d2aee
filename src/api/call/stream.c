/* A call whose arrays the device cannot hold. A job streams them, with the call's plan. */
#include <string.h>

#include "api/call/call.h"
#include "draft/draft.h"
#include "model/error.h"

bool agoge_call_may_stream(const AgogeCall *call)
{
    const AgogeJob *job = call->program->job;
    bool may = job->modules->source && !agoge_settings_get_pipeline(job->settings)->has_steps;

    for (size_t i = 0; i < call->n_slots; i++)
        may &= !call->slots[i].resident && call->slots[i].param->kind != AGOGE_KIND_IMAGE;
    return may;
}

/* The memory that a changed buffer ends up in, with its first value. A job works on it in place. */
static AgogeArray *make_home(const AgogePlan *plan, const AgogeSlot *slot, GError **error)
{
    size_t index = slot->param->index;
    const AgogeShape *shape = &agoge_plan_get_argument(plan, index)->shape;
    size_t size = agoge_shape_get_length(shape) * slot->param->type->size;
    void *destination = slot->target ?: slot->is_output ? slot->data : NULL;
    bool is_zeros = agoge_plan_starts_as_zeros(plan, index);

    if (slot->target && slot->target_size != size)
        return agoge_fail_null(error, AGOGE_ERROR_INPUT, "it has %zu bytes, not %zu", size,
                               slot->target_size);

    g_autoptr(AgogeArray) home =
        destination ? agoge_array_wrap(slot->param->type, shape, destination, NULL, NULL)
                    : agoge_array_new(slot->param->type, shape, error);
    g_autoptr(AgogeArray) made =
        home && !is_zeros && !slot->data ? agoge_plan_make_value(plan, index, error) : NULL;
    const void *first = made ? agoge_array_get_data(made) : slot->data;
    if (!home || (!is_zeros && !first))
        return NULL;
    if (is_zeros && destination)
        memset(destination, 0, size);
    else if (!is_zeros && first != destination)
        memmove(agoge_array_get_data(home), first, size);
    return g_steal_pointer(&home);
}

static void pin_plan(const AgogePlan *plan, AgogeSettings *settings)
{
    const AgogeDraft *draft = agoge_plan_get_draft(plan);

    agoge_settings_set(settings, "kernel", draft->kernel->name, NULL);
    agoge_settings_set(settings, "untuned", "true", NULL);
    agoge_settings_set_sizes(settings, "global", &(AgogeSizesOption){draft->global});
    agoge_settings_set_sizes(settings, "local", &(AgogeSizesOption){draft->local});
    for (const AgogeDraftArgument *argument = draft->arguments; argument->param; argument++) {
        const char *name = argument->param->name;
        if (argument->param->kind == AGOGE_KIND_SCALAR && !argument->param->is_iteration &&
            !agoge_settings_get_array(settings, name) && !agoge_settings_get_value(settings, name))
            agoge_settings_set_array(settings, name, argument->data);
    }
}

static void take_results(AgogeCall *call, const AgogeJob *job)
{
    const AgogeResult *own = agoge_job_get_result(job);

    call->result->times = own->times;
    agoge_result_add_printed(call->result, own->printed->str, own->printed->len);
    for (const AgogeSlot *slot = call->slots; slot < call->slots + call->n_slots; slot++) {
        const char *name = slot->param->name;
        if (!call->loans[slot->param->index].argument->is_result)
            continue;

        AgogeArray *array = agoge_result_get_array(own, name);
        void *home = agoge_array_get_data(agoge_settings_get_array(job->settings, name));
        if (!slot->target && !slot->is_output)
            agoge_result_put_array(call->result, name, array, true);
        else if (home != agoge_array_get_data(array))
            memcpy(home, agoge_array_get_data(array), agoge_array_get_size(array));
    }
}

bool agoge_call_stream(AgogeCall *call, GError **error)
{
    const AgogePlan *plan = call->result->plan;
    g_autoptr(AgogeSettings) settings = agoge_call_describe(call, error);

    if (!settings)
        return false;
    pin_plan(plan, settings);
    for (size_t i = 0; i < call->n_slots; i++) {
        if (!agoge_plan_get_argument(plan, i)->is_result)
            continue;
        g_autoptr(AgogeArray) home = make_home(plan, &call->slots[i], error);
        if (!home)
            return agoge_blame_argument(error, call->slots[i].param->name);
        agoge_settings_set_array(settings, call->slots[i].param->name, home);
    }

    g_autoptr(AgogeJob) job = agoge_job_new_like(call->program->job, settings);
    job->context.timeout = call->timeout;
    if (!agoge_job_advance(job, call->iterations, error) || !agoge_job_fetch(job, error))
        return false;
    take_results(call, job);
    return true;
}
