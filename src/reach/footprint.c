#include "reach/footprint.h"

#include "reach/reach.h"

/* The groups that hold a band, outside all loops. `band` is NULL for the whole grid. */
static AgogeBox find_groups(AgogeScene *scene, const AgogeBand *band)
{
    AgogeBox box = agoge_box_whole(scene, AGOGE_NO_LOOP);

    if (band) {
        int64_t group = agoge_scene_get(scene, AGOGE_SLOT_LOCAL + band->dimension);
        box.sides[band->dimension].low = (int64_t)band->first / group;
        box.sides[band->dimension].high = (int64_t)(band->first + band->count - 1) / group;
    }
    return box;
}

static void widen(AgogeSpan *span, const AgogeSpan *more)
{
    if (more->first == more->end)
        return;
    if (span->first == span->end) {
        *span = *more;
        return;
    }
    if (more->is_unknown && !span->is_unknown)
        span->place = more->place;
    span->is_unknown |= more->is_unknown;
    span->first = MIN(span->first, more->first);
    span->end = MAX(span->end, more->end);
}

static void record(AgogeArgumentFootprint *argument, const AgogeBodyAccess *access,
                   const AgogeSpan *span)
{
    if (access->use & AGOGE_USE_READ)
        widen(&argument->read, span);
    if (access->use & AGOGE_USE_WRITTEN)
        widen(&argument->written, span);
    if (!(access->use & AGOGE_USE_ACCUMULATED))
        return;
    widen(&argument->accumulated, span);
    bool is_mixed = argument->atomic != AGOGE_ATOMIC_NONE && argument->atomic != access->atomic;
    argument->atomic = is_mixed ? AGOGE_ATOMIC_EXCHANGE : access->atomic;
    argument->uses_result |= access->uses_result;
}

static AgogeSpan measure(AgogeScene *scene, const AgogeGoal *goal, bool trusts_data)
{
    const AgogeBodyAccess *access = goal->access;
    const AgogeSceneMemory *memory = &scene->memories[access->memory];
    AgogeInputs inputs = scene->inputs[access->offset];
    int64_t room = memory->is_image ? (int64_t)memory->shape.size[access->axis] : memory->size;
    AgogeInterval valid = {0, room - 1};

    agoge_scene_set_reads_data(scene, false);
    AgogeInterval range = agoge_goal_get_range(scene, goal);
    if (trusts_data && inputs.has_data && !agoge_interval_holds(valid, range)) {
        agoge_scene_set_reads_data(scene, true);
        range = agoge_goal_get_range(scene, goal);
    }
    if (agoge_interval_is_empty(range))
        return (AgogeSpan){0};
    range.high += access->size - 1;
    if (memory->is_image &&
        agoge_body_has_hint(scene->body, AGOGE_HINT_INTERPOLATED, memory->argument->param)) {
        inputs.has_unknown = true;
        range = (AgogeInterval){-1, room};
    }
    AgogeSpan span = {.is_unknown = (inputs.has_unknown || inputs.has_data) &&
                                    !agoge_interval_holds(valid, range),
                      .place = agoge_body_get_place(scene->body, access->spot)};
    /* A sampler turns a coordinate outside into one on the edge. */
    size_t row = memory->is_image ? memory->size / room : 1;
    span.first = (size_t)(CLAMP(range.low, 0, valid.high) / memory->element_size) * row;
    span.end = (size_t)(CLAMP(range.high, 0, valid.high) / memory->element_size + 1) * row;
    return span;
}

static void assume_the_worst(const AgogeDraft *draft, AgogeFootprint *footprint)
{
    for (const AgogeDraftArgument *argument = draft->arguments; argument->param; argument++) {
        AgogeArgumentFootprint *own = &footprint->arguments[argument->param->index];
        if (agoge_draft_is_array(argument))
            own->read = (AgogeSpan){0, agoge_shape_get_length(&argument->shape), true,
                                    draft->kernel->place};
        if (argument->param->access != AGOGE_ACCESS_READ_ONLY)
            own->written = own->read;
    }
}

static void measure_all(AgogeScene *scene, const AgogeBand *band, bool trusts_data,
                        AgogeFootprint *footprint)
{
    AgogeBox box = find_groups(scene, band);
    for_each_access (access, scene->body) {
        const AgogeSceneMemory *memory = &scene->memories[access->memory];
        if (!memory->argument || !agoge_draft_is_array(memory->argument) || memory->size == 0)
            continue;
        /* An image has an access for each coordinate, and only the last picks whole rows. But one
         * that the analyzer lost track of has a single access, which may go anywhere. */
        if (memory->is_image && access->axis + 1 != memory->shape.rank &&
            !agoge_body_is_escape(scene->body, access))
            continue;
        AgogeSpan span = measure(scene, &(AgogeGoal){access, .box = &box}, trusts_data);
        record(&footprint->arguments[access->memory], access, &span);
    }
}

