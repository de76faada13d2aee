/* Values that are described by a rule, and made only when they are needed. */
#pragma once

#include <agoge/array.h>

typedef enum {
    AGOGE_GENERATE_NOTHING, /* not a generated value */
    AGOGE_GENERATE_ZEROS,
    AGOGE_GENERATE_ONES,
    AGOGE_GENERATE_IOTA,
    AGOGE_GENERATE_RANDOM,
    AGOGE_GENERATE_FILL,
    AGOGE_GENERATE_LINSPACE,
} AgogeGeneratorKind;

typedef struct {
    AgogeGeneratorKind kind;
    AgogeArray *element; /* fill; owned */
    double ends[2];      /* linspace */
    uint32_t seed;       /* random */
    uint64_t bound;      /* random: integers stay below this; 0 for the usual bound */
    bool makes_letters;  /* random: a to z */
} AgogeGenerator;

/* Whether the rule can give this many elements of `type`, found without making them. */
bool agoge_generator_check(const AgogeGenerator *generator, const AgogeType *type,
                           const AgogeShape *shape, GError **error);

/* Gives `part`, a new array of zeros, the elements from `first` on of a value that has been
 * checked. */
void agoge_generator_fill(const AgogeGenerator *generator, size_t whole_length, size_t first,
                          AgogeArray *part);

AgogeArray *agoge_generator_make(const AgogeGenerator *generator, const AgogeType *type,
                                 const AgogeShape *shape, GError **error);
