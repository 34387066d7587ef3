"""A class for each way into gcnsim. An object is one row of a table."""

import os
import re
import shutil
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from processes import Failure, Setup, Time, Unsupported, Words, help_of, run

POCL = {"OCL_ICD_VENDORS": "pocl.icd", "POCL_MAX_PTHREAD_COUNT": "1"}
LLVMPIPE = {"LIBGL_ALWAYS_SOFTWARE": "1", "LP_NUM_THREADS": "1"}
FRAME_SIZE = "640x360"  # of a lone shader; a scene has its own

# Counted runs in one process. One more comes first, to compile and translate.
RUNS, ACCURATE_RUNS, SMALL_RUNS = 3, 1, 20

# As in `lavapipe --compare`.
TOLERANCE, LEAST_MATCH = 2, 0.995


def counted_runs(setup: Setup) -> int:
    return RUNS if setup.fast else ACCURATE_RUNS


def last_times(output: str) -> Time:
    *_, cpu, elapsed = output.split()
    return Time(float(cpu), float(elapsed))


def mesa_launcher(setup: Setup) -> list[str]:
    if "Vulkan" not in help_of(setup.build, "exec"):
        raise Unsupported
    return [*setup.command("exec"), "--"]


@dataclass
class Case(ABC):
    programs: Path  # the build that has the host programs
    folder: Path  # empty at first, and removed after the row

    def peer(self) -> Time:
        """One launch or frame on the native driver, without compilation."""
        raise Unsupported

    @abstractmethod
    def steady(self, setup: Setup) -> Time:
        """The same on gcnsim. The result is checked."""

    @abstractmethod
    def command(self, setup: Setup, repeats: int) -> Words:
        """A process that does so many launches or frames."""

    def whole(self, setup: Setup, repeats: int) -> Time:
        """That process, with no translation in the cache. What clang and Mesa compile is there."""
        command = self.command(setup, repeats)
        untranslated, cache = self.folder / "untranslated", self.folder / "cache"
        if not untranslated.exists():
            untranslated.mkdir()
            self.fill_cache(setup, untranslated)
        shutil.rmtree(cache, ignore_errors=True)
        shutil.copytree(untranslated, cache)
        return run(command, {"XDG_CACHE_HOME": str(cache)}, self.folder).time

    def fill_cache(self, setup: Setup, cache: Path) -> None:
        command = self.command(replace(setup, fast=True, jit="never"), 1)
        run(command, {"XDG_CACHE_HOME": str(cache)}, self.folder)


@dataclass
class Kernel(Case):
    """`gcnsim exec` with OpenCL, beside PoCL."""

    name: str
    scale: int

    def witness(self, runs: int, *options: str | Path) -> Words:
        return [self.programs / "opencl_witness", "-s", self.scale, "-r", runs, *options, self.name]

    def reference(self) -> Path:
        return self.folder / f"pocl-{self.scale}"

    def small(self) -> "Kernel":
        return replace(self, scale=1)

    def peer(self) -> Time:
        self.reference().mkdir(exist_ok=True)
        runs = SMALL_RUNS if self.scale == 1 else RUNS
        return last_times(run(self.witness(1 + runs, "-o", self.reference()), POCL).output)

    def oclgrind(self) -> Time:
        return last_times(run(["oclgrind", "--num-threads", 1, *self.witness(1)]).output)

    def steady(self, setup: Setup) -> Time:
        if not self.reference().exists():
            self.peer()
        runs = SMALL_RUNS if self.scale == 1 else counted_runs(setup)
        witness = self.witness(1 + runs, "-c", self.reference())
        return last_times(run([*setup.command("exec"), "--", *witness]).output)

    def command(self, setup: Setup, repeats: int) -> Words:
        return [*setup.command("exec"), "--", *self.witness(repeats)]


@dataclass
class Drawn(Case):
    """A fragment shader or a scene, beside lavapipe."""

    scene: Path
    approved: set[bytes] = field(default_factory=set)

    def vulkan(self, frames: int) -> Words:
        timed = ["--frames", str(frames)] if frames else []
        return [self.programs / "lavapipe", self.scene, *timed]

    def time_vulkan(self, command: Words, picture: str) -> Time:
        output = run([*command, "-o", picture], {"LP_NUM_THREADS": "1"}, self.folder).output
        return Time(float(output.split()[0]) / 1000)

    def peer(self) -> Time:
        return self.time_vulkan(self.vulkan(RUNS), "lavapipe.ppm")

    def check_picture(self) -> None:
        picture, reference = self.folder / "ours.ppm", self.folder / "lavapipe.ppm"
        if not reference.exists():
            self.peer()
        ours = picture.read_bytes()
        picture.unlink()
        if ours not in self.approved and not pictures_match(ours, reference.read_bytes()):
            raise Failure(f"the picture of {self.scene} is not lavapipe's")
        self.approved.add(ours)


