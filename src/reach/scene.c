#include "reach/scene.h"

#include <string.h>

#define SCAN_WORK 8000000
#define MAX_GENERATED_LENGTH (1 << 20)

static bool goes_through_null(const AgogeBody *body, const AgogeBodyAccess *access,
                              const AgogeDraftArgument *arguments)
{
    return access->memory < body->outline.n_params && arguments[access->memory].is_null;
}

static bool depends_on_null(const AgogeBody *body, const AgogeDraftArgument *arguments)
{
    for_each_node (node, body)
        if (agoge_node_tests_pointer(node))
            return true;
    for_each_access (access, body)
        if (goes_through_null(body, access, arguments))
            return true;
    return false;
}

/* `a && b` if `absorbing` is AGOGE_EXPR_ZERO, and `a || b` if it is AGOGE_EXPR_ONE. */
static AgogeExpr fold_logic(const AgogeNode *node, AgogeExpr self, AgogeExpr absorbing)
{
    if (node->a == absorbing || node->b == absorbing)
        return absorbing;
    if (node->a == !absorbing)
        return node->b;
    return node->b == !absorbing ? node->a : self;
}

/* The earlier node that this one comes down to, or itself. */
static AgogeExpr fold(const AgogeBody *body, AgogeExpr self, const AgogeDraftArgument *arguments)
{
    const AgogeNode *node = &body->nodes[self];

    if (agoge_node_tests_pointer(node)) {
        uint64_t param = ~(uint64_t)node->value;
        if (param >= body->outline.n_params)
            return self;
        return arguments[param].is_null ? AGOGE_EXPR_ZERO : AGOGE_EXPR_ONE;
    }
    switch (node->op) {
    case AGOGE_OP_NOT: {
        /* A condition that was kept in a bool has been through a cast. */
        const AgogeNode *operand = &body->nodes[node->a];
        AgogeExpr tested = operand->op == AGOGE_OP_CAST ? operand->a : node->a;
        return tested <= AGOGE_EXPR_ONE ? !tested : self;
    }
    case AGOGE_OP_BOTH:
        return fold_logic(node, self, AGOGE_EXPR_ZERO);
    case AGOGE_OP_EITHER:
        return fold_logic(node, self, AGOGE_EXPR_ONE);
    case AGOGE_OP_SELECT:
        return node->c == AGOGE_EXPR_ONE ? node->a : node->c == AGOGE_EXPR_ZERO ? node->b : self;
    default:
        return self;
    }
}

/* A launch knows which pointers are null, so a test such as `if (mask)` becomes a constant, and the
 * accesses that it rules out go. Nodes keep their indices. */
static void fold_null_tests(AgogeScene *scene, const AgogeDraftArgument *arguments)
{
    const AgogeBody *body = scene->body;
    if (!depends_on_null(body, arguments))
        return;

    AgogeBody *copy = g_memdup2(body, sizeof *body);
    g_autofree AgogeExpr *folded = g_new0(AgogeExpr, body->n_nodes);

    scene->body = scene->folded = copy;
    scene->null_accesses = g_new(AgogeBodyAccess, body->n_accesses + 1);
    copy->nodes = g_memdup2(body->nodes, body->n_nodes * sizeof *body->nodes);
    for (AgogeExpr expr = 0; expr < body->n_nodes; expr++) {
        AgogeNode *node = &copy->nodes[expr];
        node->a = folded[node->a];
        node->b = folded[node->b];
        node->c = folded[node->c];
        folded[expr] = fold(copy, expr, arguments);
    }
    copy->outline.barrier_guard = folded[body->outline.barrier_guard];
    copy->loops = g_memdup2(body->loops, body->n_loops * sizeof *body->loops);
    for (size_t i = 0; i < body->n_loops; i++)
        copy->loops[i].again = folded[body->loops[i].again];

    copy->accesses = g_new(AgogeBodyAccess, body->n_accesses + 1);
    copy->n_accesses = 0;
    for_each_access (original, body) {
        AgogeBodyAccess access = *original;
        access.offset = folded[access.offset];
        access.guard = folded[access.guard];
        if (access.guard == AGOGE_EXPR_ZERO)
            continue;
        if (!goes_through_null(body, &access, arguments))
            copy->accesses[copy->n_accesses++] = access;
        else if (!agoge_body_is_escape(body, original))
            scene->null_accesses[scene->n_null_accesses++] = access;
    }
}

