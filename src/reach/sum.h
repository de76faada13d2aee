/* An offset multiplied out into terms, with decided numbers folded in: with w = 8, the bytes of
 * `floats[y * w + x + 1]` are 32 y + 4 x + 4. It shows the strides. Overflow is left out of
 * account, so sums guide choices and never prove anything. */
#pragma once

#include "reach/evaluate.h"

#define AGOGE_MAX_TERMS 20
#define AGOGE_MAX_FACTORS 5

typedef struct {
    int64_t coefficient;
    uint64_t sizes; /* the arguments and global sizes that are folded into the coefficient */
    unsigned n_factors;
    AgogeExpr factors[AGOGE_MAX_FACTORS]; /* ascending; they vary, or are open */
    AgogeInputs inputs;
} AgogeTerm;

typedef struct {
    unsigned n_terms;
    AgogeTerm terms[AGOGE_MAX_TERMS];
    int64_t constant;
} AgogeSum;

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares its variable. */
#define for_each_term(term, sum) \
    for (const AgogeTerm *term = (sum)->terms; term < (sum)->terms + (sum)->n_terms; term++)
/* NOLINTEND(bugprone-macro-parentheses) */

AgogeSum agoge_sum_expand(AgogeScene *scene, AgogeExpr expr);

/* Of `y > 0 ? i - w : i`, that takes the earlier side, `i`. This can take the later one. */
AgogeSum agoge_sum_expand_side(AgogeScene *scene, AgogeExpr expr, bool takes_later);

/* Within the evaluation that was started last, with its box. */
AgogeInterval agoge_sum_evaluate(AgogeScene *scene, const AgogeBox *box, const AgogeSum *sum);

/* The position within a row of `stride` bytes: the terms that are not multiples of it. */
AgogeSum agoge_sum_within(const AgogeSum *sum, int64_t stride);

/* What the varying factors of a term are multiplied by, without its sign: 4 w for `-4 * y * w`. It
 * has no factors if all its numbers are decided. */
AgogeTerm agoge_term_get_stride(const AgogeScene *scene, const AgogeTerm *term);

/* Of a term that does not vary; 0 if that is not one number. */
AgogeWide agoge_term_evaluate(AgogeScene *scene, const AgogeTerm *term);
AgogeWide agoge_term_evaluate_with(AgogeScene *scene, const AgogeTerm *term, unsigned open_slot,
                                   int64_t value);

/* The least value of an open slot with which such a term is `least` or more; 0 if there is none. */
int64_t agoge_term_solve(AgogeScene *scene, const AgogeTerm *term, unsigned slot, AgogeWide least);

bool agoge_terms_have_same_factors(const AgogeTerm *a, const AgogeTerm *b);

/* Their constants may differ. */
bool agoge_sums_have_same_terms(const AgogeSum *a, const AgogeSum *b);

AgogeSum agoge_sum_negate(const AgogeSum *sum);
AgogeInputs agoge_sum_get_inputs(const AgogeSum *sum);

/* The k for which `sum` holds k times each term of `part`, or 0. */
int64_t agoge_sum_find_multiple(const AgogeSum *sum, const AgogeSum *part);

/* Whether it has the global id, or builds one as `group * get_local_size() + item`. */
bool agoge_sum_has_global_id(const AgogeSum *sum, unsigned d);
