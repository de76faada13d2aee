/* The last resort: sizes that could not be derived are guessed, and inputs are made up. */
#include <math.h>

#include "draft/images.h"
#include "model/array.h"
#include "model/body.h"
#include "model/diagnostic.h"
#include "model/settings.h"
#include "model/signature.h"
#include "model/text.h"
#include "model/wording.h"

#define MADE_UP_SIZE 64
#define GUESSED_GROUP_SIZE 64

bool agoge_draft_mark_mentions(const AgogeDraft *draft, const char *name)
{
    for (const AgogeDraftArgument *argument = draft->arguments; argument->param; argument++)
        if (agoge_choice_is_open(&argument->sizing) &&
            agoge_expression_mentions(agoge_param_get_size_mark(argument->param), name))
            return true;
    return false;
}

/* The number 1 is harmless as a factor, a divisor, a stride and a count. */
static double make_up_number(const AgogeDraft *draft, const AgogeParam *param)
{
    const AgogeType *type = param->type;

    if (param->has_range) {
        double middle = (param->range[0] + param->range[1]) / 2;
        return agoge_scalar_is_float(type->scalar) ? middle : floor(middle);
    }
    if (type->n_enumerators > 0)
        return (double)type->enumerators[0].value;
    if (param->is_symbol)
        return 'a';
    return agoge_draft_mark_mentions(draft, param->name) ? MADE_UP_SIZE : 1;
}

static void make_up_scalar(const AgogeDraft *draft, AgogeDraftArgument *argument)
{
    const AgogeParam *param = argument->param;
    g_autofree char *why =
        g_strdup_printf("made up%s", agoge_word_advice(AGOGE_ADVICE_SET_VALUE, param->name));

    if (agoge_draft_set_number(argument, make_up_number(draft, param), AGOGE_ORIGIN_MADE_UP, why))
        return;
    g_autoptr(AgogeArray) ones = agoge_generator_make(
        &(AgogeGenerator){.kind = AGOGE_GENERATE_ONES}, param->type, &(AgogeShape){0}, NULL);
    agoge_draft_set_data(argument, ones, AGOGE_ORIGIN_MADE_UP, why);
}

void agoge_draft_choose_contents(const AgogeDraft *draft, AgogeDraftArgument *argument)
{
    const AgogeParam *param = argument->param;

    if (param->kind == AGOGE_KIND_SCALAR) {
        make_up_scalar(draft, argument);
    } else if (param->kind == AGOGE_KIND_SAMPLER) {
        agoge_sampler_parse("", &argument->sampler, NULL);
        agoge_choice_set(&argument->contents, AGOGE_ORIGIN_DEFAULT, "the default sampler");
    } else if (agoge_param_may_be_written(param)) {
        argument->generator.kind = AGOGE_GENERATE_ZEROS;
        agoge_choice_set(&argument->contents, AGOGE_ORIGIN_DEFAULT, "starts as zeros");
    } else {
        argument->generator.kind = AGOGE_GENERATE_RANDOM;
        argument->generator.seed = g_str_hash(param->name);
        argument->generator.makes_letters = param->is_symbol;
        agoge_choice_set(&argument->contents, AGOGE_ORIGIN_MADE_UP, "made up at random%s",
                         agoge_word_advice(AGOGE_ADVICE_SET_FILE, param->name));
    }
}

/* The array that others take their size from if nothing better is known, or NULL. Inputs come
 * before outputs, and what the user gave before what a mark says. */
static const AgogeDraftArgument *find_leading_array(const AgogeDraft *draft, bool must_be_image)
{
    const AgogeDraftArgument *best = NULL;
    int best_score = -1;

    for (const AgogeDraftArgument *argument = draft->arguments; argument->param; argument++) {
        if (!agoge_draft_is_array(argument) || agoge_choice_is_open(&argument->sizing) ||
            (must_be_image && argument->param->kind != AGOGE_KIND_IMAGE))
            continue;
        int score = 2 * (argument->sizing.origin == AGOGE_ORIGIN_GIVEN) +
                    (argument->param->access != AGOGE_ACCESS_WRITE_ONLY);
        if (score > best_score) {
            best = argument;
            best_score = score;
        }
    }
    return best;
}

