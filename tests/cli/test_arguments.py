"""Every kind of argument, through the command line and a real device, against NumPy."""

import json

import numpy as np
import pytest

SCALARS = {
    "char": np.int8,
    "uchar": np.uint8,
    "short": np.int16,
    "ushort": np.uint16,
    "int": np.int32,
    "uint": np.uint32,
    "long": np.int64,
    "ulong": np.uint64,
    "float": np.float32,
    "double": np.float64,
}
WIDTHS = [1, 2, 3, 4, 8, 16]


def any_values(random, dtype, shape):
    if np.issubdtype(dtype, np.floating):
        return (random.normal(size=shape) * 10.0 ** random.integers(-30, 30, shape)).astype(dtype)
    limits = np.iinfo(dtype)
    return random.integers(limits.min, limits.max, shape, dtype, endpoint=True)


def save(name, array):
    np.save(name, array)
    return f"{name}={name}.npy"


def run(agoge, source, *words, results=("out",)):
    saves = [word for name in results for word in ("-o", f"{name}={name}.npy")]
    agoge("run", agoge.write("k.cl", source), *words, *saves)
    return [np.load(f"{name}.npy") for name in results]


@pytest.mark.parametrize("scalar", SCALARS)
def test_each_width_in_each_address_space(agoge, scalar):
    random = np.random.default_rng(2)
    params, body, words, expected = [], [], [], {}
    for w in WIDTHS:
        name = scalar + (str(w) if w > 1 else "")
        value, first, second = (
            any_values(random, SCALARS[scalar], (n, w) if w > 1 else n) for n in (1, 4, 4)
        )
        params.append(
            f"{name} v{w}, global const {name} *g{w}, constant {name} *c{w}, "
            f"local {name} *l{w}, global {name} *out{w}"
        )
        body.append(
            f"l{w}[i] = g{w}[i]; barrier(CLK_LOCAL_MEM_FENCE);"
            f"out{w}[i] = l{w}[3 - i]; out{w}[4 + i] = c{w}[i]; if (i == 0) out{w}[8] = v{w};"
        )
        words += [f"v{w}=" + ",".join(map(str, value.flat)), f"l{w}=4", f"out{w}=zeros:9"]
        words += [save(f"g{w}", first), save(f"c{w}", second)]
        expected[f"out{w}"] = np.concatenate([first[::-1], second, value])

    source = f"kernel void k({', '.join(params)}) {{ int i = get_global_id(0); {''.join(body)} }}"
    results = run(agoge, source, *words, "--global", 4, "--local", 4, results=expected)
    for result, wanted in zip(results, expected.values(), strict=True):
        np.testing.assert_array_equal(result, wanted, strict=True)


def test_half_buffers_and_enums(agoge):
    source = """
    typedef enum { KEEP = 5, NEGATE = -2 } Mode;
    kernel void k(global const half *in, global const Mode *modes, Mode only, global half *out) {
        int i = get_global_id(0);
        vstore_half(modes[i] == only ? -vload_half(i, in) : vload_half(i, in), i, out);
    }"""
    values = np.array([0.1, 1e-7, 65504, 2049])
    (out,) = run(agoge, source, save("in", values), "modes=KEEP,NEGATE,5,-2", "only=NEGATE")
    np.testing.assert_array_equal(out, (values * [1, -1, 1, -1]).astype(np.float16), strict=True)


def test_nested_structs_by_value_and_in_buffers(agoge):
    source = """
    typedef struct { int i; char c; } Tag;
    typedef struct { float3 a, b; float c; Tag tags[2]; } Point;
    kernel void k(global const Point *in, Point step, Tag tag, global Point *out) {
        Point p = in[get_global_id(0)];
        p.a += step.b;
        p.c *= step.c;
        p.tags[1].i += step.tags[1].c + tag.c;
        out[get_global_id(0)] = p;
    }"""
    tags = [("c", "i8"), ("i", "i2")]
    points = np.zeros(3, [("c", "f8"), ("b", "f4", 3), ("a", "f8", 3), ("tags", tags, 2)])
    points["a"] = np.arange(9).reshape(3, 3)
    points["c"] = [1, 2, 3]
    points["tags"]["i"] = [[1, 2], [3, 4], [5, 6]]
    step = {"a": [0, 0, 0], "b": [10, 20, 30], "c": 0.5, "tags": [{"i": 0, "c": 7}] * 2}

    (out,) = run(agoge, source, save("in", points), f"step={json.dumps(step)}", "tag=1,100")
    np.testing.assert_array_equal(out["a"], points["a"] + [10, 20, 30])
    np.testing.assert_array_equal(out["c"], [0.5, 1, 1.5])
    np.testing.assert_array_equal(out["tags"]["i"], points["tags"]["i"] + [0, 107])


