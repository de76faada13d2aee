/* A study's figures in words. */
#include <math.h>

#include "model/each.h"
#include "model/extent.h"
#include "model/text.h"
#include "tools/profile/profile.h"

char *agoge_count_to_text(double count)
{
    static const char *const prefixes[] = {"k", "M", "G", "T", "P"};
    size_t i = 0;

    if (!(count >= 99999.5))
        return agoge_format("%.0f", count);
    for (count /= 1000; count >= 999.5 && i + 1 < G_N_ELEMENTS(prefixes); i++)
        count /= 1000;
    return agoge_format("%.3g%s", count, prefixes[i]);
}

static const char *const type_names[] = {"int", "float", "double"};

static char *word_line(const AgogeProfiledLine *line)
{
    static const char *const kinds[] = {"", " division", " transcendental"};
    g_autofree char *times = agoge_count_to_text((double)line->executions);
    GString *text = g_string_new(NULL);

    agoge_append(text, "%s time%s", times, line->executions == 1 ? "" : "s");
    if (!isnan(line->active_lanes))
        agoge_append(text, ", %.0f%% of lanes", 100 * line->active_lanes);
    for (unsigned type = 0; type < AGOGE_N_ARITHMETIC_TYPES; type++) {
        for (unsigned kind = 0; kind < AGOGE_N_OPERATION_KINDS; kind++) {
            if (line->operations[type][kind] > 0)
                agoge_append(text, ", %.3g %s%s",
                             line->operations[type][kind] / (double)MAX(line->executions, 1),
                             type_names[type], kinds[kind]);
        }
    }
    return g_string_free(text, FALSE);
}

static char *word_access(const AgogeKernelStudy *study, const AgogeStudiedAccess *studied)
{
    const AgogeProfiledAccess *access = &studied->shown;
    g_autofree char *meeting = agoge_count_to_text(access->meeting_in_launch);
    GString *text = g_string_new(NULL);

    agoge_append(text, "%s %s: ",
                 access->kind == AGOGE_TRACED_READ    ? "read"
                 : access->kind == AGOGE_TRACED_WRITE ? "write"
                                                      : "atomic on",
                 access->name);
    if (!access->has_example)
        return g_string_free(g_string_append(text, studied->is_pixel ? "pixels" : "not sampled"),
                             FALSE);
    if (access->kind == AGOGE_TRACED_ATOMIC)
        agoge_append(text, access->meeting > 1.005 ? "%.3g lanes meet, " : "no lanes meet, ",
                     access->meeting);
    if (!isnan(access->meeting_in_launch))
        agoge_append(text, "%s in the launch, ", meeting);
    if (access->space == AGOGE_SPACE_LOCAL)
        agoge_append(text,
                     access->bank_ways > 1.005 ? "%.3g-way bank conflict" : "no bank conflict",
                     access->bank_ways);
    else
        agoge_append(text, "%.3g sector%s (least %.3g)", access->sectors,
                     access->sectors == 1 ? "" : "s", access->least_sectors);
    if (access->space != AGOGE_SPACE_LOCAL && study->device->type == AGOGE_DEVICE_CPU)
        agoge_append(text, ", %.3g cache line%s", access->cache_lines,
                     access->cache_lines == 1 ? "" : "s");
    if (!isnan(access->stride))
        agoge_append(text, ", stride %.0f B", access->stride);
    else if (access->addresses > 1)
        g_string_append(text, ", no regular stride");
    if (studied->is_in_loop && !isnan(access->round_stride))
        agoge_append(text, ", %.0f B a round", access->round_stride);
    return g_string_free(text, FALSE);
}

