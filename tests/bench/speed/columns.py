"""The contestants, and the figures that are made of their times."""

import math
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from cases import Case, Kernel
from processes import Failure, Setup, Time, Unsupported, has_host_path, takes

Contestant = Callable[[Case], Time]


@dataclass(frozen=True)
class Column:
    """Milliseconds, or with a divisor a ratio. Both name contestants."""

    heading: str
    time: str
    divisor: str | None = None
    is_speed_up: bool = False  # so the least is the worst
    of_elapsed: bool = False

    def contestants(self) -> list[str]:
        return [self.time, self.divisor] if self.divisor else [self.time]

    def value(self, best: dict[str, Time]) -> float | None:
        if not all(name in best for name in self.contestants()):
            return None
        times = [best[n].elapsed if self.of_elapsed else best[n].cpu for n in self.contestants()]
        if not all(times):
            return None
        return times[0] / times[1] if self.divisor else 1000 * times[0]


def cold_columns(engine: str) -> list[Column]:
    return [
        Column(f"cold {engine} {length}", f"{engine} {length} auto", f"{engine} {length} never")
        for length in ("short", "long")
    ]


FAST_MS, DEFAULT_MS = Column("fast ms", "fast"), Column("default ms", "default")

# What --columns chooses from.
GROUPS = {
    "peer": [Column("peer ms", "peer"), FAST_MS, Column("fast/peer", "fast", "peer")],
    "small": [Column("small fast/peer", "small fast", "small peer")],
    "interpreter": [
        Column("interp./peer", "interpreter", "peer"),
        Column("interp./fast", "interpreter", "fast", is_speed_up=True),
    ],
    "cold": cold_columns("fast"),
    "default": [DEFAULT_MS, Column("default/fast", "default", "fast")],
    "cold-default": cold_columns("default"),
    "against": [DEFAULT_MS, Column("other/default", "other", "default", is_speed_up=True)],
    "threads": [Column("two threads", "fast", "two", is_speed_up=True, of_elapsed=True)],
    "avx2": [Column("avx2/peer", "avx2", "peer"), Column("avx2/avx512", "avx2", "fast")],
    "oclgrind": [Column("Oclgrind/fast", "oclgrind", "small fast", is_speed_up=True)],
}


def missing_for(group: str, build: Path, other: Path | None) -> str | None:
    """What the group needs and does not have."""
    if group in ("interpreter", "cold", "cold-default") and not takes(build, "run", "--jit"):
        return "a gcnsim that takes --jit"
    if group == "avx2" and not (has_host_path(build, "avx2") and has_host_path(build, "avx512")):
        return "the avx2 and avx512 host paths"
    return "--against" if group == "against" and not other else None


def small(case: Case) -> Kernel:
    if not isinstance(case, Kernel):
        raise Unsupported
    return case.small()


def may_fail(contestant: Contestant) -> Contestant:
    """For an old build or Oclgrind, which cannot run all of today's files."""

    def attempt(case: Case) -> Time:
        try:
            return contestant(case)
        except Failure as failure:
            print(str(failure).splitlines()[0].rstrip(":"), file=sys.stderr, flush=True)
            return Time(math.nan, math.nan)

    return attempt


def all_contestants(build: Path, other: Path | None, long: int) -> dict[str, Contestant]:
    """Peers come first, as they leave the results that the others are checked against."""

    def steady(setup: Setup) -> Contestant:
        return lambda case: case.steady(setup)

    def whole(setup: Setup, repeats: int) -> Contestant:
        return lambda case: case.whole(setup, repeats)

    fast, default = Setup(build, fast=True), Setup(build, fast=False)
    contestants: dict[str, Contestant] = {
        "peer": lambda case: case.peer(),
        "small peer": lambda case: small(case).peer(),
        "oclgrind": may_fail(lambda case: small(case).oclgrind()),
        "fast": steady(fast),
        "small fast": lambda case: small(case).steady(fast),
        "interpreter": steady(replace(fast, jit="never")),
        "two": steady(replace(fast, threads=2)),
        "avx2": steady(replace(fast, host="avx2")),
        "default": steady(default),
    }
    if other:
        contestants["other"] = may_fail(steady(replace(default, build=other)))
    for engine, setup, repeats in (("fast", fast, long), ("default", default, long // 10 + 2)):
        for jit in ("auto", "never"):
            contestants[f"{engine} short {jit}"] = whole(replace(setup, jit=jit), 1)
            contestants[f"{engine} long {jit}"] = whole(replace(setup, jit=jit), repeats)
    return contestants


def race(case: Case, contestants: dict[str, Contestant], turns: int) -> dict[str, Time]:
    """The best time of each contestant that can run the case."""
    laps: dict[str, list[Time]] = {}
    for _ in range(turns):
        for name, contestant in contestants.items():
            with suppress(Unsupported):
                time = contestant(case)
                laps.setdefault(name, []).append(time)
    return {
        name: Time(min(time.cpu for time in times), min(time.elapsed for time in times))
        for name, times in laps.items()
    }
