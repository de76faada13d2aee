/* Whether the accesses step through the arrays as their shapes say. */
#include "infer/verify.h"

/* The term that steps from row to row, as `y * w` does beside a smaller step `x`; or NULL. */
static const AgogeTerm *find_stride(const AgogeSum *sum)
{
    for_each_term (term, sum)
        for_each_term (inner, sum) {
            unsigned own = agoge_inputs_get_dimensions(term->inputs);
            unsigned within = agoge_inputs_get_dimensions(inner->inputs);
            bool is_row = term->sizes & AGOGE_ARGUMENT_SLOTS ||
                          (own && !(own & within) && (within || term->sizes));
            if (is_row && ABS(inner->coefficient) < ABS(term->coefficient) &&
                agoge_inputs_vary(term->inputs) && agoge_inputs_vary(inner->inputs))
                return term;
        }
    return NULL;
}

/* A stride that is no row of the array is a misfit if we chose it, and a warning if the user
 * did. */
static void check_strides(AgogeReading *reading, unsigned index)
{
    const AgogeSceneMemory *memory = &reading->scene->memories[index];
    if (!agoge_memory_has_rows(memory) || !agoge_memory_is_input(memory) ||
        agoge_reading_steps_by_rows(reading, index))
        return;
    for_each_access (access, reading->facts) {
        AgogeSum sum = agoge_sum_expand(reading->scene, access->offset);
        const AgogeTerm *term = access->memory == index ? find_stride(&sum) : NULL;
        if (!term)
            continue;
        const char *text = agoge_describe(
            reading, access,
            "{line} steps by %" G_GINT64_FORMAT " through '{array}', which has rows of %zu",
            ABS(term->coefficient) / memory->element_size, memory->shape.size[0]);
        if (term->sizes ? term->sizes & reading->chosen
                        : agoge_choice_is_open(&reading->draft.grid))
            agoge_add_misfit(reading, AGOGE_MISFIT_OTHER, access, "%s", text);
        else if (reading->facts->rank == 2 && memory->shape.rank == 2)
            reading->verdict.warning = text;
        return;
    }
}

/* A kernel for grey that is given a colour picture and its true width would fit if we chose a
 * height three times too large. This refuses that reading. */
static void check_width(AgogeReading *reading, const AgogeBodyAccess *access)
{
    const AgogeSceneMemory *memory = agoge_reading_get_memory(reading, access);
    if (!agoge_memory_has_rows(memory) || !agoge_memory_is_input(memory) ||
        !(memory->argument->flags & AGOGE_ARRAY_CHANNELS) ||
        !(reading->scene->inputs[access->guard].slots & reading->chosen))
        return;
    AgogeSum sum = agoge_sum_expand(reading->scene, access->offset);
    const AgogeTerm *term = find_stride(&sum);
    if (term && ABS(term->coefficient) > agoge_memory_get_row(memory, 1) &&
        ABS(term->coefficient) < agoge_memory_get_row(memory, 2))
        agoge_add_misfit(reading, AGOGE_MISFIT_OTHER, access,
                         "{line} steps by less than a row of '{array}'");
}

/* In elements; 0 if the place does not move. */
static int64_t find_least_step(AgogeReading *reading, const AgogeBodyAccess *access)
{
    AgogeSum sum = agoge_sum_expand(reading->scene, access->offset);
    int64_t least = 0;
    for_each_term (term, &sum)
        if (agoge_inputs_get_dimensions(term->inputs) && (!least || ABS(term->coefficient) < least))
            least = ABS(term->coefficient);
    return least / agoge_reading_get_memory(reading, access)->element_size;
}

/* Whether `a[3 * i]` or `a[4 * i]` reads a grey picture as if it had channels. A kernel that skips
 * rows by the same step only shrinks it. */
static bool takes_grey_for_colour(AgogeReading *reading, const AgogeBodyAccess *access,
                                  int64_t step)
{
    const AgogeSceneMemory *memory = agoge_reading_get_memory(reading, access);
    AgogeSum sum = agoge_sum_expand(reading->scene, access->offset);
    bool skips_rows = false;
    for_each_term (term, &sum)
        skips_rows |= ABS(term->coefficient) == step * agoge_memory_get_row(memory, 1) &&
                      reading->facts->rank > 1;
    return step > 2 && access->size == memory->element_size && !skips_rows;
}

