"""Each application against an independent answer. AGOGE_TEST_DEVICE picks the device."""

import os
import re
import shlex
import shutil
import subprocess

import numpy as np
import pytest
from conftest import BUILD, EXAMPLES, needs_oclgrind
from PIL import Image
from scipy import ndimage, sparse
from scipy.sparse.linalg import spsolve
from scipy.spatial import Delaunay
from scipy.spatial.distance import cdist
from test_examples import DEVICE, describe_device, escape_steps, gaussian, needs_image_files, plane

PROJECTS = {path.stem: path for path in sorted(EXAMPLES.glob("*/*.agoge"))}
TWO_DEVICES = {"POCL_DEVICES": "pthread pthread"}
NEEDS = {
    "sum": ("cl_khr_int64_base_atomics", "64-bit atomics"),
    "integral": ("cl_khr_fp64", "doubles"),
    "poisson": ("cl_khr_fp64", "doubles"),
    "fem": ("cl_khr_fp64", "doubles"),
}


def find_lack(name):
    """What a project needs and the device lacks, or None."""
    extension, need = NEEDS.get(name, (None, None))
    return need if extension not in describe_device()["extensions"] else None


def skip_if_lacking(name):
    if lack := find_lack(name):
        pytest.skip(f"needs {lack}")


class Apps:
    """Runs a project with arrays as .npy files. `as_gpu` takes the GPU's kernels on any device."""

    def __init__(self, agoge, as_gpu=False):
        self.agoge = agoge
        self.as_gpu = as_gpu
        self.report = None

    def words(self, name, *words, **values):
        if "REAL=float" not in words:
            skip_if_lacking(name)
        project = PROJECTS[name]
        if self.as_gpu:
            shutil.copytree(project.parent, name, dirs_exist_ok=True)
            text = re.sub(r"^\w+\[cpu\]=.*\n", "", project.read_text(), flags=re.MULTILINE)
            project = self.agoge.write(f"{name}/{project.name}", text)
        for key, value in values.items():
            if isinstance(value, np.ndarray):
                np.save(f"{key}.npy", value)
                value = f"{key}.npy"
            elif isinstance(value, bytes):
                value = self.agoge.write(f"{key}.txt", value)
            words += (f"{key}={value}",)
        return ["run", project, *words]

    def __call__(self, name, output, *words, split=False, **values):
        words = self.words(name, *words, "-o", f"{output}=result.npy", **values)
        device = ["--device", "all"] if split else DEVICE
        self.report = self.agoge.json(*words, *device, env=TWO_DEVICES if split else None)
        return np.load("result.npy")

    def refusal(self, name, **values):
        return self.agoge(*self.words(name, *DEVICE, **values), status=2).stderr


@pytest.fixture
def rng():
    return np.random.default_rng(6)


@pytest.fixture
def app(agoge):
    return Apps(agoge)


@pytest.fixture(params=["own", "gpu"])
def either(agoge, request):
    return Apps(agoge, as_gpu=request.param == "gpu")


def jacobi(u, f, sweeps):
    u = u.copy()
    ay, ax = (np.array(u.shape) - 1.0) ** 2
    for _ in range(sweeps):
        around = ax * (u[1:-1, :-2] + u[1:-1, 2:]) + ay * (u[:-2, 1:-1] + u[2:, 1:-1])
        u[1:-1, 1:-1] = (around - f[1:-1, 1:-1]) / (2 * ax + 2 * ay)
    return u


def laplacian(picture):
    weights = np.array([[0, 1, 0], [1, -4, 1], [0, 1, 0]])
    weights = weights.reshape(3, 3, *[1] * (picture.ndim - 2))
    return abs(ndimage.correlate(picture.astype(int), weights, mode="nearest")).clip(max=255)


def matches(text, pattern):
    return [match.start() for match in re.finditer(b"(?=" + re.escape(pattern) + b")", text)]


