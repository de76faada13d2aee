/* The second stage: what the source asks for, by marks and attributes. */
#include <math.h>
#include <string.h>

#include "draft/draft.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/settings.h"
#include "model/signature.h"
#include "model/wording.h"

typedef struct {
    const AgogeDraft *draft;
    bool is_waiting; /* for something that is still open */
} Lookup;

static AgogeDraftArgument *find_argument(const AgogeDraft *draft, const char *name)
{
    const AgogeParam *param = name ? agoge_kernel_find_param(draft->kernel, name, NULL) : NULL;
    return param ? &draft->arguments[param->index] : NULL;
}

static bool measure_shape(const char *name, const AgogeShape *shape, const char *member,
                          AgogeOperand *operand, GError **error)
{
    if (!member || g_str_equal(member, "len")) {
        operand->value = (double)agoge_shape_get_length(shape);
        return true;
    }
    if (strlen(member) != 1 || !strchr("xyz", *member))
        return agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' has .x, .y and .z, not .%s", name,
                          member);
    unsigned axis = (unsigned)(*member - 'x');
    operand->value = axis < shape->rank ? (double)shape->size[axis] : 1;
    return true;
}

static bool find_number(const AgogeType *type, const char *member, AgogeField *number)
{
    const char *components = "xyzw";
    const char *component = member && strlen(member) == 1 ? strchr(components, *member) : NULL;

    *number = (AgogeField){.type = member ? NULL : type};
    for (size_t i = 0; member && i < type->n_fields; i++) {
        if (g_str_equal(type->fields[i].name, member))
            *number = type->fields[i];
    }
    if (component && type->kind == AGOGE_TYPE_NUMBER && component - components < type->width) {
        number->type = agoge_type_number(type->scalar, 1);
        number->offset = (size_t)(component - components) * number->type->size;
    }
    return number->type && number->type->kind == AGOGE_TYPE_NUMBER && number->type->width == 1;
}

static bool look_up_scalar(Lookup *lookup, const AgogeDraftArgument *argument, const char *member,
                           AgogeOperand *operand, GError **error)
{
    const AgogeParam *param = argument->param;
    AgogeField number;
    if (!param->type || !find_number(param->type, member, &number))
        return agoge_fail(error, AGOGE_ERROR_INPUT, "'%s', of type %s, has no such single number",
                          param->name, param->type_name);

    operand->is_integer = !agoge_scalar_is_float(number.type->scalar);
    lookup->is_waiting |=
        !agoge_draft_read_number(argument, number.offset, number.type->scalar, &operand->value);
    return true;
}

static bool look_up(const char *name, const char *member, AgogeOperand *operand, void *data,
                    GError **error)
{
    Lookup *lookup = data;
    const AgogeDraft *draft = lookup->draft;

    *operand = (AgogeOperand){1, true};
    /* Both are keywords of OpenCL C, so no parameter has such a name. */
    if (g_str_equal(name, "global") || g_str_equal(name, "local")) {
        const AgogeShape *sizes = *name == 'g' ? &draft->global : &draft->local;
        lookup->is_waiting |= sizes->rank == 0;
        return measure_shape(name, sizes, member, operand, error);
    }

    const char *const *defines =
        draft->request->defines ? draft->request->defines
                                : agoge_settings_get_options(draft->request->settings)->defines;
    const AgogeDraftArgument *argument = find_argument(draft, name);
    if (!argument)
        return (!member && agoge_look_up_define(defines, name, operand)) ||
               agoge_kernel_find_param(draft->kernel, name, error);
    if (argument->is_null) {
        operand->value = 0;
        return true;
    }
    if (!agoge_draft_is_array(argument) && argument->param->kind != AGOGE_KIND_LOCAL)
        return look_up_scalar(lookup, argument, member, operand, error);

    bool is_axis = member && strlen(member) == 1;
    AgogeShape shape = is_axis ? agoge_draft_get_extent(argument) : argument->shape;
    lookup->is_waiting |= agoge_choice_is_open(&argument->sizing);
    return measure_shape(name, &shape, member, operand, error);
}

size_t agoge_draft_evaluate(const AgogeDraft *draft, const AgogeExpression *expression,
                            bool divides_exactly, AgogeOperand *values, size_t capacity,
                            GError **error)
{
    Lookup lookup = {draft, false};
    size_t count = agoge_expression_evaluate(
        expression, &(AgogeExpressionScope){look_up, &lookup, divides_exactly}, values, capacity,
        error);

    if (count > 0 && lookup.is_waiting)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "it uses a value that is not given");
    return count;
}

