#include "infer/verify.h"

#include "model/text.h"

void agoge_add_misfit(AgogeReading *reading, AgogeMisfit misfit, const AgogeBodyAccess *access,
                      const char *format, ...)
{
    AgogeVerdict *verdict = &reading->verdict;
    /* The first is described, unless one about axes follows, which tells the user more. */
    if (verdict->misfits++ > 0 && misfit != AGOGE_MISFIT_AXES)
        return;
    va_list args;
    va_start(args, format);
    g_autofree char *text = agoge_format_va(format, args);
    va_end(args);
    verdict->text = agoge_describe(reading, access, "%s", text);
    verdict->misfit = misfit;
    verdict->access = access;
}

bool agoge_memory_is_input(const AgogeSceneMemory *memory)
{
    return memory->argument && agoge_draft_is_array(memory->argument) &&
           memory->argument->sizing.origin == AGOGE_ORIGIN_GIVEN &&
           memory->argument->param->use & AGOGE_USE_READ;
}

uint64_t agoge_find_ours(const AgogeReading *reading, AgogeInputs inputs)
{
    uint64_t ids = (uint64_t)inputs.groups << AGOGE_SLOT_GLOBAL |
                   (uint64_t)(inputs.items & ~inputs.groups) << AGOGE_SLOT_LOCAL;
    return (inputs.slots | ids) & reading->chosen;
}

/* Whether the spare work-items of a grid that was rounded up would miss a barrier, or write
 * more. */
static bool do_spares_show(AgogeReading *reading, unsigned d)
{
    AgogeScene *scene = reading->scene;
    AgogeInputs barrier = scene->inputs[scene->body->outline.barrier_guard];
    int64_t end = reading->grounds[d].value + scene->offset[d];
    for_each_access (access, reading->facts) {
        AgogeSum place = agoge_sum_expand(scene, access->offset);
        AgogeGoal goal = {access, .measures_id = true, .dimension = d};
        if (reading->grounds[d].ground != AGOGE_GROUND_GUARD &&
            agoge_reading_is_output(reading, access) && agoge_sum_has_global_id(&place, d) &&
            !scene->inputs[access->offset].has_data &&
            agoge_goal_estimate_highest(scene, &goal, 0) >= end)
            return true;
    }
    return (barrier.groups & barrier.items) >> d & 1;
}

static void check_groups(AgogeReading *reading, unsigned d)
{
    const AgogeSizeProposal *grid = &reading->grounds[d];
    int64_t global = agoge_scene_get(reading->scene, d);
    bool is_free = reading->grounds[AGOGE_SLOT_LOCAL + d].ground == AGOGE_GROUND_FREE;
    if (global % agoge_reading_get_grid_step(reading, d) != 0 ||
        (is_free && grid->ground && grid->value != global && do_spares_show(reading, d)))
        agoge_add_misfit(reading, AGOGE_MISFIT_GROUPS, NULL, "the last group is not full");
    if (grid->ground && agoge_reading_has_one_group(reading, d) &&
        global > agoge_reading_get_local(reading, d) &&
        agoge_body_knows_groups(reading->scene->body))
        agoge_add_misfit(reading, AGOGE_MISFIT_OTHER, grid->access, "all groups do the same work");
    /* A dimension of one work-item suggests that the data were meant to have another shape. */
    reading->verdict.unused_axes += grid->value == 1 && grid->ground != AGOGE_GROUND_GROUP &&
                                    grid->ground != AGOGE_GROUND_FACTOR;
}

/* `for (s = size / 2; s > 0; s /= 2)` drops a work-item whenever s is odd. */
static void check_tree(AgogeReading *reading, unsigned d)
{
    const AgogeScene *scene = reading->scene;
    unsigned slot = AGOGE_SLOT_LOCAL + d;
    int64_t side = agoge_scene_get(scene, slot);
    if (!(reading->chosen & AGOGE_BIT(slot)) || !(side & (side - 1)))
        return;
    for_each_access (access, reading->facts)
        for_each_node (node, scene->body)
            if ((node->op == AGOGE_OP_SHIFT_RIGHT || node->op == AGOGE_OP_DIVIDE) &&
                scene->inputs[node->a].slots & AGOGE_BIT(slot) &&
                scene->inputs[node->b].trips & scene->inputs[access->offset].trips) {
                agoge_add_misfit(reading, AGOGE_MISFIT_OTHER, access,
                                 "{line} halves a group whose size is no power of two");
                return;
            }
}

