/* Counts how often each block of statements runs, and logs the addresses of some warps. It gives the
 * macros of trace.cl another meaning. tools/profile/sampling.c has the layout, and defines
 * AGOGE_SITE_n for each site: its counter, its scope, the scope around that, and its slots.
 *
 * A "scope" is a function or a loop. Lanes make one request when they are at one site with the same
 * rounds in all scopes, which a key sums up. Of a long loop only some rounds are logged, the same
 * for all lanes, and each with the weight of those that it stands for. */

/* A site's first slot has the number of its samples, and how often they were thinned out. */
AGOGE_SMALL void agoge_log_sample(__global AgogeAddressSample *slots, uint room, uint key, uint weight,
                                  uint object, long offset)
{
    uint count = slots->key;

    if (count == room && slots[1].key != slots[room].key) {
        slots->weight++;
        count = 0;
        for (uint i = 1; i <= room; i++) {
            if (agoge_survives(slots[i].key, slots->weight))
                slots[++count] = slots[i];
        }
    }
    bool is_kept = agoge_survives(key, slots->weight);
    slots->key = count += is_kept;
    if (!is_kept || count > room)
        return;
    slots[count].key = key;
    slots[count].weight = weight;
    slots[count].address = (ulong)object << AGOGE_OFFSET_BITS | offset & (1UL << AGOGE_OFFSET_BITS) - 1;
}

AGOGE_INLINE void agoge_sample(AGOGE_SELF, uint object, long offset, int counter, int scope, int outer,
                               uint slot, uint room)
{
    if (room && AGOGE_RARELY(agoge_self->weights[scope]))
        agoge_log_sample(agoge_self->samples + slot, room, agoge_self->keys[scope],
                         agoge_self->weights[scope], object, offset);
}

/* The first 16 rounds, and then 8 for each doubling. */
AGOGE_INLINE void agoge_next_round(AGOGE_SELF, int scope, int outer)
{
    uint round = agoge_self->loop_rounds[scope]++;

    agoge_self->weights[scope] = 0;
    if (AGOGE_RARELY(agoge_self->weights[outer])) {
        uint stride = round < 16 ? 1 : 1u << (28 - clz(round));
        bool is_logged = !((round ^ agoge_mix(agoge_self->keys[outer] + (round & -stride))) & (stride - 1));

        agoge_self->weights[scope] = is_logged ? agoge_self->weights[outer] * stride : 0;
        agoge_self->keys[scope] = agoge_mix(agoge_self->keys[outer] + scope) + round;
    }
}

AGOGE_INLINE void agoge_step(AGOGE_SELF, uint site, int counter, int scope, int outer, uint slot,
                             uint room)
{
    if (outer == AGOGE_CALLERS_SCOPE) {
        agoge_self->keys[scope] = agoge_self->callers_key;
        agoge_self->weights[scope] = agoge_self->callers_weight;
    } else if (outer >= 0) {
        agoge_next_round(agoge_self, scope, outer);
    }
    agoge_self->callers_key = agoge_self->keys[scope] * 0x9e3779b1u + site;
    agoge_self->callers_weight = agoge_self->weights[scope];
    if (counter >= 0)
        agoge_self->counts[counter]++;
    agoge_sample(agoge_self, 0, 0, counter, scope, outer, slot, room);
}

/* A `do` has no test before its first round. */
AGOGE_INLINE void agoge_start_loop(AGOGE_SELF, int counter, int scope, int outer, uint slot, uint room)
{
    if (scope >= 0)
        agoge_self->loop_rounds[scope] = 0;
    if (scope >= 0 && outer >= 0)
        agoge_next_round(agoge_self, scope, outer);
}

AGOGE_INLINE ulong agoge_group_in_grid(void)
{
    return get_group_id(0) + get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * (ulong)get_group_id(2));
}

/* The model's groups need not be the launch's. Of each run of them, every warp is taken from another,
 * and it logs other rounds. */
