"""What Agoge does for a kernel's speed, when it does so, and what it leaves alone."""

import re
import uuid

import numpy as np
import pytest

RANDOM = np.random.default_rng()
SIDE = 192
PRODUCT = """
kernel void k(global float *a, global float *b, global float *c, int n MARK)
{
    int column = get_global_id(0), row = get_global_id(1);
    if (row < n && column < n)
        for (int k = 0; k < n; k++)
            c[row * n + column] += a[row * n + k] * b[k * n + column];
}
"""


def write_new(agoge, text):
    """The cache knows nothing of it."""
    return agoge.write("k.cl", f"{text}// {uuid.uuid4()}\n")


def prepare_product(agoge, mark=""):
    a, b = RANDOM.integers(-9, 9, (2, SIDE, SIDE)).astype(np.float32)
    np.save("a.npy", a)
    np.save("b.npy", b)
    np.save("right.npy", a @ b)
    source = write_new(agoge, PRODUCT.replace("MARK", mark))
    return [source, "a=a.npy", "b=b.npy", f"c=zeros:{SIDE}x{SIDE}", f"n={SIDE}"]


def explain(agoge, *words):
    report = agoge.json("args", *words)
    return report["grid"]["local"], "\n".join(report["speed"][0]["notes"])


def list_restricted(agoge, *words):
    text = agoge("args", *words, "--text").stdout
    return re.findall(r"#define AGOGE_RESTRICT_(\d+) restrict", text)


def test_distinct_buffers_are_restrict_from_the_first_launch(agoge):
    words = prepare_product(agoge)
    assert "no other buffer shares the memory: a, b and c" in agoge("args", *words).stdout
    assert list_restricted(agoge, *words) == ["0", "1", "2"]

    done = agoge("run", *words, "--expect", "c=right.npy", env={"G_MESSAGES_DEBUG": "agoge"})
    assert done.stderr.count("build: ended") == 1


def test_as_written_gives_the_driver_the_text_and_the_choice(agoge):
    words = [*prepare_product(agoge), "--as-written"]
    assert explain(agoge, *words) == (None, "")
    assert agoge("args", *words, "--text").stdout.count("AGOGE_") == 0
    report = agoge.json("run", *words, "--expect", "c=right.npy")
    assert (report["speed"][0]["form"], report["grid"]["local"]) == ("as written", None)


def test_one_buffer_under_two_names_is_not_restrict(agoge):
    source = """kernel void k(global int *a, global int *b, global const int *c) {
        int i = get_global_id(0);
        for (int k = 0; k < c[0]; k++)
            a[i] += b[i];
    }"""
    agoge.write("k.cl", source)
    project = agoge.write(
        "k.agoge",
        "[project]\nformat=1\nsource=k.cl\n[values]\nu=1,2,3\nc=4\n"
        "[step twice]\nkernel=k\narg.a=u\narg.b=u\nglobal=3\n",
    )
    assert list_restricted(agoge, project) == ["2"]
    assert agoge.json("run", project)["results"]["u"]["values"] == [16, 32, 48]


def test_work_items_that_talk_through_a_buffer_keep_it_plain(agoge):
    source = """kernel void k(global const int *in, global int *mail, global int *out) {
        int i = get_global_id(0), next = i ^ 1;
        mail[i] = in[i];
        for (int round = 0; round < 5; round++) {
            barrier(CLK_GLOBAL_MEM_FENCE);
            int got = mail[next];
            barrier(CLK_GLOBAL_MEM_FENCE);
            mail[i] = got + in[i];
        }
        out[i] = mail[i];
    }"""
    words = [agoge.write("k.cl", source), "in=iota:64", "mail=zeros:64", "--local", 8]
    mail = own = np.arange(64)
    for _ in range(5):
        mail = mail[own ^ 1] + own

    assert list_restricted(agoge, *words) == ["0"]
    for form in "", "unroll=1":
        report = agoge.json("run", *words, env={"AGOGE_FORM": form} if form else None)
        assert report["results"]["out"]["values"] == mail.tolist()


@pytest.mark.parametrize(
    "loop",
    [
        "float t = a[i] * b[i]; out[8 * i + k] = t + a[k];",
        "out[i] = a[i] * b[i]; b[k] = 1; out[i] += a[k];",
        "out[8 * i + k] = exp(a[i]) + b[k];",
        "out[8 * i + k] = a[i] / b[i] + a[k];",
    ],
)
def test_restrict_waits_where_it_could_change_a_rounding(agoge, loop):
    source = f"""kernel void k(global float *a, global float *b, global float *out) {{
        int i = get_global_id(0);
        for (int k = 0; k < 8; k++) {{ {loop} }}
    }}"""
    words = [agoge.write("k.cl", source), "a=random:8", "b=random:8", "out=zeros:64", "--global", 8]
    assert "whether a product is fused" in explain(agoge, *words)[1]
    assert list_restricted(agoge, *words) == []


