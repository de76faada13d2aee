/* Numbers that no equation gives. A run that saves nothing goes ahead with these. */
#include "draft/images.h"
#include "infer/reading.h"

static bool is_compared_with_id(const AgogeScene *scene, unsigned slot)
{
    for_each_node (node, scene->body) {
        for (int side = 0; side < 2 && (node->op == AGOGE_OP_LESS || node->op == AGOGE_OP_EQUAL);
             side++) {
            AgogeInputs id = scene->inputs[side ? node->a : node->b];
            AgogeInputs end = scene->inputs[side ? node->b : node->a];
            if (end.slots & AGOGE_BIT(slot) && !agoge_inputs_vary(end) && id.groups &&
                !id.has_data && !id.has_unknown)
                return true;
        }
    }
    return false;
}

/* Where it affects reads of given data, 1 is the value least likely to pass their end. With no
 * data, a size should be large enough to show something. */
static int64_t make_up_size(AgogeReading *reading, unsigned slot)
{
    static const int64_t side_by_rank[] = {[1] = 1024, [2] = 256, [3] = 32};
    const AgogeFacts *facts = reading->facts;
    bool is_stride = false;
    for_each_access (access, reading->facts) {
        const AgogeSceneMemory *memory = agoge_reading_get_memory(reading, access);
        if (agoge_scene_get_access_inputs(reading->scene, access).slots & AGOGE_BIT(slot) &&
            memory->size > 0 && memory->argument && access->use == AGOGE_USE_READ)
            return 1;
    }
    for_each_in (AgogeStride, stride, facts->strides)
        is_stride |= !stride->is_passed && stride->product.inputs.slots & AGOGE_BIT(slot);
    if (is_compared_with_id(reading->scene, slot) || (is_stride && facts->rank > 1))
        return side_by_rank[facts->rank];
    return facts->limits & AGOGE_BIT(slot) && reading->scene->body->n_loops > 0 ? 16 : 1;
}

/* Makes up the open argument that is least like a size, so that equations can still give the
 * rest. */
static void make_up_argument(AgogeReading *reading)
{
    unsigned chosen = 0;
    int lowest = INT_MAX;
    for_each_slot (slot, agoge_reading_get_open_arguments(reading)) {
        int likeness = !!(reading->facts->limits & AGOGE_BIT(slot)) +
                       is_compared_with_id(reading->scene, slot);
        if (likeness < lowest) {
            lowest = likeness;
            chosen = slot;
        }
    }
    AgogeDraftArgument *argument = agoge_reading_get_owner(reading, chosen);
    const AgogeParam *param = argument->param;
    int64_t value = make_up_size(reading, chosen);
    bool is_plain = param->kind == AGOGE_KIND_SCALAR && param->type->width == 1;
    bool fits = value <= agoge_slot_get_most(reading, chosen);
    if (!agoge_slot_can_be_set(reading, chosen) ||
        (is_plain && (value == 1 || param->has_range || param->type->n_enumerators > 0 || !fits)))
        agoge_draft_choose_contents(&reading->draft, argument);
    else
        agoge_reading_decide(reading, chosen, fits ? value : 1, AGOGE_ORIGIN_MADE_UP, "made up");
}

/* The h of `y / (float)h`, if just one given number is used like that and is no other size. */
static const AgogeDraftArgument *find_height(const AgogeReading *reading, double *value)
{
    uint64_t slots = agoge_scene_find_hinted(reading->scene, AGOGE_HINT_MEETS_ID) &
                     ~agoge_scene_find_hinted(reading->scene, AGOGE_HINT_DIGIT);
    for_each_access (access, reading->facts)
        slots &= ~agoge_scene_get_access_inputs(reading->scene, access).slots;
    if (__builtin_popcountll(slots) != 1)
        return NULL;
    const AgogeDraftArgument *owner = agoge_reading_get_owner(reading, __builtin_ctzll(slots));
    const AgogeType *type = owner->param->type;
    bool is_size = type->kind == AGOGE_TYPE_NUMBER && type->width == 1 &&
                   agoge_draft_read_number(owner, 0, type->scalar, value) && *value >= 1 &&
                   *value < INT32_MAX;
    return is_size ? owner : NULL;
}

static void guess_dimension(AgogeReading *reading, unsigned d)
{
    static const int64_t side_by_rank[] = {[1] = 1024, [2] = 512, [3] = 64};
    const AgogeScene *scene = reading->scene;
    const AgogeSceneMemory *largest = agoge_reading_find_largest(reading);
    AgogeShape extent = largest ? agoge_draft_get_extent(largest->argument) : (AgogeShape){0};
    unsigned rank = reading->facts->rank;
    double rows;
    const AgogeDraftArgument *height = find_height(reading, &rows);
    uint64_t divisors = rank == 1 ? agoge_scene_find_hinted(scene, AGOGE_HINT_DIGIT) : 0;
    int64_t local = agoge_reading_get_local(reading, d), size = side_by_rank[rank];
    g_autofree char *why = NULL;

    if (largest && extent.rank >= rank) {
        size = (int64_t)agoge_shape_with_rank(&extent, rank).size[d];
        size -= size > scene->offset[d] ? scene->offset[d] : 0;
        why = g_strdup_printf("a guess: the shape of '%s'", largest->name);
    } else if (height && (d > 0 || divisors)) {
        size = (int64_t)rows;
        size *=
            divisors ? CLAMP(agoge_scene_get(scene, __builtin_ctzll(divisors)), 1, INT32_MAX) : 1;
        why = g_strdup_printf("a guess: as many rows as '%s' says", height->param->name);
    } else if (largest && d > 0) {
        size = 1;
        why = g_strdup_printf("a guess, since '%s' has no such axis", largest->name);
    }
    agoge_reading_decide(reading, d, agoge_round_up(size, local), AGOGE_ORIGIN_GUESSED, "%s",
                         why ? why : "a guess, since nothing limits it");
}

void agoge_guess_one(AgogeReading *reading)
{
    uint64_t open = reading->scene->open;
    if (open & AGOGE_LOCAL_SLOTS)
        agoge_adopt_free_side(reading,
                              __builtin_ctzll(open & AGOGE_LOCAL_SLOTS) - AGOGE_SLOT_LOCAL);
    else if (open & AGOGE_ARGUMENT_SLOTS)
        make_up_argument(reading);
    else
        guess_dimension(reading, __builtin_ctzll(open));
}
