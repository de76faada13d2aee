/* A project's buffers and images, and how each gets its shape and its first value. */
#include <string.h>

#include "lib/engine/private.h"
#include "lib/plan/draft.h"
#include "lib/project/project.h"
#include "lib/value/value.h"
#include "model/error.h"
#include "model/settings.h"
#include "model/signature.h"

AgogeVariable *agoge_engine_find_variable(const AgogeEngine *engine, const char *name)
{
    for (guint i = 0; i < engine->variables->len; i++) {
        AgogeVariable *variable = engine->variables->pdata[i];
        if (g_str_equal(variable->name, name))
            return variable;
    }
    return NULL;
}

const AgogeParam *agoge_engine_find_param(const AgogeEngine *engine, const char *name)
{
    const AgogeVariable *variable = agoge_engine_find_variable(engine, name);
    return variable ? variable->param : NULL;
}

void agoge_variable_free(gpointer data)
{
    AgogeVariable *variable = data;

    agoge_storage_free(variable->storage);
    g_clear_pointer(&variable->plan, agoge_plan_unref);
    agoge_band_file_free(variable->file);
    g_free(variable->windows);
    g_free(variable->name);
    g_free(variable);
}

AgogeVariable *agoge_variable_get_family(AgogeVariable *variable)
{
    while (variable->twin)
        variable = variable->twin;
    return variable;
}

const AgogeArgument *agoge_variable_get_argument(const AgogeVariable *variable)
{
    return agoge_plan_get_argument(variable->plan, variable->index);
}

size_t agoge_variable_get_element_size(const AgogeVariable *variable)
{
    AgogeImageFormat format = agoge_variable_get_argument(variable)->device_format;
    return variable->param->type ? variable->param->type->size
                                 : format.channels * agoge_scalar_get_size(format.depth);
}

size_t agoge_variable_get_size(const AgogeVariable *variable)
{
    return agoge_shape_get_length(&agoge_variable_get_argument(variable)->shape) *
           agoge_variable_get_element_size(variable);
}

void agoge_variable_pass_options(const AgogeEngine *engine, const char *name, const char *parameter,
                                 AgogeSettings *settings)
{
    static const char *const options[] = {"memory", "resize", "format", "columns"};
    const AgogeSettings *given = engine->job->settings;

    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        agoge_settings_set_named(settings, options[i], parameter,
                                 agoge_settings_get_named(given, options[i], name), NULL);
    agoge_settings_set_value(settings, parameter, agoge_settings_get_value(given, name));
    if (agoge_settings_get_array(given, name))
        agoge_settings_set_array(settings, parameter, agoge_settings_get_array(given, name));
}

static void set_generated(AgogeSettings *settings, const char *name, const char *generator,
                          const AgogeShape *shape)
{
    g_autofree char *sizes = agoge_shape_to_text(shape);
    g_autofree char *text = g_strconcat(generator, ":", sizes, NULL);
    agoge_settings_set_value(settings, name, text);
}

/* The planner reads, converts and checks a value for a kernel with that one parameter. */
static bool plan_alone(AgogeEngine *engine, AgogeVariable *variable, const AgogeSettings *settings,
                       GError **error)
{
    g_autoptr(AgogeSignature) signature = agoge_signature_new();
    AgogeKernel *kernel = agoge_signature_add_kernel(signature, variable->name, &(AgogePlace){0});
    AgogeParam param = *variable->param;

    param.name = variable->name;
    param.size_mark = NULL;
    param.value_mark = NULL;
    if (param.kind == AGOGE_KIND_BUFFER)
        param.access = AGOGE_ACCESS_READ_WRITE;
    agoge_kernel_add_param(kernel, &param);

    AgogePlanRequest request = {signature, kernel, settings};
    AgogePlan *plan = agoge_engine_make_plan(engine, request, error);
    if (!plan)
        return false;
    g_clear_pointer(&variable->plan, agoge_plan_unref);
    g_clear_pointer(&variable->storage, agoge_storage_free);
    variable->plan = plan;
    variable->index = 0;
    return true;
}

/* A late variable keeps its contents as long as it keeps its shape. */
static bool generate(AgogeEngine *engine, AgogeVariable *variable, const char *generator,
                     const AgogeShape *shape, AgogeSettings *settings, GError **error)
{
    if (variable->plan && agoge_shape_equal(shape, &agoge_variable_get_argument(variable)->shape))
        return true;
    set_generated(settings, variable->name, generator, shape);
    return plan_alone(engine, variable, settings, error);
}

