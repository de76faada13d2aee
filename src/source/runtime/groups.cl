/* What `check` does for a work-group as a whole: its start, barriers, votes and copies. */

AGOGE_INLINE uint agoge_place_in_group(void)
{
    return get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2));
}

AGOGE_INLINE uint agoge_group_size(void)
{
    return get_local_size(0) * get_local_size(1) * get_local_size(2);
}

#define AGOGE_BOTH_FENCES (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

/* Where groups do not matter, each work-item counts as one. The first two words of a group's shadow
 * are for its votes. */
#if AGOGE_GROUP_WORDS
AGOGE_INLINE void agoge_start(AGOGE_SELF, AGOGE_GROUP_SPACE ulong *shadows)
{
    ulong group = get_group_id(0) +
                  get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * (ulong)get_group_id(2));
    ulong item = get_local_id(0) + AGOGE_LOCAL_0 * (get_local_id(1) + AGOGE_LOCAL_1 * get_local_id(2));

    agoge_self->global_moment = agoge_self->local_moment = group << AGOGE_LOCAL_BITS | item;
    shadows += AGOGE_SHADOW_IS_LOCAL ? 0 : group * AGOGE_GROUP_WORDS;
    agoge_self->group_shadow = shadows;
    for (uint i = agoge_place_in_group(); i < AGOGE_GROUP_WORDS; i += agoge_group_size())
        shadows[i] = 0;
}

#define AGOGE_BEGIN                                 \
    AGOGE_BEGIN_CONTEXT                             \
    agoge_start(agoge_self, agoge_group_shadows); \
    AGOGE_REAL_BARRIER;
#else
#define AGOGE_BEGIN     \
    AGOGE_BEGIN_CONTEXT \
    agoge_self->global_moment = agoge_place_in_grid();
#endif

#define AGOGE_END                                                                              \
    AGOGE_MARK; \
    if (AGOGE_RARELY(agoge_self->overflow))                                                    \
        agoge_note(agoge_self, AGOGE_NOTE_OVERFLOW, agoge_self->overflow - 1, 0, 0, 0);        \
    if (AGOGE_RARELY(agoge_self->copy && !agoge_self->is_stopped))                             \
        agoge_note(agoge_self, AGOGE_NOTE_UNAWAITED_COPY, agoge_self->copy - 1, 0, 0, 0);

/* The user's text may hide the name `barrier`. */
AGOGE_INLINE void agoge_barrier(void)
{
    barrier(AGOGE_BOTH_FENCES);
}

#define AGOGE_REAL_BARRIER (AGOGE_MARK, agoge_barrier(), AGOGE_MARK)

/* Epochs that came round again would make races of what is ordered. */
AGOGE_INLINE void agoge_advance(AGOGE_SELF, uint site, __private ulong *moment)
{
    if (AGOGE_RARELY((*moment & AGOGE_EPOCH) == AGOGE_EPOCH))
        agoge_note(agoge_self, AGOGE_NOTE_TOO_MANY_BARRIERS, site, 0, 0, 0);
    *moment = (*moment + (1UL << AGOGE_ITEM_BITS)) & (AGOGE_EPOCH | AGOGE_ITEM);
}

AGOGE_INLINE void agoge_pass(AGOGE_SELF, uint site, uint fences)
{
    if (fences & CLK_LOCAL_MEM_FENCE)
        agoge_advance(agoge_self, site, &agoge_self->local_moment);
    if (fences & ~CLK_LOCAL_MEM_FENCE)
        agoge_advance(agoge_self, site, &agoge_self->global_moment);
}

