#include "draft/images.h"

#include <agoge/value.h>

#include "model/array.h"
#include "model/diagnostic.h"
#include "model/pixels.h"
#include "model/settings.h"
#include "model/wording.h"

const AgogeType *agoge_image_get_pixel_type(const AgogeParam *param, unsigned channels)
{
    static const AgogeScalar scalars[] = {[AGOGE_PIXELS_UNKNOWN] = AGOGE_FLOAT,
                                          [AGOGE_PIXELS_FLOAT] = AGOGE_FLOAT,
                                          [AGOGE_PIXELS_INT] = AGOGE_INT,
                                          [AGOGE_PIXELS_UINT] = AGOGE_UINT};
    return agoge_type_number(scalars[param->pixel_access], channels);
}

AgogeShape agoge_shape_with_rank(const AgogeShape *shape, unsigned rank)
{
    AgogeShape result = {.rank = rank};

    for (unsigned axis = 0; axis < rank; axis++)
        result.size[axis] = axis < shape->rank ? shape->size[axis] : 1;
    for (unsigned axis = rank; axis < shape->rank; axis++)
        result.size[rank - 1] *= shape->size[axis];
    return result;
}

/* The nearest format that the body's read_image or write_image calls are defined on. */
static AgogeImageFormat adapt_to_calls(AgogeImageFormat format, AgogePixelAccess access)
{
    size_t size = agoge_scalar_is_float(format.depth) ? 4 : agoge_scalar_get_size(format.depth);
    bool has_alpha = agoge_pixels_have_alpha(format.channels, format.depth);

    if (access == AGOGE_PIXELS_FLOAT) {
        format.normalized = size <= 2;
        if (size > 2 && format.depth != AGOGE_HALF)
            format.depth = AGOGE_FLOAT;
    } else if (access == AGOGE_PIXELS_UINT) {
        format.normalized = false;
        format.depth = size == 1 ? AGOGE_UCHAR : size == 2 ? AGOGE_USHORT : AGOGE_UINT;
    } else if (access == AGOGE_PIXELS_INT) {
        size *= agoge_scalar_is_signed(format.depth) ? 1 : 2;
        format.normalized = false;
        format.depth = size == 1 ? AGOGE_CHAR : size == 2 ? AGOGE_SHORT : AGOGE_INT;
    }
    if (has_alpha && !agoge_pixels_have_alpha(format.channels, format.depth))
        format.channels = 4;
    return format;
}

static AgogePictureUse choose_use(const AgogeSettings *settings, const char *name,
                                  const AgogeParam *param)
{
    AgogeImageFormat given = agoge_settings_get_options_of(settings, name)->format;
    AgogeImageFormat format = given.channels ? given : (AgogeImageFormat){4, AGOGE_UCHAR, true};

    if (!given.channels && param->kind != AGOGE_KIND_IMAGE)
        return agoge_picture_use_for_type(param->type);

    unsigned channels = format.channels;
    if (param->kind == AGOGE_KIND_IMAGE)
        format = adapt_to_calls(format, param->pixel_access);
    if (!agoge_image_format_is_raw(format))
        return AGOGE_PICTURE_SHOWN;
    return channels <= 2 ? AGOGE_PICTURE_LABELS : AGOGE_PICTURE_COLOURS;
}

AgogeReadRequest agoge_make_read_request(const AgogeSettings *settings, const char *name,
                                         const AgogeParam *param, const char *path)
{
    return (AgogeReadRequest){.path = path,
                              .type = param ? param->type : NULL,
                              .columns = agoge_settings_get_options_of(settings, name)->columns,
                              .selection = agoge_settings_get_options_of(settings, name)->select,
                              .is_symbol = param && param->is_symbol,
                              .use =
                                  param ? choose_use(settings, name, param) : AGOGE_PICTURE_STORED};
}

bool agoge_draft_takes_only_shape(const AgogeDraft *draft, const AgogeParam *param)
{
    return param->access == AGOGE_ACCESS_WRITE_ONLY &&
           !(param->kind == AGOGE_KIND_IMAGE &&
             agoge_settings_get_options(draft->request->settings)->has_exact_images);
}

AgogeArray *agoge_draft_fit_image(AgogeDraft *draft, AgogeDraftArgument *argument,
                                  AgogeArray *array, AgogeShape *size, GError **error)
{
    const AgogeParam *param = argument->param;
    AgogeImageFormat own;
    if (!agoge_pixels_describe(array, agoge_param_get_image_rank(param), &own, size, error))
        return NULL;

    bool is_chosen = argument->format.channels > 0;
    argument->format = adapt_to_calls(is_chosen ? argument->format : own, param->pixel_access);
    if (agoge_draft_takes_only_shape(draft, param))
        return agoge_array_ref(array);
    if (is_chosen || argument->format.channels != own.channels)
        return agoge_pixels_convert_by_luma(array, size, own, argument->format, NULL, draft->notes,
                                            error);

    /* Nobody asked for this depth, so a value that does not fit is refused, not clipped. */
    g_autoptr(AgogeArray) numbers = agoge_array_unpack_vectors(array, error);
    return numbers
               ? agoge_array_convert(numbers, agoge_type_number(argument->format.depth, 1), error)
               : NULL;
}

