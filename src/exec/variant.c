#include "exec/variant.h"

#include "exec/private.h"
#include "model/device.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/wording.h"
#include "reach/proof.h"

void agoge_module_allow_variants(AgogeModule *module, AgogeSession *session,
                                 const AgogeSettings *settings)
{
    module->analyzer = agoge_session_get_analyzer(session);
    module->is_unchecked = agoge_settings_get_options(settings)->is_unchecked;
    module->rewrites =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)agoge_rewrite_unref);
    module->variants =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)agoge_build_unref);
}

void agoge_module_drop_variants(AgogeModule *module)
{
    g_clear_pointer(&module->variants, g_hash_table_unref);
    g_clear_pointer(&module->rewrites, g_hash_table_unref);
}

/* Every PoCL from 3.1 to 7.1 has both faults. */
static AgogePasses find_workarounds(const AgogeDevice *device)
{
    return agoge_device_is_pocl(device) ? AGOGE_PASS_PLAIN_HANDLES | AGOGE_PASS_MARKS : 0;
}

static bool explain_refusal(const AgogeKernel *kernel, AgogePasses passes, GError **error)
{
    if (!error || (*error)->code != AGOGE_ERROR_MISSING)
        return false;

    g_autoptr(GError) cause = g_steal_pointer(error);
    bool is_optional = passes & AGOGE_PASS_BOUNDS && !(passes & AGOGE_PASS_INSPECTION);
    return agoge_fail_at(
        error, AGOGE_ERROR_MISSING, &kernel->place, "kernel '%s' cannot be %s: %s%s", kernel->name,
        passes & AGOGE_PASSES_WITH_LOG ? "checked"
        : passes & AGOGE_PASS_BANDS    ? "split"
                                       : "made fit for this driver",
        cause->message, is_optional ? agoge_word_advice(AGOGE_ADVICE_UNCHECKED, NULL) : "");
}

AgogeRewrite *agoge_module_rewrite(const AgogeModule *module, const AgogeDevice *device,
                                   const AgogeKernel *kernel, AgogePasses passes,
                                   const AgogeWait *wait, GError **error)
{
    g_autofree char *key = g_strdup_printf("%p %u %s", (void *)device, passes, kernel->name);
    AgogeRewrite *rewrite = g_hash_table_lookup(module->rewrites, key);
    if (rewrite)
        return rewrite;

    rewrite = agoge_analyzer_rewrite(module->analyzer, module->source, device, kernel->name,
                                     passes | find_workarounds(device), wait, error);
    if (rewrite)
        g_hash_table_insert(module->rewrites, g_steal_pointer(&key), rewrite);
    else
        explain_refusal(kernel, passes, error);
    return rewrite;
}

AgogeBuild *agoge_module_build_rewrite(const AgogeModule *module, AgogeRunner *runner,
                                       const AgogeRewrite *rewrite, const AgogeRuntimeSetup *setup,
                                       const AgogeWait *wait, GError **error)
{
    g_autoptr(GString) key = g_string_new(setup->defines);

    g_string_append_printf(key, "%p %p %d %d ", (void *)runner, (void *)rewrite,
                           setup->has_local_spare, setup->is_shadow_local);
    for (size_t i = 0; setup->is_checked && i < rewrite->n_sites; i++)
        g_string_append_c(key, setup->is_checked[i] ? '1' : '0');

    AgogeBuild *build = g_hash_table_lookup(module->variants, key->str);
    if (build && agoge_build_is_live(build)) {
        build->ms = 0;
        return agoge_build_ref(build);
    }

    g_autoptr(AgogeSource) source =
        agoge_source_with_rewrite(module->source, rewrite, setup, agoge_runner_get_device(runner));
    build = agoge_build_start(runner, source, wait, error);
    if (build)
        g_hash_table_insert(module->variants, g_strdup(key->str), agoge_build_ref(build));
    return build;
}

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

