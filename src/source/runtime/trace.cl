/* Records one work-item, and finds those that write an element. model/trace-terms.h has the layout.
 * A work-item's steps end with its first bad access. */

AGOGE_INLINE void agoge_mark_reads(__global AgogeRecording *recording, AgogeSiteLayout site,
                                   uint number, long offset, __private const AgogeCopyHead *copy)
{
    AgogeObjectLayout object = AGOGE_PART(recording, AgogeObjectLayout, objects)[number];
    __global uchar *bits = AGOGE_PART(recording, uchar, reads) + object.start;
    ulong count = !object.element_size || offset < 0 ? 0 : site.is_copy ? copy->count : 1;

    for (ulong run = 0; run < count; run++) {
        ulong start = offset + (run ? run * copy->stride * site.extent : 0);
        for (ulong at = start / object.element_size;
             at * object.element_size < start + site.extent && at < object.size; at++)
            bits[at / 8] |= 1 << at % 8;
    }
}

/* The window ends before the first step that finds the log full. */
AGOGE_INLINE void agoge_log_event(__global AgogeRecording *recording, AgogeSiteLayout site,
                                  AgogeTraceEvent event, __private const uchar *value)
{
    __global AgogeRecordingOutcome *outcome = &recording->outcome;
    ulong used = outcome->log_used;
    __global uchar *end = AGOGE_PART(recording, uchar, log) + used;

    if (site.role <= AGOGE_ROLE_RESUME && used > recording->log_size) {
        recording->order.first = ~0UL;
        return;
    }
    *(__global AgogeTraceEvent *)end = event;
    for (uint i = 0; i < site.size; i++)
        end[sizeof event + i] = value[i];
    outcome->log_used = used + agoge_event_size(site.size);
}

/* On a GPU, each load of what was just stored takes as long as a hundred instructions. So outside
 * the window, this reads little but the tables. */
AGOGE_SMALL void agoge_record(__global AgogeRecording *recording, ulong position, uint number,
                              uint object, long offset, __private const uchar *value)
{
    __global const AgogeRecordingOrder *order = &recording->order;
    __global const AgogeSiteLayout *sites = AGOGE_PART(recording, AgogeSiteLayout, sites);
    AgogeSiteLayout site = sites[number];
    AgogeTraceEvent event = {number, object, offset};

    if (position == order->seeks_until)
        atomic_xchg(&recording->outcome.has_stopped_seeking, 1);
    if (position >= order->first)
        agoge_log_event(recording, site, event, value);
    if (position >= order->keeps_until)
        return;
    if (order->marks_reads && (site.role == AGOGE_ROLE_LOAD || site.role == AGOGE_ROLE_ATOMIC))
        agoge_mark_reads(recording, site, object, offset, (__private const AgogeCopyHead *)value);
    agoge_keep_event(AGOGE_PART(recording, uchar, state), sites,
                     AGOGE_PART(recording, AgogeObjectLayout, objects), event, value, position);
}

/* `entry` has the number of the work-item's writes, and in its lowest 16 bits its place among the
 * writers, plus one. Returns the new one. */
AGOGE_SMALL ulong agoge_note_write(__global AgogeRecording *recording, ulong entry, ulong position,
                                    uint site, uint object, long offset, uint lane, uint lanes,
                                    ulong x, ulong y, ulong z)
{
    __global const AgogeRecordingOrder *order = &recording->order;
    volatile __global AgogeRecordingOutcome *outcome = &recording->outcome;
    bool touches = !lanes;

    for (; lanes; lanes >>= 1, offset += lane)
        touches |= lanes & 1 && offset + lane - 1 - order->sought_offset < order->sought_size + lane - 1;
    if (!touches || !AGOGE_PART(recording, AgogeObjectLayout, objects)[object].is_sought ||
        outcome->has_stopped_seeking)
        return entry;

    if (!entry)
        atomic_inc(&outcome->n_writers);
    entry += 1 << 16;

    uint number = atomic_inc(&outcome->n_writes);
    if (!(ushort)entry && number >= order->skipped_writes)
        entry += min(atomic_inc(&outcome->n_listed), (uint)AGOGE_MOST_WRITERS) + 1;
    ushort own = (ushort)entry;
    if (!own || own > AGOGE_MOST_WRITERS)
        return entry;
    __global AgogeSoughtWrite *write = AGOGE_PART(recording, AgogeSoughtWrite, writers) + own - 1;
    write->item[0] = x;
    write->item[1] = y;
    write->item[2] = z;
    write->position = position;
    write->count = entry >> 16;
    write->site = site;
    write->order = number;
    return entry;
}

