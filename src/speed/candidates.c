/* Which forms to try. The tables come from benchmarks/speed.py on an H200 and on PoCL. */
#include <math.h>

#include "model/device.h"
#include "model/each.h"
#include "speed/form.h"

/* With more rounds than this, a work-item's time goes into its loops. */
#define MANY_ROUNDS 100

#define VECTOR 0 /* in a table: as many elements as fill 16 bytes */

typedef struct {
    uint32_t tile[2], group[2], unroll;
    bool is_rare; /* only a thorough search tries it */
} Shape;

static const Shape gpu_streams[] = {
    {{VECTOR, 4}, {32, 4}, 1},
    {{VECTOR, 1}, {64, 4}, 1},
    {{4, 4}, {32, 4}, 1},
    {{VECTOR, 2}, {32, 4}, 1},
    {{1, 8}, {64, 2}, 1},
    {{1, 1}, {64, 4}, 4},
    {{8, 2}, {64, 4}, 1},
    {{2, 4}, {64, 2}, 1, true},
    {{1, 4}, {128, 2}, 1, true},
    {{VECTOR, 8}, {32, 2}, 1, true},
    {{8, 4}, {32, 4}, 1, true},
    {{2, 2}, {64, 4}, 1, true},
    {{VECTOR, 4}, {128, 1}, 1, true},
    {{1, 16}, {128, 1}, 1, true},
};
static const Shape gpu_crossings[] = {
    {{4, 4}, {4, 32}, 1}, {{4, 4}, {8, 16}, 1},       {{1, 4}, {8, 16}, 1},
    {{1, 1}, {8, 32}, 1}, {{1, 1}, {4, 64}, 1, true},
};
static const Shape gpu_loops[] = {
    {{4, 8}, {32, 4}, 4},       {{4, 8}, {16, 8}, 8},       {{4, 4}, {32, 4}, 4},
    {{1, 1}, {32, 8}, 32},      {{2, 2}, {32, 4}, 8},       {{1, 1}, {32, 4}, 8},
    {{1, 1}, {32, 1}, 64},      {{1, 8}, {32, 4}, 8},       {{4, 1}, {32, 4}, 8, true},
    {{8, 8}, {16, 8}, 4, true}, {{2, 8}, {32, 4}, 4, true}, {{4, 16}, {32, 4}, 2, true},
};
static const Shape cpu_streams[] = {
    {{1, 1}, {4096, 4}, 1},       {{16, 1}, {256, 4}, 1},      {{1, 4}, {4096, 1}, 1, true},
    {{32, 1}, {128, 4}, 1, true}, {{8, 2}, {512, 2}, 1, true},
};
static const Shape cpu_crossings[] = {{{8, 8}, {4, 8}, 1}, {{1, 1}, {16, 256}, 1}};
static const Shape cpu_loops[] = {
    {{16, 4}, {1, 16}, 1},       {{8, 1}, {4, 4}, 1},         {{32, 1}, {1, 16}, 1},
    {{8, 4}, {2, 16}, 1},        {{4, 1}, {4, 4}, 1},         {{1, 1}, {64, 4}, 1, true},
    {{32, 2}, {1, 16}, 1, true}, {{64, 1}, {1, 16}, 1, true},
};

typedef struct {
    const AgogeLaunchFacts *facts;
    AgogeTraversal walk;
    bool is_gpu, is_thorough;
    GArray *forms;
} Listing;

static void add(const Listing *listing, AgogeForm form)
{
    for_each_in (AgogeForm, known, listing->forms) {
        if (memcmp(known, &form, sizeof form) == 0)
            return;
    }
    if (agoge_form_is_valid(&form))
        g_array_append_val(listing->forms, form);
}

