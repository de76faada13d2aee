/* One launch with counters and logs. source/runtime/profile.cl is the other half.
 *
 * Its buffer has the counts first, in stripes so that groups rarely meet at one, and then the slots
 * of each lane that is logged. */
#include "model/each.h"
#include "model/extent.h"
#include "model/text.h"
#include "tools/profile/profile.h"

#define N_STRIPES 64
#define STRIPE_ALIGNMENT 8 /* counts, which make a cache line */
#define MOST_SAMPLES ((size_t)2 << 20)
#define MOST_WARPS 512
#define FEWEST_WARPS 32
#define MOST_ROOM 512
#define LEAST_ROOM 8
#define USUAL_GROUP 256

size_t agoge_find_divisor(size_t size, size_t most, size_t multiple)
{
    size_t divisor = MIN(size, most) / multiple * multiple;

    while (divisor > 0 && size % divisor != 0)
        divisor -= multiple;
    return divisor;
}

/* With no local size, warps run along x, as a GPU's driver would have them. */
static AgogeGrid choose_grid(const AgogeGrid *planned, const AgogeDevice *device)
{
    AgogeGrid grid = *planned;
    size_t room = MIN(USUAL_GROUP, device->max_group_size);

    for (unsigned axis = 0; axis < 3; axis++) {
        size_t size = grid.global[axis], most = MIN(room, device->max_item_sizes[axis]);
        grid.local[axis] = planned->local[0] ? MAX(planned->local[axis], 1)
                                             : agoge_find_divisor(size, most, AGOGE_WARP_SIZE) ?: agoge_find_divisor(size, most, 1);
        room = MAX(room / MAX(grid.local[axis], 1), 1);
    }
    return grid;
}

/* Where no such size divides the grid, the model's last groups reach beyond it. */
static AgogeGrid choose_model_grid(const AgogeGrid *launched, bool is_free)
{
    AgogeGrid grid = *launched;
    size_t room = USUAL_GROUP;

    for (unsigned axis = 0; is_free && launched->local[0] % AGOGE_WARP_SIZE != 0 && axis < 3;
         axis++)
        room /= grid.local[axis] = MAX(MIN(grid.global[axis], room), 1);
    return grid;
}

static bool is_logged(const AgogeRewrite *rewrite, unsigned site)
{
    const AgogeSiteSymbol *symbol = agoge_symbol_of_site(rewrite->symbols, site);

    if (rewrite->sites[site].kind != AGOGE_SITE_ACCESS)
        return symbol->block == site;
    if (symbol->role == AGOGE_ROLE_NONE || symbol->is_pixel || symbol->is_copy)
        return false;
    for_each_target (target, rewrite, &rewrite->sites[site]) {
        if (rewrite->objects[*target].space != AGOGE_SPACE_PRIVATE)
            return true;
    }
    return false;
}

/* A helper may be called many times. */
static bool may_repeat(const AgogeSiteSymbol *symbol)
{
    return symbol->loop != AGOGE_NO_SYMBOL || symbol->function > 0;
}

static void give_slots(AgogeSampling *self, const AgogeRewrite *rewrite, size_t least_warps)
{
    size_t n_repeated = 1;

    for (unsigned site = 0; site < rewrite->n_sites; site++)
        n_repeated +=
            is_logged(rewrite, site) && may_repeat(agoge_symbol_of_site(rewrite->symbols, site));

    size_t room =
        CLAMP(MOST_SAMPLES / (least_warps * AGOGE_WARP_SIZE * n_repeated), LEAST_ROOM, MOST_ROOM);
    for (unsigned site = 0; site < rewrite->n_sites; site++) {
        const AgogeSiteSymbol *symbol = agoge_symbol_of_site(rewrite->symbols, site);
        AgogeSampledSite *own = &self->sites[site];

        own->counter = symbol->block == site ? (int)self->n_counters++ : -1;
        own->slot = (uint32_t)self->n_slots;
        own->room = !is_logged(rewrite, site) ? 0 : may_repeat(symbol) ? (uint32_t)room : 1;
        self->n_slots += own->room + (own->room > 0);
    }
}

/* Functions come first, and then loops. */
static int get_scope(const AgogeSymbols *symbols, uint32_t function, uint32_t loop)
{
    return (int)(loop == AGOGE_NO_SYMBOL ? function : symbols->functions->len + loop);
}

static void define_site(GString *text, const AgogeSampling *self, const AgogeSymbols *symbols,
                        unsigned site)
{
    const AgogeSiteSymbol *symbol = agoge_symbol_of_site(symbols, site);
    const AgogeLoopSymbol *loop =
        symbol->loop == AGOGE_NO_SYMBOL ? NULL : agoge_symbol_of_loop(symbols, symbol->loop);
    bool begins_round = loop && (site == loop->test || (site == loop->start && loop->tests_last));

    agoge_append(
        text, "#define AGOGE_SITE_%u %d, %d, %d, %u, %u\n", site, self->sites[site].counter,
        symbol->role == AGOGE_ROLE_FORGET ? -1 : get_scope(symbols, symbol->function, symbol->loop),
        symbol->role == AGOGE_ROLE_ENTRY ? AGOGE_CALLERS_SCOPE
        : begins_round                   ? get_scope(symbols, symbol->function, loop->outer)
                                         : -1,
        self->sites[site].slot, self->sites[site].room);
}

static size_t count_groups(const AgogeGrid *grid, unsigned axis)
{
    return (grid->global[axis] + grid->local[axis] - 1) / grid->local[axis];
}