static void guess_grid_from_arrays(AgogeDraft *draft)
{
    const AgogeDraftArgument *leader = find_leading_array(draft, false);
    if (!agoge_choice_is_open(&draft->grid) || !leader)
        return;

    AgogeShape extent = agoge_draft_get_extent(leader);
    AgogeShape global = agoge_shape_with_rank(&extent, CLAMP(extent.rank, 1, 3));
    for (unsigned axis = 0; axis < MIN(global.rank, draft->offset.rank); axis++) {
        if (global.size[axis] > draft->offset.size[axis])
            global.size[axis] -= draft->offset.size[axis];
    }
    agoge_draft_set_grid(draft, &global, AGOGE_ORIGIN_GUESSED, "a guess: the shape of '%s'%s%s",
                         leader->param->name, draft->offset.rank ? ", less the offset" : "",
                         agoge_word_advice(AGOGE_ADVICE_SET_OPTION, agoge_word_setter("global")));
    if (extent.rank < leader->shape.rank)
        agoge_diagnostics_add_with(
            draft->notes, &(AgogeDiagnostic){.argument = leader->param->name, .remedy = "format"},
            "'%s' holds %zu numbers for each pixel, and the grid counts pixels; for "
            "one grey number each, %s",
            leader->param->name, leader->shape.size[0],
            agoge_word_advice(AGOGE_ADVICE_MAKE_GREY, leader->param->name));
}

static void guess_grid_from_nothing(AgogeDraft *draft)
{
    static const size_t side_by_rank[] = {[1] = 1024, [2] = 512, [3] = 64};
    AgogeShape global = {.rank = MAX(1, MAX(draft->local.rank, draft->offset.rank))};

    for (AgogeDraftArgument *argument = draft->arguments; argument->param; argument++) {
        const AgogeParam *param = argument->param;
        if (param->kind == AGOGE_KIND_IMAGE)
            global.rank = MAX(global.rank, agoge_param_get_image_rank(param));
    }
    for (unsigned axis = 0; axis < global.rank; axis++) {
        size_t step = axis < draft->local.rank ? draft->local.size[axis] : 1;
        global.size[axis] = (side_by_rank[global.rank] + step - 1) / step * step;
    }
    agoge_draft_set_grid(draft, &global, AGOGE_ORIGIN_GUESSED,
                         "a guess, since nothing has a size%s",
                         agoge_word_advice(AGOGE_ADVICE_SET_OPTION, agoge_word_setter("global")));
}

/* A size mark on the local size needs one, and the driver does not tell its choice. */
static void choose_group(AgogeDraft *draft)
{
    AgogeShape local = {0};
    if (!agoge_draft_mark_mentions(draft, "local")) {
        agoge_draft_set_local(draft, &local, AGOGE_ORIGIN_DEFAULT, "chosen at the launch");
        return;
    }

    size_t room = MIN(GUESSED_GROUP_SIZE, agoge_draft_get_max_group_size(draft));
    for (; local.rank < draft->global.rank; local.rank++) {
        size_t size = 1;
        for (; room > 1 && draft->global.size[local.rank] % (2 * size) == 0; room /= 2)
            size *= 2;
        local.size[local.rank] = size;
    }
    agoge_draft_set_local(draft, &local, AGOGE_ORIGIN_GUESSED,
                          "a guess, since a size mark needs one%s",
                          agoge_word_advice(AGOGE_ADVICE_SET_OPTION, agoge_word_setter("local")));
}

