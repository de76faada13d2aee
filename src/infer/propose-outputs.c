/* Proposals for numbers that the end of no given array decides: a grid that only the rows of an
 * output or a clamped index hint at, and the sizes of outputs, which follow from the grid. */
#include <math.h>

#include "infer/axes.h"

#define LARGE 720720 /* a value to try that all small numbers divide */
#define MAX_BORDER 16
#define MAX_DEPTH 24

/* The x of `out[y * w + x]` must stay below w, whatever shape `out` has. */
static void add_row(AgogeReading *reading, GArray *rows, const AgogeBodyAccess *access, unsigned d)
{
    AgogeSum sum = agoge_sum_expand(reading->scene, access->offset);
    int64_t own = 0, row = INT64_MAX;
    for_each_term (term, &sum) {
        if (agoge_term_get_stride(reading->scene, term).n_factors > 0 &&
            term->inputs.groups >> d & 1)
            return;
        if (agoge_inputs_get_dimensions(term->inputs) >> d & 1)
            own = MAX(own, ABS(term->coefficient));
    }
    for_each_term (term, &sum)
        if (agoge_inputs_vary(term->inputs) && term->n_factors == 1 && ABS(term->coefficient) > own)
            row = MIN(row, ABS(term->coefficient));
    if (own == 0 || row == INT64_MAX)
        return;
    AgogeSum inner = {.constant = sum.constant};
    for_each_term (term, &sum)
        if (ABS(term->coefficient) < row)
            inner.terms[inner.n_terms++] = *term;
    agoge_axes_add_row(reading, rows, access, &inner, row);
}

static void propose_row(AgogeReading *reading, AgogeProposals *proposals)
{
    g_autoptr(GArray) rows = agoge_axes_new();
    for_each_access (access, reading->facts) {
        const AgogeSceneMemory *memory = agoge_reading_get_memory(reading, access);
        if (memory->space != AGOGE_SPACE_LOCAL && !memory->is_image)
            add_row(reading, rows, access, proposals->slot);
    }
    for_each_in (AgogeArrayAxis, row, rows)
        agoge_axis_solve(reading, row, proposals);
}

/* By how much an expression grows from one work-item to the next, away from any clamp. */
static double find_slope(AgogeScene *scene, AgogeExpr expr, unsigned d, int depth)
{
    const AgogeNode *node = &scene->body->nodes[expr];
    if (!(scene->inputs[expr].groups >> d & 1) || depth > MAX_DEPTH || --scene->work_left < 0)
        return 0;
    if (node->op == AGOGE_OP_GLOBAL_ID)
        return 1;
    if (node->op == AGOGE_OP_GROUP_ID)
        return 1.0 / (double)agoge_scene_get(scene, AGOGE_SLOT_LOCAL + d);
    double a = find_slope(scene, node->a, d, depth + 1),
           b = find_slope(scene, node->b, d, depth + 1);
    AgogeExpr other = a != 0 ? node->b : node->a;
    AgogeInterval by = agoge_inputs_vary(scene->inputs[other])
                           ? (AgogeInterval){0, 1}
                           : agoge_scene_evaluate_uniform(scene, other);
    double factor = agoge_interval_is_point(by) ? (double)by.low : NAN;
    switch (node->op) {
    case AGOGE_OP_ADD:
        return a + b;
    case AGOGE_OP_SUBTRACT:
        return a - b;
    case AGOGE_OP_MULTIPLY:
        return (a + b) * factor;
    case AGOGE_OP_DIVIDE:
        return a / factor;
    case AGOGE_OP_SHIFT_LEFT:
        return a * exp2(factor);
    case AGOGE_OP_SHIFT_RIGHT:
        return a / exp2(factor);
    case AGOGE_OP_LOAD:
        return NAN;
    default:
        return fabs(a) > fabs(b) ? a : b;
    }
}

