/* The sizes of the arrays that were not given: as far as the kernel reaches into them. */
#include "infer/reading.h"
#include "model/array.h"
#include "model/diagnostic.h"
#include "model/wording.h"

/* An index from unknown values that stays below this is bounded by design, not by its type. */
#define MAX_BLIND_LENGTH ((int64_t)1 << 20)
#define MAX_LENGTH ((int64_t)1 << 34)
#define MAX_MISSING_ROWS 8

typedef struct {
    AgogeInterval bytes; /* of the accesses that have an end */
    const AgogeBodyAccess *farthest;
    const AgogeBodyAccess *endless; /* one that has none, or NULL */
    bool has_seen_data, is_capped;
    bool is_scattered; /* where it goes depends on values */
} Reach;

static AgogeInterval measure_access(AgogeReading *reading, const AgogeBodyAccess *access,
                                    Reach *reach)
{
    AgogeScene *scene = reading->scene;
    int64_t element = agoge_reading_get_memory(reading, access)->element_size;
    AgogeInputs inputs = scene->inputs[access->offset];
    AgogeGoal goal = {access};
    AgogeInterval range = agoge_goal_get_range(scene, &goal);

    reach->is_scattered |= inputs.has_data || inputs.has_unknown;
    if (range.high / element >= MAX_BLIND_LENGTH &&
        agoge_scene_get_access_inputs(scene, access).has_data) {
        agoge_scene_set_reads_data(scene, true);
        AgogeInterval seen = agoge_goal_get_range(scene, &goal);
        agoge_scene_set_reads_data(scene, false);
        reach->has_seen_data |= seen.high < range.high;
        return seen;
    }
    return range;
}

/* An index that nothing bounds reaches about as far as its type does, far beyond the data. */
static bool is_endless(const AgogeReading *reading, const AgogeBodyAccess *access, AgogeWide last)
{
    AgogeInputs inputs = agoge_scene_get_access_inputs(reading->scene, access);
    const AgogeSceneMemory *largest = agoge_reading_find_largest(reading);
    AgogeWide items = 1;
    for (unsigned d = 0; d < 3; d++)
        items *= MIN(agoge_scene_get(reading->scene, d), AGOGE_VAST);
    AgogeWide plausible = 64 * MAX(items, largest ? largest->size / largest->element_size : 0);
    if (last >= MAX_LENGTH || (last >= INT32_MAX - 1 && last > plausible))
        return true;
    return (inputs.has_unknown || inputs.has_data) && last > MAX(plausible, 256 * MAX_BLIND_LENGTH);
}

/* `min(unknown, h - 1) * w` has no end only because a vast negative number would wrap around. */
static bool is_capped(AgogeReading *reading, const AgogeBodyAccess *access, AgogeInterval *range)
{
    AgogeSum sum = agoge_sum_expand(reading->scene, access->offset);
    range->high = agoge_goal_get_highest(reading->scene, &(AgogeGoal){access, &sum});
    return range->high >= 0 && !is_endless(reading, access, range->high);
}

static Reach measure(AgogeReading *reading, size_t index, unsigned axis)
{
    Reach reach = {{1, 0}};
    for_each_access (access, reading->facts) {
        if (access->memory != index || access->axis != axis)
            continue;
        AgogeInterval range = measure_access(reading, access, &reach);
        if (range.high < 0)
            continue;
        int64_t element = reading->scene->memories[index].element_size;
        bool has_end = !is_endless(reading, access, range.high / element);
        if (!has_end && !is_capped(reading, access, &range)) {
            reach.endless = access;
            continue;
        }
        reach.is_capped |= !has_end;
        range = (AgogeInterval){MAX(range.low, 0), range.high + access->size - 1};
        if (!reach.farthest || range.high > reach.bytes.high)
            reach.farthest = access;
        reach.bytes = agoge_interval_join(reach.bytes, range);
    }
    return reach;
}

/* Whether the rows of `layout` are rows of `shape` too. Their number may differ. */
static bool has_same_rows(const AgogeShape *layout, const AgogeShape *shape)
{
    return agoge_axes_are_merged(layout->size, layout->rank - 1, shape->size, shape->rank);
}

/* Whether an output that is written from `first` up to `length` has the shape of `model`, an input.
 * A stencil that leaves out the border still has an output as large as its input. */
