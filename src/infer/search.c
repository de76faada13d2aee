/* Follows every proposal to a finished reading, and ranks those. */
#include "draft/images.h"
#include "infer/reading.h"

/* For all readings together. It is counted, so that a kernel always gets the same plan. */
#define SEARCH_WORK (10 * AGOGE_MOST_WORK)

/* As the n of `if (id < n)` is. */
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
    for_each_in (AgogeRowStride, stride, facts->strides)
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
    int64_t most = agoge_slot_get_most(reading, chosen);
    if (most == 0 || (is_plain && (value == 1 || param->has_range ||
                                   param->type->n_enumerators > 0 || value > most)))
        agoge_draft_choose_contents(&reading->draft, argument);
    else
        agoge_reading_decide(reading, chosen, value <= most ? value : 1, AGOGE_ORIGIN_MADE_UP,
                             "made up");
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
    const char *why = "a guess, since nothing limits it";

    if (largest && extent.rank >= rank) {
        size = (int64_t)agoge_shape_with_rank(&extent, rank).size[d];
        size -= size > scene->offset[d] ? scene->offset[d] : 0;
        why = agoge_describe(reading, NULL, "a guess: the shape of '%s'", largest->name);
    } else if (height && (d > 0 || divisors)) {
        size = (int64_t)rows;
        size *=
            divisors ? CLAMP(agoge_scene_get(scene, __builtin_ctzll(divisors)), 1, INT32_MAX) : 1;
        why = agoge_describe(reading, NULL, "a guess: as many rows as '%s' says",
                             height->param->name);
    } else if (largest && d > 0) {
        size = 1;
        why = agoge_describe(reading, NULL, "a guess, since '%s' has no such axis", largest->name);
    }
    agoge_reading_decide(reading, d, agoge_round_up(size, local), AGOGE_ORIGIN_GUESSED, why);
}

/* For a reading that no equation takes further. A run that saves nothing goes ahead with that. */
static void guess_one(AgogeReading *reading)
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

/* An equation is listed after those whose results it needs. */
static void (*const proposers[])(AgogeReading *, AgogeProposals *) = {
    agoge_propose_stride,
    agoge_propose_from_axes,
    agoge_propose_factor,
    agoge_propose_from_outputs,
};

typedef struct {
    AgogeReading *start;
    AgogeSizeProposal tiles[3];
    bool has_tiles;
    GPtrArray *finished; /* with the local size that is being tried; the best first */
    int64_t work_left;
    GError *failure;
} ReadingSearch;

static GPtrArray *new_list(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)agoge_reading_free);
}

static int compare_readings(const void *first, const void *second)
{
    const AgogeReading *x = *(AgogeReading *const *)first, *y = *(AgogeReading *const *)second;
    const AgogeVerdict *a = &x->verdict, *b = &y->verdict;
    const unsigned left[] = {x->missing_axes, a->misfits, a->overruns,
                             a->unused_axes,  a->guesses, a->inexact};
    const unsigned right[] = {y->missing_axes, b->misfits, b->overruns,
                              b->unused_axes,  b->guesses, b->inexact};
    for (size_t i = 0; i < G_N_ELEMENTS(left); i++)
        if (left[i] != right[i])
            return left[i] < right[i] ? -1 : 1;
    /* A launch that leaves something out can still run. */
    return (a->misfit == AGOGE_MISFIT_OVERRUN) - (b->misfit == AGOGE_MISFIT_OVERRUN);
}

static AgogeReading *get_best(const GPtrArray *readings)
{
    return readings->len > 0 ? readings->pdata[0] : NULL;
}

static void explore(ReadingSearch *search, AgogeReading *start);

/* Strides that suit the shapes go first, so that the others can mostly be dropped. */
static void branch(ReadingSearch *search, const AgogeReading *reading,
                   const AgogeProposals *proposals)
{
    g_autoptr(GPtrArray) children = g_ptr_array_new();
    for (unsigned i = 0; i < proposals->count; i++) {
        AgogeReading *child = agoge_reading_copy(reading);
        agoge_reading_adopt(child, proposals->slot, &proposals->items[i]);
        agoge_verify_rows(child);
        g_ptr_array_add(children, child);
    }
    g_ptr_array_sort(children, compare_readings);
    for (unsigned i = 0; i < children->len; i++)
        explore(search, children->pdata[i]);
}

/* Whether an unfinished reading can be dropped. Its counts only grow once its strides are decided,
 * so it cannot win if it already trails the best finished one. */
static bool is_beaten(const ReadingSearch *search, AgogeReading *reading)
{
    const AgogeReading *best = get_best(search->finished);
    if (!best || reading->missing_axes != best->missing_axes)
        return best && reading->missing_axes > best->missing_axes;
    if (best->verdict.misfits + best->verdict.overruns > 0)
        return false;
    for_each_in (AgogeRowStride, stride, reading->facts->strides)
        if (stride->product.inputs.slots & reading->scene->open &&
            agoge_memory_has_rows(agoge_reading_get_memory(reading, stride->access)))
            return false;
    agoge_verify_rows(reading);
    return reading->verdict.misfits > 0 || reading->verdict.unused_axes > best->verdict.unused_axes;
}

/* Takes the reading. With no work left to spend, nothing more is proposed, and what is open is
 * guessed. */
