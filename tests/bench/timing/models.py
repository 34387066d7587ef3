"""Our versions of the published benchmarks. Each returns a prediction in its row's unit.

Long benchmarks are scaled down: they run at two sizes, and the slope is carried to the published
size. Those whose CUs do not affect each other also run on fewer CUs.
"""

import json
from collections.abc import Callable
from statistics import mean

from simulator import MIB, Gpu


def slope(cycles: Callable[[int], int], small: int, large: int) -> float:
    return (cycles(large) - cycles(small)) / (large - small)


def issue(gpu: Gpu, code: str, base: str = "0") -> float:
    macros: dict[str, object] = {"CODE": json.dumps(code.replace(";", "\n"))}
    return slope(lambda n: gpu.cycles("issue", macros, n=n), 1, 3) / 512 - int(base)


def compute(gpu: Gpu, kind: str, shape: str = "straight") -> float:
    macros: dict[str, object] = {
        "TYPE": kind,
        "MAD(a, b, c)": "a * b + c" if kind == "int" else "mad(a, b, c)",
        "UNROLL": 1024 if shape == "straight" else 8,
    }
    one = gpu.with_cus(1)
    per_group = slope(lambda g: one.cycles("compute", macros, groups=g, group=256), 20, 60)
    operations = 256 * 2048 * 2 * (2 if kind == "half2" else 1)
    return gpu.cus * operations / gpu.nanoseconds(per_group)


