/* Kernels with one planted slowness each. With MENDED, each follows its first advice. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#if MENDED
#define OR(planted, mended) mended
#else
#define OR(planted, mended) planted
#endif

#define FLOATS global const float *in, global float *out

kernel void columns_first(FLOATS)
{
    int x = get_global_id(OR(1, 0)), y = get_global_id(OR(0, 1));
    out[y * SIDE + x] = 2 * in[y * SIDE + x];
}

kernel void one_field(FLOATS)
{
    int i = get_global_id(0);
    out[i] = 2 * in[i * OR(16, 1)];
}

kernel void transpose(FLOATS)
{
    int x = get_local_id(0), y = get_local_id(1);
    int left = get_group_id(0) * 32, top = get_group_id(1) * 32;
#if MENDED
    local float tile[32][33];
    for (int row = y; row < 32; row += 8)
        tile[row][x] = in[(top + row) * SIDE + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    for (int row = y; row < 32; row += 8)
        OR(out[(left + x) * SIDE + top + row] = in[(top + row) * SIDE + left + x],
           out[(left + row) * SIDE + top + x] = tile[x][row]);
}

kernel void transpose_on_cpu(FLOATS)
{
    int x = get_global_id(0), y = get_global_id(1);
#if MENDED
    float tile[16][16];
    for (int row = 0; row < 16; row++) {
        for (int column = 0; column < 16; column++)
            tile[column][row] = in[(16 * y + row) * SIDE + 16 * x + column];
    }
    for (int row = 0; row < 16; row++)
        vstore16(vload16(0, tile[row]), y, out + (16 * x + row) * SIDE);
#else
    out[x * SIDE + y] = in[y * SIDE + x];
#endif
}

kernel void tile(FLOATS)
{
    local float tile[32][OR(32, 33)];
    int x = get_local_id(0), y = get_local_id(1);
    int left = get_group_id(0) * 32, top = get_group_id(1) * 32;
    for (int row = y; row < 32; row += 8)
        tile[row][x] = in[(top + row) * SIDE + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int row = y; row < 32; row += 8)
        out[(left + row) * SIDE + top + x] = tile[x][row];
}

kernel void total(global const float *in, global int *out)
{
    int own = in[get_global_id(0)] * 8;
#if MENDED
    local int part[256];
    part[get_local_id(0)] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) > 0)
        return;
    for (int i = 1; i < 256; i++)
        own += part[i];
#endif
    atomic_add(out, own);
}

kernel void double_constants(FLOATS)
{
    int i = get_global_id(0);
    out[i] = exp(in[i] * OR(0.5, 0.5f)) / OR(2.2, 2.2f);
}

kernel void square(FLOATS)
{
    int i = get_global_id(0);
    float sum = 0;
    for (int k = 0; k < 4; k++)
        sum += OR(pow(in[i] + k, 2.0f), (in[i] + k) * (in[i] + k));
    out[i] = sum;
}

kernel void waves(FLOATS)
{
    int i = get_global_id(0);
    float sum = 0;
    for (int k = 1; k <= 8; k++)
        sum += OR(sin, native_sin)(in[i] * k);
    out[i] = sum;
}

kernel void digits(global const float *in, global int *out, uint base)
{
    int i = get_global_id(0);
    uint rest = in[i] * 4e9f, sum = 0;
    for (int k = 0; k < 10; k++) {
        sum += rest % OR(base, 10);
        rest /= OR(base, 10);
    }
    out[i] = sum;
}

kernel void every_eighth(FLOATS)
{
    int i = get_global_id(0), n = get_global_size(0);
    if (OR(i % 8 == 0, i < n / 8)) {
        float x = in[OR(i / 8, i)];
        for (int k = 0; k < 400; k++)
            x = x * x * 0.5f + 0.25f;
        out[OR(i / 8, i)] = x;
    }
}

#define ONE_TO_8(x) x + 1, x + 2, x + 3, x + 4, x + 5, x + 6, x + 7, x + 8
constant float fixed[32] = {ONE_TO_8(0), ONE_TO_8(9), ONE_TO_8(3), ONE_TO_8(5)};

kernel void constant_table(FLOATS, global const float *table)
{
    int i = get_global_id(0);
    out[i] = OR(fixed, table)[(int)(in[i] * 32) & 31];
}

kernel void down_columns(FLOATS)
{
    int x = get_global_id(0);
    OR(float, float16) sum = 0;
    for (int y = 0; y < SIDE; y++)
        sum += OR(in[y * SIDE + x], vload16(x, in + y * SIDE));
    OR(out[x] = sum, vstore16(sum, x, out));
}

/* These two are mended by their grids. */
kernel void few_groups(FLOATS)
{
    for (int i = get_global_id(0); i < SIDE * SIDE; i += get_global_size(0))
        out[i] = 2 * in[i];
}

kernel void tiny_groups(FLOATS)
{
    out[get_global_id(0)] = 2 * in[get_global_id(0)];
}