/* The same for a whole index, in bytes. NaN if it is not steady. */
static double find_pace(AgogeScene *scene, const AgogeSum *index, unsigned d)
{
    double pace = 0;
    for_each_term (term, index)
        if (term->inputs.groups >> d & 1)
            pace += term->n_factors > 1
                        ? NAN
                        : (double)term->coefficient * find_slope(scene, term->factors[0], d, 0);
    return fabs(pace);
}

/* A kernel that shares out its data by the grid's size covers them with any grid. One work-item for
 * each element is then a safe choice if the result is a total, or one partial result for each
 * group. This finds the other case, where the grid decides how many results there are. */
static bool depends_on_grid(AgogeReading *reading, const AgogeArrayAxis *axis, unsigned d)
{
    bool has_partial = false, has_other = false;
    for_each_access (access, reading->facts) {
        AgogeSum place = agoge_sum_expand(reading->scene, access->offset);
        if (!agoge_reading_is_output(reading, access) || access->use == AGOGE_USE_ACCUMULATED)
            continue;
        has_other |= agoge_sum_has_global_id(&place, d);
        has_partial |= agoge_find_end_of_ids(reading->scene, access, d) <= 0;
    }
    return axis->inputs.slots & AGOGE_BIT(d) && has_partial && has_other;
}

/* `a[min(x, w - 1)]` stays inside with any grid, so propose the one that just covers that axis. */
static void propose_cover(AgogeReading *reading, AgogeProposals *proposals)
{
    AgogeScene *scene = reading->scene;
    g_autoptr(GArray) axes = agoge_list_axes(reading);
    unsigned d = proposals->slot;
    for_each_in (AgogeArrayAxis, axis, axes) {
        const AgogeWalk *walk;
        if (!(axis->movers.groups >> d & 1))
            continue;
        AgogeWide reach = agoge_axis_get_reach(scene, axis, &walk);
        double pace = find_pace(scene, &walk->index, d);
        if (reach == 0 || reach > axis->room || !(pace > 0) || walk->is_blind)
            continue;
        uint64_t given = axis->inputs.slots & reading->facts->limits & ~reading->chosen;
        double count = ceil((double)(given ? reach : axis->room) / pace - 1e-6);
        agoge_propose(proposals, (int64_t)fmin(count, AGOGE_VAST) - scene->offset[d],
                      depends_on_grid(reading, axis, d) ? AGOGE_GROUND_GUESS : AGOGE_GROUND_COVER,
                      walk->access, agoge_axis_get_size(axis));
    }
}

/* A kernel that rotates or warps a picture reads where nobody can tell. If it writes with the
 * stride of the input, propose a grid of as many rows as the input has. */
static void propose_like_input(AgogeReading *reading, AgogeProposals *proposals)
{
    AgogeScene *scene = reading->scene;
    g_autoptr(GArray) axes = agoge_list_axes(reading);
    for_each_access (access, reading->facts) {
        AgogeSum sum = agoge_sum_expand(scene, access->offset);
        for_each_term (term, &sum) {
            if (!agoge_reading_is_output(reading, access) || !(term->sizes & reading->chosen) ||
                find_pace(scene, &(AgogeSum){1, {*term}}, proposals->slot) !=
                    (double)term->coefficient)
                continue;
            int64_t row =
                term->coefficient / agoge_reading_get_memory(reading, access)->element_size;
            for_each_in (AgogeArrayAxis, axis, axes)
                if (axis->first > 0 && axis->step == row * axis->memory->element_size &&
                    axis->slots & term->sizes && (axis->is_blind || axis->movers.has_unknown))
                    agoge_propose(proposals, agoge_axis_get_size(axis), AGOGE_GROUND_COVER, access,
                                  agoge_axis_get_size(axis));
        }
    }
}

/* `y * get_global_size(0) + x` runs through flat data in rows of any length. So propose both one
 * row and several; comparing their results shows whether the choice matters. */
