#include <agoge/export.h>
#include <agoge/value.h>

#include <string.h>

#include "model/text.h"
#include "model/wording.h"
#include "report/array-text.h"
#include "report/result.h"
#include "report/table.h"

#define LONGEST_VALUE 24
#define MOST_BANDS_LISTED 8
#define UNCUT "whole, on the first device"

static char *sizes_to_text(const size_t *sizes, unsigned rank)
{
    AgogeShape shape = {.rank = rank};

    memcpy(shape.size, sizes, rank * sizeof *sizes);
    return agoge_shape_to_text(&shape);
}

static bool has_offset(const AgogeGrid *grid)
{
    return grid->offset[0] || grid->offset[1] || grid->offset[2];
}

/* Takes `value`. */
static void add_fact(AgogeTextTable *table, const char *label, char *value)
{
    agoge_text_table_start_row(table);
    agoge_text_table_add(table, g_strdup(label));
    agoge_text_table_add(table, value);
}

static void add_reason(AgogeTextTable *table, AgogeOrigin origin, const char *why)
{
    const char *reason = why && *why ? why : agoge_origin_get_name(origin);
    agoge_text_table_add(table, agoge_to_printable(reason, -1));
}

static char *describe_type(const AgogeParam *param)
{
    bool is_pointer = param->kind == AGOGE_KIND_BUFFER || param->kind == AGOGE_KIND_LOCAL;

    if (!is_pointer)
        return g_strdup(param->type_name);
    return g_strdup_printf("%s %s *", agoge_space_get_name(param->space), param->type_name);
}

static char *describe_shape(const AgogeArgument *argument)
{
    if (argument->shape.rank == 0)
        return g_strdup("");

    g_autofree char *shape = agoge_shape_to_text(&argument->shape);
    if (argument->param->kind != AGOGE_KIND_IMAGE)
        return g_steal_pointer(&shape);
    g_autofree char *format = agoge_image_format_to_text(argument->format);
    return g_strdup_printf("%s %s", shape, format);
}

/* Both ends stay, since a path says most at its end. */
static char *describe_value(const AgogeArgument *argument)
{
    g_autofree char *value = agoge_to_printable(argument->value ? argument->value : "", -1);
    glong length = g_utf8_strlen(value, -1);

    if (length <= LONGEST_VALUE || argument->param->kind == AGOGE_KIND_SAMPLER)
        return g_steal_pointer(&value);
    g_autofree char *start = g_utf8_substring(value, 0, LONGEST_VALUE / 3);
    const char *end = g_utf8_offset_to_pointer(value, length - LONGEST_VALUE / 2);
    return g_strconcat(start, "...", end, NULL);
}

static void append_arguments(GString *text, const AgogePlan *plan)
{
    static const char *const headings[] = {"Argument", "Type", "Access", "Shape", "Value", "Why"};
    g_autoptr(AgogeTextTable) table = agoge_text_table_new(false);

    agoge_text_table_start_row(table);
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        agoge_text_table_add(table, g_strdup(headings[i]));

    for (size_t i = 0; i < agoge_plan_get_kernel(plan)->n_params; i++) {
        const AgogeArgument *argument = agoge_plan_get_argument(plan, i);
        const AgogeParam *param = argument->param;
        bool has_access = param->kind == AGOGE_KIND_BUFFER || param->kind == AGOGE_KIND_IMAGE;
        add_fact(table, param->name, describe_type(param));
        agoge_text_table_add(table,
                             g_strdup(has_access ? agoge_access_get_name(param->access) : ""));
        agoge_text_table_add(table, describe_shape(argument));
        agoge_text_table_add(table, describe_value(argument));
        add_reason(table, argument->origin, argument->why);
    }
    agoge_text_table_append_to(table, text);
}

static bool is_cut(const AgogeStepReport *step)
{
    for (guint i = 1; i < step->bands->len; i++) {
        if (g_array_index(step->bands, size_t, i) > 0)
            return true;
    }
    return false;
}

static char *describe_bands(const AgogeStepReport *step)
{
    const size_t *bands = (const size_t *)step->bands->data;
    size_t least = SIZE_MAX, most = 0;
    if (!is_cut(step))
        return g_strdup(UNCUT);

    GString *text = g_string_new(NULL);
    for (guint i = 0; i < step->bands->len; i++) {
        agoge_append(text, "%s%zu", i ? " + " : "", bands[i]);
        least = MIN(least, bands[i]);
        most = MAX(most, bands[i]);
    }
    if (step->bands->len > MOST_BANDS_LISTED)
        g_string_printf(text, least < most ? "%u of %zu to %zu" : "%u of %zu", step->bands->len,
                        least, most);
    agoge_append(text, " along %c", "xyz"[step->axis]);
    return g_string_free(text, FALSE);
}

static void append_speed(GString *text, JsonObject *speed)
{
    JsonArray *notes = speed ? json_object_get_array_member(speed, "notes") : NULL;

    for (guint i = 0; notes && i < json_array_get_length(notes); i++)
        agoge_append(text, "%s%s\n", i ? "        " : "Speed   ",
                     json_array_get_string_element(notes, i));
}

