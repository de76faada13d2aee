#include "tools/bench/bench.h"

#include <math.h>

#include "api/job/winner.h"
#include "model/text.h"

#define FEWEST_FOR_STABLE 10
#define STABLE_SHARE 0.02

typedef struct {
    AgogeTiming record;
    GArray *samples;
    GArray *sorted;
    GPtrArray *step_sorted; /* each step's samples */
    AgogeSettings *variant;
    bool names_device;
} Timing;

static GArray *samples_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(double));
}

/* Two members of the record point into the variant. */
static AgogeTiming *show_variant(Timing *timing)
{
    timing->record.defines = agoge_settings_get_options(timing->variant)->defines;
    timing->record.local = agoge_settings_get(timing->variant, "local");
    return &timing->record;
}

/* Takes `variant`. */
static AgogeTiming *timing_new(AgogeSettings *variant)
{
    Timing *timing = g_atomic_rc_box_new(Timing);

    *timing = (Timing){{.label = g_strdup(""), .status = "ok", .variant = variant},
                       samples_new(),
                       samples_new(),
                       g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                       variant};
    return show_variant(timing);
}

AgogeTiming *agoge_timing_new(void)
{
    return timing_new(agoge_settings_new());
}

void agoge_timing_set_label(AgogeTiming *timing, char *label)
{
    g_free((char *)timing->label);
    timing->label = label;
}

AgogeTiming *agoge_timing_copy_variant(const AgogeTiming *timing)
{
    AgogeTiming *copy = timing_new(agoge_settings_copy(timing->variant));

    agoge_timing_set_label(copy, g_strdup(timing->label));
    ((Timing *)copy)->names_device = agoge_timing_names_device(timing);
    return copy;
}

const AgogeTiming *agoge_timing_ref(const AgogeTiming *timing)
{
    return g_atomic_rc_box_acquire((AgogeTiming *)timing);
}

