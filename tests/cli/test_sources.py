"""Sources, their headers and their build errors, through a real driver."""

import pytest

KERNEL = "kernel void k(/*out*/ global int *out) { out[0] = VALUE; }\n"


def value_of(agoge, *words):
    return agoge.json("run", *words, "--global", 1)["results"]["out"]["values"][0]


def errors_of(agoge, *words, command="build"):
    report = agoge.json(command, *words, status=3)
    assert report["status"] == "build-error"
    errors = [item for item in report["diagnostics"] if item["severity"] == "error"]
    return [(item["file"], item["line"], item["column"]) for item in errors]


@pytest.mark.parametrize("command", ["build", "run", "args"])
def test_error_has_its_place_and_source_line(agoge, command):
    agoge.write("k.cl", "\nkernel void k(global int *a)\n{\n\ta[0] = oops;\n}\n")
    done = agoge(command, "k.cl", "-DN=1", status=3)
    lines = done.stderr.splitlines()
    assert lines[0].startswith("k.cl:4:9: error: use of undeclared identifier 'oops'")
    assert lines[1:3] == ["    4 | \ta[0] = oops;", "      | \t       ^"]
    assert done.stderr.count("undeclared") == 1
    assert done.stdout == ""


@pytest.mark.parametrize("command", ["build", "args"])
def test_lines_stay_true_around_headers(agoge, command):
    agoge.write("src/unused.h", "\n" * 20)
    agoge.write("src/bad.h", b"\xef\xbb\xbf#pragma once\r\n// caf\xe9\r\nconstant int a = x;")
    agoge.write(
        "src/k.cl",
        b'\xef\xbb\xbf// \xb5m\r\n#if 0\r\n#include "unused.h"\r\n#endif\r\nconstant int b = y;\r\n'
        b'#include "bad.h"\r\n#include "bad.h"\r\nconstant int c = z;\r\n',
    )
    assert errors_of(agoge, "src/k.cl", command=command) == [
        ("src/k.cl", 5, 18),
        ("src/bad.h", 3, 18),
        ("src/k.cl", 8, 18),
    ]


@pytest.mark.parametrize("name", ['a "b" \\ é??-.cl', "input.cl"])
def test_odd_file_names(agoge, name):
    agoge.write(name, "\nconstant int a = x;\n")
    assert errors_of(agoge, name) == [(name, 2, 18)]


def test_missing_header(agoge):
    agoge.write("k.cl", '\n#include "absent.h"\n' + KERNEL)
    assert errors_of(agoge, "k.cl")[0] == ("k.cl", 2, 10)


def test_function_that_is_never_defined(agoge):
    agoge.write("k.cl", "int nobody(void);\n" + KERNEL)
    message = agoge("build", "k.cl", "-DVALUE=nobody()", status=3).stderr
    assert "k.cl:1:5: error: the function 'nobody' is used but never defined" in message


def test_folder_with_a_space_and_an_edited_header(agoge):
    agoge.write("my kernels/k.cl", "#include <outer.h>\n" + KERNEL)
    agoge.write("my headers/outer.h", '#include "deep/inner.h"\n')
    for value in (1, 2):
        agoge.write("my headers/deep/inner.h", f"#define VALUE {value}")
        assert value_of(agoge, "my kernels/k.cl", "-I", "my headers") == value
    assert value_of(agoge, "my kernels/k.cl", "--options", "-I 'my headers'") == 2


