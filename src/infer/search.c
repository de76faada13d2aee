/* Follows every proposal to a finished reading, and ranks those. */
#include "infer/reading.h"

/* For all readings together. It is counted, so that a kernel always gets the same plan. */
#define SEARCH_WORK (10 * AGOGE_MOST_WORK)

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
} Search;

static GPtrArray *new_list(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)agoge_reading_free);
}

static int compare_readings(const void *first, const void *second)
{
    const AgogeReading *x = *(AgogeReading *const *)first, *y = *(AgogeReading *const *)second;
    const AgogeVerdict *a = &x->verdict, *b = &y->verdict;
    const unsigned left[] = {x->collapses, a->misfits, a->overruns,
                             a->oddities,  a->guesses, a->detours};
    const unsigned right[] = {y->collapses, b->misfits, b->overruns,
                              b->oddities,  b->guesses, b->detours};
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

static void explore(Search *search, AgogeReading *start);

/* Strides that suit the shapes go first, so that the others can mostly be dropped. */
static void branch(Search *search, const AgogeReading *reading, const AgogeProposals *proposals)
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
static bool is_beaten(const Search *search, AgogeReading *reading)
{
    const AgogeReading *best = get_best(search->finished);
    if (!best || reading->collapses != best->collapses)
        return best && reading->collapses > best->collapses;
    if (best->verdict.misfits + best->verdict.overruns > 0)
        return false;
    for_each_in (AgogeStride, stride, reading->facts->strides)
        if (stride->product.inputs.slots & reading->scene->open &&
            agoge_memory_has_rows(agoge_reading_get_memory(reading, stride->access)))
            return false;
    agoge_verify_rows(reading);
    return reading->verdict.misfits > 0 || reading->verdict.oddities > best->verdict.oddities;
}

/* Takes the reading. With no work left to spend, nothing more is proposed, and what is open is
 * guessed. */
static void explore(Search *search, AgogeReading *start)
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
            agoge_guess_one(reading);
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
    g_debug("that reading has %u misfits, %u overruns, %u oddities, %u guesses and %u detours%s%s",
            verdict->misfits, verdict->overruns, verdict->oddities, verdict->guesses,
            verdict->detours, verdict->text ? ": " : "", verdict->text ? verdict->text : "");
    search->work_left -= 2 * AGOGE_MOST_WORK - scene->work_left;
    g_ptr_array_add(search->finished, g_steal_pointer(&reading));
    g_ptr_array_sort(search->finished, compare_readings);
}

/* The readings with one local size, without those that a fitting one beats. */
static GPtrArray *read_with_group(Search *search, bool fills_tiles, int64_t side)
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
static GPtrArray *try_sides(Search *search, bool fills_tiles, GPtrArray *kept)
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
    Search search = {start, .work_left = SEARCH_WORK};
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