static void append_launch(GString *text, const AgogeResult *result, const AgogeStepReport *step,
                          const char *device_name)
{
    const AgogeGrid launched = agoge_result_get_launched_grid(result, step->name, step->plan),
                    *grid = &launched;
    g_autoptr(AgogeTextTable) table = agoge_text_table_new(false);

    if (step->name)
        agoge_append(text, "Step    %s\n", step->name);
    agoge_append(text, "Kernel  %s\n", agoge_plan_get_kernel(step->plan)->name);
    if (device_name)
        agoge_append(text, "Device  %s\n", device_name);
    add_fact(table, "Global", sizes_to_text(grid->global, grid->rank));
    add_reason(table, grid->origin, grid->why);
    add_fact(table, "Local",
             grid->local[0] ? sizes_to_text(grid->local, grid->rank) : g_strdup("auto"));
    add_reason(table, grid->local_origin, grid->local_why);
    if (has_offset(grid))
        add_fact(table, "Offset", sizes_to_text(grid->offset, grid->rank));
    agoge_text_table_append_to(table, text);
    if (step->bands && step->bands->len > 0) {
        g_autofree char *bands = describe_bands(step);
        agoge_append(text, "Bands   %s\n", bands);
    }
    append_speed(text, agoge_result_find_speed(
                           result, step->name ?: agoge_plan_get_kernel(step->plan)->name));
    if (agoge_plan_get_kernel(step->plan)->n_params > 0) {
        g_string_append_c(text, '\n');
        append_arguments(text, step->plan);
    }
}

static void append_declaration(GString *text, const AgogeKernel *kernel)
{
    agoge_append(text, "  %s(", kernel->name);
    for (size_t i = 0; i < kernel->n_params; i++) {
        g_autofree char *type = describe_type(kernel->params[i]);
        agoge_append(text, "%s%s%s%s", i > 0 ? ", " : "", type,
                     g_str_has_suffix(type, "*") ? "" : " ", kernel->params[i]->name);
    }
    g_string_append(text, ")\n");
}

static void append_kernels(GString *text, const AgogeSignature *signature)
{
    size_t count = agoge_signature_get_n_kernels(signature);

    if (count > 1)
        agoge_append(text, "%zu kernels; choose one with %s:\n", count,
                     agoge_word_setter("kernel"));
    else
        g_string_append(text, count == 1 ? "1 kernel:\n" : "The source has no kernels.\n");
    for (size_t i = 0; i < count; i++)
        append_declaration(text, agoge_signature_get_kernel(signature, i));
}

static void append_output(JsonObject *outputs, const char *name, JsonNode *node, gpointer text)
{
    g_autofree char *path = agoge_to_printable(json_node_get_string(node), -1);
    agoge_append(text, "Saves   %s to %s\n", name, path);
}

static void append_driver_text(JsonArray *entries, guint index, JsonNode *node, gpointer text)
{
    JsonObject *speed = json_node_get_object(node);

    if (!json_object_has_member(speed, "text"))
        return;
    if (json_array_get_length(entries) > 1)
        agoge_append(text, "// Step %s\n", json_object_get_string_member(speed, "name"));
    g_string_append(text, json_object_get_string_member(speed, "text"));
}

char *agoge_result_describe_plan(const AgogeResult *result)
{
    GString *text = g_string_new(NULL);

    agoge_result_for_each_speed(result, append_driver_text, text);
    if (text->len > 0)
        return g_string_free(text, FALSE);
    for (guint i = 0; i < result->steps->len; i++) {
        g_string_append(text, i ? "\n" : "");
        append_launch(text, result, &g_array_index(result->steps, AgogeStepReport, i),
                      i ? NULL : result->device_name);
    }
    if (text->len == 0 && result->plan)
        append_launch(text, result, &(AgogeStepReport){.plan = result->plan}, result->device_name);
    else if (text->len == 0 && result->signature)
        append_kernels(text, result->signature);
    if (json_object_has_member(result->details, "outputs")) {
        g_string_append_c(text, '\n');
        json_object_foreach_member(json_object_get_object_member(result->details, "outputs"),
                                   append_output, text);
    }
    return g_string_free(text, FALSE);
}

static void append_value(GString *text, const AgogeResult *result, const char *name)
{
    const AgogeArray *array = g_hash_table_lookup(result->arrays, name);
    const AgogeArray *outline = array ? array : g_hash_table_lookup(result->outlines, name);
    const char *path = g_hash_table_lookup(result->saved, name);

    g_string_append(text, name);
    if (outline) {
        AgogeArrayView view = agoge_array_get_view(outline);
        g_autofree char *shape = agoge_shape_to_text(&view.shape);
        agoge_append(text, ": %s[%s]", view.type->name, shape);
    }
    if (path) {
        g_autofree char *printable = agoge_to_printable(path, -1);
        agoge_append(text, ", saved to %s", printable);
    } else if (array) {
        g_autofree char *values = agoge_array_to_text(array);
        g_auto(GStrv) lines = g_strsplit(values, "\n", -1);
        for (char **line = lines; *line; line++)
            agoge_append(text, "\n  %s", *line);
    }
    g_string_append(text, "\n\n");
}

