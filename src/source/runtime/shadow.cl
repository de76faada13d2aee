/* A shadow has a word for each granule of memory, in planes: of writes, of reads and of atomics.
 * A word holds the latest access of its kind. From the top, its bits are
 *
 *     the site, plus one | four flags | a digest of the stored value | epoch | group | work-item
 *
 * where the epoch counts the barriers that the work-item has passed. The last three are a "moment".
 * Two accesses are ordered if one work-item made both, or one group in two epochs.
 *
 * When accesses of one kind are not ordered, the word keeps the first, and a second plane gets one
 * more. That is enough: whoever comes later is unordered with at least one of those two. */

#if AGOGE_FINDS_RACES
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif

#define AGOGE_BITS(count) ((1UL << (count)) - 1)
#define AGOGE_SITE_SHIFT (64 - AGOGE_SITE_BITS)
#define AGOGE_IS_EXCLUSIVE (1UL << (AGOGE_SITE_SHIFT - 1)) /* no exemption holds for it */
#define AGOGE_HAS_OTHER_GROUP (1UL << (AGOGE_SITE_SHIFT - 2))
#define AGOGE_HAS_OTHER_ITEM (1UL << (AGOGE_SITE_SHIFT - 3))
#define AGOGE_STORED_UNSET (1UL << (AGOGE_SITE_SHIFT - 4))
#define AGOGE_MOMENT_BITS (AGOGE_ITEM_BITS + AGOGE_EPOCH_BITS)
#define AGOGE_DIGEST_BITS (AGOGE_SITE_SHIFT - 4 - AGOGE_MOMENT_BITS)

#define AGOGE_ITEM AGOGE_BITS(AGOGE_ITEM_BITS)
#define AGOGE_GROUP (AGOGE_ITEM & ~AGOGE_BITS(AGOGE_LOCAL_BITS))
#define AGOGE_EPOCH (AGOGE_BITS(AGOGE_MOMENT_BITS) & ~AGOGE_ITEM)
#define AGOGE_DIGEST (AGOGE_BITS(AGOGE_DIGEST_BITS) << AGOGE_MOMENT_BITS)

typedef uint __attribute__((may_alias)) agoge_word;

/* Values that differ only within as many neighbouring bits as it has get different digests. */
AGOGE_INLINE ulong agoge_digest(__private const void *value, uint size)
{
    ulong sum = 0, digest = 0;

    for (uint i = 0; size < 4 && i < size; i++)
        sum |= ((__private const uchar *)value)[i] << 8 * i;
    for (uint i = 0; i < size / 4; i++)
        sum = (uint)sum * 0x9e3779b1u + ((__private const agoge_word *)value)[i];
    for (uint shift = 0; shift < 32; shift += AGOGE_DIGEST_BITS)
        digest ^= sum >> shift;
    return digest << AGOGE_MOMENT_BITS & AGOGE_DIGEST;
}

AGOGE_INLINE bool agoge_is_ordered(ulong earlier, ulong own)
{
    ulong difference = earlier ^ own;

    return !(earlier >> AGOGE_SITE_SHIFT) || !(difference & AGOGE_ITEM) ||
           (!(difference & AGOGE_GROUP) && difference & AGOGE_EPOCH);
}

/* Whether the word stands for a second access, which may be unordered with `own`. */
AGOGE_INLINE bool agoge_has_second(ulong word, ulong own)
{
    return word & AGOGE_HAS_OTHER_GROUP ||
           (word & AGOGE_HAS_OTHER_ITEM && !((word ^ own) & AGOGE_EPOCH));
}

/* PoCL runs the work-items of a group one after another. */
#define AGOGE_GLOBAL_SWAP atom_cmpxchg
#if AGOGE_GROUPS_ARE_SERIAL
#define AGOGE_LOCAL_SWAP(word, old, next) (*word = next, old)
#else
#define AGOGE_LOCAL_SWAP atom_cmpxchg
#endif
