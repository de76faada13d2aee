#include "infer/reading.h"

#include "model/number.h"
#include "model/settings.h"
#include "model/type.h"
#include "model/wording.h"

#define REPEAT_WINDOW 32
#define MAX_SMALL_BUFFER 1024

static const char *const grid_names[] = {"global x", "global y", "global z",
                                         "local x",  "local y",  "local z"};

static bool is_repeat(const AgogeBodyAccess *a, const AgogeBodyAccess *b)
{
    return a->memory == b->memory && a->offset == b->offset && a->guard == b->guard &&
           a->axis == b->axis && a->size == b->size && a->use == b->use;
}

/* Private and constant arrays of the source say nothing about a launch, nor does an access that
 * repeats one of the last few. */
static void list_accesses(const AgogeScene *scene, AgogeFacts *facts)
{
    facts->accesses = g_new0(AgogeBodyAccess, scene->body->n_accesses + 1);
    for_each_access (access, scene->body) {
        const AgogeSceneMemory *memory = &scene->memories[access->memory];
        bool is_new = memory->argument || memory->space == AGOGE_SPACE_LOCAL;
        for (size_t back = 1; back <= MIN(facts->n_accesses, REPEAT_WINDOW) && is_new; back++)
            is_new = !is_repeat(access, &facts->accesses[facts->n_accesses - back]);
        if (is_new)
            facts->accesses[facts->n_accesses++] = *access;
    }
}

/* In the order of first use, so that the order of the parameters affects no choice. */
static GArray *list_arrays(const AgogeReading *reading)
{
    GArray *arrays = g_array_new(FALSE, FALSE, sizeof(unsigned));
    g_autofree bool *is_listed = g_new0(bool, reading->draft.n_arguments);
    for_each_access (access, reading->facts)
        if (access->memory < reading->draft.n_arguments && !is_listed[access->memory]) {
            is_listed[access->memory] = true;
            g_array_append_val(arrays, access->memory);
        }
    return arrays;
}

/* A size is compared with an index, caps it, or is counted down from. What is merely added to an
 * index, such as a shift or the number of a row, is no size, however well it might fit. */
static uint64_t find_limits(const AgogeScene *scene)
{
    uint64_t slots = 0;
    for_each_node (node, scene->body) {
        AgogeInputs a = scene->inputs[node->a], b = scene->inputs[node->b];
        bool compares =
            node->op == AGOGE_OP_LESS || node->op == AGOGE_OP_EQUAL || node->op == AGOGE_OP_MIN;
        bool caps = compares || node->op == AGOGE_OP_REMAINDER || node->op == AGOGE_OP_AND;
        /* `i < n` and `i % n`; then `n > i` and `n - i`; then a counter that starts from n. */
        if (caps && agoge_inputs_vary(a) && (!agoge_inputs_vary(b) || !b.has_data))
            slots |= b.slots;
        if ((compares || node->op == AGOGE_OP_SUBTRACT) && agoge_inputs_vary(b) && !a.has_data)
            slots |= a.slots;
        if (compares && a.trips && !a.has_data)
            slots |= a.slots;
    }
    /* The h of `y * h / new_h` is as much a size as new_h is. */
    for_each_node (node, scene->body)
        if (node->op == AGOGE_OP_DIVIDE && scene->body->nodes[node->a].op == AGOGE_OP_MULTIPLY &&
            scene->inputs[node->a].groups && scene->inputs[node->b].slots & slots)
            slots |= scene->inputs[node->a].slots;
    return slots & AGOGE_ARGUMENT_SLOTS;
}

/* Whether the groups are numbered as `group_y * groups_x + group_x`, with no other use for group_y.
 * That only gets around a limit on the grid's width, so one row of groups does the same. */
static bool flattens_groups(const AgogeScene *scene)
{
    const AgogeCalls *calls = &scene->body->outline.calls;
    unsigned products = 0, others = 0, guards = 0;
    /* As bits of `groups`, 2 is group_y alone, and 3 is both ids. */
    for_each_node (node, scene->body) {
        AgogeInputs a = scene->inputs[node->a], b = scene->inputs[node->b];
        bool has_count = (a.slots | b.slots) & AGOGE_BIT(AGOGE_SLOT_GLOBAL);
        guards += node->op == AGOGE_OP_LESS && (a.groups | b.groups) > 2 && has_count;
        if (node->op == AGOGE_OP_CAST || (a.groups != 2 && b.groups != 2))
            continue;
        if (node->op == AGOGE_OP_MULTIPLY && has_count)
            products++;
        else if (node->op != AGOGE_OP_ADD || (a.groups | b.groups) != 3 || !has_count)
            others++;
    }
    return (calls->global_id | calls->local_id) <= 1 && calls->group_id == 3 && products > 0 &&
           guards > 0 && others == 0;
}

