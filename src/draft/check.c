/* The last stage: what the driver would answer with a bare error code. */
#include "draft/images.h"
#include "model/body.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/text.h"
#include "model/type.h"
#include "model/wording.h"

#define refuse(draft, error, name, setting, ...)        \
    agoge_draft_refuse(draft, error, AGOGE_ERROR_INPUT, \
                       &(AgogeDiagnostic){.argument = (name), .remedy = (setting)}, __VA_ARGS__)

static const char axis_names[] = "xyz";

/* Up to two divisors of `global` on each side of `local`. */
static char *list_nearby_divisors(size_t global, size_t local, size_t limit)
{
    g_autoptr(GPtrArray) sizes = g_ptr_array_new_null_terminated(0, g_free, TRUE);

    for (size_t size = MIN(local, limit); size >= 1 && sizes->len < 2; size--) {
        if (global % size == 0)
            g_ptr_array_insert(sizes, 0, g_strdup_printf("%zu", size));
    }
    unsigned wanted = sizes->len + 2;
    for (size_t size = local + 1; size > local && size <= limit && sizes->len < wanted; size++) {
        if (global % size == 0)
            g_ptr_array_add(sizes, g_strdup_printf("%zu", size));
    }
    return agoge_join_words((const char *const *)sizes->pdata, "or");
}

static bool check_divides(AgogeDraft *draft, GError **error)
{
    g_autoptr(GString) faults = g_string_new(NULL);
    const AgogeDevice *device = draft->request->device;
    bool is_required = draft->kernel->required_local[0] != 0;

    if (draft->request->is_non_uniform_build && (!device || device->has_non_uniform_groups))
        return true;
    for (unsigned axis = 0; axis < 3; axis++) {
        size_t global = draft->global.size[axis];
        size_t local = draft->local.size[axis];
        if (global % local == 0)
            continue;
        g_string_append_printf(faults, "%sin %c (dimension %u), %zu is not a multiple of %zu",
                               faults->len ? "; " : "", axis_names[axis], axis, global, local);
        g_autofree char *divisors =
            list_nearby_divisors(global, local, MAX(agoge_draft_get_max_group_size(draft), 1));
        if (!is_required)
            g_string_append_printf(faults, ", but a local size of %s divides it", divisors);
    }
    if (faults->len == 0)
        return true;

    g_autofree char *global = agoge_shape_to_text(&draft->global);
    g_autofree char *local = agoge_shape_to_text(&draft->local);
    const char *first = is_required ? "global" : "local";
    return refuse(draft, error, NULL, first,
                  "the local size %s does not divide the grid %s: %s; %schange %s or %s%s", local,
                  global, faults->str, is_required ? "the kernel requires that size, so " : "",
                  agoge_word_setting(first),
                  is_required ? "the data" : agoge_word_setting("global"),
                  device && device->has_non_uniform_groups
                      ? ", or build with -cl-std=CL2.0, which lets the last group be smaller"
                      : "");
}

static bool check_group(AgogeDraft *draft, GError **error)
{
    const AgogeDevice *device = draft->request->device;
    size_t size = agoge_shape_get_length(&draft->local);
    size_t limit = agoge_draft_get_max_group_size(draft);
    g_autofree char *local = agoge_shape_to_text(&draft->local);
    const char *smaller = agoge_word_advice(AGOGE_ADVICE_SMALLER_LOCAL, NULL);

    if (device && size > limit)
        return refuse(
            draft, error, NULL, "local",
            "the local size %s makes groups of %zu work-items, but %s allows %zu%s; choose %s",
            local, size, device->name, limit,
            limit < device->max_group_size ? " for this kernel" : "", smaller);
    for (unsigned axis = 0; device && axis < 3; axis++) {
        if (draft->local.size[axis] > device->max_item_sizes[axis])
            return refuse(draft, error, NULL, "local",
                          "the local size %s has %zu in %c, but %s allows %zu there; choose %s",
                          local, draft->local.size[axis], axis_names[axis], device->name,
                          device->max_item_sizes[axis], smaller);
    }
    return check_divides(draft, error);
}