static bool settle_by_size(AgogeEngine *engine, AgogeVariable *variable, const char *size,
                           const char *generator, AgogeSettings *settings, GError **error)
{
    bool outer_depends = engine->depends_on_run;
    AgogeShape shape;

    engine->depends_on_run = false;
    if (!agoge_engine_evaluate_shape(engine, "sizes", variable->name, size, &shape, error))
        return false;
    variable->is_late = engine->depends_on_run;
    engine->depends_on_run |= outer_depends;

    variable->is_empty = agoge_shape_get_length(&shape) == 0;
    if (variable->is_empty)
        shape = (AgogeShape){1, {1}};
    return generate(engine, variable, generator, &shape, settings, error) ||
           agoge_document_blame(engine->recipe->document, "sizes", variable->name, error);
}

static bool settle_by_likeness(AgogeEngine *engine, AgogeVariable *variable, const char *name,
                               const char *generator, AgogeSettings *settings, GError **error)
{
    AgogeVariable *model = agoge_engine_find_variable(engine, name);
    if (!model)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "%s=like:%s: no kernel takes a buffer '%s'",
                          variable->name, name, name);
    if (!agoge_variable_settle(engine, model, error))
        return false;
    if (!model->plan)
        return true;

    const AgogeArgument *argument = agoge_variable_get_argument(model);
    g_autofree char *format = agoge_image_format_to_text(argument->format);
    if (variable->param->kind == AGOGE_KIND_IMAGE && model->param->kind == AGOGE_KIND_IMAGE &&
        !agoge_settings_get_options_of(settings, variable->name)->format.channels)
        agoge_settings_set_named(settings, "format", variable->name, format, NULL);
    variable->model = model;
    variable->is_late = model->is_late;
    variable->is_empty = model->is_empty;
    return generate(engine, variable, generator, &argument->shape, settings, error);
}

/* A generator with no shape, such as fill:4, takes the one that the project has for the value. */
static bool settle_by_project(AgogeEngine *engine, AgogeVariable *variable, const char *generator,
                              AgogeSettings *settings, GError **error)
{
    g_autofree char *size = agoge_document_get(engine->recipe->document, "sizes", variable->name);
    g_autofree char *usual = agoge_document_get(engine->recipe->document, "values", variable->name);

    if (size)
        return settle_by_size(engine, variable, size, generator, settings, error);
    return !usual || !g_str_has_prefix(usual, "like:") ||
           settle_by_likeness(engine, variable, usual + strlen("like:"), generator, settings,
                              error);
}

static bool may_read_in_bands(const AgogeEngine *engine, const AgogeVariable *variable,
                              const AgogeSettings *settings)
{
    return engine->team->cluster && variable->param->kind == AGOGE_KIND_BUFFER &&
           !agoge_settings_get(settings, "resize") && !agoge_settings_get(settings, "columns");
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

bool agoge_variable_stands_alone(const AgogeEngine *engine, const AgogeVariable *variable)
{
    const char *text = agoge_settings_get_value(engine->job->settings, variable->name);
    g_auto(AgogeValue) value = {0};
    return text && (!read_value(variable, text, &value) || has_own_shape(&value));
}

static bool settle_by_value(AgogeEngine *engine, AgogeVariable *variable, const char *text,
                            AgogeSettings *settings, GError **error)
{
    g_auto(AgogeValue) value = {0};

    /* What cannot be read is left for the planner, which explains it. */
    if (!read_value(variable, text, &value))
        return plan_alone(engine, variable, settings, error);
    if (value.like)
        return settle_by_likeness(engine, variable, value.like, "zeros", settings, error);
    if (!has_own_shape(&value))
        return settle_by_project(engine, variable, text, settings, error);

    if (value.path && may_read_in_bands(engine, variable, settings))
        variable->file = agoge_band_file_open(value.path, variable->param->type);
    if (variable->file)
        set_generated(settings, variable->name, "zeros", agoge_band_file_get_shape(variable->file));
    return plan_alone(engine, variable, settings, error);
}

bool agoge_variable_settle(AgogeEngine *engine, AgogeVariable *variable, GError **error)
{
    if (variable->plan && !variable->is_late)
        return true;
    if (variable->is_being_sized)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "the size of '%s' depends on itself",
                          variable->name);

    g_autoptr(AgogeSettings) settings = agoge_settings_new();
    agoge_variable_pass_options(engine, variable->name, variable->name, settings);
    agoge_settings_set(settings, "global", "1", NULL);

    const char *text = agoge_settings_get_value(engine->job->settings, variable->name);
    bool is_fine;
    variable->is_being_sized = true;
    if (text)
        is_fine = settle_by_value(engine, variable, text, settings, error);
    else if (agoge_settings_get_array(settings, variable->name))
        is_fine = plan_alone(engine, variable, settings, error);
    else
        is_fine = settle_by_project(engine, variable, "zeros", settings, error);
    variable->is_being_sized = false;
    /* The fault may lie with a value that this one takes its shape from. */
    const char *culprit = agoge_error_get_argument(error);
    if (!is_fine)
        agoge_project_blame_value(engine->job->settings, engine->recipe->document->variant,
                                  culprit ? culprit : variable->name, error);
    return is_fine;
}