AgogeInputs agoge_inputs_join(AgogeInputs a, AgogeInputs b)
{
    return (AgogeInputs){a.slots | b.slots,
                         a.trips | b.trips,
                         a.groups | b.groups,
                         a.items | b.items,
                         a.has_unknown || b.has_unknown,
                         a.has_data || b.has_data};
}

/* The operands have theirs already. A load from a fixed place gets a slot here. */
static AgogeInputs find_inputs(AgogeScene *scene, AgogeExpr expr)
{
    const AgogeNode *node = &scene->body->nodes[expr];
    unsigned d = (uint64_t)node->value % 32;
    const AgogeInputs *known = scene->inputs;
    AgogeInputs inputs =
        agoge_inputs_join(known[node->a], agoge_inputs_join(known[node->b], known[node->c]));

    inputs.has_unknown |= node->op == AGOGE_OP_UNKNOWN;
    if (node->op == AGOGE_OP_TRIP)
        inputs.trips = 1U << d;
    if (node->op == AGOGE_OP_GLOBAL_ID || node->op == AGOGE_OP_LOCAL_ID)
        inputs.items = 1U << d;
    if (node->op == AGOGE_OP_GLOBAL_ID || node->op == AGOGE_OP_GROUP_ID)
        inputs.groups = 1U << d;
    if (node->op == AGOGE_OP_GLOBAL_SIZE || node->op == AGOGE_OP_GROUP_COUNT)
        inputs.slots |= AGOGE_BIT(AGOGE_SLOT_GLOBAL + d);
    if (node->op == AGOGE_OP_LOCAL_SIZE || node->op == AGOGE_OP_GROUP_COUNT)
        inputs.slots |= AGOGE_BIT(AGOGE_SLOT_LOCAL + d);
    if (node->op != AGOGE_OP_LOAD)
        return inputs;

    if (scene->body->nodes[node->a].op != AGOGE_OP_CONSTANT || scene->n_slots == AGOGE_MAX_SLOTS) {
        inputs.has_data = true;
        return inputs;
    }
    scene->slot_of[expr] = scene->n_slots;
    scene->loads[scene->n_slots] = node;
    return (AgogeInputs){.slots = AGOGE_BIT(scene->n_slots++)};
}

/* A number mostly lies at a multiple of its size. One in a packed struct need not, which shows in
 * the literals of its offset, as in `5 * i + 1`. */
static uint8_t find_odd_bytes(const AgogeScene *scene, const AgogeNode *node)
{
    const AgogeNode *nodes = scene->body->nodes;

    if (node->op == AGOGE_OP_ADD || node->op == AGOGE_OP_SUBTRACT || node->op == AGOGE_OP_CAST ||
        node->op == AGOGE_OP_SELECT)
        return scene->states[node->a].odd_bytes | scene->states[node->b].odd_bytes;
    if (node->op == AGOGE_OP_MULTIPLY)
        node = &nodes[nodes[node->a].op == AGOGE_OP_CONSTANT ? node->a : node->b];
    return node->op == AGOGE_OP_CONSTANT ? node->value & 7 : 0;
}

static void set_shape(AgogeSceneMemory *memory, const AgogeShape *shape)
{
    memory->shape = *shape;
    memory->size = MIN((AgogeWide)agoge_shape_get_length(shape) * memory->element_size,
                       (AgogeWide)INT64_MAX / 2);
}

int64_t agoge_memory_get_row(const AgogeSceneMemory *memory, unsigned axis)
{
    int64_t row = memory->element_size;
    for (unsigned i = 0; i < axis; i++)
        row *= (int64_t)memory->shape.size[i];
    return row;
}

bool agoge_memory_has_length(const AgogeSceneMemory *memory, AgogeWide value)
{
    const AgogeShape *shape = &memory->shape;
    for (unsigned first = 0; first < shape->rank; first++) {
        size_t length = 1;
        for (unsigned axis = first; axis < shape->rank; axis++)
            if ((length *= shape->size[axis]) == value)
                return true;
    }
    return false;
}

bool agoge_memory_has_rows(const AgogeSceneMemory *memory)
{
    return memory->argument && memory->argument->param->kind == AGOGE_KIND_BUFFER &&
           memory->size > 0 && memory->shape.rank > 1;
}

