/* The first stage: what the user set. */
#include <math.h>

#include "draft/draft.h"
#include "formats/reader.h"
#include "model/error.h"
#include "model/settings.h"
#include "model/wording.h"

static bool check_option_target(const AgogeDraft *draft, const char *option, const char *name,
                                GError **error)
{
    const AgogeParam *param = agoge_kernel_find_param(draft->kernel, name, error);
    bool takes_scalars = g_str_equal(option, "columns") || g_str_equal(option, "select");

    if (param && (agoge_draft_is_array(&draft->arguments[param->index]) ||
                  (takes_scalars && param->kind == AGOGE_KIND_SCALAR)))
        return true;
    if (param)
        agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' is %s, not a global buffer or an image", name,
                   param->kind == AGOGE_KIND_LOCAL     ? "local memory"
                   : param->kind == AGOGE_KIND_SAMPLER ? "a sampler"
                                                       : "passed by value");
    g_prefix_error(error, "%s: ", agoge_word_setting(option));
    return false;
}

const char *const agoge_argument_options[] = {"memory",  "resize", "format", "columns",
                                              "select",  "output", "expect", "frames",
                                              "picture", "view",   NULL};

/* Names come first, so that a slip is reported before a large file is read. */
static bool check_names(const AgogeDraft *draft, GError **error)
{
    const AgogeSettings *settings = draft->request->settings;

    for (const char *const *name = agoge_settings_get_value_names(settings); *name; name++) {
        if (!agoge_kernel_find_param(draft->kernel, *name, error))
            return agoge_error_set_argument(error, *name);
    }
    for (const char *const *option = agoge_argument_options; *option; option++) {
        for (const char *const *name = agoge_settings_get_list(settings, *option); *name; name++) {
            bool is_probe = !agoge_kernel_find_param(draft->kernel, *name, NULL) &&
                            agoge_settings_names_probe(settings, *name);
            if (!is_probe && !check_option_target(draft, *option, *name, error))
                return false;
        }
    }
    return true;
}

/* The shape has rank 0 if the option is not set. */
static bool read_sizes(const AgogeDraft *draft, const char *option, const AgogeSizesOption *given,
                       AgogeShape *sizes, GError **error)
{
    AgogeOperand values[3];

    *sizes = given->shape;
    if (!given->formula)
        return true;

    sizes->rank = agoge_draft_evaluate(draft, given->formula, false, values, 3, error);
    for (unsigned axis = 0; axis < sizes->rank; axis++) {
        double size = values[axis].value;
        if (size >= 1 && size <= AGOGE_LARGEST_EXACT && size == floor(size))
            sizes->size[axis] = (size_t)size;
        else
            sizes->rank = agoge_fail(error, AGOGE_ERROR_INPUT, "%g is not a size", size);
    }
    if (sizes->rank == 0)
        g_prefix_error(error, "%s '%s': ", agoge_word_setting(option), given->formula->text);
    return sizes->rank > 0;
}

/* After the values, since a formula may use them; and one for the grid may use the local size. */
static bool read_grid(AgogeDraft *draft, GError **error)
{
    const AgogeOptions *options = agoge_settings_get_options(draft->request->settings);
    AgogeShape sizes;

    if (!read_sizes(draft, "local", &options->local, &sizes, error))
        return false;
    if (sizes.rank > 0)
        agoge_draft_set_local(
            draft, &sizes, AGOGE_ORIGIN_GIVEN, "%s",
            draft->request->local_why
                ?: agoge_word_advice(AGOGE_ADVICE_GIVEN_WITH, agoge_word_setter("local")));
    if (!read_sizes(draft, "global", &options->global, &sizes, error))
        return false;
    if (sizes.rank > 0)
        agoge_draft_set_grid(
            draft, &sizes, AGOGE_ORIGIN_GIVEN, "%s",
            draft->request->global_why
                ?: agoge_word_advice(AGOGE_ADVICE_GIVEN_WITH, agoge_word_setter("global")));
    draft->offset = options->offset.shape;
    return true;
}

static void take_held(AgogeDraftArgument *argument, const AgogePassed *held)
{
    agoge_choice_set(&argument->contents, AGOGE_ORIGIN_GIVEN, "the value '%s'", held->holder);
    agoge_draft_set_shape(argument, &held->shape, AGOGE_ORIGIN_GIVEN, "%s", argument->contents.why);
    argument->spelling = g_strdup(held->spelling);
    argument->format = held->format;
    argument->memory = held->memory;
    argument->data = held->data ? agoge_array_ref(held->data) : NULL;
}

