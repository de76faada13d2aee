/* The local size, for a kernel that can tell one from another. */
#include "infer/axes.h"

#define LEAST_TILE 4

/* Stands in for sizes that are still open: larger than any tile, and a multiple of none. */
#define ANY_SIZE 10007
#define ANY_GRID 100000007

/* By the number of dimensions that the group has. */
static const int64_t usual_sides[] = {1, 256, 16, 4};

/* The dimensions in which the kernel can tell one local size from another, as bits. */
static unsigned find_dimensions(const AgogeReading *reading)
{
    const AgogeBodyOutline *outline = &reading->scene->body->outline;
    const AgogeCalls *calls = &outline->calls;
    unsigned dimensions =
        calls->local_id | (calls->global_id & (calls->local_size | calls->group_id));
    if (!dimensions)
        dimensions = calls->global_id & (outline->barrier.line ? 7 : calls->group_count);
    return dimensions & 7;
}

/* A kernel that calls get_local_size() is written for more than one size. */
static bool asks_for_size(const AgogeReading *reading)
{
    return reading->scene->body->outline.calls.local_size;
}

/* In `group * 64 + item`, `tile[y * 17 + item]` or `for (i = item; ...; i += 64)`, the local id
 * must stay below the number that is written out. */
static void add_written_row(AgogeReading *reading, GArray *rows, const AgogeBodyAccess *access,
                            unsigned d, bool may_overlap)
{
    bool is_local = agoge_reading_get_memory(reading, access)->space == AGOGE_SPACE_LOCAL;
    bool is_read = access->use == AGOGE_USE_READ;
    AgogeSum sum = agoge_sum_expand(reading->scene, access->offset);
    int64_t own = 0, row = INT64_MAX;
    for_each_term (term, &sum)
        if (term->inputs.items == 1U << d && !term->inputs.groups && term->n_factors == 1)
            own = MAX(own, ABS(term->coefficient));
    for_each_term (term, &sum) {
        /* Each group's part of an array is a row, unless the parts overlap. So is a loop's step,
         * except in reads of local memory, where a work-item may look at all of a tile. */
        bool counts = term->inputs.groups ? !(is_read && may_overlap)
                                          : term->inputs.trips && !(is_read && is_local);
        if (term->inputs.items)
            counts = is_local;
        if (counts && term->n_factors == 1 && ABS(term->coefficient) >= LEAST_TILE * own)
            row = MIN(row, ABS(term->coefficient));
    }
    if (own == 0 || row / own > AGOGE_MAX_GROUP_SIZE || agoge_sum_has_global_id(&sum, d))
        return;
    AgogeSum inner = {0};
    for_each_term (term, &sum)
        if (term->coefficient % own == 0 && ABS(term->coefficient) < row &&
            term->inputs.items >> d & 1)
            inner.terms[inner.n_terms++] = *term;
    /* Under a guard such as `item >= 2`, the row starts at the first local id that passes. */
    AgogeSum negated = agoge_sum_negate(&inner);
    inner.constant = (int64_t)agoge_goal_estimate_highest(
        reading->scene, &(AgogeGoal){access, &negated}, -AGOGE_MAX_GROUP_SIZE * own);
    agoge_axes_add_row(reading, rows, access, &inner, row);
}

/* A reduction that starts with `t[item] += t[item + 32]` reads 64 elements of `t`. If each
 * work-item stores one, a group may have at most 64. */
static void add_read_length(AgogeReading *reading, GArray *rows, const AgogeBodyAccess *store)
{
    AgogeScene *scene = reading->scene;
    AgogeWide end = 0;
    bool is_spread = false;
    agoge_scene_set_ideal(scene, false);
    for_each_access (access, reading->facts)
        if (access->memory == store->memory && access->use != AGOGE_USE_WRITTEN &&
            access->offset != store->offset) {
            end = MAX(end, agoge_goal_get_highest(scene, &(AgogeGoal){access}) + access->size);
            is_spread |= agoge_inputs_vary(scene->inputs[access->offset]);
        }
    agoge_scene_set_ideal(scene, true);
    AgogeSum index = agoge_sum_expand(scene, store->offset);
    if (is_spread && end > 0 && end / store->size <= 4 * AGOGE_MAX_GROUP_SIZE)
        agoge_axes_add_row(reading, rows, store, &index, (int64_t)end);
}

/* Whether only some work-items of each group write an output. The others then read a halo, so the
 * reads of neighbouring groups may overlap. */
static bool writes_by_group(const AgogeReading *reading, unsigned d)
{
    for_each_access (access, reading->facts) {
        AgogeInputs inputs = reading->scene->inputs[access->offset];
        if (agoge_reading_is_output(reading, access) && inputs.groups && inputs.items >> d & 1 &&
            reading->scene->inputs[access->guard].items >> d & 1)
            return true;
    }
    return false;
}

