/* Setting a call's arguments, each checked against its parameter. */
#include <string.h>

#include "api/call/call.h"
#include "model/array.h"
#include "model/error.h"
#include "model/number.h"

#define refuse(slot, ...) agoge_fail(&(slot)->problem, AGOGE_ERROR_INPUT, __VA_ARGS__)

void agoge_slot_unset(AgogeSlot *slot)
{
    g_free(slot->outline.text);
    slot->outline = (AgogeSlotOutline){.flags = slot->outline.flags};
    g_clear_error(&slot->problem);
    g_clear_pointer(&slot->array, agoge_array_unref);
    g_clear_pointer(&slot->resident, agoge_resident_unref);
    slot->data = slot->target = NULL;
    slot->is_output = false;
}

static AgogeSlot *take_slot(AgogeCall *call, const char *name)
{
    AgogeSlot *slot = agoge_call_find_slot(call, name);
    if (slot)
        agoge_slot_unset(slot);
    return slot;
}

static bool refuse_kind(AgogeSlot *slot, const char *given)
{
    static const char *const kinds[] = {[AGOGE_KIND_SCALAR] = "passed by value",
                                        [AGOGE_KIND_BUFFER] = "a buffer",
                                        [AGOGE_KIND_LOCAL] = "local memory",
                                        [AGOGE_KIND_IMAGE] = "an image",
                                        [AGOGE_KIND_SAMPLER] = "a sampler"};
    return refuse(slot, "it is %s (%s), so it cannot take %s", kinds[slot->param->kind],
                  slot->param->type_name, given);
}

/* Numbers of the declared scalar type are also its vectors, unless those have padding. */
static bool fit_to_buffer(AgogeSlot *slot, AgogeSlotOutline *outline)
{
    const AgogeType *declared = slot->param->type;
    const AgogeType *given = outline->type;
    AgogeShape *shape = &outline->shape;

    if (given == declared)
        return true;
    if (given->kind != AGOGE_TYPE_NUMBER || declared->kind != AGOGE_TYPE_NUMBER ||
        given->scalar != declared->scalar || (given->width != 1 && given->width != declared->width))
        return refuse(slot, "it is declared as %s, but was given %s", declared->name, given->name);

    if (given->width != declared->width) {
        size_t first = shape->rank ? shape->size[0] : 1;
        if (declared->width == 3)
            return refuse(slot, "each %s takes the room of four numbers, so give it as that type",
                          declared->name);
        if (first % declared->width != 0)
            return refuse(slot, "each %s takes %u numbers, but there are %zu%s", declared->name,
                          declared->width, first, shape->rank > 1 ? " to a row" : "");
        shape->size[0] /= declared->width;
        if (shape->size[0] == 1 && shape->rank > 1)
            *shape = agoge_shape_without_first_axis(shape);
        outline->array_flags &= ~AGOGE_ARRAY_CHANNELS;
    }
    outline->type = declared;
    return true;
}

static bool set_outline(AgogeSlot *slot, AgogeSlotOutline outline)
{
    size_t size;

    if (slot->param->kind != AGOGE_KIND_BUFFER && slot->param->kind != AGOGE_KIND_IMAGE)
        return refuse_kind(slot, "an array");
    if (!outline.type || outline.shape.rank > AGOGE_MAX_RANK)
        return refuse(slot, "an array needs a type, and at most %d dimensions", AGOGE_MAX_RANK);
    if (!g_size_checked_mul(&size, agoge_shape_get_length(&outline.shape), outline.type->size) ||
        size > G_MAXSSIZE)
        return refuse(slot, "that is more elements than memory can hold");
    if (slot->param->kind == AGOGE_KIND_BUFFER && !fit_to_buffer(slot, &outline))
        return false;
    outline.flags = slot->outline.flags;
    slot->outline = outline;
    return true;
}

static void set_memory(AgogeSlot *slot, AgogeSlotOutline outline, void *data, bool is_output)
{
    outline.given = AGOGE_GIVEN_MEMORY;
    if (!set_outline(slot, outline))
        return;
    if (!data && agoge_outline_get_size(&outline) > 0)
        refuse(slot, "its memory is NULL");
    slot->data = data;
    slot->is_output = is_output;
}

static void set_shaped(AgogeCall *call, const char *name, const AgogeType *type, void *data,
                       const AgogeShape *shape, bool is_output)
{
    AgogeSlot *slot = take_slot(call, name);
    if (slot)
        set_memory(slot, (AgogeSlotOutline){.type = type, .shape = *shape}, data, is_output);
}

void agoge_call_set_shaped_input(AgogeCall *call, const char *name, const AgogeType *type,
                                 const void *data, const AgogeShape *shape)
{
    set_shaped(call, name, type, (void *)data, shape, false);
}

void agoge_call_set_shaped_output(AgogeCall *call, const char *name, const AgogeType *type,
                                  void *data, const AgogeShape *shape)
{
    set_shaped(call, name, type, data, shape, true);
}

