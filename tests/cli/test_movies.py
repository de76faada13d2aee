"""Movies, stacks of frames and pictures of views, against NumPy, Pillow and ffmpeg's decoder."""

import contextlib
import os
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageSequence
from test_drivers import quirks

needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
MOVIES = ["m.gif", pytest.param("m.mp4", marks=needs_ffmpeg)]

# One source for all tests, so that it is built once.
SOURCE = """
size_t place(void)
{
    size_t row = get_global_id(1) + get_global_size(1) * get_global_id(2);
    return get_global_id(0) + get_global_size(0) * row;
}
kernel void grow(global float *u) { u[place()] += 10; }
kernel void drift(global float2 *u) { u[place()].x += 1; }
kernel void tint(global uchar4 *u) { u[place()].x += 10; }
kernel void mask(global const float *photo, global float *u)
{ u[place()] *= photo[place()] > -1; }
kernel void fail(global float *u, /*iteration*/ uint t) { u[place() + (t == 5) * 100000] += 10; }
"""
START = np.add.outer(np.arange(21), 2 * np.arange(33)).astype("f4")
GREY = ("--view", "u=grey,0:255")


@pytest.fixture
def run(agoge):
    """Runs a kernel of the source on `u`."""
    agoge.write("k.cl", SOURCE)

    def run(kernel, u, *words, iterations=1, **options):
        np.save("in.npy", u)
        grid = "x".join(
            map(str, np.shape(u)[: None if kernel in ("grow", "mask", "fail") else -1][::-1])
        )
        return agoge(
            "run",
            "k.cl",
            "-k",
            kernel,
            "u=in.npy",
            "--global",
            grid,
            "--iterations",
            iterations,
            *words,
            **options,
        )

    return run


def probe(path, entry):
    words = ["ffprobe", "-v", "error", "-show_entries", f"stream={entry}", "-of", "csv=p=0"]
    return subprocess.check_output([*words, f"file:{path}"], text=True).strip()


def read_movie(path):
    """Frames, rows, columns and RGB."""
    if path.endswith(".gif"):
        return np.array(
            [
                np.asarray(frame.convert("RGB"))
                for frame in ImageSequence.Iterator(Image.open(path))
            ],
            int,
        )
    width, height = map(int, probe(path, "width,height").split(","))
    words = [
        "ffmpeg",
        "-v",
        "error",
        "-i",
        f"file:{path}",
        "-f",
        "rawvideo",
        "-pix_fmt",
        "rgb24",
        "-",
    ]
    return (
        np.frombuffer(subprocess.check_output(words), "u1")
        .reshape(-1, height, width, 3)
        .astype(int)
    )


def draw(run, u, view, *words, kernel="grow"):
    """The picture of `u` itself, whatever the kernel adds to it."""
    added = {"grow": 10, "drift": np.array([1, 0]), "mask": 0}[kernel]
    run(
        kernel,
        np.asarray(np.asarray(u) - added, "f4"),
        "--view",
        f"u={view}",
        "--picture",
        "u=p.png",
        *words,
    )
    return np.asarray(Image.open("p.png").convert("RGB"), int)


def without_ffmpeg():
    """PoCL needs the linker."""
    Path("bin").mkdir()
    Path("bin/ld").symlink_to(shutil.which("ld"))
    return {"PATH": os.path.abspath("bin")}


def grown(*counts):
    return np.array([START + 10 * count for count in counts])


def test_a_gif_has_exactly_each_iteration_and_needs_no_ffmpeg(run):
    run("grow", START, "-o", "u=m.gif", *GREY, "--fps", 30, iterations=6, env=without_ffmpeg())
    assert_array_equal(read_movie("m.gif"), grown(1, 2, 3, 4, 5, 6)[..., None].repeat(3, -1))
    movie = Image.open("m.gif")
    assert movie.info["loop"] == 0
    assert sum(frame.info["duration"] for frame in ImageSequence.Iterator(movie)) == 200


