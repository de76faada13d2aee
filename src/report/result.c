#include "report/result.h"

#include <agoge/bench.h>
#include <agoge/export.h>
#include <agoge/unstable/support.h>

#include "formats/paths.h"
#include "model/array.h"
#include "model/diagnostic.h"
#include "model/text.h"
#include "report/trends.h"

#define MOST_PRINTED ((size_t)256 << 20)
#define LARGEST_ON_HEAP ((size_t)32 << 20)

static void add_once(GPtrArray *list, const char *text)
{
    if (!g_ptr_array_find_with_equal_func(list, text, g_str_equal, NULL))
        g_ptr_array_add(list, g_strdup(text));
}

static void step_clear(gpointer data)
{
    AgogeStepReport *step = data;

    g_free(step->name);
    agoge_plan_unref(step->plan);
    g_array_unref(step->bands);
}

AgogeResult *agoge_result_new(void)
{
    AgogeResult *result = g_atomic_rc_box_new0(AgogeResult);

    result->step_signatures = g_ptr_array_new_with_free_func((GDestroyNotify)agoge_signature_unref);
    result->steps = g_array_new(FALSE, FALSE, sizeof(AgogeStepReport));
    g_array_set_clear_func(result->steps, step_clear);
    result->tallies = g_array_new(FALSE, TRUE, sizeof(AgogeStepTally));
    result->diagnostics = agoge_diagnostics_new();
    result->clues = agoge_clues_new();
    result->misses = agoge_misses_new();
    result->printed = g_string_new(NULL);
    /* A reserved size makes even the empty list a valid string vector. */
    result->files = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    result->names = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    result->arrays =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)agoge_array_unref);
    result->outlines =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)agoge_array_unref);
    result->saved = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    result->timings = g_ptr_array_new_with_free_func((GDestroyNotify)agoge_timing_unref);
    result->findings_text = g_string_new(NULL);
    result->details = json_object_new();
    return result;
}

static void result_clear(gpointer data)
{
    AgogeResult *result = data;

    g_clear_pointer(&result->plan, agoge_plan_unref);
    g_clear_pointer(&result->signature, agoge_signature_unref);
    g_ptr_array_unref(result->step_signatures);
    g_array_unref(result->steps);
    g_clear_pointer(&result->values, g_ptr_array_unref);
    g_clear_pointer(&result->pipeline, agoge_pipeline_unref);
    g_array_unref(result->tallies);
    g_free(result->device_name);
    agoge_diagnostics_free(result->diagnostics);
    g_array_unref(result->clues);
    g_array_unref(result->misses);
    g_free(result->build_log);
    g_free(result->items_text);
    g_free(result->items_json);
    g_string_free(result->printed, TRUE);
    g_ptr_array_unref(result->files);
    g_ptr_array_unref(result->names);
    g_hash_table_unref(result->arrays);
    g_hash_table_unref(result->outlines);
    g_hash_table_unref(result->saved);
    g_ptr_array_unref(result->timings);
    g_string_free(result->findings_text, TRUE);
    agoge_profile_unref(result->profile);
    agoge_trends_free(result->trends);
    json_object_unref(result->details);
}

AgogeResult *agoge_result_ref(AgogeResult *result)
{
    return g_atomic_rc_box_acquire(result);
}

void agoge_result_unref(AgogeResult *result)
{
    if (result)
        g_atomic_rc_box_release_full(result, result_clear);
}

AgogeStepReport *agoge_result_add_step(AgogeResult *result, const char *name, AgogePlan *plan)
{
    AgogeStepReport step = {g_strdup(name), agoge_plan_ref(plan),
                            .bands = g_array_new(FALSE, FALSE, sizeof(size_t))};

    if (!name && !result->plan)
        result->plan = agoge_plan_ref(plan);
    g_array_append_val(result->steps, step);
    return &g_array_index(result->steps, AgogeStepReport, result->steps->len - 1);
}