AgogeArray *agoge_picture_reformat(AgogeArray *array, AgogeImageFormat format, bool is_raw,
                                   AgogeDiagnostics *notes, GError **error)
{
    AgogeArrayFlags flags = agoge_array_get_flags(array);
    unsigned rank = agoge_array_get_shape(array)->rank - ((flags & AGOGE_ARRAY_CHANNELS) != 0);
    AgogeImageFormat own;
    AgogeShape size;
    if (!agoge_pixels_describe(array, rank, &own, &size, error))
        return NULL;

    if (!is_raw)
        return agoge_pixels_convert_by_luma(array, &size, own, format, NULL, notes, error);

    /* The depth changes first, so that an added alpha channel is opaque in the new depth. */
    AgogeImageFormat deeper = {own.channels, format.depth, false};
    own.normalized = false;
    g_autoptr(AgogeArray) numbers = agoge_pixels_convert(array, &size, own, deeper, notes, error);
    deeper.normalized = format.normalized;
    AgogeArray *result =
        numbers ? agoge_pixels_convert_by_luma(numbers, &size, deeper, format, NULL, notes, error)
                : NULL;
    if (result)
        agoge_array_set_flags(result, agoge_array_get_flags(result) & ~AGOGE_ARRAY_UNIT_RANGE);
    return result;
}

/* With `follows_input`, an open format is that of the first input image, or else one to display. */
static void choose_format(const AgogeDraft *draft, AgogeDraftArgument *image, bool follows_input)
{
    for (const AgogeDraftArgument *input = draft->arguments; follows_input && input->param;
         input++) {
        if (!image->format.channels && input->param->kind == AGOGE_KIND_IMAGE &&
            input->param->access != AGOGE_ACCESS_WRITE_ONLY)
            image->format = input->format;
    }
    if (!image->format.channels) {
        AgogeScalar depth = agoge_image_get_pixel_type(image->param, 1)->scalar;
        bool is_display = follows_input && depth == AGOGE_FLOAT;
        image->format = (AgogeImageFormat){4, is_display ? AGOGE_UCHAR : depth, is_display};
    }
    image->format = adapt_to_calls(image->format, image->param->pixel_access);
}

/* Images that are converted alike share one note, since the list drops repeats. */
static void note_conversion(AgogeDraft *draft, const AgogeDraftArgument *image)
{
    const AgogeDevice *device = draft->request->device;
    if (!device || agoge_device_has_image_format(device, image->format))
        return;

    g_autofree char *wanted = agoge_image_format_to_text(image->format);
    g_autofree char *held = agoge_image_format_to_text(image->device_format);
    agoge_diagnostics_add(draft->notes, AGOGE_SEVERITY_NOTE, NULL,
                          "the device has no %s images, so they are converted to %s there", wanted,
                          held);
}

static bool choose_device_format(AgogeDraft *draft, AgogeDraftArgument *image, GError **error)
{
    const AgogeDevice *device = draft->request->device;
    const char *name = image->param->name;
    g_autoptr(GError) failure = NULL;

    image->device_format = image->format;
    if (device && !device->has_images)
        return agoge_draft_refuse(
            draft, error, AGOGE_ERROR_INPUT,
            &(AgogeDiagnostic){.argument = name, .remedy = "device"},
            "'%s' is an image, but %s has no images; pick another with %s, or use a buffer", name,
            device->name, agoge_word_setter("device"));
    if (agoge_settings_get_options(draft->request->settings)->has_exact_images &&
        image->format.channels != 3 &&
        (!device || agoge_device_has_image_format(device, image->format)))
        return true;
    if (!agoge_pixels_choose_device_format(device, image->format, &image->device_format, &failure))
        return agoge_draft_refuse(draft, error, AGOGE_ERROR_INPUT,
                                  &(AgogeDiagnostic){.argument = name, .remedy = "format"},
                                  "argument '%s': %s", name, failure->message);
    note_conversion(draft, image);
    return true;
}

/* A buffer of a picture's size is shown as a picture too. */
static void inherit_picture_flags(const AgogeDraft *draft, AgogeDraftArgument *buffer)
{
    const AgogeType *type = buffer->param->type;
    if (buffer->data || buffer->flags & AGOGE_ARRAY_PICTURE || type->kind != AGOGE_TYPE_NUMBER ||
        type->width > 4)
        return;

    for (const AgogeDraftArgument *source = draft->arguments; source->param; source++) {
        AgogeShape extent = agoge_draft_get_extent(source);
        bool is_same = agoge_shape_equal(&source->shape, &buffer->shape);
        if (!(source->flags & AGOGE_ARRAY_PICTURE) ||
            !(is_same || agoge_shape_equal(&extent, &buffer->shape)))
            continue;
        buffer->flags |= AGOGE_ARRAY_PICTURE;
        if (is_same && type->width == 1)
            buffer->flags |= source->flags & AGOGE_ARRAY_CHANNELS;
        if (agoge_scalar_is_float(type->scalar))
            buffer->flags |= source->flags & AGOGE_ARRAY_UNIT_RANGE;
        return;
    }
}

bool agoge_draft_choose_formats(AgogeDraft *draft, GError **error)
{
    for (AgogeDraftArgument *argument = draft->arguments; argument->param; argument++) {
        if (argument->param->kind == AGOGE_KIND_BUFFER)
            inherit_picture_flags(draft, argument);
        if (argument->param->kind == AGOGE_KIND_IMAGE &&
            !agoge_param_may_be_written(argument->param))
            choose_format(draft, argument, false);
    }
    for (AgogeDraftArgument *image = draft->arguments; image->param; image++) {
        if (image->param->kind != AGOGE_KIND_IMAGE)
            continue;
        image->shape =
            agoge_shape_with_rank(&image->shape, agoge_param_get_image_rank(image->param));
        choose_format(draft, image, true);
        if (!choose_device_format(draft, image, error))
            return false;
    }
    return true;
}
