/* From the samples of single lanes to what the requests of whole warps cost. */
#include <math.h>
#include <stdlib.h>

#include "model/each.h"
#include "tools/profile/profile.h"

#define GPU_LINE_SIZE 128
#define ROUNDS_FOR_STRIDE 8

/* A stride counts as the site's if so many neighbours have it. */
#define REGULAR_SHARE 0.6

typedef struct {
    uint64_t key;
    unsigned lane;
    double weight;
    uint64_t address;
} LaneSample;

typedef struct {
    unsigned count; /* of active lanes, which ascend */
    unsigned lanes[AGOGE_WARP_SIZE];
    uint64_t addresses[AGOGE_WARP_SIZE];
    double weight;
} WarpRequest;

/* Tables from a value to its count. */
enum {
    VOTES_STRIDE,
    VOTES_ROUND_STRIDE,
    VOTES_ADDRESS, /* this and the next have two, for even and for odd warps */
    VOTES_LINE = VOTES_ADDRESS + 2,
    N_VOTES = VOTES_LINE + 2,
};

/* Sums over the requests of one site to one object. */
typedef struct {
    AgogeRequestFigures sums;
    unsigned skipped, span; /* in bytes, of each lane's access */
    bool is_atomic;
    unsigned parity; /* of the present warp */
    GArray *requests;
    GHashTable *votes[N_VOTES];
} SiteTally;

static void vote(GHashTable *votes, uint64_t value)
{
    gpointer key = GSIZE_TO_POINTER(value);
    g_hash_table_insert(votes, key,
                        GSIZE_TO_POINTER(GPOINTER_TO_SIZE(g_hash_table_lookup(votes, key)) + 1));
}

