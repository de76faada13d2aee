"""`agoge capture` on other people's programs."""

import json
import shutil
import subprocess

import pytest
from test_capture import capture, replay


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
def test_ffmpeg_gives_the_same_frames_and_its_launches_replay(agoge):
    filters = "format=yuv420p,hwupload,unsharp_opencl,sobel_opencl,hwdownload,format=yuv420p"
    words = "-v error -init_hw_device opencl=o:0.0 -filter_hw_device o -f lavfi"
    words += f" -i testsrc=size=64x48 -frames:v 2 -vf {filters} -f framemd5 -"
    plain = subprocess.check_output(["ffmpeg", *words.split()], text=True, stdin=subprocess.DEVNULL)
    done = agoge("capture", "-o", "shots", "--json", "--", "ffmpeg", "-nostdin", *words.split())
    frames, _, report = done.stdout.rstrip().rpartition("\n")

    assert frames == plain
    assert [one["launches"] for one in json.loads(report)["kernels"]] == [6, 6]
    replay(agoge, 2)


def test_the_launches_of_clblast_replay(agoge):
    printed, kernels = capture(
        agoge,
        """
        blas, total, x = c.CDLL("libclblast.so.1"), buffer(np.zeros(1, "f4")), buffer(ramp)
        assert blas.CLBlastSdot(*map(convert, [64, total, 0, x, 0, 1, x, 0, 1, [queue], None])) == 0
        print(read(total, 1)[0])
        """,
    )

    assert float(*printed) == sum(i * i for i in range(64))
    assert sorted(kernels) == ["Xdot", "XdotEpilogue"]
    replay(agoge, 2)
