/* From strides to axes: `c[row * n + column]` has rows of n. */
#include "infer/reading.h"
#include "model/array.h"

#define MAX_UNROLLED 4

typedef struct {
    const AgogeBodyAccess *access;
    AgogeSum sum; /* its offset */
} Index;

/* The accesses of one array. There is at least one. */
typedef struct {
    AgogeReading *reading;
    GArray *indices; /* Index */
    const AgogeBodyAccess *first;
    int64_t last_constant; /* the greatest among the sums, or 0 */
} Accesses;

/* A stride at which an axis may start. */
typedef struct {
    int64_t bytes;
    bool is_sized;   /* it comes from an argument or the grid, and is no literal */
    bool ends_block; /* no id moves along the axis below it */
} Cut;

static void keep_least(Cut *least, AgogeWide bytes, bool is_sized, int64_t below)
{
    if (bytes > below && (!least->bytes || bytes < least->bytes))
        *least = (Cut){(int64_t)bytes, is_sized};
}

/* The least stride above `below`; 0 bytes if there is none. The w of `i / w` and `i % w` is one
 * too. */
static Cut find_next_stride(const Accesses *accesses, int64_t below)
{
    const AgogeReading *reading = accesses->reading;
    Cut next = {0};
    for_each_in (const Index, index, accesses->indices) {
        for_each_term (term, &index->sum)
            keep_least(&next, ABS(term->coefficient), term->sizes != 0, below);
        for_each_in (AgogeRowStride, stride, reading->facts->strides) {
            if (!stride->is_digit || stride->access->memory != index->access->memory)
                continue;
            AgogeWide bytes = agoge_term_evaluate(reading->scene, &stride->product);
            keep_least(&next, bytes < AGOGE_VAST ? bytes : 0, true, below);
        }
    }
    return next;
}

/* Whether `i / w` numbers rows: the body also has `i % w`, or compares the quotient with a
 * limit. */
static bool is_row_number(const AgogeBody *body, AgogeExpr quotient)
{
    const AgogeNode *own = &body->nodes[quotient];
    for_each_node (node, body)
        if ((node->op == AGOGE_OP_REMAINDER && node->a == own->a && node->b == own->b) ||
            (node->op == AGOGE_OP_LESS && node->a == quotient))
            return true;
    return false;
}

/* Whether the sum is a multiple of a flat id i that the kernel takes apart into rows by `i / w`. */
static bool is_taken_apart(AgogeScene *scene, const AgogeSum *sum)
{
    const AgogeBody *body = scene->body;
    if ((body->outline.calls.global_id | body->outline.calls.group_id) > 1)
        return false;
    scene->work_left -= (int64_t)body->n_nodes / 8;
    for (AgogeExpr expr = 0; expr < body->n_nodes && scene->work_left > 0; expr++) {
        const AgogeNode *node = &body->nodes[expr];
        if (node->op != AGOGE_OP_DIVIDE || !scene->inputs[node->a].groups ||
            agoge_inputs_vary(scene->inputs[node->b]) ||
            !(scene->inputs[node->b].slots & AGOGE_ARGUMENT_SLOTS))
            continue;
        AgogeSum dividend = agoge_sum_expand(scene, node->a);
        if (agoge_sum_find_multiple(sum, &dividend) > 0 && is_row_number(body, expr))
            return true;
    }
    return false;
}

/* Whether every access stays within one row of so many bytes. */
static bool keeps_to_rows(const Accesses *accesses, int64_t row)
{
    AgogeScene *scene = accesses->reading->scene;
    for_each_in (const Index, index, accesses->indices) {
        const AgogeBodyAccess *access = index->access;
        AgogeSum inner = agoge_sum_within(&index->sum, row);
        if (is_taken_apart(scene, &inner))
            continue;
        AgogeInterval range = agoge_goal_get_range(scene, &(AgogeGoal){access, &inner});
        /* An unknown may be bounded on one side only, or only within a sum. */
        if (agoge_sum_get_inputs(&inner).has_unknown && range.low < -row)
            range = (AgogeInterval){0, range.high < INT32_MAX ? range.high : 0};
        if (!agoge_interval_is_empty(range) &&
            agoge_floor_divide(range.low, row) !=
                agoge_floor_divide(range.high + access->size - 1, row))
            return false;
    }
    return true;
}