static bool is_like(const AgogeShape *model, const AgogeShape *layout, int64_t first,
                    int64_t length)
{
    int64_t size = (int64_t)agoge_shape_get_length(model);
    /* Writing two or more numbers at a time along the rows of the model adds no axis. */
    bool has_pairs = layout->rank == model->rank + 1 && layout->size[0] <= AGOGE_MAX_CHANNELS;
    if (model->rank > 1 && !has_same_rows(layout, model))
        return length == size && has_pairs && has_same_rows(model, layout);
    if (length == size || (length + first == size && first < length))
        return true;
    int64_t row = (int64_t)(agoge_shape_get_length(layout) / layout->size[layout->rank - 1]);
    if (layout->rank == 1 && model->rank > 1 && first > 0)
        return length < size && size - length <= (int64_t)model->size[0] + 1;
    /* A kernel that writes only above the diagonal of a square leaves out the last row. */
    if (first == 1 && size == row * row && length == size - row)
        return true;
    return layout->rank > 1 && length < size && length % row != 0 && size % row == 0 &&
           size - length < MIN(MAX_MISSING_ROWS * row, length);
}

/* Splits an axis of w * h elements into w and h, if the model has such planes. */
static bool split_plane(const AgogeShape *model, const AgogeShape *layout, AgogeShape *shape)
{
    for (unsigned first = 0; first < 2 && model->rank == 3 && layout->rank == 2; first++) {
        size_t width = model->size[first], height = model->size[first + 1];
        if (layout->size[0] == width * height)
            *shape = (AgogeShape){3, {width, height, layout->size[1]}};
        else if (layout->size[1] == width * height && first == 0)
            *shape = (AgogeShape){3, {layout->size[0], width, height}};
        else
            continue;
        return true;
    }
    return false;
}

/* The shape of an input with one axis more or less, if the accesses agree with that: a picture
 * without its channels, a stack without its slices, or a grey picture with channels added. */
static bool follow_loosely(const AgogeShape *given, const AgogeShape *layout, int64_t length,
                           AgogeShape *shape)
{
    size_t size = agoge_shape_get_length(given);
    if (given->rank < 2 || given->rank == AGOGE_MAX_RANK || size == 0)
        return false;
    if (given->rank > 2 && size == given->size[0] * length)
        *shape = agoge_shape_without_first_axis(given);
    else if (given->rank == 3 && size == given->size[2] * length)
        *shape = (AgogeShape){2, {given->size[0], given->size[1]}};
    else if (split_plane(given, layout, shape))
        return true;
    else if (length % size == 0 && length / size <= AGOGE_MAX_CHANNELS && layout->rank == 2 &&
             layout->size[0] == length / size)
        *shape = agoge_shape_with_first_axis(given, length / size);
    else
        return false;
    return has_same_rows(layout, shape);
}

/* The bytes by which an access moves when a decided slot grows by one. */
static int64_t measure_step(AgogeScene *scene, const AgogeBodyAccess *access, unsigned slot)
{
    AgogeInterval value = scene->slots.values[slot];
    if (!agoge_interval_is_point(value) || value.low > AGOGE_VAST)
        return 0;
    int64_t before = agoge_sum_expand(scene, access->offset).constant;
    agoge_scene_try(scene, slot, (int64_t)value.low + 1);
    int64_t after = agoge_sum_expand(scene, access->offset).constant;
    agoge_scene_try(scene, slot, (int64_t)value.low);
    return after - before;
}

/* For `out[layer * area + i]`, where the user gives the layer: an input that has layers of the same
 * size, and so tells how many there are. NULL if there is none. */
static const AgogeDraftArgument *find_stack(AgogeReading *reading, const AgogeBodyAccess *access,
                                            int64_t length)
{
    AgogeScene *scene = reading->scene;
    uint64_t passed =
        scene->inputs[access->offset].slots & AGOGE_ARGUMENT_SLOTS & ~reading->facts->limits;
    for_each_slot (slot, passed) {
        int64_t layer = measure_step(scene, access, slot) /
                        agoge_reading_get_memory(reading, access)->element_size;
        for_each_access (other, reading->facts) {
            const AgogeSceneMemory *input = agoge_reading_get_memory(reading, other);
            if (agoge_memory_has_rows(input) && scene->inputs[other->offset].slots >> slot & 1 &&
                agoge_memory_get_row(input, input->shape.rank - 1) / input->element_size == layer &&
                input->size / input->element_size >= length)
                return input->argument;
        }
    }
    return NULL;
}

