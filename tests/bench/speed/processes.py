"""Runs and times programs, and knows which options a build of gcnsim takes."""

import os
import re
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

HERE = Path(__file__).resolve().parent
SOURCES = HERE.parents[2]

Words = Sequence[str | Path | int]


class Failure(Exception):
    """A program failed, or its result is wrong."""


class Unsupported(Exception):
    """This case cannot be run in this way."""


@dataclass(frozen=True)
class Time:
    cpu: float
    elapsed: float = 0


@dataclass(frozen=True)
class Finished:
    output: str
    time: Time  # with that of the children which it waited for
    peak_mib: float


def run(command: Words, variables: Mapping[str, str] = {}, folder: Path | None = None) -> Finished:
    words = [str(word) for word in command]
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            words, env={**os.environ, **variables}, cwd=folder, stdout=output, stderr=errors
        )
        _, status, usage = os.wait4(process.pid, 0)
        elapsed = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            said = (output.read() + errors.read())[-2000:]
            raise Failure(f"{' '.join(words)} ended with status {process.returncode}:\n{said}")
        cpu = usage.ru_utime + usage.ru_stime
        return Finished(output.read(), Time(cpu, elapsed), usage.ru_maxrss / 1024)


@cache
def help_of(build: Path, command: str) -> str:
    return run([build / "gcnsim", command, "--help"]).output


def takes(build: Path, command: str, option: str) -> bool:
    return bool(re.search(rf"^ +{option}\b", help_of(build, command), re.MULTILINE))


def has_host_path(build: Path, name: str) -> bool:
    probe = [str(build / "gcnsim"), "eval", "--host", name, "s_nop 0"]
    return subprocess.run(probe, capture_output=True).returncode == 0


@dataclass(frozen=True)
class Setup:
    """How gcnsim is to run."""

    build: Path
    fast: bool
    jit: str | None = "always"  # None leaves the option out, as does "always" where there is none
    threads: int = 1
    host: str | None = None

    def options(self, command: str) -> list[str]:
        preferred = {"--threads": str(self.threads)}
        required = {"--fast": ""} if self.fast else {}
        if self.jit:
            (preferred if self.jit == "always" else required)["--jit"] = self.jit
        if self.host:
            required["--host"] = self.host
        if not all(takes(self.build, command, option) for option in required):
            raise Unsupported
        offered = {name: preferred[name] for name in preferred if takes(self.build, command, name)}
        return [word for option in (required | offered).items() for word in option if word]

    def command(self, name: str) -> list[str]:
        return [str(self.build / "gcnsim"), name, *self.options(name)]
