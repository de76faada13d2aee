/* What a plan says about the parameter under the pointer. */
#include <agoge/job.h>
#include <agoge/project.h>
#include <agoge/unstable/language.h>

#include "model/settings.h"
#include "model/text.h"
#include "model/wording.h"

static const AgogeParam *find_param(const AgogeKernel *kernel, const AgogeSymbol *symbol)
{
    const AgogePlace *place = &symbol->range.start;

    for (size_t i = 0; i < kernel->n_params; i++) {
        const AgogeParam *param = kernel->params[i];
        if (g_str_equal(param->name, symbol->name) && param->place.line == place->line &&
            param->place.column == place->column && g_strcmp0(param->place.file, place->file) == 0)
            return param;
    }
    return NULL;
}

static const char *find_kernel(const AgogeSignature *signature, const AgogeSymbol *symbol)
{
    for (size_t i = 0; signature && i < agoge_signature_get_n_kernels(signature); i++) {
        if (find_param(agoge_signature_get_kernel(signature, i), symbol))
            return agoge_signature_get_kernel(signature, i)->name;
    }
    return NULL;
}

static char *describe(const AgogePlan *plan, const AgogeSymbol *symbol)
{
    const AgogeParam *param = plan ? find_param(agoge_plan_get_kernel(plan), symbol) : NULL;
    if (!param)
        return NULL;

    const AgogeArgument *argument = agoge_plan_get_argument(plan, param->index);
    const char *origin = agoge_origin_get_name(argument->origin);
    const char *why = argument->why ? argument->why : "";
    g_autofree char *what = argument->shape.rank > 0
                                ? agoge_shape_to_text(&argument->shape)
                                : g_strdup(argument->value ? argument->value : "");
    /* For any other origin, the reason itself says where the value comes from. */
    bool needs_origin = *why && (argument->origin == AGOGE_ORIGIN_INFERRED ||
                                 argument->origin == AGOGE_ORIGIN_DEFAULT);
    g_autofree char *reason =
        needs_origin ? g_strconcat(origin, ": ", why, NULL) : g_strdup(*why ? why : origin);
    return agoge_format("%s %s (%s)", argument->shape.rank > 0 ? "Size" : "Value", what, reason);
}

/* NULL with no error if no step launches the symbol's kernel. */
static char *plan_and_describe(AgogeSession *session, const AgogeSettings *settings,
                               const AgogeSymbol *symbol, GError **error)
{
    g_autoptr(AgogeJob) job = agoge_job_new(session, settings);
    if (!agoge_job_plan(job, error))
        return NULL;

    const AgogeResult *result = agoge_job_get_result(job);
    char *text = describe(agoge_result_get_plan(result), symbol);
    const AgogePlan *step;
    const char *name;
    for (size_t i = 0; !text && (step = agoge_result_get_step(result, i, &name)); i++)
        text = describe(step, symbol);
    return text;
}

/* Without the values, grid and steps, which are about other kernels. */
static AgogeSettings *copy_build_settings(const AgogeSettings *settings)
{
    static const char *const names[] = {"define", "include", "options", "device"};
    AgogeSettings *copy = agoge_settings_new();

    agoge_settings_set_source(copy, agoge_settings_get_source_path(settings),
                              agoge_settings_get_source_text(settings));
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        for (const char *const *item = agoge_settings_get_list(settings, names[i]); *item; item++)
            agoge_settings_set(copy, names[i], *item, NULL);
    }
    return copy;
}

static void aim(AgogeSettings *settings, const char *kernel)
{
    agoge_settings_set_make_up_values(settings, true);
    agoge_settings_clear_outputs(settings);
    agoge_settings_set(settings, "expect", NULL, NULL);
    if (!agoge_settings_has_steps(settings) && !agoge_settings_get_options(settings)->kernel)
        agoge_settings_set(settings, "kernel", kernel, NULL);
}

char *agoge_language_explain_argument(AgogeSession *session, const AgogeSettings *settings,
                                      const AgogeSymbol *symbol)
{
    if (symbol->kind != AGOGE_SYMBOL_PARAMETER)
        return NULL;

    g_auto(AgogeWordingScope) wording = agoge_wording_enter(AGOGE_WORDING_FORMS);
    g_autoptr(AgogeJob) job = agoge_job_new(session, settings);
    agoge_job_analyze(job, NULL);
    const char *kernel = find_kernel(agoge_result_get_signature(agoge_job_get_result(job)), symbol);
    if (!kernel)
        return NULL;

    g_autoptr(GError) error = NULL;
    g_autoptr(AgogeSettings) whole = agoge_settings_copy(settings);
    aim(whole, kernel);
    /* With a step's file as the source, the other steps would miss the project's own kernels. */
    bool is_other =
        agoge_settings_has_steps(whole)
            ? agoge_settings_has_step_source(whole, agoge_settings_get_source_path(whole))
            : !g_str_equal(agoge_settings_get_options(whole)->kernel, kernel);
    char *text = is_other ? NULL : plan_and_describe(session, whole, symbol, &error);
    if (!text && !error) {
        g_autoptr(AgogeSettings) bare = copy_build_settings(agoge_job_get_settings(job));
        aim(bare, kernel);
        text = plan_and_describe(session, bare, symbol, &error);
    }
    return error ? g_strconcat("Not planned: ", error->message, NULL) : text;
}
