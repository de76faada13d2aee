/* A call's plan, which lasts until something that it was made from changes. */
#include <string.h>

#include "api/call/call.h"
#include "draft/draft.h"
#include "exec/snapshot.h"
#include "model/error.h"
#include "model/wording.h"
#include "reach/proof.h"

static bool report_mistakes(AgogeCall *call, GError **error)
{
    g_autoptr(GError) slip = g_steal_pointer(&call->slip);

    if (call->failure || slip)
        return agoge_fail_as(error, call->failure ?: slip);
    for (size_t i = 0; i < call->n_slots; i++) {
        const AgogeSlot *slot = &call->slots[i];
        if (slot->problem) {
            agoge_fail_as(error, slot->problem);
            return agoge_blame_argument(error, slot->param->name);
        }
    }
    return true;
}

static bool are_outlines_equal(const AgogeSlotOutline *a, const AgogeSlotOutline *b)
{
    return a->given == b->given && a->type == b->type && a->flags == b->flags &&
           a->array_flags == b->array_flags && agoge_shape_equal(&a->shape, &b->shape) &&
           g_strcmp0(a->text, b->text) == 0;
}

bool agoge_call_has_current_plan(const AgogeCall *call)
{
    const AgogePlan *plan = call->result->plan;
    const AgogeSizes *then = &call->planned_sizes;

    /* A file may have been edited since. */
    if (!plan || call->slip || *agoge_plan_get_files(plan) ||
        call->iterations != call->planned_iterations ||
        !agoge_shape_equal(&call->sizes.global, &then->global) ||
        !agoge_shape_equal(&call->sizes.local, &then->local) ||
        !agoge_shape_equal(&call->sizes.offset, &then->offset))
        return false;
    for (size_t i = 0; i < call->n_slots; i++) {
        const AgogeSlot *slot = &call->slots[i];
        if (slot->problem || slot->is_converted ||
            !are_outlines_equal(&slot->outline, &slot->planned) ||
            (slot->seen &&
             (!slot->data || memcmp(slot->seen, (const uint8_t *)slot->data + slot->seen_start,
                                    slot->seen_size) != 0)))
            return false;
    }
    return true;
}

/* Where the call has no sizes, a formula of its program stays for the plan to work out. */
static bool describe_sizes(AgogeSettings *settings, const char *option, const AgogeSizesOption *own,
                           const AgogeShape *sizes, GError **error)
{
    return (sizes->rank == 0 && own->formula) ||
           agoge_settings_set_typed(settings, option, NULL,
                                    sizes->rank ? &(AgogeOptionValue){.sizes = {*sizes}} : NULL,
                                    error);
}

static bool describe_slot(AgogeSettings *settings, const AgogeSlot *slot, GError **error)
{
    const AgogeSlotOutline *outline = &slot->outline;
    const char *name = slot->param->name;

    if (outline->type) {
        /* A resident array has no data here, so the plan cannot count on its contents. */
        g_autoptr(AgogeArray) array =
            agoge_array_wrap(outline->type, &outline->shape, slot->data, NULL, NULL);
        agoge_array_set_flags(array, outline->array_flags);
        agoge_settings_set_array(settings, name, array);
    } else {
        agoge_settings_set_value(settings, name, outline->text);
    }
    return agoge_settings_set_typed(
        settings, "memory", name,
        outline->flags ? &(AgogeOptionValue){.memory = outline->flags} : NULL, error);
}