/* A file's reader has made the selection already. */
static bool take_selected(AgogeDraft *draft, AgogeDraftArgument *argument, AgogeArray *array,
                          const char *selection, GError **error)
{
    g_autoptr(AgogeReader) reader = agoge_reader_new_for_array(array, selection, error);
    g_autoptr(AgogeArray) selected = reader ? agoge_reader_read_all(reader, error) : NULL;
    return selected && agoge_draft_take_array(draft, argument, selected, error);
}

static bool read_argument(AgogeDraft *draft, AgogeDraftArgument *argument, GError **error)
{
    const AgogeSettings *settings = draft->request->settings;
    const AgogeParam *param = argument->param;
    AgogeArray *array = agoge_settings_get_array(settings, param->name);
    const char *text = agoge_settings_get_value(settings, param->name);
    const char *selection = agoge_settings_get_options_of(settings, param->name)->select;

    argument->format = agoge_settings_get_options_of(settings, param->name)->format;
    if (argument->format.channels > 0 && param->kind == AGOGE_KIND_BUFFER &&
        param->type->kind != AGOGE_TYPE_NUMBER)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "%s is for numbers, not for %s",
                          agoge_word_setting("format"), param->type_name);
    if (array && selection && agoge_array_get_data(array) && agoge_array_get_shape(array)->rank > 0)
        return take_selected(draft, argument, array, selection, error);
    if (array)
        return agoge_draft_take_array(draft, argument, array, error);
    if (text && !agoge_draft_read_value(draft, argument, text, AGOGE_ORIGIN_GIVEN, error))
        return false;
    return !selection || argument->is_from_file || (!text && param->value_mark) ||
           agoge_fail(error, AGOGE_ERROR_INPUT, "%s picks from a file, and it is given none",
                      agoge_word_setting("select"));
}

static bool take_shape(AgogeDraftArgument *argument, const AgogeShape *shape, GError **error)
{
    const AgogeParam *param = argument->param;
    if (shape->rank == 0)
        return true;

    g_autofree char *sizes = agoge_shape_to_text(shape);
    if (agoge_shape_get_length(shape) == 0)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "its length has to be at least 1");
    if (param->kind == AGOGE_KIND_IMAGE && shape->rank > agoge_param_get_image_rank(param))
        return agoge_fail(error, AGOGE_ERROR_INPUT, "%s has %u sizes, but %s has %u",
                          param->type_name, agoge_param_get_image_rank(param), sizes, shape->rank);

    g_autofree char *generator = argument->spelling;
    argument->spelling = generator ? g_strconcat(generator, ":", sizes, NULL) : NULL;
    agoge_draft_set_shape(argument, shape, AGOGE_ORIGIN_GIVEN, "given");
    return true;
}

/* With no picture to resize, the option sets the size. A value mark may yet bring a picture. */
static void read_size(const AgogeDraft *draft, AgogeDraftArgument *argument)
{
    AgogeResize resize =
        agoge_settings_get_options_of(draft->request->settings, argument->param->name)->resize;
    if (argument->data || !resize.width)
        return;

    AgogeShape shape = agoge_choice_is_open(&argument->sizing) ? (AgogeShape){0} : argument->shape;
    unsigned first = argument->flags & AGOGE_ARRAY_CHANNELS ? 1 : 0;
    shape.rank = MAX(shape.rank, first + 2);
    shape.size[first] = resize.width;
    shape.size[first + 1] = resize.height;
    agoge_draft_set_shape(argument, &shape, AGOGE_ORIGIN_GIVEN, "sized with %s",
                          agoge_word_setter("resize"));
}

bool agoge_draft_read_given(AgogeDraft *draft, GError **error)
{
    static const AgogePassed nothing;

    if (!check_names(draft, error))
        return false;
    for (size_t i = 0; i < draft->n_arguments; i++) {
        AgogeDraftArgument *argument = &draft->arguments[i];
        const AgogePassed *passed = draft->request->passed ? &draft->request->passed[i] : &nothing;

        if (passed->holder) {
            take_held(argument, passed);
        } else if (!read_argument(draft, argument, error) ||
                   !take_shape(argument, &passed->shape, error)) {
            return agoge_blame_argument(error, argument->param->name);
        }
        argument->flags |= passed->flags;
        if (!agoge_calibration_is_empty(&passed->calibration))
            argument->calibration = passed->calibration;
        if (passed->why && argument->param->kind == AGOGE_KIND_SCALAR)
            agoge_choice_set(&argument->contents, AGOGE_ORIGIN_GIVEN, "%s", passed->why);
        read_size(draft, argument);
    }
    return read_grid(draft, error);
}
