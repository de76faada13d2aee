/* A kernel that knows its launch: the sizes of its grid, its steady integers, and how its tests on
 * the ids come out. AGOGE_INSIDE is 0 only in the copy of a tiled kernel that runs the edges. */
#define AGOGE_INSIDE 1

#define AGOGE_FIX(param, asked, name) __typeof__(asked) name = AGOGE_SCALAR_##param(asked)

AGOGE_INLINE size_t agoge_pick(uint axis, size_t x, size_t y, size_t z, size_t beyond)
{
    return axis == 0 ? x : axis == 1 ? y : axis == 2 ? z : beyond;
}

/* No compiler knows that this is 0. See analyzer/rewrite/rounding.c. */
AGOGE_INLINE uint agoge_zero(void)
{
    return get_work_dim() - AGOGE_LAUNCH_RANK;
}

#define AGOGE_HIDE(type, bits, lane, value) as_##type((bits)(as_##bits((type)value) ^ (lane)agoge_zero()))

#define AGOGE_IS(site, outcome) (AGOGE_INSIDE && AGOGE_OUTCOME_##site == outcome)
#define AGOGE_TEST(site, test) ((test & !AGOGE_IS(site, 0)) | AGOGE_IS(site, 1))
#define AGOGE_LIMIT_1_OF_2(site, type, limit, a, b) (AGOGE_IS(site, 1) ? (type)a : limit(a, b))
#define AGOGE_LIMIT_2_OF_2(site, type, limit, a, b) (AGOGE_IS(site, 1) ? (type)b : limit(a, b))
#define AGOGE_LIMIT_1_OF_3(site, type, limit, a, b, c) (AGOGE_IS(site, 1) ? (type)a : limit(a, b, c))

#define AGOGE_UNROLL(site) AGOGE_JOIN(AGOGE_UNROLL_IF_, AGOGE_INSIDE)(site)
#define AGOGE_UNROLL_IF_0(site)
#define AGOGE_UNROLL_IF_1(site) AGOGE_UNROLL_##site

#undef get_work_dim
#undef get_global_size
#undef get_global_offset
#define get_work_dim() AGOGE_RANK
#define get_global_size AGOGE_GLOBAL_SIZE
#define get_global_offset AGOGE_GLOBAL_OFFSET

#ifdef AGOGE_LOCAL_SIZE
AGOGE_INLINE size_t agoge_count_groups(uint axis)
{
    return AGOGE_GLOBAL_SIZE(axis) / AGOGE_LOCAL_SIZE(axis);
}
#undef get_local_size
#undef get_num_groups
#define get_local_size AGOGE_LOCAL_SIZE
#define get_num_groups agoge_count_groups
#endif