def square_mesh(side, rng):
    """Shaken and shuffled, so that no error cancels by symmetry."""
    nodes = rng.permutation(np.mgrid[: side + 1, : side + 1].reshape(2, -1).T) / side
    fixed = ((nodes == 0) | (nodes == 1)).any(axis=1)
    nodes[~fixed] += rng.uniform(-0.2, 0.2, nodes[~fixed].shape) / side
    triangles = rng.permuted(Delaunay(nodes).simplices.astype(np.int64), axis=1)
    return {"nodes": nodes, "triangles": triangles, "fixed": fixed}


@pytest.mark.parametrize("name", PROJECTS)
def test_runs_with_no_arguments(agoge, name):
    if lack := find_lack(name):
        (line,) = agoge("run", PROJECTS[name], *DEVICE, status=3).stderr.splitlines()
        assert f"needs {lack}" in line
        return
    report = agoge.json("run", PROJECTS[name], *DEVICE)
    assert report["results"]
    assert report["diagnostics"] == []


@needs_image_files
@pytest.mark.parametrize("name", PROJECTS)
def test_commands_in_the_comment_work(agoge, rng, name):
    skip_if_lacking(name)
    shutil.copytree(PROJECTS[name].parent, ".", dirs_exist_ok=True)
    np.save("numbers.npy", np.arange(5))
    agoge.write("book.txt", "A whale!")
    Image.fromarray(rng.integers(0, 256, (6, 8, 3), np.uint8)).save("photo.jpg")
    os.mkdir("stacks")
    grey = Image.fromarray(rng.integers(0, 256, (6, 8), np.uint8))
    grey.save("nuclei.tif")
    grey.save("stacks/a.tif", save_all=True, append_images=[grey])

    commands = re.findall(r"^#   agoge (.*)", PROJECTS[name].read_text(), re.MULTILINE)
    assert commands
    for command in commands:
        assert "warning" not in agoge(*shlex.split(command), *DEVICE).stderr


@pytest.mark.parametrize("shape", [1, 32768, 100_003, (7, 11)])
def test_sum_passes_32_bits(either, rng, shape):
    data = rng.integers(-(2**30), 2**31, shape)
    assert either("sum", "total", data=data).tolist() == [data.sum()]


@pytest.mark.parametrize("tree", [1, 2, 3])
def test_sum_by_a_tree(app, rng, tree):
    data = rng.integers(-(2**31), 2**30, 5001, np.int32)
    assert app("sum", "total", data=data, tree=tree).tolist() == [data.sum(dtype=np.int64)]


@needs_oclgrind
@pytest.mark.parametrize("kernel", ["tree_modulo", "tree_strided", "tree_sequential", "sum_gpu"])
def test_sum_has_no_races(agoge, kernel):
    skip_if_lacking("sum")
    launch = ["-k", kernel, "--global", 512, "data=iota:301", "n=301"]
    chunk = ["chunk=256"] if kernel == "sum_gpu" else []
    agoge("check", EXAMPLES / "sum/sum.cl", *launch, *chunk, "--expect", "total=45150")


@pytest.mark.parametrize("n", [1, 13, 100_001])
def test_integral_is_the_midpoint_rule(either, n):
    x = (np.arange(n) + 0.5) * np.pi / 2 / n
    expected = np.mean(np.sqrt(x) * (np.sin(x) * np.log1p(x)) ** (x / 5)) * np.pi / 2
    np.testing.assert_allclose(either("integral", "integral", n=n), [expected], rtol=1e-13)


def test_integral_has_the_known_value(app):
    np.testing.assert_allclose(app("integral", "integral"), [1.18832595716124], atol=1e-11, rtol=0)


@pytest.mark.parametrize(
    ("shape", "sweeps"), [((3, 3), 9), ((37, 21), 0), ((5, 40), 139), ((71, 1033), 19)]
)
def test_poisson_does_exactly_its_sweeps(either, rng, shape, sweeps):
    u, f = rng.random(shape), rng.normal(0, 1000, shape)
    result = either("poisson", "u", u=u, f=f, tolerance=0, max_iterations=sweeps)
    np.testing.assert_allclose(result, jacobi(u, f, sweeps), atol=1e-11, rtol=0)
    assert either.report["loops"]["solve"]["rounds"] == sweeps


