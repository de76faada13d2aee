/* Holds a reading against the contract: the given arrays are exactly the problem. Only what follows
 * from our own choices is a misfit. What the user set is theirs to decide. */
#include "lib/infer/axes.h"
#include "lib/infer/guards.h"
#include "model/text.h"

static G_GNUC_PRINTF(4, 5) void add_misfit(AgogeReading *reading, AgogeMisfit misfit,
                                           const AgogeTouch *touch, const char *format, ...)
{
    AgogeVerdict *verdict = &reading->verdict;
    if (verdict->misfits++ > 0 && misfit != AGOGE_MISFIT_AXES)
        return;
    va_list args;
    va_start(args, format);
    g_free(verdict->text);
    verdict->text = agoge_format_va(format, args);
    va_end(args);
    verdict->misfit = misfit;
    verdict->touch = touch;
}

static bool is_input(const AgogeMemory *memory)
{
    return memory->argument && agoge_draft_is_array(memory->argument) &&
           memory->argument->sizing.origin == AGOGE_ORIGIN_GIVEN &&
           memory->argument->param->use & AGOGE_USE_READ;
}

/* The slots that decide how far these inputs go, and that we chose. */
static uint64_t find_ours(const AgogeReading *reading, AgogeInputs inputs)
{
    uint64_t ids = (uint64_t)inputs.groups << AGOGE_SLOT_GLOBAL |
                   (uint64_t)(inputs.items & ~inputs.groups) << AGOGE_SLOT_LOCAL;
    return (inputs.slots | ids) & reading->chosen;
}

/* Those of them that tell the kernel the size of this axis. What it then leaves out, such as a
 * border, is its own business. */
static uint64_t find_telling(const AgogeReading *reading, const AgogeArrayAxis *axis)
{
    int64_t size = agoge_axis_get_size(axis);
    uint64_t slots = 0;
    for_each_slot (slot, find_ours(reading, axis->inputs) | (axis->slots & reading->chosen)) {
        const AgogeProposal *ground = &reading->grounds[slot];
        bool is_part =
            ground->ground == AGOGE_GROUND_STRIDE || ground->ground == AGOGE_GROUND_FACTOR;
        if (ground->ground == AGOGE_GROUND_GUARD || ground->ground == AGOGE_GROUND_FREE)
            continue;
        if (ground->value == size || ground->axis_size == size ||
            (is_part && axis->first == 0 && agoge_axis_count_parts(axis) > 1 &&
             size % ground->value == 0))
            slots |= AGOGE_BIT(slot);
    }
    return slots;
}

static char *name_axis(const AgogeArrayAxis *axis)
{
    const char *part = axis->first > 1                        ? "slices of"
                       : axis->first == 1                     ? "rows of"
                       : axis->end < axis->memory->shape.rank ? "elements in each row of"
                                                              : "elements of";
    return g_strdup_printf("%" G_GINT64_FORMAT " %s '%s'", agoge_axis_get_size(axis), part,
                           axis->memory->name);
}

/* It is ours if smaller choices make it smaller. */
static void check_overrun(AgogeReading *reading, const AgogeArrayAxis *axis, AgogeWide reach,
                          const AgogeWalk *walk)
{
    AgogeScene *scene = reading->scene;
    uint64_t telling = find_telling(reading, axis);
    AgogeSlotValues saved;
    agoge_scene_save(scene, &saved);
    for_each_slot (slot, find_ours(reading, axis->inputs)) {
        const AgogeProposal *ground = &reading->grounds[slot];
        bool is_exact = telling & AGOGE_BIT(slot) || ground->ground == AGOGE_GROUND_GUARD ||
                        ground->ground == AGOGE_GROUND_TILE;
        int64_t value = is_exact ? ground->value : ground->value / 2;
        int64_t unit = slot < AGOGE_SLOT_LOCAL ? agoge_reading_get_local(reading, slot) : 1;
        agoge_scene_try(scene, slot, MAX(value / unit, 1) * unit);
    }
    AgogeWide less = agoge_axis_get_reach(scene, axis, NULL);
    agoge_scene_restore(scene, &saved);

    bool is_rounded = false;
    for_each_slot (slot, find_ours(reading, axis->inputs) & AGOGE_GLOBAL_SLOTS)
        is_rounded |= reading->grounds[slot].value < agoge_reading_get_local(reading, slot) &&
                      reading->grounds[AGOGE_SLOT_LOCAL + slot].ground;
    g_autofree char *name = name_axis(axis);
    if (less < reach || is_rounded)
        add_misfit(reading, AGOGE_MISFIT_OVERRUN, walk->touch, "%s goes past the %s",
                   agoge_reading_name_line(reading, walk->touch->spot), name);
    else
        reading->verdict.overruns++;
}

