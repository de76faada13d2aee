"""The windows of Bench and Tune."""

import numpy as np

SOURCE = """
#ifndef WORK
#define WORK 2000
#endif
kernel void slow(/*value: iota:4096*/ global const float *a, global float *c)
{
    float y = a[get_global_id(0)];
    for (int i = 0; i < WORK; i++)
        y = y * 0.5f + 1;
    c[get_global_id(0)] = y < -1 || WORK == 1 ? y : a[get_global_id(0)];
}
"""


def open_window(agoge, open_ide, key, title, project=None):
    source = agoge.write("k.cl", SOURCE)
    ide = open_ide(project or source)
    ide.expect("The kernel is")
    ide.keys(key)
    window = ide.wait(lambda: ide.find_windows(f"^{title}$"))[0]
    ide.focus(window)
    return ide


def count_red(ide):
    pixels = np.asarray(ide.screenshot().convert("RGB"), int)
    return int((abs(pixels - [224, 28, 36]).max(axis=2) < 4).sum())


def test_bench_compares_constants(agoge, open_ide):
    ide = open_window(agoge, open_ide, "F9", "Bench")
    ide.expect(r"  slow: [\d.]+ .?s\n.*Bench finished on")
    ide.keys("Tab", "Tab")
    ide.type("WORK=500,1000")
    ide.keys("Return")
    ide.expect(r"WORK=500: [\d.]+ .?s\n.*WORK=1000: [\d.]+ .?s\n.*Bench finished")
    ide.screenshot().save("bench.png")
    ide.keys("ctrl+a")
    ide.type("WORK=5,5")
    ide.keys("Return")
    ide.expect("Bench failed: .*listed twice")


def test_bench_takes_the_constants_of_a_project(agoge, open_ide):
    project = agoge.write("k.agoge", "[project]\nformat=1\nsource=k.cl\nparam.WORK=5,9\n")
    ide = open_window(agoge, open_ide, "F9", "Bench", project)
    ide.expect(r"WORK=5: [\d.]+ .?s\n.*WORK=9: [\d.]+ .?s\n.*Bench finished")

    # Its settings would come back as a draft at the next start.
    ide.focus()
    ide.keys("ctrl+w")
    ide.wait(lambda: ide.title() == "Agoge")
    ide.focus(ide.find_windows("^Bench$")[0])
    ide.keys("alt+a")
    ide.expect("Nothing was applied: k.cl has been closed")


def test_tune_stops_resumes_and_applies(agoge, open_ide):
    ide = open_window(agoge, open_ide, "shift+F9", "Tune")
    red = count_red(ide)
    ide.type("WORK=0,1,500,1000\tlocal == 16 || local == 64")
    ide.keys("Return")
    ide.expect("  default: ")
    ide.keys("alt+t")
    ide.expect("Tune stopped")
    ide.keys("alt+s")
    ide.expect(r"WORK=1 local=\d+: mismatch")
    local = ide.expect(r"Tune finished: WORK=0 local=(\d+) is")[1]
    ide.wait(lambda: count_red(ide) > red + 20)
    ide.screenshot().save("tune.png")

    ide.keys("alt+a")
    ide.expect("Applied WORK=0")
    ide.keys("Escape")
    ide.focus()
    line = ide.copy("ctrl+shift+c")
    assert "-D WORK=0" in line
    assert f"--local {local}" in line


def test_a_kernel_can_run_as_written_but_a_project_does_not_keep_that(agoge, open_ide):
    agoge.write("k.cl", SOURCE)
    ide = open_ide(agoge.write("k.agoge", "[project]\nformat=1\nsource=k.cl\n"))
    ide.expect("The kernel is")
    ide.keys("ctrl+4", *["Tab"] * 15, "space")
    ide.wait(lambda: "--as-written" in ide.copy("ctrl+shift+c"))
    ide.keys("F5")
    ide.expect("Run finished")

    ide.keys("ctrl+shift+p")
    ide.expect("Saved the project")
    assert "as-written" not in (agoge.folder / "k.agoge").read_text()
