/* Makes one range again of the copies that several parts have changed. */
#include <math.h>
#include <string.h>

#include "exec/storage.h"
#include "model/number.h"

/* With any other operation, a part can start from the current value without counting it twice. */
static bool starts_from_zero(AgogeCombine how)
{
    return how == AGOGE_COMBINE_SUM || how == AGOGE_COMBINE_XOR;
}

static bool has_unknown_order(const AgogeCombination *combination)
{
    return combination->lacks_sign &&
           (combination->how == AGOGE_COMBINE_MIN || combination->how == AGOGE_COMBINE_MAX);
}

bool agoge_combination_begin(const AgogeCombination *combination, AgogeStorage *storage,
                             void **before, GError **error)
{
    AgogeTeam *team = storage->team;
    AgogeByteRange range = combination->range;
    unsigned n_current = starts_from_zero(combination->how) ? 1 : team->n_parts;
    g_autoptr(GArray) moves = g_array_new(FALSE, FALSE, sizeof(AgogeMove));

    for (unsigned part = 0; part < n_current; part++)
        agoge_storage_need(storage, part, range, moves);
    if (!agoge_moves_carry_out(team, moves, error))
        return false;
    for (unsigned part = n_current; part < team->n_parts; part++)
        agoge_storage_queue(storage, part, range, agoge_memory_clear);
    bool needs_before = combination->how == AGOGE_COMBINE_MERGE || has_unknown_order(combination);
    if (!needs_before || !agoge_team_leads(team))
        return true;

    agoge_storage_queue(storage, 0, range, agoge_memory_download);
    if (!agoge_team_sync(team, error))
        return false;
    *before =
        g_memdup2(agoge_storage_get_bytes(storage, 0, range.start), agoge_range_get_size(range));
    return true;
}

static AgogeWide combine_integers(AgogeCombine how, AgogeWide a, AgogeWide b)
{
    switch (how) {
    case AGOGE_COMBINE_MIN:
        return MIN(a, b);
    case AGOGE_COMBINE_MAX:
        return MAX(a, b);
    case AGOGE_COMBINE_AND:
        return a & b;
    case AGOGE_COMBINE_OR:
        return a | b;
    case AGOGE_COMBINE_XOR:
        return a ^ b;
    default:
        return a + b;
    }
}

static void combine_numbers(AgogeCombine how, AgogeScalar scalar, uint8_t *total,
                            const uint8_t *more)
{
    if (!agoge_scalar_is_float(scalar)) {
        /* The low bytes wrap around as the device's own atomics do. */
        AgogeWide result = combine_integers(how, agoge_number_read_integer(scalar, total),
                                            agoge_number_read_integer(scalar, more));
        memcpy(total, &result, agoge_scalar_get_size(scalar));
        return;
    }

    double a = agoge_scalar_read(scalar, total);
    double b = agoge_scalar_read(scalar, more);
    double result = how == AGOGE_COMBINE_MIN   ? fmin(a, b)
                    : how == AGOGE_COMBINE_MAX ? fmax(a, b)
                                               : a + b;
    if (isnan(a) || isnan(b))
        result = NAN;
    if (!agoge_number_convert(AGOGE_DOUBLE, &result, scalar, total, NULL)) {
        result = copysign(INFINITY, result);
        agoge_number_convert(AGOGE_DOUBLE, &result, scalar, total, NULL);
    }
}

static void combine_copy(const AgogeCombination *combination, const uint8_t *before, uint8_t *total,
                         const uint8_t *more)
{
    size_t size = agoge_range_get_size(combination->range);
    size_t step = agoge_scalar_get_size(combination->scalar);

    if (combination->how == AGOGE_COMBINE_MERGE) {
        for (size_t i = 0; i < size; i++)
            total[i] = more[i] != before[i] ? more[i] : total[i];
        return;
    }
    for (size_t i = 0; i < size; i += step) {
        /* Signed or not, numbers with the same top bit are in the same order. Of two others, the
         * one whose top bit has changed wins, since a minimum or a maximum moves one way. */
        size_t top = i + step - 1;
        if (!has_unknown_order(combination) || !((total[top] ^ more[top]) & 0x80))
            combine_numbers(combination->how, combination->scalar, total + i, more + i);
        else if ((more[top] ^ before[top]) & 0x80)
            memcpy(total + i, more + i, step);
    }
}

bool agoge_combination_end(const AgogeCombination *combination, AgogeStorage *storage,
                           const void *before, GError **error)
{
    AgogeTeam *team = storage->team;
    AgogeByteRange range = combination->range;
    size_t size = agoge_range_get_size(range);

    for (unsigned part = 0; part < team->n_parts; part++)
        agoge_storage_queue(storage, part, range, agoge_memory_download);
    if (!agoge_team_sync(team, error))
        return false;

    /* In the order of the parts, so that rounding is the same on every run. */
    uint8_t *total = agoge_storage_get_bytes(storage, 0, range.start);
    g_autofree uint8_t *copy = total ? g_malloc(size) : NULL;
    for (unsigned part = 1; part < team->n_parts; part++) {
        AgogeShipment shipment = {part, 0, agoge_storage_get_bytes(storage, part, range.start),
                                  copy, size};
        agoge_team_ship(team, &shipment, 1);
        if (total)
            combine_copy(combination, before, total, copy);
    }
    agoge_storage_queue(storage, 0, range, agoge_memory_upload);
    agoge_storage_note_write(storage, 0, range);
    return true;
}