static AgogeShape choose_shape(AgogeReading *reading, AgogeDraftArgument *argument,
                               const Reach *reach, const AgogeDraftArgument **model)
{
    const AgogeDraft *draft = &reading->draft;
    int64_t element = (int64_t)argument->param->type->size;
    int64_t first = reach->bytes.low / element, length = reach->bytes.high / element + 1;
    if (argument->param->kind == AGOGE_KIND_LOCAL)
        return (AgogeShape){1, {length}};

    agoge_scene_set_reads_data(reading->scene, reach->has_seen_data);
    AgogeShape layout = agoge_find_layout(reading, argument->param->index, length), shape;
    agoge_scene_set_reads_data(reading->scene, false);
    for (int is_exact = 1; is_exact >= 0 && !reach->is_scattered; is_exact--)
        for_each_in (unsigned, index, reading->facts->arrays) {
            *model = &draft->arguments[*index];
            if (!agoge_draft_is_array(*model) || reading->scene->memories[*index].shape.rank == 0)
                continue;
            if (is_exact && is_like(&(*model)->shape, &layout, first, length))
                return (*model)->shape;
            if (!is_exact && follow_loosely(&(*model)->shape, &layout, length, &shape))
                return shape;
        }
    *model = find_stack(reading, reach->farthest, length);
    if (*model)
        return (*model)->shape;

    /* If the writes start at (1, 1) and end one short of a row's end, add a border below too. */
    int64_t row = (int64_t)(agoge_shape_get_length(&layout) / layout.size[layout.rank - 1]);
    if (first < length && first % row != 0 && (length + first) % row == 0 && !reach->is_scattered)
        layout.size[layout.rank - 1] = (length + first) / row;

    return layout;
}

static void inherit_flags(const AgogeReading *reading, AgogeDraftArgument *argument)
{
    const AgogeSceneMemory *largest = agoge_reading_find_largest(reading);
    const AgogeShape *shape = &argument->shape;
    if (!largest || !(largest->argument->flags & AGOGE_ARRAY_PICTURE) || shape->rank < 2 ||
        argument->param->type->kind != AGOGE_TYPE_NUMBER)
        return;
    bool is_grey_stack = !(largest->argument->flags & AGOGE_ARRAY_CHANNELS) &&
                         agoge_shape_equal(shape, &largest->shape);
    bool has_channels = !is_grey_stack && shape->rank == 3 &&
                        shape->size[0] <= AGOGE_MAX_CHANNELS && argument->param->type->width == 1;
    if (has_channels || shape->rank == 2)
        argument->flags |= AGOGE_ARRAY_PICTURE | (has_channels ? AGOGE_ARRAY_CHANNELS : 0);
}

static void note_guess(const AgogeReading *reading, const AgogeDraftArgument *argument)
{
    const AgogeParam *param = argument->param;
    AgogeDiagnostic facts = {param->place, .argument = param->name, .remedy = "size"};

    agoge_diagnostics_add_with(reading->draft.notes, &facts, "the size of '%s' is %s", param->name,
                               argument->sizing.why);
}

/* For an array with an index that nothing bounds. */
static void guess_shape(AgogeReading *reading, AgogeDraftArgument *argument, const Reach *reach)
{
    const AgogeParam *param = argument->param;
    const AgogeSceneMemory *largest = agoge_reading_find_largest(reading);
    bool is_local = param->kind == AGOGE_KIND_LOCAL;
    AgogeShape shape = is_local ? reading->draft.local : reading->draft.global;
    const char *like = is_local ? "one element for each work-item of a group" : "the grid's shape";

    if (is_local && shape.rank == 0)
        return;
    if (!is_local && largest &&
        agoge_shape_get_length(&largest->shape) >= agoge_shape_get_length(&shape)) {
        shape = largest->shape;
        like = "the shape of the largest input";
    }
    size_t length = reach->farthest ? reach->bytes.high / param->type->size + 1 : 0;
    if (is_local || length > agoge_shape_get_length(&shape))
        shape = (AgogeShape){1, {MAX(length, agoge_shape_get_length(&shape))}};
    agoge_draft_set_shape(
        argument, &shape, AGOGE_ORIGIN_GUESSED,
        "a guess, since nothing bounds the index at %s: %s%s",
        agoge_describe(reading, reach->endless, "{line}"), like,
        agoge_word_advice(is_local ? AGOGE_ADVICE_SET_LENGTH : AGOGE_ADVICE_SET_OUTPUT_SHAPE,
                          param->name));
    if (param->use != AGOGE_USE_READ)
        note_guess(reading, argument);
}

