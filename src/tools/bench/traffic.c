/* The bytes that a run moves, and how fast its device can copy as many. */
#include <math.h>

#include "cache/cache.h"
#include "model/diagnostic.h"
#include "reach/footprint.h"
#include "tools/bench/bench.h"

#define CACHE_KIND "copy-rates"
#define ELEMENT_SIZE 16
#define SMALLEST ((uint64_t)1 << 12)
#define LARGEST ((uint64_t)1 << 28) /* well past any cache */

static const char source[] = "kernel void copy(global const uint4 *from, global uint4 *to)\n"
                             "{\n"
                             "    to[get_global_id(0)] = from[get_global_id(0)];\n"
                             "}\n";

static size_t count_union(const AgogeSpan *a, const AgogeSpan *b)
{
    size_t first = MAX(a->first, b->first);
    size_t end = MIN(a->end, b->end);

    return (a->end - a->first) + (b->end - b->first) - (end > first ? end - first : 0);
}

static void add_bytes(gpointer plan, gpointer launches, gpointer data)
{
    g_autofree AgogeFootprint *footprint = agoge_footprint_new(plan, NULL, false);
    AgogeTiming *timing = data;

    for (size_t i = 0; i < footprint->n_arguments; i++) {
        const AgogeArgumentFootprint *spans = &footprint->arguments[i];
        uint64_t size = GPOINTER_TO_SIZE(launches) *
                        agoge_argument_get_element_size(agoge_plan_get_argument(plan, i));
        timing->bytes_read += size * count_union(&spans->read, &spans->accumulated);
        timing->bytes_written += size * count_union(&spans->written, &spans->accumulated);
        timing->are_bytes_a_bound |=
            spans->read.is_unknown || spans->written.is_unknown || spans->accumulated.is_unknown;
    }
}

static bool count_launch(AgogeExecutor *executor, const AgogeTask *task, uint64_t round,
                         void *launches, GError **error)
{
    size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(launches, task->plan));

    g_hash_table_insert(launches, agoge_plan_ref(task->plan), GSIZE_TO_POINTER(count + 1));
    return true;
}

bool agoge_stopwatch_try_counting(AgogeStopwatch *stopwatch, AgogeTiming *timing, GError **error)
{
    AgogeJob *job = stopwatch->job;
    uint64_t iterations = agoge_job_get_options(job)->iterations;
    g_autoptr(GHashTable) launches =
        g_hash_table_new_full(NULL, NULL, (GDestroyNotify)agoge_plan_unref, NULL);
    AgogeObserver observer = {.before_launch = count_launch, .data = launches};

    agoge_job_add_observer(job, &observer);
    bool has_run = agoge_stopwatch_try(stopwatch, timing, error);
    agoge_job_remove_observer(job, &observer);

    g_hash_table_foreach(launches, add_bytes, timing);
    timing->bytes_read /= iterations;
    timing->bytes_written /= iterations;
    return has_run;
}

/* A small copy runs in the caches and mostly waits for its launch, so its size matters. */
static uint64_t choose_size(const AgogeDevice *device, uint64_t bytes)
{
    uint64_t size = (uint64_t)1 << lround(log2((double)CLAMP(bytes / 2, SMALLEST, LARGEST)));

    while (size > SMALLEST && (size > device->max_buffer_size || size > device->global_memory / 4))
        size /= 2;
    return size;
}

static bool time_copy(AgogeSession *session, const AgogeDevice *device, uint64_t size, double *rate,
                      GError **error)
{
    g_autoptr(AgogeSettings) settings = agoge_settings_new();
    g_autofree char *ones = g_strdup_printf("ones:%" G_GUINT64_FORMAT, size / ELEMENT_SIZE);

    agoge_settings_set_source(settings, "copy.cl", source);
    agoge_settings_set_value(settings, "from", ones);
    agoge_settings_choose_device(settings, device);

    g_autoptr(AgogeStopwatch) stopwatch = agoge_stopwatch_new(session, settings, NULL);
    g_autoptr(AgogeTiming) timing = agoge_timing_new();
    if (!agoge_stopwatch_start(stopwatch, error) ||
        !agoge_stopwatch_try(stopwatch, timing, error) ||
        !agoge_stopwatch_sample(stopwatch, (AgogeEffort){2, 1000, 0.05}, NULL, error) ||
        !agoge_stopwatch_sample(stopwatch, (AgogeEffort){10, 1000, 0.3}, timing, error))
        return false;
    /* Not the median: a moment of load must not lower the yardstick for a day. */
    *rate = timing->lower_ms > 0 ? 2 * (double)size / timing->lower_ms * 1000 : 0;
    return true;
}

bool agoge_measure_copy_rate(AgogeSession *session, const AgogeDevice *device, uint64_t bytes,
                             double *rate, GError **error)
{
    uint64_t size = choose_size(device, bytes);
    g_autofree char *sizes = g_strdup_printf("%u %" G_GUINT64_FORMAT, device->compute_units, size);
    g_autofree char *key = agoge_cache_key(device->name, device->driver_version, sizes, NULL);

    if (agoge_cache_load_fresh(CACHE_KIND, key, rate, sizeof *rate))
        return true;
    if (!time_copy(session, device, size, rate, error))
        return false;
    agoge_cache_store_fresh(CACHE_KIND, key, rate, sizeof *rate);
    return true;
}

void agoge_timing_add_copy_rate(AgogeTiming *timing, AgogeJob *job, const AgogeDevice *device)
{
    uint64_t bytes = timing->bytes_read + timing->bytes_written;
    uint64_t held = 0;
    GHashTableIter iter;
    gpointer array;
    g_autoptr(GError) error = NULL;

    /* Steps go over the same buffers many times, and it is their size that fills a cache. */
    g_hash_table_iter_init(&iter, agoge_job_get_result(job)->arrays);
    while (!timing->kernel && g_hash_table_iter_next(&iter, NULL, &array))
        held += agoge_array_get_size(array);
    if (bytes > 0 &&
        !agoge_measure_copy_rate(agoge_job_get_session(job), device,
                                 held ? MIN(bytes, 2 * held) : bytes, &timing->copy_rate, &error))
        agoge_diagnostics_add(agoge_job_get_result(job)->diagnostics, AGOGE_SEVERITY_WARNING, NULL,
                              "the device's copy rate is unknown: %s", error->message);
}
