#!/usr/bin/env python3
"""Prints gcnsim's speed beside PoCL's, lavapipe's and llvmpipe's, all measured in this run.

Figures are of CPU time on one thread. The contestants take turns, and each keeps its best time, so
that a busy host harms them alike. docs/performance.md explains the tables and the columns.
"""

import argparse
import math
import os
import re
import sys
import tempfile
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from cases import x_server
from columns import GROUPS, Column, Contestant, all_contestants, missing_for, race
from overheads import print_overheads
from processes import SOURCES, Failure
from rows import Table, held_out_tables, tables

TABLES = "kernels, scenes, radv, api, glmark2, run, diff, test, view"

Row = dict[Column, float]


def print_line(label: str, cells: Iterable[str], columns: list[Column]) -> None:
    padded = (f" {cell:>{max(len(column.heading), 13)}} |" for cell, column in zip(cells, columns))
    print(f"| {label:36} |{''.join(padded)}", flush=True)


def summarize(results: dict[str, Row], column: Column) -> tuple[str, str, str]:
    """The geometric mean, the worst figure, and the row that has it."""
    figures = {
        label: row[column]
        for label, row in results.items()
        if not math.isnan(row.get(column, math.nan))
    }
    if not figures:
        return "", "", ""
    worst = (min if column.is_speed_up else max)(figures, key=figures.__getitem__)
    return f"{geometric_mean(figures.values()):.2f}", f"{figures[worst]:.2f}", worst.split()[0]


def print_summary(results: dict[str, Row], columns: list[Column]) -> None:
    lines = zip(*(summarize(results, column) for column in columns))
    for label, cells in zip(("geometric mean", "worst", "which is"), lines):
        print_line(label, cells, columns)
    print()


@dataclass
class Bench:
    build: Path
    columns: list[Column]
    contestants: dict[str, Contestant]
    turns: int
    failures: int = 0

    def measure(self, table: Table, label: str) -> Row:
        """A row that fails is reported, and has no figures."""
        try:
            with tempfile.TemporaryDirectory() as folder:
                case = table.rows[label](self.build, Path(folder))
                best = race(case, self.contestants, self.turns)
        except Failure as failure:
            print(f"{label} FAILED, and is in no mean: {failure}", file=sys.stderr, flush=True)
            self.failures += 1
            return {}
        return {column: value for column in self.columns if (value := column.value(best))}

    def print_table(self, table: Table, labels: list[str]) -> None:
        results: dict[str, Row] = {}
        shown: list[Column] = []
        for label in labels:
            if not (row := self.measure(table, label)):
                continue
            if not results:
                shown = list(row)
                print_line(table.title, (column.heading for column in shown), shown)
                print_line("---", ["--:"] * len(shown), shown)
            results[label] = row
            print_line(label, (f"{row.get(column, math.nan):.2f}" for column in shown), shown)
        if results:
            print_summary(results, shown)


def make_parser() -> argparse.ArgumentParser:
    def folder(text: str) -> Path:
        return Path(text).resolve()

    def positive(text: str) -> int:
        if int(text) < 1:
            raise ValueError
        return int(text)

    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("only", nargs="?", default="", help="a pattern that picks rows")
    add("--tables", metavar="A,B", help=TABLES)
    add("--columns", metavar="A,B", help=", ".join(GROUPS))
    add("--quick", action="store_true", help="short for --tables kernels,scenes --columns peer")
    add("--held-out", action="store_true", help="run the held-out rows in place of the others")
    add("--overheads", action="store_true", help="measure only start-up, memory and growth")
    add("--against", type=folder, metavar="FOLDER", help="another build, for the default engine")
    add("--build", type=folder, metavar="FOLDER", default=SOURCES / "build")
    add("--turns", type=positive, help="the default is 3, or 2 with --quick")
    add("--long", type=positive, default=100, metavar="N", help="launches or frames of a long run")
    return parser


def choose(text: str, known: Iterable[str], parser: argparse.ArgumentParser) -> list[str]:
    for name in text.split(","):
        if name not in known:
            parser.error(f"{name!r} is none of {', '.join(known)}")
    return text.split(",")


def choose_columns(options: argparse.Namespace, parser: argparse.ArgumentParser) -> list[Column]:
    missing = {group: missing_for(group, options.build, options.against) for group in GROUPS}
    if options.columns or options.quick:
        groups = choose(options.columns or "peer", GROUPS, parser)
        groups += ["against"] if options.against else []
    else:
        groups = [group for group in GROUPS if not missing[group]]
    for group in groups:
        if missing[group]:
            parser.error(f"the columns {group!r} need {missing[group]}")
    return list(dict.fromkeys(column for group in groups for column in GROUPS[group]))


def print_tables(options: argparse.Namespace, parser: argparse.ArgumentParser, turns: int) -> int:
    """Returns how many rows failed."""
    known = (held_out_tables if options.held_out else tables)(options.build)
    usual = "kernels,scenes" if options.quick else ",".join(known)
    labels = {
        name: [label for label in known[name].rows if re.search(options.only, label)]
        for name in choose(options.tables or usual, known, parser)
    }
    if not any(labels.values()):
        parser.error(f"no row matches {options.only!r}")

    columns = choose_columns(options, parser)
    wanted = {name for column in columns for name in column.contestants()}
    everyone = all_contestants(options.build, options.against, options.long)
    contestants = {name: contestant for name, contestant in everyone.items() if name in wanted}
    bench = Bench(options.build, columns, contestants, turns)
    with x_server() if labels.get("glmark2") else nullcontext():
        for name in labels:
            bench.print_table(known[name], labels[name])
    return bench.failures


def main() -> None:
    parser = make_parser()
    options = parser.parse_args()
    turns = options.turns or (2 if options.quick else 3)
    os.environ.pop("GCNSIM_CACHE", None)  # it would override the empty caches

    failures = 0 if options.overheads else print_tables(options, parser, turns)
    picks = (options.only, options.tables, options.columns, options.quick, options.held_out)
    if options.overheads or not any(picks):
        with tempfile.TemporaryDirectory() as folder:
            print_overheads(options.build, Path(folder), turns)
    if failures:
        raise Failure(f"{failures} of the rows failed")


if __name__ == "__main__":
    try:
        main()
    except (Failure, FileNotFoundError) as problem:
        sys.exit(str(problem))