/* The shape has rank 0 while the mark waits for something. */
static bool evaluate_size(const AgogeDraft *draft, const AgogeParam *param, AgogeShape *shape,
                          GError **error)
{
    Lookup lookup = {draft, false};
    AgogeOperand sizes[AGOGE_MAX_RANK];
    g_autoptr(GError) failure = NULL;
    size_t rank = agoge_expression_evaluate(agoge_param_get_size_mark(param),
                                            &(AgogeExpressionScope){look_up, &lookup}, sizes,
                                            G_N_ELEMENTS(sizes), &failure);

    *shape = (AgogeShape){0};
    if (lookup.is_waiting)
        return true;
    AgogeDiagnostic facts = {param->place, .argument = param->name, .remedy = "size"};
    if (failure)
        return agoge_fail_with(error, AGOGE_ERROR_INPUT, &facts, "the size mark of '%s': %s",
                               param->name, failure->message);
    for (size_t axis = 0; axis < rank; axis++) {
        if (!(sizes[axis].value >= 1 && sizes[axis].value <= AGOGE_LARGEST_EXACT))
            return agoge_fail_with(error, AGOGE_ERROR_INPUT, &facts,
                                   "the size mark of '%s', %s, gives %g, which is not a length",
                                   param->name, param->size_mark, sizes[axis].value);
        shape->size[shape->rank++] = (size_t)ceil(sizes[axis].value);
    }
    return true;
}

static void copy_shape(AgogeDraftArgument *argument, const AgogeDraftArgument *model,
                       AgogeOrigin origin)
{
    const AgogeType *type = argument->param->type;
    bool keeps_channels = type && type->kind == AGOGE_TYPE_NUMBER && type->width == 1;
    AgogeShape shape = keeps_channels ? model->shape : agoge_draft_get_extent(model);

    if (agoge_choice_is_open(&model->sizing))
        return;
    if (keeps_channels)
        argument->flags |= model->flags & AGOGE_ARRAY_CHANNELS;
    agoge_draft_set_shape(argument, &shape, origin, "the shape of '%s'", model->param->name);
}

static bool follow_shape(AgogeDraft *draft, AgogeDraftArgument *argument, GError **error)
{
    const AgogeParam *param = argument->param;
    const char *name = argument->like ? argument->like : param->size_mark;
    const AgogeDraftArgument *model = find_argument(draft, name);
    AgogeShape shape;

    if (model && (agoge_draft_is_array(model) || model->param->kind == AGOGE_KIND_LOCAL)) {
        copy_shape(argument, model, argument->like ? argument->contents.origin : AGOGE_ORIGIN_MARK);
    } else if (argument->like) {
        return agoge_fail_with(
            error, AGOGE_ERROR_INPUT,
            &(AgogeDiagnostic){.argument = param->name, .remedy = "value"},
            "argument '%s': like: needs a buffer or an image, and '%s' is neither", param->name,
            name);
    } else if (name) {
        if (!evaluate_size(draft, param, &shape, error))
            return false;
        if (shape.rank > 0)
            agoge_draft_set_shape(argument, &shape, AGOGE_ORIGIN_MARK, "sized by its mark, %s",
                                  name);
    }
    return true;
}

/* A mark such as `w, h` on given data also says what w and h are. */
static void solve_size_mark(AgogeDraft *draft, const AgogeDraftArgument *array)
{
    const AgogeExpression *mark = agoge_param_get_size_mark(array->param);
    AgogeShape shape = array->shape;
    unsigned rank = mark->n_items;
    g_autofree char *why =
        g_strdup_printf("from the shape of '%s' and its size mark", array->param->name);

    if (rank == 1)
        shape = (AgogeShape){1, {agoge_shape_get_length(&shape)}};
    else if (rank != shape.rank)
        shape = agoge_draft_get_extent(array);
    for (unsigned axis = 0; rank == shape.rank && axis < rank; axis++) {
        AgogeDraftArgument *scalar = find_argument(draft, agoge_expression_get_name(mark, axis));
        if (scalar && agoge_choice_is_open(&scalar->contents))
            agoge_draft_set_number(scalar, (double)shape.size[axis], AGOGE_ORIGIN_MARK, why);
    }
}

bool agoge_draft_follow_shapes(AgogeDraft *draft, GError **error)
{
    for (bool has_progress = true; has_progress;) {
        has_progress = false;
        for (AgogeDraftArgument *argument = draft->arguments; argument->param; argument++) {
            if (!agoge_choice_is_open(&argument->sizing))
                continue;
            if (!follow_shape(draft, argument, error))
                return false;
            has_progress |= !agoge_choice_is_open(&argument->sizing);
        }
    }
    return true;
}

