#!/usr/bin/env python3
"""Prints the timing model's predictions beside figures that were measured on real cards.

rows.tsv gives each measurement's class, the chip and clock that we assume, our version of its
benchmark (a function of models.py, with arguments), and the reason if it is left out. A reason that
starts with "baseline" makes the row the scale for the card's later runs of that benchmark. A row's
family is its id up to the dash.
"""

import argparse
import csv
import math
import shlex
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from fitting import ACTS_ON, BEARS_ON, Constant, Errors, Settings, derivatives, fit
from models import MODELS
from simulator import Gpu, listing

# In percent: the mean error over classes, and that of the worst class.
MEAN_TARGET, CLASS_TARGET = 8, 15


@dataclass(frozen=True)
class Row:
    name: str
    kind: str
    gpu: str
    model: str
    left_out: str
    measured: float
    unit: str

    @property
    def family(self) -> str:
        return self.name.split("-")[0]


def read_table(path: Path) -> dict[str, dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE, restval="")
        return {row["id"]: row for row in rows}


def read_rows(path: Path, prefixes: tuple[str, ...]) -> list[Row]:
    measurements = read_table(path)
    return [
        Row(name, row["class"], row["gpu"], row["model"], row["left_out"],
            float(measurements[name]["value"]), measurements[name]["unit"])
        for name, row in read_table(Path(__file__).parent / "rows.tsv").items()
        if name in measurements and (name.startswith(prefixes) or row["class"] in prefixes)
    ]  # fmt: skip


def predict(gcnsim: str, row: Row, settings: Settings) -> float:
    """Settings that cannot move the row are left off, so that an earlier run serves."""
    model, *arguments = shlex.split(row.model)
    overrides = [f"{name}={value}" for name, value in settings.items() if bears_on(name, row)]
    return MODELS[model](Gpu(gcnsim, ",".join([row.gpu, *overrides])), *arguments)


def bears_on(constant: str, row: Row) -> bool:
    chip = row.gpu.split(",")[0]
    return chip in ACTS_ON.get(constant, {chip}) and row.kind in BEARS_ON.get(constant, [row.kind])


def compare(gcnsim: str, rows: list[Row], settings: Settings, quiet: bool = False) -> Errors:
    errors = {}
    scales: dict[tuple[str, str], float] = {}
    with ThreadPoolExecutor() as pool:
        for row, predicted in zip(rows, pool.map(lambda r: predict(gcnsim, r, settings), rows)):
            series = (row.gpu, row.model.split()[0])
            ratio = predicted * scales.get(series, 1) / row.measured
            if row.left_out.startswith("baseline"):
                scales[series] = 1 / ratio
            errors[row.name] = math.log(ratio)
            if not quiet:
                figures = f"{row.measured:10.2f} {ratio * row.measured:10.2f} {row.unit:8}"
                note = " left out" if row.left_out else ""
                print(f"{row.name:14} {row.kind:8} {figures} {ratio - 1:+7.1%}{note}", flush=True)
    return errors


def class_means(rows: list[Row], errors: Errors) -> dict[str, float]:
    return {
        kind: mean(100 * abs(math.expm1(errors[row.name])) for row in rows if row.kind == kind)
        for kind in dict.fromkeys(row.kind for row in rows)
    }


def summarise(title: str, rows: list[Row], errors: Errors) -> bool:
    """Returns whether the targets are met."""
    kept = [row for row in rows if not row.left_out] or rows
    means, with_all = class_means(kept, errors), class_means(rows, errors)

    print(f"\n{title}\n{'class':8} {'rows':>5} {'error':>7} {'all rows':>9} {'error':>7}")
    for kind, error in means.items():
        counts = [sum(row.kind == kind for row in some) for some in (kept, rows)]
        print(f"{kind:8} {counts[0]:5} {error:6.1f}% {counts[1]:9} {with_all[kind]:6.1f}%")
    overall = mean(means.values())
    print(f"{'mean':8} {len(kept):5} {overall:6.1f}% {len(rows):9} {mean(with_all.values()):6.1f}%")
    for reason, count in Counter(row.left_out for row in rows if row.left_out).items():
        print(f"{count:3} left out: {reason}")
    return overall <= MEAN_TARGET and max(means.values()) <= CLASS_TARGET


def can_be_fitted(row: Row) -> bool:
    """The source of the fill rates warns against it. Our kernel for wide vectors is inferred from
    their own figures. Tahiti's strided writes are chaotic, and so have no derivatives."""
    is_wide = row.model.startswith("bandwidth") and row.kind == "strided"
    is_chaotic = (row.gpu, row.model) == ("tahiti", "sweep write strided")
    return not (row.left_out or row.kind == "fill" or is_wide or is_chaotic)


def weights_of(rows: list[Row]) -> Errors:
    """Each row counts as it does in the mean over classes."""
    sizes = Counter(row.kind for row in rows if not row.left_out)
    return {row.name: 1 / sizes[row.kind] for row in rows if can_be_fitted(row)}


def hold_out(gcnsim: str, rows: list[Row], errors: Errors) -> Errors:
    """Runs each family with the constants that all the others give."""
    constants = [
        Constant(name, int(row["value"]), int(row["guess"]))
        for name, row in listing(gcnsim, "timing").items()
        if row["origin"] == "fitted"
    ]
    fitted = [row for row in rows if row.kind != "fill"]
    slopes = derivatives(constants, errors, lambda moved: compare(gcnsim, fitted, moved, True))
    print("\nfitted to all:", fit(constants, errors, slopes, weights_of(rows)))
    held: Errors = {}
    for family in dict.fromkeys(row.family for row in rows):
        others = [row for row in rows if row.family != family]
        settings = fit(constants, errors, slopes, weights_of(others))
        print(f"\nfitted without {family}:", settings)
        held |= compare(gcnsim, [row for row in rows if row.family == family], settings)
    return held


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measurements", type=Path, help="a table with columns id, value and unit")
    parser.add_argument("--gcnsim", type=Path, default="build/gcnsim", help="the program to measure")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--only", default="", metavar="NAME,...", help="classes, or prefixes of ids")
    choice.add_argument("--hold-out", action="store_true", help="refit without each family in turn")
    parser.add_argument("--set", default="", metavar="NAME=VALUE,...", help="of gcnsim list timing")
    arguments = parser.parse_args()
    if arguments.set and arguments.hold_out:
        parser.error("--hold-out chooses the constants itself")
    gcnsim = str(arguments.gcnsim.resolve())
    try:
        pairs = (pair.split("=") for pair in arguments.set.split(",") if pair)
        rows = read_rows(arguments.measurements, tuple(arguments.only.split(",")))
        print(f"{'row':14} {'class':8} {'measured':>10} {'predicted':>10} {'unit':8} {'error':>7}")
        errors = compare(gcnsim, rows, {name: int(value) for name, value in pairs})
        met = summarise("With the constants as they are", rows, errors)
        if arguments.hold_out:
            summarise("With each family held out", rows, hold_out(gcnsim, rows, errors))
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        parser.exit(2, f"{error}\n")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
