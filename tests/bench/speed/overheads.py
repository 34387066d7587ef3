"""What gcnsim itself needs: time to start, and memory. Also how its time grows with the work."""

from pathlib import Path

from cases import Command, Kernel
from processes import HERE, SOURCES, Setup, run

START_UP_TURNS = 10


def growth(fast: Setup, folder: Path, turns: int) -> float:
    kernels = [Kernel(fast.build, folder, "hash", scale) for scale in (32, 320)]
    laps = [[kernel.steady(fast).cpu for kernel in kernels] for _ in range(turns)]
    return min(large for _, large in laps) / min(small for small, _ in laps)


def memory_beyond_buffers(build: Path, folder: Path) -> float:
    """The most MiB that large runs take, less what their buffers and frames hold."""
    side, mebibytes = 8192, 256
    with (folder / "data.bin").open("wb") as file:
        file.truncate(mebibytes << 20)
    copy = [str(SOURCES / "tests/opencl/kernels/copy.cl"), "--grid", str(mebibytes << 16)]
    copy += ["--arg", "in=data.bin", "--arg", f"out=copy.bin:{mebibytes << 20}"]
    frame = [str(HERE / "gradient.frag"), "--size", f"{side}x{side}", "-o", "frame.ppm"]
    runs = [(copy, 2 * mebibytes), (frame, 4 * side * side >> 20)]
    runs.append(([str(HERE / "idle.comp"), "--grid", str(1 << 28)], 0))
    return max(
        run([*Setup(build, fast, None).command("run"), *arguments], folder=folder).peak_mib - held
        for arguments, held in runs
        for fast in (True, False)
    )


def print_overheads(build: Path, folder: Path, turns: int) -> None:
    fast = Setup(build, fast=True)
    print(f"Ten times the work takes {growth(fast, folder, turns):.1f} times as long.")

    run([build / "gcnsim", "compile", HERE / "gradient.frag", "-o", folder / "shader.bin"])
    trivial = Command(build, folder, "run", "shader.bin --size 64x64 -o shader.png".split())
    laps = [trivial.steady(fast) for _ in range(START_UP_TURNS)]
    elapsed, cpu = min(lap.elapsed for lap in laps), min(lap.cpu for lap in laps)
    print(
        f"A trivial shader.bin at 64x64 takes {1000 * elapsed:.1f} ms from start to finish,",
        f"and {1000 * cpu:.1f} ms of CPU time.",
    )

    memory = memory_beyond_buffers(build, folder)
    print(f"Large grids, buffers and frames need at most {memory:.0f} MiB beyond their own size.")