static bool read_required_local(AgogeDraft *draft, GError **error)
{
    const size_t *required = draft->kernel->required_local;
    if (required[0] == 0)
        return true;

    AgogeShape sizes = {3, {required[0], required[1], required[2]}};
    while (sizes.rank > 1 && required[sizes.rank - 1] == 1)
        sizes.rank--;
    if (agoge_choice_is_open(&draft->group))
        agoge_draft_set_local(draft, &sizes, AGOGE_ORIGIN_MARK, "required by reqd_work_group_size");
    if (memcmp(draft->local.size, required, 3 * sizeof *required) == 0)
        return true;

    g_autofree char *given = agoge_shape_to_text(&draft->local);
    g_autofree char *needed = agoge_shape_to_text(&sizes);
    return agoge_draft_refuse(draft, error, AGOGE_ERROR_INPUT,
                              &(AgogeDiagnostic){draft->kernel->place, .remedy = "local"},
                              "%s is %s, but reqd_work_group_size requires %s; leave %s out",
                              agoge_word_setting("local"), given, needed,
                              agoge_word_setting("local"));
}

static bool rest_mouse(AgogeDraft *draft, AgogeDraftArgument *argument, GError **error)
{
    if (!agoge_draft_read_value(draft, argument, "0,0,0,0", AGOGE_ORIGIN_MARK, error))
        return false;
    agoge_choice_set(&argument->contents, AGOGE_ORIGIN_MARK,
                     "the pointer in the IDE's loop, and else zeros");
    return true;
}

static bool read_value_mark(AgogeDraft *draft, AgogeDraftArgument *argument, GError **error)
{
    const AgogeParam *param = argument->param;
    bool is_open = agoge_choice_is_open(param->kind == AGOGE_KIND_LOCAL ? &argument->sizing
                                                                        : &argument->contents);
    if (is_open && param->is_iteration)
        agoge_draft_set_number(argument, 0, AGOGE_ORIGIN_MARK, "counts the iterations from 0");
    else if (is_open && param->is_mouse)
        return rest_mouse(draft, argument, error);
    else if (is_open && param->value_mark &&
             !agoge_draft_read_value(draft, argument, param->value_mark, AGOGE_ORIGIN_MARK,
                                     error)) {
        g_prefix_error(error, "the value mark of '%s': ", param->name);
        agoge_error_set_place(error, &param->place);
        return agoge_error_set_argument(error, param->name);
    }
    return true;
}

bool agoge_draft_read_marks(AgogeDraft *draft, GError **error)
{
    if (!read_required_local(draft, error))
        return false;

    /* The user's data say more about a size than a default does, so they come first. */
    for (const AgogeDraftArgument *argument = draft->arguments; argument->param; argument++)
        if (argument->param->size_mark && argument->sizing.origin == AGOGE_ORIGIN_GIVEN)
            solve_size_mark(draft, argument);
    for (AgogeDraftArgument *argument = draft->arguments; argument->param; argument++)
        if (!read_value_mark(draft, argument, error))
            return false;
    return agoge_draft_follow_shapes(draft, error);
}

static void check_size_mark(AgogeDraft *draft, const AgogeDraftArgument *argument)
{
    const AgogeParam *param = argument->param;
    size_t length = agoge_shape_get_length(&argument->shape);
    AgogeShape marked;

    if (param->size_mark && argument->sizing.origin == AGOGE_ORIGIN_GIVEN &&
        evaluate_size(draft, param, &marked, NULL) && length < agoge_shape_get_length(&marked))
        agoge_diagnostics_add(draft->notes, AGOGE_SEVERITY_WARNING, &param->place,
                              "'%s' has %zu elements, but its size mark, %s, asks for %zu",
                              param->name, length, param->size_mark,
                              agoge_shape_get_length(&marked));
}

static void check_range_mark(AgogeDraft *draft, const AgogeDraftArgument *argument)
{
    const AgogeParam *param = argument->param;
    double value;

    if (!param->has_range || param->kind != AGOGE_KIND_SCALAR ||
        param->type->kind != AGOGE_TYPE_NUMBER ||
        !agoge_draft_read_number(argument, 0, param->type->scalar, &value))
        return;
    /* As floats, so that 0.1f is inside 0..0.1. */
    if ((float)value < (float)param->range[0] || (float)value > (float)param->range[1])
        agoge_diagnostics_add(draft->notes, AGOGE_SEVERITY_NOTE, &param->place,
                              "%s=%g is outside its marked range, %g..%g", param->name, value,
                              param->range[0], param->range[1]);
}

void agoge_draft_check_marks(AgogeDraft *draft)
{
    for (AgogeDraftArgument *argument = draft->arguments; argument->param; argument++) {
        check_size_mark(draft, argument);
        check_range_mark(draft, argument);
    }
}
