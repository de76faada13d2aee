/* A project's buffers and images, and how each gets its shape and its first value. */
#include "draft/images.h"
#include "model/error.h"
#include "plan/private.h"

AgogeVariable *agoge_schedule_find_variable(const AgogeSchedule *schedule, const char *name)
{
    for (guint i = 0; i < schedule->variables->len; i++) {
        AgogeVariable *variable = schedule->variables->pdata[i];
        if (g_str_equal(variable->name, name))
            return variable;
    }
    return NULL;
}

const AgogeParam *agoge_schedule_find_param(const AgogeSchedule *schedule, const char *name)
{
    const AgogeVariable *variable = agoge_schedule_find_variable(schedule, name);

    if (!schedule->pipeline->has_steps)
        return agoge_kernel_find_param(schedule->tasks->kernel, name, NULL);
    return variable ? variable->param : NULL;
}

/* Whether a view names it, as its own value or as the one under that. */
static bool is_in_a_view(const AgogeSchedule *schedule, const char *name)
{
    const AgogeSettings *settings = schedule->request.settings;

    for (const char *const *shown = agoge_settings_get_list(settings, "view"); *shown; shown++) {
        if (g_str_equal(*shown, name) ||
            g_strcmp0(agoge_settings_get_look(settings, *shown)->under, name) == 0)
            return true;
    }
    return false;
}

GPtrArray *agoge_schedule_list_results(const AgogeSchedule *schedule)
{
    const AgogeKey *listed = schedule->pipeline->results;
    GPtrArray *results = g_ptr_array_new();

    for (char **name = listed ? listed->names : NULL; name && *name; name++)
        g_ptr_array_add(results, agoge_schedule_find_variable(schedule, *name));
    for (guint i = 0; i < schedule->variables->len; i++) {
        AgogeVariable *variable = schedule->variables->pdata[i];
        const AgogeNamedOptions *options = agoge_schedule_get_options_of(schedule, variable->name);
        bool is_named = options->output || options->frames || options->picture || options->expect;
        if ((is_named ||
             (variable->is_written && (!listed || is_in_a_view(schedule, variable->name)))) &&
            !g_ptr_array_find(results, variable, NULL))
            g_ptr_array_add(results, variable);
    }
    return results;
}

AgogeVariable *agoge_schedule_add_variable(AgogeSchedule *schedule, const char *name,
                                           const AgogeParam *param)
{
    AgogeVariable *variable = g_new(AgogeVariable, 1);

    *variable = (AgogeVariable){g_strdup(name), schedule->variables->len, param, variable};
    g_ptr_array_add(schedule->variables, variable);
    return variable;
}

void agoge_variable_free(gpointer data)
{
    AgogeVariable *variable = data;

    agoge_plan_unref(variable->plan);
    agoge_band_file_unref(variable->file);
    agoge_array_unref(variable->array);
    g_free(variable->windows);
    g_free(variable->name);
    g_free(variable);
}

void agoge_variable_set_plan(AgogeVariable *variable, AgogePlan *plan, size_t index)
{
    g_autoptr(AgogePlan) previous = variable->plan;

    g_clear_pointer(&variable->array, agoge_array_unref);
    variable->plan = agoge_plan_ref(plan);
    variable->index = index;
    variable->n_plans++;
    variable->calibration = agoge_plan_get_drafted(plan, index)->calibration;
    if (!agoge_variable_is_empty(variable))
        variable->shape = agoge_variable_get_argument(variable)->shape;
}

void agoge_variable_resume(AgogeVariable *variable, const AgogeShape *shape, AgogePlan *plan,
                           size_t index)
{
    variable->shape = *shape;
    agoge_variable_set_plan(variable, plan, index);
}

AgogeVariable *agoge_variable_get_representative(AgogeVariable *variable)
{
    variable = variable->owner;
    while (variable->partner)
        variable = variable->partner;
    return variable;
}

const AgogeArgument *agoge_variable_get_argument(const AgogeVariable *variable)
{
    return agoge_plan_get_argument(variable->plan, variable->index);
}

AgogeArrayForm agoge_variable_get_form(const AgogeVariable *variable)
{
    const AgogeVariable *like = variable->like;
    const AgogeVariable *model =
        like && like->param->type == variable->param->type ? like : variable;

    return (AgogeArrayForm){variable->param->type, agoge_variable_get_argument(variable)->shape,
                            agoge_plan_get_drafted(model->plan, model->index)->flags,
                            variable->calibration};
}

size_t agoge_variable_get_size(const AgogeVariable *variable)
{
    const AgogeArgument *argument = agoge_variable_get_argument(variable);

    if (variable->array)
        return agoge_array_get_size(variable->array);
    return agoge_shape_get_length(&argument->shape) * agoge_argument_get_element_size(argument);
}

