// Correct code that the rewriter once refused or blamed. Each EXPECT that fails leaves its line.
#define EXPECT(truth) failed = (truth) ? failed : __LINE__
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)
#define TWICE(x) ((x) + (x))
#define SUM(a, ...) (a __VA_OPT__(+) __VA_ARGS__)

typedef struct { int n; union { struct { int x, y; }; int both[2]; }; } Nameless;
typedef struct __attribute__((packed)) { char c; int a[8]; } Packed;
typedef struct { int a, b; } Pair;
typedef int4 __attribute__((aligned(4))) Loose;

constant int first[] = {1, 2}, second[] = {3, 4};
constant int *constant tables[] = {first, &second[0]};
constant char *constant words[] = {"ab", "cd"};

int fill(int *p) { return *p = 3; }
int pick(int a, int b, int wants_a) { if (wants_a) return a; return b; }
int ignore(int value) { int *p = &value; return p != 0; }
int second_of(global const int a[]) { __typeof__(a) p = a + 1; return *p + (*&a)[0]; }

// in[i] is i.
kernel void places(global int *out, global const int *in)
{
    local Packed packed;
    local Nameless nameless[8];
    int lid = get_local_id(0), odd = in[lid] & 1, failed = 0;

    EXPECT(SUM(1) + SUM(2, 3) == 6 && TWICE(__COUNTER__) + 2 == 2 * __COUNTER__);
    EXPECT(TWICE(__LINE__
                 - __LINE__) == -2);

    constant char *names[] = {"e", "f"};
    constant int own[] = {5, 6};
    constant int *constant own_table[] = {own};
    EXPECT(tables[odd][1] + words[odd][0] + *names[odd] == 2 + 'a' + 'e' + 5 * odd);
    EXPECT(own_table[0][odd] == 5 + odd && *_Generic(odd, int: in + 1) == 1);
    EXPECT(second_of(in) == 1 && ((int[]){7, 8})[odd] == 7 + odd);
    EXPECT((*(global const Loose *)(in + lid)).w == lid + 3);
    EXPECT((local char *)&packed.a[8] - &packed.c == 33);

    packed.a[lid] = lid;
    nameless[lid].n = 1;
    nameless[7 - lid].x = 2;
    SYNC();
    EXPECT(packed.a[7 - lid] + nameless[lid].n + nameless[lid].both[0] == 10 - lid);
    out[get_global_id(0)] = failed;
}

kernel void spare_values(global int *out, global const int *in)
{
    local int tile[16];
    int lid = get_local_id(0), failed = 0;

    tile[lid] = 1;
    int set, also = fill(&set), copied;
    __asm__("" : "=r"(copied) : "0"(set));
    EXPECT(set + also + copied == 9);

    int4 lanes = 1, half_set;
    Pair pair = {1, 2};
    lanes.x = tile[8 + lid];
    pair.b = tile[8 + lid];
    EXPECT(lanes.y + pair.a == 2);
    EXPECT(((int2)(0) ? vload2(4, tile) : (int2)(1, 2)).x == 1);
    EXPECT(pick(1, pick(tile[8], 2, 0), 1) + ignore(tile[8]) + ((void)tile[8], 1) == 3);
    half_set.xy = 0;
    out[get_global_id(0)] = half_set[in[lid] & 1];
    out[get_global_id(0)] += failed;
}

kernel void barriers(global int *out, global const int *in)
{
    local int ring[8];
    int lid = get_local_id(0), failed = 0;
    int2 value;

    value = (int2)(lid);
    for (float left = 1; left; left--)
        value++;
    if (in[1])
#pragma unroll
        for (int i = 0; i < 2; i++) {
            value = (int2)(value.x + 1);
            for (int j = 0; j < 1; j++)
                value++;
            ring[lid] = 1;
            SYNC();
        }
    if (ring[lid])
        ring[lid] = value.x, SYNC(), EXPECT(ring[7 - lid] == 12 - lid);
    out[get_global_id(0)] = failed;
}
