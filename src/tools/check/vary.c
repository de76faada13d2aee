/* Results that vary, between runs or between devices, by more than rounding explains. */
#include <string.h>

#include "draft/draft.h"
#include "model/compare.h"
#include "model/each.h"
#include "model/leaf.h"
#include "model/type.h"
#include "tools/check/check.h"

#define QUICK_KERNEL_MS 100 /* such a one is repeated more often */
#define ROUNDING 1e-2
#define BLOCK_LENGTH 256

/* Near a threshold or a fractal's edge, the last bit of a float decides a whole value. */
#define CHAOTIC_SHARE 0.02

static bool may_use_atomics(const AgogeTrial *trial)
{
    return trial->rewrite->traits & AGOGE_TRAIT_ATOMICS;
}

/* Why a correct kernel may differ in this way, or NULL. */
static const char *find_excuse(const AgogeTrial *trial, AgogeTopic topic,
                               const AgogeComparison *comparison)
{
    bool is_rare = (double)comparison->n_different <= CHAOTIC_SHARE * (double)comparison->n_values;

    if (may_use_atomics(trial))
        return "the order of atomic operations may be the cause";
    if (topic == AGOGE_TOPIC_DEVICES && is_rare && trial->rewrite->traits & AGOGE_TRAIT_FLOATS)
        return "they are few, so rounding may be the cause";
    return NULL;
}

static bool differs(const AgogeTrial *trial, size_t index, const AgogeArray *first,
                    AgogeArray *second, AgogeComparison *comparison)
{
    if (memcmp(agoge_array_get_data(first), agoge_array_get_data(second),
               agoge_array_get_size(first)) == 0)
        return false;

    /* Seen as a picture, a result may be off by a step or two of its depth. */
    g_autoptr(AgogeArray) shown =
        agoge_array_view(second, agoge_array_get_type(second), agoge_array_get_shape(second), 0);
    agoge_array_set_flags(shown, agoge_plan_get_drafted(trial->plan, index)->flags);
    return agoge_array_compare(shown, (AgogeArray *)first, ROUNDING, comparison, NULL) &&
           comparison->n_different > 0;
}

static char *spell_element(const AgogeArray *array, size_t index)
{
    const AgogeType *type = agoge_array_get_type(array);
    return agoge_value_to_text(type,
                               (const char *)agoge_array_get_data(array) + index * type->size);
}

/* Two outcomes of one trial, and where each was made. */
typedef struct {
    AgogeTopic topic;
    const GPtrArray *outcomes[2];
    const char *places[2];
    const char *excuse; /* for any difference in floating-point numbers, or NULL */
} Pair;

static bool has_floats(const AgogeType *type)
{
    return agoge_type_contains(type, AGOGE_HALF) || agoge_type_contains(type, AGOGE_FLOAT) ||
           agoge_type_contains(type, AGOGE_DOUBLE);
}

static void report(AgogeCheck *check, const AgogeTrial *trial, const Pair *pair,
                   const AgogeParam *param, const AgogeComparison *comparison)
{
    const AgogeArray *first = pair->outcomes[0]->pdata[param->index];
    size_t index = comparison->first;
    g_autofree char *element =
        agoge_check_name_element(param->name, agoge_array_get_shape(first), index, "");
    g_autofree char *one = spell_element(first, index);
    g_autofree char *other = spell_element(pair->outcomes[1]->pdata[param->index], index);
    AgogeFinding finding = agoge_check_blame_output(check, pair->topic, trial, param, index);

    finding.excuse = pair->excuse && has_floats(agoge_array_get_type(first))
                         ? pair->excuse
                         : find_excuse(trial, pair->topic, comparison);
    agoge_check_report(check, &finding,
                       "'%s' varies between %s in %zu of %zu values: %s is %s on %s, and %s on %s",
                       param->name, pair->topic == AGOGE_TOPIC_RUNS ? "runs" : "devices",
                       comparison->n_different, comparison->n_values, element, one, pair->places[0],
                       other, pair->places[1]);
}

static void compare(AgogeCheck *check, const AgogeTrial *trial, const Pair *pair)
{
    check->topics[pair->topic].has_run = true;
    for (size_t i = 0; i < trial->kernel->n_params; i++) {
        g_auto(AgogeComparison) comparison = {0};
        if (agoge_trial_owns_result(trial, i) && differs(trial, i, pair->outcomes[0]->pdata[i],
                                                         pair->outcomes[1]->pdata[i], &comparison))
            report(check, trial, pair, trial->kernel->params[i], &comparison);
    }
}

bool agoge_check_skip_if_undefined(AgogeCheck *check, AgogeTopic topic)
{
    for (AgogeTopic cause = AGOGE_TOPIC_RACE; cause <= AGOGE_TOPIC_DIVISION; cause++) {
        if (check->topics[cause].n_findings > 0) {
            agoge_check_remark(check, topic, "another finding leaves them undefined");
            return true;
        }
    }
    return false;
}