/* UINT64_MAX if that overflows. */
static uint64_t count_bytes(const AgogeDraftArgument *argument)
{
    AgogeImageFormat format = argument->device_format;
    size_t element = argument->param->type ? argument->param->type->size
                                           : format.channels * agoge_scalar_get_size(format.depth);
    uint64_t bytes;
    return g_uint64_checked_mul(&bytes, agoge_shape_get_length(&argument->shape), element)
               ? bytes
               : UINT64_MAX;
}

static bool may_stream(const AgogeDraft *draft, const AgogeDraftArgument *argument)
{
    return draft->request->may_stream && argument->param->kind == AGOGE_KIND_BUFFER &&
           count_bytes(argument) <= G_MAXSSIZE;
}

static char *advise_less_data(void)
{
    return g_strconcat("use less data, or pick another with ", agoge_word_setter("device"), NULL);
}

/* `name` is NULL unless `subject` is one argument. */
static bool check_bytes(AgogeDraft *draft, const char *name, const char *subject, uint64_t bytes,
                        uint64_t limit, const char *place, const char *advice, GError **error)
{
    if (bytes <= limit)
        return true;
    g_autofree char *needed = agoge_size_to_text(bytes);
    g_autofree char *allowed = agoge_size_to_text(limit);
    return refuse(draft, error, name, "size",
                  "%s would take %s (%" G_GUINT64_FORMAT
                  " bytes), but %s allows %s (%" G_GUINT64_FORMAT " bytes) %s; %s",
                  subject, needed, bytes, draft->request->device->name, allowed, limit, place,
                  advice);
}

static bool check_image_size(AgogeDraft *draft, const AgogeDraftArgument *image, GError **error)
{
    const AgogeDevice *device = draft->request->device;
    AgogeImageKind kind = image->param->image_kind;
    bool is_layered = kind == AGOGE_IMAGE_1D_ARRAY || kind == AGOGE_IMAGE_2D_ARRAY;
    const size_t *limits = kind == AGOGE_IMAGE_3D ? device->max_image_3d : device->max_image_2d;

    for (unsigned axis = 0; device->has_images && axis + is_layered < image->shape.rank; axis++) {
        if (image->shape.size[axis] > limits[axis])
            return refuse(draft, error, image->param->name, "size",
                          "the image '%s' has %zu pixels in %c, but %s allows %zu; shrink it with "
                          "%s, or use a buffer",
                          image->param->name, image->shape.size[axis], axis_names[axis],
                          device->name, limits[axis], agoge_word_setter("resize"));
    }
    return true;
}

static bool check_on_device(AgogeDraft *draft, const AgogeDraftArgument *argument, GError **error)
{
    const AgogeDevice *device = draft->request->device;
    const AgogeParam *param = argument->param;
    g_autofree char *subject = g_strdup_printf("'%s'", param->name);
    g_autofree char *less_data = advise_less_data();

    if (param->type && !device->has_double && agoge_type_contains(param->type, AGOGE_DOUBLE))
        return refuse(draft, error, param->name, "device",
                      "'%s' uses double, but %s has no double precision (cl_khr_fp64); use float, "
                      "or pick another with %s",
                      param->name, device->name, agoge_word_setter("device"));
    if (param->kind == AGOGE_KIND_IMAGE && !check_image_size(draft, argument, error))
        return false;
    if (param->space == AGOGE_SPACE_CONSTANT)
        return check_bytes(draft, param->name, subject, count_bytes(argument),
                           device->max_constant_size, "of constant memory",
                           "declare it global const", error);
    return !agoge_draft_is_array(argument) || may_stream(draft, argument) ||
           check_bytes(draft, param->name, subject, count_bytes(argument), device->max_buffer_size,
                       "in one buffer", less_data, error);
}

/* PoCL 6 reports nothing for a kernel's own arrays. */
static uint64_t count_own_local_bytes(const AgogeDraft *draft)
{
    const AgogeBody *body = agoge_kernel_get_body(draft->kernel);
    uint64_t total = 0;

    if (draft->request->own_local_memory)
        return draft->request->own_local_memory;
    for (size_t i = 0; body && i < body->n_arrays; i++) {
        const AgogeFixedArray *array = &body->arrays[i];
        uint64_t bytes = array->space == AGOGE_SPACE_LOCAL ? array->element_size : 0;
        for (unsigned axis = 0; axis < array->rank; axis++)
            bytes *= array->size[axis];
        total += bytes;
    }
    return total;
}