def test_poisson_in_floats(either, rng):
    u, f = rng.random((2, 50, 300), np.float32)
    result = either("poisson", "u", "-D", "REAL=float", u=u, f=f, max_iterations=17)
    assert result.dtype == np.float32
    np.testing.assert_allclose(result, jacobi(u.astype(float), f, 17), atol=1e-5)
    assert "limit of 17 rounds" in either.report["diagnostics"][0]["message"]


@pytest.mark.parametrize("plain", [0, 1])
def test_poisson_converges(app, plain):
    y, x = np.meshgrid(np.linspace(0, 1, 19), np.linspace(0, 1, 28), indexing="ij")
    exact = x**3 + 2 * y**2  # five points are exact for cubics
    u = exact.copy()
    u[1:-1, 1:-1] = 0
    result = app("poisson", "u", u=u, f=6 * x + 4, tolerance=1e-12, plain=plain)
    np.testing.assert_allclose(result, exact, atol=1e-9)
    assert abs(jacobi(result, 6 * x + 4, 1) - result).max() <= 1e-12
    assert app.report["loops"]["solve"]["converged"]


def test_poisson_without_f_is_laplace(app):
    exact = np.add.outer(np.arange(9), np.arange(12))
    u = exact.copy()
    u[1:-1, 1:-1] = 0
    np.testing.assert_allclose(app("poisson", "u", u=u), exact, atol=1e-6)


def test_poisson_never_takes_nan_for_converged(app):
    app("poisson", "u", u=np.full((5, 5), np.nan), max_iterations=200)
    assert app.report["loops"]["solve"] == {"rounds": 200, "converged": False}


def test_fem_converges_in_second_order(app, rng):
    errors = []
    for side in (8, 16, 32, 64):
        mesh = square_mesh(side, rng)
        x, y = mesh["nodes"].T
        exact = np.sin(3 * x) * np.exp(y)
        u = app("fem", "u", **mesh, u=exact * mesh["fixed"], f=-8 * exact)
        errors.append(np.sqrt(np.mean((u - exact) ** 2)))
    order = -np.polyfit(range(4), np.log2(errors), 1)[0]
    assert 1.85 < order < 2.15, errors


def test_fem_equals_a_direct_solve(app, rng):
    """With a free boundary, a first guess, and a last node that no triangle uses."""
    nodes = rng.random((301, 2))
    triangles = Delaunay(nodes[:-1]).simplices
    fixed = nodes[:, 0] < 0.2
    u, f = rng.normal(size=(2, len(nodes)))

    corners = np.concatenate([np.ones((len(triangles), 3, 1)), nodes[triangles]], axis=2)
    areas = abs(np.linalg.det(corners))[:, None, None] / 2
    slopes = np.linalg.inv(corners)[:, 1:]
    places = np.repeat(triangles, 3, axis=1).ravel(), np.tile(triangles, 3).ravel()
    stiffness, mass = (
        sparse.csr_matrix(((areas * block).ravel(), places), (len(nodes),) * 2)
        for block in (slopes.transpose(0, 2, 1) @ slopes, (1 + np.eye(3)) / 12)
    )
    free = np.flatnonzero(~fixed[:-1])
    expected = u.copy()
    expected[free] += spsolve(stiffness[free][:, free], (-mass @ f - stiffness @ u)[free])

    values = {"nodes": nodes, "triangles": triangles, "fixed": fixed, "u": u, "f": f}
    result = app("fem", "u", **values)
    np.testing.assert_allclose(result, expected, atol=1e-8)
    np.testing.assert_array_equal(app("fem", "u", split=not DEVICE, **values), result)


def test_fem_with_nothing_to_solve(app):
    assert app("fem", "u", fixed="ones:120", u="fill:3:120").tolist() == [3] * 120


@pytest.mark.parametrize(
    "shape",
    [
        (1, 1),
        (9, 1),
        (1, 40, 3),
        (7, 3),
        (70, 64),
        (67, 131, 3),
        (9, 45, 2),
        (5, 16, 3),
        (5, 36, 4),
    ],
)
def test_edges(either, rng, shape):
    image = rng.integers(0, 256, shape, np.uint8)
    edges = either("edges", "edges", image=image)
    assert edges.dtype == np.uint8
    np.testing.assert_array_equal(edges, laplacian(image))
    assert edges.shape == shape