AGOGE_INLINE void agoge_begin_trace(AGOGE_SELF, __global AgogeRecording *recording)
{
    agoge_self->recording = recording;
#if AGOGE_RECORDS
    __global const AgogeRecordingOrder *order = &recording->order;
    ulong x = order->item[0] - get_global_id(0), y = order->item[1] - get_global_id(1),
          z = order->item[2] - get_global_id(2);
    bool is_in_group = (x + get_local_id(0) < get_local_size(0)) &
                       (y + get_local_id(1) < get_local_size(1)) &
                       (z + get_local_id(2) < get_local_size(2));

    agoge_self->position = ~0UL;
    agoge_self->is_traced = !(x | y | z);
    agoge_self->sought_offset = order->sought_offset;
    agoge_self->sought_size = is_in_group || !order->seeks_in_group ? order->sought_size : 0;
#if AGOGE_LIMITS_ROUNDS
    bool matters = AGOGE_HAS_BARRIERS ? is_in_group : agoge_self->is_traced;
    agoge_self->most_rounds = matters || order->runs_all_groups ? order->most_rounds : 0;
#endif
#endif
}

#define AGOGE_BEGIN_TRACE agoge_begin_trace(agoge_self, agoge_recording);

AGOGE_INLINE void agoge_end_trace(AGOGE_SELF)
{
    __global AgogeRecordingOutcome *outcome = &agoge_self->recording->outcome;

    if (!AGOGE_RARELY(agoge_self->is_traced))
        return;
#define AGOGE_TELL_GROUP(axis)                    \
    outcome->group[axis] = get_group_id(axis); \
    outcome->local_id[axis] = get_local_id(axis);
    AGOGE_TELL_GROUP(0) AGOGE_TELL_GROUP(1) AGOGE_TELL_GROUP(2)
    outcome->n_steps = agoge_self->position + 1;
    if (agoge_self->has_strayed && !agoge_self->is_spent) {
        outcome->has_strayed = 1;
        outcome->stray.site = agoge_self->stray->site;
        outcome->stray.object = agoge_self->stray->object;
        outcome->stray.offset = agoge_self->stray->offset;
        outcome->stray.detail = agoge_self->stray->detail;
    }
}

#define AGOGE_END_TRACE \
    AGOGE_JOIN_RETURNS; \
    agoge_end_trace(agoge_self);

#define AGOGE_IS_TRACED \
    AGOGE_RARELY(agoge_self->is_traced && !agoge_self->has_strayed && !agoge_self->is_spent)

#define AGOGE_RECORD(site, object, offset, value) \
    agoge_record(agoge_self->recording, agoge_self->position, site, object, offset, \
                 (__private const uchar *)(value))

#define AGOGE_EVENT(site, object) (AGOGE_IS_TRACED ? AGOGE_RECORD(site, object, 0, 0) : (void)0)
#define AGOGE_ARM(site) (void)0
#define AGOGE_STEP(site) \
    (agoge_self->position += !agoge_self->has_strayed && !agoge_self->is_spent, AGOGE_EVENT(site, 0))

/* The copy lets the variable itself stay in a register. */
#define AGOGE_VALUE(site, object, offset, skipped, variable)                               \
    ({                                                                                     \
        if (AGOGE_IS_TRACED) {                                                             \
            AGOGE_LET(agoge_copy, variable);                                               \
            AGOGE_RECORD(site, object, offset, (__private const uchar *)&agoge_copy + skipped); \
        }                                                                                  \
        (void)0;                                                                           \
    })

#define AGOGE_SET(site, object, offset, variable) AGOGE_VALUE(site, object, offset, offset, variable)

#define AGOGE_SET_ARRAY(site, object, offset, variable)                                        \
    (AGOGE_IS_TRACED ? AGOGE_RECORD(site, object, offset, (__private const uchar *)&variable + offset) \
                     : (void)0)

