/* From a form to a text and a launch. */
#include "exec/private.h"
#include "model/error.h"

typedef struct {
    bool is_read;
    AgogeRewrite *rewrite; /* NULL if the kernel cannot have such forms */
    AgogeStudy *study;
} Stock;

struct AgogeSmith {
    AgogeExecutor *executor;
    const AgogeTask *task;
    const AgogeFirstForm *first;
    const AgogeConstants *constants;
    bool *is_checked; /* by site of the forms in place; NULL if none is */
    bool keeps_checks;
    Stock in_place, tiled;
};

static AgogeRewrite *rewrite_with(const AgogeSmith *smith, AgogePasses passes)
{
    AgogeWait wait = agoge_wait_for_build(smith->executor->context);

    return agoge_module_rewrite(agoge_executor_get_module(smith->executor, smith->task),
                                smith->first->facts.device, smith->task->kernel,
                                passes | AGOGE_PASS_RESTRICT | AGOGE_PASS_CONSTANTS, &wait, NULL);
}

/* A form counts only after a trial, which starts with a launch that has all its checks. That is a
 * rehearsal of later ones, unless the driver may give them other groups. */
static void choose_checks(AgogeSmith *smith)
{
    const AgogeLaunchFacts *facts = &smith->first->facts;
    const AgogeRewrite *rewrite = rewrite_with(smith, AGOGE_PASS_BOUNDS);
    bool is_rehearsed = !g_getenv("AGOGE_FORM") && !g_getenv("AGOGE_CHECK_ALL") &&
                        (smith->task->grid.local[0] || !(facts->traits & AGOGE_TRAIT_GROUPS));

    if (rewrite)
        smith->is_checked =
            agoge_executor_choose_checks(smith->executor, smith->task, rewrite, facts->device,
                                         is_rehearsed ? &smith->constants->set : NULL);
    smith->keeps_checks = !rewrite || smith->is_checked;
}

AgogeSmith *agoge_smith_new(AgogeExecutor *executor, const AgogeTask *task,
                            const AgogeFirstForm *first, const AgogeConstants *constants)
{
    AgogeSmith *smith = g_memdup2(&(AgogeSmith){executor, task, first, constants}, sizeof *smith);

    if (first->is_checked)
        choose_checks(smith);
    return smith;
}

void agoge_smith_free(AgogeSmith *smith)
{
    g_clear_pointer(&smith->in_place.study, agoge_study_free);
    g_clear_pointer(&smith->tiled.study, agoge_study_free);
    g_free(smith->is_checked);
    g_free(smith);
}

const char *agoge_first_form_explain_no_tiles(const AgogeFirstForm *first)
{
    if (first->facts.traits & AGOGE_TRAIT_WORKAROUNDS)
        return "it needs a workaround for this driver";
    return agoge_explain_fixed_groups(&first->facts);
}

static const Stock *get_stock(AgogeSmith *smith, bool is_tiled)
{
    Stock *stock = is_tiled ? &smith->tiled : &smith->in_place;

    if (stock->is_read ||
        (is_tiled && (smith->keeps_checks || agoge_first_form_explain_no_tiles(smith->first))))
        return stock;
    stock->is_read = true;
    stock->rewrite = rewrite_with(smith, is_tiled              ? AGOGE_PASS_TILES
                                         : smith->keeps_checks ? AGOGE_PASS_BOUNDS
                                                               : 0);
    if (stock->rewrite && stock->rewrite->traits & AGOGE_TRAIT_DEFIES_TILES)
        stock->rewrite = NULL;
    if (stock->rewrite)
        stock->study = agoge_study_new(&smith->first->facts, stock->rewrite, smith->constants);
    return stock;
}

GArray *agoge_smith_list(AgogeSmith *smith, bool is_thorough)
{
    return agoge_list_forms(&smith->first->facts, get_stock(smith, true)->rewrite != NULL,
                            is_thorough);
}

bool agoge_smith_make(AgogeSmith *smith, const AgogeForm *form, AgogeHotForm *made)
{
    const Stock *stock = get_stock(smith, form->tile[0] > 0);
    const AgogeFirstForm *first = smith->first;
    AgogeGrid grid = smith->task->grid;

    agoge_choose_local(&first->facts, first->facts.device->max_group_size, &grid);
    if (!stock->rewrite || !agoge_recipe_write(stock->study, form, &grid, &made->recipe))
        return false;
    made->rewrite = stock->rewrite;
    made->keeps_checks = smith->keeps_checks;
    made->source = agoge_source_with_rewrite(
        agoge_executor_get_module(smith->executor, smith->task)->source, stock->rewrite,
        &(AgogeRuntimeSetup){smith->is_checked, first->has_local_spare,
                             .defines = made->recipe.defines},
        first->facts.device);
    return true;
}

void agoge_hot_form_clear(AgogeHotForm *form)
{
    g_clear_pointer(&form->source, agoge_source_free);
    agoge_recipe_clear(&form->recipe);
}

AgogeLaunch *agoge_hot_form_launch(AgogeExecutor *executor, const AgogeTask *task,
                                   const AgogeHotForm *form, GError **error)
{
    AgogeWait wait = agoge_wait_for_build(executor->context);
    const size_t *local = form->recipe.grid.local;
    g_autoptr(AgogeBuild) build =
        agoge_build_start(executor->team->parts->runner, form->source, &wait, error);
    g_autoptr(AgogeLaunch) launch =
        build ? agoge_executor_launch_variant(executor, task, 0,
                                              &(AgogeVariant){build, form->rewrite},
                                              &form->recipe.grid, NULL, error)
              : NULL;
    AgogeKernelLimits limits;

    if (!launch || !agoge_build_get_limits(build, task->kernel->name, &limits, error))
        return NULL;
    if (local[0] * MAX(local[1], 1) * MAX(local[2], 1) > limits.max_group_size)
        return agoge_fail_null(error, AGOGE_ERROR_MISSING, "its groups are too large");
    return g_steal_pointer(&launch);
}
