/* A kernel whose work-items each do a tile of the grid; analyzer/rewrite/tiles.c has the other half.
 * Tiles have the axes u, v and w of speed/form.h. They cover the box from AGOGE_START to AGOGE_END.
 * A tile starts at (agoge_u, agoge_v, agoge_w), and a lane lies (agoge_lu, agoge_lv) from there. */

#define AGOGE_NAME(name) AGOGE_JOIN(AGOGE_NAME_IF_, AGOGE_INSIDE)(name)
#define AGOGE_NAME_IF_0(name) agoge_edge_##name
#define AGOGE_NAME_IF_1(name) agoge_inside_##name

#define AGOGE_TILE_PARAMS const int agoge_u, const int agoge_v, const int agoge_w
#define AGOGE_LANE_PARAMS AGOGE_TILE_PARAMS, const int agoge_lu, const int agoge_lv
#define AGOGE_LANE_ARGUMENTS agoge_u, agoge_v, agoge_w, agoge_lu, agoge_lv

/* In a rigid tile, all lanes have the ids of the model, and only their addresses differ. */
#define AGOGE_OWN_ID(axis)                                                             \
    (AGOGE_INSIDE && AGOGE_IS_RIGID ? AGOGE_ID_##axis(AGOGE_START_U, AGOGE_START_V, AGOGE_START_W) \
                                    : AGOGE_ID_##axis(agoge_u + agoge_lu, agoge_v + agoge_lv, agoge_w))
#undef get_global_id
#undef get_global_linear_id
#define get_global_id(axis) agoge_pick(axis, AGOGE_OWN_ID(0), AGOGE_OWN_ID(1), AGOGE_OWN_ID(2), 0)
#define AGOGE_PLACE(axis) (get_global_id(axis) - get_global_offset(axis))
#define get_global_linear_id() \
    (AGOGE_PLACE(0) + get_global_size(0) * (AGOGE_PLACE(1) + get_global_size(1) * AGOGE_PLACE(2)))

/* Lanes. agoge_on has a bit for each that gets to a statement, and agoge_gone for each that has
 * returned, or has gone on to the next round. Where the tests are decided, both fold away. */

#define AGOGE_LANES (AGOGE_INSIDE ? AGOGE_TILE_U * AGOGE_TILE_V : 1)
#define AGOGE_EVERY_LANE _Pragma("unroll") for (int agoge_lane = 0; agoge_lane < AGOGE_LANES; agoge_lane++)
#define AGOGE_LANE_PLACE const int agoge_lu = agoge_lane % AGOGE_TILE_U, agoge_lv = agoge_lane / AGOGE_TILE_U;
#define AGOGE_EACH_LANE AGOGE_EVERY_LANE if (agoge_on >> agoge_lane & 1) { AGOGE_LANE_PLACE
#define AGOGE_LANE_END(turn) ; agoge_next_##turn:; }
#define AGOGE_LEAVE_LANE(turn)               \
    do {                                     \
        agoge_on &= ~(1UL << agoge_lane);    \
        agoge_gone |= 1UL << agoge_lane;     \
        goto agoge_next_##turn;              \
    } while (0)

#define AGOGE_FORK { const ulong agoge_forked = agoge_on; AGOGE_EACH_LANE
#define AGOGE_FORKED agoge_on &= ~(1UL << agoge_lane); } const ulong agoge_taken = agoge_on;
#define AGOGE_OTHERWISE agoge_on = agoge_forked & ~agoge_taken;
#define AGOGE_REJOIN agoge_on = agoge_forked & ~agoge_gone; }

#define AGOGE_FUSE { const ulong agoge_entered = agoge_on, agoge_had_gone = agoge_gone; if (agoge_on)
#define AGOGE_ROUND { agoge_on = agoge_entered; agoge_gone = agoge_had_gone;
#define AGOGE_FUSED } agoge_on = agoge_entered; agoge_gone = agoge_had_gone; }

#define AGOGE_KEEP_ALL(type, to, from)                                                       \
    _Pragma("unroll") for (uint agoge_i = 0; agoge_i < sizeof(from) / sizeof(type); agoge_i++) \
        ((__private type *)to)[agoge_i] = ((__private type *)from)[agoge_i];

#define AGOGE_BEGIN_TILE                                           \
    ulong agoge_on = ~0UL >> (64 - AGOGE_LANES), agoge_gone = 0;   \
    const int agoge_lane = 0, agoge_lu = 0, agoge_lv = 0;          \
    AGOGE_JOIN(AGOGE_OWN_IF_, AGOGE_INSIDE)(AGOGE_TAKE)
#define AGOGE_END_TILE AGOGE_JOIN(AGOGE_OWN_IF_, AGOGE_INSIDE)(AGOGE_GIVE)
#define AGOGE_OWN_IF_0(action)
#define AGOGE_OWN_IF_1(action) AGOGE_EACH_OWN(action)

/* The ways to memory: see speed/ways.c. Steps are in bytes. */

#define AGOGE_WAY(site) AGOGE_JOIN(AGOGE_WAY_IF_, AGOGE_INSIDE)(site)
#define AGOGE_WAY_IF_0(site) AGOGE_PLAIN
#define AGOGE_WAY_IF_1(site) AGOGE_WAY_##site
#define AGOGE_FROM_MODEL(step) step(agoge_u - AGOGE_START_U, agoge_v - AGOGE_START_V, agoge_w - AGOGE_START_W)

/* A lane's place, as the parts across and along the axis on which accesses are merged. */
#define AGOGE_TO_VECTOR(step, along) step(along == 0 ? 0 : agoge_lu, along == 1 ? 0 : agoge_lv, 0)
#define AGOGE_IN_VECTOR(step, along) step(along == 0 ? agoge_lu : 0, along == 1 ? agoge_lv : 0, 0)

#define AGOGE_MOVE(site, space, pointer) AGOGE_JOIN(AGOGE_WAY(site), _POINTER)(site, space, pointer)
#define AGOGE_PLAIN_POINTER(site, space, pointer) pointer
#define AGOGE_MOVED_POINTER(site, space, pointer)                                        \
    ((__typeof__(pointer + 0))((space char *)pointer + AGOGE_FROM_MODEL(AGOGE_STEP_##site) + \
                               AGOGE_STEP_##site(agoge_lu, agoge_lv, 0)))

#define AGOGE_ELEMENT(site, type, row, index) AGOGE_JOIN(AGOGE_WAY(site), _ELEMENT)(site, type, row, index)
#define AGOGE_PLAIN_ELEMENT(site, type, row, index) row[index]
#define AGOGE_MOVED_ELEMENT(site, type, row, index) AGOGE_MOVED_POINTER(site, __global, row)[index]
#define AGOGE_OWN_ELEMENT(site, type, row, index) (*((void)row, (void)index, &AGOGE_OWNED_##site[agoge_lane]))
#define AGOGE_MERGED_ELEMENT(site, type, row, index)                                    \
    agoge_take_##type(agoge_load((__global const char *)row + AGOGE_FROM_MODEL(AGOGE_STEP_##site) + \
                                     AGOGE_TO_VECTOR(AGOGE_STEP_##site, AGOGE_ALONG_##site),                       \
                                 (long)index * (long)sizeof(type), AGOGE_RESIDUE_##site,      \
                                 AGOGE_IN_VECTOR(AGOGE_STEP_##site, AGOGE_ALONG_##site), AGOGE_WIDTH_##site))

#define AGOGE_WORDS_OF(type, bits)                      \
    AGOGE_INLINE type agoge_take_##type(uint word)      \
    {                                                   \
        return as_##type((bits)word);                   \
    }                                                   \
    AGOGE_INLINE uint agoge_give_##type(type value)     \
    {                                                   \
        return as_##bits(value);                        \
    }
AGOGE_WORDS_OF(char, uchar) AGOGE_WORDS_OF(uchar, uchar) AGOGE_WORDS_OF(short, ushort)
AGOGE_WORDS_OF(ushort, ushort) AGOGE_WORDS_OF(int, uint) AGOGE_WORDS_OF(uint, uint)
AGOGE_WORDS_OF(float, uint) AGOGE_WORDS_OF(uchar2, ushort) AGOGE_WORDS_OF(uchar4, uint)

/* The bytes from `row + at + lane` on, in the low end of a word. `row` lies `residue` bytes into a
 * vector. Lanes that hit the same vector make the same load, which the compiler does once. */
AGOGE_INLINE uint agoge_load(__global const char *row, long at, uint residue, uint lane, uint width)
{
    uint skip = (residue + (uint)at) % width, byte = (skip + lane) % width;
    __global const char *vector = row + (at - skip) + (skip + lane - byte);
    uint4 words = width == 16  ? *(__global const uint4 *)vector
                  : width == 8 ? (uint4)(*(__global const uint2 *)vector, 0, 0)
                               : (uint4)*(__global const uint *)vector;

    return (byte < 4 ? words.x : byte < 8 ? words.y : byte < 12 ? words.z : words.w) >> byte % 4 * 8;
}

AGOGE_INLINE void agoge_store(__global char *vector, __private const uint *words, uint width)
{
    if (width == 16)
        *(__global uint4 *)vector = (uint4)(words[0], words[1], words[2], words[3]);
    else if (width == 8)
        *(__global uint2 *)vector = (uint2)(words[0], words[1]);
    else
        *(__global uint *)vector = words[0];
}

/* A load whose value the kernel overwrites is dropped by the compiler. */
#define AGOGE_TAKE_OWN(param, name, type, start, value)                                           \
    __global char *agoge_home_##param = (__global char *)name + start + AGOGE_FROM_MODEL(AGOGE_OWN_STEP_##param); \
    type agoge_own_##param[AGOGE_LANES];                                                          \
    AGOGE_EVERY_LANE { AGOGE_LANE_PLACE agoge_own_##param[agoge_lane] = value; }
#define AGOGE_HOME(param) (agoge_home_##param + AGOGE_OWN_STEP_##param(agoge_lu, agoge_lv, 0))

#define AGOGE_TAKE_PLAIN(param, name, type, start, width, along) \
    AGOGE_TAKE_OWN(param, name, type, start, *(__global type *)AGOGE_HOME(param))
#define AGOGE_GIVE_PLAIN(param, name, type, start, width, along) \
    AGOGE_EVERY_LANE { AGOGE_LANE_PLACE *(__global type *)AGOGE_HOME(param) = agoge_own_##param[agoge_lane]; }

#define AGOGE_TAKE_MERGED(param, name, type, start, width, along)                                    \
    AGOGE_TAKE_OWN(param, name, type, start,                                                         \
                   agoge_take_##type(agoge_load(                                                     \
                       agoge_home_##param + AGOGE_TO_VECTOR(AGOGE_OWN_STEP_##param, along), 0, 0,    \
                       AGOGE_IN_VECTOR(AGOGE_OWN_STEP_##param, along), width)))
#define AGOGE_BYTE(type, along) ((along ? agoge_lu * AGOGE_TILE_V + agoge_lv : agoge_lane) * sizeof(type))
#define AGOGE_GIVE_MERGED(param, name, type, start, width, along)                                    \
    {                                                                                                \
        uint agoge_words[AGOGE_LANES * sizeof(type) / 4] = {0};                                      \
        AGOGE_EVERY_LANE {                                                                           \
            AGOGE_LANE_PLACE                                                                         \
            agoge_words[AGOGE_BYTE(type, along) / 4] |=                                              \
                agoge_give_##type(agoge_own_##param[agoge_lane]) << AGOGE_BYTE(type, along) % 4 * 8; \
        }                                                                                            \
        AGOGE_EVERY_LANE {                                                                           \
            AGOGE_LANE_PLACE                                                                         \
            if (AGOGE_BYTE(type, along) % width == 0)                                                \
                agoge_store(AGOGE_HOME(param), agoge_words + AGOGE_BYTE(type, along) / 4, width);    \
        }                                                                                            \
    }

/* Handing out the work. */

#define AGOGE_GROUP (AGOGE_GROUP_U * AGOGE_GROUP_V)
#define AGOGE_IN(axis) (AGOGE_END_##axis - AGOGE_START_##axis)
#define AGOGE_OUT(axis) (AGOGE_SIZE_##axis - AGOGE_IN(axis))
#define AGOGE_SKIP(axis, i) ((i) < AGOGE_START_##axis ? (i) : (i) + AGOGE_IN(axis))
#define AGOGE_SOME(count) ((count) ? (count) : 1)

/* The work-items outside the tiles: whole planes, then whole rows, and then the ends of rows. */
#define AGOGE_IN_PLANES (AGOGE_OUT(W) * AGOGE_SIZE_V * AGOGE_SIZE_U)
#define AGOGE_IN_ROWS (AGOGE_IN(W) * AGOGE_OUT(V) * AGOGE_SIZE_U)
#define AGOGE_AT_EDGES (AGOGE_IN_PLANES + AGOGE_IN_ROWS + AGOGE_IN(W) * AGOGE_IN(V) * AGOGE_OUT(U))

AGOGE_INLINE int3 agoge_find_edge(uint number)
{
    if (number < AGOGE_IN_PLANES) {
        uint row = number / AGOGE_SIZE_U;
        return (int3)(number % AGOGE_SIZE_U, row % AGOGE_SIZE_V, AGOGE_SKIP(W, row / AGOGE_SIZE_V));
    }
    number -= AGOGE_IN_PLANES;
    if (number < AGOGE_IN_ROWS) {
        uint row = number / AGOGE_SIZE_U;
        return (int3)(number % AGOGE_SIZE_U, AGOGE_SKIP(V, row % AGOGE_SOME(AGOGE_OUT(V))),
                      AGOGE_START_W + row / AGOGE_SOME(AGOGE_OUT(V)));
    }
    number -= AGOGE_IN_ROWS;
    uint row = number / AGOGE_SOME(AGOGE_OUT(U));
    return (int3)(AGOGE_SKIP(U, number % AGOGE_SOME(AGOGE_OUT(U))), AGOGE_START_V + row % AGOGE_IN(V),
                  AGOGE_START_W + row / AGOGE_IN(V));
}

/* On a CPU, one work-item goes through the whole of a group. */
#define AGOGE_FIRST(axis) (AGOGE_START_##axis / AGOGE_TILE_##axis)
#define AGOGE_PAST(axis) (AGOGE_END_##axis / AGOGE_TILE_##axis)
#if AGOGE_IS_CPU
#define AGOGE_KERNEL __attribute__((reqd_work_group_size(1, 1, 1))) __kernel void
#define AGOGE_EACH_ITEM for (uint agoge_item = 0; agoge_item < AGOGE_GROUP; agoge_item++)
#define AGOGE_EACH_TILE(axis, tile, group, item)                                    \
    for (int tile = agoge_later((int)(group) * AGOGE_GROUP_##axis, AGOGE_FIRST(axis)); \
         tile < agoge_earlier(((int)(group) + 1) * AGOGE_GROUP_##axis, AGOGE_PAST(axis)); tile++)

/* A kernel's parameters may be named min and max. */
AGOGE_INLINE int agoge_earlier(int a, int b) { return min(a, b); }
AGOGE_INLINE int agoge_later(int a, int b) { return max(a, b); }
#else
#define AGOGE_KERNEL __attribute__((reqd_work_group_size(AGOGE_GROUP, 1, 1))) __kernel void
#define AGOGE_EACH_ITEM const uint agoge_item = get_local_id(0);
#define AGOGE_EACH_TILE(axis, tile, group, item)             \
    const int tile = (group) * AGOGE_GROUP_##axis + (item); \
    if (tile >= AGOGE_FIRST(axis) && tile < AGOGE_PAST(axis))
#endif

#define AGOGE_HAND_OUT                                                                            \
    uint agoge_group = get_group_id(0);                                                           \
    if (agoge_group < AGOGE_EDGE_GROUPS) {                                                        \
        AGOGE_EACH_ITEM if (agoge_group * AGOGE_GROUP + agoge_item < AGOGE_AT_EDGES) {            \
            int3 agoge_at = agoge_find_edge(agoge_group * AGOGE_GROUP + agoge_item);              \
            agoge_edge_agoge_tile(AGOGE_ARGUMENTS agoge_at.x, agoge_at.y, agoge_at.z);            \
        }                                                                                         \
        return;                                                                                   \
    }                                                                                             \
    agoge_group -= AGOGE_EDGE_GROUPS;                                                             \
    const int agoge_w = AGOGE_GROUPS_W > 1 ? agoge_group / (AGOGE_GROUPS_U * AGOGE_GROUPS_V) : 0; \
    if (agoge_w < AGOGE_START_W)                                                                  \
        return;                                                                                   \
    AGOGE_EACH_TILE(V, agoge_row, agoge_group / AGOGE_GROUPS_U % AGOGE_GROUPS_V, (uint)get_local_id(0) / AGOGE_GROUP_U) { \
        AGOGE_EACH_TILE(U, agoge_column, agoge_group % AGOGE_GROUPS_U, (uint)get_local_id(0) % AGOGE_GROUP_U)            \
            agoge_inside_agoge_tile(AGOGE_ARGUMENTS agoge_column * AGOGE_TILE_U, agoge_row * AGOGE_TILE_V, agoge_w); \
    }
