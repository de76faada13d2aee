#include "draft/draft.h"

#include <agoge/value.h>

#include "model/array.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/number.h"
#include "model/settings.h"
#include "model/text.h"

/* What every OpenCL device of today allows. */
#define COMMON_GROUP_SIZE 256

/* For a function whose last named parameter is `why`. */
#define SET_CHOICE(choice, origin, why)                             \
    do {                                                            \
        va_list args;                                               \
        va_start(args, why);                                        \
        replace_choice(choice, origin, agoge_format_va(why, args)); \
        va_end(args);                                               \
    } while (0)

static void replace_choice(AgogeChoice *choice, AgogeOrigin origin, char *why)
{
    g_free(choice->why);
    *choice = (AgogeChoice){origin, why};
}

void agoge_choice_set(AgogeChoice *choice, AgogeOrigin origin, const char *why, ...)
{
    SET_CHOICE(choice, origin, why);
}

bool agoge_draft_is_array(const AgogeDraftArgument *argument)
{
    AgogeKind kind = argument->param->kind;
    return (kind == AGOGE_KIND_BUFFER && !argument->is_null) || kind == AGOGE_KIND_IMAGE;
}

bool agoge_param_may_be_written(const AgogeParam *param)
{
    return param->access == AGOGE_ACCESS_WRITE_ONLY ||
           (param->access == AGOGE_ACCESS_READ_WRITE && param->use != AGOGE_USE_READ);
}

size_t agoge_draft_get_max_group_size(const AgogeDraft *draft)
{
    const AgogePlanRequest *request = draft->request;
    if (request->max_group_size)
        return request->max_group_size;
    return request->device ? request->device->max_group_size : COMMON_GROUP_SIZE;
}

AgogeShape agoge_draft_get_extent(const AgogeDraftArgument *argument)
{
    bool has_channels =
        argument->param->kind == AGOGE_KIND_BUFFER && argument->flags & AGOGE_ARRAY_CHANNELS;
    return has_channels ? agoge_shape_without_first_axis(&argument->shape) : argument->shape;
}

void agoge_draft_note_seen(const AgogeDraftArgument *argument, size_t offset, size_t size)
{
    *argument->seen = agoge_range_join(*argument->seen, (AgogeByteRange){offset, offset + size});
}

bool agoge_draft_read_number(const AgogeDraftArgument *argument, size_t offset, AgogeScalar scalar,
                             double *number)
{
    const AgogeArray *data = argument->data;
    if (argument->generator.kind == AGOGE_GENERATE_ZEROS) {
        *number = 0;
        return true;
    }
    if (argument->generator.kind == AGOGE_GENERATE_FILL) {
        data = argument->generator.element;
        offset %= MAX(agoge_array_get_size(data), 1);
    }
    if (!data || !agoge_array_get_data(data) || offset >= agoge_array_get_size(data) ||
        agoge_scalar_get_size(scalar) > agoge_array_get_size(data) - offset)
        return false;
    *number = agoge_scalar_read(scalar, (const uint8_t *)agoge_array_get_data(data) + offset);
    agoge_draft_note_seen(argument, offset, agoge_scalar_get_size(scalar));
    return true;
}

static AgogeShape padded_with_ones(const AgogeShape *sizes)
{
    AgogeShape padded = *sizes;
    for (unsigned axis = sizes->rank; axis < 3; axis++)
        padded.size[axis] = 1;
    return padded;
}

void agoge_draft_set_grid(AgogeDraft *draft, const AgogeShape *global, AgogeOrigin origin,
                          const char *why, ...)
{
    draft->global = padded_with_ones(global);
    SET_CHOICE(&draft->grid, origin, why);
}

void agoge_draft_set_local(AgogeDraft *draft, const AgogeShape *local, AgogeOrigin origin,
                           const char *why, ...)
{
    draft->local = padded_with_ones(local);
    SET_CHOICE(&draft->group, origin, why);
}

void agoge_draft_set_shape(AgogeDraftArgument *argument, const AgogeShape *shape,
                           AgogeOrigin origin, const char *why, ...)
{
    argument->shape = shape->rank ? *shape : (AgogeShape){1, {1}};
    SET_CHOICE(&argument->sizing, origin, why);
}

static char *spell_elements(const AgogeArray *array)
{
    const AgogeType *type = agoge_array_get_type(array);
    const uint8_t *data = agoge_array_get_data(array);
    size_t length = agoge_array_get_length(array);
    bool is_json_list = type->kind != AGOGE_TYPE_NUMBER && length != 1;
    GString *text = g_string_new(is_json_list ? "[" : "");

    for (size_t i = 0; i < length; i++) {
        g_autofree char *element = agoge_value_to_text(type, data + i * type->size);
        g_string_append_printf(text, "%s%s", i ? "," : "", element);
    }
    return g_string_free(g_string_append(text, is_json_list ? "]" : ""), FALSE);
}