static bool has_room_for_spare(const AgogeBuild *build, const AgogeTask *task,
                               const AgogeRewrite *rewrite)
{
    const AgogeDevice *device = agoge_runner_get_device(build->runner);
    AgogeKernelLimits limits = {0};

    agoge_build_get_limits(build, task->kernel->name, &limits, NULL);
    limits.local_memory += 2 * agoge_rewrite_get_room(rewrite);
    return device->type == AGOGE_DEVICE_CPU && agoge_plan_fits(task->plan, &limits, device);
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
    if (!module->analyzer || !(passes | find_workarounds(device)))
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

static bool finish_rewrite(const AgogeKernel *kernel, const AgogeVariant *variant,
                           const AgogeWait *wait, GError **error)
{
    g_autoptr(GError) failure = NULL;

    if (agoge_build_finish(variant->build, wait, &failure))
        return true;
    if (failure->code != AGOGE_ERROR_BUILD || !variant->rewrite) {
        agoge_fail_as(error, failure);
        return agoge_explain_hang("the build", error);
    }

    g_autofree char *log = g_strndup(variant->build->log, strcspn(variant->build->log, "\n"));
    g_debug("build: the rewritten text is\n%s\n%s", variant->build->text ?: "a binary",
            variant->build->log);
    agoge_fail(error, AGOGE_ERROR_MISSING, "the driver refuses its rewritten text (%.300s)", log);
    return explain_refusal(kernel, variant->rewrite->passes, error);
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
    return explain_refusal(task->kernel, variant->rewrite->passes, error);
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
    if (!finish_rewrite(task->kernel, variant, &wait, error) || !check_fits(task, variant, error))
        return NULL;

    AgogeLaunch *launch = agoge_launch_new(variant->build, task->plan, grid, error);
    if (launch && variant->rewrite && variant->rewrite->passes & AGOGE_PASSES_WITH_LOG)
        agoge_launch_add_log(launch, make_legend(executor, task, part, variant->rewrite), log);
    return launch;
}

static bool can_stray(const AgogeRewrite *rewrite)
{
    for_each_site (site, rewrite) {
        if (site->kind == AGOGE_SITE_ACCESS)
            return true;
    }
    return false;
}

static bool add_variant_to(const AgogeModule *module, const AgogeKernel *kernel,
                           AgogeBinary *binary, const AgogeWait *wait, GError **error)
{
    AgogeRunner *runner = module->build->runner;
    const AgogeDevice *device = agoge_runner_get_device(runner);
    AgogeRewrite *rewrite = agoge_module_rewrite(
        module, device, kernel, module->is_unchecked ? 0 : AGOGE_PASS_BOUNDS, wait, error);
    if (!rewrite)
        return false;

    g_autoptr(AgogeBuild) build = NULL;
    g_autoptr(GBytes) code = NULL;
    if (can_stray(rewrite) || rewrite->traits & AGOGE_TRAIT_WORKAROUNDS) {
        AgogeRuntimeSetup setup = {.has_local_spare = device->type == AGOGE_DEVICE_CPU};
        build = agoge_module_build_rewrite(module, runner, rewrite, &setup, wait, error);
        if (!build || !finish_rewrite(kernel, &(AgogeVariant){build, rewrite}, wait, error) ||
            !(code = agoge_build_get_binary(build, wait, error)))
            return false;
    }
    agoge_binary_add_variant(binary, kernel->name, rewrite, code);
    return true;
}

bool agoge_module_add_variants_to(const AgogeModule *module, AgogeBinary *binary,
                                  const AgogeWait *wait, GError **error)
{
    for (guint i = 0; module->binary && i < module->binary->variants->len; i++) {
        const AgogeStoredVariant *stored =
            &g_array_index(module->binary->variants, AgogeStoredVariant, i);
        agoge_binary_add_variant(binary, stored->kernel, stored->rewrite, stored->code);
    }
    for (size_t i = 0; module->source && i < agoge_signature_get_n_kernels(module->signature);
         i++) {
        const AgogeKernel *kernel = agoge_signature_get_kernel(module->signature, i);
        if (!kernel->problem && !add_variant_to(module, kernel, binary, wait, error))
            return false;
    }
    return true;
}