def test_restrict_waits_if_the_options_allow_reordering(agoge):
    words = [*prepare_product(agoge), "--options", "-cl-fast-relaxed-math"]
    assert list_restricted(agoge, *words) == []


COPY = """kernel void k(global const int *in, global int *out, int n) {
    int x = get_global_id(%d), y = get_global_id(%d);
    if (x < n && y < n) out[y * n + x] = in[y * n + x] + %s;
}"""


@pytest.mark.parametrize("along", [0, 1])
def test_groups_run_along_the_id_that_walks_memory(agoge, along):
    words = [agoge.write("k.cl", COPY % (along, 1 - along, 0)), "in=iota:512x512", "n=512"]
    local, _ = explain(agoge, *words)
    assert local[along] >= 128
    assert along == 0 or local[0] == 1
    assert agoge.json("run", *words, "--expect", "out=iota:512x512")["grid"]["local"] == local


def test_a_guard_lets_the_last_group_of_a_prime_grid_be_filled_up(agoge):
    words = [agoge.write("k.cl", COPY % (0, 1, 0)), "in=iota:4099x4099", "n=4099"]
    assert 4099 % explain(agoge, *words)[0][0] != 0

    source = "kernel void k(global int *a, int n) { int i = get_global_id(0); %s a[i] += 1; }"
    for guard, is_filled in ("if (i < n)", True), ("", False), ("if (i < n + 9)", False):
        words = [agoge.write("k.cl", source % guard), "a=zeros:100100", "n=100003"]
        words += ["--global", 100003]
        assert (explain(agoge, *words)[0] is not None) == is_filled
        agoge("run", *words, "-o", "a=a.npy")
        assert np.array_equal(np.load("a.npy"), np.arange(100100) < 100003)


@pytest.mark.parametrize(
    ("term", "more", "reason"),
    [
        ("0", ["--local", "4x2"], "since the local size is given"),
        ("get_local_id(0)", ["--local", "4x2"], "since the kernel works with its groups"),
    ],
)
def test_a_local_size_that_is_set_or_seen_stays(agoge, term, more, reason):
    words = [agoge.write("k.cl", COPY % (0, 1, term)), "in=iota:512x512", "n=512", *more]
    local, notes = explain(agoge, *words)
    assert (local, reason in notes) == ([4, 2], True)

    report = agoge.json("run", *words, env={"AGOGE_FORM": "tile=2x2 group=8x8"})
    assert (report["grid"]["local"], report["speed"][0]["form"]) == ([4, 2], "as written")


@pytest.mark.parametrize(
    "statement", ["if (i > 0) a[i] += a[i - 1];", "a[i + 1] = atomic_inc(a);", 'printf("");']
)
def test_the_driver_keeps_its_choice_where_the_order_shows(agoge, statement):
    source = f"kernel void k(global int *a) {{ int i = get_global_id(0); {statement} }}"
    words = [agoge.write("k.cl", source), "a=ones:131073", "--global", 131072]
    assert explain(agoge, *words)[0] is None


def test_bench_settles_a_kernel_and_later_runs_find_that_form(agoge, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))  # other tests empty theirs
    words = prepare_product(agoge)
    report = agoge.json("bench", *words, "--budget", 0.1, "--expect", "c=right.npy")
    (row,), (speed,) = report["bench"], report["speed"]
    assert [tried["status"] for tried in speed["tried"]].count("ok") >= 3
    assert row["as_written_ms"] > 0

    later = agoge.json("run", *words, "--expect", "c=right.npy")["speed"][0]
    assert (later["form"], "tried" in later) == (speed["form"], False)
    assert speed["form"].startswith("tile=")
    assert f"constants, since they have not changed: n = {SIDE}" in agoge("args", *words).stdout
    assert "Gain " in agoge("bench", *words, "--repeats", 1).stdout

    words[-1] = f"n={SIDE - 1}"
    assert agoge.json("run", *words, "--global", f"{SIDE}x{SIDE}")["speed"][0]["form"] == "first"