/* Sizes of ours must not shut out every store, as n = 2 does under `i > 0 && i < n - 1`. */
static void check_idle(AgogeReading *reading)
{
    const AgogeBodyAccess *idle = NULL;
    for_each_access (access, reading->facts) {
        if (!agoge_reading_is_output(reading, access))
            continue;
        uint64_t slots = reading->scene->inputs[access->guard].slots & AGOGE_ARGUMENT_SLOTS;
        if (!slots || slots & ~reading->chosen ||
            agoge_goal_get_highest(reading->scene, &(AgogeGoal){access}) >= 0)
            return;
        idle = access;
    }
    if (idle)
        agoge_add_misfit(reading, AGOGE_MISFIT_OTHER, idle, "no work-item gets to {line}");
}

static void count_choices(AgogeReading *reading)
{
    AgogeVerdict *verdict = &reading->verdict;
    for (unsigned slot = 0; slot < reading->scene->n_slots; slot++) {
        bool is_made_up =
            slot >= AGOGE_SLOT_ARGUMENT &&
            agoge_reading_get_owner(reading, slot)->contents.origin == AGOGE_ORIGIN_MADE_UP;
        verdict->guesses += is_made_up || reading->choices[slot].origin == AGOGE_ORIGIN_GUESSED;
        const AgogeSizeProposal *ground = &reading->grounds[slot];
        /* A stride that is a part of a row counts as much as one that skips rows. */
        verdict->inexact += ground->is_odd && ground->ground == AGOGE_GROUND_STRIDE
                                ? 2
                                : ground->is_odd || ground->ground == AGOGE_GROUND_END;
    }
}

/* Takes the work-item of `box` that makes `access` at the lowest offset, and adds a misfit if a
 * second work-item certainly makes `other` there too. */
static bool finds_race(AgogeReading *reading, const AgogeBodyAccess *access,
                       const AgogeBodyAccess *other, const AgogeBox *box)
{
    AgogeScene *scene = reading->scene;
    AgogeWitness one =
        agoge_goal_find_witness(scene, &(AgogeGoal){access, .box = box}, -1, AGOGE_VAST << 16);
    if (!one.is_found)
        return false;
    AgogeGoal same_place = {other, .sought = &one.values.low, .skipped = &one.item};
    AgogeWitness another = agoge_goal_find_witness(scene, &same_place, 1, -1);
    if (!another.is_found)
        return false;
    g_autofree char *first = agoge_scene_name_work_item(scene, &one.item, reading->facts->rank);
    g_autofree char *second =
        agoge_scene_name_work_item(scene, &another.item, reading->facts->rank);
    const AgogeSceneMemory *memory = agoge_reading_get_memory(reading, access);
    agoge_add_misfit(reading, AGOGE_MISFIT_OTHER, access,
                     "work-items %s and %s both write {array}[%" G_GINT64_FORMAT "] at {line}",
                     first, second, (int64_t)(one.values.low / memory->element_size));
    return true;
}

/* Whether a choice of ours affects the access. A grid that only covers the guards does not. */
static bool depends_on_ours(const AgogeReading *reading, AgogeInputs inputs)
{
    for_each_slot (slot, agoge_find_ours(reading, inputs))
        if (reading->grounds[slot].ground != AGOGE_GROUND_GUARD)
            return true;
    return false;
}

static bool is_plain_store(const AgogeReading *reading, const AgogeBodyAccess *access)
{
    AgogeInputs place = reading->scene->inputs[access->offset];
    return access->use == AGOGE_USE_WRITTEN && agoge_reading_is_output(reading, access) &&
           !agoge_reading_get_memory(reading, access)->is_image && !place.has_data &&
           !place.has_unknown;
}

/* Whether the place is read before this store, as by `+=`. Plain stores of a flag do no harm. */
static bool is_update(const AgogeReading *reading, const AgogeBodyAccess *store)
{
    for_each_access (access, reading->facts)
        if (access->memory == store->memory && access->offset == store->offset &&
            access->use == AGOGE_USE_READ && access < store)
            return true;
    return false;
}

/* Whether the kernel tests an id of this dimension for equality, as in `if (y == 0)`. */
static bool singles_out(const AgogeScene *scene, unsigned d)
{
    for_each_node (node, scene->body) {
        AgogeInputs inputs = scene->inputs[node - scene->body->nodes];
        if (node->op == AGOGE_OP_EQUAL && agoge_inputs_get_dimensions(inputs) >> d & 1)
            return true;
    }
    return false;
}

