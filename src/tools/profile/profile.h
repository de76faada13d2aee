/* What the files of this folder share.
 *
 * A profile times a job as it is, and then runs one launch of each step with counters and with a
 * log of some warps' addresses. A model turns those into costs, and the costs into advice. */
#pragma once

#include <agoge/unstable/profile.h>

#include "tools/debug/debug.h"

#define AGOGE_CPU_LINE_SIZE 64

/* rates.c: what a device can do in a second. */

typedef struct {
    double operations[AGOGE_N_ARITHMETIC_TYPES][AGOGE_N_OPERATION_KINDS];
    double atomics; /* at one address */
    double launch_ms;
} AgogeRates;

bool agoge_measure_rates(AgogeSession *session, const AgogeDevice *device, AgogeRates *rates,
                         GError **error);

/* sampling.c: one launch with counters, and what it leaves. */

typedef struct {
    int counter; /* or -1 */
    uint32_t slot, room;
} AgogeSampledSite;

typedef struct {
    AgogeLegend *legend;
    AgogeGrid grid;
    AgogeSampledSite *sites;
    uint64_t *executions; /* by site */

    size_t n_counters, n_slots, n_warps;
    AgogeArray *bytes;
    const AgogeAddressSample *samples; /* by warp, lane and slot */
} AgogeSampling;

/* In place of the task's own launch. */
AgogeSampling *agoge_sample_launch(AgogeJob *job, const AgogeTask *task, uint64_t round,
                                   GError **error);
void agoge_sampling_free(AgogeSampling *sampling);

/* The largest up to `most` that is a multiple of the last; or 0. */
size_t agoge_find_divisor(size_t size, size_t most, size_t multiple);

/* warps.c: from samples to the figures of requests. */

typedef struct {
    double weight; /* of all its requests; 0 if it has none */
    double lanes, sectors, least_sectors, cache_lines, l1_lines, bank_ways, passes, addresses,
        meeting;
    double stride, round_stride;
    double busiest_address, busiest_line; /* the executions there */
    uint32_t object;
    int64_t example[AGOGE_WARP_SIZE];
} AgogeRequestFigures;

/* Of those that go to one object, so many times in all. A block's object is 0. */
AgogeRequestFigures agoge_figure_requests(const AgogeSampling *sampling, unsigned site,
                                          uint32_t object, double executions);

/* A helper's access may go to several objects. Adds to each one's weight, and returns the sum. */
double agoge_weigh_objects(const AgogeSampling *sampling, unsigned site, double *weights);

/* The bytes of a site that one work-item touches. */
unsigned agoge_site_get_span(const AgogeSiteSymbol *symbol);

/* study.c: all that is known of one step. */

/* What something takes, in seconds: on the device, and on a model of a GPU if that is none. */
typedef struct {
    double own, on_gpu;
} AgogeCost;

static inline AgogeCost agoge_cost_add(AgogeCost a, AgogeCost b, double factor)
{
    return (AgogeCost){a.own + factor * b.own, a.on_gpu + factor * b.on_gpu};
}

/* What a kernel can be limited by. */
typedef enum {
    AGOGE_RESOURCE_MEMORY,
    AGOGE_RESOURCE_WASTE, /* sectors or cache lines that are fetched for a part of them */
    AGOGE_RESOURCE_CACHE, /* loads of what has been loaded before */
    AGOGE_RESOURCE_LOCAL,
    AGOGE_RESOURCE_ATOMICS,
    AGOGE_RESOURCE_ARITHMETIC,
    AGOGE_RESOURCE_DOUBLES,
    AGOGE_RESOURCE_DIVISIONS,
    AGOGE_RESOURCE_TRANSCENDENTALS,
    AGOGE_N_RESOURCES,
} AgogeResource;

typedef struct {
    AgogeProfiledAccess shown;
    AgogeRequestFigures figures;
    unsigned site;
    bool is_in_loop, is_in_long_loop, is_pixel;
    bool stays_in_cache;       /* it reads a small buffer many times over */
    bool is_in_constant_table; /* in the source; a `constant` buffer is served as a global one is */
    AgogeCost costs[AGOGE_N_RESOURCES];
} AgogeStudiedAccess;

typedef struct {
    const AgogeOperationSymbol *symbol;
    AgogePlace place;
    double count, active_lanes;
    bool is_in_loop;
    AgogeCost cost;
} AgogeStudiedOperation;

/* What Agoge itself does for the kernel's speed. */
typedef struct {
    bool swaps_ids, has_tiles, has_constants; /* in the form that was timed */
    bool will_try_tiles, will_try_constants;
} AgogeCures;

typedef struct {
    const AgogeDevice *device;
    const AgogeRates *rates;
    const AgogeSampling *sampling;
    AgogeProfiledKernel *kernel; /* with what was measured; the rest is filled in */
    AgogeCures cures;
    bool is_local_given;
    char *vectorisation; /* what the driver says of it, or NULL */

    GArray *accesses, *operations;
    double requested_bytes, spanned_bytes;
    AgogeCost totals[AGOGE_N_RESOURCES], total;
} AgogeKernelStudy;

/* The lines, the accesses, the operations and the bytes. */
void agoge_study_count(AgogeKernelStudy *study);
void agoge_kernel_study_clear(AgogeKernelStudy *study);

/* costs.c: then, with the copy rate, the costs, the heat and the roofline. */
void agoge_study_weigh(AgogeKernelStudy *study);
AgogeCost agoge_cost_of_operations(const AgogeKernelStudy *study, AgogeArithmeticType type,
                                   AgogeOperationKind kind, double count);
AgogeCost agoge_cost_of_passes(const AgogeKernelStudy *study, double count);

/* Whether it is mostly the launch that takes its time. */
bool agoge_study_is_tiny(const AgogeKernelStudy *study);

/* Whether it does little but move what it has to, as a copy does. */
bool agoge_study_only_streams(const AgogeKernelStudy *study);

/* advice.c: appends AgogeProfileAdvice, whose `saving` is of this kernel's time. */
void agoge_study_advise(const AgogeKernelStudy *study, GArray *advice);
bool agoge_study_is_at_limit(const AgogeKernelStudy *study);

/* driver.c: registers, spills, memory and assembly. */
bool agoge_study_ask_driver(AgogeKernelStudy *study, AgogeJob *job, const AgogeTask *task,
                            GError **error);

/* words.c: the texts of the lines and the accesses, and the facts. */
void agoge_study_word(const AgogeKernelStudy *study);
char *agoge_count_to_text(double count);

/* report.c */
void agoge_result_publish_profile(AgogeResult *result, const AgogeJob *job);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AgogeKernelStudy, agoge_kernel_study_clear)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeSampling, agoge_sampling_free)
