/* A kernel that runs one band of its grid on windows of its buffers, and cannot tell. */

#define AGOGE_SHIFT(object, window, name) __typeof__(window) name = window - agoge_shift_##object

/* An offset keeps get_global_id true, but not these. */
#ifdef AGOGE_AXIS
#define AGOGE_WHOLE(name, value)                                                            \
    __attribute__((always_inline)) size_t agoge_##name(uint d)                              \
    {                                                                                       \
        return d == AGOGE_AXIS ? value : name(d);                                           \
    }

AGOGE_WHOLE(get_global_size, AGOGE_SIZE)
AGOGE_WHOLE(get_global_offset, AGOGE_OFFSET)
AGOGE_WHOLE(get_num_groups, (AGOGE_SIZE + AGOGE_LOCAL - 1) / AGOGE_LOCAL)
AGOGE_WHOLE(get_group_id,
            get_group_id(AGOGE_AXIS) + (get_global_offset(AGOGE_AXIS) - AGOGE_OFFSET) / AGOGE_LOCAL)

#undef get_global_size
#undef get_global_offset
#undef get_num_groups
#undef get_group_id
#undef get_global_linear_id
#define get_global_size agoge_get_global_size
#define get_global_offset agoge_get_global_offset
#define get_num_groups agoge_get_num_groups
#define get_group_id agoge_get_group_id

#define AGOGE_ID(d) (get_global_id(d) - get_global_offset(d))
#define get_global_linear_id() \
    (AGOGE_ID(0) + get_global_size(0) * (AGOGE_ID(1) + get_global_size(1) * AGOGE_ID(2)))
#endif