/* For a distance that was covered in so many steps. An uneven one votes for no other's value. */
static void vote_for_step(GHashTable *votes, uint64_t distance, unsigned n_steps)
{
    vote(votes, (int64_t)distance % n_steps == 0 ? (uint64_t)((int64_t)distance / n_steps)
                                                 : (1ULL << 62) + g_hash_table_size(votes));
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

static double count_all(GHashTable *votes)
{
    int64_t winner;
    size_t count;
    double share = count_votes(votes, &winner, &count);

    return share > 0 ? round((double)count / share) : 0;
}

/* The executions at the busiest place. What leads in a sample does so partly by chance, so one half
 * of the warps chooses it, and the other counts it. */
static double find_busiest(GHashTable *const halves[2], double executions)
{
    double sampled = count_all(halves[0]) + count_all(halves[1]), seen = 0, estimate = 0;

    for (unsigned half = 0; half < 2; half++) {
        GHashTableIter iter;
        gpointer place, count;
        int64_t winner;
        size_t most;

        g_hash_table_iter_init(&iter, halves[half]);
        while (g_hash_table_iter_next(&iter, &place, &count))
            seen = MAX(seen, (double)(GPOINTER_TO_SIZE(count) +
                                      GPOINTER_TO_SIZE(g_hash_table_lookup(halves[!half], place))));
        count_votes(halves[half], &winner, &most);
        estimate +=
            (double)GPOINTER_TO_SIZE(g_hash_table_lookup(halves[!half], GSIZE_TO_POINTER(winner)));
    }
    return sampled >= executions ? seen : MAX(seen, round(estimate / MAX(sampled, 1) * executions));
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

/* Lanes that read one word share it, but atomics take turns. Aligned pairs and fours of words
 * go by halves or quarters of a warp, and others word by word. Returns the passes, and sets the
 * least that there could be. */
static unsigned count_passes(const SiteTally *self, const WarpRequest *request, unsigned *least)
{
    uint64_t bits = self->span | 16;

    for (unsigned i = 0; i < request->count; i++)
        bits |= request->addresses[i];

    unsigned n_words = MAX((unsigned)(bits & -bits) / AGOGE_BANK_SIZE, 1), passes = 0;
    unsigned n_parts = MAX(self->span / (n_words * AGOGE_BANK_SIZE), 1);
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
        passes += most * n_parts;
        *least += n_parts;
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
        if (i > 0)
            vote_for_step(self->votes[VOTES_STRIDE],
                          request->addresses[i] - request->addresses[i - 1],
                          request->lanes[i] - request->lanes[i - 1]);
        if (self->is_atomic) {
            vote(self->votes[VOTES_ADDRESS + self->parity], sorted[i]);
            vote(self->votes[VOTES_LINE + self->parity], sorted[i] / GPU_LINE_SIZE);
        }
    }
    sums->least_sectors +=
        weight *
        ceil((double)count_pieces(sorted, request->count, self->span, 1) / AGOGE_SECTOR_SIZE);
    sums->cache_lines +=
        weight * count_pieces(sorted, request->count, self->span, AGOGE_CPU_LINE_SIZE);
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

static const AgogeAddressSample *get_slots(const AgogeSampling *sampling, unsigned site,
                                           size_t warp, unsigned lane)
{
    return sampling->samples + (warp * AGOGE_WARP_SIZE + lane) * sampling->n_slots +
           sampling->sites[site].slot;
}

static uint32_t get_object(const AgogeAddressSample *sample)
{
    return (uint32_t)(sample->address >> AGOGE_OFFSET_BITS);
}

/* In a loop's own function, keys differ by the rounds between them. A loop of gotos gives one key
 * again and again. */
static void gather_lane(SiteTally *self, const AgogeAddressSample *slots, uint32_t room,
                        LaneSample lane, unsigned n_thinnings, GArray *samples)
{
    const AgogeAddressSample *before = NULL;
    uint64_t n_same = 0;

    for (const AgogeAddressSample *own = slots + 1; own <= slots + MIN(slots->key, room); own++) {
        if (get_object(own) != self->sums.object)
            continue;

        unsigned rounds = before ? own->key - before->key : 0;
        n_same = before && rounds == 0 ? n_same + 1 : 0;
        lane.key = n_same << 32 | own->key;
        lane.weight = ldexp(own->weight, (int)n_thinnings);
        lane.address = own->address + self->skipped;
        if (agoge_survives(own->key, n_thinnings))
            g_array_append_val(samples, lane);

        bool is_same_loop = rounds > 0 && rounds < 1 << 16;
        if (self->span && before && own <= slots + ROUNDS_FOR_STRIDE &&
            (is_same_loop || slots->weight == 0))
            vote_for_step(self->votes[VOTES_ROUND_STRIDE], own->address - before->address,
                          is_same_loop ? rounds : 1);
        before = own;
    }
}

/* If a lane that ran out of room is missing from a request, it may have been there all the same. */
static void add_warp(SiteTally *self, const AgogeSampling *sampling, unsigned site, size_t warp)
{
    g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(LaneSample));
    uint32_t full_lanes = 0, present = 0, n_thinnings = 0;
    WarpRequest request = {0};

    self->parity = warp % 2;
    for (unsigned lane = 0; lane < AGOGE_WARP_SIZE; lane++)
        n_thinnings = MAX(n_thinnings, get_slots(sampling, site, warp, lane)->weight);
    for (unsigned lane = 0; lane < AGOGE_WARP_SIZE; lane++) {
        const AgogeAddressSample *slots = get_slots(sampling, site, warp, lane);
        gather_lane(self, slots, sampling->sites[site].room, (LaneSample){.lane = lane},
                    n_thinnings, samples);
        full_lanes |= (uint32_t)(slots->key > sampling->sites[site].room) << lane;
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

static AgogeRequestFigures take_means(const SiteTally *self, double executions)
{
    AgogeRequestFigures figures = self->sums;
    double *means[] = {&figures.lanes,       &figures.sectors,   &figures.least_sectors,
                       &figures.cache_lines, &figures.l1_lines,  &figures.bank_ways,
                       &figures.passes,      &figures.addresses, &figures.meeting};

    for (size_t i = 0; i < G_N_ELEMENTS(means); i++)
        *means[i] = figures.weight > 0 ? *means[i] / figures.weight : NAN;
    figures.stride = find_regular(self->votes[VOTES_STRIDE]);
    figures.round_stride = find_regular(self->votes[VOTES_ROUND_STRIDE]);
    figures.busiest_address = find_busiest(&self->votes[VOTES_ADDRESS], executions);
    figures.busiest_line = find_busiest(&self->votes[VOTES_LINE], executions);
    choose_example(self, &figures);
    return figures;
}

AgogeRequestFigures agoge_figure_requests(const AgogeSampling *sampling, unsigned site,
                                          uint32_t object, double executions)
{
    const AgogeSiteSymbol *symbol = agoge_symbol_of_site(sampling->legend->rewrite->symbols, site);
    g_autoptr(GArray) requests = g_array_new(FALSE, FALSE, sizeof(WarpRequest));
    SiteTally self = {.sums.object = object,
                      .skipped =
                          symbol->lanes ? symbol->lane * (unsigned)__builtin_ctz(symbol->lanes) : 0,
                      .span = agoge_site_get_span(symbol),
                      .is_atomic = symbol->role == AGOGE_ROLE_ATOMIC,
                      .requests = requests};

    for (unsigned i = 0; i < N_VOTES; i++)
        self.votes[i] = g_hash_table_new(NULL, NULL);
    for (size_t warp = 0; sampling->sites[site].room && warp < sampling->n_warps; warp++)
        add_warp(&self, sampling, site, warp);

    AgogeRequestFigures figures = take_means(&self, executions);
    for (unsigned i = 0; i < N_VOTES; i++)
        g_hash_table_unref(self.votes[i]);
    return figures;
}

double agoge_weigh_objects(const AgogeSampling *sampling, unsigned site, double *weights)
{
    uint32_t room = sampling->sites[site].room;
    double total = 0;

    for (size_t i = 0; room && i < sampling->n_warps * AGOGE_WARP_SIZE; i++) {
        const AgogeAddressSample *slots =
            get_slots(sampling, site, i / AGOGE_WARP_SIZE, i % AGOGE_WARP_SIZE);
        for (const AgogeAddressSample *own = slots + 1; own <= slots + MIN(slots->key, room);
             own++) {
            double weight = ldexp(own->weight, (int)slots->weight);
            if (get_object(own) >= sampling->legend->rewrite->n_objects)
                continue;
            weights[get_object(own)] += weight;
            total += weight;
        }
    }
    return total;
}
