/* What a debugger needs to know of a traced kernel, beside its sites and objects. Places within the
 * text are numbers of lexemes, which tell what is in scope where. */
#pragma once

#include <agoge/unstable/profile.h>

#include "model/trace-terms.h"

#define AGOGE_NO_SYMBOL UINT32_MAX

/* What a site means to a trace. */
typedef struct {
    uint32_t role;
    uint32_t function;
    uint32_t step;    /* the site that begins its statement or test */
    uint32_t lexeme;  /* at which that ends */
    uint32_t n_lines; /* of a step, after its first */
    uint32_t loop;    /* the innermost in its function, or AGOGE_NO_SYMBOL */
    uint32_t type;    /* of its value, or AGOGE_NO_SYMBOL */
    uint32_t size;    /* of its value, with any head */
    uint32_t extent;  /* the bytes that it touches */
    uint32_t lane, lanes;
    uint32_t is_pixel, is_copy;
    uint32_t block; /* the site that runs as often as it does, and is counted */
} AgogeSiteSymbol;

typedef struct {
    uint32_t name;
    uint32_t entry; /* a site */
    uint32_t n_lines;
} AgogeFunctionSymbol;

typedef struct {
    uint32_t start, test; /* sites */
    uint32_t outer;       /* a loop, or AGOGE_NO_SYMBOL */
    uint32_t tests_last;  /* as a `do` loop does */
} AgogeLoopSymbol;

typedef struct {
    uint32_t object;
    uint32_t type;
    uint32_t function;    /* AGOGE_NO_SYMBOL unless it is private */
    uint32_t first, last; /* its scope */
    uint32_t bounds;      /* of a pointer whose value is an AgogePointerValue; else 0 */
    uint32_t space;       /* that such a pointer points into */
} AgogeVariableSymbol;

/* An operator, or a call of a built-in function. */
typedef struct {
    uint32_t block;
    int32_t line; /* from that of the block */
    uint32_t type, kind;
    uint32_t count;
    float cost; /* against others of its type and kind */
    uint32_t name;
    uint32_t literal; /* a name: the constant for whose sake alone it is in doubles, or "" */
    float exponent;   /* of a power, if that is 0.5 or a small whole number; else 0 */
    uint32_t has_steady_divisor;
} AgogeOperationSymbol;

typedef struct {
    GArray *sites, *functions, *loops, *variables,
        *operations; /* the first function is the kernel */
    GPtrArray *types;
} AgogeSymbols;

static inline bool agoge_role_is_step(uint32_t role)
{
    return role >= AGOGE_ROLE_ENTRY && role <= AGOGE_ROLE_RESUME;
}

/* How much deeper in calls such a step is than the one before it. */
static inline int agoge_role_get_depth(uint32_t role)
{
    return (role == AGOGE_ROLE_ENTRY) - (role == AGOGE_ROLE_RESUME);
}

#define agoge_symbol_of_site(symbols, index) \
    (&g_array_index((symbols)->sites, AgogeSiteSymbol, index))
#define agoge_symbol_of_loop(symbols, index) \
    (&g_array_index((symbols)->loops, AgogeLoopSymbol, index))
#define agoge_symbol_of_function(symbols, index) \
    (&g_array_index((symbols)->functions, AgogeFunctionSymbol, index))

AgogeSymbols *agoge_symbols_new(void);
void agoge_symbols_free(AgogeSymbols *symbols);

/* A floating reference. */
GVariant *agoge_symbols_to_variant(const AgogeSymbols *symbols);

/* NULL if the variant is damaged, or is not for tables of these lengths. */
AgogeSymbols *agoge_symbols_from_variant(GVariant *variant, size_t n_sites, size_t n_objects,
                                         size_t n_names);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgogeSymbols, agoge_symbols_free)