/* A pointer that is set to null keeps its bounds. */
#define AGOGE_POINTER_VALUE(space, bounds, pointer)                                   \
    ((AgogePointerValue){AGOGE_ADDRESS_##space(pointer) || !bounds.whole_start        \
                             ? bounds.object & 0xffff : 0,                            \
                         (long)(AGOGE_ADDRESS_##space(pointer) - bounds.whole_start)})

#define AGOGE_SET_POINTER(site, object, space, bounds, pointer) \
    AGOGE_SET(site, object, 0, AGOGE_POINTER_VALUE(space, bounds, pointer))

#define AGOGE_IN_0 const
#define AGOGE_IN_1 __global const
#define AGOGE_IN_2 __constant
#define AGOGE_IN_3 __local const

AGOGE_INLINE void agoge_seek(AGOGE_SELF, uint site, uint object, long offset, ulong size, uint lane,
                             uint lanes)
{
    ulong span = agoge_self->sought_size ? agoge_self->sought_size + size - 1 : 0;

    if (AGOGE_RARELY(offset + size - 1 - agoge_self->sought_offset < span && !agoge_self->has_strayed))
        agoge_self->entry = agoge_note_write(agoge_self->recording, agoge_self->entry,
                                             agoge_self->position, site, object, offset, lane, lanes,
                                             get_global_id(0), get_global_id(1), get_global_id(2));
}

#define AGOGE_AT(site, its_space, pointer, bounds, skipped, bytes, alignment, lane, lanes, use)    \
    ({                                                                                           \
        AGOGE_LET(agoge_q, pointer);                                                             \
        AGOGE_LET(agoge_r, AGOGE_CHECKED_AT(site, its_space, agoge_q, bounds, skipped, bytes,    \
                                            alignment, lane, lanes, use));                       \
        agoge_locate(agoge_self, &agoge_spot_##site, &bounds, its_space,                         \
                     AGOGE_ADDRESS_##its_space(agoge_q) + skipped);                              \
        agoge_spot_##site.in_##its_space = (AGOGE_IN_##its_space uchar *)agoge_r + skipped;      \
        if (agoge_spot_##site.space && use & AGOGE_SITE_READS && use & AGOGE_SITE_WRITES)        \
            AGOGE_PEEK(site, site, its_space, bytes);                                            \
        if (agoge_spot_##site.space && use & AGOGE_SITE_WRITES)                                 \
            agoge_seek(agoge_self, site, agoge_spot_##site.object, agoge_spot_##site.offset, bytes, \
                       lane, lanes);                                                             \
        agoge_r;                                                                                 \
    })

/* Only its result tells whether an atomic function has written. */
#define AGOGE_ATOMIC_DONE(site, size, has_written)                                          \
    (has_written ? agoge_seek(agoge_self, site, agoge_spot_##site.object, agoge_spot_##site.offset, \
                              size, 0, 0)                                                   \
                 : (void)0)

#define AGOGE_BYTES(size)                          \
    struct __attribute__((may_alias)) agoge_bytes { \
        uchar bytes[size];                         \
    }

/* Where no expression has the value as memory holds it, it is read once more. */
#define AGOGE_PEEK(site, access, space, size) AGOGE_PEEK_AT(site, access, access, space, size)
#define AGOGE_PEEK_AT(site, access, source, space, size)                                    \
    ({                                                                                      \
        AGOGE_BYTES(size);                                                                  \
        if (AGOGE_IS_TRACED) {                                                              \
            struct agoge_bytes agoge_copy = *(AGOGE_IN_##space struct agoge_bytes *)agoge_spot_##source.in_##space; \
            AGOGE_RECORD(site, agoge_spot_##access.object, agoge_spot_##access.offset, &agoge_copy); \
        }                                                                                   \
        (void)0;                                                                            \
    })

#define AGOGE_STORED(site, access, value) \
    AGOGE_VALUE(site, agoge_spot_##access.object, agoge_spot_##access.offset, 0, value)

/* What a private array holds is known from its stores. */
#define AGOGE_LOADED(site, value) (agoge_spot_##site.space ? AGOGE_STORED(site, site, value) : (void)0)

/* The group makes the copy, and its first work-item counts as the writer. */
#define AGOGE_TRACE_COPY(site, space, bounds, address, count, stride, size, use)                \
    {                                                                                           \
        agoge_locate(agoge_self, &agoge_spot_##site, &bounds, space, address);                  \
        AGOGE_STORED(site, site, ((AgogeCopyHead){count, stride}));                             \
        ulong agoge_run = (agoge_self->sought_offset + agoge_self->sought_size - 1 -            \
                           agoge_spot_##site.offset) / (max(stride, 1UL) * size);               \
        if (use & AGOGE_SITE_WRITES && agoge_run < count &&                                     \
            !(get_local_id(0) | get_local_id(1) | get_local_id(2)))                             \
            agoge_seek(agoge_self, site, agoge_spot_##site.object,                              \
                       agoge_spot_##site.offset + agoge_run * stride * size, size, 0, 0);       \
    }

AGOGE_INLINE void agoge_locate_pixel(__private agoge_spot *spot, uint object, int4 size, int4 layers,
                                     int4 at, ulong sampler)
{
    uint addressing = sampler & AGOGE_SAMPLER_ADDRESSING;
    int4 inside = clamp(at, (int4)0, size - 1);

    at = select(at, inside, layers);
    if (addressing >= AGOGE_SAMPLER_REPEAT) {
        int4 folded = (at % (2 * size) + 2 * size) % (2 * size);
        inside = addressing == AGOGE_SAMPLER_REPEAT ? folded % size : min(folded, 2 * size - 1 - folded);
    }
    spot->object = object;
    spot->pixel = at;
    spot->offset = addressing == AGOGE_SAMPLER_BORDER && any(inside != at)
                       ? -1
                       : inside.x + size.x * (inside.y + size.y * (long)inside.z);
}

#define AGOGE_TRACE_PIXEL(site, image, at, sampler) \
    agoge_locate_pixel(&agoge_spot_##site, image.object, agoge_image_size(&image), \
                       agoge_layer_axis(&image), at, sampler)

#define AGOGE_PIXEL_VALUE(site, value)                                                         \
    ({                                                                                         \
        AGOGE_BYTES(sizeof value);                                                             \
        if (AGOGE_IS_TRACED) {                                                                 \
            AGOGE_LET(agoge_colour, value);                                                    \
            struct {                                                                           \
                int4 position;                                                                 \
                struct agoge_bytes colour;                                                            \
            } agoge_copy = {agoge_spot_##site.pixel, *(__private struct agoge_bytes *)&agoge_colour}; \
            AGOGE_RECORD(site, agoge_spot_##site.object, agoge_spot_##site.offset, &agoge_copy); \
        }                                                                                      \
        (void)0;                                                                               \
    })

#define AGOGE_TRACE_WRITE(site, image, at, value)                                            \
    AGOGE_TRACE_PIXEL(site, image, at, 0);                                                   \
    AGOGE_PIXEL_VALUE(site, value);                                                          \
    agoge_seek(agoge_self, site, agoge_spot_##site.object, agoge_spot_##site.offset, 1, 0, 0)

/* After a timeout, loops end by themselves, since a killed kernel leaves nothing on a GPU. Loops
 * with barriers have a count of their own, which is the same in a whole group. */
#if AGOGE_LIMITS_ROUNDS
AGOGE_INLINE bool agoge_has_round(AGOGE_SELF, bool meets)
{
    __global AgogeRecordingOutcome *outcome = &agoge_self->recording->outcome;

    if (agoge_self->rounds[meets]++ < agoge_self->most_rounds)
        return true;
    if (agoge_self->most_rounds && !agoge_self->is_spent) {
        atomic_max(&outcome->spent_rank, ~(uint)min(agoge_place_in_grid(), 0xfffffffeUL));
        atomic_max(&outcome->spent_barriers, ~agoge_self->n_barriers);
    }
    if (AGOGE_IS_TRACED)
        outcome->is_spent = 1;
    agoge_self->is_spent = 1;
    return false;
}

/* In the real run, it would still wait at that barrier. */
AGOGE_INLINE void agoge_met(AGOGE_SELF)
{
    __global AgogeRecordingOutcome *outcome = &agoge_self->recording->outcome;

    agoge_self->n_barriers++;
    if (AGOGE_IS_TRACED && ~atomic_or(&outcome->spent_barriers, 0) < agoge_self->n_barriers)
        agoge_self->is_spent = outcome->waits_for_spent = 1;
}

#define AGOGE_HAS_ROUND(meets) agoge_has_round(agoge_self, meets)
#define AGOGE_MET agoge_met(agoge_self)
#else
#define AGOGE_HAS_ROUND(meets) 1
#define AGOGE_MET (void)0
#endif

/* A build with probes records nothing. Its last argument has, for each probe, a value for every
 * work-item, and then a flag for every work-item. */
#if AGOGE_RECORDS
#define AGOGE_DONE(site) (void)0
#define AGOGE_UNSET(object) (void)0
#else
#define AGOGE_UNSET(object)    \
    ({                         \
        AGOGE_BLANKS_##object  \
        (void)0;               \
    })
#define AGOGE_DONE(site)       \
    ({                         \
        AGOGE_PROBES_##site    \
        (void)0;               \
    })
#endif

/* A compiler gives an unset variable whatever value suits it, such as one that is set later. */
#define AGOGE_BLANK(size, byte, variable)            \
    for (uint agoge_i = 0; agoge_i < size; agoge_i++) \
        ((__private uchar *)&variable)[agoge_i] = byte;

#define AGOGE_PROBE_ARRAY(start, size, variable)                                              \
    {                                                                                         \
        AGOGE_BYTES(size);                                                                    \
        ulong agoge_n = (ulong)get_global_size(0) * get_global_size(1) * get_global_size(2);  \
        __global uchar *agoge_all = (__global uchar *)agoge_self->recording + start * agoge_n; \
        ((__global struct agoge_bytes *)agoge_all)[agoge_place_in_grid()] =                          \
            *(__private const struct agoge_bytes *)&variable;                                        \
        agoge_all[size * agoge_n + agoge_place_in_grid()] = 1;                                \
    }

#define AGOGE_PROBE(start, size, value)             \
    {                                               \
        AGOGE_LET(agoge_copy, value);               \
        AGOGE_PROBE_ARRAY(start, size, agoge_copy)  \
    }

/* The index of the element that it points to. */
#define AGOGE_PROBE_POINTER(start, space, bounds, pointer) \
    AGOGE_PROBE(start, 8, AGOGE_POINTER_VALUE(space, bounds, pointer).offset / (long)sizeof *pointer)
