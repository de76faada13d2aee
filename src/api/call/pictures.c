/* Image arguments, whose pixels may change their format on the way to the device and back. */
#include <agoge/value.h>
#include <string.h>

#include "api/call/call.h"
#include "draft/draft.h"
#include "model/error.h"
#include "model/pixels.h"

AgogeArray *agoge_slot_make_pixels(const AgogeSlot *slot, const AgogePlan *plan, GError **error)
{
    const AgogeDraftArgument *image = agoge_plan_get_drafted(plan, slot->param->index);
    if (!slot->data || slot->is_converted || !image->data)
        return agoge_plan_make_value(plan, slot->param->index, error);

    /* The plan saw pixels like these, perhaps at another address. */
    g_autoptr(AgogeArray) pixels =
        agoge_array_wrap(agoge_array_get_type(image->data), agoge_array_get_shape(image->data),
                         slot->data, NULL, NULL);
    agoge_array_set_flags(pixels, agoge_array_get_flags(image->data));
    return agoge_pixels_convert(pixels, &image->shape, image->format, image->device_format, NULL,
                                error);
}

bool agoge_slot_deliver_pixels(const AgogeSlot *slot, AgogeArray *pixels, GError **error)
{
    g_autoptr(AgogeArray) fitted = slot->target
                                       ? agoge_array_ref(pixels)
                                       : agoge_array_convert(pixels, slot->outline.type, error);
    if (!fitted)
        return false;

    size_t room = slot->target ? slot->target_size : agoge_outline_get_size(&slot->outline);
    if (agoge_array_get_size(fitted) != room)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "the image '%s' has %zu bytes, not %zu",
                          slot->param->name, agoge_array_get_size(fitted), room);
    memcpy(agoge_slot_get_destination(slot), agoge_array_get_data(fitted), room);
    return true;
}