/* Its given value and options, or `generator` (may be NULL) in place of that value. */
static AgogeSettings *make_settings(const AgogeSchedule *schedule, const AgogeVariable *variable,
                                    const char *generator)
{
    AgogeSettings *settings = agoge_settings_new();
    const AgogeVariable *model = variable->like;

    agoge_settings_take_value(settings, variable->name, schedule->request.settings, variable->name);
    agoge_settings_set_sizes(settings, "global", &(AgogeSizesOption){{1, {1}}});
    if (variable->file)
        agoge_settings_set_named(settings, "select", variable->name, NULL, NULL);
    if (generator)
        agoge_settings_set_value(settings, variable->name, generator);
    if (model && variable->param->kind == AGOGE_KIND_IMAGE &&
        model->param->kind == AGOGE_KIND_IMAGE &&
        !agoge_settings_get_options_of(settings, variable->name)->format.channels)
        agoge_settings_set_typed(
            settings, "format", variable->name,
            &(AgogeOptionValue){.format = agoge_variable_get_argument(model)->format}, NULL);
    return settings;
}

/* The planner reads, converts and checks a value for a kernel with that one parameter. `generator`
 * and its `shape` are NULL for the given value. */
static bool plan_alone(AgogeSchedule *schedule, AgogeVariable *variable, const char *generator,
                       const AgogeShape *shape, GError **error)
{
    /* A late variable keeps its contents as long as it keeps its shape. */
    if (shape && variable->plan && agoge_shape_equal(shape, &variable->shape))
        return true;

    g_autoptr(AgogeSettings) settings = make_settings(schedule, variable, generator);
    g_autoptr(AgogeSignature) signature = agoge_signature_new();
    AgogeKernel *kernel = agoge_signature_add_kernel(signature, variable->name, &(AgogePlace){0});
    AgogeParam param = *variable->param;

    param.name = variable->name;
    param.size_mark = NULL;
    param.value_mark = NULL;
    if (param.kind == AGOGE_KIND_BUFFER)
        param.access = AGOGE_ACCESS_READ_WRITE;
    agoge_kernel_add_param(kernel, &param);

    const AgogeVariable *was =
        schedule->previous ? agoge_schedule_find_variable(schedule->previous, variable->name)
                           : NULL;
    AgogePassed passed = {.shape = shape ? agoge_shape_replace_zeros(*shape, 1) : (AgogeShape){0},
                          .earlier = was ? was->plan : NULL};
    if (variable->file) {
        passed.flags = variable->file->form.flags;
        passed.calibration = variable->file->form.calibration;
    }
    AgogePlanRequest request = {signature,         kernel,
                                settings,          .may_stream = !variable->is_late,
                                .passed = &passed, .defines = schedule->request.sources->defines};
    g_autoptr(AgogePlan) plan = agoge_schedule_make_plan(
        schedule, request, variable->is_late && !schedule->is_started, error);
    if (!plan)
        return false;
    variable->shape = shape ? *shape : passed.shape;
    agoge_variable_set_plan(variable, plan, 0);
    return true;
}

static bool plan_by_size(AgogeSchedule *schedule, AgogeVariable *variable, const AgogeKey *size,
                         const char *generator, GError **error)
{
    AgogeShape shape;

    if (!agoge_schedule_evaluate_shape(schedule, size, &shape, error))
        return false;
    variable->sized_by = size;
    variable->is_late = schedule->depends_on_run;
    return plan_alone(schedule, variable, generator, &shape, error) || agoge_key_blame(size, error);
}

static bool plan_by_likeness(AgogeSchedule *schedule, AgogeVariable *variable, const char *name,
                             const char *generator, GError **error)
{
    AgogeVariable *model = agoge_schedule_find_variable(schedule, name);
    if (!model)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "%s=like:%s: no kernel takes a buffer '%s'",
                          variable->name, name, name);
    if (!agoge_variable_plan(schedule, model, error))
        return false;
    if (!model->plan)
        return true;

    variable->like = model;
    variable->is_late = model->is_late;
    return plan_alone(schedule, variable, generator, &model->shape, error);
}

/* A generator with no shape, such as fill:4, takes the one that the project has for the value. */
static bool plan_by_project(AgogeSchedule *schedule, AgogeVariable *variable, const char *generator,
                            GError **error)
{
    const AgogePipelineValue *own = agoge_pipeline_get_value(schedule->pipeline, variable->name);

    if (own->size)
        return plan_by_size(schedule, variable, own->size, generator, error);
    return !own->like || plan_by_likeness(schedule, variable, own->like, generator, error);
}

static bool read_value(const AgogeVariable *variable, const char *text, AgogeValue *value)
{
    const AgogeParam *param = variable->param;
    const AgogeType *type = param->type ? param->type : agoge_type_number(AGOGE_FLOAT, 1);
    return agoge_value_read(text, type, variable->name, param->is_symbol, value, NULL);
}

static bool has_own_shape(const AgogeValue *value)
{
    return value->data || value->path || value->shape.rank > 0;
}