def test_a_slider_never_becomes_a_constant(agoge):
    words = prepare_product(agoge, "/*range: 1..192*/")
    report = agoge.json("run", *words, env={"AGOGE_FORM": "tile=1x1 group=8x8"})
    assert report["speed"][0]["form"] == "tile=1x1 group=8x8"
    assert "constants" not in " ".join(report["speed"][0]["notes"])


def test_a_form_with_other_results_is_not_taken(agoge):
    """Each work-item of this race gets the result of the one before, unless both are in a tile."""
    source = """kernel void k(global uint *a, int n) {
        int i = get_global_id(0);
        uint sum = 0;
        for (int k = 0; k < n; k++)
            sum = sum * 31 + a[i] + k;
        a[i + 1] = sum;
    }"""
    words = [write_new(agoge, source), "a=iota:4097", "n=501", "--global", 4096]
    speed = agoge.json("bench", *words, "--repeats", 1)["speed"][0]
    differing = [tried["form"] for tried in speed["tried"] if tried["status"] == "differs"]
    assert differing
    assert speed.get("form") not in differing


REHEARSED = """kernel void k(global uint *a, global int *at, global uint *out, int n, int far) {
    uint sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[popcount((int)get_global_id(0) + k) + far] * k;
    out[get_global_id(0)] = sum + a[%s];
}"""


@pytest.mark.parametrize("index", ["0", "popcount(at[0]) * 7"])
def test_a_hot_kernel_keeps_only_the_checks_that_data_decide(agoge, monkeypatch, tmp_path, index):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    words = [write_new(agoge, REHEARSED % index), "out=zeros:4096", "n=1024", "--global", 4096]
    ones = np.array([i.bit_count() for i in range(5120)], np.uint32)
    np.save("right.npy", np.correlate(ones, np.arange(1024, dtype=np.uint32))[:4096])
    fitting = ["a=iota:13", "at=0,0", "far=0", "--expect", "out=right.npy"]
    talkative = {"G_MESSAGES_DEBUG": "agoge"}
    said = agoge("bench", *words, *fitting, "--repeats", 1, env=talkative).stderr

    in_forms = said[: said.index("is hot")].split("bounds: kernel k is")[-2]
    assert re.findall(r"access at (\d+):\d+ is not proven", in_forms) == ["5"] * (index != "0")
    agoge("run", *words, *fitting)
    strays = [["a=iota:12", "at=0,0", "far=0"], ["a=iota:13", "at=0,0", "far=1"]]
    for stray in strays + [["a=iota:13", "at=6,0", "far=0"]] * (index != "0"):
        assert "past the end of 'a'" in agoge("run", *words, *stray, status=1).stderr


def test_a_sampler_that_clamps_vouches_for_no_other(agoge):
    source = """kernel void k(read_only image2d_t in, sampler_t given, global float *out, int n) {
        const sampler_t own = given;
        float sum = 0;
        for (int k = 0; k < n; k++)
            sum += read_imagef(in, own, (int2)(popcount((int)get_global_id(0) + k), 0)).x;
        out[get_global_id(0)] = sum;
    }"""
    np.save("in.npy", RANDOM.random((4, 4, 4), np.float32))
    words = [write_new(agoge, source), "in=in.npy", "out=zeros:4096", "n=64", "--global", 4096]
    bench = ["bench", *words, "--repeats", 1]

    assert agoge.json(*bench, "given=clamp")["speed"][0]["tried"]
    assert "once it is hot" in agoge("args", *words, "given=none").stdout
    assert "outside 'in'" in agoge("run", *words, "given=none", status=1).stderr


def test_an_image_that_stays_as_it_is_can_tell_forms_apart(agoge):
    source = """kernel void k(read_only image2d_t in, write_only image2d_t out) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imagef(out, at, sin(read_imagef(in, at)) * 0.3f);
    }"""
    np.save("in.npy", RANDOM.random((512, 512, 4), np.float32))
    words = [write_new(agoge, source), "in=in.npy", "--options", "-cl-fast-relaxed-math"]
    assert len(agoge.json("bench", *words, "--repeats", 1)["speed"][0]["tried"]) > 1


def test_zeros_are_no_proof_that_a_form_rounds_alike(agoge):
    source = """kernel void k(global const float *a, global float *out, int n) {
        float sum = 0;
        for (int k = 0; k < n; k++) {
            float term = a[get_global_id(0)] * a[k];
            sum += term;
        }
        out[get_global_id(0)] = sum;
    }"""
    words = [write_new(agoge, source), "n=2048", "--repeats", 1]
    assert agoge.json("bench", *words, "a=zeros:2048")["speed"][0]["tried"] == []
    assert len(agoge.json("bench", *words, "a=random:2048")["speed"][0]["tried"]) > 1


