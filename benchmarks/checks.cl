// Plain kernels, as people first write them. checks.py times them with and without checks.

kernel void gather(global const float *table, global const int *at, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = table[at[i]];
}

// Eight neighbours each, as in a sparse product.
kernel void neighbours(global const float *table, global const int *at, global float *out)
{
    size_t i = get_global_id(0);
    float sum = 0;
    for (int k = 0; k < 8; k++)
        sum += table[at[k * get_global_size(0) + i]];
    out[i] = sum;
}

kernel void blur(global const float *in, global float *out, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int j = -2; j <= 2; j++)
        for (int i = -2; i <= 2; i++)
            sum += in[clamp(y + j, 0, height - 1) * width + clamp(x + i, 0, width - 1)];
    out[y * width + x] = sum / 25;
}

kernel void product(global const float *a, global const float *b, global float *c, int n)
{
    local float rows[16][16], columns[16][16];
    int x = get_global_id(0), y = get_global_id(1), i = get_local_id(0), j = get_local_id(1);
    float sum = 0;
    for (int start = 0; start < n; start += 16) {
        rows[j][i] = a[y * n + start + i];
        columns[j][i] = b[(start + j) * n + x];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; k++)
            sum += rows[j][k] * columns[k][i];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[y * n + x] = sum;
}

kernel void tree(global const float *in, global float *sums)
{
    local float partial[256];
    uint own = get_local_id(0);
    partial[own] = in[get_global_id(0)];
    for (uint gap = 128; gap > 0; gap /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < gap)
            partial[own] += partial[own + gap];
    }
    if (own == 0)
        sums[get_group_id(0)] = partial[0];
}

kernel void scale(global float *data)
{
    data[get_global_id(0)] *= 0.5f;
}
