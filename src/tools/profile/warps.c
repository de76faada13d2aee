/* From the samples of single lanes to what the requests of whole warps cost. */
#include <math.h>
#include <stdlib.h>

#include "model/each.h"
#include "tools/profile/profile.h"

#define CPU_LINE_SIZE 64
#define GPU_LINE_SIZE 128
#define ROUNDS_FOR_STRIDE 8

/* A stride counts as the site's if so many neighbours have it. */
#define REGULAR_SHARE 0.6

typedef struct {
    uint64_t key;
    unsigned lane, weight;
    uint64_t address;
} LaneSample;

typedef struct {
    unsigned count; /* of active lanes, which ascend */
    unsigned lanes[AGOGE_WARP_SIZE];
    uint64_t addresses[AGOGE_WARP_SIZE];
    double weight;
} WarpRequest;

/* Sums over the requests of one site. */
typedef struct {
    AgogeRequestFigures sums;
    unsigned skipped, span; /* in bytes, of each lane's access */
    bool is_atomic;
    GArray *requests;
    GHashTable *strides, *round_strides, *objects, *addresses, *lines; /* value -> count */
} SiteTally;

static void vote(GHashTable *votes, uint64_t value)
{
    gpointer key = GSIZE_TO_POINTER(value);
    g_hash_table_insert(votes, key,
                        GSIZE_TO_POINTER(GPOINTER_TO_SIZE(g_hash_table_lookup(votes, key)) + 1));
}

/* Returns the winner's share; 0 if there are no votes. */
static double count_votes(GHashTable *votes, int64_t *winner, size_t *most)
{
    GHashTableIter iter;
    gpointer value, count;
    size_t total = 0;

    *most = 0;
    *winner = 0;
    g_hash_table_iter_init(&iter, votes);
    while (g_hash_table_iter_next(&iter, &value, &count)) {
        total += GPOINTER_TO_SIZE(count);
        if (GPOINTER_TO_SIZE(count) > *most) {
            *most = GPOINTER_TO_SIZE(count);
            *winner = (int64_t)GPOINTER_TO_SIZE(value);
        }
    }
    return (double)*most / (double)MAX(total, 1);
}

static double find_regular(GHashTable *votes)
{
    int64_t winner;
    size_t count;

    return count_votes(votes, &winner, &count) >= REGULAR_SHARE ? (double)winner : NAN;
}

/* An address that only one sample has may be one of millions. */
static double find_busiest(GHashTable *votes)
{
    int64_t winner;
    size_t count;
    double share = count_votes(votes, &winner, &count);

    return count > 1 ? share : 0;
}

