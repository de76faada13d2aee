/* From the names in a project to kernels and variables. */
#include "draft/draft.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/text.h"
#include "model/wording.h"
#include "plan/private.h"

static bool is_array(const AgogeParam *param)
{
    return param->kind == AGOGE_KIND_BUFFER || param->kind == AGOGE_KIND_IMAGE;
}

static bool is_given_null(const AgogeSchedule *schedule, const char *binding)
{
    return agoge_value_is_null(binding) ||
           agoge_value_is_null(agoge_settings_get_value(schedule->request.settings, binding));
}

/* A value mark counts only where the project says nothing. */
static bool is_marked_null(const AgogeSchedule *schedule, const AgogeParam *param,
                           const char *binding)
{
    const AgogeKey *size = agoge_pipeline_get_value(schedule->pipeline, binding)->size;

    return agoge_value_is_null(param->value_mark) && g_str_equal(binding, param->name) && !size &&
           !agoge_schedule_is_given(schedule, binding);
}

bool agoge_params_can_share(const AgogeParam *a, const AgogeParam *b)
{
    if (a->kind != b->kind || a->kind == AGOGE_KIND_IMAGE)
        return a->kind == b->kind && a->image_kind == b->image_kind;
    return a->type == b->type ||
           (a->type->kind == AGOGE_TYPE_NUMBER && b->type->kind == AGOGE_TYPE_NUMBER &&
            a->type->scalar == b->type->scalar && a->type->width != 3 && b->type->width != 3);
}

static bool bind_array(AgogeSchedule *schedule, AgogeTask *task, const AgogeParam *param,
                       GError **error)
{
    const char *name = task->bindings[param->index].text;
    AgogeVariable *variable = agoge_schedule_find_variable(schedule, name);

    if (!agoge_is_identifier(name))
        return agoge_fail(error, AGOGE_ERROR_INPUT, "a buffer or an image takes a value's name");
    if (!variable)
        variable = agoge_schedule_add_variable(schedule, name, param);
    if (!agoge_params_can_share(variable->param, param))
        return agoge_fail(
            error, AGOGE_ERROR_INPUT, "'%s' is of %s here, but of %s%s in an earlier step", name,
            param->type_name,
            g_str_equal(param->type_name, variable->param->type_name) ? "a different " : "",
            variable->param->type_name);
    variable->is_read |= param->use != AGOGE_USE_WRITTEN;
    variable->is_written |= agoge_param_may_be_written(param);
    task->variables[param->index] = variable;
    return true;
}

void agoge_task_set_kernel(AgogeTask *task, const AgogeKernel *kernel)
{
    task->kernel = kernel;
    task->bindings = g_new0(AgogeBinding, kernel->n_params + 1);
    task->variables = g_new0(AgogeVariable *, kernel->n_params + 1);
    for (size_t i = 0; i < kernel->n_params; i++) {
        const char *name = kernel->params[i]->name;
        const AgogeKey *key = agoge_keys_find(task->step->arguments, name);
        task->bindings[i] =
            key ? (AgogeBinding){key->text, key, agoge_expression_ref(key->expression)}
                : (AgogeBinding){name, NULL, agoge_expression_new(name)};
    }
}

static bool bind_task(AgogeSchedule *schedule, AgogeTask *task, GError **error)
{
    const AgogeStep *step = task->step;
    const char *chosen = agoge_settings_get_options(schedule->request.settings)->kernel;
    const char *name = !chosen && step->kernel ? step->kernel->text : chosen;
    const AgogeKernel *kernel =
        agoge_signature_find_kernel(schedule->request.sources[step->source].signature, name, error);
    if (!kernel)
        return agoge_key_blame(step->kernel, error);

    agoge_task_set_kernel(task, kernel);
    for (size_t i = 0; i < kernel->n_params; i++) {
        const AgogeParam *param = kernel->params[i];
        const AgogeBinding *binding = &task->bindings[i];
        bool is_null = (binding->key && agoge_value_is_null(binding->text)) ||
                       agoge_value_is_null(
                           agoge_settings_get_value(schedule->request.settings, binding->text)) ||
                       is_marked_null(schedule, param, binding->text);
        if (is_array(param) && !is_null && !bind_array(schedule, task, param, error))
            return agoge_binding_blame(task, i, error);
    }
    for (guint i = 0; i < step->arguments->len; i++) {
        const AgogeKey *key = step->arguments->pdata[i];
        if (!agoge_kernel_find_param(kernel, key->name, error))
            return agoge_key_blame(key, error);
    }
    return true;
}

