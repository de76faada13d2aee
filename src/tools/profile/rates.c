/* How fast a device does each kind of arithmetic. Like its copy rate, that is kept for a day. */
#include "cache/cache.h"
#include "model/text.h"
#include "tools/profile/profile.h"

#define CACHE_KIND "arithmetic-rates"
#define LONG_ENOUGH_MS 4
#define MOST_ROUNDS (1 << 20)
#define TIMED_LAUNCHES 3

/* Plain arithmetic has enough independent lanes to reach the device's peak. The others are scalar,
 * as most kernels are, and are vectorised only if the driver does that. */
static const struct {
    const char *type;
    unsigned lanes;
    const char *round; /* of `x`; `y` is near 1 */
    unsigned count;
} probes[AGOGE_N_ARITHMETIC_TYPES][AGOGE_N_OPERATION_KINDS] = {
    {{"uint", 16, "x * y + y", 2}, {"uint", 1, "~x / (y + 2)", 1}},
    {{"float", 16, "x * y + y", 2}, {"float", 1, "y / x", 1}, {"float", 1, "sin(exp(x))", 2}},
    {{"double", 8, "x * y + y", 2}, {"double", 1, "y / x", 1}, {"double", 1, "sin(exp(x))", 2}},
};

#define CHAINS 4

static bool has_probe(const AgogeDevice *device, unsigned type, unsigned kind)
{
    return probes[type][kind].type && (type != AGOGE_ARITHMETIC_DOUBLE || device->has_double);
}

/* Only work-item 0 stores, so that memory plays no part. No compiler can tell that. */
static char *write_source(const AgogeDevice *device)
{
    GString *text =
        g_string_new(device->has_double ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "");

    g_string_append(
        text, "kernel void idle(global int *out, int rounds) { if (rounds < 0) *out = 0; }\n"
              "kernel void meet(global int *out, int rounds) {\n"
              "    for (int i = 0; i < rounds; i++)\n"
              "        atomic_add(out + (rounds < 0) * get_global_id(0), get_global_id(0) + i);\n"
              "}\n");
    for (unsigned type = 0; type < AGOGE_N_ARITHMETIC_TYPES; type++) {
        for (unsigned kind = 0; kind < AGOGE_N_OPERATION_KINDS && has_probe(device, type, kind);
             kind++) {
            const char *scalar = probes[type][kind].type;
            unsigned lanes = probes[type][kind].lanes;
            g_autofree char *vector =
                lanes > 1 ? g_strdup_printf("%s%u", scalar, lanes) : g_strdup(scalar);

            agoge_append(
                text,
                "#define ROUND(v) { %1$s x = v; v = %4$s; }\n"
                "kernel void rate_%5$u_%6$u(global int *out, int rounds) {\n"
                "    %2$s y = (%2$s)(rounds > 0) - (%2$s)0.5f * (rounds > 0), id = "
                "get_global_id(0) %% 64 + 1;\n"
                "    union { %1$s all; %2$s lane[%3$u]; } u;\n"
                "    for (int i = 0; i < %3$u; i++) u.lane[i] = (id + i) / 64;\n"
                "    %1$s a = u.all, b = a + y, c = b + y, d = c + y;\n"
                "    for (int i = 0; i < rounds; i++) { ROUND(a) ROUND(b) ROUND(c) ROUND(d) }\n"
                "    u.all = a + b + c + d;\n"
                "    for (int i = 1; i < %3$u; i++) u.lane[0] += u.lane[i];\n"
                "    if (u.lane[0] == (%2$s)-rounds) *out = 0;\n"
                "}\n#undef ROUND\n",
                vector, scalar, lanes, probes[type][kind].round, type, kind);
        }
    }
    return g_string_free(text, FALSE);
}

typedef struct {
    AgogeSession *session;
    const AgogeDevice *device;
    const char *source;
    size_t n_items;
} Bench;

static bool time_rounds(AgogeJob *job, unsigned rounds, unsigned count, double *least_ms,
                        GError **error)
{
    g_autofree char *text = g_strdup_printf("%u", rounds);

    *least_ms = G_MAXDOUBLE;
    for (unsigned i = 0; i < count; i++) {
        if ((i == 0 && !agoge_job_set_scalar(job, "rounds", text, error)) ||
            !agoge_job_advance(job, 1, error))
            return false;
        *least_ms =
            MIN(*least_ms, agoge_result_get_times(agoge_job_get_result(job))->last_kernel_ms);
    }
    return true;
}

/* Gives the time of one round of all work-items; of a kernel with no rounds, its whole time. */
static bool time_kernel(const Bench *self, const char *kernel, bool has_rounds, double *ms,
                        GError **error)
{
    g_autoptr(AgogeSettings) settings = agoge_settings_new();
    unsigned rounds = 1;

    agoge_settings_set_source(settings, "rates.cl", self->source);
    agoge_settings_set(settings, "kernel", kernel, NULL);
    agoge_settings_set(settings, "as-written", "true", NULL);
    agoge_settings_set_sizes(settings, "global",
                             &(AgogeSizesOption){{1, {has_rounds ? self->n_items : 1}}});
    agoge_settings_set_value(settings, "out", "zeros:1");
    agoge_settings_set_value(settings, "rounds", "1");
    agoge_settings_choose_device(settings, self->device);

    g_autoptr(AgogeJob) job = agoge_job_new(self->session, settings);
    for (*ms = 0; has_rounds && *ms < LONG_ENOUGH_MS && rounds < MOST_ROUNDS;) {
        rounds *= 4;
        if (!time_rounds(job, rounds, 1, ms, error))
            return false;
    }
    if (!time_rounds(job, rounds, has_rounds ? TIMED_LAUNCHES : 4 * TIMED_LAUNCHES, ms, error))
        return false;
    *ms = MAX(*ms, 1e-6) / rounds;
    return true;
}

static bool measure(AgogeSession *session, const AgogeDevice *device, AgogeRates *rates,
                    GError **error)
{
    g_autofree char *source = write_source(device);
    Bench self = {session, device, source,
                  (size_t)device->compute_units * (device->type == AGOGE_DEVICE_GPU ? 4096 : 512)};
    double ms;

    *rates = (AgogeRates){0};
    if (!time_kernel(&self, "idle", false, &rates->launch_ms, error) ||
        !time_kernel(&self, "meet", true, &ms, error))
        return false;
    rates->atomics = (double)self.n_items / ms * 1000;
    for (unsigned type = 0; type < AGOGE_N_ARITHMETIC_TYPES; type++) {
        for (unsigned kind = 0; kind < AGOGE_N_OPERATION_KINDS && has_probe(device, type, kind);
             kind++) {
            g_autofree char *name = g_strdup_printf("rate_%u_%u", type, kind);
            if (!time_kernel(&self, name, true, &ms, error))
                return false;
            rates->operations[type][kind] = (double)self.n_items * CHAINS *
                                            probes[type][kind].lanes * probes[type][kind].count /
                                            ms * 1000;
        }
    }
    return true;
}

bool agoge_measure_rates(AgogeSession *session, const AgogeDevice *device, AgogeRates *rates,
                         GError **error)
{
    g_autofree char *units = g_strdup_printf("%u", device->compute_units);
    g_autofree char *key = agoge_cache_key(device->name, device->driver_version, units, NULL);

    if (agoge_cache_load_fresh(CACHE_KIND, key, rates, sizeof *rates))
        return true;
    if (!measure(session, device, rates, error))
        return false;
    agoge_cache_store_fresh(CACHE_KIND, key, rates, sizeof *rates);
    return true;
}
