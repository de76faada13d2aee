/* A finished plan, and its arrays on their way to the device and back to the user. */
#include "draft/plan.h"

#include <string.h>

#include "draft/images.h"
#include "model/array.h"
#include "model/body.h"
#include "model/pixels.h"
#include "model/settings.h"

struct AgogePlan {
    AgogeSignature *signature;
    AgogeDraft draft; /* finished, and with no request or notes */
    AgogeGrid grid;
    AgogeArgument *arguments;
    AgogeRivals rivals;
};

static AgogeGrid finish_grid(const AgogeDraft *draft)
{
    AgogeGrid grid = {.rank = MAX(draft->global.rank, draft->offset.rank),
                      .origin = draft->grid.origin,
                      .why = draft->grid.why,
                      .local_origin = draft->group.origin,
                      .local_why = draft->group.why};

    for (unsigned axis = 0; axis < 3; axis++) {
        grid.global[axis] = draft->global.size[axis];
        grid.local[axis] = draft->local.rank ? draft->local.size[axis] : 0;
        grid.offset[axis] = axis < draft->offset.rank ? draft->offset.size[axis] : 0;
    }
    return grid;
}

static char *spell(const AgogeDraftArgument *argument)
{
    const AgogeParam *param = argument->param;
    g_autofree char *shape = agoge_shape_to_text(&argument->shape);

    if (param->kind == AGOGE_KIND_SAMPLER)
        return agoge_sampler_to_text(argument->sampler);
    if (param->kind == AGOGE_KIND_LOCAL)
        return g_steal_pointer(&shape);
    if (argument->spelling || argument->contents.origin == AGOGE_ORIGIN_GIVEN)
        return g_strdup(argument->spelling);
    return g_strconcat(
        argument->generator.kind == AGOGE_GENERATE_ZEROS ? "zeros:" : "random:", shape, NULL);
}

static char *explain(const AgogeDraftArgument *argument)
{
    const char *contents = argument->contents.why;
    const char *sizing = argument->sizing.why;

    if (!contents || !sizing || g_str_equal(contents, sizing))
        return g_strdup(contents ? contents : sizing);
    return g_strconcat(contents, "; ", sizing, NULL);
}

/* That of the contents or of the shape, whichever is less certain. Default zeros do not count. */
static AgogeOrigin get_origin(const AgogeDraftArgument *argument)
{
    if (!argument->sizing.why)
        return argument->contents.origin;
    if (argument->contents.origin == AGOGE_ORIGIN_DEFAULT)
        return argument->sizing.origin;
    return MAX(argument->contents.origin, argument->sizing.origin);
}

static AgogeArgument finish_argument(const AgogeDraftArgument *argument,
                                     const AgogeSettings *settings)
{
    const AgogeParam *param = argument->param;
    bool is_asked_for = agoge_settings_get_options_of(settings, param->name)->output ||
                        agoge_settings_get_options_of(settings, param->name)->expect;

    return (AgogeArgument){.param = param,
                           .origin = get_origin(argument),
                           .why = explain(argument),
                           .value = spell(argument),
                           .shape = argument->shape,
                           .is_result = agoge_draft_is_array(argument) &&
                                        (agoge_param_may_be_written(param) || is_asked_for),
                           .memory = argument->memory,
                           .format = argument->format,
                           .device_format = argument->device_format,
                           .sampler = argument->sampler,
                           .is_null = argument->is_null};
}

AgogePlan *agoge_plan_from_draft(AgogeDraft *finished)
{
    AgogePlan *plan = g_atomic_rc_box_new0(AgogePlan);
    const AgogePlanRequest *request = finished->request;
    AgogeDraft *draft = &plan->draft;

    *draft = *finished;
    plan->signature = agoge_signature_ref(request->signature);
    plan->arguments = g_new0(AgogeArgument, draft->n_arguments);

    plan->grid = finish_grid(draft);
    for (size_t i = 0; i < draft->n_arguments; i++)
        plan->arguments[i] = finish_argument(&draft->arguments[i], request->settings);
    draft->request = NULL;
    draft->notes = NULL;
    return plan;
}

AgogeRivals *agoge_plan_get_rivals(AgogePlan *plan)
{
    return &plan->rivals;
}

size_t agoge_argument_get_element_size(const AgogeArgument *argument)
{
    AgogeImageFormat format = argument->device_format;

    if (argument->param->kind == AGOGE_KIND_IMAGE)
        return format.channels * agoge_scalar_get_size(format.depth);
    return argument->param->kind == AGOGE_KIND_BUFFER ? argument->param->type->size : 0;
}