@needs_ffmpeg
def test_an_mp4_of_odd_size_and_odd_name_plays_anywhere(run):
    name = "-a b;$(touch x)'\"é:%s.MP4"
    run("grow", START, "-o", f"u={name}", *GREY, "--fps", 12.5, iterations=6)
    assert probe(name, "codec_name,pix_fmt,r_frame_rate") == "h264,yuv420p,25/2"
    expected = np.pad(grown(1, 2, 3, 4, 5, 6), [(0, 0), (0, 1), (0, 1)], "edge")
    assert np.abs(read_movie(name) - expected[..., None]).max() <= 5
    assert not Path("x").exists()


@pytest.mark.parametrize("movie", MOVIES)
def test_colours_stay_and_what_is_transparent_is_black(run, movie):
    pixels = np.zeros((32, 32, 4), "u1")
    pixels[:16], pixels[16:] = (200, 40, 90, 255), (0, 250, 250, 0)
    run("tint", pixels, "-o", f"u={movie}", iterations=2)
    frames = read_movie(movie)
    assert_allclose(frames[:, 4, 4], [(210, 40, 90), (220, 40, 90)], atol=4)
    assert frames[:, 28].max() <= 4


def test_frames_go_into_stacks_and_the_last_state_into_the_output(run):
    done = run(
        "grow", START, "--frames", "u=all.npy", "-o", "u=last.npy", "--every", 3, iterations=7
    )
    assert_array_equal(np.load("all.npy"), grown(3, 6, 7))
    assert_array_equal(np.load("last.npy"), START + 70)
    assert "last.npy" in done.stdout and "all.npy" in done.stdout

    run("grow", START, "--frames", "u=all.tif", "--picture", "u=f%d.png", *GREY, iterations=2)
    assert_array_equal(tifffile.imread("all.tif"), grown(1, 2))
    assert_array_equal([np.asarray(Image.open(f"f{i}.png"))[..., 1] for i in (0, 1)], grown(1, 2))

    run("grow", [0.5], "--frames", "u=u.csv", iterations=3)
    assert_array_equal(np.loadtxt("u.csv"), [10.5, 20.5, 30.5])


def test_ranges(run):
    values = np.array([[1, 10, 100, 1000, 0, -1, np.nan, np.inf]] * 3)
    red = (255, 59, 92)
    logarithmic = draw(run, values, "grey,log")[0]
    assert_array_equal(logarithmic[[0, 1, 2, 3, 4, 7], 0], [0, 85, 170, 255, 0, 255])
    assert_array_equal(logarithmic[5:7], [red, red])
    assert_array_equal(draw(run, values, "grey,:50")[0, :6, 1], [10, 55, 255, 255, 5, 0])


def test_a_diverging_map_is_white_at_zero_and_labels_differ(run):
    low, less, zero, more = draw(run, [[-8, -2, 0, 2]] * 5, "diverging")[0]
    assert zero.min() > 240
    assert low[2] > low[0] + 80 and less[2] > less[0] and more[0] > more[2]
    assert abs(less.sum() - more.sum()) < 30 < more.sum() - low.sum()

    colours = draw(run, [range(13)] * 2, "labels")[0]
    distances = np.linalg.norm(colours[:, None] - colours, axis=-1)
    assert distances[~np.eye(13, dtype=bool)].min() > 50
    assert_array_equal(draw(run, [[5, 900]] * 9, "labels")[0, 0], colours[5])


def test_vectors_show_their_magnitude_and_arrows(run):
    field = np.dstack([3 * START, 4 * START])
    assert_array_equal(draw(run, field, "grey,0:1275", kernel="drift")[..., 0], START)
    assert_array_equal(draw(run, field, "grey,0:1020,part:y", kernel="drift")[..., 0], START)

    # One arrow to the right and down. Its head has more ink than its tail.
    ink = (
        255
        - draw(run, np.full((2, 2, 2), (4, 3)), "grey,0:5,arrows,zoom:100", kernel="drift")[
            :100, :100, 0
        ]
    )
    rows, columns = np.nonzero(ink > 100)
    assert_allclose(
        [columns.min(), columns.max(), rows.min(), rows.max()], [14, 86, 23, 77], atol=2
    )
    assert ink[23:33, 14:24].sum() > 0
    assert ink[67:77, 76:86].sum() > 1.5 * ink[23:33, 14:24].sum()


