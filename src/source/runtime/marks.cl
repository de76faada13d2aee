/* A mark makes no code, but the compiler may neither merge two of them nor copy one. See
 * analyzer/rewrite/drivers.c. */
#if AGOGE_SETS_MARKS
void agoge_mark(void) __asm__("llvm.sideeffect") __attribute__((convergent, noduplicate, nomerge));
#define AGOGE_MARK agoge_mark()

/* After a barrier under a condition, PoCL 7 gives the first work-item a global id past its group. */
__attribute__((always_inline)) size_t agoge_global_id(uint axis)
{
    return get_global_offset(axis) + get_group_id(axis) * get_local_size(axis) + get_local_id(axis);
}
#undef get_global_id
#define get_global_id(axis) agoge_global_id(axis)
#else
#define AGOGE_MARK (void)0
#endif
