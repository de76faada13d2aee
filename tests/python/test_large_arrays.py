"""Arrays that the device cannot hold, in calls and runs, against NumPy."""

import os
import subprocess
import sys

import pytest
from conftest import BUILD

SOURCE = """
kernel void spread(global const float *in, /*out*/ global float *out, int reach, int n)
{ int i = get_global_id(0); out[i] = in[i] + in[min(i + reach, n - 1)]; }

kernel void scale(global float *x, float factor) { x[get_global_id(0)] *= factor; }
"""

SCRIPT = """
import agoge, numpy as np, sys
from numpy.testing import assert_array_equal
program = agoge.load("k.cl", isolated=sys.argv[1] == "isolated")
x = np.arange(300007, dtype=np.float32)
kept = x.copy()

def spread(reach):
    return kept + kept[np.minimum(np.arange(len(x)) + reach, len(x) - 1)]

for reach in 3, 900:
    assert_array_equal(program.spread(in_=x, reach=reach, n=len(x))["out"], spread(reach))
assert_array_equal(program.scale(x, 2, iterations=2)["x"], 4 * kept)
assert_array_equal(x, kept)

with program.spread.start(in_=x, reach=3, n=len(x)) as run:
    run.advance()
    assert_array_equal(run["out"], spread(3))
    run["reach"] = 900
    run["in"] = 2 * x
    run.advance()
    assert_array_equal(run["out"], 2 * spread(900))

program.scale(agoge.inplace(x), 3)
assert_array_equal(x, 3 * kept)
"""


@pytest.mark.parametrize("session", ["isolated", "in-process"])
def test_calls_and_runs_stream(agoge, session):
    agoge.write("k.cl", SOURCE)
    small = {
        "OPENCL_LAYERS": str(BUILD / "tests/layer/quirks.so"),
        "QUIRK_MEMORY": str(1 << 20),
        "PYTHONPATH": str(BUILD / "bindings/python"),
    }
    subprocess.run([sys.executable, "-c", SCRIPT, session], env=os.environ | small, check=True)
