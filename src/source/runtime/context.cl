/* What every rewritten kernel with a log starts from: a work-item's context, and its notes.
 * Address spaces go by the numbers of AgogeSpace. */

#define AGOGE_RARELY(condition) __builtin_expect(condition, 0)

/* __typeof__ doubles the text at each level of nesting, but old compilers have nothing better.
 * __auto_type drops the alignment that a typedef has, which AGOGE_LOOSE makes up for. */
#if __clang_major__ >= 14
#define AGOGE_LET(name, value) __auto_type name = value
#else
#define AGOGE_LET(name, value) __typeof__(((void)0, value)) name = value
#endif

#if defined(__opencl_c_generic_address_space) || __OPENCL_C_VERSION__ == 200
#define AGOGE_HAS_GENERIC 1
#else
#define AGOGE_HAS_GENERIC 0
#endif

/* Where there are generic pointers, all addresses are compared as such. On a CPU they are anyway,
 * and PoCL 3.1 claims such pointers without having them. */
#if AGOGE_HAS_GENERIC && !AGOGE_IS_CPU
#define AGOGE_ADDRESS_0(p) (ulong)(size_t)(const volatile void *)(p)
#else
#define AGOGE_ADDRESS_0(p) (ulong)(size_t)(p)
#endif
#define AGOGE_ADDRESS_1 AGOGE_ADDRESS_0
#define AGOGE_ADDRESS_2(p) (ulong)(size_t)(p)
#define AGOGE_ADDRESS_3 AGOGE_ADDRESS_0

#if AGOGE_SHADOW_IS_LOCAL
#define AGOGE_GROUP_SPACE __local
#else
#define AGOGE_GROUP_SPACE __global
#endif

/* What a pointer may reach. An image has its width and height in `start` and its depth in `size`,
 * and a sampler its bits in `size`. */
typedef struct {
    ulong start, size;
    uint object; /* as in a note */
    uint space;
    uint is_unsure; /* of a lost pointer: only an access will show what it points into */
#if AGOGE_INSPECTS || AGOGE_TRACES || defined(AGOGE_EACH_FOLD)
    ulong whole_start;
#endif
#if AGOGE_INSPECTS
    uint watch;
    ulong n_granules;
    volatile __global ulong *shadow;
    volatile AGOGE_GROUP_SPACE ulong *group_shadow;
    __private ushort *tags;
    volatile __global uchar *written;
#endif
} agoge_bounds;

typedef struct {
    uint site, object;
    long offset;
    ulong detail;
} agoge_stray;

/* On a CPU it is volatile, so that it takes no registers in the loops that might write it. */
#if AGOGE_IS_CPU
#define AGOGE_STRAY volatile __private agoge_stray
#else
#define AGOGE_STRAY __private agoge_stray
#endif

typedef struct {
    __global AgogeLog *log;
    uint launch;
    uint has_strayed;
    AGOGE_STRAY *stray; /* the first time */
    __private char *private_spare; /* where such accesses go */
    __local char *local_spare;
#if AGOGE_N_TAGS
    uint tags[AGOGE_N_TAGS];
#endif
#if AGOGE_N_KNOWN
    agoge_bounds known[AGOGE_N_KNOWN]; /* for lost pointers */
    uint known_since[AGOGE_N_KNOWN], clock;
#endif
#if AGOGE_INSPECTS
    ulong global_moment, local_moment; /* see races.cl */
    volatile AGOGE_GROUP_SPACE ulong *group_shadow;
    uint overflow, copy; /* sites, plus one */
    uint is_stopped, n_votes;
#endif
#if AGOGE_TRACES
    __global AgogeRecording *recording; /* see trace.cl */
    ulong position, sought_offset, sought_size, entry;
    uint is_traced, is_spent;
#endif
#ifdef AGOGE_N_COUNTERS
    __global AgogeAddressSample *samples; /* see profile.cl */
    uint counts[AGOGE_N_COUNTERS];
    uint keys[AGOGE_N_SCOPES], weights[AGOGE_N_SCOPES], loop_rounds[AGOGE_N_SCOPES];
    uint callers_key, callers_weight;
#endif
#if AGOGE_LIMITS_ROUNDS
    ulong most_rounds, rounds[2];
    uint n_barriers;
#endif
} agoge_context;

#define AGOGE_SELF __private agoge_context *agoge_self

/* Every work-item may get here at once, so most must leave after a mere look. */
AGOGE_OUTLINE void agoge_log_note(__global AgogeLog *log, uint launch, uint kind, uint site,
                                  uint object, long offset, ulong detail, ulong x, ulong y, ulong z,
                                  ulong place)
{
#if AGOGE_NOTES_ALL_SITES
    volatile __global uint *lowest =
        (__global uint *)((__global char *)(log + 1) + AGOGE_ROOM) + site * AGOGE_N_NOTE_KINDS + kind;
#else
    volatile __global uint *lowest = &log->lowest;
#endif
    uint rank = place < 0xfffffffe ? (uint)place : 0xfffffffe;
    if (*lowest >= ~rank)
        return;

    uint first = atomic_cmpxchg(&log->launch, 0, launch);
    if (first && first != launch)
        return;
    uint before = atomic_max(lowest, ~rank);
    if (before >= ~rank || (before && *(volatile __global uint *)&log->count > AGOGE_MOST_NOTES / 2))
        return;

    uint index = atomic_inc(&log->count);
    if (index >= AGOGE_MOST_NOTES)
        return;
    __global AgogeNote *note = &log->notes[index];
    note->kind = kind;
    note->site = site;
    note->object = object;
    note->rank = rank;
    note->item[0] = x;
    note->item[1] = y;
    note->item[2] = z;
    note->offset = offset;
    note->detail = detail;
}

AGOGE_INLINE ulong agoge_place_in_grid(void)
{
    return get_global_id(0) - get_global_offset(0) +
           get_global_size(0) * (get_global_id(1) - get_global_offset(1) +
                                 get_global_size(1) * (ulong)(get_global_id(2) - get_global_offset(2)));
}

AGOGE_INLINE void agoge_note(AGOGE_SELF, uint kind, uint site, uint object, long offset, ulong detail)
{
    agoge_log_note(agoge_self->log, agoge_self->launch, kind, site, object, offset, detail,
                   get_global_id(0), get_global_id(1), get_global_id(2), agoge_place_in_grid());
}

#if AGOGE_HAS_LOCAL_SPARE
#define AGOGE_LOCAL_SPARE                                                          \
    __local char agoge_local_spare[AGOGE_ROOM] __attribute__((aligned(128))); \
    agoge_self->local_spare = agoge_local_spare;
#else
#define AGOGE_LOCAL_SPARE
#endif

#define AGOGE_BEGIN_CONTEXT                                                                       \
    agoge_context agoge_own = {agoge_log, agoge_launch};                                          \
    AGOGE_SELF = &agoge_own;                                                                      \
    AGOGE_STRAY agoge_own_stray; \
    agoge_self->stray = &agoge_own_stray; \
    char agoge_private_spare[AGOGE_PRIVATE_ROOM] __attribute__((aligned(AGOGE_PRIVATE_ALIGNMENT))); \
    agoge_self->private_spare = agoge_private_spare;                                              \
    AGOGE_LOCAL_SPARE AGOGE_SCRATCH

#define AGOGE_ENTER                                                   \
    AGOGE_SELF = (__private agoge_context *)agoge_given; \
    AGOGE_SCRATCH

/* Expressions have their own of these, which hide the function's. */
#define AGOGE_SCRATCH \
    uint agoge_tag = 0; \
    char agoge_value = 0;
