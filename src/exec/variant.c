#include "exec/variant.h"

#include "exec/private.h"
#include "model/error.h"
#include "model/wording.h"
#include "reach/proof.h"

/* A proof is about the plan: its grid, and its arrays with all their elements at hand. */
bool *agoge_executor_prove(const AgogeExecutor *executor, const AgogeTask *task)
{
    const AgogeGrid *planned = agoge_plan_get_grid(task->plan);
    size_t count = agoge_kernel_count_memories(task->kernel);

    if (g_getenv("AGOGE_CHECK_ALL") ||
        memcmp(planned->global, task->grid.global, sizeof planned->global) != 0)
        return g_new0(bool, count + 1);

    bool *proof =
        task->proof ? g_memdup2(task->proof, count + 1) : agoge_plan_prove(task->plan, INT32_MAX);
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        const AgogeVariable *variable = task->variables[i];
        if (variable && (agoge_variable_is_empty(variable) ||
                         ((executor->team->n_parts > 1 || variable->is_streamed) &&
                          agoge_keys_find(task->step->splits, variable->name))))
            proof[i] = false;
    }
    return proof;
}

/* A work-item that leaves a loop early after a bad access is not what the proof was about, so with
 * such loops it is all or nothing. */
bool *agoge_executor_choose_checks(const AgogeExecutor *executor, const AgogeTask *task,
                                   const AgogeRewrite *rewrite, const AgogeDevice *device,
                                   const AgogeDeciders *rehearsed)
{
    g_autofree bool *proof = agoge_executor_prove(executor, task);
    g_autofree bool *is_checked = g_new0(bool, rewrite->n_sites + 1);
    bool has_any = false, may_go_on = false;

    for (size_t i = 0; i < rewrite->n_sites; i++) {
        is_checked[i] = !agoge_site_is_proven(rewrite, &rewrite->sites[i], task->plan, proof) &&
                        !(rehearsed && rewrite->deciders && !(rewrite->deciders[i] & ~*rehearsed));
        has_any |= is_checked[i];
        may_go_on |=
            is_checked[i] && !agoge_site_may_end_work_item(rewrite, &rewrite->sites[i], device);
        if (is_checked[i])
            g_debug("bounds: the access at %u:%u is not proven", rewrite->sites[i].spot.line,
                    rewrite->sites[i].spot.column);
    }
    for (size_t i = 0;
         may_go_on && rewrite->traits & AGOGE_TRAIT_OPEN_LOOPS && i < rewrite->n_sites; i++)
        is_checked[i] = true;
    g_debug("bounds: kernel %s is %s", task->kernel->name, has_any ? "checked" : "proven");
    return has_any ? g_steal_pointer(&is_checked) : NULL;
}

bool agoge_variant_fits_beside(const AgogeTask *task, const AgogeBuild *plain, size_t bytes)
{
    AgogeKernelLimits limits = {0};

    agoge_build_get_limits(plain, task->kernel->name, &limits, NULL);
    limits.local_memory += bytes;
    return agoge_plan_fits(task->plan, &limits, agoge_runner_get_device(plain->runner));
}

/* A variant is longer than the kernel that was planned for, and may allow less. */
static bool check_fits(const AgogeTask *task, const AgogeVariant *variant, GError **error)
{
    const AgogeDevice *device = agoge_runner_get_device(variant->build->runner);
    AgogeKernelLimits limits;

    if (!agoge_build_get_limits(variant->build, task->kernel->name, &limits, error))
        return false;
    if (!variant->rewrite || agoge_plan_fits(task->plan, &limits, device))
        return true;
    agoge_fail(error, AGOGE_ERROR_MISSING,
               "%s then allows it groups of only %zu work-items, or too little local memory; "
               "choose %s",
               device->name, (size_t)limits.max_group_size,
               agoge_word_advice(AGOGE_ADVICE_SMALLER_LOCAL, NULL));
    return agoge_explain_refusal(task->kernel, variant->rewrite->passes, error);
}

static AgogeLegend *make_legend(const AgogeTask *task, AgogeRewrite *rewrite)
{
    AgogeLegend *legend = agoge_legend_new(rewrite, task->plan);

    for (size_t i = 0; i < task->kernel->n_params; i++) {
        const AgogeArgument *argument = agoge_plan_get_argument(task->plan, i);
        AgogeVariable *variable = task->variables[i];
        AgogeNamedArgument *named = &legend->arguments[i];

        if (argument->param->kind == AGOGE_KIND_LOCAL)
            named->size = argument->param->type->size * agoge_shape_get_length(&argument->shape);
        if (!variable)
            continue;
        named->name = g_intern_string(variable->name);
        named->size = agoge_variable_is_empty(variable) ? 0 : agoge_variable_get_size(variable);
    }
    return legend;
}

AgogeLaunch *agoge_executor_launch_variant(AgogeExecutor *executor, const AgogeTask *task,
                                           unsigned part, const AgogeVariant *variant,
                                           const AgogeGrid *grid, const AgogeMemory *log,
                                           GError **error)
{
    AgogeWait wait = agoge_wait_for_build(executor->context);
    if (!agoge_variant_finish(task->kernel, variant, &wait, error) ||
        !check_fits(task, variant, error))
        return NULL;

    AgogeLaunch *launch = agoge_launch_new(variant->build, task->plan, grid, error);
    AgogePasses passes = launch && variant->rewrite ? variant->rewrite->passes : 0;
    if (passes & AGOGE_PASS_BANDS)
        agoge_launch_add_shifts(launch);
    if (passes & AGOGE_PASSES_WITH_LOG)
        agoge_launch_add_log(launch, make_legend(task, variant->rewrite), log);
    for (size_t i = 0; passes & AGOGE_PASS_BANDS && i < task->kernel->n_params; i++) {
        if (task->variables[i] && task->kernel->params[i]->kind == AGOGE_KIND_BUFFER)
            agoge_launch_set_window(
                launch, i,
                agoge_variable_get_windows(executor->schedule, task->variables[i])[part]);
    }
    return launch;
}
