/* One buffer or image, spread over the parts of a team. Each part holds a window of it. Every
 * process tracks which bytes are current on which part, so all agree on what has to move without a
 * word between them. Ranges are in bytes of the whole. */
#pragma once

#include "exec/store.h"
#include "exec/team.h"

typedef struct {
    AgogeByteRange window;
    GArray *current;     /* a set of ranges */
    AgogeMemory *memory; /* of the window; NULL on another rank */
} AgogeShare;

typedef struct {
    AgogeTeam *team;
    size_t size;
    bool is_borrowed;  /* its memory is a caller's, or a resident array's */
    AgogeArray *whole; /* what the results are gathered in, or NULL until then */
    AgogeStore *store; /* has the bytes of a streamed variable, whose share has no memory */
    AgogeHistory history;
    AgogeShare shares[];
} AgogeStorage;

/* The windows, one for each part, cover all `size` bytes, and start out current. */
AgogeStorage *agoge_storage_new(AgogeTeam *team, size_t size, const AgogeByteRange *windows);
void agoge_storage_free(AgogeStorage *storage);

/* The host's copy of a byte of a part's window; NULL on another rank. */
uint8_t *agoge_storage_get_bytes(const AgogeStorage *storage, unsigned part, size_t offset);

/* Calls agoge_memory_download(), _upload() or _clear() on a range, if the part is this process's.
 */
void agoge_storage_queue(AgogeStorage *storage, unsigned part, AgogeByteRange range,
                         void (*queue)(AgogeMemory *, size_t, size_t));
void agoge_storage_clear(AgogeStorage *storage);

/* After a part has changed a range, no other part's copy of it is current. */
void agoge_storage_note_write(AgogeStorage *storage, unsigned part, AgogeByteRange range);

typedef struct {
    AgogeStorage *storage;
    unsigned from;
    unsigned to;
    AgogeByteRange range;
} AgogeMove;

/* Appends to `moves` what makes `range` current on a part. */
void agoge_storage_need(AgogeStorage *storage, unsigned part, AgogeByteRange range, GArray *moves);
bool agoge_moves_carry_out(AgogeTeam *team, const GArray *moves, GError **error);

/* Moves that take each byte from one part where it is current; `to` is 0. */
GArray *agoge_storage_list_owners(AgogeStorage *storage);

/* Queues those bytes' way from the devices into their owners' windows. */
void agoge_storage_download_owned(AgogeStorage *storage);

/* Once they have arrived, fills `whole` on the process that leads. */
bool agoge_storage_gather(AgogeStorage *storage, GError **error);

/* The first `size` bytes, for every process. */
bool agoge_storage_read(AgogeStorage *storage, void *data, size_t size, GError **error);

/* combine.c: a range that several parts change at once, each in a copy of its own. Call these
 * around a launch on all parts; afterwards the first part has the result. `before` gets the range
 * as it was, where that is needed, for the caller to pass on and to free. */
bool agoge_combination_begin(const AgogeCombination *combination, AgogeStorage *storage,
                             void **before, GError **error);
bool agoge_combination_end(const AgogeCombination *combination, AgogeStorage *storage,
                           const void *before, GError **error);