static void propose_any_rows(AgogeReading *reading, AgogeProposals *proposals)
{
    unsigned d = proposals->slot;
    for_each_in (AgogeRowStride, stride, reading->facts->strides) {
        const AgogeSceneMemory *memory = agoge_reading_get_memory(reading, stride->access);
        AgogeInputs guard = reading->scene->inputs[stride->access->guard];
        if (stride->product.inputs.slots != AGOGE_BIT(d) - 1 || memory->shape.rank != 1 ||
            stride->is_digit || stride->is_passed || guard.groups)
            continue;
        size_t length = memory->shape.size[0], rows = 2;
        while (rows * rows <= length && length % rows != 0)
            rows++;
        agoge_propose(proposals, 1, AGOGE_GROUND_FACTOR, stride->access);
        if (length % rows == 0)
            agoge_propose(proposals, (int64_t)rows, AGOGE_GROUND_FACTOR, stride->access);
    }
}

/* A guard may take its limit from an input, as `if (id < count[0])` does, so look at the data. */
static void propose_from_data(AgogeReading *reading, AgogeProposals *proposals)
{
    agoge_scene_set_reads_data(reading->scene, true);
    AgogeGuard guard = agoge_find_guard(reading, proposals->slot);
    agoge_scene_set_reads_data(reading->scene, false);
    if (guard.access)
        agoge_propose(proposals, guard.end, AGOGE_GROUND_GUARD, guard.access);
}

/* How many values an id takes, before rounding up to whole groups; 0 unless `expr` is just an
 * id. */
static int64_t count_ids(const AgogeReading *reading, AgogeExpr expr)
{
    AgogeScene *scene = reading->scene;
    AgogeSum sum = agoge_sum_expand(scene, expr);
    for_each_term (term, &sum) {
        const AgogeNode *id = &scene->body->nodes[term->factors[0]];
        if (!agoge_inputs_vary(term->inputs))
            continue;
        if (term->coefficient != 1 || term->n_factors != 1 ||
            (id->op != AGOGE_OP_GLOBAL_ID && id->op != AGOGE_OP_GROUP_ID) ||
            agoge_scene_is_open(scene, id->value))
            return 0;
        int64_t global = agoge_scene_get(scene, id->value);
        if (id->op == AGOGE_OP_GROUP_ID)
            return global / agoge_reading_get_local(reading, id->value);
        return reading->grounds[id->value].ground ? reading->grounds[id->value].value : global;
    }
    return 0;
}

/* The n of `id == n - 1`, which asks for the last id, and of `(y + dy) % n`, which wraps around. */
static void propose_extent(AgogeReading *reading, AgogeProposals *proposals)
{
    AgogeScene *scene = reading->scene;
    const AgogeNode *nodes = scene->body->nodes;
    for_each_node (node, scene->body) {
        bool wraps = node->op == AGOGE_OP_REMAINDER && nodes[node->a].op == AGOGE_OP_ADD &&
                     reading->facts->rank > 1;
        bool is_left = agoge_inputs_vary(scene->inputs[node->a]);
        AgogeExpr id = is_left ? node->a : node->b, end = is_left ? node->b : node->a;
        if ((node->op != AGOGE_OP_EQUAL && !wraps) || agoge_inputs_vary(scene->inputs[end]) ||
            scene->inputs[end].slots != AGOGE_BIT(proposals->slot))
            continue;
        AgogeSum last = agoge_sum_expand(scene, end);
        if (last.n_terms == 1 && last.terms[0].coefficient == 1 &&
            last.constant == (wraps ? 0 : -1))
            agoge_propose(proposals, count_ids(reading, id), AGOGE_GROUND_EXTENT);
    }
}

/* The n of `if (id < n)` around every write is the grid's size, if nothing else says how much there
 * is to do. But if the grid came from reads with a guard of their own, n may be larger, to pad the
 * output. It is then proposed only with a barrier, which explains the second guard. */
