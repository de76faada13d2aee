/* A mark makes no code, but the compiler may neither merge two of them nor copy one. See
 * analyzer/rewrite/drivers.c. */
#if AGOGE_SETS_MARKS
void agoge_mark(void) __asm__("llvm.sideeffect") __attribute__((convergent, noduplicate, nomerge));
#define AGOGE_MARK agoge_mark()
#else
#define AGOGE_MARK (void)0
#endif