/* What limits the local ids of a dimension: local arrays, and rows that are written out. */
static GArray *list_tile_axes(AgogeReading *reading, unsigned d)
{
    AgogeScene *scene = reading->scene;
    GArray *axes = agoge_axes_new();
    bool may_overlap = writes_by_group(reading, d);
    agoge_axes_add_local(reading, axes);
    for_each_access (access, reading->facts) {
        const AgogeSceneMemory *memory = agoge_reading_get_memory(reading, access);
        AgogeInputs inputs = scene->inputs[access->offset];
        if (!(inputs.items >> d & 1) || memory->is_image)
            continue;
        add_written_row(reading, axes, access, d, may_overlap);
        if (memory->space == AGOGE_SPACE_LOCAL && access->use == AGOGE_USE_WRITTEN &&
            !inputs.trips && reading->facts->rank == 1)
            add_read_length(reading, axes, access);
    }
    return axes;
}

/* Whether a loop's counter doubles or halves, as in a reduction, which wants a power of two. */
static bool has_tree(const AgogeScene *scene)
{
    for_each_node (node, scene->body)
        if ((node->op == AGOGE_OP_SHIFT_LEFT || node->op == AGOGE_OP_SHIFT_RIGHT) &&
            scene->inputs[node->b].trips)
            return true;
    return false;
}

/* The largest side that all tiles have room for, whatever the data are. */
static AgogeSizeProposal find_tile(AgogeReading *reading, unsigned d)
{
    g_autoptr(GArray) axes = list_tile_axes(reading, d);
    AgogeSizeProposal least = {0};
    for_each_in (AgogeArrayAxis, axis, axes) {
        AgogeProposals found = agoge_proposals_for(reading, AGOGE_SLOT_LOCAL + d);
        if (axis->movers.items >> d & 1 || axis->inputs.slots & AGOGE_BIT(found.slot))
            agoge_axis_solve(reading, axis, &found);
        int64_t side = found.count ? found.items[0].value : 0;
        if (side > 0 && side <= AGOGE_MAX_GROUP_SIZE && (!least.value || side < least.value))
            least = (AgogeSizeProposal){side, AGOGE_GROUND_TILE, found.items[0].access};
    }
    if (least.value && asks_for_size(reading) && has_tree(reading->scene))
        least.value = (int64_t)1 << (g_bit_storage(least.value) - 1);
    return least;
}

void agoge_find_tiles(AgogeReading *start, AgogeSizeProposal tiles[3])
{
    for (unsigned d = 0; d < 3; d++) {
        tiles[d] = (AgogeSizeProposal){0};
        if (!(find_dimensions(start) >> d & 1) ||
            !agoge_scene_is_open(start->scene, AGOGE_SLOT_LOCAL + d))
            continue;
        g_autoptr(AgogeReading) reading = agoge_reading_copy(start);
        AgogeScene *scene = reading->scene;
        for_each_slot (slot, agoge_reading_get_open_arguments(reading) | AGOGE_GLOBAL_SLOTS)
            agoge_scene_decide(scene, slot, slot < AGOGE_SLOT_LOCAL ? ANY_GRID : ANY_SIZE);
        agoge_scene_try_all(scene, scene->open & ~AGOGE_BIT(AGOGE_SLOT_LOCAL + d), 1);
        tiles[d] = find_tile(reading, d);
    }
}

/* `if (item < 256) bins[item] = 0` needs so many work-items. */
static int64_t find_least_side(AgogeReading *reading)
{
    int64_t least = 1;
    for_each_access (access, reading->facts) {
        AgogeInputs inputs = agoge_scene_get_access_inputs(reading->scene, access);
        AgogeGoal goal = {access, .measures_id = true};
        if (reading->facts->rank > 1 || inputs.trips || inputs.groups || inputs.slots ||
            !reading->scene->inputs[access->guard].items)
            continue;
        goal.box = &(AgogeBox){.sides[AGOGE_BOX_ITEM].high = AGOGE_MAX_GROUP_SIZE};
        AgogeWide last = agoge_goal_estimate_highest(reading->scene, &goal, 0);
        least = last < AGOGE_MAX_GROUP_SIZE / 2 ? MAX(least, (int64_t)last + 1) : least;
    }
    return least;
}

