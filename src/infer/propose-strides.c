/* Sizes that an index is multiplied by. Such a stride is a row of the array. */
#include "infer/reading.h"

#define MAX_STRIDES 512
#define MAX_MULTIPLE 64
#define MAX_SOLUTIONS 4
#define PROBE 1024

static void add_stride(GArray *strides, AgogeRowStride stride)
{
    stride.product.coefficient = ABS(stride.product.coefficient);
    for_each_in (AgogeRowStride, other, strides)
        if (other->access->memory == stride.access->memory &&
            other->is_passed == stride.is_passed && other->is_digit == stride.is_digit &&
            other->product.coefficient == stride.product.coefficient &&
            agoge_terms_have_same_factors(&other->product, &stride.product))
            return;
    if (stride.product.inputs.slots & ~AGOGE_LOCAL_SLOTS && strides->len < MAX_STRIDES)
        g_array_append_val(strides, stride);
}

static AgogeExpr skip_casts(const AgogeBody *body, AgogeExpr expr)
{
    while (body->nodes[expr].op == AGOGE_OP_CAST)
        expr = body->nodes[expr].a;
    return expr;
}

/* A flat id is often taken apart like a number into digits: `i % w`, `i / w % h`, `i / (w * h)`.
 * This finds the id and the product that it is divided by, or returns 0. A remainder alone may be a
 * pattern that repeats, so it does not count. */
static AgogeExpr find_digit(const AgogeScene *scene, AgogeExpr expr, AgogeTerm *place)
{
    const AgogeBody *body = scene->body;
    const AgogeNode *node = &body->nodes[expr];
    bool divides = false;
    *place = (AgogeTerm){1};
    if (node->op != AGOGE_OP_REMAINDER && node->op != AGOGE_OP_DIVIDE)
        return 0;
    do {
        if (agoge_inputs_vary(scene->inputs[node->b]) || place->n_factors == AGOGE_MAX_FACTORS)
            return 0;
        divides |= node->op == AGOGE_OP_DIVIDE;
        place->factors[place->n_factors++] = node->b;
        place->inputs = agoge_inputs_join(place->inputs, scene->inputs[node->b]);
        expr = skip_casts(body, node->a);
        node = &body->nodes[expr];
    } while (node->op == AGOGE_OP_DIVIDE);
    return divides && scene->inputs[expr].groups && place->inputs.slots ? expr : 0;
}

/* Where such an id indexes an array as it is, what it is divided by is a row of that array. */
static void add_digits(const AgogeReading *reading, GArray *strides)
{
    AgogeScene *scene = reading->scene;
    for (AgogeExpr expr = 0; expr < scene->body->n_nodes && scene->work_left > 0; expr++) {
        AgogeTerm place;
        AgogeExpr id = find_digit(scene, expr, &place);
        if (!id)
            continue;
        AgogeSum part = agoge_sum_expand(scene, id);
        for_each_access (access, reading->facts) {
            AgogeSum sum = agoge_sum_expand(scene, access->offset);
            place.coefficient = agoge_sum_find_multiple(&sum, &part);
            if (place.coefficient > 0 && agoge_sum_get_inputs(&sum).trips == 0)
                add_stride(strides, (AgogeRowStride){access, place, .is_digit = true});
        }
    }
}

/* Whether a factor only shares out the work, and so is no row: the step of `i +=
 * get_global_size(0)`, or the `chunk` of `id * chunk` with `chunk = n / get_global_size(0)`. */
static bool follows_grid(const AgogeScene *scene, const AgogeBodyAccess *access,
                         const AgogeTerm *term)
{
    uint64_t grid = term->inputs.slots & AGOGE_GLOBAL_SLOTS;
    for (AgogeExpr expr = 0; grid && expr < scene->body->n_nodes; expr++) {
        const AgogeNode *node = &scene->body->nodes[expr];
        if (node->op == AGOGE_OP_DIVIDE && scene->inputs[node->b].slots & grid &&
            scene->inputs[node->a].slots & term->inputs.slots & AGOGE_ARGUMENT_SLOTS)
            return true;
    }
    return !agoge_inputs_get_dimensions(term->inputs) && grid & scene->inputs[access->guard].slots;
}