static int compare_addresses(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* The pieces of memory of this size that ascending accesses touch. */
static unsigned count_pieces(const uint64_t *sorted, unsigned count, unsigned span, unsigned size)
{
    uint64_t next = 0;
    unsigned n_pieces = 0;

    for (unsigned i = 0; i < count; i++) {
        uint64_t end = (sorted[i] + span - 1) / size + 1;
        n_pieces += end - MIN(MAX(sorted[i] / size, next), end);
        next = MAX(next, end);
    }
    return n_pieces;
}

/* Lanes that read one word share it, but atomics take turns. Wider accesses go by halves or
 * quarters of a warp. Returns the passes, and sets the least that there could be. */
static unsigned count_passes(const SiteTally *self, const WarpRequest *request, unsigned *least)
{
    unsigned n_words = CLAMP(self->span / AGOGE_BANK_SIZE, 1, 4), passes = 0;

    *least = 0;
    for (unsigned first = 0, end; first < request->count; first = end) {
        unsigned loads[AGOGE_N_BANKS] = {0}, most = 0,
                 phase = request->lanes[first] * n_words / AGOGE_WARP_SIZE;

        for (end = first;
             end < request->count && request->lanes[end] * n_words / AGOGE_WARP_SIZE == phase;
             end++) {
            uint64_t word = request->addresses[end] / AGOGE_BANK_SIZE;
            bool is_shared = false;

            for (unsigned other = first; !self->is_atomic && other < end; other++)
                is_shared |= request->addresses[other] / AGOGE_BANK_SIZE == word;
            for (unsigned i = 0; !is_shared && i < n_words; i++) {
                unsigned load = ++loads[(word + i) % AGOGE_N_BANKS];
                most = MAX(most, load);
            }
        }
        passes += most;
        ++*least;
    }
    return passes;
}

static unsigned count_sectors(const SiteTally *self, const WarpRequest *request, uint64_t *sorted)
{
    memcpy(sorted, request->addresses, request->count * sizeof *sorted);
    qsort(sorted, request->count, sizeof *sorted, compare_addresses);
    return count_pieces(sorted, request->count, self->span, AGOGE_SECTOR_SIZE);
}

static void add_request(SiteTally *self, const WarpRequest *request)
{
    AgogeRequestFigures *sums = &self->sums;
    uint64_t sorted[AGOGE_WARP_SIZE];
    double weight = request->weight;
    unsigned least, n_addresses = 0, meeting = 0, run = 0;

    sums->weight += weight;
    sums->lanes += weight * request->count;
    if (self->span == 0)
        return;

    unsigned passes = count_passes(self, request, &least);
    sums->sectors += weight * count_sectors(self, request, sorted);
    for (unsigned i = 0; i < request->count; i++) {
        run = i > 0 && sorted[i] == sorted[i - 1] ? run + 1 : 1;
        n_addresses += run == 1;
        meeting = MAX(meeting, run);
        if (i > 0 && request->lanes[i] == request->lanes[i - 1] + 1)
            vote(self->strides, request->addresses[i] - request->addresses[i - 1]);
        if (self->is_atomic) {
            vote(self->addresses, sorted[i]);
            vote(self->lines, sorted[i] / GPU_LINE_SIZE);
        }
    }
    vote(self->objects, sorted[0] >> AGOGE_OFFSET_BITS);
    sums->least_sectors +=
        weight *
        ceil((double)count_pieces(sorted, request->count, self->span, 1) / AGOGE_SECTOR_SIZE);
    sums->cache_lines += weight * count_pieces(sorted, request->count, self->span, CPU_LINE_SIZE);
    sums->l1_lines += weight * count_pieces(sorted, request->count, self->span, GPU_LINE_SIZE);
    sums->passes += weight * passes;
    sums->bank_ways += weight * passes / least;
    sums->addresses += weight * n_addresses;
    sums->meeting += weight * meeting;
    if (self->requests->len < 1024)
        g_array_append_val(self->requests, *request);
}

static int compare_samples(gconstpointer first, gconstpointer second)
{
    const LaneSample *a = first, *b = second;

    return a->key != b->key ? (a->key > b->key) - (a->key < b->key) : (int)a->lane - (int)b->lane;
}

/* A loop of gotos gives one key again and again. Returns whether the lane has run out of room. */
static bool gather_lane(SiteTally *self, const AgogeAddressSample *slots, uint32_t room,
                        unsigned lane, GArray *samples)
{
    uint64_t n_same = 0;

    for (uint32_t i = 1; i <= MIN(slots->key, room); i++) {
        n_same = i > 1 && slots[i].key == slots[i - 1].key ? n_same + 1 : 0;

        LaneSample sample = {n_same << 32 | slots[i].key, lane, slots[i].weight,
                             slots[i].address + self->skipped};
        g_array_append_val(samples, sample);
        if (self->span && i > 1 && i <= ROUNDS_FOR_STRIDE)
            vote(self->round_strides, slots[i].address - slots[i - 1].address);
    }
    return slots->key > room;
}

/* If a lane that ran out of room is missing from a request, it may have been there all the same. */
static void add_warp(SiteTally *self, const AgogeSampling *sampling, const AgogeSampledSite *site,
                     size_t warp)
{
    g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(LaneSample));
    uint32_t full_lanes = 0, present = 0;
    WarpRequest request = {0};

    for (unsigned lane = 0; lane < AGOGE_WARP_SIZE; lane++) {
        const AgogeAddressSample *slots =
            sampling->samples + (warp * AGOGE_WARP_SIZE + lane) * sampling->n_slots + site->slot;
        full_lanes |= (uint32_t)gather_lane(self, slots, site->room, lane, samples) << lane;
    }
    g_array_sort(samples, compare_samples);
    for_each_in (const LaneSample, sample, samples) {
        if (!(present >> sample->lane & 1)) {
            request.lanes[request.count] = sample->lane;
            request.addresses[request.count++] = sample->address;
            request.weight = sample->weight;
            present |= 1U << sample->lane;
        }
        if (sample + 1 < (LaneSample *)samples->data + samples->len && sample[1].key == sample->key)
            continue;
        if (!(full_lanes & ~present))
            add_request(self, &request);
        request.count = present = 0;
    }
}