void agoge_plan_set_memory(AgogePlan *plan, size_t index, AgogeMemoryFlags memory)
{
    plan->arguments[index].memory = memory;
}

AgogePlan *agoge_plan_ref(AgogePlan *plan)
{
    return g_atomic_rc_box_acquire(plan);
}

static void plan_clear(gpointer data)
{
    AgogePlan *plan = data;
    AgogeDraft *draft = &plan->draft;

    for (size_t i = 0; i < draft->n_arguments; i++) {
        g_free((char *)plan->arguments[i].why);
        g_free((char *)plan->arguments[i].value);
    }
    g_free(plan->arguments);
    g_clear_pointer(&plan->rivals.plans, g_ptr_array_unref);
    agoge_draft_clear(draft);
    agoge_signature_unref(plan->signature);
}

void agoge_plan_unref(AgogePlan *plan)
{
    if (plan)
        g_atomic_rc_box_release_full(plan, plan_clear);
}

const AgogeKernel *agoge_plan_get_kernel(const AgogePlan *plan)
{
    return plan->draft.kernel;
}

const AgogeGrid *agoge_plan_get_grid(const AgogePlan *plan)
{
    return &plan->grid;
}

const AgogeArgument *agoge_plan_get_argument(const AgogePlan *plan, size_t index)
{
    return index < plan->draft.n_arguments ? &plan->arguments[index] : NULL;
}

const char *const *agoge_plan_get_files(const AgogePlan *plan)
{
    return (const char *const *)plan->draft.files->pdata;
}

size_t agoge_plan_evaluate(const AgogePlan *plan, const char *const *defines,
                           const AgogeShape *local, const AgogeExpression *expression,
                           bool divides_exactly, AgogeOperand *values, size_t capacity,
                           GError **error)
{
    AgogeDraft draft = plan->draft;

    draft.request = &(AgogePlanRequest){.defines = defines};
    draft.local = local ? *local : draft.local;
    return agoge_draft_evaluate(&draft, expression, divides_exactly, values, capacity, error);
}

const AgogeDraft *agoge_plan_get_draft(const AgogePlan *plan)
{
    return &plan->draft;
}

const AgogeDraftArgument *agoge_plan_get_drafted(const AgogePlan *plan, size_t index)
{
    return &plan->draft.arguments[index];
}

const char *agoge_origin_get_name(AgogeOrigin origin)
{
    static const char *const names[] = {"open",    "given", "mark",   "inferred",
                                        "default", "guess", "made-up"};
    return names[origin];
}

bool agoge_plan_starts_as_zeros(const AgogePlan *plan, size_t index)
{
    return agoge_plan_get_drafted(plan, index)->generator.kind == AGOGE_GENERATE_ZEROS;
}

static AgogeArray *make_blank_image(const AgogeDraftArgument *image, GError **error)
{
    AgogeImageFormat format = image->device_format;
    g_autoptr(AgogeArray) blank =
        agoge_array_new(agoge_type_number(format.depth, format.channels), &image->shape, error);
    return blank ? agoge_pixels_convert(blank, &image->shape, format, format, NULL, error) : NULL;
}

static AgogeArray *generate_pixels(const AgogeDraftArgument *image, GError **error)
{
    const AgogeType *type = image->generator.element
                                ? agoge_array_get_type(image->generator.element)
                                : agoge_image_get_pixel_type(image->param, image->format.channels);
    g_autoptr(AgogeArray) seen =
        agoge_generator_make(&image->generator, type, &image->shape, error);
    AgogeImageFormat format = {type->width, type->scalar, false};

    return seen ? agoge_pixels_convert(seen, &image->shape, format, image->format, NULL, error)
                : NULL;
}

static AgogeArray *make_image(const AgogeDraftArgument *image, GError **error)
{
    if (image->generator.kind == AGOGE_GENERATE_ZEROS)
        return make_blank_image(image, error);

    g_autoptr(AgogeArray) pixels =
        image->data ? agoge_array_ref(image->data) : generate_pixels(image, error);
    return pixels ? agoge_pixels_convert(pixels, &image->shape, image->format, image->device_format,
                                         NULL, error)
                  : NULL;
}