AgogeFootprint *agoge_footprint_new(const AgogePlan *plan, const AgogeBand *band, bool trusts_data)
{
    const AgogeDraft *draft = agoge_plan_get_draft(plan);
    const AgogeBody *body = agoge_kernel_get_body(draft->kernel);
    AgogeFootprint *footprint =
        g_malloc0(sizeof *footprint + draft->n_arguments * sizeof *footprint->arguments);

    footprint->n_arguments = draft->n_arguments;
    footprint->knows_groups = !body || body->outline.gave_up.line || agoge_body_knows_groups(body);
    if (band && band->count == 0)
        return footprint;
    g_autoptr(AgogeScene) scene = agoge_scene_of_launch(draft, trusts_data, INT32_MAX);
    if (scene)
        measure_all(scene, band, trusts_data, footprint);
    else
        assume_the_worst(draft, footprint);
    return footprint;
}

static void widen_bytes(AgogeByteRange *bytes, AgogeInterval more, int64_t size)
{
    AgogeByteRange inside = {CLAMP(more.low, 0, size), CLAMP(more.high + 1, 0, size)};
    *bytes = agoge_range_join(inside, *bytes);
}

/* The later side of a choice is a neighbour, which the choice keeps from leaving the slice. */
static AgogeByteRange guess_side(AgogeScene *scene, const AgogeBodyAccess *access,
                                 const AgogeBox *box, size_t period, bool is_later)
{
    AgogeSum sum = agoge_sum_expand_side(scene, access->offset, is_later);
    AgogeSum inner = agoge_sum_within(&sum, (int64_t)period);
    AgogeInterval range = agoge_goal_get_range(scene, &(AgogeGoal){access, &inner, .box = box});

    if (is_later)
        range.low = MAX(range.low, 0);
    if (agoge_interval_is_empty(range))
        return (AgogeByteRange){0};

    size_t start = (size_t)(range.low - agoge_floor_divide(range.low, period) * period);
    size_t size = (size_t)MIN(range.high - range.low + access->size, (AgogeWide)period);
    return (AgogeByteRange){start, start + size};
}

AgogeByteRange agoge_plan_guess_strip(const AgogePlan *plan, const AgogeBand *band, size_t argument,
                                      size_t period)
{
    g_autoptr(AgogeScene) scene =
        agoge_scene_of_launch(agoge_plan_get_draft(plan), false, INT32_MAX);
    if (!scene)
        return (AgogeByteRange){0, period};

    AgogeBox box = find_groups(scene, band);
    AgogeByteRange strip = {0};
    for_each_access (access, scene->body) {
        for (unsigned side = 0; access->memory == argument && side < 2; side++)
            strip = agoge_range_join(guess_side(scene, access, &box, period, side == 1), strip);
    }
    return strip;
}

static bool are_known(const AgogeScene *scene, AgogeInputs inputs)
{
    for_each_slot (slot, inputs.slots)
        if (!agoge_interval_is_point(scene->slots.values[slot]))
            return false;
    return !inputs.has_unknown && !inputs.has_data;
}

/* An index that counts the rounds of a loop is only as well known as the loop's end. */
static bool knows_loop_ends(const AgogeScene *scene, const AgogeBodyAccess *access)
{
    AgogeInputs ends = {.trips = scene->inputs[access->offset].trips};

    for (size_t loop = scene->body->n_loops; loop-- > 0;) {
        if (ends.trips & 1U << loop % 32)
            ends = agoge_inputs_join(ends, scene->inputs[scene->body->loops[loop].again]);
    }
    return are_known(scene, ends);
}

static void add_access(AgogeScene *scene, const AgogeGoal *goal, AgogeReached *reached)
{
    const AgogeBodyAccess *access = goal->access;
    const AgogeSceneMemory *memory = &scene->memories[access->memory];
    int64_t size = memory->is_image ? (int64_t)memory->shape.size[access->axis] : memory->size;
    AgogeInterval offsets = agoge_goal_get_range(scene, goal);
    AgogeInterval bytes = {offsets.low, offsets.high + access->size - 1};
    AgogeInputs inputs = scene->inputs[access->offset];
    bool knows_ends = knows_loop_ends(scene, access);
    bool is_clear = knows_ends && are_known(scene, inputs);

    if (agoge_interval_is_empty(offsets))
        return;
    /* The index of an atomic, such as a histogram's bin, is meant to depend on the data. */
    reached->has_doubt |=
        !knows_ends || (inputs.has_unknown && access->use != AGOGE_USE_ACCUMULATED);
    widen_bytes(&reached->possible, bytes, size);
    if (is_clear || bytes.low > 0 || bytes.high < size - 1)
        widen_bytes(&reached->bounded, bytes, size);
    if (is_clear)
        widen_bytes(&reached->understood, bytes, size);
    for (int direction = -1; direction <= 1; direction += 2) {
        AgogeWide limit = direction > 0 ? offsets.low - 1 : offsets.high + 1;
        AgogeWitness end = agoge_goal_find_witness(scene, goal, direction, limit);
        AgogeWide at = end.values.low;
        if (end.is_found && agoge_interval_is_point(end.values))
            widen_bytes(&reached->certain, (AgogeInterval){at, at + access->size - 1}, size);
    }
}