/* Whether larger choices would get to elements that are now left out. */
static bool is_cut_short(AgogeReading *reading, const AgogeArrayAxis *axis, AgogeWide reach)
{
    AgogeScene *scene = reading->scene;
    uint64_t free = find_ours(reading, axis->inputs) & ~find_telling(reading, axis);
    AgogeWide last = axis->room - 1;
    bool finds_more = false;
    AgogeSlotValues saved;
    agoge_scene_save(scene, &saved);
    for_each_slot (slot, free) {
        AgogeGround ground = reading->grounds[slot].ground;
        if (ground != AGOGE_GROUND_TILE && (ground != AGOGE_GROUND_FREE || !axis->movers.groups))
            agoge_scene_try(scene, slot, 2 * agoge_scene_get(scene, slot));
    }
    for_each_slot (d, free & AGOGE_GLOBAL_SLOTS) {
        if (reading->grounds[d].ground != AGOGE_GROUND_GUARD)
            continue;
        int64_t global = agoge_scene_get(scene, d), local = agoge_reading_get_local(reading, d);
        agoge_scene_try(scene, d, AGOGE_VAST);
        AgogeGuard guard = agoge_find_guard(reading, d);
        agoge_scene_try(scene, d, guard.touch ? agoge_round_up(guard.end, local) : global);
    }
    for_each_in (const AgogeWalk, walk, axis->walks) {
        AgogeGoal goal = {walk->touch, &walk->index, .ceiling = &last};
        finds_more |=
            free && agoge_goal_estimate_highest(scene, &goal, -walk->width) > reach - walk->width;
    }
    agoge_scene_restore(scene, &saved);
    return finds_more;
}

/* A filter of 3 by 3 that is written out in the kernel takes no table of 25. */
static bool is_too_long(const AgogeReading *reading, const AgogeArrayAxis *axis, AgogeWide reach)
{
    int64_t widest = 0;
    uint64_t given = axis->slots & AGOGE_ARGUMENT_SLOTS & ~reading->chosen;
    for_each_in (const AgogeWalk, walk, axis->walks)
        for (unsigned i = 0; i < walk->index.n_terms; i++)
            widest = MAX(widest, ABS(walk->index.terms[i].coefficient));
    return axis->end == axis->memory->shape.rank && widest > 0 && reach > widest &&
           axis->room - reach >= widest + (axis->first > 0) && !given &&
           !find_telling(reading, axis) && agoge_choice_is_open(&reading->draft.grid);
}

static void check_tail(AgogeReading *reading, const AgogeArrayAxis *axis, AgogeWide reach,
                       const AgogeWalk *walk)
{
    /* An access with a flat id need not cover what those with rows do. */
    bool is_aside = axis->room == axis->memory->size && axis->first == 0 &&
                    !axis->memory->is_image &&
                    agoge_reading_steps_by_rows(reading, walk->touch->memory);
    if (!is_input(axis->memory) || axis->is_blind || axis->movers.has_data ||
        axis->movers.has_unknown || is_aside)
        return;
    for_each_in (const AgogeWalk, other, axis->walks) {
        AgogeGoal goal = {other->touch, &other->index};
        reach = MAX(reach, agoge_goal_get_highest(reading->scene, &goal) + other->width);
    }
    if (reach >= axis->room ||
        !(is_cut_short(reading, axis, reach) || is_too_long(reading, axis, reach)))
        return;
    g_autofree char *name = name_axis(axis);
    add_misfit(reading, AGOGE_MISFIT_TAIL, walk->touch,
               "%s gets to only %" G_GINT64_FORMAT " of the %s",
               agoge_reading_name_line(reading, walk->touch->spot),
               (int64_t)((reach + axis->step - 1) / axis->step), name);
}

