/* Where a streamed variable lies. If the host holds it whole anyway, kernels' writes go there.
 * Otherwise they go into a file with no name, and all other bytes come from the first value: an
 * input file, or a generator. One thread may read while another writes. */
#pragma once

#include "formats/output.h"
#include "plan/schedule.h"

typedef struct AgogeStore AgogeStore;

/* `whole` may be NULL. */
AgogeStore *agoge_store_new(const AgogeVariable *variable, AgogeArray *whole);
void agoge_store_free(AgogeStore *store);

bool agoge_store_is_on_host(const AgogeStore *store);

/* Stages the file for `path`. With a `header` to go before the data, it is an output, and otherwise
 * it never gets that name. Fails if its disk has no room for all the data. */
bool agoge_store_use_file(AgogeStore *store, const char *path, GBytes *header, GError **error);

/* Whether that is the output of this path and header. */
bool agoge_store_is_output(const AgogeStore *store, const char *path, GBytes *header);

/* Completes and seals the file. The store goes on reading it, but never changes it again. */
AgogeOutput *agoge_store_hand_over(AgogeStore *store, GError **error);

/* Call it before the writes of a launch, while no other thread uses the store. */
bool agoge_store_begin_writing(AgogeStore *store, GError **error);

/* Whether the range is known to hold only zeros. */
bool agoge_store_is_blank(AgogeStore *store, AgogeByteRange range);

/* Of whole elements. */
bool agoge_store_read(AgogeStore *store, AgogeByteRange range, void *bytes, GError **error);
bool agoge_store_write(AgogeStore *store, AgogeByteRange range, const void *bytes, GError **error);
void agoge_store_clear(AgogeStore *store);