void agoge_call_set_input(AgogeCall *call, const char *name, AgogeScalar type, const void *data,
                          size_t count)
{
    agoge_call_set_shaped_input(call, name, agoge_type_number(type, 1), data,
                                &(AgogeShape){1, {count}});
}

void agoge_call_set_output(AgogeCall *call, const char *name, AgogeScalar type, void *data,
                           size_t count)
{
    agoge_call_set_shaped_output(call, name, agoge_type_number(type, 1), data,
                                 &(AgogeShape){1, {count}});
}

static bool check_element(AgogeSlot *slot, AgogeKind kind, const char *given, size_t size)
{
    const AgogeType *type = slot->param->type;

    if (slot->param->kind != kind)
        return refuse_kind(slot, given);
    return size == type->size ||
           refuse(slot, "%s takes %zu bytes on the device, but was given as %zu", type->name,
                  type->size, size);
}

static void set_structs(AgogeCall *call, const char *name, void *data, size_t size, size_t count,
                        bool is_output)
{
    AgogeSlot *slot = take_slot(call, name);
    if (slot && check_element(slot, AGOGE_KIND_BUFFER, "an array of structs", size))
        set_memory(slot, (AgogeSlotOutline){.type = slot->param->type, .shape = {1, {count}}}, data,
                   is_output);
}

void agoge_call_set_struct_input(AgogeCall *call, const char *name, const void *data, size_t size,
                                 size_t count)
{
    set_structs(call, name, (void *)data, size, count, false);
}

void agoge_call_set_struct_output(AgogeCall *call, const char *name, void *data, size_t size,
                                  size_t count)
{
    set_structs(call, name, data, size, count, true);
}

void agoge_call_set_array(AgogeCall *call, const char *name, AgogeArray *array)
{
    g_autoptr(AgogeArray) held = array ? agoge_array_ref(array) : NULL;
    AgogeSlot *slot = take_slot(call, name);
    if (!slot || !array)
        return;

    slot->array = g_steal_pointer(&held);
    set_memory(slot,
               (AgogeSlotOutline){.type = agoge_array_get_type(array),
                                  .shape = *agoge_array_get_shape(array),
                                  .array_flags = agoge_array_get_flags(array)},
               agoge_array_get_data(array), true);
}

void agoge_call_set_resident(AgogeCall *call, const char *name, AgogeResident *resident)
{
    g_autoptr(AgogeResident) held = resident ? agoge_resident_ref(resident) : NULL;
    AgogeSlot *slot = take_slot(call, name);
    if (!slot || !resident)
        return;

    if (slot->param->kind != AGOGE_KIND_BUFFER)
        refuse_kind(slot, "a resident array");
    else if (resident->runner != call->program->job->runner)
        refuse(slot, "the resident array belongs to another session or device");
    else if (set_outline(slot, (AgogeSlotOutline){AGOGE_GIVEN_RESIDENT, .type = resident->type,
                                                  .shape = resident->shape}))
        slot->resident = g_steal_pointer(&held);
}

static void set_text(AgogeSlot *slot, char *text)
{
    slot->outline.given = AGOGE_GIVEN_TEXT;
    slot->outline.text = text;
}

void agoge_call_set_value(AgogeCall *call, const char *name, const char *text)
{
    AgogeSlot *slot = take_slot(call, name);
    if (slot && text)
        set_text(slot, g_strdup(text));
}

void agoge_call_set_null(AgogeCall *call, const char *name)
{
    agoge_call_set_value(call, name, "null");
}

static void use_bytes(AgogeSlot *slot)
{
    slot->outline.given = AGOGE_GIVEN_BYTES;
    slot->outline.type = slot->param->type;
    slot->data = slot->bytes;
}

void agoge_call_set_bytes(AgogeCall *call, const char *name, const void *value, size_t size)
{
    AgogeSlot *slot = take_slot(call, name);
    if (slot && check_element(slot, AGOGE_KIND_SCALAR, "a single value", size)) {
        memcpy(slot->bytes, value, size);
        use_bytes(slot);
    }
}

static void set_one_number(AgogeCall *call, const char *name, AgogeScalar from, const void *number)
{
    AgogeSlot *slot = take_slot(call, name);
    if (!slot)
        return;

    const AgogeType *type = slot->param->type;
    if (slot->param->kind == AGOGE_KIND_LOCAL) {
        uint64_t length;
        if (agoge_number_convert(from, number, AGOGE_ULONG, &length, &slot->problem))
            set_text(slot, g_strdup_printf("%" G_GUINT64_FORMAT, length));
    } else if (slot->param->kind != AGOGE_KIND_SCALAR || type->kind != AGOGE_TYPE_NUMBER ||
               type->width != 1) {
        refuse_kind(slot, "one number");
    } else if (agoge_number_convert(from, number, type->scalar, slot->bytes, &slot->problem)) {
        use_bytes(slot);
    }
}

void agoge_call_set_number(AgogeCall *call, const char *name, double number)
{
    set_one_number(call, name, AGOGE_DOUBLE, &number);
}

void agoge_call_set_integer(AgogeCall *call, const char *name, int64_t integer)
{
    set_one_number(call, name, AGOGE_LONG, &integer);
}
