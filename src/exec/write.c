/* New contents for a variable, in the middle of a run. */
#include "draft/draft.h"
#include "exec/private.h"
#include "model/error.h"
#include "model/pixels.h"
#include "value/value.h"

/* By way of the image's own format, as its first pixels went. */
static AgogeArray *convert_pixels(AgogeArray *array, const AgogeArgument *image, AgogeShape *shape,
                                  AgogeDiagnostics *notes, GError **error)
{
    AgogeImageFormat own;
    if (!agoge_pixels_describe(array, agoge_param_get_image_rank(image->param), &own, shape, error))
        return NULL;

    g_autoptr(AgogeArray) pixels =
        agoge_pixels_convert_by_luma(array, shape, own, image->format, NULL, notes, error);
    return pixels ? agoge_pixels_convert(pixels, shape, image->format, image->device_format, NULL,
                                         error)
                  : NULL;
}

static bool check_shape(const AgogeVariable *variable, const AgogeShape *shape, GError **error)
{
    const AgogeShape *own = &variable->shape;

    /* A flat array fits any shape of its length, but rows of another length would be read askew. */
    bool is_flat =
        variable->param->kind == AGOGE_KIND_BUFFER && (shape->rank <= 1 || own->rank <= 1);
    if (!agoge_variable_is_empty(variable) &&
        (is_flat ? agoge_shape_get_length(shape) == agoge_shape_get_length(own)
                 : agoge_shape_equal(shape, own)))
        return true;

    g_autofree char *own_text = agoge_shape_to_text(own);
    g_autofree char *given = agoge_shape_to_text(shape);
    return agoge_fail(error, AGOGE_ERROR_INPUT,
                      "its size is %s, not %s; for another size, the run has to start again",
                      own_text, shape->rank ? given : "1");
}

AgogeArray *agoge_executor_fit(AgogeExecutor *executor, AgogeVariable *variable, AgogeArray *array,
                               GError **error)
{
    if (!agoge_executor_find_storage(executor, variable, error))
        return NULL;

    const AgogeArgument *argument = agoge_variable_get_argument(variable);
    const AgogeType *type = variable->param->type;
    AgogeDiagnostics *notes = executor->context->result->diagnostics;
    AgogeShape shape;
    g_autoptr(AgogeArray) fitted = type ? agoge_value_fit(array, type, notes, error)
                                        : convert_pixels(array, argument, &shape, notes, error);
    if (!fitted || !check_shape(variable, type ? agoge_array_get_shape(fitted) : &shape, error))
        return NULL;

    g_autoptr(AgogeArray) copy = agoge_array_copy(fitted, error);
    if (!copy || !type)
        return agoge_array_as_elements(argument, g_steal_pointer(&copy));
    AgogeArray *shaped = agoge_array_view(copy, type, &argument->shape, 0);
    agoge_array_set_flags(shaped, agoge_plan_get_drafted(variable->plan, variable->index)->flags);
    return shaped;
}

/* New storage, since the old may be made of a caller's input. */
bool agoge_executor_write(AgogeExecutor *executor, AgogeVariable *variable, AgogeArray *value,
                          GError **error)
{
    AgogeVariable *owner = variable->owner;
    g_autoptr(AgogeArray) replaced = owner->array;

    g_assert(agoge_array_get_size(value) == agoge_variable_get_size(variable) && !executor->start);
    owner->array = agoge_array_ref(value);
    owner->n_plans++;
    return agoge_executor_place(executor, owner, error) && agoge_team_sync(executor->team, error);
}
