// From a grey picture to a table of its bright objects. Most work-items have one row.

// The blur is a Gaussian along the rows, and then along the columns. The edge pixels repeat.

kernel void weigh(float sigma, int radius, global float *weights)
{
    float sum = 0;

    for (int k = -radius; k <= radius; k++)
        sum += exp(-0.5f * k * k / (sigma * sigma));
    for (int k = -radius; k <= radius; k++)
        weights[radius + k] = exp(-0.5f * k * k / (sigma * sigma)) / sum;
}

// With a margin all round, so that the blur has no edges to look out for.
kernel void pad(global const ushort *image, int width, int height, int radius, int pitch,
                global float *padded)
{
    int y = get_global_id(0), row = clamp(y - radius, 0, height - 1) * width;

    for (int x = 0; x < pitch; x++)
        padded[y * pitch + x] = image[row + clamp(x - radius, 0, width - 1)];
}

// 16 pixels at once, from those that lie `step` apart. This moves the picture by the margin.
kernel void blur(global const float *in, global const float *weights, int radius, int step,
                 global float *out)
{
    int i = get_global_id(0);
    float16 sum = 0;

    for (int k = 0; k <= 2 * radius; k++)
        sum += weights[k] * vload16(i, in + k * step);
    vstore16(sum, i, out);
}

// Otsu's threshold, from a histogram of 256 levels between the darkest and the brightest pixel.

#define LEVELS 256

// Atomics take integers, and floats that are not negative are in the order of their bits. The
// darkest is kept inverted, so that both ends start from 0.
kernel void find_range(global const float *smooth, int width, int pitch, global uint *range)
{
    int row = get_global_id(0) * pitch;
    uint darkest = 0, brightest = 0;

    for (int x = 0; x < width; x++) {
        darkest = max(darkest, ~as_uint(smooth[row + x]));
        brightest = max(brightest, as_uint(smooth[row + x]));
    }
    atomic_max(&range[0], darkest);
    atomic_max(&range[1], brightest);
}

kernel void count_levels(global const float *smooth, int width, int pitch,
                         global const uint *range, global uint *histogram)
{
    int row = get_global_id(0) * pitch;
    float low = as_float(~range[0]), high = as_float(range[1]);
    float scale = high > low ? LEVELS / (high - low) : 0;
    uint counts[LEVELS] = {0};

    for (int x = 0; x < width; x++)
        counts[clamp((int)((smooth[row + x] - low) * scale), 0, LEVELS - 1)]++;
    for (int level = 0; level < LEVELS; level++) {
        if (counts[level])
            atomic_add(&histogram[level], counts[level]);
    }
}

// The level that puts the most variance between the pixels up to it and those above.
kernel void otsu(global const uint *histogram, global const uint *range, global float *threshold)
{
    long n_all = 0, sum_all = 0, n_dark = 0, sum_dark = 0;
    float most = 0;
    int best = 0;

    for (int level = 0; level < LEVELS; level++) {
        n_all += histogram[level];
        sum_all += (long)level * histogram[level];
    }
    for (int level = 0; level < LEVELS - 1; level++) {
        n_dark += histogram[level];
        sum_dark += (long)level * histogram[level];

        float gap = sum_all * n_dark - sum_dark * n_all;
        float variance = n_dark > 0 && n_dark < n_all ? gap / n_dark * gap / (n_all - n_dark) : 0;
        if (variance > most) {
            most = variance;
            best = level;
        }
    }
    float low = as_float(~range[0]), high = as_float(range[1]);
    *threshold = low + (best + 0.5f) * (high - low) / LEVELS;
}

// Connected components, by union-find. Each bright pixel has a parent with a lower index, except
// for the first pixel of its object, the root. Pixels connect through edges, not corners.

#define DARK (-1)

// A run of bright pixels in a row starts as one object. Its first pixel has its area.
kernel void find_runs(global const float *smooth, global const float *threshold, int width,
                      int pitch, global int *parent, global int *area)
{
    int y = get_global_id(0), row = y * width, first = DARK;

    for (int x = 0; x < width; x++) {
        first = smooth[y * pitch + x] <= *threshold ? DARK : first == DARK ? row + x : first;
        parent[row + x] = first;
    }
    for (int x = width - 1, length = 0; x >= 0; x--) {
        length = parent[row + x] == DARK ? 0 : length + 1;
        area[row + x] = length;
    }
}

// Others may change a parent meanwhile, but the old and the new one both lead to the root.
int find_root(volatile global int *parent, int pixel)
{
    while (parent[pixel] != pixel)
        pixel = parent[pixel];
    return pixel;
}

// If another work-item has just given the later root a parent, that one is joined next.
void join(volatile global int *parent, int a, int b)
{
    while ((a = find_root(parent, a)) != (b = find_root(parent, b))) {
        int later = max(a, b);
        b = min(a, b);
        a = atomic_min(&parent[later], b);
    }
}

// Once for each stretch where a run touches one in the row above.
kernel void join_runs(int width, volatile global int *parent)
{
    int row = get_global_id(0) * width;
    bool touched = false;

    for (int x = 0; row > 0 && x < width; x++) {
        bool touches = parent[row + x] != DARK && parent[row + x - width] != DARK;
        if (touches && !touched)
            join(parent, row + x, row + x - width);
        touched = touches;
    }
}

// Each run adds its area to its root's, and each row counts its roots.
kernel void add_areas(int width, global int *parent, global int *area, global int *before)
{
    int y = get_global_id(0), row = y * width;

    for (int x = 0; x < width; x++) {
        if (parent[row + x] == DARK || (x > 0 && parent[row + x - 1] != DARK))
            continue;
        int root = find_root(parent, row + x);
        if (root == row + x)
            before[y]++;
        else
            atomic_add(&area[root], area[row + x]);
    }
}

// Each row's count becomes the number of objects that start above it.
kernel void count_objects(int height, global int *before, global int *count)
{
    int sum = 0;

    for (int y = 0; y < height; y++) {
        int own = before[y];
        before[y] = sum;
        sum += own;
    }
    *count = sum;
}

typedef struct {
    int label; // from 1, in the order of the objects' first pixels
    int area;  // in pixels
} Object;

// A root's area gives way to its label.
kernel void list_objects(int width, global const int *parent, global const int *before,
                         global int *area, global Object *objects)
{
    int y = get_global_id(0), row = y * width, n = before[y];

    for (int x = 0; x < width; x++) {
        if (parent[row + x] != row + x)
            continue;
        objects[n] = (Object){n + 1, area[row + x]};
        area[row + x] = ++n;
    }
}

kernel void paint(int width, global int *parent, global const int *area, global int *labels)
{
    int row = get_global_id(0) * width, label = 0;

    for (int x = 0; x < width; x++) {
        if (parent[row + x] == DARK)
            label = 0;
        else if (label == 0)
            label = area[find_root(parent, row + x)];
        labels[row + x] = label;
    }
}
