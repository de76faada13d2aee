/* Fills one argument from the text of a value, or from a caller's array. */
#include <string.h>

#include "draft/images.h"
#include "model/diagnostic.h"
#include "model/error.h"
#include "model/number.h"
#include "model/settings.h"
#include "model/text.h"
#include "model/wording.h"
#include "value/value.h"

enum {
    COORDINATES,
    ADDRESSING,
    FILTER,
    N_SETTINGS
};

/* The words for each setting of a sampler, in the order of its values. */
static const char *const sampler_words[] = {
    "unnormalized", "normalized",      "none",    "clamp-to-edge", "clamp",
    "repeat",       "mirrored-repeat", "nearest", "linear",        NULL};
static const unsigned first_word[N_SETTINGS + 1] = {0, 2, 7, 9};

static bool read_sampler_word(const char *word, int *values, GError **error)
{
    for (unsigned setting = 0; setting < N_SETTINGS; setting++) {
        const char *const *choices = sampler_words + first_word[setting];
        for (int i = 0; i < (int)(first_word[setting + 1] - first_word[setting]); i++) {
            if (g_ascii_strcasecmp(choices[i], word) != 0)
                continue;
            if (values[setting] >= 0 && values[setting] != i)
                return agoge_fail(error, AGOGE_ERROR_INPUT, "a sampler is %s or %s, not both",
                                  choices[values[setting]], word);
            values[setting] = i;
            return true;
        }
    }
    g_autofree char *hint = agoge_hint(word, sampler_words, "there are");
    return agoge_fail(error, AGOGE_ERROR_INPUT, "'%s' is not a setting of a sampler%s", word, hint);
}

bool agoge_sampler_parse(const char *text, AgogeSampler *sampler, GError **error)
{
    g_auto(GStrv) given = g_strsplit(text, ",", -1);
    int values[N_SETTINGS] = {-1, -1, -1};

    for (char **word = given; *word; word++) {
        if (!read_sampler_word(g_strstrip(*word), values, error))
            return false;
    }
    *sampler = (AgogeSampler){.normalized = values[COORDINATES] == 1,
                              .addressing = values[ADDRESSING] < 0 ? AGOGE_ADDRESS_CLAMP_TO_EDGE
                                                                   : values[ADDRESSING],
                              .linear = values[FILTER] == 1};
    if (sampler->addressing >= AGOGE_ADDRESS_REPEAT && !sampler->normalized)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "OpenCL allows %s only with normalized coordinates; add 'normalized'",
                          sampler_words[first_word[ADDRESSING] + sampler->addressing]);
    return true;
}

char *agoge_sampler_to_text(AgogeSampler sampler)
{
    return g_strjoin(",", sampler_words[first_word[COORDINATES] + sampler.normalized],
                     sampler_words[first_word[ADDRESSING] + sampler.addressing],
                     sampler_words[first_word[FILTER] + sampler.linear], NULL);
}

/* The only place where a plan reads a file. */
static AgogeArray *load_file(AgogeDraft *draft, const AgogeParam *param, const char *path,
                             GError **error)
{
    AgogeReadRequest request =
        agoge_make_read_request(draft->request->settings, param->name, param, path);

    request.notes = draft->notes;
    request.other_files = draft->files;
    g_ptr_array_add(draft->files, g_strdup(path));
    return agoge_picture_cache_load(draft->request->pictures, &request, error);
}

static bool holds_indices(const AgogeParam *param, const AgogeArray *array)
{
    return agoge_array_get_flags(array) & AGOGE_ARRAY_INDICES &&
           param->access != AGOGE_ACCESS_WRITE_ONLY;
}

static AgogeArray *apply_resize(AgogeDraft *draft, const AgogeParam *param, AgogeArray *array,
                                GError **error)
{
    AgogeResize resize =
        agoge_settings_get_options_of(draft->request->settings, param->name)->resize;
    if (!resize.width)
        return agoge_array_ref(array);
    if (holds_indices(param, array) && resize.filter != AGOGE_FILTER_NEAREST)
        return agoge_fail_null(
            error, AGOGE_ERROR_INPUT,
            "a palette's indices cannot be blended; end %s with :nearest, or take its "
            "colours with %s %s=r8 or rgb8",
            agoge_word_setter("resize"), agoge_word_setter("format"), param->name);
    return agoge_array_resize(array, resize.width, resize.height, resize.filter, error);
}