def test_an_output_that_was_varied_before_is_no_such_proof(agoge):
    source = """kernel void k(global const float *a, global float *out, global int *where, int n) {
        int i = get_global_id(0);
        float sum = 0;
        for (int k = 0; k < n; k++)
            sum += a[i] * a[k];
        out[i] += sum;
        where[i] = i;
    }"""
    words = [write_new(agoge, source), "n=2048", "a=zeros:2048", "out=random:2048", "--repeats", 1]
    report = agoge.json("bench", *words, "--options", "-cl-fast-relaxed-math")
    assert report["speed"][0]["tried"] == []


def test_zeros_are_no_proof_that_the_order_does_not_matter(agoge):
    source = """kernel void k(global uint *a, int n) {
        int i = get_global_id(0);
        for (int k = 0; k < n; k++)
            a[i + 1] = a[i + 1] * 3 + a[i];
    }"""
    words = [write_new(agoge, source), "a=zeros:4097", "n=500", "--global", 4096, "--repeats", 1]
    assert agoge.json("bench", *words)["speed"][0]["tried"] == []


STATE = """
global uint calls;
kernel void count(global const int *at, global uint *out, int n) {
    uint sum = 0;
    for (int k = 0; k < n; k++)
        sum = sum * 31 + (k ^ get_global_id(0));
    out[at[0] + get_global_id(0)] = get_global_id(0) ? sum : ++calls;
}
kernel void tell(global uint *told) { told[0] = calls; }
"""


def test_a_global_variable_counts_only_the_launches_of_the_run(agoge):
    words = [write_new(agoge, STATE), "-k", "count", "at=0,0", "out=zeros:256", "n=20000"]
    words += ["--global", 256, "--options", "-cl-std=CL2.0", "--iterations", 5]

    report = agoge.json("run", *words, env={"AGOGE_FORM": "constants"})
    assert (report["results"]["out"]["values"][0], report["speed"][0]["form"]) == (5, "first")
    assert "tried" not in agoge.json("bench", *words, "--repeats", 1)["speed"][0]


def test_checks_never_part_kernels_that_share_a_global_variable(agoge):
    project = f"""[project]\nformat=1\nsource={write_new(agoge, STATE)}\noptions=-cl-std=CL2.0
[values]\nat=0,0\nout=zeros:4\nn=1\ntold=zeros:1
[step count]\nkernel=count\nglobal=4
[step tell]\nkernel=tell\nglobal=1
"""
    said = agoge("run", agoge.write("k.agoge", project), status=4).stderr
    assert "share its global variables" in said and "--unchecked" in said
    agoge("run", "k.agoge", "--unchecked")


def test_bench_settles_each_step_of_one_kernel(agoge):
    source = """kernel void k(global uint *a, global const uint *b, int n) {
        for (int k = 0; k < n; k++)
            a[get_global_id(0)] += b[get_global_id(0)] ^ k;
    }"""
    project = f"""[project]\nformat=1\nsource={write_new(agoge, source)}
[values]\na=iota:4096\nb=iota:4096\nn=2000
[step apart]\nkernel=k\narg.n=n + 1
[step shared]\nkernel=k\narg.b=a
"""
    steps = agoge.json("bench", agoge.write("k.agoge", project), "--repeats", 1)["speed"]
    assert [len(step["tried"]) > 1 for step in steps] == [True, True]


TILED = """kernel void k(global const float *in, global float *out) {
    local float tile[%s];
    %s
}"""


def test_tune_tries_no_local_size_that_the_body_rules_out(agoge):
    body = """int item = get_local_id(0);
    tile[item] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[item] * (get_local_size(0) > 0);"""
    report = agoge.json("tune", write_new(agoge, TILED % (64, body)), "in=random:4096")
    assert {row["status"] for row in report["variants"]} == {"ok"}
    assert {row["local"] for row in report["variants"]} == {None, "16", "32", "64"}


def test_tune_searches_the_forms_of_a_kernel_with_one_local_size(agoge):
    body = """int x = get_local_id(0), y = get_local_id(1);
    int i = get_global_id(1) * 512 + get_global_id(0);
    tile[y][x] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[15 - x][15 - y];"""
    words = [write_new(agoge, TILED % ("16][16", body)), "in=random:512x512"]
    report = agoge.json("tune", *words)
    assert [row["label"] for row in report["variants"]] == ["default"]
    assert not report["tune"]["saved"]
    assert "constants" in [tried["form"] for tried in report["speed"][0]["tried"]]