/* In the order to try: the usual side and smaller powers of two, larger ones, and then odd ones. */
GArray *agoge_list_free_sides(AgogeReading *reading)
{
    GArray *sides = g_array_new(FALSE, FALSE, sizeof(int64_t));
    int64_t usual = usual_sides[__builtin_popcount(find_dimensions(reading))];
    int64_t least = usual > 1 ? find_least_side(reading) : 1;
    for (int64_t side = usual; side >= MAX(least, 2); side /= 2)
        g_array_append_val(sides, side);
    for (int64_t side = 2 * usual; usual > 1 && side <= 4 * usual; side *= 2)
        g_array_append_val(sides, side);

    /* An input that only the local id indexes may have one column for each work-item. */
    for_each_access (access, reading->facts) {
        const AgogeSceneMemory *memory = agoge_reading_get_memory(reading, access);
        AgogeInputs inputs = reading->scene->inputs[access->offset];
        int64_t side = (int64_t)memory->shape.size[0];
        if (memory->space != AGOGE_SPACE_LOCAL && inputs.items && !inputs.groups &&
            side & (side - 1) && side <= 4 * usual) {
            g_array_append_val(sides, side);
            break;
        }
    }
    /* With no guard, data of an odd length need an odd size that divides it. */
    const AgogeSceneMemory *largest = agoge_reading_find_largest(reading);
    size_t length = !agoge_choice_is_open(&reading->draft.grid) ? reading->draft.global.size[0]
                    : largest                                   ? largest->shape.size[0]
                                                                : 0;
    int64_t side = usual - 1;
    while (side > 1 && (length % side != 0 || side % 2 == 0))
        side--;
    if (length % 2 != 0 && side > least)
        g_array_append_val(sides, side);
    g_array_append_val(sides, least);
    return sides;
}

/* Whether a group runs along an axis of the data by itself, as in `a[group * w + item]`. */
static bool spans_axis(AgogeReading *reading, unsigned d)
{
    bool spans = false;
    for_each_access (access, reading->facts) {
        AgogeSum sum = agoge_sum_expand(reading->scene, access->offset);
        if (agoge_sum_has_global_id(&sum, d))
            return false;
        spans |= agoge_sum_get_inputs(&sum).items >> d & 1 &&
                 agoge_reading_get_memory(reading, access)->space != AGOGE_SPACE_LOCAL;
    }
    return spans;
}

void agoge_adopt_free_side(AgogeReading *reading, unsigned d)
{
    agoge_reading_adopt(reading, AGOGE_SLOT_LOCAL + d,
                        &(AgogeSizeProposal){reading->free_side, AGOGE_GROUND_FREE});
}

static bool fits_device(const AgogeReading *reading)
{
    const AgogeDevice *device = reading->draft.request->device;
    AgogeWide total = 1;
    for (unsigned d = 0; d < 3; d++) {
        bool is_open = agoge_scene_is_open(reading->scene, AGOGE_SLOT_LOCAL + d);
        int64_t side = is_open ? 1 : agoge_reading_get_local(reading, d);
        total *= side;
        if (device && side > (int64_t)device->max_item_sizes[d])
            return false;
    }
    return total <= agoge_draft_get_max_group_size(&reading->draft);
}

bool agoge_start_group(AgogeReading *reading, const AgogeSizeProposal tiles[3], bool fills_tiles)
{
    AgogeScene *scene = reading->scene;
    bool may_shrink = false;
    for (unsigned d = 0; d < 3; d++) {
        unsigned slot = AGOGE_SLOT_LOCAL + d;
        if (!agoge_scene_is_open(scene, slot))
            continue;
        may_shrink |=
            find_dimensions(reading) >> d & 1 && (!tiles[d].value || asks_for_size(reading));
        if (tiles[d].value && (fills_tiles || !asks_for_size(reading)))
            agoge_reading_adopt(reading, slot, &tiles[d]);
        else if (!(find_dimensions(reading) >> d & 1))
            agoge_reading_decide(reading, slot, 1, AGOGE_ORIGIN_INFERRED,
                                 "no local id is asked for");
        else if (agoge_reading_has_one_group(reading, d) && !agoge_scene_is_open(scene, d))
            agoge_reading_adopt(
                reading, slot, &(AgogeSizeProposal){agoge_scene_get(scene, d), AGOGE_GROUND_GROUP});
        else if (tiles[d].value && reading->free_side > tiles[d].value && !spans_axis(reading, d))
            return false;
        else if (!spans_axis(reading, d))
            agoge_adopt_free_side(reading, d);
    }
    return !may_shrink || fits_device(reading);
}

unsigned agoge_reading_find_free_dimensions(const AgogeReading *reading)
{
    unsigned dimensions = 0;
    for (unsigned d = 0; d < 3; d++)
        dimensions |= (reading->grounds[AGOGE_SLOT_LOCAL + d].ground == AGOGE_GROUND_FREE) << d;
    return dimensions;
}
