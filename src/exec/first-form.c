#include "exec/first-form.h"

#include "exec/private.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/text.h"
#include "reach/proof.h"

#define LARGEST_ALIGNMENT 128

static const AgogeMemory *find_memory(const AgogeExecutor *executor, const AgogeVariable *variable)
{
    const AgogeStorage *storage = agoge_executor_get_placement(executor, variable)->storage;
    return storage ? storage->shares->memory : NULL;
}

/* A caller may give one resident array twice, or two views of one array. */
static bool share_memory(const AgogeExecutor *executor, const AgogeVariable *a,
                         const AgogeVariable *b)
{
    const AgogeMemory *first = find_memory(executor, a), *second = find_memory(executor, b);
    if (a->owner == b->owner || !first || !second || first == second)
        return a->owner == b->owner || (first && first == second);

    uintptr_t start = (uintptr_t)agoge_array_get_data(first->array);
    uintptr_t other = (uintptr_t)agoge_array_get_data(second->array);
    return start && other && start < other + agoge_array_get_size(second->array) &&
           other < start + agoge_array_get_size(first->array);
}

AgogeParamSet agoge_executor_find_overlaps(const AgogeExecutor *executor, const AgogeTask *task)
{
    const AgogeKernel *kernel = task->kernel;
    size_t count = MIN(kernel->n_params, AGOGE_MOST_SPEED_PARAMS);
    AgogeParamSet overlaps = 0;

    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0;
             task->variables[i] && kernel->params[i]->use & ~AGOGE_USE_READ && j < count; j++) {
            if (j != i && task->variables[j] &&
                share_memory(executor, task->variables[i], task->variables[j]))
                overlaps |= (AgogeParamSet)1 << i | (AgogeParamSet)1 << j;
        }
    }
    return overlaps;
}

/* A local size that `tune` has saved is a good start, but no wish of the user's. */
static bool has_free_local(const AgogeSchedule *schedule, const AgogeTask *task)
{
    const AgogeSettings *untuned = schedule->request.untuned;

    return !task->grid.local[0] ||
           (untuned && !task->kernel->required_local[0] && !task->step->local &&
            !agoge_sizes_are_set(agoge_step_get_given_local(task->step, untuned)));
}

/* A replay has no session. */
static bool may_change(const AgogeExecutor *executor, const AgogeTask *task,
                       const AgogeDevice *device)
{
    const AgogeModule *module = agoge_executor_get_module(executor, task);

    return executor->context->session && executor->context->pace != AGOGE_PACE_AS_PLANNED &&
           module->analyzer && !module->is_as_written && device->type != AGOGE_DEVICE_OTHER &&
           task->kernel->n_params <= AGOGE_MOST_SPEED_PARAMS &&
           !strstr(agoge_module_get_driver_options(module), "-cl-opt-disable") &&
           memcmp(agoge_plan_get_grid(task->plan)->global, task->grid.global,
                  sizeof task->grid.global) == 0;
}

static void gather_facts(const AgogeExecutor *executor, const AgogeTask *task,
                         const AgogeRewrite *rewrite, AgogeFirstForm *form)
{
    const AgogeDevice *device = agoge_runner_get_device(executor->team->parts[form->part].runner);
    const char *options =
        agoge_module_get_driver_options(agoge_executor_get_module(executor, task));

    form->may_change = may_change(executor, task, device) && !(rewrite->traits & AGOGE_TRAIT_STATE);
    form->facts = (AgogeLaunchFacts){task->plan,
                                     device,
                                     rewrite->traits,
                                     agoge_executor_find_overlaps(executor, task),
                                     has_free_local(executor->schedule, task),
                                     agoge_driver_options_allow_reordering(options)};
}

static bool has_room_for_spare(const AgogeTask *task, const AgogeDevice *device,
                               const AgogeRewrite *rewrite)
{
    AgogeKernelLimits limits = {device->max_group_size, 2 * agoge_rewrite_get_room(rewrite)};

    for (size_t i = 0; i < rewrite->n_objects; i++) {
        if (rewrite->objects[i].space == AGOGE_SPACE_LOCAL &&
            rewrite->objects[i].kind != AGOGE_OBJECT_PART)
            limits.local_memory += rewrite->objects[i].size + LARGEST_ALIGNMENT;
    }
    return device->type == AGOGE_DEVICE_CPU && agoge_plan_fits(task->plan, &limits, device);
}