/* RGB pixels are not read at steps of four, unless the kernel also writes in fours, and so treats
 * them as plain numbers. */
static void check_channels(AgogeReading *reading, const AgogeBodyAccess *access)
{
    const AgogeSceneMemory *memory = agoge_reading_get_memory(reading, access);
    if (!agoge_memory_has_rows(memory) || !agoge_memory_is_input(memory) ||
        !agoge_choice_is_open(&reading->draft.grid))
        return;
    bool is_grey = (memory->argument->flags & (AGOGE_ARRAY_PICTURE | AGOGE_ARRAY_CHANNELS)) ==
                       AGOGE_ARRAY_PICTURE &&
                   memory->argument->param->type->width == 1;
    int64_t channels = is_grey ? 1 : (int64_t)memory->shape.size[0];
    int64_t step = channels <= AGOGE_MAX_CHANNELS ? find_least_step(reading, access) : 0;
    if (step == 0 || step > AGOGE_MAX_CHANNELS ||
        (is_grey ? !takes_grey_for_colour(reading, access, step)
                 : step % channels == 0 || channels % step == 0))
        return;
    for_each_access (output, reading->facts)
        if (agoge_reading_is_output(reading, output) && find_least_step(reading, output) == step &&
            access->size == step * memory->element_size)
            return;
    agoge_add_misfit(reading, AGOGE_MISFIT_OTHER, access,
                     "{line} steps by %" G_GINT64_FORMAT
                     " through '{array}', which has %" G_GINT64_FORMAT " for each pixel",
                     step, channels);
}

/* Whether each axis of `coarse` is one or more axes of `fine`. */
static bool refines(const AgogeArrayAxis *fine, const AgogeArrayAxis *coarse)
{
    return agoge_axes_are_merged(coarse->memory->shape.size + coarse->first,
                                 coarse->end - coarse->first,
                                 fine->memory->shape.size + fine->first, fine->end - fine->first);
}

static const AgogeWalk *find_shared_walk(const AgogeArrayAxis *a, const AgogeArrayAxis *b)
{
    for_each_in (const AgogeWalk, walk, a->walks)
        for_each_in (const AgogeWalk, other, b->walks) {
            AgogeSum scaled = other->index;
            for (unsigned i = 0; i < scaled.n_terms; i++)
                scaled.terms[i].coefficient =
                    (int64_t)((AgogeWide)scaled.terms[i].coefficient * a->step / b->step);
            if (scaled.n_terms > 0 && agoge_sums_have_same_terms(&walk->index, &scaled))
                return walk;
        }
    return NULL;
}

/* One index must not walk two inputs of different shapes, such as 6x4 and 4x6. */
void agoge_check_shapes(AgogeReading *reading, const AgogeArrayAxis *a, const AgogeArrayAxis *b)
{
    /* Different lengths show as an overrun or an unread end elsewhere, unless a sampler hides
     * that. */
    bool differ = agoge_axis_get_size(a) == agoge_axis_get_size(b)
                      ? !refines(a, b) && !refines(b, a)
                      : agoge_axis_is_sampled(a) && agoge_axis_is_sampled(b);
    if (a->memory == b->memory || !agoge_memory_is_input(a->memory) ||
        !agoge_memory_is_input(b->memory) || !differ)
        return;
    const AgogeWalk *walk = find_shared_walk(a, b);
    uint64_t given = a->inputs.slots & reading->facts->limits & ~reading->chosen;
    if (!walk || given || !agoge_find_ours(reading, a->inputs))
        return;
    g_autofree char *first = agoge_shape_to_text(&a->memory->shape);
    g_autofree char *second = agoge_shape_to_text(&b->memory->shape);
    agoge_add_misfit(reading, AGOGE_MISFIT_OTHER, walk->access,
                     "{line} has one index for '{array}' (%s) and '%s' (%s)", first,
                     b->memory->name, second);
}

/* Of the array's axes that the kernel runs through as one, how many it gets no size for. */
static unsigned count_hidden(const AgogeReading *reading, const AgogeArrayAxis *axis,
                             const GArray *axes)
{
    unsigned parts = agoge_axis_count_parts(axis), told = 0;
    for_each_slot (slot, axis->slots & reading->chosen)
        for (unsigned i = axis->first; i < axis->end; i++)
            if (reading->grounds[slot].ground == AGOGE_GROUND_FACTOR &&
                reading->grounds[slot].value == (int64_t)axis->memory->shape.size[i]) {
                told++;
                break;
            }
    for_each_in (const AgogeArrayAxis, other, axes)
        if (agoge_axis_count_parts(other) == 1 && agoge_memory_is_input(other->memory) &&
            agoge_axis_get_size(other) == agoge_axis_get_size(axis))
            return 0;
    return parts > told + 1 ? parts - told - 1 : 0;
}