AgogePlan *agoge_result_get_step(const AgogeResult *result, size_t index, const char **name)
{
    if (index >= result->steps->len)
        return NULL;
    const AgogeStepReport *step = &g_array_index(result->steps, AgogeStepReport, index);
    *name = step->name;
    return step->plan;
}

JsonObject *agoge_result_find_speed(const AgogeResult *result, const char *name)
{
    JsonArray *entries = json_object_has_member(result->details, "speed")
                             ? json_object_get_array_member(result->details, "speed")
                             : NULL;

    for (guint i = 0; entries && i < json_array_get_length(entries); i++) {
        JsonObject *entry = json_array_get_object_element(entries, i);
        if (g_str_equal(json_object_get_string_member(entry, "name"), name))
            return entry;
    }
    return NULL;
}

void agoge_result_for_each_speed(const AgogeResult *result, JsonArrayForeach visit, void *data)
{
    if (json_object_has_member(result->details, "speed"))
        json_array_foreach_element(json_object_get_array_member(result->details, "speed"), visit,
                                   data);
}

AgogeGrid agoge_result_get_launched_grid(const AgogeResult *result, const char *step,
                                         const AgogePlan *plan)
{
    JsonObject *speed = agoge_result_find_speed(result, step ?: agoge_plan_get_kernel(plan)->name);
    AgogeGrid grid = *agoge_plan_get_grid(plan);

    if (!speed || !json_object_has_member(speed, "local"))
        return grid;
    for (guint d = 0; d < grid.rank; d++)
        grid.local[d] =
            (size_t)json_array_get_int_element(json_object_get_array_member(speed, "local"), d);
    grid.local_why = json_object_get_string_member(speed, "local_why");
    return grid;
}

static void value_free(gpointer value)
{
    agoge_plan_unref(((AgogeValueReport *)value)->plan);
    g_free(value);
}

AgogeValueReport *agoge_result_add_value(AgogeResult *result, const char *name, AgogePlan *plan,
                                         size_t index)
{
    const AgogeArgument *argument = agoge_plan_get_argument(plan, index);
    AgogeValueReport *value = g_new(AgogeValueReport, 1);

    *value = (AgogeValueReport){*argument, *argument->param, agoge_plan_ref(plan)};
    value->param.name = g_intern_string(name);
    value->argument.param = &value->param;
    if (!result->values)
        result->values = g_ptr_array_new_with_free_func(value_free);
    g_ptr_array_add(result->values, value);
    return value;
}

const AgogeArgument *agoge_result_get_argument(const AgogeResult *result, size_t index)
{
    if (result->plan)
        return agoge_plan_get_argument(result->plan, index);
    return result->values && index < result->values->len ? result->values->pdata[index] : NULL;
}

void agoge_result_add_file(AgogeResult *result, const char *path)
{
    g_autofree char *file = agoge_path_get_file(path);
    add_once(result->files, file);
}

void agoge_result_add_printed(AgogeResult *result, const char *text, size_t length)
{
    if (result->printed->len < MOST_PRINTED)
        g_string_append_len(result->printed, text, (gssize)length);
    else
        agoge_diagnostics_add(result->diagnostics, AGOGE_SEVERITY_WARNING, NULL,
                              "the result keeps only the first %zu MiB of the printf output",
                              MOST_PRINTED >> 20);
}

void agoge_result_put_array(AgogeResult *result, const char *name, AgogeArray *array,
                            bool is_changed)
{
    g_hash_table_insert(result->arrays, g_strdup(name), agoge_array_ref(array));
    if (is_changed)
        add_once(result->names, name);
}

void agoge_result_put_outline(AgogeResult *result, const char *name, const AgogeType *type,
                              const AgogeShape *shape)
{
    g_hash_table_insert(result->outlines, g_strdup(name),
                        agoge_array_wrap(type, shape, NULL, NULL, NULL));
    add_once(result->names, name);
}