AgogeReached agoge_plan_find_reached(const AgogePlan *plan, const AgogeAccesses *wanted)
{
    g_autoptr(AgogeScene) scene =
        agoge_scene_of_launch(agoge_plan_get_draft(plan), true, INT32_MAX);
    if (!scene)
        return (AgogeReached){.possible = {0, SIZE_MAX}, .has_doubt = true};
    agoge_scene_set_reads_data(scene, true);

    AgogeBox box = find_groups(scene, wanted->band);
    AgogeReached reached = {0};
    for_each_access (access, scene->body) {
        if (access->memory == wanted->argument && access->use & wanted->uses &&
            access->axis == wanted->axis)
            add_access(scene, &(AgogeGoal){access, .box = &box}, &reached);
    }
    return reached;
}

/* Finds a work-item whose offset is `sought`. An image's later coordinates set only the ids that
 * they depend on. */
static bool seek(AgogeScene *scene, AgogeBodyAccess access, AgogeWide sought, bool ignores_guard,
                 AgogeForeseenWriter *writer)
{
    if (ignores_guard)
        access.guard = AGOGE_EXPR_ONE;
    AgogeWitness found =
        agoge_goal_find_witness(scene, &(AgogeGoal){&access, .sought = &sought}, 1, -1);

    for (unsigned d = 0; found.is_found && d < 3; d++)
        if (access.axis == 0 || agoge_inputs_get_dimensions(scene->inputs[access.offset]) >> d & 1)
            writer->work_item[d] = (size_t)agoge_box_get_global_ids(scene, &found.item, d).low;
    return found.is_found;
}

/* An image has one access for each coordinate, in a row. */
static bool seek_pixel(AgogeScene *scene, const AgogeBodyAccess *access, size_t pixel,
                       bool ignores_guard, AgogeForeseenWriter *writer)
{
    const AgogeShape *shape = &scene->memories[access->memory].shape;
    const AgogeBodyAccess *end = scene->body->accesses + scene->body->n_accesses;
    for (unsigned axis = 0; axis < shape->rank; pixel /= shape->size[axis++], access++)
        if (access == end || access->axis != axis ||
            !seek(scene, *access, pixel % shape->size[axis], ignores_guard, writer))
            return false;
    return true;
}

static bool seek_element(AgogeScene *scene, const AgogeBodyAccess *access, size_t element,
                         bool ignores_guard, AgogeForeseenWriter *writer)
{
    const AgogeSceneMemory *memory = &scene->memories[access->memory];
    if (memory->is_image)
        return seek_pixel(scene, access, element, ignores_guard, writer);

    /* A vstore starts some elements earlier, and the store of a field some bytes later. */
    AgogeWide start = (AgogeWide)element * memory->element_size;
    int64_t step = MIN(memory->element_size, access->size);
    for (AgogeWide at = start + step - access->size;
         step > 0 && at < start + memory->element_size && scene->work_left > 0; at += step)
        if (seek(scene, *access, at, ignores_guard, writer))
            return true;
    return false;
}

bool agoge_plan_find_writer(const AgogePlan *plan, const AgogeWriterQuery *query,
                            AgogeForeseenWriter *writer)
{
    g_autoptr(AgogeScene) scene =
        agoge_scene_of_launch(agoge_plan_get_draft(plan), query->trusts_data, INT32_MAX);
    if (!scene)
        return false;
    const AgogeBody *body = scene->body;
    agoge_scene_set_reads_data(scene, query->trusts_data);
    for (size_t i = body->n_accesses; i-- > 0;) {
        const AgogeBodyAccess *access = &body->accesses[i];
        if (access->memory != query->argument || access->use == AGOGE_USE_READ)
            continue;
        /* A guard that compares floats is never certain, so there an index with the id in it is
         * enough. */
        bool ignores_guard = query->ignores_guards || (scene->inputs[access->guard].has_unknown &&
                                                       scene->inputs[access->offset].items);
        if (seek_element(scene, access, query->element, ignores_guard, writer)) {
            writer->place = agoge_body_get_place(body, access->spot);
            return true;
        }
    }
    return false;
}

char *agoge_name_work_item(const size_t *id, unsigned rank)
{
    GString *text = g_string_new(rank > 1 ? "(" : "");
    for (unsigned d = 0; d < rank; d++)
        g_string_append_printf(text, "%s%zu", d ? ", " : "", id[d]);
    g_string_append(text, rank > 1 ? ")" : "");
    return g_string_free(text, FALSE);
}

char *agoge_name_launch(const char *step, bool with_iteration, uint64_t iteration, uint64_t launch)
{
    GString *text = g_string_new(NULL);

    if (step)
        g_string_printf(text, "step '%s'", step);
    if (with_iteration)
        g_string_append_printf(text, "%siteration %" G_GUINT64_FORMAT, step ? ", " : "", iteration);
    if (with_iteration && launch != iteration)
        g_string_append_printf(text, ", launch %" G_GUINT64_FORMAT, launch);
    return g_string_free(text, FALSE);
}
