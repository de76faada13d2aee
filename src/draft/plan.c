#include "draft/plan.h"

#include "draft/draft.h"
#include "model/settings.h"

struct AgogePlan {
    AgogeSignature *signature;
    AgogeDraft draft; /* finished, and with no request or notes */
    AgogeGrid grid;
    AgogeArgument *arguments;
    AgogeRivals rivals;
};

static AgogeGrid finish_grid(const AgogeDraft *draft)
{
    AgogeGrid grid = {.rank = MAX(draft->global.rank, draft->offset.rank),
                      .origin = draft->grid.origin,
                      .why = draft->grid.why,
                      .local_origin = draft->group.origin,
                      .local_why = draft->group.why};

    for (unsigned axis = 0; axis < 3; axis++) {
        grid.global[axis] = draft->global.size[axis];
        grid.local[axis] = draft->local.rank ? draft->local.size[axis] : 0;
        grid.offset[axis] = axis < draft->offset.rank ? draft->offset.size[axis] : 0;
    }
    return grid;
}

static char *spell(const AgogeDraftArgument *argument)
{
    const AgogeParam *param = argument->param;
    g_autofree char *shape = agoge_shape_to_text(&argument->shape);

    if (param->kind == AGOGE_KIND_SAMPLER)
        return agoge_sampler_to_text(argument->sampler);
    if (param->kind == AGOGE_KIND_LOCAL)
        return g_steal_pointer(&shape);
    if (argument->spelling || argument->contents.origin == AGOGE_ORIGIN_GIVEN)
        return g_strdup(argument->spelling);
    return g_strconcat(
        argument->generator.kind == AGOGE_GENERATE_ZEROS ? "zeros:" : "random:", shape, NULL);
}

static char *explain(const AgogeDraftArgument *argument)
{
    const char *contents = argument->contents.why;
    const char *sizing = argument->sizing.why;

    if (!contents || !sizing || g_str_equal(contents, sizing))
        return g_strdup(contents ? contents : sizing);
    return g_strconcat(contents, "; ", sizing, NULL);
}

/* The less certain of the two halves, except that zeros are nothing to speak of. */
static AgogeOrigin get_origin(const AgogeDraftArgument *argument)
{
    if (!argument->sizing.why)
        return argument->contents.origin;
    if (argument->contents.origin == AGOGE_ORIGIN_DEFAULT)
        return argument->sizing.origin;
    return MAX(argument->contents.origin, argument->sizing.origin);
}

static AgogeArgument finish_argument(const AgogeDraftArgument *argument,
                                     const AgogeSettings *settings)
{
    const AgogeParam *param = argument->param;
    bool is_asked_for = agoge_settings_get_options_of(settings, param->name)->output ||
                        agoge_settings_get_options_of(settings, param->name)->expect;

    return (AgogeArgument){.param = param,
                           .origin = get_origin(argument),
                           .why = explain(argument),
                           .value = spell(argument),
                           .shape = argument->shape,
                           .is_result = agoge_draft_is_array(argument) &&
                                        (agoge_param_may_be_written(param) || is_asked_for),
                           .memory = argument->memory,
                           .format = argument->format,
                           .device_format = argument->device_format,
                           .sampler = argument->sampler,
                           .is_null = argument->is_null};
}

AgogePlan *agoge_plan_from_draft(AgogeDraft *finished)
{
    AgogePlan *plan = g_atomic_rc_box_new0(AgogePlan);
    const AgogePlanRequest *request = finished->request;
    AgogeDraft *draft = &plan->draft;

    *draft = *finished;
    plan->signature = agoge_signature_ref(request->signature);
    plan->arguments = g_new0(AgogeArgument, draft->n_arguments);

    plan->grid = finish_grid(draft);
    for (size_t i = 0; i < draft->n_arguments; i++)
        plan->arguments[i] = finish_argument(&draft->arguments[i], request->settings);
    draft->request = NULL;
    draft->notes = NULL;
    return plan;
}

AgogeRivalDrafts *agoge_plan_get_rival_drafts(AgogePlan *plan)
{
    return &plan->draft.rivals;
}

AgogeRivals *agoge_plan_get_rivals(AgogePlan *plan)
{
    return &plan->rivals;
}

void agoge_plan_set_memory(AgogePlan *plan, size_t index, AgogeMemoryFlags memory)
{
    plan->arguments[index].memory = memory;
}

AgogePlan *agoge_plan_ref(AgogePlan *plan)
{
    return g_atomic_rc_box_acquire(plan);
}

static void plan_clear(gpointer data)
{
    AgogePlan *plan = data;
    AgogeDraft *draft = &plan->draft;

    for (size_t i = 0; i < draft->n_arguments; i++) {
        g_free((char *)plan->arguments[i].why);
        g_free((char *)plan->arguments[i].value);
    }
    g_free(plan->arguments);
    g_clear_pointer(&plan->rivals.plans, g_ptr_array_unref);
    agoge_draft_clear(draft);
    agoge_signature_unref(plan->signature);
}

void agoge_plan_unref(AgogePlan *plan)
{
    if (plan)
        g_atomic_rc_box_release_full(plan, plan_clear);
}

const AgogeKernel *agoge_plan_get_kernel(const AgogePlan *plan)
{
    return plan->draft.kernel;
}

const AgogeGrid *agoge_plan_get_grid(const AgogePlan *plan)
{
    return &plan->grid;
}

const AgogeArgument *agoge_plan_get_argument(const AgogePlan *plan, size_t index)
{
    return index < plan->draft.n_arguments ? &plan->arguments[index] : NULL;
}

const char *const *agoge_plan_get_files(const AgogePlan *plan)
{
    return (const char *const *)plan->draft.files->pdata;
}

size_t agoge_plan_evaluate(const AgogePlan *plan, const char *const *defines,
                           const AgogeShape *local, const AgogeExpression *expression,
                           bool divides_exactly, AgogeOperand *values, size_t capacity,
                           GError **error)
{
    AgogeDraft draft = plan->draft;

    draft.request = &(AgogePlanRequest){.defines = defines};
    draft.local = local ? *local : draft.local;
    return agoge_draft_evaluate(&draft, expression, divides_exactly, values, capacity, error);
}

const AgogeDraftArgument *agoge_plan_get_drafted(const AgogePlan *plan, size_t index)
{
    return &plan->draft.arguments[index];
}

const char *agoge_origin_get_name(AgogeOrigin origin)
{
    static const char *const names[] = {"open",    "given", "mark",   "inferred",
                                        "default", "guess", "made-up"};
    return names[origin];
}
