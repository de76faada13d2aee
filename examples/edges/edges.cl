// Edges: the absolute value of the Laplacian, with the four neighbours, for each channel. Beyond
// the rim, the outer pixels repeat. edges.agoge runs these kernels.
//
// A picture is `height` rows of `pitch` bytes. Its channels lie side by side, so the same channel
// of the next pixel is `channels` bytes on, and nothing else tells colour from grey.

#define MOST_CHANNELS 4

uchar laplacian(int here, int left, int right, int above, int below)
{
    return min(abs(left + right + above + below - 4 * here), 255u);
}

uchar edge_at(global const uchar *image, int x, int y, int pitch, int height, int channels)
{
    long i = (long)y * pitch + x;
    return laplacian(image[i], image[x >= channels ? i - channels : i],
                     image[x + channels < pitch ? i + channels : i], image[y > 0 ? i - pitch : i],
                     image[y < height - 1 ? i + pitch : i]);
}

// One work-item for each byte.
kernel void edges_plain(global const uchar *image, global uchar *edges, int pitch, int height,
                        int channels)
{
    int x = get_global_id(0);
    int y = get_global_id(1);

    if (x < pitch && y < height)
        edges[(long)y * pitch + x] = edge_at(image, x, y, pitch, height, channels);
}

// A group first copies its tile, with a rim, to local memory. Then it reads each byte five times
// from there. A work-item makes `each` results, one below the other.

#define TILE_X 32
#ifndef TILE_Y
#define TILE_Y 8
#endif
#define SEVERAL 8
#define TILE_PITCH (TILE_X + 2 * MOST_CHANNELS)
#define IN_TILES __attribute__((reqd_work_group_size(TILE_X, TILE_Y, 1)))

