/* From the devices to the result, and to files. */
#include <string.h>
#include <unistd.h>

#include "draft/draft.h"
#include "exec/private.h"
#include "exec/sampling.h"
#include "model/diagnostic.h"

/* From a cluster or a stream, a larger result is gathered only if it is wanted. */
#define LARGEST_UNASKED ((size_t)256 << 20)

/* Whoever saves nothing wants to see the results, if the host has room for them. */
static size_t find_largest_unasked(const AgogeExecutor *executor)
{
    size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)getpagesize();
    bool saves = *agoge_settings_get_options(executor->schedule->request.settings)->outputs != NULL;

    return executor->team->cluster || saves ? LARGEST_UNASKED : memory / 4;
}

static bool stays_away(const AgogeExecutor *executor, const AgogeVariable *variable)
{
    if (!agoge_executor_is_in_bands(executor, variable))
        return false;

    const AgogeNamedOptions *options =
        agoge_schedule_get_options_of(executor->schedule, variable->name);

    if (options->expect || options->frames || options->picture)
        return false;
    if (agoge_executor_saves_in_bands(executor, variable->name))
        return true;
    if (options->output || variable->param->kind == AGOGE_KIND_IMAGE ||
        agoge_variable_get_size(variable) <= find_largest_unasked(executor))
        return false;

    agoge_diagnostics_add(executor->context->result->diagnostics, AGOGE_SEVERITY_NOTE, NULL,
                          "'%s' is too large to show; save it with -o %s=FILE.npy", variable->name,
                          variable->name);
    return true;
}

AgogeArray *agoge_executor_get_fetched(const AgogeExecutor *executor, const AgogeVariable *variable)
{
    const AgogeStorage *storage = agoge_executor_get_placement(executor, variable)->storage;
    return storage ? storage->whole : NULL;
}

static AgogeArray *present(const AgogeExecutor *executor, const AgogeVariable *variable,
                           AgogeDiagnostics *notes, GError **error)
{
    g_autoptr(AgogeArray) shown =
        agoge_plan_present_value(variable->plan, variable->index,
                                 agoge_executor_get_fetched(executor, variable), notes, error);
    if (!shown)
        return NULL;

    const AgogeVariable *model = variable->like;
    if (model && model->param->type == variable->param->type && variable->param->type)
        agoge_array_set_flags(shown, agoge_plan_get_drafted(model->plan, model->index)->flags);

    AgogeCalibration calibration =
        agoge_variable_get_calibration(variable, agoge_array_get_shape(shown));
    agoge_array_set_calibration(shown, &calibration);
    return agoge_variable_is_empty(variable)
               ? agoge_array_view(shown, agoge_array_get_type(shown), &variable->shape, 0)
               : g_steal_pointer(&shown);
}

/* All of them in one trip. Afterwards the leading process has each whole. */
static bool bring_home(AgogeExecutor *executor, AgogeVariable *const *variables, size_t count,
                       GError **error)
{
    for (size_t i = 0; i < count; i++) {
        AgogeStorage *storage = agoge_executor_find_storage(executor, variables[i], error);
        if (!storage)
            return false;
        const AgogeVariable *owner = variables[i]->owner;
        if (!storage->whole && agoge_team_leads(executor->team) &&
            !(storage->whole = agoge_array_new(owner->param->type,
                                               &agoge_variable_get_argument(owner)->shape, error)))
            return false;
        agoge_storage_download_owned(storage);
    }
    if (!agoge_team_sync(executor->team, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        const AgogePlacement *placement = agoge_executor_get_placement(executor, variables[i]);
        if (!agoge_storage_gather(placement->storage, error))
            return false;
        if (placement->home)
            memcpy(agoge_array_get_data(placement->home),
                   agoge_array_get_data(placement->storage->whole), placement->storage->size);
    }
    return true;
}

AgogeArray *agoge_executor_read(AgogeExecutor *executor, AgogeVariable *variable, GError **error)
{
    g_assert(!executor->team->cluster);

    /* The host has an input still, perhaps in a caller's memory that must not be written. */
    bool is_home = !variable->owner->is_written && agoge_executor_get_fetched(executor, variable);
    return is_home || bring_home(executor, &variable, 1, error)
               ? present(executor, variable, NULL, error)
               : NULL;
}

/* Rank 0 reports for all. Each rank's listener has had its own text already. */
static void gather_printed(const AgogeExecutor *executor)
{
    AgogeTeam *team = executor->team;
    AgogeResult *result = executor->context->result;
    g_autofree size_t *sizes = g_new(size_t, team->n_parts);

    team->cluster->all_gather(&result->printed->len, sizes, sizeof *sizes,
                              team->cluster->user_data);
    for (unsigned rank = 1; rank < team->n_parts; rank++) {
        g_autofree char *text = agoge_team_leads(team) ? g_malloc(sizes[rank]) : NULL;
        char *own = rank == team->cluster->rank ? result->printed->str : NULL;
        if (sizes[rank] > 0)
            agoge_team_ship(team, &(AgogeShipment){rank, 0, own, text, sizes[rank]}, 1);
        if (text)
            agoge_result_add_printed(result, text, sizes[rank]);
    }
    if (!agoge_team_leads(team))
        g_string_truncate(result->printed, 0);
}

static bool show(AgogeExecutor *executor, const AgogeVariable *variable, bool is_result,
                 GError **error)
{
    AgogeResult *result = executor->context->result;
    g_autoptr(AgogeArray) shown =
        present(executor, variable, is_result ? result->diagnostics : NULL, error);

    if (shown)
        agoge_result_put_array(result, variable->name, shown, is_result);
    return shown != NULL;
}

/* Inputs cost nothing to show, since the host has them still. */
static bool show_inputs(AgogeExecutor *executor, GPtrArray *results, GError **error)
{
    const GPtrArray *variables = executor->schedule->variables;

    for (guint i = 0; !executor->team->cluster && i < variables->len; i++) {
        const AgogeVariable *variable = variables->pdata[i];
        if (variable->is_written || executor->placements[i].is_shown ||
            !agoge_executor_get_fetched(executor, variable) ||
            g_ptr_array_find(results, variable, NULL))
            continue;
        if (!show(executor, variable, false, error))
            return false;
        executor->placements[i].is_shown = variable->owner == variable;
    }
    return true;
}

bool agoge_executor_fetch(AgogeExecutor *executor, GError **error)
{
    g_autoptr(GPtrArray) results = agoge_schedule_list_results(executor->schedule);
    g_autoptr(GPtrArray) gathered = g_ptr_array_new();

    if (executor->team->cluster)
        gather_printed(executor);
    for (guint i = 0; i < results->len; i++) {
        if (!stays_away(executor, results->pdata[i]))
            g_ptr_array_add(gathered, results->pdata[i]);
    }
    if (!bring_home(executor, (AgogeVariable **)gathered->pdata, gathered->len, error))
        return false;

    for (guint i = 0; i < results->len; i++) {
        const AgogeVariable *variable = results->pdata[i];
        if (!g_ptr_array_find(gathered, variable, NULL))
            agoge_result_put_outline(executor->context->result, variable->name,
                                     variable->param->type,
                                     &agoge_variable_get_argument(variable)->shape);
        else if (agoge_team_leads(executor->team) && !show(executor, variable, true, error))
            return false;
    }
    return show_inputs(executor, results, error) &&
           agoge_executor_sample(executor, AGOGE_SAMPLE_FETCHES, NULL,
                                 executor->schedule->iteration, true, error);
}
