/* The model: what each access and operation takes, and where that puts the kernel on a roofline. It
 * is rough, and serves to rank. Only the rates that it starts from are measured. */
#include <math.h>

#include "model/each.h"
#include "model/extent.h"
#include "tools/profile/profile.h"

/* A GPU's compute unit hides its waits with about so many work-items. */
#define ITEMS_TO_FILL_UNIT 1024

/* A launch counts as tiny up to so many times that of an empty kernel. */
#define TINY_FACTOR 4

/* Below this share of the measured time, no modelled cost is called the limit. */
#define EXPLAINED_SHARE 0.25

#define STREAMING_SHARE 0.7

/* A GPU in round numbers, for advice that is given on another device. */
static const AgogeRates model_gpu = {{{1.5e13, 1e12}, {3e13, 2e12, 1e12}, {4e12, 2e11, 1e11}}, 1e9};
#define MODEL_GPU_COPY_RATE 1.5e12
#define MODEL_GPU_PASS_RATE 1.2e11

static bool is_gpu(const AgogeKernelStudy *study)
{
    return study->device->type == AGOGE_DEVICE_GPU;
}

/* On a GPU, the two are the same. */
static AgogeCost make_cost(const AgogeKernelStudy *study, double own, double on_model)
{
    return (AgogeCost){own, is_gpu(study) ? own : on_model};
}

static AgogeCost cost_of_bytes(const AgogeKernelStudy *study, double bytes, double bytes_on_gpu)
{
    return make_cost(study, (is_gpu(study) ? bytes_on_gpu : bytes) / study->kernel->copy_rate,
                     bytes_on_gpu / MODEL_GPU_COPY_RATE);
}

static double get_clock_rate(const AgogeDevice *device)
{
    return device->compute_units * (device->clock_mhz ?: 1000) * 1e6;
}

/* Each compute unit of a GPU makes one pass through its banks or its cache in a cycle. */
AgogeCost agoge_cost_of_passes(const AgogeKernelStudy *study, double count)
{
    return make_cost(study, is_gpu(study) ? count / get_clock_rate(study->device) : 0,
                     count / MODEL_GPU_PASS_RATE);
}

AgogeCost agoge_cost_of_operations(const AgogeKernelStudy *study, AgogeArithmeticType type,
                                   AgogeOperationKind kind, double count)
{
    double own = study->rates->operations[type][kind];

    return make_cost(study, own > 0 ? count / own : 0,
                     model_gpu.operations[type][kind] > 0 ? count / model_gpu.operations[type][kind]
                                                          : 0);
}

/* A core runs one work-item after the other. A short loop leaves its lines in the cache for the
 * neighbour; in a long one, only the next round can share a line. */
static double count_wasted_on_cpu(const AgogeStudiedAccess *access)
{
    const AgogeProfiledAccess *shown = &access->shown;
    double step = isnan(shown->round_stride) ? AGOGE_CPU_LINE_SIZE
                                             : MIN(fabs(shown->round_stride), AGOGE_CPU_LINE_SIZE);
    double along_loop = (double)shown->executions * MAX(step - shown->size, 0);
    double across_items = shown->requests * MAX((shown->cache_lines - 1) * AGOGE_CPU_LINE_SIZE -
                                                    shown->least_sectors * AGOGE_SECTOR_SIZE,
                                                0);

    if (!access->is_in_loop)
        return across_items;
    return access->is_in_long_loop && !isnan(shown->round_stride) ? along_loop
                                                                  : MIN(along_loop, across_items);
}

static void weigh_atomic(const AgogeKernelStudy *study, AgogeStudiedAccess *access)
{
    double count = (double)access->shown.executions, crowded = access->figures.busiest_line;

    if (access->shown.space == AGOGE_SPACE_LOCAL)
        access->costs[AGOGE_RESOURCE_ATOMICS] =
            agoge_cost_of_passes(study, access->shown.requests * access->figures.passes);
    else
        access->costs[AGOGE_RESOURCE_ATOMICS] = make_cost(
            study, (is_gpu(study) ? crowded : MIN(count, 64 * crowded)) / study->rates->atomics,
            crowded / model_gpu.atomics);
}

/* One more sector is what any access that is not aligned takes. What stays in the nearest cache
 * only takes more passes through that. */