/* Checks the sum over the arguments of one kind; buffers and images count together. */
static bool check_total(AgogeDraft *draft, AgogeKind kind, uint64_t limit, const char *place,
                        const char *advice, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    uint64_t total = kind == AGOGE_KIND_LOCAL ? count_own_local_bytes(draft) : 0;
    const char *last = NULL;

    if (total > 0)
        g_ptr_array_add(names, g_strdup("the kernel's own local variables"));
    for (const AgogeDraftArgument *argument = draft->arguments; argument->param; argument++) {
        if ((agoge_draft_is_array(argument) ? AGOGE_KIND_BUFFER : argument->param->kind) != kind ||
            may_stream(draft, argument))
            continue;
        last = argument->param->name;
        g_ptr_array_add(names, g_strdup_printf("'%s'", last));
        if (!g_uint64_checked_add(&total, total, count_bytes(argument)))
            total = UINT64_MAX;
    }
    if (total <= limit)
        return true;
    g_autofree char *subject = agoge_join_words((const char *const *)names->pdata, "and");
    return check_bytes(draft, names->len == 1 ? last : NULL, subject, total, limit, place, advice,
                       error);
}

static bool check_contents(AgogeDraft *draft, const AgogeDraftArgument *argument, GError **error)
{
    const AgogeParam *param = argument->param;
    if (!agoge_draft_is_array(argument))
        return true;
    if (agoge_shape_get_length(&argument->shape) == 0)
        return refuse(draft, error, param->name, "size",
                      "'%s' is empty, and OpenCL needs at least one element", param->name);

    const AgogeType *type =
        param->type ? param->type : agoge_image_get_pixel_type(param, argument->format.channels);
    if (agoge_generator_check(&argument->generator, type, &argument->shape, error))
        return true;
    return agoge_blame_argument(error, param->name);
}

/* A kernel for grey pictures runs on a colour one too, but takes each pixel for a row of 3. */
static void warn_of_colour(AgogeDraft *draft, const AgogeDraftArgument *argument)
{
    const AgogeArrayFlags colour = AGOGE_ARRAY_PICTURE | AGOGE_ARRAY_CHANNELS;
    const AgogeShape *shape = &argument->shape;

    if (argument->data && argument->param->kind == AGOGE_KIND_BUFFER &&
        (argument->flags & colour) == colour && shape->rank == 3 && draft->global.rank == 2 &&
        draft->global.size[0] == shape->size[0] && shape->size[1] != shape->size[0])
        agoge_diagnostics_add_with(
            draft->notes,
            &(AgogeDiagnostic){.severity = AGOGE_SEVERITY_WARNING,
                               .argument = argument->param->name,
                               .remedy = "format"},
            "'%s' has %zu channels, and the grid's x runs over those; if the "
            "kernel is for grey pictures, %s",
            argument->param->name, shape->size[0],
            agoge_word_advice(AGOGE_ADVICE_MAKE_GREY, argument->param->name));
}

bool agoge_draft_check(AgogeDraft *draft, GError **error)
{
    const AgogeDevice *device = draft->request->device;

    agoge_draft_check_marks(draft);
    for (AgogeDraftArgument *argument = draft->arguments; argument->param; argument++) {
        warn_of_colour(draft, argument);
        if (!check_contents(draft, argument, error) ||
            (device && !check_on_device(draft, argument, error)))
            return false;
    }
    if (draft->local.rank > 0 && !check_group(draft, error))
        return false;
    g_autofree char *less_data = advise_less_data();
    g_autofree char *less_local = g_strconcat(
        "give a smaller length, or ", agoge_word_advice(AGOGE_ADVICE_SMALLER_LOCAL, NULL), NULL);
    return !device ||
           (check_total(draft, AGOGE_KIND_LOCAL, device->local_memory, "of local memory",
                        count_own_local_bytes(draft) > device->local_memory ? "declare smaller ones"
                                                                            : less_local,
                        error) &&
            check_total(draft, AGOGE_KIND_BUFFER, device->global_memory, "in all", less_data,
                        error) &&
            check_total(draft, AGOGE_KIND_SCALAR, device->max_parameter_size, "of arguments",
                        "pass large structs through a constant pointer", error));
}
