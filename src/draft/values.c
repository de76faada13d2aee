/* The arrays of a plan: on their way to the device, and back to the user. */
#include <string.h>

#include "draft/images.h"
#include "model/array.h"
#include "model/body.h"
#include "model/pixels.h"
#include "model/signature.h"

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
    /* Typed numbers lie on the heap, which no worker maps. */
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

    /* To make an output's own zeros would clear a caller's array, which a run may be using. */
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