def bandwidth(gpu: Gpu, width: str) -> float:
    group_bytes = 256 * 16 * 4 * int(width)

    def cycles(size: int) -> int:
        groups = size // group_bytes
        macros: dict[str, object] = {"WIDTH": width}
        return gpu.cycles("bandwidth", macros, groups=groups, group=256, n=size // 4, size=2 * size)

    return 1 / gpu.nanoseconds(slope(cycles, 8 * MIB, 24 * MIB))


def l1_loads(gpu: Gpu, view: str, start: str, size: str, components: str) -> float:
    macros: dict[str, object] = {
        "VIEW": view,
        "START": start,
        "BYTES": size,
        "COMPONENTS": components,
    }
    # Enough CUs that each scalar cache has all its users.
    few = gpu.with_cus(48 if (view, start) == ("raw", "same") else 1)
    per_round = slope(
        lambda g: few.cycles("l1_loads", macros, groups=g * few.cus, group=256),
        *((10, 20) if few.cus > 1 else (20, 80)),
    )
    return gpu.nanoseconds(30 * 4096 / gpu.cus * per_round) / 1e6


def empty(gpu: Gpu, groups: int, group: int) -> int:
    return gpu.cycles("straight", {"COUNT": 0}, groups=groups, group=group)


def group_time(gpu: Gpu, waves: str) -> float:
    return gpu.nanoseconds(slope(lambda g: empty(gpu, g, 64 * int(waves)), 128, 1024))


def launch_time(gpu: Gpu) -> float:
    return (gpu.nanoseconds(empty(gpu, 128, 64)) - 128 * group_time(gpu, "1")) / 1000


def launch_rate(gpu: Gpu, group: str) -> float:
    return int(group) / slope(lambda g: empty(gpu, g, int(group)), 1024, 4096)


def empty_grid(gpu: Gpu, group: str) -> float:
    return gpu.nanoseconds(2**30 / launch_rate(gpu, group)) / 1e6


def cold_fetch(gpu: Gpu, fewest: str, most: str) -> float:
    cycles = slope(lambda count: gpu.cycles("straight", {"COUNT": count}), int(fewest), int(most))
    return gpu.nanoseconds(cycles)


def walk_cycles(gpu: Gpu, first: int, again: int, stride: int = 64) -> int:
    return gpu.cycles("walk", {"FIRST": first, "AGAIN": again, "STRIDE": stride})


def walk(gpu: Gpu, first: str, again: str) -> float:
    return gpu.nanoseconds(walk_cycles(gpu, int(first), int(again))) / 1000


def same_address(gpu: Gpu) -> float:
    return gpu.nanoseconds(slope(lambda count: walk_cycles(gpu, count, 0, 0), 0, 4096))


def reread(gpu: Gpu) -> float:
    return gpu.nanoseconds(slope(lambda count: walk_cycles(gpu, 4096, count), 0, 128))


def mad_cycles(gpu: Gpu, groups: int, group: int, mads: int, loops: int) -> float:
    """For one more multiply-add in each lane."""
    macros: dict[str, object] = {"MADS": mads, "LOOPS": loops}
    trips = (5, 25) if groups > 1 else (50, 250)
    per_trip = slope(
        lambda n: gpu.cycles("mad_loop", macros, groups=groups, group=group, n=n), *trips
    )
    return per_trip / mads


def mad_time(gpu: Gpu, groups: str, group: str, mads: str, loops: str) -> float:
    """A million multiply-adds take as many milliseconds as one takes nanoseconds."""
    return gpu.nanoseconds(mad_cycles(gpu, int(groups), int(group), int(mads), int(loops)))


def mad_rate(gpu: Gpu, group: str) -> float:
    return int(group) / mad_cycles(gpu, 1, int(group), 100, 1)


def chase(gpu: Gpu, stride: str, span: str = str(16 * MIB)) -> float:
    macros: dict[str, object] = {"STRIDE": stride, "SPAN": span}
    return slope(lambda n: gpu.cycles("chase", macros, group=1, n=n, size=int(span)), 4096, 8192)


def chase_time(gpu: Gpu, stride: str) -> float:
    return gpu.nanoseconds(2**20 * chase(gpu, stride)) / 1e6


def lds_chase(gpu: Gpu, stride: str) -> float:
    macros: dict[str, object] = {"STRIDE": stride}
    lanes = 64 if int(stride) else 1
    return slope(lambda n: gpu.cycles("lds_chase", macros, group=lanes, n=n), 2, 12) / 100


def store_fold(gpu: Gpu, size: str) -> float:
    macros: dict[str, object] = {"BYTES": size}
    per_group = slope(
        lambda g: gpu.cycles("store_fold", macros, groups=g, group=256, size=16 * MIB), 4096, 16384
    )
    return 1024 / gpu.nanoseconds(per_group) * 1e9 / 2**30


def intensity(gpu: Gpu, kind: str, steps: str) -> float:
    macros: dict[str, object] = {"TYPE": kind, "STEPS": steps}
    per_group = slope(
        lambda g: gpu.cycles("intensity", macros, groups=g, group=256, size=16 * MIB), 80, 160
    )
    return gpu.nanoseconds(4096 * per_group) / 1e6


def sweep(gpu: Gpu, direction: str, pattern: str) -> float:
    items = 1280 * gpu.cus
    first, step = (1, items) if pattern == "coalesced" else (1024, 1)
    macros: dict[str, object] = {"WRITES": int(direction == "write"), "FIRST": first, "STEP": step}

    def trip(group: int) -> float:
        shape = {"groups": items // group, "group": group, "size": 64 * MIB}
        return slope(lambda n: gpu.cycles("sweep", macros, n=n, **shape), 2, 20)

    # Waves that camp on channels drift apart by chance, so one short run says little.
    camps = gpu.spec.startswith("tahiti") and pattern == "strided"
    return 64 * items / gpu.nanoseconds(mean(map(trip, [64, 128, 256] if camps else [256])))


def pad(gpu: Gpu, planes: str, known: str) -> float:
    macros: dict[str, object] = {"PLANES": planes, "KNOWN": known}
    fewest = 2048 if known == "0" else 1024

    def cycles(groups: int) -> int:
        return gpu.cycles("pad", macros, groups=groups, group=256, n=4 * MIB, size=64 * MIB)

    return gpu.nanoseconds(2**20 / int(planes) * slope(cycles, fewest, 2 * fewest)) / 1e6


def add(gpu: Gpu, count: str) -> float:
    return gpu.period("add", 4 * int(count), int(count), count, 64)


def transpose(gpu: Gpu, side: str) -> float:
    quads = int(side) // 4
    return gpu.period("transpose", 64 * quads**2, quads, f"{quads},{quads}", "16,16")


def fir(gpu: Gpu, count: str) -> float:
    return gpu.period("fir", 4 * int(count), 16, count, 256)


def aes(gpu: Gpu, size: str) -> float:
    return gpu.period("aes", int(size), 0, int(size) // 16, 64)


def kmeans(gpu: Gpu, points: str) -> float:
    return gpu.period("kmeans", 64 * int(points), 5 << 8 | 16, points, 64, "then")


def disc_cycles(gpu: Gpu, corners: int, values: dict[str, object]) -> int:
    fan = [index for n in range(corners) for index in (corners, n, (n + 1) % corners)]
    indices = [0, 1, 2, 0, 2, 3] if corners == 4 else fan
    shape = {"corners": corners, "indices": " ".join(map(str, indices)), "count": len(indices)}
    return gpu.scene_cycles("discs", values | shape)


def small_discs(gpu: Gpu, corners: str) -> float:
    """On a sixteenth of the frame."""
    frame = {"width": 1692, "height": 846, "columns": 128, "rows": 64, "extent": 0.95, "blend": ""}
    each = slope(lambda n: disc_cycles(gpu, int(corners), frame | {"instances": n}), 2048, 8192)
    return gpu.nanoseconds(131072 * each) / 1e6


def blended_discs(gpu: Gpu, corners: str) -> float:
    """On a sixteenth of the frame."""
    blend = "BLEND\nSRC_COLOR_FACTOR one\nDST_COLOR_FACTOR one_minus_src_alpha\nEND"
    frame = {"width": 844, "height": 422, "columns": 4, "rows": 4, "extent": 1.0, "blend": blend}
    layer = slope(lambda n: disc_cycles(gpu, int(corners), frame | {"instances": 16 * n}), 1, 6)
    return gpu.nanoseconds(16 * 128 * layer) / 1e6


ALL: list[Callable[..., float]] = [
    issue, compute, bandwidth, l1_loads, group_time, launch_time, launch_rate, empty_grid,
    cold_fetch, walk, same_address, reread, mad_time, mad_rate, chase, chase_time, lds_chase,
    store_fold, intensity, sweep, pad, add, transpose, fir, aes, kmeans, small_discs, blended_discs,
]  # fmt: skip
MODELS = {model.__name__: model for model in ALL}