GArray *agoge_list_strides(const AgogeReading *reading)
{
    AgogeScene *scene = reading->scene;
    GArray *strides = g_array_new(FALSE, FALSE, sizeof(AgogeRowStride));
    uint64_t above = 0, below = 0;
    for_each_access (access, reading->facts) {
        AgogeSum sum = agoge_sum_expand(scene, access->offset);
        for_each_term (term, &sum) {
            AgogeTerm stride = agoge_term_get_stride(scene, term);
            bool varies = agoge_inputs_vary(term->inputs);
            if (stride.n_factors == 0 || follows_grid(scene, access, term))
                continue;
            /* `a[i - w]` and `a[i + w]` together are the rows above and below. */
            if (!varies && term->n_factors == 1)
                *(term->coefficient < 0 ? &above : &below) |= term->inputs.slots;
            if (varies || term->n_factors > 1)
                add_stride(strides, (AgogeRowStride){access, stride, .is_passed = !varies});
            else if (above & below & term->inputs.slots && scene->inputs[access->offset].groups)
                add_stride(strides, (AgogeRowStride){access, stride, .is_digit = true});
        }
    }
    if (reading->facts->rank == 1)
        add_digits(reading, strides);
    return strides;
}

/* Without the factors that the user gave: the `block` of `y * block * w` skips rows. */
static AgogeTerm drop_given(const AgogeReading *reading, const AgogeRowStride *stride)
{
    AgogeTerm term = stride->product;
    uint64_t ours = (reading->scene->open | reading->chosen) & ~AGOGE_LOCAL_SLOTS;
    /* The number of groups times their size is one width. */
    ours |= (term.inputs.slots & AGOGE_GLOBAL_SLOTS) << AGOGE_SLOT_LOCAL;
    for (unsigned i = 0; i < term.n_factors; i++) {
        uint64_t slots = reading->scene->inputs[term.factors[i]].slots;
        if (slots && !(slots & ours))
            term.factors[i] = AGOGE_EXPR_ONE;
    }
    return term;
}

/* The open slots of a stride through a buffer with rows. A product of arguments alone, such as
 * `layer * w`, counts only if the user gave a factor, which is then the index. */
static uint64_t find_open(const AgogeReading *reading, const AgogeRowStride *stride)
{
    uint64_t slots = stride->product.inputs.slots;
    AgogeTerm own = drop_given(reading, stride);
    bool has_index = !agoge_terms_have_same_factors(&own, &stride->product);
    if (!agoge_memory_has_rows(agoge_reading_get_memory(reading, stride->access)) ||
        (stride->is_passed && !has_index))
        return 0;
    return slots & reading->scene->open;
}

/* The least of the strides through an array in which this slot alone is open. `has_multiple` tells
 * whether another stride has it beside further open slots, as `w * h` has w. */
static const AgogeRowStride *find_least(AgogeReading *reading, unsigned memory, unsigned slot,
                                        bool *has_multiple)
{
    const AgogeRowStride *least = NULL;
    AgogeWide least_bytes = 0;
    *has_multiple = false;
    for_each_in (AgogeRowStride, stride, reading->facts->strides) {
        uint64_t open = stride->access->memory == memory ? find_open(reading, stride) : 0;
        *has_multiple |= open & AGOGE_BIT(slot) && open != AGOGE_BIT(slot);
        if (open != AGOGE_BIT(slot))
            continue;
        AgogeTerm term = drop_given(reading, stride);
        AgogeWide bytes = agoge_term_evaluate_with(reading->scene, &term, slot, PROBE);
        /* A stride that is only deduced from a neighbour or a division comes after all others. */
        bytes += stride->is_digit || stride->is_passed ? (AgogeWide)AGOGE_VAST << 32 : 0;
        if (!least || bytes < least_bytes) {
            least = stride;
            least_bytes = bytes;
        }
    }
    return least;
}

static bool is_some_length(const AgogeReading *reading, int64_t value)
{
    for_each_in (unsigned, index, reading->facts->arrays)
        if (agoge_memory_has_length(&reading->scene->memories[*index], value))
            return true;
    return false;
}