/* A kernel that cannot tell groups apart is looked at in groups of one. */
static void read_grid(AgogeReading *reading)
{
    const AgogeDraft *draft = &reading->draft;
    AgogeScene *scene = reading->scene;
    bool knows_groups = agoge_body_knows_groups(scene->body);
    for (unsigned d = 0; d < 3; d++) {
        bool is_beyond = d >= reading->facts->rank;
        scene->offset[d] = d < draft->offset.rank ? (int64_t)draft->offset.size[d] : 0;
        if (!knows_groups || !agoge_choice_is_open(&draft->group) || is_beyond)
            agoge_scene_decide(scene, AGOGE_SLOT_LOCAL + d,
                               knows_groups ? CLAMP(draft->local.size[d], 1, AGOGE_VAST) : 1);
        if (!agoge_choice_is_open(&draft->grid) || is_beyond)
            agoge_scene_decide(scene, d, CLAMP(draft->global.size[d], 1, AGOGE_VAST));
    }
}

AgogeReading *agoge_reading_new(const AgogeDraft *draft, AgogeFacts *facts)
{
    AgogeReading *reading = g_new0(AgogeReading, 1);
    reading->facts = facts;
    reading->draft = agoge_draft_copy(draft);
    reading->scene = agoge_scene_new(&reading->draft);

    const AgogePlanRequest *request = draft->request;
    const AgogeCalls *calls = &reading->scene->body->outline.calls;
    unsigned ids = (calls->global_id | calls->local_id | calls->group_id) & 7;
    if (agoge_choice_is_open(&draft->grid) && draft->local.rank <= 1 && draft->offset.rank <= 1 &&
        flattens_groups(reading->scene)) {
        agoge_scene_flatten(reading->scene);
        ids = 1;
    }
    *facts = (AgogeFacts){
        .texts = g_string_chunk_new(1024),
        .rank = MAX(g_bit_storage(ids), MAX(draft->local.rank, draft->offset.rank)),
        .limits = find_limits(reading->scene),
        .may_cut_last_group = draft->group.origin == AGOGE_ORIGIN_GIVEN &&
                              request->is_non_uniform_build &&
                              (!request->device || request->device->has_non_uniform_groups),
    };
    list_accesses(reading->scene, facts);
    facts->arrays = list_arrays(reading);
    facts->strides = agoge_list_strides(reading);
    read_grid(reading);
    agoge_scene_set_ideal(reading->scene, true);
    return reading;
}

void agoge_facts_clear(AgogeFacts *facts)
{
    g_free(facts->accesses);
    g_array_unref(facts->arrays);
    g_array_unref(facts->strides);
    g_string_chunk_free(facts->texts);
}

AgogeReading *agoge_reading_copy(const AgogeReading *reading)
{
    AgogeReading *copy = g_memdup2(reading, sizeof *reading);
    copy->draft = agoge_draft_copy(&reading->draft);
    copy->scene = agoge_scene_copy(reading->scene, &copy->draft);
    return copy;
}

void agoge_reading_free(AgogeReading *reading)
{
    agoge_scene_free(reading->scene);
    agoge_draft_clear(&reading->draft);
    g_free(reading);
}

char *agoge_describe(const AgogeReading *reading, const AgogeBodyAccess *access, const char *format,
                     ...)
{
    g_autoptr(GString) text = g_string_new(NULL);
    va_list args;
    va_start(args, format);
    g_string_vprintf(text, format, args);
    va_end(args);

    if (access) {
        AgogePlace place = agoge_body_get_place(reading->scene->body, access->spot);
        bool is_elsewhere =
            place.file && g_strcmp0(place.file, reading->draft.kernel->place.file) != 0;
        g_autofree char *file = is_elsewhere ? g_filename_display_basename(place.file) : NULL;
        g_autofree char *line =
            g_strdup_printf("line %u%s%s", place.line, file ? " of " : "", file ? file : "");
        g_string_replace(text, "{array}", agoge_reading_get_memory(reading, access)->name, 1);
        g_string_replace(text, "{line}", line, 1);
    }
    return g_string_chunk_insert_const(reading->facts->texts, text->str);
}

void agoge_reading_decide(AgogeReading *reading, unsigned slot, int64_t value, AgogeOrigin origin,
                          const char *why)
{
    g_debug("%s is %" G_GINT64_FORMAT ": %s",
            slot >= AGOGE_SLOT_ARGUMENT ? agoge_reading_get_owner(reading, slot)->param->name
                                        : grid_names[slot],
            value, why);
    agoge_scene_decide(reading->scene, slot, value);
    reading->choices[slot] = (AgogeChoice){origin, (char *)why};
}

