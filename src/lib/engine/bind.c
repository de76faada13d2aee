/* From the names in a project to kernels and variables. */
#include <string.h>

#include "lib/engine/private.h"
#include "lib/plan/draft.h"
#include "lib/value/value.h"
#include "model/error.h"
#include "model/settings.h"
#include "model/text.h"

static bool is_array(const AgogeParam *param)
{
    return param->kind == AGOGE_KIND_BUFFER || param->kind == AGOGE_KIND_IMAGE;
}

static bool is_given_null(const AgogeEngine *engine, const char *binding)
{
    return agoge_value_is_null(binding) ||
           agoge_value_is_null(agoge_settings_get_value(engine->job->settings, binding));
}

/* A value mark counts only where the project says nothing. */
static bool is_marked_null(const AgogeEngine *engine, const AgogeParam *param, const char *binding)
{
    const char *const *given = agoge_settings_get_value_names(engine->job->settings);
    g_autofree char *size = agoge_document_get(engine->recipe->document, "sizes", binding);

    return agoge_value_is_null(param->value_mark) && g_str_equal(binding, param->name) && !size &&
           !g_strv_contains(given, binding);
}

static bool can_share(const AgogeParam *a, const AgogeParam *b)
{
    if (a->kind != b->kind || a->kind == AGOGE_KIND_IMAGE)
        return a->kind == b->kind && a->image_kind == b->image_kind;
    return a->type == b->type ||
           (a->type->kind == AGOGE_TYPE_NUMBER && b->type->kind == AGOGE_TYPE_NUMBER &&
            a->type->scalar == b->type->scalar && a->type->width != 3 && b->type->width != 3);
}

static bool bind_array(AgogeEngine *engine, AgogeTask *task, const AgogeParam *param,
                       GError **error)
{
    const char *name = task->bindings[param->index];
    AgogeVariable *variable = agoge_engine_find_variable(engine, name);

    if (!agoge_is_identifier(name))
        return agoge_fail(error, AGOGE_ERROR_INPUT, "a buffer or an image takes a value's name");
    if (!variable) {
        variable = g_new(AgogeVariable, 1);
        *variable = (AgogeVariable){.name = g_strdup(name), .param = param};
        g_ptr_array_add(engine->variables, variable);
    }
    if (!can_share(variable->param, param))
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "'%s' is of %s here, but of %s in an earlier step", name,
                          param->type_name, variable->param->type_name);
    variable->is_written |= agoge_param_may_be_written(param);
    task->variables[param->index] = variable;
    return true;
}

static bool check_argument_keys(const AgogeEngine *engine, const AgogeTask *task, GError **error)
{
    const AgogeDocument *document = engine->recipe->document;
    g_auto(GStrv) keys = agoge_document_get_keys(document, task->step->group);

    for (char **key = keys; *key; key++) {
        if (g_str_has_prefix(*key, "arg.") &&
            !agoge_kernel_find_param(task->kernel, *key + strlen("arg."), error))
            return agoge_document_blame(document, task->step->group, *key, error);
    }
    return true;
}

static bool bind_task(AgogeEngine *engine, AgogeTask *task, const char *kernel, GError **error)
{
    const AgogeDocument *document = engine->recipe->document;
    const char *group = task->step->group;

    task->kernel = agoge_signature_find_kernel(engine->job->result->signature, kernel, error);
    if (!task->kernel)
        return agoge_document_blame(document, group, "kernel", error);
    task->bindings = g_new0(char *, task->kernel->n_params + 1);
    task->stand_ins = g_new0(char *, task->kernel->n_params);
    task->variables = g_new0(AgogeVariable *, task->kernel->n_params);

    for (size_t i = 0; i < task->kernel->n_params; i++) {
        const AgogeParam *param = task->kernel->params[i];
        g_autofree char *key = g_strconcat("arg.", param->name, NULL);
        char *binding = agoge_document_get(document, group, key);
        task->bindings[i] = binding ? binding : g_strdup(param->name);
        bool is_null = is_given_null(engine, task->bindings[i]) ||
                       is_marked_null(engine, param, task->bindings[i]);
        if (is_array(param) && !is_null && !bind_array(engine, task, param, error))
            return agoge_document_blame(document, group, key, error);
    }
    return check_argument_keys(engine, task, error);
}

/* What another step takes as a buffer is not null, whatever this kernel's mark says. */
static bool bind_marked_nulls(AgogeEngine *engine, AgogeTask *task, GError **error)
{
    for (size_t i = 0; task->kernel && i < task->kernel->n_params; i++) {
        const AgogeParam *param = task->kernel->params[i];
        if (is_array(param) && !task->variables[i] &&
            agoge_engine_find_variable(engine, task->bindings[i]) &&
            !bind_array(engine, task, param, error))
            return agoge_document_blame(engine->recipe->document, task->step->group, NULL, error);
    }
    return true;
}

