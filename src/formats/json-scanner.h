/* The tokens of JSON text. json-glib would build a tree many times the size of the data, and it
 * knows neither NaN nor integers above 2^63. Comments and trailing commas are allowed. */
#pragma once

#include "formats/text-file.h"

#define AGOGE_JSON_MAX_DEPTH 64

typedef struct {
    const char *at;
    GString *word; /* the last key, string, number or literal */
    bool skips_unknown_fields;
    AgogeScalarGuess guess; /* for the numbers that were skipped */
    GError **error;
    const uint8_t *members; /* the union that is being read */
    bool *is_set;           /* for each of its bytes; NULL outside one */
} AgogeJsonScanner;

/* The first character of the next token. */
char agoge_json_peek(AgogeJsonScanner *scanner);

bool agoge_json_fail_expecting(AgogeJsonScanner *scanner, const char *what);
bool agoge_json_take_word(AgogeJsonScanner *scanner);

/* A list or an object that is being read: `while (agoge_json_next(...))`, then check `failed`. */
typedef struct {
    char close;
    size_t count; /* of the items that have been reached */
    bool failed;
} AgogeJsonItems;

/* The next token must be '[' or '{'. */
AgogeJsonItems agoge_json_enter(AgogeJsonScanner *scanner);

/* Moves to the next value, with its key in `word`, or else past the end. */
bool agoge_json_next(AgogeJsonScanner *scanner, AgogeJsonItems *items);

/* Passes over a value and checks its syntax and depth. */
bool agoge_json_skip(AgogeJsonScanner *scanner);

/* Reads one value, whose syntax has been checked, into zeroed memory. */
bool agoge_json_read_element(AgogeJsonScanner *scanner, const AgogeType *type, void *element);
