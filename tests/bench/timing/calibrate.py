#!/usr/bin/env python3
"""Prints the timing model's predictions beside figures that were measured on real cards.

rows.tsv gives each measurement's class, the chip and clock that we assume, our version of its
benchmark (a function of models.py, with arguments), and the reason if it is left out.
"""

import argparse
import csv
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from models import MODELS, Gpu

# The mean error that each class should stay within, in percent.
TARGETS = {"compute": 5, "launch": 5, "lds": 5, "l1": 5, "l2": 15, "dram": 15}


@dataclass(frozen=True)
class Result:
    kind: str
    error: float  # in percent
    left_out: str


def read_table(path: Path) -> dict[str, dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE, restval="")
        return {row["id"]: row for row in rows}


def open_gpu(gcnsim: str, spec: str) -> Gpu:
    name, *overrides = spec.split(",")
    listing = subprocess.check_output([gcnsim, "list", "gpus"], text=True)
    header, *chips = (line.split() for line in listing.splitlines())
    chip = next(dict(zip(header, fields)) for fields in chips if fields[0] == name)
    chip |= dict(override.split("=") for override in overrides)
    return Gpu(gcnsim, spec, int(chip["cus"]), int(chip["mhz"]))


def predict(gcnsim: str, row: dict[str, str]) -> float:
    model, *arguments = shlex.split(row["model"])
    return MODELS[model](open_gpu(gcnsim, row["gpu"]), *arguments)


def compare(gcnsim: str, measurements: dict[str, dict[str, str]], prefix: str) -> list[Result]:
    """A card's rows that follow a baseline row are scaled by it, as their clock is not known."""
    results = []
    scales: dict[tuple[str, str], float] = {}
    print(f"{'row':12} {'class':8} {'measured':>10} {'predicted':>10} {'unit':8} {'error':>7}")
    for name, row in read_table(Path(__file__).parent / "rows.tsv").items():
        if name not in measurements or not name.startswith(prefix):
            continue
        measured, unit = float(measurements[name]["value"]), measurements[name]["unit"]
        series = (row["gpu"], row["model"].split()[0])
        predicted = predict(gcnsim, row) * scales.get(series, 1)
        error = 100 * (predicted / measured - 1)
        if row["class"] == "baseline":
            scales[series] = measured / predicted
        else:
            results.append(Result(row["class"], abs(error), row["left_out"]))
        note = " left out" if row["left_out"] else ""
        figures = f"{measured:10.2f} {predicted:10.2f} {unit:8} {error:+6.1f}%"
        print(f"{name:12} {row['class']:8} {figures}{note}", flush=True)
    return results


def summarise(results: list[Result]) -> bool:
    """Returns whether every class meets its target."""
    met = True
    print(f"\n{'class':8} {'rows':>5} {'mean error':>11} {'target':>7}   with those left out")
    for kind, target in TARGETS.items():
        every = [result for result in results if result.kind == kind]
        kept = [result.error for result in every if not result.left_out]
        if kept:
            met &= mean(kept) <= target
            overall = f"{len(every):3} rows, {mean(result.error for result in every):.1f}%"
            print(f"{kind:8} {len(kept):5} {mean(kept):10.1f}% {target:6}%   {overall}")

    reasons = [result.left_out for result in results if result.left_out]
    print(f"\n{len(reasons)} of {len(results)} rows are left out")
    for reason in dict.fromkeys(reasons):
        print(f"{reasons.count(reason):3}: {reason}")
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measurements", type=Path, help="a table with columns id, value and unit")
    parser.add_argument("--gcnsim", default="build/gcnsim", help="the program to measure")
    parser.add_argument("--only", default="", metavar="PREFIX", help="of the rows' ids")
    arguments = parser.parse_args()
    try:
        results = compare(arguments.gcnsim, read_table(arguments.measurements), arguments.only)
    except (OSError, subprocess.CalledProcessError) as error:
        parser.exit(2, f"{error}\n")
    return 0 if summarise(results) else 1


if __name__ == "__main__":
    sys.exit(main())