static const char *const reasons[] = {
    [AGOGE_GROUND_STRIDE] =
        "from the shape of '{array}', since {line} steps through it by this stride",
    [AGOGE_GROUND_FACTOR] = "an axis of '{array}', which {line} takes together with others",
    [AGOGE_GROUND_AXIS] = "covers '{array}' as {line} indexes it",
    [AGOGE_GROUND_END] = "takes {line} to the end of '{array}'",
    [AGOGE_GROUND_COVER] = "covers '{array}' as {line} indexes it",
    [AGOGE_GROUND_GUARD] = "covers all that the guard of {line} lets through",
    [AGOGE_GROUND_GRID] = "holds what the grid writes to '{array}' at {line}, with no gaps",
    [AGOGE_GROUND_EXTENT] = "from the grid, whose end the kernel finds with it",
    [AGOGE_GROUND_GROUP] = "one group, as no other id is asked for",
    [AGOGE_GROUND_TILE] = "sized to fit the use of '{array}' at {line}",
    [AGOGE_GROUND_FREE] = "the kernel asks about groups, and this size suits the data",
    [AGOGE_GROUND_GUESS] = "a guess: enough to cover '{array}'",
};

/* Rounds a grid up to whole groups. A kernel that cannot tell groups apart gets spare work-items
 * only if a guard stops them. A size that is a stride must stay exact. */
static int64_t round_to_groups(const AgogeReading *reading, unsigned d,
                               const AgogeSizeProposal *proposal)
{
    int64_t local = agoge_reading_get_grid_step(reading, d);
    if (proposal->ground == AGOGE_GROUND_GUARD)
        local = MAX(local, (int64_t)MIN(reading->draft.local.size[d], AGOGE_VAST));
    bool is_exact = proposal->ground == AGOGE_GROUND_STRIDE || proposal->is_unrounded;
    return is_exact ? proposal->value : agoge_round_up(proposal->value, local);
}

void agoge_reading_adopt(AgogeReading *reading, unsigned slot, const AgogeSizeProposal *proposal)
{
    g_assert(proposal->ground != AGOGE_GROUND_NONE && agoge_scene_is_open(reading->scene, slot));
    int64_t value =
        slot < AGOGE_SLOT_LOCAL ? round_to_groups(reading, slot, proposal) : proposal->value;
    bool is_guess = proposal->ground == AGOGE_GROUND_GUESS;
    const char *why =
        agoge_describe(reading, proposal->access, "%s%s", reasons[proposal->ground],
                       value != proposal->value ? ", rounded up to whole groups" : "");
    agoge_reading_decide(reading, slot, value,
                         is_guess ? AGOGE_ORIGIN_GUESSED : AGOGE_ORIGIN_INFERRED, why);
    reading->grounds[slot] = *proposal;
    reading->chosen |= AGOGE_BIT(slot);
    reading->missing_axes += proposal->lacks_axis;
}

AgogeProposals agoge_proposals_for(const AgogeReading *reading, unsigned slot)
{
    return (AgogeProposals){slot, .most = agoge_slot_get_most(reading, slot)};
}

void agoge_proposals_add(AgogeProposals *proposals, AgogeSizeProposal proposal)
{
    if (proposal.value < 1 || proposal.value > proposals->most)
        return;
    for (AgogeSizeProposal *same = proposals->items; same < proposals->items + proposals->count;
         same++)
        if (same->value == proposal.value) {
            /* Keep the better ground for it, since that ranks the reading. */
            if (!same->axis_size ||
                2 * proposal.lacks_axis + proposal.is_odd < 2 * same->lacks_axis + same->is_odd)
                *same = proposal;
            return;
        }
    if (proposals->count < AGOGE_MAX_PROPOSALS)
        proposals->items[proposals->count++] = proposal;
}

AgogeDraftArgument *agoge_reading_get_owner(const AgogeReading *reading, unsigned slot)
{
    return &reading->draft.arguments[reading->scene->loads[slot]->value];
}

uint64_t agoge_reading_get_slots(const AgogeReading *reading, const AgogeDraftArgument *argument)
{
    uint64_t slots = 0;
    for (unsigned slot = AGOGE_SLOT_ARGUMENT; slot < reading->scene->n_slots; slot++)
        if (agoge_reading_get_owner(reading, slot) == argument)
            slots |= AGOGE_BIT(slot);
    return slots;
}

const AgogeSceneMemory *agoge_reading_find_largest(const AgogeReading *reading)
{
    const AgogeSceneMemory *largest = NULL;
    for_each_in (unsigned, index, reading->facts->arrays) {
        const AgogeSceneMemory *memory = &reading->scene->memories[*index];
        if (agoge_draft_is_array(memory->argument) && memory->size > 0 &&
            (!largest ||
             memory->size / memory->element_size > largest->size / largest->element_size))
            largest = memory;
    }
    return largest;
}

bool agoge_reading_is_output(const AgogeReading *reading, const AgogeBodyAccess *access)
{
    return access->use != AGOGE_USE_READ &&
           agoge_reading_get_memory(reading, access)->space != AGOGE_SPACE_LOCAL;
}