static void describe_memories(AgogeScene *scene, const AgogeDraftArgument *arguments)
{
    const AgogeBody *body = scene->body;
    size_t n_params = body->outline.n_params;

    scene->memories = g_new0(AgogeSceneMemory, n_params + body->n_arrays);
    for (size_t i = 0; i < n_params; i++) {
        const AgogeParam *param = arguments[i].param;
        scene->memories[i] = (AgogeSceneMemory){param->name, &arguments[i], param->space,
                                                param->kind == AGOGE_KIND_IMAGE,
                                                param->type ? (int64_t)param->type->size : 1};
    }
    for (size_t i = 0; i < body->n_arrays; i++) {
        const AgogeFixedArray *array = &body->arrays[i];
        AgogeSceneMemory *memory = &scene->memories[n_params + i];
        AgogeShape shape = {array->rank,
                            {array->size[0], array->size[1], array->size[2], array->size[3]}};
        *memory = (AgogeSceneMemory){body->names[array->name], .space = array->space,
                                     .element_size = array->element_size};
        set_shape(memory, &shape);
    }
}

static AgogeScene *scene_new(const AgogeDraft *draft, const AgogeBody *body)
{
    AgogeScene *scene = g_new(AgogeScene, 1);

    *scene = (AgogeScene){.body = body,
                          .inputs = g_new0(AgogeInputs, body->n_nodes),
                          .slot_of = g_new0(uint8_t, body->n_nodes),
                          .n_slots = AGOGE_SLOT_ARGUMENT,
                          .work_left = AGOGE_MOST_WORK,
                          .scan_work = SCAN_WORK,
                          .states = g_new0(AgogeNodeState, body->n_nodes),
                          .last_trips = g_new0(int64_t, body->n_loops)};
    fold_null_tests(scene, draft->arguments);
    describe_memories(scene, draft->arguments);
    for (AgogeExpr expr = 0; expr < body->n_nodes; expr++) {
        scene->inputs[expr] = find_inputs(scene, expr);
        scene->states[expr].odd_bytes = find_odd_bytes(scene, &body->nodes[expr]);
    }
    for (unsigned slot = 0; slot < scene->n_slots; slot++)
        agoge_scene_reopen(scene, slot);
    return scene;
}

AgogeScene *agoge_scene_new(const AgogeDraft *draft)
{
    return scene_new(draft, agoge_kernel_get_body(draft->kernel));
}

AgogeScene *agoge_scene_copy(const AgogeScene *scene, const AgogeDraft *draft)
{
    AgogeScene *copy = agoge_scene_new(draft);
    memcpy(copy->inputs, scene->inputs, scene->body->n_nodes * sizeof *copy->inputs);
    memcpy(copy->offset, scene->offset, sizeof copy->offset);
    copy->slots = scene->slots;
    copy->open = scene->open;
    copy->reads_data = scene->reads_data;
    copy->is_ideal = scene->is_ideal;
    for (size_t i = 0; i < draft->n_arguments; i++)
        if (scene->memories[i].shape.rank > 0)
            set_shape(&copy->memories[i], &scene->memories[i].shape);
    return copy;
}

void agoge_scene_free(AgogeScene *scene)
{
    for (size_t i = 0; i < scene->body->outline.n_params; i++)
        agoge_array_unref(scene->memories[i].generated);
    g_free(scene->memories);
    g_free(scene->inputs);
    g_free(scene->slot_of);
    g_free(scene->states);
    g_free(scene->last_trips);
    if (scene->folded) {
        g_free(scene->folded->nodes);
        g_free(scene->folded->accesses);
        g_free(scene->folded->loops);
    }
    g_free(scene->folded);
    g_free(scene->null_accesses);
    g_free(scene);
}

void agoge_scene_flatten(AgogeScene *scene)
{
    for (AgogeExpr expr = 0; expr < scene->body->n_nodes; expr++) {
        scene->inputs[expr].groups &= 1;
        scene->inputs[expr].items &= 1;
    }
}

static void set_slot(AgogeScene *scene, unsigned slot, AgogeInterval value)
{
    g_assert(slot < scene->n_slots);
    AgogeInterval *own = &scene->slots.values[slot];
    scene->knows_trips &= own->low == value.low && own->high == value.high;
    *own = value;
}

void agoge_scene_try(AgogeScene *scene, unsigned slot, int64_t value)
{
    set_slot(scene, slot, agoge_interval_point(value));
}

void agoge_scene_decide(AgogeScene *scene, unsigned slot, int64_t value)
{
    agoge_scene_try(scene, slot, value);
    scene->open &= ~AGOGE_BIT(slot);
}