/* Proposes the values of the slot with which a stride is exactly so many bytes. */
static void propose_row(AgogeReading *reading, AgogeProposals *proposals,
                        AgogeSizeProposal proposal, const AgogeTerm *stride, AgogeWide bytes)
{
    unsigned slot = proposals->slot;
    proposal.value = agoge_term_solve(reading->scene, stride, slot, bytes);
    if (slot < AGOGE_SLOT_LOCAL && stride->inputs.slots & AGOGE_BIT(AGOGE_SLOT_LOCAL + slot))
        proposal.value = agoge_round_up(proposal.value, agoge_reading_get_local(reading, slot));
    const AgogeSceneMemory *memory = agoge_reading_get_memory(reading, proposal.access);
    proposal.lacks_axis |= proposal.value == 1 && proposal.axis_size != 1;
    /* A stride of `w / 2` leaves two values for w, and another array may have the second. */
    for (int count = 0;
         proposal.value && count < (slot < AGOGE_SLOT_ARGUMENT ? 1 : MAX_SOLUTIONS) &&
         agoge_term_evaluate_with(reading->scene, stride, slot, proposal.value) == bytes;
         proposal.value++, count++) {
        proposal.is_odd = !agoge_memory_has_length(memory, proposal.value) &&
                          (bytes % stride->coefficient != 0 ||
                           !agoge_memory_has_length(memory, bytes / stride->coefficient));
        /* If the data lack an axis, it is more likely the last than one in the middle. */
        proposal.is_odd |= proposal.value == 1 && proposal.axis_size != 1;
        if (count == 0 || is_some_length(reading, proposal.value))
            agoge_proposals_add(proposals, proposal);
    }
}

/* Takes the least stride through an array for each of its rows in turn. For 3 by 8 by 5 elements
 * those are 3, 24 and 120, and also 1 if a further stride can be the 3. */
static void propose_rows(AgogeReading *reading, unsigned index, AgogeProposals *proposals)
{
    const AgogeSceneMemory *memory = &reading->scene->memories[index];
    const size_t *sizes = memory->shape.size;
    bool has_multiple;
    const AgogeRowStride *stride = find_least(reading, index, proposals->slot, &has_multiple);
    if (!stride)
        return;
    AgogeSizeProposal proposal = {(int64_t)sizes[0], AGOGE_GROUND_STRIDE, stride->access,
                                  (int64_t)sizes[0]};
    /* `a[i * (n + 1)]` alone walks the diagonal, so the rows are of n, and not of n + 1. */
    if (reading->scene->body->nodes[stride->product.factors[0]].op == AGOGE_OP_ADD &&
        agoge_sum_expand(reading->scene, stride->access->offset).n_terms == 1) {
        agoge_proposals_add(proposals, proposal);
        return;
    }

    AgogeTerm own = drop_given(reading, stride);
    int64_t literal = MAX(own.coefficient / memory->element_size, 1);
    unsigned rank = memory->shape.rank;
    for (unsigned axis = has_multiple ? 0 : 1; axis <= rank; axis++) {
        AgogeWide row = agoge_memory_get_row(memory, axis);
        bool is_last_digit = stride->is_digit && stride->product.n_factors > 1;
        proposal.axis_size = axis ? (int64_t)sizes[axis - 1] : 1;
        proposal.lacks_axis = axis == 0 || (axis == rank && !is_last_digit && sizes[rank - 1] > 1);
        if (!stride->is_passed)
            propose_row(reading, proposals, proposal, &stride->product, row);
        /* The 2 of `2 * y * w` may skip rows, or count the parts of one. */
        for (int64_t rows = literal; rows > 0; rows = MIN(rows - 1, MAX_MULTIPLE))
            if (literal % rows == 0)
                propose_row(reading, proposals, proposal, &own, row * rows);
    }
}

