/* One access against a shadow. This file comes once for each space that shadows lie in, as
 * AGOGE_SHADOW, and AGOGE_SWAP is a compare-and-swap there. */
#if AGOGE_FINDS_RACES

/* Returns what the word held. */
AGOGE_OUTLINE __attribute__((overloadable)) ulong agoge_record(volatile AGOGE_SHADOW ulong *word,
                                                               ulong plane, ulong old, ulong own)
{
    for (;;) {
        ulong other = (old ^ own) & AGOGE_GROUP ? AGOGE_HAS_OTHER_GROUP : AGOGE_HAS_OTHER_ITEM;
        ulong next = old;

        if (old & AGOGE_HAS_OTHER_GROUP)
            return old;
        if (agoge_is_ordered(old, own)) {
            next = own | (agoge_has_second(old, own) ? AGOGE_HAS_OTHER_ITEM : 0);
        } else if (!(old & other)) {
            word[plane] = own;
            AGOGE_FENCE;
            next = old | other;
        }

        ulong seen = next == old ? old : AGOGE_SWAP(word, old, next);
        if (seen == old)
            return old;
        old = seen;
    }
}

/* An access of that word's kind that is not ordered with `own`, or 0. */
AGOGE_INLINE __attribute__((overloadable)) ulong agoge_rival(volatile AGOGE_SHADOW ulong *word,
                                                             ulong plane, ulong first, ulong own)
{
    if (!agoge_is_ordered(first, own))
        return first;
    if (!agoge_has_second(first, own))
        return 0;

    ulong second = word[plane];
    return agoge_is_ordered(second, own) ? 0 : second;
}

/* Records an access, and returns one that races with it, or 0. Writes of one value do not race, and
 * neither does a plain read with an atomic that allows it. */
AGOGE_INLINE __attribute__((overloadable)) ulong
agoge_visit(volatile AGOGE_SHADOW ulong *word, ulong plane, uint watch, uint use, ulong own)
{
    volatile AGOGE_SHADOW ulong *reads = word + 2 * plane, *atomics = word + 4 * plane;
    bool is_atomic = use & AGOGE_SITE_IS_ATOMIC, writes = use & AGOGE_SITE_WRITES;
    volatile AGOGE_SHADOW ulong *kind = is_atomic ? atomics : writes ? word : reads;
    ulong old = *kind, rival = 0;

    /* Most reads of a tile find two others of this epoch there, who have met any rival already. */
    if (!writes && agoge_has_second(old, own) && !((old ^ own) & (AGOGE_GROUP | AGOGE_EPOCH)))
        return 0;
    if (!(old & AGOGE_HAS_OTHER_GROUP))
        old = agoge_record(kind, plane, old, own);

    if (watch & AGOGE_WATCH_WRITES)
        rival = agoge_rival(word, plane, writes ? old : *word, own);
    if (writes && !((rival | own) & AGOGE_IS_EXCLUSIVE) && !((rival ^ own) & AGOGE_DIGEST))
        rival = 0;
    if (!rival && watch & AGOGE_WATCH_READS && (writes || (is_atomic && own & AGOGE_IS_EXCLUSIVE)))
        rival = agoge_rival(reads, plane, *reads, own);
    if (!rival && watch & AGOGE_WATCH_ATOMICS && !is_atomic) {
        rival = agoge_rival(atomics, plane, *atomics, own);
        rival = writes || rival & AGOGE_IS_EXCLUSIVE ? rival : 0;
    }
    return rival;
}
#endif