/* Only the shape counts for an output, so its values need not fit, and are not even looked at. */
static AgogeArray *blank_like(AgogeArray *array, const AgogeType *type, GError **error)
{
    const AgogeType *own = agoge_array_get_type(array);
    if (own->kind != AGOGE_TYPE_NUMBER || type->kind != AGOGE_TYPE_NUMBER || own == type)
        return agoge_array_ref(array);

    AgogeArray *blank = agoge_array_new(agoge_type_number(type->scalar, own->width),
                                        agoge_array_get_shape(array), error);
    if (blank)
        agoge_array_set_flags(blank, agoge_array_get_flags(array) & ~AGOGE_ARRAY_UNIT_RANGE);
    return blank;
}

static AgogeArray *fit_buffer(AgogeDraft *draft, AgogeDraftArgument *argument, AgogeArray *array,
                              GError **error)
{
    const AgogeParam *param = argument->param;
    g_autoptr(AgogeArray) source = NULL;

    if (holds_indices(param, array) && argument->format.channels == 0)
        agoge_diagnostics_add_with(draft->notes,
                                   &(AgogeDiagnostic){.argument = param->name, .remedy = "format"},
                                   "'%s' gets the indices into its picture's palette; add %s %s=r8 "
                                   "or rgb8 for the colours, or r8ui to confirm the indices",
                                   param->name, agoge_word_setter("format"), param->name);
    if (param->access == AGOGE_ACCESS_WRITE_ONLY)
        source = blank_like(array, param->type, error);
    else if (argument->format.channels > 0 && agoge_array_get_flags(array) & AGOGE_ARRAY_PICTURE)
        source = agoge_picture_reformat(array, argument->format, false, draft->notes, error);
    else
        source = agoge_array_ref(array);
    return source ? agoge_value_fit(source, param->type, draft->notes, error) : NULL;
}

static bool take_scalar(AgogeDraftArgument *argument, AgogeArray *array, GError **error)
{
    const AgogeType *type = argument->param->type;
    g_autoptr(AgogeArray) converted = agoge_array_convert(array, type, error);
    if (!converted)
        return false;

    size_t length = agoge_array_get_length(converted);
    bool may_be_decimal = length == 2 && type->kind == AGOGE_TYPE_NUMBER && type->width == 1 &&
                          agoge_scalar_is_float(type->scalar);
    if (length != 1)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "it takes one %s, but %zu were given%s",
                          type->name, length,
                          may_be_decimal ? "; decimals are written with a point" : "");
    argument->data = agoge_array_view(converted, type, &(AgogeShape){0}, 0);
    return true;
}

static bool check_not_empty(const AgogeShape *shape, GError **error)
{
    return agoge_shape_get_length(shape) > 0 ||
           agoge_fail(error, AGOGE_ERROR_INPUT,
                      "the value is empty, and OpenCL needs at least one element");
}

/* The contents are decided already, and the shape gets the same reason. */
static void take_shape(AgogeDraftArgument *argument, const AgogeShape *shape)
{
    agoge_draft_set_shape(argument, shape, argument->contents.origin, "%s", argument->contents.why);
}

static void tell_axes(AgogeDraftArgument *argument)
{
    AgogeArrayForm form = {NULL, argument->shape, argument->flags, argument->calibration};
    bool has_names = false;

    if (argument->param->kind == AGOGE_KIND_IMAGE)
        form.flags = 0;
    for (unsigned axis = 0; axis < form.shape.rank; axis++)
        has_names |= form.calibration.axes[axis].name != NULL;

    g_autofree char *axes = has_names ? agoge_form_describe_axes(&form) : NULL;
    if (axes)
        agoge_choice_set(&argument->sizing, argument->contents.origin, "its axes are %s", axes);
}

