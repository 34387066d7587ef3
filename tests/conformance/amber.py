#!/usr/bin/env python3
"""Runs every AmberScript in some folders, and prints how many pass and why each other one does not.

A script passes if `gcnsim run` exits with 0, so a checker's finding counts against it. One that
needs a feature which the chip lacks is left out of that chip's total.
"""

import argparse
import concurrent.futures
import dataclasses
import os
import pathlib
import re
import subprocess
import sys

BUILD = pathlib.Path(__file__).resolve().parents[2] / "build"
STATUS_NAMES = {1: "mismatch", 2: "bad input", 3: "unsupported", 4: "fault"}
FAILURES_HEADER = "gcnsim amber failures 1"


@dataclasses.dataclass(frozen=True)
class Case:
    chip: str
    script: pathlib.Path
    suite: str


@dataclasses.dataclass(frozen=True)
class Outcome:
    case: Case
    verdict: str
    cause: str = ""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=pathlib.Path, help="scripts, or folders of them")
    parser.add_argument("--gpu", nargs="+", default=["fiji"], help="chips (default: fiji)")
    parser.add_argument("-O0", dest="unoptimized", action="store_true")
    parser.add_argument("--max-vgprs", metavar="N")
    parser.add_argument("--fast", action="store_true", help="use the fast engine")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth script")
    parser.add_argument("--failed", action="store_true", help="only those that failed last time")
    parser.add_argument("--failures", type=pathlib.Path, default=BUILD / "amber-failures.txt",
                        help="where the failures are kept for --failed")
    parser.add_argument("--require", type=float, default=98, metavar="PERCENT",
                        help="exit with 1 if fewer pass on a chip (default: 98)")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--timeout", type=float, default=300, metavar="SECONDS")
    parser.add_argument("--gcnsim", type=pathlib.Path, default=BUILD / "gcnsim")
    return parser.parse_args()


def find_cases(arguments: argparse.Namespace) -> list[Case]:
    """A script's suite is the sub-folder that holds it, or else the folder that was named."""
    scripts: list[tuple[pathlib.Path, str]] = []
    for path in arguments.paths:
        for script in sorted(path.rglob("*.amber")) if path.is_dir() else [path]:
            parts = script.relative_to(path).parts
            scripts.append((script, parts[0] if len(parts) > 1 else script.resolve().parent.name))
    cases = [Case(chip, *entry) for chip in arguments.gpu for entry in scripts[::arguments.every]]
    if not arguments.failed:
        return cases
    if not arguments.failures.is_file():
        sys.exit(f"there is no {arguments.failures}: run once without --failed")
    header, *lines = arguments.failures.read_text().split("\n")
    if header != FAILURES_HEADER:
        sys.exit(f"{arguments.failures} is not a list of failures")
    failed = {tuple(line.split("\t")[:2]) for line in lines}
    return [case for case in cases if (case.chip, str(case.script)) in failed]


def find_cause(case: Case, output: str) -> str:
    """The first line that tells of a failure, without the script's path."""
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    return (lines or ["no message"])[0].removeprefix("gcnsim: ").replace(f"{case.script}:", "line ")


def run_case(case: Case, arguments: argparse.Namespace) -> Outcome:
    command = [arguments.gcnsim, "run", case.script, "--gpu", case.chip]
    command += ["-O0"] * arguments.unoptimized + ["--fast", "--threads", "1"] * arguments.fast
    command += ["--max-vgprs", arguments.max_vgprs] if arguments.max_vgprs else []
    try:
        run = subprocess.run(command, capture_output=True, text=True, errors="replace",
                             timeout=arguments.timeout, check=False)
    except subprocess.TimeoutExpired:
        return Outcome(case, "timeout", f"over {arguments.timeout:g} seconds")
    if run.returncode == 0:
        return Outcome(case, "pass")
    cause = find_cause(case, run.stderr or run.stdout)
    if run.returncode == 3 and re.search(r"not supported: \S+ lacks it", cause):
        return Outcome(case, "lacking", cause)
    return Outcome(case, STATUS_NAMES.get(run.returncode, "crash"), cause)


def tally(outcomes: list[Outcome]) -> tuple[int, int]:
    verdicts = [outcome.verdict for outcome in outcomes]
    return verdicts.count("pass"), len(verdicts) - verdicts.count("lacking")


def print_table(outcomes: list[Outcome], chips: list[str], required: float) -> bool:
    """Returns whether enough passed on every chip."""
    suites = sorted({outcome.case.suite for outcome in outcomes})
    print("| chip | " + " | ".join(suites) + " | all | passing | features lacking |")
    print("|---" * (len(suites) + 4) + "|")
    enough = True
    for chip in chips:
        own = [outcome for outcome in outcomes if outcome.case.chip == chip]
        counts = [tally([o for o in own if o.case.suite == suite]) for suite in suites]
        passed, total = tally(own)
        percent = 100 * passed / total if total else 100
        cells = " | ".join(f"{part}/{whole}" for part, whole in [*counts, (passed, total)])
        print(f"| {chip} | {cells} | {percent:.1f}% | {len(own) - total} |")
        enough &= percent >= required
    return enough


def main() -> int:
    arguments = parse_arguments()
    cases = find_cases(arguments)
    if not cases:
        sys.exit("there are no scripts to run")
    with concurrent.futures.ThreadPoolExecutor(arguments.jobs) as pool:
        outcomes = list(pool.map(lambda case: run_case(case, arguments), cases))

    lines = [f"{o.case.chip}\t{o.case.script}\t{o.verdict}\t{o.cause}\n"
             for o in outcomes if o.verdict != "pass"]
    arguments.failures.write_text(FAILURES_HEADER + "\n" + "".join(lines))
    print("".join(lines))
    return 0 if print_table(outcomes, arguments.gpu, arguments.require) else 1


if __name__ == "__main__":
    sys.exit(main())
