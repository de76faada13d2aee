/* A profile as text and as JSON. */
#include <inttypes.h>
#include <math.h>

#include "model/text.h"
#include "report/json.h"
#include "report/table.h"
#include "tools/profile/profile.h"

#define SOURCE_COLUMNS 52

static void add_figure(JsonBuilder *json, const char *key, double figure)
{
    if (!isnan(figure))
        agoge_json_add_real(json, key, figure);
}

static void begin_entry(JsonBuilder *json, const AgogeProfiledKernel *kernel,
                        const AgogePlace *place)
{
    agoge_json_begin_object(json, NULL);
    if (kernel->step)
        agoge_json_add_text(json, "step", kernel->step);
    agoge_json_add_text(json, "kernel", kernel->kernel);
    if (!place)
        return;
    agoge_json_add_text(json, "file", place->file);
    agoge_json_add_count(json, "line", place->line);
}

static const char *const type_keys[] = {"int", "float", "double"};

static void add_line(JsonBuilder *json, const AgogeProfiledKernel *kernel,
                     const AgogeProfiledLine *line)
{
    static const char *const kind_keys[] = {"plain", "divisions", "transcendentals"};

    begin_entry(json, kernel, &line->place);
    agoge_json_add_count(json, "executions", line->executions);
    add_figure(json, "active_lanes", line->active_lanes);
    add_figure(json, "heat", line->heat);
    agoge_json_begin_object(json, "arithmetic");
    for (unsigned type = 0; type < AGOGE_N_ARITHMETIC_TYPES; type++) {
        const double *counts = line->operations[type];
        if (counts[0] + counts[1] + counts[2] == 0)
            continue;
        agoge_json_begin_object(json, type_keys[type]);
        for (unsigned kind = 0; kind < AGOGE_N_OPERATION_KINDS; kind++)
            agoge_json_add_count(json, kind_keys[kind], (uint64_t)counts[kind]);
        json_builder_end_object(json);
    }
    json_builder_end_object(json_builder_end_object(json));
}

static void add_access(JsonBuilder *json, const AgogeProfiledKernel *kernel,
                       const AgogeProfiledAccess *access)
{
    begin_entry(json, kernel, &access->place);
    agoge_json_add_count(json, "column", access->place.column);
    agoge_json_add_text(json, "argument", access->name);
    agoge_json_add_text(json, "kind",
                        access->kind == AGOGE_TRACED_READ    ? "read"
                        : access->kind == AGOGE_TRACED_WRITE ? "write"
                                                             : "atomic");
    agoge_json_add_text(json, "space", agoge_space_get_name(access->space));
    agoge_json_add_count(json, "size", access->size);
    agoge_json_add_count(json, "executions", access->executions);
    add_figure(json, "requests", round(access->requests));
    add_figure(json, "sectors_per_request", access->sectors);
    add_figure(json, "least_sectors", access->least_sectors);
    add_figure(json, "cache_lines", access->cache_lines);
    add_figure(json, "bank_ways", access->bank_ways);
    add_figure(json, "meeting", access->meeting);
    add_figure(json, "meeting_in_launch", access->meeting_in_launch);
    add_figure(json, "stride_bytes", access->stride);
    add_figure(json, "round_stride_bytes", access->round_stride);
    json_builder_end_object(json);
}

static void add_told(JsonBuilder *json, const char *key, int number)
{
    if (number >= 0)
        agoge_json_add_count(json, key, (uint64_t)number);
}

static void add_kernel(JsonBuilder *json, const AgogeProfiledKernel *kernel)
{
    begin_entry(json, kernel, NULL);
    agoge_json_add_sizes(json, "local", kernel->grid.local, kernel->grid.rank);
    agoge_json_add_count(json, "launch", kernel->launch);
    agoge_json_add_count(json, "launches", kernel->n_launches);

    agoge_json_begin_object(json, "measured");
    add_figure(json, "kernel_ms", kernel->kernel_ms);
    add_figure(json, "share", kernel->share);
    add_figure(json, "copy_rate", kernel->copy_rate);
    add_figure(json, "arithmetic_rate", kernel->arithmetic_rate);
    add_figure(json, "launch_ms", kernel->launch_ms);
    agoge_json_begin_object(json_builder_end_object(json), "model");
    agoge_json_add_text(json, "arithmetic_type", type_keys[kernel->arithmetic_type]);
    add_figure(json, "bytes", kernel->bytes);
    add_figure(json, "operations", kernel->operations);
    add_figure(json, "share_of_limit", kernel->share_of_limit);
    agoge_json_add_text(json, "limit", kernel->limit);
    add_figure(json, "fill", kernel->fill);
    agoge_json_begin_object(json_builder_end_object(json), "driver");
    add_told(json, "registers", kernel->registers);
    add_told(json, "spilled_bytes", kernel->spilled_bytes);
    add_told(json, "private_bytes", kernel->private_bytes);
    add_told(json, "local_bytes", kernel->local_bytes);
    if (kernel->assembly)
        agoge_json_add_text(json, "assembly", kernel->assembly);
    json_builder_end_object(json_builder_end_object(json));
}

static void add_advice(JsonBuilder *json, const AgogeProfile *profile,
                       const AgogeProfileAdvice *advice)
{
    begin_entry(json, &profile->kernels[advice->kernel], &advice->place);
    agoge_json_add_text(json, "kind", advice->kind);
    agoge_json_add_text(json, "message", advice->message);
    add_figure(json, "saving", advice->saving);
    agoge_json_add_flag(json, "for_gpu", advice->is_for_gpu);
    agoge_json_add_flag(json, "handled", advice->is_handled);
    json_builder_end_object(json);
}