static bool take_data(AgogeDraft *draft, AgogeDraftArgument *argument, AgogeArray *array,
                      GError **error)
{
    const AgogeParam *param = argument->param;
    if (param->kind == AGOGE_KIND_SCALAR)
        return take_scalar(argument, array, error);
    if (!check_not_empty(agoge_array_get_shape(array), error))
        return false;

    g_autoptr(AgogeArray) resized = apply_resize(draft, param, array, error);
    AgogeShape shape = {0};
    if (!resized)
        return false;
    argument->data = param->kind == AGOGE_KIND_IMAGE
                         ? agoge_draft_fit_image(draft, argument, resized, &shape, error)
                         : fit_buffer(draft, argument, resized, error);
    if (!argument->data)
        return false;

    if (param->kind == AGOGE_KIND_BUFFER) {
        shape = *agoge_array_get_shape(argument->data);
        argument->flags |= agoge_array_get_flags(argument->data);
    }
    argument->calibration = agoge_calibration_reshape(agoge_array_get_calibration(resized),
                                                      agoge_array_get_shape(resized), &shape);
    take_shape(argument, &shape);
    tell_axes(argument);
    return true;
}

/* An output keeps a caller's memory, so that the result lands there. */
static void keep_only_shape(AgogeDraftArgument *argument, const AgogeArray *callers)
{
    if (argument->data != callers || argument->param->kind == AGOGE_KIND_IMAGE)
        g_clear_pointer(&argument->data, agoge_array_unref);
    argument->generator.kind = AGOGE_GENERATE_ZEROS;
    agoge_choice_set(&argument->contents, argument->contents.origin,
                     "an output, so it starts as zeros");
}

bool agoge_draft_take_array(AgogeDraft *draft, AgogeDraftArgument *argument, AgogeArray *array,
                            GError **error)
{
    const AgogeParam *param = argument->param;
    if (!agoge_draft_is_array(argument) && param->kind != AGOGE_KIND_SCALAR)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "it takes %s, not an array",
                          param->kind == AGOGE_KIND_LOCAL ? "a length" : "a sampler's settings");

    agoge_choice_set(&argument->contents, AGOGE_ORIGIN_GIVEN, "given");
    if (!take_data(draft, argument, array, error))
        return false;
    if (param->kind == AGOGE_KIND_SCALAR)
        agoge_draft_set_data(argument, argument->data, AGOGE_ORIGIN_GIVEN, "given");
    else if (agoge_draft_takes_only_shape(draft, param) && agoge_array_get_data(array))
        keep_only_shape(argument, array);
    return true;
}

static bool take_generated_scalar(AgogeDraftArgument *argument, const AgogeValue *value,
                                  GError **error)
{
    const AgogeType *type = argument->param->type;
    if (value->like || agoge_shape_get_length(&value->shape) != 1)
        return agoge_fail(error, AGOGE_ERROR_INPUT, "it takes one %s, not an array", type->name);
    argument->data = agoge_generator_make(&value->generator, type, &(AgogeShape){0}, error);
    return argument->data != NULL;
}

static bool take_generator(AgogeDraft *draft, AgogeDraftArgument *argument, AgogeValue *value,
                           GError **error)
{
    const AgogeParam *param = argument->param;
    if (param->kind == AGOGE_KIND_SCALAR)
        return take_generated_scalar(argument, value, error);
    if (!check_not_empty(&value->shape, error) ||
        (value->like && !agoge_kernel_find_param(draft->kernel, value->like, error)))
        return false;
    if (param->kind == AGOGE_KIND_IMAGE && value->shape.rank > agoge_param_get_image_rank(param))
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "%s has %u sizes, but %u were given; set its channels with %s",
                          param->type_name, agoge_param_get_image_rank(param), value->shape.rank,
                          agoge_word_setter("format"));

    argument->generator = value->generator;
    value->generator.element = NULL;
    argument->like = g_steal_pointer(&value->like);
    if (value->shape.rank > 0)
        take_shape(argument, &value->shape);
    return true;
}

/* A mark's file lies beside the source that names it. */
static char *resolve_path(const AgogeDraftArgument *argument, const char *path)
{
    const char *source = argument->param->place.file;
    if (argument->contents.origin != AGOGE_ORIGIN_MARK || !source || g_path_is_absolute(path))
        return g_strdup(path);
    g_autofree char *folder = g_path_get_dirname(source);
    return g_build_filename(folder, path, NULL);
}

static bool take_value(AgogeDraft *draft, AgogeDraftArgument *argument, AgogeValue *value,
                       GError **error)
{
    if (value->data)
        return take_data(draft, argument, value->data, error);
    if (!value->path)
        return take_generator(draft, argument, value, error);

    g_autofree char *path = resolve_path(argument, value->path);
    g_autoptr(AgogeArray) loaded = load_file(draft, argument->param, path, error);
    argument->is_from_file = true;
    return loaded && take_data(draft, argument, loaded, error);
}