bool agoge_binding_blame(const AgogeTask *task, size_t index, GError **error)
{
    const AgogeKey *heading = task->step->heading;
    g_autofree char *label =
        heading ? g_strconcat(heading->label, " arg.", task->kernel->params[index]->name, NULL)
                : NULL;

    return heading &&
           agoge_key_blame(task->bindings[index].key ?: &(AgogeKey){label, heading->place}, error);
}

/* What another step takes as a buffer is not null, whatever this kernel's mark says. */
static bool bind_marked_nulls(AgogeSchedule *schedule, AgogeTask *task, GError **error)
{
    for (size_t i = 0; task->kernel && i < task->kernel->n_params; i++) {
        const AgogeParam *param = task->kernel->params[i];
        if (is_array(param) && !task->variables[i] &&
            agoge_schedule_find_variable(schedule, task->bindings[i].text) &&
            !bind_array(schedule, task, param, error))
            return agoge_key_blame(task->step->heading, error);
    }
    return true;
}

/* With a single kernel step, the flags of a single kernel have a clear meaning. */
static bool check_step_options(const AgogeSchedule *schedule, GError **error)
{
    const AgogeOptions *options = agoge_settings_get_options(schedule->request.settings);
    const char *flag = options->kernel                         ? "kernel"
                       : agoge_sizes_are_set(&options->global) ? "global"
                       : agoge_sizes_are_set(&options->local)  ? "local"
                       : agoge_sizes_are_set(&options->offset) ? "offset"
                                                               : NULL;
    bool is_local = g_strcmp0(flag, "local") == 0;
    unsigned n_kernels = 0;

    for (unsigned i = 0; i < schedule->n_tasks; i++)
        n_kernels += agoge_step_has_kernel(schedule->tasks[i].step);
    if (flag && n_kernels != 1)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "%s is for one kernel, but this project has %u; set it in a step%s%s",
                          options->kernel ? "the choice of a kernel" : agoge_word_setting(flag),
                          n_kernels, is_local ? ", or with " : "",
                          is_local ? agoge_word_setter("step-local") : "");

    for (const char *const *name = options->step_locals; *name; name++) {
        const AgogeStep *step = agoge_pipeline_find_step(schedule->pipeline, *name);
        if (step && step->kernel)
            continue;
        if (step)
            agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' launches no kernel", *name);
        else
            agoge_pipeline_fail_no_step(schedule->pipeline, *name, error);
        return agoge_blame(error, "%s: ", agoge_word_setting("step-local"));
    }
    return true;
}

/* The error lists those that there are. */
static AgogeVariable *need_variable(const AgogeSchedule *schedule, const char *name, GError **error)
{
    AgogeVariable *variable = agoge_schedule_find_variable(schedule, name);
    if (variable)
        return variable;
    if (is_given_null(schedule, name))
        return agoge_fail_null(error, AGOGE_ERROR_INPUT, "'%s' is null, so it has no array", name);

    g_autofree const char **names = g_new0(const char *, schedule->variables->len + 1);
    for (guint i = 0; i < schedule->variables->len; i++)
        names[i] = ((const AgogeVariable *)schedule->variables->pdata[i])->name;
    g_autofree char *hint = agoge_hint(name, names, "there are");
    return agoge_fail_null(error, AGOGE_ERROR_INPUT, "no kernel takes a buffer or an image '%s'%s",
                           name, hint);
}

static bool need_variables(const AgogeSchedule *schedule, char **names, bool are_written,
                           GError **error)
{
    for (; names && *names; names++) {
        AgogeVariable *variable = need_variable(schedule, *names, error);
        if (!variable)
            return false;
        variable->is_written |= are_written;
    }
    return true;
}

