#!/usr/bin/env python3
"""Runs piglit's OpenCL program tests under `gcnsim exec`, and prints a table with a cause for
each file that does not pass. A checker finding counts as a failure."""

import argparse
import collections
import concurrent.futures
import dataclasses
import enum
import json
import os
import pathlib
import re
import subprocess
import sys
import sysconfig

ROOT = pathlib.Path(__file__).resolve().parents[2]
PIGLIT = pathlib.Path("/usr/lib") / sysconfig.get_config_var("MULTIARCH") / "piglit"
FOLDERS = ["tests/cl/program/execute", "generated_tests/cl"]
CHIPS = ["tahiti", "hawaii", "fiji", "vega10"]
SECONDS_PER_FILE = 300

# Why some files fail with clang 19 and rocm-device-libs 5.2, or have a finding. Each was traced in
# clang's output or in the test. They still count as failures.
EXPLANATIONS = {
    r"builtin-(int|long)-abs_diff": "the library subtracts with signed overflow, and LLVM folds it",
    r"vstorea_half-\w+-private": "the library stores 4 halves in room for 3, and LLVM drops that",
    r"call-clobbers-amdgcn": "the test expects v32 to survive a call, as in an older ABI",
    r"bswap\.cl": "two cases run 24 work-items on buffers of 8 elements",
    r"calls\.cl": "it has an instruction that gfx6 and gfx7 lack",
    r"clz-optimizations": "two cases run 34 work-items on buffers of 18 elements",
    r"constant-load": "one kernel stores an int2 in a buffer of one int",
    r"pyrit-wpa-psk": "the kernel stores 40 bytes in a buffer of 32",
}


class Verdict(enum.Enum):
    PASS = "pass"
    FAIL = "fail"
    NOT_BUILT = "not built"
    SKIP = "skip"


@dataclasses.dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    cause: str = ""
    cases_passed: int = 0
    cases: int = 0


def first_match(pattern: str, output: str) -> str:
    match = re.search(pattern, output, re.MULTILINE)
    return " ".join(match[1].split()) if match else ""


def judge(status: int, output: str) -> Outcome:
    records = [json.loads(line) for line in re.findall(r"^PIGLIT: (\{.*\})$", output, re.MULTILINE)]
    result = next((record["result"] for record in records if "result" in record), "crash")
    cases = [case for record in records for case in record.get("subtest", {}).items()]
    failed = [name for name, verdict in cases if verdict == "fail"]
    passed = sum(verdict == "pass" for _, verdict in cases)

    def outcome(verdict: Verdict, cause: str = "") -> Outcome:
        return Outcome(verdict, cause, passed, passed + len(failed))

    if complaint := first_match(r"^gcnsim: (?!warning)(?:findings in kernel .*\n)?(.*)", output):
        return outcome(Verdict.FAIL, complaint)
    if "CL_BUILD_PROGRAM_FAILURE" in output:
        by_clang = first_match(r"\berror: (.*)", output)
        if by_clang:
            return outcome(Verdict.NOT_BUILT, f"clang: {by_clang}")
        return outcome(Verdict.FAIL, first_match(r"Build log for device.*\n.*\n(.*)", output))
    if result == "pass" and status == 0:
        return outcome(Verdict.PASS)
    if result == "skip":
        return outcome(Verdict.SKIP, first_match(r"^(?:>> )?(.*)\n# Result:", output))
    detail = first_match(r"^((?:Expecting|Could not|Failed|Invalid) .*)", output)
    return outcome(Verdict.FAIL, f"{', '.join(failed[:3]) or result}: {detail}")


def run_file(command: list[str], path: pathlib.Path) -> Outcome:
    if re.search(r"\bimage\dd\w*_t\b", path.read_text(errors="replace")):
        return Outcome(Verdict.SKIP, "needs images")
    try:
        done = subprocess.run(
            [*command, str(path)],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=SECONDS_PER_FILE,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return Outcome(Verdict.FAIL, f"no result in {SECONDS_PER_FILE} s")
    return judge(done.returncode, done.stdout.decode(errors="replace"))


def explanations(path: pathlib.Path) -> list[str]:
    return [why for pattern, why in EXPLANATIONS.items() if re.match(pattern, path.name)]


def is_expected(path: pathlib.Path, outcome: Outcome) -> bool:
    return outcome.verdict is Verdict.SKIP or bool(explanations(path))


def describe(chip: str, path: pathlib.Path, outcome: Outcome) -> str:
    line = f"{outcome.verdict.value:9} {chip} {path.name}: {outcome.cause}"
    return "\n          because ".join([line, *explanations(path)])


def find_files(piglit: pathlib.Path, pattern: str) -> list[pathlib.Path]:
    paths = (path for folder in FOLDERS for path in (piglit / folder).rglob("*"))
    tests = (path for path in paths if path.suffix in (".cl", ".program_test"))
    return sorted(path for path in tests if re.search(pattern, path.name))


def run_chip(options: argparse.Namespace, chip: str, files: list[pathlib.Path]) -> list[Outcome]:
    command = [str(options.gcnsim), "exec", "--gpu", chip, *(["--fast"] if options.fast else [])]
    command += ["--", str(options.piglit / "bin/cl-program-tester")]
    outcomes = []
    with concurrent.futures.ThreadPoolExecutor(options.jobs) as pool:
        for path, outcome in zip(files, pool.map(lambda path: run_file(command, path), files)):
            outcomes.append(outcome)
            if outcome.verdict is not Verdict.PASS:
                print(describe(chip, path, outcome), flush=True)
    return outcomes


def pass_rate(outcomes: list[Outcome]) -> float:
    counts = collections.Counter(outcome.verdict for outcome in outcomes)
    return 100 * counts[Verdict.PASS] / max(counts[Verdict.PASS] + counts[Verdict.FAIL], 1)


def print_table(results: dict[str, list[Outcome]]) -> None:
    headings = "".join(f"{verdict.value:>11}" for verdict in Verdict)
    print(f"\n{'chip':10}{headings}{'pass rate':>11}{'cases':>13}")
    for chip, outcomes in results.items():
        counts = collections.Counter(outcome.verdict for outcome in outcomes)
        columns = "".join(f"{counts[verdict]:11}" for verdict in Verdict)
        cases = f"{sum(o.cases_passed for o in outcomes)}/{sum(o.cases for o in outcomes)}"
        print(f"{chip:10}{columns}{pass_rate(outcomes):10.1f}%{cases:>13}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="run the file names that match")
    parser.add_argument("--gcnsim", type=pathlib.Path, default=ROOT / "build/gcnsim")
    parser.add_argument("--piglit", type=pathlib.Path, default=PIGLIT, help="piglit's folder")
    parser.add_argument("--gpu", action="append", help=f"may be repeated (default: {CHIPS})")
    parser.add_argument("--fast", action="store_true", help="use the fast engine")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()

    files = find_files(options.piglit, options.pattern)
    if not files:
        parser.error(f"no test under {options.piglit} matches; is piglit installed?")
    results = {chip: run_chip(options, chip, files) for chip in options.gpu or CHIPS}
    print_table(results)
    return int(any(outcome.verdict is not Verdict.PASS and not is_expected(path, outcome)
                   for outcomes in results.values() for path, outcome in zip(files, outcomes)))


if __name__ == "__main__":
    sys.exit(main())