def pictures_match(ours: bytes, theirs: bytes) -> bool:
    """Takes two PPM files."""
    (*our_header, our_pixels), (*header, pixels) = (file.split(b"\n", 3) for file in (ours, theirs))
    pairs = enumerate(zip(our_pixels, pixels))
    wrong = {index // 3 for index, (a, b) in pairs if a != b and abs(a - b) > TOLERANCE}
    return our_header == header and len(wrong) <= (1 - LEAST_MATCH) * len(pixels) / 3


class Scene(Drawn):
    """Our own compiler and driver: `gcnsim run` for one frame, and frame_time for more."""

    def frame_time(self, setup: Setup, frames: int) -> Words:
        options = " ".join(setup.options("run"))
        return [setup.build / "frame_time", self.scene, FRAME_SIZE, frames, options]

    def steady(self, setup: Setup) -> Time:
        command = self.frame_time(setup, counted_runs(setup))
        if setup.build != self.programs:  # its simulator is linked in, and it may save no picture
            return last_times(run(command).output)
        output = run([*command, "ours.ppm"], folder=self.folder).output
        self.check_picture()
        return last_times(output)

    def command(self, setup: Setup, repeats: int) -> Words:
        if repeats == 1:
            return [*setup.command("run"), self.scene, "-o", "run.ppm"]
        return self.frame_time(setup, repeats - 1)

    def fill_cache(self, setup: Setup, cache: Path) -> None:
        pass


class Library(Drawn):
    """gcnsim_draw, of the C API."""

    def command(self, setup: Setup, repeats: int) -> Words:
        program = ["env", f"LD_LIBRARY_PATH={setup.build}", str(self.programs / "api_time")]
        options = " ".join(setup.options("run"))
        return [*program, self.scene, FRAME_SIZE, max(repeats - 1, 1), options]

    def steady(self, setup: Setup) -> Time:
        command = self.command(setup, 1 + counted_runs(setup))
        output = run([*command, "ours.ppm"], folder=self.folder).output
        self.check_picture()
        return last_times(output)


class Radv(Drawn):
    """`gcnsim exec` with RADV, under the Vulkan program that is also given to lavapipe."""

    def command(self, setup: Setup, repeats: int) -> Words:
        return [*mesa_launcher(setup), *self.vulkan(repeats - 1), "--device", "RADV"]

    def steady(self, setup: Setup) -> Time:
        time = self.time_vulkan(self.command(setup, 1 + counted_runs(setup)), "ours.ppm")
        self.check_picture()
        return time


@contextmanager
def x_server() -> Iterator[None]:
    """A display for the programs that are started meanwhile."""
    command = "Xvfb -displayfd 1 -nolisten tcp -noreset -screen 0 1024x768x24".split()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        try:
            os.environ["DISPLAY"] = f":{int(server.stdout.readline())}"
            yield
        finally:
            server.terminate()


@dataclass
class Glmark(Case):
    """`gcnsim exec` with radeonsi, beside llvmpipe. It needs an X server."""

    benchmark: str
    frames: int
    validated: set[Setup] = field(default_factory=set)

    def glmark2(self, *lengths: int) -> Words:
        options = f"--off-screen --size {FRAME_SIZE} --frame-end finish --results cpu".split()
        return ["glmark2", *options, *(f"-b{self.benchmark}:nframes={n}" for n in lengths)]

    def time_frame(self, launcher: Words, frames: int, variables: dict[str, str]) -> Time:
        """Each run of the scene loads its shaders again, so that of one frame is subtracted."""
        lengths = [1, 1, 1, 1 + frames]
        output = run([*launcher, *self.glmark2(*lengths)], variables).output
        means = re.findall(r"User: ([\d.]+) ms, System: ([\d.]+) ms", output)
        if len(means) != len(lengths):
            raise Failure(f"glmark2 did not time {self.benchmark}:\n{output}")
        *single, whole = (n * sum(map(float, mean)) for n, mean in zip(lengths, means))
        if whole <= min(single):
            raise Failure(f"{self.benchmark} needs more than {frames} frames to be timed")
        return Time((whole - min(single)) / frames / 1000)

    def peer(self) -> Time:
        return self.time_frame([], self.frames, LLVMPIPE)

    def steady(self, setup: Setup) -> Time:
        launcher = mesa_launcher(setup)
        if setup not in self.validated:  # for some scenes, glmark2 answers "Unknown"
            output = run([*launcher, "glmark2", "--off-screen", "--validate", "-b", self.benchmark])
            if not re.search("Validation: (Success|Unknown)", output.output):
                raise Failure(f"{self.benchmark} is drawn wrongly:\n{output.output}")
            self.validated.add(setup)
        return self.time_frame(launcher, self.frames if setup.fast else self.frames // 5 + 1, {})

    def command(self, setup: Setup, repeats: int) -> Words:
        return [*mesa_launcher(setup), *self.glmark2(repeats)]


@dataclass
class Command(Case):
    """A command as a newcomer meets it: the whole process, with an empty cache and --jit's default.
    Its exit status is the check."""

    name: str
    arguments: Words

    def steady(self, setup: Setup) -> Time:
        return self.whole(replace(setup, jit=None) if setup.jit == "always" else setup, 1)

    def command(self, setup: Setup, repeats: int) -> Words:
        if repeats > 1:
            raise Unsupported
        return [*setup.command(self.name), *self.arguments]

    def fill_cache(self, setup: Setup, cache: Path) -> None:
        pass
