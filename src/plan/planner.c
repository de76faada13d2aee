/* The stages that turn a request into a plan, over one draft. */
#include "plan/planner.h"

#include "draft/draft.h"
#include "infer/infer.h"
#include "model/settings.h"

/* Those that follow inference, and so run for each of its readings. */
static bool (*const last_stages[])(AgogeDraft *, GError **) = {
    agoge_draft_fall_back, agoge_draft_choose_formats, agoge_draft_choose_memory,
    agoge_draft_check,     agoge_draft_check_overruns,
};

static void start_draft(AgogeDraft *draft, const AgogePlanRequest *request, AgogeDiagnostics *notes)
{
    const AgogeKernel *kernel = request->kernel;

    *draft = (AgogeDraft){.request = request,
                          .kernel = kernel,
                          .notes = notes,
                          .files = g_ptr_array_new_null_terminated(1, g_free, TRUE),
                          .n_arguments = kernel->n_params,
                          .arguments = g_new0(AgogeDraftArgument, kernel->n_params + 1),
                          .global.size = {1, 1, 1},
                          .local.size = {1, 1, 1}};
    for (size_t i = 0; i < kernel->n_params; i++) {
        AgogeDraftArgument *argument = &draft->arguments[i];
        const AgogeParam *param = kernel->params[i];
        argument->param = param;
        argument->seen = g_rc_box_new0(AgogeByteRange);
        argument->flags = param->is_symbol ? AGOGE_ARRAY_TEXT : 0;
        if (param->kind == AGOGE_KIND_IMAGE)
            argument->flags = AGOGE_ARRAY_PICTURE;
        else if (param->kind == AGOGE_KIND_LOCAL)
            argument->contents.origin = AGOGE_ORIGIN_DEFAULT;
        else if (param->kind != AGOGE_KIND_BUFFER)
            argument->sizing.origin = AGOGE_ORIGIN_DEFAULT;
    }
}

/* Takes over the draft, also on failure. */
static AgogePlan *finish_plan(AgogeDraft *draft, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(last_stages); i++) {
        if (!last_stages[i](draft, error)) {
            agoge_draft_clear(draft);
            return NULL;
        }
    }
    return agoge_plan_from_draft(draft);
}

/* A reading that the device would not take is no rival. */
static void finish_rivals(AgogePlan *plan, const GArray *drafts, const AgogePlanRequest *request)
{
    AgogeRivals *rivals = agoge_plan_get_rivals(plan);

    *rivals = (AgogeRivals){g_ptr_array_new_with_free_func((GDestroyNotify)agoge_plan_unref),
                            agoge_plan_get_draft(plan)->rival_choice,
                            !agoge_settings_may_make_up_values(request->settings)};
    for (unsigned i = 0; i < drafts->len; i++) {
        AgogeDraft draft = agoge_draft_copy(&g_array_index(drafts, AgogeDraft, i));
        AgogePlan *rival = finish_plan(&draft, NULL);
        if (rival)
            g_ptr_array_add(rivals->plans, rival);
    }
}

AgogePlan *agoge_plan_new(const AgogePlanRequest *request, AgogeDiagnostics *notes, GError **error)
{
    g_autoptr(GArray) rivals = g_array_new(FALSE, FALSE, sizeof(AgogeDraft));
    AgogeDraft draft;

    g_array_set_clear_func(rivals, (GDestroyNotify)agoge_draft_clear);
    start_draft(&draft, request, notes);
    if (!agoge_draft_read_given(&draft, error) || !agoge_draft_read_marks(&draft, error) ||
        !agoge_draft_infer(&draft, rivals, error)) {
        agoge_draft_clear(&draft);
        return NULL;
    }
    AgogePlan *plan = finish_plan(&draft, error);
    if (plan && rivals->len > 0)
        finish_rivals(plan, rivals, request);
    return plan;
}