/* An open grid is vast, an open group is larger than any, and an open argument is any size. */
void agoge_scene_reopen(AgogeScene *scene, unsigned slot)
{
    int64_t most = AGOGE_BIT(slot) & AGOGE_LOCAL_SLOTS ? AGOGE_VAST_GROUP : AGOGE_VAST;
    set_slot(scene, slot, (AgogeInterval){slot < AGOGE_SLOT_ARGUMENT ? most : 1, most});
    scene->open |= AGOGE_BIT(slot);
}

void agoge_scene_try_all(AgogeScene *scene, uint64_t slots, int64_t value)
{
    for_each_slot (slot, slots)
        agoge_scene_try(scene, slot, value);
}

void agoge_scene_restore(AgogeScene *scene, const AgogeSlotValues *saved)
{
    for (unsigned slot = 0; slot < scene->n_slots; slot++)
        set_slot(scene, slot, saved->values[slot]);
}

void agoge_scene_set_reads_data(AgogeScene *scene, bool reads_data)
{
    scene->knows_trips &= reads_data == scene->reads_data;
    scene->reads_data = reads_data;
}

void agoge_scene_set_ideal(AgogeScene *scene, bool is_ideal)
{
    scene->knows_trips &= is_ideal == scene->is_ideal;
    scene->is_ideal = is_ideal;
}

static const AgogeArray *get_contents(AgogeSceneMemory *memory)
{
    const AgogeDraftArgument *argument = memory->argument;
    if (argument->data)
        return agoge_array_get_data(argument->data) ? argument->data : NULL;
    if (!memory->generated && argument->generator.kind != AGOGE_GENERATE_NOTHING &&
        argument->param->type && memory->shape.rank > 0 &&
        agoge_shape_get_length(&memory->shape) <= MAX_GENERATED_LENGTH)
        memory->generated =
            agoge_generator_make(&argument->generator, argument->param->type, &memory->shape, NULL);
    return memory->generated;
}

/* The least and the greatest number that a load finds at these offsets. Any number of its type, if
 * the contents are not at hand or too long to look through. */
static AgogeInterval scan(AgogeScene *scene, AgogeExpr load, AgogeInterval bytes)
{
    const AgogeNode *node = &scene->body->nodes[load];
    AgogeSceneMemory *memory = &scene->memories[node->value];
    AgogeNodeState *state = &scene->states[load];
    AgogeInterval whole = agoge_interval_of_type(node->type);
    /* It changes with no new plan. */
    if (memory->argument->param->is_mouse)
        return whole;
    if (memory->argument->generator.kind == AGOGE_GENERATE_ZEROS)
        return agoge_interval_point(0);
    const AgogeArray *contents = get_contents(memory);
    if (!contents)
        return whole;

    int64_t size = (int64_t)agoge_scalar_get_size(node->type);
    int64_t step = scene->states[node->a].odd_bytes % size ? 1 : size;
    bytes = agoge_interval_meet(bytes,
                                (AgogeInterval){0, (int64_t)agoge_array_get_size(contents) - size});
    if (agoge_interval_is_empty(bytes))
        return whole;
    bool is_within = state->has_scanned && agoge_interval_holds(state->scanned_bytes, bytes);
    int64_t count = (int64_t)(bytes.high - bytes.low) / step;
    if (count > MAX(scene->scan_work, 0) ||
        (is_within && agoge_interval_holds(bytes, state->scanned_bytes)))
        return is_within ? state->scanned_values : whole;

    scene->scan_work -= count;
    const uint8_t *data = agoge_array_get_data(contents);
    AgogeInterval values = {whole.high, whole.low};
    int64_t first = bytes.low - (count ? bytes.low % step : 0);
    agoge_draft_note_seen(memory->argument, (size_t)first, (size_t)(bytes.high + size - first));
    for (int64_t at = first; at <= bytes.high; at += step) {
        AgogeWide value = agoge_number_read_integer(node->type, data + at);
        values = (AgogeInterval){MIN(values.low, value), MAX(values.high, value)};
    }
    if (!is_within) {
        state->has_scanned = true;
        state->scanned_bytes = bytes;
        state->scanned_values = values;
    }
    return values;
}

AgogeInterval agoge_scene_load(AgogeScene *scene, AgogeExpr load, AgogeInterval bytes)
{
    if (scene->slot_of[load])
        return scene->slots.values[scene->slot_of[load]];
    return scene->reads_data ? scan(scene, load, bytes)
                             : agoge_interval_of_type(scene->body->nodes[load].type);
}