static void propose_guard(AgogeReading *reading, AgogeProposals *proposals)
{
    AgogeScene *scene = reading->scene;
    for (unsigned d = 0; d < reading->facts->rank && proposals->count == 0; d++) {
        const AgogeSizeProposal *grid = &reading->grounds[d];
        if (agoge_scene_is_open(scene, d) ||
            (grid->ground == AGOGE_GROUND_COVER && !scene->body->outline.barrier.line))
            continue;
        int64_t end = scene->offset[d] + (grid->ground ? grid->value : agoge_scene_get(scene, d));
        AgogeSlotValues saved = scene->slots;
        agoge_scene_try(scene, d, AGOGE_VAST);
        agoge_scene_try(scene, proposals->slot, LARGE + scene->offset[d]);
        AgogeGuard guard = agoge_find_guard(reading, d);
        agoge_scene_restore(scene, &saved);
        int64_t group = agoge_reading_get_local(reading, d);
        if (guard.access && ABS(guard.end - LARGE - scene->offset[d]) <= MAX(MAX_BORDER, group))
            agoge_propose(proposals, end, AGOGE_GROUND_GRID, guard.access);
    }
}

/* The bytes of one row: what the terms with no open stride span, such as the y of `x * h + y`. */
static AgogeWide measure_row(AgogeScene *scene, const AgogeBodyAccess *access)
{
    AgogeSum sum = agoge_sum_expand(scene, access->offset), inner = {.constant = sum.constant};
    for_each_term (term, &sum)
        if (agoge_term_get_stride(scene, term).n_factors == 0)
            inner.terms[inner.n_terms++] = *term;
    AgogeInterval range = agoge_goal_get_range(scene, &(AgogeGoal){access, &inner});
    if (inner.n_terms == 0 || agoge_interval_is_empty(range) || range.high - range.low > INT32_MAX)
        return 0;
    /* `w - 1 - x` counts down from the end of the row. */
    return range.high + (range.low < 0 ? -range.low : 0) + access->size;
}

/* The h of `out[x * h + y]`: the least that keeps the rows apart. */
static void propose_stride(AgogeReading *reading, AgogeProposals *proposals)
{
    AgogeScene *scene = reading->scene;
    AgogeSizeProposal least = {0};
    for_each_access (access, reading->facts) {
        const AgogeSceneMemory *memory = agoge_reading_get_memory(reading, access);
        bool is_made_up = memory->size == 0 && !agoge_choice_is_open(&reading->draft.grid);
        bool is_tile = memory->space == AGOGE_SPACE_LOCAL && !(scene->open & AGOGE_LOCAL_SLOTS);
        if (!agoge_reading_is_output(reading, access) && !is_made_up && !is_tile)
            continue;
        AgogeSum sum = agoge_sum_expand(scene, access->offset);
        int64_t value = 0;
        for_each_term (term, &sum) {
            AgogeTerm stride = agoge_term_get_stride(scene, term);
            if (agoge_inputs_vary(term->inputs) && !term->inputs.has_unknown && stride.n_factors &&
                (stride.inputs.slots & scene->open) == AGOGE_BIT(proposals->slot))
                value = MAX(value, agoge_term_solve(scene, &stride, proposals->slot,
                                                    measure_row(scene, access)));
        }
        if (value > least.value)
            least = (AgogeSizeProposal){value, AGOGE_GROUND_GRID, access};
    }
    agoge_proposals_add(proposals, least);
}

static AgogeWide find_lowest(AgogeScene *scene, const AgogeBodyAccess *access, unsigned slot,
                             int64_t value)
{
    agoge_scene_try(scene, slot, value);
    AgogeInterval range = agoge_goal_get_range(scene, &(AgogeGoal){access});
    agoge_scene_reopen(scene, slot);
    return agoge_interval_is_empty(range) ? -1 : range.low;
}