static AgogeCost weigh_waste(const AgogeKernelStudy *study, const AgogeStudiedAccess *access)
{
    const AgogeProfiledAccess *shown = &access->shown;
    const AgogeRequestFigures *figures = &access->figures;

    if (access->stays_in_cache)
        return agoge_cost_of_passes(study, shown->requests *
                                               MAX(MAX(figures->passes, figures->l1_lines / 4) -
                                                       ceil(shown->least_sectors / 4),
                                                   0));
    return cost_of_bytes(study, count_wasted_on_cpu(access),
                         shown->requests * MAX(shown->sectors - shown->least_sectors - 1, 0) *
                             AGOGE_SECTOR_SIZE);
}

static void weigh_access(const AgogeKernelStudy *study, AgogeStudiedAccess *access)
{
    const AgogeProfiledAccess *shown = &access->shown;
    double bytes = (double)shown->executions * shown->size * study->kernel->bytes /
                   MAX(study->requested_bytes, 1);
    AgogeCost *costs = access->costs;

    if (shown->space != AGOGE_SPACE_LOCAL)
        costs[AGOGE_RESOURCE_MEMORY] = cost_of_bytes(study, bytes, bytes);
    if (!shown->has_example) {
        costs[AGOGE_RESOURCE_CACHE] = agoge_cost_of_passes(study, shown->requests);
    } else if (shown->kind == AGOGE_TRACED_ATOMIC) {
        weigh_atomic(study, access);
    } else if (shown->space == AGOGE_SPACE_LOCAL) {
        costs[AGOGE_RESOURCE_LOCAL] =
            agoge_cost_of_passes(study, shown->requests * access->figures.passes);
    } else if (access->is_in_constant_table) {
        costs[AGOGE_RESOURCE_CACHE] =
            agoge_cost_of_passes(study, shown->requests * shown->addresses);
    } else {
        costs[AGOGE_RESOURCE_WASTE] = weigh_waste(study, access);
        costs[AGOGE_RESOURCE_CACHE] =
            agoge_cost_of_passes(study, shown->requests * ceil(shown->least_sectors / 4));
    }
    /* A core takes a cycle for each. */
    if (!is_gpu(study))
        costs[shown->space == AGOGE_SPACE_LOCAL ? AGOGE_RESOURCE_LOCAL : AGOGE_RESOURCE_CACHE].own =
            access->is_in_loop || shown->space == AGOGE_SPACE_LOCAL
                ? (double)shown->executions / get_clock_rate(study->device)
                : 0;
}

/* Idle lanes of a warp take as long as the others. */
static AgogeResource weigh_operation(const AgogeKernelStudy *study,
                                     AgogeStudiedOperation *operation)
{
    const AgogeOperationSymbol *symbol = operation->symbol;
    double lanes = operation->active_lanes > 0 ? operation->active_lanes : 1;

    operation->cost = agoge_cost_of_operations(study, symbol->type, symbol->kind,
                                               operation->count * symbol->cost);
    operation->cost.on_gpu /= lanes;
    operation->cost.own /= is_gpu(study) ? lanes : 1;
    return symbol->kind == AGOGE_OPERATION_TRANSCENDENTAL ? AGOGE_RESOURCE_TRANSCENDENTALS
           : symbol->kind == AGOGE_OPERATION_DIVISION     ? AGOGE_RESOURCE_DIVISIONS
           : symbol->type == AGOGE_ARITHMETIC_DOUBLE      ? AGOGE_RESOURCE_DOUBLES
                                                          : AGOGE_RESOURCE_ARITHMETIC;
}

static void charge(AgogeKernelStudy *study, const AgogePlace *place, AgogeResource resource,
                   AgogeCost cost)
{
    AgogeProfiledKernel *kernel = study->kernel;

    study->totals[resource] = agoge_cost_add(study->totals[resource], cost, 1);
    study->total = agoge_cost_add(study->total, cost, 1);
    for (AgogeProfiledLine *line = kernel->lines; line < kernel->lines + kernel->n_lines; line++)
        line->heat +=
            line->place.file == place->file && line->place.line == place->line ? cost.own : 0;
}

/* Of the type that takes longest at its peak rate. Integers count only where there are no floats,
 * since most of them are indices. A double that comes of a literal is a float that went wrong. */