/* NULL for a value that is read whole. */
static AgogeBandFile *open_large_file(const AgogeSchedule *schedule, const AgogeVariable *variable,
                                      const AgogeValue *value, AgogeDiagnostics *notes,
                                      GPtrArray *files)
{
    const AgogeNamedOptions *options = agoge_schedule_get_options_of(schedule, variable->name);

    if (!value->path || variable->param->kind != AGOGE_KIND_BUFFER || options->resize.width ||
        options->format.channels)
        return NULL;

    AgogeReadRequest request = agoge_make_read_request(schedule->request.settings, variable->name,
                                                       variable->param, value->path);
    request.notes = notes;
    request.other_files = files;
    return agoge_band_file_open(&request,
                                schedule->request.is_cluster ? NULL : schedule->request.device);
}

bool agoge_variable_has_large_file(const AgogeSchedule *schedule, const AgogeVariable *variable)
{
    const char *text = agoge_settings_get_value(schedule->request.settings, variable->name);
    g_auto(AgogeValue) value = {0};
    g_autoptr(AgogeBandFile) file = text && read_value(variable, text, &value)
                                        ? open_large_file(schedule, variable, &value, NULL, NULL)
                                        : NULL;
    return file != NULL;
}

/* Once a run has started, its files may be edited or gone. */
static bool open_in_bands(AgogeSchedule *schedule, AgogeVariable *variable, const AgogeValue *value)
{
    const AgogeVariable *was =
        schedule->previous ? agoge_schedule_find_variable(schedule->previous, variable->name)
                           : NULL;

    if (variable->file || !value->path || !schedule->request.opens_in_bands)
        return variable->file != NULL;
    if (was)
        variable->file = was->file ? agoge_band_file_ref(was->file) : NULL;
    else
        variable->file =
            open_large_file(schedule, variable, value, schedule->notes, schedule->files);
    if (variable->file)
        g_ptr_array_add(schedule->files, g_strdup(value->path));
    return variable->file != NULL;
}

static bool plan_by_value(AgogeSchedule *schedule, AgogeVariable *variable, const char *text,
                          GError **error)
{
    g_auto(AgogeValue) value = {0};

    /* What cannot be read is left for the planner, which explains it. */
    if (!read_value(variable, text, &value))
        return plan_alone(schedule, variable, NULL, NULL, error);
    if (value.like)
        return plan_by_likeness(schedule, variable, value.like, "zeros", error);
    if (!has_own_shape(&value))
        return plan_by_project(schedule, variable, text, error);

    if (open_in_bands(schedule, variable, &value))
        return plan_alone(schedule, variable, "zeros", &variable->file->form.shape, error);
    return plan_alone(schedule, variable, NULL, NULL, error);
}

bool agoge_variable_plan(AgogeSchedule *schedule, AgogeVariable *variable, GError **error)
{
    if (variable->plan &&
        (!variable->is_late || (schedule->keeps_sizes && variable->is_sized_by_run)))
        return true;
    if (variable->is_being_sized)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "the size of '%s' depends on itself",
                          variable->name);

    const char *text = agoge_settings_get_value(schedule->request.settings, variable->name);
    bool is_fine;
    variable->is_being_sized = true;
    if (text)
        is_fine = plan_by_value(schedule, variable, text, error);
    else if (agoge_settings_get_array(schedule->request.settings, variable->name))
        is_fine = plan_alone(schedule, variable, NULL, NULL, error);
    else
        is_fine = plan_by_project(schedule, variable, "zeros", error);
    variable->is_being_sized = false;
    variable->is_sized_by_run = schedule->is_started;
    /* The fault may lie with a value that this one takes its shape from. */
    const char *culprit = agoge_error_get_argument(error);
    return is_fine || agoge_settings_blame_value(schedule->request.settings,
                                                 culprit ? culprit : variable->name, error);
}

/* One kernel's values are left to its own plan, where each can take its shape from the others. */
static bool is_planned_first(AgogeSchedule *schedule, AgogeVariable *variable)
{
    const char *text = agoge_settings_get_value(schedule->request.settings, variable->name);
    bool has_steps = schedule->pipeline->has_steps;
    g_auto(AgogeValue) value = {0};

    if (!text || (!has_steps && !schedule->request.opens_in_bands))
        return false;
    if (!read_value(variable, text, &value))
        return has_steps;
    return has_steps ? has_own_shape(&value)
                     : variable->param->access != AGOGE_ACCESS_WRITE_ONLY &&
                           open_in_bands(schedule, variable, &value);
}

bool agoge_schedule_read_given_values(AgogeSchedule *schedule, GError **error)
{
    for (guint i = 0; i < schedule->variables->len; i++) {
        AgogeVariable *variable = schedule->variables->pdata[i];
        if (is_planned_first(schedule, variable) && !agoge_variable_plan(schedule, variable, error))
            return false;
    }
    return true;
}
