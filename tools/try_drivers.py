"""Runs the examples' tests on every device that is present, and prints a table of the outcome."""

import json
import os
import subprocess
import sys
from pathlib import Path

from run_tests import ROOT, side_by_side

SUITE = [
    "tests/cli/test_examples.py",
    "tests/cli/test_apps.py",
    "tests/cli/test_drivers.py::test_own_local_arrays_that_any_device_has_room_for",
]
# A simulator would take hours over the full-size runs.
SMALL_SUITE = [SUITE[0], "-k", "not comment and not no_arguments"]


def try_device(build: Path, device: dict[str, str], options: list[str]) -> tuple[bool, str]:
    """Whether all passed, and pytest's last line."""
    print(f"\n## {device['name']}\n", flush=True)
    env = os.environ | {"AGOGE_BUILD_DIR": str(build), "AGOGE_TEST_DEVICE": device["id"]}
    suite = SMALL_SUITE if device["type"] == "other" else SUITE
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "--tb=short",
        *side_by_side(),
        *suite,
        *options,
    ]
    done = subprocess.run(
        command, cwd=ROOT, env=env, stdout=subprocess.PIPE, text=True, check=False
    )
    print(done.stdout)
    return done.returncode == 0, done.stdout.splitlines()[-1]


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    # Mesa lists no device unless it is asked for one. This is its own, on the CPU.
    os.environ.setdefault("RUSTICL_ENABLE", "llvmpipe")
    listing = subprocess.run(
        [build / "agoge", "devices", "--json"], stdout=subprocess.PIPE, check=False
    )
    if listing.returncode != 0:
        return listing.returncode

    devices = [each for each in json.loads(listing.stdout)["devices"] if each["available"]]
    outcomes = [try_device(build, device, sys.argv[2:]) for device in devices]
    print("| Platform | Driver | Device | Outcome |\n|---|---|---|---|")
    for device, (_, summary) in zip(devices, outcomes, strict=True):
        print(
            f"| {device['platform']} | {device['driver_version']} | {device['name']} | {summary} |"
        )
    return 0 if all(passed for passed, _ in outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
