#!/usr/bin/env python3
"""Compares the cycles and the results of shaders, as compiled by us and by ACO.

Both run about 256 waves on the accurate engine, with the same seeded inputs. The cycles are those
of the shader's own launch.
"""

import argparse
import dataclasses
import json
import pathlib
import statistics
import subprocess
import tempfile

MOST_DIFFERENT = 0.005

# A compute shader's integer parameters, and the steps that a wave may then take. The first pair
# with which it ends is used.
SIZES = (("16384", "20000"), ("256", "20000"), ("16", "20000"), ("2", "200000"))
STATUS_FAULT = 4


@dataclasses.dataclass
class Result:
    stage: str
    ours: int
    theirs: int
    different: float


def measure(build: pathlib.Path, chip: str, file: pathlib.Path) -> Result | str:
    """Returns the figures, or why there are none."""
    with tempfile.TemporaryDirectory() as folder:
        timeline = pathlib.Path(folder) / "timeline.json"
        for size, steps in SIZES:
            run = subprocess.run(
                [build / "gcnsim", "exec", "--gpu", chip, "--no-checkers", "--timeline", timeline,
                 "--", build / "cycles_bench", file, chip, steps, size],
                capture_output=True, text=True, errors="replace")
            if run.returncode != STATUS_FAULT or run.stdout:
                break
        if run.returncode:
            return run.stderr.strip().split("\n")[0]
        events = json.loads(timeline.read_text())["traceEvents"]
    stage, cycles, different, images = run.stdout.split()[:4]
    launches = [e for e in events if e["ph"] == "X" and e["pid"] == 0 and e["name"] == stage]
    # RADV reads each image back with a dispatch of its own.
    later = int(images) if stage == "compute" else 0
    if len(launches) <= later or not int(cycles):
        return "the shader did not run"
    return Result(stage, int(cycles), launches[-1 - later]["args"]["cycles"], float(different))


def summarize(name: str, results: list[Result]) -> None:
    ratios = [result.ours / result.theirs for result in results]
    if ratios:
        print(f"{name}: {len(ratios)} shaders, geometric mean "
              f"{statistics.geometric_mean(ratios):.3f}, best {min(ratios):.2f}, "
              f"worst {max(ratios):.2f}; the results of "
              f"{sum(result.different > MOST_DIFFERENT for result in results)} differ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=pathlib.Path, help="Vulkan's GLSL, or SPIR-V")
    parser.add_argument("--gpu", default="fiji,cus=4", help="few CUs, so that the work fills them")
    parser.add_argument("--build", type=pathlib.Path,
                        default=pathlib.Path(__file__).resolve().parents[3] / "build")
    arguments = parser.parse_args()
    results = []

    for file in arguments.files:
        result = measure(arguments.build, arguments.gpu, file)
        if isinstance(result, str):
            print(f"{file.name}: left out: {result}", flush=True)
            continue
        results.append(result)
        print(f"{file.name}: {result.ours} / {result.theirs} = {result.ours / result.theirs:.2f}, "
              f"{result.different:.1%} of results differ", flush=True)
    for stage in ("fragment", "vertex", "compute"):
        summarize(stage, [result for result in results if result.stage == stage])
    summarize("all", results)


if __name__ == "__main__":
    main()