AgogeArray *agoge_plan_make_value(const AgogePlan *plan, size_t index, GError **error)
{
    const AgogeDraftArgument *argument = agoge_plan_get_drafted(plan, index);
    AgogeArray *data = argument->data;
    AgogeSharing sharing;

    if (argument->param->kind == AGOGE_KIND_IMAGE)
        return make_image(argument, error);
    g_return_val_if_fail(data || argument->generator.kind != AGOGE_GENERATE_NOTHING, NULL);
    if (!data)
        return agoge_generator_make(&argument->generator, argument->param->type, &argument->shape,
                                    error);

    if (agoge_plan_starts_as_zeros(plan, index))
        memset(agoge_array_get_data(data), 0, agoge_array_get_size(data));
    /* Numbers that the user typed, as in `a=1,2,3`, lie on the heap, which no worker maps. */
    bool is_typed = argument->param->kind == AGOGE_KIND_BUFFER && argument->spelling &&
                    !agoge_array_get_sharing(data, &sharing);
    return is_typed ? agoge_array_copy(data, error) : agoge_array_ref(data);
}

static bool is_varied(const AgogeDraftArgument *argument)
{
    AgogeGeneratorKind kind = argument->generator.kind;
    const uint8_t *data = argument->data ? agoge_array_get_data(argument->data) : NULL;
    if (!data)
        return kind == AGOGE_GENERATE_IOTA || kind == AGOGE_GENERATE_RANDOM ||
               kind == AGOGE_GENERATE_LINSPACE;

    size_t element = agoge_array_get_type(argument->data)->size;
    return memcmp(data, data + element, agoge_array_get_size(argument->data) - element) != 0;
}

/* Whether the contents decide where the kernel reads or writes, or are added to, so must stay. */
static bool holds_indices(const AgogeKernel *kernel, const AgogeParam *param)
{
    return agoge_body_loads_from(agoge_kernel_get_body(kernel), param->index) ||
           param->use & AGOGE_USE_ACCUMULATED;
}

AgogeArray *agoge_plan_make_test_value(const AgogePlan *plan, size_t index, GError **error)
{
    AgogeDraftArgument argument = *agoge_plan_get_drafted(plan, index);
    const AgogeParam *param = argument.param;
    bool is_at_hand = argument.data ? agoge_array_get_data(argument.data) != NULL
                                    : argument.generator.kind != AGOGE_GENERATE_NOTHING;
    bool is_free = param->use & AGOGE_USE_READ &&
                   argument.contents.origin != AGOGE_ORIGIN_DEFAULT &&
                   !holds_indices(agoge_plan_get_kernel(plan), param);

    /* An output may lie in a caller's array that a run is using, so it gets new zeros below. */
    if (is_at_hand && !agoge_plan_starts_as_zeros(plan, index) &&
        (!is_free || is_varied(&argument))) {
        g_autoptr(AgogeArray) value = agoge_plan_make_value(plan, index, error);
        AgogeSharing sharing;
        if (value && argument.data &&
            (agoge_param_may_be_written(param) || !agoge_array_get_sharing(value, &sharing)))
            return agoge_array_copy(value, error);
        return g_steal_pointer(&value);
    }
    /* Integers of 0 and 1 do no harm if they end up in an index after all. */
    argument.data = NULL;
    argument.generator = (AgogeGenerator){is_free ? AGOGE_GENERATE_RANDOM : AGOGE_GENERATE_ZEROS,
                                          .seed = (uint32_t)index, .bound = 2};
    return param->kind == AGOGE_KIND_IMAGE
               ? make_image(&argument, error)
               : agoge_generator_make(&argument.generator, param->type, &argument.shape, error);
}

AgogeArray *agoge_plan_present_value(const AgogePlan *plan, size_t index, AgogeArray *held,
                                     AgogeDiagnostics *notes, GError **error)
{
    const AgogeDraftArgument *argument = agoge_plan_get_drafted(plan, index);

    if (argument->param->kind == AGOGE_KIND_IMAGE)
        return agoge_pixels_convert(held, &argument->shape, argument->device_format,
                                    argument->format, notes, error);

    g_autoptr(AgogeArray) view = agoge_array_view(held, argument->param->type, &argument->shape, 0);
    g_return_val_if_fail(view, NULL);
    agoge_array_set_flags(view, argument->flags);
    if (argument->format.channels == 0)
        return g_steal_pointer(&view);
    return agoge_picture_reformat(view, argument->format,
                                  !(argument->flags & AGOGE_ARRAY_UNIT_RANGE), notes, error);
}
