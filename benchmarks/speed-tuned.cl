// The Jacobi sweep of speed.cl, tuned by hand for a GPU: four points for each work-item, in whole
// vectors. The width has to be a multiple of 4.

kernel void jacobi(global const float4 *restrict u, global const float4 *restrict f,
                   global float4 *restrict next, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1), row = width / 4, i = y * row + x;
    float4 here = u[i], result = here;

    if (y > 0 && y < height - 1) {
        float4 left = (float4)(u[i - 1].w, here.xyz), right = (float4)(here.yzw, u[i + 1].x);
        result = 0.25f * (left + right + u[i - row] + u[i + row] - f[i]);
        result.x = x == 0 ? here.x : result.x;
        result.w = x == row - 1 ? here.w : result.w;
    }
    next[i] = result;
}