/* The n of `layer < n`, where the user gives the layer, and it steps along an axis. */
static void propose_layers(AgogeReading *reading, AgogeProposals *proposals)
{
    AgogeScene *scene = reading->scene;
    for (AgogeExpr expr = 0; expr < scene->body->n_nodes && proposals->count == 0; expr++) {
        AgogeInputs inputs = scene->inputs[expr];
        uint64_t end = inputs.slots & scene->open, layer = inputs.slots & ~scene->open;
        if (scene->body->nodes[expr].op != AGOGE_OP_LESS || agoge_inputs_vary(inputs) ||
            __builtin_popcountll(end) != 1 || !(end & AGOGE_ARGUMENT_SLOTS))
            continue;
        *proposals = agoge_proposals_for(reading, __builtin_ctzll(end));
        for_each_in (AgogeRowStride, stride, reading->facts->strides) {
            const AgogeSceneMemory *memory = agoge_reading_get_memory(reading, stride->access);
            AgogeTerm own = drop_given(reading, stride);
            if (!stride->is_passed || !(stride->product.inputs.slots & layer & ~reading->chosen) ||
                !agoge_memory_has_rows(memory))
                continue;
            for (unsigned axis = 1; axis < memory->shape.rank; axis++) {
                int64_t size = (int64_t)memory->shape.size[axis];
                if (agoge_term_evaluate(scene, &own) == agoge_memory_get_row(memory, axis))
                    agoge_propose(proposals, size, AGOGE_GROUND_AXIS, stride->access, size);
            }
        }
    }
}

void agoge_propose_stride(AgogeReading *reading, AgogeProposals *proposals)
{
    for_each_in (AgogeRowStride, stride, reading->facts->strides) {
        uint64_t open = find_open(reading, stride);
        if (__builtin_popcountll(open) != 1 || open & AGOGE_LOCAL_SLOTS)
            continue;
        *proposals = agoge_proposals_for(reading, __builtin_ctzll(open));
        for_each_in (unsigned, index, reading->facts->arrays)
            propose_rows(reading, *index, proposals);
        if (proposals->count > 0)
            return;
    }
    propose_layers(reading, proposals);
}

/* The open factors of products like the `w * h` of `i < w * h`. */
static uint64_t find_factors(const AgogeReading *reading)
{
    const AgogeScene *scene = reading->scene;
    uint64_t open = agoge_reading_get_open_arguments(reading), factors = 0;
    for (AgogeExpr expr = 0; expr < scene->body->n_nodes; expr++) {
        const AgogeNode *node = &scene->body->nodes[expr];
        uint64_t a = scene->inputs[node->a].slots & open, b = scene->inputs[node->b].slots & open;
        if (node->op == AGOGE_OP_MULTIPLY && !agoge_inputs_vary(scene->inputs[expr]) && a && b &&
            a != b)
            factors |= (a | b) & reading->facts->limits;
    }
    for_each_in (AgogeRowStride, stride, reading->facts->strides)
        if (__builtin_popcountll(find_open(reading, stride) & open) > 1)
            factors |= find_open(reading, stride) & open;
    return factors;
}

/* Such a factor may be any axis of an array that it affects, and for a flat one also 1. */
void agoge_propose_factor(AgogeReading *reading, AgogeProposals *proposals)
{
    const AgogeScene *scene = reading->scene;
    uint64_t indexing = agoge_scene_find_hinted(scene, AGOGE_HINT_DIGIT);
    for_each_access (access, reading->facts)
        indexing |= scene->inputs[access->offset].slots;

    for_each_slot (slot, find_factors(reading)) {
        *proposals = agoge_proposals_for(reading, slot);
        for_each_access (access, reading->facts) {
            const AgogeSceneMemory *memory = agoge_reading_get_memory(reading, access);
            bool is_flat = memory->shape.rank == 1;
            if (memory->size == 0 || memory->space == AGOGE_SPACE_LOCAL ||
                !(agoge_scene_get_access_inputs(scene, access).slots & AGOGE_BIT(slot)) ||
                (is_flat && indexing & AGOGE_BIT(slot)))
                continue;
            for (unsigned axis = 0; axis < memory->shape.rank + is_flat; axis++) {
                int64_t size = axis < memory->shape.rank ? (int64_t)memory->shape.size[axis] : 1;
                agoge_propose(proposals, size, AGOGE_GROUND_FACTOR, access, size);
            }
        }
        if (proposals->count > 0)
            return;
    }
}
