#!/usr/bin/env python3
"""Prints gcnsim's speed beside PoCL's, Oclgrind's and lavapipe's, all measured in this run.

Ratios are of CPU time on one thread, with compilation left out. The contestants take turns, and
each keeps its best time, so that a busy host harms them alike.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean

HERE = Path(__file__).resolve().parent
SOURCES = HERE.parents[2]

# Each kernel of tests/opencl/kernels, what it stresses, and its scale.
KERNELS = {
    "nbody": ("arithmetic", 8),
    "options": ("exp, log, division", 128),
    "hash": ("integer", 128),
    "orbit": ("f64", 32),
    "mandelbrot": ("divergence", 12),
    "matmul": ("LDS", 4),
    "reduce": ("barriers", 128),
    "histogram": ("atomics", 20),
    "triad": ("streaming", 256),
    "blur": ("stencil", 8),
    "spmv": ("gather", 128),
    "private_sort": ("scratch", 16),
}

# The kinds of kernel at which the fast engine is worst.
WORST_KERNELS = {
    "collatz": ("64-bit divergence", 64),
    "copy": ("wide streaming", 256),
    "pixels": ("byte arithmetic", 64),
}

SCENES = {
    "gyroid.frag": "raymarching",
    "glass.frag": "private array",
    "aurora.frag": "noise",
    "knot.amber": "textured mesh",
    "shadows.amber": "shadow map",
    "island.amber": "small triangles",
}

FAST = "--fast --threads 1"
ACCURATE = "--gpu fiji"
RUNS = 3  # in each turn


@dataclass(frozen=True)
class Time:
    cpu: float
    elapsed: float


Contestant = Callable[[], Time]
Row = dict[str, float]


def output_of(command: list[str], **variables: str) -> list[str]:
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout.split()


def race(contestants: dict[str, Contestant], turns: int) -> dict[str, Time]:
    laps = [{name: run() for name, run in contestants.items()} for _ in range(turns)]
    return {
        name: Time(min(lap[name].cpu for lap in laps), min(lap[name].elapsed for lap in laps))
        for name in contestants
    }


@dataclass(frozen=True)
class Bench:
    build: Path
    turns: int
    quick: bool
    has_avx512: bool

    def opencl(
        self, launcher: list[str], kernel: str, scale: int, runs: int, **variables: str
    ) -> Time:
        witness = [str(self.build / "opencl_witness"), "-s", str(scale), "-r", str(runs), kernel]
        *_, cpu, elapsed = output_of(launcher + witness, **variables)
        return Time(float(cpu), float(elapsed))

    def our_kernel(self, kernel: str, scale: int, options: str) -> Contestant:
        launcher = [str(self.build / "gcnsim"), "exec", *options.split(), "--"]
        return lambda: self.opencl(launcher, kernel, scale, RUNS if "--fast" in options else 1)

    def pocl(self, kernel: str, scale: int) -> Contestant:
        variables = {"OCL_ICD_VENDORS": "pocl.icd", "POCL_MAX_PTHREAD_COUNT": "1"}
        return lambda: self.opencl([], kernel, scale, RUNS + 1, **variables)

    def oclgrind(self, kernel: str) -> Contestant:
        return lambda: self.opencl(["oclgrind", "--num-threads", "1"], kernel, 1, 1)

    def our_scene(self, scene: Path, options: str) -> Contestant:
        frames = RUNS if "--fast" in options else 1
        command = [str(self.build / "frame_time"), str(scene), "640x360", str(frames), options]
        return lambda: Time(*map(float, output_of(command)))

    def lavapipe(self, scene: Path) -> Contestant:
        command = [str(self.build / "lavapipe"), str(scene), "--frames", str(RUNS)]
        return lambda: Time(float(output_of(command, LP_NUM_THREADS="1")[0]) / 1000, 0)

    def compare(self, peer: Contestant, ours: Callable[[str], Contestant]) -> Row:
        contestants = {"peer": peer, "fast": ours(FAST)}
        if not self.quick:
            contestants |= {"accurate": ours(ACCURATE), "two": ours("--fast --threads 2")}
        if self.has_avx512:
            contestants["avx2"] = ours(f"{FAST} --host avx2")
        best = race(contestants, self.turns)
        fast = best["fast"]

        row = {"peer ms": 1000 * best["peer"].cpu, "fast ms": 1000 * fast.cpu}
        row["fast/peer"] = fast.cpu / best["peer"].cpu
        if not self.quick:
            row["accurate/fast"] = best["accurate"].cpu / fast.cpu
            row["two threads"] = fast.elapsed / best["two"].elapsed
        if self.has_avx512:
            row["avx2/avx512"] = best["avx2"].cpu / fast.cpu
        return row

    def kernel_row(self, kernel: str, scale: int) -> Row:
        row = self.compare(
            self.pocl(kernel, scale), lambda options: self.our_kernel(kernel, scale, options)
        )
        if not self.quick:  # Oclgrind can only be given the smallest scale
            ours = self.our_kernel(kernel, 1, FAST)()
            row["Oclgrind/fast"] = self.oclgrind(kernel)().cpu / ours.cpu
        return row

    def scene_row(self, scene: Path) -> Row:
        return self.compare(self.lavapipe(scene), lambda options: self.our_scene(scene, options))

    def growth(self) -> float:
        best = race({str(n): self.our_kernel("hash", 32 * n, FAST) for n in (1, 10)}, self.turns)
        return best["10"].cpu / best["1"].cpu

    def whole_run(self, *arguments: str) -> tuple[Time, float]:
        """The time and the peak MiB of one gcnsim process."""
        start = time.perf_counter()
        process = subprocess.Popen([self.build / "gcnsim", *arguments], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"gcnsim {' '.join(arguments)} failed")
        cpu = usage.ru_utime + usage.ru_stime
        return Time(cpu, time.perf_counter() - start), usage.ru_maxrss / 1024


def print_table(title: str, rows: dict[str, Callable[[], Row]]) -> None:
    def print_line(label: str, cells: list[str]) -> None:
        print(f"| {label:30} |" + "".join(f" {cell:>13} |" for cell in cells), flush=True)

    results: list[Row] = []
    for label, measure in rows.items():
        results.append(measure())
        if len(results) == 1:
            print_line(title, list(results[0]))
            print_line("---", ["--:"] * len(results[0]))
        print_line(label, [f"{value:.2f}" for value in results[-1].values()])
    if results:
        means = {key: geometric_mean(row[key] for row in results) for key in results[0]}
        print_line("geometric mean", [f"{value:.2f}" for value in means.values()])
        print()


def memory_beyond_buffers(bench: Bench, folder: Path) -> float:
    """The most MiB that large runs take, less what their buffers and frames hold."""
    side, mebibytes = 8192, 256
    data = folder / "data.bin"
    with data.open("wb") as file:
        file.truncate(mebibytes << 20)
    copy = [str(SOURCES / "tests/opencl/kernels/copy.cl"), "--grid", str(mebibytes << 16)]
    copy += ["--arg", f"in={data}", "--arg", f"out={folder}/copy.bin:{mebibytes << 20}"]
    frame = [str(HERE / "gradient.frag"), "--size", f"{side}x{side}", "-o", f"{folder}/frame.ppm"]
    runs = [(copy, 2 * mebibytes), (frame, 4 * side * side >> 20)]
    runs.append(([str(HERE / "idle.comp"), "--grid", str(1 << 28)], 0))
    return max(
        bench.whole_run("run", *arguments, *engine.split())[1] - held
        for arguments, held in runs
        for engine in (FAST, ACCURATE)
    )


def print_overheads(bench: Bench) -> None:
    with tempfile.TemporaryDirectory() as folder:
        shader, picture = f"{folder}/shader.bin", f"{folder}/shader.png"
        output_of([str(bench.build / "gcnsim"), "compile", f"{HERE}/gradient.frag", "-o", shader])
        trivial = ["run", shader, "--fast", "--size", "64x64", "-o", picture]
        start_up = race({"run": lambda: bench.whole_run(*trivial)[0]}, 10)["run"]
        memory = memory_beyond_buffers(bench, Path(folder))

    print(f"Ten times the work takes {bench.growth():.1f} times as long.")
    print(
        f"A trivial shader.bin at 64x64 takes {1000 * start_up.elapsed:.1f} ms from start to",
        f"finish, and {1000 * start_up.cpu:.1f} ms of CPU time.",
    )
    print(f"Large grids, buffers and frames need at most {memory:.0f} MiB beyond their own size.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="a pattern that picks rows")
    parser.add_argument("--build", type=Path, default=SOURCES / "build")
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--quick", action="store_true", help="only the fast engine and its peer")
    options = parser.parse_args()

    probe = [options.build / "gcnsim", "eval", "--host", "avx512", "s_nop 0"]
    has_avx512 = subprocess.run(probe, capture_output=True).returncode == 0
    bench = Bench(options.build, options.turns, options.quick, has_avx512)

    def kernel_rows(kernels: dict[str, tuple[str, int]]) -> dict[str, Callable[[], Row]]:
        return {
            f"{name} ({kind})": partial(bench.kernel_row, name, scale)
            for name, (kind, scale) in kernels.items()
            if re.search(options.only, name)
        }

    scenes: dict[str, Callable[[], Row]] = {
        f"{Path(name).stem} ({kind})": partial(bench.scene_row, SOURCES / "shaders" / name)
        for name, kind in SCENES.items()
        if re.search(options.only, name)
    }
    print_table("kernel; the peer is PoCL", kernel_rows(KERNELS))
    print_table("worst case; the peer is PoCL", kernel_rows(WORST_KERNELS))
    print_table("scene; the peer is lavapipe", scenes)
    if not options.only and not options.quick:
        print_overheads(bench)


if __name__ == "__main__":
    main()