static void copy_by_name(GHashTable *from, GHashTable *to, GBoxedCopyFunc copy)
{
    GHashTableIter iter;
    gpointer name, value;

    g_hash_table_iter_init(&iter, from);
    while (g_hash_table_iter_next(&iter, &name, &value))
        g_hash_table_insert(to, g_strdup(name), copy(value));
}

/* A loop makes many snapshots a second. The heap reuses its pages, where new shared memory takes a
 * fault for each, which costs several times the copy. */
static AgogeArray *copy_array(const AgogeArray *array, GError **error)
{
    size_t size = agoge_array_get_size(array);
    if (size == 0 || size > LARGEST_ON_HEAP)
        return agoge_array_copy(array, error);

    void *data =
        memcpy(g_aligned_alloc(size, 1, AGOGE_ARRAY_ALIGNMENT), agoge_array_get_data(array), size);
    AgogeArray *copy = agoge_array_wrap(agoge_array_get_type(array), agoge_array_get_shape(array),
                                        data, g_aligned_free, data);
    agoge_array_set_flags(copy, agoge_array_get_flags(array));
    agoge_array_set_calibration(copy, agoge_array_get_calibration(array));
    return copy;
}

/* Only those that a kernel may change are copied; the others are shared. */
static bool copy_arrays(const AgogeResult *from, AgogeResult *to, GError **error)
{
    copy_by_name(from->arrays, to->arrays, (GBoxedCopyFunc)agoge_array_ref);
    copy_by_name(from->outlines, to->outlines, (GBoxedCopyFunc)agoge_array_ref);
    for (const char *const *name = agoge_result_get_names(from); *name; name++) {
        add_once(to->names, *name);
        if (g_hash_table_contains(from->outlines, *name))
            continue;
        AgogeArray *copy = copy_array(agoge_result_get_array(from, *name), error);
        if (!copy)
            return false;
        g_hash_table_insert(to->arrays, g_strdup(*name), copy);
    }
    return true;
}

static void copy_detail(JsonObject *from, const char *name, JsonNode *node, gpointer to)
{
    json_object_set_member(to, name, json_node_copy(node));
}

void agoge_result_set_pipeline(AgogeResult *result, const AgogePipeline *pipeline)
{
    g_autoptr(AgogePipeline) old = result->pipeline;

    result->pipeline = agoge_pipeline_ref(pipeline);
    g_array_set_size(result->tallies, pipeline->steps->len);
}

void agoge_result_copy_plans(const AgogeResult *from, AgogeResult *to)
{
    if (from->pipeline) {
        agoge_result_set_pipeline(to, from->pipeline);
        memcpy(to->tallies->data, from->tallies->data, from->tallies->len * sizeof(AgogeStepTally));
    }
    to->plan = from->plan ? agoge_plan_ref(from->plan) : NULL;
    to->values = from->values ? g_ptr_array_ref(from->values) : NULL;
    for (guint i = 0; i < from->steps->len; i++) {
        const AgogeStepReport *step = &g_array_index(from->steps, AgogeStepReport, i);
        AgogeStepReport *copy = agoge_result_add_step(to, step->name, step->plan);
        copy->axis = step->axis;
        g_array_append_vals(copy->bands, step->bands->data, step->bands->len);
    }
}