static void guess_local_length(const AgogeDraft *draft, AgogeDraftArgument *argument)
{
    bool knows_group = draft->local.rank > 0;
    size_t length = knows_group ? agoge_shape_get_length(&draft->local)
                                : MIN(agoge_draft_get_max_group_size(draft),
                                      agoge_shape_get_length(&draft->global));

    agoge_draft_set_shape(argument, &(AgogeShape){1, {length}}, AGOGE_ORIGIN_GUESSED,
                          "a guess: one element for each work-item of %s%s",
                          knows_group ? "a group" : "the largest group",
                          agoge_word_advice(AGOGE_ADVICE_SET_LENGTH, argument->param->name));
}

static void guess_shape(const AgogeDraft *draft, AgogeDraftArgument *argument)
{
    const AgogeParam *param = argument->param;
    const AgogeDraftArgument *leader = find_leading_array(draft, true);

    if (param->kind == AGOGE_KIND_LOCAL) {
        guess_local_length(draft, argument);
        return;
    }
    if (param->kind == AGOGE_KIND_IMAGE && leader &&
        agoge_param_get_image_rank(leader->param) == agoge_param_get_image_rank(param)) {
        agoge_draft_set_shape(argument, &leader->shape, AGOGE_ORIGIN_DEFAULT, "the size of '%s'",
                              leader->param->name);
        return;
    }

    AgogeShape shape = draft->global;
    for (unsigned axis = 0; axis < MIN(shape.rank, draft->offset.rank); axis++)
        shape.size[axis] += draft->offset.size[axis];
    if (param->kind == AGOGE_KIND_BUFFER && argument->format.channels > 1 &&
        param->type->width == 1) {
        shape = agoge_shape_with_first_axis(&shape, argument->format.channels);
        argument->flags |= AGOGE_ARRAY_CHANNELS;
    }
    agoge_draft_set_shape(
        argument, &shape, AGOGE_ORIGIN_GUESSED, "a guess: the shape of the grid%s%s",
        draft->offset.rank ? " and its offset" : "",
        agoge_word_advice(agoge_param_may_be_written(param) ? AGOGE_ADVICE_SET_OUTPUT_SHAPE
                                                            : AGOGE_ADVICE_SET_INPUT_SHAPE,
                          param->name));
}

/* An array with `like:` or a size mark follows another argument, so a first round leaves it out. */
static bool guess_shapes(AgogeDraft *draft, bool includes_followers, GError **error)
{
    for (AgogeDraftArgument *argument = draft->arguments; argument->param; argument++) {
        bool is_follower = argument->like || argument->param->size_mark;
        if (!agoge_draft_follow_shapes(draft, error))
            return false;
        if (agoge_choice_is_open(&argument->sizing) && (includes_followers || !is_follower))
            guess_shape(draft, argument);
    }
    return true;
}

static bool report_made_up(AgogeDraft *draft, GError **error)
{
    bool is_allowed = agoge_settings_may_make_up_values(draft->request->settings);
    g_autoptr(GPtrArray) items = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    const char *first = NULL;

    for (const AgogeDraftArgument *argument = draft->arguments; argument->param; argument++) {
        const char *name = argument->param->name;
        if (argument->contents.origin != AGOGE_ORIGIN_MADE_UP)
            continue;
        first = first ? first : name;
        g_ptr_array_add(
            items, is_allowed ? g_strdup_printf("%s=%s", name,
                                                argument->spelling ? argument->spelling : "random")
                              : g_strdup_printf("'%s' (%s)", name, argument->param->type_name));
    }
    if (!first)
        return true;

    g_autofree char *list = agoge_join_words((const char *const *)items->pdata, "and");
    AgogeDiagnostic facts = {.argument = first, .remedy = "value"};
    if (!is_allowed)
        return agoge_draft_refuse(
            draft, error, AGOGE_ERROR_INPUT, &facts, "missing %s for %s; give %s%s",
            items->len == 1 ? "a value" : "values", list, items->len == 1 ? "one" : "each one",
            agoge_word_advice(AGOGE_ADVICE_VALUE_EXAMPLE, first));
    agoge_diagnostics_add_with(draft->notes, &facts, "made up %s%s", list,
                               agoge_word_advice(AGOGE_ADVICE_GIVE_OWN, first));
    return true;
}

