#include "infer/axes.h"

/* An index from unknown values that gets this far is bounded only by its type. */
#define BLIND (INT32_MAX / 2)
#define SMALL_SIZE 16

static void clear_axis(void *axis)
{
    g_array_unref(((AgogeArrayAxis *)axis)->walks);
}

GArray *agoge_axes_new(void)
{
    GArray *axes = g_array_new(FALSE, FALSE, sizeof(AgogeArrayAxis));
    g_array_set_clear_func(axes, clear_axis);
    return axes;
}

/* A quick range that may be too wide. Empty if the access never happens. */
static AgogeInterval enclose(AgogeScene *scene, const AgogeBodyAccess *access, const AgogeSum *sum)
{
    AgogeBox box = agoge_box_whole(scene, access->loop);
    return agoge_scene_assume(scene, &box, access->guard) ? agoge_sum_evaluate(scene, &box, sum)
                                                          : (AgogeInterval){1, 0};
}

/* Whether the walk may go anywhere, as `a[index[i]]` may and `a[index[i] & 63]` may not. */
static bool is_blind(AgogeScene *scene, const AgogeWalk *walk, int64_t step)
{
    AgogeInputs index = agoge_sum_get_inputs(&walk->index);
    AgogeInputs guard = scene->inputs[walk->access->guard];
    /* An id that a loop changes in a way that is not understood may end up anywhere. */
    for_each_term (term, &walk->index) {
        const AgogeNode *node = &scene->body->nodes[term->factors[0]];
        if (term->inputs.groups && term->inputs.has_unknown && node->op == AGOGE_OP_SELECT &&
            scene->inputs[node->c].trips && !scene->inputs[node->c].groups)
            return true;
    }
    if (!index.has_unknown && !index.has_data &&
        !(index.trips && (guard.has_unknown || guard.has_data)))
        return false;
    AgogeSlotValues saved = scene->slots;
    agoge_scene_try_all(scene, scene->open, SMALL_SIZE);
    bool is_unbounded = enclose(scene, walk->access, &walk->index).high / step >= BLIND;
    agoge_scene_restore(scene, &saved);
    return is_unbounded;
}

/* `a[i - 1]`, `a[i]` and `a[i + 1]` differ only by a constant, so they become one walk that
 * remembers the least and the greatest. */
static bool joins_walk(AgogeArrayAxis *axis, const AgogeWalk *walk)
{
    for_each_in (AgogeWalk, other, axis->walks)
        if (other->access->guard == walk->access->guard &&
            other->access->use == walk->access->use && other->width == walk->width &&
            !other->is_blind && agoge_sums_have_same_terms(&other->index, &walk->index)) {
            if (walk->index.constant > other->index.constant)
                other->access = walk->access;
            other->index.constant = MAX(other->index.constant, walk->index.constant);
            other->least_constant = MIN(other->least_constant, walk->index.constant);
            return true;
        }
    return false;
}

static void add_walk(AgogeScene *scene, GArray *axes, AgogeArrayAxis wanted, AgogeWalk *walk)
{
    AgogeArrayAxis *axis = NULL;
    for_each_in (AgogeArrayAxis, other, axes)
        if (other->memory == wanted.memory && other->first == wanted.first &&
            other->end == wanted.end && other->room == wanted.room)
            axis = other;
    if (!axis) {
        wanted.walks = g_array_new(FALSE, FALSE, sizeof(AgogeWalk));
        axis = &g_array_index(g_array_append_val(axes, wanted), AgogeArrayAxis, axes->len - 1);
    }
    axis->slots |= agoge_scene_get_access_inputs(scene, walk->access).slots;
    if (joins_walk(axis, walk))
        return;
    if (is_blind(scene, walk, axis->step)) {
        axis->is_blind = walk->is_blind = true;
        AgogeSum known = {.constant = walk->index.constant};
        for_each_term (term, &walk->index)
            if (!term->inputs.has_unknown && !term->inputs.has_data && !term->inputs.trips)
                known.terms[known.n_terms++] = *term;
        walk->index = known;
    }
    AgogeInputs movers = agoge_sum_get_inputs(&walk->index);
    walk->least_constant = walk->index.constant;
    walk->inputs = agoge_inputs_join(movers, scene->inputs[walk->access->guard]);
    /* The test of a do-while loop is no part of the guard. */
    for (uint32_t loop = walk->access->loop; loop != AGOGE_NO_LOOP;
         loop = scene->body->loops[loop].parent)
        if (movers.trips >> loop % 32 & 1)
            walk->inputs.slots |= scene->inputs[scene->body->loops[loop].again].slots;
    g_array_append_vals(axis->walks, walk, 1);
    axis->movers = agoge_inputs_join(axis->movers, movers);
    axis->inputs = agoge_inputs_join(axis->inputs, walk->inputs);
}

