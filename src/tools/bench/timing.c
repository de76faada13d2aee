#include "tools/bench/timing.h"

#include <agoge/error.h>
#include <math.h>
#include <string.h>

#include "api/job/job.h"
#include "model/settings.h"
#include "model/text.h"

#define FEWEST_FOR_STABLE 10
#define STABLE_SHARE 0.02

typedef struct {
    AgogeTiming record;
    GArray *samples;
    GArray *sorted;
    bool names_device;
} Timing;

AgogeTiming *agoge_timing_new(void)
{
    Timing *timing = g_atomic_rc_box_new0(Timing);

    timing->record.status = "ok";
    timing->record.defines = g_new0(const char *, 1);
    timing->samples = g_array_new(FALSE, FALSE, sizeof(double));
    timing->sorted = g_array_new(FALSE, FALSE, sizeof(double));
    return &timing->record;
}

const AgogeTiming *agoge_timing_ref(const AgogeTiming *timing)
{
    return g_atomic_rc_box_acquire((AgogeTiming *)timing);
}

static void timing_clear(gpointer data)
{
    Timing *timing = data;
    const AgogeTiming *record = &timing->record;
    const char *texts[] = {record->label, record->failure, record->kernel, record->device,
                           record->local};

    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free((char *)texts[i]);
    g_strfreev((char **)record->defines);
    g_array_unref(timing->samples);
    g_array_unref(timing->sorted);
}

void agoge_timing_unref(const AgogeTiming *timing)
{
    if (timing)
        g_atomic_rc_box_release_full((AgogeTiming *)timing, timing_clear);
}

static double get_quantile(const GArray *sorted, double share)
{
    double place = CLAMP(share, 0, 1) * (sorted->len - 1);
    double below = g_array_index(sorted, double, (guint)floor(place));
    double above = g_array_index(sorted, double, (guint)ceil(place));

    return below + (above - below) * (place - floor(place));
}

void agoge_timing_add_sample(AgogeTiming *timing, double ms)
{
    GArray *samples = ((Timing *)timing)->samples;
    GArray *sorted = ((Timing *)timing)->sorted;
    guint place = sorted->len;

    while (place > 0 && g_array_index(sorted, double, place - 1) > ms)
        place--;
    g_array_insert_val(sorted, place, ms);
    g_array_append_val(samples, ms);
    timing->n_samples = samples->len;
    timing->samples_ms = (const double *)samples->data;
    timing->minimum_ms = get_quantile(sorted, 0);
    timing->lower_ms = get_quantile(sorted, 0.25);
    timing->median_ms = get_quantile(sorted, 0.5);
    timing->upper_ms = get_quantile(sorted, 0.75);
    timing->maximum_ms = get_quantile(sorted, 1);

    /* The ranks that hold the true median with 95% confidence, whatever the distribution. */
    double reach = 0.98 / sqrt(sorted->len);
    double width = get_quantile(sorted, 0.5 + reach) - get_quantile(sorted, 0.5 - reach);
    timing->is_stable =
        sorted->len >= FEWEST_FOR_STABLE && width <= 2 * STABLE_SHARE * timing->median_ms;
}

void agoge_timing_set_failure(AgogeTiming *timing, const GError *error)
{
    g_free((char *)timing->failure);
    timing->failure = g_strdup(error->message);
    timing->status = agoge_error_get_status_name(error);
}

double agoge_timing_get_rate(const AgogeTiming *timing)
{
    double bytes = (double)(timing->bytes_read + timing->bytes_written);
    return timing->median_ms > 0 ? bytes / timing->median_ms * 1000 : 0;
}

void agoge_timing_apply(const AgogeTiming *timing, AgogeSettings *settings)
{
    agoge_settings_redefine(settings, timing->defines);
    if (timing->local)
        agoge_settings_set(settings, "local", timing->local, NULL);
}

char *agoge_duration_to_text(double ms)
{
    if (ms < 0.9995)
        return agoge_format("%.3g µs", ms * 1000);
    return ms < 999.5 ? agoge_format("%.3g ms", ms) : agoge_format("%.2f s", ms / 1000);
}

static void add_times(const AgogeTiming *timing, JsonBuilder *json)
{
    agoge_json_add_real(json, "kernel_ms", timing->median_ms);
    agoge_json_add_real(json, "lower_quartile_ms", timing->lower_ms);
    agoge_json_add_real(json, "upper_quartile_ms", timing->upper_ms);
    agoge_json_add_real(json, "minimum_ms", timing->minimum_ms);
    agoge_json_add_real(json, "maximum_ms", timing->maximum_ms);
    agoge_json_add_flag(json, "stable", timing->is_stable);
    agoge_json_add_real(json, "build_ms", timing->build_ms);
    agoge_json_add_real(json, "upload_ms", timing->upload_ms);
    agoge_json_add_real(json, "download_ms", timing->download_ms);
    agoge_json_begin_array(json, "samples_ms");
    for (size_t i = 0; i < timing->n_samples; i++)
        agoge_json_add_real(json, NULL, timing->samples_ms[i]);
    json_builder_end_array(json);
}

