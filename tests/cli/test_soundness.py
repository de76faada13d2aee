"""Generated kernels: what the plan claims about their indices, against what Oclgrind sees."""

import math
import os
import random
import re
import shutil
import subprocess

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("oclgrind-kernel"), reason="needs Oclgrind")

SEEDS = range(int(os.environ.get("AGOGE_SOUNDNESS_SEEDS", "30")))
MOST_GUESSES = 1 / 4
GLOBAL, LOCAL = (8, 4), (4, 2)
SCALARS = {"n": 5, "m": 3}
TABLE = [3, 0, 7, 1, 12, 5, 2, 9]
HELPERS = """
int fold(int v, int end) { if (v < 0) return -v; if (v >= end) return end - 1; return v; }
void put(global int *p, int at) { p[at] = 1; }
void bump(int *v) { *v += 2; }
constant int steps[4] = {-2, 3, 1};
#define BITS(v) (as_int(v) >> 26)
"""


class Generator:
    """Writes kernels free of undefined arithmetic, whose loops all end."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.variables = ["x", "y"]
        self.counters = []
        self.serial = 0

    def pick(self, *choices):
        return self.random.choice(choices)

    def fill(self, template, depth=2):
        """Replaces E with an expression, C with a condition and K with a small number."""
        parts = {
            "E": lambda: self.expression(depth - 1),
            "C": lambda: self.condition(depth - 1),
            "K": lambda: str(self.random.randint(1, 5)),
        }
        return re.sub(r"\b[ECK]\b", lambda match: parts[match[0]](), template)

    def expression(self, depth):
        if depth <= 0 or self.random.random() < 0.2:
            ids = ("(int)get_local_id(0)", "(int)get_group_id(1)", "(int)get_local_size(0)")
            names = 2 * self.variables + 3 * self.counters
            return self.fill(self.pick(*names, *SCALARS, "K", self.pick(*ids)))
        forms = (
            "(E + E)|(E + E)|(E - E)|(E * K)|(E / K)|(E % K)|(E >> 1)|(E & K)|(E ^ K)|min(E, E)|"
            "max(E, E)|clamp(E, 0, n)|(C ? E : E)|fold(E, n)|table[E & 7]|(int)abs(E)|"
            "(int)(uchar)E|(int)((uint)E % 7u)|mad24(E, m, E)|(int)((size_t)E - 1)|"
            "((int2)(E, E) + 1).y|(~E)|steps[E & 3]|own[E & 1]|(int)((uchar)E * 0.1f)"
        )
        # A float has no bounds once a loop changes it, so these are kept few.
        real = self.pick(
            *("(int)f", "(int)round(f / -K)", "BITS(fmin(f, 1))"),
            "(int)floor(clamp(E * 0.7f, -2.5f, 4.0f) * K - f)",
        )
        return self.fill(self.pick(*forms.split("|"), "(E | K)", real), depth)

    def condition(self, depth):
        forms = ["E < E", "E >= E", "E != E", "E == K", "E <= n", "(uint)E < (uint)n"]
        forms += [self.pick("any((int2)(E, E) >= n)", "all((int2)(E, m) < (int2)(n, E))")]
        if depth > 0:
            forms += ["(C && C)", "(C || C)", "!(C)"]
        return self.fill(self.pick(*forms), depth)

    def loop(self, depth):
        self.serial += 1
        name = f"i{self.serial}"
        head = self.pick(
            "for (int @ = E % 4; @ < E % 6; @++) {",
            "for (int @ = n; @ >= 0; @ -= K) {",
            "for (int @ = 1; @ <= n; @ *= 2) {",
            "for (int @ = 9; @ > 0; @ >>= 1) {",
            "for (int @ = m; @--;) {",
            "for (int @ = E & 3; @ != 4; ++@) {",
            "for (uint u@ = E & 3; u@ > 0; u@--) { int @ = u@;",
            "for (int @ = 0;; @++) { if (@ > K) break;",
        )
        head = self.fill(head).replace("@", name)
        self.counters.append(name)
        body = self.block(depth - 1)
        self.counters.pop()
        return f"{head}\n{body}\n}}"

    def statement(self, depth):
        variable = self.pick(*self.variables)
        jumps = ["if (C) break;", "if (C) continue;"] if self.counters else []
        plain = self.pick(
            *["out[E] = 1;", "out[E + 9] = 1;", "put(out + E, E);", "atomic_inc(&out[E]);"] * 2,
            *[f"{variable} = E % 50;", f"{variable} += K;", f"if (C) {variable}++;"],
            self.pick("if (C) return;", f"bump(&{variable});", "out += K;"),
            self.pick(f"{variable} = K - {variable};", f"{variable} ^= K;", "own[E & 1] = 9;"),
            self.pick("f += K;", "if (C) f = -K.5f;", "f = fmax(fmin((float)E, K), -3);"),
            *jumps,
        )
        kind = self.random.random() if depth > 0 else 1
        if kind < 0.25:
            return self.loop(depth)
        if kind < 0.45:
            blocks = self.block(depth - 1), self.block(depth - 1)
            return f"if ({self.condition(2)}) {{\n{blocks[0]}\n}} else {{\n{blocks[1]}\n}}"
        if kind < 0.5:
            cases = [self.statement(0) for _ in range(3)]
            head = f"switch ({self.expression(1)})"
            return f"{head} {{ case 0: {cases[0]} case 2: {cases[1]} break; default: {cases[2]} }}"
        return self.fill(plain, 3)

    def block(self, depth):
        return "\n".join(self.statement(depth) for _ in range(self.random.randint(1, 3)))

    def kernel(self):
        return (
            f"{HELPERS}kernel void k(global int *out, global const int *table, int n, int m) {{\n"
            "int x = get_global_id(0), y = get_global_id(1), own[2] = {1, 4};\n"
            "float f = 2.5f;\n"
            f"{self.block(2)}\n{self.fill('out[E] = 1;', 3)}\n}}\n"
        )


def simulate(agoge):
    """The indices of `out` that the kernel touches. It has one byte, so Oclgrind reports each."""
    sizes = [" ".join(map(str, (*sizes, 1))) for sizes in (GLOBAL, LOCAL)]
    values = [f"<size=4> {value}" for value in SCALARS.values()]
    table = f"<size={4 * len(TABLE)}> {' '.join(map(str, TABLE))}"
    agoge.write(
        "k.sim", "\n".join(["k.cl", "k", *sizes, "<size=1 uchar fill=0>", table, *values, ""])
    )
    command = [
        "oclgrind-kernel",
        "--max-errors",
        "1000000",
        "--build-options",
        "-cl-opt-disable -w",
    ]
    log = subprocess.run([*command, "k.sim"], capture_output=True, text=True, check=True).stderr
    addresses = {int(word, 16) for word in re.findall(r"Invalid write .* address 0x(\w+)", log)}
    return {((address + 2**47) % 2**48 - 2**47) // 4 for address in addresses}


def plan(agoge, *words):
    """The entry for `out`, and the indices of which a certain overrun touches one, or None."""
    report = agoge.json(
        *("args", "k.cl", "--global", "x".join(map(str, GLOBAL))),
        *("--local", "x".join(map(str, LOCAL)), f"table={','.join(map(str, TABLE))}"),
        *(f"{name}={value}" for name, value in SCALARS.items()),
        *words,
    )
    messages = " ".join(entry["message"] for entry in report["diagnostics"])
    overrun = re.search(r"would write out\[(-?\d+)\]( or beyond)?", messages)
    if not overrun:
        return report["args"][0], None
    index = int(overrun[1])
    step = -1 if index < 0 else 1
    return report["args"][0], range(index, step * 2**40 if overrun[2] else index + step, step)


def check_kernel(agoge, seed):
    """Returns whether the length was a guess, which claims nothing."""
    agoge.write("k.cl", Generator(seed).kernel())
    touched = simulate(agoge)
    highest = max(touched, default=0)

    out, overrun = plan(agoge)
    is_guess = "guess" in out["why"]
    assert is_guess or highest < math.prod(out["shape"]), seed
    assert overrun is None or any(index in overrun for index in touched), seed

    _, overrun = plan(agoge, f"out=zeros:{max(highest // 2, 1)}")
    assert overrun is None or any(index in overrun for index in touched), seed
    return is_guess


def test_lengths_suffice_and_overruns_happen(agoge):
    guesses = [seed for seed in SEEDS if check_kernel(agoge, seed)]
    assert len(guesses) <= MOST_GUESSES * len(SEEDS), guesses


def test_the_simulator_and_the_plan_both_see_an_overrun(agoge):
    agoge.write(
        "k.cl",
        "kernel void k(global int *out, global const int *table, int n, int m)"
        "{ out[table[get_global_id(0)] - m] = 1; }",
    )
    assert simulate(agoge) == {value - 3 for value in TABLE}
    assert plan(agoge, "out=zeros:4")[1] == range(9, 10)