void edges_of_tile(global const uchar *image, global uchar *edges, int pitch, int height,
                   int channels, local uchar (*tile)[TILE_PITCH], int each)
{
    int left = get_group_id(0) * TILE_X - MOST_CHANNELS;
    int top = get_group_id(1) * TILE_Y * each - 1;

    for (int row = get_local_id(1); row < TILE_Y * each + 2; row += TILE_Y) {
        for (int column = get_local_id(0); column < TILE_PITCH; column += TILE_X) {
            int x = left + column;
            x += x < 0 ? channels : x >= pitch ? -channels : 0;
            tile[row][column] =
                image[(long)clamp(top + row, 0, height - 1) * pitch + clamp(x, 0, pitch - 1)];
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    int column = get_local_id(0) + MOST_CHANNELS;
    for (int k = 0; k < each; k++) {
        int row = get_local_id(1) * each + k + 1;
        if (left + column < pitch && top + row < height)
            edges[(long)(top + row) * pitch + left + column] = laplacian(
                tile[row][column], tile[row][column - channels], tile[row][column + channels],
                tile[row - 1][column], tile[row + 1][column]);
    }
}

IN_TILES kernel void edges_tile_one(global const uchar *image, global uchar *edges, int pitch,
                                    int height, int channels)
{
    local uchar tile[TILE_Y + 2][TILE_PITCH];
    edges_of_tile(image, edges, pitch, height, channels, tile, 1);
}

IN_TILES kernel void edges_tile_several(global const uchar *image, global uchar *edges, int pitch,
                                        int height, int channels)
{
    local uchar tile[TILE_Y * SEVERAL + 2][TILE_PITCH];
    edges_of_tile(image, edges, pitch, height, channels, tile, SEVERAL);
}

// Single bytes waste most of what a load can carry, so the fast kernels take 16 at once.

uchar16 laplacian16(uchar16 here, uchar16 left, uchar16 right, uchar16 above, uchar16 below)
{
    short16 sum = convert_short16(left) + convert_short16(right) + convert_short16(above) +
                  convert_short16(below) - (short)4 * convert_short16(here);
    return convert_uchar16(min(max(sum, -sum), (short)255));
}

// 16 bytes at any address. PoCL would take vload16 and vstore16 apart.
typedef uchar16 bytes16 __attribute__((aligned(1)));
#define AT(place) (*(global bytes16 *)(place))

// One work-item for each row.
kernel void edges_cpu(global const uchar *restrict image, global uchar *restrict edges, int pitch,
                      int height, int channels)
{
    int y = get_global_id(1);
    global const uchar *here = image + (long)y * pitch;
    global const uchar *above = y > 0 ? here - pitch : here;
    global const uchar *below = y < height - 1 ? here + pitch : here;
    global uchar *made = edges + (long)y * pitch;
    int x = 0;

    for (; x < channels; x++)
        made[x] = edge_at(image, x, y, pitch, height, channels);
    for (; x + 16 + channels <= pitch; x += 16)
        AT(made + x) = laplacian16(AT(here + x), AT(here + x - channels), AT(here + x + channels),
                                   AT(above + x), AT(below + x));
    for (; x < pitch; x++)
        made[x] = edge_at(image, x, y, pitch, height, channels);
}

// The 16 bytes that start `skip` bytes into five words, for a skip of 0 to 4.
uint4 slide(uint4 words, uint fifth, int skip)
{
    return convert_uint4(upsample((uint4)(words.yzw, fifth), words) >> 8 * skip);
}

// A GPU loads only whole words, at addresses that their size divides.
uint4 load_anywhere(global const uchar *image, long i)
{
    if ((i & 15) == 0)
        return *(global const uint4 *)(image + i);
    global const uint *words = (global const uint *)(image + (i & ~3L));
    return slide(vload4(0, words), words[4], i & 3);
}

// A GPU has no vectors of bytes, but a word has room for two sums of 16 bits. This takes bytes 0
// and 2 of each word.
uint4 laplacian_of_pairs(uint4 here, uint4 left, uint4 right, uint4 above, uint4 below)
{
    const uint bytes = 0x00ff00ff, ones = 0x00010001;
    // 1024 is added, so that no half borrows from the other. It is left if the sum is not negative.
    uint4 sum = (left & bytes) + (right & bytes) + (above & bytes) + (below & bytes) + 1024 * ones -
                4 * (here & bytes);
    uint4 is_negative = ~sum >> 10 & ones;
    uint4 size = ((sum ^ is_negative * 1023) & 1023 * ones) + is_negative;
    uint4 is_large = (size + 768 * ones) >> 10 & ones;
    return (size | is_large * 255) & bytes;
}

// `before` and `after` are the words on both sides of `here`.
uint4 laplacian_of_words(uint before, uint4 here, uint after, uint4 above, uint4 below,
                         int channels)
{
    uint4 left = slide((uint4)(before, here.xyz), here.w, 4 - channels);
    uint4 right = slide(here, after, channels);
    return laplacian_of_pairs(here, left, right, above, below) |
           laplacian_of_pairs(here >> 8, left >> 8, right >> 8, above >> 8, below >> 8) << 8;
}

// One work-item for each 16 bytes that start at a multiple of 16, wherever the row starts.
kernel void edges_gpu(global const uchar *restrict image, global uchar *restrict edges, int pitch,
                      int height, int channels)
{
    int y = get_global_id(1);
    long row = (long)y * pitch;
    int x = (int)get_global_id(0) * 16 - (int)(row & 15);
    long i = row + x;

    if (y >= height || x >= pitch)
        return;
    if (x < 4 || x + 20 > pitch) {
        for (int k = max(x, 0); k < min(x + 16, pitch); k++)
            edges[row + k] = edge_at(image, k, y, pitch, height, channels);
        return;
    }

    global const uint *words = (global const uint *)(image + i);
    *(global uint4 *)(edges + i) =
        laplacian_of_words(words[-1], *(global const uint4 *)words, words[4],
                           load_anywhere(image, y > 0 ? i - pitch : i),
                           load_anywhere(image, y < height - 1 ? i + pitch : i), channels);
}

// If the pitch is a multiple of 16, the rows line up. Then a work-item can take several, and load
// each of them once.
#ifndef ROWS
#define ROWS 4
#endif

kernel void edges_gpu_aligned(global const uchar *restrict image, global uchar *restrict edges,
                              int pitch, int height, int channels)
{
    int x = get_global_id(0) * 16;
    int top = get_global_id(1) * ROWS;
    uint4 rows[ROWS + 2];
    uint before[ROWS + 2], after[ROWS + 2];

    if (x >= pitch || top >= height)
        return;
#pragma unroll
    for (int k = 0; k < ROWS + 2; k++) {
        global const uint *words =
            (global const uint *)(image + (long)clamp(top + k - 1, 0, height - 1) * pitch + x);
        rows[k] = *(global const uint4 *)words;
        before[k] = words[x > 0 ? -1 : 0];
        after[k] = words[x + 16 < pitch ? 4 : 3];
    }
    // At the ends of a row, these move its outer pixel next to itself.
    int to_left = x > 0 ? 0 : 32 - 8 * channels;
    int to_right = x + 16 < pitch ? 0 : 32 - 8 * channels;
#pragma unroll
    for (int k = 1; k <= ROWS; k++) {
        uint4 made = laplacian_of_words(before[k] << to_left, rows[k], after[k] >> to_right,
                                        rows[k - 1], rows[k + 1], channels);
        if (top + k - 1 < height)
            *(global uint4 *)(edges + (long)(top + k - 1) * pitch + x) = made;
    }
}

// The edges of an opaque alpha channel are 0, which would make the result invisible.
kernel void copy_alpha(global const uchar *image, global uchar *edges, int pitch, int channels)
{
    long i = get_global_id(1) * pitch + get_global_id(0) * channels + channels - 1;
    edges[i] = image[i];
}
