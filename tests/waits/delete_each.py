#!/usr/bin/env python3
"""Deletes each s_waitcnt and s_nop from clang's code in turn, and wants a finding for every one."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

CHIPS = ["gfx600", "gfx700", "gfx803", "gfx900"]
ARGUMENTS = ["in=zeros", "out=/dev/null:4096", "in=zeros", "u32=128"]


def finds_something(gcnsim: str, folder: Path, lines: list[str]) -> bool:
    (folder / "kernel.s").write_text("\n".join(lines))
    command = [gcnsim, "run", "kernel.s", "--grid", "128", "--group", "128"]
    command += [f"--arg={argument}" for argument in ARGUMENTS]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if result.returncode not in (0, 1, 4):
        sys.exit(result.stderr)
    return re.search("^(missing-wait|lds-race)", result.stderr, re.MULTILINE) is not None


def compile_kernel(clang: str, libraries: str, chip: str) -> list[str]:
    source = str(Path(__file__).with_name("kernel.cl"))
    command = [clang, "-x", "cl", "-target", "amdgcn-amd-amdhsa", f"-mcpu={chip}", "-O2", "-S"]
    command += [f"--rocm-device-lib-path={libraries}", source, "-o", "-"]
    return subprocess.check_output(command, text=True).splitlines()


def main() -> int:
    gcnsim, clang, libraries = sys.argv[1:]
    found = {"s_waitcnt": 0, "s_nop": 0}
    missed = 0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "zeros").write_bytes(bytes(4096))
        for chip in CHIPS:
            lines = compile_kernel(clang, libraries, chip)
            if finds_something(gcnsim, folder, lines):
                sys.exit(f"{chip}: a finding in clang's own code")
            for number, line in enumerate(lines):
                mnemonic = (line.split() or [""])[0]
                if mnemonic not in found:
                    continue
                if finds_something(gcnsim, folder, lines[:number] + lines[number + 1 :]):
                    found[mnemonic] += 1
                else:
                    missed += 1
                    print(f"{chip}: no finding without", *lines[number : number + 2])
    print(f"{sum(found.values())} passed, {missed} failed")
    return 1 if missed or not all(found.values()) else 0


if __name__ == "__main__":
    sys.exit(main())