static bool bind_lists(AgogeSchedule *schedule, const AgogeStep *step, GError **error)
{
    for (guint i = 0; i < step->splits->len; i++) {
        const AgogeKey *key = step->splits->pdata[i];
        if (!is_given_null(schedule, key->name) && !need_variable(schedule, key->name, error))
            return agoge_key_blame(key, error);
    }
    if (step->clear && !need_variables(schedule, step->clear->names, true, error))
        return agoge_key_blame(step->clear, error);
    if (!step->swap)
        return true;
    if (!need_variables(schedule, step->swap->names, true, error))
        return agoge_key_blame(step->swap, error);

    AgogeVariable *a = agoge_schedule_find_variable(schedule, step->swap->names[0]);
    AgogeVariable *b = agoge_schedule_find_variable(schedule, step->swap->names[1]);
    a->is_swapped = b->is_swapped = true;
    a = agoge_variable_get_representative(a);
    b = agoge_variable_get_representative(b);
    b->partner = a == b ? NULL : a;
    return true;
}

static bool check_file_names(const AgogeSchedule *schedule, GError **error)
{
    const AgogePipeline *pipeline = schedule->pipeline;

    for (guint i = 0; i < pipeline->values->len; i++) {
        const AgogePipelineValue *value = pipeline->values->pdata[i];
        if (value->formula && agoge_schedule_find_variable(schedule, value->name))
            return agoge_key_fail(
                value->formula, error,
                "a formula gives a scalar, but this is a buffer; use [sizes] or [values]");
        if (value->size && !is_given_null(schedule, value->name) &&
            !need_variable(schedule, value->name, error))
            return agoge_key_blame(value->size, error);
    }
    return !pipeline->results || need_variables(schedule, pipeline->results->names, false, error) ||
           agoge_key_blame(pipeline->results, error);
}

static bool check_option_names(const AgogeSchedule *schedule, GError **error)
{
    for (const char *const *option = agoge_argument_options; *option; option++) {
        const AgogeSettings *settings = schedule->request.settings;
        for (const char *const *name = agoge_settings_get_list(settings, *option); *name; name++) {
            if (!agoge_settings_names_probe(settings, *name) &&
                !need_variables(schedule, (char *[]){(char *)*name, NULL}, false, error))
                return agoge_blame(error, "%s: ", agoge_word_setting(*option));
        }
    }
    return true;
}

/* What a caller passes under two names is one buffer, as it would be for any other host. */
static bool share_memory(const AgogeSchedule *schedule, const AgogeVariable *a,
                         const AgogeVariable *b)
{
    const AgogeArray *first = agoge_settings_get_array(schedule->request.settings, a->name);
    const AgogeArray *second = agoge_settings_get_array(schedule->request.settings, b->name);

    return first && second && a->param->type && a->param->type == b->param->type &&
           !a->is_swapped && !b->is_swapped &&
           agoge_array_get_data(first) == agoge_array_get_data(second) &&
           agoge_array_get_size(first) == agoge_array_get_size(second);
}

static void find_owners(const AgogeSchedule *schedule)
{
    AgogeVariable **variables = (AgogeVariable **)schedule->variables->pdata;

    for (guint i = 0; i < schedule->variables->len; i++) {
        for (guint earlier = i; earlier-- > 0;) {
            if (share_memory(schedule, variables[i], variables[earlier]))
                variables[i]->owner = variables[earlier];
        }
        variables[i]->owner->is_shared |= variables[i]->owner != variables[i];
        variables[i]->owner->is_read |= variables[i]->is_read;
        variables[i]->owner->is_written |= variables[i]->is_written;
    }
}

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

static bool check_value_names(AgogeSchedule *schedule, GError **error)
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

/* Which names and formulas stand for real numbers, going by the parameters that take them. */
static void find_reals(AgogeSchedule *schedule)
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

bool agoge_schedule_bind(AgogeSchedule *schedule, GError **error)
{
    if (!check_step_options(schedule, error))
        return false;
    for (AgogeTask *task = schedule->tasks; task < schedule->tasks + schedule->n_tasks; task++) {
        if (agoge_step_has_kernel(task->step) && !bind_task(schedule, task, error))
            return false;
    }
    for (unsigned i = 0; i < schedule->n_tasks; i++) {
        if (!bind_marked_nulls(schedule, &schedule->tasks[i], error) ||
            !bind_lists(schedule, schedule->tasks[i].step, error))
            return false;
    }
    find_owners(schedule);
    find_reals(schedule);

    /* One kernel's plan checks the names itself, and can say more about them. */
    return !schedule->pipeline->has_steps ||
           (check_file_names(schedule, error) && check_value_names(schedule, error) &&
            check_option_names(schedule, error));
}