static JsonNode *to_json(const AgogeProfile *profile)
{
    g_autoptr(JsonBuilder) json = json_builder_new();
    const AgogeProfiledKernel *end = profile->kernels + profile->n_kernels;

    agoge_json_begin_object(json, NULL);
    agoge_json_add_text(json, "summary", profile->summary);
    agoge_json_begin_array(json, "kernels");
    for (const AgogeProfiledKernel *kernel = profile->kernels; kernel < end; kernel++)
        add_kernel(json, kernel);
    agoge_json_begin_array(json_builder_end_array(json), "lines");
    for (const AgogeProfiledKernel *kernel = profile->kernels; kernel < end; kernel++) {
        for (size_t i = 0; i < kernel->n_lines; i++)
            add_line(json, kernel, &kernel->lines[i]);
    }
    agoge_json_begin_array(json_builder_end_array(json), "accesses");
    for (const AgogeProfiledKernel *kernel = profile->kernels; kernel < end; kernel++) {
        for (size_t i = 0; i < kernel->n_accesses; i++)
            add_access(json, kernel, &kernel->accesses[i]);
    }
    agoge_json_begin_array(json_builder_end_array(json), "advice");
    for (size_t i = 0; i < profile->n_advice; i++)
        add_advice(json, profile, &profile->advice[i]);
    return json_builder_get_root(json_builder_end_object(json_builder_end_array(json)));
}

static char *quote(const AgogeJob *job, const AgogePlace *place)
{
    g_autofree char *line = NULL;

    for (unsigned i = 0; !line && agoge_job_get_source(job, i); i++)
        line = agoge_source_quote(agoge_job_get_source(job, i), place);
    return agoge_fit_line(line ?: "", SOURCE_COLUMNS);
}

static void append_lines(GString *text, const AgogeJob *job, const AgogeProfiledKernel *kernel)
{
    const AgogeProfiledAccess *access = kernel->accesses;

    g_string_append(text, "\n   line  heat\n");
    for (const AgogeProfiledLine *line = kernel->lines; line < kernel->lines + kernel->n_lines;
         line++) {
        g_autofree char *source = quote(job, &line->place);
        g_autofree char *heat =
            line->heat >= 0.005 ? agoge_format("%.0f%%", 100 * line->heat) : g_strdup("");

        if (kernel->lines->place.file != kernel->lines[kernel->n_lines - 1].place.file &&
            (line == kernel->lines || line[-1].place.file != line->place.file))
            agoge_append(text, "  %s\n", line->place.file);
        agoge_append(text, "  %5u  %4s  %s  %s\n", line->place.line, heat, source, line->text);
        for (; access < kernel->accesses + kernel->n_accesses &&
               access->place.file == line->place.file && access->place.line == line->place.line;
             access++)
            agoge_append(text, "%19s%s\n", "", access->text);
    }
}

static void append_kernel(GString *text, const AgogeJob *job, const AgogeProfiledKernel *kernel)
{
    const AgogeGrid *grid = &kernel->grid;
    g_autofree char *global = agoge_shape_to_text(
        &(AgogeShape){grid->rank, {grid->global[0], grid->global[1], grid->global[2]}});
    g_autofree char *local = agoge_shape_to_text(
        &(AgogeShape){grid->rank, {grid->local[0], grid->local[1], grid->local[2]}});

    if (kernel->step)
        agoge_append(text, "Step %s, %.0f%% of the time: ", kernel->step, 100 * kernel->share);
    agoge_append(text, "%s %s, global %s, local %s", kernel->step ? "kernel" : "Kernel",
                 kernel->kernel, global, local);
    if (kernel->n_launches > 1)
        agoge_append(text, "; launch %" PRIu64 " stands for all %" PRIu64, kernel->launch,
                     kernel->n_launches);
    g_string_append_c(text, '\n');
    for (char **fact = kernel->facts; *fact; fact++)
        agoge_append_wrapped(text, "  ", "      ", *fact);
    append_lines(text, job, kernel);
    if (kernel->assembly && agoge_job_get_options(job)->shows_assembly)
        agoge_append(text, "\n%s\n", kernel->assembly);
    g_string_append_c(text, '\n');
}

void agoge_result_publish_profile(AgogeResult *result, const AgogeJob *job)
{
    const AgogeProfile *profile = result->profile;
    GString *text = result->findings_text;

    json_object_set_member(result->details, "profile", to_json(profile));
    for (size_t i = 0; i < profile->n_kernels; i++)
        append_kernel(text, job, &profile->kernels[i]);
    agoge_append(text, "Device  %s\n", result->device_name);
    agoge_append_wrapped(
        text, "Model   ", "        ",
        "times run are counted. Lanes, sectors and banks are from sampled addresses, for warps of "
        "32, "
        "sectors of 32 bytes and 32 banks. Heat is the model's share of the time.");
    agoge_append(text, "\n%c%s%s\n", g_ascii_toupper(*profile->summary), profile->summary + 1,
                 profile->n_advice ? ":" : ".");
    for (size_t i = 0; i < profile->n_advice; i++) {
        const AgogeProfileAdvice *advice = &profile->advice[i];
        g_autofree char *head = g_strdup_printf("%3zu. ", i + 1);
        g_autofree char *body = g_strdup_printf("%s:%u: %s: %s", advice->place.file,
                                                advice->place.line, advice->kind, advice->message);
        agoge_append_wrapped(text, head, "     ", body);
    }
}
