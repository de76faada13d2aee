/* A kernel's index expressions as C, in signed 64-bit numbers that do not wrap around. */
#pragma once

#include "model/body.h"
#include "tools/export/export.h"

/* Expressions share their parts, so a text could be exponentially long. */
#define AGOGE_INDEX_MOST_EFFORT 4000

typedef struct {
    const AgogeExport *export;
    const AgogeBody *body;
    bool needs_local;   /* the text holds only if the caller gives a local size */
    bool is_understood; /* stays false once the text would not mean what the kernel does */
    unsigned effort;
    GStringChunk *texts; /* owns all that these functions return */
} AgogeIndexWriter;

const char *agoge_index_format(AgogeIndexWriter *writer, const char *format, ...)
    G_GNUC_PRINTF(2, 3);

/* Past the casts that keep an index as it is. */
const AgogeNode *agoge_index_get_node(const AgogeBody *body, AgogeExpr expr);

/* A work-item's id, or the round of a loop. */
bool agoge_index_is_variable(const AgogeNode *node);

/* Of a node that AGOGE_OP_GLOBAL_SIZE or one like it would be. */
const char *agoge_index_spell_size(AgogeIndexWriter *writer, AgogeOp op, int64_t dimension);

const char *agoge_index_spell(AgogeIndexWriter *writer, AgogeExpr expr);

/* In brackets if it is a sum. */
const char *agoge_index_spell_term(AgogeIndexWriter *writer, AgogeExpr expr);

/* `text` plus a number. */
const char *agoge_index_add(AgogeIndexWriter *writer, const char *text, int64_t number);

/* The element that holds the byte `extra` bytes after a byte offset. */
const char *agoge_index_spell_element(AgogeIndexWriter *writer, AgogeExpr offset, int64_t extra,
                                      int64_t element_size);

/* Whether it has a minus anywhere. */
bool agoge_index_subtracts(AgogeIndexWriter *writer, AgogeExpr expr);
