#include "exec/variant.h"

#include "exec/private.h"
#include "model/device.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/wording.h"
#include "reach/proof.h"

/* A proof is about the plan: its grid, and its arrays with all their elements at hand. */
static bool *prove(const AgogeExecutor *executor, const AgogeTask *task)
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
        if (variable &&
            (agoge_variable_is_empty(variable) ||
             (executor->team->n_parts > 1 && agoge_keys_find(task->step->splits, variable->name))))
            proof[i] = false;
    }
    return proof;
}

/* By site; NULL if none needs a check. A work-item that leaves a loop early after a bad access is
 * not what the proof was about, so with such loops it is all or nothing. */
static bool *choose_checks(const AgogeExecutor *executor, const AgogeTask *task,
                           const AgogeRewrite *rewrite)
{
    g_autofree bool *proof = prove(executor, task);
    g_autofree bool *is_checked = g_new0(bool, rewrite->n_sites + 1);
    bool has_any = false;

    for (size_t i = 0; i < rewrite->n_sites; i++) {
        is_checked[i] = !agoge_site_is_proven(rewrite, &rewrite->sites[i], task->plan, proof);
        has_any |= is_checked[i];
        if (is_checked[i])
            g_debug("bounds: the access at %u:%u is not proven", rewrite->sites[i].spot.line,
                    rewrite->sites[i].spot.column);
    }
    for (size_t i = 0; rewrite->traits & AGOGE_TRAIT_OPEN_LOOPS && i < rewrite->n_sites; i++)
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

static bool has_room_for_spare(const AgogeBuild *build, const AgogeTask *task,
                               const AgogeRewrite *rewrite)
{
    return agoge_runner_get_device(build->runner)->type == AGOGE_DEVICE_CPU &&
           agoge_variant_fits_beside(task, build, 2 * agoge_rewrite_get_room(rewrite));
}

static char *define_band(const AgogeExecutor *executor, const AgogeTask *task, unsigned part,
                         const AgogeRewrite *rewrite, bool *differs)
{
    g_autofree size_t *shifts = g_new0(size_t, task->kernel->n_params + 1);
    bool hides_cut = task->is_cut && rewrite->traits & AGOGE_TRAIT_WHOLE_GRID;

    *differs |= hides_cut;
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        const AgogeType *type = task->kernel->params[i]->type;
        if (task->variables[i] && type)
            shifts[i] =
                agoge_variable_get_windows(executor->schedule, task->variables[i])[part].start /
                type->size;
        *differs |= shifts[i] > 0;
    }
    return agoge_runtime_define_band(hides_cut ? &task->grid : NULL, task->axis, shifts,
                                     task->kernel->n_params);
}

static bool start_as_written(const AgogeModule *module, AgogeRunner *runner, const AgogeWait *wait,
                             AgogeVariant *variant, GError **error)
{
    variant->build = runner == module->build->runner
                         ? agoge_build_ref(module->build)
                         : agoge_build_start(runner, module->source, wait, error);
    return variant->build != NULL;
}

static void warn_of_old_binary(AgogeExecutor *executor, const AgogeTask *task, const char *path)
{
    g_autofree bool *proof = prove(executor, task);

    if (memchr(proof, false, agoge_kernel_count_memories(task->kernel)))
        agoge_diagnostics_add(executor->context->result->diagnostics, AGOGE_SEVERITY_WARNING, NULL,
                              "'%s' holds no bounds checks, and this launch is not proven to need "
                              "none; make it again with agoge build",
                              path);
}

/* A binary has at most one variant of a kernel, with all checks. */
static bool start_from_binary(AgogeExecutor *executor, const AgogeTask *task, AgogeRunner *runner,
                              const AgogeWait *wait, AgogeVariant *variant, GError **error)
{
    const AgogeModule *module = agoge_executor_get_module(executor, task);
    const AgogeStoredVariant *stored =
        agoge_binary_find_variant(module->binary, task->kernel->name);
    bool has_checks = stored && stored->rewrite->passes & AGOGE_PASS_BOUNDS;
    g_autofree bool *is_checked =
        has_checks && !module->is_unchecked ? choose_checks(executor, task, stored->rewrite) : NULL;

    if (!has_checks && !module->is_unchecked)
        warn_of_old_binary(executor, task, module->binary->path);
    if (!stored || !(is_checked || stored->rewrite->traits & AGOGE_TRAIT_WORKAROUNDS))
        return start_as_written(module, runner, wait, variant, error);

    variant->rewrite = stored->rewrite;
    variant->build =
        agoge_build_start_from_binary(runner, stored->code, module->binary->options, wait, error);
    return variant->build != NULL;
}

bool agoge_executor_start_variant(AgogeExecutor *executor, const AgogeTask *task, unsigned part,
                                  AgogeVariant *variant, GError **error)
{
    const AgogeModule *module = agoge_executor_get_module(executor, task);
    AgogeRunner *runner = executor->team->parts[part].runner;
    const AgogeDevice *device = agoge_runner_get_device(runner);
    AgogeWait wait = agoge_wait_for_build(executor->context);
    AgogePasses bands = executor->team->n_parts > 1 ? AGOGE_PASS_BANDS : 0;
    AgogePasses passes = bands | (module->is_unchecked ? 0 : AGOGE_PASS_BOUNDS);
    g_autoptr(GError) failure = NULL;

    *variant = (AgogeVariant){0};
    if (module->binary)
        return start_from_binary(executor, task, runner, &wait, variant, error);
    if (!module->analyzer || !(passes | agoge_find_workarounds(device)))
        return start_as_written(module, runner, &wait, variant, error);

    /* --unchecked is the way out for a kernel that the rewriter cannot take. */
    AgogeRewrite *rewrite =
        agoge_module_rewrite(module, device, task->kernel, passes, &wait, &failure);
    if (!rewrite && (passes || failure->code != AGOGE_ERROR_MISSING))
        return agoge_fail_as(error, failure);
    if (!rewrite)
        return start_as_written(module, runner, &wait, variant, error);

    g_autofree bool *is_checked =
        module->is_unchecked ? NULL : choose_checks(executor, task, rewrite);
    bool differs = is_checked || rewrite->traits & AGOGE_TRAIT_WORKAROUNDS;
    g_autofree char *defines = bands ? define_band(executor, task, part, rewrite, &differs) : NULL;
    if (!differs)
        return start_as_written(module, runner, &wait, variant, error);
    if (!is_checked &&
        !(rewrite = agoge_module_rewrite(module, device, task->kernel, bands, &wait, error)))
        return false;

    /* Its binary is then worth keeping as if this kernel had run from it. */
    agoge_build_note_use(module->build, task->kernel->name);
    variant->rewrite = rewrite;
    variant->build = agoge_module_build_rewrite(
        module, runner, rewrite,
        &(AgogeRuntimeSetup){is_checked, has_room_for_spare(module->build, task, rewrite),
                             .defines = defines},
        &wait, error);
    return variant->build != NULL;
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

static AgogeLegend *make_legend(const AgogeExecutor *executor, const AgogeTask *task, unsigned part,
                                AgogeRewrite *rewrite)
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
        named->window_start = agoge_variable_get_windows(executor->schedule, variable)[part].start;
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
    if (launch && variant->rewrite && variant->rewrite->passes & AGOGE_PASSES_WITH_LOG)
        agoge_launch_add_log(launch, make_legend(executor, task, part, variant->rewrite), log);
    return launch;
}
