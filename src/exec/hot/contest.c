/* A hot kernel's forms are built beside the run, and tried between two launches. The fastest is
 * kept in its heat. */
#include <math.h>

#include "exec/private.h"
#include "model/device.h"
#include "model/each.h"
#include "model/error.h"

#define LEAST_GAIN 1.03
#define LEAST_BUDGET_MS 10000

/* PoCL makes a kernel's machine code for each local size, and by its method of the moment. */
static char **set_up_driver(const AgogeDevice *device, const AgogeForm *form, const AgogeGrid *grid)
{
    g_autoptr(GStrvBuilder) entries = g_strv_builder_new();
    bool has_offset = grid->offset[0] || grid->offset[1] || grid->offset[2];
    bool is_small = MAX(grid->global[0], MAX(grid->global[1], grid->global[2])) < G_MAXUINT16;
    g_autofree char *sizes = g_strdup_printf(
        "POCL_BINARY_SPECIALIZE_WG=%zu-%zu-%zu%s%s", grid->local[0], MAX(grid->local[1], 1),
        MAX(grid->local[2], 1), has_offset ? "" : "-goffs0", is_small ? "-smallgrid" : "");

    if (agoge_device_is_pocl(device) && grid->local[0])
        g_strv_builder_add(entries, sizes);
    if (form->has_plain_loops)
        g_strv_builder_add(entries, "POCL_WORK_GROUP_METHOD=loops");
    return g_strv_builder_end(entries);
}

void agoge_contest_start(AgogeExecutor *executor, const AgogeTask *task,
                         const AgogeFirstForm *first, AgogeParamSet steady)
{
    const AgogeHotState *state = &executor->tasks[task->step->index].hot;
    AgogeHeat *heat = state->heat;

    heat->pending =
        (AgogeSettlement){{steady}, first->facts.overlaps, .keeps_first = true, .gain = 1};
    for_each_param_in (i, steady)
        heat->pending.constants.values[i] = state->integers.values[i];

    g_autoptr(AgogeSmith) smith = agoge_smith_new(executor, task, first, &heat->pending.constants);
    g_autoptr(GArray) forms =
        agoge_smith_list(smith, executor->context->pace == AGOGE_PACE_THOROUGH);
    heat->builder = agoge_builder_new(executor->team->parts->runner);
    heat->forms = g_array_new(FALSE, FALSE, sizeof(AgogeForm));
    for_each_in (AgogeForm, form, forms) {
        g_auto(AgogeHotForm) made = {0};
        if (!agoge_smith_make(smith, form, &made))
            continue;
        g_array_append_val(heat->forms, *form);
        agoge_builder_add(heat->builder, g_steal_pointer(&made.source),
                          set_up_driver(first->facts.device, form, &made.recipe.grid));
    }
    g_debug("speed: kernel %s is hot; %u forms are being built", task->kernel->name,
            heat->forms->len);
    agoge_builder_start(heat->builder);
}

static void contender_clear(gpointer data)
{
    agoge_launch_free(((AgogeContender *)data)->launch);
}

/* Leaves in the heat only the forms that have a launch. */
static void add_contenders(AgogeExecutor *executor, const AgogeTask *task,
                           const AgogeFirstForm *first, GArray *contenders)
{
    AgogeHeat *heat = executor->tasks[task->step->index].hot.heat;
    g_autoptr(AgogeSmith) smith = agoge_smith_new(executor, task, first, &heat->pending.constants);
    g_autoptr(GArray) ordered = g_steal_pointer(&heat->forms);

    heat->forms = g_array_new(FALSE, FALSE, sizeof(AgogeForm));
    for (guint i = 0; i < ordered->len; i++) {
        const AgogeForm *form = &g_array_index(ordered, AgogeForm, i);
        g_auto(AgogeHotForm) made = {0};
        AgogeContender contender = {agoge_builder_has_built(heat->builder, i) &&
                                            agoge_smith_make(smith, form, &made)
                                        ? agoge_hot_form_launch(executor, task, &made, NULL)
                                        : NULL};
        if (contender.launch) {
            g_array_append_val(contenders, contender);
            g_array_append_val(heat->forms, *form);
        }
    }
}

static void take_winner(AgogeHeat *heat, const AgogeTrialRuns *runs)
{
    double to_beat = runs->contenders->ms / LEAST_GAIN;

    for (size_t i = 1; i < runs->count; i++) {
        double ms = runs->contenders[i].ms;
        if (ms > 0 && ms < to_beat) {
            to_beat = ms;
            heat->pending.form = g_array_index(heat->forms, AgogeForm, i - 1);
            heat->pending.keeps_first = false;
            heat->pending.gain = runs->contenders->ms / ms;
        }
    }
    agoge_heat_settle(heat, &heat->pending);
}

bool agoge_contest_decide(AgogeExecutor *executor, const AgogeTask *task, AgogeFirstForm *first,
                          uint64_t round, GError **error)
{
    AgogeHeat *heat = executor->tasks[task->step->index].hot.heat;
    g_autoptr(GArray) contenders = g_array_new(FALSE, FALSE, sizeof(AgogeContender));
    g_autoptr(AgogeBuild) build = agoge_first_form_build(executor, task, first, error);
    AgogeGrid grid;
    AgogeContender usual = {
        build ? agoge_first_form_launch(executor, task, first, build, &grid, error) : NULL};
    if (!usual.launch)
        return false;

    g_array_set_clear_func(contenders, contender_clear);
    g_array_append_val(contenders, usual);
    add_contenders(executor, task, first, contenders);
    AgogeTrialRuns runs = {(AgogeContender *)contenders->data, contenders->len,
                           fmax(heat->record.total - heat->record.tried_at, LEAST_BUDGET_MS),
                           agoge_may_round_otherwise(&first->facts) ||
                               agoge_kernel_may_read_neighbours(task->kernel)};
    heat->record.tried_at = heat->record.total;
    heat->record.n_trials++;

    g_autoptr(GError) failure = NULL;
    if (!agoge_hold_trial(executor, task, round, &runs, &failure)) {
        /* A form that ends a run must not end the next one too. */
        if (runs.is_telling && failure->code != AGOGE_ERROR_CANCELLED)
            agoge_heat_settle(heat, &heat->pending);
        return agoge_fail_as(error, failure);
    }
    if (runs.is_telling)
        take_winner(heat, &runs);
    agoge_report_trial(executor, task, heat->forms, &runs);
    return true;
}
