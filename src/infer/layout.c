/* From strides to axes: `c[row * n + column]` has rows of n. */
#include "infer/reading.h"
#include "model/array.h"

#define MAX_UNROLLED 4

typedef struct {
    AgogeReading *reading;
    GArray *sums; /* AgogeSum */
    GPtrArray *accesses;
} Accesses;

/* A stride at which an axis may start. */
typedef struct {
    int64_t bytes;
    bool is_sized;
    bool ends_block; /* no id moves along the axis below it */
} Cut;

static const AgogeSum *get_sum(const Accesses *accesses, unsigned index)
{
    return &g_array_index(accesses->sums, AgogeSum, index);
}

/* The least stride above `below`; 0 bytes if there is none. */
static Cut find_next_stride(const Accesses *accesses, int64_t below)
{
    Cut next = {0};
    for (unsigned i = 0; i < accesses->sums->len; i++) {
        const AgogeSum *sum = get_sum(accesses, i);
        for (unsigned j = 0; j <= sum->n_terms; j++) {
            Cut cut = {.is_sized = j == sum->n_terms || sum->terms[j].sizes};
            cut.bytes =
                j < sum->n_terms
                    ? ABS(sum->terms[j].coefficient)
                    : agoge_find_next_digit(accesses->reading, accesses->accesses->pdata[i], below);
            if (cut.bytes > below && (!next.bytes || cut.bytes < next.bytes))
                next = cut;
        }
    }
    return next;
}

/* Whether every access stays within one row of so many bytes. */
static bool keeps_to_rows(const Accesses *accesses, int64_t row)
{
    AgogeScene *scene = accesses->reading->scene;
    for (unsigned i = 0; i < accesses->sums->len; i++) {
        const AgogeBodyAccess *access = accesses->accesses->pdata[i];
        AgogeSum inner = agoge_sum_within(get_sum(accesses, i), row);
        int64_t scale;
        if (agoge_sum_find_divisor(scene, &inner, &scale))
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
    const AgogeBodyAccess *access = accesses->accesses->pdata[0];
    AgogeInputs guard = accesses->reading->scene->inputs[access->guard];
    return guard.trips && !guard.groups && guard.slots && !(guard.slots & ~AGOGE_ARGUMENT_SLOTS);
}

/* Whether a stride starts a new axis. That of `group * 64 + item` does not, since the two ids run
 * along one axis together. Nor does the step of a loop over a group or over the grid. */
static bool starts_axis(const Accesses *accesses, int64_t below, Cut *cut)
{
    const AgogeReading *reading = accesses->reading;
    AgogeInputs at = {0}, outer = {0};
    bool holds_items = false, holds_ids = false;
    uint64_t at_sizes = 0, item_sizes = 0;
    for_each_in (const AgogeSum, sum, accesses->sums)
        for_each_term (term, sum) {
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
        reading->facts->body->outline.calls.global_size && !has_counted_rounds(accesses))
        return cut->bytes != agoge_scene_get(reading->scene, AGOGE_SLOT_GLOBAL) * below;
    return cut->is_sized || cut->ends_block ||
           (holds_ids && agoge_inputs_get_dimensions(at) && reading->facts->rank > 1);
}

static bool is_plain_argument(const Accesses *accesses, int64_t value)
{
    const AgogeScene *scene = accesses->reading->scene;
    const AgogeBodyAccess *access = accesses->accesses->pdata[0];
    for_each_slot (slot, scene->inputs[access->offset].slots & ~AGOGE_LOCAL_SLOTS)
        if (agoge_scene_get(scene, slot) == value)
            return true;
    return false;
}

/* Stores at `2 * y * w + x` and `2 * y * w + x + w` mean rows of w, though the stride is 2 * w. */
static int64_t find_unrolled_row(const Accesses *accesses, int64_t below, int64_t stride)
{
    int64_t farthest = 0;
    if (is_plain_argument(accesses, stride / below))
        return stride;
    for (unsigned i = 0; i < accesses->sums->len; i++)
        farthest = MAX(farthest, get_sum(accesses, i)->constant);
    for (int64_t count = MAX_UNROLLED; count > 1; count--) {
        int64_t row = stride / count;
        if (stride % count == 0 && row > below && row % below == 0 && farthest >= row &&
            keeps_to_rows(accesses, row))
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
    int64_t last = 0;
    for (unsigned i = 0; i < accesses->sums->len; i++)
        last = MAX(last, get_sum(accesses, i)->constant / element);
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
    g_autoptr(GArray) sums = g_array_new(FALSE, FALSE, sizeof(AgogeSum));
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    for_each_access (reading, access) {
        if (access->memory != index)
            continue;
        AgogeSum sum = agoge_sum_expand(reading->scene, access->offset);
        g_array_append_val(sums, sum);
        g_ptr_array_add(own, (void *)access);
    }
    int64_t element = reading->scene->memories[index].element_size;
    Accesses accesses = {reading, sums, own};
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
