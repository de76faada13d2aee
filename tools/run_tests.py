"""Runs the C tests and the end-to-end tests of a build, and prints one total."""

import argparse
import importlib.util
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parent.parent

# End-to-end tests that also run under the sanitizers. None of them crashes a kernel on purpose.
CORE_TESTS = [
    "tests/cli/test_examples.py",
    "tests/cli/test_sources.py",
    "tests/cli/test_reports.py",
]

MOST_WORKERS = 8


def side_by_side() -> list[str]:
    """Options for pytest. There is one worker more than cores, since tests often wait."""
    if not importlib.util.find_spec("xdist"):
        return []
    workers = min(len(os.sched_getaffinity(0)) + 1, MOST_WORKERS)
    # This hands out tests one by one. The default's batches leave all slow ones to one worker.
    return [f"--numprocesses={workers}", "--dist=loadgroup"]


@contextmanager
def prebuilding(build: Path, scratch: Path) -> Iterator[None]:
    """Shortens the builds of all programs that start meanwhile; see tests/layer/prebuilder.py."""
    socket = str(scratch / "prebuilder")
    os.environ["XDG_CACHE_HOME"] = str(build / "test-cache")
    command = [sys.executable, str(ROOT / "tests/layer/prebuilder.py"), socket]
    # Compilers print their count of errors there.
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as prebuilder:
        os.environ["PREBUILDER_SOCKET"] = socket
        os.environ["OPENCL_LAYERS"] = str(build / "tests/layer/prebuild.so")
        try:
            yield
        finally:
            prebuilder.terminate()


def tally(passed: int, failed: int, skipped: int, status: int) -> Counter[str]:
    """A program that fails without naming a test still counts as a failure."""
    return Counter(passed=passed, failed=max(failed, int(status != 0)), skipped=skipped)


def run_c_tests(build: Path) -> tuple[Counter[str], str]:
    """Returns Meson's output too, which would get mixed into pytest's if it were printed."""
    log = build / "meson-logs" / "testlog.json"
    log.unlink(missing_ok=True)
    command = ["meson", "test", "-C", str(build), "--no-suite", "end-to-end", "--print-errorlogs"]
    command += ["--num-processes", "1"]
    done = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace", check=False
    )

    passed = failed = skipped = 0
    for line in log.read_text().splitlines() if log.exists() else []:
        program = json.loads(line)
        cases = re.findall(r"^ok .*", program.get("stdout") or "", re.MULTILINE)
        skips = sum("# SKIP" in case for case in cases)
        passed += len(cases) - skips if cases else program["result"] == "OK"
        failed += program["result"] not in ("OK", "SKIP")
        skipped += skips
    return tally(passed, failed, skipped, done.returncode), done.stdout


def run_pytest(files: list[str], scratch: Path) -> Counter[str]:
    report = scratch / "pytest.xml"
    command = [sys.executable, "-m", "pytest", "-q", f"--junitxml={report}", *side_by_side()]
    status = subprocess.call([*command, *files], cwd=ROOT)

    cases = ElementTree.parse(report).findall(".//testcase") if report.exists() else []
    failed = sum(any(part.tag in ("failure", "error") for part in case) for case in cases)
    skipped = sum(case.find("skipped") is not None for case in cases)
    return tally(len(cases) - failed - skipped, failed, skipped, status)


def prepare_sanitizers(scratch: Path) -> None:
    """Reports go to files, since nobody reads the exit status of a helper process."""
    common = f"log_path={scratch / 'sanitizer'}:halt_on_error=1"
    os.environ["ASAN_OPTIONS"] = f"{common}:allocator_may_return_null=1:intercept_tls_get_addr=0"
    os.environ["UBSAN_OPTIONS"] = f"{common}:print_stacktrace=1"
    os.environ["LSAN_OPTIONS"] = f"suppressions='{ROOT}/tools/leaks.supp':print_suppressions=0"
    os.environ["G_SLICE"] = "always-malloc"


def print_sanitizer_reports(scratch: Path) -> Counter[str]:
    texts = [path.read_text(errors="replace") for path in scratch.glob("sanitizer.*")]
    reports = [text for text in texts if "ERROR" in text or "runtime error" in text]
    for report in reports:
        print(report)
    return Counter(failed=len(reports))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=lambda text: Path(text).resolve())
    parser.add_argument("files", nargs="*", type=os.path.abspath, help="run only these")
    parser.add_argument("--sanitized", action="store_true", help="the build has ASan and UBSan")
    options = parser.parse_args()
    os.environ["AGOGE_BUILD_DIR"] = str(options.build)

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if options.sanitized:
            prepare_sanitizers(scratch)
        with prebuilding(options.build, scratch), ThreadPoolExecutor() as pool:
            c_tests = None if options.files else pool.submit(run_c_tests, options.build)
            total = run_pytest(CORE_TESTS if options.sanitized else options.files, scratch)
            if c_tests:
                counts, output = c_tests.result()
                print(output, end="")
                total += counts
        total += print_sanitizer_reports(scratch)

    if total["skipped"]:
        print(f"{total['skipped']} skipped")
    print(f"{total['passed']} passed, {total['failed']} failed")
    return 1 if total["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