/* How many whole rows the constant of an index stands for. With rows of 8, that of `x + 8` is one
 * row. `7 - x` has none, nor has `x - 1`, which is the neighbour to the left and not the end of the
 * row above. */
static int64_t count_carried_rows(AgogeScene *scene, const AgogeBodyAccess *access,
                                  const AgogeSum *inner, int64_t row)
{
    if (inner->constant == 0 || inner->n_terms == 0)
        return (int64_t)agoge_floor_divide(inner->constant, row);
    AgogeInterval range = enclose(scene, access, inner);
    /* Pick a byte well within the row: the middle of a narrow range, or near its only end. */
    AgogeWide far = (AgogeWide)64 * row;
    bool has_low = range.low > inner->constant - far, has_high = range.high < inner->constant + far;
    AgogeWide inside = inner->constant + row / 2;
    if (!agoge_interval_is_empty(range) && has_low && range.high - range.low < 2 * row)
        inside = (range.low + range.high + 1) / 2;
    else if (!agoge_interval_is_empty(range) && has_low != has_high)
        inside = has_low ? range.low + row / 5 : range.high - row / 5;
    return (int64_t)agoge_floor_divide(inside, row);
}

void agoge_axes_add_row(AgogeReading *reading, GArray *axes, const AgogeBodyAccess *access,
                        const AgogeSum *index, int64_t row)
{
    const AgogeSceneMemory *memory = agoge_reading_get_memory(reading, access);
    AgogeWalk walk = {access, *index, access->size};
    walk.index.constant -= row * count_carried_rows(reading->scene, access, index, row);
    add_walk(reading->scene, axes,
             (AgogeArrayAxis){memory, .step = MIN(memory->element_size, row), .room = row}, &walk);
}

/* The sizes that a term is multiplied by. The grid's size in `i += get_global_size(0)` is left out,
 * since it says nothing about rows. */
static uint64_t get_sizes(const AgogeScene *scene, const AgogeBodyAccess *access,
                          const AgogeTerm *term)
{
    uint64_t loop_steps = scene->inputs[access->guard].slots & AGOGE_GLOBAL_SLOTS;
    return term->sizes & ~(agoge_inputs_get_dimensions(term->inputs) ? 0 : loop_steps);
}

typedef enum {
    STEP_NONE,
    STEP_LITERAL, /* `y * 1024` */
    STEP_SIZED,   /* `y * w` */
} Step;

/* Whether a term steps by whole rows. `group * 16 + item` on rows of 16 does so only by chance. */
static Step find_step(const AgogeScene *scene, const AgogeBodyAccess *access, const AgogeSum *sum,
                      const AgogeTerm *term, int64_t row)
{
    uint64_t sizes = get_sizes(scene, access, term);
    unsigned own = agoge_inputs_get_dimensions(term->inputs), within = 0;
    if (term->coefficient % row != 0)
        return STEP_NONE;
    for_each_term (other, sum) {
        if (other->coefficient % row == 0)
            continue;
        if (sizes && get_sizes(scene, access, other) == sizes)
            return STEP_NONE;
        within |= agoge_inputs_get_dimensions(other->inputs);
    }
    if (sizes)
        return STEP_SIZED;
    bool is_row = ABS(term->coefficient) == row && !term->sizes;
    return !(own & within) && (is_row || (own && within)) ? STEP_LITERAL : STEP_NONE;
}