/* Whether an argument alone sets how often a loop goes round, as in `for (k = 0; k < n; k++)`. Its
 * rounds are then an axis of their own, and not a work-item's share of a flat array. */
static bool has_counted_rounds(const Accesses *accesses)
{
    AgogeInputs guard = accesses->reading->scene->inputs[accesses->first->guard];
    return guard.trips && !guard.groups && guard.slots && !(guard.slots & ~AGOGE_ARGUMENT_SLOTS);
}

/* Whether a stride starts a new axis. That of `group * 64 + item` does not, since the two ids run
 * along one axis together. Nor does the step of a loop over a group or over the grid. */
static bool starts_axis(const Accesses *accesses, int64_t below, Cut *cut)
{
    const AgogeReading *reading = accesses->reading;
    AgogeInputs at = {0}, outer = {0}; /* of the terms with this stride, and with multiples of it */
    bool holds_items = false, holds_ids = false; /* what moves along the axis below it */
    uint64_t at_sizes = 0, item_sizes = 0;
    for_each_in (const Index, index, accesses->indices)
        for_each_term (term, &index->sum) {
            if (ABS(term->coefficient) == cut->bytes) {
                at = agoge_inputs_join(at, term->inputs);
                at_sizes |= term->sizes;
            }
            if (term->coefficient % cut->bytes == 0) {
                outer = agoge_inputs_join(outer, term->inputs);
            } else if (term->coefficient % below == 0) {
                holds_items |= term->inputs.items && !term->inputs.groups;
                item_sizes |= term->inputs.items ? term->sizes : 0;
                holds_ids |= agoge_inputs_get_dimensions(term->inputs) != 0;
            }
        }
    cut->ends_block = !holds_ids && agoge_inputs_get_dimensions(outer);
    if (holds_items && !at.items && outer.groups)
        return at_sizes & ~item_sizes && reading->facts->rank == 1 && at.groups;
    if (reading->facts->rank == 1 && !at.groups && at.trips && holds_ids &&
        reading->scene->body->outline.calls.global_size && !has_counted_rounds(accesses))
        return cut->bytes != agoge_scene_get(reading->scene, AGOGE_SLOT_GLOBAL) * below;
    return cut->is_sized || cut->ends_block ||
           (holds_ids && agoge_inputs_get_dimensions(at) && reading->facts->rank > 1);
}

/* Whether the index uses an argument or a global size that has just this value. */
static bool is_plain_argument(const Accesses *accesses, int64_t value)
{
    const AgogeScene *scene = accesses->reading->scene;
    for_each_slot (slot, scene->inputs[accesses->first->offset].slots & ~AGOGE_LOCAL_SLOTS)
        if (agoge_scene_get(scene, slot) == value)
            return true;
    return false;
}

/* Stores at `2 * y * w + x` and `2 * y * w + x + w` mean rows of w, though the stride is 2 * w. */
static int64_t find_unrolled_row(const Accesses *accesses, int64_t below, int64_t stride)
{
    if (is_plain_argument(accesses, stride / below))
        return stride;
    for (int64_t count = MAX_UNROLLED; count > 1; count--) {
        int64_t row = stride / count;
        if (stride % count == 0 && row > below && row % below == 0 &&
            accesses->last_constant >= row && keeps_to_rows(accesses, row))
            return row;
    }
    return stride;
}

static bool is_first_axis_of_input(const AgogeReading *reading, int64_t size)
{
    for (size_t i = 0; i < reading->draft.n_arguments; i++) {
        const AgogeShape *shape = &reading->scene->memories[i].shape;
        if (shape->rank > 1 && (int64_t)shape->size[0] == size)
            return true;
    }
    return false;
}

/* The strides that start an axis, least first. `n_blocks` counts those below which one work-item
 * writes several elements by itself. */
