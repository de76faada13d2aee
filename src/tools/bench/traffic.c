#include "tools/bench/traffic.h"

#include "model/settings.h"
#include "reach/footprint.h"

typedef struct {
    uint64_t read;
    uint64_t written;
    bool is_bound;
} Traffic;

typedef struct {
    GHashTable *known; /* plan -> Traffic */
    Traffic total;
} Counter;

static size_t count_union(const AgogeSpan *a, const AgogeSpan *b)
{
    size_t first = MAX(a->first, b->first);
    size_t end = MIN(a->end, b->end);

    return (a->end - a->first) + (b->end - b->first) - (end > first ? end - first : 0);
}

static size_t get_element_size(const AgogeArgument *argument)
{
    AgogeImageFormat format = argument->device_format;

    if (argument->param->kind == AGOGE_KIND_IMAGE)
        return format.channels * agoge_scalar_get_size(format.depth);
    return argument->param->kind == AGOGE_KIND_BUFFER ? argument->param->type->size : 0;
}

static Traffic *measure(const AgogePlan *plan)
{
    g_autofree AgogeFootprint *footprint = agoge_footprint_new(plan, NULL, false);
    Traffic *traffic = g_new0(Traffic, 1);

    for (size_t i = 0; i < footprint->n_arguments; i++) {
        const AgogeArgumentFootprint *spans = &footprint->arguments[i];
        size_t size = get_element_size(agoge_plan_get_argument(plan, i));
        traffic->read += size * count_union(&spans->read, &spans->accumulated);
        traffic->written += size * count_union(&spans->written, &spans->accumulated);
        traffic->is_bound |=
            spans->read.is_unknown || spans->written.is_unknown || spans->accumulated.is_unknown;
    }
    return traffic;
}

static bool count_launch(AgogeExecutor *executor, const AgogeTask *task, uint64_t round,
                         void *user_data, GError **error)
{
    Counter *counter = user_data;
    AgogePlan *plan = task->plan;

    if (!g_hash_table_contains(counter->known, plan))
        g_hash_table_insert(counter->known, agoge_plan_ref(plan), measure(plan));

    const Traffic *traffic = g_hash_table_lookup(counter->known, plan);
    counter->total.read += traffic->read;
    counter->total.written += traffic->written;
    counter->total.is_bound |= traffic->is_bound;
    return true;
}

bool agoge_stopwatch_try_counting(AgogeStopwatch *stopwatch, AgogeTiming *timing, GError **error)
{
    AgogeJob *job = agoge_stopwatch_get_job(stopwatch);
    uint64_t iterations = agoge_settings_get_options(agoge_job_get_settings(job))->iterations;
    Counter counter = {g_hash_table_new_full(NULL, NULL, (GDestroyNotify)agoge_plan_unref, g_free)};

    AgogeObserver observer = {.before_launch = count_launch, .data = &counter};
    agoge_job_add_observer(job, &observer);
    bool has_run = agoge_stopwatch_try(stopwatch, timing, error);
    agoge_job_remove_observer(job, &observer);
    g_hash_table_unref(counter.known);

    timing->bytes_read = counter.total.read / iterations;
    timing->bytes_written = counter.total.written / iterations;
    timing->are_bytes_a_bound = counter.total.is_bound;
    return has_run;
}
