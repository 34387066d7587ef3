#!/usr/bin/env python3
"""Compares the cycles and the pictures of fragment shaders, as compiled by us and by ACO.

Both draw one triangle of 128x128 pixels on the accurate engine, with the same seeded inputs. The
cycles are those of the pixel shader's launch.
"""

import argparse
import json
import pathlib
import statistics
import subprocess
import tempfile

MAX_STEPS = "200000"
MOST_DIFFERENT_PIXELS = 0.005


def measure(build: pathlib.Path, chip: str, file: pathlib.Path) -> tuple[int, int, float] | str:
    """Returns our cycles, ACO's, and the share of pixels that differ; or why there are none."""
    with tempfile.TemporaryDirectory() as folder:
        timeline = pathlib.Path(folder) / "timeline.json"
        run = subprocess.run(
            [build / "gcnsim", "exec", "--gpu", chip, "--no-checkers", "--timeline", timeline, "--",
             build / "cycles_bench", file, chip, MAX_STEPS],
            capture_output=True, text=True, errors="replace")
        if run.returncode:
            return run.stderr.strip().split("\n")[0]
        events = json.loads(timeline.read_text())["traceEvents"]
    launches = [e for e in events if e["ph"] == "X" and e["pid"] == 0 and e["name"] == "fragment"]
    cycles, different = run.stdout.split()[:2]
    if not launches or not int(cycles):
        return "no pixel shader ran"
    return int(cycles), launches[-1]["args"]["cycles"], float(different)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=pathlib.Path, help="Vulkan's GLSL, or SPIR-V")
    parser.add_argument("--gpu", default="fiji,cus=4", help="few CUs, so that the frame fills them")
    parser.add_argument("--build", type=pathlib.Path,
                        default=pathlib.Path(__file__).resolve().parents[3] / "build")
    arguments = parser.parse_args()
    ratios = []
    mismatches = 0

    for file in arguments.files:
        result = measure(arguments.build, arguments.gpu, file)
        if isinstance(result, str):
            print(f"{file.name}: left out: {result}", flush=True)
            continue
        ours, theirs, different = result
        ratios.append(ours / theirs)
        mismatches += different > MOST_DIFFERENT_PIXELS
        print(f"{file.name}: {ours} / {theirs} = {ratios[-1]:.2f}, {different:.1%} of pixels differ",
              flush=True)
    if ratios:
        print(f"{len(ratios)} shaders: geometric mean {statistics.geometric_mean(ratios):.3f}, "
              f"worst {max(ratios):.2f}; {mismatches} pictures differ")


if __name__ == "__main__":
    main()
