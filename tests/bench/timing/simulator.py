"""Runs the benchmarks' kernels and scenes on a simulated chip."""

import hashlib
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from string import Template

HERE = Path(__file__).parent
MIB = 1 << 20


@cache
def listing(gcnsim: str, topic: str) -> dict[str, dict[str, str]]:
    """The table that `gcnsim list` prints, by name and then by column."""
    text = subprocess.check_output([gcnsim, "list", topic], text=True)
    header, *rows = (line.split() for line in text.splitlines())
    return {row[0]: dict(zip(header, row)) for row in rows}


def remembered(gcnsim: str, inputs: object, run: Callable[[], int]) -> int:
    """Results are kept beside the program until it is rebuilt, so an interrupted run resumes."""
    key = repr((Path(gcnsim).stat().st_mtime_ns, inputs)).encode()
    path = Path(gcnsim).with_name("calibration") / hashlib.sha256(key).hexdigest()
    if path.exists() and (text := path.read_text()):
        return int(text)
    result = run()
    path.parent.mkdir(exist_ok=True)
    path.write_text(str(result))
    return result


def simulate(gcnsim: str, spec: str, suffix: str, source: str, size: int, *options: str) -> int:
    command = [gcnsim, "run", "source" + suffix, "--gpu", spec, "--no-checkers", *options]
    command += ["--json", "report.json"]

    def run() -> int:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "source" + suffix).write_text(source)
            with Path(folder, "zeros.bin").open("wb") as zeros:
                zeros.truncate(size)
            subprocess.run(command, check=True, cwd=folder, stdout=subprocess.DEVNULL)
            return int(json.loads(Path(folder, "report.json").read_text())["cycles"])

    return remembered(gcnsim, (command, source, size), run)


@dataclass(frozen=True)
class Gpu:
    """A chip, and the program that simulates it."""

    gcnsim: str
    spec: str

    def setting(self, name: str) -> int:
        chip, *overrides = self.spec.split(",")
        changed = dict(override.split("=") for override in overrides)
        return int((listing(self.gcnsim, "gpus")[chip] | changed)[name])

    @property
    def cus(self) -> int:
        return self.setting("cus")

    def with_cus(self, cus: int) -> "Gpu":
        return replace(self, spec=f"{self.spec},cus={cus}")

    def nanoseconds(self, cycles: float) -> float:
        return cycles * 1000 / self.setting("mhz")

    def cycles(
        self,
        kernel: str,
        macros: dict[str, object],
        *,
        groups: int = 1,
        group: int = 64,
        n: int = 0,
        size: int = MIB,
    ) -> int:
        """Runs kernels/KERNEL.cl on `size` zero bytes and the number n."""
        defines = "".join(f"#define {name} {value}\n" for name, value in macros.items())
        source = defines + (HERE / "kernels" / f"{kernel}.cl").read_text()
        options = ["--grid", str(groups * group), "--group", str(group)]
        options += ["--arg", "in=zeros.bin", "--arg", f"u32={n}"]
        return simulate(self.gcnsim, self.spec, ".cl", source, size, *options)

    def scene_cycles(self, scene: str, values: dict[str, object]) -> int:
        source = Template((HERE / "kernels" / f"{scene}.amber").read_text()).safe_substitute(values)
        return simulate(self.gcnsim, self.spec, ".amber", source, 0)

    def period(self, kernel: str, size: int, n: int, grid: object, group: object, *more: str) -> float:
        """The microseconds from one run of kernels/KERNEL.cl to the next, when they are queued."""
        source = HERE / "kernels" / f"{kernel}.cl"
        command = [self.gcnsim, "exec", "--gpu", self.spec, "--no-checkers", "--", sys.executable]
        command += [str(HERE / "back_to_back.py"), str(source)]
        command += [*map(str, (size, n, grid, group)), "run", *more]
        inputs = (command, source.read_text())
        return remembered(self.gcnsim, inputs, lambda: int(subprocess.check_output(command))) / 1000