void agoge_draft_set_data(AgogeDraftArgument *argument, AgogeArray *data, AgogeOrigin origin,
                          const char *why)
{
    g_autoptr(AgogeArray) previous = argument->data;

    argument->data = agoge_array_ref(data);
    g_clear_pointer(&argument->generator.element, agoge_array_unref);
    argument->generator.kind = AGOGE_GENERATE_NOTHING;
    g_free(argument->spelling);
    argument->spelling = spell_elements(data);
    replace_choice(&argument->contents, origin, g_strdup(why));
    if (agoge_choice_is_open(&argument->sizing))
        agoge_draft_set_shape(argument, agoge_array_get_shape(data), origin, "%s", why);
}

bool agoge_draft_set_number(AgogeDraftArgument *argument, double number, AgogeOrigin origin,
                            const char *why)
{
    const AgogeType *type = argument->param->type;
    if (argument->param->kind != AGOGE_KIND_SCALAR || type->kind != AGOGE_TYPE_NUMBER)
        return false;

    g_autoptr(AgogeArray) data = agoge_array_new_private(type, &(AgogeShape){0});
    if (agoge_numbers_convert(AGOGE_DOUBLE, &number, 0, type->scalar, agoge_array_get_data(data),
                              agoge_scalar_get_size(type->scalar), type->width) < type->width)
        return false;
    agoge_draft_set_data(argument, data, origin, why);
    return true;
}

/* The error that it would have been, as a warning. */
static bool warn(AgogeDraft *draft, AgogeErrorCode code, const AgogeDiagnostic *facts,
                 const char *message)
{
    g_autoptr(GError) error = NULL;

    agoge_fail_with(&error, code, facts, "%s", message);
    AgogeDiagnostic warning = agoge_error_to_diagnostic(error);
    warning.severity = AGOGE_SEVERITY_WARNING;
    agoge_diagnostics_add_copy(draft->notes, &warning);
    return true;
}

bool agoge_draft_refuse(AgogeDraft *draft, GError **error, AgogeErrorCode code,
                        const AgogeDiagnostic *facts, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = agoge_format_va(format, args);
    va_end(args);

    if (draft->request->will_launch)
        return agoge_fail_with(error, code, facts, "%s", message);
    return warn(draft, code, facts, message);
}

bool agoge_draft_doubt(AgogeDraft *draft, const AgogeDiagnostic *facts, const char *message,
                       GError **error)
{
    if (!agoge_settings_may_make_up_values(draft->request->settings))
        return agoge_draft_refuse(draft, error, AGOGE_ERROR_INPUT, facts, "%s", message);
    return warn(draft, AGOGE_ERROR_INPUT, facts, message);
}

AgogeDraft agoge_draft_copy(const AgogeDraft *draft)
{
    AgogeDraft copy = *draft;
    copy.rival_choice = NULL;
    copy.files = g_ptr_array_ref(draft->files);
    copy.grid.why = g_strdup(draft->grid.why);
    copy.group.why = g_strdup(draft->group.why);
    copy.arguments = g_memdup2(draft->arguments, (draft->n_arguments + 1) * sizeof *copy.arguments);
    for (AgogeDraftArgument *argument = copy.arguments; argument->param; argument++) {
        argument->contents.why = g_strdup(argument->contents.why);
        argument->sizing.why = g_strdup(argument->sizing.why);
        argument->spelling = g_strdup(argument->spelling);
        argument->like = g_strdup(argument->like);
        argument->seen = g_rc_box_acquire(argument->seen);
        if (argument->data)
            agoge_array_ref(argument->data);
        if (argument->generator.element)
            agoge_array_ref(argument->generator.element);
    }
    return copy;
}

void agoge_draft_clear(AgogeDraft *draft)
{
    for (AgogeDraftArgument *argument = draft->arguments; argument->param; argument++) {
        g_free(argument->contents.why);
        g_free(argument->sizing.why);
        g_free(argument->spelling);
        g_free(argument->like);
        g_rc_box_release(argument->seen);
        agoge_array_unref(argument->data);
        agoge_array_unref(argument->generator.element);
    }
    g_free(draft->arguments);
    g_free(draft->grid.why);
    g_free(draft->group.why);
    g_ptr_array_unref(draft->files);
    g_free(draft->rival_choice);
}
