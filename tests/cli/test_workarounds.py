"""Valid kernels that PoCL gets wrong as they are written."""

import numpy as np
import pytest
from test_examples import DEVICE

GROUP = 8
START = """\
kernel void k(global const uint *a, global uint *out, local uint *t, uint m) {
    uint l = get_local_id(0), i = get_global_id(0);
    t[l] = a[i];
"""


def total(t):
    return [sum(t)] + [0] * (GROUP - 1)


def guarded(t):
    for gap in (3, 1):
        for _ in range(2 if gap < 3 else 0):
            for own in range(0, GROUP - gap, 2):
                t[own] += t[own + gap]
    return t


def continues(t):
    for own in range(0, GROUP - 4, 2):
        t[own] = t[own + 4] + 1
    return t


BARRIERS = {
    total: """
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint gap = 1; gap < get_local_size(0); gap *= 2) {
            if (l % (2 * gap) == 0) t[l] += t[l + gap];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        if (l == 0) out[i] = t[0];""",
    guarded: """
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint gap = m; gap > 0; gap >>= 1) {
            if (gap < m) {
                if (l % 2 == 0 && l + gap < get_local_size(0)) t[l] += t[l + gap];
                barrier(CLK_LOCAL_MEM_FENCE);
                if (l % 2 == 0 && l + gap < get_local_size(0)) t[l] += t[l + gap];
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        out[i] = t[l];""",
    continues: """
        for (uint gap = 1; gap < get_local_size(0); gap *= 2) {
            if (gap < m) continue;
            barrier(CLK_LOCAL_MEM_FENCE);
            if (l % 2 == 1) continue;
            if (l + gap < get_local_size(0)) t[l] = t[l + gap] + 1;
        }
        out[i] = t[l];""",
}


@pytest.mark.parametrize("reference", BARRIERS, ids=lambda reference: reference.__name__)
@pytest.mark.parametrize("option", [[], ["--unchecked"]], ids=["checked", "unchecked"])
def test_barriers_in_loops_and_branches(agoge, reference, option):
    a = np.random.default_rng(4).integers(1, 99, (2, GROUP), np.uint32)
    np.save("a.npy", a.ravel())
    source = agoge.write("k.cl", START + BARRIERS[reference] + "\n}\n")
    words = f"a=a.npy out=fill:0:16 t={GROUP} m=3 --global 16 --local {GROUP} -o out=out.npy"
    agoge("run", source, *DEVICE, *words.split(), *option, "--timeout", 20)
    assert np.load("out.npy").reshape(a.shape).tolist() == [reference(row) for row in a.tolist()]


def test_images_and_samplers_behind_typedefs(agoge):
    source = """typedef image2d_t Picture;
    typedef Picture Again;
    typedef write_only image2d_t Canvas;
    typedef sampler_t How;
    kernel void k(Picture a, Again b, How how, Canvas out) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imagef(out, at, read_imagef(a, how, at) - read_imagef(b, how, at + 1));
    }"""
    a, b = np.random.default_rng(5).integers(0, 99, (2, 3, 4)).astype("f4")
    np.save("a.npy", a)
    np.save("b.npy", b)
    words = "a=a.npy b=b.npy how=unnormalized,clamp-to-edge,nearest out=zeros:4x3 --global 4x3"
    agoge("run", agoge.write("k.cl", source), *DEVICE, *words.split(), "-o", "out=out.npy")
    assert np.array_equal(np.load("out.npy"), a - np.pad(b, (0, 1), "edge")[1:, 1:])


@pytest.mark.skipif(bool(DEVICE), reason="other drivers give each group its own")
def test_local_variables_of_a_called_kernel_are_refused(agoge):
    source = """kernel void inner(global int *out) {
        local int tile[4];
        tile[get_local_id(0)] = get_group_id(0);
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] = tile[0];
    }
    kernel void outer(global int *out) { inner(out); }"""
    words = [agoge.write("k.cl", source), "out=zeros:8", "--global", 8, "--local", 4, "-k"]

    agoge("run", *words, "inner", "--expect", "out=0,0,0,0,1,1,1,1")
    assert "with the local variable 'tile'" in agoge("run", *words, "outer", status=2).stderr
