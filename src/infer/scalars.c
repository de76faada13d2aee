/* Writes decided numbers into their arguments: a scalar, a struct's field or a small buffer. */
#include "infer/reading.h"
#include "model/number.h"
#include "model/type.h"
#include "model/wording.h"

#define MAX_SMALL_BUFFER 1024

/* Only an argument, or a buffer that is read at a few fixed places alone, can be filled in. */
bool agoge_slot_can_be_set(const AgogeReading *reading, unsigned slot)
{
    const AgogeBody *body = reading->scene->body;
    size_t index = agoge_reading_get_owner(reading, slot)->param->index;
    for_each_access (access, body)
        if (access->memory == index &&
            (body->nodes[access->offset].op != AGOGE_OP_CONSTANT ||
             (uint64_t)body->nodes[access->offset].value > MAX_SMALL_BUFFER))
            return false;
    return true;
}

int64_t agoge_slot_get_most(const AgogeReading *reading, unsigned slot)
{
    if (slot < AGOGE_SLOT_ARGUMENT)
        return AGOGE_VAST - 1;
    AgogeScalar type = reading->scene->body->nodes[reading->scene->slots[slot].load].type;
    return agoge_slot_can_be_set(reading, slot)
               ? (int64_t)MIN(agoge_interval_of_type(type).high, AGOGE_VAST)
               : 0;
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
        const AgogeNode *load = &reading->scene->body->nodes[reading->scene->slots[slot].load];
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

/* Stores every argument none of whose slots is open any more. */
void agoge_store_scalars(AgogeReading *reading)
{
    for (AgogeDraftArgument *argument = reading->draft.arguments; argument->param; argument++) {
        uint64_t slots = agoge_reading_get_slots(reading, argument);
        if (!slots || slots & reading->scene->open || !agoge_choice_is_open(&argument->contents))
            continue;
        if (agoge_slot_can_be_set(reading, __builtin_ctzll(slots)))
            store_argument(reading, argument, slots);
        else
            agoge_draft_choose_contents(&reading->draft, argument);
    }
}