def test_an_overlay_lets_the_input_through_where_it_is_zero(run):
    np.save("photo.npy", START * (255 / 84))
    mask = (np.arange(33) > 15) * np.ones((21, 1))
    picture = draw(run, mask, "grey,over:photo,opacity:0.2", "photo=photo.npy", kernel="mask")
    photo = np.load("photo.npy")
    assert_allclose(picture[..., 0], np.where(mask, 0.8 * photo + 51, photo), atol=1)


def test_volumes_are_sliced_and_lists_are_plotted(run):
    volume = np.arange(5 * 6 * 7).reshape(5, 6, 7)
    assert_array_equal(draw(run, volume, "grey,0:255")[..., 0], volume[2])
    assert_array_equal(draw(run, volume, "grey,0:255,x:1")[..., 0], volume[:, :, 1])

    run("grow", np.zeros(5000, "f4"), "-o", "u=m.gif", "--view", "u=0:40", iterations=3)
    frames = read_movie("m.gif")
    heights = [np.argmax(frame[:, 320, 2] - frame[:, 320, 0]) for frame in frames]
    assert_allclose(heights, 360 * (0.97 - 0.94 * np.array([0.25, 0.5, 0.75])), atol=1.5)

    run("drift", np.zeros((20, 2), "f4"), "-o", "u=m.gif", "--view", "u=-4:4", iterations=2)
    for frame, x in zip(read_movie("m.gif"), (1, 2), strict=True):
        rows, columns = np.nonzero(frame.sum(axis=-1) > 150)
        assert_allclose([columns.mean(), rows.mean()], [319.5 + 0.94 * 80 * x, 319.5], atol=1)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--view", "u=fier"], "did you mean 'fire'"),
        (["--view", "u=2:1"], "low end"),
        (["--view", "u=log,0:1"], "above 0"),
        (["--view", "v=fire"], "'v'"),
        (["-o", "u=m.gif", "--view", "u=arrows"], "arrows need"),
        (["-o", "u=m.gif", "--view", "u=part:x"], "float has no part 'x'"),
        (["-o", "u=m.gif", "--view", "u=z:1"], "no slice z:1"),
        (["-o", "u=m.gif", "--view", "u=over:photo"], "no buffer or image 'photo'"),
        (["-o", "u=m.gif", "--fps", "60"], "at most 50"),
        (["-o", "u=m%d.gif"], "leave the number out"),
        (["-o", "u=no/m.gif"], "does not exist"),
        (["-o", "u=m.gif", "--frames", "u=./m.gif"], "same file"),
        (["--frames", "u=in.npy"], "is an input"),
    ],
)
def test_a_mistake_is_refused_before_the_run(run, words, message):
    done = run("grow", START, *words, "--every", 10**12, iterations=10**12, status=2)
    assert message in done.stderr


def test_a_missing_ffmpeg_is_named_before_the_run(run):
    done = run(
        "grow",
        START,
        "-o",
        "u=m.mp4",
        "--every",
        10**12,
        iterations=10**12,
        status=4,
        env=without_ffmpeg(),
    )
    assert "install the package ffmpeg" in done.stderr


def visible_files():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@pytest.mark.parametrize("movie", MOVIES)
def test_a_failed_run_leaves_the_old_files(agoge, run, movie):
    np.save("in.npy", START)
    agoge.write(movie, "old"), agoge.write("all.npy", "old")
    before = visible_files()
    done = run(
        "fail", START, "-o", f"u={movie}", "--frames", "u=all.npy", iterations=9, status=None
    )
    assert done.returncode != 0 and "u[" in done.stderr
    assert visible_files() == before


def start_endless(agoge, movie, **options):
    agoge.write("k.cl", SOURCE), agoge.write(movie, "old")
    words = ["run", "k.cl", "-k", "grow", "u=random:64x64", "--global", "64x64", "-o", f"u={movie}"]
    words += ["--iterations", "1e9", "--view", "u=labels"]
    return subprocess.Popen([agoge.program, *words], stderr=subprocess.PIPE, text=True, **options)