/* NULL if the kernel needs none. */
static char *define_band(const AgogeExecutor *executor, const AgogeTask *task, unsigned part,
                         const AgogeRewrite *rewrite, bool *differs)
{
    bool hides_cut = task->is_cut && rewrite->traits & AGOGE_TRAIT_WHOLE_GRID;

    *differs |= hides_cut || task->is_streamed;
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        *differs |= task->variables[i] &&
                    agoge_variable_get_windows(executor->schedule, task->variables[i])[part].start;
    }
    return hides_cut ? agoge_runtime_define_band(&task->grid, task->axis) : NULL;
}

static const AgogeFold *find_fold(const AgogeTask *task, size_t index)
{
    return task->variables[index] ? agoge_task_find_fold(task, task->variables[index]->owner)
                                  : NULL;
}

/* NULL if the task has none. */
static char *define_folds(const AgogeTask *task)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (size_t i = 0; i < task->kernel->n_params; i++) {
        const AgogeFold *fold = find_fold(task, i);
        if (fold)
            agoge_append(text, " action(%u, %zuUL, %zuUL)", agoge_object_of_param(i), fold->period,
                         fold->width);
    }
    return text->len ? g_strdup_printf("#define AGOGE_EACH_FOLD(action)%s\n", text->str) : NULL;
}

static void check_all(const AgogeRewrite *rewrite, AgogeFirstForm *form)
{
    g_free(form->is_checked);
    form->is_checked = g_new(bool, rewrite->n_sites + 1);
    memset(form->is_checked, true, rewrite->n_sites + 1);
}

/* Only a check finds a folded element, and it has to know which buffer that is in. */
static bool check_can_fold(const AgogeTask *task, const AgogeRewrite *rewrite, GError **error)
{
    bool can = true;

    for_each_site (site, rewrite)
        can &= site->kind != AGOGE_SITE_HIDDEN_ACCESS;
    for (size_t i = 0; i < task->kernel->n_params; i++)
        can &= !find_fold(task, i) || !rewrite->objects[agoge_object_of_param(i)].is_sought;
    if (can)
        return true;
    agoge_fail(error, AGOGE_ERROR_MISSING,
               "it reads across a stack that is too large for the device, through pointers that "
               "cannot be followed");
    return agoge_explain_refusal(task->kernel, AGOGE_PASS_BANDS, error);
}

static void warn_of_old_binary(AgogeExecutor *executor, const AgogeTask *task, const char *path)
{
    g_autofree bool *proof = agoge_executor_prove(executor, task);

    if (memchr(proof, false, agoge_kernel_count_memories(task->kernel)))
        agoge_diagnostics_add(executor->context->result->diagnostics, AGOGE_SEVERITY_WARNING, NULL,
                              "'%s' holds no bounds checks, and this launch is not proven to need "
                              "none; make it again with agoge build",
                              path);
}

/* A binary has at most one variant of a kernel, with all checks. */
static void choose_from_binary(AgogeExecutor *executor, const AgogeTask *task, AgogeFirstForm *form)
{
    const AgogeModule *module = agoge_executor_get_module(executor, task);
    const AgogeStoredVariant *stored =
        agoge_binary_find_variant(module->binary, task->kernel->name);
    bool has_checks = stored && stored->rewrite->passes & AGOGE_PASS_BOUNDS;

    if (has_checks && !module->is_unchecked)
        form->is_checked = agoge_executor_choose_checks(
            executor, task, stored->rewrite,
            agoge_runner_get_device(executor->team->parts[form->part].runner), NULL);
    if (!has_checks && !module->is_unchecked)
        warn_of_old_binary(executor, task, module->binary->path);
    if (!stored)
        return;
    gather_facts(executor, task, stored->rewrite, form);
    form->obstacle = "a saved binary keeps its code";
    if (form->is_checked || stored->rewrite->traits & AGOGE_TRAIT_WORKAROUNDS) {
        form->rewrite = stored->rewrite;
        form->code = stored->code;
    }
}