@pytest.mark.parametrize("method", [1, 2, 3])
@pytest.mark.parametrize("shape", [(1, 1), (64, 32), (67, 45, 3)])
def test_edges_by_the_slower_methods(app, rng, method, shape):
    image = rng.integers(0, 256, shape)
    assert np.array_equal(app("edges", "edges", image=image, method=method), laplacian(image))


@needs_image_files
@pytest.mark.parametrize("shape", [(21, 3), (21, 34, 3), (21, 34, 4)])
def test_edges_of_a_png(agoge, rng, shape):
    image = rng.integers(0, 256, shape, np.uint8)
    Image.fromarray(image).save("in.png")
    agoge("run", PROJECTS["edges"], *DEVICE, "image=in.png", "keep_alpha=1", "-o", "edges=out.png")
    expected = laplacian(image)
    if shape[2:] == (4,):
        expected[..., 3] = image[..., 3]
    assert np.array_equal(Image.open("out.png"), expected)


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        (b"bananas", b"ana"),
        (b"bananas", b"bananas"),
        (b"bananas", b"nab"),
        (b"ban", b"bananas"),
        (b"\0\xff\0\xff\0", b"\0"),
        (b"a" * 40_000, b"aaaaa"),
        (b"abc" * 11_000, b"abc" * 5200 + b"a"),
    ],
    ids=["overlap", "whole", "none", "longer", "bytes", "everywhere", "past a chunk"],
)
def test_search(either, text, pattern):
    if len(pattern) > 10_000 and describe_device()["name"].startswith("llvmpipe"):
        pytest.skip("llvmpipe ends a work-item's loops after 65,535 rounds in all")
    positions = either("search", "positions", text=text, pattern=pattern)
    assert positions.tolist() == matches(text, pattern)


@pytest.mark.parametrize("plain", [0, 1])
def test_search_with_patterns_that_repeat_themselves(either, rng, plain):
    text = rng.choice(np.frombuffer(b"ab", np.uint8), 100_003).tobytes()
    for pattern in (b"abaab", b"aabaabaa", b"bbabbbabb", b"abababbaba", text[15_350:15_370]):
        positions = either("search", "positions", text=text, pattern=pattern, plain=plain)
        assert positions.tolist() == matches(text, pattern)


@pytest.mark.parametrize("pattern", [b"a", b"aaaa", b"gcagagag", b"abbabab", b"abcxxxabc"])
def test_search_has_the_longest_safe_shifts(app, pattern):
    m = len(pattern)

    def fits(shift, matched):
        agrees = [i < shift or pattern[i - shift] == pattern[i] for i in range(m)]
        wrong = m - 1 - matched
        return all(agrees[wrong + 1 :]) and (wrong < shift or not agrees[wrong])

    good = app("search", "good", "-o", "bad=bad.npy", pattern=pattern)
    assert good.tolist() == [next(s for s in range(1, m + 1) if fits(s, k)) for k in range(m + 1)]
    assert np.load("bad.npy").tolist() == [m - 1 - pattern.rfind(byte) for byte in range(256)]


@pytest.mark.parametrize("shape", [(1, 1), (3, 4), (19, 32), (37, 149)])
def test_fast_blur(either, rng, shape):
    picture = rng.random(shape, np.float32)
    result = either("blur", "out", **{"in": picture})
    np.testing.assert_allclose(result, gaussian(picture), atol=1e-6)


@pytest.mark.parametrize("n", [1, 16, 275])
def test_fast_distances(either, rng, n):
    points = rng.random((n, 2), np.float32)
    result = either("distances", "matrix", points=points)
    np.testing.assert_allclose(result, cdist(points, points), atol=1e-6)