/* A read at another place than the work-item's own: shifted, clamped, or in a window. */
static const AgogeBodyAccess *find_neighbour(AgogeReading *reading, const AgogeSceneMemory *memory)
{
    const AgogeNode *nodes = reading->scene->body->nodes;
    for_each_access (access, reading->facts) {
        if (agoge_reading_get_memory(reading, access) != memory || access->use != AGOGE_USE_READ)
            continue;
        AgogeSum sum = agoge_sum_expand(reading->scene, access->offset);
        bool is_shifted = sum.constant < 0;
        for_each_term (term, &sum) {
            AgogeOp op = nodes[term->factors[0]].op;
            if (!term->inputs.groups)
                continue;
            /* `min(x, w - 1)`, `(y + 1) * w`, and the `x + dx` of a loop. */
            is_shifted |= op == AGOGE_OP_MIN || op == AGOGE_OP_MAX || op == AGOGE_OP_SELECT ||
                          op == AGOGE_OP_REMAINDER;
            is_shifted |=
                term->inputs.items && term->sizes && sum.constant >= ABS(term->coefficient);
            for_each_term (other, &sum)
                is_shifted |= op == AGOGE_OP_GLOBAL_ID && other->inputs.trips &&
                              ABS(term->coefficient) == ABS(other->coefficient);
        }
        if (is_shifted)
            return access;
    }
    return NULL;
}

void agoge_check_rows(AgogeReading *reading, const GArray *axes)
{
    reading->verdict = (AgogeVerdict){0};
    for_each_in (unsigned, index, reading->facts->arrays)
        check_strides(reading, *index);
    for_each_access (access, reading->facts)
        if (reading->verdict.misfits == 0) {
            check_width(reading, access);
            check_channels(reading, access);
        }
    for_each_in (const AgogeArrayAxis, axis, axes) {
        if (!agoge_memory_is_input(axis->memory) || axis->memory->is_image)
            continue;
        unsigned parts = agoge_axis_count_parts(axis);
        reading->verdict.unused_axes += parts > 1 ? parts - 1 : 0;
        reading->verdict.inexact += agoge_axis_has_gaps(axis) ? 1 + (axis->first > 0) : 0;
    }
}

void agoge_verify_rows(AgogeReading *reading)
{
    g_autoptr(GArray) axes = agoge_list_axes(reading);
    agoge_check_rows(reading, axes);
}

/* The planes of a hyperstack may be gone through as one stack. Whether a kernel then mixes them is
 * judged once it has a plan; see reach/calibration.h. */
static bool spans_named_planes(const AgogeArrayAxis *axis)
{
    const AgogeDraftArgument *argument = axis->memory->argument;
    bool spans = axis->first >= (argument->flags & AGOGE_ARRAY_CHANNELS ? 3 : 2);

    for (unsigned i = axis->first; i + 1 < axis->end; i++)
        spans &= agoge_scale_get_role(&argument->calibration.axes[i]) != 0;
    return spans;
}

/* A 2-D stencil could run over a stack of pictures as if it were one tall picture, but would then
 * mix the last row of each with the first of the next. */
void agoge_check_axes(AgogeReading *reading, const AgogeArrayAxis *axis, const GArray *axes)
{
    bool has_our_stride = false;
    for_each_slot (slot, axis->slots & reading->chosen)
        has_our_stride |= reading->grounds[slot].ground == AGOGE_GROUND_STRIDE;
    if (reading->facts->rank < 2 || !has_our_stride || !agoge_memory_is_input(axis->memory) ||
        axis->memory->shape.rank < 3 || count_hidden(reading, axis, axes) == 0 ||
        spans_named_planes(axis))
        return;
    const AgogeBodyAccess *access = find_neighbour(reading, axis->memory);
    if (access)
        agoge_add_misfit(
            reading, AGOGE_MISFIT_AXES, access,
            "{line} looks at neighbours in '{array}', but steps along fewer axes than it has");
}