static void check_ends(AgogeReading *reading, const AgogeArrayAxis *axis)
{
    const AgogeWalk *walk;
    if (axis->walks->len == 0)
        return;
    AgogeWide reach = agoge_axis_get_reach(reading->scene, axis, &walk);
    if (reach < axis->room)
        check_tail(reading, axis, reach, walk);
    if (reach <= axis->room || agoge_axis_is_sampled(axis))
        return;
    /* What is only roughly known may seem to pass an end that it keeps to. */
    AgogeBox witness;
    AgogeInterval places;
    bool is_rough = axis->movers.has_unknown || axis->memory->space == AGOGE_SPACE_LOCAL;
    if (!is_rough ||
        agoge_goal_find_witness(reading->scene, &(AgogeGoal){walk->touch, &walk->index}, 1,
                                axis->room - walk->width, &witness, &places))
        check_overrun(reading, axis, reach, walk);
}

/* A stride that is no row of the array, if something steps by less beside it. */
static const AgogeTerm *find_stride(const AgogeSum *sum)
{
    for_each_term (term, sum)
        for_each_term (inner, sum) {
            unsigned own = agoge_inputs_get_dimensions(term->inputs);
            unsigned within = agoge_inputs_get_dimensions(inner->inputs);
            bool is_row = term->sizes & AGOGE_ARGUMENT_SLOTS ||
                          (own && !(own & within) && (within || term->sizes));
            if (is_row && ABS(inner->coefficient) < ABS(term->coefficient) &&
                agoge_inputs_vary(term->inputs) && agoge_inputs_vary(inner->inputs))
                return term;
        }
    return NULL;
}

/* A stride that the user gave stands, but is likely a slip. */
static void check_strides(AgogeReading *reading, unsigned index)
{
    const AgogeMemory *memory = &reading->scene->memories[index];
    if (!agoge_memory_has_rows(memory) || !is_input(memory) ||
        agoge_reading_steps_by_rows(reading, index))
        return;
    for_each_touch (reading, touch) {
        AgogeSum sum = agoge_sum_expand(reading->scene, touch->offset);
        const AgogeTerm *term = touch->memory == index ? find_stride(&sum) : NULL;
        if (!term)
            continue;
        g_autofree char *text = g_strdup_printf(
            "%s steps by %" G_GINT64_FORMAT " through '%s', which has rows of %zu",
            agoge_reading_name_line(reading, touch->spot),
            ABS(term->coefficient) / memory->element_size, memory->name, memory->shape.size[0]);
        if (term->sizes ? term->sizes & reading->chosen
                        : agoge_choice_is_open(&reading->draft.grid))
            add_misfit(reading, AGOGE_MISFIT_ROWS, touch, "%s", text);
        else if (reading->facts->rank == 2 && memory->shape.rank == 2)
            reading->verdict.warning = g_string_chunk_insert_const(reading->facts->texts, text);
        return;
    }
}

/* Whether each axis of `coarse` is one or more axes of `fine`. */
static bool refines(const AgogeArrayAxis *fine, const AgogeArrayAxis *coarse)
{
    size_t row = 1, other = 1;
    for (unsigned axis = coarse->first, next = fine->first; axis < coarse->end; axis++) {
        row *= coarse->memory->shape.size[axis];
        while (other < row && next < fine->end)
            other *= fine->memory->shape.size[next++];
        if (other != row)
            return false;
    }
    return true;
}

static const AgogeWalk *find_shared_walk(const AgogeArrayAxis *a, const AgogeArrayAxis *b)
{
    for_each_in (const AgogeWalk, walk, a->walks)
        for_each_in (const AgogeWalk, other, b->walks) {
            AgogeSum scaled = other->index;
            for (unsigned i = 0; i < scaled.n_terms; i++)
                scaled.terms[i].coefficient =
                    (int64_t)((AgogeWide)scaled.terms[i].coefficient * a->step / b->step);
            if (scaled.n_terms > 0 && agoge_sums_have_same_terms(&walk->index, &scaled))
                return walk;
        }
    return NULL;
}