/* Once a run has started, its files may be edited or gone. */
static bool take_earlier_file(const AgogeDraft *draft, AgogeDraftArgument *argument)
{
    size_t index = argument->param->index;
    const AgogePlan *plan = draft->request->passed ? draft->request->passed[index].earlier : NULL;
    const AgogeDraftArgument *earlier = plan ? agoge_plan_get_drafted(plan, index) : NULL;

    if (!earlier || !earlier->is_from_file || g_strcmp0(earlier->spelling, argument->spelling) != 0)
        return false;
    argument->is_from_file = true;
    argument->data = earlier->data ? agoge_array_ref(earlier->data) : NULL;
    argument->flags = earlier->flags;
    argument->calibration = earlier->calibration;
    argument->format = earlier->format;
    if (agoge_draft_is_array(argument))
        take_shape(argument, &earlier->shape);
    return true;
}

static bool read_local_length(AgogeDraftArgument *argument, const char *text, GError **error)
{
    AgogeShape shape;
    const char *sizes = g_str_has_prefix(text, "zeros:") ? text + strlen("zeros:") : text;

    if (!agoge_shape_parse(sizes, &shape, NULL) || agoge_shape_get_length(&shape) == 0)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "local memory takes its length in elements, such as 256, not '%s'", text);
    take_shape(argument, &shape);
    return true;
}

static bool take_null(const AgogeDraft *draft, AgogeDraftArgument *argument, GError **error)
{
    static const char *const options[] = {"output", "frames", "picture", "expect", "resize"};

    if (argument->param->kind != AGOGE_KIND_BUFFER)
        return agoge_fail(error, AGOGE_ERROR_INPUT,
                          "only a global or constant pointer can be null");
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        if (agoge_settings_get_named(draft->request->settings, options[i], argument->param->name))
            return agoge_fail(error, AGOGE_ERROR_INPUT, "it is null, so --%s has no array to take",
                              options[i]);
    }
    argument->is_null = true;
    argument->sizing.origin = AGOGE_ORIGIN_DEFAULT;
    return true;
}

/* The numbers in `image=1,2,3` are grey pixels, and those in `image=fill:1,0,0,1` are one pixel. */
static const AgogeType *get_written_type(const AgogeDraftArgument *argument, const char *text)
{
    if (argument->param->kind != AGOGE_KIND_IMAGE)
        return argument->param->type;
    unsigned channels = argument->format.channels ? argument->format.channels : 4;
    return agoge_image_get_pixel_type(argument->param,
                                      g_str_has_prefix(text, "fill:") ? channels : 1);
}

bool agoge_draft_read_value(AgogeDraft *draft, AgogeDraftArgument *argument, const char *text,
                            AgogeOrigin origin, GError **error)
{
    const AgogeParam *param = argument->param;

    argument->spelling = g_strdup(text);
    agoge_choice_set(&argument->contents, origin,
                     origin == AGOGE_ORIGIN_MARK ? "from its value mark" : "given");
    if (agoge_value_is_null(text))
        return take_null(draft, argument, error);
    if (param->kind == AGOGE_KIND_SAMPLER)
        return agoge_sampler_parse(text, &argument->sampler, error);
    if (param->kind == AGOGE_KIND_LOCAL)
        return read_local_length(argument, text, error);

    /* For a `symbol` char, `c=A` and `c=7` are characters. `c=65` is too long, so it is a code. */
    bool is_code = param->kind == AGOGE_KIND_SCALAR && strlen(text) > param->type->size &&
                   agoge_is_number(text);
    g_auto(AgogeValue) value = {0};
    if (!take_earlier_file(draft, argument) &&
        !(agoge_value_read(text, get_written_type(argument, text), param->name,
                           param->is_symbol && !is_code, &value, error) &&
          take_value(draft, argument, &value, error)))
        return false;

    if (agoge_draft_is_array(argument) && agoge_draft_takes_only_shape(draft, param)) {
        if (agoge_is_number(text))
            agoge_diagnostics_add(draft->notes, AGOGE_SEVERITY_WARNING, NULL,
                                  "%s=%s makes an output of one element; for a length, write "
                                  "%s=zeros:%s",
                                  param->name, text, param->name, text);
        keep_only_shape(argument, NULL);
    }
    return true;
}