/* Only an argument, or a buffer that is read at a few fixed places alone, can be filled in. */
int64_t agoge_slot_get_most(const AgogeReading *reading, unsigned slot)
{
    const AgogeBody *body = reading->scene->body;
    if (slot < AGOGE_SLOT_ARGUMENT)
        return AGOGE_VAST - 1;
    const AgogeNode *load = reading->scene->loads[slot];
    for_each_access (access, body)
        if (access->memory == load->value &&
            (body->nodes[access->offset].op != AGOGE_OP_CONSTANT ||
             (uint64_t)body->nodes[access->offset].value > MAX_SMALL_BUFFER))
            return 0;
    return (int64_t)MIN(agoge_interval_of_type(load->type).high, AGOGE_VAST);
}

/* The shape that an argument needs, and how many of its bytes the kernel may look at. */
static size_t measure_argument(const AgogeReading *reading, const AgogeDraftArgument *argument,
                               AgogeShape *shape)
{
    const AgogeBody *body = reading->scene->body;
    const AgogeType *type = argument->param->type;
    *shape = (AgogeShape){0};
    if (argument->param->kind == AGOGE_KIND_SCALAR)
        return agoge_type_count_used_bytes(type);

    bool is_read[MAX_SMALL_BUFFER + 1] = {false};
    size_t bytes = 0, end = 0;
    for_each_access (access, body) {
        if (access->memory != argument->param->index)
            continue;
        size_t offset = body->nodes[access->offset].value;
        if (!is_read[offset])
            bytes += access->size == type->size ? agoge_type_count_used_bytes(type) : access->size;
        is_read[offset] = true;
        end = MAX(end, offset + access->size);
    }
    *shape = (AgogeShape){1, {(end + type->size - 1) / type->size}};
    if (!agoge_choice_is_open(&argument->sizing))
        *shape = argument->shape;
    return bytes;
}

/* Writes decided numbers into their argument: a scalar, a struct's field or a small buffer. */
static void store_argument(AgogeReading *reading, AgogeDraftArgument *argument, uint64_t slots)
{
    const AgogeParam *param = argument->param;
    AgogeShape shape;
    size_t missing = measure_argument(reading, argument, &shape);
    g_autoptr(AgogeArray) data = agoge_generator_make(
        &(AgogeGenerator){.kind = AGOGE_GENERATE_ONES}, param->type, &shape, NULL);
    g_autoptr(GString) why = g_string_new(NULL);
    AgogeOrigin origin = AGOGE_ORIGIN_INFERRED;

    if (!data)
        return;
    for_each_slot (slot, slots) {
        const AgogeNode *load = reading->scene->loads[slot];
        size_t offset = reading->scene->body->nodes[load->a].value;
        size_t size = agoge_scalar_get_size(load->type);
        int64_t value = agoge_scene_get(reading->scene, slot);
        if (offset < agoge_array_get_size(data) && size <= agoge_array_get_size(data) - offset &&
            agoge_number_convert(AGOGE_LONG, &value, load->type,
                                 (uint8_t *)agoge_array_get_data(data) + offset, NULL))
            missing -= MIN(missing, size);
        origin = MAX(origin, reading->choices[slot].origin);
        g_string_append(why, why->len ? "; " : "");
        if (slots & (slots - 1))
            g_string_append_printf(why, "%" G_GINT64_FORMAT " is ", value);
        g_string_append(why, reading->choices[slot].why);
    }
    if (missing > 0) {
        origin = AGOGE_ORIGIN_MADE_UP;
        g_string_append(why, "; the rest is made up");
    }
    if (origin >= AGOGE_ORIGIN_GUESSED)
        g_string_append(why, agoge_word_advice(AGOGE_ADVICE_SET_VALUE, param->name));
    agoge_draft_set_data(argument, data, origin, why->str);
}

bool agoge_reading_catch_up(AgogeReading *reading, GError **error)
{
    for (AgogeDraftArgument *argument = reading->draft.arguments; argument->param; argument++) {
        uint64_t slots = agoge_reading_get_slots(reading, argument);
        if (!slots || slots & reading->scene->open || !agoge_choice_is_open(&argument->contents))
            continue;
        if (agoge_slot_get_most(reading, __builtin_ctzll(slots)) > 0)
            store_argument(reading, argument, slots);
        else
            agoge_draft_choose_contents(&reading->draft, argument);
    }
    if (!agoge_draft_follow_shapes(&reading->draft, error))
        return false;
    uint64_t iterations = agoge_settings_get_options(reading->draft.request->settings)->iterations;
    agoge_scene_read_arguments(reading->scene, true, (int64_t)CLAMP(iterations, 1, INT32_MAX) - 1);
    return true;
}