static void add_traffic(const AgogeTiming *timing, JsonBuilder *json)
{
    double rate = agoge_timing_get_rate(timing);

    agoge_json_add_count(json, "bytes_read", timing->bytes_read);
    agoge_json_add_count(json, "bytes_written", timing->bytes_written);
    agoge_json_add_flag(json, "bytes_are_a_bound", timing->are_bytes_a_bound);
    agoge_json_add_real(json, "gb_per_s", rate / 1e9);
    if (timing->copy_rate > 0) {
        agoge_json_add_real(json, "copy_gb_per_s", timing->copy_rate / 1e9);
        agoge_json_add_real(json, "share_of_copy", rate / timing->copy_rate);
    }
}

void agoge_timing_add_to_json(const AgogeTiming *timing, JsonBuilder *json, const char *key)
{
    agoge_json_begin_object(json, key);
    agoge_json_add_text(json, "label", timing->label);
    agoge_json_add_text(json, "status", timing->status);
    if (timing->failure)
        agoge_json_add_text(json, "error", timing->failure);
    agoge_json_add_text(json, "kernel", timing->kernel);
    agoge_json_add_text(json, "device", timing->device);
    agoge_json_begin_object(json, "params");
    for (const char *const *define = timing->defines; *define; define++) {
        g_auto(GStrv) parts = g_strsplit(*define, "=", 2);
        agoge_json_add_text(json, parts[0], parts[1]);
    }
    json_builder_end_object(json);
    agoge_json_add_text(json, "local", timing->local);
    if (timing->n_samples > 0)
        add_times(timing, json);
    if (agoge_timing_get_rate(timing) > 0)
        add_traffic(timing, json);
    if (timing->is_default)
        agoge_json_add_flag(json, "default", true);
    if (timing->is_resumed)
        agoge_json_add_flag(json, "resumed", true);
    json_builder_end_object(json);
}

void agoge_job_add_timing(AgogeJob *job, const AgogeTiming *timing)
{
    g_ptr_array_add(agoge_job_get_result(job)->timings, (gpointer)agoge_timing_ref(timing));
    agoge_job_emit(job, (AgogeEvent){.kind = AGOGE_EVENT_TIMING, .timing = timing});
}

const AgogeTiming *agoge_result_get_timing(const AgogeResult *result, size_t index)
{
    return index < result->timings->len ? result->timings->pdata[index] : NULL;
}

void agoge_result_publish_timings(AgogeResult *result, const char *key)
{
    g_autoptr(JsonBuilder) json = json_builder_new();

    json_builder_begin_array(json);
    for (guint i = 0; i < result->timings->len; i++)
        agoge_timing_add_to_json(result->timings->pdata[i], json, NULL);
    json_builder_end_array(json);
    json_object_set_member(result->details, key, json_builder_get_root(json));
}

void agoge_timing_name_device(AgogeTiming *timing, const AgogeDevice *device)
{
    g_assert(!timing->label);
    timing->label =
        g_strdup_printf("%u:%u %s", device->platform_index, device->index, device->name);
    ((Timing *)timing)->names_device = true;
}

bool agoge_timing_names_device(const AgogeTiming *timing)
{
    return ((const Timing *)timing)->names_device;
}

AgogeTiming *agoge_timing_copy_variant(const AgogeTiming *variant)
{
    AgogeTiming *copy = agoge_timing_new();

    g_free((gpointer)copy->defines);
    copy->defines = (const char **)g_strdupv((char **)variant->defines);
    copy->label = g_strdup(variant->label);
    copy->local = g_strdup(variant->local);
    copy->is_default = variant->is_default;
    ((Timing *)copy)->names_device = agoge_timing_names_device(variant);
    return copy;
}

static int by_time(gconstpointer left, gconstpointer right)
{
    double a = (*(const AgogeTiming *const *)left)->median_ms;
    double b = (*(const AgogeTiming *const *)right)->median_ms;
    return (a > b) - (a < b);
}

GPtrArray *agoge_timings_rank(const GPtrArray *timings)
{
    GPtrArray *ranked = g_ptr_array_new();

    for (guint i = 0; i < timings->len; i++) {
        if (!((const AgogeTiming *)timings->pdata[i])->failure)
            g_ptr_array_add(ranked, timings->pdata[i]);
    }
    g_ptr_array_sort(ranked, by_time);
    return ranked;
}
