"""What is measured: the rows of each table."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from cases import Case, Command, Drawn, Glmark, Kernel, Library, Radv, Scene
from processes import HERE, SOURCES, Words, run

GALLERY = SOURCES / "shaders"
GALLERY_SCENES = """gyroid.frag glass.frag aurora.frag julia.frag knot.amber shadows.amber
    island.amber galaxy.amber""".split()

# Every scene of glmark2's default run, and the frames that it takes to time one.
GLMARK = {
    "build:use-vbo=true": 100,
    "texture:texture-filter=mipmap": 100,
    "shading:shading=phong": 50,
    "bump:bump-render=high-poly": 25,
    "effect2d:kernel=1,1,1,1,1;1,1,1,1,1;1,1,1,1,1;": 25,
    "pulsar:light=false:quads=5:texture=false": 300,
    "desktop:blur-radius=5:effect=blur:passes=1:separable=true:windows=4": 10,
    "buffer:columns=200:interleave=false:update-method=map": 50,
    "ideas": 150,
    "jellyfish": 20,
    "terrain": 2,
    "shadow": 30,
    "refract": 3,
    "conditionals:fragment-steps=5:vertex-steps=0": 100,
    "function:fragment-complexity=medium:fragment-steps=5": 80,
    "loop:fragment-steps=5:fragment-uniform=true:vertex-steps=5": 80,
}

Rows = dict[str, Callable[[Path, Path], Case]]


@dataclass(frozen=True)
class Table:
    title: str
    rows: Rows


def kernel_rows(build: Path, folder: str) -> Rows:
    lines = run([build / "opencl_witness", "-l"]).output.splitlines()
    return {
        f"{name} ({stresses})": partial(Kernel, name=name, scale=int(scale))
        for place, name, scale, stresses in (line.split("\t") for line in lines)
        if place == folder
    }


def scene_rows(kind: type[Drawn], scenes: list[Path]) -> Rows:
    return {scene.name: partial(kind, scene=scene) for scene in scenes}


def command_table(name: str, rows: dict[str, Words]) -> Table:
    cases: Rows = {row: partial(Command, name=name, arguments=rows[row]) for row in rows}
    return Table(f"gcnsim {name}, the whole process", cases)


def peer_tables(kernels: Rows, scenes: list[Path]) -> dict[str, Table]:
    shaders = [scene for scene in scenes if scene.suffix == ".frag"]
    return {
        "kernels": Table("OpenCL kernel, beside PoCL", kernels),
        "scenes": Table("scene, beside lavapipe", scene_rows(Scene, scenes)),
        "radv": Table("RADV, beside lavapipe", scene_rows(Radv, scenes)),
        "api": Table("C API, beside lavapipe", scene_rows(Library, shaders)),
    }


def held_out_tables(build: Path) -> dict[str, Table]:
    tables = peer_tables(kernel_rows(build, "held_out"), sorted((HERE / "held_out").iterdir()))
    return {name: Table(f"held out: {table.title}", table.rows) for name, table in tables.items()}


def tables(build: Path) -> dict[str, Table]:
    scenes = [GALLERY / name for name in GALLERY_SCENES] + sorted((HERE / "scenes").iterdir())
    gallery = sorted([*GALLERY.glob("*.frag"), *GALLERY.glob("*.amber")])
    samples = [GALLERY / name for name in ("weave.frag", "gyroid.frag", "knot.amber")]
    glmark: Rows = {
        benchmark.partition(":")[0]: partial(Glmark, benchmark=benchmark, frames=frames)
        for benchmark, frames in GLMARK.items()
    }
    runs: dict[str, Words] = {file.name: [file, "-o", "run.png"] for file in samples}
    runs["mandelbrot.cl"] = [
        SOURCES / "tests/opencl/kernels/mandelbrot.cl",
        *"--grid 1024,1024 --group 8,8 --arg out=steps.bin:4194304".split(),
        *"--arg f32=0.00244 --arg i32=200".split(),
    ]
    views: dict[str, Words] = {file.name: [file, "--screenshot", "view.png"] for file in samples}
    tests: dict[str, Words] = {"gallery": [GALLERY], "museum": [GALLERY / "bugs", "--tolerance", 1]}
    return peer_tables(kernel_rows(build, "kernels"), scenes) | {
        "glmark2": Table("glmark2 on radeonsi, beside llvmpipe", glmark),
        "run": command_table("run", runs),
        "diff": command_table("diff", {file.name: [file] for file in gallery}),
        "test": command_table("test", tests),
        "view": command_table("view", views),
    }