AgogeSettings *agoge_call_describe(const AgogeCall *call, GError **error)
{
    g_autoptr(AgogeSettings) settings = agoge_settings_copy(call->program->job->settings);

    agoge_settings_set_make_up_values(settings, false);
    for (size_t i = 0; i < call->n_slots; i++) {
        if (!describe_slot(settings, &call->slots[i], error))
            return NULL;
    }
    const AgogeOptions *own = agoge_settings_get_options(settings);
    if (!agoge_settings_set_typed(settings, "iterations", NULL,
                                  &(AgogeOptionValue){.count = call->iterations}, error) ||
        !describe_sizes(settings, "global", &own->global, &call->sizes.global, error) ||
        !describe_sizes(settings, "local", &own->local, &call->sizes.local, error) ||
        !describe_sizes(settings, "offset", &own->offset, &call->sizes.offset, error))
        return NULL;
    return g_steal_pointer(&settings);
}

static void remember_slot(AgogeSlot *slot, AgogeLoan *loan, const AgogePlan *plan)
{
    const AgogeDraftArgument *drafted = agoge_plan_get_drafted(plan, slot->param->index);
    const AgogeArray *taken = drafted->data;

    g_clear_pointer(&slot->seen, g_free);
    slot->seen_start = drafted->seen->start;
    slot->seen_size = drafted->seen->end - drafted->seen->start;
    if (slot->data && slot->param->kind != AGOGE_KIND_IMAGE)
        slot->seen = g_memdup2((const uint8_t *)slot->data + slot->seen_start, slot->seen_size);
    g_free(slot->planned.text);
    slot->planned = slot->outline;
    slot->planned.text = g_strdup(slot->outline.text);
    slot->is_converted = slot->data && taken && agoge_array_get_data(taken) != slot->data &&
                         slot->param->kind == AGOGE_KIND_IMAGE;
    loan->argument = agoge_plan_get_argument(plan, slot->param->index);
    g_clear_pointer(&loan->value, agoge_array_unref);
    /* The new plan may lay an image out differently in as many bytes. */
    if (slot->param->kind == AGOGE_KIND_IMAGE)
        g_clear_pointer(&loan->memory, agoge_memory_free);
}

static bool make_plan(AgogeCall *call, GError **error)
{
    const AgogeJob *job = call->program->job;
    AgogeResult *result = call->result;
    AgogeWait wait = agoge_wait_for_build(&job->context);

    g_clear_pointer(&call->executor, agoge_executor_free);
    g_clear_pointer(&result->plan, agoge_plan_unref);
    agoge_diagnostics_free(result->diagnostics);
    result->diagnostics = agoge_diagnostics_new();

    g_autoptr(AgogeSettings) settings = agoge_call_describe(call, error);
    if (!settings || !agoge_program_build(call->program, error))
        return false;
    AgogePlanRequest request = {.signature = result->signature,
                                .kernel = call->kernel,
                                .settings = settings,
                                .defines = agoge_module_get_defines(job->modules, settings),
                                .device = job->device,
                                .will_launch = true,
                                .may_stream = agoge_call_may_stream(call)};
    if (!agoge_module_add_limits(job->modules, &request, error))
        return false;
    result->plan = agoge_plan_new(&request, result->diagnostics, error);
    if (result->plan &&
        !agoge_compare_rivals(job->modules, result->plan, &wait, result->diagnostics, error))
        g_clear_pointer(&result->plan, agoge_plan_unref);
    if (!result->plan)
        return false;

    /* Now, so that the numbers that it reads are among those that the plan depends on. */
    g_free(call->proof);
    call->proof = agoge_plan_prove(result->plan, call->iterations);
    call->is_streamed = agoge_plan_exceeds_memory(result->plan, job->device);
    call->planned_sizes = call->sizes;
    call->planned_iterations = call->iterations;
    for (size_t i = 0; i < call->n_slots; i++)
        remember_slot(&call->slots[i], &call->loans[i], result->plan);
    return true;
}

AgogePlan *agoge_call_plan(AgogeCall *call, GError **error)
{
    g_auto(AgogeWordingScope) wording = agoge_wording_enter(AGOGE_WORDING_CALL);

    if (agoge_call_has_current_plan(call) ||
        (report_mistakes(call, error) && make_plan(call, error)))
        return call->result->plan;
    return NULL;
}