static void add_shape(const Listing *listing, const Shape *shape)
{
    const AgogeGrid *grid = agoge_plan_get_grid(listing->facts->plan);
    AgogeForm form = {listing->walk.along,
                      {shape->tile[0], shape->tile[1]},
                      {shape->group[0], shape->group[1], 1},
                      listing->walk.rounds > 1 ? shape->unroll : 0};
    double units = MAX(listing->facts->device->compute_units, 1);

    if (form.tile[0] == VECTOR)
        form.tile[0] = (uint32_t)MAX(16 / listing->walk.narrowest, 1);
    if (grid->global[agoge_form_get_axis(&form, 1)] < form.tile[1] * form.group[1]) {
        form.group[0] *= form.group[1];
        form.tile[1] = form.group[1] = 1;
    }
    form.merges = listing->is_gpu;

    /* Each unit needs a few groups, and on a GPU a tile is no use with too few of them in flight.
     */
    double tiles = listing->walk.items / form.tile[0] / form.tile[1];
    uint32_t least = !listing->is_gpu ? 1 : listing->walk.is_strided ? 8 : 32;
    if (tiles < units * (listing->is_gpu ? 64 : 2) && form.tile[0] * form.tile[1] > 1)
        return;
    while (form.group[0] > least && form.group[0] / 2 * form.tile[0] >= grid->global[form.along]) {
        form.group[0] /= 2;
        form.group[1] *= grid->rank > 1 ? 2 : 1;
    }
    while (form.group[0] * form.group[1] > least &&
           tiles / form.group[0] / form.group[1] < 4 * units)
        form.group[form.group[1] > 1] /= 2;
    add(listing, form);
}

#define ADD_SHAPES(listing, shapes) add_shapes(listing, shapes, G_N_ELEMENTS(shapes))

static void add_shapes(const Listing *listing, const Shape *shapes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (listing->is_thorough || !shapes[i].is_rare)
            add_shape(listing, &shapes[i]);
    }
}

static void add_tiles(const Listing *listing)
{
    bool loops = listing->walk.rounds > MANY_ROUNDS;

    if (listing->is_gpu && listing->walk.is_crossed)
        ADD_SHAPES(listing, gpu_crossings);
    else if (listing->walk.is_crossed && !loops)
        ADD_SHAPES(listing, cpu_crossings);
    if (listing->is_gpu && loops)
        ADD_SHAPES(listing, gpu_loops);
    else if (listing->is_gpu)
        ADD_SHAPES(listing, gpu_streams);
    else if (loops)
        ADD_SHAPES(listing, cpu_loops);
    else
        ADD_SHAPES(listing, cpu_streams);
}

static void add_local_sizes(const Listing *listing)
{
    static const uint32_t counts[] = {64, 256, 512};
    unsigned along = listing->walk.along;

    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        AgogeForm form = {.group = {1, 1, 1}, .unroll = listing->walk.rounds > 1 ? 4 : 0};
        form.group[along] = MIN(counts[i], (uint32_t)listing->facts->device->max_group_size);
        add(listing, form);
    }
}

static void add_in_place(const Listing *listing, bool is_known, bool may_tile)
{
    add(listing, (AgogeForm){0});
    if (is_known && listing->walk.rounds > 1)
        add(listing, (AgogeForm){.unroll = listing->is_gpu ? 8 : 1});
    if (is_known && listing->is_gpu && !agoge_explain_fixed_groups(listing->facts))
        add_local_sizes(listing);
    if (agoge_device_is_pocl(listing->facts->device) && !may_tile)
        add(listing, (AgogeForm){.has_plain_loops = true});
}

GArray *agoge_list_forms(const AgogeLaunchFacts *facts, bool may_tile, bool is_thorough)
{
    Listing listing = {facts, .is_gpu = facts->device->type != AGOGE_DEVICE_CPU,
                       .is_thorough = is_thorough,
                       .forms = g_array_new(FALSE, FALSE, sizeof(AgogeForm))};
    bool is_known = agoge_find_traversal(facts->plan, &listing.walk);

    if (may_tile && is_known)
        add_tiles(&listing);
    if (listing.forms->len == 0 || is_thorough)
        add_in_place(&listing, is_known, may_tile);
    add(&listing, (AgogeForm){.is_bare = true});
    return listing.forms;
}
