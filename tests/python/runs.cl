typedef struct {
    float gain;
    int shift;
} Affine;

kernel void grow(global float *x, float rate, int step)
{
    size_t i = get_global_id(0);
    x[i] = x[i] * rate + step;
}

kernel void smooth(global const float *from, global float *to, float dt, int radius, int n)
{
    int i = get_global_id(0);
    to[i] = from[i] + dt * (from[max(i - radius, 0)] + from[min(i + radius, n - 1)] - 2 * from[i]);
}

kernel void largest_change(global const float *u, global const float *next, int n,
                           global float *change)
{
    float largest = 0;
    for (int i = 0; i < n; i++)
        largest = fmax(largest, fabs(u[i] - next[i]));
    *change = largest;
}

kernel void push(global float3 *at, global Affine *maps, float3 by, Affine map)
{
    size_t i = get_global_id(0);
    at[i] += by * map.gain + maps[i].gain;
    maps[i].shift += map.shift;
}

kernel void gather(global const int *at, global const float *table, global float *sum, int times)
{
    size_t i = get_global_id(0);
    sum[i] += times * table[at[i]];
}

kernel void count_above(global const float *x, float least, global int *total)
{
    if (x[get_global_id(0)] > least)
        atomic_inc(total);
}

kernel void add_to_each(global int *found, int step)
{
    found[get_global_id(0)] += step;
}

kernel void dim(read_only image2d_t in, write_only image2d_t out, int divisor)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, read_imagef(in, at) / divisor);
}

kernel void reverse(global const float *x, global float *y, local float *tile,
                    global const float *weights)
{
    size_t i = get_local_id(0);
    tile[i] = x[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    y[i] = tile[get_local_size(0) - 1 - i] * (weights ? weights[i] : 1);
}

kernel void turn(global float2 *z, /*symbol*/ global const char *word)
{
    size_t i = get_global_id(0);
    z[i] = (float2)(-z[i].y, z[i].x) * word[0];
}

kernel void race(global int *x, int repeats)
{
    x[get_global_id(0) / 2] = get_global_id(0) * repeats;
}

/* mode 1 crashes, and mode 2 never ends. */
kernel void risk(volatile global int *x, int mode)
{
    x[0]++;
    if (mode == 1)
        __builtin_trap();
    while (mode == 2 && x[0])
        ;
}
