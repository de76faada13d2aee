"""Calls get faster forms too, and stay right when their arrays and numbers change."""

import sys
import time
import uuid

import numpy as np
import pytest
from conftest import BUILD

sys.path.insert(0, str(BUILD / "bindings/python"))
import agoge

SOURCE = """
kernel void k(global uint *a, global const uint *b, int n)
{
    int i = get_global_id(0);
    for (int k = 0; k < n; k++)
        a[i] = a[i] * 3 + b[i];
}
"""
LENGTH = 1 << 14


def repeat(a, b, n):
    """With b as None, it is a."""
    for _ in range(n):
        a = a * np.uint32(3) + (a if b is None else b)
    return a


@pytest.fixture(params=["", "tile=8x1 group=4x1 unroll=1"])
def program(request, monkeypatch):
    if request.param:
        monkeypatch.setenv("AGOGE_FORM", request.param)
    return agoge.compile(SOURCE)


@pytest.mark.parametrize("how", ["__call__", "queue"])
def test_one_array_twice_after_two_distinct_ones(program, how):
    start = np.arange(64, dtype=np.uint32)
    u, v = program.resident(start), program.resident(start + 1)
    call = getattr(program.k, how)
    expected = start

    for other, n in (v, 5), (v, 5), (u, 5), (v, 5), (v, 2), (u, 2):
        call(u, other, n)
        expected = repeat(expected, start + 1 if other is v else None, n)
    assert np.array_equal(u.read(), expected)


def test_overlapping_views_stay_right(program):
    memory = np.arange(80, dtype=np.uint32)
    expected = repeat(memory[:64], memory[16:], 4)
    assert np.array_equal(program.k(memory[:64], memory[16:], 4)["a"], expected)


@pytest.mark.parametrize("how", ["__call__", "queue"])
def test_a_hot_kernel_settles_beside_its_calls(how):
    session = agoge.Session()
    program = agoge.compile(f"{SOURCE}// {uuid.uuid4()}", session=session)
    start = np.arange(LENGTH, dtype=np.uint32)
    u, v = program.resident(start), program.resident(start + 1)
    count, patience = 0, time.monotonic() + 300

    while "it was hot" not in str(program.k.plan(start, start + 1, 1000)):
        assert time.monotonic() < patience
        for _ in range(20):
            getattr(program.k, how)(u, v, 1000)
        count += 20
        session.wait()
    program.k(u, v, 1000)
    program.k(u, v, 7)

    steps = 1000 * (count + 1) + 7
    factor = pow(3, steps, 1 << 33)
    expected = start * np.uint32(factor % (1 << 32)) + (start + 1) * np.uint32((factor - 1) // 2)
    assert np.array_equal(u.read(), expected)
