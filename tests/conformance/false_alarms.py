#!/usr/bin/env python3
"""Runs `gcnsim diff` on every shader and scene in some folders, and prints each alarm.

With no bug injected, an alarm is either a fault of the compiler's or a false one. Files that
`diff` cannot judge, such as those that are unsupported or have no source, are only counted.
"""

import argparse
import collections
import concurrent.futures
import json
import os
import pathlib
import subprocess
import sys
import tempfile

SUFFIXES = {".amber", ".frag", ".spv"}
EXCUSES = ["ill_conditioned", "unspecified", "order_dependent", "own_findings"]
NOT_JUDGED = {2: "bad input or no source", 3: "unsupported", 4: "faults as written"}
FAILURES = {"alarm", "crash", "timeout"}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=pathlib.Path, help="files, or folders of them")
    parser.add_argument("--options", default="", help="more for diff, as --options='--gpu vega10'")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth file")
    parser.add_argument("--start", type=int, default=0, metavar="K", help="beginning with the Kth")
    parser.add_argument("--verbose", action="store_true", help="print every file's outcome")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--timeout", type=float, default=600, metavar="SECONDS")
    parser.add_argument("--gcnsim", type=pathlib.Path,
                        default=pathlib.Path(__file__).resolve().parents[2] / "build" / "gcnsim")
    return parser.parse_args()


def judge(arguments: argparse.Namespace, file: pathlib.Path) -> tuple[str, str]:
    """Returns the outcome, and a line about it."""
    with tempfile.TemporaryDirectory() as folder:
        report = pathlib.Path(folder) / "diff.json"
        command = [arguments.gcnsim, "diff", file, "-o", folder, "--json", report]
        try:
            run = subprocess.run(command + arguments.options.split(), capture_output=True,
                                 text=True, errors="replace", timeout=arguments.timeout)
        except subprocess.TimeoutExpired:
            return "timeout", ""
        if not report.exists():
            return NOT_JUDGED.get(run.returncode, "crash"), run.stderr.partition("\n")[0]
        result = json.loads(report.read_text())
    if run.returncode:
        return "alarm", f"{result['first_bad_pass']} in {result['shader']}: {result['verdict']}"
    excuses = [excuse for excuse in EXCUSES if result[excuse]]
    return ("clean, with notes" if excuses else "clean"), ", ".join(excuses)


def main() -> int:
    arguments = parse_arguments()
    files = [file for path in arguments.paths
             for file in (sorted(path.rglob("*")) if path.is_dir() else [path])
             if file.suffix in SUFFIXES][arguments.start::arguments.every]
    counts: collections.Counter[str] = collections.Counter()
    with concurrent.futures.ThreadPoolExecutor(arguments.jobs) as pool:
        outcomes = pool.map(lambda file: judge(arguments, file), files)
        for file, (outcome, detail) in zip(files, outcomes):
            counts[outcome] += 1
            if outcome in FAILURES or arguments.verbose:
                print(f"{outcome}: {file}: {detail}", flush=True)
    for outcome, count in counts.most_common():
        print(f"{count:5} {outcome}")
    return 1 if not files or FAILURES & counts.keys() else 0


if __name__ == "__main__":
    sys.exit(main())