/* It is not worth a build of its own where it would change nothing. */
static void choose_restricts(const AgogeKernel *kernel, AgogeFirstForm *form, bool *differs)
{
    if (!form->may_change)
        return;
    form->restricts = agoge_find_restricts(&form->facts, false, &form->obstacle);
    form->is_for_speed_alone = !*differs;
    *differs |= form->restricts && agoge_kernel_loads_after_store(kernel);
    if (form->restricts && !*differs) {
        form->restricts = 0;
        form->obstacle = "no load follows a store, so it would change nothing";
    }
}

/* A caller, whose task brings its proof along, may call any kernel of the source next. */
static bool has_source_alone(const AgogeExecutor *executor, const AgogeTask *task)
{
    const AgogeSchedule *schedule = executor->schedule;

    for (const AgogeTask *other = schedule->tasks; other < schedule->tasks + schedule->n_tasks;
         other++) {
        if (other->kernel && other->kernel != task->kernel &&
            other->step->source == task->step->source)
            return false;
    }
    return !task->proof ||
           agoge_signature_get_n_kernels(agoge_executor_get_module(executor, task)->signature) == 1;
}

/* Each build has global variables of its own, so all launches that use them need the same one. For
 * a kernel on its own, that is the one with every check. */
static bool keep_one_build(const AgogeExecutor *executor, const AgogeTask *task,
                           const AgogeRewrite *rewrite, AgogeFirstForm *form, GError **error)
{
    bool is_alone = has_source_alone(executor, task);

    if (is_alone && rewrite->passes & AGOGE_PASS_BOUNDS)
        check_all(rewrite, form);
    if (is_alone ||
        (!form->is_checked && !task->is_streamed && !(rewrite->traits & AGOGE_TRAIT_WORKAROUNDS)))
        return true;
    agoge_fail(
        error, AGOGE_ERROR_MISSING,
        "it would no longer share its global variables with the other kernels of its source");
    return agoge_explain_refusal(
        task->kernel, form->is_checked ? rewrite->passes : rewrite->passes & AGOGE_PASS_BANDS,
        error);
}

bool agoge_first_form_choose(AgogeExecutor *executor, const AgogeTask *task, unsigned part,
                             AgogeFirstForm *form, GError **error)
{
    const AgogeModule *module = agoge_executor_get_module(executor, task);
    const AgogeDevice *device = agoge_runner_get_device(executor->team->parts[part].runner);
    AgogeWait wait = agoge_wait_for_build(executor->context);
    AgogePasses bands = executor->team->n_parts > 1 || task->is_streamed ? AGOGE_PASS_BANDS : 0;
    g_autofree char *folds = define_folds(task);
    AgogePasses needed = bands | (module->is_unchecked && !folds ? 0 : AGOGE_PASS_BOUNDS);
    AgogePasses speed = may_change(executor, task, device) ? AGOGE_PASS_RESTRICT : 0;
    g_autoptr(GError) failure = NULL;

    *form = (AgogeFirstForm){part};
    if (module->binary)
        choose_from_binary(executor, task, form);
    if (module->binary || !module->analyzer || !(needed | speed | agoge_find_workarounds(device)))
        return true;

    /* --unchecked is the way out for a kernel that the rewriter cannot take. */
    AgogeRewrite *rewrite =
        agoge_module_rewrite(module, device, task->kernel, needed | speed, &wait, &failure);
    if (!rewrite) {
        agoge_explain_hang("reading the source", &failure);
        return (!needed && failure->code == AGOGE_ERROR_MISSING) || agoge_fail_as(error, failure);
    }

    form->is_checked = module->is_unchecked
                           ? NULL
                           : agoge_executor_choose_checks(executor, task, rewrite, device, NULL);
    if (folds && !check_can_fold(task, rewrite, error))
        return false;
    if (folds)
        check_all(rewrite, form);
    if (rewrite->traits & AGOGE_TRAIT_STATE &&
        !keep_one_build(executor, task, rewrite, form, error))
        return false;

    bool differs = form->is_checked || rewrite->traits & AGOGE_TRAIT_WORKAROUNDS;
    g_autofree char *band = bands ? define_band(executor, task, part, rewrite, &differs) : NULL;
    gather_facts(executor, task, rewrite, form);
    choose_restricts(task->kernel, form, &differs);
    if (!differs)
        return true;

    g_autofree char *restricts =
        speed ? agoge_define_restricts(task->kernel, form->restricts) : NULL;
    form->defines = g_strconcat(band ?: "", folds ?: "", restricts, NULL);
    form->has_local_spare = has_room_for_spare(task, device, rewrite);
    form->rewrite = form->is_checked ? rewrite
                                     : agoge_module_rewrite(module, device, task->kernel,
                                                            bands | speed, &wait, error);
    return form->rewrite != NULL;
}

