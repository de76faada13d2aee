/* Ten patterns of access, in words that CUDA takes too. Sides and rows have 1024 elements. */
#define SIDE 1024
#define ARRAYS global const float *in, global const int *index, global float *out

kernel void shifted(ARRAYS)
{
    int i = get_global_id(0);
    out[i] = in[i + 3];
}

kernel void fields(ARRAYS)
{
    int i = get_global_id(0);
    out[2 * i] = in[3 * i] + in[3 * i + 2];
}

kernel void gather(ARRAYS)
{
    int i = get_global_id(0);
    out[i] = in[i + index[i]];
}

kernel void stencil(ARRAYS)
{
    int x = get_global_id(0), y = get_global_id(1), at = y * SIDE + x;
    if (x > 0 && y > 0 && x < SIDE - 1 && y < SIDE - 1)
        out[at] = in[at - 1] + in[at + 1] + in[at - SIDE] + in[at + SIDE];
}

kernel void ragged_rows(ARRAYS)
{
    int row = get_global_id(0), length = index[row];
    float sum = 0;
#pragma unroll 1
    for (int i = 0; i < length; i++)
        sum += in[row * 3 + i];
    out[row] = sum;
}

kernel void transpose(ARRAYS)
{
    int x = get_global_id(0), y = get_global_id(1);
    out[x * SIDE + y] = in[y * SIDE + x];
}

#define TILED_TRANSPOSE(size, row)                               \
    local float tile[size][row];                                 \
    int x = get_local_id(0), y = get_local_id(1);                \
    int left = get_global_id(0) - x, top = get_global_id(1) - y; \
    tile[y][x] = in[(top + y) * SIDE + left + x];                \
    barrier(CLK_LOCAL_MEM_FENCE);                                \
    out[(left + y) * SIDE + top + x] = tile[x][y];

kernel void tile_16(ARRAYS)
{
    TILED_TRANSPOSE(16, 16)
}

kernel void padded_tile_16(ARRAYS)
{
    TILED_TRANSPOSE(16, 17)
}

kernel void interleaved_sum(ARRAYS)
{
    local float part[256];
    int own = get_local_id(0);
    part[own] = in[get_global_id(0)];
#pragma unroll 1
    for (int step = 1; step < 256; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (2 * step * own < 256)
            part[2 * step * own] += part[2 * step * own + step];
    }
    if (own == 0)
        out[get_global_id(0) / 256] = part[0];
}

kernel void local_table(ARRAYS)
{
    local float table[256];
    int i = get_global_id(0);
    table[get_local_id(0)] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = table[index[i]];
}
