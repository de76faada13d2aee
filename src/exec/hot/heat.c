#include "exec/hot/heat.h"

#include "cache/cache.h"
#include "model/device.h"
#include "model/text.h"

#define CACHE_KIND "forms"
#define MOST_KEPT 256

/* A process that runs a kernel for less than this is mostly start-up, which no form shortens. */
#define LEAST_MS_TO_SAVE 100

static void save(const AgogeHeat *heat)
{
    agoge_cache_store(CACHE_KIND, heat->key,
                      agoge_table_to_variant(&heat->record, sizeof heat->record));
}

static void load(AgogeHeat *heat)
{
    g_autoptr(GVariant) stored = agoge_cache_load(CACHE_KIND, heat->key);
    AgogeHeatRecord *record = &heat->record;

    if (!stored || g_variant_get_size(stored) != sizeof *record)
        return;
    memcpy(record, g_variant_get_data(stored), sizeof *record);
    bool is_valid = record->n_settlements <= AGOGE_MOST_SETTLEMENTS;
    for (uint32_t i = 0; is_valid && i < record->n_settlements; i++)
        is_valid = agoge_form_is_valid(&record->settlements[i].form);
    if (!is_valid)
        *record = (AgogeHeatRecord){0};
    heat->inherited = record->total;
}

void agoge_heat_await_builds(AgogeHeat *heat)
{
    heat->is_awaited = true;
    heat->record.tried_at = heat->record.total;
    save(heat);
}

void agoge_heat_drop_trial(AgogeHeat *heat)
{
    heat->is_awaited = false;
    g_clear_pointer(&heat->builder, agoge_builder_free);
    g_clear_pointer(&heat->forms, g_array_unref);
}

/* Another process may have held a trial meanwhile, whose outcome matters more than a count. */
static void save_count(const AgogeHeat *heat)
{
    AgogeHeat stored = {heat->key};

    load(&stored);
    if (stored.record.n_trials <= heat->record.n_trials)
        save(heat);
}

static void heat_clear(gpointer data)
{
    AgogeHeat *heat = data;

    if (heat->record.total - heat->inherited >= LEAST_MS_TO_SAVE)
        save_count(heat);
    agoge_heat_drop_trial(heat);
    g_free(heat->key);
}

void agoge_heat_unref(AgogeHeat *heat)
{
    if (heat)
        g_rc_box_release_full(heat, heat_clear);
}

/* All but the integers and the overlaps that a form's text, or its need of checks, depends on. */
static char *make_key(const AgogeModule *module, const AgogeTask *task, const AgogeDevice *device)
{
    g_autoptr(GString) launch = g_string_new(module->is_unchecked ? "unchecked" : "");

    for (unsigned d = 0; d < task->grid.rank; d++)
        agoge_append(launch, " %zu/%zu+%zu", task->grid.global[d], task->grid.local[d],
                     task->grid.offset[d]);
    for (size_t i = 0; i < task->kernel->n_params; i++) {
        const AgogeArgument *argument = agoge_plan_get_argument(task->plan, i);
        g_autofree char *shape = agoge_shape_to_text(&argument->shape);
        const AgogeVariable *variable = task->variables[i];

        agoge_append(
            launch, " %s:%zu:%d:%d", shape,
            variable && !agoge_variable_is_empty(variable) ? agoge_variable_get_size(variable) : 0,
            (argument->memory & AGOGE_MEMORY_USE_HOST) != 0, argument->sampler.addressing);
    }
    return agoge_cache_key(module->source->key, task->kernel->name, launch->str, device->name,
                           device->driver_version, NULL);
}

static gboolean is_idle(gpointer key, gpointer heat, gpointer unused)
{
    return !((const AgogeHeat *)heat)->builder;
}

AgogeHeat *agoge_heat_find(AgogeSession *session, const AgogeModule *module, const AgogeTask *task,
                           const AgogeDevice *device)
{
    GHashTable **heats = agoge_session_get_heats(session);
    g_autofree char *key = make_key(module, task, device);

    if (!*heats)
        *heats =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)agoge_heat_unref);
    AgogeHeat *heat = g_hash_table_lookup(*heats, key);
    if (!heat) {
        if (g_hash_table_size(*heats) >= MOST_KEPT)
            g_hash_table_foreach_remove(*heats, is_idle, NULL);
        heat = g_rc_box_new0(AgogeHeat);
        heat->key = g_steal_pointer(&key);
        load(heat);
        g_hash_table_insert(*heats, heat->key, heat);
    }
    return g_rc_box_acquire(heat);
}

AgogeParamSet agoge_heat_note(AgogeHeat *heat, const AgogeConstants *present)
{
    AgogeHeatRecord *record = &heat->record;
    AgogeParamSet changed = 0;

    for_each_param_in (i, present->set) {
        if (record->latest.values[i] == present->values[i])
            continue;
        record->latest.values[i] = present->values[i];
        record->changed_at[i] = record->total;
        changed |= (AgogeParamSet)1 << i;
    }
    return changed;
}

AgogeParamSet agoge_heat_find_steady(const AgogeHeat *heat, const AgogeConstants *present,
                                     double ms)
{
    AgogeParamSet steady = 0;

    for_each_param_in (i, present->set)
        steady |= (AgogeParamSet)(heat->record.total - heat->record.changed_at[i] >= ms) << i;
    return steady;
}

bool agoge_settlement_holds(const AgogeSettlement *settlement, const AgogeConstants *present,
                            AgogeParamSet overlaps)
{
    for_each_param_in (i, settlement->constants.set) {
        if (!(present->set >> i & 1) || settlement->constants.values[i] != present->values[i])
            return false;
    }
    return settlement->overlaps == overlaps;
}

const AgogeSettlement *agoge_heat_find_settlement(const AgogeHeat *heat,
                                                  const AgogeConstants *present,
                                                  AgogeParamSet overlaps)
{
    const AgogeSettlement *best = NULL;

    for (uint32_t i = 0; i < heat->record.n_settlements; i++) {
        const AgogeSettlement *settlement = &heat->record.settlements[i];
        if (agoge_settlement_holds(settlement, present, overlaps) &&
            (!best || __builtin_popcountll(settlement->constants.set) >
                          __builtin_popcountll(best->constants.set)))
            best = settlement;
    }
    return best;
}

void agoge_heat_settle(AgogeHeat *heat, const AgogeSettlement *settlement)
{
    AgogeHeatRecord *record = &heat->record;
    uint32_t place = 0;

    while (place < record->n_settlements &&
           (record->settlements[place].constants.set != settlement->constants.set ||
            !agoge_settlement_holds(&record->settlements[place], &settlement->constants,
                                    settlement->overlaps)))
        place++;
    place = MIN(place, AGOGE_MOST_SETTLEMENTS - 1);
    record->n_settlements = MAX(record->n_settlements, place + 1);
    memmove(record->settlements + 1, record->settlements, place * sizeof *settlement);
    record->settlements[0] = *settlement;
    save(heat);
}