static void check_shapes(AgogeReading *reading, const AgogeArrayAxis *a, const AgogeArrayAxis *b)
{
    if (a->memory == b->memory || !is_input(a->memory) || !is_input(b->memory) ||
        agoge_axis_get_size(a) != agoge_axis_get_size(b) || refines(a, b) || refines(b, a))
        return;
    const AgogeWalk *walk = find_shared_walk(a, b);
    uint64_t given = a->inputs.slots & reading->facts->limits & ~reading->chosen;
    if (!walk || given || !find_ours(reading, a->inputs))
        return;
    g_autofree char *first = agoge_shape_to_text(&a->memory->shape);
    g_autofree char *second = agoge_shape_to_text(&b->memory->shape);
    add_misfit(reading, AGOGE_MISFIT_SHAPES, walk->touch,
               "%s has one index for '%s' (%s) and '%s' (%s)",
               agoge_reading_name_line(reading, walk->touch->spot), a->memory->name, first,
               b->memory->name, second);
}

/* How many of the axes that it runs together the kernel is not told of. */
static unsigned count_hidden(const AgogeReading *reading, const AgogeArrayAxis *axis,
                             const GArray *axes)
{
    unsigned parts = agoge_axis_count_parts(axis), told = 0;
    for_each_slot (slot, axis->slots & reading->chosen)
        for (unsigned i = axis->first; i < axis->end; i++)
            if (reading->grounds[slot].ground == AGOGE_GROUND_FACTOR &&
                reading->grounds[slot].value == (int64_t)axis->memory->shape.size[i]) {
                told++;
                break;
            }
    for_each_in (const AgogeArrayAxis, other, axes)
        if (agoge_axis_count_parts(other) == 1 && is_input(other->memory) &&
            agoge_axis_get_size(other) == agoge_axis_get_size(axis))
            return 0;
    return parts > told + 1 ? parts - told - 1 : 0;
}

/* A read at another place than the work-item's own: shifted, clamped, or in a window. */
static const AgogeTouch *find_neighbour(AgogeReading *reading, const AgogeMemory *memory)
{
    const AgogeNode *nodes = reading->facts->body->nodes;
    for_each_touch (reading, touch) {
        if (agoge_reading_get_memory(reading, touch) != memory || touch->use != AGOGE_USE_READ)
            continue;
        AgogeSum sum = agoge_sum_expand(reading->scene, touch->offset);
        bool is_shifted = sum.constant < 0;
        for_each_term (term, &sum) {
            AgogeOp op = nodes[term->factors[0]].op;
            is_shifted |=
                term->inputs.groups && (op == AGOGE_OP_MIN || op == AGOGE_OP_MAX ||
                                        op == AGOGE_OP_SELECT || op == AGOGE_OP_REMAINDER);
            is_shifted |= term->inputs.groups && term->inputs.items &&
                          sum.constant >= ABS(term->coefficient) && term->sizes;
            for_each_term (other, &sum)
                is_shifted |= term->inputs.groups && op == AGOGE_OP_GLOBAL_ID &&
                              other->inputs.trips &&
                              ABS(term->coefficient) == ABS(other->coefficient);
        }
        if (is_shifted)
            return touch;
    }
    return NULL;
}

/* As `a[2 * y * w + x]` has between its rows. */
static bool has_gaps(const AgogeArrayAxis *axis)
{
    int64_t least_step = INT64_MAX, first = INT64_MAX, end = INT64_MIN;
    for_each_in (const AgogeWalk, walk, axis->walks) {
        for (unsigned i = 0; i < walk->index.n_terms; i++)
            least_step = MIN(least_step, ABS(walk->index.terms[i].coefficient));
        first = MIN(first, walk->least_constant);
        end = MAX(end, walk->index.constant + walk->width);
    }
    return least_step < INT64_MAX && least_step > MAX(end - first, axis->step);
}

static void check_rows(AgogeReading *reading, const GArray *axes)
{
    g_clear_pointer(&reading->verdict.text, g_free);
    reading->verdict = (AgogeVerdict){0};
    for_each_slot (slot, reading->chosen)
        reading->verdict.collapses += reading->grounds[slot].is_collapsed;
    for_each_in (unsigned, index, reading->facts->arrays)
        check_strides(reading, *index);
    for_each_in (const AgogeArrayAxis, axis, axes) {
        if (!is_input(axis->memory) || axis->memory->is_image)
            continue;
        unsigned parts = agoge_axis_count_parts(axis);
        reading->verdict.oddities += parts > 1 ? parts - 1 : 0;
        reading->verdict.detours += has_gaps(axis) ? 1 + (axis->first > 0) : 0;
    }
}

