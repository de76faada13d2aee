"""Run and Loop on data that the device cannot hold."""

import numpy as np
from conftest import BUILD
from test_ide_running import replace
from test_ide_steering import save, step

SMALL = {
    "OPENCL_LAYERS": str(BUILD / "tests/layer/quirks.so"),
    "QUIRK_MEMORY": str(1 << 20),
    "QUIRK_LARGEST_BUFFER": str(256 << 10),
}


def test_a_run_and_a_loop_that_is_edited_stream(agoge, open_ide):
    data = np.arange(500 * 601, dtype=np.int32).reshape(500, 601)
    np.save("in.npy", data)
    source = "kernel void k(/*value: in.npy*/ global int *x) { x[get_global_id(0)] += 1; }"
    ide = open_ide(agoge.write("k.cl", source), **SMALL)
    ide.expect("The kernel is")
    ide.keys("F5")
    ide.expect("Run finished")
    np.testing.assert_array_equal(save(ide), data + 1)

    step(ide, 1)
    step(ide, 2)
    ide.keys("ctrl+l")
    replace(ide, "+= 1", "+= 50")
    ide.expect("The loop goes on from iteration 2\n")
    step(ide, 3)
    np.testing.assert_array_equal(save(ide), data + 52)
