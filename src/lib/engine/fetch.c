/* From the devices to the job's result, and to files. */
#include "lib/engine/private.h"
#include "lib/job/path-pattern.h"
#include "lib/plan/draft.h"
#include "model/diagnostic.h"
#include "model/settings.h"

/* On a cluster, a larger result is gathered on one rank only if it is asked for by name. */
#define LARGEST_UNASKED ((size_t)256 << 20)

static bool is_asked_for(const AgogeSettings *settings, const char *name)
{
    return agoge_settings_get_options_of(settings, name)->output ||
           agoge_settings_get_options_of(settings, name)->expect;
}

bool agoge_engine_saves_in_bands(const AgogeEngine *engine, const char *name)
{
    const AgogeSettings *settings = engine->job->settings;
    const AgogeVariable *variable = agoge_engine_find_variable(engine, name);
    const char *path = agoge_settings_get_options_of(settings, name)->output;

    return engine->team->cluster && path && !agoge_path_is_numbered(path) &&
           agoge_band_file_can_write(path) && variable->param->kind == AGOGE_KIND_BUFFER &&
           !variable->is_late && !variable->is_empty &&
           !agoge_settings_get_options_of(settings, name)->format.channels;
}

bool agoge_engine_stage_bands(AgogeEngine *engine, const char *name, AgogeOutput **output,
                              GError **error)
{
    const AgogeVariable *variable = agoge_engine_find_variable(engine, name);

    return agoge_band_file_stage(
        variable->storage, variable->param->type, &agoge_variable_get_argument(variable)->shape,
        agoge_settings_get_options_of(engine->job->settings, name)->output, output, error);
}

static bool stays_on_ranks(const AgogeEngine *engine, const AgogeVariable *variable)
{
    const AgogeSettings *settings = engine->job->settings;

    if (!engine->team->cluster || agoge_settings_get_options_of(settings, variable->name)->expect)
        return false;
    if (agoge_engine_saves_in_bands(engine, variable->name))
        return true;
    if (is_asked_for(settings, variable->name) || variable->param->kind == AGOGE_KIND_IMAGE ||
        agoge_variable_get_size(variable) <= LARGEST_UNASKED)
        return false;
    agoge_diagnostics_add(engine->job->result->diagnostics, AGOGE_SEVERITY_NOTE, NULL,
                          "'%s' is too large to show; save it with -o %s=FILE.npy", variable->name,
                          variable->name);
    return true;
}

static bool present(AgogeEngine *engine, const AgogeVariable *variable, bool is_result,
                    GError **error)
{
    AgogeResult *result = engine->job->result;
    g_autoptr(AgogeArray) shown = agoge_plan_present_value(
        variable->plan, variable->index, variable->storage->whole, result->diagnostics, error);
    if (!shown)
        return false;

    const AgogeVariable *model = variable->model;
    if (model && model->param->type == variable->param->type && variable->param->type)
        agoge_array_set_flags(shown, agoge_plan_get_drafted(model->plan, model->index)->flags);
    g_autoptr(AgogeArray) nothing =
        variable->is_empty
            ? agoge_array_view(shown, agoge_array_get_type(shown), &(AgogeShape){1, {0}}, 0)
            : NULL;
    agoge_result_put_array(result, variable->name, nothing ? nothing : shown, is_result);
    return true;
}

static bool fetch_result(AgogeEngine *engine, AgogeVariable *variable, GError **error)
{
    if (stays_on_ranks(engine, variable)) {
        agoge_result_put_outline(engine->job->result, variable->name, variable->param->type,
                                 &agoge_variable_get_argument(variable)->shape);
        return true;
    }
    if (!variable->storage && !(agoge_variable_settle(engine, variable, error) &&
                                agoge_variable_place(engine, variable, error)))
        return false;

    AgogeStorage *storage = variable->storage;
    if (!agoge_team_leads(engine->team))
        return agoge_storage_gather(storage, error);
    if (!storage->whole)
        storage->whole = agoge_plan_make_value(variable->plan, variable->index, error);
    return storage->whole && agoge_storage_gather(storage, error) &&
           present(engine, variable, true, error);
}

/* Rank 0 reports for all. Each rank's listener has had its own text already. */
static void gather_printed(AgogeEngine *engine)
{
    AgogeTeam *team = engine->team;
    AgogeResult *result = engine->job->result;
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

bool agoge_engine_fetch(AgogeEngine *engine, GError **error)
{
    AgogeJob *job = engine->job;
    g_auto(GStrv) listed = agoge_document_get_list(engine->recipe->document, "project", "results");

    if (engine->team->cluster)
        gather_printed(engine);
    for (char **name = listed; name && *name; name++) {
        if (!fetch_result(engine, agoge_engine_find_variable(engine, *name), error))
            return false;
    }
    for (guint i = 0; i < engine->variables->len; i++) {
        AgogeVariable *variable = engine->variables->pdata[i];
        if (listed && g_strv_contains((const char *const *)listed, variable->name))
            continue;

        bool is_new_input = !variable->is_written && variable->storage &&
                            variable->storage->whole && !engine->team->cluster &&
                            !agoge_result_get_array(job->result, variable->name);
        if (is_asked_for(job->settings, variable->name) || (!listed && variable->is_written)) {
            if (!fetch_result(engine, variable, error))
                return false;
        } else if (is_new_input && !present(engine, variable, false, error)) {
            return false;
        }
    }
    return true;
}