void agoge_verify_rows(AgogeReading *reading)
{
    g_autoptr(GArray) axes = agoge_list_axes(reading);
    check_rows(reading, axes);
}

static void check_axes(AgogeReading *reading, const AgogeArrayAxis *axis, const GArray *axes)
{
    bool has_our_stride = false;
    for_each_slot (slot, axis->slots & reading->chosen)
        has_our_stride |= reading->grounds[slot].ground == AGOGE_GROUND_STRIDE;
    if (reading->facts->rank < 2 || !has_our_stride || !is_input(axis->memory) ||
        axis->memory->shape.rank < 3 || count_hidden(reading, axis, axes) == 0)
        return;
    const AgogeTouch *touch = find_neighbour(reading, axis->memory);
    if (touch)
        add_misfit(reading, AGOGE_MISFIT_AXES, touch,
                   "%s looks at neighbours in '%s', but steps along fewer axes than it has",
                   agoge_reading_name_line(reading, touch->spot), axis->memory->name);
}

/* Whether somebody else certainly writes where the lowest offset of `box` is written. */
static bool finds_race(AgogeReading *reading, const AgogeTouch *touch, const AgogeBox *box)
{
    AgogeScene *scene = reading->scene;
    AgogeBox items[2];
    AgogeInterval place, distance;
    if (!agoge_goal_find_witness(scene, &(AgogeGoal){touch, .box = box}, -1, AGOGE_VAST << 16,
                                 &items[0], &place) ||
        !agoge_goal_find_witness(scene, &(AgogeGoal){touch, .sought = &place.low, .skipped = items},
                                 1, -1, &items[1], &distance))
        return false;
    g_autofree char *first = agoge_scene_name_work_item(scene, &items[0], reading->facts->rank);
    g_autofree char *second = agoge_scene_name_work_item(scene, &items[1], reading->facts->rank);
    const AgogeMemory *memory = agoge_reading_get_memory(reading, touch);
    add_misfit(reading, AGOGE_MISFIT_RACE, touch,
               "work-items %s and %s both write %s[%" G_GINT64_FORMAT "] at %s", first, second,
               memory->name, (int64_t)(place.low / memory->element_size),
               agoge_reading_name_line(reading, touch->spot));
    return true;
}

/* A grid that only covers the guards adds nothing to what the kernel does with the user's sizes. */
static bool has_our_say(const AgogeReading *reading, AgogeInputs inputs)
{
    for_each_slot (slot, find_ours(reading, inputs))
        if (reading->grounds[slot].ground != AGOGE_GROUND_GUARD)
            return true;
    return false;
}

/* Rows that overlap show at their ends, so the first work-item and the last in each dimension are
 * held against all others. */
static void check_race(AgogeReading *reading, const AgogeTouch *touch)
{
    AgogeScene *scene = reading->scene;
    AgogeInputs inputs = scene->inputs[touch->offset];
    if (touch->use != AGOGE_USE_WRITTEN || !agoge_reading_is_output(reading, touch) ||
        agoge_reading_get_memory(reading, touch)->is_image || inputs.has_data ||
        inputs.has_unknown || !inputs.groups || !agoge_choice_is_open(&reading->draft.grid) ||
        !has_our_say(reading, agoge_scene_get_touch_inputs(scene, touch)) ||
        finds_race(reading, touch, NULL))
        return;
    unsigned unheeded = ~agoge_inputs_get_dimensions(agoge_scene_get_touch_inputs(scene, touch));
    for_each_slot (d, unheeded & reading->chosen & AGOGE_GLOBAL_SLOTS)
        if (agoge_scene_get(scene, d) > 1 && reading->grounds[d].ground != AGOGE_GROUND_GROUP) {
            add_misfit(reading, AGOGE_MISFIT_RACE, touch,
                       "all work-items along %c write the same elements of '%s' at %s", "xyz"[d],
                       agoge_reading_get_memory(reading, touch) -> name,
                       agoge_reading_name_line(reading, touch->spot));
            return;
        }
    for_each_slot (d, inputs.groups) {
        AgogeGoal goal = {touch, .measures_id = true, .dimension = d};
        AgogeWide last = agoge_goal_estimate_highest(scene, &goal, 0) - scene->offset[d];
        int64_t local = agoge_reading_get_local(reading, d);
        AgogeBox box = agoge_box_whole(scene, AGOGE_NO_LOOP);
        box.sides[AGOGE_BOX_GROUP + d].low = (int64_t)(MAX(last, 0) / local);
        box.sides[AGOGE_BOX_ITEM + d].low = (int64_t)(MAX(last, 0) % local);
        if (finds_race(reading, touch, &box))
            return;
    }
}