static void append_values(GString *text, const AgogeResult *result)
{
    for (size_t i = 0; i < result->names->len; i++)
        append_value(text, result, result->names->pdata[i]);

    g_autoptr(GList) saved =
        g_list_sort(g_hash_table_get_keys(result->saved), (GCompareFunc)strcmp);
    for (GList *name = saved; name; name = name->next) {
        if (!g_ptr_array_find_with_equal_func(result->names, name->data, g_str_equal, NULL))
            append_value(text, result, name->data);
    }

    /* A value's further files, such as its frames beside its last state. */
    g_autofree char *written = agoge_result_describe_written(result);
    if (*written)
        agoge_append(text, "%s\n", written);
}

static void append_grid(GString *text, const AgogePlan *plan)
{
    const AgogeGrid *grid = agoge_plan_get_grid(plan);
    g_autofree char *global = sizes_to_text(grid->global, grid->rank);
    g_autofree char *local = sizes_to_text(grid->local, grid->rank);
    g_autofree char *offset = sizes_to_text(grid->offset, grid->rank);

    agoge_append(text, "Kernel  %s, global %s", agoge_plan_get_kernel(plan)->name, global);
    if (grid->local[0])
        agoge_append(text, ", local %s", local);
    if (has_offset(grid))
        agoge_append(text, ", offset %s", offset);
    g_string_append_c(text, '\n');
}

static void append_duration(GString *text, const char *label, double ms)
{
    if (ms >= 10000)
        agoge_append(text, "%s %.1f s", label, ms / 1000);
    else
        agoge_append(text, ms >= 100 ? "%s %.0f ms" : "%s %.3g ms", label, ms);
}

static void append_times(GString *text, const AgogeResult *result)
{
    const AgogeTimes *times = &result->times;

    append_duration(text, "Time    kernel", times->kernel_ms);
    if (result->n_items > 1 && times->iterations > result->n_items)
        agoge_append(text, " (mean of %zu %ss, %" G_GUINT64_FORMAT " iterations each)",
                     result->n_items, result->item_unit, times->iterations / result->n_items);
    else if (result->n_items > 1)
        agoge_append(text, " (mean of %zu %ss)", result->n_items, result->item_unit);
    else if (times->iterations > 1)
        agoge_append(text, " (mean of %" G_GUINT64_FORMAT " iterations)", times->iterations);
    append_duration(text, ", build", times->build_ms);
    append_duration(text, ", transfer", times->transfer_ms);
    g_string_append_c(text, '\n');
}

static void append_loop(JsonObject *loops, const char *name, JsonNode *node, gpointer text)
{
    JsonObject *loop = json_node_get_object(node);
    gint64 rounds = json_object_get_int_member(loop, "rounds");

    agoge_append(text, "Loop    %s, %" G_GINT64_FORMAT " round%s", name, rounds,
                 rounds == 1 ? "" : "s");
    if (json_object_has_member(loop, "converged"))
        g_string_append(text, json_object_get_boolean_member(loop, "converged")
                                  ? ", converged"
                                  : ", not converged");
    g_string_append_c(text, '\n');
}

static void append_bands(GString *text, const AgogeResult *result)
{
    unsigned n_cut = 0, n_whole = 0;

    for (guint i = 0; i < result->steps->len; i++) {
        const AgogeStepReport *step = &g_array_index(result->steps, AgogeStepReport, i);
        g_autofree char *bands = is_cut(step) ? describe_bands(step) : NULL;
        if (bands)
            agoge_append(text, "Bands   %s%s%s\n", step->name ? step->name : "",
                         step->name ? ": " : "", bands);
        n_cut += bands != NULL;
        n_whole += !bands && step->bands->len > 0;
    }
    if (n_whole > 0)
        agoge_append(text, "Bands   %s" UNCUT "\n", n_cut ? "the rest: " : "");
}

char *agoge_result_to_text(const AgogeResult *result)
{
    GString *text = g_string_new(NULL);

    append_values(text, result);
    if (result->items_text)
        g_string_append(text, result->items_text);
    if (result->plan)
        append_grid(text, result->plan);
    if (json_object_has_member(result->details, "loops"))
        json_object_foreach_member(json_object_get_object_member(result->details, "loops"),
                                   append_loop, text);
    append_bands(text, result);
    if (result->device_name)
        agoge_append(text, "Device  %s\n", result->device_name);
    if (result->times.iterations > 0) {
        append_times(text, result);
    } else if (result->is_built) {
        append_duration(text, "Time    build", result->times.build_ms);
        g_string_append_c(text, '\n');
    }
    return g_string_free(text, FALSE);
}

char *agoge_result_describe_trace(const AgogeResult *result)
{
    GString *text = g_string_new(NULL);

    append_values(text, result);
    if (text->len && result->findings_text->len && !g_str_has_suffix(text->str, "\n\n"))
        g_string_append_c(text, '\n');
    return g_string_free(g_string_append(text, result->findings_text->str), FALSE);
}