/* After a vote the group has met already. Shadows may lie in another space than what they watch. */
#define AGOGE_WAIT_0 AGOGE_REAL_BARRIER
#define AGOGE_WAIT_1 (void)0
#define AGOGE_BARRIER(site, has_voted, name, fences) \
    (agoge_pass(agoge_self, site, fences), AGOGE_WAIT_##has_voted)
#define AGOGE_SCOPED_BARRIER(site, has_voted, name, fences, scope) \
    AGOGE_BARRIER(site, has_voted, name, fences)

#define AGOGE_ON_THE_WAY 0xffffffffu /* the vote of one who has only paused */
#define AGOGE_WAY_OUT 0xffffffffu
#define AGOGE_WAY_TO_VOTE 0xfffffffeu

#if AGOGE_GROUP_WORDS
/* The first work-item says where it is, and whoever is elsewhere stops the group. So does one that
 * has gone astray, which is in no state to say where it should be. While any are still on their
 * way, the others wait. Returns where to go next. */
AGOGE_INLINE uint agoge_agree(AGOGE_SELF, uint vote, uint way_back)
{
    volatile AGOGE_GROUP_SPACE ulong *votes = agoge_self->group_shadow;
    volatile AGOGE_GROUP_SPACE uint *stop = (AGOGE_GROUP_SPACE uint *)&votes[1], *pause = stop + 1;
    uint round = ++agoge_self->n_votes;

    if (vote == AGOGE_ON_THE_WAY)
        *pause = round;
    if (agoge_place_in_group() == 0)
        votes[0] = vote | (ulong)agoge_self->has_strayed << 32;
    AGOGE_REAL_BARRIER;

    ulong first = votes[0];
    bool is_early = *pause == round;
    if (AGOGE_RARELY((first != vote && !is_early) || agoge_self->has_strayed)) {
        *stop = 1;
        if (!agoge_self->has_strayed && !(first >> 32) && !agoge_self->is_stopped)
            agoge_note(agoge_self, AGOGE_NOTE_DIVERGENCE, (vote ? vote : (uint)first) - 1, 0, vote,
                       first);
    }
    AGOGE_REAL_BARRIER;
    agoge_self->is_stopped = *stop;
    return agoge_self->is_stopped                   ? AGOGE_WAY_OUT
           : is_early && vote != AGOGE_ON_THE_WAY ? AGOGE_WAY_TO_VOTE
                                                    : way_back;
}
#endif

#define AGOGE_MEET(way, vote)  \
    if (1) {                   \
        agoge_way_back = way;  \
        agoge_vote = vote;     \
        goto agoge_meeting;    \
    } else                     \
        agoge_back_##way:

#define AGOGE_GO_BACK(way) \
    case way:              \
        goto agoge_back_##way;

/* PoCL 7's compiler aborts on a first round that skips the vote. */
#define AGOGE_FIRST_ROUND                                                  \
    uint agoge_way = 0, agoge_way_back = 0, agoge_vote = AGOGE_ON_THE_WAY; \
    long agoge_test = 0;                                                   \
    AGOGE_MARK;                                                            \
    goto agoge_meeting;                                                    \
    agoge_back_0:;

/* PoCL can only take a loop with barriers that has one entrance and one plain exit. */
#define AGOGE_VOTE(ways)                                             \
    AGOGE_MARK;                                                      \
    agoge_way_back = AGOGE_WAY_OUT;                                  \
    agoge_vote = 0;                                                  \
    agoge_meeting:                                                   \
    AGOGE_MARK;                                                      \
    agoge_way = agoge_agree(agoge_self, agoge_vote, agoge_way_back); \
    if (agoge_way != AGOGE_WAY_OUT) {                                \
        AGOGE_MARK;                                                  \
        switch (agoge_way) { AGOGE_GO_BACK(0) ways }                 \
        goto agoge_meeting;                                          \
    }                                                                \
    AGOGE_MARK;

#define AGOGE_GROUP_GOES_ON (!agoge_self->is_stopped)

/* A copy counts as shared out among the work-items, and its wait as a barrier. */
#define AGOGE_INSPECT_COPY(site, space, bounds, address, count, stride, size, use)                \
    agoge_self->copy = site + 1;                                                                  \
    for (ulong agoge_i = agoge_place_in_group(); agoge_i < count; agoge_i += agoge_group_size()) { \
        uint agoge_tag = 0;                                                                       \
        AGOGE_INSPECT(site, space, bounds, address + agoge_i * stride * size, size, 1, 0, 0,      \
                      use | AGOGE_SITE_IS_GROUPS);                                                \
    }

#define AGOGE_AWAIT(site, has_voted, wait) \
    (wait, agoge_self->copy = 0, AGOGE_BARRIER(site, has_voted, , AGOGE_BOTH_FENCES))