MARKED = """
kernel void k(/*size: w, h*/ global const float *in, int w, int h,
              /*value: 2*/ /*range: 0..4*/ float gain,
              /*out*/ /*size: h, w*/ global float *out) {
    int x = get_global_id(0), y = get_global_id(1);
    out[x * h + y] += gain * in[y * w + x];
}"""


def test_marks_supply_sizes_and_defaults(agoge):
    values = np.arange(15.0).reshape(3, 5)
    (out,) = run(agoge, MARKED, save("in", values))
    np.testing.assert_array_equal(out, 2 * values.T)


def test_value_for_an_output_gives_only_its_shape(agoge):
    (out,) = run(agoge, MARKED, "in=ones:5x3", "out=fill:9:15", "gain=3")
    np.testing.assert_array_equal(out, np.full(15, 3))


@pytest.mark.parametrize(
    "flags", ["use-host", "alloc-host", "copy-host", "read-write,alloc-host,copy-host"]
)
def test_memory_flags_keep_the_result(agoge, flags):
    memory = ["--memory", f"in={flags}", "--memory", f"out={flags}"]
    (out,) = run(agoge, MARKED, "in=iota:5x3", *memory)
    np.testing.assert_array_equal(out, 2 * np.arange(15).reshape(3, 5).T)


@pytest.mark.parametrize("flag", ["read-only", "write-only"])
def test_a_memory_flag_yields_to_what_the_kernel_does(agoge, flag):
    source = agoge.write("k.cl", "kernel void k(global int *a) { a[get_global_id(0)] += 1; }")
    report = agoge.json("args", source, "a=1,2", "--memory", f"a={flag},alloc-host")
    assert report["args"][0]["memory"] == "read-write,alloc-host"


def test_fields_in_another_order_do_not_fill_a_vector(agoge):
    source = "kernel void k(global const float2 *a, global float *out) { out[0] = a[0].x; }"
    words = [save("a", np.array([(1, 2)], [("y", "f4"), ("x", "f4")])), "--global", 1]
    done = agoge("run", agoge.write("k.cl", source), *words, status=2)
    assert "another order than x,y" in done.stderr
    assert run(agoge, source, *words, "--columns", "a=x,y")[0].tolist() == [2]


def test_format_picks_the_depth_of_a_saved_buffer(agoge):
    words = ["in=[[1.2,200]]", "--format", "out=rgba8", "out=zeros:1x2", "-o", "out=out.npy"]
    done = agoge("run", agoge.write("k.cl", MARKED), *words)
    wanted = np.array([[[2, 2, 2, 255]], [[255, 255, 255, 255]]], np.uint8)
    np.testing.assert_array_equal(np.load("out.npy"), wanted, strict=True)
    assert "clipped" in done.stderr


def test_expect_reports_the_first_and_the_worst(agoge):
    words = ["run", agoge.write("k.cl", MARKED), "in=ones:4x1", "--expect"]
    agoge(*words, "out=fill:2")
    assert "write out=fill:2" in agoge(*words, "out=2", status=1).stderr
    agoge(*words, "out=2,2.1,2,2", "--tolerance", 0.1)
    done = agoge(*words, "out=2,2.1,2,4", status=1)
    assert "2 of 4 values differ; the first is at [1]" in done.stderr
    assert "the worst is at [3]" in done.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["in=ones:2x2", "w=2.5"], "argument 'w': 2.5 does not fit int"),
        (["in=absent.npy"], "absent.npy"),
        (["in=k.cls"], "did you mean 'k.cl'?"),
        (["in=randon:4x4"], "did you mean 'random:4x4'?"),
        (["gian=1"], "did you mean 'gain'?"),
        (["-o", "out=out.npy"], "missing values for 'in' (float), 'w' (int) and 'h' (int)"),
        (["in=ones:2x2", "-o", "ou=out.npy"], "did you mean 'out'?"),
    ],
)
def test_wrong_input_names_the_argument_and_the_cause(agoge, words, message):
    assert message in agoge("run", agoge.write("k.cl", MARKED), *words, status=2).stderr