/* Whether several work-items write one place because its index ignores their dimension, as `out[x]`
 * does in a 2-D grid. */
static bool ignores_dimension(AgogeReading *reading, const AgogeBodyAccess *access, unsigned d)
{
    AgogeScene *scene = reading->scene;
    AgogeInputs place = scene->inputs[access->offset], guard = scene->inputs[access->guard];
    if (agoge_scene_get(scene, d) == 1 || reading->grounds[d].ground == AGOGE_GROUND_GROUP)
        return false;
    if (place.groups && !(agoge_inputs_get_dimensions(guard) >> d & 1))
        return true;
    if (guard.has_data || guard.has_unknown)
        return false;
    if (scene->body->outline.barrier.line)
        return guard.items & ~guard.groups & 1U << d &&
               agoge_scene_get(scene, d) > agoge_reading_get_local(reading, d);
    AgogeInterval ids =
        agoge_goal_get_range(scene, &(AgogeGoal){access, .measures_id = true, .dimension = d});
    return ids.high > ids.low && is_update(reading, access) && !singles_out(scene, d);
}

/* Whether two work-items write one place. Rows that overlap show at their ends, so the first
 * work-item and the last in each dimension are held against all others. */
static void check_race(AgogeReading *reading, const AgogeBodyAccess *access)
{
    AgogeScene *scene = reading->scene;
    AgogeInputs place = scene->inputs[access->offset];
    bool is_ours = depends_on_ours(reading, agoge_scene_get_access_inputs(scene, access));
    if (!is_plain_store(reading, access) || !agoge_choice_is_open(&reading->draft.grid) ||
        (place.groups && (!is_ours || finds_race(reading, access, access, NULL))))
        return;
    unsigned ignored = ~agoge_inputs_get_dimensions(place);
    for_each_slot (d, ignored & reading->chosen & AGOGE_GLOBAL_SLOTS)
        if (ignores_dimension(reading, access, d)) {
            agoge_add_misfit(
                reading, AGOGE_MISFIT_OTHER, access,
                "several work-items along %c write the same elements of '{array}' at {line}",
                (char)('x' + d));
            return;
        }
    for_each_slot (d, place.groups) {
        AgogeGoal goal = {access, .measures_id = true, .dimension = d};
        AgogeWide last = agoge_goal_estimate_highest(scene, &goal, 0) - scene->offset[d];
        int64_t local = agoge_reading_get_local(reading, d);
        AgogeBox box = agoge_box_whole(scene, AGOGE_NO_LOOP);
        box.sides[AGOGE_BOX_GROUP + d].low = MAX(last, 0) / local;
        box.sides[AGOGE_BOX_ITEM + d].low = MAX(last, 0) % local;
        if (finds_race(reading, access, access, &box))
            return;
        /* Swapping `a[i]` with `a[n - 1 - i]` is a race unless the grid covers only half. */
        for_each_access (other, reading->facts)
            if (other > access && other->memory == access->memory &&
                other->guard == access->guard && !scene->body->outline.barrier.line &&
                is_plain_store(reading, other) && is_update(reading, access) &&
                is_update(reading, other) && finds_race(reading, access, other, &box))
                return;
    }
}

void agoge_verify(AgogeReading *reading)
{
    g_autoptr(GArray) axes = agoge_list_axes(reading);
    agoge_check_rows(reading, axes);
    count_choices(reading);
    for (unsigned d = 0; d < reading->facts->rank; d++) {
        check_tree(reading, d);
        check_groups(reading, d);
    }
    for_each_slot (slot, reading->chosen & AGOGE_ARGUMENT_SLOTS)
        agoge_check_limit(reading, slot, axes);
    agoge_axes_add_local(reading, axes);
    for_each_in (const AgogeArrayAxis, axis, axes) {
        agoge_check_axes(reading, axis, axes);
        agoge_check_ends(reading, axis);
        for (const AgogeArrayAxis *other = (const AgogeArrayAxis *)axes->data; other < axis;
             other++)
            agoge_check_shapes(reading, other, axis);
    }
    for_each_access (access, reading->facts)
        if (reading->verdict.misfits == 0)
            check_race(reading, access);
    if (reading->verdict.misfits == 0)
        check_idle(reading);
}