/* Whether a product of arguments picks such a row, as `layer * w` does in `a[layer * w + i]`. */
static bool passes_row(AgogeReading *reading, const AgogeRowStride *stride, int64_t row)
{
    AgogeScene *scene = reading->scene;
    for (unsigned i = 0; stride->is_passed && i < stride->product.n_factors; i++) {
        AgogeTerm rest = stride->product;
        /* The index must be one that the user gave: the h of `a[i - w * h]` is a size. */
        unsigned slot = scene->slot_of[rest.factors[i]];
        bool is_size = slot && (reading->chosen | scene->open) & AGOGE_BIT(slot);
        rest.factors[i] = AGOGE_EXPR_ONE;
        if (!is_size && agoge_term_evaluate(scene, &rest) == row)
            return true;
    }
    return false;
}

/* How the accesses of a buffer step along each axis. One more axis, of one element, follows the
 * last. */
typedef struct {
    Step steps[AGOGE_MAX_RANK + 1];
    bool has_passed_row;
} Cuts;

static Cuts find_cuts(AgogeReading *reading, unsigned index)
{
    AgogeScene *scene = reading->scene;
    const AgogeSceneMemory *memory = &scene->memories[index];
    Cuts cuts = {0};
    for_each_access (access, reading->facts) {
        if (access->memory != index || memory->shape.rank < 2)
            continue;
        AgogeSum sum = agoge_sum_expand(scene, access->offset);
        for_each_term (term, &sum)
            for (unsigned axis = memory->shape.rank; axis > 0 && agoge_inputs_vary(term->inputs);
                 axis--) {
                int64_t row = agoge_memory_get_row(memory, axis);
                Step step = find_step(scene, access, &sum, term, row);
                if (step == STEP_LITERAL && (row == memory->element_size || row == memory->size))
                    step = STEP_NONE;
                cuts.steps[axis] = MAX(cuts.steps[axis], step);
                if (step)
                    break;
            }
    }
    for_each_in (AgogeRowStride, stride, reading->facts->strides)
        for (unsigned axis = 1; stride->access->memory == index && axis < memory->shape.rank;
             axis++)
            if (passes_row(reading, stride, agoge_memory_get_row(memory, axis))) {
                cuts.steps[axis] = STEP_SIZED;
                cuts.has_passed_row = true;
            }
    return cuts;
}

bool agoge_reading_steps_by_rows(AgogeReading *reading, unsigned memory)
{
    Cuts cuts = find_cuts(reading, memory);
    for (unsigned axis = 0; axis <= AGOGE_MAX_RANK; axis++)
        if (cuts.steps[axis])
            return true;
    return false;
}

/* The axis that a term moves along: the highest by whose rows it steps. */
static unsigned find_level(const AgogeScene *scene, const AgogeBodyAccess *access, const Cuts *cuts,
                           const AgogeSum *sum, const AgogeTerm *term)
{
    const AgogeSceneMemory *memory = &scene->memories[access->memory];
    for (unsigned axis = memory->shape.rank; axis > 0; axis--) {
        int64_t row = agoge_memory_get_row(memory, axis);
        if (cuts->steps[axis] && find_step(scene, access, sum, term, row) >= cuts->steps[axis])
            return axis;
        if (cuts->steps[axis] == STEP_LITERAL && term->coefficient % row == 0)
            return axis;
    }
    return 0;
}

/* Shares out an access's terms and its constant among the axes. Axes with no cut between them
 * become one. */
static void add_access(AgogeReading *reading, GArray *axes, const AgogeBodyAccess *access,
                       Cuts cuts)
{
    AgogeScene *scene = reading->scene;
    const AgogeSceneMemory *memory = agoge_reading_get_memory(reading, access);
    AgogeSum sum = agoge_sum_expand(scene, access->offset);
    unsigned rank = memory->shape.rank, levels[AGOGE_MAX_TERMS], highest = 0;
    for (unsigned i = 0; i < sum.n_terms; i++) {
        levels[i] = find_level(scene, access, &cuts, &sum, &sum.terms[i]);
        highest = MAX(highest, levels[i]);
    }
    /* In a 1-D grid, `a[id]` runs through all rows as one axis, whatever other accesses do. */
    bool is_flat = reading->facts->rank == 1 && agoge_sum_get_inputs(&sum).groups;
    if (highest == 0 && is_flat && !cuts.has_passed_row)
        cuts = (Cuts){0};

    int64_t rest = sum.constant;
    for (unsigned first = 0, end; first <= rank; first = end) {
        for (end = first + 1; end <= rank && !cuts.steps[end];)
            end++;
        AgogeArrayAxis axis = {memory, first, MIN(end, rank), agoge_memory_get_row(memory, first),
                               agoge_memory_get_row(memory, MIN(end, rank))};
        AgogeWalk walk = {access, {.constant = rest}, first ? axis.step : access->size};
        for (unsigned i = 0; i < sum.n_terms; i++)
            if (levels[i] == first)
                walk.index.terms[walk.index.n_terms++] = sum.terms[i];
        rest =
            end > rank ? 0 : axis.room * count_carried_rows(scene, access, &walk.index, axis.room);
        walk.index.constant -= rest;
        add_walk(scene, axes, axis, &walk);
    }
}