/* Whether zeros would spoil the result in a buffer that the kernel changes, as they do for a
 * minimum or a product. */
static bool needs_start(const AgogeBody *body, const AgogeParam *param)
{
    bool is_unsigned = param->type && param->type->kind == AGOGE_TYPE_NUMBER &&
                       !agoge_scalar_is_float(param->type->scalar) &&
                       !agoge_scalar_is_signed(param->type->scalar);
    for_each_access (access, body) {
        if (access->memory != param->index)
            continue;
        if (access->use == AGOGE_USE_WRITTEN)
            break;
        if (access->atomic == AGOGE_ATOMIC_MIN || access->atomic == AGOGE_ATOMIC_AND ||
            (access->atomic == AGOGE_ATOMIC_MAX && !is_unsigned))
            return true;
    }
    return agoge_body_has_hint(body, AGOGE_HINT_WEIGHED, param);
}

static bool report_unsuited_zeros(AgogeDraft *draft, GError **error)
{
    const AgogeBody *body = agoge_kernel_get_body(draft->kernel);

    for (const AgogeDraftArgument *argument = draft->arguments; body && argument->param;
         argument++) {
        const AgogeParam *param = argument->param;
        if (param->kind != AGOGE_KIND_BUFFER || argument->contents.origin != AGOGE_ORIGIN_DEFAULT ||
            !needs_start(body, param))
            continue;
        g_autofree char *message = g_strdup_printf(
            "the kernel compares with or multiplies what '%s' starts as, so zeros may give a wrong "
            "result%s",
            param->name, agoge_word_advice(AGOGE_ADVICE_SET_START, param->name));
        AgogeDiagnostic facts = {param->place, .argument = param->name, .remedy = "value"};
        if (!agoge_draft_doubt(draft, &facts, message, error))
            return false;
    }
    return true;
}

static bool report_guessed_grid(AgogeDraft *draft, GError **error)
{
    if (draft->grid.origin != AGOGE_ORIGIN_GUESSED)
        return true;
    g_autofree char *sizes = agoge_shape_to_text(&draft->global);
    g_autofree char *message = g_strdup_printf(
        "nothing in the kernel or the data sets the grid, so %s is a guess%s", sizes,
        agoge_word_advice(AGOGE_ADVICE_SET_OPTION, agoge_word_setter("global")));
    AgogeDiagnostic facts = {.remedy = "global"};
    draft->is_doubtful = true;
    /* With made-up inputs any size is as good, and a kernel that only prints saves nothing. */
    bool is_made_up = false, writes = false;
    for (AgogeDraftArgument *argument = draft->arguments; argument->param; argument++) {
        is_made_up |= argument->contents.origin == AGOGE_ORIGIN_MADE_UP;
        writes |= agoge_param_may_be_written(argument->param);
    }
    if (writes && !is_made_up)
        return agoge_draft_doubt(draft, &facts, message, error);
    agoge_diagnostics_add_with(draft->notes, &facts, "%s", message);
    return true;
}

bool agoge_draft_fall_back(AgogeDraft *draft, GError **error)
{
    if (!agoge_draft_follow_shapes(draft, error))
        return false;
    guess_grid_from_arrays(draft);
    for (AgogeDraftArgument *argument = draft->arguments; argument->param; argument++)
        if (agoge_choice_is_open(&argument->contents))
            agoge_draft_choose_contents(draft, argument);
    if (!report_made_up(draft, error) || !report_unsuited_zeros(draft, error) ||
        !agoge_draft_follow_shapes(draft, error))
        return false;

    /* Made-up scalars may have given an array its size, through a mark. */
    guess_grid_from_arrays(draft);
    if (agoge_choice_is_open(&draft->grid))
        guess_grid_from_nothing(draft);
    if (agoge_choice_is_open(&draft->group))
        choose_group(draft);
    return report_guessed_grid(draft, error) && guess_shapes(draft, false, error) &&
           guess_shapes(draft, true, error);
}