static const char *explain_limit(const char *limit)
{
    static const char *const explanations[][2] = {
        {"memory", "the memory's rate"},
        {"wasted-memory", "memory that is fetched and not used"},
        {"cache", "loads that the cache serves"},
        {"local-memory", "local memory"},
        {"atomics", "atomics that take turns"},
        {"doubles", "arithmetic in doubles"},
        {"transcendentals", "transcendental functions"},
        {"launch", "the launch itself, since there is so little to do"},
        {"grid", "too few work-items"},
        {"latency",
         "waits, or the driver's own code; neither memory nor arithmetic explains the time"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(explanations); i++) {
        if (g_str_equal(explanations[i][0], limit))
            return explanations[i][1];
    }
    return limit;
}

static char *word_driver(const AgogeProfiledKernel *kernel)
{
    GString *text = g_string_new("the driver's own: ");

    if (kernel->registers >= 0)
        agoge_append(text, "%d registers, ", kernel->registers);
    if (kernel->spilled_bytes >= 0)
        agoge_append(text, "%d bytes spilled, ", kernel->spilled_bytes);
    if (kernel->private_bytes >= 0)
        agoge_append(text, "%d bytes of private memory, ", kernel->private_bytes);
    agoge_append(text, "%d bytes of local memory", kernel->local_bytes);
    if (kernel->registers < 0)
        agoge_append(text, "; it tells no registers%s", kernel->assembly ? "" : " and no assembly");
    return g_string_free(text, FALSE);
}

/* A CPU's driver makes a loop over the work-items, and vectorises that if it can. */
static char *word_vectorisation(const AgogeKernelStudy *study)
{
    const char *obstacle = NULL;
    AgogePlace place = {0};

    if (study->vectorisation)
        return g_strconcat("the driver's own: ", study->vectorisation, NULL);
    if (study->cures.has_tiles)
        return g_strdup(
            "model: Agoge's tiles give the compiler a loop over work-items to vectorise");
    for_each_in (const AgogeStudiedOperation, operation, study->operations) {
        if (operation->count > 0 && !obstacle &&
            (operation->is_in_loop || operation->symbol->kind == AGOGE_OPERATION_TRANSCENDENTAL)) {
            obstacle = operation->is_in_loop ? "the loop" : "the function";
            place = operation->place;
        }
    }
    for_each_in (const AgogeStudiedAccess, access, study->accesses) {
        const AgogeProfiledAccess *shown = &access->shown;
        if (!obstacle && (shown->kind == AGOGE_TRACED_ATOMIC || access->is_pixel ||
                          (shown->addresses > 1 && fabs(shown->stride) != shown->size))) {
            obstacle = shown->kind == AGOGE_TRACED_ATOMIC ? "the atomic"
                       : access->is_pixel                 ? "the image"
                                                          : "the stride";
            place = shown->place;
        }
    }
    return obstacle
               ? g_strdup_printf(
                     "model: %s at %s:%u may keep the driver from vectorising across work-items",
                     obstacle, strrchr(place.file, '/') ? strrchr(place.file, '/') + 1 : place.file,
                     place.line)
               : g_strdup("model: nothing keeps the driver from vectorising across work-items");
}

static void add_fact(GStrvBuilder *facts, char *sentence)
{
    g_strv_builder_add(facts, sentence);
    g_free(sentence);
}

static char **list_facts(const AgogeKernelStudy *study)
{
    const AgogeProfiledKernel *kernel = study->kernel;
    const char *type = type_names[kernel->arithmetic_type];
    const size_t *global = kernel->grid.global;
    g_autoptr(GStrvBuilder) facts = g_strv_builder_new();
    g_autofree char *time = agoge_duration_to_text(kernel->kernel_ms);
    g_autofree char *launch = agoge_duration_to_text(kernel->launch_ms);
    g_autofree char *bytes = agoge_size_to_text((uint64_t)kernel->bytes);
    g_autofree char *operations = agoge_count_to_text(kernel->operations);
    g_autofree char *peak = agoge_count_to_text(kernel->arithmetic_rate);
    g_autofree char *rate = agoge_count_to_text(kernel->operations / kernel->kernel_ms * 1000);
    double billions = kernel->kernel_ms * 1e6;

    add_fact(facts, agoge_format("measured: %s a launch; the device copies %.4g GB/s, does %s "
                                 "%s operations a second, and launches in %s",
                                 time, kernel->copy_rate / 1e9, peak, type, launch));
    add_fact(facts, kernel->operations == 0
                        ? agoge_format("counted: %s of memory (%.4g GB/s), and no arithmetic",
                                       bytes, kernel->bytes / billions)
                        : agoge_format("counted: %s of memory (%.4g GB/s), and %s %s operations "
                                       "(%s a second), or %.3g for each byte",
                                       bytes, kernel->bytes / billions, operations, type, rate,
                                       kernel->operations / MAX(kernel->bytes, 1)));
    add_fact(facts, agoge_format("model: at %.*f%% of its roofline, and limited by %s",
                                 kernel->share_of_limit < 0.0995, 100 * kernel->share_of_limit,
                                 explain_limit(kernel->limit)));
    add_fact(facts, kernel->fill >= 1
                        ? agoge_format("model: its %zu work-items fill the device",
                                       agoge_count_items(global))
                        : agoge_format("model: its %zu work-items fill %.2g%% of the device",
                                       agoge_count_items(global), MIN(100 * kernel->fill, 99)));
    if (study->device->type == AGOGE_DEVICE_CPU)
        add_fact(facts, word_vectorisation(study));
    add_fact(facts, word_driver(kernel));
    return g_strv_builder_end(facts);
}

void agoge_study_word(const AgogeKernelStudy *study)
{
    AgogeProfiledKernel *kernel = study->kernel;

    for (size_t i = 0; i < kernel->n_lines; i++)
        kernel->lines[i].text = word_line(&kernel->lines[i]);
    kernel->accesses = g_new(AgogeProfiledAccess, study->accesses->len);
    for_each_in (const AgogeStudiedAccess, access, study->accesses) {
        kernel->accesses[kernel->n_accesses] = access->shown;
        kernel->accesses[kernel->n_accesses++].text = word_access(study, access);
    }
    kernel->facts = list_facts(study);
}
