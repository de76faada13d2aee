/* What `check` does at each access, beyond the bounds: alignment, races, and unset values. */

AGOGE_INLINE void agoge_watch(__private agoge_bounds *bounds, uint watch, ulong start, ulong size)
{
    bounds->watch = watch;
    bounds->whole_start = start;
    bounds->n_granules = size >> (watch & AGOGE_WATCH_GRANULE);
}

/* The host defines how each object is watched, and where its shadow is. */
#define AGOGE_WATCH_0(object, bounds, start, size, own_tags) \
    bounds.tags = own_tags;                                  \
    agoge_watch(&bounds, AGOGE_WATCH_OF_##object, start, size)
#define AGOGE_WATCH_1(object, bounds, start, size, own_tags) \
    bounds.shadow = AGOGE_SHADOW_OF_##object;                \
    bounds.written = AGOGE_WRITTEN_OF_##object;              \
    agoge_watch(&bounds, AGOGE_WATCH_OF_##object, start, size)
#define AGOGE_WATCH_2(object, bounds, start, size, own_tags) agoge_watch(&bounds, 0, start, size)
#define AGOGE_WATCH_3(object, bounds, start, size, own_tags)                    \
    bounds.group_shadow = agoge_self->group_shadow + AGOGE_SHADOW_OF_##object; \
    agoge_watch(&bounds, AGOGE_WATCH_OF_##object, start, size)

AGOGE_INLINE ulong agoge_describe(uint site, ulong moment, uint use, ulong digest)
{
    bool is_exclusive = use & AGOGE_SITE_IS_ATOMIC
                            ? !(use & AGOGE_SITE_ALLOWS_PEEKS)
                            : use & AGOGE_SITE_WRITES &&
                                  (use & AGOGE_SITE_READS || use & AGOGE_SITE_IS_GROUPS);

    return (ulong)(site + 1) << AGOGE_SITE_SHIFT | (is_exclusive ? AGOGE_IS_EXCLUSIVE : 0) | digest |
           moment;
}

#define AGOGE_RACES (AGOGE_WATCH_WRITES | AGOGE_WATCH_READS | AGOGE_WATCH_ATOMICS)

AGOGE_INLINE void agoge_note_race(AGOGE_SELF, uint site, __private const agoge_bounds *bounds,
                                  ulong granule, ulong rival)
{
    if (AGOGE_RARELY(rival && !agoge_self->is_stopped))
        agoge_note(agoge_self, AGOGE_NOTE_RACE, site, bounds->object & 0xffff,
                   granule << (bounds->watch & AGOGE_WATCH_GRANULE), rival);
}

AGOGE_INLINE void agoge_visit_global(AGOGE_SELF, uint site, __private const agoge_bounds *bounds,
                                     ulong granule, uint use, ulong digest)
{
#if AGOGE_FINDS_RACES
    if (bounds->watch & AGOGE_RACES)
        agoge_note_race(agoge_self, site, bounds, granule,
                        agoge_visit(bounds->shadow + granule, bounds->n_granules, bounds->watch, use,
                                    agoge_describe(site, agoge_self->global_moment, use, digest)));
#endif
}

/* These three return the tag of what the granule held. `tag` is that of what is stored. */

AGOGE_INLINE uint agoge_touch_global(AGOGE_SELF, uint site, __private const agoge_bounds *bounds,
                                     ulong granule, uint use, ulong digest)
{
    uint shift = bounds->watch & AGOGE_WATCH_GRANULE;
    volatile __global uchar *written = bounds->written + (granule << shift);

    agoge_visit_global(agoge_self, site, bounds, granule, use, digest);
    if (!(bounds->watch & AGOGE_WATCH_FIRST_WRITES))
        return 0;
    if (AGOGE_RARELY(use & AGOGE_SITE_READS && !*written))
        agoge_note(agoge_self, AGOGE_NOTE_UNSET_OUTPUT, site, bounds->object & 0xffff,
                   granule << shift, 0);
    for (uint i = 0; use & (AGOGE_SITE_WRITES | AGOGE_SITE_IS_ATOMIC) && i < 1u << shift; i++)
        written[i] = 1;
    return 0;
}

AGOGE_INLINE uint agoge_touch_local(AGOGE_SELF, uint site, __private const agoge_bounds *bounds,
                                    ulong granule, uint use, ulong digest, uint tag)
{
    volatile AGOGE_GROUP_SPACE ulong *word = bounds->group_shadow + granule;
    ulong last = *word;
    uint held = !last || last & AGOGE_STORED_UNSET ? AGOGE_TAG_IS_FIRM | (site + 1) : 0;
    ulong own = agoge_describe(site, agoge_self->local_moment, use, digest);

    if (use & AGOGE_SITE_WRITES && (tag & AGOGE_TAG_IS_FIRM || (use & AGOGE_SITE_READS && held)))
        own |= AGOGE_STORED_UNSET;
#if AGOGE_FINDS_RACES
    agoge_note_race(agoge_self, site, bounds, granule,
                    agoge_visit(word, bounds->n_granules, bounds->watch, use, own));
#else
    if (use & AGOGE_SITE_WRITES)
        *word = own;
#endif
    /* A word with no site is set, and races with nobody. */
    if (use & AGOGE_SITE_INITIALISES && held)
        *word = AGOGE_IS_EXCLUSIVE;
    return held;
}

AGOGE_INLINE uint agoge_touch_private(__private const agoge_bounds *bounds, ulong granule, uint use,
                                      uint tag)
{
    uint held = bounds->tags[granule];

    if (use & AGOGE_SITE_WRITES)
        bounds->tags[granule] = tag & AGOGE_TAG_IS_FIRM ? tag : use & AGOGE_SITE_READS ? held : 0;
    return held;
}

AGOGE_INLINE bool agoge_inspect(AGOGE_SELF, uint site, uint space, __private const agoge_bounds *bounds,
                                ulong address, uint size, uint alignment, uint lane, uint lanes,
                                uint use, __private uint *tag, __private const void *value)
{
    ulong offset = address - bounds->whole_start;
    uint shift = bounds->watch & AGOGE_WATCH_GRANULE, highest = 0, lowest = ~0u;

    if (AGOGE_RARELY(offset % alignment)) {
        agoge_note(agoge_self, AGOGE_NOTE_MISALIGNED, site, bounds->object & 0xffff, offset, alignment);
        agoge_self->has_strayed = 1;
        return false;
    }
    space = AGOGE_HAS_GENERIC && space == 0 ? bounds->space : space;
    if (space == 2 || (space == 0 && !bounds->tags))
        return true;
    if (space == 1 && use & (AGOGE_SITE_WRITES | AGOGE_SITE_IS_ATOMIC) &&
        AGOGE_RARELY(use & AGOGE_SITE_COPIES ? *tag : *tag & AGOGE_TAG_IS_FIRM))
        agoge_note(agoge_self, AGOGE_NOTE_UNSET_STORED, site, bounds->object & 0xffff, offset, *tag);
    if (space != 0 && !(bounds->watch & (AGOGE_RACES | AGOGE_WATCH_FIRST_WRITES)))
        return true;

    for (uint at = 0; at < size; at += 1u << shift) {
        if (lanes && !(lanes >> at / lane & 1))
            continue;
        ulong granule = (offset + at) >> shift;
        ulong digest = use & AGOGE_SITE_HAS_VALUE ? agoge_digest((__private const char *)value + at, 1u << shift)
                       : use & AGOGE_SITE_HAS_SAMPLE ? agoge_digest(value, lane ? lane : 1)
                                                     : 0;
        uint held = space == 1   ? agoge_touch_global(agoge_self, site, bounds, granule, use, digest)
                    : space == 3 ? agoge_touch_local(agoge_self, site, bounds, granule, use, digest, *tag)
                                 : agoge_touch_private(bounds, granule, use, *tag);
        highest = held > highest ? held : highest;
        lowest = held < lowest ? held : lowest;
    }

    /* A value that is only partly unset counts only if it is copied out whole. */
    highest &= lowest ? ~0u : ~AGOGE_TAG_IS_FIRM;
    if (use & AGOGE_SITE_READS && highest > *tag)
        *tag = highest;
    return true;
}

#define AGOGE_INSPECT(site, space, bounds, address, size, alignment, lane, lanes, use)           \
    agoge_inspect(agoge_self, site, space, &bounds, address, size, alignment, lane, lanes, use, \
                  &agoge_tag, &agoge_value)

#define AGOGE_STORE(place, value)                        \
    ({                                                   \
        __typeof__(((void)0, place)) agoge_next = value; \
        AGOGE_LET(agoge_value, agoge_next);              \
        place = agoge_value;                             \
    })

#define AGOGE_STORE_VECTOR(type, store, value, offset, pointer) \
    ({                                                          \
        type agoge_next = value;                                \
        type agoge_value = agoge_next;                          \
        store(agoge_value, offset, pointer);                    \
    })

/* Tags on their way through expressions and variables. */

#define AGOGE_FIRM(tag) ((tag) & AGOGE_TAG_IS_FIRM ? (tag) : 0)

AGOGE_INLINE void agoge_use(__private uint *tag, uint more)
{
    *tag = more > *tag ? more : *tag;
}

#define AGOGE_TAG_USE(n) agoge_use(&agoge_tag, agoge_self->tags[n])
#define AGOGE_UNSET(n, site) (agoge_self->tags[n] = AGOGE_TAG_IS_FIRM | (site + 1), 0)

#define AGOGE_FORGET(shadow, site)                                         \
    for (uint agoge_i = 0; agoge_i < sizeof(shadow) / sizeof(ushort); agoge_i++) \
    shadow[agoge_i] = AGOGE_TAG_IS_FIRM | (site + 1)

#define AGOGE_APART(value)  \
    ({                      \
        uint agoge_tag = 0; \
        value;              \
    })

#define AGOGE_TAG_INTO(n, value)                     \
    ({                                               \
        uint agoge_tag = 0;                          \
        AGOGE_LET(agoge_result, value);              \
        agoge_self->tags[n] = AGOGE_FIRM(agoge_tag); \
        agoge_result;                                \
    })

#define AGOGE_TAG_FROM(n, value)        \
    ({                                  \
        AGOGE_LET(agoge_result, value); \
        AGOGE_TAG_USE(n);               \
        agoge_result;                   \
    })

#define AGOGE_TAG_KEEP(n, value)               \
    ({                                         \
        uint agoge_kept = agoge_self->tags[n]; \
        AGOGE_LET(agoge_result, value);        \
        agoge_self->tags[n] = agoge_kept;      \
        agoge_result;                          \
    })

#define AGOGE_TAG_TEST(site, kind, value)                        \
    ({                                                           \
        uint agoge_tag = 0;                                      \
        AGOGE_LET(agoge_result, value);                          \
        if (AGOGE_RARELY(agoge_tag & AGOGE_TAG_IS_FIRM))         \
            agoge_note(agoge_self, kind, site, 0, 0, agoge_tag); \
        agoge_result;                                            \
    })

/* Arithmetic. */

#define AGOGE_EACH_LANE(type, scalar, width, value, action)               \
    ({                                                                    \
        type agoge_whole = value;                                         \
        union {                                                           \
            type whole;                                                   \
            scalar lanes[width];                                          \
        } agoge_operand = {agoge_whole};                                  \
        for (uint agoge_i = 0; agoge_i < width; agoge_i++) {              \
            __private scalar *agoge_lane = &agoge_operand.lanes[agoge_i]; \
            action                                                        \
        }                                                                 \
        agoge_operand.whole;                                              \
    })

/* A work-item that has gone astray divides by whatever it has got. */
#define AGOGE_DIVISOR(site, type, scalar, width, value)                     \
    AGOGE_EACH_LANE(type, scalar, width, value, if (AGOGE_RARELY(*agoge_lane == 0)) { \
        if (!agoge_self->has_strayed && !(agoge_tag & AGOGE_TAG_IS_FIRM))         \
            agoge_note(agoge_self, AGOGE_NOTE_DIVISION, site, 0, 0, 0);     \
        *agoge_lane = 1;                                                    \
    })

#define AGOGE_FACTOR(site, type, scalar, width, value)                                   \
    AGOGE_EACH_LANE(type, scalar, width, value,                                          \
                    if (AGOGE_RARELY((scalar)((uint)*agoge_lane << 8) >> 8 != *agoge_lane)) \
                        agoge_note(agoge_self, AGOGE_NOTE_WIDE_FACTOR, site, 0, *agoge_lane, 0);)

AGOGE_INLINE int agoge_exact(AGOGE_SELF, uint site, long value)
{
    if (value != (int)value && !agoge_self->overflow)
        agoge_self->overflow = site + 1;
    return (int)value;
}

#define AGOGE_EXACT(site, sign, a, b) agoge_exact(agoge_self, site, (long)a sign b)