/* Whether work-items past the end would leave the others at a barrier, or add to an output. */
static bool do_spares_show(AgogeReading *reading, unsigned d)
{
    AgogeScene *scene = reading->scene;
    AgogeInputs barrier = scene->inputs[scene->body->outline.barrier_guard];
    int64_t end = reading->grounds[d].value + scene->offset[d];
    for_each_touch (reading, touch) {
        AgogeSum place = agoge_sum_expand(scene, touch->offset);
        AgogeGoal goal = {touch, .measures_id = true, .dimension = d};
        if (reading->grounds[d].ground != AGOGE_GROUND_GUARD &&
            agoge_reading_is_output(reading, touch) && agoge_sum_has_global_id(&place, d) &&
            !scene->inputs[touch->offset].has_data &&
            agoge_goal_estimate_highest(scene, &goal, 0) >= end)
            return true;
    }
    return (barrier.groups & barrier.items) >> d & 1;
}

static void check_groups(AgogeReading *reading, unsigned d)
{
    const AgogeProposal *grid = &reading->grounds[d];
    int64_t global = agoge_scene_get(reading->scene, d);
    bool is_free = reading->grounds[AGOGE_SLOT_LOCAL + d].ground == AGOGE_GROUND_FREE;
    if (global % agoge_reading_get_grid_step(reading, d) != 0 ||
        (is_free && grid->ground && grid->value != global && do_spares_show(reading, d)))
        add_misfit(reading, AGOGE_MISFIT_GROUPS, NULL, "the last group is not full");
    if (grid->ground && agoge_reading_has_one_group(reading, d) &&
        global > agoge_reading_get_local(reading, d) &&
        agoge_body_knows_groups(reading->scene->body))
        add_misfit(reading, AGOGE_MISFIT_RACE, grid->touch, "all groups do the same work");
    reading->verdict.oddities += grid->value == 1 && grid->ground != AGOGE_GROUND_GROUP &&
                                 grid->ground != AGOGE_GROUND_FACTOR;
}

static void count_choices(AgogeReading *reading)
{
    AgogeVerdict *verdict = &reading->verdict;
    for (unsigned slot = 0; slot < reading->scene->n_slots; slot++) {
        bool is_made_up =
            slot >= AGOGE_SLOT_ARGUMENT &&
            agoge_reading_get_owner(reading, slot)->contents.origin == AGOGE_ORIGIN_MADE_UP;
        verdict->guesses += is_made_up || reading->choices[slot].origin == AGOGE_ORIGIN_GUESSED;
        const AgogeProposal *ground = &reading->grounds[slot];
        /* A stride that cuts rows apart weighs as much as one that skips rows. */
        verdict->detours += ground->is_odd && ground->ground == AGOGE_GROUND_STRIDE
                                ? 2
                                : ground->is_odd || ground->ground == AGOGE_GROUND_END;
    }
}

void agoge_verify(AgogeReading *reading)
{
    AgogeScene *scene = reading->scene;
    g_autoptr(GArray) axes = agoge_list_axes(reading);
    check_rows(reading, axes);
    count_choices(reading);
    for (unsigned d = 0; d < reading->facts->rank; d++)
        check_groups(reading, d);
    for (unsigned i = 0; i < scene->body->outline.n_params + scene->body->n_arrays; i++)
        if (scene->memories[i].space == AGOGE_SPACE_LOCAL && scene->memories[i].size > 0)
            agoge_axes_add_array(reading, axes, i);
    for_each_in (const AgogeArrayAxis, axis, axes) {
        check_axes(reading, axis, axes);
        check_ends(reading, axis);
        for (const AgogeArrayAxis *other = (const AgogeArrayAxis *)axes->data; other < axis;
             other++)
            check_shapes(reading, other, axis);
    }
    for_each_touch (reading, touch)
        if (reading->verdict.misfits == 0)
            check_race(reading, touch);
}
