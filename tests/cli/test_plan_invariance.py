"""A plan follows from what a kernel does, and not from how it is written down."""

import random
import re

import pytest
from test_textbook import CASES, SOURCES, spell

# Local arrays may be declared in kernels alone, so kernels with them stay where they are.
LOCAL_ARRAY = re.compile(r"local \w+ \w+[\[;,]")
SAMPLE = random.Random(11).sample(CASES, 40)


def take_apart(text, kernel):
    """The source without its kernels, and the parameters and the body of one."""
    match = re.search(rf"void {kernel}\((.*?)\)\s*(\{{.*?\n\}})", text, re.DOTALL)
    rest = re.sub(r"^(__attribute__|(__)?kernel ).*?\n\}", "", text, flags=re.DOTALL | re.MULTILINE)
    return rest, [part.strip() for part in match[1].split(",")], match[2]


def name_of(parameter):
    return re.findall(r"\w+", parameter)[-1]


def plan(agoge, source, inputs, names):
    """What `args` decides, under the parameters' first names."""
    values = [spell(names[name], value) for name, value in inputs.items()]
    report = agoge.json("args", agoge.write("k.cl", source), *values)
    entries = {entry["name"]: entry for entry in report["args"]}
    decided = {
        name: (entries[new].get("shape"), None if name in inputs else entries[new].get("value"))
        for name, new in names.items()
    }
    return report["grid"]["global"], report["grid"]["local"], decided


@pytest.mark.parametrize(("kernel", "inputs"), [case[:2] for case in SAMPLE])
def test_order_names_and_helpers_change_no_plan(agoge, kernel, inputs):
    (text,) = (text for text in SOURCES.values() if f"void {kernel}(" in text)
    rest, parameters, body = take_apart(text, kernel)
    same = {name_of(parameter): name_of(parameter) for parameter in parameters}
    expected = plan(agoge, f"{rest}kernel void k({', '.join(parameters)}) {body}", inputs, same)

    # Each parameter gets a name that misleads, and another place.
    chance = random.Random(kernel)
    misleading = ["width_", "height_", "n_", "rows_", "size_", "count_", "out_", "in_", "step_"]
    misleading += [f"p{i}_" for i in range(len(parameters))]
    names = dict(zip(same, chance.sample(misleading, len(same)), strict=True))
    renamed = [re.sub(r"\w+$", lambda m: names[m[0]], part) for part in parameters]
    head = f"kernel void k({', '.join(chance.sample(renamed, len(renamed)))})"
    if LOCAL_ARRAY.search(body):
        pattern = rf"(?<![.\w])({'|'.join(names)})\b"
        source = f"{rest}{head} {re.sub(pattern, lambda m: names[m[0]], body)}"
    else:
        helper = f"void helper({', '.join(parameters)}) {body}"
        source = f"{rest}{helper}\n{head} {{ helper({', '.join(names.values())}); }}"
    assert plan(agoge, source, inputs, names) == expected
