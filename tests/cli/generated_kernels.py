"""Seeded kernels that mix the corners of OpenCL C, each with a model in Python of what it computes.

A kernel has bugs that sleep until its argument `plant` wakes one: that holds the bug's number, the
work-item that has it, and how far an index goes astray. So one build serves for all of them.
"""

import operator
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

ITEMS, GROUP, SLICE = 16, 8, 8
MASK = 0xFFFFFFFF
TABLE = [3, 1, 4, 1, 5, 9, 2, 6]
SPACES = {
    "global": "global",
    "input": "global const",
    "constant": "constant",
    "local": "local",
    "private": "private",
}

HEAD = f"""\
#define JOIN(a, b) a##b
#define AT(p, ...) (p)[__VA_ARGS__]
#define BUG(n) (plant[0] == n && get_global_id(0) == plant[1])
#define ASTRAY(n) (BUG(n) ? plant[2] : 0)
#define SYNC() barrier(JOIN(CLK_, LOCAL_MEM_FENCE))
typedef struct {{ uint value; }} Word;
typedef struct __attribute__((packed)) {{ uint value; }} Packed;
typedef struct {{ union {{ struct {{ uint first, second; }}; }}; }} Pair;
typedef struct {{ uint before, member[8] __attribute__((aligned(8))), after; }} Box;
constant uint table[8] __attribute__((aligned(8))) = {{{", ".join(map(str, TABLE))}}};
uint same(uint value) {{ return value; }}
uint pass(local uint *ring, uint value) {{
    ring[get_local_id(0)] = value; SYNC();
    value = ring[(get_local_id(0) + 1) % 8]; SYNC();
    return value;
}}
uint pass_if(local uint *ring, uint value, uint wanted) {{
    if (wanted) return pass(ring, value);
    return value;
}}
"""

HELPERS = """\
typedef struct {{ {q} uint *p; }} Holder_{s};
Holder_{s} hold_{s}({q} uint *p) {{ Holder_{s} holder = {{.p = p}}; return holder; }}
__attribute__((overloadable)) {q} uint *at({q} uint *p, int i) {{ return p + i; }}
static inline uint get_{s}({q} uint p[], int i) {{ return p[i]; }}
uint step_{s}({q} uint *p, int i) {{ {q} uint *r; r = p++; r += i; return *r++; }}
uint through_{s}({q} uint *p, int i) {{ {q} uint **r = &p; return (*r)[i]; }}
"""

START = """\
kernel void k(global uint *out, global const uint *in, constant uint *fixed, constant int *plant)
{
    local uint tile[64] __attribute__((aligned(8))), ring[8], spare[16], shared;
    uint id = get_global_id(0), lid = get_local_id(0), x0 = id, x1 = in[id % 8], x2 = 7;
    uint own[8] __attribute__((aligned(8))) = {id, [5] = x1};
    Box box = {.member = {1, 2, x1}};
    global uint *mine = out + 8 * id;
    for (int i = 0; i < 8; i++) tile[8 * lid + i] = id + i;
    if (lid == 0) shared = in[get_group_id(0)];
    spare[lid] = id; SYNC();
"""

END = """\
    for (int i = 0; i < 8; i++) mine[i] += own[i] + 3 * box.member[i] + 5 * tile[8 * lid + i];
    mine[0] ^= x0; mine[1] ^= x1; mine[2] ^= x2;
}
"""


@dataclass(frozen=True)
class Memory:
    """An array, of which a work-item uses eight elements."""

    name: str
    pointer: str
    space: str
    length: int = SLICE

    def start(self, item: "Item") -> int:
        return item.id * SLICE % self.length


MEMORIES = [
    Memory("out", "mine", "global", ITEMS * SLICE),
    Memory("tile", "(tile + 8 * lid)", "local", GROUP * SLICE),
    Memory("own", "own", "private"),
    Memory("member", "box.member", "private"),
    Memory("in", "in", "input"),
    Memory("fixed", "fixed", "constant"),
    Memory("table", "table", "constant"),
]


