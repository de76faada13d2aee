/* The bounds that travel beside pointers, and the checks of accesses against them. An access that
 * fails goes to a spare place, since a work-item that returned early would miss its barriers. */

/* NVIDIA's compiler keeps a struct in memory once it is passed or assigned whole. */
AGOGE_INLINE void agoge_assign(__private agoge_bounds *to, __private const agoge_bounds *from)
{
    to->start = from->start;
    to->size = from->size;
    to->object = from->object;
    to->space = from->space;
    to->is_unsure = from->is_unsure;
#if AGOGE_INSPECTS || AGOGE_TRACES || defined(AGOGE_EACH_FOLD)
    to->whole_start = from->whole_start;
#endif
#if AGOGE_INSPECTS
    to->watch = from->watch;
    to->n_granules = from->n_granules;
    to->shadow = from->shadow;
    to->group_shadow = from->group_shadow;
    to->tags = from->tags;
    to->written = from->written;
#endif
}

#define AGOGE_TAKE(n) agoge_assign(&agoge_bounds_##n, (__private agoge_bounds *)agoge_given_##n)

#define AGOGE_HAND_ON(to, from, pointer) \
    ({                                   \
        AGOGE_LET(agoge_p, pointer);     \
        agoge_assign(&to, &from);        \
        agoge_p;                         \
    })

AGOGE_INLINE void agoge_bind(AGOGE_SELF, __private agoge_bounds *bounds, uint object, uint space,
                             ulong start, ulong size)
{
    bounds->start = start;
    bounds->size = size;
    bounds->object = object;
    bounds->space = space;
    bounds->is_unsure = 0;
#if AGOGE_TRACES || defined(AGOGE_EACH_FOLD)
    bounds->whole_start = start;
#endif
#define AGOGE_KNOW(slot, its_object, its_space)                \
    if (object == its_object) {                                \
        agoge_assign(&agoge_self->known[slot], bounds);        \
        agoge_self->known_since[slot] = ++agoge_self->clock;   \
    }
    AGOGE_EACH_KNOWN(AGOGE_KNOW)
}

