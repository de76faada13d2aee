#include <agoge/error.h>
#include <agoge/unstable/support.h>
#include <agoge/value.h>

#include "model/diagnostic.h"
#include "report/array-text.h"
#include "report/json.h"
#include "report/result.h"

static void add_owned_text(JsonBuilder *json, const char *key, char *text)
{
    agoge_json_add_text(json, key, text);
    g_free(text);
}

static void add_kernels(JsonBuilder *json, const AgogeResult *result)
{
    g_auto(GStrv) names = agoge_result_list_kernels(result);

    agoge_json_begin_array(json, "kernels");
    for (char **name = names; *name; name++)
        agoge_json_add_text(json, NULL, *name);
    json_builder_end_array(json);
}

static void add_grid(JsonBuilder *json, const AgogeGrid *grid)
{
    agoge_json_begin_object(json, "grid");
    agoge_json_add_sizes(json, "global", grid->global, grid->rank);
    if (grid->local[0])
        agoge_json_add_sizes(json, "local", grid->local, grid->rank);
    else
        agoge_json_add_text(json, "local", NULL);
    agoge_json_add_sizes(json, "offset", grid->offset, grid->rank);
    agoge_json_add_text(json, "origin", agoge_origin_get_name(grid->origin));
    agoge_json_add_text(json, "why", grid->why);
    agoge_json_add_text(json, "local_origin", agoge_origin_get_name(grid->local_origin));
    agoge_json_add_text(json, "local_why", grid->local_why);
    json_builder_end_object(json);
}

static void add_argument(JsonBuilder *json, const AgogeArgument *argument)
{
    const AgogeParam *param = argument->param;

    agoge_json_begin_object(json, NULL);
    agoge_json_add_text(json, "name", param->name);
    agoge_json_add_text(json, "kind", agoge_kind_get_name(param->kind));
    agoge_json_add_text(json, "type", param->type_name);
    agoge_json_add_text(json, "space", agoge_space_get_name(param->space));
    agoge_json_add_text(json, "access", agoge_access_get_name(param->access));
    agoge_json_add_text(json, "use", agoge_use_get_name(param->use));
    agoge_json_add_sizes(json, "shape", argument->shape.size, argument->shape.rank);
    agoge_json_add_text(json, "value", argument->value);
    agoge_json_add_text(json, "origin", agoge_origin_get_name(argument->origin));
    agoge_json_add_text(json, "why", argument->why);
    if (param->kind == AGOGE_KIND_BUFFER || param->kind == AGOGE_KIND_IMAGE)
        add_owned_text(json, "memory", agoge_memory_flags_to_text(argument->memory));
    if (param->kind == AGOGE_KIND_IMAGE) {
        add_owned_text(json, "format", agoge_image_format_to_text(argument->format));
        add_owned_text(json, "device_format", agoge_image_format_to_text(argument->device_format));
    }
    json_builder_end_object(json);
}

static void add_plan(JsonBuilder *json, const AgogeResult *result, const char *step,
                     const AgogePlan *plan)
{
    AgogeGrid grid = agoge_result_get_launched_grid(result, step, plan);
    const AgogeKernel *kernel = agoge_plan_get_kernel(plan);

    agoge_json_add_text(json, "kernel", kernel->name);
    add_grid(json, &grid);
    agoge_json_begin_array(json, "args");
    for (size_t i = 0; i < kernel->n_params; i++)
        add_argument(json, agoge_plan_get_argument(plan, i));
    json_builder_end_array(json);
}

static void add_step(JsonBuilder *json, const AgogeResult *result, const AgogeStepReport *step)
{
    if (step->name) {
        agoge_json_add_text(json, "name", step->name);
        add_plan(json, result, step->name, step->plan);
    }
    if (step->bands->len == 0)
        return;
    agoge_json_begin_object(json, "split");
    agoge_json_add_count(json, "dimension", step->axis);
    agoge_json_add_sizes(json, "bands", (const size_t *)step->bands->data, step->bands->len);
    json_builder_end_object(json);
}

static void add_steps(JsonBuilder *json, const AgogeResult *result)
{
    const AgogeStepReport *steps = (const AgogeStepReport *)result->steps->data;

    if (result->plan) {
        add_step(json, result, steps);
        return;
    }
    agoge_json_begin_array(json, "steps");
    for (guint i = 0; i < result->steps->len; i++) {
        agoge_json_begin_object(json, NULL);
        add_step(json, result, &steps[i]);
        json_builder_end_object(json);
    }
    json_builder_end_array(json);
}

static void add_statistics(JsonBuilder *json, const AgogeStatistics *statistics)
{
    agoge_json_begin_object(json, "statistics");
    agoge_json_add_real(json, "minimum", statistics->minimum);
    agoge_json_add_real(json, "maximum", statistics->maximum);
    agoge_json_add_real(json, "mean", statistics->mean);
    agoge_json_add_real(json, "deviation", statistics->deviation);
    agoge_json_add_count(json, "finite", statistics->n_finite);
    agoge_json_add_count(json, "nan", statistics->n_nan);
    agoge_json_add_count(json, "infinite", statistics->n_infinite);
    json_builder_end_object(json);
}