@dataclass(frozen=True)
class Form:
    """A way to reach the element `step * i + lane` behind the pointer `p`."""

    text: str
    step: int = 1
    lane: int = 0
    helper: str = ""  # in which the access is
    is_lost: bool = False  # the pointer goes through memory or an integer
    is_place: bool = True


FORMS = [
    Form("{p}[{i}]"),
    Form("({i})[{p}]"),
    Form("*({p} + {i})"),
    Form("*({i} + &{p}[0])"),
    Form("(&*{p})[{i}]"),
    Form("(x0 & 1 ? {p} : {p} + 0)[{i}]"),
    Form("((void)0, {p})[{i}]"),
    Form("*at({p}, {i})"),
    Form("AT({p}, {i})"),
    Form("((__typeof__(&{p}[0])){p})[{i} + 0 * (int)sizeof({p}[7])]"),
    Form("(({q} Word *){p})[{i}].value"),
    Form("(({q} Word *){p} + {i})->value"),
    Form("(({q} Packed *){p})[{i}].value"),
    Form("(({q} uint (*)[1]){p})[{i}][0]"),
    Form("*({q} uint *)(({q} char *){p} + 4 * ({i}))"),
    Form("(({q} Pair *){p})[{i}].second", step=2, lane=1),
    Form("(({q} uint2 *){p})[{i}].x", step=2),
    Form("(({q} uint2 *){p} + {i})->yx.hi", step=2),
    Form("*({{ int by = {i}; {q} uint *moved = {p}; moved += by; moved; }})", is_lost=True),
    Form("*({q} uint *)((size_t){p} + 4 * (long)({i}))", is_lost=True),
    Form("hold_{s}({p}).p[{i}]", is_lost=True),
    Form("({p} + 0 ?: {p})[{i}]", is_lost=True),
    Form("vload2({i}, {p}).x", step=2, is_place=False),
    Form("as_uint(vload4(0, ({q} uchar *)({p} + {i})))", is_place=False),
    Form("get_{s}({p}, {i})", helper="get", is_place=False),
    Form("step_{s}({p}, {i})", helper="step", is_place=False),
    Form("through_{s}({p}, {i})", helper="through", is_lost=True, is_place=False),
]

OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "^": operator.xor,
    "|": operator.or_,
}

MIXERS: dict[str, Callable[[int, int], int]] = {
    "max({a}, {b})": max,
    "({a} / ({b} | 1))": lambda a, b: a // (b | 1),
    "({a} >> {b} % 5)": lambda a, b: a >> b % 5,
    "((uint3)({a}, 1, {b})).zx.hi": lambda a, b: a,
    "((uint2)({a}) + (uint2)({b})).y": operator.add,
    "((uint[]){{{a}, {b}}})[1]": lambda a, b: b,
    "(Pair){{.second = {a}, .first = {b}}}.second": lambda a, b: a,
    "({{ uint2 two = (uint2)({a}, {b}); two[two.x & 1]; }})": lambda a, b: b if a & 1 else a,
    '(same({a}) + "abc"[{b} % 3])': lambda a, b: a + b"abc"[b % 3],
}

# Each leaves 5 in `got`, unless the bug keeps it from setting that.
UNSET_SOURCES = [
    "uint got; if (!{bug}) got = 5;",
    "uint two[2]; two[0] = 1; if (!{bug}) two[1] = 5; uint got = two[1];",
    "Pair pair; pair.first = 1; if (!{bug}) pair.second = 5; uint got = same(pair.second);",
    "uint4 four; four.x = 1; if (!{bug}) four.zw = 5; uint got; got = four.w;",
    "uint one, *to = &one; if (!{bug}) *at(to, 0) = 5; uint got = one + 0 * x0;",
    "uint idle = spare[8 + lid], got = spare[{bug} ? 8 : lid] - id + 5; idle += got;",
]
UNSET_USES = [
    "mine[3] += got;",
    "if (got == 5) mine[3] += 5;",
    "mine[3] += table[got & 7] - 4;",
    "atomic_add(mine + 3, got);",
]


