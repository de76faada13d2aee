/* What became of each item of a batch, gathered into the batch's result. */
#pragma once

#include "tools/batch/items.h"

typedef struct AgogeTally AgogeTally;

/* Both are borrowed. */
AgogeTally *agoge_tally_new(AgogeResult *result, const AgogeItems *items);
void agoge_tally_free(AgogeTally *tally);

/* For each item in turn. `item` is NULL if it could not be read, and `failure` if all went well. */
void agoge_tally_add(AgogeTally *tally, const AgogeResult *item, const GError *failure);

size_t agoge_tally_get_n_failed(const AgogeTally *tally);

/* Gives the result its table and its JSON. */
void agoge_tally_publish(AgogeTally *tally);

/* Fails if any item did. */
bool agoge_tally_judge(const AgogeTally *tally, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeTally, agoge_tally_free)