AGOGE_INLINE void agoge_begin_profile(AGOGE_SELF, __global AgogeAddressSample *recording)
{
    ulong x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1),
          z = get_global_id(2) - get_global_offset(2);
    uint item = x % AGOGE_LOCAL_X + AGOGE_LOCAL_X * (y % AGOGE_LOCAL_Y + AGOGE_LOCAL_Y * (z % AGOGE_LOCAL_Z));
    ulong group = x / AGOGE_LOCAL_X + AGOGE_GROUPS_X * (y / AGOGE_LOCAL_Y + AGOGE_GROUPS_Y * (z / AGOGE_LOCAL_Z));
    ulong run = group / AGOGE_GROUPS_IN_RUN;

    agoge_self->recording = (__global AgogeRecording *)recording;
    agoge_self->callers_key = agoge_mix(run * AGOGE_LANES_IN_GROUP + item / 32);
    agoge_self->callers_weight = (agoge_mix(run) + item / 32 * agoge_mix(run + 1)) % AGOGE_GROUPS_IN_RUN == group % AGOGE_GROUPS_IN_RUN;
    agoge_self->samples = recording + AGOGE_FIRST_SAMPLE + (run * AGOGE_LANES_IN_GROUP + item) * AGOGE_N_SLOTS;
}

#define AGOGE_BEGIN_TRACE agoge_begin_profile(agoge_self, (__global AgogeAddressSample *)agoge_recording);

/* Most blocks run once, which takes no atomic. */
AGOGE_SMALL void agoge_add_count(__global AgogeBlockCount *total, uint count)
{
    if (count == 0)
        atomic_inc(&total->skips);
    else if (atomic_add(&total->low, count - 1) > ~(count - 1))
        atomic_inc(&total->high);
}

#define AGOGE_ADD_COUNT(counter)          \
    if (agoge_self->counts[counter] != 1) \
        agoge_add_count(agoge_totals + counter, agoge_self->counts[counter]);

#define AGOGE_END_TRACE                                                                              \
    AGOGE_JOIN_RETURNS;                                                                              \
    __global AgogeBlockCount *agoge_totals = (__global AgogeBlockCount *)agoge_self->recording +     \
                                             agoge_group_in_grid() % AGOGE_N_STRIPES * AGOGE_STRIPE; \
    AGOGE_EACH_COUNTER(AGOGE_ADD_COUNT)

#define AGOGE_STEP(site) agoge_step(agoge_self, site, AGOGE_SITE_##site)
#define AGOGE_ARM AGOGE_STEP
#define AGOGE_EVENT(site, object) agoge_start_loop(agoge_self, AGOGE_SITE_##site)

#define AGOGE_AT(site, its_space, pointer, bounds, skipped, bytes, alignment, lane, lanes, use)      \
    ({                                                                                               \
        AGOGE_LET(agoge_q, pointer);                                                                 \
        agoge_locate(agoge_self, &agoge_spot_##site, &bounds, its_space,                             \
                     AGOGE_ADDRESS_##its_space(agoge_q) + skipped);                                  \
        agoge_sample(agoge_self, agoge_spot_##site.object, agoge_spot_##site.offset, AGOGE_SITE_##site); \
        AGOGE_CHECKED_AT(site, its_space, agoge_q, bounds, skipped, bytes, alignment, lane, lanes, use); \
    })

#define AGOGE_HAS_ROUND(meets) 1
#define AGOGE_MET (void)0
#define AGOGE_DONE(site) (void)0
#define AGOGE_UNSET(object) (void)0
#define AGOGE_VALUE(site, object, offset, skipped, variable) (void)0
#define AGOGE_SET(site, object, offset, variable) (void)0
#define AGOGE_SET_ARRAY AGOGE_SET
#define AGOGE_SET_POINTER(site, object, space, bounds, pointer) (void)0
#define AGOGE_PEEK(site, access, space, size) (void)0
#define AGOGE_PEEK_AT(site, access, source, space, size) (void)0
#define AGOGE_ATOMIC_DONE(site, size, has_written) (void)0
#define AGOGE_STORED(site, access, value) (void)0
#define AGOGE_LOADED(site, value) (void)0
#define AGOGE_PIXEL_VALUE AGOGE_LOADED
#define AGOGE_TRACE_COPY(site, space, bounds, address, count, stride, size, use)
#define AGOGE_TRACE_PIXEL(site, image, at, sampler)
#define AGOGE_TRACE_WRITE(site, image, at, value)