@dataclass
class Item:
    id: int
    cells: dict[str, list[int]]
    x: list[int]
    has_ended: bool = False


@dataclass
class Bug:
    kind: str  # the name of the check that finds it
    memory: Memory = MEMORIES[0]
    form: Form = FORMS[0]
    line: int = 0
    # The work-items that get there; for an access, with the element that each reaches first.
    reached: dict[int, int] = field(default_factory=dict)


Choice = TypeVar("Choice")
Value = Callable[[Item], int]
Action = Callable[[Item], Any]
GroupAction = Callable[[list[Item]], Any]


class Kernel:
    """`text` turns `inputs` into `expected`. `bugs` go by their numbers."""

    def __init__(self, seed: int, n_statements: int = 4) -> None:
        self.seed = seed
        self.random = random.Random(seed)
        self.bugs: dict[int, Bug] = {}
        self.inputs = {
            name: [self.random.getrandbits(32) for _ in range(length)]
            for name, length in (("out", ITEMS * SLICE), ("in", SLICE), ("fixed", SLICE))
        }
        steps = self.make_steps(n_statements)
        helpers = "".join(HELPERS.format(s=s, q=q) for s, q in SPACES.items())
        self.text = HEAD + helpers + START + "".join(f"    {text}\n" for text, _ in steps) + END
        self.find_lines()
        self.expected = self.run([action for _, action in steps])

    def make_steps(self, count: int) -> list[tuple[str, GroupAction]]:
        steps = [for_each(*self.statement(2)) for _ in range(count)]
        for text, action in (for_each(*self.race()), for_each(*self.unset()), self.meeting()):
            steps.insert(self.random.randint(0, len(steps)), (text, action))
        return steps

    def find_lines(self) -> None:
        for number, bug in self.bugs.items():
            mark = f"ASTRAY({number})" if bug.kind == "access" else f"BUG({number})"
            if bug.kind == "access" and bug.form.helper:
                mark = f"{bug.form.helper}_{bug.memory.space}("
            bug.line = self.text.count("\n", 0, self.text.index(mark)) + 1

    def run(self, actions: list[GroupAction]) -> list[int]:
        common = {name: list(cells) for name, cells in self.inputs.items()} | {"table": TABLE}
        for first in range(0, ITEMS, GROUP):
            ids = range(first, first + GROUP)
            shared = common | {"tile": [id + i for id in ids for i in range(SLICE)]}
            group = [start_item(id, shared) for id in ids]
            for action in actions:
                if not group[0].has_ended:
                    action(group)
            for item in group:
                end_item(item)
        return common["out"]

    def in_turn(self, choices: list[Choice]) -> Choice:
        """So that a few seeds in a row cover them all."""
        return choices[self.seed % len(choices)]

    def add_bug(self, bug: Bug) -> int:
        self.bugs[len(self.bugs) + 1] = bug
        return len(self.bugs)

    def choose_form(self, is_place: bool) -> Form:
        return self.random.choice([form for form in FORMS if form.is_place or not is_place])

    def access(
        self, memory: Memory, form: Form, depth: int, may_stray: bool | None = None
    ) -> tuple[str, Value]:
        """The text, and the element of the memory that it reaches."""
        text, value = self.expression(depth - 1)
        text = f"(int)({text} % {SLICE // form.step})"
        bug = Bug("access", memory, form)
        if may_stray or (may_stray is None and self.random.random() < 0.6):
            text += f" + ASTRAY({self.add_bug(bug)})"

        def find(item: Item) -> int:
            index = memory.start(item) + value(item) % (SLICE // form.step) * form.step + form.lane
            bug.reached.setdefault(item.id, index)
            return index

        return spell(form, memory, text), find

    def expression(self, depth: int) -> tuple[str, Value]:
        choice = self.random.random()
        if depth <= 0 and choice < 0.3:
            number = self.random.randrange(100)
            return f"{number}u", lambda item: number
        if depth <= 0:
            which = self.random.randrange(3)
            return f"x{which}", lambda item: item.x[which]
        if choice < 0.5:
            memory = self.random.choice(MEMORIES)
            text, find = self.access(memory, self.choose_form(False), depth)
            return f"({text})", lambda item: item.cells[memory.name][find(item)]

        (a, first), (b, second) = self.expression(depth - 1), self.expression(depth - 1)
        if choice < 0.55:
            return f"({a} & 1 ?: {b})", lambda item: first(item) & 1 or second(item)
        if choice < 0.6:
            return f"({a} & 1 ? {b} : 2)", lambda item: second(item) if first(item) & 1 else 2
        mixers = {f"({{a}} {sign} {{b}})": mix for sign, mix in OPERATORS.items()} | MIXERS
        text, mix = self.random.choice(list(mixers.items()))
        return text.format(a=a, b=b), lambda item: mix(first(item), second(item)) & MASK

    def store(self) -> tuple[str, Action]:
        memory, form = self.random.choice(MEMORIES[:4]), self.choose_form(True)
        (place, find), (text, value) = self.access(memory, form, 1), self.expression(2)
        sign, mix = self.random.choice(list(OPERATORS.items()))
        ways: dict[str, Callable[[int, int], int]] = {
            "{place} = {value};": lambda old, new: new,
            f"({{place}}) {sign}= {{value}};": mix,
            "if ({value} | 1) ++({place});": lambda old, new: old + 1,
        }
        if "uint2" not in place and "Packed" not in place:
            ways["vstore2(as_ushort2(({value})), 0, ({q} ushort *)&{place});"] = (
                lambda old, new: new
            )
            if memory.space != "private":
                ways["atomic_xor(&{place}, {value});"] = operator.xor
        way, change = self.random.choice(list(ways.items()))

        def act(item: Item) -> None:
            cells, new, index = item.cells[memory.name], value(item), find(item)
            cells[index] = change(cells[index], new) & MASK

        return way.format(place=place, value=text, q=SPACES[memory.space]), act

    def statement(self, depth: int) -> tuple[str, Action]:
        choice = self.random.random()
        if depth > 0 and choice < 0.3:
            return self.branch(depth)
        if choice < 0.75:
            return self.store()
        which, (text, value) = self.random.randrange(3), self.expression(2)
        return f"x{which} = {text};", lambda item: item.x.__setitem__(which, value(item))

    def branch(self, depth: int) -> tuple[str, Action]:
        """Each shape runs its body 0, 1 or 2 times."""
        (count, value), (body, act) = self.expression(1), self.statement(depth - 1)
        shapes = [
            "for (uint i = 0; i < {n}; i++)\n{body}",
            "while ({n}--)\n{body}",
            "if ({n}) do\n{body} while (--{n});",
            "switch ({n}) {{ case 2: case 1: for (;;) {{\n{body} if (!--{n}) break; }} }}",
            "to_{n}: if ({n}--) {{\n{body} goto to_{n}; }}",
            "\n#pragma unroll\nfor (int i = 0; i < 2; i++) {{ if (i >= {n}) continue;\n{body} }}",
        ]
        name = f"n{self.random.getrandbits(32)}"
        text = self.random.choice(shapes).format(n=name, body=body)
        return (
            f"{{ uint {name} = {count} % 3; {text} }}",
            lambda item: [act(item) for _ in range(value(item) % 3)],
        )

    def race(self) -> tuple[str, Action]:
        """With the bug, a work-item writes into its neighbour's slice."""
        memory, form = self.random.choice(MEMORIES[:2]), self.choose_form(True)
        bug = Bug("race")
        jump = f"(BUG({self.add_bug(bug)}) ? (lid & 1 ? -8 : 8) / {form.step} : 0)"

        def act(item: Item) -> None:
            bug.reached[item.id] = 0
            item.cells[memory.name][memory.start(item) + form.lane] = item.id

        return f"{spell(form, memory, jump)} = id;", act

    def unset(self) -> tuple[str, Action]:
        bug = Bug("uninitialised")
        source = self.in_turn(UNSET_SOURCES).format(bug=f"BUG({self.add_bug(bug)})")

        def act(item: Item) -> None:
            bug.reached[item.id] = 0
            cells, index = item.cells["out"], item.id * SLICE + 3
            cells[index] = (cells[index] + 5) & MASK

        return f"{{ {source} {self.random.choice(UNSET_USES)} }}", act

    def meeting(self) -> tuple[str, GroupAction]:
        """Barriers under a condition from memory, which the bug turns round for one work-item."""
        bug = Bug("barrier")
        bit = self.random.randrange(8)
        wanted = f"((shared >> {bit} & 1) ^ BUG({self.add_bug(bug)}))"
        turn = self.random.choice(
            [
                "x1 = pass(ring, x1);",
                "{ ring[lid] = x1; SYNC(); x1 = ring[(lid + 1) % 8]; SYNC(); }",
            ]
        )
        # How often the ring turns without the bit, and with it. None is for a return.
        shapes: dict[str, tuple[int | None, int]] = {
            "if ({c}) {turn}": (0, 1),
            "if (!{c}) x2 += 0; else {turn}": (0, 1),
            "switch ({c}) {{ case 1: {turn} break; default: break; }}": (0, 1),
            "for (uint i = 0; i < 1 + {c}; i++) {turn}": (1, 2),
            "{{ uint n = {c}; do {turn} while (n--); }}": (1, 2),
            "for (int i = 0; i < 3; i++) {{ if (i == 1 && !{c}) break; {turn} }}": (1, 3),
            "for (int i = 0; i < 3; i++) {{ if (i == 1 && !{c}) continue; {turn} }}": (2, 3),
            "if (!{c}) goto past; {turn} past:;": (0, 1),
            "if (!{c}) return; {turn}": (None, 1),
            "x1 = pass_if(ring, x1, {c});": (0, 1),
        }
        text, counts = self.in_turn(list(shapes.items()))

        def act(group: list[Item]) -> None:
            count = counts[self.inputs["in"][group[0].id // GROUP] >> bit & 1]
            before = [item.x[1] for item in group]
            for place, item in enumerate(group):
                bug.reached[item.id] = 0
                item.has_ended = count is None
                item.x[1] = before[(place + (count or 0)) % GROUP]

        return text.format(c=wanted, turn=turn), act


class LoneAccess(Kernel):
    """One read that may stray, among accesses that are easy to prove."""

    def make_steps(self, count: int) -> list[tuple[str, GroupAction]]:
        memory = self.random.choice(MEMORIES)
        text, find = self.access(memory, self.in_turn(FORMS), 1, may_stray=True)

        def act(item: Item) -> None:
            item.x[2] = item.cells[memory.name][find(item)]

        return [for_each(f"x2 = {text};", act)]


def spell(form: Form, memory: Memory, index: str) -> str:
    return form.text.format(p=memory.pointer, i=index, s=memory.space, q=SPACES[memory.space])


def for_each(text: str, action: Action) -> tuple[str, GroupAction]:
    return text, lambda group: [action(item) for item in group]


def start_item(id: int, shared: dict[str, list[int]]) -> Item:
    x1 = shared["in"][id % SLICE]
    own = {"own": [id, 0, 0, 0, 0, x1, 0, 0], "member": [1, 2, x1, 0, 0, 0, 0, 0]}
    return Item(id, shared | own, [id, x1, 7])


def end_item(item: Item) -> None:
    out, cells = item.cells["out"], item.cells
    for i in range(0 if item.has_ended else SLICE):
        tile = cells["tile"][item.id % GROUP * SLICE + i]
        total = out[item.id * SLICE + i] + cells["own"][i] + 3 * cells["member"][i] + 5 * tile
        out[item.id * SLICE + i] = total & MASK ^ (item.x[i] if i < len(item.x) else 0)