AgogeResult *agoge_result_snapshot(const AgogeResult *result, GError **error)
{
    g_autoptr(AgogeResult) copy = agoge_result_new();

    copy->signature = result->signature ? agoge_signature_ref(result->signature) : NULL;
    for (guint i = 0; i < result->step_signatures->len; i++)
        g_ptr_array_add(copy->step_signatures,
                        agoge_signature_ref(result->step_signatures->pdata[i]));
    agoge_result_copy_plans(result, copy);
    copy->device_name = g_strdup(result->device_name);
    copy->times = result->times;
    copy->is_built = result->is_built;
    copy->items_text = g_strdup(result->items_text);
    copy->items_json = g_strdup(result->items_json);
    copy->n_items = result->n_items;
    copy->profile = result->profile ? g_atomic_rc_box_acquire(result->profile) : NULL;
    g_string_assign(copy->findings_text, result->findings_text->str);
    copy->trends = agoge_trends_copy(result->trends);
    copy->item_unit = result->item_unit;
    copy->build_log = g_strdup(result->build_log);
    agoge_diagnostics_add_all(copy->diagnostics, result->diagnostics);
    for (guint i = 0; i < result->clues->len; i++)
        agoge_result_add_clue(copy, &g_array_index(result->clues, AgogeClue, i));
    for (guint i = 0; i < result->misses->len; i++)
        agoge_result_add_miss(copy, agoge_result_get_miss(result, i));
    g_string_append_len(copy->printed, result->printed->str, (gssize)result->printed->len);
    for (const char *const *file = agoge_result_get_files(result); *file; file++)
        agoge_result_add_file(copy, *file);
    for (guint i = 0; i < result->timings->len; i++)
        g_ptr_array_add(copy->timings, (gpointer)agoge_timing_ref(result->timings->pdata[i]));
    copy_by_name(result->saved, copy->saved, (GBoxedCopyFunc)g_strdup);
    json_object_foreach_member(result->details, copy_detail, copy->details);
    return copy_arrays(result, copy, error) ? g_steal_pointer(&copy) : NULL;
}

AgogeSignature *agoge_result_get_signature(const AgogeResult *result)
{
    return result->signature;
}

char **agoge_result_list_kernels(const AgogeResult *result)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();

    for (guint i = 0; result->signature && i <= result->step_signatures->len; i++) {
        const AgogeSignature *signature =
            i ? result->step_signatures->pdata[i - 1] : result->signature;
        for (size_t j = 0; j < agoge_signature_get_n_kernels(signature); j++)
            g_strv_builder_add(names, agoge_signature_get_kernel(signature, j)->name);
    }
    return g_strv_builder_end(names);
}

AgogePlan *agoge_result_get_plan(const AgogeResult *result)
{
    return result->plan;
}

const char *agoge_result_get_device_name(const AgogeResult *result)
{
    return result->device_name;
}

const AgogeTimes *agoge_result_get_times(const AgogeResult *result)
{
    return &result->times;
}

const AgogeDiagnostics *agoge_result_get_diagnostics(const AgogeResult *result)
{
    return result->diagnostics;
}

const char *agoge_result_get_build_log(const AgogeResult *result)
{
    return result->build_log;
}

bool agoge_result_has_items(const AgogeResult *result)
{
    return result->items_text != NULL;
}

const char *agoge_result_get_printf(const AgogeResult *result)
{
    return result->printed->str;
}

const char *const *agoge_result_get_files(const AgogeResult *result)
{
    return (const char *const *)result->files->pdata;
}

const char *const *agoge_result_get_names(const AgogeResult *result)
{
    return (const char *const *)result->names->pdata;
}

AgogeArray *agoge_result_get_array(const AgogeResult *result, const char *name)
{
    return g_hash_table_lookup(result->arrays, name);
}

void agoge_result_add_written(AgogeResult *result, const char *path)
{
    g_autofree char *text = agoge_to_utf8(path, -1);

    if (!json_object_has_member(result->details, "written"))
        json_object_set_array_member(result->details, "written", json_array_new());
    json_array_add_string_element(json_object_get_array_member(result->details, "written"), text);
}

char *agoge_result_describe_written(const AgogeResult *result)
{
    JsonNode *node = json_object_get_member(result->details, "written");
    JsonArray *paths = node ? json_node_get_array(node) : NULL;
    GString *text = g_string_new(NULL);

    for (guint i = 0; paths && i < json_array_get_length(paths); i++)
        g_string_append_printf(text, "wrote %s\n", json_array_get_string_element(paths, i));
    return g_string_free(text, FALSE);
}
