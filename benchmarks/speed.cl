// Textbook kernels, as a first draft has them: one work-item for each result, and no tuning.
// speed.py also builds this text as CUDA, so it keeps to what both languages have.

kernel void saxpy(global const float *x, global float *y, float a, int n)
{
    int i = get_global_id(0);
    if (i < n)
        y[i] = a * x[i] + y[i];
}

kernel void product(global const float *a, global const float *b, global float *c, int n)
{
    int column = get_global_id(0), row = get_global_id(1);
    if (row >= n || column >= n)
        return;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

kernel void gemm(global float *a, global float *b, global float *c, float alpha, float beta, int n)
{
    int i = get_global_id(0), j = get_global_id(1), k;
    if (i < n && j < n) {
        c[i * n + j] = beta * c[i * n + j];
        for (k = 0; k < n; k++)
            c[i * n + j] += alpha * a[i * n + k] * b[k * n + j];
    }
}

kernel void tiled_product(global const float *a, global const float *b, global float *c, int n)
{
    local float left[16][16], right[16][16];
    int x = get_local_id(0), y = get_local_id(1);
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int start = 0; start < n; start += 16) {
        left[y][x] = a[row * n + start + x];
        right[y][x] = b[(start + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; k++)
            sum += left[y][k] * right[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = sum;
}

kernel void matrix_vector(global const float *a, global const float *x, global float *y, int n)
{
    int row = get_global_id(0);
    if (row < n) {
        y[row] = 0;
        for (int k = 0; k < n; k++)
            y[row] += a[row * n + k] * x[k];
    }
}

kernel void column_means(global const float *table, global float *means, int rows, int columns)
{
    int column = get_global_id(0);
    if (column >= columns)
        return;
    float sum = 0;
    for (int row = 0; row < rows; row++)
        sum += table[row * columns + column];
    means[column] = sum / rows;
}

kernel void transpose(global const float *in, global float *out, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x < width && y < height)
        out[x * height + y] = in[y * width + x];
}

kernel void add_matrices(global const float *a, global const float *b, global float *c, int rows,
                         int columns)
{
    int row = get_global_id(0), column = get_global_id(1);
    if (row < rows && column < columns)
        c[row * columns + column] = a[row * columns + column] + b[row * columns + column];
}

kernel void laplacian(global const uchar *in, global uchar *out, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    int sum = in[y * width + max(x - 1, 0)] + in[y * width + min(x + 1, width - 1)] +
              in[max(y - 1, 0) * width + x] + in[min(y + 1, height - 1) * width + x] -
              4 * in[y * width + x];
    out[y * width + x] = min(max(sum, -sum), 255);
}

kernel void blur(global const float *in, global const float *weights, global float *out, int width,
                 int height, int radius)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    float sum = 0;
    for (int dy = -radius; dy <= radius; dy++) {
        for (int dx = -radius; dx <= radius; dx++) {
            int column = clamp(x + dx, 0, width - 1), row = clamp(y + dy, 0, height - 1);
            sum += weights[(dy + radius) * (2 * radius + 1) + dx + radius] * in[row * width + column];
        }
    }
    out[y * width + x] = sum;
}

kernel void jacobi(global const float *u, global const float *f, global float *next, int width,
                   int height)
{
    int x = get_global_id(0), y = get_global_id(1), i = y * width + x;
    if (x >= width || y >= height)
        return;
    if (x == 0 || y == 0 || x == width - 1 || y == height - 1)
        next[i] = u[i];
    else
        next[i] = 0.25f * (u[i - 1] + u[i + 1] + u[i - width] + u[i + width] - f[i]);
}

kernel void heat_3d(global const float *u, global float *next, float rate, int n)
{
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2), i = (z * n + y) * n + x;
    if (x > 0 && y > 0 && z > 0 && x < n - 1 && y < n - 1 && z < n - 1)
        next[i] = u[i] + rate * (u[i - 1] + u[i + 1] + u[i - n] + u[i + n] + u[i - n * n] +
                                 u[i + n * n] - 6 * u[i]);
}

kernel void life(global const uchar *cells, global uchar *next, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1), count = 0;
    if (x >= width || y >= height)
        return;
    for (int dy = -1; dy <= 1; dy++) {
        for (int dx = -1; dx <= 1; dx++)
            count += cells[(y + dy + height) % height * width + (x + dx + width) % width];
    }
    next[y * width + x] = count == 3 || (count == 4 && cells[y * width + x]);
}

kernel void grey(global const uchar *rgb, global uchar *out, int n)
{
    int i = get_global_id(0);
    if (i < n)
        out[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}

kernel void fir(global const float *signal, global const float *taps, global float *out, int n,
                int length)
{
    int i = get_global_id(0);
    if (i >= n)
        return;
    float sum = 0;
    for (int k = 0; k < length; k++) {
        if (i >= k)
            sum += taps[k] * signal[i - k];
    }
    out[i] = sum;
}

kernel void nearest_centre(global const float *points, global const float *centres,
                           global int *nearest, int n, int count, int dimensions)
{
    int i = get_global_id(0), best = 0;
    if (i >= n)
        return;
    float least = INFINITY;
    for (int c = 0; c < count; c++) {
        float distance = 0;
        for (int d = 0; d < dimensions; d++) {
            float step = points[i * dimensions + d] - centres[c * dimensions + d];
            distance += step * step;
        }
        if (distance < least) {
            least = distance;
            best = c;
        }
    }
    nearest[i] = best;
}

kernel void bodies(global const float *x, global const float *y, global const float *mass,
                   global float *ax, global float *ay, int n)
{
    int i = get_global_id(0);
    if (i >= n)
        return;
    ax[i] = 0;
    ay[i] = 0;
    for (int j = 0; j < n; j++) {
        float dx = x[j] - x[i], dy = y[j] - y[i], square = dx * dx + dy * dy + 0.01f;
        float pull = mass[j] / (square * sqrt(square));
        ax[i] += pull * dx;
        ay[i] += pull * dy;
    }
}

kernel void mandelbrot(global int *steps, int width, int height, int limit)
{
    int x = get_global_id(0), y = get_global_id(1), count = 0;
    if (x >= width || y >= height)
        return;
    float a = 3.0f * x / width - 2, b = 3.0f * y / height - 1.5f, re = 0, im = 0;
    for (; count < limit && re * re + im * im <= 4; count++) {
        float next = re * re - im * im + a;
        im = 2 * re * im + b;
        re = next;
    }
    steps[y * width + x] = count;
}

kernel void histogram(global const uchar *values, global int *bins, int n)
{
    int i = get_global_id(0);
    if (i < n)
        atomic_inc(&bins[values[i]]);
}

kernel void sparse_product(global const int *starts, global const int *columns,
                           global const float *values, global const float *x, global float *y, int n)
{
    int row = get_global_id(0);
    if (row < n) {
        y[row] = 0;
        for (int k = starts[row]; k < starts[row + 1]; k++)
            y[row] += values[k] * x[columns[k]];
    }
}