static void add_array(AgogeReading *reading, GArray *axes, unsigned index)
{
    const AgogeSceneMemory *memory = &reading->scene->memories[index];
    Cuts cuts = memory->is_image ? (Cuts){0} : find_cuts(reading, index);
    for_each_access (access, reading->facts) {
        if (access->memory != index)
            continue;
        if (!memory->is_image)
            add_access(reading, axes, access, cuts);
        else if (access->axis < memory->shape.rank)
            add_walk(reading->scene, axes,
                     (AgogeArrayAxis){memory, access->axis, access->axis + 1, 1,
                                      (int64_t)memory->shape.size[access->axis]},
                     &(AgogeWalk){access, agoge_sum_expand(reading->scene, access->offset), 1});
    }
}

GArray *agoge_list_axes(AgogeReading *reading)
{
    GArray *axes = agoge_axes_new();
    for_each_in (unsigned, index, reading->facts->arrays) {
        const AgogeSceneMemory *memory = &reading->scene->memories[*index];
        if (memory->size > 0 && memory->space != AGOGE_SPACE_LOCAL)
            add_array(reading, axes, *index);
    }
    return axes;
}

void agoge_axes_add_local(AgogeReading *reading, GArray *axes)
{
    const AgogeScene *scene = reading->scene;
    for (unsigned i = 0; i < scene->body->outline.n_params + scene->body->n_arrays; i++)
        if (scene->memories[i].space == AGOGE_SPACE_LOCAL && scene->memories[i].size > 0)
            add_array(reading, axes, i);
}

unsigned agoge_axis_count_parts(const AgogeArrayAxis *axis)
{
    unsigned count = 0;
    for (unsigned i = axis->first; i < axis->end; i++)
        count += axis->memory->shape.size[i] > 1;
    return count;
}

AgogeWide agoge_axis_get_reach(AgogeScene *scene, const AgogeArrayAxis *axis,
                               const AgogeWalk **farthest)
{
    AgogeWide reach = 0;
    for_each_in (const AgogeWalk, walk, axis->walks) {
        AgogeGoal goal = {walk->access, &walk->index};
        AgogeWide end = agoge_goal_estimate_highest(scene, &goal, -walk->width) + walk->width;
        if (farthest && (end > reach || walk == (const AgogeWalk *)axis->walks->data))
            *farthest = walk;
        reach = MAX(reach, end);
    }
    return reach;
}

bool agoge_walk_passes_end(AgogeScene *scene, const AgogeWalk *walk, const AgogeArrayAxis *axis)
{
    AgogeGoal goal = {walk->access, &walk->index};
    return agoge_goal_find_witness(scene, &goal, 1, axis->room - walk->width).is_found;
}

bool agoge_axis_is_sampled(const AgogeArrayAxis *axis)
{
    return axis->memory->is_image && axis->memory->argument->param->use == AGOGE_USE_READ;
}

bool agoge_axis_has_gaps(const AgogeArrayAxis *axis)
{
    int64_t least_step = INT64_MAX, first = INT64_MAX, end = INT64_MIN;
    for_each_in (const AgogeWalk, walk, axis->walks) {
        for_each_term (term, &walk->index)
            least_step = MIN(least_step, ABS(term->coefficient));
        first = MIN(first, walk->least_constant);
        end = MAX(end, walk->index.constant + walk->width);
    }
    return least_step < INT64_MAX && least_step > MAX(end - first, axis->step);
}