/* A sort by counting writes `out[count]`, where count is how many of n elements are smaller. That
 * seems to reach n, but stays below it, so the output is guessed to have n elements. */
static bool guess_permutation(AgogeReading *reading, AgogeDraftArgument *argument,
                              const Reach *reach)
{
    const AgogeParam *param = argument->param;
    const AgogeSceneMemory *largest = agoge_reading_find_largest(reading);
    if (param->kind != AGOGE_KIND_BUFFER || param->use != AGOGE_USE_WRITTEN || !largest ||
        !reading->scene->inputs[reach->farthest->offset].has_unknown ||
        reach->bytes.high / param->type->size != agoge_shape_get_length(&largest->shape))
        return false;
    agoge_draft_set_shape(argument, &largest->shape, AGOGE_ORIGIN_GUESSED,
                          "a guess: the shape of '%s', though %s might write one further%s",
                          largest->name, agoge_describe(reading, reach->farthest, "{line}"),
                          agoge_word_advice(AGOGE_ADVICE_SET_OUTPUT_SHAPE, param->name));
    note_guess(reading, argument);
    return true;
}

static void solve_image(AgogeReading *reading, AgogeDraftArgument *image)
{
    AgogeShape shape = {agoge_param_get_image_rank(image->param)};
    Reach reach = {0};
    for (unsigned axis = 0; axis < shape.rank; axis++) {
        reach = measure(reading, image->param->index, axis);
        if (reach.endless || !reach.farthest)
            return;
        shape.size[axis] = (size_t)reach.bytes.high + 1;
    }
    /* One that has the size of an input keeps it, unless it is a crop. */
    bool is_crop = 2 * agoge_shape_get_length(&shape) <= agoge_shape_get_length(&image->shape) &&
                   reading->draft.grid.origin == AGOGE_ORIGIN_INFERRED;
    if (reach.farthest && (agoge_choice_is_open(&image->sizing) || is_crop))
        agoge_draft_set_shape(image, &shape, AGOGE_ORIGIN_INFERRED, "as far as %s writes",
                              agoge_describe(reading, reach.farthest, "{line}"));
}

void agoge_solve_shape(AgogeReading *reading, size_t index)
{
    AgogeDraftArgument *argument = &reading->draft.arguments[index];
    if (argument->param->kind == AGOGE_KIND_IMAGE) {
        if (argument->param->use == AGOGE_USE_WRITTEN)
            solve_image(reading, argument);
        return;
    }
    Reach reach = measure(reading, index, 0);
    if (reach.endless)
        guess_shape(reading, argument, &reach);
    else if (!reach.farthest && argument->param->kind == AGOGE_KIND_BUFFER &&
             argument->param->use & ~AGOGE_USE_READ)
        agoge_diagnostics_add(reading->draft.notes, AGOGE_SEVERITY_NOTE, &argument->param->place,
                              "no work-item of this launch writes to '%s'", argument->param->name);
    if (reach.endless || !reach.farthest || guess_permutation(reading, argument, &reach))
        return;

    const AgogeDraftArgument *model = NULL;
    AgogeShape shape = choose_shape(reading, argument, &reach, &model);
    const char *like =
        model ? agoge_describe(reading, NULL, ", shaped after '%s'", model->param->name) : "";
    agoge_draft_set_shape(argument, &shape, AGOGE_ORIGIN_INFERRED, "as far as %s %s%s%s%s",
                          agoge_describe(reading, reach.farthest, "{line}"),
                          reach.farthest->use == AGOGE_USE_READ ? "reads" : "writes",
                          reach.has_seen_data ? " with these data" : "",
                          reach.is_capped ? " unless the index overflows" : "", like);
    inherit_flags(reading, argument);
}

/* The dimensions of the grid that move along the first axis of an image. */
static unsigned find_first_axis(AgogeReading *reading, size_t index)
{
    unsigned dimensions = 0;
    for_each_access (access, reading->facts)
        if (access->memory == index && access->axis == 0)
            dimensions |= reading->scene->inputs[access->offset].groups;
    return dimensions;
}

/* The pixels that one work-item steps along an axis: 2 for `2 * x`, 0.5 for `x / 2`. It is 0 unless
 * all accesses agree. */
