"""Exit 0 means right: what the data determine runs, and all else is refused with the cause."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

I = "int i = get_global_id(0);"  # noqa: E741
XY = "int x = get_global_id(0), y = get_global_id(1);"
IN, OUT = "global const float *a", "global float *o"
ADD = f"{IN}, global const float *b, {OUT}"
GROUP = "int l = get_local_id(0), size = get_local_size(0), g = get_group_id(0);"
STENCIL = (
    f"{IN}, {OUT}, int w, int h",
    XY + "if (x < w && y < h) o[y * w + x] = a[max(y - 1, 0) * w + x];",
)
BLOCK_SCAN = (
    f"{IN}, {OUT}, local float *t, int n",
    GROUP + I + "t[l] = i < n ? a[i] : 0; barrier(CLK_LOCAL_MEM_FENCE); float s = 0;"
    "for (int k = 0; k <= l; k++) s += t[k]; if (i < n) o[i] = s;",
)
ROWS = np.arange(24.0).reshape(4, 6)


def write(agoge, kernel):
    return agoge.write("k.cl", "kernel void k({})\n{{ {} }}\n".format(*kernel))


def save(agoge, kernel, words, status=0):
    done = agoge("run", write(agoge, kernel), *words.split(), "-o", "o=o.npy", status=status)
    assert Path("o.npy").exists() == (status == 0)
    return np.load("o.npy") if status == 0 else done.stderr


FLAT = "int i = (get_group_id(0) + get_group_id(1) * get_num_groups(0)) * get_local_size(0)"
FLAT += "+ get_local_id(0);"
IMAGES = "read_only image2d_t a, write_only image2d_t o"
NEAREST = "const sampler_t s = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;"
HALVING = (
    "barrier(CLK_LOCAL_MEM_FENCE); for (int s = size / 2; s; s /= 2) {"
    "if (l < s) t[l] += t[l + s]; barrier(CLK_LOCAL_MEM_FENCE); } if (l == 0) o[0] = t[0];"
)

DETERMINED = {
    "an image that is read at floats, into a buffer": (
        (
            f"read_only image2d_t a, {OUT}, int w, int h",
            XY + NEAREST + "if (x < w && y < h)"
            "o[y * w + x] = read_imagef(a, s, (float2)(x + 0.5f, y + 0.5f)).x;",
        ),
        "a=iota:6x4",
        4 * ROWS,  # the first of four channels
    ),
    "groups that are numbered through a second dimension": (
        (f"{IN}, {OUT}, int n", FLAT + "if (i < n) o[i] = 2 * a[i];"),
        "a=iota:6x4",
        2 * ROWS,
    ),
    "a row for each id that is made of group and item": (
        (
            f"{IN}, {OUT}, int n, int w",
            GROUP + "int y = g * size + l; if (y < n) for (int x = 0; x < w; x++)"
            "o[y * w + x] = a[y * w + x];",
        ),
        "a=iota:5x300",
        np.arange(1500).reshape(300, 5),
    ),
    "three sizes of a large array under one flat id": (
        (
            f"{IN}, {OUT}, int c, int h, int w",
            I + "if (i < c * h * w) o[(i / w % h * w + i % w) * c + i / (w * h)] = a[i];",
        ),
        "a=iota:224x200x3",
        np.arange(224 * 200 * 3).reshape(3, 200, 224).transpose(1, 2, 0),
    ),
    "a volume of one slice": (
        (
            f"{IN}, {OUT}, int w, int h, int d",
            XY + "int z = get_global_id(2); if (x < w && y < h && z < d)"
            "o[(z * h + y) * w + x] = a[(z * h + max(y - 1, 0)) * w + x];",
        ),
        "a=iota:6x4",
        ROWS[[0, 0, 1, 2]],
    ),
    "a crop into an output of a given size": (
        (f"{IN}, {OUT}, int w, int ow", XY + "o[y * ow + x] = a[(y + 1) * w + x + 2];"),
        "a=iota:6x4 o=zeros:3x2",
        ROWS[1:3, 2:5],
    ),
    "a loop up to and with the last index": (
        (f"{IN}, {OUT}, int last", "for (int k = 0; k <= last; k++) o[0] += a[k];"),
        "a=1,2,3,4",
        [10],
    ),
    "a limit that is the last index": (
        (f"{ADD}, int last", I + "o[i] = b[clamp((int)a[i], 0, last)];"),
        "a=1,2,99 b=10,20,30,40",
        [20, 30, 40],
    ),
    "a border that the kernel leaves out": (
        (f"{IN}, {OUT}, int n", I + "if (i > 0 && i < n - 1) o[i] = a[i];"),
        "a=1,2,3,4 o=9,9,9,9",
        [9, 2, 3, 9],
    ),
    "an output that is nearly square": (
        (f"{OUT}, int w, int h", XY + "if (x > 0 && x < w && y < h) o[y * w + x] = 1;"),
        "w=5 h=4",
        [[0, 1, 1, 1, 1]] * 4,
    ),
    "a row that the user names": (
        (f"{OUT}, int p, int n", I + "if (p + 1 + i < n) o[p * n + p + 1 + i] *= 2;"),
        "o=ones:3x3 p=0",
        [[1, 2, 2], [1, 1, 1], [1, 1, 1]],
    ),
    "rows of a length that is written out": (
        (f"{OUT}, int rows", I + "float s = 0; for (; i < rows * 6; i += 6) o[i] = s += o[i];"),
        "o=iota:6x4",
        ROWS.cumsum(0),
    ),
    "a count in the test of a do-while loop": (
        (
            f"{IN}, {OUT}, int w, int h",
            I + "int t = 0; do o[i] += a[2 * t * w + i] + a[(2 * t + 1) * w + i];"
            "while (++t < h / 2);",
        ),
        "a=iota:6x4",
        ROWS.sum(0),
    ),
    "the grid's width as the stride": (
        (
            f"{IN}, {OUT}, int h",
            XY
            + "int w = get_global_size(0); if (y < h) o[y * w + x] = y ? a[(y - 1) * w + x] : 0;",
        ),
        "a=iota:6x4",
        np.r_[[[0] * 6], ROWS[:-1]],
    ),
    "tiles that overlap, in groups that an array fixes": (
        (
            f"{IN}, {OUT}, int n, int r",
            "local float t[8]; int l = get_local_id(0), x = (8 - 2 * r) * get_group_id(0) + l - r;"
            "t[l] = x >= 0 && x < n ? a[x] : 0; barrier(CLK_LOCAL_MEM_FENCE);"
            "if (l >= r && l < 8 - r && x < n) o[x] = t[l - r] + t[l + r];",
        ),
        "a=iota:20 r=1",
        np.convolve(np.arange(20), [1, 0, 1], "same"),
    ),
    "tiles that overlap, in groups of any size": (
        (
            f"{IN}, {OUT}, local float *t, int n",
            GROUP + "int x = (size - 2) * g + l - 1; t[l] = x >= 0 && x < n ? a[x] : 0;"
            "barrier(CLK_LOCAL_MEM_FENCE); bool done = false;"
            "for (int k = 0; k < 1; k++) done = l > k && l < size - 1 - k && x < n;"
            "if (done) o[x] = t[l - 1] + t[l + 1];",
        ),
        "a=iota:700",
        np.convolve(np.arange(700), [1, 0, 1], "same"),
    ),
    "one table for every 32 work-items": (
        (
            f"{OUT}",
            "local int t[4]; int l = get_local_id(0); t[(l >> 5) * 4 + (l & 3)] = 0;"
            "o[get_global_id(0)] = get_local_size(0);",
        ),
        "o=zeros:64",
        [32] * 64,
    ),
    "a guard in a table of starts": (
        (
            f"{IN}, global const int *from, {OUT}",
            XY + "if (from[y] + x < from[y + 1]) o[from[y] + x] = a[from[y] + x] + y;",
        ),
        "a=ones:5 from=0,3,5",
        [1, 1, 1, 2, 2],
    ),
    "a stack for a kernel that looks at no neighbour": (
        (STENCIL[0], XY + "if (x < w && y < h) o[y * w + x] = 2 * a[y * w + x];"),
        "a=iota:3x2x4",
        2 * ROWS.reshape(4, 2, 3),
    ),
    "flat data under ids that only make one index": (
        (f"{IN}, {OUT}", XY + "int i = y * get_global_size(0) + x; o[i] = 2 * a[i];"),
        "a=iota:24",
        2 * ROWS.ravel(),
    ),
    "a maximum of unsigned numbers": (
        ("global const uint *a, global uint *o", "atomic_max(o, a[get_global_id(0)]);"),
        "a=5,9,7",
        [9],
    ),
    "a minimum that the kernel starts itself": (
        (f"{IN}, {OUT}", I + "o[i] = 3; o[i] = fmin(o[i], a[i]);"),
        "a=1,5",
        [1, 3],
    ),
}


@pytest.mark.parametrize(("kernel", "words", "expected"), DETERMINED.values(), ids=DETERMINED)
def test_what_the_data_determine_runs(agoge, kernel, words, expected):
    result = save(agoge, kernel, words)
    assert (result.shape, result.tolist()) == (np.shape(expected), np.asarray(expected).tolist())


# The kernel, its values, a part of the message, and words that settle it.
OPEN = {
    "a window at an offset": (
        (f"{OUT}, int from, int n", I + "if (i < n) o[from + i] *= 2;"),
        "o=iota:6x4 from=6",
        "'n' is less than the 24 elements of 'o'",
        "n=6",
    ),
    "a guard that lets a stencil one too far": (
        (f"{IN}, {OUT}, int n", I + "if (i > 0 && i < n) o[i] = a[i - 1] + a[i + 1];"),
        "a=iota:37",
        "'n' is one less than the 37 elements of 'a'",
        "n=36",
    ),
    "a mirror that starts one too far": (
        (STENCIL[0], XY + "if (x < w && y < h) o[y * w + x] = a[(h - y) * w + x];"),
        "a=iota:11x7",
        "'h' is one less than the 7 rows of 'a'",
        "h=6",
    ),
    "a mean whose loop goes one too far": (
        (f"{IN}, {OUT}, int n", "for (int k = 0; k <= n; k++) o[0] += a[k] / n;"),
        "a=iota:37",
        "'n' is one less",
        "n=36",
    ),
    "a remainder that the kernel rounds away": (
        (f"{IN}, {OUT}, int n", I + "if (i < n / 4) vstore4(vload4(i, a), i, o);"),
        "a=iota:1003",
        "only 1000 of the 1003",
        "n=1003",
    ),
    "half a pair": (
        (f"{IN}, {OUT}", I + "o[i] = a[2 * i] + a[2 * i + 1];"),
        "a=iota:37",
        "only 36 of the 37",
        "--global 18",
    ),
    "pixels of three that are read in fours": (
        (f"{IN}, {OUT}, int n", I + "if (i < n) o[i] = a[4 * i] + a[4 * i + 1] + a[4 * i + 2];"),
        "a=iota:3x8x5",
        "steps by 4 through 'a', which has 3 for each pixel",
        "n=30 --global 30",
    ),
    "a sum without atomics": (
        (f"{IN}, {OUT}, int n", I + "if (i < n) o[0] += a[i];"),
        "a=iota:37",
        "several work-items along x write the same elements of 'o'",
        "--global 1",
    ),
    "a swap that is made twice": (
        (f"{OUT}, int n", I + "float t = o[i]; o[i] = o[n - 1 - i]; o[n - 1 - i] = t;"),
        "o=iota:36",
        "both write o[",
        "n=36 --global 18",
    ),
    "a tree over a group that is no power of two": (
        (
            f"{IN}, {OUT}, local float *t",
            "int l = get_local_id(0), size = get_local_size(0); t[l] = a[l];" + HALVING,
        ),
        "a=iota:37",
        "no power of two",
        "--local 32 --global 32",
    ),
    "a stencil with no inside": (
        (f"{IN}, {OUT}, int n", I + "if (i > 0 && i < n - 1) o[i] = a[i - 1] + a[i + 1];"),
        "a=1,2",
        "no work-item gets to",
        "n=2",
    ),
    "a minimum by compare and swap": (
        (
            "global const int *a, global int *o",
            I + "int old; do old = *o; while (atomic_cmpxchg(o, old, min(old, a[i])) != old);",
        ),
        "a=5,7,9",
        "o=fill:VALUE",
        "o=fill:99:1",
    ),
    "a float minimum by compare and swap": (
        (
            f"{IN}, {OUT}",
            I + "union { uint u; float f; } old, new; do { old.f = *o; new.f = fmin(old.f, a[i]); }"
            "while (atomic_cmpxchg((global uint *)o, old.u, new.u) != old.u);",
        ),
        "a=5,7,9",
        "o=fill:VALUE",
        "o=fill:99:1",
    ),
    "images of unequal size": (
        (
            "read_only image2d_t b, " + IMAGES,
            XY + NEAREST + "int2 p = (int2)(x, y);"
            "write_imagef(o, p, read_imagef(a, s, p) * read_imagef(b, s, p));",
        ),
        "a=ones:12x9 b=ones:4x4",
        "no launch fits",
        "--global 12x9",
    ),
    "an image that a number scales": (
        (
            IMAGES + ", float zoom",
            XY
            + NEAREST
            + "write_imagef(o, (int2)(x, y), read_imagef(a, s, (float2)(x, y) * zoom));",
        ),
        "a=ones:12x8 zoom=2",
        "is a guess",
        "--global 6x4",
    ),
    "unequal lengths": (
        (ADD, I + "o[i] = a[i] + b[i];"),
        "a=1,2,3,4 b=1,2,3",
        "only 3 of the 4 elements of 'a'",
        "--global 3",
    ),
    "unequal lengths behind a guard": (
        (f"{ADD}, int n", I + "if (i < n) o[i] = a[i] + b[i];"),
        "a=1,2,3 b=1,2,3,4",
        "only 3 of the 4 elements of 'b'",
        "n=3",
    ),
    "unequal shapes": (
        (ADD, I + "o[i] = a[i] + b[i];"),
        "a=iota:3x4 b=iota:4x3",
        "one index for 'a' (3x4) and 'b' (4x3)",
        "--global 12",
    ),
    "unequal rows": (
        (f"{ADD}, int w", XY + "o[y * w + x] = a[y * w + x] + b[y * w + x];"),
        "a=iota:4x6 b=iota:6x4",
        "has rows of",
        "w=4",
    ),
    "a matrix that is not square": (
        (f"{IN}, {OUT}, int n", XY + "if (x < n && y < n) o[x * n + y] = a[y * n + x];"),
        "a=iota:4x6",
        "only 4 of the 6 rows of 'a'",
        "n=4",
    ),
    "a tail after the last vector": (
        (f"{IN}, {OUT}", I + "vstore4(vload4(i, a), i, o);"),
        "a=iota:1003",
        "only 1000 of the 1003",
        "--global 250",
    ),
    "more taps than the kernel takes": (
        (ADD, I + "for (int k = 0; k < 3; k++) o[i] += a[i] * b[k];"),
        "a=iota:9 b=iota:5",
        "only 3 of the 5 elements of 'b'",
        "--global 9",
    ),
    "a stack for a stencil": (STENCIL, "a=iota:5x6x7", "--each a", "w=5 h=42"),
    "colours for a stencil": (STENCIL, "a=iota:3x6x7", "give one channel", "w=18 h=7"),
    "flat data for a stencil": (STENCIL, "a=iota:36", "'w'", "w=6"),
    "rows or frames": (
        (f"{IN}, {OUT}, int n", I + "for (int k = 0; k < n; k++) o[i] += a[i * n + k];"),
        "a=iota:5x4x3",
        "choose n=5 or n=20",
        "n=20",
    ),
    "a neighbour of a size": (
        (
            f"{IN}, {OUT}, int w, int levels",
            XY + "o[y * w + x] = a[y * w + x] + y / (float)levels;",
        ),
        "a=ones:6x5",
        "'levels'",
        "levels=3",
    ),
    "no grid": ((OUT, I + "o[i] = i * i;"), "", "--global", "--global 5"),
    "no height": (
        (f"{IN}, {OUT}", XY + "o[y * get_global_size(0) + x] = a[x] * y;"),
        "a=iota:4",
        "--global",
        "--global 4x3",
    ),
    "rows that overlap": (
        (f"{IN}, {OUT}, int w, int pitch", XY + "o[y * pitch + x] = a[y * w + x];"),
        "a=iota:6x4 pitch=5",
        "both write o[",
        "--global 5x4",
    ),
    "a result for each group": (
        (f"{IN}, {OUT}", GROUP + "if (!l) for (int k = 0; k < size; k++) o[g] += a[g * size + k];"),
        "a=iota:1024",
        "--local 256 or --local 128",
        "--local 64",
    ),
    "a scan in each group": (BLOCK_SCAN, "a=iota:20", "the local size", "--local 8"),
    "a scan of zeros": (BLOCK_SCAN, "a=zeros:1000", "the local size", "--local 8"),
    "a scan in many groups": (BLOCK_SCAN, "a=random:1000000", "the local size", "--local 8"),
    "a minimum from zero": (
        ("global const int *a, global int *o", "atomic_min(o, a[get_global_id(0)]);"),
        "a=5,7,9",
        "o=fill:",
        "o=fill:99",
    ),
    "a maximum from zero": (
        (f"{IN}, {OUT}", I + "float best = o[i]; if (a[i] > best) o[i] = a[i];"),
        "a=-1,-2",
        "o=fill:",
        "o=fill:-9",
    ),
    "a product from zero": ((f"{IN}, {OUT}", I + "o[i] *= a[i];"), "a=2,3", "o=fill:", "o=ones"),
}


@pytest.mark.parametrize(("kernel", "words", "cause", "choice"), OPEN.values(), ids=OPEN)
def test_what_the_data_leave_open_is_asked_for(agoge, kernel, words, cause, choice):
    assert cause in save(agoge, kernel, words, status=2)
    assert cause.strip("'") in agoge("run", "k.cl", *words.split()).stderr
    save(agoge, kernel, f"{words} {choice}")


def test_a_colour_picture_for_a_stencil_is_made_grey_as_advised(agoge):
    Image.new("RGB", (6, 7), (9, 9, 9)).save("a.png")
    assert "--format a=r8" in save(agoge, STENCIL, "a=a.png", status=2)
    assert "no launch fits" in save(agoge, STENCIL, "a=a.png w=6", status=2)
    assert save(agoge, STENCIL, "a=a.png --format a=r8").tolist() == [[9] * 6] * 7


def test_a_grey_picture_is_not_read_in_threes(agoge):
    Image.new("L", (12, 5), 9).save("a.png")
    kernel = (STENCIL[0], XY + "int i = y * w + x; if (x < w && y < h) o[i] = a[3 * i + 1];")
    assert "give the sizes" in save(agoge, kernel, "a=a.png", status=2)
    kernel = (f"{IN}, {OUT}, int n", I + "if (i < n) o[i] = a[3 * i] + a[3 * i + 2];")
    assert "has 1 for each pixel" in save(agoge, kernel, "a=a.png", status=2)
    kernel = (
        STENCIL[0],
        XY + "if (x < w / 3 && y < h / 3) o[y * (w / 3) + x] = a[3 * y * w + 3 * x];",
    )
    assert save(agoge, kernel, "a=a.png").tolist() in ([9] * 4, [[9] * 4])


def test_expect_asks_too(agoge):
    kernel = write(agoge, OPEN["unequal lengths"][0])
    done = agoge("run", kernel, "a=1,2,3,4", "b=1,2,3", "--expect", "o=2,4,6", status=2)
    assert "no launch fits the data" in done.stderr


def test_a_project_asks_too(agoge):
    write(agoge, BLOCK_SCAN)
    project = "[project]\nformat=1\nsource=k.cl\n[values]\na=iota:20\n[step scan]\nkernel=k\n"
    words = "run", agoge.write("p.agoge", project), "-o", "o=o.npy"
    assert "the local size" in agoge(*words, status=2).stderr
    agoge.write("p.agoge", project + "local=20\n")
    agoge(*words)
    assert np.load("o.npy").tolist() == np.arange(20).cumsum().tolist()


def test_comparing_launches_leaves_no_trace(agoge):
    kernel = (
        f"{OUT}, int n",
        GROUP + 'int i = g * size + l; if (i < n) o[i] += 1; if (!i) printf("once");',
    )
    done = agoge("run", write(agoge, kernel), "o=iota:1000", "-o", "o=o.npy")
    assert (done.stdout + done.stderr).count("once") == 1
    assert np.load("o.npy").tolist() == list(range(1, 1001))


def test_a_size_hides_no_overrun(agoge):
    kernel = (
        STENCIL[0],
        I + "if (i < h) for (int x = 0; x <= w; x++) o[i] += a[i * w + x];",
    )
    assert "'a' has 32 elements but needs 33" in save(agoge, kernel, "a=ones:8x4", status=1)


def test_the_kernel_is_not_blamed_for_sizes_of_ours(agoge):
    kernel = (f"{IN}, {OUT}, int n", XY + "if (x < n && y < n) o[y * n + x] = a[y * n + x];")
    errors = agoge("run", write(agoge, kernel), "a=iota:6x4", status=2).stderr
    assert "goes past the 4 rows of 'a'" in errors
    assert "guard the access" not in errors


def test_room_that_was_guessed_is_named_when_it_runs_out(agoge):
    kernel = (f"{IN}, {OUT}", I + "o[(int)a[i]] = 1;")
    assert "was a guess" in agoge("run", write(agoge, kernel), "a=0,1,5", status=1).stderr


def test_a_stencil_gets_no_note(agoge):
    kernel = (
        STENCIL[0],
        XY + "if (x > 1 && y > 1 && x < w - 2 && y < h - 2) o[y * w + x] = a[(y - 1) * w + x];",
    )
    assert agoge.json("args", write(agoge, kernel), "a=iota:9x8")["diagnostics"] == []


def test_a_free_local_size_divides_a_given_grid(agoge):
    kernel = ("int n", 'if (get_global_id(0) == 0) printf("%d\\n", (int)get_local_size(0));')
    done = agoge("run", write(agoge, kernel), "n=1", "--global", 24)
    assert 24 % int(done.stdout.split()[0]) == 0


def test_given_groups_must_divide_data_without_a_guard(agoge):
    kernel = (f"{IN}, {OUT}", I + "o[i] = a[i] * get_local_size(0);")
    assert "16 does not divide the grid 101" in save(agoge, kernel, "a=iota:101 --local 16", 2)


LARGE = {
    "no guard": ((f"{IN}, {OUT}", I + "o[i] = a[i];"), [2**30], {}, [2**30]),
    "a guard": (
        (f"{IN}, {OUT}, int n", I + "if (i < n) o[i] = a[i];"),
        [2**30 + 1],
        {"n": 2**30 + 1},
        [2**30 + 1],
    ),
    "vectors": (
        (f"{IN}, {OUT}, int n", I + "if (i < n / 4) vstore4(vload4(i, a), i, o);"),
        [2**29],
        {"n": 2**29},
        [2**27],
    ),
    "a loop": (
        (f"{IN}, {OUT}, int n", "for (int k = 0; k < n; k++) o[0] += a[k];"),
        [2**28],
        {"n": 2**28},
        [1],
    ),
    "a stencil": (STENCIL, [30000, 20000], {"w": 30000, "h": 20000}, [30000, 20000]),
    "many short rows": (STENCIL, [7, 10**8], {"w": 7, "h": 10**8}, [7, 10**8]),
    "three sizes": (
        (
            f"{IN}, {OUT}, int c, int h, int w",
            I + "if (i < c * h * w) o[(i / w % h * w + i % w) * c + i / (w * h)] = a[i];",
        ),
        [1000, 900, 800],
        {"w": 1000, "h": 900, "c": 800},
        [720 * 10**6],
    ),
    "an id from the group": (
        (f"{IN}, {OUT}, int n", GROUP + "int i = g * size + l; if (i < n) o[i] = a[i];"),
        [2**30],
        {"n": 2**30},
        [2**30],
    ),
}


@pytest.mark.parametrize(("kernel", "shape", "sizes", "grid"), LARGE.values(), ids=LARGE)
def test_large_data_are_read_like_small_ones(agoge, kernel, shape, sizes, grid):
    plan = agoge.json("args", write(agoge, kernel), "a=zeros:" + "x".join(map(str, shape)))
    assert plan["grid"]["global"] == grid
    assert {a["name"]: int(a["value"]) for a in plan["args"][2:]} == sizes
    assert "guess" not in str(plan) and "no launch fits" not in str(plan)
