/* What traces and profiles share. */

#define AGOGE_PART(recording, type, part) \
    ((__global type *)((__global uchar *)(recording) + (recording)->part))

/* Few work-items get into these, so they are better quick to compile than to run. */
#define AGOGE_SMALL AGOGE_OUTLINE __attribute__((minsize, cold))

/* Where an access goes. Each site has one, which is filled in before the value is at hand. */
typedef struct {
    uint object, space;
    long offset;
    int4 pixel;
    ulong operand; /* of an atomic function */
    const uchar *in_0;
    __global const uchar *in_1;
    __constant uchar *in_2;
    __local const uchar *in_3;
} agoge_spot;

AGOGE_INLINE void agoge_locate(AGOGE_SELF, __private agoge_spot *spot,
                               __private const agoge_bounds *bounds, uint space, ulong address)
{
    agoge_bounds settled;

    agoge_settle(agoge_self, &settled, bounds, space, address);
    spot->object = settled.object & 0xffff;
    spot->space = space ? space : settled.space;
    spot->offset = address - settled.whole_start;
}

/* Where an early return joins the code after a barrier, PoCL takes the whole group the way of one
 * work-item. With a barrier at the join, each goes its own. */
#if AGOGE_HAS_BARRIERS && AGOGE_SETS_MARKS
#define AGOGE_JOIN_RETURNS (barrier(CLK_LOCAL_MEM_FENCE), AGOGE_MARK)
#else
#define AGOGE_JOIN_RETURNS (void)0
#endif