static void explore(ReadingSearch *search, AgogeReading *start)
{
    g_autoptr(AgogeReading) reading = start;
    AgogeScene *scene = reading->scene;
    for (;;) {
        if (!agoge_reading_catch_up(reading, search->failure ? NULL : &search->failure))
            return;
        if (!scene->open)
            break;
        if (is_beaten(search, reading))
            return;
        AgogeProposals proposals = {0};
        scene->work_left = search->work_left;
        for (size_t i = 0; i < G_N_ELEMENTS(proposers) && !proposals.count && scene->work_left > 0;
             i++)
            proposers[i](reading, &proposals);
        search->work_left = scene->work_left;
        if (proposals.count == 0 || search->work_left <= 0) {
            guess_one(reading);
        } else if (proposals.count == 1) {
            agoge_reading_adopt(reading, proposals.slot, proposals.items);
        } else {
            branch(search, reading, &proposals);
            return;
        }
    }
    scene->work_left = 2 * AGOGE_MOST_WORK;
    agoge_verify(reading);
    const AgogeVerdict *verdict = &reading->verdict;
    g_debug("that reading has %u misfits, %u overruns, %u unused axes, %u guesses, %u inexact "
            "sizes%s%s",
            verdict->misfits, verdict->overruns, verdict->unused_axes, verdict->guesses,
            verdict->inexact, verdict->text ? ": " : "", verdict->text ? verdict->text : "");
    search->work_left -= 2 * AGOGE_MOST_WORK - scene->work_left;
    g_ptr_array_add(search->finished, g_steal_pointer(&reading));
    g_ptr_array_sort(search->finished, compare_readings);
}

/* The readings with one local size, without those that a fitting one beats. */
static GPtrArray *read_with_group(ReadingSearch *search, bool fills_tiles, int64_t side)
{
    AgogeReading *reading = agoge_reading_copy(search->start);
    GPtrArray *readings = search->finished = new_list();
    reading->free_side = side;
    if (agoge_start_group(reading, search->tiles, fills_tiles))
        explore(search, reading);
    else
        agoge_reading_free(reading);
    while (readings->len > 1 && get_best(readings)->verdict.misfits == 0 &&
           compare_readings(readings->pdata, &readings->pdata[readings->len - 1]) != 0)
        g_ptr_array_remove_index(readings, readings->len - 1);
    return readings;
}

/* Whether this local size cuts the data into several groups. Two sizes that each take in all the
 * data, or a whole row, would give the same result even if the kernel depends on the size. */
static bool divides_data(const AgogeReading *reading)
{
    const AgogeSceneMemory *largest = agoge_reading_find_largest(reading);
    size_t row = largest ? largest->shape.size[0] : 0;
    if (row > AGOGE_MAX_CHANNELS && reading->free_side >= (int64_t)row)
        return false;
    for (unsigned d = 0; d < 3; d++)
        if (agoge_scene_get(reading->scene, d) > agoge_reading_get_local(reading, d))
            return true;
    return reading->grounds[0].ground == AGOGE_GROUND_GROUP;
}

static unsigned count_faults(const GPtrArray *readings)
{
    const AgogeVerdict *verdict = readings->len > 0 ? &get_best(readings)->verdict : NULL;
    return verdict ? verdict->misfits + verdict->overruns + verdict->guesses : UINT_MAX;
}

static bool fits(const GPtrArray *readings)
{
    return count_faults(readings) == 0;
}

/* The best readings over all the local sizes to try. The first that fits is taken, and the next
 * that cuts the data into groups becomes its rival. Takes `kept`, the best so far. */
static GPtrArray *try_sides(ReadingSearch *search, bool fills_tiles, GPtrArray *kept)
{
    g_autoptr(GArray) sides = agoge_list_free_sides(search->start);
    g_autoptr(AgogeReading) rival = NULL;
    for_each_in (int64_t, side, sides) {
        g_autoptr(GPtrArray) found = read_with_group(search, fills_tiles, *side);
        bool is_done = found->len > 0 && !agoge_reading_find_free_dimensions(get_best(found));
        if (count_faults(found) < count_faults(kept) &&
            (kept->len == 0 || fits(found) || !search->has_tiles)) {
            g_ptr_array_unref(kept);
            kept = g_steal_pointer(&found);
        } else if (fits(found) && !is_done) {
            g_clear_pointer(&rival, agoge_reading_free);
            rival = g_ptr_array_steal_index(found, 0);
            is_done = divides_data(rival);
        }
        /* With no data, no other side can do better. */
        is_done |= kept->len > 0 && !fits(kept) && get_best(kept)->verdict.misfits == 0 &&
                   !agoge_reading_find_largest(search->start);
        if (is_done || search->work_left <= 0)
            break;
    }
    if (rival)
        g_ptr_array_add(kept, g_steal_pointer(&rival));
    return kept;
}

GPtrArray *agoge_find_readings(AgogeReading *start, GError **error)
{
    ReadingSearch search = {start, .work_left = SEARCH_WORK};
    agoge_find_tiles(start, search.tiles);
    search.has_tiles = search.tiles[0].value || search.tiles[1].value || search.tiles[2].value;
    /* Groups that fill the tiles come first. Smaller ones are tried only if those do not fit. */
    GPtrArray *kept = try_sides(&search, true, new_list());
    if (!fits(kept) && search.has_tiles)
        kept = try_sides(&search, false, kept);

    g_autoptr(GError) failure = search.failure;
    if (kept->len > 0)
        return kept;
    g_assert(failure);
    g_propagate_error(error, g_steal_pointer(&failure));
    g_ptr_array_unref(kept);
    return NULL;
}