void agoge_check_runs(AgogeCheck *check, AgogeTrial *trial)
{
    if (agoge_check_skip_if_undefined(check, AGOGE_TOPIC_RUNS))
        return;

    const AgogeDevice *device = agoge_job_get_device(check->job);
    bool is_quick = check->result->times.kernel_ms < QUICK_KERNEL_MS;
    g_autoptr(GPtrArray) first = NULL;
    g_autoptr(GError) error = NULL;

    /* For a slow kernel, one launch that agrees with the run itself is enough. */
    for (unsigned i = 0; !error && (is_quick ? i < 3 : i < 2 && !trial->is_reproduced); i++) {
        g_autoptr(GPtrArray) again =
            agoge_check_replay(check, trial, device, &trial->grid, NULL, &error);
        if (!first)
            first = g_steal_pointer(&again);
        else if (again)
            compare(check, trial,
                    &(Pair){AGOGE_TOPIC_RUNS, {first, again}, {"one run", "another"}});
    }
    check->topics[AGOGE_TOPIC_RUNS].has_run |= trial->is_reproduced;
    if (error)
        agoge_check_note_gap(check, AGOGE_TOPIC_RUNS, "a repeat failed: %s", error->message);
}

/* Takes from `whole` each number that `part` has left as it was in `start`. */
static void fill_in(AgogeArray *part, const AgogeArray *start, const AgogeArray *whole)
{
    const AgogeType *type = agoge_array_get_type(part);
    g_autoptr(GArray) leaves = agoge_type_list_leaves(type);
    uint8_t *to = agoge_array_get_data(part);
    const uint8_t *before = agoge_array_get_data(start);
    const uint8_t *after = agoge_array_get_data(whole);
    size_t size = agoge_array_get_size(part);

    for (size_t block = 0, end; block < size; block = end) {
        end = MIN(block + BLOCK_LENGTH * type->size, size);
        if (memcmp(to + block, before + block, end - block) == 0) {
            memcpy(to + block, after + block, end - block);
            continue;
        }
        for_each_in (const AgogeLeaf, leaf, leaves) {
            size_t width = agoge_scalar_get_size(leaf->scalar);
            for (size_t at = block + leaf->offset; at < end; at += type->size) {
                if (memcmp(to + at, before + at, width) == 0)
                    memcpy(to + at, after + at, width);
            }
        }
    }
}

/* Without races or atomics, no other work-group changes what the simulated ones have written. */
static void compare_with_simulator(AgogeCheck *check, AgogeTrial *trial, const GPtrArray *own)
{
    for (size_t i = 0; trial->is_sampled && i < own->len; i++) {
        if (agoge_trial_owns_result(trial, i))
            fill_in(trial->simulated->pdata[i], trial->values->pdata[i], own->pdata[i]);
    }
    compare(check, trial,
            &(Pair){AGOGE_TOPIC_DEVICES,
                    {own, trial->simulated},
                    {agoge_job_get_device(check->job)->name, "the simulator"},
                    "the kernel magnifies rounding, relies on what OpenCL leaves undefined, or "
                    "meets a fault of one of the two"});
    if (check->devices->len == 1)
        agoge_check_remark(check, AGOGE_TOPIC_DEVICES, "the other one is the simulator");
}

/* Drivers choose different groups, which a kernel may show in its results. */
static GPtrArray *get_outcome_on_grid(AgogeCheck *check, AgogeTrial *trial, const AgogeGrid *grid)
{
    bool sees_groups = trial->rewrite->traits & AGOGE_TRAIT_GROUPS;

    if (trial->outcome && (trial->grid.local[0] || !sees_groups))
        return g_ptr_array_ref(trial->outcome);
    return agoge_check_replay(check, trial, agoge_job_get_device(check->job), grid, NULL, NULL);
}

void agoge_check_devices(AgogeCheck *check, AgogeTrial *trial)
{
    const AgogeDevice *device = agoge_job_get_device(check->job);
    bool has_simulator = trial->simulated && !may_use_atomics(trial);

    if (agoge_check_skip_if_undefined(check, AGOGE_TOPIC_DEVICES))
        return;
    if (check->devices->len == 1 && !has_simulator) {
        agoge_check_remark(check, AGOGE_TOPIC_DEVICES, "there is only one device");
        return;
    }

    AgogeGrid grid = agoge_grid_with_local_size(&trial->grid);
    g_autoptr(GPtrArray) own = get_outcome_on_grid(check, trial, &grid);
    if (!own) {
        agoge_check_remark(check, AGOGE_TOPIC_DEVICES, "a repeat with a fixed local size failed");
        return;
    }
    for (guint i = 0; i < check->devices->len; i++) {
        const AgogeDevice *other = check->devices->pdata[i];
        if (other == device)
            continue;

        g_autoptr(GError) error = NULL;
        g_autoptr(GPtrArray) its = agoge_check_replay(check, trial, other, &grid, NULL, &error);
        if (its)
            compare(check, trial,
                    &(Pair){AGOGE_TOPIC_DEVICES, {own, its}, {device->name, other->name}});
        else
            agoge_check_remark(check, AGOGE_TOPIC_DEVICES, "it does not run on %s: %s", other->name,
                               error->message);
    }
    if (has_simulator && check->topics[AGOGE_TOPIC_RUNS].n_findings == 0)
        compare_with_simulator(check, trial, own);
}