/* With a single kernel step, the flags of a single kernel have a clear meaning. */
static bool bind_tasks(AgogeEngine *engine, GError **error)
{
    static const char *const options[] = {"kernel", "global", "local", "offset"};
    const AgogeSettings *settings = engine->job->settings;
    const char *chosen = agoge_settings_get_options(settings)->kernel;
    unsigned n_kernels = 0;

    for (guint i = 0; i < engine->recipe->steps->len; i++) {
        const AgogeStep *step = engine->tasks[i].step;
        n_kernels += step->kernel || !step->group;
    }
    for (size_t i = 0; n_kernels != 1 && i < G_N_ELEMENTS(options); i++) {
        if (agoge_settings_get(settings, options[i]))
            return agoge_fail(error, AGOGE_ERROR_INPUT,
                              "--%s is for one kernel, but this project has %u; set it in a step",
                              options[i], n_kernels);
    }
    for (guint i = 0; i < engine->recipe->steps->len; i++) {
        const AgogeStep *step = engine->tasks[i].step;
        if ((step->kernel || !step->group) &&
            !bind_task(engine, &engine->tasks[i], chosen ? chosen : step->kernel, error))
            return false;
    }
    return true;
}

static AgogeVariable *need_variable(const AgogeEngine *engine, const char *name, GError **error)
{
    AgogeVariable *variable = agoge_engine_find_variable(engine, name);
    if (variable)
        return variable;
    if (is_given_null(engine, name)) {
        agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' is null, so it has no array", name);
        return NULL;
    }

    g_autofree const char **names = g_new0(const char *, engine->variables->len + 1);
    for (guint i = 0; i < engine->variables->len; i++)
        names[i] = ((const AgogeVariable *)engine->variables->pdata[i])->name;
    g_autofree char *hint = agoge_hint(name, names, "there are");
    agoge_fail(error, AGOGE_ERROR_INPUT, "no kernel takes a buffer or an image '%s'%s", name, hint);
    return NULL;
}

static bool need_variables(const AgogeEngine *engine, char **names, bool are_written,
                           GError **error)
{
    for (; names && *names; names++) {
        AgogeVariable *variable = need_variable(engine, *names, error);
        if (!variable)
            return false;
        variable->is_written |= are_written;
    }
    return true;
}

static bool bind_lists(AgogeEngine *engine, const AgogeStep *step, GError **error)
{
    const AgogeDocument *document = engine->recipe->document;
    g_auto(GStrv) keys = agoge_document_get_keys(document, step->group);

    for (char **key = keys; *key; key++) {
        if (g_str_has_prefix(*key, "split.") && !is_given_null(engine, *key + strlen("split.")) &&
            !need_variable(engine, *key + strlen("split."), error))
            return agoge_document_blame(document, step->group, *key, error);
    }
    if (!need_variables(engine, step->clear, true, error))
        return agoge_document_blame(document, step->group, "clear", error);
    if (!need_variables(engine, step->swap, true, error))
        return agoge_document_blame(document, step->group, "swap", error);
    if (step->swap) {
        AgogeVariable *a = agoge_variable_get_family(need_variable(engine, step->swap[0], NULL));
        AgogeVariable *b = agoge_variable_get_family(need_variable(engine, step->swap[1], NULL));
        b->twin = a == b ? NULL : a;
    }
    return true;
}

static bool check_file_names(const AgogeEngine *engine, GError **error)
{
    const AgogeDocument *document = engine->recipe->document;
    g_auto(GStrv) sized = agoge_document_get_keys(document, "sizes");
    g_auto(GStrv) formulas = agoge_document_get_keys(document, "formulas");
    g_auto(GStrv) results = agoge_document_get_list(document, "project", "results");

    for (char **name = formulas; *name; name++) {
        if (agoge_engine_find_variable(engine, *name))
            return agoge_document_fail(
                document, "formulas", *name, error,
                "a formula gives a scalar, but this is a buffer; use [sizes] or [values]");
    }
    for (char **name = sized; *name; name++) {
        if (!is_given_null(engine, *name) && !need_variable(engine, *name, error))
            return agoge_document_blame(document, "sizes", *name, error);
    }
    return need_variables(engine, results, false, error) ||
           agoge_document_blame(document, "project", "results", error);
}

static bool check_option_names(const AgogeEngine *engine, GError **error)
{
    static const char *const options[] = {"memory",  "resize", "format",
                                          "columns", "output", "expect"};
    const AgogeSettings *settings = engine->job->settings;

    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        if (!need_variables(engine, (char **)agoge_settings_get_list(settings, options[i]), false,
                            error)) {
            g_prefix_error(error, "--%s: ", options[i]);
            return false;
        }
    }
    return true;
}

bool agoge_engine_bind(AgogeEngine *engine, GError **error)
{
    if (!bind_tasks(engine, error))
        return false;
    for (guint i = 0; i < engine->recipe->steps->len; i++) {
        if (!bind_marked_nulls(engine, &engine->tasks[i], error) ||
            !bind_lists(engine, engine->tasks[i].step, error))
            return false;
    }
    agoge_engine_find_reals(engine);
    return check_file_names(engine, error) && agoge_engine_check_value_names(engine, error) &&
           check_option_names(engine, error);
}