def test_pictures_reach_buffers_and_integer_images_as_raw_values(agoge):
    image = pytest.importorskip("PIL.Image")
    photo = np.random.default_rng(3).integers(0, 256, (3, 5, 3), np.uint8)
    image.fromarray(photo).save("photo.png")
    source = """
    kernel void k(global const float4 *flat, read_only image2d_t unsigned_in,
                  read_only image2d_t signed_in, read_only image2d_t made,
                  global float4 *out, write_only image2d_t copy) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        int i = at.y * get_global_size(0) + at.x;
        out[i] = flat[i] + convert_float4(read_imagei(signed_in, at)) + read_imagef(made, at);
        write_imageui(copy, at, read_imageui(unsigned_in, at));
    }"""
    words = [f"{name}=photo.png" for name in ("flat", "unsigned_in", "signed_in")]
    out, copy = run(agoge, source, *words, "made=fill:0.5", results=("out", "copy"))
    np.testing.assert_array_equal(out[..., :3], 2.0 * photo + 0.5)
    np.testing.assert_array_equal(copy, photo, strict=True)


def test_images_of_one_and_three_dimensions_with_a_sampler(agoge):
    source = """
    kernel void k(read_only image1d_t line, read_only image3d_t stack, sampler_t smooth,
                  global float *out) {
        int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
        float between = read_imagef(line, smooth, x + 1.0f).y;
        out[(z * 3 + y) * 4 + x] = read_imagef(stack, (int4)(x, y, z, 0)).x + between;
    }"""
    stack = np.arange(24.0).reshape(2, 3, 4)
    words = ["line=0,10,20,30,40", save("stack", stack), "smooth=linear", "--global", "4x3x2"]
    (out,) = run(agoge, source, *words, "out=like:stack")
    np.testing.assert_allclose(out, stack + [5, 15, 25, 35], rtol=1e-6)


@pytest.mark.parametrize(("text", "key"), [("Hi, 42", "B"), ("text:a.txt", "66"), ("12345", "7")])
def test_symbols_are_entered_as_text(agoge, text, key):
    source = """
    kernel void k(/*symbol*/ global const uchar *in, /*symbol*/ uchar key, global uchar *out) {
        out[get_global_id(0)] = in[get_global_id(0)] ^ key;
    }"""
    (out,) = run(agoge, source, f"in={text}", f"key={key}")
    code = ord(key) if len(key) == 1 else int(key)
    assert bytes(out ^ code).decode() == text.removeprefix("text:")


def test_a_large_copied_buffer_arrives_whole_both_ways(agoge):
    data = np.arange(9_000_001, dtype=np.uint32)
    np.save("data.npy", data)
    agoge.write("flip.cl", "kernel void flip(global uint *v) { v[get_global_id(0)] ^= ~0u; }")
    agoge("run", "flip.cl", "v=data.npy", "--memory", "v=copy-host", "-o", "v=out.npy")
    np.testing.assert_array_equal(np.load("out.npy"), ~data)


def test_text_with_a_dot_is_a_file_only_by_a_known_extension(agoge):
    source = "kernel void k(/*symbol*/ global char *s) { s[get_global_id(0)] += 0; }"
    words = "run", agoge.write("k.cl", source)
    assert agoge.json(*words, "s=example.com")["results"]["s"]["text"] == "example.com"
    assert agoge.json(*words, "s=" + agoge.write("a.txt", "Hi"))["results"]["s"]["text"] == "Hi"
    assert "cannot read 'absent.txt'" in agoge(*words, "s=absent.txt", status=2).stderr


def test_expect_tells_cancellation_from_a_wrong_small_value(agoge):
    source = """kernel void k(global const float *a, global float *out)
        {
            float sum = 0;
            for (int j = 0; j < 64; j++)
                sum += a[get_global_id(0) * 64 + j];
            out[get_global_id(0)] = sum;
        }"""
    a = np.random.default_rng(3).normal(0, 1e5, (4000, 64)).astype(np.float32)
    a[::50, -1] = -a[::50, :-1].sum(1, dtype=float)
    sums = a.sum(1, dtype=float)
    words = ["run", agoge.write("k.cl", source), save("a", a), "--global", 4000, "--expect"]
    agoge(*words, save("out", sums))
    sums[50] += 4
    assert "1 of 4000 values differs" in agoge(*words, save("out", sums), status=1).stderr