void agoge_first_form_clear(AgogeFirstForm *form)
{
    g_clear_pointer(&form->is_checked, g_free);
    g_clear_pointer(&form->defines, g_free);
}

AgogeBuild *agoge_first_form_build(AgogeExecutor *executor, const AgogeTask *task,
                                   const AgogeFirstForm *form, GError **error)
{
    const AgogeModule *module = agoge_executor_get_module(executor, task);
    AgogeRunner *runner = executor->team->parts[form->part].runner;
    AgogeWait wait = agoge_wait_for_build(executor->context);
    AgogeBuild *plain = module->has_variant_build ? NULL : module->build;

    if (form->code)
        return agoge_build_start_from_binary(runner, form->code, module->binary->options, &wait,
                                             error);
    if (!form->rewrite)
        return plain && plain->runner == runner
                   ? agoge_build_ref(plain)
                   : agoge_build_start(runner, module->source, &wait, error);

    /* Its binary is then worth keeping as if this kernel had run from it. */
    if (plain)
        agoge_build_note_use(plain, task->kernel->name);
    return agoge_module_build_rewrite(
        module, runner, form->rewrite,
        &(AgogeRuntimeSetup){form->is_checked, form->has_local_spare, .defines = form->defines},
        &wait, error);
}

AgogeGrid agoge_first_form_get_grid(const AgogeTask *task, const AgogeFirstForm *form,
                                    const AgogeBuild *build)
{
    AgogeGrid grid = agoge_task_get_band_grid(task, form->part);
    AgogeKernelLimits limits = {form->may_change ? form->facts.device->max_group_size : 0};

    if (build)
        agoge_build_get_limits(build, task->kernel->name, &limits, NULL);
    grid.local_why =
        form->may_change ? agoge_choose_local(&form->facts, limits.max_group_size, &grid) : NULL;
    return grid;
}

static AgogeLaunch *launch_build(AgogeExecutor *executor, const AgogeTask *task,
                                 const AgogeFirstForm *form, AgogeBuild *build, AgogeGrid *grid,
                                 GError **error)
{
    AgogeWait wait = agoge_wait_for_build(executor->context);
    AgogeVariant variant = {build, form->rewrite};
    if (!agoge_variant_finish(task->kernel, &variant, &wait, error))
        return NULL;

    *grid = agoge_first_form_get_grid(task, form, build);
    return agoge_executor_launch_variant(executor, task, form->part, &variant, grid, NULL, error);
}

AgogeLaunch *agoge_first_form_launch(AgogeExecutor *executor, const AgogeTask *task,
                                     AgogeFirstForm *form, AgogeBuild *build, AgogeGrid *grid,
                                     GError **error)
{
    g_autoptr(GError) failure = NULL;
    AgogeLaunch *launch = launch_build(executor, task, form, build, grid, &failure);

    if (launch)
        return launch;
    if (!form->is_for_speed_alone || failure->code != AGOGE_ERROR_MISSING) {
        agoge_fail_as(error, failure);
        return NULL;
    }
    form->rewrite = NULL;
    form->restricts = 0;
    form->obstacle = "the driver does not take the kernel with it";
    g_autoptr(AgogeBuild) plain = agoge_first_form_build(executor, task, form, error);
    return plain ? launch_build(executor, task, form, plain, grid, error) : NULL;
}