static void add_contents(JsonBuilder *json, const AgogeArray *array)
{
    AgogeStatistics statistics;

    if (agoge_array_measure(array, &statistics))
        add_statistics(json, &statistics);
    if (agoge_array_is_short(array) && agoge_array_is_text(array))
        agoge_json_add_bytes(json, "text", agoge_array_get_data(array),
                             agoge_array_get_text_length(array));
    if (agoge_array_has_few_numbers(array))
        agoge_json_add_array(json, "values", array);
}

static void add_result(JsonBuilder *json, const AgogeResult *result, const char *name)
{
    const AgogeArray *array = g_hash_table_lookup(result->arrays, name);
    const AgogeArray *outline = array ? array : g_hash_table_lookup(result->outlines, name);
    const AgogeShape *shape = agoge_array_get_shape(outline);

    agoge_json_begin_object(json, name);
    agoge_json_add_text(json, "type", agoge_array_get_type(outline)->name);
    agoge_json_add_sizes(json, "shape", shape->size, shape->rank);
    if (array)
        add_contents(json, array);
    json_builder_end_object(json);
}

void agoge_result_add_values_to_json(JsonBuilder *json, const AgogeResult *result)
{
    agoge_json_begin_object(json, "results");
    for (size_t i = 0; i < result->names->len; i++)
        add_result(json, result, result->names->pdata[i]);
    json_builder_end_object(json);

    g_autoptr(GList) saved =
        g_list_sort(g_hash_table_get_keys(result->saved), (GCompareFunc)g_strcmp0);
    agoge_json_begin_object(json, "saved");
    for (GList *name = saved; name; name = name->next)
        agoge_json_add_text(json, name->data, g_hash_table_lookup(result->saved, name->data));
    json_builder_end_object(json);
}

static void add_times(JsonBuilder *json, const AgogeTimes *times)
{
    agoge_json_begin_object(json, "time");
    agoge_json_add_real(json, "build_ms", times->build_ms);
    if (times->iterations > 0) {
        agoge_json_add_real(json, "kernel_ms", times->kernel_ms);
        agoge_json_add_real(json, "transfer_ms", times->transfer_ms);
        agoge_json_add_count(json, "iterations", times->iterations);
    }
    json_builder_end_object(json);
}

static void add_job(JsonBuilder *json, const AgogeResult *result)
{
    bool has_run = result->times.iterations > 0;

    if (result->signature)
        add_kernels(json, result);
    if (result->device_name)
        agoge_json_add_text(json, "device", result->device_name);
    if (result->plan)
        add_plan(json, result, NULL, result->plan);
    if (result->steps->len > 0)
        add_steps(json, result);
    if (has_run || result->names->len > 0)
        agoge_result_add_values_to_json(json, result);
    if (has_run || result->is_built)
        add_times(json, &result->times);
    if (has_run || result->is_built || result->printed->len > 0)
        agoge_json_add_bytes(json, "printf", result->printed->str, result->printed->len);
}

static void add_diagnostic(JsonBuilder *json, const AgogeDiagnostic *diagnostic)
{
    agoge_json_begin_object(json, NULL);
    agoge_json_add_text(json, "file", diagnostic->place.file);
    agoge_json_add_count(json, "line", diagnostic->place.line);
    agoge_json_add_count(json, "column", diagnostic->place.column);
    agoge_json_add_text(json, "severity", agoge_severity_get_name(diagnostic->severity));
    agoge_json_add_text(json, "message", diagnostic->message);
    if (diagnostic->source_line)
        agoge_json_add_text(json, "source_line", diagnostic->source_line);
    json_builder_end_object(json);
}

static void add_diagnostics(JsonBuilder *json, const AgogeDiagnostics *list, const GError *error)
{
    agoge_json_begin_array(json, "diagnostics");
    for (size_t i = 0; i < agoge_diagnostics_get_count(list); i++)
        add_diagnostic(json, agoge_diagnostics_get(list, i));
    if (error && !agoge_diagnostics_get_first_error(list)) {
        AgogeDiagnostic failure = agoge_error_to_diagnostic(error);
        add_diagnostic(json, &failure);
    }
    json_builder_end_array(json);
}

char *agoge_result_to_json(const AgogeResult *result, const GError *error)
{
    g_autoptr(JsonBuilder) json = json_builder_new();

    agoge_json_begin_object(json, NULL);
    agoge_json_add_text(json, "status", agoge_error_get_status_name(error));
    if (error)
        agoge_json_add_text(json, "error", error->message);
    if (result)
        add_job(json, result);
    add_diagnostics(json, result ? result->diagnostics : NULL, error);
    if (result && result->details)
        agoge_json_add_members(json, result->details);
    if (result && result->items_json) {
        g_autofree char *items = g_strconcat("[", result->items_json, "]", NULL);
        agoge_json_add_verbatim(json, "items", items);
    }
    json_builder_end_object(json);
    return agoge_json_finish(json);
}
