/* Which names a project takes values for, and which of them stand for real numbers. */
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/text.h"
#include "plan/private.h"

static bool is_parameter(const AgogeSchedule *schedule, const char *name)
{
    for (guint source = 0; source < schedule->pipeline->sources->len; source++) {
        const AgogeSignature *signature = schedule->request.sources[source].signature;
        for (size_t i = 0; i < agoge_signature_get_n_kernels(signature); i++) {
            if (agoge_kernel_find_param(agoge_signature_get_kernel(signature, i), name, NULL))
                return true;
        }
    }
    return false;
}

static bool lists(const GPtrArray *names, const char *name)
{
    return g_strv_contains((const char *const *)names->pdata, name);
}

static void add_used_name(AgogeSchedule *schedule, GPtrArray *names, const char *name)
{
    /* A value in place of a constant would reach the expressions, but not the kernels. */
    bool is_taken = agoge_schedule_provides(schedule, name) && !is_parameter(schedule, name);

    if (!is_taken && agoge_is_identifier(name) && !lists(names, name))
        g_ptr_array_add(names, (gpointer)name);
}

static void add_used_names(AgogeSchedule *schedule, GPtrArray *names)
{
    for (const AgogeTask *task = schedule->tasks; task < schedule->tasks + schedule->n_tasks;
         task++) {
        for (size_t i = 0; task->kernel && i < task->kernel->n_params; i++)
            add_used_name(schedule, names, task->bindings[i].text);
    }
    for (guint i = 0; i < schedule->pipeline->used_names->len; i++)
        add_used_name(schedule, names, schedule->pipeline->used_names->pdata[i]);
}

static void warn_if_unused(const AgogeSchedule *schedule, const AgogeKey *key,
                           const char *const *undeclared)
{
    if (!key || lists(schedule->pipeline->used_names, key->name) ||
        is_parameter(schedule, key->name))
        return;

    g_autofree char *hint = agoge_hint(key->name, undeclared, "they use");
    agoge_diagnostics_add(schedule->notes, AGOGE_SEVERITY_WARNING, &key->place,
                          "%s: no step uses this value%s", key->label, hint);
}

bool agoge_schedule_check_value_names(AgogeSchedule *schedule, GError **error)
{
    const GPtrArray *values = schedule->pipeline->values;
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, TRUE);

    for (guint i = 0; i < values->len; i++) {
        const AgogePipelineValue *value = values->pdata[i];
        if (value->value || value->formula)
            g_ptr_array_add(names, (gpointer)value->name);
    }
    guint n_declared = names->len;
    add_used_names(schedule, names);

    const char *const *known = (const char *const *)names->pdata;
    for (const char *const *given = agoge_settings_get_value_names(schedule->request.settings);
         *given; given++) {
        if (lists(names, *given))
            continue;
        g_autofree char *hint = agoge_hint(*given, known, "there are");
        return agoge_fail(error, AGOGE_ERROR_INPUT, "there is no value '%s'%s", *given, hint);
    }

    for (guint i = 0; i < values->len; i++) {
        const AgogePipelineValue *value = values->pdata[i];
        warn_if_unused(schedule, value->value ?: value->formula, known + n_declared);
    }
    return true;
}

bool agoge_param_is_real(const AgogeParam *param)
{
    return param->kind == AGOGE_KIND_SCALAR && param->type->kind == AGOGE_TYPE_NUMBER &&
           agoge_scalar_is_float(param->type->scalar);
}

static void add_real_formulas(AgogeSchedule *schedule, const AgogeExpression *expression,
                              GHashTable *integers)
{
    for (unsigned i = 0; i < expression->n_nodes; i++) {
        char *name = expression->nodes[i].name;
        const AgogeKey *formula =
            name ? agoge_pipeline_get_value(schedule->pipeline, name)->formula : NULL;
        if (formula && !g_hash_table_contains(integers, name) &&
            g_hash_table_add(schedule->real_formulas, name))
            add_real_formulas(schedule, formula->expression, integers);
    }
}

void agoge_schedule_find_reals(AgogeSchedule *schedule)
{
    g_autoptr(GHashTable) integers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) reals = g_ptr_array_new();

    for (const AgogeTask *task = schedule->tasks; task < schedule->tasks + schedule->n_tasks;
         task++) {
        for (size_t i = 0; task->kernel && i < task->kernel->n_params; i++) {
            bool is_real = agoge_param_is_real(task->kernel->params[i]);
            g_hash_table_add(is_real ? schedule->real_bindings : integers,
                             (gpointer)task->bindings[i].text);
            if (is_real)
                g_ptr_array_add(reals, task->bindings[i].expression);
        }
    }
    for (guint i = 0; i < reals->len; i++)
        add_real_formulas(schedule, reals->pdata[i], integers);
}