def test_fast_mandelbrot(either):
    view = {"width": 161, "height": 119, "limit": 50, "zoom": 1, "centre_y": 0.25}
    steps = either("mandelbrot", "steps", "-o", "out=out.npy", **view)
    c = plane(161, 119, 1.7) + complex(-0.6, 0.25)
    # Orbits at the edge are chaotic, so a few pixels depend on rounding.
    assert np.mean(steps == escape_steps(0 * c, c, 50)) > 0.995
    waves = 0.5 - 0.5 * np.cos(0.6 * np.sqrt(steps[..., None]) + [-0.6, -0.1, 0.5])
    colours = 255 * waves * (steps[..., None] < 50)
    np.testing.assert_allclose(np.load("out.npy")[..., :3], colours, atol=0.51)


@pytest.mark.parametrize(
    ("name", "values", "cause"),
    [
        ("sum", {"tree": 4}, "3 for sequential"),
        ("sum", {"data": np.array([2**31])}, "2147483648"),
        ("integral", {"n": 0}, "at least 1"),
        ("poisson", {"u": np.zeros((2, 9))}, "at least 3x3"),
        ("poisson", {"u": np.zeros((4, 9)), "f": np.zeros((9, 4))}, "f needs the shape of u"),
        ("poisson", {"f": np.zeros((9, 4))}, "u=like:f"),
        ("edges", {"image": np.zeros((2, 9, 9), np.uint8)}, "--each image"),
        ("search", {"pattern": b""}, "'pattern': the value is empty"),
        ("fem", {"nodes": np.zeros((5, 2))}, "one value for each node"),
        ("fem", {"triangles": "1,2,120"}, "numbered from 0"),
        ("fem", {"triangles": "1,2,2"}, "no area"),
        ("fem", {"fixed": "zeros:120"}, "no single answer"),
    ],
)
def test_unfit_data_get_a_reason(app, name, values, cause):
    assert cause in app.refusal(name, **values)


@pytest.mark.skipif(bool(DEVICE), reason="needs PoCL")
class TestSplit:
    def test_sum(self, either, rng):
        data = rng.integers(0, 2**31, 300_001, np.int32)
        assert either("sum", "total", data=data, split=True).tolist() == [data.sum(dtype=np.int64)]
        assert 0 < either.report["bytes_exchanged"] < 100

    def test_integral(self, app):
        whole = app("integral", "integral", n=100_001)
        assert app("integral", "integral", n=100_001, split=True) == whole
        assert app.report["bytes_exchanged"] > 0

    @pytest.mark.parametrize("shape", [(12, 1100), (301, 50)])
    def test_poisson(self, either, rng, shape):
        u, f = rng.random((2, *shape))
        whole = either("poisson", "u", u=u, f=f, max_iterations=19)
        parts = either("poisson", "u", u=u, f=f, max_iterations=19, split=True)
        np.testing.assert_array_equal(parts, whole)
        assert 0 < either.report["bytes_exchanged"] < 80 * u[0].nbytes

    @pytest.mark.parametrize("method", [0, 3])
    def test_edges(self, either, rng, method):
        image = rng.integers(0, 256, (203, 67, 3), np.uint8)
        edges = either("edges", "edges", image=image, method=method, split=True)
        np.testing.assert_array_equal(edges, laplacian(image))

    @pytest.mark.skipif(not (BUILD / "agoge-mpi").exists(), reason="built without MPI")
    def test_three_ranks(self, app, rng):
        def on_ranks(name, output, **values):
            mpirun = ["mpirun", "--oversubscribe", "-n", "3", BUILD / "agoge-mpi"]
            words = app.words(name, "-o", f"{output}=result.npy", **values)
            as_root = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
            subprocess.run([*mpirun, *words], env=os.environ | as_root, check=True, timeout=300)
            return np.load("result.npy")

        u, f = rng.random((2, 101, 50))
        result = on_ranks("poisson", "u", u=u, f=f, max_iterations=19)
        np.testing.assert_allclose(result, jacobi(u, f, 19), atol=1e-12)
        image = rng.integers(0, 256, (103, 67, 3), np.uint8)
        np.testing.assert_array_equal(on_ranks("edges", "edges", image=image), laplacian(image))
