/* The first stage: what the user set. */
#include <math.h>

#include "lib/plan/draft.h"
#include "model/error.h"
#include "model/settings.h"

static bool check_option_target(const AgogeDraft *draft, const char *option, const char *name,
                                GError **error)
{
    const AgogeParam *param = agoge_kernel_find_param(draft->kernel, name, error);
    bool takes_scalars = g_str_equal(option, "columns");

    if (param && (agoge_draft_is_array(&draft->arguments[param->index]) ||
                  (takes_scalars && param->kind == AGOGE_KIND_SCALAR)))
        return true;
    if (param)
        agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' is %s, not a global buffer or an image", name,
                   param->kind == AGOGE_KIND_LOCAL     ? "local memory"
                   : param->kind == AGOGE_KIND_SAMPLER ? "a sampler"
                                                       : "passed by value");
    g_prefix_error(error, "--%s: ", option);
    return false;
}

/* Names come first, so that a slip is reported before a large file is read. */
static bool check_names(const AgogeDraft *draft, GError **error)
{
    static const char *const options[] = {"memory",  "resize", "format",
                                          "columns", "output", "expect"};
    const AgogeSettings *settings = draft->request->settings;

    for (const char *const *name = agoge_settings_get_value_names(settings); *name; name++) {
        if (!agoge_kernel_find_param(draft->kernel, *name, error))
            return agoge_error_set_argument(error, *name);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        for (const char *const *name = agoge_settings_get_list(settings, options[i]); *name;
             name++) {
            if (!check_option_target(draft, options[i], *name, error))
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
        if (size >= 1 && size <= 0x1p53 && size == floor(size))
            sizes->size[axis] = (size_t)size;
        else
            sizes->rank = agoge_fail(error, AGOGE_ERROR_INPUT, "%g is not a size", size);
    }
    if (sizes->rank == 0)
        g_prefix_error(error, "--%s '%s': ", option, given->formula->text);
    return sizes->rank > 0;
}

static const char *get_reason(const AgogeDraft *draft, const char *key, const char *usual)
{
    GHashTable *reasons = draft->request->reasons;
    const char *reason = reasons ? g_hash_table_lookup(reasons, key) : NULL;
    return reason ? reason : usual;
}

/* After the values, since a formula may use them; and one for the grid may use the local size. */
static bool read_grid(AgogeDraft *draft, GError **error)
{
    const AgogeOptions *options = agoge_settings_get_options(draft->request->settings);
    const AgogeOptions *untuned =
        draft->request->untuned ? agoge_settings_get_options(draft->request->untuned) : NULL;
    const char *tuned = "saved by agoge tune";
    AgogeShape sizes;

    if (!read_sizes(draft, "local", &options->local, &sizes, error))
        return false;
    if (sizes.rank > 0)
        agoge_draft_set_local(draft, &sizes, AGOGE_ORIGIN_GIVEN, "%s",
                              untuned && !agoge_sizes_are_set(&untuned->local)
                                  ? tuned
                                  : get_reason(draft, "--local", "given with --local"));
    if (!read_sizes(draft, "global", &options->global, &sizes, error))
        return false;
    if (sizes.rank > 0)
        agoge_draft_set_grid(draft, &sizes, AGOGE_ORIGIN_GIVEN, "%s",
                             untuned && !agoge_sizes_are_set(&untuned->global)
                                 ? tuned
                                 : get_reason(draft, "--global", "given with --global"));
    draft->offset = options->offset.shape;
    return true;
}

static void take_held(AgogeDraftArgument *argument, const AgogeHeld *held)
{
    agoge_choice_set(&argument->contents, AGOGE_ORIGIN_GIVEN, "the value '%s'", held->name);
    agoge_draft_set_shape(argument, &held->shape, AGOGE_ORIGIN_GIVEN, "%s", argument->contents.why);
    argument->spelling = g_strdup(held->spelling);
    argument->flags |= held->flags;
    argument->format = held->format;
    argument->data = held->data ? agoge_array_ref(held->data) : NULL;
}

static bool read_argument(AgogeDraft *draft, AgogeDraftArgument *argument, GError **error)
{
    const AgogeSettings *settings = draft->request->settings;
    const AgogeParam *param = argument->param;
    AgogeArray *array = agoge_settings_get_array(settings, param->name);
    const char *text = agoge_settings_get_value(settings, param->name);

    argument->format = agoge_settings_get_options_of(settings, param->name)->format;
    if (argument->format.channels > 0 && param->kind == AGOGE_KIND_BUFFER &&
        param->type->kind != AGOGE_TYPE_NUMBER)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "--format is for numbers, not for %s",
                          param->type_name);
    if (array)
        return agoge_draft_take_array(draft, argument, array, error);
    return !text || agoge_draft_read_value(draft, argument, text, AGOGE_ORIGIN_GIVEN, error);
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
    agoge_draft_set_shape(argument, &shape, AGOGE_ORIGIN_GIVEN, "sized with --resize");
}

bool agoge_draft_read_given(AgogeDraft *draft, GError **error)
{
    if (!check_names(draft, error))
        return false;
    for (size_t i = 0; i < draft->n_arguments; i++) {
        AgogeDraftArgument *argument = &draft->arguments[i];
        if (draft->request->held && draft->request->held[i].name) {
            take_held(argument, &draft->request->held[i]);
        } else if (!read_argument(draft, argument, error)) {
            g_prefix_error(error, "argument '%s': ", argument->param->name);
            return agoge_error_set_argument(error, argument->param->name);
        }
        const char *reason = get_reason(draft, argument->param->name, NULL);
        if (reason && argument->param->kind == AGOGE_KIND_SCALAR)
            agoge_choice_set(&argument->contents, AGOGE_ORIGIN_GIVEN, "%s", reason);
        read_size(draft, argument);
    }
    return read_grid(draft, error);
}