/* The n of `out[n - 1 - i]`: the last work-item writes the start. */
static void propose_mirror(AgogeReading *reading, AgogeProposals *proposals)
{
    AgogeScene *scene = reading->scene;
    unsigned slot = proposals->slot;
    for_each_access (access, reading->facts) {
        AgogeInputs inputs = scene->inputs[access->offset];
        if (!agoge_reading_is_output(reading, access) || scene->open & AGOGE_GLOBAL_SLOTS ||
            (inputs.slots & scene->open & reading->facts->limits) != AGOGE_BIT(slot) ||
            inputs.has_unknown)
            continue;
        AgogeWide lowest = find_lowest(scene, access, slot, AGOGE_VAST / 2);
        AgogeWide step = find_lowest(scene, access, slot, AGOGE_VAST / 2 + 1) - lowest;
        if (lowest > 0 && step > 0 && AGOGE_VAST / 2 - lowest / step > 1)
            agoge_propose(proposals, (int64_t)(AGOGE_VAST / 2 - lowest / step), AGOGE_GROUND_GRID,
                          access);
    }
}

/* The bytes of local memory that the group fills whatever the open sizes are. */
static AgogeWide measure_filled(AgogeReading *reading, unsigned memory)
{
    AgogeScene *scene = reading->scene;
    AgogeWide filled = 0;
    for_each_access (access, reading->facts)
        if (access->memory == memory && access->use == AGOGE_USE_WRITTEN &&
            !(agoge_scene_get_access_inputs(scene, access).slots & scene->open))
            filled = MAX(filled, access->size + agoge_goal_estimate_highest(
                                                    scene, &(AgogeGoal){access}, -AGOGE_VAST));
    return filled < INT32_MAX ? filled : 0;
}

/* The n of `t[n - 1]` or of a loop over `t`, after one group has copied an input there. */
static void propose_filled(AgogeReading *reading, AgogeProposals *proposals)
{
    AgogeScene *scene = reading->scene;
    AgogeGround group = reading->grounds[AGOGE_SLOT_LOCAL].ground;
    g_autoptr(GArray) rows = agoge_axes_new();
    for_each_access (access, reading->facts) {
        AgogeInputs place = scene->inputs[access->offset];
        bool is_whole = group == AGOGE_GROUND_AXIS || group == AGOGE_GROUND_END;
        if (agoge_reading_get_memory(reading, access)->space != AGOGE_SPACE_LOCAL ||
            scene->open & AGOGE_LOCAL_SLOTS || place.items || (place.trips && !is_whole) ||
            !(agoge_scene_get_access_inputs(scene, access).slots & AGOGE_BIT(proposals->slot)))
            continue;
        AgogeSum index = agoge_sum_expand(scene, access->offset);
        AgogeWide filled = measure_filled(reading, access->memory);
        if (filled > 0)
            agoge_axes_add_row(reading, rows, access, &index, (int64_t)filled);
    }
    for_each_in (AgogeArrayAxis, row, rows)
        agoge_axis_solve(reading, row, proposals);
}

void agoge_propose_from_outputs(AgogeReading *reading, AgogeProposals *proposals)
{
    uint64_t open = reading->scene->open, arguments = agoge_reading_get_open_arguments(reading);
    /* A global size waits for its local size, since it must be a multiple of that. */
    uint64_t grid = open & AGOGE_GLOBAL_SLOTS & ~(open >> AGOGE_SLOT_LOCAL);
    const struct {
        void (*propose)(AgogeReading *, AgogeProposals *);
        uint64_t slots;
    } equations[] = {
        {propose_row, grid},         {propose_cover, grid},
        {propose_like_input, grid},  {propose_any_rows, grid},
        {propose_from_data, grid},   {propose_guard, arguments & reading->facts->limits},
        {propose_extent, arguments}, {propose_stride, arguments},
        {propose_mirror, arguments}, {propose_filled, arguments & reading->facts->limits},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(equations); i++)
        for_each_slot (slot, equations[i].slots) {
            *proposals = agoge_proposals_for(reading, slot);
            equations[i].propose(reading, proposals);
            if (proposals->count > 0)
                return;
        }
}
