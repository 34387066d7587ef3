#!/usr/bin/env python3
"""Runs `gcnsim diff` on the .ll files of a folder, such as llvm/test/CodeGen/AMDGPU.

Prints each alarm, why entry points were skipped, and the share that was judged. Files that llc does
not compile for the chip are only counted.
"""

import argparse
import collections
import json
import pathlib
import random
import re
import resource
import signal
import statistics
import subprocess
import sys
import tempfile
from typing import Any

BAD_INPUT = 2


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=pathlib.Path)
    parser.add_argument("--gpu", default="gfx900")
    parser.add_argument("--llc", default="llc-22", metavar="COMMAND")
    parser.add_argument("--shuffle", type=int, default=1, metavar="SEED", help="orders the files")
    parser.add_argument("--start", type=int, default=0, metavar="K", help="skip the first K files")
    parser.add_argument("--count", type=int, default=sys.maxsize, metavar="N", help="take N files")
    parser.add_argument("--verbose", action="store_true", help="print each skipped entry point")
    parser.add_argument("--timeout", type=int, default=300, metavar="SECONDS",
                        help="of CPU time, for gcnsim and for each llc")
    parser.add_argument("--gcnsim", type=pathlib.Path,
                        default=pathlib.Path(__file__).resolve().parents[2] / "build" / "gcnsim")
    return parser.parse_args()


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def limit_cpu(seconds: int) -> None:
    """llc inherits the limit, so one that loops for ever is a failure to compile, and is not left running."""
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))


def judge(arguments: argparse.Namespace, file: pathlib.Path) -> list[dict[str, Any]] | None:
    """The file's entry points, or None if llc refuses it. With no report, all count as skipped."""
    with tempfile.TemporaryDirectory() as folder:
        report = pathlib.Path(folder, "report.json")
        command = [arguments.gcnsim, "diff", file, "--gpu", arguments.gpu, "--llc", arguments.llc,
                   "--no-blame", "--json", report]
        run = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False,
                             preexec_fn=lambda: limit_cpu(arguments.timeout))
        if report.exists():
            return list(json.loads(report.read_text())["entry_points"])
    if run.returncode == BAD_INPUT:
        return None
    reason = ("timeout" if run.returncode == -signal.SIGKILL else
              f"status {run.returncode}: {run.stderr.strip()[:200]}")
    names = re.findall(r"^define[^@]*@([^(]*)", file.read_text(errors="replace"), re.MULTILINE)
    return [{"name": name, "verdict": "skipped", "reason": reason} for name in names]


def main() -> int:
    arguments = parse_arguments()
    files = sorted(arguments.folder.glob("*.ll"))
    random.Random(arguments.shuffle).shuffle(files)
    files = files[arguments.start:][:arguments.count]
    reasons: collections.Counter[str] = collections.Counter()
    seconds: list[float] = []
    total = alarms = empty = 0
    for file in files:
        start = children_seconds()
        entries = judge(arguments, file)
        if entries is None:
            continue
        seconds.append(children_seconds() - start)
        total += len(entries)
        for entry in entries:
            if entry["verdict"] == "same":
                empty += not entry["bytes_by_ir"] + entry["bytes_by_builds"]
                continue
            if entry["verdict"] == "skipped":
                reasons[entry["reason"].replace("tried: ", "tried, ").split(":")[0]] += 1
            alarms += entry["verdict"] != "skipped"
            if entry["verdict"] != "skipped" or arguments.verbose:
                print(entry["verdict"], file.name, entry["name"], entry["reason"], flush=True)
    if not total:
        sys.exit(f"llc compiles no entry point in {arguments.folder}")
    for reason, count in reasons.most_common():
        print(f"{count:6} skipped: {reason}")
    judged = total - reasons.total()
    print(f"{len(seconds)} of {len(files)} files compile, with {total} entry points")
    print(f"{judged} judged ({judged / total:.1%}), of which {empty} have no result to compare")
    print(f"{alarms} alarms ({alarms / total:.2%})")
    print(f"CPU seconds for a file: median {statistics.median(seconds):.2f}, most {max(seconds):.1f}")
    return 1 if alarms else 0


if __name__ == "__main__":
    sys.exit(main())
