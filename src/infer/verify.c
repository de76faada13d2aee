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
    g_free(verdict->text);
    verdict->text = agoge_format_va(format, args);
    va_end(args);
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
    reading->verdict.oddities += grid->value == 1 && grid->ground != AGOGE_GROUND_GROUP &&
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
                                 "%s halves a group whose size is no power of two",
                                 agoge_name_line(reading, access));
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
        agoge_add_misfit(reading, AGOGE_MISFIT_OTHER, idle, "no work-item gets to %s",
                         agoge_name_line(reading, idle));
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
        verdict->detours += ground->is_odd && ground->ground == AGOGE_GROUND_STRIDE
                                ? 2
                                : ground->is_odd || ground->ground == AGOGE_GROUND_END;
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
            agoge_check_race(reading, access);
    if (reading->verdict.misfits == 0)
        check_idle(reading);
}
