#include "report/trends.h"

#include "report/result.h"

#define MOST_SAMPLES 1024

typedef struct {
    double place, value;
} TrendSample;

static void trend_clear(gpointer trend)
{
    g_array_unref(((AgogeTrend *)trend)->samples);
}

AgogeTrends *agoge_trends_new(void)
{
    AgogeTrends *trends = g_new0(AgogeTrends, 1);

    trends->items = g_array_new(FALSE, FALSE, sizeof(AgogeTrend));
    g_array_set_clear_func(trends->items, trend_clear);
    return trends;
}

void agoge_trends_resume(AgogeTrends *trends, const AgogeTrends *earlier)
{
    for (guint i = 0; i < earlier->items->len; i++) {
        AgogeTrend trend = g_array_index(earlier->items, AgogeTrend, i);
        trend.samples = g_array_copy(trend.samples);
        trend.last_write = 0;
        g_array_append_val(trends->items, trend);
    }
}

AgogeTrends *agoge_trends_copy(const AgogeTrends *trends)
{
    AgogeTrends *copy = trends ? agoge_trends_new() : NULL;

    if (copy)
        agoge_trends_resume(copy, trends);
    return copy;
}

void agoge_trends_free(AgogeTrends *trends)
{
    if (trends)
        g_array_unref(trends->items);
    g_free(trends);
}

static AgogeTrend *find(const AgogeTrends *trends, const char *name)
{
    for (guint i = 0; trends && i < trends->items->len; i++) {
        AgogeTrend *trend = &g_array_index(trends->items, AgogeTrend, i);
        if (g_str_equal(trend->name, name))
            return trend;
    }
    return NULL;
}

AgogeTrend *agoge_trends_get(AgogeTrends *trends, const char *name)
{
    if (!find(trends, name)) {
        AgogeTrend trend = {g_intern_string(name), NULL,
                            g_array_new(FALSE, FALSE, sizeof(TrendSample)), .spacing = 1};
        g_array_append_val(trends->items, trend);
    }
    return find(trends, name);
}

static bool goes_on(const AgogeTrend *trend, const char *loop, uint64_t place)
{
    const GArray *samples = trend->samples;

    return samples->len > 0 && g_strcmp0(loop, trend->loop) == 0 &&
           (double)place > g_array_index(samples, TrendSample, samples->len - 1).place;
}

bool agoge_trend_is_due(const AgogeTrend *trend, const char *loop, uint64_t place)
{
    return !goes_on(trend, loop, place) || place >= trend->due;
}

/* Drops every other sample but the last. Later ones come as far apart as those that are left. */
static void thin_out(AgogeTrend *trend)
{
    TrendSample *samples = (TrendSample *)trend->samples->data;

    for (size_t i = 0; i <= MOST_SAMPLES / 2; i++)
        samples[i] = samples[2 * i];
    trend->spacing =
        (uint64_t)(samples[MOST_SAMPLES / 2].place - samples->place) / (MOST_SAMPLES / 2);
    g_array_set_size(trend->samples, MOST_SAMPLES / 2 + 1);
}

void agoge_trend_add(AgogeTrend *trend, const char *loop, uint64_t place, double value)
{
    GArray *samples = trend->samples;

    if (!goes_on(trend, loop, place))
        *trend = (AgogeTrend){trend->name, g_intern_string(loop), g_array_set_size(samples, 0),
                              .spacing = 1};
    g_array_set_size(samples, samples->len - trend->ends_early);
    g_array_append_vals(samples, &(TrendSample){(double)place, value}, 1);
    trend->ends_early = place < trend->due;
    if (trend->ends_early)
        return;
    if (samples->len > MOST_SAMPLES)
        thin_out(trend);
    trend->due = place + trend->spacing;
}

const char *agoge_result_get_trend_name(const AgogeResult *result, size_t index)
{
    for (guint i = 0; result->trends && i < result->trends->items->len; i++) {
        const AgogeTrend *trend = &g_array_index(result->trends->items, AgogeTrend, i);
        if (trend->samples->len > 1 && index-- == 0)
            return trend->name;
    }
    return NULL;
}

AgogeArray *agoge_result_copy_trend(const AgogeResult *result, const char *name)
{
    const AgogeTrend *trend = find(result->trends, name);
    if (!trend)
        return NULL;

    const AgogeType *number = agoge_type_number(AGOGE_DOUBLE, 1);
    const AgogeField fields[] = {{trend->loop ? "round" : "iteration", number, 0},
                                 {"value", number, offsetof(TrendSample, value)}};
    void *data = g_memdup2(trend->samples->data, trend->samples->len * sizeof(TrendSample));
    return agoge_array_wrap(
        agoge_type_struct("Sample", sizeof(TrendSample), sizeof(double), fields, 2),
        &(AgogeShape){1, {trend->samples->len}}, data, g_free, data);
}
