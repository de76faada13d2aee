/* A project's [constants]: -D constants that follow from the device. */
#include <math.h>

#include "model/error.h"
#include "model/settings.h"
#include "project/file.h"
#include "project/project.h"

#define GROUP_SIZE_WITHOUT_DEVICE 256

typedef struct {
    const AgogeSettings *settings;
    size_t max_group_size;
} Scope;

static bool look_up(const char *name, const char *member, AgogeOperand *operand, void *data,
                    GError **error)
{
    const Scope *scope = data;

    *operand = (AgogeOperand){(double)scope->max_group_size, true};
    if (!member &&
        (g_str_equal(name, "max_group_size") ||
         agoge_look_up_define(agoge_settings_get_options(scope->settings)->defines, name, operand)))
        return true;
    return agoge_fail(error, AGOGE_ERROR_INPUT,
                      "'%s' is not known before the build; use max_group_size and the constants "
                      "above this one",
                      name);
}

static bool define_constant(AgogeSettings *settings, const AgogeKey *key, Scope *scope,
                            GError **error)
{
    AgogeOperand operand;

    if (!agoge_expression_evaluate(key->expression, &(AgogeExpressionScope){look_up, scope},
                                   &operand, 1, error))
        return false;
    double value = operand.value;
    if (!isfinite(value) || value != floor(value))
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "this comes to %.15g, but has to be a whole number", value);

    g_autofree char *define = g_strdup_printf("%s=%.0f", key->name, value);
    agoge_settings_redefine(settings, (const char *const[]){define, NULL});
    return true;
}

bool agoge_project_define_constants(AgogeSettings *settings, size_t max_group_size, GError **error)
{
    const GPtrArray *constants = agoge_settings_get_pipeline(settings)->constants;
    Scope scope = {settings, max_group_size ? max_group_size : GROUP_SIZE_WITHOUT_DEVICE};

    for (guint i = 0; i < constants->len; i++) {
        const AgogeKey *key = constants->pdata[i];
        if (!agoge_list_has_stem(agoge_settings_get_options(settings)->defines, key->name, "=") &&
            !define_constant(settings, key, &scope, error))
            return agoge_key_blame(key, error);
    }
    return true;
}