static unsigned find_cuts(const Accesses *accesses, int64_t element, int64_t size, Cut *cuts,
                          unsigned *n_blocks)
{
    unsigned count = 0;
    int64_t below = element;
    for (Cut cut = {element}; count + 1 < AGOGE_MAX_RANK;) {
        cut = find_next_stride(accesses, cut.bytes);
        if (cut.bytes == 0 || cut.bytes >= size || accesses->reading->scene->work_left <= 0)
            break;
        if (cut.bytes % below != 0 || !starts_axis(accesses, below, &cut) ||
            !keeps_to_rows(accesses, cut.bytes))
            continue;
        cuts[count] = cut;
        if (!cut.ends_block)
            cuts[count].bytes = find_unrolled_row(accesses, below, cut.bytes);
        *n_blocks += cut.ends_block || cuts[count].bytes != cut.bytes;
        below = cuts[count++].bytes;
    }
    return count;
}

/* Stores at i, i + w * h and i + 2 * w * h write three planes, if an input has w by h pixels. */
static bool find_planes(const Accesses *accesses, int64_t element, int64_t length,
                        AgogeShape *shape)
{
    const AgogeReading *reading = accesses->reading;
    int64_t last = accesses->last_constant / element;
    for_each_in (unsigned, index, reading->facts->arrays) {
        const AgogeSceneMemory *memory = &reading->scene->memories[*index];
        if (memory->shape.rank < 2 || last == 0)
            continue;
        *shape = memory->shape.rank == 3 && memory->shape.size[0] <= AGOGE_MAX_CHANNELS
                     ? agoge_shape_without_first_axis(&memory->shape)
                     : memory->shape;
        int64_t plane = (int64_t)agoge_shape_get_length(shape);
        if (shape->rank == 2 && last + plane == length && length % plane == 0) {
            shape->size[shape->rank++] = length / plane;
            return true;
        }
    }
    return false;
}

AgogeShape agoge_find_layout(AgogeReading *reading, size_t index, int64_t length)
{
    g_autoptr(GArray) indices = g_array_new(FALSE, FALSE, sizeof(Index));
    Accesses accesses = {reading, indices};
    for_each_access (access, reading->facts) {
        if (access->memory != index)
            continue;
        Index own = {access, agoge_sum_expand(reading->scene, access->offset)};
        g_array_append_val(indices, own);
        accesses.first = accesses.first ? accesses.first : access;
        accesses.last_constant = MAX(accesses.last_constant, own.sum.constant);
    }
    g_assert(accesses.first);
    int64_t element = reading->scene->memories[index].element_size;
    AgogeShape planes;
    if (find_planes(&accesses, element, length, &planes))
        return planes;
    Cut cuts[AGOGE_MAX_RANK];
    unsigned n_blocks = 0;
    unsigned count = find_cuts(&accesses, element, length * element, cuts, &n_blocks);

    /* A block is what one work-item writes side by side, as `out[3 * i + c]`. Along one axis it is
     * a record or a pixel, and so an axis of its own. Blocks along two axes are an enlarged
     * picture, and pairs or fours in a flat array are an unrolled loop; neither adds an axis. */
    n_blocks = reading->facts->rank > 1 ? n_blocks : MIN(n_blocks, 1);
    AgogeShape shape = {0};
    int64_t below = 1;
    for (unsigned i = 0; i < count; i++) {
        int64_t row = cuts[i].bytes / element;
        bool splits_row =
            i + 1 < count && is_plain_argument(&accesses, cuts[i + 1].bytes / element);
        bool is_record = cuts[i].is_sized ||
                         (count > 1 && row <= AGOGE_MAX_CHANNELS && !splits_row) || row == 3 ||
                         is_first_axis_of_input(reading, row);
        bool is_channel = i == 0 && n_blocks != 2;
        if (cuts[i].ends_block && (n_blocks > 1 ? !is_channel : !is_record))
            continue;
        shape.size[shape.rank++] = row / below;
        below = row;
    }
    shape.size[shape.rank++] = (length + below - 1) / below;
    return shape;
}

bool agoge_axes_are_merged(const size_t *coarse, unsigned n_coarse, const size_t *fine,
                           unsigned n_fine)
{
    size_t row = 1, other = 1;
    for (unsigned axis = 0, next = 0; axis < n_coarse; axis++) {
        row *= coarse[axis];
        while (other < row && next < n_fine)
            other *= fine[next++];
        if (other != row)
            return false;
    }
    return true;
}