static double find_pace(AgogeReading *reading, size_t index, unsigned axis)
{
    const AgogeNode *nodes = reading->scene->body->nodes;
    double pace = 0;
    for_each_access (access, reading->facts) {
        if (access->memory != index || access->axis != axis)
            continue;
        AgogeSum sum = agoge_sum_expand(reading->scene, access->offset);
        double own = 0;
        for_each_term (term, &sum) {
            const AgogeNode *node = &nodes[term->factors[0]];
            if (term->n_factors > 1 || !term->inputs.groups || term->coefficient < 1)
                continue;
            AgogeInterval by = {0};
            if (node->op == AGOGE_OP_DIVIDE && !agoge_inputs_vary(reading->scene->inputs[node->b]))
                by = agoge_scene_evaluate_uniform(reading->scene, node->b);
            if (node->op == AGOGE_OP_GLOBAL_ID)
                own = (double)term->coefficient;
            else if (agoge_interval_is_point(by) && by.low > 0 &&
                     nodes[nodes[node->a].a].op == AGOGE_OP_GLOBAL_ID &&
                     nodes[node->a].op == AGOGE_OP_CAST)
                own = (double)term->coefficient / (double)by.low;
        }
        if (own == 0 || (pace != 0 && own != pace))
            return 0;
        pace = own;
    }
    return pace;
}

/* Whether the kernel scales its coordinates by something unknown, as in reading at `p * zoom`. The
 * input's size then says nothing about the output's. */
static bool hides_scale(AgogeReading *reading, size_t output, size_t input, unsigned rank)
{
    bool is_resampled = agoge_body_has_hint(reading->scene->body, AGOGE_HINT_RESAMPLED,
                                            reading->draft.arguments[input].param);
    for (unsigned axis = 0; axis < rank; axis++) {
        double written = find_pace(reading, output, axis);
        if (written != 0 && (written != 1 || is_resampled) && find_pace(reading, input, axis) == 0)
            return true;
    }
    return false;
}

static bool scale_like_kernel(AgogeReading *reading, size_t output, size_t input, AgogeShape *shape)
{
    bool is_scaled = false;
    for (unsigned axis = 0; axis < shape->rank; axis++) {
        double read = find_pace(reading, input, axis), written = find_pace(reading, output, axis);
        if (read == 0 || written == 0 || read == written)
            continue;
        double size = (double)shape->size[axis] * written / read + 1e-6;
        shape->size[axis] = (size_t)CLAMP(size, 1, INT32_MAX);
        is_scaled = true;
    }
    return is_scaled;
}

/* An image takes the size of the first one that the kernel reads, turned or scaled if the kernel
 * does that. */
void agoge_size_output_images(AgogeReading *reading)
{
    AgogeDraft *draft = &reading->draft;
    const AgogeDraftArgument *model = NULL;
    for_each_in (unsigned, index, reading->facts->arrays) {
        const AgogeSceneMemory *memory = &reading->scene->memories[*index];
        if (memory->is_image && memory->size > 0 &&
            (!model || (model->param->use != AGOGE_USE_READ &&
                        memory->argument->param->use == AGOGE_USE_READ)))
            model = memory->argument;
    }
    for (size_t i = 0; model && i < draft->n_arguments; i++) {
        AgogeDraftArgument *image = &draft->arguments[i];
        if (image->param->kind != AGOGE_KIND_IMAGE || !agoge_choice_is_open(&image->sizing) ||
            image->like || image->param->size_mark ||
            agoge_param_get_image_rank(image->param) != model->shape.rank ||
            hides_scale(reading, i, model->param->index, model->shape.rank))
            continue;
        AgogeShape shape = model->shape;
        /* As bits, x is 1 and y is 2. So x runs along the rows of one image, and y of the other. */
        bool is_turned =
            shape.rank == 2 &&
            find_first_axis(reading, i) * find_first_axis(reading, model->param->index) == 2;
        if (is_turned)
            shape = (AgogeShape){2, {shape.size[1], shape.size[0]}};
        const char *change = is_turned ? ", with the axes swapped as the kernel does" : "";
        if (!is_turned && scale_like_kernel(reading, i, model->param->index, &shape))
            change = ", scaled as the kernel scales its coordinates";
        agoge_draft_set_shape(image, &shape, *change ? AGOGE_ORIGIN_INFERRED : AGOGE_ORIGIN_DEFAULT,
                              "the size of '%s'%s", model->param->name, change);
    }
}
