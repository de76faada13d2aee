"""Seeded kernels in which each work-item makes its own results, as a first draft does.

They mix what the passes for speed have to get right: guards, edges, helpers, loops that a tile can
share and loops that it cannot, narrow types, and sums kept in memory. Every index stays inside.
"""

import random

import numpy as np

HEAD = """
typedef struct { int count; float sum; } Tally;
int at(global const uchar *bytes, int x, int y, int w, int h)
{
    return bytes[clamp(y, 0, h - 1) * w + clamp(x, 0, w - 1)];
}
float wrapped(global const float *floats, int x, int y, int w, int h)
{
    if (x < 0)
        x += w;
    return floats[(y + h) % h * w + x % w];
}
int own_column(void) { return get_global_id(COLUMN) - get_global_offset(COLUMN); }
"""


class PlainKernel:
    def __init__(self, seed):
        self.random = pick = random.Random(seed)
        self.width = pick.choice([64, 96, 128, 61, 100])
        self.height = pick.choice([32, 48, 37])
        self.is_swapped = pick.random() < 0.3
        self.planes = pick.choice([0, 0, 0, 3])
        self.spare = pick.choice([0, 0, 5])
        self.offset = pick.choice([0, 0, 7])
        self.uses_ids = pick.random() < 0.3
        self.count = 0
        self.text = self.write()

    def name(self, stem):
        self.count += 1
        return f"{stem}{self.count}"

    def step(self, counters):
        return self.random.choice([*counters, *counters, "0", "1", "-1", "2", "-2"])

    def index(self, counters):
        dx, dy = self.step(counters), self.step(counters)
        return self.random.choice([
            "i",
            f"clamp(y + {dy}, 0, h - 1) * w + clamp(x + {dx}, 0, w - 1)",
            f"max(0, min(y + {dy}, h - 1)) * w + max(min(w - 1, x + {dx}), 0)",
            f"(y + {dy} + h) % h * w + (x + {dx} + w) % w",
            "(x > 0 ? i - 1 : i)",
            "(y < h - 1 ? (long)i + w : i)",
            "x * h + y",
            f"y * w + {dx} + 9",
            f"({dy} + 9) * w + x",
            *(["i / 2", "(i * 7 + 3) % (w * h)"] if self.uses_ids else []),
        ])  # fmt: skip

    def integer(self, counters):
        dx, dy = self.step(counters), self.step(counters)
        return self.random.choice([
            f"bytes[{self.index(counters)}]",
            f"bytes[{self.index(counters)}]",
            f"shorts[{self.index(counters)}]",
            f"*(shorts + ({self.index(counters)}))",
            f"pixels[{self.index(counters)}].y",
            f"triples[3 * i + {self.random.randrange(3)}]",
            f"at(bytes, x + {dx}, y + {dy}, w, h)",
            f"row[clamp(x + {dx}, 0, w - 1)]",
            f"table[({dx} + 9) % 4]",
            "(int)get_global_size(0)",
            "r",
            *(["x * 3 + y", "own_column()", "table[x & 3]"] if self.uses_ids else []),
        ])  # fmt: skip

    def real(self, counters):
        dx, dy = self.step(counters), self.step(counters)
        return self.random.choice([
            f"floats[{self.index(counters)}]",
            f"floats[{self.index(counters)}]",
            f"wrapped(floats, x + {dx}, y + {dy}, w, h)",
            f"(float)({self.integer(counters)})",
            f"fabs(floats[i] / (2 * r + {dx} + 11))",
            "exp(-scale * r)",
            "sqrt((float)w)",
        ])  # fmt: skip

    def condition(self, counters):
        return self.random.choice([
            f"x + {self.step(counters)} >= 0 && y + {self.step(counters)} < h",
            "x == 0 || y == h - 1",
            f"({self.integer(counters)}) & 1",
            f"{self.real(counters)} < 0.5f",
            "r > 1",
            f"{self.step(counters)} == 0",
            *(["x > y", "x % 3"] if self.uses_ids else []),
        ])  # fmt: skip

    def loop(self, depth, counters):
        k, kind = self.name("k"), self.random.randrange(7)
        if kind == 0 and "k" not in counters:
            return f"for (k = -1; k <= r; k++) {self.block(depth, [*counters, 'k'], 'continue')}"
        if kind == 1:
            body = self.block(depth, [*counters, f"({k} - x)"], "continue")
            return f"for (int {k} = x - 1; {k} <= x + 1; ++{k}) {body}"
        if kind == 2:
            body = self.block(depth, [*counters, k], "break")
            return f"{{ int {k} = bytes[i] & 3; while ({k}-- > 0) {body} }}"
        pragma = "\n#pragma unroll\n" if kind == 3 else ""
        body = self.block(depth, [*counters, k], "break" if kind == 4 else "continue")
        return f"{pragma}for (int {k} = {'-1' if kind == 3 else '-r'}; {k} < 2; {k}++) {body}"

    def statement(self, depth, counters, jump):
        kind = self.random.randrange(13 if depth < 2 else 9)
        a, b, v = self.integer(counters), self.real(counters), self.name("v")
        if kind < 2:
            return f"total = total * 3 + {a};"
        if kind == 2:
            return f"sum += {b} * {self.real(counters)};"
        if kind == 3:
            return f"sums[own] += {b} * scale;"
        if kind == 4:
            return f"const int {v} = {a}, {v}r = r + 1; total += {v} * {v}r;"
        if kind == 5:
            return f"uint {v}[2] = {{{a}, total}}; parts[total & 1] += {v}[0] ^ {v}[1];"
        if kind == 6:
            return f"tally.count += {a}; seed += tally.count & 7;"
        if kind == 7:
            return f"if ({self.condition(counters)}) {jump};"
        if kind == 8:
            return f"switch (({a}) & 3) {{ case 0: total++; case 1: total ^= 9; break; }}"
        if kind == 9:
            other = f" else {self.block(depth + 1, counters, jump)}" * self.random.randrange(2)
            return f"if ({self.condition(counters)}) {self.block(depth + 1, counters, jump)}{other}"
        return self.loop(depth + 1, counters)

    def block(self, depth, counters, jump):
        count = self.random.randint(1, 3)
        lines = [self.statement(depth, counters, jump) for _ in range(count)]
        return "{\n" + "\n".join(lines) + "\n}"

    def write(self):
        column = int(self.is_swapped)
        own = self.random.choice(["i", "i", "x * h + y"])
        body = "\n".join(self.statement(0, [], "return") for _ in range(self.random.randint(3, 6)))
        body = f"""
    int i = y * w + x, own = get_global_id(2) * w * h + {own}, k;
    global const uchar *row = bytes + y * w;
    uint total = 1, parts[2] = {{0}};
    float sum = 0;
    Tally tally = {{0, 0}};
{body}
    {self.random.choice(["", "", "if (total & 1)", "if (x > 1)"])} small[own] = total + seed;
    results[own] = sum;
    totals[own] = total + parts[0] * 5 + parts[1] + tally.count;
"""
        is_early = self.random.random() < 0.5
        guard = "if (x >= w || y >= h) return;" if is_early else "if (x < w && y < h) {"
        return f"""#define COLUMN {column}{HEAD}
kernel void k(global const uchar *bytes, global short *shorts, global const float floats[],
              global const uchar4 *pixels, global const uchar *triples, global float *sums,
              global uchar *small, global float *results, global uint *totals, const int w, int h,
              int r, uint seed, float scale)
{{
    constant int table[4] = {{3, 1, 4, 1}};
    int x = own_column(), y = get_global_id({1 - column}) - get_global_offset({1 - column});
    {guard}{body}{"" if is_early else "}"}
}}
"""

    def prepare(self, agoge):
        """The words for a run of it."""
        numbers = np.random.default_rng(self.count)
        count = self.width * self.height
        every = count * max(self.planes, 1)
        arrays = {
            "bytes": numbers.integers(0, 256, count, np.uint8),
            "shorts": numbers.integers(-999, 999, count, np.int16),
            "floats": numbers.random(count, np.float32),
            "pixels": numbers.integers(0, 256, (count, 4), np.uint8),
            "triples": numbers.integers(0, 256, 3 * count, np.uint8),
            "sums": numbers.random(every, np.float32),
            "small": numbers.integers(0, 256, every, np.uint8),
            "results": numbers.random(every, np.float32),
            "totals": numbers.integers(0, 99, every, np.uint32),
        }
        for name, array in arrays.items():
            np.save(f"{name}.npy", array)
        sizes = [self.width + self.spare, self.height + self.spare][:: -1 if self.is_swapped else 1]
        sizes += [self.planes] * (self.planes > 0)
        offsets = [self.offset, self.offset, 0][: len(sizes)]
        return [
            agoge.write("k.cl", self.text),
            *(f"{name}={name}.npy" for name in arrays),
            *(f"w={self.width}", f"h={self.height}", "r=2", "seed=5", "scale=0.7"),
            *("--global", "x".join(map(str, sizes)), "--offset", "x".join(map(str, offsets))),
        ]

    outputs = ("sums", "small", "results", "totals")