def test_header_that_was_first_included_in_a_skipped_branch(agoge):
    agoge.write("once.h", "#pragma once\nconstant int VALUE = 7;\n")
    include = '#include "once.h"\n'
    agoge.write("k.cl", f"#if 0\n{include}#endif\n#if 1\n{include}#endif\n{include}{KERNEL}")
    assert value_of(agoge, "k.cl") == 7


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("#define S(x) #x\n#include S(v_1.h)", []),
        ("#define S(x) #x\n#define X(x) S(x)\n#include X(DIR/v_1.h)", ["-DDIR=."]),
        ("#define S(x) #x\n#define N(n) S(v_ ## n.h)\n#define M(n) N(n)\n#include M(V)", ["-DV=1"]),
        ('#include "sub/outer.h"', []),
    ],
)
def test_no_cache_hides_an_edited_header(agoge, lines, words):
    """A binary is stored by the second build, and used by the third."""
    agoge.write("sub/outer.h", '#include "v_1.h"\n')
    agoge.write("k.cl", f"{lines}\n{KERNEL}")
    for value in (1, 1, 2):
        agoge.write("v_1.h", f"#define VALUE {value}")
        assert value_of(agoge, "k.cl", *words) == value


def test_a_branch_that_replaces_a_given_header_is_not_passed_over(agoge):
    agoge.write("one.h", "#define VALUE 1")
    agoge.write("two.h", "#define VALUE 2")
    agoge.write("k.cl", f'#if 1\n#undef H\n#define H "two.h"\n#endif\n#include H\n{KERNEL}')
    assert "each branch" in agoge("run", "k.cl", '-DH="one.h"', status=3).stderr


def test_has_include_looks_where_include_does(agoge):
    for name in ("src/near.h", "lib/far.h", "here.h"):
        agoge.write(name, "\n")
    questions = [
        '__has_include("near.h")',
        "defined(__has_include) && \\\n __has_include ( <far.h> )",
        '__has_include("here.h")',
        "__has_include(NAME)",
        'HAS("near.h") && !HAS("here.h")',
        "HAS_FAR",
    ]
    head = '#define NAME "near.h"\n#define HAS(x) (__has_include(x))\n'
    head += "#define HAS_FAR __has_include(<far.h>)\n"
    stores = "".join(f"#if {one}\nout[{i}] = 1;\n#endif\n" for i, one in enumerate(questions))
    agoge.write("src/k.cl", f"{head}kernel void k(global int *out) {{\n{stores}}}\n")

    def answers():
        report = agoge.json("run", "src/k.cl", "-I", "lib", "--global", 1, "out=zeros:6")
        return report["results"]["out"]["values"]

    assert answers() == [1, 1, 0, 1, 1, 1]
    (agoge.folder / "src/near.h").unlink()
    assert answers() == [0, 1, 0, 0, 0, 1]


def test_include_next(agoge):
    agoge.write("first/v.h", "#include_next <v.h>\n#define VALUE (BASE + 1)\n")
    agoge.write("second/v.h", "#define BASE 4\n")
    agoge.write("k.cl", "#include <v.h>\n" + KERNEL)
    assert value_of(agoge, "k.cl", "-I", "first", "-I", "second") == 5


def test_utf16_source_and_a_macro_with_spaces_and_quotes(agoge):
    agoge.write("k.cl", KERNEL.encode("utf-16"))
    assert value_of(agoge, "k.cl", "-D", "VALUE=sizeof \"a b\" + ' '") == 4 + 32


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["absent.cl"], "absent.cl"),
        (["folder.cl"], "folder"),
        (["binary.cl"], "binary"),
        (["k.cl", "-D", "VALUE=1\n#error injected"], "line"),
    ],
)
def test_wrong_input(agoge, words, cause):
    agoge.write("folder.cl/k.cl", KERNEL)
    agoge.write("binary.cl", b"\x7fELF\0\0")
    agoge.write("k.cl", KERNEL)
    assert cause in agoge("run", *words, status=2).stderr.split("error: ", 1)[1]


def test_wide_vectors_get_no_warning_on_a_narrow_cpu(agoge):
    source = "kernel void k(global double16 *a) { a[get_global_id(0)] = sqrt(a[0]); }"
    assert (
        agoge("run", agoge.write("k.cl", source), "a=fill:4:1", "--expect", "a=fill:2:1").stderr
        == ""
    )
