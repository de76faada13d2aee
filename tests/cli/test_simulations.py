"""The examples' simulations against independent answers, and the mouse outside the IDE."""

import numpy as np
import pytest
from conftest import EXAMPLES
from PIL import Image
from scipy import ndimage
from test_examples import DEVICE
from test_export import make_and_run


def simulate(agoge, example, iterations, *results, **values):
    words = [word for name in results for word in ("-o", f"{name}={name}.out.npy")]
    for name, value in values.items():
        if isinstance(value, np.ndarray):
            np.save(f"{name}.npy", value.astype("f4"))
        words.append(f"{name}={name}.npy" if isinstance(value, np.ndarray) else f"{name}={value}")
    project = EXAMPLES / example / f"{example}.agoge"
    assert not agoge("run", project, *DEVICE, "--iterations", iterations, *words).stderr
    return [np.load(f"{name}.out.npy").astype(float) for name in results]


CHANNEL = {"width": 162, "height": 66}


def test_a_flat_inflow_becomes_poiseuilles_parabola(agoge):
    speed, viscosity, gap = 0.01, 0.1, CHANNEL["height"] - 2
    values = CHANNEL | {"radius": 0, "speed": speed, "viscosity": viscosity, "steps": 8000}
    velocity, f = simulate(agoge, "flow", 1, "velocity", "f", **values)

    across = (np.arange(gap) + 0.5) / gap
    profile = velocity[1:-1, 80, 0]
    assert profile.mean() == pytest.approx(speed, rel=0.03)
    np.testing.assert_allclose(profile / profile.mean(), 6 * across * (1 - across), atol=0.015)
    pressure = f.sum(axis=0)[1:-1].mean(axis=0) / 3
    gradient = (pressure[70] - pressure[90]) / 20
    assert gradient == pytest.approx(12 * viscosity * profile.mean() / gap**2, rel=0.03)


def test_a_cylinder_sheds_eddies_at_the_published_rate(agoge):
    """Schäfer and Turek (1996), case 2D-2: at Re = 100, Strouhal's number is 0.295 to 0.305."""
    diameter, speed, steps = (CHANNEL["height"] - 2) / 4.1, 0.05, 50
    agoge(
        *("run", EXAMPLES / "flow/flow.agoge", *DEVICE, "--iterations", 180),
        *(f"{name}={value}" for name, value in CHANNEL.items()),
        *(f"centre_{axis}={2 * diameter + 1}" for axis in "xy"),
        *(f"radius={diameter / 2}", f"speed={speed}", f"viscosity={speed * diameter / 100}"),
        *("parabola=1", f"steps={steps}", "-o", "velocity=at_%03d.npy"),
    )
    sideways = np.array([np.load(f"at_{i:03}.npy")[32, 70, 1] for i in range(80, 180)])
    rises = np.flatnonzero((sideways[:-1] < 0) & (sideways[1:] >= 0))
    times = steps * (rises + sideways[rises] / (sideways[rises] - sideways[rises + 1]))
    assert len(times) >= 4 and sideways.max() > speed / 2
    assert diameter / speed / np.diff(times).mean() == pytest.approx(0.3, rel=0.04)


def test_a_wall_that_nearly_closes_the_channel_leaves_the_flow_finite(agoge):
    wall = np.zeros((CHANNEL["height"], CHANNEL["width"]))
    wall[:-8, 80:86] = 2
    values = CHANNEL | {"radius": 6, "speed": 0.15, "viscosity": 0.001, "steps": 2000}
    (velocity,) = simulate(agoge, "flow", 1, "velocity", wall=wall, **values)
    assert not velocity[:-8, 80:86].any() and 0.2 < abs(velocity).max() < 0.5


def test_gray_scott_follows_its_equations(agoge):
    feed, kill = 0.03, 0.057
    y, x = np.mgrid[:50, :66]
    v = 0.3 * np.exp(-((x - 25) ** 2 + (y - 20) ** 2 + (x - 25) * (y - 20)) / 40)
    u = 1 - 2 * v
    found = simulate(agoge, "gray-scott", 25, "u", "v", u=u, v=v, seeds=0, feed=feed, kill=kill)

    laplacian = np.array([[1, 4, 1], [4, -20, 4], [1, 4, 1]]) / 6
    inside = np.pad(np.ones((48, 64)), 1)
    for _ in range(25 * 16):
        du = 0.3 * ndimage.convolve(u, laplacian) - u * v**2 + feed * (1 - u)
        dv = 0.15 * ndimage.convolve(v, laplacian) + u * v**2 - (feed + kill) * v
        u, v = u + inside * du, v + inside * dv
    assert (v > 0.1).sum() > 300
    np.testing.assert_allclose(found, [u, v], atol=2e-4)


def measure_energy(position, velocity, softening):
    mass, place = position[:, 3], position[:, :3]
    distance = np.sqrt(((place[:, None] - place) ** 2).sum(axis=2) + softening**2)
    kinetic = (mass * (velocity[:, :3] ** 2).sum(axis=1)).sum() / 2
    return kinetic, -np.triu(np.outer(mass, mass) / distance, 1).sum()


def test_colliding_galaxies_keep_their_energy(agoge):
    values = {"position": "zeros:128", "picture": "zeros:32x32"}
    first = simulate(agoge, "n-body", 1, "position", "velocity", dt=0, **values)
    *last, energy = simulate(agoge, "n-body", 600, "position", "velocity", "energy", **values)

    before, after = measure_energy(*first, 0.08), measure_energy(*last, 0.08)
    assert abs(after[0] - before[0]) > 0.05 * abs(sum(before))
    assert sum(after) == pytest.approx(sum(before), rel=2e-3)
    assert energy[0] == pytest.approx(sum(after), rel=1e-5)


def test_the_gallery_has_a_small_picture_of_each_example():
    projects = [path for path in EXAMPLES.glob("*/*.agoge") if path.stem == path.parent.name]
    pictures = list((EXAMPLES / "pictures").iterdir())
    assert {path.stem for path in pictures} == {p.stem for p in [*projects, *EXAMPLES.glob("*.cl")]}
    for path in pictures:
        assert path.stat().st_size < 40_000 and np.asarray(Image.open(path)).std() > 10


def test_the_mouse_is_zeros_outside_the_ide(agoge):
    source = agoge.write(
        "k.cl",
        "kernel void k(/*size: 1*/ /*out*/ global float4 *out, /*mouse*/ float4 mouse)"
        "{ out[get_global_id(0)] = mouse + 1; }",
    )
    agoge("build", source, "-o", "k.clbin")
    for words in (("run", source), ("run", "k.clbin"), ("check", source)):
        assert not agoge(*words, "--expect", "out=1,1,1,1").stderr
    agoge("run", source, "mouse=4,5,1,0", "--expect", "out=5,6,2,1")
    agoge("export", source, "-o", "host")
    make_and_run()
    assert np.fromfile("host/out.out.bin", "f4").tolist() == [1] * 4