/* The slots that an index, a guard or a loop depends on, and not just a hint. */
static uint64_t find_needed(const AgogeScene *scene)
{
    const AgogeBody *body = scene->body;
    uint64_t slots = 0;
    for (AgogeExpr expr = 0; expr < body->n_nodes; expr++)
        if (body->nodes[expr].op != AGOGE_OP_UNKNOWN && !scene->slot_of[expr])
            slots |= scene->inputs[expr].slots;
    for_each_access (access, body)
        slots |= agoge_scene_get_access_inputs(scene, access).slots;
    return slots;
}

void agoge_scene_read_arguments(AgogeScene *scene, bool trusts_buffers, int64_t last_iteration)
{
    const AgogeNode *nodes = scene->body->nodes;
    for (size_t i = 0; i < scene->body->outline.n_params; i++) {
        const AgogeDraftArgument *argument = scene->memories[i].argument;
        if (!agoge_choice_is_open(&argument->sizing) && argument->shape.rank > 0)
            set_shape(&scene->memories[i], &argument->shape);
    }
    scene->knows_trips = false;
    /* Read no more than is needed, since a call must be planned anew when any of it changes. */
    uint64_t needed = find_needed(scene);
    for (unsigned slot = AGOGE_SLOT_ARGUMENT; slot < scene->n_slots; slot++) {
        const AgogeNode *load = scene->loads[slot];
        const AgogeDraftArgument *argument = scene->memories[load->value].argument;
        if (agoge_choice_is_open(&argument->contents) || !agoge_scene_is_open(scene, slot))
            continue;
        AgogeInterval value = agoge_interval_of_type(load->type);
        if (needed & AGOGE_BIT(slot) &&
            (trusts_buffers || argument->param->kind == AGOGE_KIND_SCALAR))
            value = scan(scene, load - nodes, agoge_interval_point(nodes[load->a].value));
        if (argument->param->is_iteration)
            value.high += last_iteration;
        scene->slots.values[slot] = value;
        scene->open &= ~AGOGE_BIT(slot);
    }
}

AgogeInputs agoge_scene_get_access_inputs(const AgogeScene *scene, const AgogeBodyAccess *access)
{
    return agoge_inputs_join(scene->inputs[access->offset], scene->inputs[access->guard]);
}

uint64_t agoge_scene_find_hinted(const AgogeScene *scene, AgogeHint hint)
{
    const AgogeNode *nodes = scene->body->nodes;
    uint64_t slots = 0;
    for_each_node (node, scene->body)
        if (node->op == AGOGE_OP_UNKNOWN && nodes[node->b].value == hint)
            slots |= scene->inputs[node->a].slots;
    return slots & AGOGE_ARGUMENT_SLOTS;
}

bool agoge_body_knows_groups(const AgogeBody *body)
{
    const AgogeCalls *calls = &body->outline.calls;
    return body->outline.barrier.line || calls->local_id || calls->group_id || calls->local_size ||
           calls->group_count;
}

AgogeScene *agoge_scene_of_launch(const AgogeDraft *draft, bool trusts_buffers,
                                  int64_t last_iteration)
{
    const AgogeBody *body = agoge_kernel_get_body(draft->kernel);
    return body ? agoge_scene_of_body(draft, body, trusts_buffers, last_iteration) : NULL;
}

AgogeScene *agoge_scene_of_body(const AgogeDraft *draft, const AgogeBody *body, bool trusts_buffers,
                                int64_t last_iteration)
{
    g_autoptr(AgogeScene) scene = scene_new(draft, body);
    agoge_scene_read_arguments(scene, trusts_buffers, last_iteration);
    for (unsigned d = 0; d < 3; d++) {
        size_t global = draft->global.size[d];
        size_t local = draft->local.rank ? draft->local.size[d] : 0; /* 0 if the driver chooses */
        size_t group = agoge_body_knows_groups(scene->body) ? local : 1;
        size_t start = d < draft->offset.rank ? draft->offset.size[d] : 0;
        if (group == 0 || global == 0 || global % group != 0 ||
            MAX(global, start) > (size_t)AGOGE_VAST << 16)
            return NULL;
        agoge_scene_decide(scene, AGOGE_SLOT_GLOBAL + d, (int64_t)global);
        agoge_scene_decide(scene, AGOGE_SLOT_LOCAL + d, (int64_t)group);
        scene->offset[d] = (int64_t)start;
    }
    return g_steal_pointer(&scene);
}
