/* What all the other files here build on. source/runtime.c puts them before the kernel, after the
 * #define lines for its launch. */

#if __OPENCL_C_VERSION__ >= 120
#define AGOGE_INLINE static __attribute__((always_inline))
#define AGOGE_OUTLINE static __attribute__((noinline))
#else
#define AGOGE_INLINE __attribute__((always_inline))
#define AGOGE_OUTLINE __attribute__((noinline))
#endif

#define AGOGE_JOIN(a, b) AGOGE_JOIN_NOW(a, b)
#define AGOGE_JOIN_NOW(a, b) a##b