static void place_on_roofline(AgogeKernelStudy *study)
{
    AgogeProfiledKernel *kernel = study->kernel;
    double counts[AGOGE_N_ARITHMETIC_TYPES] = {0};

    for_each_in (const AgogeStudiedOperation, operation, study->operations) {
        const char *literal = study->sampling->legend->rewrite->names[operation->symbol->literal];
        counts[*literal ? AGOGE_ARITHMETIC_FLOAT : operation->symbol->type] += operation->count;
    }
    kernel->arithmetic_type =
        counts[AGOGE_ARITHMETIC_FLOAT] > 0 ? AGOGE_ARITHMETIC_FLOAT : AGOGE_ARITHMETIC_INT;
    if (agoge_cost_of_operations(study, AGOGE_ARITHMETIC_DOUBLE, AGOGE_OPERATION_PLAIN,
                                 counts[AGOGE_ARITHMETIC_DOUBLE])
            .own > agoge_cost_of_operations(study, AGOGE_ARITHMETIC_FLOAT, AGOGE_OPERATION_PLAIN,
                                            counts[AGOGE_ARITHMETIC_FLOAT])
                       .own)
        kernel->arithmetic_type = AGOGE_ARITHMETIC_DOUBLE;
    kernel->operations = counts[kernel->arithmetic_type];
    kernel->arithmetic_rate =
        study->rates->operations[kernel->arithmetic_type][AGOGE_OPERATION_PLAIN];

    /* A compiler drops much of an index's arithmetic, so that can be no proof of a limit. */
    bool has_roof = kernel->arithmetic_type != AGOGE_ARITHMETIC_INT ||
                    kernel->operations > 16 * study->requested_bytes;
    double roof_ms = 1000 * MAX(kernel->bytes / kernel->copy_rate,
                                has_roof ? kernel->operations / kernel->arithmetic_rate : 0);
    kernel->share_of_limit = MIN((roof_ms + kernel->launch_ms) / kernel->kernel_ms, 1);
}

static double find_fill(const AgogeKernelStudy *study)
{
    const AgogeGrid *grid = &study->kernel->grid;
    double n_items = (double)agoge_count_items(grid->global), units = study->device->compute_units;
    double n_groups = study->is_local_given || is_gpu(study)
                          ? n_items / (double)agoge_count_items(grid->local)
                          : n_items;

    return MIN(MIN(n_groups / units, is_gpu(study) ? n_items / units / ITEMS_TO_FILL_UNIT : 1), 1);
}

bool agoge_study_is_tiny(const AgogeKernelStudy *study)
{
    return study->kernel->kernel_ms < TINY_FACTOR * study->kernel->launch_ms;
}

bool agoge_study_only_streams(const AgogeKernelStudy *study)
{
    return study->totals[AGOGE_RESOURCE_MEMORY].own > STREAMING_SHARE * study->total.own &&
           study->requested_bytes < 1.1 * study->kernel->bytes && study->kernel->fill >= 1 &&
           study->kernel->share_of_limit >= EXPLAINED_SHARE;
}

static const char *find_limit(const AgogeKernelStudy *study)
{
    static const char *const names[] = {"memory",       "wasted-memory", "cache",
                                        "local-memory", "atomics",       "arithmetic",
                                        "doubles",      "divisions",     "transcendentals"};
    const AgogeProfiledKernel *kernel = study->kernel;
    AgogeResource worst = 0;

    if (kernel->kernel_ms < 2 * kernel->launch_ms)
        return "launch";
    if (agoge_study_is_at_limit(study))
        return kernel->bytes / kernel->copy_rate * 2000 > kernel->kernel_ms - kernel->launch_ms
                   ? "memory"
                   : "arithmetic";
    for (AgogeResource resource = 0; resource < AGOGE_N_RESOURCES; resource++)
        worst = study->totals[resource].own > study->totals[worst].own ? resource : worst;
    if (1000 * study->totals[worst].own >= EXPLAINED_SHARE * kernel->kernel_ms)
        return names[worst];
    return kernel->fill < 0.5 ? "grid" : "latency";
}

void agoge_study_weigh(AgogeKernelStudy *study)
{
    AgogeProfiledKernel *kernel = study->kernel;

    for_each_in (AgogeStudiedAccess, access, study->accesses) {
        weigh_access(study, access);
        for (AgogeResource resource = 0; resource < AGOGE_N_RESOURCES; resource++)
            charge(study, &access->shown.place, resource, access->costs[resource]);
    }
    for_each_in (AgogeStudiedOperation, operation, study->operations) {
        AgogeResource resource = weigh_operation(study, operation);
        charge(study, &operation->place, resource, operation->cost);
    }
    for (size_t i = 0; study->total.own > 0 && i < kernel->n_lines; i++)
        kernel->lines[i].heat /= study->total.own;
    place_on_roofline(study);
    kernel->fill = find_fill(study);
    kernel->limit = find_limit(study);
}