def wait_for_frames(process, folder):
    """Until the file with no name has some bytes."""
    while process.poll() is None:
        for link in Path(f"/proc/{process.pid}/fd").iterdir():
            with contextlib.suppress(OSError):
                if Path(os.readlink(link)).parent == folder and link.stat().st_size > 2000:
                    return
        time.sleep(0.02)
    raise AssertionError(process.stderr.read())


@pytest.mark.parametrize("movie", MOVIES)
def test_an_interrupted_run_has_streamed_and_leaves_the_old_movie(agoge, movie):
    with start_endless(agoge, movie) as process:
        try:
            wait_for_frames(process, agoge.folder)
        finally:
            process.send_signal(signal.SIGINT)
            process.communicate()
    assert process.returncode == -signal.SIGINT
    assert visible_files() == {"k.cl": SOURCE.encode(), movie: b"old"}


@pytest.mark.parametrize("movie", MOVIES)
def test_a_full_disk_fails_the_run_and_leaves_the_old_movie(agoge, movie):
    """A limit on the size of files stands in for the disk. It starts once all is built."""
    with start_endless(
        agoge, movie, preexec_fn=lambda: signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    ) as process:
        try:
            wait_for_frames(process, agoge.folder)
            for children in Path(f"/proc/{process.pid}/task").glob("*/children"):
                for child in children.read_text().split():
                    if Path(f"/proc/{child}/comm").read_text() == "ffmpeg\n":
                        resource.prlimit(int(child), resource.RLIMIT_FSIZE, (50_000, 50_000))
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (50_000, 50_000))
            assert f"cannot write '{movie}'" in process.stderr.read()
            assert process.wait() == 2
        finally:
            process.kill()
    assert visible_files() == {"k.cl": SOURCE.encode(), movie: b"old"}


def test_a_batch_has_a_frame_for_each_item_or_a_movie_for_each(agoge):
    agoge.write("k.cl", SOURCE)
    np.save("in.npy", grown(0, 5, 10))
    words = [*"run k.cl -k grow u=in.npy --each u --global 33x21 --iterations 2".split(), *GREY]
    agoge(*words, "-o", "u=m.gif", "--frames", "u=s%d.npy", "--picture", "u=p%d.png")
    assert_array_equal(read_movie("m.gif")[..., 0], grown(2, 7, 12))
    assert_array_equal(np.load("s1.npy"), grown(6, 7))
    assert_array_equal(np.asarray(Image.open("p2.png"))[..., 0], START + 120)

    agoge(*words, "-o", "u=m%d.gif")
    assert_array_equal(read_movie("m2.gif")[..., 0], grown(11, 12))
    assert "a file of its own" in agoge(*words, "--frames", "u=s.npy", status=2).stderr


def test_a_project_names_its_movie_and_its_view_and_only_run_saves_it(agoge):
    agoge.write("p/k.cl", SOURCE)
    np.save("p/in.npy", START)
    agoge.write(
        "p/k.agoge",
        "[project]\nformat=1\nsource=k.cl\niterations=2\nframes.u=m.gif\nview.u=grey,0:255\n"
        "[values]\nu=in.npy\n[step grow]\nkernel=grow\nglobal=u.x, u.y\ncount=3\n",
    )
    agoge("bench", "p/k.agoge", "--repeats", 1)
    assert not Path("p/m.gif").exists()
    agoge("run", "p/k.agoge")
    assert_array_equal(read_movie("p/m.gif")[..., 0], grown(3, 6))


def test_data_that_the_device_cannot_hold_make_a_movie_too(run):
    u = np.tile(START, (20, 20))
    small = quirks(memory=1 << 20, largest_buffer=256 << 10)
    run("grow", u, "-o", "u=m.gif", "--frames", "u=all.npy", *GREY, iterations=2, env=small)
    assert_array_equal(read_movie("m.gif")[..., 0], [u + 10, u + 20])
    assert_array_equal(np.load("all.npy"), [u + 10, u + 20])


def test_a_movie_of_one_frame_earns_a_note(run):
    assert "--iterations" in run("grow", START, "-o", "u=m.gif").stderr
