#include "model/pipeline.h"

#include "model/error.h"
#include "model/text.h"

static void key_free(gpointer data)
{
    AgogeKey *key = data;

    g_free(key->label);
    g_free(key->name);
    g_free(key->text);
    agoge_expression_unref(key->expression);
    g_strfreev(key->names);
    g_free(key);
}

static void step_free(gpointer data)
{
    AgogeStep *step = data;

    g_ptr_array_unref(step->arguments);
    g_ptr_array_unref(step->splits);
    g_clear_pointer(&step->steps, g_ptr_array_unref);
    g_clear_pointer(&step->test_steps, g_ptr_array_unref);
    g_clear_pointer(&step->leap_steps, g_ptr_array_unref);
    g_free(step);
}

AgogePipeline *agoge_pipeline_new(const char *path, const char *text)
{
    AgogePipeline *pipeline = g_atomic_rc_box_new(AgogePipeline);

    *pipeline = (AgogePipeline){.path = g_strdup(path),
                                .text = g_strdup(text),
                                .steps = g_ptr_array_new_with_free_func(step_free),
                                .values = g_ptr_array_new_with_free_func(g_free),
                                .constants = g_ptr_array_new(),
                                .sources = g_ptr_array_new(),
                                .used_names = g_ptr_array_new_null_terminated(1, g_free, TRUE),
                                .keys = g_ptr_array_new_with_free_func(key_free)};
    g_ptr_array_add(pipeline->sources, NULL);
    return pipeline;
}

AgogeStep *agoge_pipeline_add_step(AgogePipeline *pipeline)
{
    AgogeStep *step = g_new(AgogeStep, 1);

    *step = (AgogeStep){.index = pipeline->steps->len,
                        .arguments = g_ptr_array_new(),
                        .splits = g_ptr_array_new(),
                        .may_split = true};
    g_ptr_array_add(pipeline->steps, step);
    return step;
}

const AgogePipeline *agoge_pipeline_get_plain(void)
{
    static AgogePipeline *plain;

    if (g_once_init_enter(&plain)) {
        AgogePipeline *pipeline = agoge_pipeline_new(NULL, NULL);
        agoge_pipeline_add_step(pipeline);
        g_once_init_leave(&plain, pipeline);
    }
    return plain;
}

AgogePipeline *agoge_pipeline_ref(const AgogePipeline *pipeline)
{
    return g_atomic_rc_box_acquire((AgogePipeline *)pipeline);
}

static void pipeline_clear(gpointer data)
{
    AgogePipeline *pipeline = data;

    g_free(pipeline->path);
    g_free(pipeline->text);
    g_ptr_array_unref(pipeline->steps);
    g_ptr_array_unref(pipeline->values);
    g_ptr_array_unref(pipeline->constants);
    g_ptr_array_unref(pipeline->sources);
    g_ptr_array_unref(pipeline->used_names);
    g_ptr_array_unref(pipeline->keys);
}

void agoge_pipeline_unref(AgogePipeline *pipeline)
{
    if (pipeline)
        g_atomic_rc_box_release_full(pipeline, pipeline_clear);
}

AgogeStep *agoge_pipeline_find_step(const AgogePipeline *pipeline, const char *name)
{
    for (guint i = 0; i < pipeline->steps->len; i++) {
        AgogeStep *step = pipeline->steps->pdata[i];
        if (g_strcmp0(step->name, name) == 0)
            return step;
    }
    return NULL;
}

bool agoge_pipeline_fail_no_step(const AgogePipeline *pipeline, const char *name, GError **error)
{
    g_autofree const char **names = g_new0(const char *, pipeline->steps->len + 1);

    for (guint i = 0; i < pipeline->steps->len; i++)
        names[i] = ((const AgogeStep *)pipeline->steps->pdata[i])->name;
    g_autofree char *hint = agoge_hint(name, names, "there are");
    return agoge_fail(error, AGOGE_ERROR_INPUT, "there is no step or loop '%s'%s", name, hint);
}

const AgogeKey *agoge_keys_find(const GPtrArray *keys, const char *name)
{
    for (guint i = 0; i < keys->len; i++) {
        const AgogeKey *key = keys->pdata[i];
        if (g_str_equal(key->name, name))
            return key;
    }
    return NULL;
}

const AgogePipelineValue *agoge_pipeline_get_value(const AgogePipeline *pipeline, const char *name)
{
    static const AgogePipelineValue none;

    for (guint i = 0; i < pipeline->values->len; i++) {
        const AgogePipelineValue *value = pipeline->values->pdata[i];
        if (g_str_equal(value->name, name))
            return value;
    }
    return &none;
}

bool agoge_pipeline_depends(const AgogePipeline *pipeline, const AgogeExpression *expression,
                            const char *name)
{
    g_autoptr(GPtrArray) reached = g_ptr_array_new();

    if (expression)
        g_ptr_array_add(reached, (gpointer)expression);
    for (guint next = 0; next < reached->len; next++) {
        expression = reached->pdata[next];
        if (agoge_expression_mentions(expression, name))
            return true;
        for (unsigned i = 0; i < expression->n_nodes; i++) {
            const char *used = expression->nodes[i].name;
            const AgogeKey *formula =
                used ? agoge_pipeline_get_value(pipeline, used)->formula : NULL;
            if (formula && !g_ptr_array_find(reached, formula->expression, NULL))
                g_ptr_array_add(reached, formula->expression);
        }
    }
    return false;
}

bool agoge_key_blame(const AgogeKey *key, GError **error)
{
    if (!key || !key->place.file || !error || !*error || agoge_error_get_place(*error) ||
        (*error)->code == AGOGE_ERROR_CANCELLED)
        return false;

    g_prefix_error(error, "%s: ", key->label);
    agoge_error_set_place(error, &key->place);
    return false;
}

bool agoge_key_fail(const AgogeKey *key, GError **error, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *message = agoge_format_va(format, args);
    va_end(args);

    agoge_fail(error, AGOGE_ERROR_INPUT, "%s", message);
    return agoge_key_blame(key, error);
}
