/* The tags of values that are not finite. analyzer/rewrite/origins.c says how they travel. */

#define AGOGE_BEGIN AGOGE_BEGIN_CONTEXT
#define AGOGE_END

#define AGOGE_FROM_MEMORY AGOGE_TAG_SITE

/* By its bits, since a compiler may have been told that all numbers are finite.
 * Returns 0, 1 for infinity, or AGOGE_TAG_IS_NAN. */
AGOGE_INLINE uint agoge_classify(__private const void *value, uint size, uint lanes)
{
    ulong exponent = size == 2 ? 0x7c00 : size == 4 ? 0x7f800000 : 0x7ff0000000000000;
    uint kind = 0;

    for (uint i = 0; i < lanes; i++) {
        ulong bits = 0;
        for (uint at = 0; at < size; at++)
            bits |= (ulong)((__private const uchar *)value)[i * size + at] << 8 * at;
        bits &= ~(1UL << (8 * size - 1));
        kind |= bits > exponent ? AGOGE_TAG_IS_NAN : bits == exponent;
    }
    return kind;
}

AGOGE_INLINE void agoge_used(AGOGE_SELF, __private uint *tag, int from, uint kind)
{
    uint own = from >= 0 && agoge_self->tags[from] ? agoge_self->tags[from] : AGOGE_FROM_MEMORY;

    own |= kind & AGOGE_TAG_IS_NAN;
    if (kind && own > *tag)
        *tag = own;
}

/* A NaN is new if only infinities went into it that no arithmetic had made. */
AGOGE_INLINE void agoge_made(AGOGE_SELF, uint site, bool is_computed, int to, uint tag, uint kind)
{
    if (!tag || (kind & AGOGE_TAG_IS_NAN && !(tag & (AGOGE_TAG_IS_NAN | AGOGE_TAG_IS_FIRM))))
        tag = (site + 1) | (is_computed ? AGOGE_TAG_IS_FIRM : 0) | (kind & AGOGE_TAG_IS_NAN);
    if (to > 0 || (to == 0 && kind))
        agoge_self->tags[to] = kind ? tag : 0;
    if (AGOGE_RARELY(kind && to <= 0 && (tag & AGOGE_TAG_SITE) != AGOGE_FROM_MEMORY))
        agoge_note(agoge_self, to < 0 ? AGOGE_NOTE_NON_FINITE : AGOGE_NOTE_NON_FINITE_KEPT,
                   (tag & AGOGE_TAG_SITE) - 1, 0, 0, tag);
}

#define AGOGE_KEPT(from) (agoge_tag = agoge_self->tags[from])

#define AGOGE_USED(from, size, lanes, value)                                                  \
    ({                                                                                        \
        AGOGE_LET(agoge_result, value);                                                       \
        agoge_used(agoge_self, &agoge_tag, from, agoge_classify(&agoge_result, size, lanes)); \
        agoge_result;                                                                         \
    })

#define AGOGE_MADE(site, is_computed, to, size, lanes, value)          \
    ({                                                                 \
        uint agoge_tag = 0;                                            \
        AGOGE_LET(agoge_result, value);                                \
        agoge_made(agoge_self, site, is_computed, to, agoge_tag,       \
                   agoge_classify(&agoge_result, size, lanes));        \
        agoge_result;                                                  \
    })