static size_t get_stripe(const AgogeSampling *self)
{
    return (self->n_counters / STRIPE_ALIGNMENT + 1) * STRIPE_ALIGNMENT;
}

static char *lay_out(AgogeSampling *self, const AgogeRewrite *rewrite)
{
    const size_t *local = self->grid.local;
    size_t warps_in_group = (agoge_count_items(local) + AGOGE_WARP_SIZE - 1) / AGOGE_WARP_SIZE;
    size_t n_groups =
        count_groups(&self->grid, 0) * count_groups(&self->grid, 1) * count_groups(&self->grid, 2);
    size_t groups_in_run = 1;
    GString *text = g_string_new("#define AGOGE_EACH_COUNTER(action)");

    give_slots(self, rewrite, MIN(MAX(warps_in_group, FEWEST_WARPS), n_groups * warps_in_group));

    size_t most_warps =
        CLAMP(MOST_SAMPLES / (AGOGE_WARP_SIZE * self->n_slots), FEWEST_WARPS, MOST_WARPS);
    while (groups_in_run * 2 <= n_groups && n_groups / groups_in_run * warps_in_group > most_warps)
        groups_in_run *= 2;
    self->n_warps = (n_groups + groups_in_run - 1) / groups_in_run * warps_in_group;

    for (size_t i = 0; i < self->n_counters; i++)
        agoge_append(text, " action(%zu)", i);
    agoge_append(
        text,
        "\n#define AGOGE_N_COUNTERS %zu\n#define AGOGE_N_SCOPES %u\n#define AGOGE_N_SLOTS %zu\n"
        "#define AGOGE_N_STRIPES %d\n#define AGOGE_STRIPE %zu\n#define AGOGE_FIRST_SAMPLE %zu\n"
        "#define AGOGE_LOCAL_X %zu\n#define AGOGE_LOCAL_Y %zu\n#define AGOGE_LANES_IN_GROUP %zu\n"
        "#define AGOGE_GROUPS_IN_RUN %zu\n",
        self->n_counters, rewrite->symbols->functions->len + rewrite->symbols->loops->len,
        self->n_slots, N_STRIPES, get_stripe(self), N_STRIPES * get_stripe(self), local[0],
        local[1], warps_in_group * AGOGE_WARP_SIZE, groups_in_run);
    agoge_append(
        text, "#define AGOGE_LOCAL_Z %zu\n#define AGOGE_GROUPS_X %zu\n#define AGOGE_GROUPS_Y %zu\n",
        local[2], count_groups(&self->grid, 0), count_groups(&self->grid, 1));
    for (unsigned site = 0; site < rewrite->n_sites; site++)
        define_site(text, self, rewrite->symbols, site);
    return g_string_free(text, FALSE);
}

static void add_up_counts(AgogeSampling *self)
{
    const AgogeRewrite *rewrite = self->legend->rewrite;
    const AgogeBlockCount *counts = agoge_array_get_data(self->bytes);
    const size_t *global = self->grid.global;

    for (unsigned site = 0; site < rewrite->n_sites; site++) {
        int counter = self->sites[agoge_symbol_of_site(rewrite->symbols, site)->block].counter;

        self->executions[site] = agoge_count_items(global);
        for (size_t stripe = 0; counter >= 0 && stripe < N_STRIPES; stripe++) {
            const AgogeBlockCount *own = &counts[stripe * get_stripe(self) + (size_t)counter];
            self->executions[site] += ((uint64_t)own->high << 32) + own->low - own->skips;
        }
    }
}

AgogeSampling *agoge_sample_launch(AgogeJob *job, const AgogeTask *task, uint64_t round,
                                   GError **error)
{
    G_STATIC_ASSERT(sizeof(AgogeBlockCount) == sizeof(AgogeAddressSample));

    const AgogeRewrite *rewrite = agoge_rewrite_for_trace(job, task, error);
    if (!rewrite)
        return NULL;

    g_autoptr(AgogeSampling) self = g_new(AgogeSampling, 1);
    AgogeGrid grid = choose_grid(&task->grid, agoge_job_get_device(job));
    *self = (AgogeSampling){
        NULL,
        choose_model_grid(&grid, !task->grid.local[0] && !(rewrite->traits & AGOGE_TRAIT_GROUPS)),
        g_new0(AgogeSampledSite, rewrite->n_sites), g_new0(uint64_t, rewrite->n_sites)};

    g_autofree char *defines = lay_out(self, rewrite);
    size_t first = N_STRIPES * get_stripe(self);
    AgogeRecorderRequest request = {AGOGE_RECORDS_PROFILE, &grid, defines,
                                    (first + self->n_warps * AGOGE_WARP_SIZE * self->n_slots) *
                                        sizeof(AgogeAddressSample)};
    g_autoptr(AgogeRecorder) recorder = agoge_recorder_new(job, task, &request, error);
    if (!recorder || !agoge_recorder_launch(recorder, NULL, NULL, round, error))
        return NULL;
    self->legend = agoge_legend_ref((AgogeLegend *)agoge_launch_get_legend(recorder->launch));
    self->bytes = agoge_array_ref(recorder->memory->array);
    self->samples = (const AgogeAddressSample *)agoge_array_get_data(self->bytes) + first;
    add_up_counts(self);
    return g_steal_pointer(&self);
}

void agoge_sampling_free(AgogeSampling *sampling)
{
    if (!sampling)
        return;
    agoge_legend_unref(sampling->legend);
    agoge_array_unref(sampling->bytes);
    g_free(sampling->sites);
    g_free(sampling->executions);
    g_free(sampling);
}