/* The one nearest to the means. */
static void choose_example(const SiteTally *self, AgogeRequestFigures *figures)
{
    double least = INFINITY;

    for_each_in (const WarpRequest, request, self->requests) {
        uint64_t sorted[AGOGE_WARP_SIZE];
        unsigned phases, passes = count_passes(self, request, &phases);
        double distance = fabs(count_sectors(self, request, sorted) - figures->sectors) +
                          fabs(passes - figures->passes) +
                          fabs(request->count - figures->lanes) / 4;
        if (distance >= least)
            continue;

        least = distance;
        for (unsigned lane = 0; lane < AGOGE_WARP_SIZE; lane++)
            figures->example[lane] = AGOGE_IDLE_LANE;
        for (unsigned i = 0; i < request->count; i++)
            figures->example[request->lanes[i]] =
                (int64_t)(request->addresses[i] & ((1ULL << AGOGE_OFFSET_BITS) - 1));
    }
}

/* A compiler loads only the lanes of a vector that are used. */
unsigned agoge_site_get_span(const AgogeSiteSymbol *symbol)
{
    return symbol->lanes ? symbol->lane * (g_bit_storage(symbol->lanes) -
                                           (unsigned)__builtin_ctz(symbol->lanes))
                         : symbol->extent;
}

static AgogeRequestFigures take_means(const SiteTally *self)
{
    AgogeRequestFigures figures = self->sums;
    double *means[] = {&figures.lanes,       &figures.sectors,   &figures.least_sectors,
                       &figures.cache_lines, &figures.l1_lines,  &figures.bank_ways,
                       &figures.passes,      &figures.addresses, &figures.meeting};
    int64_t object;
    size_t count;

    for (size_t i = 0; i < G_N_ELEMENTS(means); i++)
        *means[i] = figures.weight > 0 ? *means[i] / figures.weight : NAN;
    figures.stride = find_regular(self->strides);
    figures.round_stride = find_regular(self->round_strides);
    figures.busiest_address = find_busiest(self->addresses);
    figures.busiest_line = find_busiest(self->lines);
    count_votes(self->objects, &object, &count);
    figures.object = (uint32_t)object;
    choose_example(self, &figures);
    return figures;
}

AgogeRequestFigures agoge_figure_requests(const AgogeSampling *sampling, unsigned site)
{
    const AgogeSiteSymbol *symbol = agoge_symbol_of_site(sampling->legend->rewrite->symbols, site);
    g_autoptr(GArray) requests = g_array_new(FALSE, FALSE, sizeof(WarpRequest));
    g_autoptr(GHashTable) strides = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) round_strides = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) objects = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) addresses = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) lines = g_hash_table_new(NULL, NULL);
    SiteTally self = {{0},
                      symbol->lanes ? symbol->lane * (unsigned)__builtin_ctz(symbol->lanes) : 0,
                      agoge_site_get_span(symbol),
                      symbol->role == AGOGE_ROLE_ATOMIC,
                      requests,
                      strides,
                      round_strides,
                      objects,
                      addresses,
                      lines};

    for (size_t warp = 0; sampling->sites[site].room && warp < sampling->n_warps; warp++)
        add_warp(&self, sampling, &sampling->sites[site], warp);
    return take_means(&self);
}
