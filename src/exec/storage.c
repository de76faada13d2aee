#include "exec/storage.h"
#include "model/each.h"

#include <string.h>

AgogeStorage *agoge_storage_new(AgogeTeam *team, size_t size, const AgogeByteRange *windows)
{
    AgogeStorage *storage = g_malloc0(sizeof *storage + team->n_parts * sizeof(AgogeShare));

    storage->team = team;
    storage->size = size;
    storage->history.contents = ++team->n_contents;
    for (unsigned part = 0; part < team->n_parts; part++)
        storage->shares[part] = (AgogeShare){windows[part], agoge_ranges_new(windows[part])};
    return storage;
}

void agoge_storage_free(AgogeStorage *storage)
{
    if (!storage)
        return;
    for (unsigned part = 0; part < storage->team->n_parts; part++) {
        g_array_unref(storage->shares[part].current);
        if (!storage->is_borrowed)
            agoge_memory_free(storage->shares[part].memory);
    }
    agoge_store_free(storage->store);
    agoge_array_unref(storage->whole);
    g_free(storage);
}

uint8_t *agoge_storage_get_bytes(const AgogeStorage *storage, unsigned part, size_t offset)
{
    const AgogeShare *share = &storage->shares[part];
    if (!share->memory)
        return NULL;
    return (uint8_t *)agoge_array_get_data(share->memory->array) + (offset - share->window.start);
}

void agoge_storage_queue(AgogeStorage *storage, unsigned part, AgogeByteRange range,
                         void (*queue)(AgogeMemory *, size_t, size_t))
{
    const AgogeShare *share = &storage->shares[part];

    if (share->memory && agoge_range_get_size(range))
        queue(share->memory, range.start - share->window.start, agoge_range_get_size(range));
}

void agoge_storage_clear(AgogeStorage *storage)
{
    storage->history = (AgogeHistory){++storage->team->n_contents, .is_cleared = true};
    if (storage->store)
        agoge_store_clear(storage->store);
    for (unsigned part = 0; part < storage->team->n_parts; part++) {
        AgogeShare *share = &storage->shares[part];
        agoge_storage_queue(storage, part, share->window, agoge_memory_clear);
        agoge_ranges_add(share->current, share->window);
    }
}

void agoge_storage_note_write(AgogeStorage *storage, unsigned part, AgogeByteRange range)
{
    for (unsigned other = 0; other < storage->team->n_parts; other++) {
        if (other != part)
            agoge_ranges_remove(storage->shares[other].current, range);
    }
}

/* Takes the ranges out of `missing` as it finds them. */
static void find_sources(AgogeStorage *storage, GArray *missing, unsigned to, GArray *moves)
{
    for (unsigned from = 0; missing->len > 0 && from < storage->team->n_parts; from++) {
        for_each_in (const AgogeByteRange, offer, storage->shares[from].current) {
            for_each_in (const AgogeByteRange, wanted, missing) {
                AgogeMove move = {storage, from, to, agoge_range_intersect(*offer, *wanted)};
                if (agoge_range_get_size(move.range))
                    g_array_append_val(moves, move);
            }
            agoge_ranges_remove(missing, *offer);
        }
    }
}

void agoge_storage_need(AgogeStorage *storage, unsigned part, AgogeByteRange range, GArray *moves)
{
    g_autoptr(GArray) missing = agoge_ranges_new(range);

    for_each_in (const AgogeByteRange, held, storage->shares[part].current)
        agoge_ranges_remove(missing, *held);
    find_sources(storage, missing, part, moves);
}

static void download_sources(const GArray *moves)
{
    for_each_in (const AgogeMove, move, moves)
        agoge_storage_queue(move->storage, move->from, move->range, agoge_memory_download);
}

static AgogeShipment shipment_of(const AgogeMove *move, void *target)
{
    return (AgogeShipment){move->from, move->to,
                           agoge_storage_get_bytes(move->storage, move->from, move->range.start),
                           target, agoge_range_get_size(move->range)};
}

bool agoge_moves_carry_out(AgogeTeam *team, const GArray *moves, GError **error)
{
    if (moves->len == 0)
        return true;
    download_sources(moves);
    if (!agoge_team_sync(team, error))
        return false;

    g_autofree AgogeShipment *shipments = g_new(AgogeShipment, moves->len);
    for (guint i = 0; i < moves->len; i++) {
        const AgogeMove *move = &g_array_index(moves, AgogeMove, i);
        shipments[i] =
            shipment_of(move, agoge_storage_get_bytes(move->storage, move->to, move->range.start));
    }
    agoge_team_ship(team, shipments, moves->len);
    for_each_in (const AgogeMove, move, moves) {
        agoge_storage_queue(move->storage, move->to, move->range, agoge_memory_upload);
        agoge_ranges_add(move->storage->shares[move->to].current, move->range);
    }
    return true;
}

GArray *agoge_storage_list_owners(AgogeStorage *storage)
{
    GArray *moves = g_array_new(FALSE, FALSE, sizeof(AgogeMove));
    g_autoptr(GArray) missing = agoge_ranges_new((AgogeByteRange){0, storage->size});

    find_sources(storage, missing, 0, moves);
    return moves;
}

void agoge_storage_download_owned(AgogeStorage *storage)
{
    g_autoptr(GArray) owners = agoge_storage_list_owners(storage);
    download_sources(owners);
}

bool agoge_storage_gather(AgogeStorage *storage, GError **error)
{
    if (storage->store)
        return agoge_store_read(storage->store, (AgogeByteRange){0, storage->size},
                                agoge_array_get_data(storage->whole), error);

    g_autoptr(GArray) owners = agoge_storage_list_owners(storage);
    uint8_t *whole = agoge_team_leads(storage->team) ? agoge_array_get_data(storage->whole) : NULL;
    g_autoptr(GArray) shipments = g_array_new(FALSE, FALSE, sizeof(AgogeShipment));
    for_each_in (const AgogeMove, move, owners) {
        AgogeShipment shipment = shipment_of(move, whole ? whole + move->range.start : NULL);
        if (shipment.source != shipment.target)
            g_array_append_val(shipments, shipment);
    }
    agoge_team_ship(storage->team, (const AgogeShipment *)shipments->data, shipments->len);
    return true;
}

bool agoge_storage_read(AgogeStorage *storage, void *data, size_t size, GError **error)
{
    g_autoptr(GArray) owners = agoge_storage_list_owners(storage);
    unsigned owner = g_array_index(owners, AgogeMove, 0).from;

    if (storage->store)
        return agoge_store_read(storage->store, (AgogeByteRange){0, size}, data, error);
    agoge_storage_queue(storage, owner, (AgogeByteRange){0, size}, agoge_memory_download);
    if (!agoge_team_sync(storage->team, error))
        return false;
    const uint8_t *bytes = agoge_storage_get_bytes(storage, owner, 0);
    if (bytes)
        memcpy(data, bytes, size);
    agoge_team_share(storage->team, owner, data, size);
    return true;
}