static void timing_clear(gpointer data)
{
    Timing *timing = data;
    const AgogeTiming *record = &timing->record;
    const void *owned[] = {record->label, record->failure, record->kernel, record->device,
                           record->steps};

    for (size_t i = 0; i < G_N_ELEMENTS(owned); i++)
        g_free((void *)owned[i]);
    agoge_settings_free(timing->variant);
    g_ptr_array_unref(timing->step_sorted);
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

static void insert_sorted(GArray *sorted, double ms)
{
    guint place = sorted->len;

    while (place > 0 && g_array_index(sorted, double, place - 1) > ms)
        place--;
    g_array_insert_val(sorted, place, ms);
}

/* Medians do not add up, so those of the steps only divide the median of the whole. */
static void share_out(Timing *timing)
{
    AgogeStepTiming *steps = (AgogeStepTiming *)timing->record.steps;
    double sum = 0;

    for (size_t i = 0; i < timing->record.n_steps; i++)
        sum += get_quantile(timing->step_sorted->pdata[i], 0.5);
    for (size_t i = 0; i < timing->record.n_steps; i++) {
        steps[i].share = sum > 0 ? get_quantile(timing->step_sorted->pdata[i], 0.5) / sum : 0;
        steps[i].kernel_ms = steps[i].share * timing->record.median_ms;
    }
}

void agoge_timing_add_sample(AgogeTiming *timing, const AgogeStepTiming *steps, size_t n_steps)
{
    Timing *own = (Timing *)timing;
    GArray *samples = own->samples;
    GArray *sorted = own->sorted;
    double ms = 0;

    if (samples->len == 0) {
        timing->n_steps = n_steps;
        timing->steps = g_memdup2(steps, n_steps * sizeof *steps);
    }
    g_assert(n_steps == timing->n_steps);
    for (size_t i = 0; i < n_steps; i++) {
        if (samples->len == 0)
            g_ptr_array_add(own->step_sorted, samples_new());
        insert_sorted(own->step_sorted->pdata[i], steps[i].kernel_ms);
        ms += steps[i].kernel_ms;
    }
    insert_sorted(sorted, ms);
    g_array_append_val(samples, ms);
    timing->n_samples = samples->len;
    timing->samples_ms = (const double *)samples->data;
    timing->minimum_ms = get_quantile(sorted, 0);
    timing->lower_ms = get_quantile(sorted, 0.25);
    timing->median_ms = get_quantile(sorted, 0.5);
    timing->upper_ms = get_quantile(sorted, 0.75);
    timing->maximum_ms = get_quantile(sorted, 1);
    share_out(own);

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

void agoge_timing_set_local(AgogeTiming *timing, const char *step, const AgogeShape *size)
{
    agoge_settings_set_local(((Timing *)timing)->variant, step, &(AgogeSizesOption){*size});
    show_variant((Timing *)timing);
}

void agoge_timing_vary(AgogeTiming *timing, const AgogeVariation *variation, unsigned choice)
{
    AgogeSettings *variant = ((Timing *)timing)->variant;
    g_autofree char *define = g_strconcat(variation->name, "=", variation->texts[choice], NULL);

    if (variation->sizes)
        agoge_timing_set_local(timing, variation->step, &variation->sizes[choice]);
    else if (variation->is_value)
        agoge_settings_set_value(variant, variation->name, variation->texts[choice]);
    else
        agoge_settings_redefine(variant, (const char *[]){define, NULL});
    show_variant((Timing *)timing);
}

void agoge_timing_apply(const AgogeTiming *timing, AgogeSettings *settings)
{
    agoge_settings_take_tuning(settings, timing->variant);
    for (const char *const *name = agoge_settings_get_value_names(timing->variant); *name; name++)
        agoge_settings_take_value(settings, *name, timing->variant, *name);
}

bool agoge_timing_changes_values(const AgogeTiming *timing, const AgogeSettings *settings)
{
    for (const char *const *name = agoge_settings_get_value_names(timing->variant); *name; name++) {
        if (g_strcmp0(agoge_settings_get_value(settings, *name),
                      agoge_settings_get_value(timing->variant, *name)) != 0)
            return true;
    }
    return false;
}

/* Of "NAME=V", as --param names them. One kernel's local size comes last, and only `with_local`. */
static char **list_params(const AgogeTiming *timing, bool with_local)
{
    const AgogeSettings *variant = timing->variant;
    GPtrArray *items = g_ptr_array_new_null_terminated(1, NULL, TRUE);

    for (const char *const *define = timing->defines; *define; define++)
        g_ptr_array_add(items, g_strdup(*define));
    for (const char *const *name = agoge_settings_get_value_names(variant); *name; name++)
        g_ptr_array_add(items,
                        g_strconcat(*name, "=", agoge_settings_get_value(variant, *name), NULL));
    for (const char *const *step = agoge_settings_get_options(variant)->step_locals; *step; step++)
        g_ptr_array_add(items,
                        g_strconcat(*step, AGOGE_STEP_LOCAL "=",
                                    agoge_settings_get_named(variant, "step-local", *step), NULL));
    if (with_local && timing->local)
        g_ptr_array_add(items, g_strconcat("local=", timing->local, NULL));
    return (char **)g_ptr_array_free(items, FALSE);
}

char *agoge_timing_spell_variant(const AgogeTiming *timing)
{
    g_auto(GStrv) items = list_params(timing, true);
    return g_strjoinv(" ", items);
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
    if (timing->as_written_ms > 0)
        agoge_json_add_real(json, "as_written_ms", timing->as_written_ms);
    agoge_json_add_real(json, "build_ms", timing->build_ms);
    agoge_json_add_real(json, "upload_ms", timing->upload_ms);
    agoge_json_add_real(json, "download_ms", timing->download_ms);
    agoge_json_begin_array(json, "samples_ms");
    for (size_t i = 0; i < timing->n_samples; i++)
        agoge_json_add_real(json, NULL, timing->samples_ms[i]);
    json_builder_end_array(json);

    agoge_json_begin_array(json, "steps");
    for (size_t i = 0; i < timing->n_steps; i++) {
        agoge_json_begin_object(json, NULL);
        agoge_json_add_text(json, "name", timing->steps[i].name);
        agoge_json_add_text(json, "kernel", timing->steps[i].kernel);
        agoge_json_add_real(json, "kernel_ms", timing->steps[i].kernel_ms);
        agoge_json_add_real(json, "share", timing->steps[i].share);
        agoge_json_add_count(json, "launches", timing->steps[i].n_launches);
        json_builder_end_object(json);
    }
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
    g_auto(GStrv) params = list_params(timing, false);

    agoge_json_begin_object(json, key);
    agoge_json_add_text(json, "label", timing->label);
    agoge_json_add_text(json, "status", timing->status);
    if (timing->failure)
        agoge_json_add_text(json, "error", timing->failure);
    agoge_json_add_text(json, "kernel", timing->kernel);
    agoge_json_add_text(json, "device", timing->device);
    agoge_json_begin_object(json, "params");
    for (char **param = params; *param; param++) {
        g_auto(GStrv) parts = g_strsplit(*param, "=", 2);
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
    agoge_run_emit(agoge_job_get_context(job),
                   (AgogeEvent){.kind = AGOGE_EVENT_TIMING, .timing = timing});
}

const AgogeTiming *agoge_result_get_timing(const AgogeResult *result, size_t index)
{
    return index < result->timings->len ? result->timings->pdata[index] : NULL;
}

void agoge_result_publish_timings(AgogeResult *result, const char *key)
{
    g_autoptr(JsonBuilder) json = json_builder_new();

    if (result->timings->len == 0)
        return;
    json_builder_begin_array(json);
    for (guint i = 0; i < result->timings->len; i++)
        agoge_timing_add_to_json(result->timings->pdata[i], json, NULL);
    json_builder_end_array(json);
    json_object_set_member(result->details, key, json_builder_get_root(json));
}

void agoge_timing_name_device(AgogeTiming *timing, const AgogeDevice *device)
{
    agoge_timing_set_label(
        timing, g_strdup_printf("%u:%u %s", device->platform_index, device->index, device->name));
    ((Timing *)timing)->names_device = true;
}

bool agoge_timing_names_device(const AgogeTiming *timing)
{
    return ((const Timing *)timing)->names_device;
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