#define AGOGE_BIND(object, space, bounds, size, own_tags, place)                            \
    (*({                                                                                    \
        AGOGE_LET(agoge_p, &place);                                                         \
        AGOGE_WATCH_##space(object, bounds, AGOGE_ADDRESS_##space(agoge_p), size, own_tags); \
        agoge_bind(agoge_self, &bounds, object, space, AGOGE_ADDRESS_##space(agoge_p), size); \
        agoge_p;                                                                            \
    }))

#define AGOGE_BIND_ARGUMENT(object, space, bounds, pointer)                                      \
    AGOGE_WATCH_##space(object, bounds, AGOGE_ADDRESS_##space(pointer), agoge_number_##object, 0); \
    agoge_bind(agoge_self, &bounds, object, space, AGOGE_ADDRESS_##space(pointer),               \
               agoge_number_##object)

AGOGE_INLINE bool agoge_is_inside(__private const agoge_bounds *bounds, ulong address, ulong size)
{
    return address - bounds->start < (bounds->size >= size ? bounds->size - size + 1 : 0);
}

AGOGE_INLINE ulong agoge_distance(__private const agoge_bounds *bounds, ulong address)
{
    ulong offset = address - bounds->start;
    return offset < bounds->size ? 0 : (long)offset < 0 ? -offset : offset - bounds->size + 1;
}

/* The nearest of the objects whose pointers the kernel loses. Mostly there is just one, which costs
 * no search. A variable that is gone may lie where a newer one does. */
AGOGE_INLINE void agoge_look_up(AGOGE_SELF, __private agoge_bounds *found, uint space, ulong address)
{
    agoge_bounds nothing = {0};
    ulong least = ~0UL;
    uint since = 0, n_touching = 0, n_candidates = 0;

#define AGOGE_CONSIDER(slot, its_object, its_space)                                              \
    if (its_space == space || (AGOGE_HAS_GENERIC && space == 0 && its_space != 2)) {             \
        __private const agoge_bounds *known = &agoge_self->known[slot];                          \
        ulong distance = agoge_self->known_since[slot] ? agoge_distance(known, address) : ~0UL;  \
        n_touching += address - known->start <= known->size;                                     \
        if (n_candidates++ == 0 || distance < least ||                                           \
            (distance == least && agoge_self->known_since[slot] > since)) {                      \
            least = distance;                                                                    \
            since = agoge_self->known_since[slot];                                               \
            agoge_assign(found, known);                                                          \
        }                                                                                        \
    }
    agoge_assign(found, &nothing);
    AGOGE_EACH_KNOWN(AGOGE_CONSIDER)
    found->is_unsure = n_candidates > 1 && (least > 0 || n_touching > 1);
}

#define AGOGE_LOOK_UP(space, bounds, pointer)                                      \
    ({                                                                             \
        AGOGE_LET(agoge_p, pointer);                                               \
        agoge_look_up(agoge_self, &bounds, space, AGOGE_ADDRESS_##space(agoge_p)); \
        agoge_p;                                                                   \
    })

AGOGE_INLINE void agoge_settle(AGOGE_SELF, __private agoge_bounds *settled,
                               __private const agoge_bounds *bounds, uint space, ulong address)
{
    agoge_assign(settled, bounds);
#if AGOGE_N_KNOWN
    if (settled->is_unsure)
        agoge_look_up(agoge_self, settled, space, address);
    settled->is_unsure = 0;
#endif
}

/* A part that lies outside its whole keeps the bounds of that, which the access will then miss. */
AGOGE_INLINE void agoge_narrow(AGOGE_SELF, __private agoge_bounds *bounds,
                               __private const agoge_bounds *whole, uint part, uint space,
                               ulong start, ulong size)
{
    agoge_settle(agoge_self, bounds, whole, space, start);
    if (agoge_is_inside(bounds, start, size)) {
        bounds->start = start;
        bounds->size = size;
        bounds->object = (bounds->object & 0xffff) | part << 16;
    }
}

#define AGOGE_NARROW(part, space, bounds, whole, size, place)                                    \
    (*({                                                                                         \
        AGOGE_LET(agoge_p, &place);                                                              \
        agoge_narrow(agoge_self, &bounds, &whole, part, space, AGOGE_ADDRESS_##space(agoge_p), size); \
        agoge_p;                                                                                 \
    }))

/* A plain run notes its first fault only at the end, so that its loops stay free of calls. A GPU
 * is kept from branching too, which would make each load wait for the one before. */
AGOGE_INLINE bool agoge_require(AGOGE_SELF, bool is_fine, uint site, uint object, long offset,
                                ulong detail)
{
#if AGOGE_INSPECTS || AGOGE_IS_CPU
    if (!AGOGE_RARELY(!is_fine))
        return true;
#endif
#if AGOGE_INSPECTS
    agoge_note(agoge_self, AGOGE_NOTE_OUTSIDE, site, object, offset, detail);
#else
    AGOGE_STRAY *stray = agoge_self->stray;
    bool is_first = !agoge_self->has_strayed;

    stray->site = is_first ? site : stray->site;
    stray->object = is_first ? object : stray->object;
    stray->offset = is_first ? offset : stray->offset;
    stray->detail = is_first ? detail : stray->detail;
#endif
    agoge_self->has_strayed |= !is_fine;
    return is_fine;
}

#define AGOGE_GOES_ON (!agoge_self->has_strayed)

/* A folded buffer has only the first `width` bytes of every `period` of its window, back to back. */
#ifdef AGOGE_EACH_FOLD
AGOGE_INLINE bool agoge_misses_strips(__private const agoge_bounds *bounds, ulong address, ulong size)
{
#define AGOGE_MISS(its_object, period, width)    \
    if ((bounds->object & 0xffff) == its_object) \
        return (address - bounds->whole_start) % period + size > width;
    AGOGE_EACH_FOLD(AGOGE_MISS)
    return false;
}

AGOGE_INLINE ulong agoge_count_left_out(__private const agoge_bounds *bounds, ulong address)
{
#define AGOGE_LEAVE_OUT(its_object, period, width) \
    if ((bounds->object & 0xffff) == its_object)   \
        return (address - bounds->whole_start) / period * (period - width);
    AGOGE_EACH_FOLD(AGOGE_LEAVE_OUT)
    return 0;
}

#define AGOGE_FOLD_0(bounds, p, address) \
    (__typeof__(p))((char *)p - agoge_count_left_out(&bounds, address))
#define AGOGE_FOLD_1(bounds, p, address) \
    (__typeof__(p))((__global char *)p - agoge_count_left_out(&bounds, address))
#else
#define AGOGE_FOLD_0 AGOGE_FOLD_2
#define AGOGE_FOLD_1 AGOGE_FOLD_2
#endif
#define AGOGE_FOLD_2(bounds, p, address) p
#define AGOGE_FOLD_3 AGOGE_FOLD_2

AGOGE_INLINE bool agoge_holds(AGOGE_SELF, uint site, __private const agoge_bounds *bounds,
                              ulong address, ulong size)
{
#ifdef AGOGE_EACH_FOLD
    if (agoge_is_inside(bounds, address, size) && agoge_misses_strips(bounds, address, size))
        return agoge_require(agoge_self, false, site, bounds->object & 0xffff,
                             address - bounds->whole_start, 0);
#endif
    return agoge_require(agoge_self, agoge_is_inside(bounds, address, size), site, bounds->object,
                         address - bounds->start, bounds->size);
}

/* Constant memory is only read, so its own start will do. So will that of local memory on a GPU,
 * where a kernel may have left no room for more. */
__constant char agoge_zeros[AGOGE_ROOM] __attribute__((aligned(128))) = {0};

#define AGOGE_SPARE_0(bounds, p, address, bytes) (char *)agoge_self->private_spare
#define AGOGE_SPARE_1(bounds, p, address, bytes) (__global char *)(agoge_self->log + 1)
#define AGOGE_SPARE_2(bounds, p, address, bytes) \
    (bounds.size >= bytes ? (__constant char *)p + (long)(bounds.start - address) : agoge_zeros)
#if AGOGE_HAS_LOCAL_SPARE
#define AGOGE_SPARE_3(bounds, p, address, bytes) agoge_self->local_spare
#else
#define AGOGE_SPARE_3(bounds, p, address, bytes) ((__local char *)p + (long)(bounds.start - address))
#endif

/* AGOGE_CHECKS_n is 0 for a site that is proven to stay inside, and 2 for one that ends its
 * work-item. */
#define AGOGE_CHECKED_AT(site, space, pointer, bounds, offset, bytes, alignment, lane, lanes, use)  \
    AGOGE_JOIN(AGOGE_AT_, AGOGE_CHECKS_##site)(site, space, pointer, bounds, offset, bytes, alignment, \
                                               lane, lanes, use)

#define AGOGE_AT_0(site, space, pointer, bounds, offset, bytes, alignment, lane, lanes, use) pointer

#define AGOGE_AT_1(site, space, pointer, bounds, offset, bytes, alignment, lane, lanes, use)     \
    ({                                                                                           \
        AGOGE_LET(agoge_p, pointer);                                                             \
        ulong agoge_at = AGOGE_ADDRESS_##space(agoge_p);                                         \
        agoge_bounds agoge_b; \
        agoge_settle(agoge_self, &agoge_b, &bounds, space, agoge_at + offset);       \
        agoge_holds(agoge_self, site, &agoge_b, agoge_at + offset, bytes) &&                     \
                AGOGE_INSPECT(site, space, agoge_b, agoge_at + offset, bytes, alignment, lane,   \
                              lanes, use)                                                        \
            ? AGOGE_FOLD_##space(agoge_b, agoge_p, agoge_at + offset)                            \
            : (__typeof__(agoge_p))(AGOGE_SPARE_##space(agoge_b, agoge_p, agoge_at, bytes) - offset); \
    })

#define AGOGE_AT_2(site, space, pointer, bounds, offset, bytes, alignment, lane, lanes, use) \
    ({                                                                                       \
        AGOGE_LET(agoge_p, pointer);                                                         \
        ulong agoge_at = AGOGE_ADDRESS_##space(agoge_p) + offset;                            \
        agoge_bounds agoge_b;                                                                \
        agoge_settle(agoge_self, &agoge_b, &bounds, space, agoge_at);                        \
        if (!agoge_holds(agoge_self, site, &agoge_b, agoge_at, bytes))                       \
            goto agoge_end;                                                                  \
        AGOGE_FOLD_##space(agoge_b, agoge_p, agoge_at);                                      \
    })

/* A mere address would make the compiler forget that the place is packed. */
#define AGOGE_LOOSE(pointer)                                                  \
    ({                                                                        \
        AGOGE_LET(agoge_p, pointer);                                          \
        typedef __typeof__(*agoge_p) __attribute__((aligned(1))) agoge_loose; \
        (agoge_loose *)agoge_p;                                               \
    })

AGOGE_INLINE long agoge_index(AGOGE_SELF, uint site, uint part, ulong length, long index)
{
    return agoge_require(agoge_self, (ulong)index < length, site, part, index, length) ? index : 0;
}

#define AGOGE_INDEX(site, part, length, index) agoge_index(agoge_self, site, part, length, index)

/* Too large a count or stride would wrap around. */
AGOGE_INLINE bool agoge_holds_run(AGOGE_SELF, uint site, __private const agoge_bounds *bounds,
                                  ulong address, ulong count, ulong stride, ulong size)
{
    bool is_vast = count > bounds->size || (count > 1 && stride > bounds->size);
    return count == 0 || agoge_holds(agoge_self, site, bounds, address,
                                     is_vast ? bounds->size + 1 : ((count - 1) * stride + 1) * size);
}

/* The stride is that of the global side. A copy that would go astray copies nothing. */
#define AGOGE_BEFORE_COPY(to_site, to_space, to_bounds, from_site, from_space, from_bounds, size, \
                          to, from, count, stride)                                                \
    AGOGE_LET(agoge_to, to);                                                                      \
    AGOGE_LET(agoge_from, from);                                                                  \
    size_t agoge_count = count, agoge_stride = stride;                                            \
    AGOGE_COPY_SIDE(to_site, to_space, to_bounds, agoge_to, size, AGOGE_SITE_WRITES)              \
    AGOGE_COPY_SIDE(from_site, from_space, from_bounds, agoge_from, size, AGOGE_SITE_READS)

#define AGOGE_COPY_SIDE(site, space, bounds, pointer, size, use)                                  \
    {                                                                                             \
        ulong agoge_at = AGOGE_ADDRESS_##space(pointer), agoge_step = space == 1 ? agoge_stride : 1; \
        agoge_bounds agoge_b; \
        agoge_settle(agoge_self, &agoge_b, &bounds, space, agoge_at);                 \
        if (!agoge_holds_run(agoge_self, site, &agoge_b, agoge_at, agoge_count, agoge_step, size)) \
            agoge_count = 0;                                                                      \
        AGOGE_INSPECT_COPY(site, space, agoge_b, agoge_at, agoge_count, agoge_step, size, use);   \
        AGOGE_TRACE_COPY(site, space, agoge_b, agoge_at, agoge_count, agoge_step, size, use);     \
    }

#define AGOGE_COPY(a, b, c, d, e, f, size, copy, to, from, count, event) \
    ({                                                                   \
        AGOGE_BEFORE_COPY(a, b, c, d, e, f, size, to, from, count, 1)    \
        copy(agoge_to, agoge_from, agoge_count, event);                  \
    })

#define AGOGE_STRIDED_COPY(a, b, c, d, e, f, size, copy, to, from, count, stride, event) \
    ({                                                                                   \
        AGOGE_BEFORE_COPY(a, b, c, d, e, f, size, to, from, count, stride)               \
        copy(agoge_to, agoge_from, agoge_count, agoge_stride, event);                    \
    })

#if !AGOGE_TRACES
#define AGOGE_AT AGOGE_CHECKED_AT
#define AGOGE_BEGIN_TRACE
#define AGOGE_END_TRACE
#define AGOGE_TRACE_COPY(site, space, bounds, address, count, stride, size, use)
#define AGOGE_TRACE_PIXEL(site, image, at, sampler)
#define AGOGE_TRACE_WRITE(site, image, at, value)
#endif

#if !AGOGE_INSPECTS
#define AGOGE_BEGIN AGOGE_BEGIN_CONTEXT AGOGE_BEGIN_TRACE
#define AGOGE_END                                                                         \
    AGOGE_MARK; \
    AGOGE_END_TRACE \
    if (AGOGE_RARELY(agoge_self->has_strayed))                                                  \
        agoge_note(agoge_self, AGOGE_NOTE_OUTSIDE, agoge_own_stray.site, agoge_own_stray.object, \
                   agoge_own_stray.offset, agoge_own_stray.detail);
#define AGOGE_WATCH_0(object, bounds, start, size, own_tags)
#define AGOGE_WATCH_1 AGOGE_WATCH_0
#define AGOGE_WATCH_2 AGOGE_WATCH_0
#define AGOGE_WATCH_3 AGOGE_WATCH_0
#define AGOGE_INSPECT(site, space, bounds, address, size, alignment, lane, lanes, use) 1
#define AGOGE_INSPECT_COPY(site, space, bounds, address, count, stride, size, use)
#endif
